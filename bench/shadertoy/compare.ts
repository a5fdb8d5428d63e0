import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PNG } from "pngjs";
import { mesa, swiftShader } from "../common/chromium.js";
import { builtLimn, readCall, root } from "../common/command.js";
import { difference } from "../common/difference.js";
import { isFlat, strayPixels, tolerance } from "./agreement.js";
import { runLimn } from "./limn.js";
import type { Film } from "./page.js";
import { compiledByWebGl, readToy, sample, share } from "./sample.js";
import { drawingPasses, needsMedia, type Toy } from "./toy.js";
import { WebGl } from "./webgl.js";

const usage = `Of a random sample of the Shadertoy files in FOLDER, or of the files named, takes the first that need no media.
Compares frame 10 of \`limn render\` with that of the same source in Chromium's WebGL2.

bench/shadertoy/compare FOLDER [NAME...]
  --sample N        which 2,000; no two samples overlap (1)
  --count N         how many to compare (200)
  --webgl DRIVER    swiftshader or mesa (swiftshader); VK_ICD_FILENAMES chooses Limn's
  --backend NAME    vulkan or gles (vulkan)
  --out DIR         for the pictures; of WebGL2's, only those that are missing are drawn (build/shadertoy)
  --limn PROGRAM    (build/release/limn)`;

/** It has enough pixels for Limn to run a pass as a kernel where it can, as it would in a window. */
const film: Film = { width: 192, height: 108, frames: 11, fps: 60, date: [2000, 0, 1, 0] };
const seconds = 120;

const { folder, names, options } = readCall(usage, "sample", "count", "webgl", "backend", "out", "limn");
const driver = options.webgl ?? "swiftshader";
const flags = { swiftshader: swiftShader, mesa }[driver];
if (flags === undefined) throw new Error(`there is no driver called ${driver}`);
const webGl = new WebGl(seconds, flags);
const out = options.out ?? join(root, "build/shadertoy");
const [references, pictures, sheets] = [join(out, driver), join(out, "limn"), join(out, "differences")];

function pictureIn(place: string, name: string): string {
  return join(place, name.replace(/\.json$/, ".png"));
}

/** Gives nothing if the browser fails or takes too long, which an empty file then records. */
async function referenceOf(name: string, toy: Toy): Promise<PNG | undefined> {
  const file = pictureIn(references, name);
  if (!existsSync(file)) {
    const picture = await webGl.draw(toy, film).catch((error: unknown) => {
      console.error(`${name}: ${String(error)}`);
      return "";
    });
    await writeFile(file, picture);
  }
  const content = await readFile(file);
  return content.length > 0 ? PNG.sync.read(content) : undefined;
}

/** Says how Limn's picture differs, if it does. */
async function objectionTo(name: string, reference: PNG): Promise<string | undefined> {
  const output = pictureIn(pictures, name);
  const size = [film.width, film.height].join("x");
  const settings = { output, size, frames: film.frames, fps: film.fps, backend: options.backend ?? "vulkan" };
  const words = Object.entries(settings).map(([option, value]) => `--${option}=${String(value)}`);
  const fault = await runLimn(options.limn ?? builtLimn, ["render", join(folder, name), ...words], 5 * seconds);
  if (fault !== undefined) return fault.detail;

  const picture = PNG.sync.read(await readFile(output));
  const stray = strayPixels(reference, picture);
  if (stray <= tolerance.pixels) return undefined;
  const { whole, sheet } = difference(reference, picture);
  await writeFile(pictureIn(sheets, name), PNG.sync.write(sheet));
  return `${(100 * stray).toFixed(1)}% of pixels differ; the mean difference is ${whole.toFixed(2)} of 255`;
}

await rm(sheets, { recursive: true, force: true });
for (const place of [references, pictures, sheets]) await mkdir(place, { recursive: true });

const drawn = names.length > 0 ? names : sample(folder, Number(options.sample ?? 1));
const tally = { compared: 0, agreeing: 0, multipass: 0, agreeingMultipass: 0, flat: 0, skipped: 0 };
for (const name of await compiledByWebGl(folder, drawn, out)) {
  if (tally.compared >= Number(options.count ?? 200)) break;
  const toy = readToy(join(folder, name));
  if (needsMedia(toy)) continue;
  const reference = await referenceOf(name, toy);
  if (reference === undefined) {
    tally.skipped += 1;
    continue;
  }
  const objection = await objectionTo(name, reference);
  const isMultipass = drawingPasses(toy).length > 1;
  tally.compared += 1;
  if (isMultipass) tally.multipass += 1;
  if (isFlat(reference)) tally.flat += 1;
  if (objection === undefined) tally.agreeing += 1;
  if (objection === undefined && isMultipass) tally.agreeingMultipass += 1;
  if (objection !== undefined) console.log(`${name}${isMultipass ? " (multipass)" : ""}: ${objection}`);
}

console.log(`\nWebGL2 is ${await webGl.driverName()}.`);
await webGl.close();
console.log(`It could not draw ${String(tally.skipped)}, and gave one colour for ${String(tally.flat)}.`);
console.log(`Limn agrees on ${share(tally.agreeing, tally.compared)}.`);
console.log(`Of those with several passes, it agrees on ${share(tally.agreeingMultipass, tally.multipass)}.`);
console.log(`For the rest, ${sheets} shows WebGL2, Limn and four times their difference.`);
