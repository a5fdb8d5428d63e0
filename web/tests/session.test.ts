// A session's size, frames, choice of core, errors and end.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Diagnostic } from "../src/platform/core.ts";
import { settle } from "./harness.ts";
import { openRecording, record } from "./recorded.ts";

test("pixels follow the CSS size and the pixel ratio", async (t) => {
  const { page, held, next, resize } = await record(await openRecording(t));
  assert.deepEqual((await next()).size, [64, 48]);
  await resize([101, 33]);
  assert.deepEqual((await next()).size, [101, 33]);

  const devtools = await page.context().newCDPSession(page);
  const display = { width: 480, height: 360, mobile: false, deviceScaleFactor: 3 };
  await devtools.send("Emulation.setDeviceMetricsOverride", display);
  await settle(page);
  assert.deepEqual((await next()).size, [303, 99]);
  assert.deepEqual(await held.evaluate(({ canvas }) => [canvas.width, canvas.height]), [303, 99]);
});

test("a fractional size takes the pixels that the browser really gives it", async (t) => {
  const { held, next, resize } = await record(await openRecording(t));
  await resize([10.4, 10.4]);
  assert.deepEqual((await next()).size, [10, 10]);
  await held.evaluate(({ canvas }) => (canvas.style.marginLeft = "0.4px"));
  await resize([10.4, 10.4]);
  assert.deepEqual((await next()).size, [11, 10]);
});

test("a canvas with no area keeps its pixels, and its frames go on", async (t) => {
  const { next, resize } = await record(await openRecording(t));
  await next();
  await resize([0, 20]);
  const hidden = await next();
  assert.deepEqual([hidden.size, hidden.visible], [[64, 48], false]);
  await resize([30, 20]);
  const shown = await next();
  assert.deepEqual([shown.size, shown.visible], [[30, 20], true]);
});

test("a canvas with no CSS size, or only a width, stays as large as it was", async (t) => {
  const { module } = await openRecording(t, { deviceScaleFactor: 2 });
  const sizes = await module.evaluate(async ({ mount, cores }) => {
    const sizes = [];
    for (const style of ["", "width: 101px", "width: 90px; aspect-ratio: 1"]) {
      const canvas = document.body.appendChild(document.createElement("canvas"));
      canvas.style.cssText = style;
      const sketch = await mount(canvas);
      while (cores.at(-1)!.frames.length < 6) await new Promise(requestAnimationFrame);
      sizes.push([...new Set(cores.at(-1)!.frames.slice(2).map(({ size }) => size.join("x")))]);
      sketch.dispose();
    }
    return sizes;
  });
  assert.deepEqual(sizes, [["600x300"], ["202x101"], ["180x180"]]);
});

/** Stands in for the browser's animation callback, which a test then calls with times of its own. */
function takeOverAnimation(): void {
  const waiting = new Map<number, FrameRequestCallback>();
  let last = 0;
  Object.assign(globalThis, {
    requestAnimationFrame: (callback: FrameRequestCallback) => (waiting.set(++last, callback), last),
    cancelAnimationFrame: (request: number) => waiting.delete(request),
    animate(now: number) {
      const due = [...waiting.values()];
      waiting.clear();
      for (const callback of due) callback(now);
      return waiting.size;
    },
  });
}
declare function animate(now: number): number;

test("frames follow the display, wait for a busy core, and do not leap after a hidden tab", async (t) => {
  const { core } = await record(await openRecording(t, { before: takeOverAnimation }), { manual: false });
  const frames = await core.evaluate((core) => {
    const hide = (value: boolean) => Object.defineProperty(document, "hidden", { value, configurable: true });
    animate(1000);
    animate(1020);
    core.busy = true;
    animate(1040);
    core.busy = false;
    animate(1060);
    hide(true);
    animate(1060);
    hide(false);
    animate(60_000);
    return core.frames.map(({ step, visible }) => [step, visible]);
  });
  assert.deepEqual(frames, [[1 / 60, true], [0.02, true], [0.04, true], [1e-6, false], [0.1, true]]);
});

test("a steady frame makes no garbage", async (t) => {
  const tab = await openRecording(t, {
    before: () => {
      const page = globalThis as { tick?: FrameRequestCallback };
      globalThis.requestAnimationFrame = (callback) => ((page.tick = callback), 1);
    },
  });
  const { page, core } = await record(tab, { manual: false });
  await core.evaluate((core) => {
    core.onFrame = () => undefined;
    const rest = { integer: false, logarithmic: false, text: "", series: [], edited: false };
    core.variables = [{ kind: 5, label: "speed", value: [0.5], range: [0.1, 4], ...rest }];
  });
  const run = (frames: number) =>
    page.evaluate((frames) => {
      const { tick } = globalThis as { tick?: FrameRequestCallback };
      for (let frame = 0; frame < frames; frame++) tick!(16 * frame);
    }, frames);
  await run(200_000);

  const devtools = await page.context().newCDPSession(page);
  const garbage = { includeObjectsCollectedByMinorGC: true, includeObjectsCollectedByMajorGC: true };
  await devtools.send("HeapProfiler.startSampling", { samplingInterval: 256, ...garbage });
  await run(100_000);
  const { profile } = await devtools.send("HeapProfiler.stopSampling");
  const bytesOf = (node: typeof profile.head): number =>
    node.children.reduce((sum, child) => sum + bytesOf(child), node.selfSize);
  const perFrame = bytesOf(profile.head) / 100_000;
  // The smallest object takes 12 bytes.
  assert.ok(perFrame < 6, `${perFrame} bytes a frame`);
});

test("the first offer that the browser meets is taken, and the next if that fails", async (t) => {
  const tab = await openRecording(t);
  await tab.module.evaluate(({ program, offer }) => {
    program.offers = [
      offer({ core: "js", backend: "webgpu", needs: ["telepathy"], start: () => Promise.reject(new Error("unmet")) }),
      offer({ backend: "webgpu", start: () => Promise.reject(new Error("no memory")) }),
      offer({ backend: "webgl2", needs: ["EXT_color_buffer_float"] }),
      offer({ core: "js", backend: "webgpu" }),
    ];
  });
  const sketch = await record(tab);
  const chosen = ({ held }: typeof sketch) => held.evaluate(({ sketch }) => `${sketch.core} ${sketch.backend}`);
  assert.equal(await chosen(sketch), "wasm webgl2");
  const warning = { id: "no-device", severity: "warning", message: "WebGPU did not start (Error: no memory)." };
  assert.deepEqual(await sketch.diagnostics(), [warning]);
  assert.equal(await chosen(await record(tab, { core: "js" })), "js webgpu");
  await assert.rejects(record(tab, { core: "js", backend: "webgl2" }), /not exported for js webgl2/);
});

test("a browser that meets no offer is told what it lacks, and starts no core", async (t) => {
  const tab = await openRecording(t, { before: "delete Navigator.prototype.gpu" });
  await tab.module.evaluate(({ program, offer }) => {
    program.offers = [offer({ core: "js", backend: "webgpu" }), offer({ backend: "webgpu" })];
    program.noFallback = "it runs a compute shader";
  });
  const statement =
    "This browser cannot run this sketch. It lacks WebGPU. " +
    "The sketch cannot use WebGL2, because it runs a compute shader.";
  await assert.rejects(record(tab), ({ message }: Error) => message.includes(statement));
  assert.equal(await tab.page.getByRole("alert").innerText(), statement);

  await tab.module.evaluate(({ program, offer }) => void (program.offers = [offer({ needs: ["EXT_a", "EXT_b"] })]));
  await assert.rejects(record(tab), /Its WebGL2 lacks EXT_a, EXT_b\./);
  assert.equal(await tab.module.evaluate(({ cores }) => cores.length), 0);
});

test("errors lie over the canvas as text, wherever that goes, until they are mended", async (t) => {
  const { page, core, held, errors } = await record(await openRecording(t), { size: [300, 200] });
  const text = `main.limn:1:1: error[x]: <img src="x"> &amp;\n  <script>`;
  const error: Diagnostic = { id: "x", severity: "error", message: "m", text };
  await core.evaluate(({ services }, error) => services.showErrors([error]), error);
  const alert = page.getByRole("alert");
  assert.equal(await alert.textContent(), text);
  assert.deepEqual([await page.locator("img, script").count(), await errors()], [0, [error]]);

  const styles = ["margin: 40px 30px", "position: absolute; left: 7px", "position: fixed; top: 9px; z-index: 5"];
  for (const [index, style] of styles.entries()) {
    await held.evaluate(({ canvas }, style) => (canvas.style.cssText += style), `${style}; width: ${301 + index}px`);
    await settle(page);
    const canvas = await page.locator("canvas").boundingBox();
    assert.deepEqual(await page.locator("limn-overlay").boundingBox(), canvas, style);
  }
  await alert.click();
  await held.evaluate(({ canvas }) => (canvas.style.display = "none"));
  await alert.waitFor({ state: "hidden" });
  await held.evaluate(({ canvas }) => (canvas.style.display = "block"));
  await alert.waitFor();

  await core.evaluate(({ services }) => services.showErrors([]));
  assert.equal(await alert.count(), 0);
});

test("a core that throws is shown, and runs no more", async (t) => {
  const { page, core } = await record(await openRecording(t, { before: takeOverAnimation }), { manual: false });
  await core.evaluate((core) => void (core.onFrame = () => JSON.parse("{")));
  await assert.rejects(page.evaluate(() => animate(0)), /SyntaxError/);
  assert.match(await page.getByRole("alert").innerText(), /JSON/);
  assert.equal(await page.evaluate(() => animate(16)), 0);
});

test("a listener may throw or dispose, and a bad step is refused", async (t) => {
  const { module, page } = await openRecording(t);
  const uncaught = page.waitForEvent("pageerror");
  const [refusal, disposals] = await module.evaluate(async ({ mount, cores }) => {
    function onPrint(): void {
      sketch.dispose();
      throw new Error("from the page");
    }
    const sketch = await mount(document.body.appendChild(document.createElement("canvas")), { manual: true, onPrint });
    const core = cores[0]!;
    const disposals: number[] = [];
    core.onFrame = () => (core.services.print("x\n"), void disposals.push(core.disposals));
    const refusal = await sketch.step(NaN).catch(String);
    await Promise.all([sketch.step(), sketch.step()]);
    return [refusal, [...disposals, core.disposals]];
  });
  assert.deepEqual([refusal, disposals], ["RangeError: a step cannot last NaN seconds", [0, 1]]);
  assert.equal((await uncaught).message, "from the page");
});

async function listenersOfCanvas(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  const { result } = await devtools.send("Runtime.evaluate", { expression: "document.querySelector('canvas')" });
  return (await devtools.send("DOMDebugger.getEventListeners", { objectId: result.objectId! })).listeners.length;
}

test("disposal gives the page back as it was", async (t) => {
  const tab = await openRecording(t, { before: takeOverAnimation });
  const { page, core, held, dispose } = await record(tab, { manual: false });
  assert.equal(await page.evaluate(() => animate(0)), 1);
  assert.ok((await listenersOfCanvas(page)) > 0);
  await dispose();
  await dispose();

  assert.equal(await page.evaluate(() => animate(16)), 0);
  assert.deepEqual(await core.evaluate(({ disposals, frames }) => [disposals, frames.length]), [1, 1]);
  assert.equal(await listenersOfCanvas(page), 0);
  const canvas = `<canvas style="display: block; width: 64px; height: 48px;"></canvas>`;
  assert.equal(await page.evaluate(() => document.body.innerHTML), canvas);
  await assert.rejects(held.evaluate(({ sketch }) => sketch.get("speed")), /AbortError/);
});

test("a sketch that is given up while it starts leaves nothing, and the next waits for its core to go", async (t) => {
  const { module, page, pageErrors } = await openRecording(t);
  const story = await module.evaluate(async ({ program, offer, mount, cores }) => {
    const canvas = document.body.appendChild(document.createElement("canvas"));
    const controller = new AbortController();
    const story: unknown[] = [];
    let arrive = () => {};
    const slow = offer({
      async start(services) {
        controller.abort();
        await new Promise<void>((resolve) => (arrive = resolve));
        return offer().start(services);
      },
    });
    program.offers = [slow];
    story.push(await mount(canvas, { signal: controller.signal }).catch(({ name }: Error) => name));
    story.push(document.body.children.length);

    program.offers = [offer({ start: (services) => (story.push(cores[0]?.disposals), offer().start(services)) })];
    const second = mount(canvas);
    setTimeout(arrive);
    await second;
    await mount(canvas);
    return [...story, cores.map(({ disposals }) => disposals), cores[0]!.frames.length];
  });
  assert.deepEqual(story, ["AbortError", 1, 1, 1, [1, 1, 0], 0]);
  assert.deepEqual([await page.locator("limn-overlay").count(), pageErrors], [1, []]);
});
