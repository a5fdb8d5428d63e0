// Exported programs meet the browser's input, widgets, files and devices, on each core and backend.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { PNG } from "pngjs";
import { frameOfGrey, greySteps, risingTone } from "./clips.ts";
import { assertAlike, exportSite, mount, openSite, pixelAt, render, scratch, settle, targets } from "./harness.ts";
import { writeProgram, type Mounted, type Mounting, type TabOptions } from "./harness.ts";

const senses = writeProgram(`
  fn frame() {
    let p = env.pointer;
    print("size", env.size, env.resized, env.visible);
    print("pointer", p.position, p.down, p.pressed, p.right, p.wheel);
    print("keys", env.key("left"), env.key_pressed("A"), env.text, env.focused);
    print("touches", env.touches.len, env.touches.len > 1 ? env.touches[1].position : vec2f(), env.pinch.active);
    shade (q) { return q.xy.x == i32(env.size.x) - 1 ? vec3f(0.5) : vec3f(0); }
  }`);

const panel = writeProgram(`
  @slider(0, 10) var count = 3;
  @color var tint = vec3f(1, 0, 0);
  var clicks = 0;
  var shape = 0;
  var name = "Ada";
  fn frame() {
    if (ui.button("<b>Add</b> ({clicks})")) { clicks += 1; }
    shape = ui.choice("shape", shape, ["cube", "ball"]);
    name = ui.text("name", name);
    ui.plot("clicks", f32(clicks));
    print("state", count, clicks, shape, name);
    shade (p) { return tint; }
    if (name == "stop") { let none = image("<i>" + name + "</i>.png"); }
  }`);

/** Translucent, and with no symmetry. */
function swatch(): Buffer {
  const picture = new PNG({ width: 16, height: 12 });
  picture.data.forEach((_, index) => (picture.data[index] = (index * 37 + (index >> 6) * 11) % 256));
  return PNG.sync.write(picture);
}

const corners = new Float32Array([-1, -1, 0, 1, -1, 0, 0, 1, 0, ...[0, 1, 1, 1, 0.5, 0]]);
const triangle = {
  asset: { version: "2.0" },
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
  materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
  textures: [{ source: 0 }],
  images: [{ uri: `data:image/png;base64,${swatch().toString("base64")}` }],
  accessors: [
    { bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [-1, -1, 0], max: [1, 1, 0] },
    { bufferView: 0, byteOffset: 36, componentType: 5126, count: 3, type: "VEC2" },
  ],
  bufferViews: [{ buffer: 0, byteLength: corners.byteLength }],
  buffers: [{ uri: "its%20corners.bin", byteLength: corners.byteLength }],
};

const radiance = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x20\x81\x20\xa0\x40\x83";
const images = writeProgram(
  `let photo = image("art/swatch.png");
  let sky = image("sky.hdr");
  fn frame() {
    print(photo[vec2i(3, 2)].a, sky[vec2i(1, 0)]);
    shade (p) { return p.xy.y < 24 ? photo[p.xy / vec2i(4, 2)].rgb : sky[vec2i(p.xy.x / 32, 0)].rgb / 8; }
  }`,
  {
    "art/swatch.png": swatch(),
    "sky.hdr": Buffer.from(radiance, "latin1"),
  },
);

const model = writeProgram(
  `let part = model("parts/triangle.gltf").parts[0];
  fn frame() {
    let skin = part.material.color_texture;
    print(part.mesh.vertex_count);
    shade (p) { return skin[p.xy / 4].rgb; }
  }`,
  { "parts/triangle.gltf": JSON.stringify(triangle), "parts/its corners.bin": Buffer.from(corners.buffer) },
);

const media = greySteps().then((clip) =>
  writeProgram(
    `@toggle var watch = false;
    let clip = media.video("clip.webm");
    let tone = media.audio("tone.wav");
    fn frame() {
      print("clip", clip.size, tone.size, i32(round(20 * tone[vec2i(37, 0)].r)), i32(round(20 * tone[vec2i(9, 1)].r)));
      let shown = watch ? media.camera() : clip;
      print("shown", shown.size);
      shade (p) { return shown.sample(p.uv); }
    }`,
    { "clip.webm": clip, "tone.wav": risingTone() },
  ),
);

const keepsState = writeProgram(`
  let mark = texture(4, 4);
  fn setup() { shade (p in mark) { return vec3f(0, 0.5, 1); } }
  fn frame() { shade (p) { return mark.sample(p.uv); } }`);

/** Notes each device, WebGL2 context and track that the page comes by. */
function noteDevices(): void {
  const noted = { devices: [] as GPUDevice[], tracks: [] as MediaStreamTrack[] };
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (wanted) {
    return noted.devices[noted.devices.push(await requestDevice.call(this, wanted)) - 1]!;
  };
  const { getUserMedia } = MediaDevices.prototype;
  MediaDevices.prototype.getUserMedia = async function (wanted) {
    const stream = await getUserMedia.call(this, wanted);
    noted.tracks.push(...stream.getTracks());
    return stream;
  };
  Object.assign(globalThis, noted);
}
declare const devices: GPUDevice[];
declare const tracks: MediaStreamTrack[];

const sites = new Map<string, Promise<string>>();

function siteOf(entry: string, core: string): Promise<string> {
  if (!sites.has(entry + core)) sites.set(entry + core, exportSite(entry, "--core", core));
  return sites.get(entry + core)!;
}

/** Runs a frame, and gives the rest of the last line that began with the word. */
async function ask(sketch: Mounted, word: string, frames = 1): Promise<string | undefined> {
  await sketch.step(frames);
  const lines = (await sketch.printed()).split("\n");
  return lines.findLast((line) => line.startsWith(`${word} `))?.slice(word.length + 1);
}

for (const target of targets) {
  async function run(t: TestContext, entry: string, mounting: Mounting = {}, options: TabOptions = {}) {
    return mount(await openSite(t, await siteOf(entry, target.core), options), { ...target, ...mounting });
  }

  describe(`${target.core} on ${target.backend}`, () => {
    test("size, pointer, keys, text, touch and visibility reach `env`", async (t) => {
      const sketch = await run(t, senses, {}, { deviceScaleFactor: 2, hasTouch: true });
      const { page } = sketch;
      assert.equal(await ask(sketch, "size"), "(128, 96) false true");

      await page.mouse.move(10, 20);
      await page.mouse.down();
      await page.mouse.down({ button: "right" });
      await page.locator("canvas").dispatchEvent("wheel", { deltaY: -200 });
      assert.equal(await ask(sketch, "pointer"), "(20, 40) true true true 2");
      for (const button of ["left", "right"] as const) await page.mouse.up({ button });
      assert.equal(await ask(sketch, "pointer"), "(20, 40) false false false 0");

      await page.keyboard.down("ArrowLeft");
      await page.keyboard.type("aé");
      assert.equal(await ask(sketch, "keys"), "true true aé true");
      await page.mouse.click(300, 300);
      assert.equal(await ask(sketch, "keys"), "false false  false");

      const devtools = await page.context().newCDPSession(page);
      const touchPoints = [{ id: 0, x: 5, y: 5 }, { id: 1, x: 30, y: 40 }];
      await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
      await settle(page);
      assert.equal(await ask(sketch, "touches"), "2 (60, 80) true");

      await sketch.resize([21, 10]);
      assert.equal(await ask(sketch, "size"), "(42, 20) true true");
      const picture = await sketch.pixels();
      assert.deepEqual([pixelAt(picture, 40, 19)[0], pixelAt(picture, 41, 19)[0]], [0, 188]);
      await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }) && undefined);
      assert.equal(await ask(sketch, "size"), "(42, 20) false false");
      assert.deepEqual(sketch.pageErrors, []);
    });

    test("widgets and the page both set values, and labels and errors stay text", async (t) => {
      const sketch = await run(t, panel, { size: [400, 300], values: { count: 5 } });
      const { page, held } = sketch;
      assert.equal(await ask(sketch, "state"), "5 0 0 Ada");

      await page.getByRole("slider", { name: "count" }).press("ArrowRight");
      await page.getByRole("combobox", { name: "shape" }).selectOption("ball");
      await page.getByRole("textbox", { name: "name" }).fill("Grace");
      await page.getByLabel("tint", { exact: true }).fill("#0080ff");
      await page.getByRole("button", { name: "<b>Add</b> (0)" }).click();
      assert.equal(await ask(sketch, "state", 3), "6 1 1 Grace");
      assert.ok(await page.getByRole("button", { name: "(1)" }).evaluate((button) => button.matches(":focus")));
      assert.deepEqual(pixelAt(await sketch.pixels(), 0, 0), [0, 128, 255, 255]);

      assert.equal(await held.evaluate(({ sketch }) => sketch.get("count")), 6);
      await held.evaluate(({ sketch }) => sketch.set("count", 9));
      assert.equal(await ask(sketch, "state"), "9 1 1 Grace");
      assert.equal(await page.getByRole("spinbutton", { name: "count" }).inputValue(), "9");

      await page.getByRole("textbox", { name: "name" }).fill("stop");
      await sketch.step();
      assert.match(await page.getByRole("alert").innerText(), /missing-file.*<i>stop<\/i>\.png/);
      assert.deepEqual([await page.locator("b, i").count(), sketch.pageErrors], [0, []]);
    });

    const loaded = { "images are": images, ...(target.core === "wasm" && { "a model is": model }) };
    for (const [name, entry] of Object.entries(loaded)) {
      test(`${name} loaded as natively`, async (t) => {
        const [sketch, native] = await Promise.all([run(t, entry), render(entry)]);
        await sketch.step();
        assert.deepEqual([await sketch.errors(), await sketch.printed(), sketch.pageErrors], [[], native.printed, []]);
        assertAlike(await sketch.pixels(), native.picture);
      });
    }

    test("an asset that the server lacks is an error on the page", async (t) => {
      const tab = await openSite(t, await siteOf(images, target.core));
      await tab.page.route(/swatch/, (route) => route.fulfill({ status: 404 }));
      const sketch = await mount(tab, { ...target, size: [400, 100] });
      await sketch.step();
      assert.match(await tab.page.getByRole("alert").innerText(), /error\[missing-file\].*swatch\.png/);
    });

    test("video and sound follow the time, and the camera is on only while it is asked for", async (t) => {
      const options = { permissions: ["camera"], before: noteDevices };
      const sketch = await run(t, await media, { widgets: false }, options);
      const { page, held } = sketch;
      await sketch.step(4, 0.1);
      const native = await render(await media, { frames: 4, args: ["--fps", "10"] });
      assert.equal(await sketch.printed(), native.printed);
      assert.equal(frameOfGrey(pixelAt(await sketch.pixels(), 5, 5)[0]!), 3);

      await held.evaluate(({ sketch }) => sketch.set("watch", true));
      while ((await ask(sketch, "shown")) === "(1, 1)") assert.deepEqual(await sketch.diagnostics(), []);
      assert.equal(await ask(sketch, "shown"), "(640, 480)");
      const [red, green] = pixelAt(await sketch.pixels(), 63, 47);
      assert.ok(red! < 40 && green! > 100, "the fake camera is green");

      await held.evaluate(({ sketch }) => sketch.set("watch", false));
      await sketch.step(3);
      assert.deepEqual(await page.evaluate(() => tracks.map(({ readyState }) => readyState)), ["ended"]);
      assert.deepEqual(sketch.pageErrors, []);
    });

    test("a lost device is replaced, and after disposal the canvas serves another sketch", async (t) => {
      const sketch = await run(t, keepsState, {}, { before: noteDevices });
      const { page, held } = sketch;
      await sketch.step();
      await held.evaluate(async ({ canvas }) => {
        const loser = canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
        if (!loser) return void (devices[0]!.destroy(), await devices[0]!.lost);
        await new Promise((lost) => (canvas.addEventListener("webglcontextlost", lost), loser.loseContext()));
        setTimeout(() => loser.restoreContext());
      });
      await sketch.step(3);
      assert.deepEqual([pixelAt(await sketch.pixels(), 9, 9), await sketch.errors()], [[0, 188, 255, 255], []]);
      assert.match(JSON.stringify(await sketch.diagnostics()), /lost/);

      await sketch.dispose();
      const reasons = await page.evaluate(() => Promise.all(devices.map(async ({ lost }) => (await lost).reason)));
      assert.deepEqual(reasons, target.backend === "webgpu" ? ["destroyed", "destroyed"] : []);
      await held.evaluate(async (held, options) => {
        held.sketch = await (await import(new URL("sketch.js", location.href).href)).mount(held.canvas, options);
      }, { ...target, manual: true });
      await sketch.step();
      assert.deepEqual(pixelAt(await sketch.pixels(), 9, 9), [0, 188, 255, 255]);
    });
  });
}

const withoutWebGpu = {
  path: "index.html",
  before: "delete Navigator.prototype.gpu",
  viewport: { width: 320, height: 96 },
};

test("without WebGPU, an exported page runs on WebGL2, and has the keys from the start", async (t) => {
  const { page, pageErrors } = await openSite(t, await exportSite(senses), withoutWebGpu);
  await page.waitForEvent("console", (message) => message.text().includes("size (320, 96)"));
  const typed = page.waitForEvent("console", (message) => message.text().includes("keys false true a true"));
  await page.keyboard.press("a");
  await typed;
  assert.ok(await page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => !!canvas.getContext("webgl2")));
  assert.deepEqual(pageErrors, []);
});

test("without WebGPU, a page that needs it says so, under a title that stays text", async (t) => {
  const source = `@compute @workgroup_size(1) fn idle() {} fn frame() { dispatch(idle, groups: vec3i(1)); }`;
  const entry = join(scratch({ "<b>&amp;.limn": source }), "<b>&amp;.limn");
  const { page } = await openSite(t, await exportSite(entry), withoutWebGpu);
  const statement = await page.getByRole("alert").innerText();
  assert.match(statement, /It lacks WebGPU\. The sketch cannot use WebGL2, because .*compute/);
  assert.deepEqual([await page.title(), await page.locator("b").count()], ["<b>&amp;", 0]);
});
