// A value that is given by name reaches what it was meant for, or else there is an error.

#include "live/rig.hpp"

namespace limn::test {
namespace {

/// The program `p`, which paints the expression.
std::string painting(const std::string& declarations, const std::string& color) {
  return cover + declarations + "@fragment fn paint() -> @location(0) vec4f { return " + color +
         "; } program p { vertex: cover, fragment: paint }";
}

void expect_stale_after_edits(const std::string& variable, const std::string& element, bool in_buffer) {
  for (const char* edit : {"struct Inner { b: f32, a: f32 }", "struct Inner { a: i32, b: f32 }"}) {
    const Rig rig(painting("struct Inner { a: f32, b: f32 } struct L { inner: Inner }" + variable,
                           "vec4f(f32(" + element + ".inner.a))"),
                  On::null);
    const Pipeline pipeline = rig.pipeline("p");
    const Buffer buffer = must(rig.engine.buffer(Floats{}));
    const BindGroup group =
        must(in_buffer ? rig.engine.bind_group(pipeline.layout(1), {{"l", buffer}})
                       : rig.engine.bind_group(pipeline.layout(1), {{"l", Raw("L", std::array{1.0F, 2.0F})}}));
    const auto draw = [&] { return rig.frame([&](Pass& pass) { pass.use(pipeline).bind(group).draw(3); }); };
    EXPECT_EQ(error_id(draw()), "ok");
    rig.define(edit);
    const Result<> drawn = draw();
    ASSERT_EQ(error_id(drawn), "stale-bind-group") << variable << edit;
    EXPECT_THAT(drawn.error().message, HasSubstr(in_buffer ? "in `l` has changed" : "in `material` has changed"));
    EXPECT_FALSE(group.fits(pipeline.layout(1)));
  }
}

TEST(Names, AnEditInsideAStructMakesItsBindGroupsStale) {
  expect_stale_after_edits("@uniform(material) var l: L;", "l", false);
  expect_stale_after_edits("@group(1) @binding(0) var<uniform> l: L;", "l", true);
  expect_stale_after_edits("@group(1) @binding(0) var<storage> l: array<L>;", "l[0]", true);
}

TEST(GpuNames, ABundlesStructIsReadByTheBuildThatItWasRecordedFor) {
  const Rig rig(painting("struct L { a: f32, b: f32 } @uniform(material) var l: L;", "vec4f(l.a, l.b, 0, 1)"));
  const Pipeline pipeline = rig.pipeline("p");
  const std::array numbers{1.0F, 0.0F};
  Bundle whole;
  whole.use(pipeline.current()).set({{"l", Raw("L", numbers)}}).draw(3);
  Bundle values;
  values.set({{"l", Raw("L", numbers)}}).draw(3);
  rig.define("struct L { b: f32, a: f32 }");
  EXPECT_EQ(rig.picture([&](Pass& pass) { pass.replay(whole); })[0], red);
  EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).replay(values); })), "no-pipeline");
}

TEST(GpuNames, DefiningAUniformAgainKeepsItsPlace) {
  const Rig rig(painting("@uniform(material) var a = 1.0; @uniform(material) var b = 0.0;", "vec4f(a, b, 0, 1)"));
  const Pipeline pipeline = rig.pipeline("p");
  const BindGroup group = must(rig.engine.bind_group(pipeline.layout("material"), {{"b", 1.0}}));
  const BuiltPipeline before = pipeline.current();
  rig.define("@uniform(material) var a = 1.0;");
  EXPECT_EQ(rig.color(pipeline, group), (Rgba{255, 255, 0, 255}));
  EXPECT_TRUE(pipeline.current() == before);
  rig.define("@uniform(material) var a = 0.0;");
  EXPECT_EQ(rig.color(pipeline, group), green);
}

TEST(Names, ABindGroupRefusesWhatBelongsToAnother) {
  const Rig rig(painting("@uniform(frame) var time: f32; @uniform(material) var tint: vec4f;"
                         "@uniform(material) var unused: f32;",
                         "tint * time"),
                On::null);
  const Result<BindLayout> layout = rig.pipeline("p").layout("material");
  EXPECT_EQ(error_id(rig.engine.bind_group(layout, {{"time", 2.0F}})), "wrong-group");
  const BindGroup group = must(rig.engine.bind_group(layout, {{"unused", 2.0F}, {"material.unused", 2.0F}}));
  EXPECT_EQ(error_id(group.write({{"frame.time", 2.0F}})), "wrong-group");
}

TEST(Names, BothPartsOfADottedNameMustBeRight) {
  const Rig rig(painting("struct Light { color: vec4f } @uniform(frame) var time: f32;"
                         "@group(1) @binding(0) var<uniform> light: Light;"
                         "@group(1) @binding(1) var<uniform> unused: Light;",
                         "light.color * time"),
                On::null);
  const Pipeline pipeline = rig.pipeline("p");
  const auto error = [&](Values values) {
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).set(values).draw(3); }));
  };
  EXPECT_EQ(error({{"light.color", Floats{}}, {"unused.color", Floats{}}, {"frame.time", 1.0F}}), "ok");
  EXPECT_EQ(error({{"ligth.color", Floats{}}}), "unknown-name");
  EXPECT_EQ(error({{"material.time", 1.0F}}), "unknown-name");
}

TEST(GpuNames, AnEnumTakesThePositionOfOneOfItsValues) {
  const Rig rig(painting("enum Hue { warm, cold } @uniform(material) var hue = Hue.cold;",
                         "vec4f(f32(hue == Hue.warm), 0, f32(hue == Hue.cold), 1)"));
  const Pipeline pipeline = rig.pipeline("p");
  EXPECT_EQ(rig.color(pipeline), blue);
  EXPECT_EQ(rig.color(pipeline, {{"hue", 0}}), red);
  EXPECT_EQ(rig.color(pipeline, {{"hue", 1U}}), blue);
  const auto error = [&](Values values) {
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).set(values); }));
  };
  EXPECT_EQ(error({{"hue", 2U}}), "out-of-range");
  EXPECT_EQ(error({{"hue", 1.0F}}), "wrong-type");
}

}  // namespace
}  // namespace limn::test
