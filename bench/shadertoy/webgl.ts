// Calls the runner in page.ts.

import { setTimeout } from "node:timers/promises";
import type { Page } from "playwright-core";
import { openTab, type Tab } from "../common/chromium.js";
import type { Film } from "./page.js";
import type { Toy } from "./toy.js";

type Runner = typeof import("./page.js");

const module = "/dist/shadertoy/page.js";

/** Opens a browser when one is first needed, and a new one after a shader has crashed or hung the last. */
export class WebGl {
  private tab?: Tab;

  constructor(
    private readonly seconds: number,
    private readonly driver?: string[],
  ) {}

  driverName(): Promise<string> {
    return this.ask((page) => page.evaluate(async (url) => ((await import(url)) as Runner).driverName(), module));
  }

  compiles(toy: Toy): Promise<boolean> {
    return this.ask((page) =>
      page.evaluate(async ([url, toy]) => ((await import(url)) as Runner).compiles(toy), [module, toy] as const),
    );
  }

  /** Gives a PNG. */
  async draw(toy: Toy, film: Film): Promise<Buffer> {
    const call = [module, toy, film] as const;
    const picture = await this.ask((page) =>
      page.evaluate(async ([url, toy, film]) => ((await import(url)) as Runner).draw(toy, film), call),
    );
    return Buffer.from(picture, "base64");
  }

  async close(): Promise<void> {
    await this.tab?.close();
    this.tab = undefined;
  }

  private async ask<Answer>(question: (page: Page) => Promise<Answer>): Promise<Answer> {
    this.tab ??= await openTab({ driver: this.driver });
    const late = setTimeout(this.seconds * 1000, undefined, { ref: false }).then(() => {
      throw new Error(`no answer in ${String(this.seconds)} s`);
    });
    try {
      return await Promise.race([question(this.tab.page), late]);
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}
