#include "sites/kernels.hpp"

namespace limn::test {
namespace {

const std::string forms = R"(
  fn each_form(format: Format = .rgba16float) {
    check(texture(5, 3, 7, format)); check(array_texture(5, 3, 7, format)); check(cube_texture(5, format));
  }
  fn position<T>(t: T, i: i32) -> vec3i { let s = t.size; return vec3i(i % s.x, i / s.x % s.y, i / s.x / s.y); }
  fn texels<T>(t: T) -> i32 { return t.size.x * t.size.y * t.size.z; })";

TEST(LayeredTextures, AreWrittenByKernelsAndReadEverywhere) {
  expect_prints(forms + R"(
    fn check<T>(t: T) {
      parallel for (p in t) { t[p.xyz] = vec4f(p.pos, p.uvw.z * f32(t.size.z)); }
      let n = texels(t);
      let drawn = texture(n + 1, 1);
      let computed = buffer<vec4f>(n + 1);
      shade (p in drawn) { return t[position(t, p.xy.x)]; }
      parallel for (i in 0..n + 1) { computed[i] = t[position(t, i)]; }
      gpu.sync();
      var wrong = 0;
      for (i in 0..n) {
        let want = vec3f(position(t, i)).xyzz + 0.5;
        let seen = t[position(t, i)];
        wrong += i32(distance(seen, want) > 0.01 || any(drawn[vec2i(i, 0)] != seen) || any(computed[i] != seen));
      }
      print(t.size, wrong, drawn[vec2i(n, 0)], computed[n]);
    }
    fn frame() { each_form(); })",
                {"(5, 3, 7) 0 (0, 0, 0, 0) (0, 0, 0, 0)", "(5, 3, 7) 0 (0, 0, 0, 0) (0, 0, 0, 0)",
                 "(5, 5, 6) 0 (0, 0, 0, 0) (0, 0, 0, 0)"});
}

TEST(LayeredTextures, KeepGenerationsInAnyFormat) {
  expect_prints(forms + R"(
    fn check<T>(t: T) {
      t.clear(vec4f(0.2));
      t[vec3i(1, 2, 3)] = vec4f(0.4);
      parallel for (p in t) { if (p.layer != 0) { t[p.xyz] = t[p.xyz - vec3i(0, 0, 1)]; t[p.xyz] += vec4f(0.2); } }
      parallel for (i in 0..2) { t[vec3i(1, 2, 5 + 10 * i)] = vec4f(1); }
      gpu.sync();
      var line = "";
      for (z in 0..6) { line = "{line}{round(t[vec3i(1, 2, z)].x * 5)}"; }
      print(line);
    }
    fn frame() { each_form(); each_form(.r8unorm); each_form(.rgba8unorm_srgb); })",
                Lines(9, "122235"));
}

TEST(LayeredTextures, ShowAnInvocationItsOwnWrites) {
  expect_prints(forms + R"(
    fn check<T>(t: T) {
      for (i in 0..2) {
        parallel for (p in t) { if (p.xy.x == 0) { continue; } t[p.xyz] += vec4f(1); t[p.xyz] *= t.load(p.xyz) + 1; }
      }
      gpu.sync();
      print(t[vec3i(0, 1, 5)].x, t[vec3i(1, 1, 5)].x);
    }
    fn frame() { each_form(); })",
                Lines(3, "0 12"));
}

TEST(LayeredTextures, TakeTheCpusWritesAcrossLayers) {
  expect_prints(forms + R"(
    fn check<T>(t: T) {
      for (i in 5..texels(t)) { t[position(t, i)] = vec3f(f32(i)); }
      let total = atomics<i32>(1);
      parallel for (p in t) { total.add(0, i32(t[p.xyz].x) * (p.layer + 1)); }
      var want = 0;
      for (i in 5..texels(t)) { want += i * (position(t, i).z + 1); }
      gpu.sync();
      print(total[0] == want, t[vec3i(0)], t[vec3i(0, 1, 0)]);
    }
    fn frame() { each_form(.r32float); })",
                Lines(3, "true (0, 0, 0, 1) (5, 0, 0, 1)"));
}

TEST(LayeredTextures, TakeALayerFromAKernelOverAPicture) {
  expect_prints(R"(
    fn frame() {
      let flat = texture(2, 2);
      let layers = array_texture(2, 2, 3);
      parallel for (p in flat) { layers[vec3i(p.xy, 0)] = vec4f(7); flat[p.xy] = layers[vec3i(p.xy, 0)] + 1; }
      gpu.sync();
      print(flat[vec2i(1)].x, layers[vec3i(1, 1, 0)].x, layers[vec3i(1, 1, 1)].x);
    })",
                {"1 7 0"});
}

TEST(LayeredTextures, LoadBringsAPositionInside) {
  expect_prints(R"(
    var volume = texture(2, 2, 2); var layers = array_texture(2, 2, 2); var sky = cube_texture(2);
    fn probe(i: i32) -> vec3f {
      if (i == 0) { return volume.load(vec3i(-1, 2, 5)).xyz; }
      if (i == 1) { return volume.load(vec3i(-1, 2, 4), wrap: .repeat).xyz; }
      if (i == 2) { return layers.load(vec3i(-1, 2, 4), wrap: .repeat).xyz; }
      return sky.load(vec3i(2, 1, 4)).xyz;
    }
    fn fill<T>(t: T) { parallel for (p in t) { t[p.xyz] = vec3f(p.xyz); } }
    fn frame() {
      fill(volume); fill(layers); fill(sky);
      let drawn = texture(4, 1);
      shade (p in drawn) { return probe(p.xy.x); }
      gpu.sync();
      for (i in 0..4) { print(probe(i), all(drawn[vec2i(i, 0)].xyz == probe(i))); }
    })",
                {"(0, 1, 1) true", "(1, 0, 0) true", "(1, 0, 1) true", "(0, 1, 0) true"});
}

TEST(LayeredTextures, ACubeGivesBackTheDirectionsThatWroteIt) {
  expect_prints(R"(
    fn towards(xy: vec2i) -> vec3f { var r = random(xy.x); return r.on_sphere(); }
    fn frame() {
      let sky = cube_texture(16);
      parallel for (p in sky) { sky[p.xyz] = vec4f(p.direction, f32(p.face)); }
      let seen = texture(200, 1);
      shade (p in seen) { return sky.sample(3 * towards(p.xy)); }
      gpu.sync();
      var worst = 0.0;
      for (x in 0..200) { worst = max(worst, distance(seen[vec2i(x, 0)].xyz, towards(vec2i(x, 0)))); }
      print(worst < 0.02, sky.sample(vec3f(0, -1, 0)).w);
    })",
                {"true 3"});
}

TEST(LayeredTextures, GoToADispatch) {
  if (!gpu_has_compute()) GTEST_SKIP();
  expect_prints(R"(
    @group(0) @binding(0) var cells: texture_3d<f32>;
    @group(0) @binding(1) var faces: texture_storage_2d_array<rgba16float, write>;
    @group(0) @binding(2) var sky: texture_cube<f32>;
    @group(0) @binding(3) var blend: sampler;
    @compute @workgroup_size(1) fn paint(@builtin(global_invocation_id) id: vec3u) {
      textureStore(faces, id.xy, id.z, textureLoad(cells, vec3u(0), 1) + f32(id.z));
    }
    @compute @workgroup_size(1) fn look(result: Texture3d) {
      result[vec3i(1)] = textureSampleLevel(sky, blend, vec3f(0, 0, -1), 0);
    }
    fn frame() {
      let volume = texture(2, 2, 2);
      let box = cube_texture(1);
      volume[vec3i(0)] = vec4f(8);
      volume.mips();
      dispatch(paint, groups: vec3i(1, 1, 6), cells: volume, faces: box);
      dispatch(look, groups: 1, sky: box, blend: Sampler(), result: volume);
      gpu.sync();
      print(volume[vec3i(1)].x);
    })",
                {"6"});
}

TEST(LayeredTextures, RefuseWhatCannotBe) {
  const auto error_of = [](const std::string& code) {
    const Result<> ran = TestSketch("fn frame() { " + code + " }", on_null).try_frame();
    return ran ? "" : std::to_string(ran.error().place.line) + " " + ran.error().message;
  };
  using testing::HasSubstr;
  EXPECT_THAT(error_of("_ = texture(4, 0, 4);"), HasSubstr("1 a 3D texture cannot be 4x0x4"));
  EXPECT_THAT(error_of("_ = cube_texture(-1);"), HasSubstr("at least 1"));
  EXPECT_THAT(error_of("_ = texture(4, 4, 2049);"), HasSubstr("4x4x2049; this device's limit is 2048 a side"));
  EXPECT_THAT(error_of("_ = array_texture(4, 4, 257);"), HasSubstr("4x4x257; this device's limit is 256 layers"));
  EXPECT_THAT(error_of("_ = cube_texture(9000);"), HasSubstr("9000x9000x6; this device's limit is 8192 a side"));
  EXPECT_THAT(error_of("_ = texture(vec3i(1024));"),
              HasSubstr("1073741824 bytes, and in `rgba16float` this takes 8589934592"));
  EXPECT_THAT(error_of("_ = cube_texture(2)[vec3i(0, 0, 6)];"),
              HasSubstr("(0, 0, 6) is outside the texture, which is 2x2x6"));
  EXPECT_THAT(error_of("let t = texture(2, 2, 2); t[vec3i(0, 2, 0)] = vec4f();"), HasSubstr("(0, 2, 0) is outside"));
  EXPECT_THAT(error_of("var t: Texture3d; t.mips();"), HasSubstr("never given a value"));
}

}  // namespace
}  // namespace limn::test
