#include <rapidcheck.h>

#include "live/rig.hpp"

namespace limn::test {
namespace {

/// The program `sheet`: a counter-clockwise triangle over the whole target.
const std::string sheet = R"(
@uniform(draw) var color = vec4f(1);
@uniform(draw) var depth = 0.5;
@vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, depth, 1);
}
@fragment fn fill() -> @location(0) vec4f { return color; }
program sheet { vertex: place, fragment: fill }
)";

/// The program `shape`, whose vertices are given.
const std::string shape = R"(
@vertex fn corner(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
@fragment fn bright() -> @location(0) vec4f { return vec4f(1); }
program shape { vertex: corner, fragment: bright }
)";

const std::string patches = shape + R"(
struct Point { @location(0) at: vec2f }
struct Levels { @builtin(tess_outer) outer: vec4f, @builtin(tess_inner) inner: vec2f }
struct Placed { @builtin(position) at: vec4f }
@vertex fn control(@location(0) at: vec2f) -> Point { return Point(at); }
@tess_control fn refine(patch: array<Point, 2>) -> Levels { return Levels(vec4f(2), vec2f(2)); }
@tess_eval(quads) fn spread(patch: array<Point, 2>, @builtin(tess_coord) uv: vec3f) -> Placed {
  return Placed(vec4f(mix(patch[0].at, patch[1].at, uv.xy), 0, 1));
}
program boxes { vertex: control, tess_control: refine, tess_eval: spread, fragment: bright }

@geometry(triangle_strip) fn grow(dot: array<Point, 1>) -> array<Placed, 4> {
  var corners: array<Placed, 4>;
  for (i in 0..4) { corners[i].at = vec4f(dot[0].at + vec2f(f32(i & 1), f32(i >> 1)), 0, 1); }
  return corners;
}
program squares { vertex: control, geometry: grow, fragment: bright }
)";

/// The rows from the top, with `#` for each white pixel.
std::string outline(const std::vector<Rgba>& picture) {
  std::string text;
  for (size_t i = 0; i < picture.size(); ++i)
    text.append(i > 0 && i % 4 == 0 ? " " : "").append(picture[i] == white ? "#" : ".");
  return text;
}

std::string outline(const Rig& rig, const Pipeline& pipeline, const std::vector<float>& corners) {
  const Buffer buffer = must(rig.engine.vertices(pipeline.vertex_layout(), corners));
  return outline(rig.picture([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(corners.size() / 2); }));
}

TEST(Refusals, AProgramThatCannotDrawHereGivesAnErrorOfItsOwn) {
  const Rig rig(patches + R"(
    @uniform(frame) var zoom: f64;
    @fragment fn deep() -> @location(0) vec4f { return vec4f(f32(zoom * zoom)); }
    @fragment fn whole() -> @location(0) vec4u { return vec4u(1); })",
                On::webgpu);
  const auto error = [&](const ProgramName& name, const PipelineOptions& options = {}) {
    const Result<Pipeline> pipeline = rig.engine.pipeline(name, options);
    return pipeline ? "ok" : to_string(pipeline.error());
  };
  using testing::ContainsRegex;
  EXPECT_THAT(error({"bright"}), HasSubstr("[no-vertex-stage]"));
  EXPECT_THAT(error({"corner", "deep"}), ContainsRegex("missing-capability.*capability f64"));
  EXPECT_THAT(error("boxes"), ContainsRegex("missing-capability.*capability tessellation"));
  EXPECT_THAT(error("squares"), ContainsRegex("missing-capability.*capability geometry"));
  EXPECT_THAT(error("nothing"), HasSubstr("nothing"));
  EXPECT_THAT(error({"corner", "whole"}), HasSubstr("[target-mismatch]"));
  EXPECT_THAT(error("shape", {.colors = {TextureFormat::r8unorm, TextureFormat::r8unorm}}), HasSubstr("@location(1)"));
  EXPECT_THAT(error("shape", {.compare = Compare::less}), HasSubstr("[target-mismatch]"));
  EXPECT_THAT(error("shape", {.samples = 3}), HasSubstr("[bad-sample-count]"));
  EXPECT_EQ(error_id(Rig(rig.library, On::null).engine.pipeline("squares")), "topology-mismatch");
}

TEST(GpuStages, PatchesAreAsLargeAsTheControlStageTakes) {
  Rig rig(patches);
  EXPECT_EQ(must(rig.library.program("boxes")).patch_size(), 2);
  if (!rig.engine.supports(ShaderFeature::tessellation)) {
    EXPECT_THAT(rig.engine.pipeline("boxes").error().message, HasSubstr("tessellation"));
    return;
  }
  const Pipeline pipeline = rig.pipeline("boxes");
  const std::vector<float> points{-1, 0, 0, 1, 0.5, -1, 1, 0};
  EXPECT_EQ(outline(rig, pipeline, points), "##.. ##.. ...# ...#");
  rig.define(R"(
    @tess_control fn refine(patch: array<Point, 4>) -> Levels { return Levels(vec4f(1), vec2f(1)); }
    @tess_eval(quads) fn spread(patch: array<Point, 4>, @builtin(tess_coord) uv: vec3f) -> Placed {
      return Placed(vec4f(mix(patch[1].at, patch[3].at, uv.xy), 0, 1));
    })");
  EXPECT_EQ(outline(rig, pipeline, points), "..## ..## .... ....");
}

TEST(GpuStages, AGeometryStageTurnsPointsIntoSquares) {
  const Rig rig(patches);
  const Result<Pipeline> pipeline = rig.engine.pipeline("squares", {.topology = Topology::point_list});
  if (rig.engine.supports(ShaderFeature::geometry)) {
    EXPECT_EQ(outline(rig, must(pipeline), {-1, -1, 0, 0}), "..## ..## ##.. ##..");
  } else {
    EXPECT_THAT(pipeline.error().message, HasSubstr("geometry"));
  }
}

TEST(GpuOptions, TopologyAndCullDecideWhatIsCovered) {
  const Rig rig(shape);
  const std::vector<float> strip{-1, 0, 1, 0, -1, 1, 1, 1};
  const auto with = [&](Cull cull) {
    return outline(rig, rig.pipeline("shape", {.cull = cull, .topology = Topology::triangle_strip}), strip);
  };
  EXPECT_EQ(with(Cull::back), "#### #### .... ....");
  EXPECT_EQ(with(Cull::front), ".... .... .... ....");
  EXPECT_EQ(outline(rig, rig.pipeline("shape", {.topology = Topology::point_list}), {-0.75, 0.75, 0.25, -0.25}),
            "#... .... ..#. ....");
}

TEST(GpuOptions, BlendJoinsWhatAnEarlierPassLeft) {
  const Rig rig(sheet);
  const Pipeline adding = rig.pipeline("sheet", {.blend = Blend::add});
  const auto add_blue = [&](Pass& pass) { pass.use(adding).set({{"color", Floats{0, 0, 1, 0}}}).draw(3); };
  must(rig.frame([](Pass&) {}, {.clear = Color{1, 1, 0, 1}}));
  EXPECT_EQ(rig.picture(add_blue, {.clear = keep})[0], white);
  EXPECT_EQ(rig.picture(add_blue)[0], blue);
}

TEST(GpuOptions, DepthFollowsTheConventionUnlessTold) {
  const Rig rig(sheet);
  const auto winner = [&](const PipelineOptions& options) {
    const Pipeline pipeline = rig.pipeline("sheet", options);
    return rig.picture(
        [&](Pass& pass) {
          pass.use(pipeline).set({{"depth", 0.25}, {"color", Floats{1, 0, 0, 1}}}).draw(3);
          pass.set({{"depth", 0.75}, {"color", Floats{0, 1, 0, 1}}}).draw(3);
          pass.set({{"depth", 0.5}, {"color", Floats{0, 0, 1, 1}}}).draw(3);
        },
        {.depth = options.depth})[0];
  };
  EXPECT_EQ(winner({.depth = DepthConvention::standard}), red);
  EXPECT_EQ(winner({.depth = DepthConvention::reversed}), green);
  EXPECT_EQ(winner({.depth = DepthConvention::standard, .write_depth = false}), blue);
  EXPECT_EQ(winner({.depth = DepthConvention::standard, .compare = Compare::greater}), black);
}

TEST(GpuOptions, WindingWriteMaskBiasAndCoverageCanBeGiven) {
  const Rig rig(sheet);
  EXPECT_EQ(rig.color(rig.pipeline("sheet", {.cull = Cull::back, .raster = {.clockwise = true}})), black);
  EXPECT_EQ(rig.color(rig.pipeline("sheet", {.raster = {.writes = {false, true, false, false}}})), green);
  EXPECT_EQ(rig.color(rig.pipeline("sheet", {.cull = Cull::back})), white);

  constexpr DepthConvention depth = DepthConvention::standard;
  const auto second_draw = [&](const Raster& raster, uint32_t samples, float alpha) {
    const auto draw = [&](Pass& pass) {
      pass.use(rig.pipeline("sheet", {.depth = depth, .samples = samples})).draw(3);
      pass.use(rig.pipeline("sheet", {.depth = depth, .samples = samples, .raster = raster}));
      pass.set({{"color", Floats{1, 0, 0, alpha}}}).draw(3);
    };
    return rig.picture(draw, {.depth = depth, .samples = samples})[0];
  };
  EXPECT_EQ(second_draw({}, 1, 1), white);
  EXPECT_EQ(second_draw({.depth_bias = -16}, 1, 1), red);
  EXPECT_EQ(second_draw({.alpha_to_coverage = true, .depth_bias = -16}, 4, 0), white);
}

TEST(GpuOptions, FourSamplesAverageAnEdge) {
  const Rig rig(shape);
  const Pipeline pipeline = rig.pipeline("shape", {.depth = DepthConvention::standard, .samples = 4});
  const Buffer buffer =
      must(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 6>{-0.25, -9, -0.25, 9, -9, 0}));
  const std::vector<Rgba> picture = rig.picture([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(3); },
                                                {.depth = DepthConvention::standard, .samples = 4});
  EXPECT_EQ(picture[0], white);
  EXPECT_NEAR(picture[1][0], 128, 1);
  EXPECT_EQ(picture[2], black);
}

TEST(Options, WithNoColoursAPipelineIsForTheWindow) {
  const Library library;
  must(library.define(sheet));
  const Engine engine =
      must(Engine::create(library, {.backend = Backend::null, .window_format = TextureFormat::bgra8unorm}));
  const Pipeline pipeline = must(engine.pipeline("sheet"));
  const auto draw_into = [&](TextureFormat format) {
    Frame frame = engine.begin_frame(must(engine.texture({4, 4, format})));
    frame.pass().use(pipeline).draw(3);
    return frame.submit();
  };
  EXPECT_EQ(error_id(draw_into(TextureFormat::bgra8unorm)), "ok");
  EXPECT_THAT(draw_into(TextureFormat::r8unorm).error().message, HasSubstr("is for bgra8unorm, no depth and 1 sample"));
}

TEST(GpuPasses, IndicesRangesAndTheViewportPickWhatIsDrawn) {
  const Rig rig(shape);
  const Pipeline pipeline = rig.pipeline("shape", {.topology = Topology::point_list});
  const Buffer points =
      must(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 8>{-0.75, 0, -0.25, 0, 0.25, 0, 0.75, 0}));
  const Buffer shorts = must(rig.engine.indices(std::array<uint16_t, 3>{3, 3, 0}));
  const Buffer longs = must(rig.engine.indices(std::array{0U, 2U}));
  EXPECT_EQ(outline(rig.picture([&](Pass& pass) {
              pass.use(pipeline).vertices(points).viewport({0, 0, 4, 1}).draw({.count = 2, .first = 1});
              pass.viewport({0, 1, 4, 1}).indices(shorts).draw(3);
              pass.viewport({0, 2, 4, 1}).indices(longs).draw({.count = 1, .first = 1});
              pass.viewport({0, 3, 4, 1}).use(pipeline).vertices(points).draw(2);
            })),
            ".##. #..# ..#. ##..");
}

TEST(GpuPasses, LaterPassesReadSeveralTargetsAndADepthOnlyPass) {
  const Rig rig(sheet + R"(
    struct Two { @location(0) first: vec4f, @location(1) second: vec4f }
    @fragment fn two() -> Two { return Two(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1)); }
    @uniform(frame) var a: texture_2d<f32>;
    @uniform(frame) var b: texture_2d<f32>;
    @uniform(frame) var shadow: texture_depth_2d;
    @uniform(frame) var nearer: sampler_comparison;
    @fragment fn gather() -> @location(0) vec4f {
      let lit = textureSampleCompare(shadow, nearer, vec2f(0.5), 0.2) - textureSampleCompare(shadow, nearer, vec2f(0.5), 0.3);
      return textureLoad(a, vec2i(0), 0) + textureLoad(b, vec2i(0), 0) + vec4f(0, 0, lit, 0);
    })");
  using enum TextureFormat;
  const Texture a = must(rig.engine.texture({2, 2, rgba8unorm}));
  const Texture b = must(rig.engine.texture({2, 2, rgba16float}));
  const Texture shadow = must(rig.engine.texture({2, 2, depth32float}));
  Frame frame = rig.engine.begin_frame(rig.window);
  frame.pass({.colors = {a, b}}).use(rig.pipeline({"place", "two"}, {.colors = {rgba8unorm, rgba16float}})).draw(3);
  frame.pass({.depth = DepthConvention::standard, .depth_texture = shadow})
      .use(rig.pipeline({"place"}, {.depth = DepthConvention::standard}))
      .set({{"depth", 0.25}})
      .draw(3);
  frame.pass()
      .use(rig.pipeline({"place", "gather"}))
      .set({{"a", a}, {"b", b}, {"shadow", shadow}, {"nearer", Sampler{.compare = Compare::less}}})
      .draw(3);
  const Readback gathered = frame.read_back(rig.window);
  frame.pass();
  EXPECT_FALSE(gathered.ready());
  must(frame.submit());
  EXPECT_EQ(as<Rgba>(must(gathered.take()))[0], white);
  EXPECT_EQ(error_id(gathered.take()), "no-readback");
}

TEST(Passes, AMistakeFailsItsFrameAloneAndSubmitsNothing) {
  Rig rig(sheet + R"(
    @uniform(frame) var source: texture_2d<f32>;
    @fragment fn copy() -> @location(0) vec4f { return textureLoad(source, vec2i(0), 0); })",
          On::null);
  const Rig other(rig.library, On::null);
  const Pipeline pipeline = rig.pipeline({"place", "copy"});
  const auto copying = [&](const Texture& source) {
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).set({{"source", source}}).draw(3); }));
  };
  EXPECT_EQ(copying(must(rig.engine.texture({1, 1}))), "uninitialised-read");
  EXPECT_EQ(copying(other.window), "wrong-engine");
  EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.use(other.pipeline("sheet")); })), "wrong-engine");
  EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.draw(3); })), "no-pipeline");
  EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.use(pipeline); }, {.depth = DepthConvention::standard})),
            "target-mismatch");
  EXPECT_EQ(error_id(rig.frame([](Pass&) {}, {.clear = keep, .samples = 4})), "bad-sample-count");
  EXPECT_EQ(error_id(rig.frame([](Pass& pass) { pass.scissor({0, 0, 5, 5}); })), "out-of-range");
  EXPECT_EQ(error_id(rig.engine.texture({1, 1, TextureFormat::depth32float}, std::array{0.0F})), "bad-upload");
  EXPECT_EQ(error_id(rig.engine.texture({1U << 20U, 1})), "texture-too-large");
  EXPECT_EQ(rig.probe.submits, 0);
  EXPECT_EQ(copying(must(rig.engine.texture({1, 1}, std::array{red}))), "ok");
  EXPECT_EQ(copying(rig.window), "feedback-loop");
}

TEST(Passes, APassOrAFrameThatHasEndedIsRefused) {
  Rig rig(sheet, On::null);
  Frame frame = rig.engine.begin_frame(rig.window);
  Pass first = frame.pass();
  frame.pass();
  first.use(rig.pipeline("sheet"));
  EXPECT_EQ(error_id(rig.engine.read(rig.window)), "frame-open");
  EXPECT_EQ(error_id(frame.submit()), "pass-closed");
  EXPECT_EQ(error_id(frame.submit()), "frame-ended");
  EXPECT_EQ(error_id(rig.frame([&](Pass&) { first.draw(3); })), "pass-closed");

  Frame windowless = rig.engine.begin_frame();
  windowless.pass();
  EXPECT_EQ(error_id(windowless.submit()), "no-window");
  rig.engine.begin_frame(rig.window).pass();
  EXPECT_EQ(rig.probe.submits, 0);
}

TEST(GpuPasses, HandlesMayOutliveTheirEngineAndGoInTheMiddleOfAFrame) {
  std::optional<Rig> rig(std::in_place, shape);
  Pipeline pipeline = rig->pipeline("shape");
  const Texture window = rig->window;
  Frame frame = rig->engine.begin_frame(window);
  frame.pass()
      .use(pipeline)
      .vertices(must(rig->engine.vertices(pipeline.vertex_layout(), std::array<float, 6>{-1, -1, 3, -1, -1, 3})))
      .draw(3);
  const Readback readback = frame.read_back(window);
  pipeline.release();
  rig.reset();
  must(frame.submit());
  EXPECT_EQ(as<Rgba>(must(readback.take()))[0], white);
}

// `indexed` reads its block with a varying index, so a backend that passes small blocks another way must switch.
TEST(GpuPasses, AnySequenceOfCallsDrawsWhatAPlainModelSays) {
  const Rig rig(R"(
    @uniform(frame) var f: f32;
    @uniform(material) var m = 1.0;
    @uniform(draw) var d: array<f32, 2>;
    @uniform(draw) var column: f32;
    @vertex fn dot() -> @builtin(position) vec4f { return vec4f((column + 0.5) / 32 - 1, 0, 0, 1); }
    @fragment fn direct() -> @location(0) vec4f { return vec4f(f, m, d[1], 0); }
    @fragment fn indexed(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(f, m, d[i32(at.y) + 1], 1); })");
  const PipelineOptions options{.colors = to_floats.colors, .topology = Topology::point_list};
  const std::array pipelines{rig.pipeline({"dot", "direct"}, options), rig.pipeline({"dot", "indexed"}, options)};
  const BindGroup material = must(rig.engine.bind_group(pipelines[0].layout("material")));
  EXPECT_TRUE(rc::check([&] {
    const auto calls = *rc::gen::container<std::vector<int>>(64, rc::gen::inRange(0, 12));
    std::vector<Floats> expected;
    std::vector<Floats> drawn = rig.floats(
        [&](Pass& pass) {
          Floats state{0, 1, 0, 0};
          float in_group = 0;
          float fresh = 1;
          must(material.write({{"m", in_group}}));
          pass.use(pipelines[0]);
          for (const int call : calls) {
            if (call < 2) state = {0, 1, 0, static_cast<float>(call)}, pass.use(pipelines[call]);
            if (call == 2) pass.set({{"f", state[0] = ++fresh}});
            if (call == 3) pass.set({{"m", state[1] = ++fresh}});
            if (call == 4) pass.set({{"d", std::array{0.0F, state[2] = ++fresh}}});
            if (call == 5) must(material.write({{"m", in_group = ++fresh}}));
            if (call == 6) state[1] = in_group, pass.bind(material);
            if (call < 7) continue;
            pass.set({{"column", static_cast<float>(expected.size())}})
                .draw({.count = 1, .first = call == 7 ? 1U : 0U});
            expected.push_back(state);
          }
        },
        64);
    drawn.resize(expected.size());
    RC_ASSERT(drawn == expected);
  }));
}

}  // namespace
}  // namespace limn::test
