// The playground, served from a folder that is not the site's root.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";
import { pack } from "../src/playground/link.ts";
import { limn, openSite, pixelAt, root, settle, type TabOptions } from "./harness.ts";

const counter = `var count = 0;
fn frame() {
  count += 1;
  if (env.frame == 0 || env.reloaded) { print("first", count > 1); }
  shade (p) { return vec3f(1, 0, 0); }
}
`;

async function open(t: TestContext, source: string, options: TabOptions = {}) {
  const path = `playground/#code=${await pack(source)}`;
  return openSite(t, join(dirname(limn), "web"), { path, viewport: { width: 780, height: 320 }, ...options });
}

/** Without a backend nothing is compiled, which is all that the tests of drafts and links need. */
function withoutGpu(): void {
  Reflect.deleteProperty(Navigator.prototype, "gpu");
  HTMLCanvasElement.prototype.getContext = () => null;
}

async function replaceText(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Source" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

async function textOf(page: Page): Promise<string> {
  await page.locator("#sketches option").first().waitFor({ state: "attached" });
  return (await page.locator(".cm-line").allTextContents()).join("\n");
}

async function colorOf(page: Page): Promise<number[]> {
  await settle(page);
  const { x, y } = (await page.locator("#stage").boundingBox())!;
  return pixelAt(PNG.sync.read(await page.screenshot({ clip: { x: x + 50, y: y + 50, width: 1, height: 1 } })), 0, 0);
}

function waitForOutput(page: Page, text: string | RegExp): Promise<void> {
  return page.getByRole("log").filter({ hasText: text }).waitFor();
}

test("typing recompiles with the state kept, and a mistake is marked while the old program runs on", async (t) => {
  const { page, pageErrors } = await open(t, counter);
  await waitForOutput(page, "first false");
  assert.equal(await page.locator("#status").innerText(), "Running on WebGPU");
  assert.deepEqual(await colorOf(page), [255, 0, 0, 255]);

  await replaceText(page, counter.replace("count += 1", `print("😀<b>"); count += wrong`));
  const problem = page.getByRole("list", { name: "Problems" }).getByRole("button");
  assert.match(await problem.innerText(), /^main\.limn:3:27: error\[.*wrong[^]*😀<b>/);
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "wrong");
  assert.deepEqual(await colorOf(page), [255, 0, 0, 255]);
  await problem.click();
  assert.equal(await page.evaluate(() => getSelection()?.toString()), "wrong");

  await replaceText(page, counter.replace("first", "second").replace("1, 0, 0", "0, 1, 0"));
  await waitForOutput(page, "second true");
  assert.deepEqual(await colorOf(page), [0, 255, 0, 255]);
  assert.deepEqual([await problem.count(), await page.locator(".cm-lintRange").count()], [0, 0]);

  await page.getByRole("button", { name: "Restart" }).click();
  await waitForOutput(page, /^second false\n$/);
  assert.deepEqual(pageErrors, []);
});

test("on WebGL2, text that was broken from the start runs once it is mended, with widgets and letters", async (t) => {
  const { page, pageErrors } = await open(t, "fn frame() {", { before: "delete Navigator.prototype.gpu" });
  await page.locator("#status").filter({ hasText: "1 error" }).waitFor();
  const mended = `@toggle var loud = true; fn frame() { paint.text("a", vec2f()); print(paint.measure("a").x > 1); }`;
  await replaceText(page, mended);
  await waitForOutput(page, "true");
  assert.equal(await page.locator("#status").innerText(), "Running on WebGL2");
  assert.equal(await page.getByRole("switch", { name: "loud" }).isChecked(), true);
  assert.deepEqual(pageErrors, []);
});

test("what was typed outlasts a reload, an example, a link and a second tab", async (t) => {
  const { page } = await open(t, "// shared", { before: withoutGpu });
  const home = page.url().replace(/#.*/, "");
  assert.match(await page.locator("#problems button").innerText(), /It lacks WebGPU\. It lacks WebGL2\./);
  await replaceText(page, "// mine");
  await page.waitForURL(/#draft=/);
  await page.reload();
  assert.equal(await textOf(page), "// mine");

  const menu = page.getByRole("combobox", { name: "Sketch" });
  const examples = readdirSync(join(root, "examples")).filter((file) => file.endsWith(".limn"));
  assert.equal(await menu.locator("[label=Examples] option").count(), examples.length);
  await menu.selectOption({ label: "Gradient" });
  await page.getByText("@slider").waitFor();
  assert.equal(await textOf(page), readFileSync(join(root, "examples/gradient.limn"), "utf8"));
  await page.goto(`${home}#code=cut-short`);
  await page.getByText("This link is damaged").waitFor();

  const other = await page.context().newPage();
  for (const each of [page, other]) await each.goto(home);
  assert.deepEqual([await textOf(page), await textOf(other)], ["// mine", "// mine"]);
  await replaceText(other, "// theirs");
  await page.waitForFunction(() => Object.values(localStorage).join().includes("theirs"));
  await replaceText(page, "// mine again");
  await page.waitForURL((address) => address.href !== other.url());
  for (const each of [page, other]) await each.reload();
  assert.deepEqual([await textOf(page), await textOf(other)], ["// mine again", "// theirs"]);

  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByText("// theirs").waitFor();
  assert.equal(await menu.locator("[label='Your drafts'] option").count(), 1);
});

test("a browser that keeps nothing says so, and asks before the text is left", async (t) => {
  const { page } = await open(t, "", { before: withoutGpu });
  await page.evaluate(() => void (Storage.prototype.setItem = () => JSON.parse("full")));
  await replaceText(page, "// precious");
  assert.ok(await page.getByText("This browser is not keeping your text").isVisible());
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await Promise.all([asked, page.getByRole("combobox", { name: "Sketch" }).selectOption({ label: "Life" })]);
  assert.equal(await textOf(page), "// precious");
});

test("a link carries the text to another browser, which colours it as Limn", async (t) => {
  const source = `@toggle var é = true; /* a /* b */ c */
    shade (p in t, blend: .add) { print("n = {0..2}", shade.x); }`;
  const { page } = await open(t, "", { before: withoutGpu, permissions: ["clipboard-read", "clipboard-write"] });
  await replaceText(page, source);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByText("Copied.").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());

  const { page: visitor } = await open(t, "", { before: withoutGpu });
  await visitor.goto(link);
  assert.equal(await textOf(visitor), source);
  const tokens = (kind: string) => visitor.locator(`.cm-line .${kind}`).allTextContents();
  assert.deepEqual(await Promise.all(["attribute", "keyword", "site", "comment", "literal", "string"].map(tokens)), [
    ["@toggle"],
    ["var", "in"],
    ["shade"],
    ["/* a /* b */ c */"],
    ["true", ".add", "0", "2"],
    [`"n = {`, `}"`],
  ]);
});

test("the divider shares the width between the editor and the picture", async (t) => {
  const { page } = await open(t, "", { before: withoutGpu });
  await page.getByRole("separator").hover();
  await page.mouse.down();
  await page.mouse.move(195, 100);
  await page.mouse.up();
  await page.getByRole("separator").press("ArrowRight");
  assert.equal((await page.locator("#stage").boundingBox())?.x, 0.3 * 780);
});
