// Runs Limn programs in real Chromium, and natively to compare. What a test opens is closed when that test ends.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, extname, join, normalize, resolve } from "node:path";
import { after, type TestContext } from "node:test";
import { promisify } from "node:util";
import { chromium, type Browser, type BrowserContextOptions, type JSHandle, type Page } from "playwright-core";
import { PNG } from "pngjs";
import type { Diagnostic } from "../src/platform/core.ts";
import type { MountOptions, Sketch } from "../src/platform/program.ts";

/** Of the repository. */
export const root = join(import.meta.dirname, "../..");
export const limn = resolve(root, process.env.LIMN ?? "build/release/limn");

/** Each core with each backend that it has. */
export const targets = [
  { core: "js", backend: "webgpu" },
  { core: "wasm", backend: "webgpu" },
  { core: "wasm", backend: "webgl2" },
] as const;

export type Size = readonly [width: number, height: number];
const usualSize: Size = [64, 48];

// Files and the command line

export type Files = Record<string, string | Uint8Array>;

const scratchRoot = mkdtempSync(join(tmpdir(), "limn-web-"));

export function writeFiles(folder: string, files: Files): void {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}

/** Makes a folder, which lasts until the tests end. */
export function scratch(files: Files = {}): string {
  const folder = mkdtempSync(join(scratchRoot, "files-"));
  writeFiles(folder, files);
  return folder;
}

/** Writes `main.limn` and what lies beside it, and gives its path. */
export function writeProgram(source: string, others: Files = {}): string {
  return join(scratch({ ...others, "main.limn": source }), "main.limn");
}

/** Rejects, with what it wrote, unless it succeeds. */
export function runLimn(...args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(limn, args, { maxBuffer: Infinity });
}

/** Gives the folder of the site. */
export async function exportSite(entry: string, ...args: string[]): Promise<string> {
  const site = join(scratch(), "site");
  await runLimn("export", entry, "-o", site, ...args);
  return site;
}

export async function render(
  entry: string,
  { size = usualSize, frames = 1, args = [] }: { size?: Size; frames?: number; args?: string[] } = {},
): Promise<{ picture: PNG; printed: string }> {
  const output = join(scratch(), "picture.png");
  const options = ["--size", size.join("x"), "--frames", String(frames), ...args];
  const { stdout } = await runLimn("render", entry, "-o", output, ...options);
  return { picture: PNG.sync.read(readFileSync(output)), printed: stdout };
}

// The server and the browser

const contentTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The path of an empty page, which every site has. */
export const blankPage = "blank.html";

/** Serves to this computer alone, and gives the address, which ends in a slash. */
export async function serve(test: TestContext, folder: string): Promise<string> {
  async function contentOf(path: string): Promise<string | Buffer> {
    if (path === `/${blankPage}`) return `<!doctype html><link rel="icon" href="data:,"><body style="margin:0">`;
    return readFile(join(folder, normalize(decodeURIComponent(path))));
  }

  const server = createServer(({ url = "/" }, response) => {
    const path = url.replace(/\?.*/, "").replace(/\/$/, "/index.html");
    const headers = { "content-type": contentTypes[extname(path)] ?? "application/octet-stream" };
    contentOf(path).then(
      (content) => response.writeHead(200, headers).end(content),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

const flags = [
  ...["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
  ...["--no-first-run", "--use-fake-device-for-media-stream"],
];

let launched: Promise<Browser> | undefined;

function browser(): Promise<Browser> {
  const executablePath = () => process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  return (launched ??= chromium.launch({ executablePath: executablePath(), args: flags }));
}

after(async () => {
  await (await launched)?.close();
  rmSync(scratchRoot, { recursive: true });
});

export interface Tab {
  page: Page;
  /** Uncaught exceptions, and the console's errors and warnings, which is where WebGPU and WebGL put theirs. */
  pageErrors: string[];
}

/** As Playwright's: `deviceScaleFactor`, `hasTouch`, `permissions: ["camera"]` and so on. */
export interface TabOptions extends BrowserContextOptions {
  /** Runs in the page before its own scripts. */
  before?: string | (() => void);
}

export async function openAddress(test: TestContext, address: string, options: TabOptions = {}): Promise<Tab> {
  const { before, ...settings } = options;
  const context = await (await browser()).newContext({ viewport: { width: 480, height: 360 }, ...settings });
  test.after(() => context.close());
  // tsx wraps named functions in calls to this, also those that are sent to the page.
  await context.addInitScript("globalThis.__name = (named) => named");
  if (before) await context.addInitScript(before);

  const page = await context.newPage();
  const pageErrors: string[] = [];
  page.on("pageerror", (error) => pageErrors.push(error.stack ?? error.message));
  page.on("console", (message) => {
    const harmless = /GPU stall due to ReadPixels/.test(message.text()) || message.location().url.endsWith(".ico");
    if (["error", "warning"].includes(message.type()) && !harmless) pageErrors.push(message.text());
  });
  await page.goto(address);
  return { page, pageErrors };
}

/** Opens an empty page in the folder, or else the one at `path`, such as "index.html". */
export async function openSite(
  test: TestContext,
  folder: string,
  { path = blankPage, ...options }: TabOptions & { path?: string } = {},
): Promise<Tab> {
  return openAddress(test, (await serve(test, folder)) + path, options);
}

/** Waits for the browser to lay the page out, tell its observers, and draw it. */
export function settle(page: Page): Promise<unknown> {
  return page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
}

// Sketches

export interface Mounting extends Omit<MountOptions, "resolve" | "signal" | `on${string}`> {
  /** In CSS pixels. */
  size?: Size;
  /** The module that exports `mount`. */
  module?: string;
  /** What the resolver gives. */
  resolved?: Record<string, string | number[]>;
}

/** What the page keeps of a sketch. */
export interface Held {
  sketch: Sketch;
  canvas: HTMLCanvasElement;
  resolved: Record<string, string | number[]>;
  printed: string;
  diagnostics: Diagnostic[];
  errors: readonly Diagnostic[];
}

export interface Mounted extends Tab {
  /** For the rest, as in `held.evaluate(({ sketch }) => sketch.set("speed", 2))`. */
  held: JSHandle<Held>;
  /** After n steps of a new sketch, its picture is that of `limn render --frames n`. */
  step(frames?: number, seconds?: number): Promise<void>;
  /** Gives the resolver new contents, and reloads those paths. */
  save(files: Record<string, string | number[]>): Promise<void>;
  resize(size: Size): Promise<void>;
  /** All so far. */
  printed(): Promise<string>;
  diagnostics(): Promise<Diagnostic[]>;
  /** Those that stand. */
  errors(): Promise<readonly Diagnostic[]>;
  /** What the page shows of the canvas, with no widgets or errors over it. */
  pixels(): Promise<PNG>;
  dispose(): Promise<void>;
}

/** Adds a canvas to the page, and mounts the site's sketch on it. Unless told otherwise it is `manual`. */
export async function mount(tab: Tab, mounting: Mounting = {}): Promise<Mounted> {
  const { page } = tab;
  const held = await page.evaluateHandle(
    async ({ size: [width, height], module, resolved, ...options }) => {
      const canvas = document.body.appendChild(document.createElement("canvas"));
      canvas.style.cssText = `display: block; width: ${width}px; height: ${height}px`;
      const held = { canvas, resolved, printed: "", diagnostics: [], errors: [] } as unknown as Held;
      const exported = await import(new URL(module, location.href).href);
      held.sketch = await exported.mount(canvas, {
        ...options,
        resolve(path) {
          const contents = held.resolved[path];
          return Array.isArray(contents) ? new Uint8Array(contents) : contents;
        },
        onPrint: (lines) => (held.printed += lines),
        onDiagnostic: (diagnostic) => held.diagnostics.push(diagnostic),
        onErrors: (errors) => (held.errors = errors),
      } satisfies MountOptions);
      return held;
    },
    { size: usualSize, module: "sketch.js", resolved: {}, manual: true, ...mounting },
  );

  return {
    ...tab,
    held,
    step: (frames = 1, seconds = 1 / 60) =>
      held.evaluate(
        async ({ sketch }, { frames, seconds }) => {
          for (let frame = 0; frame < frames; frame++) await sketch.step(seconds);
        },
        { frames, seconds },
      ),
    save: (files) =>
      held.evaluate(({ sketch, resolved }, files) => {
        Object.assign(resolved, files);
        return sketch.reload(Object.keys(files));
      }, files),
    async resize([width, height]) {
      const style = { width: `${width}px`, height: `${height}px` };
      await held.evaluate(({ canvas }, style) => void Object.assign(canvas.style, style), style);
      await settle(page);
    },
    printed: () => held.evaluate(({ printed }) => printed),
    diagnostics: () => held.evaluate(({ diagnostics }) => diagnostics),
    errors: () => held.evaluate(({ errors }) => errors),
    async pixels() {
      const clip = await held.evaluate(({ canvas }) => canvas.getBoundingClientRect().toJSON() as DOMRect);
      return PNG.sync.read(await page.screenshot({ clip, style: "limn-overlay { opacity: 0 !important }" }));
    },
    dispose: () => held.evaluate(({ sketch }) => sketch.dispose()),
  };
}

/** Exports a program, for `mounting.core` if that is given, and mounts it in a tab of its own. */
export async function runProgram(
  test: TestContext,
  entry: string,
  mounting: Mounting = {},
  options: TabOptions = {},
): Promise<Mounted> {
  const site = await exportSite(entry, ...(mounting.core ? ["--core", mounting.core] : []));
  const [width, height] = mounting.size ?? usualSize;
  const viewport = { width: Math.max(width, 480), height: Math.max(height, 360) };
  return mount(await openSite(test, site, { viewport, ...options }), mounting);
}

// Pictures

export function pixelAt({ width, data }: PNG, x: number, y: number): number[] {
  return [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
}

export interface Difference {
  /** Over all pixels and the three colours, of 255. */
  mean: number;
  largest: number;
}

export function difference(left: PNG, right: PNG): Difference {
  assert.deepEqual([left.width, left.height], [right.width, right.height], "the pictures differ in size");
  let sum = 0;
  let largest = 0;
  left.data.forEach((byte, index) => {
    const gap = index % 4 === 3 ? 0 : Math.abs(byte - right.data.readUInt8(index));
    sum += gap;
    largest = Math.max(largest, gap);
  });
  return { mean: sum / (3 * left.width * left.height), largest };
}

/** With no tolerance given, each byte may be off by one. After a failure both pictures are left to be looked at. */
export function assertAlike(actual: PNG, expected: PNG, tolerance: Partial<Difference> = { largest: 1 }): void {
  const { mean, largest } = difference(actual, expected);
  if (mean <= (tolerance.mean ?? Infinity) && largest <= (tolerance.largest ?? Infinity)) return;
  const folder = mkdtempSync(join(tmpdir(), "limn-unlike-"));
  writeFiles(folder, { "actual.png": PNG.sync.write(actual), "expected.png": PNG.sync.write(expected) });
  assert.fail(`the pictures in ${folder} differ by ${mean.toFixed(3)} on average, and by ${largest} at most`);
}
