// Keeps a list of elements in step with a list of controls. What has not changed is not touched.

import { ControlKind, type Control } from "../core.ts";
import { make, type View } from "./elements.ts";
import { createView } from "./views.ts";

export interface Form {
  element: HTMLElement;
  show(controls: readonly Control[]): void;
}

interface Entry {
  control: Control;
  view: View;
  /** The control as the view last showed it. */
  shown: Control;
}

function copyOf(control: Control): Control {
  const { kind, label, value, integer, logarithmic, range, text, series, edited } = control;
  return { kind, label, value: [...value], integer, logarithmic, range: [...range], text, series, edited };
}

function sameNumbers(a: readonly number[], b: readonly number[]): boolean {
  for (let index = 0; index < a.length; index++) if (!Object.is(a[index], b[index])) return false;
  return true;
}

/** Whether its view has the right parts. */
function fits({ shown, control }: Entry): boolean {
  return shown.kind === control.kind && shown.value.length === control.value.length;
}

function isCurrent({ shown, control }: Entry): boolean {
  return (
    !shown.edited &&
    shown.label === control.label &&
    shown.text === control.text &&
    shown.integer === control.integer &&
    shown.logarithmic === control.logarithmic &&
    sameNumbers(shown.value, control.value) &&
    sameNumbers(shown.range, control.range)
  );
}

export function createForm(): Form {
  const element = make("div", { className: "form" });
  let entries: Entry[] = [];

  /** Hides what is under a folded heading, and shares out each line among its widgets. */
  function arrange(): void {
    const lines: HTMLElement[][] = [];
    let folded = false;
    let beside = false;
    for (const { control, view } of entries) {
      const heading = control.kind === ControlKind.heading;
      if (heading) folded = view.element.ariaExpanded === "false";
      view.element.hidden = control.kind === ControlKind.sameLine || (folded && !heading);
      if (control.kind !== ControlKind.sameLine) {
        if (!beside || heading || lines.length === 0) lines.push([]);
        lines.at(-1)?.push(view.element);
      }
      beside = control.kind === ControlKind.sameLine;
    }
    for (const line of lines) for (const { style } of line) style.setProperty("--among", String(line.length));
  }

  function createEntry(control: Control): Entry {
    const view = createView(control, {
      arrange,
      edited() {
        // The program may put the old value back, which must show although it is no change.
        control.edited = entry.shown.edited = true;
        view.update();
      },
    });
    const entry = { control, view, shown: copyOf(control) };
    view.update();
    return entry;
  }

  /** An element that is moved loses its focus and its drag, so those that go are removed first. */
  function rebuild(controls: readonly Control[]): void {
    const wanted = new Set(controls);
    const kept = new Map<Control, Entry>();
    for (const entry of entries) {
      if (wanted.has(entry.control) && fits(entry)) kept.set(entry.control, entry);
      else entry.view.element.remove();
    }
    entries = controls.map((control) => kept.get(control) ?? createEntry(control));
    entries.forEach(({ view }, index) => {
      const there = element.children.item(index);
      if (there !== view.element) element.insertBefore(view.element, there);
    });
    arrange();
  }

  function holds(controls: readonly Control[]): boolean {
    for (let index = 0; index < controls.length; index++) {
      const entry = entries[index];
      if (!entry || entry.control !== controls[index] || !fits(entry)) return false;
    }
    return controls.length === entries.length;
  }

  function refresh(entry: Entry): void {
    const { control, view } = entry;
    if (control.kind === ControlKind.plot || control.kind === ControlKind.history) {
      view.update();
    } else if (!isCurrent(entry)) {
      entry.shown = copyOf(control);
      view.update();
    }
  }

  return {
    element,
    show(controls) {
      if (!holds(controls)) rebuild(controls);
      entries.forEach(refresh);
    },
  };
}
