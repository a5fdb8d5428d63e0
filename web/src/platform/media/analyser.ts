// From the latest samples of a sound to its texture: a row of spectrum over a row of waveform, in the red channel.

import type { Picture } from "../core.ts";

export const sampleRate = 44100;
const windowLength = 2048;
const width = 512;
const quietestDecibels = -100;
const loudestDecibels = -30;
/** The share of the spectrum that is left after a sixtieth of a second. */
const smoothing = 0.8;

function table(length: number, entry: (angle: number) => number): Float64Array {
  return Float64Array.from({ length }, (_, index) => entry((2 * Math.PI * index) / windowLength));
}

const blackman = table(windowLength, (angle) => 0.42 - 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle));
const cosines = table(windowLength / 2, Math.cos);
const sines = table(windowLength / 2, Math.sin);
const real = new Float64Array(windowLength);
const imaginary = new Float64Array(windowLength);

function at(numbers: Float32Array | Float64Array, index: number): number {
  return numbers[index] ?? 0;
}

/** A radix-2 FFT by decimation in frequency, which leaves the bins in bit-reversed order. */
function transform(samples: Float32Array): void {
  for (let index = 0; index < windowLength; index++) real[index] = at(samples, index) * at(blackman, index);
  imaginary.fill(0);
  for (let half = windowLength / 2; half >= 1; half /= 2) {
    for (let start = 0; start < windowLength; start += 2 * half) {
      for (let low = start, turn = 0; low < start + half; low++, turn += cosines.length / half) {
        const high = low + half;
        const x = at(real, low) - at(real, high);
        const y = at(imaginary, low) - at(imaginary, high);
        real[low] = at(real, low) + at(real, high);
        imaginary[low] = at(imaginary, low) + at(imaginary, high);
        real[high] = x * at(cosines, turn) + y * at(sines, turn);
        imaginary[high] = y * at(cosines, turn) - x * at(sines, turn);
      }
    }
  }
}

function magnitudeOf(bin: number): number {
  let reversed = 0;
  for (let bit = 1; bit < windowLength; bit *= 2) reversed = 2 * reversed + (bin & bit ? 1 : 0);
  return Math.sqrt(at(real, reversed) ** 2 + at(imaginary, reversed) ** 2) / windowLength;
}

/** `read` fills the window with the samples before a time. What comes back is new only if time has moved. */
export function createAnalyser(
  read: (window: Float32Array<ArrayBuffer>, time: number) => void,
): (time: number) => Picture | undefined {
  const samples = new Float32Array(windowLength);
  const smoothed = new Float32Array(width);
  const texels = new Float32Array(2 * 4 * width).map((_, index) => (index % 4 === 3 ? 1 : 0));
  const picture = { width, height: 2, deep: true, linear: true, pixels: new Uint8Array(texels.buffer) };
  let lastTime: number | undefined;

  function put(texel: number, value: number): void {
    texels[4 * texel] = Math.min(Math.max(value, 0), 1);
  }

  return (time) => {
    if (time === lastTime) return undefined;
    // After a restart, nothing of the old spectrum is left.
    const step = lastTime === undefined ? 1 / 60 : time > lastTime ? time - lastTime : Infinity;
    const kept = smoothing ** (60 * step);
    lastTime = time;
    read(samples, time);
    transform(samples);
    for (let index = 0; index < width; index++) {
      smoothed[index] = kept * at(smoothed, index) + (1 - kept) * magnitudeOf(index);
      put(index, (20 * Math.log10(at(smoothed, index)) - quietestDecibels) / (loudestDecibels - quietestDecibels));
      put(width + index, 0.5 + 0.5 * at(samples, windowLength - width + index));
    }
    return picture;
  };
}
