import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, relative, sep } from "node:path";
import { builtLimn, readCall, root } from "../common/command.js";
import { kindOf, runLimn, type Fault } from "./limn.js";
import { compiledByWebGl, sample, share } from "./sample.js";

const usage = `Of a random sample of the Shadertoy files in FOLDER, or of the files named, takes those that WebGL2 compiles.
Counts how many pass \`limn check\`, with SPIR-V that spirv-val accepts and WGSL that Tint accepts.

bench/shadertoy/check FOLDER [NAME...]
  --sample N        which 2,000; no two samples overlap (1)
  --out DIR         for WebGL2's answers, the list of faults and the code of what fails (build/shadertoy)
  --limn PROGRAM    (build/release/limn)`;

const { folder, names, options } = readCall(usage, "sample", "out", "limn");
const out = options.out ?? join(root, "build/shadertoy");
const emitted = join(out, "emitted");
const program = options.limn ?? builtLimn;
const seconds = 60;
const batchSize = 50;

/** The first of each shader. */
const faults = new Map<string, Fault>();

function note(name: string, fault: Fault | undefined): void {
  if (fault !== undefined && !faults.has(name)) faults.set(name, fault);
}

/** Starting glslang takes longer than most shaders do, so they are checked one by one only if the batch fails. */
async function check(batch: string[]): Promise<void> {
  const fault = await runLimn(program, ["check", ...batch.map((name) => join(folder, name))], seconds);
  if (fault === undefined) return;
  const [first = "", ...others] = batch;
  if (others.length === 0) {
    note(first, fault);
    return;
  }
  await check(batch.slice(0, batch.length >> 1));
  await check(batch.slice(batch.length >> 1));
}

async function emit(name: string): Promise<void> {
  const words = ["build", join(folder, name), "--emit=wgsl,spirv", `--output=${join(emitted, name)}`];
  if (!faults.has(name)) note(name, await runLimn(program, words, seconds));
}

function filesOf(batch: string[], extension: string): string[] {
  return batch
    .filter((name) => !faults.has(name))
    .flatMap((name) => readdirSync(join(emitted, name)).map((file) => join(emitted, name, file)))
    .filter((file) => file.endsWith(extension));
}

function reject(judge: string, file: string, objection: string): void {
  const kind = `${judge}: ${kindOf(objection.replace(/^.*?error: (line \d+: )?/, ""))}`;
  note(relative(emitted, file).split(sep)[0] ?? "", { kind, detail: `${file}: ${objection}` });
}

function askSpirvVal(files: string[]): void {
  for (const file of files) {
    const words = ["--target-env", "vulkan1.3", "--uniform-buffer-standard-layout", file];
    const { status, stderr, error } = spawnSync("spirv-val", words, { encoding: "utf8" });
    if (error) throw error;
    if (status !== 0) reject("spirv-val", file, stderr.split("\n")[0] ?? "");
  }
}

function askTint(files: string[]): void {
  const tint = join(root, "tests/judges/dist/tint.js");
  const { stdout, stderr } = spawnSync("node", [tint, ...files], { encoding: "utf8", maxBuffer: Infinity });
  if (!stdout.includes("Tint accepts ")) throw new Error(`Tint did not finish: ${stderr}`);
  for (const [, file = "", objection = ""] of stdout.matchAll(/^Tint rejects (.*?\.wgsl): (.*)$/gm)) {
    reject("Tint", file, objection);
  }
}

async function work(queue: string[]): Promise<void> {
  while (queue.length > 0) {
    const batch = queue.splice(0, batchSize);
    await check(batch);
    for (const name of batch) await emit(name);
    askSpirvVal(filesOf(batch, ".spv"));
    askTint(filesOf(batch, ".wgsl"));
    for (const name of batch) if (!faults.has(name)) await rm(join(emitted, name), { recursive: true });
  }
}

const drawn = names.length > 0 ? names : sample(folder, Number(options.sample ?? 1));
const compiled = await compiledByWebGl(folder, drawn, out);
await rm(emitted, { recursive: true, force: true });
await mkdir(emitted, { recursive: true });
const queue = [...compiled];
await Promise.all(Array.from({ length: availableParallelism() }, () => work(queue)));

const kinds = new Map<string, string[]>();
for (const [name, { kind }] of faults) kinds.set(kind, [...(kinds.get(kind) ?? []), name]);
for (const [kind, alike] of [...kinds].sort((a, b) => b[1].length - a[1].length)) {
  console.log(`${String(alike.length).padStart(5)}  ${kind}\n       ${alike.slice(0, 8).join(" ")}`);
}
const list = join(out, "faults.txt");
await writeFile(list, [...faults].map(([name, { detail }]) => `${name}\t${detail}\n`).join(""));

const count = (ending: string) => String([...faults.values()].filter(({ kind }) => kind.endsWith(ending)).length);
console.log(`WebGL2 compiles ${share(compiled.length, drawn.length)}.`);
console.log(`Limn passes ${share(compiled.length - faults.size, compiled.length)}.`);
console.log(`It crashes on ${count(" crashes")} and hangs on ${count(" hangs")}. ${list} has each fault.`);
