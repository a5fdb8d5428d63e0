// Mounts the recording core, with the session as its source stands.

import { join } from "node:path";
import type { TestContext } from "node:test";
import { buildSync } from "esbuild";
import type { JSHandle } from "playwright-core";
import type { Input } from "../src/platform/core.ts";
import { mount, openSite, scratch } from "./harness.ts";
import type { Files, Mounted, Mounting, Tab, TabOptions } from "./harness.ts";
import type * as RecordingCore from "./recording-core.ts";

const { outputFiles } = buildSync({
  entryPoints: [join(import.meta.dirname, "recording-core.ts")],
  bundle: true,
  format: "esm",
  write: false,
});

export interface RecordingTab extends Tab {
  module: JSHandle<typeof RecordingCore>;
}

export interface Recorded extends Mounted, RecordingTab {
  core: JSHandle<RecordingCore.Recorder>;
  /** Runs a frame, and gives what the core was given. */
  next(): Promise<Input>;
}

/** The files are served, and are the program's. */
export async function openRecording(test: TestContext, options?: TabOptions, files: Files = {}): Promise<RecordingTab> {
  const tab = await openSite(test, scratch({ ...files, "sketch.js": outputFiles[0]!.text }), options);
  const module = await tab.page.evaluateHandle(async (paths) => {
    const module: typeof RecordingCore = await import(new URL("sketch.js", location.href).href);
    module.program.files = Object.fromEntries(paths.map((path) => [path, encodeURI(path)]));
    return module;
  }, Object.keys(files));
  return { ...tab, module };
}

export async function record(tab: RecordingTab, mounting?: Mounting): Promise<Recorded> {
  const mounted = await mount(tab, mounting);
  const core = await tab.module.evaluateHandle(({ cores }) => cores.at(-1)!);
  async function next(): Promise<Input> {
    await mounted.step();
    return core.evaluate(({ frames }) => frames.at(-1)!);
  }
  return { ...mounted, module: tab.module, core, next };
}
