// A program's life in a browser: errors, resizes, freeing, and the loss of its device.

import assert from "node:assert/strict";
import { test } from "node:test";
import { exportSite, mount, openSite, pixelAt, render, runProgram, writeProgram, type Mounted } from "./harness.ts";
import { assertUntroubled, onEachTarget } from "./js-core-programs.ts";

const green = [0, 255, 0, 255];

/** The fault comes in the second frame, after that has drawn. */
const faulty = writeProgram(`
  @slider(0, 99) var fault = 0;
  @reference struct Box { value: i32 }
  fn deep(n: i32) -> i32 { return deep(n + 1) + 1; }
  fn frame() {
    feedback (p in canvas) { return env.frame == 0 ? vec3f(0, 1, 0) : canvas[p.xy].grb; }
    paint.rect(vec2f(), vec2f(4 + 40 * f32(env.frame)), vec3f(1));
    print("frame", env.frame);
    if (env.frame == 0) { return; }
    let t = texture(2, 2);
    let b = buffer<f32>(2);
    var none: Texture;
    var box: Box;
    switch (fault) {
      case 0 { assert(fault > 0, "it is {fault}"); }
      case 1 { let few = [1, 2]; print(few[fault + 1]); }
      case 2 { print(list<f32>().pop()); }
      case 3 { box.value = 1; }
      case 4 { b[-fault] = 1; }
      case 5 { print(t[vec2i(fault, 0)]); }
      case 6 { shade (p) { return none[p.xy]; } }
      case 7 { let same = t; shade (p in t) { return same[p.xy]; } }
      case 8 { var same = b; parallel for (i in 0..2) { b[i] = 1; same[i] = 2; } }
      case 9 { print(texture(0, fault).size); }
      case 10 { print(sphere(1, 2, 2)); }
      case 11 { print(image("{fault}.png")); }
      default { print(deep(0)); }
    }
  }`);
const faults = 13;

async function errorOf(sketch: Mounted): Promise<string> {
  const errors = await sketch.errors();
  assert.equal(errors.length, 1);
  assert.deepEqual([await sketch.diagnostics(), sketch.pageErrors], [errors, []]);
  const [{ id, message, place }] = errors;
  return `${place?.line}:${place?.column}: error[${id}]: ${message}`;
}

const nativeErrors: Promise<string>[] = [];

function nativeError(fault: number): Promise<string> {
  return (nativeErrors[fault] ??= render(faulty, {
    frames: 2,
    args: ["--backend", "null", "--set", `fault=${fault}`],
  }).then(
    () => "none",
    ({ stderr }: { stderr: string }) => /\d+:\d+: error.*/.exec(stderr)![0],
  ));
}

/** Counts the device's textures and buffers that have been made and not destroyed. */
function countMemory(): void {
  const counts = { made: 0, live: 0 };
  const { prototype } = GPUDevice;
  for (const name of ["createTexture", "createBuffer"] as const) {
    const create = prototype[name] as (descriptor: unknown) => GPUBuffer;
    prototype[name] = function (this: GPUDevice, descriptor: unknown) {
      Object.assign(globalThis, { device: this });
      const memory = create.call(this, descriptor);
      const destroy = memory.destroy.bind(memory);
      counts.made++;
      counts.live++;
      return Object.assign(memory, { destroy: () => (counts.live--, destroy()) });
    } as never;
  }
  Object.assign(globalThis, { counts });
}
declare const counts: { made: number; live: number };
declare const device: GPUDevice;

async function loseDevice({ page }: Mounted): Promise<void> {
  await page.evaluate(async () => void (device.destroy(), await device.lost));
}

onEachTarget((target) => {
  test("a fault has the native id and place, stops the program, and keeps the last picture", async (t) => {
    const tab = await openSite(t, await exportSite(faulty, "--core", target.core));
    for (let fault = 0; fault < faults; fault++) {
      const sketch = await mount(tab, { ...target, values: { fault } });
      await sketch.step(3);
      const [got, wanted] = [await errorOf(sketch), await nativeError(fault)];
      // Only the VM knows how deep it goes, and only a native run where a file would be.
      const comparable = (error: string) => error.replace(/(stack-overflow|missing-file).*/, "$1");
      assert.equal(comparable(got), comparable(wanted));
      assert.equal(await sketch.printed(), "frame 0\nframe 1\n");
      const picture = await sketch.pixels();
      assert.deepEqual([pixelAt(picture, 1, 1), pixelAt(picture, 9, 9)], [[255, 255, 255, 255], green]);
      await sketch.held.evaluate(({ sketch, canvas }) => (sketch.dispose(), canvas.remove()));
    }
  });

  test("`gpu.sync()` is an error that says what to use", async (t) => {
    const sketch = await runProgram(t, writeProgram("fn frame() { if (env.frame > 0) { gpu.sync(); } }"), target);
    await sketch.step(2);
    assert.match(await errorOf(sketch), /^1:\d+: error\[unsupported\]: .*await gpu.finished\(\)/);
  });

  test("a resize keeps the overlap, and what is new is zero", async (t) => {
    const source = `
      let half = texture(scale: 0.5, format: .r32float);
      fn setup() { canvas.clear(vec3f(0, 1, 0)); half.clear(vec4f(2)); half[vec2i(1, 1)] = vec4f(3); }
      fn frame() {
        print(env.resized, canvas.size, half.size, half[vec2i(0, 0)].x, half[vec2i(1, 1)].x, half[half.size - 1].x);
      }`;
    const sketch = await runProgram(t, writeProgram(source), target);
    await sketch.step();
    await sketch.resize([81, 30]);
    await sketch.step(2);
    const later = "(81, 30) (41, 15) 2 3 0";
    assert.equal(await sketch.printed(), `false (64, 48) (32, 24) 2 3 2\ntrue ${later}\nfalse ${later}\n`);
    const picture = await sketch.pixels();
    assert.deepEqual([pixelAt(picture, 63, 29), pixelAt(picture, 64, 0)], [green, [0, 0, 0, 255]]);
    await assertUntroubled(sketch);
  });

  if (target.backend !== "webgpu") return;

  test("an assertion on the GPU stops the program at its place", async (t) => {
    const source = `fn frame() {
      parallel for (i in 0..9) { print(i); assert(i < 1 || env.frame < 0, "item {i}"); }
    }`;
    const sketch = await runProgram(t, writeProgram(source), target);
    await sketch.step(3);
    assert.equal(await errorOf(sketch), "2:44: error[assertion]: item 1");
    assert.equal(await sketch.printed(), "0\n1\n");
  });

  test("a GPU loop that never ends is stopped at its place", async (t) => {
    const source = `let steps = buffer<f32>(1);
      fn frame() { parallel for (i in 0..1) {
        for (var x = 0.0; x < 1; x += env.time) { steps[i] += 1; }
      } }`;
    const sketch = await runProgram(t, writeProgram(source), target);
    await sketch.step(2);
    assert.match(await errorOf(sketch), /^3:9: error\[loop-budget\]/);
  });

  test("a device without the optional features filters in the shader, and refuses to blend", async (t) => {
    const source = `
      let deep = texture(2, 2, .rgba32float);
      fn frame() {
        shade (p in deep) { return vec3f(vec2f(p.xy), 0); }
        deep.mips();
        shade (p) { return vec3f(deep.sample(vec2f(0.5), level: 0).x, deep.sample(vec2f(), level: 1).y, 0); }
        if (env.frame > 0) { shade (p in deep, blend: .add) { return vec4f(1); } }
      }`;
    const before = "Object.defineProperty(GPUAdapter.prototype, 'features', { get: () => new Set() })";
    const sketch = await runProgram(t, writeProgram(source), target, { before });
    await sketch.step(2);
    assert.deepEqual(pixelAt(await sketch.pixels(), 9, 9), [188, 188, 0, 255]);
    assert.match(await errorOf(sketch), /^7:30: error\[unblendable-format\]/);
  });

  test("what the program drops is freed, and what it keeps is not", async (t) => {
    const source = `
      @reference struct Holder { picture: Texture }
      var kept = list<Holder>();
      fn setup() { kept.push(Holder(texture(4, 4))); shade (p in kept[0].picture) { return vec3f(0, 1, 0); } }
      fn frame() {
        let passing = texture(8 + env.frame, 8);
        let numbers = buffer<f32>(100 + env.frame);
        parallel for (i in 0..numbers.len) { numbers[i] = 1; }
        shade (p in passing) { return kept[0].picture[vec2i()] * numbers[5]; }
        shade (p) { return passing[vec2i()]; }
      }`;
    const sketch = await runProgram(t, writeProgram(source), target, { before: countMemory });
    await sketch.step(60);
    const { made, live } = await sketch.page.evaluate(() => counts);
    assert.ok(made >= 120 && live < 60, `${live} of ${made} are left`);
    assert.deepEqual(pixelAt(await sketch.pixels(), 9, 9), green);
    await assertUntroubled(sketch);
  });

  test("after a loss it starts again with its widgets' values, but not for ever", async (t) => {
    const source = `
      @slider(0, 9) var level = 1;
      fn setup() { level += 1; canvas.clear(vec3f(0, 1, 0)); }
      fn frame() { print(env.frame, env.time, level); }`;
    const sketch = await runProgram(t, writeProgram(source), target, { before: countMemory });
    await sketch.step(2, 0.0625);
    await loseDevice(sketch);
    await sketch.step(3, 0.0625); // A core may spend one on finding that it has lost the device.
    assert.match(await sketch.printed(), /^0 0 2\n1 0.0625 2\n0 0 3\n1 0.0625 3\n/);
    assert.deepEqual(pixelAt(await sketch.pixels(), 9, 9), green);
    for (let loss = 0; loss < 2; loss++) {
      await loseDevice(sketch);
      await sketch.step(2);
    }
    const ids = (await sketch.diagnostics()).map(({ id }) => id);
    assert.deepEqual([ids[0], ids.at(-1), (await sketch.errors()).length], ["device-restored", "device-lost", 1]);
  });
});

test("a loop that never ends is stopped at its place", async (t) => {
  const source = "fn frame() {\n  var x = 0;\n  while (env.frame > 0) { x += 1; }\n}";
  const sketch = await runProgram(t, writeProgram(source), { core: "js" });
  await sketch.step(2);
  assert.match(await errorOf(sketch), /^3:3: error\[time-limit\]/);
});

test("a page gets and sets widget variables, also before the first frame", async (t) => {
  const source = `
    @slider(0.1, 4) var speed = 0.5;
    @toggle var lit = true;
    @color var tint = vec4f(env.aspect);
    fn frame() { print(speed, lit, tint); }`;
  const sketch = await runProgram(t, writeProgram(source), { core: "js", values: { lit: false } });
  const refusals = await sketch.held.evaluate(({ sketch }) => {
    sketch.set("speed", 4 * (sketch.get("speed") as number));
    sketch.set("tint", [1, 0.5, 0]);
    const wrong = [
      ["sped", 1],
      ["speed", 5],
      ["speed", NaN],
      ["lit", 1],
      ["tint", [1, 1]],
    ] as const;
    return wrong.filter(([name, value]) => {
      try {
        sketch.set(name, value);
      } catch (error) {
        return error instanceof TypeError;
      }
    }).length;
  });
  await sketch.step();
  assert.deepEqual([refusals, await sketch.printed()], [5, "2 false (1, 0.5, 0, 1)\n"]);
});
