// Bundles the browser's side into the folder that is named, from which `limn export` copies it.

import { readdirSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "esbuild";
import { sharedDeclarations } from "./src/export/declarations.ts";
import { bundlePlayground } from "./src/playground/bundle.ts";

const folder = process.argv[2];
if (folder === undefined) throw new Error("usage: build.ts FOLDER");

/** Each is one file that imports nothing, so a page fetches only those that its program needs, and all at once. */
const modules = {
  session: "platform/session.ts",
  widgets: "platform/widgets.ts",
  media: "platform/media.ts",
  images: "platform/images.ts",
  "js-core": "js/core.ts",
  "js-language": "js/language.ts",
  ...Object.fromEntries(
    readdirSync(join(import.meta.dirname, "src/js/parts")).map((file) => [
      `js-${parse(file).name}`,
      `js/parts/${file}`,
    ]),
  ),
  "wasm-core": "wasm/core.ts",
  serve: "serve/client.ts",
};

await build({
  entryPoints: Object.entries(modules)
    .map(([out, source]) => ({ out, in: join(import.meta.dirname, "src", source) })),
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
writeFileSync(join(folder, "sketch.d.ts"), sharedDeclarations());
await bundlePlayground(folder, join(folder, "playground"));
