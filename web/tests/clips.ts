// Small media files whose contents tell the time.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runLimn, scratch, writeProgram } from "./harness.ts";

/** One second at ten frames a second, 32 by 16. The upper half of frame n is the grey 20 + 20 n; the rest is white. */
export async function greySteps(): Promise<Buffer> {
  const source = `fn frame() {
    let grey = pow((f32(20 + 20 * env.frame) / 255 + 0.055) / 1.055, 2.4);
    shade (p) { return vec3f(p.uv.y < 0.5 ? grey : 1.0); }
  }`;
  const clip = join(scratch(), "clip.webm");
  await runLimn("render", writeProgram(source), "-o", clip, "--size", "32x16", "--frames", "10", "--fps", "10");
  return readFileSync(clip);
}

export function frameOfGrey(grey: number): number {
  return Math.round((grey - 20) / 20);
}

/** A WAV file of a quarter of a second, whose tone rises. */
export function risingTone(): Buffer {
  const rate = 44100;
  const samples = Int16Array.from({ length: rate / 4 }, (_, index) => 9000 * Math.sin(index / 9 + (index / 300) ** 2));
  const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
  return Buffer.concat([
    ...[Buffer.from("RIFF"), words(36 + samples.byteLength), Buffer.from("WAVE")],
    ...[Buffer.from("fmt "), words(16, 0x1_0001, rate, 2 * rate, 0x10_0002)],
    ...[Buffer.from("data"), words(samples.byteLength), Buffer.from(samples.buffer)],
  ]);
}
