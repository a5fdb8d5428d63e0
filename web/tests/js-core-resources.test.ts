// Textures, meshes, buffers, sites and paint do in a browser what they do natively.

import { PNG } from "pngjs";
import { testAgainstNative } from "./js-core-programs.ts";

function ramp(): Buffer {
  const picture = new PNG({ width: 13, height: 7 });
  picture.data.forEach((_, index) => (picture.data[index] = index % 4 === 3 ? 255 : (index * 29) % 256));
  return PNG.sync.write(picture);
}

const formats = `[Format.rgba16float, .rg16float, .r16float, .rgba32float, .rg32float, .r32float, .rgba8unorm,
                  .rgba8unorm_srgb, .rg8unorm, .r8unorm, .rgb10a2unorm]`;

testAgainstNative({
  "the CPU, draws and kernels write textures of each format": {
    frames: 2,
    source: `
      fn rough(color: vec4f) -> vec4i { return vec4i(round(color * 20)); }
      fn frame() {
        let all = list<Texture>();
        for (format in ${formats}) {
          let t = texture(5, 3, format);
          t.clear(vec4f(0.1, 0.2, 0.3, 1));
          t[vec2i(4, 2)] = vec4f(0.75, 0.5, 0.25, 0);
          print(format, rough(t[vec2i(4, 2)]), rough(t[vec2i(0, 0)]));
          feedback (p in t) { return t[vec2i(4, 2) - p.xy]; }
          parallel for (p in t) { if (p.xy.y == 1) { t[p.xy] = t[p.xy - vec2i(0, 1)] * 0.8; } }
          t[vec2i(2, 2)] = vec4f(1);
          all.push(t);
        }
        await gpu.finished();
        for (t in all) {
          for (at in [vec2i(0, 0), vec2i(0, 1), vec2i(2, 2), vec2i(4, 2)]) { print(at, rough(t[at])); }
        }
      }`,
  },
  "a snapshot is a frame old, and the CPU's writes show over it": {
    frames: 5,
    source: `
      let t = texture(3, 1, .r32float);
      let b = buffer<i32>(3);
      let counter = atomics<u32>(1);
      fn frame() {
        t[vec2i(0, 0)] = vec4f(-1);
        t[vec2i(1, 0)] = vec4f(f32(env.frame));
        b[0] = -1;
        b[1] = env.frame;
        counter.clear();
        parallel for (i in 0..3) {
          if (i != 1) { b[i] = 10 * env.frame + i; t[vec2i(i, 0)] = vec4f(f32(10 * env.frame + i)); }
          counter.add(0, u32(env.frame));
        }
        print(b[0], b[1], b[2], counter[0], sum(b)[0], t[vec2i(0, 0)].x, t[vec2i(1, 0)].x, t[vec2i(2, 0)].x);
      }`,
  },
  "buffers hold structs, and kernels see the generation before": {
    frames: 3, // A large buffer may come a frame after the rest.
    source: `
      struct Item { on: bool, turn: mat3x3f, weights: array<f32, 9>, id: u32 }
      fn frame() {
        let made = list<Item>();
        made.resize(3);
        for (i in 0..3) { made[i].id = u32(i) + 4000000000; made[i].turn[2].y = f32(i); made[i].weights[8] = -f32(i); }
        let items = buffer(made);
        let extra = made[2];
        items[1].on = true;
        parallel for (i in 0..3) { var next = items[(i + 1) % 3]; next.weights[i] = extra.weights[8]; items[i] = next; }
        let many = buffer<i32>(70000);
        for (i in 0..many.len) { many[i] = i; }
        parallel for (i in -5..60000) { many[i] = many[i - 1] + many[i + 1]; }
        await gpu.finished();
        for (item in items) { print(item); }
        print(many[0], many[59999], many[60000], many[69999]);
      }`,
  },
  "atomics and append lists work from both processors, and counts stay on the GPU": {
    frames: 3,
    picture: { largest: 1 },
    source: `
      let chosen = append_list<i32>(6);
      let totals = atomics<f32>(2);
      let bits = atomics<i32>(2);
      fn frame() {
        chosen.clear();
        chosen.push(1);
        print(totals.add(0, 0.5), totals.max(0, 2), bits.min(0, -3), bits.xor(0, 5), bits.compare_exchange(1, 0, 9));
        parallel for (i in 0..8) { chosen.push(2); }
        chosen.push(3);
        parallel for (i in 0..chosen.count) { totals.add(1, f32(chosen[i])); }
        draw (vertices: 3, instances: chosen.count, blend: .add) {
          vertex (v) { return vec4f(f32(v.index % 2) - 1 + 0.25 * f32(v.instance), f32(v.index / 2), 0, 1); }
          fragment (f) { return vec3f(0.125); }
        }
        await gpu.finished();
        print(chosen.count, chosen.overflow, chosen[0], totals[0], totals[1], bits[0], bits[1]);
      }`,
  },
  "sums, scans, sorts and dispatches run": {
    frames: 2,
    computes: true,
    prints: "0 4999 12497500 12492501 4999 63\n",
    source: `
      @compute @workgroup_size(64)
      fn reverse_run(@builtin(local_invocation_index) lane: u32, items: Workspace<u32>) {
        var<workgroup> run: array<u32, 64>;
        run[lane] = lane;
        workgroupBarrier();
        items[lane] = run[63 - lane];
      }
      fn frame() {
        let keys = buffer<u32>(5000);
        let starts = buffer<u32>(5000);
        let run = workspace<u32>(64);
        parallel for (i in 0..keys.len) { keys[i] = u32(i * 2003 % 5000); starts[i] = u32(i); }
        sort(keys);
        scan(starts);
        let total = sum(keys);
        let most = maximum(keys);
        dispatch(reverse_run, groups: 1, items: run);
        await gpu.finished();
        print(keys[0], keys[4999], total[0], starts[4999], most[0], run[0]);
      }`,
  },
  "3D, array and cube textures have mips": {
    frames: 2,
    picture: { largest: 3 },
    source: `
      let volume = texture(5, 4, 6);
      let layers = array_texture(6, 3, 2, .rgba8unorm_srgb);
      let sky = cube_texture(4);
      let flat = texture(9, 5, .rgba32float);
      fn frame() {
        layers.clear(vec4f(0.5));
        layers[vec3i(5, 2, 1)] = vec4f(1, 0, 1, 1);
        parallel for (p in volume) { volume[p.xyz] = vec4f(p.uvw, 1); }
        parallel for (p in layers) { if (p.xyz.x < 3) { layers[p.xyz] = vec4f(p.uvw, 1); } }
        parallel for (p in sky) { sky[p.xyz] = vec4f(abs(p.direction), 1); }
        shade (p in flat) { return vec3f(vec2f(p.xy % 2), p.uv.x); }
        volume.mips(); layers.mips(); sky.mips(); flat.mips();
        shade (p) {
          let level = floor(p.uv.x * 3);
          if (p.uv.y < 0.25) { return volume.sample(vec3f(p.uv, 0.7), level: level).rgb; }
          if (p.uv.y < 0.5) { return layers.sample(p.uv * 2, 1, level: level).rgb; }
          if (p.uv.y < 0.75) { return sky.sample(vec3f(0.2, 0.1, 1), level: level).rgb; }
          return flat.sample(p.uv, level: level).rgb;
        }
        await gpu.finished();
        print(vec4i(100 * volume[vec3i(4, 3, 5)] + 0.25), vec4i(100 * flat.sample(vec2f(0.3), level: 1.5)), sky.size);
      }`,
  },
  "images share pixels until one is written": {
    files: { "ramp.png": ramp() },
    frames: 2,
    picture: { largest: 2 },
    source: `
      fn frame() {
        let plain = image("ramp.png");
        let marked = image("ramp.png");
        let data = image("ramp.png", data: true, mips: true);
        marked[vec2i(1, 1)] = vec4f(1, 0, 0, 1);
        shade (p in marked, blend: .multiply) { return vec4f(1, 0.5, 1, 1); }
        print(plain.size, vec4i(plain[vec2i(3, 2)] * 1000), vec4i(data[vec2i(3, 2)] * 255 + 0.5));
        shade (p) {
          if (p.uv.y > 0.7) { return data.sample(p.uv, .nearest, level: 1); }
          return p.uv.x < 0.5 ? plain.load(p.xy / 2, .repeat) : marked.load(p.xy / 2, .mirror);
        }
      }`,
  },
  "meshes are drawn with depth, culling and samples": {
    frames: 2,
    size: [128, 96],
    picture: { mean: 0.5 },
    source: `
      let own = mesh([vec3f(-1, -1, 0), vec3f(1, -1, 0), vec3f(0, 1, 0)], [0, 1, 2]);
      let camera = OrbitCamera(radius: 6, phi: 0.5, theta: 0.4);
      fn frame() {
        canvas.clear();
        shade (p) { return vec3f(0, 0, 0.2 * p.uv.y); }
        var x = -2.4;
        for (shape in [cube(), sphere(0.8, 12, 6), torus(), plane(2, 3), own]) {
          print(shape.vertex_count, shape.index_count);
          draw (shape, depth: .reversed, cull: .back, samples: 4) {
            vertex (v) {
              out tint = vec3f(v.uv, 0.5) * 0.5 + 0.3 * abs(v.normal) + 0.2 * abs(v.tangent.xyz) * v.color.rgb;
              return camera.view_projection * vec4f(v.position + vec3f(x, 0, 0), 1);
            }
            fragment (f) { return f.tint; }
          }
          draw (vertices: 3, samples: 4) {
            vertex (v) { return vec4f(x / 3 + 0.2 * f32(v.index % 2), 0.6 + 0.3 * f32(v.index / 2), 0, 1); }
            fragment (f) { return vec4f(1, 1, 0, 0.5); }
          }
          x += 1.2;
        }
      }`,
  },
  "thousands of draws each get their own values": {
    picture: { largest: 1 },
    source: `
      fn frame() {
        let other = texture();
        for (i in 0..64 * 48) {
          let at = (vec2f(vec2i(i % 64, i / 64)) + 0.5) / env.size;
          draw (vertices: 1, topology: .point_list, into: [canvas, other]) {
            vertex (v) { return vec4f(2 * at - 1, 0, 1); }
            fragment (f) { return [vec4f(at, 0, 1), vec4f(0, 0, f32(i % 7) / 7, 0)]; }
          }
        }
        shade (p, blend: .add) { return other[p.xy]; }
      }`,
  },
  "large fullscreen work blends and feeds back": {
    frames: 3,
    size: [160, 128],
    picture: { largest: 1 },
    source: `
      let trail = texture(scale: 1);
      fn frame() {
        feedback (p in trail) { return trail.load(p.xy + vec2i(9, 0), wrap: .repeat) * 0.5 + vec4f(p.uv, 0, 0) * 0.5; }
        feedback (p in trail) { if (p.xy.y < 64) { discard; } return trail[p.xy].grba; }
        shade (p) { return vec4f(trail[p.xy].rgb, 0.5); }
        shade (p, blend: .add) { return vec4f(0, 0, 0.1, 0); }
      }`,
  },
  "GPU code prints in order": {
    frames: 3,
    computes: true,
    source: `
      struct Note { at: vec2i, loud: bool }
      fn frame() {
        if (env.frame == 2) { return; }  // Lines may come as late as the next frame.
        let name = "frame {env.frame}";
        parallel for (i in 0..3) { print(name, Note(vec2i(i, -i), i == 1), f32(i) / 3); }
        shade (p) { if (all(p.xy == vec2i(2, 5))) { print("pixel", p.pos); } return vec3f(); }
        print("first");
      }`,
  },
  "paint has the native shapes, letters and spacing": {
    frames: 2,
    size: [200, 150],
    picture: { largest: 4 },
    source: `
      fn frame() {
        canvas.clear(vec3f(0.1));
        paint.rect(vec2f(5), vec2f(60, 30), vec3f(1, 0.5, 0), radius: 6, angle: 0.2);
        paint.polygon([vec2f(80, 5), vec2f(130, 30), vec2f(90, 40), vec2f(120, 2)], vec4f(0, 1, 1, 0.6));
        paint.bezier(vec2f(140, 5), vec2f(220, 0), vec2f(120, 50), vec2f(195, 40), vec3f(1), 3);
        let words = "AVATAR, To\\twrap: naïve Ω→Ж 一 {env.frame}\\nunbreakablewordthatisfartoolong";
        paint.text(words, vec2f(100, 45), size: 17, align: .center, wrap: 150);
        paint.text("Wg", vec2f(10, 140), vec3f(1, 0, 1), size: 60, anchor: .baseline, angle: -0.1);
        print(vec2i(10 * paint.measure(words, 17, 150)), paint.measure(""));
        await next_frame();
      }`,
  },
});
