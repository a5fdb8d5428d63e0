// What the session makes of the mouse, fingers and the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Input } from "../src/platform/core.ts";
import { settle } from "./harness.ts";
import { openRecording, record } from "./recorded.ts";

function assertHas(input: Input, expected: Partial<Input>): void {
  assert.deepEqual(input, { ...input, ...expected });
}

test("the pointer is in canvas pixels, whatever lies around them", async (t) => {
  const { page, held, next } = await record(await openRecording(t, { deviceScaleFactor: 2 }));
  await held.evaluate(({ canvas }) => (canvas.style.cssText += "margin: 20px; border: 3px solid; padding: 5px"));
  await settle(page);
  await next();
  await page.mouse.move(28 + 10, 28 + 7);
  assertHas(await next(), { size: [128, 96], pointer: [20, 14], pointerDown: false });
});

test("buttons, drags and the wheel", async (t) => {
  const { page, next } = await record(await openRecording(t));
  await page.evaluate(() => (document.body.style.height = "2000px"));
  await next();

  await page.mouse.click(5, 6);
  assertHas(await next(), { pointer: [5, 6], pointerPressed: true, pointerDown: false });
  assertHas(await next(), { pointerPressed: false });

  await page.mouse.down();
  await page.mouse.move(200, 100);
  assertHas(await next(), { pointer: [200, 100], pointerPressed: true, pointerDown: true });
  await page.mouse.down({ button: "right" });
  assertHas(await next(), { pointerPressed: false, pointerDown: true, rightDown: true, middleDown: false });
  await page.mouse.up();
  await page.mouse.down({ button: "middle" });
  await page.mouse.up({ button: "right" });
  assertHas(await next(), { pointerDown: false, rightDown: false, middleDown: true });
  await page.mouse.up({ button: "middle" });
  assertHas(await next(), { middleDown: false });

  await page.mouse.down();
  await page.mouse.move(10, 10);
  assertHas(await next(), { pointer: [10, 10], pointerPressed: false, pointerDown: false });
  await page.mouse.up();

  await page.mouse.wheel(0, -100);
  await page.mouse.wheel(0, -50);
  await settle(page);
  assertHas(await next(), { wheel: 1.5 });
  await page.mouse.wheel(0, 100);
  await settle(page);
  assertHas(await next(), { wheel: -1 });
  assertHas(await next(), { wheel: 0 });
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("fingers are listed, and the first is also the pointer", async (t) => {
  const { page, next } = await record(await openRecording(t, { hasTouch: true }), { size: [200, 200] });
  const devtools = await page.context().newCDPSession(page);
  async function touch(type: "touchStart" | "touchMove" | "touchEnd" | "touchCancel", ...points: number[][]) {
    const touchPoints = points.map(([id, x = 0, y = 0]) => ({ id, x, y }));
    await devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
    await settle(page);
    const input = await next();
    return { ...input, places: input.touches.map(({ position }) => position.join()) };
  }
  await next();

  const one = await touch("touchStart", [0, 10, 20]);
  assertHas(one, { pointer: [10, 20], pointerDown: true, pointerPressed: true });
  const two = await touch("touchStart", [0, 10, 20], [1, 100, 120]);
  assertHas(two, { pointer: [10, 20], pointerDown: true, pointerPressed: false });
  assert.deepEqual(two.places, ["10,20", "100,120"]);

  const moved = await touch("touchMove", [0, 40, 60], [1, 150, 170]);
  assert.deepEqual([moved.places, moved.pointer], [["40,60", "150,170"], [40, 60]]);
  const lifted = await touch("touchEnd", [0, 40, 60]);
  assertHas(lifted, { touches: [{ id: two.touches[1]!.id, position: [150, 170] }], pointerDown: false });
  assertHas(await touch("touchCancel"), { touches: [], pointer: [40, 60] });
});

test("keys have their native names, and come up when the focus goes", async (t) => {
  const { page, next } = await record(await openRecording(t));
  await page.keyboard.press("a");
  assertHas(await next(), { keysPressed: [], text: "", focused: false });

  await page.mouse.click(5, 5);
  const names = {
    ...{ KeyQ: "q", Digit7: "7", Space: "space", Enter: "enter", NumpadEnter: "enter", Escape: "escape", F2: "f2" },
    ...{ ArrowLeft: "left", PageUp: "pageup", Backspace: "backspace", ControlRight: "control", Alt: "alt" },
    ...{ Meta: "meta", Slash: "/", Numpad4: "keypad 4", NumpadAdd: "keypad +" },
  };
  for (const key of Object.keys(names)) await page.keyboard.press(key);
  assertHas(await next(), { keysPressed: Object.values(names), keys: [], focused: true });

  for (const key of ["Shift", "KeyA", "KeyA", "Digit1", "Slash"]) await page.keyboard.down(key);
  assertHas(await next(), { keys: ["shift", "a", "1", "/"], keysPressed: ["shift", "a", "1", "/"], text: "AA!?" });
  for (const key of ["Shift", "Slash"]) await page.keyboard.up(key);
  assertHas(await next(), { keys: ["a", "1"], keysPressed: [], text: "" });

  await page.mouse.click(300, 300);
  assertHas(await next(), { keys: [], focused: false });
});

test("composed text comes once, when it is complete", async (t) => {
  const { page, held, next } = await record(await openRecording(t));
  await held.evaluate(({ canvas }) => canvas.focus());
  const devtools = await page.context().newCDPSession(page);
  await page.keyboard.type("é😀");
  await devtools.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  assertHas(await next(), { text: "é😀" });
  await devtools.send("Input.insertText", { text: "日本" });
  assertHas(await next(), { text: "日本" });
  assertHas(await next(), { text: "" });
});

test("a canvas that is in full screen still gets keys", async (t) => {
  const { page, held, next } = await record(await openRecording(t));
  await held.evaluate(({ canvas }) => canvas.requestFullscreen());
  await settle(page);
  await page.keyboard.down("w");
  assertHas(await next(), { keys: ["w"], focused: true });
});

test("each sketch of a page has its own input, and Tab goes from one to the next and back", async (t) => {
  const tab = await openRecording(t);
  const [upper, lower] = [await record(tab), await record(tab)];
  await lower.next();
  await tab.page.mouse.click(5, 48 + 9);
  await tab.page.keyboard.type("x");
  assertHas(await upper.next(), { pointerPressed: false, text: "", focused: false });
  assertHas(await lower.next(), { pointerPressed: true, pointer: [5, 9], text: "x", focused: true });

  await tab.page.keyboard.press("Shift+Tab");
  assert.deepEqual([(await upper.next()).focused, (await lower.next()).focused], [true, false]);
  await tab.page.keyboard.press("Tab");
  assert.deepEqual([(await upper.next()).focused, (await lower.next()).focused], [false, true]);
});
