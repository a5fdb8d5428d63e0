// Draws random samples from a folder of shaders.

import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Toy } from "./toy.js";
import { WebGl } from "./webgl.js";

const sampleSize = 2000;

/** A file that holds no shader has no passes. */
export function readToy(file: string): Toy {
  return (JSON.parse(readFileSync(file, "utf8")) as { Shader?: { renderpass: Toy } }).Shader?.renderpass ?? [];
}

/** The files are shuffled once, by the hashes of their names, and cut into samples from 1. So no two samples overlap. */
export function sample(folder: string, number: number): string[] {
  const names = readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => `${hash("sha256", name)}/${name}`)
    .sort()
    .map((key) => key.slice(key.indexOf("/") + 1))
    .slice((number - 1) * sampleSize, number * sampleSize);
  if (number < 1 || names.length === 0) throw new Error(`${folder} has no sample ${String(number)}`);
  return names;
}

/** Those of `names` of which WebGL2 compiles every pass but Sound. The answer is kept in the folder `cache`. */
export async function compiledByWebGl(folder: string, names: string[], cache: string): Promise<string[]> {
  const list = join(cache, `compiled-${hash("sha256", names.join()).slice(0, 8)}.json`);
  if (existsSync(list)) return JSON.parse(await readFile(list, "utf8")) as string[];

  const compiled: string[] = [];
  const webGl = new WebGl(120);
  for (const name of names) {
    const toy = readToy(join(folder, name));
    if (toy.length > 0 && (await webGl.compiles(toy))) compiled.push(name);
  }
  await webGl.close();
  await mkdir(cache, { recursive: true });
  await writeFile(list, JSON.stringify(compiled));
  return compiled;
}

export function share(part: number, whole: number): string {
  return `${String(part)} of ${String(whole)} (${((100 * part) / whole).toFixed(2)}%)`;
}
