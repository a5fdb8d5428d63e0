// Builds the playground as a static site.

import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, type Metafile } from "esbuild";

const sources = import.meta.dirname;
const coreFiles = ["wasm-core.js", "webgpu.js", "webgpu.wasm", "webgl2.js", "webgl2.wasm", "font.ttf"];

function readExamples(): Record<string, string> {
  const folder = join(sources, "../../../examples");
  const files = readdirSync(folder).filter((file) => file.endsWith(".limn"));
  const read = (file: string) => readFileSync(join(folder, file), "utf8");
  return Object.fromEntries(files.sort().map((file) => [basename(file, ".limn"), read(file)]));
}

/** Those of the packages that were bundled, which ask that their notices go with them. */
function licencesOf({ inputs }: Metafile): string {
  const packageFolder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
  const packages = new Set(Object.keys(inputs).flatMap((path) => packageFolder.exec(path) ?? []));
  const notice = (folder: string) => readFileSync(join(folder, "LICENSE"), "utf8");
  return [...packages].map((folder) => `${folder.replace(/.*node_modules\//, "")}\n\n${notice(folder)}`).join("\n\n");
}

/** It runs on the WASM core, so with none among the `bundles` there is no playground. */
export async function bundlePlayground(bundles: string, site: string): Promise<void> {
  if (!coreFiles.every((file) => existsSync(join(bundles, file)))) return;
  mkdirSync(join(site, "limn"), { recursive: true });
  for (const file of coreFiles) copyFileSync(join(bundles, file), join(site, "limn", file));
  for (const file of ["index.html", "icon.svg", "playground.css"]) copyFileSync(join(sources, file), join(site, file));

  const { metafile } = await build({
    entryPoints: [join(sources, "main.ts")],
    outfile: join(site, "playground.js"),
    define: { EXAMPLES: JSON.stringify(readExamples()) },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    logLevel: "warning",
    metafile: true,
  });
  writeFileSync(join(site, "licences.txt"), licencesOf(metafile));
}
