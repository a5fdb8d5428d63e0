#include <complex>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "live/rig.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

const std::string grouped = cover + R"(
@uniform(draw) var alpha = 1.0;
@uniform(material) var picture: texture_2d<f32>;
@uniform(material) var tint = vec3f(1, 0, 0);
@uniform(material) var lift = 0.0;
@uniform(material) var smooth: sampler;
@uniform(frame) var gain = 1.0;
@fragment fn textured() -> @location(0) vec4f {
  return vec4f(textureSample(picture, smooth, vec2f(1.25, 0.5)).rgb * tint * gain + lift, alpha);
}
@fragment fn tinted() -> @location(0) vec4f { return vec4f(tint * gain + lift, alpha); }
)";

Texture two_texels(const Rig& rig, Rgba left, Rgba right) {
  return must(rig.engine.texture({2, 1, TextureFormat::rgba8unorm}, std::array{left, right}));
}

TEST(Layouts, GroupsHaveFixedIndicesWithTheBlockFirst) {
  Rig rig(grouped, On::null);
  const Pipeline pipeline = rig.pipeline({"cover", "textured"});
  EXPECT_EQ(Group("frame").index(), 0);
  EXPECT_EQ(Group("material").index(), 1);
  EXPECT_EQ(Group("draw").index(), 2);
  EXPECT_EQ(must(pipeline.layout("frame")).entries()[0].fields[0].name, "gain");
  EXPECT_EQ(must(pipeline.layout(2)).entries()[0].fields[0].name, "alpha");
  EXPECT_EQ(error_id(pipeline.layout("mesh")), "unknown-group");

  const BindLayout material = must(must(rig.library.program({"cover", "textured"})).layout("material"));
  EXPECT_EQ(material, must(pipeline.layout("material")));
  EXPECT_EQ(material.index(), 1);
  using testing::_;
  using testing::FieldsAre;
  EXPECT_THAT(
      std::vector(material.entries().begin(), material.entries().end()),
      ElementsAre(FieldsAre("material", 0, SlotKind::uniform_buffer, 16,
                            ElementsAre(FieldsAre("tint", "vec3f", 0, 12), FieldsAre("lift", "f32", 12, 4))),
                  FieldsAre("picture", 1, SlotKind::texture, _, _), FieldsAre("smooth", 2, SlotKind::sampler, _, _)));
}

TEST(GpuUniforms, TheCallersValuesJoinTheShadersDefaults) {
  Rig rig(grouped);
  const Pipeline pipeline = rig.pipeline({"cover", "tinted"});
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_EQ(rig.color(pipeline, {{"tint", glm::vec3(0, 1, 0)}}), green);
  const BindGroup material = must(rig.engine.bind_group(pipeline.layout("material"), {{"lift", 0.2F}}));
  EXPECT_EQ(rig.color(pipeline, material), (Rgba{255, 51, 51, 255}));
  must(material.write({{"tint", std::array{0.0F, 0.0F, 0.2F}}}));
  EXPECT_EQ(rig.color(pipeline, material), (Rgba{51, 51, 102, 255}));
}

TEST(GpuUniforms, EachDrawSeesTheValuesOfItsOwnMoment) {
  Rig rig(grouped);
  const Pipeline pipeline = rig.pipeline({"cover", "tinted"});
  const BindGroup material = must(rig.engine.bind_group(pipeline.layout("material"), {{"tint", glm::vec3(0, 1, 0)}}));
  const std::vector<Rgba> picture = rig.picture([&](Pass& pass) {
    uint32_t next = 0;
    const auto dot = [&] {
      pass.scissor({next % 4, next / 4, 1, 1}).draw(3);
      ++next;
    };
    pass.use(pipeline).bind(material), dot();
    pass.set({{"lift", 1.0F}}), dot();
    pass.bind(material), dot();
    must(material.write({{"tint", glm::vec3(0, 0, 1)}})), dot();
    pass.bind(material), dot();
    pass.set({{"gain", 0.0F}}), dot();
    pass.use(pipeline), dot();
  });
  EXPECT_THAT(std::vector(picture.begin(), picture.begin() + 7),
              ElementsAre(green, white, green, green, blue, black, red));
}

TEST(GpuUniforms, LongRunsOfDrawsKeepWhatEachLeavesAlone) {
  const Rig rig(R"(
    @uniform(draw) var column: f32;
    @uniform(draw) var shown: vec3f;
    @vertex fn dot() -> @builtin(position) vec4f { return vec4f((column + 0.5) / 256 - 1, 0, 0, 1); }
    @fragment fn show() -> @location(0) vec4f { return vec4f(shown, column); })");
  const Pipeline pipeline =
      rig.pipeline({"dot", "show"}, {.colors = to_floats.colors, .topology = Topology::point_list});
  const BindGroup group = must(rig.engine.bind_group(pipeline.layout("draw"), {{"shown", glm::vec3(-1)}}));
  std::vector<Floats> expected;
  const auto draw = [&](Pass& pass) {
    pass.use(pipeline);
    glm::vec3 shown;
    for (int i = 0; i < 512; ++i) {
      const auto column = static_cast<float>(i);
      if (i % 50 == 40) shown = glm::vec3(-1), pass.bind(group);
      // So many blocks that no draw reads, that the arena is replaced on the way.
      for (int unread = 0; unread < 200; ++unread) pass.set({{"column", column}});
      if (i % 50 < 30)
        pass.set({{"column", column}, {"shown", shown = {i, i + 1, i + 2}}})
            .set({{"column", column}, {"shown", shown}});
      pass.draw(1);
      expected.push_back({shown.x, shown.y, shown.z, column});
    }
  };
  const std::vector<Floats> drawn = rig.floats(draw, 512);
  EXPECT_EQ(drawn, expected);
}

TEST(GpuUniforms, EveryKindOfValueArrivesExactly) {
  Rig rig(cover + R"(
    struct Light { on: bool, power: f32, place: vec3f }
    @uniform(draw) var flag: bool;
    @uniform(draw) var turn: mat3x3f;
    @uniform(draw) var row: array<f32, 5>;
    @uniform(draw) var count: u32;
    @uniform(draw) var cell: vec2i;
    @uniform(frame) var view: mat4x4f;
    @uniform(frame) var z: complex;
    @uniform(frame) var fine: pair2;
    @uniform(frame) var light: Light;
    @fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
      let i = i32(at.x);
      switch (i) {
        case 0: { return vec4f(f32(flag), turn[1].x, turn[2].z, row[i + 4]); }
        case 1: { return vec4f(f32(count), f32(cell.y), view[3].y, row[i]); }
        case 2: { return vec4f(z.re, z.im, f32(light.on) + light.power, light.place.z); }
        default: { return vec4f(fine.high, fine.low); }
      }
    })");
  const Pipeline pipeline = rig.pipeline({"cover", "show"}, to_floats);
  struct Light {
    uint32_t on;
    float power;
    glm::vec3 place;
  };
  glm::mat4 view(1);
  view[3].y = 7;
  const std::vector<Floats> shown = rig.floats(
      [&](Pass& pass) {
        pass.use(pipeline).set({{"flag", true},
                                {"turn", glm::mat3(1, 2, 3, 4, 5, 6, 7, 8, 9)},
                                {"row", std::vector{10.0F, 11.0F, 12.0F, 13.0F, 14.0F}},
                                {"count", 3},
                                {"cell", glm::ivec2(5, -6)},
                                {"view", view},
                                {"z", std::complex(0.5F, -2.0F)},
                                {"fine", glm::dvec2(1 + 0x1p-40, 2 + 0x1p-41)},
                                {"light", Raw("Light", Light{1, 20, {1, 2, 3}})}});
        pass.draw(3);
      },
      4);
  EXPECT_THAT(shown, ElementsAre(Floats{1, 4, 9, 14}, Floats{3, -6, 7, 11}, Floats{0.5, -2, 21, 3},
                                 Floats{1, 2, 0x1p-40F, 0x1p-41F}));
}

TEST(Uniforms, AWrongNameOrTypeIsAnErrorThatChangesNothing) {
  Rig rig(
      grouped +
          "@uniform(draw) var count: u32; @fragment fn counted() -> @location(0) vec4f { return vec4f(f32(count)); }",
      On::null);
  const auto error = [&](const char* fragment, Values values) {
    const Pipeline pipeline = rig.pipeline({"cover", fragment});
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).set(values).draw(3); }));
  };
  EXPECT_EQ(error("tinted", {{"tnit", glm::vec3(1)}}), "unknown-name");
  EXPECT_EQ(error("tinted", {{"count", 1}, {"picture", rig.window}}), "ok");
  EXPECT_EQ(error("tinted", {{"tint", glm::vec4(1)}}), "wrong-type");
  EXPECT_EQ(error("tinted", {{"gain", 1}}), "wrong-type");
  EXPECT_EQ(error("tinted", {{"gain", rig.window}}), "wrong-type");
  EXPECT_EQ(error("tinted", {{"tint", Raw("vec3i", glm::ivec3(1))}}), "wrong-type");
  EXPECT_EQ(error("counted", {{"count", -1}}), "wrong-type");
  EXPECT_EQ(error("textured", {{"picture", 1.0F}}), "wrong-type");
  EXPECT_EQ(error("textured", {{"smooth", Sampler{.compare = Compare::less}}}), "wrong-type");
  EXPECT_EQ(error("textured", {{"picture", Texture()}}), "null-handle");
  EXPECT_EQ(error("textured", {}), "missing-binding");
  EXPECT_EQ(error_id(rig.engine.bind_group(rig.pipeline({"cover", "textured"}).layout("material"))), "missing-binding");
}

TEST(GpuUniforms, AWriteThatFailsLeavesTheGroupAsItWas) {
  Rig rig(grouped);
  const Pipeline pipeline = rig.pipeline({"cover", "tinted"});
  const BindGroup material = must(rig.engine.bind_group(pipeline.layout("material")));
  const Result<> failed = material.write({{"lift", 1.0F}, {"tint", glm::vec2(1)}});
  EXPECT_THAT(failed.error().message, HasSubstr("`tint` has the type vec3f, and cannot take 2 floats"));
  EXPECT_EQ(rig.color(pipeline, material), red);
}

TEST(GpuUniforms, TexturesAndSamplersComeByName) {
  Rig rig(grouped + R"(
    @uniform(frame) var managed: Texture;
    @fragment fn wrapped() -> @location(0) vec4f { return managed.sample(vec2f(1.25, 0.5), wrap: .repeat); })");
  const Pipeline pipeline = rig.pipeline({"cover", "textured"});
  const Texture texture = two_texels(rig, green, blue);
  const BindGroup material =
      must(rig.engine.bind_group(pipeline.layout("material"), {{"picture", texture}, {"tint", glm::vec3(1)}}));
  EXPECT_EQ(rig.color(pipeline, material), blue);
  must(material.write({{"smooth", Sampler{.wrap = Wrap::repeat}}}));
  EXPECT_EQ(rig.color(pipeline, material), green);
  must(texture.write(std::array{white, black}));
  EXPECT_EQ(rig.color(pipeline, material), white);
  EXPECT_EQ(rig.color(rig.pipeline({"cover", "wrapped"}), {{"managed", two_texels(rig, red, blue)}}), red);
}

TEST(GpuUniforms, ARebuildThatKeepsTheUniformsKeepsLayoutsAndBindGroups) {
  Rig rig(grouped);
  const Pipeline pipeline = rig.pipeline({"cover", "tinted"});
  const BindLayout layout = must(pipeline.layout("material"));
  const BindGroup material = must(rig.engine.bind_group(layout, {{"lift", 0.0F}}));
  rig.define("@fragment fn tinted() -> @location(0) vec4f { return vec4f(tint.yxy * gain + lift, alpha); }");
  EXPECT_EQ(rig.color(pipeline, material), green);
  EXPECT_EQ(must(pipeline.layout("material")), layout);

  rig.define(
      "@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {"
      "  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, lift, 1); }");
  EXPECT_EQ(rig.color(pipeline, material), green);

  rig.define("@uniform(material) var tint = vec3f(1); @uniform(material) var lift = -1.0;");
  EXPECT_EQ(rig.color(pipeline, material), white);
}

TEST(GpuUniforms, ARebuildThatChangesTheUniformsRefusesTheOldBindGroup) {
  Rig rig(grouped);
  const Pipeline pipeline = rig.pipeline({"cover", "tinted"});
  const BindGroup frame = must(rig.engine.bind_group(pipeline.layout("frame")));
  // Each edit leaves the block as large as it was.
  for (const char* edit :
       {"@uniform(material) var lift = 0i;"
        "@fragment fn tinted() -> @location(0) vec4f { return vec4f(tint * gain + f32(lift), alpha); }",
        "@uniform(material) var rise = 0i;"
        "@fragment fn tinted() -> @location(0) vec4f { return vec4f(tint * gain + f32(rise), alpha); }"}) {
    const BindLayout before = must(pipeline.layout("material"));
    const BindGroup old = must(rig.engine.bind_group(before));
    rig.define("@fragment fn textured() {}" + std::string(edit));
    EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).bind(old).draw(3); })), "stale-bind-group");
    EXPECT_NE(must(pipeline.layout("material")), before);
    EXPECT_FALSE(old.fits(pipeline.layout("material")));
    EXPECT_EQ(rig.color(pipeline, must(rig.engine.bind_group(pipeline.layout("material")))), red);
    EXPECT_EQ(rig.color(pipeline, frame), red);
  }
}

TEST(GpuPlainWgsl, BindingsMayHaveHolesAndTakeValuesOrBuffers) {
  Rig rig(cover + R"(
    struct Side { color: vec4f }
    @group(0) @binding(2) var<uniform> left: Side;
    @group(0) @binding(7) var<uniform> right: Side;
    @group(3) @binding(5) var picture: texture_2d<f32>;
    @group(3) @binding(9) var<uniform> texel: i32;
    @fragment fn mixed() -> @location(0) vec4f {
      return left.color + right.color + textureLoad(picture, vec2i(texel, 0), 0);
    })");
  const Pipeline pipeline = rig.pipeline({"cover", "mixed"});
  EXPECT_EQ(must(pipeline.layout(0)).entries()[1].binding, 7);
  const Texture texture = two_texels(rig, black, blue);
  const Buffer buffer = must(rig.engine.buffer(Floats{0, 1, 0, 0}));
  EXPECT_EQ(rig.color(pipeline, {{"picture", texture}, {"right.color", Floats{1, 0, 0, 0}}}), red);
  EXPECT_EQ(
      rig.color(pipeline, {{"picture", texture}, {"texel", 1}, {"left.color", Floats{1, 0, 0, 0}}, {"right", buffer}}),
      white);
  const auto error = [&](Values values) {
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).set(values); }));
  };
  EXPECT_EQ(error({{"color", Floats{}}}), "ambiguous-name");
  EXPECT_EQ(error({{"left", must(rig.engine.buffer(std::array{1.0F}))}}), "out-of-range");
  EXPECT_EQ(error({{"left", buffer}, {"left.color", Floats{}}}), "wrong-type");
}

TEST(GpuPlainWgsl, APassSeesWhatAnEarlierOneWroteToStorage) {
  Rig rig(cover + R"(
    @group(0) @binding(0) var<storage, read_write> hits: atomic<u32>;
    @group(0) @binding(1) var marks: texture_storage_2d<rgba8unorm, write>;
    @group(0) @binding(2) var<storage> totals: array<u32>;
    @fragment fn tally(@builtin(position) at: vec4f) -> @location(0) vec4f {
      atomicAdd(&hits, 1);
      textureStore(marks, vec2i(at.xy), vec4f(0, 0, 1, 1));
      return vec4f(0);
    }
    @fragment fn report() -> @location(0) vec4f { return vec4f(f32(totals[0]) / 255, 0, 0, 1); })");
  const Result<Pipeline> tally = rig.engine.pipeline({"cover", "tally"});
  if (!rig.engine.supports(ShaderFeature::compute)) {
    EXPECT_THAT(tally.error().message, HasSubstr("compute"));
    return;
  }
  const Pipeline report = rig.pipeline({"cover", "report"});
  const Buffer buffer = must(rig.engine.buffer(std::array{100U}));
  const Texture marks =
      must(rig.engine.texture({.width = 4, .height = 4, .format = TextureFormat::rgba8unorm, .storage = true}));
  Frame frame = rig.engine.begin_frame(rig.window);
  frame.pass().use(must(tally)).set({{"hits", buffer}, {"marks", marks}}).draw(3);
  frame.pass().use(report).set({{"totals", buffer}}).draw(3);
  must(frame.submit());
  EXPECT_EQ(as<Rgba>(must(rig.engine.read(rig.window)))[0], (Rgba{116, 0, 0, 255}));
  EXPECT_EQ(as<Rgba>(must(rig.engine.read(marks)))[15], blue);
  EXPECT_THAT(as<uint32_t>(must(rig.engine.read(buffer))), ElementsAre(116));
}

TEST(Uniforms, ASteadyFrameAllocatesNothing) {
  Rig rig(grouped, On::null);
  const Pipeline textured = rig.pipeline({"cover", "textured"});
  const Pipeline tinted = rig.pipeline({"cover", "tinted"});
  const Texture texture = two_texels(rig, red, red);
  const BindGroup material = must(rig.engine.bind_group(textured.layout("material"), {{"picture", texture}}));
  const Bundle bundle = Bundle().use(tinted.current()).set({{"gain", 2.0}}).draw(3);
  const auto frames = [&] {
    for (int i = 0; i < 10; ++i) {
      must(material.write({{"lift", 0.5}}));
      Frame frame = rig.engine.begin_frame(rig.window);
      Pass pass = frame.pass();
      pass.use(textured).bind(material);
      for (int draw = 0; draw < 20000; ++draw) pass.set({{"alpha", 0.5F}}).draw(3);
      pass.use(tinted).set({{"picture", texture}}).draw(3).replay(bundle);
      must(frame.submit());
    }
  };
  frames();
  EXPECT_EQ(count_allocations(frames), 0);
  EXPECT_EQ(rig.probe.encoded.draws, 20 * 20002);
}

}  // namespace
}  // namespace limn::test
