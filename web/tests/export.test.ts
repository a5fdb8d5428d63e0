// Sites that `limn export` has written, as a visitor and a page's author meet them.

import assert from "node:assert/strict";
import { readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { PNG } from "pngjs";
import ts from "typescript";
import {
  assertAlike,
  exportSite,
  mount,
  openAddress,
  openSite,
  pixelAt,
  render,
  root,
  runLimn,
  scratch,
  serve,
  targets,
  writeFiles,
  writeProgram,
  type Difference,
  type Tab,
} from "./harness.ts";

type Target = (typeof targets)[number];
const [onJs, onWasm, onWebGl2] = targets;

const corpus = process.env.LIMN_CORPUS;
const red = "fn frame() { shade (p) { return vec3f(1, 0, 0); } }";
const withoutWebGpu = "delete Navigator.prototype.gpu";

/** Four pixels, each of another colour. */
function corners(): Buffer {
  const picture = new PNG({ width: 2, height: 2 });
  picture.data.set([255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 90, 140, 200, 255]);
  return PNG.sync.write(picture);
}

/** Two by two, with one texel of 4 and three that are dim. */
const radiance = Buffer.concat([
  Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 2\n"),
  Buffer.from([128, 128, 128, 131, 128, 32, 32, 128, 32, 128, 32, 128, 32, 32, 128, 128]),
]);

async function assertAsNative(
  t: TestContext,
  entry: string,
  among: readonly Target[],
  { args = [], frames = 2, tolerance }: { args?: string[]; frames?: number; tolerance?: Partial<Difference> } = {},
): Promise<void> {
  const { picture } = await render(entry, { frames, args });
  assert.ok(new Set(picture.data).size > 4, "the native picture is all but blank");
  for (const target of among) {
    const site = await exportSite(entry, "--core", target.core, ...args);
    const sketch = await mount(await openSite(t, site), target);
    await sketch.step(frames);
    assert.deepEqual([await sketch.errors(), sketch.pageErrors], [[], []]);
    assertAlike(await sketch.pixels(), picture, tolerance);
    await sketch.page.close();
  }
}

/** Opens `index.html` from a folder deep in a server, and notes what it fetches. */
async function visit(t: TestContext, site: string, before?: string): Promise<Tab & { fetched: string[] }> {
  const top = scratch({ "my pages/about.txt": "" });
  renameSync(site, join(top, "my pages/sketch"));
  const address = `${await serve(t, top)}my%20pages/sketch/`;
  const tab = await openAddress(t, "about:blank", { before });
  const fetched: string[] = [];
  tab.page.on("request", (request) => fetched.push(request.url().replace(address, "")));
  await tab.page.goto(address);
  return { ...tab, fetched };
}

async function untilRed({ page }: Tab): Promise<void> {
  const isRed = async () => pixelAt(PNG.sync.read(await page.screenshot()), 479, 359).join() === "255,0,0,255";
  for (let tries = 0; !(await isRed()); tries++) {
    assert.ok(tries < 200, "the window never turned red");
    await page.waitForTimeout(100);
  }
}

for (const core of ["js", "wasm"]) {
  test(`the page on the ${core} core fills the window, and fetches only what it has preloaded`, async (t) => {
    const entry = writeProgram(`let shown = image("a.png"); ${red}`, { "a.png": corners() });
    const tab = await visit(t, await exportSite(entry, ...(core === "wasm" ? ["--core", core] : [])));
    await untilRed(tab);
    const links = await tab.page.locator("link[rel$=preload]").all();
    const preloaded = await Promise.all(links.map((link) => link.getAttribute("href")));
    assert.deepEqual(tab.fetched.toSorted(), ["", ...preloaded].toSorted());
    assert.equal(tab.fetched.includes("files/main.limn"), core === "wasm");
    assert.deepEqual(tab.pageErrors, []);
  });
}

test("without WebGPU the page falls back to WebGL2, or says why it cannot", async (t) => {
  const tab = await visit(t, await exportSite(writeProgram(red)), withoutWebGpu);
  await untilRed(tab);
  assert.ok(tab.fetched.includes("limn/webgl2.wasm"));

  const kernel = `${red}\n@compute @workgroup_size(64) fn meet() { workgroupBarrier(); }`;
  const { page } = await visit(t, await exportSite(writeProgram(kernel)), withoutWebGpu);
  assert.match(await page.getByRole("alert").innerText(), /lacks WebGPU.*cannot use WebGL2, because of line 2 of main/);
});

test("opened as a file, the page says that it needs a server", async (t) => {
  const site = await exportSite(writeProgram(red));
  const { page } = await openAddress(t, pathToFileURL(join(site, "index.html")).href);
  assert.ok(await page.getByText("Serve its folder").isVisible());
  const served = await visit(t, site);
  assert.ok(await served.page.getByText("Serve its folder").isHidden());
});

test("markup and quotes in a file's name stay text", async (t) => {
  const name = `<img src=x onerror="document.title=1"> '&amp; \\ \${a}`;
  const entry = join(scratch({ [`${name}.limn`]: red }), `${name}.limn`);
  const tab = await visit(t, await exportSite(entry, "--core", "wasm"));
  await untilRed(tab);
  assert.equal(await tab.page.title(), name);
  assert.equal(await tab.page.locator("img").count(), 0);
});

test("assets arrive whatever their paths, and deep ones with their values", async (t) => {
  const folder = scratch({
    "up.png": corners(),
    "in/é #1 100%.hdr": radiance,
    "in/main.limn": `let near = image("../up.png"); let far = image("é #1 100%.hdr");
      fn frame() { shade (p) { return p.uv.x < 0.5 ? near.sample(p.uv).rgb : far.sample(p.uv).rgb / 5; } }`,
  });
  await assertAsNative(t, join(folder, "in/main.limn"), targets, { tolerance: { largest: 3 } });
});

test("a pack runs with its settings and its imported GLSL", async (t) => {
  const source = `import package::lib::wave; @slider(0, 9) var pace = 1.0;
    fn frame() { shade (p) { return vec3f(wave(pace * p.uv.x), p.uv); } }`;
  const entry = writeProgram(source, { "lib.glsl": "float wave(float x) { return fract(x); }" });
  const pack = join(scratch(), "waves.limnpack");
  await runLimn("build", entry, "-o", pack);
  await assertAsNative(t, pack, targets, { args: ["--set", "pace=2"] });
});

test("a Shadertoy file runs with its channel", async (t) => {
  const toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy) * (0.5 + iTime); }";
  const args = ["--channel", `0=${join(scratch({ "corners.png": corners() }), "corners.png")}`];
  await assertAsNative(t, join(scratch({ "toy.glsl": toy }), "toy.glsl"), targets, { args, tolerance: { largest: 3 } });
});

test("an ISF file runs with its inputs", async (t) => {
  const image = join(scratch({ "corners.png": corners() }), "corners.png");
  const args = ["--set", `inputImage=${image}`, "--set", "threshold=0.3", "--set", "twist=0.2"];
  await assertAsNative(t, join(root, "examples/echoes.fs"), targets, { args, frames: 4, tolerance: { mean: 1 } });
});

test("an error in translated code names the author's file and line", async (t) => {
  const toy = `void mainImage(out vec4 c, vec2 p) {\n  c = texture(iChannel0, p);\n}`;
  const image = join(scratch({ "corners.png": corners() }), "corners.png");
  const entry = join(scratch({ "toy.glsl": toy }), "toy.glsl");
  const site = await exportSite(entry, "--core", "wasm", "--channel", `0=${image}`);
  const sketch = await mount(await openSite(t, site), { ...onWasm, resolved: { "<1>/corners.png": "no picture" } });
  await sketch.step();
  assert.match((await sketch.errors())[0]?.text ?? "", /^toy\.glsl:2:3: error\[bad-image\].*\n.*c = texture/);

  await sketch.save({ "toy.glsl": toy });
  for (let tries = 0; (await sketch.errors())[0]?.id !== "not-translated"; tries++) {
    assert.ok(tries < 200, "GLSL that is not translated was never refused");
    await sketch.step();
  }
});

for (const model of ["RiggedFigure-Draco", "Fox-Meshopt"]) {
  test(`${model} is shown under an HDR panorama`, { skip: !corpus && "LIMN_CORPUS is not set" }, async (t) => {
    const folder = join(corpus ?? "", "gltf", model);
    const entry = join(folder, readdirSync(folder).find((name) => /\.gl(tf|b)$/.test(name)) ?? "");
    const args = [
      "--env",
      join(scratch({ "sky.hdr": radiance }), "sky.hdr"),
      "--background",
      "sky",
      "--orbit",
      "40,70",
    ];
    await assertAsNative(t, entry, [onWasm, onWebGl2], { args, tolerance: { mean: 1.5 } });
  });
}

test("a page in TypeScript checks against sketch.d.ts, and mounts the sketch", async (t) => {
  const source = `@slider(0, 1) var level = 0.0; @toggle var on = false; @color var tint = vec3f(1);
    fn frame() { shade (p) { return on ? level * tint : vec3f(); } }`;
  const site = await exportSite(writeProgram(source), "--set", "level=1", "--set", "on=false");
  const script = `import { mount } from "./site/sketch.js";
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const sketch = await mount(canvas, { manual: true, widgets: false, values: { on: true } });
    await sketch.step();
    sketch.set("tint", [0, 1, 0]);
    await sketch.step();
    export const level: number = sketch.get("level");
    export const core: "js" | "wasm" = sketch.core;
    export function mistakes(): void {
      // @ts-expect-error
      sketch.set("levle", 1);
      // @ts-expect-error
      sketch.set("on", 1);
      // @ts-expect-error
      void mount(canvas, { values: { tint: [1, 0] } });
    }`;
  const folder = dirname(site);
  writeFiles(folder, { "page.ts": script });
  const { ES2022: target } = ts.ScriptTarget;
  const options = { strict: true, target, module: ts.ModuleKind.ES2022, types: [], skipDefaultLibCheck: true };
  const program = ts.createProgram([join(folder, "page.ts")], options);
  const complaints = ts
    .getPreEmitDiagnostics(program)
    .map((each) => ts.flattenDiagnosticMessageText(each.messageText, " "));
  assert.deepEqual(complaints, []);
  program.emit();

  const { page } = await openSite(t, folder);
  const { level, core } = await page.evaluate<{ level: number; core: string }>(`import("./page.js")`);
  assert.deepEqual([level, core], [1, onJs.core]);
  assert.deepEqual(pixelAt(PNG.sync.read(await page.screenshot()), 10, 10), [0, 255, 0, 255]);
});
