#include "sites/kernels.hpp"
#include "sites/store.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

/// `top(t)` prints what a `shade`, a kernel and the CPU find in the red of the smallest valid level.
const std::string top = R"(
  fn top(t: Texture) {
    let drawn = texture(1, 1);
    let computed = buffer<f32>(1);
    shade (p in drawn) { return t.sample(vec2f(0.1), level: 20); }
    parallel for (i in 0..1) { computed[i] = t.sample(vec2f(0.1), level: 20).x; }
    gpu.sync();
    print(round(vec3f(drawn[vec2i()].x, computed[0], t.sample(vec2f(0.1), level: 20).x) * 16) / 16);
  })";

std::string thrice(const std::string& value) { return "(" + value + ", " + value + ", " + value + ")"; }

TEST(Mips, AreValidFromTheirMakingUntilAnyWrite) {
  expect_prints(top + R"(
    var t = texture(2, 2);
    fn frame() {
      t[vec2i(0)] = vec4f(8); top(t);
      t.mips(); top(t); print(t[vec2i(0)].x);
      t[vec2i(1)] = vec4f(8); top(t);
      t.mips(); top(t);
      shade (p in t, blend: .add) { return vec4f(1); } top(t);
      t.mips(); feedback (p in t) { return t[p.xy] + t.sample(p.uv, level: 1); } top(t);
      t.mips(); parallel for (p in t) { t[p.xy] = t[p.xy] + t.sample(p.uv, level: 1); } top(t);
      t.mips(); draw (vertices: 3, into: t, samples: 4) { vertex (v) { return vec4f(); } fragment (f) { return vec4f(); } }
      top(t);
      t.mips(); top(t);
      t.clear(vec4f(3)); top(t);
    })",
                {thrice("8"), thrice("2"), "8", thrice("8"), thrice("4"), thrice("9"), thrice("14"), thrice("24"),
                 thrice("24"), thrice("20"), thrice("3")});
}

TEST(Mips, KeepTheMeanAtOddSizesAndInLinearLight) {
  expect_prints(top + R"(
    fn frame() {
      for (size in [vec2i(3, 3), vec2i(7, 5), vec2i(1, 13), vec2i(37, 2)]) {
        let t = texture(size, format: .rgba32float);
        t[size - 1] = vec4f(f32(size.x * size.y));
        t.mips(); top(t);
      }
      let checks = texture(4, 4, format: .rgba8unorm_srgb);
      shade (p in checks) { return vec3f(f32((p.xy.x ^ p.xy.y) & 1)); }
      checks.mips(); top(checks);
    })",
                {thrice("1"), thrice("1"), thrice("1"), thrice("1"), thrice("0.5")});
}

TEST(Mips, KeepLayersApartAndSpanManyStrips) {
  TestSketch sketch(R"(
    fn frame() {
      let layers = array_texture(2, 256, 80, .r16float);
      let volume = texture(3, 1, 5, .r16float);
      for (z in 0..80) { layers[vec3i(1, z, z)] = vec4f(f32(z) * 512); }
      volume[vec3i(2, 0, 4)] = vec4f(15);
      layers.mips(); volume.mips();
      let seen = texture(80, 1);
      shade (p in seen) { return vec3f(layers.sample(p.uv, p.xy.x, level: 9).x, volume.sample(vec3f(), level: 9).x, 0); }
      gpu.sync();
      for (z in 0..80) { if (distance(seen[vec2i(z, 0)].xy, vec2f(f32(z), 1)) > 0.01) { print(z, seen[vec2i(z, 0)]); } }
    })");
  EXPECT_EQ(sketch.frame(), Lines{});
}

TEST(Mips, SampleAlikeOnEveryProcessorInEveryDimension) {
  expect_prints(R"(
    fn at(t: Texture, x: vec4f, f: Filter, w: Wrap) -> vec4f { return t.sample(x.xy, f, w, level: x.w); }
    fn at(t: Texture3d, x: vec4f, f: Filter, w: Wrap) -> vec4f { return t.sample(x.xyz, f, w, level: x.w); }
    fn at(t: ArrayTexture, x: vec4f, f: Filter, w: Wrap) -> vec4f { return t.sample(x.xy, i32(x.z * 3), f, w, level: x.w); }
    fn at(t: CubeTexture, x: vec4f, f: Filter, w: Wrap) -> vec4f { return t.sample(x.xyz - 0.5, f, level: x.w); }
    fn noise(i: i32) -> vec4f { var r = random(i); return r.uniform4(); }
    fn probe(i: i32) -> vec4f { return noise(i) * vec4f(3, 3, 3, 5) - 1; }

    fn compare<T>(name: string, t: T) {
      t.mips();
      for (how in [Sampler(), Sampler(wrap: .repeat), Sampler(wrap: .mirror), Sampler(.nearest, .repeat)]) {
        let drawn = texture(64, 1, format: .rgba32float);
        let computed = buffer<vec4f>(64);
        shade (p in drawn) { return at(t, probe(p.xy.x), how.filter, how.wrap); }
        parallel for (i in 0..64) { computed[i] = at(t, probe(i), how.filter, how.wrap); }
        gpu.sync();
        for (i in 0..64) {
          let want = at(t, probe(i), how.filter, how.wrap);
          if (distance(drawn[vec2i(i, 0)], want) + distance(computed[i], want) < 0.06) { continue; }
          print(name, how, probe(i), want, drawn[vec2i(i, 0)], computed[i]);
        }
      }
    }
    fn filled<T>(t: T) -> T { parallel for (p in t) { t[p.xyz] = noise(dot(p.xyz, vec3i(1, 16, 256))); } return t; }
    fn frame() {
      for (format in [Format.rgba16float, Format.rgba32float]) {
        let flat = texture(11, 6, format);
        shade (p in flat) { return noise(p.xy.x + 16 * p.xy.y); }
        compare("flat {format}", flat);
        compare("volume {format}", filled(texture(3, 6, 9, format)));
        compare("array {format}", filled(array_texture(7, 4, 3, format)));
        compare("cube {format}", filled(cube_texture(6, format)));
      }
    })",
                {});
}

TEST(Mips, AreChosenByHowSmallATextureIsDrawn) {
  TestSketch sketch(R"(
    fn frame() {
      for (format in [Format.rgba16float, Format.rgba32float]) {
        let t = texture(32, 32, format);
        shade (p in t) { return vec4f(vec2f(vec2<bool>(p.xy.xx % vec2i(8, 16) < vec2i(1, 8))), 0, 1); }
        for (i in 0..2) {
          shade (p) { return t.sample(p.uv); }
          gpu.sync();
          print(round(canvas[vec2i(0)].xy * 8), round(canvas[vec2i(1)].xy * 8));
          t.mips();
        }
      }
    })",
                    {.least_pixels_as_compute = 0});
  EXPECT_EQ(sketch.frame(), (Lines{"(0, 8) (0, 0)", "(1, 8) (1, 0)", "(0, 8) (0, 0)", "(1, 8) (1, 0)"}));
}

TEST(Mips, TakeMemoryOnlyWhenMadeAndGoWithAFailedFrame) {
  TestSketch sketch(top + R"(var input = texture(2, 2);
    fn setup() { shade (p in input) { return vec4f(p.xy.x == 0 ? 2.0 : 0.0); } }
    @export fn fails() { input.mips(); input[vec2i(9)] = vec4f(); }
    @export fn shows() { top(input); }
    @export fn makes() { gpu.sync(); input.mips(); print(input[vec2i(0)].x); })");
  sites::Store& store = sketch.executor->store();
  const auto levels = [&] {
    const auto texture = std::ranges::find(store.textures(), 2U, [](const auto& each) { return each.shape.width; });
    return sketch.resources.find(texture->id)->shape.mips;
  };
  EXPECT_EQ(error_id(sketch.try_frame("fails")), "index-out-of-range");
  EXPECT_EQ(levels(), 1);
  EXPECT_EQ(sketch.frame("makes"), Lines{"2"});
  EXPECT_EQ(levels(), 2);
  EXPECT_EQ(sketch.frame("shows"), Lines{thrice("1")});
}

TEST(Mips, OfAnImageAreSharedByItsClones) {
  TestSketch sketch(top + R"(var input: Texture;
    @export fn makes() { input.mips(); }
    @export fn fails(){ shade (p in input, blend: .add) { return vec4f(); } input[vec2i(9)] = vec4f(); }
    @export fn draws() { input.mips(); shade (p) { return input.sample(p.uv); } }
    @export fn shows() { top(input); }
    @export fn changes() { shade (p in input, blend: .add) { return vec4f(); } top(input); })");
  const Ref original = must(sketch.executor->make_texture(
      "image", {2, 1}, TextureFormat::r8unorm,
      std::make_shared<const std::vector<std::byte>>(std::vector{std::byte{255}, std::byte{0}})));
  sketch.executor->heap().pin(original);
  const auto passes_for_a_clone = [&] {
    sketch.set_input(must(sketch.executor->clone_texture(original)));
    sketch.frame("draws");
    return sketch.executor->counts().passes;
  };
  EXPECT_EQ(passes_for_a_clone(), 3);
  EXPECT_EQ(passes_for_a_clone(), 1);
  EXPECT_EQ(error_id(sketch.try_frame("fails")), "index-out-of-range");
  EXPECT_EQ(sketch.frame("shows"), Lines{thrice("0.5")});
  EXPECT_EQ(sketch.frame("changes"), Lines{thrice("1")});
  sketch.set_input(original);
  EXPECT_EQ(sketch.frame("shows"), Lines{thrice("1")});
}

TEST(Mips, OfTheCanvasEndWithAResize) {
  TestSketch sketch(top + R"(
    fn frame() { top(canvas); canvas.clear(); canvas[vec2i(0)] = vec4f(16); canvas.mips(); top(canvas); })");
  EXPECT_EQ(sketch.frame(), (Lines{thrice("0"), thrice("1")}));
  sketch.size = {2, 2};
  EXPECT_EQ(sketch.frame(), (Lines{thrice("16"), thrice("4")}));
}

TEST(Mips, AllocateNothingInASteadyFrame) {
  for (const bool on_vm : {false, true}) {
    SketchOptions options = on_null;
    options.kernels_on_vm = on_vm;
    TestSketch sketch(R"(
      var flat = texture(9, 5); var volume = texture(5, 5, 5, .r8unorm); var sky = cube_texture(4);
      var seen = vec4f();
      fn frame() {
        feedback (p in flat) { return flat.sample(p.uv, level: 1); }
        flat.mips();
        sky.clear();
        sky[vec3i(1)] = seen;
        sky.mips();
        parallel for (p in volume) { volume[p.xyz] = volume.sample(p.uvw, level: 1) + sky.sample(p.pos, level: 2); }
        volume.mips();
        seen = flat.sample(vec2f(), level: 2) + volume.sample(vec3f(), level: 1);
      })",
                      options);
    const auto run = [&] {
      for (int i = 0; i < 20; ++i) sketch.frame();
    };
    run();
    EXPECT_EQ(count_allocations(run), 0) << on_vm;
  }
}

}  // namespace
}  // namespace limn::test
