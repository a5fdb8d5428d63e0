// Creating renderers, and the leases, views and transactions of their frames.

#include <future>
#include <thread>

#include "live/core.hpp"
#include "render/rig.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

const std::string fills = R"(
import std::render::screen::Screen;
@uniform(material) var source: Texture;
@uniform(material) var gain = vec4f(1);
@uniform(material) var offset = vec4f(0);
@fragment fn fill(screen: Screen) -> @location(0) vec4f { return gain; }
@fragment fn again(screen: Screen) -> @location(0) vec4f { return source.sample(screen.uv) * gain + offset; }
)";

void fill(RenderContext& context, glm::vec4 color) {
  const Target target = context.transient("filled");
  context.fullscreen("fill", target, {{"gain", color}});
  context.present(target);
}

/// Red for a camera of the first layer alone, and otherwise blue, one frame late.
void show_last_frame(RenderContext& context) {
  const History past = context.history("past");
  context.fullscreen("fill", past.next, {{"gain", context.camera().layers == 1 ? pure_red : pure_blue}});
  context.present(past.previous);
}

/// Notes what it is told.
struct Diary : RenderPipeline {
  void record(RenderContext& context) override {
    log += "record ";
    work(context);
  }
  void submitted() override { log += "submitted "; }
  void rolled_back() override { log += "rolled-back "; }

  std::string log;
  Handler<RenderContext&> work;
};

PipelineFactory always(const std::shared_ptr<RenderPipeline>& pipeline, Requirements requirements = {}) {
  return {[pipeline](const PipelineSetup&, const PipelineFactory::Deliver& deliver) { deliver(pipeline); },
          std::move(requirements)};
}

TEST(GpuRenderer, ComesUpOnForward) {
  Set set;
  set.tile(1, 1, flat_color({0.5, 0, 0, 1}));
  const Renderer renderer = must(Renderer::create({.engine = set.engine}));
  const std::vector<Rgba> pixels = set.pixels(renderer);
  EXPECT_NEAR(pixels[5][0], 188, 2);
  EXPECT_EQ(pixels[0], black);
}

TEST(GpuStage, DrawsItsCamerasSideBySide) {
  Set set;
  Stage stage = must(Stage::create({.pipeline = plain(), .engine = set.engine}));
  stage.scene = set.scene;
  set.tile(1, 0, flat_color(pure_red));
  set.tile(2, 3, flat_color(pure_green)).set_layers(2);
  stage.cameras = {{set.camera, {0, 0, 0.5, 1}}, {set.camera, {0.5, 0, 0.5, 1}}};
  stage.cameras[1].camera.layers = 2;
  must(stage.render(set.window));
  EXPECT_EQ(set.map(), "r... .... .... .g.g");
}

TEST(Renderer, EachHasARuntimeOfItsOwn) {
  Set set(fills, On::null);
  std::vector<int> seen;
  const PipelineFactory counting =
      PipelineFactory::of([&, frames = 0](RenderContext&) mutable { seen.push_back(++frames); });
  const Renderer one = set.renderer(counting);
  const Renderer other = set.renderer(counting);
  for (const Renderer& renderer : {one, one, other}) must(set.render(renderer));
  EXPECT_THAT(seen, ElementsAre(1, 2, 1));
}

TEST(GpuRenderer, TwoOnOneSceneShareNoStateButTheirPipelines) {
  Set set;
  const Node node = set.tile(0, 0, flat_color(pure_red));
  const Renderer one = set.renderer();
  const Renderer other = set.renderer();
  EXPECT_EQ(set.map(one), "r... .... .... ....");
  node.set_position({1.5, 1.5, 0});
  EXPECT_EQ(set.map(other), "...r .... .... ....");
  other.release_gpu_resources();
  EXPECT_EQ(set.map(one), "...r .... .... ....");
}

TEST(Renderer, SharesPipelinesWithOthersOfItsEngine) {
  Set set("", On::null);
  set.tile(0, 0, flat_color(pure_red));
  const Renderer one = set.renderer();
  must(set.render(one));
  const uint64_t built = set.probe.created(rhi::ObjectKind::pipeline);
  must(set.render(set.renderer()));
  EXPECT_EQ(set.probe.created(rhi::ObjectKind::pipeline), built);
}

TEST(Renderer, RefusesARuntimeThatAnotherHolds) {
  struct Idle : FeatureRuntime {
    void record(FeatureView&) override {}
  };
  Set set("", On::null);
  const auto pipeline = always(std::make_shared<Diary>());
  const Feature feature{.create = [runtime = std::make_shared<Idle>()](const PipelineSetup&) { return runtime; }};
  for (const PipelineFactory& factory : {pipeline, plain({feature})}) {
    {
      const Renderer first = set.renderer(factory);
      EXPECT_EQ(error_id(set.try_renderer(factory)), "already-attached");
    }
    EXPECT_EQ(error_id(set.try_renderer(factory)), "ok");
  }
}

TEST(Renderer, ChecksRequirementsBeforeItsFactoryRuns) {
  Set set("", On::webgpu);
  int runs = 0;
  const auto attempt = [&](Requirements requirements) {
    const auto create = [&](const PipelineSetup&, const PipelineFactory::Deliver& deliver) {
      ++runs;
      deliver(std::make_shared<Diary>());
    };
    return error_id(set.try_renderer({create, std::move(requirements)}));
  };
  EXPECT_EQ(attempt({.features = {ShaderFeature::f64}}), "missing-capability");
  EXPECT_EQ(attempt({.formats = {{.format = TextureFormat::rgba32float, .filtered = true}}}), "unsupported-format");
  EXPECT_EQ(attempt({.formats = {{.format = TextureFormat::rgba32float, .multisampled = true}}}), "unsupported-format");
  EXPECT_EQ(attempt({.limits = {.texture_size = 8193}}), "limit-too-low");
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(attempt({{ShaderFeature::compute}, {{TextureFormat::rgba16float, true, true, true, true}}, {8192, 8}}),
            "ok");
  EXPECT_EQ(runs, 1);

  Feature feature = Feature::of(Hook::after_post, {}, [](FeatureView&) {});
  feature.requirements.features = {ShaderFeature::geometry};
  EXPECT_EQ(error_id(set.try_renderer(plain({feature}))), "missing-capability");
}

TEST(Renderer, CopiesRequirementsFirst) {
  RendererOptions options{.backend = Backend::null};
  options.pipeline.emplace().create = [&](const PipelineSetup&, const PipelineFactory::Deliver& deliver) {
    options.pipeline->requirements.limits.texture_size = ~0U;
    deliver(std::make_shared<Diary>());
  };
  EXPECT_EQ(error_id(Renderer::create(options)), "ok");
  EXPECT_EQ(error_id(Renderer::create(options)), "limit-too-low");
}

TEST(Renderer, ComputeChoosesVulkanAndRefusesGles) {
  const Requirements compute{.features = {ShaderFeature::compute}};
  RendererOptions options{.pipeline = PipelineFactory::of([](RenderContext&) {}, compute),
                          .engine_options = {.backend = Backend::gles, .cache_on_disk = false}};
  const Renderer chosen = must(Renderer::create(options));
  EXPECT_EQ(live::Access::state(chosen.engine())->device->adapter().backend, rhi::BackendKind::vulkan);
  options.engine_options.window_format = TextureFormat::depth32float;
  EXPECT_EQ(error_id(Renderer::create(options)), "unsupported-format");
  options.backend = Backend::gles;
  EXPECT_EQ(error_id(Renderer::create(options)), "missing-capability");
}

TEST(Renderer, WaitsForAFactoryThatFinishesLater) {
  Set set("", On::null);
  const auto diary = std::make_shared<Diary>();
  std::jthread worker;
  const Renderer renderer = set.renderer({[&](const PipelineSetup&, const PipelineFactory::Deliver& deliver) {
    worker = std::jthread([&, deliver] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      deliver(diary);
    });
  }});
  must(set.render(renderer));
  EXPECT_EQ(diary->log, "record submitted ");
  EXPECT_EQ(error_id(set.try_renderer({[](const PipelineSetup&, const PipelineFactory::Deliver&) {}})), "no-pipeline");
}

/// Adds green to a target of its own in each frame, and shows that.
PipelineFactory accumulating() {
  return {[](const PipelineSetup& setup, const PipelineFactory::Deliver& deliver) {
    const Picture sum = must(setup.target("sum", {4, 4}));
    PipelineFactory::of([sum](RenderContext& context) {
      context.fullscreen("fill", context.import(sum), {{"gain", pure_green * 0.5F}}, Blend::add);
      const Target shown = context.transient("shown");
      context.fullscreen("again", shown, {{"source", sum}});
      context.present(shown);
    }).create(setup, deliver);
  }};
}

TEST(GpuRenderer, RebuildsItsTargetsAfterGivingUpMemory) {
  Set set(fills);
  const Renderer renderer = set.renderer(accumulating());
  EXPECT_EQ(set.pixels(renderer)[0][1], 188);
  EXPECT_EQ(set.pixels(renderer)[0][1], 255);
  renderer.release_gpu_resources();
  EXPECT_EQ(set.pixels(renderer)[0][1], 188);
}

TEST(Renderer, DestroysItsTargetsWithItsPipeline) {
  Set set(fills, On::null);
  set.probe.logging = true;
  must(set.render(set.renderer(accumulating())));
  EXPECT_THAT(set.probe.log, testing::Not(testing::Contains("destroy sum")));
  for (int i = 0; i < 3; ++i) must(set.engine.begin_frame().submit());
  EXPECT_THAT(set.probe.log, testing::Contains("destroy sum"));
}

TEST(Renderer, SeveralViewsAreOneSubmission) {
  Set set(fills, On::null);
  const auto diary = std::make_shared<Diary>();
  diary->work = [](RenderContext& context) {
    context.view(Camera(), context.transient("inner"), [](RenderContext& inner) { fill(inner, pure_red); });
    fill(context, pure_red);
  };
  const Renderer renderer = set.renderer(always(diary));
  const std::array<View, 2> views{
      {{set.scene, set.camera, set.window}, {set.scene, set.camera, must(set.engine.texture({8, 8}))}}};
  const uint64_t before = set.probe.submits;
  must(renderer.render(views));
  EXPECT_EQ(set.probe.submits, before + 1);
  EXPECT_EQ(diary->log, "record record submitted ");
}

TEST(GpuRenderer, SharesAFrameWithPlainPasses) {
  Set set;
  set.tile(1, 1, flat_color(pure_red));
  Frame frame = set.engine.begin_frame(set.window);
  frame.pass({.clear = Color{0, 0, 1, 1}});
  set.renderer().render(frame, {set.scene, set.camera, {}, Rect{0, 0, 2, 4}});
  must(frame.submit());
  EXPECT_EQ(set.map(), "..bb r.bb ..bb ..bb");
}

// Nothing that is pending can be given where a frame is recorded.
using Later = decltype([](auto&...) { return std::future<void>(); });
using Now = decltype([](auto&...) {});
static_assert(std::constructible_from<Handler<RenderContext&>, Now> &&
              !std::constructible_from<Handler<RenderContext&>, Later>);
static_assert(std::constructible_from<Callback<PassContext&>, Now> &&
              !std::constructible_from<Callback<PassContext&>, Later>);
static_assert(!std::constructible_from<Callback<RenderContext&>, Later>);
static_assert(!std::constructible_from<decltype(Prepass::record),
                                       decltype([](RenderContext&, Culled) { return std::future<void>(); })>);

TEST(Leases, AKeptContextIsRefusedInAnyLaterFrame) {
  Set set(fills, On::null);
  std::optional<RenderContext> kept;
  {
    const Renderer renderer = set.renderer(PipelineFactory::of([&](RenderContext& context) {
      if (!kept) kept = context;
      fill(*kept, pure_red);
    }));
    must(set.render(renderer));
    EXPECT_FALSE(kept->cull());
    ASSERT_EQ(set.warnings.size(), 1);
    EXPECT_EQ(set.warnings[0].id, "stale-context");
    EXPECT_EQ(error_id(set.render(renderer)), "stale-context");
  }
  EXPECT_FALSE(kept->transient("after the renderer"));
}

TEST(Leases, AKeptPassIsRefusedInTheNext) {
  Set set(fills, On::null);
  EXPECT_EQ(error_id(set.render([](RenderContext& context) {
              std::optional<PassContext> kept;
              const ScenePassOptions options{.colors = {context.transient("colour")}};
              context.scene_pass(options, [&](PassContext& pass) { kept = pass; });
              context.scene_pass(options, [&](PassContext&) { kept->fullscreen("fill"); });
            })),
            "stale-context");
}

TEST(Leases, AKeptFeatureViewIsRefusedInTheNextCallback) {
  Set set(fills, On::null);
  std::optional<FeatureView> kept;
  const Feature keeps = Feature::of(Hook::after_opaque, {}, [&](FeatureView& view) { kept = view; });
  const Feature uses = Feature::of(Hook::after_opaque, {}, [&](FeatureView&) { EXPECT_FALSE(kept->culled()); });
  EXPECT_EQ(error_id(set.render(set.renderer(plain({keeps, uses})))), "stale-context");
}

TEST(Leases, HandlesEndWithTheirView) {
  Set set(fills, On::null);
  Culled culled;
  DrawList list;
  Target target;
  const std::array<Handler<RenderContext&>, 4> uses{
      [&](RenderContext& context) { context.list(culled, Queue::all); },
      [&](RenderContext& context) { show(context, list); }, [&](RenderContext& context) { context.present(target); },
      [&](RenderContext& context) { context.fullscreen("again", context.transient("new"), {{"source", target}}); }};
  for (const auto& use : uses) {
    const Renderer renderer = set.renderer(PipelineFactory::of([&, first = true](RenderContext& context) mutable {
      const Culled own = context.cull();
      const auto made = std::tuple(own, context.list(own, Queue::all), context.transient("colour"));
      if (!std::exchange(first, false)) return use(context);
      std::tie(culled, list, target) = made;
    }));
    must(set.render(renderer));
    EXPECT_EQ(error_id(set.render(renderer)), "stale-handle");
  }
}

TEST(Context, MistakesHaveTheirOwnErrors) {
  Set set(fills, On::null);
  const auto error = [&](const Handler<RenderContext&>& record) { return error_id(set.render(record)); };
  EXPECT_EQ(error([](RenderContext& c) { c.present(c.transient("blank")); }), "uninitialised-read");
  EXPECT_EQ(error([](RenderContext& c) { c.present({}); }), "null-handle");
  EXPECT_EQ(error([](RenderContext& c) { c.transient("t", {.scale = 1e9}); }), "bad-size");
  EXPECT_EQ(error([](RenderContext& c) { c.transient("t", {.samples = 2}); }), "bad-sample-count");
  EXPECT_EQ(error([](RenderContext& c) { c.fullscreen("absent", c.transient("t")); }), "unknown-program");
  EXPECT_EQ(error([](RenderContext& c) { c.fullscreen("again", c.transient("t")); }), "missing-binding");
  EXPECT_EQ(error([](RenderContext& c) { c.fullscreen("fill", c.transient("t"), {{"gian", 1.0F}}); }), "unknown-name");
  EXPECT_EQ(error([](RenderContext& c) { c.fullscreen("fill", c.transient("t"), {{"gain", 1.0F}}); }), "wrong-type");
  EXPECT_EQ(error([](RenderContext& c) { c.fullscreen("again", c.transient("t"), {{"source", Sampler()}}); }),
            "wrong-type");
  EXPECT_EQ(error([](RenderContext& c) { c.scene_pass({}, [](PassContext&) {}); }), "no-target");
  EXPECT_EQ(error([](RenderContext& c) {
              c.scene_pass({.colors = {c.transient("t")}, .viewport = Rect{2, 0, 3, 1}}, [](PassContext&) {});
            }),
            "bad-viewport");
  EXPECT_EQ(error([](RenderContext& c) {
              c.scene_pass({.colors = {c.transient("t")}}, [&](PassContext&) { fill(c, pure_red); });
            }),
            "pass-open");
  EXPECT_EQ(error([](RenderContext& c) {
              const Target target = c.transient("t");
              c.fullscreen("fill", target);
              c.fullscreen("again", target, {{"source", target}});
            }),
            "feedback-loop");
  set.camera.far = set.camera.near;
  EXPECT_EQ(error([](RenderContext&) {}), "bad-camera");
}

TEST(GpuAuxiliaryView, HasItsOwnCameraAndFeedsItsParent) {
  Set set(fills);
  set.tile(0, 0, flat_color(pure_red));
  set.tile(1, 1, flat_color(pure_green)).set_layers(2);
  Camera mirrored = set.camera;
  mirrored.view[0].x = -1;
  mirrored.layers = 1;
  EXPECT_EQ(set.map([&, forward = Forward({.samples = 1})](RenderContext& context) mutable {
    const Target target = context.transient("mirror");
    context.view(mirrored, target, [&](RenderContext& inner) {
      EXPECT_TRUE(inner.is_auxiliary());
      EXPECT_EQ(inner.camera().layers, 1);
      forward.record(inner);
    });
    EXPECT_EQ(context.camera().layers, all_layers);
    const DrawList all = context.list(context.cull(), Queue::all);
    context.scene_pass({.colors = {target}, .clear = keep}, [&](PassContext& pass) { pass.draw(all); });
    context.present(target);
  }),
            "r..r .g.. .... ....");
}

TEST(AuxiliaryView, KeepsToItsRules) {
  Set set(fills, On::null);
  const auto inside = [&](const std::function<void(RenderContext&, RenderContext&, Target)>& work) {
    return error_id(set.render([&](RenderContext& context) {
      const Target target = context.transient("inner");
      context.view(set.camera, target, [&](RenderContext& inner) { work(context, inner, target); });
      fill(context, pure_red);
    }));
  };
  EXPECT_EQ(inside([](auto&, auto& inner, Target) { fill(inner, pure_red); }), "ok");
  EXPECT_EQ(inside([](auto& outer, auto&, Target) { outer.cull(); }), "suspended-context");
  EXPECT_EQ(inside([](auto&, auto& inner, Target outers) { inner.present(outers); }), "stale-handle");
  EXPECT_EQ(
      inside([](auto&, RenderContext& inner, Target) { inner.view({}, inner.transient("t"), [](RenderContext&) {}); }),
      "nested-view");
  EXPECT_EQ(error_id(set.render([](RenderContext& context) {
              Culled inners;
              context.view({}, context.transient("t"), [&](RenderContext& inner) { inners = inner.cull(); });
              context.shadows(inners);
            })),
            "stale-handle");
  EXPECT_EQ(error_id(set.render([](RenderContext& context) {
              context.cull();
              context.view({}, context.transient("t"), [](RenderContext&) {});
            })),
            "late-view");
}

TEST(AuxiliaryView, AFailureThatIsCaughtStillSubmitsNothing) {
  Set set(fills, On::null);
  const uint64_t before = set.probe.submits;
  EXPECT_EQ(error_id(set.render([](RenderContext& context) {
              const auto failing = [](RenderContext&) { throw std::runtime_error("no"); };
              EXPECT_THROW(context.view({}, context.transient("t"), failing), std::runtime_error);
              fill(context, pure_red);
            })),
            "exception");
  EXPECT_EQ(set.probe.submits, before);
}

TEST(GpuRenderer, GoesOnAfterAnException) {
  Set set;
  set.tile(0, 0, flat_color(pure_red)).on_draw([first = true](std::string_view) mutable {
    if (std::exchange(first, false)) throw std::runtime_error("no");
  });
  const Renderer renderer = set.renderer();
  EXPECT_THROW(std::ignore = set.render(renderer), std::runtime_error);
  EXPECT_EQ(set.map(renderer), "r... .... .... ....");
}

TEST(GpuHistory, AdvancesOnlyWithSubmittedFrames) {
  Set set(fills);
  const auto diary = std::make_shared<Diary>();
  bool fails = false;
  bool valid = false;
  TargetOptions options;
  diary->work = [&](RenderContext& context) {
    const History sum = context.history("sum", options);
    valid = sum.valid;
    context.fullscreen("again", sum.next, {{"source", sum.previous}, {"offset", glm::vec4(0.25)}});
    context.present(sum.next);
    if (fails) context.fail({"test", "on purpose"});
  };
  const Renderer renderer = set.renderer(always(diary));
  const auto step = [&] { return std::pair(set.pixels(renderer)[0][3], valid); };
  EXPECT_THAT(step(), testing::Pair(64, false));
  fails = true;
  EXPECT_EQ(error_id(set.render(renderer)), "test");
  fails = false;
  EXPECT_THAT(step(), testing::Pair(testing::AnyOf(127, 128), true));
  EXPECT_EQ(diary->log, "record submitted record rolled-back record submitted ");
  options.scale = 2;
  EXPECT_THAT(step(), testing::Pair(64, false));
  EXPECT_TRUE(step().second);
  renderer.release_gpu_resources();
  EXPECT_THAT(step(), testing::Pair(64, false));
}

TEST(GpuHistory, EachViewHasItsOwn) {
  Set set(fills);
  const Renderer renderer = set.renderer(PipelineFactory::of(show_last_frame));
  const std::array<View, 2> views{{{set.scene, {.layers = 1}, set.window, Rect{0, 0, 4, 2}},
                                   {set.scene, {.layers = 2}, set.window, Rect{0, 2, 4, 2}}}};
  must(renderer.render(views));
  EXPECT_EQ(set.map(), ".... .... .... ....");
  must(renderer.render(views));
  EXPECT_EQ(set.map(), "rrrr rrrr bbbb bbbb");
}

TEST(GpuHistory, FollowsAViewsIdAndAStagesCamera) {
  Set set(fills);
  Stage stage = must(Stage::create({.pipeline = PipelineFactory::of(show_last_frame), .engine = set.engine}));
  const View left{set.scene, {.layers = 1}, set.window, Rect{0, 0, 2, 4}, 0, 7};
  const View right{set.scene, {.layers = 2}, set.window, Rect{2, 0, 2, 4}, 0, 8};
  for (const View& view : {left, right, left, right}) must(stage.renderer.render({view}));
  EXPECT_EQ(set.map(), "rrbb rrbb rrbb rrbb");

  stage.cameras = {{left.camera}, {right.camera}};
  must(stage.render(set.window));
  stage.cameras[0].area.z = 0;
  must(stage.render(set.window));
  EXPECT_EQ(set.map(), "bbbb bbbb bbbb bbbb");
}

TEST(History, AgesByFramesAndNotByPicks) {
  Set set(fills, On::null);
  const auto diary = std::make_shared<Diary>();
  bool asks = true;
  bool valid = false;
  diary->work = [&](RenderContext& context) {
    if (!asks) return;
    const History past = context.history("past");
    valid = past.valid;
    context.fullscreen("fill", past.next);
  };
  const Renderer renderer = set.renderer(always(diary));
  must(set.render(renderer));
  for (int i = 0; i < 300; ++i) must(renderer.pick(set.scene, set.camera, {4, 4}, {0, 0}));
  must(set.render(renderer));
  EXPECT_TRUE(valid);
  EXPECT_EQ(diary->log, "record submitted record submitted ");

  for (int i = 0; i <= 70; ++i) {
    asks = i == 70;
    must(set.render(renderer));
  }
  EXPECT_FALSE(valid);
}

TEST(History, OfOneNameHasOneShape) {
  const Set set("", On::null);
  const auto ask_twice = [&](float scale) {
    return error_id(set.render([&](RenderContext& context) {
      context.history("past");
      context.history("past", {.scale = scale});
    }));
  };
  EXPECT_EQ(ask_twice(1), "ok");
  EXPECT_EQ(ask_twice(2), "history-clash");
}

TEST(Renderer, NoFrameBeginsOrEndsInsideAnother) {
  Set set("", On::null);
  const Stage stage = must(Stage::create({.engine = set.engine}));
  std::function<void()> inside;
  set.tile(0, 0, {}).on_draw([&](std::string_view) {
    if (inside) std::exchange(inside, {})();
  });
  const Renderer renderer = set.renderer();

  inside = [&] { EXPECT_EQ(error_id(stage.render(set.window)), "frame-open"); };
  EXPECT_EQ(error_id(set.render(renderer)), "ok");
  inside = [&] { set.engine.begin_frame(); };
  EXPECT_EQ(error_id(set.render(renderer)), "frame-open");

  Frame frame = set.engine.begin_frame(set.window);
  inside = [&] { EXPECT_EQ(error_id(frame.submit()), "frame-open"); };
  renderer.render(frame, {set.scene, set.camera});
  EXPECT_EQ(error_id(frame.submit()), "frame-open");
  EXPECT_EQ(error_id(set.render(renderer)), "ok");
}

TEST(Renderer, AnExceptionAtTheEndOfAFrameReachesNoOtherCallback) {
  Set set("", On::null);
  int told = 0;
  const auto nothing = [](RenderContext&, Culled) {};
  set.scene.add().set_prepass({.record = nothing, .committed = [] { throw std::runtime_error("no"); }});
  set.scene.add().set_prepass({.record = nothing, .committed = [&] { ++told; }});
  for (int i = 0; i < 2; ++i) must(set.render(set.renderer()));
  EXPECT_EQ(told, 2);
  ASSERT_EQ(set.warnings.size(), 2);
  EXPECT_EQ(set.warnings[0].id, "exception");
}

TEST(GpuRenderer, FollowsEditsAndKeepsWhatNoLongerLinks) {
  Set set(fills);
  const Renderer renderer = set.renderer(PipelineFactory::of([](RenderContext& context) { fill(context, pure_red); }));
  EXPECT_EQ(set.pixels(renderer)[0], red);
  set.define("@fragment fn fill(screen: Screen) -> @location(0) vec4f { return gain.gbra; }");
  EXPECT_EQ(set.pixels(renderer)[0], blue);
  set.define("@fragment fn fill(@location(5) x: f32) -> @location(0) vec4f { return gain * x; }");
  EXPECT_EQ(set.pixels(renderer)[0], blue);
  EXPECT_EQ(set.pixels(renderer)[0], blue);
  ASSERT_EQ(set.warnings.size(), 1);
  EXPECT_EQ(set.warnings[0].id, "not-rebuilt");
}

TEST(Renderer, HasANewDefinitionInItsVeryNextFrame) {
  const Library library;
  must(library.define(fills));
  std::string program = "fill";
  const Renderer renderer = must(Renderer::create({
      .pipeline =
          PipelineFactory::of([&](RenderContext& context) { context.fullscreen(program, context.transient("t")); }),
      .library = library,
      .backend = Backend::null,
  }));
  const Texture target = must(renderer.engine().texture({4, 4}));
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(error_id(renderer.render(Scene(), Camera(), target)), "ok");
    program += "_more";
    must(library.define("@fragment fn " + program + "() -> @location(0) vec4f { return gain; }"));
  }
}

TEST(Renderer, ASteadyFrameAllocatesNothing) {
  Set set(fills, On::null);
  const Material textured;
  textured.set_texture(TextureSlot::color,
                       {must(Picture::from_pixels(2, 2, TextureFormat::rgba8unorm, std::array{red, red, red, red}))});
  const std::array materials{textured, Material(), flat_color({1, 0, 0, 0.5}), Material(Pbr{.transmission = 1})};
  std::vector<Node> nodes(200);
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = set.tile(0, 0, materials[i % materials.size()]);
  set.scene.add(Light{.shadows = true});
  set.scene.add(Light{.kind = LightKind::point});
  const Feature pass = Feature::of(Hook::before_post, {.color = true, .depth = true}, [](FeatureView& view) {
    const Target result = view.transient();
    view.context().fullscreen("again", result, {{"source", view.color()}});
    view.depth();
    view.replace_color(result, Encoding::linear);
  });
  const Renderer renderer = set.renderer(forward({.features = {pass, tonemap()}}));
  const auto frames = [&] {
    for (int frame = 0; frame < 40; ++frame) {
      for (size_t i = 0; i < nodes.size(); ++i) nodes[i].set_position({(frame + i) % 8, 0, 0});
      materials[1].set_pbr({.roughness = static_cast<float>(frame) / 40});
      must(set.render(renderer));
    }
  };
  frames();
  EXPECT_EQ(count_allocations(frames), 0);
}

TEST(Renderer, FreesWhatScenesNoLongerUse) {
  Set set("", On::null);
  const Renderer renderer = set.renderer();
  const auto live_objects = [&] {
    for (int frame = 0; frame < 100; ++frame) must(set.render(renderer));
    return set.probe.alive(rhi::ObjectKind::texture) + set.probe.alive(rhi::ObjectKind::buffer);
  };
  set.tile(0, 0, {});
  const uint64_t before = live_objects();
  for (int round = 0; round < 20; ++round) {
    const Scene passing;
    const Material material;
    material.set_texture(TextureSlot::color, {must(Picture::from_pixels(1, 1, TextureFormat::rgba8unorm, red))});
    passing.add(must(Mesh::sphere(1, 100, 50)), material);
    must(renderer.render(passing, set.camera, set.window));
  }
  EXPECT_LE(live_objects(), before);
}

}  // namespace
}  // namespace limn::test
