import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { builtLimn, readCall, root } from "../common/command.js";
import { bundlePeer, contenders, run, versions, writeSketch, type Contender } from "./contenders.js";
import { blockDifference, quantile } from "./judging.js";
import { visit, type Plan, type Visit } from "./visit.js";

const usage = `Compares Limn's exports with three.js, PlayCanvas and Babylon.js, in Chromium on SwiftShader.

bench/web/compare time|size|all [FILTER...]
  FILTER          runs only the rows whose names match one of these patterns, such as limn or webgl2-instanced-moving
  --count N       objects in the field (10000)
  --side N        of the picture, in pixels (64)
  --warm-up N     frames that are not timed (40)
  --frames N      frames that are timed (60)
  --out DIR       for the sites and the pictures (build/web-bench)
  --limn PROGRAM  (build/release/limn)`;

/** Of 255. PlayCanvas and Babylon.js give metals no ambient light, which accounts for about 12. */
const tolerance = 16;
/** Of the run that gives the picture. */
const drawnFrames = 3;
const sizedExamples = ["gradient", "life", "particles", "pendulum"];

const { folder: task, names: filters, options } = readCall(usage, "count", "side", "warm-up", "frames", "out", "limn");
const [count = 0, side = 0, warmUp = 0, frames = 0] = [
  options.count ?? 10000,
  options.side ?? 64,
  options["warm-up"] ?? 40,
  options.frames ?? 60,
].map(Number);
if (
  !["time", "size", "all"].includes(task) ||
  ![count, side, warmUp + 1, frames].every((n) => Number.isInteger(n) && n > 0)
) {
  console.error(usage);
  process.exit(2);
}
const out = resolve(options.out ?? join(root, "build/web-bench"));
const limn = options.limn ?? builtLimn;
const sketch = await writeSketch(join(out, "source"));
const sites = new Set<string>();
const browsers = new Set<string>();

const isWanted = (name: string) => filters.length === 0 || filters.some((filter) => new RegExp(filter).test(name));

function printRow(name: string, ...cells: string[]): void {
  console.log(name.padEnd(38) + cells.map((cell) => cell.padStart(10)).join(""));
}

async function exportSite(file: string, name: string, ...more: string[]): Promise<string> {
  await run(limn, ["export", file, "-o", join(out, name), ...more]);
  return join(out, name);
}

async function siteOf(contender: Contender): Promise<string> {
  if (contender.engine === "limn") return exportSite(sketch, "limn");
  const site = join(out, contender.name);
  if (!sites.has(site)) await bundlePeer(contender, site);
  sites.add(site);
  return site;
}

/** A row that fails says why, and the others go on. */
async function attempt(name: string, site: Promise<string>, plan: Plan): Promise<Visit | undefined> {
  try {
    const visited = await visit(await site, plan);
    browsers.add(`Chromium ${visited.browser}`);
    return visited;
  } catch (error) {
    printRow(name, String(error));
    process.exitCode = 1;
    return undefined;
  }
}

async function renderNatively(moving: boolean, file: string): Promise<PNG> {
  const settings = ["--set", `count=${String(count)}`, "--set", `moving=${String(moving)}`];
  const size = `${String(side)}x${String(side)}`;
  await run(limn, ["render", sketch, "-o", file, "--size", size, "--frames", String(drawnFrames), ...settings]);
  return PNG.sync.read(await readFile(file));
}

function printRatios(medians: Map<Contender, number>): void {
  const fastest = (among: (contender: Contender) => boolean) =>
    [...medians].filter(([contender]) => among(contender)).sort(([, a], [, b]) => a - b)[0];
  const plain = fastest(({ engine, mode }) => engine !== "limn" && mode === "plain");
  const tuned = fastest(({ mode }) => mode !== "plain");
  for (const [ours, time] of medians) {
    for (const [peer, theirs] of [plain, tuned].filter((each) => each !== undefined)) {
      if (ours.engine === "limn")
        console.log(`  ${ours.name} is ${(theirs / time).toFixed(2)} times as fast as ${peer.name}`);
    }
  }
}

async function time(moving: boolean): Promise<void> {
  const work = moving ? "moving" : "still";
  const able = contenders.filter(({ name, mode }) => isWanted(`${name}-${work}`) && !(moving && mode === "merged"));
  if (able.length === 0) return;
  const pictures = join(out, "pictures");
  await mkdir(pictures, { recursive: true });
  const reference = await renderNatively(moving, join(pictures, `native-${work}.png`));
  const medians = new Map<Contender, number>();
  printRow(`\n${String(count)} ${work}, ms in the callback `, "median", "25%", "75%", "picture");
  for (const contender of able) {
    const name = `${contender.name}-${work}`;
    const mounting = { values: { count, moving }, widgets: false };
    const plan = { backend: contender.backend, side, options: mounting };
    const visited = await attempt(name, siteOf(contender), { ...plan, frames: drawnFrames });
    const timed = visited && (await attempt(name, siteOf(contender), { ...plan, frames: warmUp + frames, dry: true }));
    if (!visited || !timed) continue;
    await writeFile(join(pictures, `${name}.png`), PNG.sync.write(visited.picture));
    const times = timed.times.slice(warmUp);
    const gap = blockDifference(reference, visited.picture);
    const spread = [0.5, 0.25, 0.75].map((share) => quantile(times, share).toFixed(3));
    printRow(name, ...spread, gap.toFixed(1), gap <= tolerance ? "" : "WRONG");
    if (gap <= tolerance) medians.set(contender, quantile(times, 0.5));
    else process.exitCode = 1;
  }
  printRatios(medians);
}

async function weigh(
  name: string,
  site: () => Promise<string>,
  plan: Pick<Plan, "backend" | "options">,
): Promise<void> {
  if (!isWanted(name)) return;
  const folder = site();
  const visited = await attempt(name, folder, { ...plan, side, frames: 3 });
  if (!visited) return;
  const page = await readFile(join(await folder, "index.html")).catch(() => undefined);
  let [engine, program, assets] = [0, page ? gzipSync(page).length : 0, 0];
  for (const [path, bytes] of visited.downloads) {
    if (!page || path.startsWith("limn/")) engine += bytes;
    else if (path.startsWith("files/") && !path.endsWith(".limn")) assets += bytes;
    else program += bytes;
  }
  const kilobytes = (bytes: number) => (bytes === 0 ? "" : (bytes / 1000).toFixed(1));
  printRow(name, ...[engine + program, engine, program, assets].map(kilobytes));
}

async function size(): Promise<void> {
  printRow("\nkB that a page fetches, after gzip ", "no assets", "engine", "program", "assets");
  for (const example of sizedExamples) {
    const site = () => exportSite(join(root, "examples", `${example}.limn`), `limn-${example}`, "--core", "js");
    await weigh(`limn-js-${example}`, site, { backend: "webgpu", options: {} });
  }
  for (const contender of contenders.filter(({ mode }) => mode === "plain")) {
    const mounting = { values: { count: 100, moving: false }, widgets: false };
    const name = `${contender.engine}-${contender.backend}-field`;
    await weigh(name, () => siteOf(contender), { backend: contender.backend, options: mounting });
  }
}

if (task !== "size") for (const moving of [false, true]) await time(moving);
if (task !== "time") await size();
console.log(`\n${[...(await versions(limn)), ...browsers].join(", ")}\nThe sites and the pictures are in ${out}.`);
