// Mounts a site's sketch in a tab of its own, and runs its frames.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { openTab, swiftShaderWebGpu } from "../common/chromium.js";
import type { Backend } from "./contenders.js";

export interface Plan {
  backend: Backend;
  /** In pixels. */
  side: number;
  frames: number;
  /** Whether the GPU's work is dropped. SwiftShader takes seconds over a frame of the field, on the cores being timed. */
  dry?: boolean;
  /** For `mount`. */
  options: { values?: Record<string, number | boolean>; widgets?: boolean };
}

export interface Visit {
  /** In milliseconds. */
  times: number[];
  picture: PNG;
  /** The bytes of each file that the page fetched, after gzip. */
  downloads: Map<string, number>;
  browser: string;
}

/** Runs in the page. */
async function mountAndTime({ backend, side, frames, dry, options }: Plan): Promise<number[]> {
  const load = (path: string): Promise<unknown> => import(path);
  const { spareTheGpu, timeFrames } = (await load("/dist/web/stopwatch.js")) as typeof import("./stopwatch.js");
  const { mount } = (await load("/site/sketch.js")) as { mount: (...parameters: unknown[]) => Promise<unknown> };
  if (dry) spareTheGpu();
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.width = canvas.height = side;
  canvas.style.cssText = `position: fixed; inset: 0; width: ${String(side)}px; height: ${String(side)}px; background: #000`;
  await mount(canvas, { ...options, backend });
  return timeFrames(canvas, backend, frames);
}

export async function visit(site: string, plan: Plan): Promise<Visit> {
  const { page, close } = await openTab({ folders: { site }, driver: swiftShaderWebGpu });
  try {
    const { origin } = new URL(page.url());
    const fetched = new Set<string>();
    const errors: string[] = [];
    await page.route(/./, (route) => {
      const address = route.request().url();
      if (address.startsWith(`${origin}/site/`)) fetched.add(address.slice(`${origin}/site/`.length));
      return address.startsWith(`${origin}/`) ? route.continue() : route.abort();
    });
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

    const times = await page.evaluate(mountAndTime, plan).catch((error: unknown) => {
      errors.push(String(error));
      return [];
    });
    if (errors.length > 0) throw new Error(errors[0]);
    const picture = PNG.sync.read(await page.screenshot({ clip: { x: 0, y: 0, width: plan.side, height: plan.side } }));
    const downloads = new Map<string, number>();
    for (const path of fetched) downloads.set(path, gzipSync(await readFile(join(site, path)), { level: 9 }).length);
    return { times, picture, downloads, browser: page.context().browser()?.version() ?? "" };
  } finally {
    await close();
  }
}
