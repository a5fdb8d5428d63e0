// Video, sound, and Chromium's fake camera and microphone, as a core is served them.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { JSHandle } from "playwright-core";
import { MediaKind, type Diagnostic, type MediaSource, type Picture } from "../src/platform/core.ts";
import { frameOfGrey, greySteps, risingTone } from "./clips.ts";
import { render, writeProgram } from "./harness.ts";
import { openRecording, record, type Recorded } from "./recorded.ts";

interface Feed {
  source: MediaSource;
  time: number;
  pictures: (Picture & { time: number })[];
  failure?: Diagnostic;
}

/** From now on, each frame takes from the source at the program's time. */
function feed({ core }: Recorded, kind: MediaKind, name = "", device = 0): Promise<JSHandle<Feed>> {
  return core.evaluateHandle(
    (core, { kind, name, device }) => {
      const { media, assets } = core.services;
      const feed: Feed = { source: media!.open(kind, name, assets.bytes(name), device), time: NaN, pictures: [] };
      core.onFrame = ({ step }) => {
        const time = (feed.time = isNaN(feed.time) ? 0 : feed.time + step);
        const taken = feed.source.take(time);
        if (taken && "id" in taken) feed.failure = taken;
        else if (taken) feed.pictures.push({ ...structuredClone(taken), time });
      };
      return feed;
    },
    { kind, name, device },
  );
}

async function failureOf({ page }: Recorded, source: JSHandle<Feed>): Promise<Diagnostic | undefined> {
  return (await page.waitForFunction(({ failure }) => failure, source)).jsonValue();
}

function noteTracks(): void {
  const { mediaDevices } = navigator;
  const ask = mediaDevices.getUserMedia.bind(mediaDevices);
  const tracks: MediaStreamTrack[] = [];
  mediaDevices.getUserMedia = async (wanted) => {
    const stream = await ask(wanted);
    tracks.push(...stream.getTracks());
    return stream;
  };
  Object.assign(globalThis, { trackStates: () => tracks.map(({ readyState }) => readyState).join() });
}
declare function trackStates(): string;

const allowed = { permissions: ["camera", "microphone"], before: noteTracks };
const clip = greySteps();

test("in steps, a video shows the last frame that starts by the program's time, and loops", async (t) => {
  const sketch = await record(await openRecording(t, {}, { "clip.webm": await clip }));
  const video = await feed(sketch, MediaKind.video, "clip.webm");
  for (const seconds of [0.1, 0.1, 0.19, 0.01, 0.65, 0.1, 2.2]) await sketch.step(1, seconds);
  const pictures = await video.evaluate(({ pictures }) =>
    pictures.map(({ width, height, pixels }) => ({ width, height, top: pixels[0]!, bottom: pixels.at(-2)! })),
  );
  assert.deepEqual(pictures.map(({ top }) => frameOfGrey(top)), [0, 1, 2, 3, 9, 0, 2]);
  assert.ok(pictures.every(({ width, height, bottom }) => width === 32 && height === 16 && bottom > 250));
  assert.deepEqual(sketch.pageErrors, []);
});

test("live, a video plays through its frames and around again", async (t) => {
  const sketch = await record(await openRecording(t, {}, { "clip.webm": await clip }), { manual: false });
  const video = await feed(sketch, MediaKind.video, "clip.webm");
  const halfwayAgain = ({ pictures }: Feed) =>
    pictures.some(({ time, pixels: [grey = 0] }) => time > 1 && grey > 90 && Math.abs(grey - 200 * (time % 1)) < 30);
  await sketch.page.waitForFunction(halfwayAgain, video);
  assert.deepEqual(sketch.pageErrors, []);
});

test("a file that cannot be played is an error that names it", async (t) => {
  const files = { "cut.webm": (await clip).subarray(0, 60), "notes.mp3": "text" };
  const sketch = await record(await openRecording(t, {}, files));
  for (const [kind, name] of [[MediaKind.video, "cut.webm"], [MediaKind.sound, "notes.mp3"]] as const) {
    const source = await feed(sketch, kind, name);
    await sketch.step();
    const failure = await failureOf(sketch, source);
    assert.deepEqual([failure?.id, failure?.severity, failure?.message.includes(name)], ["bad-media", "error", true]);
  }
});

test("a sound's texture is the native one", async (t) => {
  const files = { "tone.wav": risingTone() };
  const source = `let tone = media.audio("tone.wav");
    fn frame() { if (env.frame == 16) { for (i in 0..1024) { print(tone[vec2i(i % 512, i / 512)].r); } } }`;
  const native = (await render(writeProgram(source, files), { frames: 17 })).printed.trim().split("\n").map(Number);

  const sketch = await record(await openRecording(t, {}, files));
  const sound = await feed(sketch, MediaKind.sound, "tone.wav");
  await sketch.step(17);
  const texels = await sound.evaluate(({ pictures }) => [...new Float32Array(pictures.at(-1)!.pixels.buffer)]);
  assert.deepEqual([texels.length, texels.slice(1, 4)], [4 * native.length, [0, 0, 1]]);
  const gaps = native.map((value, index) => Math.abs(value - texels[4 * index]!));
  assert.ok(Math.max(...gaps) < 0.005, `they differ by ${Math.max(...gaps)}`);
});

test("a sound plays once the visitor has clicked, and ends with the sketch", async (t) => {
  function before(): void {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...times) {
      if (this.context instanceof AudioContext) Object.assign(globalThis, { speakers: this.context });
      start.apply(this, times);
    };
  }
  const sketch = await record(await openRecording(t, { before }, { "tone.wav": risingTone() }), { manual: false });
  await feed(sketch, MediaKind.sound, "tone.wav");
  await sketch.page.mouse.click(5, 5);
  await sketch.page.waitForFunction("globalThis.speakers?.state === 'running'");
  await sketch.dispose();
  await sketch.page.waitForFunction("speakers.state === 'closed'");
  assert.deepEqual(sketch.pageErrors, []);
});

test("a camera's frames collapse into one update, and closing it turns it off", async (t) => {
  const sketch = await record(await openRecording(t, allowed));
  const { page } = sketch;
  await page.evaluate(() => {
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    const counter = Object.assign(globalThis, { arrivals: 0 });
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...area) {
      counter.arrivals++;
      return getImageData.apply(this, area);
    };
  });
  const camera = await feed(sketch, MediaKind.camera);
  await page.waitForFunction("arrivals >= 3");
  const [first, second] = await camera.evaluate(({ source }) =>
    [source.take(0), source.take(0)].map((taken) => {
      if (!taken || "id" in taken) return taken;
      return { size: [taken.width, taken.height], corner: [...taken.pixels.subarray(-4)] };
    }),
  );
  assert.ok(first && "size" in first);
  assert.deepEqual([first.size, second], [[640, 480], undefined]);
  const [red, green, , alpha] = first.corner;
  assert.ok(red! < 40 && green! > 100 && alpha === 255, `the fake camera is green, and not ${first.corner}`);

  assert.equal(await page.evaluate(() => trackStates()), "live");
  await camera.evaluate(({ source }) => source.close());
  assert.equal(await page.evaluate(() => trackStates()), "ended");
});

test("the microphone is heard, and disposal stops it and a camera that is still opening", async (t) => {
  const sketch = await record(await openRecording(t, allowed), { manual: false });
  const microphone = await feed(sketch, MediaKind.microphone);
  const beeped = ({ pictures }: Feed) =>
    pictures.splice(0).some(({ pixels }) => new Float32Array(pixels.buffer)[80]! > 0.2);
  await sketch.page.waitForFunction(beeped, microphone);

  const { core } = sketch;
  await sketch.held.evaluate(
    ({ sketch }, { core, kind }) => (core.services.media!.open(kind, "", undefined, 0), sketch.dispose()),
    { core, kind: MediaKind.camera },
  );
  await sketch.page.waitForFunction(() => trackStates() === "ended,ended");
  assert.deepEqual(sketch.pageErrors, []);
});

test("a device that is refused or missing is a warning", async (t) => {
  const refused = await record(await openRecording(t, { permissions: [] }), { manual: false });
  assert.deepEqual(await failureOf(refused, await feed(refused, MediaKind.camera)), {
    ...{ id: "no-camera", severity: "warning" },
    message: "cannot use camera 0: permission was refused",
  });
  assert.equal((await failureOf(refused, await feed(refused, MediaKind.microphone)))?.id, "no-audio");

  const missing = await record(await openRecording(t, allowed), { manual: false });
  const failure = await failureOf(missing, await feed(missing, MediaKind.camera, "", 3));
  assert.equal(failure?.message, "cannot use camera 3: there is no such camera");
  assert.equal(await missing.page.evaluate(() => trackStates()), "ended");
});
