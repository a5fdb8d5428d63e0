// The sketches that an address can name after its "#": `example=NAME`, `draft=ID` or `code=TEXT`.

import { make } from "../platform/widgets/elements.ts";
import { findDraft, listDrafts, type Draft } from "./drafts.ts";
import { unpack } from "./link.ts";

/** The build puts in each of `examples/*.limn`, by its name. */
declare const EXAMPLES: Record<string, string>;
const examples = new Map(Object.entries(EXAMPLES));
const firstExample = "showcase";

export interface Opened {
  /** What follows the "#". */
  address: string;
  title: string;
  text: string;
  draft?: Draft;
}

export function openDraft(draft: Draft): Opened {
  return { address: `draft=${draft.id}`, title: draft.title, text: draft.text, draft };
}

function titleOf(example: string): string {
  return example.charAt(0).toUpperCase() + example.slice(1).replaceAll("_", " ");
}

function nameOf({ title, edited }: Draft): string {
  const parts = { month: "short", day: "numeric", hour: "numeric", minute: "numeric" } as const;
  return `${title} · ${new Date(edited).toLocaleString(undefined, parts)}`;
}

/** An empty address gives what was last edited. One that leads nowhere gives a sketch that says so. */
export async function openAddress(address: string): Promise<Opened> {
  const [, kind, name = ""] = /^(example|draft|code)=(.*)/.exec(address) ?? [];
  if (!kind) {
    const [latest] = listDrafts();
    return latest ? openDraft(latest) : openAddress(`example=${firstExample}`);
  }
  if (kind === "example") {
    return { address, title: titleOf(name), text: examples.get(name) ?? "// There is no such example.\n" };
  }
  if (kind === "code") {
    const text = await unpack(name).catch(() => "// This link is damaged, or was cut short.\n");
    return { address, title: "Shared sketch", text };
  }
  const draft = findDraft(name);
  const text = "// This draft is not in this browser. To pass a sketch on, use the link that Share gives.\n";
  return draft ? openDraft(draft) : { address, title: "Sketch", text };
}

export function fillMenu(menu: HTMLSelectElement, { address, title }: Opened): void {
  const groups = {
    "Your drafts": listDrafts().map((draft) => new Option(nameOf(draft), `draft=${draft.id}`)),
    Examples: [...examples.keys()].map((name) => new Option(titleOf(name), `example=${name}`)),
  };
  const filled = Object.entries(groups).filter(([, options]) => options.length > 0);
  menu.replaceChildren(...filled.map(([label, options]) => make("optgroup", { label }, ...options)));
  menu.value = address;
  if (menu.selectedIndex < 0) menu.prepend(new Option(title, address, true, true));
}
