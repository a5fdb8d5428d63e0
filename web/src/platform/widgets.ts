// The module `widgets.js`: a panel of the program's controls, as elements over the canvas.

import type { Control } from "./core.ts";
import type { Widgets } from "./program.ts";
import { make } from "./widgets/elements.ts";
import { createForm } from "./widgets/form.ts";
import { style } from "./widgets/style.ts";

/** In a window narrower than this, the panel would hide most of the picture, so it starts folded. */
const roomyWidth = 480;

export function createWidgets(layer: HTMLElement): Widgets {
  const root = layer.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  root.adoptedStyleSheets = [sheet];

  const variableForm = createForm();
  const callForm = createForm();
  const panel = make(
    "details",
    { open: innerWidth >= roomyWidth, hidden: true },
    make("summary", {}, "Controls"),
    variableForm.element,
    callForm.element,
  );
  root.append(panel);

  return {
    show(variables: readonly Control[], calls: readonly Control[]) {
      const empty = variables.length + calls.length === 0;
      if (panel.hidden !== empty) panel.hidden = empty;
      variableForm.show(variables);
      callForm.show(calls);
    },
    dispose() {
      panel.remove();
    },
  };
}
