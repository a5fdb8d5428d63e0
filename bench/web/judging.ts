// Sums up times, and tells whether two pictures show the same field.

import type { PNG } from "pngjs";

const blocks = 8;
const gamma = 2.2;

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The nearest by rank. */
export function quantile(values: number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))] ?? NaN;
}

/** The mean light in each channel of each block, encoded again. */
function blockColors({ width, height, data }: PNG): number[] {
  const light = Array.from({ length: blocks * blocks * 3 }, (): number[] => []);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const row = Math.floor((Math.floor(pixel / width) * blocks) / height);
    const block = row * blocks + Math.floor(((pixel % width) * blocks) / width);
    for (const channel of [0, 1, 2]) light[3 * block + channel]?.push(data.readUInt8(4 * pixel + channel) ** gamma);
  }
  return light.map((values) => mean(values) ** (1 / gamma));
}

/**
 * The mean difference, of 255, between 8 by 8 blocks, over those that either picture covers. A sphere is smaller than a
 * pixel, and only Limn takes four samples of each, so single pixels say nothing.
 */
export function blockDifference(left: PNG, right: PNG): number {
  const others = blockColors(right);
  const pairs = blockColors(left).map((value, index) => [value, others[index] ?? NaN] as const);
  return mean(pairs.filter(([a, b]) => a + b > 0).map(([a, b]) => Math.abs(a - b)));
}
