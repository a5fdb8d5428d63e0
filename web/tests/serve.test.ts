// A page that `limn serve` has served, while its author saves.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";
import { limn, openAddress, pixelAt, scratch, writeFiles, writeProgram, type Files } from "./harness.ts";

async function startServer(t: TestContext, entry: string, port = "0") {
  const server = spawn(limn, ["serve", entry, "--port", port], { stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(server, "exit");
  const stop = () => (server.kill(), ended);
  t.after(stop);
  let said = "";
  const address = await new Promise<string>((resolve, reject) => {
    server.stderr.on("data", (text) => {
      const found = /http:\S+\/(?=\n)/.exec((said += text));
      if (found) resolve(found[0]);
    });
    void ended.then(() => reject(new Error(said)));
  });
  return { address, stop };
}

async function until(page: Page, what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 300, `this never came about: ${what}`);
    await page.waitForTimeout(100);
  }
}

async function open(t: TestContext, entry: string) {
  const server = await startServer(t, entry);
  const { page } = await openAddress(t, "about:blank");
  const printed: string[] = [];
  page.on("console", (message) => message.type() === "log" && printed.push(message.text()));
  await page.goto(server.address);
  const corner = async () => pixelAt(PNG.sync.read(await page.screenshot()), 2, 2).slice(0, 3);
  return {
    ...server,
    page,
    printed,
    save: (files: Files) => writeFiles(dirname(entry), files),
    shows: (...color: number[]) => until(page, color.join(), async () => (await corner()).join() === color.join()),
    complains: (pattern: RegExp) => page.getByRole("alert").filter({ hasText: pattern }).waitFor(),
    isContent: () => page.getByRole("alert").waitFor({ state: "hidden" }),
  };
}

/** It prints whenever its state is new. */
function sketch(color: string, more = ""): string {
  return `${more}
    var frames = 0;
    fn frame() {
      if (frames == 0) { print("started"); }
      frames++;
      shade (p) { return ${color}; }
    }`;
}

function onePixel(...color: number[]): Buffer {
  const picture = new PNG({ width: 1, height: 1 });
  picture.data.set([...color, 255]);
  return PNG.sync.write(picture);
}

test("a save keeps the state, and a bad one the picture too", async (t) => {
  const live = await open(t, writeProgram(sketch("vec3f(1, 0, 0)")));
  await live.shows(255, 0, 0);
  live.save({ "main.limn": sketch("vec3f(0, 1, 0)") });
  await live.shows(0, 255, 0);

  live.save({ "main.limn": sketch("nowhere /* <b>bold</b> */") });
  await live.complains(/main\.limn:6:\d+: error\[unknown-name\][^]*<b>bold<\/b>/);
  await live.shows(0, 255, 0);
  live.save({ "main.limn": sketch("vec3f(0, 0, 1)") });
  await live.isContent();
  await live.shows(0, 0, 255);
  assert.deepEqual(live.printed, ["started"]);
});

test("a new module and a new image are taken in as they appear and change", async (t) => {
  const live = await open(t, writeProgram(sketch("vec3f(1)")));
  await live.shows(255, 255, 255);
  live.save({ "main.limn": sketch("shown.sample(p.uv)", "import package::lib::shown;") });
  await live.complains(/no file 'lib\.limn'/);
  live.save({ "lib.limn": `var number = 1; let shown = image("take #{number}.png");` });
  await live.complains(/no file 'take #1\.png'/);
  live.save({ "take #1.png": onePixel(10, 120, 230) });
  await live.shows(10, 120, 230);
  live.save({ "take #1.png": onePixel(230, 120, 10) });
  await live.shows(230, 120, 10);
  await live.isContent();
});

test("a Shadertoy file that starts broken shows its error, and runs once its include is mended", async (t) => {
  const toy = `#include "paint.glsl"\nvoid mainImage(out vec4 color, vec2 at) { color = paint(); }`;
  const folder = scratch({ "toy.glsl": toy, "paint.glsl": "vec4 paint() {\n  return nowhere;\n}" });
  const live = await open(t, join(folder, "toy.glsl"));
  await live.complains(/^paint\.glsl:2:\d+: error[^]*return nowhere;/);
  live.save({ "paint.glsl": "vec4 paint() { return vec4(0, 1, 1, 1); }" });
  await live.shows(0, 255, 255);
  await live.isContent();
});

test("the page runs on without its server, and catches up with the next", async (t) => {
  const entry = writeProgram(sketch("vec3f(1, 0, 0)"), { "other.limn": sketch("vec3f(0, 0, 1)") });
  const live = await open(t, entry);
  await live.shows(255, 0, 0);
  assert.deepEqual(await live.stop(), [0, null]);
  live.save({ "main.limn": sketch("vec3f(0, 1, 0)") });
  const { port } = new URL(live.address);
  const second = await startServer(t, entry, port);
  await live.shows(0, 255, 0);
  assert.deepEqual(live.printed, ["started"]);

  await second.stop();
  await Promise.all([live.page.waitForEvent("load"), startServer(t, join(dirname(entry), "other.limn"), port)]);
  assert.equal(await live.page.title(), "other.limn");
  await live.shows(0, 0, 255);
});
