// The playground: an editor beside the picture that its text makes.

import { clearOutput, print, showState } from "./console.ts";
import { makeMovable } from "./divider.ts";
import { deleteDraft, storeDraft } from "./drafts.ts";
import { createEditor } from "./editor.ts";
import { fillMenu, openAddress, openDraft, type Opened } from "./library.ts";
import { pack } from "./link.ts";
import { element } from "./page.ts";
import { createRunner } from "./runner.ts";

/** In milliseconds: the pause in typing after which the text is compiled. */
const typingPause = 200;

const stage = element("stage", HTMLElement);
const menu = element("sketches", HTMLSelectElement);
const deleteButton = element("delete", HTMLButtonElement);
const unsaved = element("unsaved", HTMLElement);

let opened: Opened;
let typing: ReturnType<typeof setTimeout> | undefined;

const editor = createEditor(element("editor", HTMLElement), () => {
  keepText();
  clearTimeout(typing);
  typing = setTimeout(runner.save, typingPause);
});

const runner = createRunner(stage, editor.text, {
  onPrint: print,
  onState(backend, problems) {
    editor.mark(problems);
    showState(backend, problems, editor.goTo);
  },
});

function show(sketch: Opened): void {
  opened = sketch;
  history.replaceState(null, "", `#${sketch.address}`);
  fillMenu(menu, sketch);
  deleteButton.hidden = !sketch.draft;
}

/** The first edit of an example or of a link makes a draft of it, so opening either never replaces what was typed. */
function keepText(): void {
  const draft = storeDraft(opened.draft, opened.title, editor.text());
  unsaved.hidden = draft !== undefined;
  if (!draft) return;
  if (draft.id === opened.draft?.id) opened = openDraft(draft);
  else show(openDraft(draft));
}

function restart(): void {
  clearOutput();
  runner.restart();
}

async function followAddress(): Promise<void> {
  const address = location.hash;
  const sketch = await openAddress(address.slice(1));
  if (location.hash !== address) return;
  if (!unsaved.hidden && !confirm("Your text has not been kept. Leave it?")) {
    show(opened);
    return;
  }
  unsaved.hidden = true;
  show(sketch);
  editor.open(sketch.text);
  restart();
}

async function share(): Promise<void> {
  const link = element("link", HTMLInputElement);
  const note = element("share-note", HTMLElement);
  link.value = new URL(`#code=${await pack(editor.text())}`, location.href).href;
  link.select();
  try {
    await navigator.clipboard.writeText(link.value);
    note.textContent = "Copied. The link holds the whole sketch.";
  } catch {
    note.textContent = "Copy this link, which holds the whole sketch.";
  }
}

makeMovable(element("divider", HTMLElement));
menu.onchange = () => (location.hash = menu.value);
deleteButton.onclick = () => {
  if (!opened.draft || !confirm("Delete this draft?")) return;
  deleteDraft(opened.draft);
  location.hash = "";
};
element("share", HTMLButtonElement).onclick = share;
element("restart", HTMLButtonElement).onclick = restart;
element("enlarge", HTMLButtonElement).onclick = () => stage.requestFullscreen();
window.onhashchange = followAddress;
window.onstorage = () => {
  fillMenu(menu, opened);
};
window.onbeforeunload = (event) => {
  if (!unsaved.hidden) event.preventDefault();
};
await followAddress();
