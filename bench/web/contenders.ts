// Who draws the field and how, and the site that each needs.

import { execFile } from "node:child_process";
import { copyFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { root } from "../common/command.js";

export type Backend = "webgpu" | "webgl2";

export interface Contender {
  name: string;
  engine: "limn" | keyof typeof packages;
  backend: Backend;
  /** `plain` is a mesh for each thing, as the engine's manual has it. The others are tuned by hand. */
  mode: "plain" | "instanced" | "bundled" | "merged";
}

const packages = { three: "three", playcanvas: "playcanvas", babylon: "@babylonjs/core" };

function modesOf(engine: Contender["engine"], backend: Backend): Contender["mode"][] {
  if (engine === "limn") return ["plain"];
  const hasBundles = backend === "webgpu" && engine !== "playcanvas";
  return ["plain", "instanced", ...(hasBundles ? (["bundled"] as const) : []), "merged"];
}

export const contenders = (["limn", "three", "playcanvas", "babylon"] as const).flatMap((engine) =>
  (["webgpu", "webgl2"] as const).flatMap((backend) =>
    modesOf(engine, backend).map((mode): Contender => ({
      name: `${engine}-${backend}-${mode}`,
      engine,
      backend,
      mode,
    })),
  ),
);

export const run = promisify(execFile);

export async function versions(limn: string): Promise<string[]> {
  const peers = Object.values(packages).map(async (name) => {
    const description = await readFile(join(root, "bench/node_modules", name, "package.json"), "utf8");
    return `${name} ${(JSON.parse(description) as { version: string }).version}`;
  });
  return [(await run(limn, ["--version"])).stdout.trim(), ...(await Promise.all(peers))];
}

/** Puts the field's sketch in a folder with its sky, and gives its path. */
export async function writeSketch(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  const white = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x81";
  await writeFile(join(folder, "white.hdr"), white, "latin1");
  await copyFile(join(root, "bench/field/field.limn"), join(folder, "field.limn"));
  return join(folder, "field.limn");
}

/** Writes a minified and tree-shaken `sketch.js`, whose `mount` takes what the field's export takes. */
export async function bundlePeer({ engine, backend, mode }: Contender, folder: string): Promise<void> {
  const contents = `
    import { makeField } from "./field.js";
    import { ${backend}, ${mode}, run } from "./${engine}.js";
    export const mount = async (canvas, { values }) =>
      run(await ${backend}(canvas), ${mode}, makeField(values.count, values.moving));`;
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const entry = join(import.meta.dirname, "entry.js");
  await writeFile(entry, contents);
  await build({
    entryPoints: { sketch: entry },
    outdir: folder,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "es2022",
    external: ["node:*"],
    legalComments: "none",
    logLevel: "error",
  });
}
