// Draws views with three.js in Chromium.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join, normalize } from "node:path";
import { chromium } from "playwright-core";
import type { Draw } from "./scenario.js";

const home = `<!doctype html><link rel="icon" href="data:,"><script type="importmap">
  {"imports": {"three": "/three/build/three.module.js", "three/addons/": "/three/examples/jsm/"}}</script>`;

const flags = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

/** Serves each folder under its name, to this computer alone. */
async function serve(folders: Map<string, string>): Promise<Server> {
  async function contentOf(url: string): Promise<Buffer> {
    const [, name = "", ...path] = normalize(decodeURIComponent(url)).split("/");
    const folder = folders.get(name);
    if (folder === undefined) throw new Error(`nothing is served as ${name}`);
    return readFile(join(folder, ...path));
  }

  const server = createServer(({ url = "/" }, response) => {
    if (url === "/") return void response.writeHead(200, { "content-type": "text/html" }).end(home);
    const type = url.endsWith(".js") ? "text/javascript" : "application/octet-stream";
    contentOf(url).then(
      (content) => response.writeHead(200, { "content-type": type }).end(content),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Keeps a browser open for as long as `work` takes. */
export async function withThree(corpus: string, work: (draw: Draw) => Promise<void>): Promise<void> {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: flags });
  const server = await serve(
    new Map([
      ["corpus", corpus],
      ["dist", import.meta.dirname],
      ["three", join(import.meta.dirname, "../node_modules/three")],
    ]),
  );
  try {
    const page = await browser.newPage();
    page.on("console", (message) => {
      if (message.type() === "error" || message.text().startsWith("THREE")) console.error(message.text());
    });
    await page.goto(`http://127.0.0.1:${String((server.address() as AddressInfo).port)}/`);
    await work(async (scenario, file) => {
      const picture = await page.evaluate(
        async ([module, view]) => ((await import(module)) as typeof import("./page.js")).draw(view),
        ["/dist/page.js", scenario] as const,
      );
      await writeFile(file, Buffer.from(picture, "base64"));
    });
  } finally {
    await browser.close();
    server.close();
  }
}
