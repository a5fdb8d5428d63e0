// The Forward pipeline, its features, and the prepasses of nodes.

#include "live/core.hpp"
#include "render/rig.hpp"
#include "support/scratch.hpp"

namespace limn::test {
namespace {

const std::string effects = R"(
import std::render::screen::Screen;
import std::present::srgb_from_linear;
@uniform(material) var source: Texture;
@uniform(material) var tint = vec4f(1);
@fragment fn fill(screen: Screen) -> @location(0) vec4f { return tint; }
@fragment fn again(screen: Screen) -> @location(0) vec4f { return source.sample(screen.uv, level: 0) * tint; }
@fragment fn smallest(screen: Screen) -> @location(0) vec4f { return source.sample(screen.uv, level: 9); }
@fragment fn encode(screen: Screen) -> @location(0) vec4f { return vec4f(srgb_from_linear(source.sample(screen.uv).rgb), 1); }
@fragment fn near(screen: Screen) -> @location(0) vec4f { return vec4f(step(0.5, source[vec2i(screen.position.xy)].r)); }
@pixel_effect fn times(color: vec4f, p: Pixel, by = 0.5) -> vec4f { return vec4f(color.rgb * by, color.a); }
@pixel_effect fn through(color: vec4f, p: Pixel, gel: Texture) -> vec4f { return color * gel[vec2i(0)]; }
@pixel_effect fn slope(color: vec4f, p: Pixel) -> vec4f { return vec4f(4 * (dpdx(p.uv.x) + abs(dpdy(p.uv.y))) - 1); }
@pixel_effect fn ramp(color: vec4f, p: Pixel) -> vec4f { return color * vec4f(p.uv, p.pos.x / 200, 1); }
@pixel_effect fn drawn_ramp(color: vec4f, p: Pixel) -> vec4f { return ramp(color, p) + dpdx(p.pos.y); }
@pixel_effect fn left_plus(color: vec4f, p: Pixel, more: vec3f) -> vec4f { return color + vec4f(p.xy.x < 2 ? more : vec3f(), 0); }
)";

/// Replaces the scene's colour with what a program makes of one of the view's targets.
Feature filter(const char* program, Needs needs, Target (FeatureView::*source)() const,
               Encoding encoding = Encoding::linear) {
  return Feature::of(Hook::after_transparent, needs, [=](FeatureView& view) {
    const Target result = view.transient();
    view.context().fullscreen(program, result, {{"source", (view.*source)()}});
    view.replace_color(result, encoding);
  });
}

/// The render passes of a frame that follows another.
uint64_t passes(Set& set, const Renderer& renderer) {
  must(set.render(renderer));
  const uint64_t before = set.probe.encoded.render_passes;
  must(set.render(renderer));
  return set.probe.encoded.render_passes - before;
}

TEST(Forward, RunsHooksInTheOrderOfTheFrame) {
  Set set("", On::null);
  std::string log;
  const auto note = [&](const char* word) { return [&log, word](auto&&...) { log += word; }; };
  set.tile(0, 0, flat_color(pure_red)).on_draw(note(" opaque "));
  set.tile(0, 0, flat_color({1, 1, 1, 0.5})).on_draw(note(" transparent "));
  set.scene.add().set_prepass({PrepassKind::raster, note(" raster ")});
  set.scene.add().set_prepass({PrepassKind::compute, note("compute ")});
  std::vector<Feature> features;
  for (int hook = 8; hook >= 0; --hook)
    features.push_back(Feature::of(Hook(hook), {}, [&log, hook](FeatureView&) { log += std::to_string(hook); }));
  must(set.render(set.renderer(plain(features))));
  EXPECT_EQ(log, "compute 012 opaque 3 raster 4 transparent 5678");
}

TEST(Forward, SplitsTheSceneOnlyWhenAsked) {
  struct Sometimes : FeatureRuntime {
    void plan(RenderContext&, Needs& needs) override { needs = wanted; }
    void record(FeatureView& view) override {
      EXPECT_TRUE(!wanted.depth || view.depth());
      size = view.size();
    }
    Needs wanted;
    glm::uvec2 size{0};
  };
  Set set("", On::null);
  set.tile(0, 0, flat_color(pure_red));
  set.tile(0, 0, flat_color({1, 1, 1, 0.5}));
  EXPECT_EQ(passes(set, set.renderer(forward())), 2);
  EXPECT_EQ(passes(set, set.renderer(plain({Feature::of(Hook::after_opaque, {.split = true}, [](FeatureView&) {})}))),
            3);

  auto runtime = std::make_shared<Sometimes>();
  const Renderer renderer =
      set.renderer(plain({{Hook::after_opaque, {}, [&](const PipelineSetup&) { return runtime; }}}));
  for (const auto& [needs, count] :
       {std::pair{Needs{.split = true}, 3}, {{}, 2}, {{.depth = true}, 3}, {{.scale = 0.5}, 2}}) {
    runtime->wanted = needs;
    EXPECT_EQ(passes(set, renderer), count);
  }
  EXPECT_EQ(runtime->size, glm::uvec2(2));
}

TEST(Forward, HoldsFeaturesToWhatTheyStated) {
  Set set(effects, On::null);
  const auto error = [&](Feature feature) { return error_id(set.render(set.renderer(plain({std::move(feature)})))); };
  EXPECT_EQ(error(filter("again", {}, &FeatureView::color)), "undeclared-need");
  EXPECT_EQ(error(filter("near", {.color = true}, &FeatureView::depth)), "undeclared-need");
  EXPECT_EQ(error(filter("again", {}, &FeatureView::opaque)), "undeclared-need");
  EXPECT_EQ(error(Feature::of(Hook::before_opaque, {.color = true}, [](FeatureView& view) { view.color(); })),
            "wrong-hook");
  EXPECT_EQ(error(Feature::effect("times", {}, Hook::after_opaque)), "wrong-hook");
  EXPECT_EQ(error(Feature::effect("times", {{"buy", 1.0F}})), "unknown-name");
  EXPECT_NE(error(Feature::effect("absent")), "ok");
  EXPECT_EQ(error_id(set.try_renderer(forward({.samples = 2}))), "bad-sample-count");
}

TEST(GpuForward, EncodesExactlyOnce) {
  Set set(effects);
  set.tile(0, 0, flat_color({0.5, 0.5, 0.5, 1}));
  const Feature encoded = filter("encode", {.color = true}, &FeatureView::color, Encoding::srgb);
  const Feature grey = Feature::of(Hook::before_output, {}, [](FeatureView& view) {
    view.draw([](PassContext& pass) { pass.fullscreen("fill", {{"tint", glm::vec4(0.5, 0.5, 0.5, 1)}}); });
  });
  for (const TextureFormat format : {TextureFormat::rgba8unorm, TextureFormat::rgba8unorm_srgb}) {
    set.window = must(set.engine.texture({4, 4, format}));
    EXPECT_EQ(set.pixels(set.renderer())[0][0], 188);
    EXPECT_NEAR(set.pixels(set.renderer(plain({encoded})))[0][0], 188, 1);
    EXPECT_EQ(set.pixels(set.renderer(plain({encoded, Feature::effect("times")})))[0][0], 137);
    EXPECT_EQ(set.pixels(set.renderer(plain({encoded, grey})))[5][0], 188);
  }
  set.window = must(set.engine.texture({4, 4, TextureFormat::rgb10a2unorm}));
  must(set.render(set.renderer()));
  EXPECT_EQ(as<uint32_t>(must(set.engine.read(set.window)))[0] % 1024, 752);
  set.window = must(set.engine.texture({4, 4, TextureFormat::rgba32float}));
  must(set.render(set.renderer()));
  EXPECT_EQ(as<Floats>(must(set.engine.read(set.window)))[0][0], 0.5F);
}

TEST(GpuForward, TheSceneKeepsLightAboveOneUnlessItsFormatCannot) {
  Set set(effects);
  set.tile(0, 0, Pbr{.color = {0, 0, 0, 1}, .emissive = {2, 0, 0}, .metallic = 1});
  set.scene.set_sky({.intensity = 0});
  const std::vector halved{Feature::effect("times")};
  EXPECT_EQ(set.pixels(set.renderer(plain(halved)))[0][0], 255);
  EXPECT_EQ(set.pixels(set.renderer(plain(halved, {.color_format = TextureFormat::rgba8unorm})))[0][0], 188);
}

TEST(GpuForward, EffectsRunInOrder) {
  Set set(effects);
  const Feature more = Feature::effect("left_plus", {{"more", glm::vec3(0.5, 0, 0)}}, Hook::after_transparent);
  const Feature twice = Feature::effect("times", {{"by", 2.0F}}, Hook::after_transparent);
  const Feature between = filter("again", {.color = true}, &FeatureView::color);
  EXPECT_EQ(set.map(set.renderer(plain({more, twice}))), "rr.. rr.. rr.. rr..");
  EXPECT_EQ(set.map(set.renderer(plain({more, between, twice}))), "rr.. rr.. rr.. rr..");
  EXPECT_EQ(set.pixels(set.renderer(plain({twice, more})))[0][0], 188);
}

TEST(Forward, AdjacentEffectsAreOnePass) {
  Set set(effects, On::null);
  const Feature effect = Feature::effect("times");
  EXPECT_EQ(passes(set, set.renderer(plain({effect, effect, tonemap()}))), 2);
}

TEST(GpuForward, FeaturesSampleDepthAndDrawAgainstIt) {
  Set set(effects);
  set.tile(0, 0, flat_color(pure_red), 5);
  set.tile(1, 0, flat_color(pure_red), -5);
  const Node sheet = set.scene.detached(set.mesh, flat_color(pure_blue));
  sheet.set_scale({4, 4, 1});
  sheet.update();
  const Feature draws = Feature::of(Hook::before_post, {}, [&](FeatureView& view) {
    view.draw([&](PassContext& pass) { pass.draw(view.context().ordered_list(view.culled(), {&sheet, 1})); });
  });
  const Feature near = filter("near", {.depth = true}, &FeatureView::depth);
  for (const uint32_t samples : {1U, 4U}) {
    EXPECT_EQ(set.map(set.renderer(plain({near}, {.samples = samples}))), "w... .... .... ....");
    EXPECT_EQ(set.map(set.renderer(plain({draws}, {.samples = samples}))), "rbbb bbbb bbbb bbbb");
    EXPECT_EQ(set.map(set.renderer(plain({near, draws}, {.samples = samples}))), "wbbb bbbb bbbb bbbb");
  }
}

TEST(GpuForward, SampledDepthHasWhatCameBeforeItWhateverTheSamples) {
  Set set(effects);
  set.tile(0, 0, flat_color(pure_red), 5);
  set.tile(1, 0, Pbr{.transmission = 1}, 5);
  const Node sheet = set.scene.detached(set.mesh, flat_color(pure_blue));
  sheet.set_position({0.5, 1.5, 5});
  sheet.update();
  const Feature early = Feature::of(Hook::after_opaque, {.depth = true}, [](FeatureView& view) { view.depth(); });
  const Feature draws = Feature::of(Hook::after_opaque, {}, [&](FeatureView& view) {
    view.draw([&](PassContext& pass) { pass.draw(view.context().ordered_list(view.culled(), {&sheet, 1})); });
  });
  const Feature near = filter("near", {.depth = true}, &FeatureView::depth);
  for (const uint32_t samples : {1U, 4U})
    EXPECT_EQ(set.map(set.renderer(plain({early, draws, near}, {.samples = samples}))), "www. .... .... ....");
}

TEST(GpuForward, AnEffectThatLiftsBlackLeavesATransparentBackgroundClear) {
  Set set(effects);
  const Renderer renderer = set.renderer(PipelineFactory::of([](RenderContext& context) {
    const Target clear = context.transient("clear");
    context.fullscreen("fill", clear, {{"tint", glm::vec4(0)}});
    context.present(clear, Encoding::linear, {{"left_plus", {{"more", glm::vec3(1)}}}});
  }));
  EXPECT_THAT(set.pixels(renderer)[0], ElementsAre(0, 0, 0, 0));
}

TEST(GpuForward, AnEffectCannotSampleItsOwnTargetAtAnySize) {
  Set set(effects);
  for (const uint32_t side : {4U, 128U}) {
    set.window = must(set.engine.texture({side, side, TextureFormat::rgba8unorm}));
    EXPECT_EQ(error_id(set.render([](RenderContext& context) {
                const Target source = context.transient("source");
                const Target target = context.transient("target", {TextureFormat::rgba8unorm_srgb});
                for (const Target each : {source, target}) context.fullscreen("fill", each);
                context.apply(source, Encoding::linear, {{"through", {{"gel", target}}}}, target);
              })),
              "feedback-loop");
  }
}

TEST(GpuForward, CapturesTheOpaqueSceneWithMips) {
  Set set(effects);
  set.scene.add(set.mesh, flat_color({0, 1, 0, 0.9})).set_scale(glm::vec3(4));
  for (int x = 0; x < 4; ++x) set.tile(x, 0, flat_color(pure_red), -1);
  const ForwardOptions captures{.samples = 4, .capture_opaque = true};
  EXPECT_EQ(set.map(set.renderer(plain({filter("again", {}, &FeatureView::opaque)}, captures))), "rrrr .... .... ....");
  EXPECT_THAT(set.pixels(set.renderer(plain({filter("smallest", {}, &FeatureView::opaque)}, captures)))[9],
              ElementsAre(137, 0, 0, 255));
}

TEST(GpuForward, SamplesSmoothEdgesAndScaleResizes) {
  Set set;
  set.tile(0, 0, flat_color(pure_red)).set_position({-1, 1.5, 0});
  EXPECT_THAT(set.pixels(set.renderer(plain({}, {.samples = 4})))[0], ElementsAre(188, 0, 0, 255));
  const Feature doubled = Feature::of(Hook::before_shadows, {.scale = 2}, [](FeatureView&) {});
  EXPECT_THAT(set.pixels(set.renderer(plain({doubled})))[0], ElementsAre(188, 0, 0, 255));
}

TEST(GpuForward, EffectsRunOnEachSampleWhereTheDeviceCanReadThem) {
  Set set(effects);
  set.tile(0, 0, flat_color({1000, 0, 0, 1})).set_position({-1, 1.5, 0});
  set.tile(0, 3, flat_color(pure_red));
  const bool reads =
      live::Access::state(set.engine)->device->adapter().capabilities.has(rhi::Capability::multisample_reads);
  const Feature between = filter("again", {.color = true}, &FeatureView::color);
  const Feature early = Feature::effect("tonemap", {{"curve", 3U}}, Hook::after_transparent);
  for (const std::vector<Feature>& features : {std::vector{tonemap(ToneMap::reinhard)}, {early, between}}) {
    const std::vector<Rgba> pixels = set.pixels(set.renderer(plain(features, {.samples = 4})));
    EXPECT_NEAR(pixels[0][0], reads ? 187 : 255, 1);
    EXPECT_NEAR(pixels[12][0], 188, 1);
  }
  const Feature slope = Feature::effect("slope");
  EXPECT_EQ(set.map(set.renderer(plain({slope}, {.samples = 4}))), "wwww wwww wwww wwww")
      << "derivatives hold at edges";
}

TEST(GpuForward, AKernelGivesTheOutputThatFragmentsDo) {
  Set set(effects);
  set.scene.set_background({0.1, 0.2, 0.3, 1});
  set.scene.add(must(Mesh::torus()), Pbr{.metallic = 1, .roughness = 0.2F}).set_rotation({0.6, 0, 0, 0.8});
  // Enough pixels for a kernel, and no whole number of workgroups.
  const auto picture = [&](const Renderer& renderer, TextureOptions options, bool whole) {
    options.width = whole ? 130 : 140;
    options.height = whole ? 131 : 150;
    const Texture target = must(set.engine.texture(options));
    must(renderer.render(Scene(), set.camera, target));
    must(renderer.render({View{set.scene, set.camera, target, Rect{whole ? 0U : 7U, whole ? 0U : 11U, 130, 131}}}));
    return as<uint8_t>(must(set.engine.read(target)));
  };
  const Feature between = filter("again", {.color = true}, &FeatureView::color);
  const Feature larger = Feature::of(Hook::after_post, {.scale = 1.5F}, [](FeatureView&) {});
  const auto renderers = [&](const Feature& ramp) {
    const auto with = [&](std::vector<Feature> all) { return set.renderer(plain(std::move(all), {.samples = 4})); };
    return std::array{with({ramp, tonemap()}), with({ramp, between}), with({larger, ramp})};
  };
  const auto kernels = renderers(Feature::effect("ramp", {}, Hook::after_transparent));
  const auto fragments = renderers(Feature::effect("drawn_ramp", {}, Hook::after_transparent));
  std::vector<TextureOptions> targets{{}, {.format = TextureFormat::rgba8unorm}};
  if (set.engine.supports(ShaderFeature::compute))
    targets.push_back({.format = TextureFormat::rgba8unorm, .storage = true});
  for (size_t i = 0; i < kernels.size(); ++i) {
    for (const bool whole : {true, false}) {
      const std::vector<uint8_t> drawn = picture(fragments[i], {}, whole);
      for (const TextureOptions& target : targets) {
        const std::vector<uint8_t> stored = picture(kernels[i], target, whole);
        for (size_t at = 0; at < drawn.size(); ++at) ASSERT_NEAR(stored[at], drawn[at], 1) << i << " " << at / 4;
      }
    }
  }
}

TEST(Forward, TheOutputIsAKernelUnlessAnEffectNeedsFragments) {
  Set set(effects, On::null);
  set.window = must(set.engine.texture({128, 128}));
  const Feature through = Feature::effect("through", {{"gel", must(set.engine.texture({1, 1}, green))}});
  const Renderer renderer = set.renderer(plain({through, tonemap()}, {.samples = 4}));
  const auto dispatches = [&](const std::string& body) {
    set.define("@pixel_effect fn through(color: vec4f, p: Pixel, gel: Texture) -> vec4f { " + body + " }");
    must(set.render(renderer));
    set.engine.catch_up();
    const uint64_t before = set.probe.encoded.dispatches;
    must(set.render(renderer));
    return set.probe.encoded.dispatches - before;
  };
  for (const char* body :
       {"return fwidth(color);", "return gel.sample(p.uv);", "if (color.r > 1) { discard; } return color;"}) {
    EXPECT_EQ(dispatches("return gel.sample(p.uv, level: 0) * gel[p.xy];"), 1);
    EXPECT_EQ(dispatches(body), 0) << body;
  }
  EXPECT_THAT(set.warnings, testing::IsEmpty());
}

TEST(Forward, AnEffectThatAnEditRemovesGoesOn) {
  for (const char* result : {"color", "fwidth(color)"}) {
    const Scratch scratch;
    const std::string source = "@pixel_effect fn mine(color: vec4f, p: Pixel) -> vec4f { return ";
    const Rig rig(must(Library::watch(scratch.write("main.limn", source + result + "; }"))), On::null);
    const Renderer renderer =
        must(Renderer::create({.pipeline = plain({Feature::effect("mine")}), .engine = rig.engine}));
    const Texture target = must(rig.engine.texture({128, 128}));
    must(renderer.render(Scene(), Camera(), target));
    scratch.write("main.limn", "const unused = 0;");
    rig.library.reload();
    rig.library.wait();
    for (int i = 0; i < 2; ++i) EXPECT_EQ(error_id(renderer.render(Scene(), Camera(), target)), "ok");
    EXPECT_EQ(rig.warnings.at(0).id, "not-rebuilt");
  }
}

TEST(Forward, SamplesThatEffectsReadAreNotAlsoResolved) {
  const auto textures = [](std::vector<Feature> features) {
    Set set("", On::null);
    const Renderer renderer = set.renderer(plain(std::move(features), {.samples = 4}));
    must(set.render(renderer));
    return set.probe.created(rhi::ObjectKind::texture);
  };
  EXPECT_EQ(textures({tonemap()}) + 1, textures({}));
}

TEST(GpuForward, AnEffectKeepsTheArgumentsThatItWasAppliedWith) {
  Set set(effects);
  set.tile(0, 0, flat_color({1, 1, 1, 1}));
  const Feature both = Feature::of(Hook::before_post, {}, [&](FeatureView& view) {
    for (const float by : {4.0F, 0.25F}) view.apply({std::string("times"), {{std::string("by"), by}}});
    view.apply({"through", {{"gel", must(set.engine.texture({1, 1}, green))}}});
  });
  EXPECT_EQ(set.map(set.renderer(plain({both}))), "g... .... .... ....");
}

TEST(GpuForward, WhatAFeatureDrawsOntoTheColourStays) {
  Set set(effects);
  set.tile(0, 0, flat_color({1, 0, 0, 0.9999}));
  const Feature paints = Feature::of(Hook::after_opaque, {.color = true}, [](FeatureView& view) {
    view.context().fullscreen("fill", view.color(), {{"tint", pure_green}});
  });
  for (const uint32_t samples : {1U, 4U})
    EXPECT_EQ(set.map(set.renderer(plain({paints}, {.samples = samples}))).substr(1), "ggg gggg gggg gggg");
}

TEST(GpuForward, ShowsTheBackgroundOrTheSky) {
  Set set;
  set.tile(0, 0, flat_color(pure_red));
  set.scene.set_background(pure_blue);
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "rbbb bbbb bbbb bbbb");
  set.scene.set_background({1, 1, 1, 0});
  EXPECT_EQ(set.pixels(renderer)[1], Rgba{});
  set.scene.set_sky({.picture = must(Picture::from_pixels(1, 1, TextureFormat::rgba8unorm, green)), .visible = true});
  EXPECT_EQ(set.map(renderer), "rggg gggg gggg gggg");
}

TEST(GpuForward, TheStudioMakesWayForASun) {
  Set set;
  set.tile(0, 0, {});
  const Renderer renderer = set.renderer(forward());
  const int alone = set.pixels(renderer)[0][1];
  const Node sun = set.scene.add(Light{.intensity = 3});
  const int lit = set.pixels(renderer)[0][1];
  sun.look_at({0, 0, 1});
  const int shaded = set.pixels(renderer)[0][1];
  EXPECT_GT(alone, 180);
  EXPECT_GT(lit, shaded + 80);
  EXPECT_GT(shaded, 60);
  sun.set_layers(2);
  set.camera.layers = 1;
  EXPECT_EQ(set.pixels(renderer)[0][1], alone) << "a sun that the camera does not see dims nothing";
}

TEST(Prepass, RunsOnlyWhileItsNodeCanBeSeen) {
  Set set("", On::null);
  set.tile(0, 0, flat_color(pure_red));
  set.tile(0, 0, flat_color({1, 1, 1, 0.5}));
  const Node parent = set.scene.add();
  const Node node = parent.add();
  int runs = 0;
  node.set_prepass({.record = [&](RenderContext& context, Culled culled) {
    EXPECT_EQ(context.count(context.list(culled, Queue::all)), 2);
    ++runs;
  }});
  const Renderer renderer = set.renderer();
  const auto is_active = [&] {
    runs = 0;
    const uint64_t count = passes(set, renderer);
    EXPECT_EQ(count, runs != 0 ? 3 : 2);
    return runs != 0;
  };
  EXPECT_TRUE(is_active());
  parent.set_visible(false);
  EXPECT_FALSE(is_active());
  parent.set_visible(true);
  node.set_layers(2);
  set.camera.layers = 1;
  EXPECT_FALSE(is_active());
  node.set_layers(3);
  EXPECT_TRUE(is_active());
}

TEST(Prepass, HearsOfEachFrameOnce) {
  Set set("", On::null);
  std::string log;
  set.scene.add().set_prepass({.record = [&](RenderContext&, Culled) { log += "record "; },
                               .committed = [&] { log += "committed "; },
                               .discarded = [&] { log += "discarded "; }});
  const Renderer renderer = set.renderer();
  const std::array<View, 2> views{{{set.scene, set.camera, set.window}, {set.scene, set.camera, set.window}}};
  must(renderer.render(views));
  set.probe.failing_submits = 1;
  EXPECT_FALSE(renderer.render(views));
  EXPECT_EQ(log, "record record committed record record discarded ");
}

TEST(GpuPrepass, FeedsATransparentMaterialOnEveryBackend) {
  Set set(effects);
  const Texture texture = must(set.engine.texture({2, 2}));
  const Material material = Pbr{.alpha_mode = AlphaMode::blend, .unlit = true};
  material.set_texture(TextureSlot::color, {texture});
  const Node node = set.tile(0, 0, material);
  Prepass prepass{.record = [&](RenderContext& context, Culled) {
    context.fullscreen("fill", context.import(texture), {{"tint", pure_green}});
  }};
  node.set_prepass(prepass);
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "g... .... .... ....");
  prepass.kind = PrepassKind::compute;
  node.set_prepass(prepass);
  EXPECT_EQ(error_id(set.render(renderer)), set.engine.supports(ShaderFeature::compute) ? "ok" : "missing-capability");
}

}  // namespace
}  // namespace limn::test
