// Host code means in JavaScript what it does on the VM, and reads as the author wrote it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { exportSite, render, root, runLimn, runProgram, scratch, writeProgram } from "./harness.ts";
import { assertUntroubled } from "./js-core-programs.ts";

const programs: Record<string, string> = {
  "numbers wrap, round and print": `
    enable f16;
    var zero = 0;
    var least = -2147483647 - 1;
    var third = 1.0 / 3;
    fn frame() {
      print(7 / zero, 7 % zero, least / (zero - 1), least % (zero - 1), -least, abs(least), (zero - 1) % 2);
      print(least * 3, u32(least) * 3u, 1 << u32(zero + 33), least >> 31, u32(least) >> 31, ~u32(zero));
      print(i32(third * 1e10), u32(third * 1e11), u32(-third), i32(f64(third) * 1e10), i32(0 / f32(zero)));
      print(countOneBits(least - 1), reverseBits(u32(zero + 6)), firstLeadingBit(least), firstTrailingBit(u32(zero)));
      print(third, third * 1e-5, third * 1e20, 1e7 + third, f64(third) / 7, 1 / f32(zero), -f32(zero), sqrt(-third));
      print(round(third * 7.5), round(third * -4.5), min(sqrt(-third), 2), sign(-third), fract(-third), 5.5 % third);
      print(quantizeToF16(third), frexp(third * 100).exp, ldexp(third, zero - 140), pack2x16float(vec2f(third, -2)));
      print(smoothstep(0, 1, third), mix(2, 5, third), radians(third), inverseSqrt(third), bitcast<u32>(third));
      print(f16(third), f16(third) * 3000h + 0.1h, f16(third * 1e-6));
      print(f16(third * 1e6), bitcast<u32>(vec2h(f16(third))));
      let doubles = buffer([f64(third) / 7]);
      print(doubles[0]);
      var power = 1e-40;
      for (i in 0..250) { print(power, f64(power), power * (1 + third)); power = i == 0 ? 0x1p-126 : power * 2; }
      print(pair(f64(1) / 3) * pair(third), complex(third, 1) * complex(2, third));
    }`,
  "values copy, and references do not": `
    enum Kind { rock, ice }
    struct Body { kind: Kind, at: vec3f, name: string, tags: list<string>, alive: bool }
    struct Table { rows: array<array<i32, 5>, 6>, scale: f64 }
    @reference struct Cell { value: i32, at: vec2f }
    var table: Table;
    var bodies = list<Body>();
    fn changed(given: Table) -> Table { table.rows[1][1] += 1; var own = given; own.rows[1][1] += 10; return own; }
    fn swap<T>(a: ptr<function, T>, b: ptr<function, T>) { let held = *a; *a = *b; *b = held; }
    fn grow(at: ptr<function, vec3f>) { for (i in 0..100) { bodies.push(Body()); } at.y = 9; }
    fn frame() {
      let before = table;
      let after = changed(table);
      print(before.rows[1], table.rows[1], after.rows[1]);
      for (row in table.rows) { table.rows[5][0] += 1; print(row); }
      var v = vec4i(1, 2, 3, 4);
      v.xy = v.yx;
      v = v.wzyx;
      swap(&v, &v);
      v[v.w] = 7;
      print(v);
      bodies.push(Body(.ice, vec3f(1, 2, 3), "a\\"b\\\\c \${v.x} \`é\`", list<string>(), true));
      var copy = bodies[0];
      copy.at.x = 5;
      copy.tags.push("shared");
      grow(&bodies[0].at);
      swap(&bodies[0], &bodies[1]);
      bodies.resize(2);
      bodies.resize(3);
      print(bodies, copy, copy.name.len, copy.name == bodies[1].name);
      let cells = [Cell(1, vec2f()), Cell(2, vec2f())];
      let same = cells[v.x % 2];
      same.at.y = 8;
      print(cells);
    }`,
  "control flows, and functions recurse": `
    fn digits(n: i32) -> array<i32, 20> {
      var found: array<i32, 20>;
      if (n > 0) { let rest = digits(n / 10); for (i in 1..20) { found[i] = rest[i - 1]; } }
      found[0] = n % 10;
      return found;
    }
    fn between(n: i32) -> bool { return n == 0 || (n > 1 && !(n > 2)); }
    fn even(n: u32) -> bool { return n == 0 || odd(n - 1); }
    fn odd(n: u32) -> bool { return n != 0 && even(n - 1); }
    fn frame() {
      print(digits(90125), even(101));
      let few = [1, 2];
      for (i in 0..4) { print(i < 2 && few[i] > 1, between(i)); }
      var new = 0;
      loop {
        let function = new * 2;
        var Math = 1;
        switch (new) { case 1, 2 { continue; } case 3 { Math = 5; break; } default { print("plain", new); } }
        if (new == 4) { continue; }
        continuing { new += 1; print(function, Math); break if function > 8; }
      }
      for (x in 0.5..3.0) { for (i in 0..3) { if (i == 1) { continue; } let f32 = x; print(f32, i); } }
    }`,
  "code waits, in initialisers and in calls": `
    fn later(value: vec2i) -> vec2i { await next_frame(); return value * 2; }
    var first = later(vec2i(1, 2));
    fn setup() { print("setup", first, env.frame, env.time); }
    fn frame() {
      let before = env.time;
      print(first + later(first), before, env.time, env.frame);
      await delay(0.03);
    }`,
};

for (const [name, source] of Object.entries(programs)) {
  test(name, async (t) => {
    const entry = writeProgram(source);
    const frames = source.includes("await") ? 8 : 1;
    const sketch = await runProgram(t, entry, { core: "js" });
    await sketch.step(frames);
    await assertUntroubled(sketch);
    const { printed } = await render(entry, { frames, args: ["--backend", "null"] });
    assert.notEqual(printed, "");
    assert.deepEqual((await sketch.printed()).split("\n"), printed.split("\n"));
  });
}

test("the module has the author's names and loops", async () => {
  const source = `
    struct Dot { at: vec2f, speed: vec2f }
    var dots = list<Dot>();
    fn advance(seconds: f32) {
      for (index in 0..dots.len) { let stride = dots[index].speed * seconds; dots[index].at += stride; }
    }
    fn frame() { advance(env.delta); }`;
  const text = readFileSync(join(await exportSite(writeProgram(source), "--core", "js"), "program.js"), "utf8");
  assert.match(text, /function advance\(seconds\) \{/);
  assert.match(text, /for \(let index = 0; index < \S+; index\+\+\) \{/);
  assert.match(text, /const stride_y = f32\(dots\[\S+ \+ Dot.speed \+ 1\] \* seconds\);/);
  assert.doesNotMatch(text, /function\*/);
});

test("the module holds the blueprints that `limn build` writes", async () => {
  const entry = join(root, "examples/gradient.limn");
  const built = scratch();
  await runLimn("build", entry, "-o", built, "--emit", "blueprints");
  const [wanted] = JSON.parse(readFileSync(join(built, "blueprints.json"), "utf8")).blueprints;
  const text = readFileSync(join(await exportSite(entry, "--core", "js"), "program.js"), "base64");
  const [got] = Object.values((await import(`data:text/javascript;base64,${text}`)).blueprints);
  const unnamed = (blueprint: unknown) => JSON.stringify(blueprint).replace(/"name":"[^"]*","kind"/g, "");
  assert.equal(unnamed(got), unnamed(wanted));
});

test("a simple program downloads at most 20 kB, and none of the core's parts", async () => {
  const site = await exportSite(join(root, "examples/gradient.limn"), "--core", "js");
  const ofCore = readdirSync(join(site, "limn")).filter((file) => file.startsWith("js-"));
  assert.deepEqual(ofCore, ["js-core.js"]);
  const sizes = ["limn/session.js", "limn/js-core.js", "program.js"].map(
    (file) => gzipSync(readFileSync(join(site, file)), { level: 9 }).length,
  );
  assert.ok(sizes.reduce((sum, size) => sum + size) <= 20_000, `the files take ${sizes.join(", ")} bytes`);
});

for (const [reason, source] of Object.entries({
  "it has a scene": "var scene = Scene();",
  "it loads a glTF file": `fn frame() { if (env.frame < 0) { let shape = mesh("none.glb"); } }`,
})) {
  test(`the core is refused where ${reason}`, async () => {
    await assert.rejects(exportSite(writeProgram(source), "--core", "js"), new RegExp(`because ${reason}`));
  });
}
