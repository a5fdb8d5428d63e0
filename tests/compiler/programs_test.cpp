// Named programs: their blueprints, their linking, and redefinitions.

#include <gmock/gmock.h>

#include "compiler/mistakes.hpp"
#include "support/results.hpp"

namespace limn::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using Strings = std::vector<std::string>;

const std::string solid = R"(
  @uniform(frame) var view_projection: mat4x4f;
  @uniform(material) var unused = 1.0;
  @uniform(material) var gain = 2.0;
  @uniform(material) var tint = vec4f(1);
  fn color() -> vec4f { return tint * gain; }
  @vertex fn place(@location(0) position: vec3f) -> @builtin(position) vec4f { return view_projection * vec4f(position, 1); }
  @fragment fn flat_color() -> @location(0) vec4f { return color(); }
  program solid { vertex: place, fragment: flat_color })";

Result<Blueprint> link(const std::string& source, const CompileOptions& options = {}, const Files& others = {}) {
  const Compilation compilation = compile(source, others, options);
  if (!compilation.shaders) throw std::runtime_error(to_string(compilation.diagnostics.front()));
  return compilation.shaders->link(compilation.shaders->programs().front().name, {});
}

CompileOptions adding(const Strings& texts) {
  CompileOptions options;
  for (const std::string& text : texts) options.additions.push_back({"typed", text});
  return options;
}

Strings slots(const Blueprint& blueprint) {
  Strings all;
  for (const Slot& each : blueprint.program->slots) {
    all.push_back(std::to_string(each.group) + "." + std::to_string(each.binding) + " " + each.name);
  }
  return all;
}

TEST(Programs, AGroupHoldsWhatIsUsedInTheOrderOfDeclaration) {
  const Blueprint blueprint = must(link(solid));
  EXPECT_THAT(slots(blueprint), ElementsAre("0.0 frame", "1.0 material"));
  const Slot& material = blueprint.program->slots[1];
  EXPECT_EQ(material.stages, stage_bit(ShaderStage::fragment));
  EXPECT_THAT(material.block.fields, ElementsAre(FieldsAre("gain", "f32", UniformOrigin::declared, 0, 4, 0, 1, 0),
                                                 FieldsAre("tint", "vec4f", UniformOrigin::declared, 16, 16, 1, 4, 0)));
  std::array<float, 8> packed{};
  pack(material.block, material.defaults.data(), reinterpret_cast<std::byte*>(packed.data()));
  EXPECT_THAT(packed, ElementsAre(2, 0, 0, 0, 1, 1, 1, 1));
}

TEST(Programs, TexturesFollowTheBlockWithTheirSamplers) {
  const Blueprint blueprint = must(link(R"(
    @uniform(draw) var paint: Texture;
    @uniform(draw) var depths: texture_depth_2d;
    @uniform(draw) var nearer: sampler_comparison;
    @fragment fn f() -> @location(0) vec4f {
      return textureSampleCompare(depths, nearer, vec2f(), 0.5) * paint.sample(vec2f(), wrap: .repeat);
    }
    program p { fragment: f })"));
  EXPECT_THAT(slots(blueprint), ElementsAre("2.1 paint", "2.2 paint.sampler", "2.3 depths", "2.4 nearer"));
  EXPECT_EQ(blueprint.program->slots[1].settings->wrap, Wrap::repeat);
  EXPECT_EQ(blueprint.program->slots[2].sample_type, SampleType::depth);
  EXPECT_EQ(blueprint.program->slots[3].kind, SlotKind::comparison_sampler);
}

TEST(Programs, APlainUniformBufferKeepsWgslsLayout) {
  const Blueprint blueprint = must(link(R"(
    struct Block { a: f32, @align(32) b: mat2x2f, @size(20) c: vec3f, d: array<f32, 2> }
    @group(3) @binding(7) var<uniform> block: Block;
    @fragment fn f() -> @location(0) f32 { return block.a; }
    program p { fragment: f })"));
  EXPECT_THAT(slots(blueprint), ElementsAre("3.7 block"));
  const UniformBlock& block = blueprint.program->slots[0].block;
  EXPECT_THAT(block.plan, ElementsAre(FieldsAre(0, 0, 1), FieldsAre(1, 8, 7), FieldsAre(8, 17, 2)));
  EXPECT_EQ(block.size, 96);
}

TEST(Programs, ABuffersShapeCoversTheMembersOfItsStructs) {
  for (const char* variable :
       {"@uniform(draw) var all: array<L, 2>;", "@group(0) @binding(0) var<storage> all: array<L>;"}) {
    const auto shape = [&](const std::string& members) {
      return must(link("struct L { " + members + " } " + variable +
                       "@fragment fn f() -> @location(0) f32 { return f32(all[0].a); } program p { fragment: f }"))
          .program->slots.at(0)
          .shape;
    };
    EXPECT_EQ(shape("a: f32, b: f32"), shape("a: f32,  b: f32"));
    EXPECT_NE(shape("a: f32, b: f32"), shape("b: f32, a: f32"));
    EXPECT_NE(shape("a: f32, b: f32"), shape("a: u32, b: f32"));
  }
}

TEST(Programs, WideInputsAreFetchedAsWords) {
  const Blueprint blueprint = must(link(R"(
    @vertex fn f(@location(0) a: f64, @location(4) b: vec3<f64>, @location(1) z: complex, @location(2) p: pair3)
        -> @builtin(position) vec4f { return vec4f(f32(a + b.z), z.im, p.low.xy); }
    program p { vertex: f })"));
  using enum VertexFormat;
  EXPECT_THAT(blueprint.program->inputs, ElementsAre(FieldsAre("a", "f64", 0, ElementsAre(uint32x2)),
                                                     FieldsAre("z", "complex", 1, ElementsAre(float32x2)),
                                                     FieldsAre("p", "pair3", 2, ElementsAre(float32x4, float32x2)),
                                                     FieldsAre("b", "vec3<f64>", 4, ElementsAre(uint32x4, uint32x2))));
  EXPECT_TRUE(blueprint.features.has(ShaderFeature::f64));
}

const std::string patches = R"(
  struct Point { @location(0) at: vec2f }
  struct Levels { @builtin(tess_outer) outer: vec4f, @builtin(tess_inner) inner: vec2f, @location(1) height: f32 }
  struct Corner { @builtin(position) at: vec4f }
  struct Emitted { @builtin(position) at: vec4f, @builtin(cut) cut: bool }
  @vertex fn place(@location(0) at: vec2f) -> Point { return Point(at); }
  @tess_control fn refine(patch: array<Point, 4>) -> Levels { return Levels(vec4f(4), vec2f(4), patch[0].at.x); }
  @tess_eval(quads, fractional_odd)
  fn bend(patch: array<Point, 4>, @location(1) height: f32, @builtin(tess_coord) uv: vec3f) -> Corner {
    return Corner(vec4f(mix(patch[0].at, patch[3].at, uv.xy), height, 1));
  }
  @geometry(line_strip) fn outline(corners: array<Corner, 3>) -> array<Emitted, 2> {
    return [Emitted(corners[0].at, false), Emitted(corners[1].at, corners[1].at.x < 0)];
  })";

TEST(Programs, TessellationAndGeometryStagesLink) {
  const Blueprint blueprint =
      must(link(patches + "program p { geometry: outline, vertex: place, tess_eval: bend, tess_control: refine }"));
  EXPECT_THAT(blueprint.code.entry_points,
              ElementsAre(Field(&EntryPoint::name, "place"), Field(&EntryPoint::name, "refine"),
                          Field(&EntryPoint::name, "bend"), Field(&EntryPoint::name, "outline")));
  EXPECT_EQ(blueprint.program->patch_size, 4);
  EXPECT_TRUE(blueprint.features.has(ShaderFeature::tessellation) && blueprint.features.has(ShaderFeature::geometry));
}

TEST(Programs, StagesThatDoNotFitCompileButDoNotLink) {
  for (const char* taken :
       {"@location(1) a: vec2f", "@location(0) a: vec3f", "@location(0) @interpolate(flat) a: vec2f"}) {
    EXPECT_EQ(error_id(link("struct Out { @builtin(position) at: vec4f, @location(0) uv: vec2f }"
                            "@vertex fn v() -> Out { return Out(); } program p { vertex: v, fragment: f }"
                            "@fragment fn f(" +
                            std::string(taken) + ") {}")),
              "stage-mismatch");
  }
  EXPECT_EQ(error_id(link(patches + "program p { vertex: place, tess_control: refine }")), "stage-mismatch");
  EXPECT_EQ(error_id(link(patches + "@fragment fn f() {} program p { vertex: place, fragment: f }")), "missing-output");
  expect_each({{"wrong-stage", "program p { ^vertex: f }"}, {"not-an-entry-point", "program p { vertex: ^sin }"}},
              "@fragment fn f() {} ");
}

TEST(Programs, StagesMayComeFromModulesAndShareAName) {
  const Blueprint blueprint =
      must(link("program p { vertex: package::a::main, fragment: package::b::main }", {},
                {{"a.wgsl", "@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }"},
                 {"b.wgsl", "@fragment fn main() {}"}}));
  EXPECT_NE(blueprint.code.entry_points.at(0).name, blueprint.code.entry_points.at(1).name);
}

TEST(Programs, TheHashFollowsOnlyWhatAProgramReaches) {
  const uint64_t before = must(link(solid)).hash;
  EXPECT_EQ(must(link("fn other() {}\n" + solid + "fn frame() { print(color()); }")).hash, before);
  EXPECT_EQ(must(link(solid, adding({"fn color() -> vec4f { return tint * gain; }"}))).hash, before);
  EXPECT_EQ(must(link(solid, adding({"@uniform(material) var gain = 2.0;"}))).hash, before);
  EXPECT_NE(must(link(solid, adding({"fn color() -> vec4f { return tint + gain; }"}))).hash, before);
  EXPECT_NE(must(link(solid, adding({"@uniform(material) var tint = vec4f(0);"}))).hash, before);
}

TEST(Programs, OverridesTakeTheirValuesByNameOrId) {
  const std::string source = R"(
    @id(7) override width: u32;
    override height = width * 2;
    override idle: f32;
    var<workgroup> tile: array<f32, width * height>;
    @compute @workgroup_size(width, height) fn f() { tile[0] = 1; }
    program p { compute: f })";
  EXPECT_THAT(must(link(source)).program->unset_overrides, ElementsAre("width"));
  for (const char* key : {"width", "7"}) {
    const ProgramInterface program = *must(link(source, {.overrides = {{key, 4}}})).program;
    EXPECT_THAT(program.workgroup, ElementsAre(4, 8, 1));
    EXPECT_EQ(program.workgroup_bytes, 128);
    EXPECT_TRUE(program.unset_overrides.empty());
  }
  EXPECT_EQ(compile(source, {}, {.overrides = {{"width", 0.5}}}).diagnostics.at(0).id, "bad-override");
  EXPECT_EQ(compile(source, {}, {.overrides = {{"widht", 1}}}).diagnostics.at(0).id, "unknown-override");
}

TEST(Additions, ReplaceByNameAndKeepAVariablesPlace) {
  const Compilation compilation =
      compile("var a = 1; var b = a;", {},
              adding({"fn f() {}", "var c = b;", "var d = c;", "var a = 2; fn f() {}", "var c = 3;"}));
  EXPECT_THAT(compilation.program->variables, ElementsAre(Field(&Variable::name, "a"), Field(&Variable::name, "b"),
                                                          Field(&Variable::name, "c"), Field(&Variable::name, "d")));
  EXPECT_THAT(compilation.additions_in_force, ElementsAre(false, true, true, true, true));
}

TEST(Additions, ShowErrorsInTheirOwnText) {
  const Place place = compile(solid, {}, adding({"fn color() -> vec4f { return nothing; }"})).diagnostics.at(0).place;
  EXPECT_THAT(place, FieldsAre("typed", 1, 30, 7, testing::_));
}

TEST(Hooks, OneThatTakesParametersGetsAWarning) {
  EXPECT_THAT(compile("fn frame(t: f32) {}").diagnostics, ElementsAre(Field(&Diagnostic::id, "not-a-hook")));
  EXPECT_TRUE(compile("fn frame(t: f32) {} fn frame() {}").diagnostics.empty());
}

}  // namespace
}  // namespace limn::test
