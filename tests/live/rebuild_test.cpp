#include <future>
#include <latch>

#include "base/jobs.hpp"
#include "live/project.hpp"
#include "live/rig.hpp"

namespace limn::test {
namespace {

const std::string unfit_paint =
    "@fragment fn paint(@location(3) lacking: vec4f) -> @location(0) vec4f { return lacking; }";

void sync(const Rig& rig) {
  must(rig.frame([](Pass&) {}));
}

TEST(GpuRebuild, AnEditToAShaderOrToAnythingThatItReachesShowsThroughTheSameHandle) {
  Rig rig(flat);
  const Pipeline named = rig.pipeline("flat");
  const Pipeline listed = rig.pipeline({"cover", "paint"});
  const auto both_draw = [&](Rgba color) { return rig.color(named) == color && rig.color(listed) == color; };
  EXPECT_TRUE(both_draw(red));
  rig.define(green_leaf);
  EXPECT_TRUE(both_draw(green));
  rig.define("fn branch() -> vec4f { return vec4f(leaf().xxy, 1); }");
  EXPECT_TRUE(both_draw(blue));
  rig.define("@fragment fn paint() -> @location(0) vec4f { return vec4f(1); }");
  EXPECT_TRUE(both_draw(white));
  rig.define("@vertex fn cover() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }");
  EXPECT_TRUE(both_draw(black));
}

TEST(Rebuild, UnusedAndIdenticalCodeLeaveThePipelineAlone) {
  Rig rig(flat + "fn aside() -> f32 { return 1; }", On::null);
  const Pipeline pipeline = rig.pipeline("flat");
  const BuiltPipeline first = pipeline.current();
  for (const std::string& edit : {std::string("fn aside() -> f32 { return 2; }"), flat, "\n\n// Moved.\n" + flat,
                                  std::string("@uniform(frame) var unused: f32;")}) {
    rig.define(edit);
    sync(rig);
    EXPECT_EQ(pipeline.current(), first) << edit;
  }
  EXPECT_EQ(rig.probe.created(rhi::ObjectKind::pipeline), 1);
}

TEST(GpuRebuild, AnEditInTheMiddleOfAFrameWaitsForTheNext) {
  Rig rig(flat);
  const Pipeline pipeline = rig.pipeline("flat");
  const std::vector<Rgba> picture = rig.picture([&](Pass& pass) {
    rig.define(green_leaf);
    rig.engine.catch_up();
    pass.use(rig.pipeline("flat")).draw(3);
  });
  EXPECT_EQ(picture[0], red);
  EXPECT_EQ(rig.color(pipeline), green);
}

TEST(Rebuild, TheOldPipelineGoesOnlyWhenItsFramesHaveFinished) {
  Rig rig(flat, On::null);
  const Pipeline pipeline = rig.pipeline("flat");
  rig.probe.hold_submissions = true;
  must(rig.frame([&](Pass& pass) { pass.use(pipeline).draw(3); }));
  rig.define(green_leaf);
  must(rig.frame([&](Pass& pass) { pass.use(pipeline).draw(3); }));
  EXPECT_EQ(rig.gpu_pipelines(), 2);
  rig.probe.finished = 1;
  EXPECT_EQ(rig.gpu_pipelines(), 1);
}

TEST(Sharing, EqualProgramsWithEqualOptionsAreOnePipeline) {
  Rig rig(flat, On::null);
  PipelineOptions one;
  one.cull = Cull::back;
  one.depth = DepthConvention::reversed;
  one.vertex_buffers = {{8, {{0, VertexFormat::float32, 0}, {1, VertexFormat::float32, 4}}}};
  PipelineOptions two;
  two.vertex_buffers = {{8, {{1, VertexFormat::float32, 4}, {0, VertexFormat::float32, 0}}}};
  two.compare = Compare::greater;
  two.colors = {TextureFormat::rgba8unorm};
  two.depth = DepthConvention::reversed;
  two.cull = Cull::back;
  const Pipeline first = rig.pipeline("flat", one);
  EXPECT_EQ(rig.pipeline("flat", two), first);
  EXPECT_EQ(rig.probe.created(rhi::ObjectKind::pipeline), 1);

  const Pipeline listed = rig.pipeline({"cover", "paint"});
  EXPECT_EQ(rig.pipeline({"paint", "cover"}), listed);
  two.cull = Cull::front;
  EXPECT_NE(rig.pipeline("flat", two), first);
  EXPECT_NE(Rig(rig.library, On::null).pipeline("flat", one), first);
}

TEST(Sharing, AllHoldersShareOneRebuildAndTheLastReleaseDestroysIt) {
  Rig rig(flat, On::null);
  const Engine of_another_renderer = rig.engine;
  Pipeline one = rig.pipeline("flat");
  Pipeline two = must(of_another_renderer.pipeline("flat"));
  BuiltPipeline old = one.current();
  rig.define(green_leaf);
  sync(rig);
  EXPECT_EQ(rig.probe.created(rhi::ObjectKind::pipeline), 2);
  EXPECT_NE(one.current(), std::exchange(old, {}));
  EXPECT_EQ(one.current(), two.current());

  one.release();
  must(rig.frame([&](Pass& pass) { pass.use(two).draw(3); }));
  EXPECT_EQ(rig.gpu_pipelines(), 1);
  two.release();
  EXPECT_EQ(rig.gpu_pipelines(), 0);
  EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.use(two); })), "null-handle");
}

TEST(GpuRebuild, StagesThatStopFittingLeaveTheOldPipelineDrawingUntilMended) {
  Rig rig(flat);
  const Pipeline pipeline = rig.pipeline("flat");
  rig.define(unfit_paint);
  EXPECT_EQ(rig.color(pipeline), red);
  ASSERT_EQ(rig.warnings.size(), 1);
  EXPECT_EQ(rig.warnings[0].id, "not-rebuilt");
  EXPECT_EQ(rig.warnings[0].severity, Severity::warning);
  EXPECT_THAT(rig.warnings[0].message, HasSubstr("flat"));

  rig.define(green_leaf);
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_EQ(rig.warnings.size(), 1);
  ASSERT_TRUE(pipeline.error());
  EXPECT_EQ(pipeline.error()->severity, Severity::error);
  EXPECT_NE(error_id(rig.engine.pipeline("flat", {.cull = Cull::back})), "ok");

  rig.define("@fragment fn paint() -> @location(0) vec4f { return branch(); }");
  EXPECT_EQ(rig.color(pipeline), green);
  EXPECT_FALSE(pipeline.error());
}

TEST(Rebuild, ABuildThatTheDriverRefusesKeepsTheOldOne) {
  Rig rig(flat, On::null);
  const Pipeline pipeline = rig.pipeline("flat");
  const BuiltPipeline first = pipeline.current();
  rig.probe.failing_pipelines = 1;
  rig.define(green_leaf);
  must(rig.frame([&](Pass& pass) { pass.use(pipeline).draw(3); }));
  EXPECT_EQ(pipeline.current(), first);
  EXPECT_EQ(pipeline.error().value().id, "pipeline-failed");
  EXPECT_EQ(rig.warnings.size(), 1);
}

TEST(Rebuild, EachEngineJudgesAnEditByItsOwnDevice) {
  Rig rich(flat, On::null);
  Rig poor(rich.library, On::webgpu);
  const Pipeline on_rich = rich.pipeline("flat");
  const Pipeline on_poor = poor.pipeline("flat");
  rich.define("@uniform(frame) var zoom: f64; fn leaf() -> vec3f { return vec3f(f32(zoom * zoom)); }");
  sync(rich);
  sync(poor);
  EXPECT_FALSE(on_rich.error());
  EXPECT_EQ(rich.engine.pipelines_built(), 2);
  ASSERT_TRUE(on_poor.error());
  EXPECT_EQ(on_poor.error()->id, "missing-capability");
  EXPECT_THAT(on_poor.error()->message, HasSubstr("f64"));
}

TEST(GpuBundle, ReplaysWhatItWasGivenUntilItIsRecordedAgain) {
  Rig rig(flat + R"(
    @uniform(material) var gain = 0.0;
    @uniform(draw) var alpha: f32;
    @fragment fn scaled() -> @location(0) vec4f { return vec4f(leaf() * gain, alpha); })");
  const Pipeline pipeline = rig.pipeline({"cover", "scaled"});
  const BindGroup material = must(rig.engine.bind_group(pipeline.layout("material")));
  const auto record = [&] { return Bundle().use(pipeline.current()).bind(material).set({{"alpha", 1.0}}).draw(3); };
  const auto replay = [&](const Bundle& bundle) { return rig.picture([&](Pass& pass) { pass.replay(bundle); })[0]; };
  const BuiltPipeline recorded_with = pipeline.current();
  const Bundle bundle = record();
  EXPECT_EQ(replay(bundle), black);
  must(material.write({{"gain", 1.0}}));
  EXPECT_EQ(replay(bundle), red);
  EXPECT_EQ(pipeline.current(), recorded_with);

  rig.define(green_leaf);
  EXPECT_EQ(replay(bundle), red);
  EXPECT_NE(pipeline.current(), recorded_with);
  EXPECT_EQ(replay(record()), green);
  EXPECT_EQ(error_id(rig.frame([&](Pass& pass) { pass.replay(bundle).draw(3); })), "no-pipeline");
}

/// Once armed, it stops whoever reads until it is let go.
class HeldFiles final : public Resolver {
 public:
  Result<std::string> read(std::string_view path) override {
    // The first read only looks for a change. The second is the compiler's.
    if (armed && ++reads == 2) {
      entered.count_down();
      let_go.wait();
    }
    return files.read(path);
  }

  MemoryResolver files;
  std::atomic<bool> armed = false;
  int reads = 0;
  std::latch entered{1};
  std::latch let_go{1};
};

TEST(Rebuild, AnEditToALargeProjectRebuildsOnlyWhatReachesItAndNoFrameWaits) {
  const auto held = std::make_shared<HeldFiles>();
  held->files.set("main.limn", large_project(1));
  ASSERT_GT(std::ranges::count(large_project(1), '\n'), 5000);
  Jobs builder(1);
  Rig rig(must(Library::open(held, "main.limn")), On::null, &builder);
  std::vector<Pipeline> pipelines;
  std::vector<BuiltPipeline> before;
  before.reserve(project_programs);
  for (int i = 0; i < project_programs; ++i) {
    before.push_back(pipelines.emplace_back(rig.pipeline(fmt::format("p{}", i))).current());
  }
  const auto changed_after_a_frame = [&] {
    must(rig.frame([&](Pass& pass) {
      for (const Pipeline& pipeline : pipelines) pass.use(pipeline).set({{"time", 1.0F}}).draw(3);
    }));
    std::vector<int> changed;
    for (int i = 0; i < project_programs; ++i) {
      if (pipelines[i].current() != before[i]) changed.push_back(i);
    }
    return changed;
  };

  std::promise<void> let_builder_go;
  builder.run([released = let_builder_go.get_future().share()] { released.wait(); });
  held->files.set("main.limn", large_project(2));
  held->armed = true;
  rig.library.reload();
  held->entered.wait();
  for (int frame = 0; frame < 3; ++frame) EXPECT_THAT(changed_after_a_frame(), ElementsAre());

  held->let_go.count_down();
  rig.library.wait();
  for (int frame = 0; frame < 3; ++frame) EXPECT_THAT(changed_after_a_frame(), ElementsAre());
  EXPECT_EQ(rig.probe.created(rhi::ObjectKind::pipeline), project_programs);

  let_builder_go.set_value();
  rig.engine.catch_up();
  EXPECT_THAT(changed_after_a_frame(), ElementsAre(0, 5, 10, 15, 20, 25, 30, 35, 40, 45));
  EXPECT_EQ(rig.probe.created(rhi::ObjectKind::pipeline), project_programs + 10);
  EXPECT_EQ(rig.probe.encoded.draws, 7 * project_programs);
}

}  // namespace
}  // namespace limn::test
