// Draws views with three.js in Chromium.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { openTab } from "../common/chromium.js";
import { root } from "../common/command.js";
import type { Draw } from "./scenario.js";

const head = `<script type="importmap">
  {"imports": {"three": "/three/build/three.module.js", "three/addons/": "/three/examples/jsm/"}}</script>`;

/** Keeps a browser open for as long as `work` takes. */
export async function withThree(corpus: string, work: (draw: Draw) => Promise<void>): Promise<void> {
  const { page, close } = await openTab({ head, folders: { corpus, three: join(root, "bench/node_modules/three") } });
  try {
    page.on("console", (message) => {
      if (message.type() === "error" || message.text().startsWith("THREE")) console.error(message.text());
    });
    await work(async (scenario, file) => {
      const picture = await page.evaluate(
        async ([module, view]) => ((await import(module)) as typeof import("./page.js")).draw(view),
        ["/dist/fidelity/page.js", scenario] as const,
      );
      await writeFile(file, Buffer.from(picture, "base64"));
    });
  } finally {
    await close();
  }
}
