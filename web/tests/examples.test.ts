// Every example gives the native picture, on each core and backend that can run it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { describe, test } from "node:test";
import { assertAlike, exportSite, mount, openSite, render, root, targets, type Tab } from "./harness.ts";

const size = [96, 54] as const;
const frames = 3;

/** So that a software driver runs them quickly. */
const settings: Record<string, string[]> = {
  nbody: ["--set", "count=300"],
  particles: ["--set", "count=5000"],
  path_tracer: ["--set", "paths_a_frame=1"],
  slime: ["--set", "count=5000"],
};
const withScenes = ["lanterns", "materials"];
const withComputeStages = ["nbody"];
/** Drivers round the corners of triangles smaller than a pixel apart, and a threshold makes much of a rounding. */
const touchy = ["echoes", "lanterns", "showcase"];

/**
 * Gives the function that takes the calls so far. The JS core gives 0 for each word that is a reference, and lacks the
 * primitives that run kernels on the VM. The WASM core gives no words where their number depends on a type.
 */
async function traceCalls({ page }: Tab): Promise<() => Promise<[string, number[]][]>> {
  const body = `import * as real from "./session.js?real";
    globalThis.calls = [];
    const trace = (name, words) => /^kernels?_/.test(name) || calls.push([name, words]);
    const traced = (offer) => ({ ...offer, start: (services) => offer.start({ ...services, trace }) });
    export const start = (canvas, program, options) =>
      real.start(canvas, { ...program, offers: program.offers.map(traced) }, options);`;
  await page.route("**/limn/session.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
  return () => page.evaluate("calls");
}

for (const file of readdirSync(join(root, "examples")).filter((name) => /\.(limn|glsl|fs)$/.test(name))) {
  const entry = join(root, "examples", file);
  const { name } = parse(file);
  const args = settings[name] ?? [];

  describe(file, () => {
    const calls = new Map<string, [string, number[]][]>();
    const sites: Record<string, Promise<string>> = {};
    let native: ReturnType<typeof render> | undefined;

    for (const { core, backend } of targets) {
      if ((core === "js" && withScenes.includes(name)) || (backend === "webgl2" && withComputeStages.includes(name)))
        continue;
      test(`gives the native picture on ${core} and ${backend}`, async (t) => {
        const { picture } = await (native ??= render(entry, { size, frames, args }));
        const tab = await openSite(t, await (sites[core] ??= exportSite(entry, "--core", core, ...args)));
        const takeCalls = await traceCalls(tab);
        const sketch = await mount(tab, { size, core, backend });
        await sketch.step(frames);

        assert.deepEqual(await sketch.errors(), []);
        assert.deepEqual(tab.pageErrors, []);
        assertAlike(await sketch.pixels(), picture, { mean: touchy.includes(name) ? 1.5 : 0.75 });
        if (backend === "webgpu") calls.set(core, await takeCalls());
      });
    }

    if (withScenes.includes(name)) return;
    test("makes the same calls to the host on both cores", () => {
      const [js = [], wasm = []] = [calls.get("js"), calls.get("wasm")];
      assert.notEqual(wasm.length, 0);
      const masked = wasm.map(([primitive, words], at) => {
        const theirs = js[at]?.[1] ?? [];
        if (["buffer_write", "append_push"].includes(primitive)) return [primitive, theirs];
        return [primitive, words.map((word, index) => (theirs[index] === 0 ? 0 : word))];
      });
      assert.deepEqual(js, masked);
    });
  });
}
