// Strings, and numbers written as the VM writes them.

import { fail } from "./fault.ts";
import { f16, f32 } from "./numbers.ts";

/** What interpolation makes. It grows only while it is being built. */
class Built {
  text = "";

  toString(): string {
    return this.text;
  }
}

export type Text = string | Built;

export function newText(): Built {
  return new Built();
}

export function appendText(built: Built, tail: Text | number): void {
  built.text += String(tail);
}

export function showDouble(x: number): string {
  if (!isFinite(x)) return x > 0 ? "inf" : x < 0 ? "-inf" : "nan";
  if (x === 0) return 1 / x < 0 ? "-0" : "0";
  const size = Math.abs(x);
  return size >= 1e-4 && size < 1e16 ? String(x) : x.toExponential().replace(/(e.)(.)$/, "$10$2");
}

/** With the fewest digits that round to it. */
function showRounded(x: number, round: (x: number) => number): string {
  for (let digits = 0; x && isFinite(x); digits++) {
    const [mantissa = "", exponent] = x.toExponential(digits).split("e");
    const valueOf = (units: number) => Number(`${units}e${Number(exponent) - digits}`);
    const nearest = Number(mantissa.replace(".", ""));
    // At a power of two the gap below is the narrower, so the farther neighbour may fit where the nearer does not.
    const farther = nearest + Math.sign(x - valueOf(nearest));
    const tiesToFarther = farther % 2 === 0 && valueOf((nearest + farther) / 2) === x;
    const found = (tiesToFarther ? [farther, nearest] : [nearest, farther]).find((each) => round(valueOf(each)) === x);
    if (found !== undefined) return showDouble(valueOf(found));
  }
  return showDouble(x);
}

export function showFloat(x: number): string {
  return showRounded(x, f32);
}

export function showHalf(x: number): string {
  return showRounded(x, f16);
}

/** `reason` is a `StopReason`. */
export function stopWith(reason: 0 | 1 | 2, message: Text): never {
  fail((["assertion", "bad-argument", "missing-file"] as const)[reason], String(message));
}
