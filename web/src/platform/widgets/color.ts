// A colour picker. The value is linear and shows as sRGB, which is coarser and ends at 1, so the colour and the alpha
// each keep their value until they are changed themselves.

import type { Control } from "../core.ts";
import { clamp, labelled, make, type View } from "./elements.ts";
import { track } from "./numbers.ts";

function toHex(linear: number): string {
  const encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
  return Math.round(255 * clamp(encoded)).toString(16).padStart(2, "0");
}

function fromHex(digits: string): number {
  const encoded = parseInt(digits, 16) / 255;
  return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
}

export function colorView(control: Control, edited: () => void): View {
  function part(type: "color" | "text", suffix: string): View {
    const input = make("input", { type, spellcheck: false });
    let typing = false;
    function update(): void {
      input.ariaLabel = control.label + suffix;
      if (!typing) input.value = "#" + control.value.slice(0, 3).map(toHex).join("");
    }
    input.oninput = () => {
      typing = type === "text";
      const channels = /^#?([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i.exec(input.value);
      if (!channels) return;
      control.value.splice(0, 3, ...channels.slice(1).map(fromHex));
      edited();
    };
    input.onchange = input.onblur = () => {
      typing = false;
      update();
    };
    return { element: input, update };
  }

  const parts = [part("color", ""), part("text", " in hexadecimal")];
  if (control.value.length === 4) {
    const alpha = {
      name: () => `${control.label} alpha`,
      get: () => control.value[3] ?? 1,
      set(value: number) {
        control.value[3] = value;
        edited();
      },
    };
    parts.push(track({ range: [0, 1], integer: false, logarithmic: false }, alpha));
  }
  return labelled(control, "color", ...parts);
}
