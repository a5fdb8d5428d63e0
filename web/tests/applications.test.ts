// The C++ examples, built against the library with Emscripten, give the pictures of their native builds.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { assertAlike, openSite, root, scratch } from "./harness.ts";

/** Lets two frames run, both at time zero. */
function stopTheClock(): void {
  const request = requestAnimationFrame;
  Object.assign(globalThis, {
    drawn: 0,
    requestAnimationFrame: (draw: FrameRequestCallback) =>
      request(() => {
        if (globalThis.drawn++ < 2) draw(0);
      }),
  });
}

const built = join(root, "build/wasm/examples/cpp");
const hideWebGpu = "delete Navigator.prototype.gpu;";

// Each takes minutes to link, so `scripts/test` builds one, and `scripts/build-web cpp_examples` all.
const others = ["deferred", "mask", "mirror"].filter((name) => existsSync(join(built, `${name}.html`)));

for (const name of ["feature", ...others]) {
  for (const backend of ["webgpu", "webgl2"]) {
    test(`${name}.cpp gives the native picture on ${backend}`, async (t) => {
      const expected = join(scratch(), "native.png");
      execFileSync(join(root, "build/release/examples/cpp", name), [expected]);

      const { page, pageErrors } = await openSite(t, built, {
        path: `${name}.html`,
        viewport: { width: 640, height: 400 },
        before: `${backend === "webgl2" ? hideWebGpu : ""} (${stopTheClock})()`,
      });
      await page.waitForFunction("drawn > 2", null, { polling: 100, timeout: 120_000 });

      assert.ok(await page.evaluate((kind) => document.querySelector("canvas").getContext(kind) !== null, backend));
      const actual = PNG.sync.read(await page.screenshot({ timeout: 120_000 }));
      assert.deepEqual(pageErrors, []);
      assertAlike(actual, PNG.sync.read(readFileSync(expected)), { mean: 0.75 });
    });
  }
}
