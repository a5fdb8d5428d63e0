// The panel of widgets, as a visitor and a screen reader meet it.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { ControlKind, type Control } from "../src/platform/core.ts";
import { settle } from "./harness.ts";
import { openRecording, record } from "./recorded.ts";

function control(kind: ControlKind, label: string, rest: Partial<Control> = {}): Control {
  const numbers = { value: [0], integer: false, logarithmic: false, range: [0, 1] as Control["range"] };
  return { kind, label, ...numbers, text: "", series: [], edited: false, ...rest };
}

async function show(t: TestContext, ...calls: Control[]) {
  const tab = await openRecording(t, { viewport: { width: 480, height: 600 } });
  const sketch = await record(tab, { size: [480, 600] });
  await sketch.core.evaluate((core, calls) => void (core.calls = calls), calls);
  await sketch.step();
  return {
    ...sketch,
    /** Takes the edits as a core does, and gives them by label. */
    async edits() {
      const edits = await sketch.core.evaluate(({ calls }) => {
        const edited = calls.filter((each) => each.edited);
        for (const each of edited) each.edited = false;
        return edited;
      });
      await sketch.step();
      const valueOf = ({ kind, text, value }: Control) => (kind === ControlKind.text ? text : value);
      return Object.fromEntries(edits.map((each) => [each.label, valueOf(each)]));
    },
    async change(index: number, changes: Partial<Control>) {
      const edit = { index, changes };
      await sketch.core.evaluate(({ calls }, edit) => void Object.assign(calls[edit.index]!, edit.changes), edit);
      await sketch.step();
    },
  };
}

test("each kind of widget shows its value, and gives back the visitor's", async (t) => {
  const { page, edits, pageErrors } = await show(
    t,
    control(ControlKind.button, "Rewind"),
    control(ControlKind.toggle, "trails", { value: [1] }),
    control(ControlKind.choice, "shape", { value: [1], integer: true, text: "cube\nsphere\ntorus\n" }),
    control(ControlKind.text, "name", { text: "Ada" }),
    control(ControlKind.number, "place", { value: [Math.fround(0.1), 2], range: [0.01, 0.01] }),
    control(ControlKind.progress, "loading", { value: [0.25] }),
    control(ControlKind.label, "Drag to turn."),
  );
  const toggle = page.getByRole("switch", { name: "trails" });
  const choice = page.getByRole("combobox", { name: "shape" });
  const name = page.getByRole("textbox", { name: "name" });
  const x = page.getByRole("spinbutton", { name: "place x" });
  assert.equal(await toggle.isChecked(), true);
  assert.deepEqual(await Promise.all([choice, name, x].map((each) => each.inputValue())), ["sphere", "Ada", "0.1"]);
  assert.equal(await page.getByRole("progressbar", { name: "loading" }).getAttribute("value"), "0.25");
  assert.ok(await page.getByText("Drag to turn.").isVisible());
  assert.deepEqual(await edits(), {});

  await page.getByRole("button", { name: "Rewind" }).click();
  await toggle.click();
  await choice.selectOption("torus");
  await name.fill("Grace");
  await x.click();
  await page.keyboard.type("-7.5\n");
  assert.deepEqual(await edits(), { Rewind: [1], trails: [0], shape: [2], name: "Grace", place: [-7.5, 2] });

  const y = (await page.getByRole("spinbutton", { name: "place y" }).boundingBox())!;
  await page.mouse.move(y.x + 10, y.y + 10);
  await page.mouse.down();
  await page.mouse.move(y.x + 160, y.y + 10);
  await page.mouse.up();
  await x.fill("");
  await x.blur();
  assert.deepEqual(await edits(), { place: [-7.5, 3.5] });
  assert.equal(await x.inputValue(), "-7.5");
  assert.deepEqual(pageErrors, []);
});

test("sliders keep to their ends, their integers and their scale", async (t) => {
  const { page, edits, change } = await show(
    t,
    control(ControlKind.slider, "speed", { value: [1], range: [0, 5] }),
    control(ControlKind.slider, "sides", { value: [3], range: [3, 8], integer: true }),
    control(ControlKind.slider, "gain", { value: [1], range: [1, 10000], logarithmic: true }),
    control(ControlKind.slider, "count", { value: [1], range: [1, 100], logarithmic: true, integer: true }),
  );
  const slider = (name: string) => page.getByRole("slider", { name });
  await slider("speed").press("ArrowRight");
  await slider("sides").press("ArrowRight");
  await slider("gain").fill("250");
  assert.deepEqual(await edits(), { speed: [1.01], sides: [4], gain: [100] });

  await slider("count").press("PageUp");
  await slider("gain").press("End");
  for (const [name, typed] of Object.entries({ speed: "99", sides: "5.7" })) {
    await page.getByRole("spinbutton", { name }).fill(typed);
    await page.keyboard.press("Enter");
  }
  assert.deepEqual(await edits(), { speed: [5], sides: [6], gain: [10000], count: [2] });

  await change(2, { value: [10] });
  assert.equal(await slider("gain").inputValue(), "125");
  assert.equal(await slider("gain").getAttribute("aria-valuetext"), "10");
  await slider("gain").press("Home");
  await change(2, { value: [10], edited: false });
  assert.equal(await slider("gain").inputValue(), "125", "the program put its value back");
});

test("a colour is linear and shows as sRGB, and keeps what was not touched", async (t) => {
  const { page, edits } = await show(t, control(ControlKind.color, "tint", { value: [4, 0.5, 0, 1] }));
  assert.equal(await page.getByLabel("tint in hexadecimal").inputValue(), "#ffbc00");
  await page.getByRole("slider", { name: "tint alpha" }).fill("125");
  assert.deepEqual(await edits(), { tint: [4, 0.5, 0, 0.25] });
  await page.getByLabel("tint", { exact: true }).fill("#00bcff");
  const picked = (await edits()).tint as number[];
  assert.deepEqual(picked.map((each) => each.toFixed(2)), ["0.00", "0.50", "1.00", "0.25"]);
  await page.getByLabel("tint in hexadecimal").fill("ff0000");
  assert.deepEqual(await edits(), { tint: [1, 0, 0, 0.25] });
});

test("headings fold, widgets share a line, and plots follow their series", async (t) => {
  const { page, change } = await show(
    t,
    control(ControlKind.heading, "Motion"),
    control(ControlKind.button, "Play"),
    control(ControlKind.sameLine, ""),
    control(ControlKind.button, "Stop"),
    control(ControlKind.heading, "Measures"),
    control(ControlKind.history, "energy", { series: [0, NaN, 1.23456], range: [0, 0] }),
  );
  const [play, stop] = [page.getByRole("button", { name: "Play" }), page.getByRole("button", { name: "Stop" })];
  const [left, right] = [(await play.boundingBox())!, (await stop.boundingBox())!];
  assert.ok(left.y === right.y && left.x + left.width < right.x);

  await page.getByRole("button", { name: "Motion" }).click();
  const plot = page.getByRole("img", { name: "energy" });
  assert.deepEqual([await play.isVisible(), await stop.isVisible(), await plot.isVisible()], [false, false, true]);

  const inkAtTopRight = () =>
    plot.evaluate((canvas: HTMLCanvasElement) => {
      const corner = canvas.getContext("2d")!.getImageData(canvas.width - 8, 0, 8, 12);
      return corner.data.some((byte) => byte > 0);
    });
  assert.deepEqual([await inkAtTopRight(), await page.getByText("1.235").count()], [true, 1]);
  await change(5, { series: [5, -2] });
  assert.deepEqual([await inkAtTopRight(), await page.getByText("-2").count()], [false, 1]);
});

test("widgets change in place, and not at all while their controls stand still", async (t) => {
  const sketch = await show(t, control(ControlKind.label, "first"), control(ControlKind.text, "name"));
  const { page, core, step } = sketch;
  await page.getByRole("textbox", { name: "name" }).click();
  await page.keyboard.type("ab");
  const button = control(ControlKind.button, "new");
  await core.evaluate(({ calls }, added) => void calls.splice(0, 1, added, { ...added }), button);
  await step();
  await sketch.change(2, { label: "name 2" });
  await page.keyboard.type("c");
  assert.deepEqual(await sketch.edits(), { "name 2": "abc" });

  const mutations = await page.locator("details").evaluateHandle((panel) => {
    const seen: MutationRecord[] = [];
    const all = { subtree: true, attributes: true, childList: true, characterData: true };
    new MutationObserver((records) => seen.push(...records)).observe(panel, all);
    return seen;
  });
  await step(3);
  assert.equal(await mutations.evaluate(({ length }) => length), 0);

  await core.evaluate((core) => void (core.calls = []));
  await step();
  assert.equal(await page.getByText("Controls").isVisible(), false);
});

test("what a widget takes never reaches the program", async (t) => {
  const { page, next } = await show(t, control(ControlKind.text, "name"), control(ControlKind.slider, "speed"));
  const idle = await next();
  await page.getByRole("textbox", { name: "name" }).click();
  await page.keyboard.type("wasd");
  await page.mouse.wheel(0, 100);
  await page.getByRole("slider").hover();
  await page.mouse.down();
  await page.mouse.move(400, 400);
  await settle(page);
  assert.deepEqual(await next(), idle);
  await page.mouse.up();

  await page.mouse.click(400, 20);
  assert.equal((await next()).pointerPressed, true);
});

test("labels stay text, and styles pass neither in nor out", async (t) => {
  const markup = `<img src="x" onerror="document.title = 'ran'"><b>bold</b>`;
  const kinds = [ControlKind.label, ControlKind.heading, ControlKind.button, ControlKind.slider, ControlKind.plot];
  const choice = control(ControlKind.choice, "choice", { text: `${markup}\n` });
  const { page } = await show(t, ...kinds.map((kind) => control(kind, markup)), choice);
  assert.equal(await page.getByText(markup, { exact: true }).count(), kinds.length + 1);
  assert.equal(await page.locator("img, b").count(), 0);

  const look = () => page.locator("details").screenshot();
  const before = await look();
  await page.addStyleTag({ content: "* { font: 40px serif; letter-spacing: 5px } button { display: none }" });
  assert.ok(before.equals(await look()));
  const outside = await page.evaluate(() => getComputedStyle(document.body.appendChild(new Option())).backgroundColor);
  assert.equal(outside, "rgba(0, 0, 0, 0)");
});

test("a page can do without the widgets", async (t) => {
  const { core } = await record(await openRecording(t), { widgets: false });
  assert.equal(await core.evaluate(({ services }) => services.showControls), undefined);
});
