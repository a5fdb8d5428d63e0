// The records that a core and its page exchange. `src/web/parcels.cpp` has the other end of each.

import { type Control, ControlKind, type Diagnostic, type Input, type Point } from "../platform/core.ts";
import type { Reader, Writer } from "./parcel.ts";

export function writeInput(to: Writer, input: Input): void {
  to.word(input.size[0]).word(input.size[1]).real(input.pointer[0]).real(input.pointer[1]);
  to.word(input.pointerDown).word(input.rightDown).word(input.middleDown).word(input.focused).word(input.visible);
  to.texts(input.keys).word(input.touches.length);
  for (const { id, position } of input.touches) to.word(id).real(position[0]).real(position[1]);
  to.word(input.pointerPressed).real(input.wheel).texts(input.keysPressed).text(input.text);
}

export function readDiagnostic(from: Reader): Diagnostic {
  const diagnostic: Diagnostic = {
    id: from.text(),
    message: from.text(),
    severity: from.flag() ? "warning" : "error",
    text: from.text(),
  };
  const place = { file: from.text(), line: from.word(), column: from.word(), length: from.word() };
  return place.file === "" ? diagnostic : { ...diagnostic, place };
}

function holdsIntegers({ kind, integer }: Pick<Control, "kind" | "integer">): boolean {
  return integer || kind === ControlKind.button || kind === ControlKind.toggle || kind === ControlKind.choice;
}

/** Mirrors a `sketch::Form`, with one object for each widget that lasts. */
export class Form {
  controls: Control[] = [];
  #byId = new Map<number, Control>();

  read(from: Reader): void {
    const before = this.#byId;
    this.#byId = new Map();
    this.controls = from.list(() => {
      const id = from.word();
      const described = { kind: from.word() as unknown as ControlKind, label: from.text(), integer: from.flag() };
      const control: Control = Object.assign(before.get(id) ?? { edited: false }, described, {
        logarithmic: from.flag(),
        value: from.list(() => (holdsIntegers(described) ? from.integer() : from.real())),
        range: [from.real(), from.real()] as Point,
        text: from.text(),
        series: from.list(() => from.real()),
      });
      this.#byId.set(id, control);
      return control;
    });
  }

  writeEdits(to: Writer): void {
    to.word(this.controls.reduce((count, { edited }) => count + Number(edited), 0));
    for (const [id, control] of this.#byId) {
      if (!control.edited) continue;
      control.edited = false;
      to.word(id);
      for (let i = 0; i < 4; i++) to[holdsIntegers(control) ? "word" : "real"](control.value[i] ?? 0);
      to.text(control.text);
    }
  }
}
