// Fetching a program's files, and decoding its images.

import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32, gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { openRecording, record, type Recorded } from "./recorded.ts";

function words(...values: number[]): Buffer {
  return Buffer.from(new Uint32Array(values).buffer);
}

function png(width: number, rgba: number[], ...chunks: [type: string, data: Buffer][]): Buffer {
  const image = Object.assign(new PNG({ width, height: rgba.length / 4 / width }), { data: Buffer.from(rgba) });
  const plain = PNG.sync.write(image);
  const added = chunks.flatMap(([type, data]) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return [words(data.length).swap32(), body, words(crc32(body)).swap32()];
  });
  const endOfHeader = 33;
  return Buffer.concat([plain.subarray(0, endOfHeader), ...added, plain.subarray(endOfHeader)]);
}

/** EXIF that asks for a quarter turn clockwise. */
const quarterTurn = Buffer.from("4d4d002a00000008" + "0001" + "011200030000000100060000" + "00000000", "hex");

function glb(json: object, binary: Buffer): Buffer {
  const text = Buffer.from(JSON.stringify(json));
  const chunks = [words(text.length), Buffer.from("JSON"), text, words(binary.length), Buffer.from("BIN\0"), binary];
  return Buffer.concat([Buffer.from("glTF"), words(2, 12 + Buffer.concat(chunks).length), ...chunks]);
}

function textOf({ core }: Recorded, path: string): Promise<string | undefined> {
  return core.evaluate(({ services }, path) => {
    const bytes = services.assets.bytes(path);
    return bytes && new TextDecoder().decode(bytes);
  }, path);
}

/** Asks with a copy of the bytes, as the WASM core does. */
function pictureOf({ core }: Recorded, bytes: Uint8Array) {
  return core.evaluate(({ services }, bytes) => {
    const picture = services.assets.picture(new Uint8Array(bytes));
    return picture && { ...picture, pixels: [...picture.pixels] };
  }, [...bytes]);
}

test("the resolver comes first, then the site, and what neither has is absent", async (t) => {
  const tab = await openRecording(t, {}, { "a.txt": "served", "é b.txt": "served too" });
  await tab.module.evaluate(({ program }) => void (program.files = { ...program.files, "gone.png": "gone.png" }));
  const resolved = { "a.txt": "resolved", "extra.txt": [104, 105], "unasked.txt": "no" };
  const sketch = await record(tab, { resolved, paths: ["extra.txt", "nowhere.txt"] });
  const paths = ["a.txt", "é b.txt", "extra.txt", "gone.png", "nowhere.txt", "unasked.txt"];
  const texts = await Promise.all(paths.map((path) => textOf(sketch, path)));
  assert.deepEqual(texts, ["resolved", "served too", "hi", undefined, undefined, undefined]);
});

test("saves arrive whole and in order, however slow the resolver is, and one that throws is told of", async (t) => {
  const { module } = await openRecording(t);
  const story = await module.evaluate(async ({ mount, cores }) => {
    const story: string[] = [];
    let reads = 0;
    async function resolve(path: string) {
      const count = ++reads;
      if (path === "broken") throw new Error("no disk");
      if (count === 2) await new Promise((later) => setTimeout(later, 20));
      return path + count;
    }
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const sketch = await mount(canvas, { resolve, onDiagnostic: ({ message }) => story.push(message) });
    const core = cores[0]!;
    const contents = () => ["a", "b"].map((path) => new TextDecoder().decode(core.services.assets.bytes(path))).join();
    core.onFrame = () => void (contents() === "a1," && story.push("half a save"));
    core.changed = (paths) => void story.push(`${paths.join()}: ${contents()}`);
    await Promise.all([sketch.reload(["a", "b"]), sketch.reload(["b"]), sketch.reload(["broken"])]);
    return story;
  });
  assert.deepEqual(story, ["a,b: a1,b2", "b: a1,b3", "cannot read 'broken': Error: no disk", "broken: a1,b3"]);
});

test("a PNG keeps every byte, whatever its alpha, gamma and EXIF say", async (t) => {
  const pixels = Array.from({ length: 256 }, (_, index) => [index, 255 - index, (index * 7) % 256, index]).flat();
  const file = png(32, pixels, ["gAMA", words(100_000).swap32()], ["eXIf", quarterTurn]);
  const damaged = file.subarray(0, 40);
  const sketch = await record(await openRecording(t, {}, { "ramp.png": file, "damaged.png": damaged }));
  assert.deepEqual(await pictureOf(sketch, file), { width: 32, height: 8, deep: false, linear: false, pixels });
  assert.equal(await pictureOf(sketch, damaged), undefined);

  const saved = png(1, [1, 2, 3, 4]);
  await sketch.save({ "ramp.png": [...saved] });
  assert.deepEqual((await pictureOf(sketch, saved))?.pixels, [1, 2, 3, 4]);
  assert.equal(await pictureOf(sketch, file), undefined);
  assert.deepEqual(sketch.pageErrors, []);
});

test("an image that an export converted is read, unless it is cut short", async (t) => {
  const floats = Buffer.from(new Float32Array([5, 0.25, -1, 1, 0, 0, 1e6, 0.5]).buffer);
  const convert = (...header: number[]) => Buffer.concat([Buffer.from("LIMNTEX1"), words(...header), gzipSync(floats)]);
  const files = { sky: convert(2, 1, 3), bytes: convert(4, 2, 0), wrong: convert(3, 1, 1), cut: convert(2) };
  const sketch = await record(await openRecording(t, {}, files));
  assert.deepEqual(await Promise.all(Object.values(files).map((file) => pictureOf(sketch, file))), [
    { width: 2, height: 1, deep: true, linear: true, pixels: [...floats] },
    { width: 4, height: 2, deep: false, linear: false, pixels: [...floats] },
    undefined,
    undefined,
  ]);
});

test("a JPEG is turned as its EXIF asks, but not inside a model, and WebP is read", async (t) => {
  const tab = await openRecording(t);
  async function encode(type: string, width: number): Promise<Buffer> {
    const bytes = await tab.page.evaluate(async ({ type, width }) => {
      const context = new OffscreenCanvas(width, 16).getContext("2d")!;
      context.fillStyle = "#fff";
      context.fillRect(0, 0, 16, 16);
      return [...new Uint8Array(await (await context.canvas.convertToBlob({ type, quality: 1 })).arrayBuffer())];
    }, { type, width });
    return Buffer.from(bytes);
  }
  const segment = Buffer.concat([Buffer.from([0xff, 0xe1, 0, 8 + quarterTurn.length]), Buffer.from("Exif\0\0")]);
  const turn = (jpeg: Buffer) => Buffer.concat([jpeg.subarray(0, 2), segment, quarterTurn, jpeg.subarray(2)]);
  const [photo, skin] = [turn(await encode("image/jpeg", 32)), turn(await encode("image/jpeg", 48))];
  const webp = await encode("image/webp", 32);

  const resolved = { "photo.jpg": [...photo], "skin.jpg": [...skin], "a.webp": [...webp] };
  const model = JSON.stringify({ images: [{ uri: "skin.jpg" }] });
  const paths = [...Object.keys(resolved), "a.gltf"];
  const sketch = await record(tab, { resolved: { ...resolved, "a.gltf": model }, paths });
  const pictures = await Promise.all([photo, skin, webp].map((file) => pictureOf(sketch, file)));
  assert.deepEqual(
    pictures.map((picture) => [picture?.width, picture?.height, picture?.pixels[0], picture?.pixels.at(-4)]),
    [[16, 32, 255, 0], [48, 16, 255, 0], [32, 16, 255, 0]],
  );
});

test("a model's images are found wherever it keeps them, and its parts come through the resolver", async (t) => {
  const [inChunk, inUri, inPart, inFile] = [1, 2, 3, 4].map((red) => png(1, [red, 0, 0, 9]));
  const model = {
    buffers: [{}, { uri: "./my%20parts.bin" }, { uri: "data:;base64,*" }, { uri: "/outside.bin" }],
    bufferViews: [
      { buffer: 0, byteOffset: 4, byteLength: inChunk!.length },
      { buffer: 1, byteLength: inPart!.length },
    ],
    images: [
      { bufferView: 0 },
      { uri: `data:image/png;base64,${inUri!.toString("base64")}` },
      { bufferView: 1 },
      { uri: "..\\shared/skin.png" },
      { bufferView: 7 },
    ],
  };
  const files = { "car/car.glb": glb(model, Buffer.concat([words(0), inChunk!])), "bad.gltf": "{", "bad.glb": "glTF" };
  const resolved = { "car/my parts.bin": [...inPart!, 0, 0], "shared/skin.png": [...inFile!], "/outside.bin": "no" };
  const sketch = await record(await openRecording(t, {}, files), { resolved });
  const pictures = await Promise.all([inChunk, inUri, inPart, inFile].map((image) => pictureOf(sketch, image!)));
  assert.deepEqual(pictures.map((picture) => picture?.pixels), [1, 2, 3, 4].map((red) => [red, 0, 0, 9]));
  assert.ok(await textOf(sketch, "car/my parts.bin"));
  assert.equal(await textOf(sketch, "/outside.bin"), undefined);
});
