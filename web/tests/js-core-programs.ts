// Runs a program in the browser and natively, and holds the first to the second.

import assert from "node:assert/strict";
import { describe, test, type TestContext } from "node:test";
import { assertAlike, render, runProgram, targets, writeProgram } from "./harness.ts";
import type { Difference, Files, Mounted, Size } from "./harness.ts";

export type Target = (typeof targets)[number];

export interface Case {
  source: string;
  files?: Files;
  frames?: number;
  size?: Size;
  /** What it must print, in the browser as natively. Without this, it need only print the same. */
  prints?: string;
  /** How far its picture may be from the native one. Without this, the picture is not looked at. */
  picture?: Partial<Difference>;
  /** Whether it needs what WebGL2 lacks. */
  computes?: boolean;
}

export function onEachTarget(define: (target: Target) => void): void {
  for (const target of targets) describe(`${target.core} on ${target.backend}`, () => define(target));
}

export async function assertUntroubled(sketch: Mounted): Promise<void> {
  const troubles = (await sketch.diagnostics()).filter(({ id }) => id !== "runs-on-cpu");
  assert.deepEqual([troubles, sketch.pageErrors], [[], []]);
}

export function testAgainstNative(cases: Record<string, Case>): void {
  for (const [name, { source, files, frames = 1, size, prints, picture, computes }] of Object.entries(cases)) {
    const entry = writeProgram(source, files);
    let native: ReturnType<typeof render> | undefined;

    async function compare(t: TestContext, target: Target): Promise<void> {
      const wanted = await (native ??= render(entry, { frames, size }));
      const sketch = await runProgram(t, entry, { ...target, ...(size && { size }) });
      await sketch.step(frames);
      await assertUntroubled(sketch);
      assert.ok(picture ?? wanted.printed, "the case shows nothing");
      assert.equal(await sketch.printed(), wanted.printed);
      if (prints !== undefined) assert.equal(wanted.printed, prints);
      if (picture) assertAlike(await sketch.pixels(), wanted.picture, picture);
    }

    for (const target of targets.filter(({ backend }) => backend === "webgpu" || !computes)) {
      test(`${name}: ${target.core} on ${target.backend}`, (t) => compare(t, target));
    }
  }
}
