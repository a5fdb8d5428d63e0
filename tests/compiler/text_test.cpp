#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "compiler/back/glsl_module.hpp"
#include "compiler/harness.hpp"
#include "support/results.hpp"

namespace limn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr CodeTargets wgsl{.spirv = false, .wgsl = true};
constexpr CodeTargets glsl{.spirv = false, .glsl = true};

/// Links all the entry points of the source.
Result<Blueprint> link(const std::string& source, CodeTargets targets) {
  const Compilation compilation = compile(source);
  if (!compilation.shaders) throw std::runtime_error(to_string(compilation.diagnostics.at(0)));
  std::vector<std::string> names;
  for (const Shaders::Entry& each : compilation.shaders->entry_points()) names.push_back(each.name);
  return compilation.shaders->link(names, targets);
}

std::string wgsl_of(const std::string& source) { return must(link(source, wgsl)).code.wgsl; }
std::string glsl_of(const std::string& source) { return must(link(source, glsl)).code.glsl.back(); }

/// A fragment stage that has `x: f32` and `n: i32`, which come out as `p0` and `p1`.
std::string fragment(const std::string& declarations, const std::string& body) {
  return declarations + "\n@fragment fn paint(@location(0) x: f32, @location(1) @interpolate(flat, either) n: i32)" +
         " -> @location(0) f32 {\n" + body + " }";
}

const std::string lit_program = R"(
  struct Light { direction: vec3f, power: f32 }
  @group(1) @binding(2) var<uniform> light: Light;
  @group(0) @binding(0) var albedo: texture_2d<f32>;
  @group(0) @binding(1) var smooth_sampler: sampler;
  struct Between { @builtin(position) clip: vec4f, @location(3) normal: vec3f }

  fn lambert(normal: vec3f) -> f32 { return light.power * max(dot(normal, -light.direction), 0); }

  @vertex fn place(@location(0) position: vec3f, @builtin(instance_index) copy: u32) -> Between {
    return Between(vec4f(position + f32(copy), 1), normalize(position));
  }
  @fragment fn paint(@location(3) normal: vec3f) -> @location(0) vec4f {
    var sum = vec4f();
    for (var i = 0; i < 3; i++) { sum += textureSample(albedo, smooth_sampler, normal.xy * f32(i)); }
    if (sum.a < 0.5) { discard; }
    return sum * lambert(normal);
  })";

TEST(Wgsl, ReadsLikeItsSource) {
  EXPECT_EQ(wgsl_of(lit_program), R"(diagnostic(off, derivative_uniformity);

struct Light {
  direction: vec3f,
  power: f32,
}

struct VertexOutput {
  @builtin(position) clip: vec4f,
  @location(3) normal: vec3f,
}

struct Between {
  clip: vec4f,
  normal: vec3f,
}

struct FragmentOutput {
  @location(0) location0: vec4f,
}

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;
@group(1) @binding(2) var<uniform> light: Light;

fn place_1(p0: vec3f, p1: u32) -> Between {
  return Between(vec4f(p0 + f32(p1), 1.0f), normalize(p0));
}

@vertex
fn place(
  @location(0) position: vec3f,
  @builtin(instance_index) copy: u32,
) -> VertexOutput {
  var output: VertexOutput;
  let t1 = place_1(position, copy);
  output.clip = t1.clip;
  output.normal = t1.normal;
  return output;
}

fn lambert(p0: vec3f) -> f32 {
  return light.power * max(dot(p0, -light.direction), 0.0f);
}

fn paint_1(p0: vec3f) -> vec4f {
  var v1 = vec4f();
  for (var v2 = 0i; v2 < 3i; v2 += 1i) {
    let t3 = textureSample(albedo, smooth_sampler, p0.xy * f32(v2));
    v1 += t3;
  }
  if (v1.w < 0.5f) {
    discard;
  }
  return v1 * lambert(p0);
}

@fragment
fn paint(@location(3) normal: vec3f) -> FragmentOutput {
  var output: FragmentOutput;
  let t1 = paint_1(normal);
  output.location0 = t1;
  return output;
}
)");
}

TEST(Glsl, ReadsLikeItsSourceAndFollowsTheConvention) {
  const std::vector<std::string> texts = must(link(lit_program, glsl)).code.glsl;
  EXPECT_EQ(texts.at(0), R"(#version 300 es
precision highp float;
precision highp int;

struct Between {
  vec4 clip;
  vec3 normal;
};

layout(location = 0) in vec3 position;
uniform uint limn_first_instance;
out vec3 limn_varying_3;

Between place(vec3 p0, uint p1) {
  return Between(vec4(p0 + float(p1), 1.0), normalize(p0));
}

void vertex_stage() {
  Between t1 = place(position, (uint(gl_InstanceID) + limn_first_instance));
  gl_Position = t1.clip;
  limn_varying_3 = t1.normal;
}

void main() {
  vertex_stage();
  gl_PointSize = 1.0;
  gl_Position.y = -gl_Position.y;
#ifndef LIMN_CLIP_CONTROL
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
#endif
}
)");
  EXPECT_EQ(texts.at(1), R"(#version 300 es
precision highp float;
precision highp int;

struct Light {
  vec3 direction;
  float power;
};

in vec3 limn_varying_3;
layout(location = 0) out vec4 color0;
uniform highp sampler2D limn_texture_0_0_0_1;  // albedo
bool limn_discarded = false;
layout(std140) uniform limn_block_1_2 { Light light; };

float lambert(vec3 p0) {
  return light.power * max(dot(p0, -light.direction), 0.0);
}

vec4 paint(vec3 p0) {
  vec4 v1 = vec4(0.0);
  for (int v2 = 0; v2 < 3; v2 += 1) {
    vec4 t3 = texture(limn_texture_0_0_0_1, p0.xy * float(v2));
    v1 += t3;
  }
  if (v1.w < 0.5) {
    limn_discarded = true;
  }
  return v1 * lambert(p0);
}

void fragment_stage() {
  vec4 t1 = paint(limn_varying_3);
  color0 = t1;
}

void main() {
  fragment_stage();
  if (limn_discarded) discard;
}
)");
}

TEST(Text, DependsOnlyOnTheShader) {
  const std::string site = "shade (p) { const steps = [1.0, 2.0]; return vec4f(wave(Cell(steps[p.xy.x]))); }";
  const std::string shared = "struct Cell { k: f32 } fn wave(c: Cell) -> f32 { return sin(c.k); }";
  const auto last_of = [](const std::string& source) {
    return compile(source, {}, {.targets = {true, true, true}}).program->blueprints.back();
  };
  const Blueprint alone = last_of(shared + "fn frame() {" + site + "}");
  const Blueprint among_others =
      last_of("struct Other { a: array<i32, 3> } var other = Other();\n" + shared +
              "fn frame() { shade (p) { return vec4f(wave(Cell(f32(other.a[1])))); }" + site + "}");
  EXPECT_EQ(alone.code.wgsl, among_others.code.wgsl);
  EXPECT_EQ(alone.code.glsl, among_others.code.glsl);
  EXPECT_EQ(alone.hash, among_others.hash);
}

TEST(Text, AValueIsNotInlinedPastAWriteThatItCouldSee) {
  const std::string bump = "var<private> g: f32; fn bump() -> f32 { g += 1; return g; } fn peek() -> f32 { return g; }";
  EXPECT_THAT(wgsl_of(fragment(bump, "return g * bump();")),
              HasSubstr("let t1 = g;\n  let t2 = bump();\n  return t1 * t2;"));
  EXPECT_THAT(wgsl_of(fragment(bump, "let old = peek(); g = x; return old + peek();")),
              HasSubstr("let t1 = peek();\n  g = p0;\n  return t1 + peek();"));
  EXPECT_THAT(wgsl_of(fragment("", "var a = x; let old = a; for (i in 0..n) { a += old; } return a;")),
              AllOf(HasSubstr("let t2 = v1;"), HasSubstr("v1 += t2;")));
}

TEST(Text, ConditionsStayOnOneLine) {
  EXPECT_THAT(wgsl_of(fragment("", "if (n < 1 && x > 2 && (n == -3 || x < 4)) { return 1; } return 0;")),
              HasSubstr("if (p1 < 1i && p0 > 2.0f && (p1 == -3i || p0 < 4.0f)) {"));
}

TEST(Glsl, ADerivativeStaysOutOfAnOperandThatMayBeSkipped) {
  EXPECT_THAT(glsl_of(fragment("", "return select(0.0, dpdx(x), n > 0);")),
              HasSubstr("float t1 = dFdx(p0);\n  return p1 > 0 ? t1 : 0.0;"));
}

TEST(Glsl, DiscardIsImmediateWithoutDerivatives) {
  EXPECT_THAT(glsl_of(fragment("", "if (x < 0) { discard; } return x;")),
              AllOf(HasSubstr("    discard;"), Not(HasSubstr("limn_discarded"))));
}

TEST(Wgsl, AComparisonIsNeverTakenForATemplateList) {
  EXPECT_THAT(
      wgsl_of(fragment("fn both(a: bool, b: bool) -> f32 { return f32(a & b); }", "return both((n < 1), x > 2);")),
      HasSubstr("both((p1 < 1i), p0 > 2.0f)"));
}

// The judges say whether these are valid.
TEST(Wgsl, WhatHasAMeaningAtRunTimeIsNoConstExpression) {
  const std::string text = wgsl_of(fragment("", R"(
    let zero = 0; let wide = 40u; let most = 2147483647; let huge = 3e38; let pair = vec2(0, 9); let far = 9;
    var a = array(1, 2, 3);
    let k = n / zero + n % pair.x + (n << wide) + (most + most) + a[far] + a[pair.y] + a[-far] + clamp(n, far, zero);
    return f32(k) + huge * huge + sqrt(-huge) + smoothstep(huge, huge, x) + normalize(vec2f(pair.xx)).x;)"));
  EXPECT_THAT(text, AllOf(Not(HasSubstr("/ 0i")), Not(HasSubstr("<< 40u")), Not(HasSubstr("[9"))));
}

TEST(Text, NamesThatALanguageKeepsAreChanged) {
  const std::string source = R"(
    struct mat3 { filter: f32, length: f32, min: f32, a__b: f32, gl_x: f32, größe: f32 }
    var<private> v1: mat3;
    var<private> output: f32;
    fn texture(x: f32) -> f32 { output += x; return v1.filter + v1.length + v1.min + v1.a__b + v1.gl_x + v1.größe; }
    fn limn_select(x: f32) -> f32 { return texture(x); }
    @fragment fn self(@location(0) x: f32) -> @location(0) f32 { return limn_select(x); })";
  EXPECT_THAT(wgsl_of(source), AllOf(HasSubstr("v1_1.filter_1 + v1_1.length + v1_1.min + v1_1.a_b + v1_1.gl_x"),
                                     HasSubstr("größe"), HasSubstr("fn texture("), HasSubstr("fn self_1(")));
  EXPECT_THAT(glsl_of(source), AllOf(HasSubstr("v1_1.filter_1 + v1_1.length_1 + v1_1.min + v1_1.a_b + v1_1.agl_x"),
                                     HasSubstr("float texture_1("), HasSubstr("alimn_select(")));
  EXPECT_EQ(must(link(source, {})).code.entry_points.at(0).name, "self_1");
}

TEST(Namer, NeverRepeatsItselfNorGivesWhatGlslForbids) {
  EXPECT_TRUE(rc::check([] {
    const auto piece = rc::gen::element<std::string>("_", "1", "v", "gl", "a", ".", "[", "]", "in", "é", "_1");
    back::Namer namer(back::glsl_vocabulary(), back::Namer::Scope::module);
    std::set<std::string> given;
    for (int i = 0; i < 50; ++i) {
      std::string wanted;
      for (int pieces = *rc::gen::resize(100, rc::gen::inRange(0, 4)); pieces > 0; --pieces) wanted += *piece;
      const std::string name = namer.claim(wanted);
      RC_ASSERT(given.insert(name).second);
      RC_ASSERT(testing::Value(name, testing::MatchesRegex("[A-Za-z_][A-Za-z0-9_]*")));
      RC_ASSERT(!testing::Value(name, testing::ContainsRegex("__|^gl_|^v[0-9]+$|^in$")));
    }
  }));
}

TEST(Text, FloatsReadBackExactlyThroughADouble) {
  const auto survives = [](float value) {
    const std::string source = fmt::format("@fragment fn f() -> @location(0) f32 {{ return {:a}f; }}", value);
    const std::string text = wgsl_of(source);
    const double read = std::stod(text.substr(text.find("return ") + 7));
    return static_cast<float>(read) == value && read <= std::numeric_limits<float>::max();
  };
  for (const float each :
       {std::numeric_limits<float>::max(), std::numeric_limits<float>::min(), 7.038531e-26F, 0.1F, 1e10F}) {
    EXPECT_TRUE(survives(each)) << each;
  }
  EXPECT_TRUE(rc::check([&] {
    const auto value = std::bit_cast<float>(*rc::gen::resize(100, rc::gen::arbitrary<uint32_t>()));
    RC_PRE(std::isnormal(value));
    RC_ASSERT(survives(value));
  }));
}

TEST(Glsl, HasEveryFormOfSampling) {
  const std::string text = glsl_of(fragment(R"(
    @group(0) @binding(0) var s: sampler;                   @group(0) @binding(1) var c: sampler_comparison;
    @group(1) @binding(0) var flat: texture_2d<f32>;        @group(1) @binding(1) var layers: texture_2d_array<f32>;
    @group(1) @binding(2) var cube: texture_cube<f32>;      @group(1) @binding(3) var volume: texture_3d<u32>;
    @group(2) @binding(0) var depth: texture_depth_2d;      @group(2) @binding(1) var depths: texture_depth_2d_array;
    @group(2) @binding(2) var around: texture_depth_cube;)",
                                            R"(
    let uv = vec2(x); let d = vec3(x); const by = vec2(1, -2);
    let color = textureSample(flat, s, uv, by) + textureSampleBias(layers, s, uv, n, x, by) +
                textureSampleLevel(cube, s, d, x) + textureSampleGrad(layers, s, uv, 1u, uv, uv, by) +
                textureSampleBaseClampToEdge(flat, s, uv) + textureLoad(layers, vec2u(uv), n, 1u) +
                vec4f(textureLoad(volume, vec3(n), n));
    let size = textureDimensions(layers, n).x + textureNumLayers(depths) + textureDimensions(volume).z;
    return color.x + f32(size) + textureSample(depth, s, uv) + textureSampleLevel(depths, s, uv, n, n) +
           textureLoad(depth, vec2(n), 0) + textureSampleCompare(depth, c, uv, x, by) +
           textureSampleCompare(depths, c, uv, n, x) + textureSampleCompare(around, c, d, x) +
           textureSampleCompareLevel(depth, c, uv, x, by) + textureSampleCompareLevel(depths, c, uv, n, x, by) +
           textureSampleCompareLevel(around, c, d, x);)"));
  EXPECT_THAT(text, AllOf(HasSubstr("sampler2D limn_texture_2_0;"), HasSubstr("sampler2D limn_texture_2_0_0_0;"),
                          HasSubstr("sampler2DShadow limn_texture_2_0_0_1;"), HasSubstr("usampler3D limn_texture_1_3;"),
                          HasSubstr("textureOffset(limn_texture_1_1_0_0, vec3(t1, p1), ivec2(1, -2), p0)")));
}

TEST(Glsl, InterpolatesLinearlyByUndoingThePerspective) {
  const std::vector<std::string> texts = must(link(R"(
    struct Between { @builtin(position) @invariant clip: vec4f, @location(0) @interpolate(linear, centroid) t: f32 }
    @vertex fn place(@location(0) clip: vec4f) -> Between { return Between(clip, 1); }
    @fragment fn paint(given: Between) -> @builtin(frag_depth) f32 { return given.t; })",
                                                   glsl))
                                             .code.glsl;
  EXPECT_THAT(texts[0], AllOf(HasSubstr("centroid out float limn_varying_0;"), HasSubstr("invariant gl_Position;"),
                              HasSubstr("limn_varying_0 *= gl_Position.w;")));
  EXPECT_THAT(texts[1], HasSubstr("(limn_varying_0 * gl_FragCoord.w)"));
}

TEST(Wgsl, HasComputeWithAllItsMemory) {
  const std::string text = wgsl_of(R"(
    enable f16;
    struct Tally { @align(32) total: atomic<u32>, @size(20) scale: vec2h, rest: array<i32> }
    struct Tight { halves: array<f16, 6> }
    @group(0) @binding(0) var<storage, read_write> tally: Tally;
    @group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
    @group(0) @binding(2) var<uniform> tight: Tight;
    var<workgroup> rounds: i32;
    fn add(to: ptr<storage, atomic<u32>, read_write>, n: u32) { atomicAdd(to, n); }
    @compute @workgroup_size(8, 2) fn run(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
      if (group.x > 0) { workgroupBarrier(); }
      _ = workgroupUniformLoad(&rounds);
      var swapped = atomicCompareExchangeWeak(&tally.total, 0, i);
      while (!swapped.exchanged) { swapped = atomicCompareExchangeWeak(&tally.total, swapped.old_value, i); }
      add(&tally.total, arrayLength(&tally.rest));
      tally.scale *= tight.halves[i] + 0.5h;
      textureStore(picture, vec2(i), vec4f(frexp(f32(tally.rest[i])).fract));
    })");
  EXPECT_THAT(text, AllOf(HasSubstr("enable f16;"), HasSubstr("@workgroup_size(8, 2, 1)"), HasSubstr("@size(20) scale"),
                          HasSubstr("atomicAdd(&tally.total, p0)"), HasSubstr("tight: array<vec4u, 1>")));
}

/// The line, and the capability that the message names.
std::string lack_of(const Diagnostic& error) {
  EXPECT_EQ(error.id, "target-lacks");
  const size_t quote = error.message.find('\'');
  return fmt::format("{} {}", error.place.line,
                     error.message.substr(quote + 1, error.message.find('\'', quote + 1) - quote - 1));
}

std::string lack_of(const std::string& source, CodeTargets targets) {
  const Result<Blueprint> linked = link(source, targets);
  return linked ? "nothing" : lack_of(linked.error());
}

TEST(TargetLacks, IsReportedByNameWhereItIsNeeded) {
  const auto with = [](const std::string& type, const std::string& value) {
    const std::string source =
        fragment("@group(0) @binding(0) var t: " + type + "; @group(0) @binding(1) var s: sampler;",
                 "return f32(" + value + ");");
    EXPECT_EQ(lack_of(source, wgsl), "nothing");
    return lack_of(source, glsl);
  };
  EXPECT_EQ(with("texture_1d<f32>", "textureLoad(t, n, 0).x"), "3 1d-textures");
  EXPECT_EQ(with("texture_cube_array<f32>", "textureNumLayers(t)"), "3 cube-array-textures");
  EXPECT_EQ(with("texture_multisampled_2d<f32>", "textureLoad(t, vec2(n), n).x"), "3 multisampled-textures");
  EXPECT_EQ(with("texture_storage_2d<r32float, read>", "textureLoad(t, vec2(n)).x"), "3 compute");
  EXPECT_EQ(with("texture_2d<f32>", "textureGather(0, t, s, vec2(x)).x"), "3 texture-gather");
  EXPECT_EQ(with("texture_2d<f32>", "textureNumLevels(t)"), "3 level-queries");
  EXPECT_EQ(with("texture_2d<f32>", "dpdxFine(x)"), "3 fine-derivatives");
  EXPECT_EQ(lack_of("\n@compute @workgroup_size(1) fn run() {}", glsl), "2 compute");
  EXPECT_EQ(lack_of("@fragment fn f(\n@builtin(sample_index) i: u32) {}", glsl), "2 sample-shading");
  EXPECT_EQ(lack_of("@fragment fn f(\n@location(0) @interpolate(flat) i: u32) {}", glsl), "2 first-vertex-flat");
  EXPECT_EQ(lack_of(fragment("enable f16;", "return f32(f16(x));"), glsl), "3 f16");
  EXPECT_EQ(lack_of(fragment("", "return f32(f64(x));"), wgsl), "3 f64");
}

TEST(TargetLacks, CountsTheStructsAroundNestedArrays) {
  const auto nested = [](int depth) {
    std::string type = "f32";
    for (int i = 0; i < depth; ++i) type = fmt::format("array<{}, 2>", type);
    return lack_of(fragment("var<private> a: " + type + ";", "a[n] = a[1]; return x;"), glsl);
  };
  EXPECT_EQ(nested(5), "nothing");
  EXPECT_EQ(nested(6), "3 deep-structs");
}

TEST(TargetLacks, CountsNestingAsTintDoes) {
  const auto chain = [](int arms) {
    std::string body;
    for (int i = 0; i < arms; ++i) body += fmt::format("if (n == {0} && x > 0) {{ return {0}; }} else ", i);
    return lack_of(fragment("", body + "{ return x; }"), wgsl);
  };
  EXPECT_EQ(chain(124), "nothing");
  EXPECT_EQ(chain(125), "3 deep-nesting");
}

TEST(TargetLacks, InASiteIsOneErrorForEachCapability) {
  const Compilation result =
      compile("fn frame() { shade (p) {\n let a = f32(f64(p.uv.x) + f64(p.uv.y));\n return vec4f(dpdyFine(a)); } }", {},
              {.targets = glsl});
  ASSERT_EQ(result.diagnostics.size(), 2);
  EXPECT_EQ(lack_of(result.diagnostics[0]), "2 f64");
  EXPECT_EQ(lack_of(result.diagnostics[1]), "3 fine-derivatives");
  EXPECT_EQ(result.program, nullptr);
}

}  // namespace
}  // namespace limn::test
