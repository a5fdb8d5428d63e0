import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PNG } from "pngjs";
import { builtLimn, readCall, root } from "../common/command.js";
import { difference, median, type Difference } from "../common/difference.js";
import { limn } from "./limn.js";
import type { Scenario } from "./scenario.js";
import { withThree } from "./three.js";

const usage = `Compares Limn's pictures of the views in CORPUS/scenarios.json with those of three.js.

bench/fidelity/compare CORPUS [NAME...]
  --out DIR         for Limn's pictures and the side-by-side sheets (build/fidelity)
  --references DIR  three.js's pictures, as NAME.png; only those that are missing are drawn (OUT/three)
  --pictures DIR    compare these, as NAME.png, in place of running Limn
  --limn PROGRAM    (build/release/limn)
  --backend NAME    vulkan or gles (vulkan)`;

function fileOf(folder: string, scenario: Scenario): string {
  return join(folder, `${scenario.name}.png`);
}

async function readScenarios(corpus: string, names: string[]): Promise<Scenario[]> {
  const { scenarios } = JSON.parse(await readFile(join(corpus, "scenarios.json"), "utf8")) as { scenarios: Scenario[] };
  const unknown = names.filter((name) => !scenarios.some((scenario) => scenario.name === name));
  if (unknown.length > 0) throw new Error(`no view is called ${unknown.join(" or ")}`);
  return scenarios.filter(({ name }) => names.length === 0 || names.includes(name));
}

function printRow(name: string, ...cells: (number | string)[]): void {
  const texts = cells.map((cell) => (typeof cell === "number" ? cell.toFixed(2) : cell).padStart(9));
  console.log(name.padEnd(30) + texts.join(""));
}

const { folder: corpus, names, options } = readCall(usage, "out", "references", "pictures", "limn", "backend");
const scenarios = await readScenarios(corpus, names);
const backend = options.backend ?? "vulkan";
const out = options.out ?? join(root, "build/fidelity");
const references = options.references ?? join(out, "three");
const pictures = options.pictures ?? join(out, backend);
const sheets = join(out, options.pictures === undefined ? `${backend}-sheets` : "sheets");
const drawWithLimn = limn(options.limn ?? builtLimn, backend, corpus);

async function compare(scenario: Scenario): Promise<Difference> {
  const picture = fileOf(pictures, scenario);
  if (options.pictures === undefined) {
    await rm(picture, { force: true });
    await drawWithLimn(scenario, picture);
  }
  const reference = PNG.sync.read(await readFile(fileOf(references, scenario)));
  const found = difference(reference, PNG.sync.read(await readFile(picture)));
  await writeFile(fileOf(sheets, scenario), PNG.sync.write(found.sheet, { deflateLevel: 1, filterType: 1 }));
  return found;
}

for (const folder of [references, pictures, sheets]) await mkdir(folder, { recursive: true });

const missing = scenarios.filter((scenario) => !existsSync(fileOf(references, scenario)));
if (missing.length > 0) {
  await withThree(corpus, async (draw) => {
    for (const scenario of missing) await draw(scenario, fileOf(references, scenario));
  });
}

printRow("Mean difference, of 255", "whole", "covered");
const wholes: number[] = [];
const covereds: number[] = [];
for (const scenario of scenarios) {
  // A view that cannot be drawn counts as wrong everywhere, so that it cannot improve the median.
  const { whole, covered } = await compare(scenario).catch((error: unknown) => {
    console.error(String(error));
    process.exitCode = 1;
    return { whole: 255, covered: 255 };
  });
  printRow(scenario.name, whole, covered);
  wholes.push(whole);
  covereds.push(covered);
}
printRow(`Median of ${String(scenarios.length)}`, median(wholes), median(covereds));
console.log(`\n${sheets} shows three.js, Limn and four times their difference.`);
