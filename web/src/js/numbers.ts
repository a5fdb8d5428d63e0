// The arithmetic of `src/blueprint/scalar_ops.hpp` that JavaScript has no short way to say.

export const f32 = Math.fround;

/** These two saturate at the last f32 that fits, unless they are told otherwise. NaN gives 0. */
export function i32(x: number, most = 2147483520): number {
  return Math.min(Math.max(x, -2147483648), most) | 0;
}

export function u32(x: number, most = 4294967040): number {
  return Math.min(Math.max(x, 0), most) >>> 0;
}

/** Given one NaN, these two return the other operand. */
export function lesserOf(a: number, b: number): number {
  return b < a || a !== a ? b : a;
}

export function largerOf(a: number, b: number): number {
  return a < b || a !== a ? b : a;
}

export function roundToEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 ? rounded - 1 : rounded;
}

export function smoothStep(low: number, high: number, x: number): number {
  const t = lesserOf(largerOf(f32(f32(x - low) / f32(high - low)), 0), 1);
  return f32(f32(t * t) * f32(3 - 2 * t));
}

export function countOnes(bits: number): number {
  let count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}

export function reverseBits(bits: number): number {
  let reversed = 0;
  for (let i = 0; i < 32; i++) reversed = (reversed << 1) | ((bits >>> i) & 1);
  return reversed;
}

const bytes = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

export function floatBits(x: number): number {
  bytes.setFloat32(0, x, true);
  return bytes.getUint32(0, true);
}

export function bitsFloat(bits: number): number {
  bytes.setUint32(0, bits, true);
  return bytes.getFloat32(0, true);
}

export function doubleBits(x: number, word: number): number {
  bytes.setFloat64(0, x, true);
  return bytes.getUint32(4 * word, true);
}

export function bitsDouble(low: number, high: number): number {
  bytes.setUint32(0, low, true);
  bytes.setUint32(4, high, true);
  return bytes.getFloat64(0, true);
}

/** As `frexp` has it. */
export function exponentOf(x: number): number {
  return x && isFinite(x) ? ((doubleBits(x, 1) >> 20) & 2047) - 1022 : 0;
}

export function timesPower(x: number, exponent: number): number {
  return x * bitsDouble(0, (1023 + lesserOf(largerOf(exponent, -1000), 1000)) << 20);
}

/** The nearest f16. */
export function f16(x: number): number {
  const lastPlace = Math.max(exponentOf(x), -13) - 11;
  const rounded = timesPower(roundToEven(timesPower(x, -lastPlace)), lastPlace);
  return Math.abs(rounded) > 65504 ? x * Infinity : rounded;
}
