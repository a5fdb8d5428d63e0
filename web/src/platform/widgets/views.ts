// The view for each kind of control.

import { ControlKind, type Control } from "../core.ts";
import { colorView } from "./color.ts";
import { clamp, labelled, make, type View } from "./elements.ts";
import { numberView, sliderView } from "./numbers.ts";
import { plotView } from "./plot.ts";

/** What a view tells its form. */
export interface Hooks {
  /** The user has changed the control. */
  edited: () => void;
  /** The user has folded or unfolded a heading. */
  arrange: () => void;
}

function captioned(control: Control, element: HTMLElement): View {
  return {
    element,
    update() {
      element.textContent = control.label;
    },
  };
}

function named(control: Control, element: HTMLElement, update: () => void): View {
  return labelled(control, "parts", {
    element,
    update() {
      element.ariaLabel = control.label;
      update();
    },
  });
}

function headingView(control: Control, arrange: () => void): View {
  const button = make("button", { className: "heading", ariaExpanded: "true" });
  button.onclick = () => {
    button.ariaExpanded = String(button.ariaExpanded === "false");
    arrange();
  };
  return captioned(control, button);
}

function buttonView(control: Control, edited: () => void): View {
  function onclick(): void {
    control.value[0] = 1;
    edited();
  }
  return captioned(control, make("button", { onclick }));
}

function toggleView(control: Control, edited: () => void): View {
  const box = make("input", { type: "checkbox", role: "switch" });
  box.onchange = () => {
    control.value[0] = Number(box.checked);
    edited();
  };
  return named(control, box, () => (box.checked = control.value[0] !== 0));
}

function choiceView(control: Control, edited: () => void): View {
  const select = make("select", {});
  select.onchange = () => {
    control.value[0] = select.selectedIndex;
    edited();
  };
  let options = "";
  return named(control, select, () => {
    if (options !== control.text) {
      options = control.text;
      select.replaceChildren(...options.split("\n").slice(0, -1).map((option) => new Option(option)));
    }
    select.selectedIndex = control.value[0] ?? -1;
  });
}

function textView(control: Control, edited: () => void): View {
  const field = make("input", { type: "text", spellcheck: false });
  field.oninput = () => {
    control.text = field.value;
    edited();
  };
  return named(control, field, () => {
    if (field.value !== control.text) field.value = control.text;
  });
}

function progressView(control: Control): View {
  const bar = make("progress", {});
  return named(control, bar, () => (bar.value = clamp(control.value[0] ?? 0)));
}

export function createView(control: Control, { edited, arrange }: Hooks): View {
  switch (control.kind) {
    case ControlKind.label:
    case ControlKind.sameLine:
      return captioned(control, make("p", {}));
    case ControlKind.heading:
      return headingView(control, arrange);
    case ControlKind.button:
      return buttonView(control, edited);
    case ControlKind.toggle:
      return toggleView(control, edited);
    case ControlKind.slider:
      return sliderView(control, edited);
    case ControlKind.number:
      return numberView(control, edited);
    case ControlKind.color:
      return colorView(control, edited);
    case ControlKind.choice:
      return choiceView(control, edited);
    case ControlKind.progress:
      return progressView(control);
    case ControlKind.history:
    case ControlKind.plot:
      return plotView(control);
    case ControlKind.text:
      return textView(control, edited);
  }
}
