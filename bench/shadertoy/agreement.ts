// When two pictures of a shader count as the same.

import type { PNG } from "pngjs";

/** At most `pixels`, as a fraction, may differ by more than `levels` of 255 in some channel. */
export const tolerance = { levels: 4, pixels: 0.01 };

/** The fraction of pixels that differ by more than the tolerance's levels. */
export function strayPixels(left: PNG, right: PNG): number {
  let stray = 0;
  for (let place = 0; place < left.data.length; place += 4) {
    const gap = (channel: number) => left.data.readUInt8(place + channel) - right.data.readUInt8(place + channel);
    if ([0, 1, 2, 3].some((channel) => Math.abs(gap(channel)) > tolerance.levels)) stray += 1;
  }
  return stray / (left.width * left.height);
}

/** A picture of one colour is weak evidence, so these are counted. */
export function isFlat({ data }: PNG): boolean {
  return data.subarray(4).equals(data.subarray(0, -4));
}
