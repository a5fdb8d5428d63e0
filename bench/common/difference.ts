// Measures how far two pictures are apart, and shows where.

import { PNG } from "pngjs";

export interface Difference {
  /** The mean over all pixels and the three channels, of 255, with both pictures laid over grey. */
  whole: number;
  /** The same over only the pixels that either picture covers, which an empty background cannot flatter. */
  covered: number;
  /** The two pictures, and their difference times four. */
  sheet: PNG;
}

const grey = 128;

function overGrey({ data }: PNG, pixel: number, channel: number): number {
  return grey + ((data.readUInt8(pixel * 4 + channel) - grey) * data.readUInt8(pixel * 4 + 3)) / 255;
}

export function difference(left: PNG, right: PNG): Difference {
  const { width, height } = left;
  if (right.width !== width || right.height !== height) throw new Error("the pictures differ in size");

  const sheet = new PNG({ width: width * 3, height });
  sheet.data.fill(255);
  let sum = 0;
  let covered = 0;
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (left.data[pixel * 4 + 3] !== 0 || right.data[pixel * 4 + 3] !== 0) covered += 1;
    const place = pixel + Math.floor(pixel / width) * width * 2;
    for (let channel = 0; channel < 3; channel++) {
      const a = overGrey(left, pixel, channel);
      const b = overGrey(right, pixel, channel);
      sum += Math.abs(a - b) / 3;
      [a, b, Math.min(255, Math.abs(a - b) * 4)].forEach((value, panel) => {
        sheet.data[(place + panel * width) * 4 + channel] = Math.round(value);
      });
    }
  }
  return { whole: sum / (width * height), covered: sum / Math.max(covered, 1), sheet };
}

export function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}
