// Random programs must mean the same on the VM, in generated JavaScript and on WebGPU. For a long run, set
// LIMN_RANDOM_SEED to the first seed and LIMN_RANDOM_COUNT to the number of programs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { limn, render, runProgram, writeProgram } from "./harness.ts";

const generator = join(dirname(limn), "tests/sites/random_program");
const firstSeed = Number(process.env.LIMN_RANDOM_SEED ?? 1);
const count = Number(process.env.LIMN_RANDOM_COUNT ?? 6);
const inputs = 16;

/** The generator's `frame` then prints a line for each result that the GPU and the CPU differ in. */
const printingOutcomes = `
fn setup() {
  for (n in 0u..${inputs}u) {
    let outcome = compute(n);
    print(outcome.digest, outcome.near, outcome.slack);
  }
}`;

function parseOutcome(line: string): { digest: number; near: number[]; slack: number[] } {
  const [digest, ...floats] = line.match(/[^\s,()[\]]+/g)!.map(Number);
  return { digest, near: floats.slice(0, 12), slack: floats.slice(12) };
}

for (let seed = firstSeed; seed < firstSeed + count; seed++) {
  test(`the random program of seed ${seed} has one meaning`, async (t) => {
    const source = execFileSync(generator, [String(seed)]).toString();
    const entry = writeProgram(source.replace("gpu.sync();", "await gpu.finished();") + printingOutcomes);
    const onVm = (await render(entry, { args: ["--backend", "null"] })).printed.trimEnd().split("\n");
    const sketch = await runProgram(t, entry, { core: "js" });
    await sketch.step(2);
    assert.deepEqual([await sketch.errors(), sketch.pageErrors], [[], []]);

    const lines = (await sketch.printed()).trimEnd().split("\n");
    assert.equal(onVm.length, inputs);
    onVm.map(parseOutcome).forEach(({ digest, near, slack }, input) => {
      const got = parseOutcome(lines[input]);
      assert.equal(got.digest, digest, `JavaScript's digest of input ${input}`);
      near.forEach((wanted, i) => {
        const [absolute, relative] = slack.slice(2 * (i >> 2));
        const isNear = Math.abs(got.near[i] - wanted) <= absolute + relative * Math.abs(wanted);
        assert.ok(isNear, `JavaScript has ${lines[input]}\nand the VM has ${onVm[input]}`);
      });
    });
    assert.deepEqual(lines.slice(inputs), [], "WebGPU differs from JavaScript");
  });
}
