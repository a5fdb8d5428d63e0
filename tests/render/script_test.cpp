// A library's features and pipelines, from C++.

#include <thread>

#include "live/core.hpp"
#include "render/rig.hpp"
#include "support/allocations.hpp"
#include "support/scratch.hpp"

namespace limn::test {
namespace {

const std::string swap = R"(
@feature fn swap(view: View, shift = 0) {
  let result = view.transient();
  shade (p in result) { return view.color[p.xy - vec2i(shift, 0)].grba; }
  view.replace_color(result);
}
@pixel_effect fn to_blue(color: vec4f, p: Pixel) -> vec4f { return color.rbga; })";

TEST(GpuScripts, AFeatureReplacesTheColourAmongEffects) {
  const Set set(swap);
  set.tile(0, 0, flat_color(pure_red));
  EXPECT_EQ(set.map(set.renderer(plain({script_feature("swap")}))), "g... .... .... ....");
  EXPECT_EQ(set.map(set.renderer(plain({script_feature("to_blue"), script_feature("swap", {{"shift", 2}})}))),
            "..b. .... .... ....");
}

TEST(GpuScripts, DistanceAndPositionComeFromDepth) {
  const Set set(R"(@feature fn near(view: View) {
    let result = view.transient();
    shade (p in result) {
      let far = view.distance(p.xy);
      return vec4f(f32(far < 8), f32(far < 1000 && abs(view.position(p.xy).z + 2) < 0.01), 0, 1);
    }
    view.replace_color(result);
  })");
  set.tile(0, 0, flat_color(pure_blue), 4);
  set.tile(1, 2, flat_color(pure_blue), -2);
  for (const uint32_t samples : {1U, 4U})
    EXPECT_EQ(set.map(set.renderer(plain({script_feature("near")}, {.samples = samples}))), "r... .... .g.. ....");
}

const std::string trail = R"(@feature fn trail(view: View) {
  let past = view.history();
  shade (p in past.next) { return past.valid ? past.previous[p.xy - vec2i(1, 0)] + view.color[p.xy] : vec4f(); }
  view.replace_color(past.next);
})";

TEST(GpuScripts, HistoryLastsThroughASaveAndAFailedFrame) {
  const Set set(trail);
  set.tile(0, 0, flat_color(pure_red));
  bool fails = false;
  const Feature spoiler = Feature::of(Hook::before_output, {}, [&](FeatureView& view) {
    if (fails) view.context().fail({"spoilt", "on purpose"});
  });
  const Renderer renderer = set.renderer(plain({script_feature("trail"), spoiler}));
  EXPECT_EQ(set.map(renderer), ".... .... .... ....");
  EXPECT_EQ(set.map(renderer), "r... .... .... ....");
  fails = true;
  EXPECT_EQ(set.render(renderer).error().id, "spoilt");
  fails = false;
  set.define("fn unrelated() {}");
  EXPECT_EQ(set.map(renderer), "rr.. .... .... ....");
}

TEST(GpuScripts, ASaveChangesTheCodeAndTheHookAndKeepsVariables) {
  const Set set(swap + R"(
    var frames = 0;
    @feature(before_output) fn mark(view: View) {
      frames++;
      shade (p in view.color) { if (p.xy.x >= frames || p.xy.y > 0) { discard; } return vec4f(1, 0, 0, 1); }
    })");
  const Renderer renderer = set.renderer(plain({script_feature("mark"), script_feature("swap")}));
  EXPECT_EQ(set.map(renderer), "r... .... .... ....");
  set.define(R"(@feature fn mark(view: View) {
    frames++;
    shade (p in view.color) { if (p.xy.x >= frames || p.xy.y != 1) { discard; } return vec4f(1, 0, 0, 1); }
  })");
  EXPECT_EQ(set.map(renderer), ".... gg.. .... ....");
}

TEST(GpuScripts, VariablesAreBuiltAgainAfterAFailedFirstFrameOrALostDevice) {
  using enum engine::Phase;
  const Set set(R"(
    fn painted() -> Texture { let made = texture(4, 4); shade (p in made) { return vec4f(0, 1, 0, 1); } return made; }
    let ink = painted();
    @feature fn show(view: View) { view.replace_color(ink); })");
  for (const engine::Phase phase : {declare, compile, prepare, execute, submit}) {
    const Renderer renderer = set.renderer(plain({script_feature("show")}));
    for (const rhi::InjectedFault fault : {rhi::InjectedFault::failure, rhi::InjectedFault::loss}) {
      live::Access::state(set.engine)->engine.inject(phase, fault);
      EXPECT_FALSE(set.render(renderer));
      EXPECT_EQ(set.map(renderer), "gggg gggg gggg gggg");
    }
  }
}

TEST(GpuScripts, APipelineGetsComputeFromKernels) {
  const Set set(R"(
    let counts = atomics<u32>(1);
    @pipeline fn tally(view: View, source: Texture, result: Texture) {
      counts.clear();
      parallel for (p in source) { if (source[p.xy].r > 0.5) { counts.add(0, 1); } }
      parallel for (p in result) { result[p.xy] = vec4f(0, f32(p.xy.y == 0 && u32(p.xy.x) < counts[0]), 0, 1); }
      parallel for (p in result) { result[p.xy] = result[p.xy - vec2i(0, 1)]; }
    })");
  for (int i = 0; i < 3; ++i) set.tile(i, i, flat_color(pure_red));
  bool has_compute = false;
  const Result<> drawn = set.render([&](RenderContext& context) {
    has_compute = context.supports(ShaderFeature::compute);
    const Target color = context.transient("colour");
    const Target result = context.transient("result");
    const DrawList all = context.list(context.cull(), Queue::opaque);
    context.scene_pass({.colors = {color}}, [&](PassContext& pass) { pass.draw(all); });
    run_script(context, "tally", {{"source", color}, {"result", result}});
    context.present(result);
  });
  if (has_compute) {
    must(drawn);
    EXPECT_EQ(set.map(), ".... ggg. .... ....");
  } else {
    EXPECT_EQ(drawn.error().id, "unsupported");
    EXPECT_EQ(set.try_renderer(script_pipeline("tally")).error().id, "unsupported");
  }
}

TEST(GpuScripts, APipelineInLimnDrawsListsAndPrograms) {
  const Set set(R"(
    import std::render::screen::Screen;
    @uniform(draw) var glow: Texture;
    @fragment fn resolve(s: Screen) -> @location(0) vec4f { return vec4f(glow[vec2i(s.position.xy)].gbr, 1); }
    @pipeline fn deferred(view: View) {
      let seen = view.cull();
      glow = view.transient();
      view.pass(view.objects(seen, .opaque, "attributes"), [view.transient(), view.transient(), glow],
                depth: view.transient_depth());
      let result = view.transient();
      view.pass(view.fullscreen("resolve"), result);
      view.present(result);
    })");
  set.tile(1, 1, flat_color(pure_green), 1);
  set.tile(1, 1, flat_color(pure_blue));
  EXPECT_EQ(set.map(set.renderer(script_pipeline("deferred"))), ".... .r.. .... ....");
}

TEST(Scripts, MistakesAreErrors) {
  const Set set(swap + R"(
    var kept: Texture;
    @feature fn keep(view: View) { kept = view.transient(); }
    @feature fn reuse(view: View) { shade (p in kept) { return vec4f(); } }
    @feature fn peek(view: View) { print(view.color[vec2i()]); }
    @feature fn wants(view: View, level: f32) {}
    @feature fn into_depth(view: View) { shade (p in view.depth) { return vec4f(); } }
    @feature fn huge(view: View) { _ = view.transient(scale: 1e9); }
    @pipeline fn whole(view: View) {})",
                On::null);
  const auto error_of = [&](std::vector<Feature> features) {
    return set.try_renderer(plain(std::move(features)))
        .and_then([&](const auto& made) { return set.render(made); })
        .error()
        .id;
  };
  EXPECT_EQ(error_of({script_feature("none")}), "unknown-function");
  EXPECT_EQ(error_of({script_feature("whole")}), "wrong-function");
  EXPECT_EQ(error_of({script_feature("swap", {{"shove", 1}})}), "unknown-name");
  EXPECT_EQ(error_of({script_feature("swap", {{"shift", 0.5F}})}), "wrong-type");
  EXPECT_EQ(error_of({script_feature("wants")}), "argument-count");
  EXPECT_EQ(error_of({script_feature("keep"), script_feature("reuse")}), "expired");
  EXPECT_EQ(error_of({script_feature("peek")}), "lent-texture");
  EXPECT_EQ(error_of({script_feature("into_depth")}), "lent-texture");
  EXPECT_EQ(error_of({script_feature("huge")}), "bad-size");
}

TEST(Scripts, ASteadyFrameAllocatesNothing) {
  const Set set(swap + trail, On::null);
  set.tile(0, 0, flat_color(pure_red));
  const Renderer renderer =
      set.renderer(plain({script_feature("swap", {{"shift", 1}}), script_feature("trail"), script_feature("to_blue")}));
  const auto frames = [&] {
    for (int i = 0; i < 20; ++i) must(set.render(renderer));
  };
  frames();
  EXPECT_EQ(count_allocations(frames), 0);
}

TEST(GpuScripts, AFolderStandsInForStdAndIsWatched) {
  const Scratch scratch;
  const auto write = [&](const std::string& color) {
    scratch.write(
        "effects.limn",
        "@pixel_effect fn tonemap(color: vec4f, p: Pixel, curve = 0u, exposure = 1.0) -> vec4f { return vec4f(" +
            color + ", 1); }");
  };
  write("1, 0, 0");
  const Rig rig(Library({.on_diagnostic = {}, .standard_folder = scratch.folder()}));
  const Renderer renderer = must(Renderer::create({.engine = rig.engine}));
  const auto shown = [&] {
    must(renderer.render(Scene(), Camera(), rig.window));
    return as<Rgba>(must(rig.engine.read(rig.window)))[0];
  };
  EXPECT_EQ(shown(), red);
  write("0, 1, 0");
  for (int i = 0; i < 2000 && shown() != green; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(shown(), green);
  write("0, 1, missing");
  rig.library.reload();
  rig.library.wait();
  EXPECT_THAT(rig.library.errors().at(0).place.file, testing::EndsWith("/effects.limn"));
  EXPECT_EQ(shown(), green);
}

}  // namespace
}  // namespace limn::test
