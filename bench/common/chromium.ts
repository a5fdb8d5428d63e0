// Opens a page in Chromium, from which the compiled benchmarks can be imported as /dist/FOLDER/NAME.js.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, normalize } from "node:path";
import { chromium, type Page } from "playwright-core";

export interface Site {
  /** Markup for the head of the page. */
  head?: string;
  /** Each is served under its name. */
  folders?: Record<string, string>;
  /** Chromium's options that choose the driver under WebGL. */
  driver?: string[];
}

export interface Tab {
  page: Page;
  close: () => Promise<void>;
}

export const swiftShader = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
export const swiftShaderWebGpu = [
  ...swiftShader,
  ...["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader"],
];
export const mesa = ["--use-angle=gles-egl", "--ignore-gpu-blocklist"];

const offline = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

const types: Record<string, string> = { ".js": "text/javascript", ".wasm": "application/wasm" };
/** Without these a page's clock counts in steps of 0.1 ms. */
const isolated = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

/** Serves to this computer alone. */
async function serve(head: string, folders: Map<string, string>): Promise<Server> {
  async function contentOf(url: string): Promise<Buffer> {
    const [, name = "", ...path] = normalize(decodeURIComponent(url)).split("/");
    const folder = folders.get(name);
    if (folder === undefined) throw new Error(`nothing is served as ${name}`);
    return readFile(join(folder, ...path));
  }

  const home = `<!doctype html><link rel="icon" href="data:,">${head}`;
  const server = createServer(({ url = "/" }, response) => {
    if (url === "/") return void response.writeHead(200, { "content-type": "text/html", ...isolated }).end(home);
    const type = types[extname(url)] ?? "application/octet-stream";
    contentOf(url).then(
      (content) => response.writeHead(200, { "content-type": type }).end(content),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return server;
}

export async function openTab({ head = "", folders, driver = swiftShader }: Site): Promise<Tab> {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: [...driver, ...offline] });
  const server = await serve(head, new Map(Object.entries({ ...folders, dist: join(import.meta.dirname, "..") })));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${String((server.address() as AddressInfo).port)}/`);
  return {
    page,
    async close() {
      await browser.close();
      server.close();
    },
  };
}
