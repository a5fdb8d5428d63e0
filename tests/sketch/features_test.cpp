// Features, surfaces and pipelines in sketches.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sketch/harness.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

/// The camera sees the scene as 4 by 4 pixels, each one unit wide.
const std::string stage = R"(
var scene = Scene();
let camera = Camera(view: std::transform::translation(vec3f(0, 0, -10)), height: 4, near: 1, far: 20);
fn flat(color: vec3f) -> Material { return Pbr(color: vec4f(color, 1), unlit: true); }
fn tile(x: f32, y: f32, material: Material) -> Node {
  let node = scene.add(cube(), material);
  node.position = vec3f(x - 1.5, 1.5 - y, 0);
  return node;
}
@pixel_effect fn same(color: vec4f, p: Pixel) -> vec4f { return color; }
)";

class FeatureSketch : public SketchTest {
 protected:
  std::string begin(const std::string& source, rhi::BackendKind backend) {
    input.size = {4, 4};
    return start(stage + source, backend);
  }
  std::string begin(const std::string& source) { return begin(source, drawing); }

  /// A letter for each pixel, or the errors.
  std::string map() {
    if (!errors().empty()) return to_string(sketch->errors()[0]);
    const std::array<std::pair<Rgba, char>, 4> letters{{{black, '.'}, {red, 'r'}, {green, 'g'}, {blue, 'b'}}};
    std::string text;
    for (uint32_t i = 0; i < 16; ++i) {
      const auto* found = std::ranges::find(letters, pixel(i % 4, i / 4), &std::pair<Rgba, char>::first);
      text.append(i != 0 && i % 4 == 0 ? " " : "").push_back(found == letters.end() ? '?' : found->second);
    }
    return text;
  }
};

TEST_F(FeatureSketch, ContoursDarkenWhereTheDistanceJumps) {
  const auto source = [](const std::string& strength) {
    return R"(
import std::effects::tonemap;

var scene = Scene();
var camera = OrbitCamera(radius: 6);
var ball = scene.add(sphere(), Pbr(color: vec4f(1, 0.2, 0.1, 1), roughness: 0.4));   // a Node

fn setup() {
  scene.add(DirectionalLight(direction: vec3f(-1, -2, -1), intensity: 3, shadows: true));
  scene.add(plane(), Pbr()).scale = vec3f(10);
}

@feature(after_transparent)
fn contours(view: View, strength = 1.0) {
  let result = view.transient(.rgba16float);
  shade (p in result) {
    let edge = abs(view.distance(p.xy) - view.distance(p.xy + vec2i(1, 0)));
    return view.color[p.xy] * (1 - strength * step(0.2, edge));
  }
  view.replace_color(result, .linear);
}

fn frame() {
  camera.update();
  ball.position = vec3f(0, 1, 0);
  render(scene, camera, features: [contours(strength: )" +
           strength + "), tonemap(.neutral)]);\n}";
  };
  input.size = {64, 64};
  start(source("0"), drawing);
  ASSERT_EQ(errors(), "");
  const std::vector<float> plain = sketch->executor().read_linear_canvas().value();
  save(source("1"));
  const std::vector<float> lined = sketch->executor().read_linear_canvas().value();
  int darkened = 0;
  for (size_t i = 0; i < plain.size(); i += 4) {
    darkened += plain[i] > 0.01 && lined[i] == 0 ? 1 : 0;
    EXPECT_TRUE(lined[i] == 0 || lined[i] == plain[i]);
  }
  EXPECT_GT(darkened, 20);
  EXPECT_LT(darkened, 64 * 64 / 4);
}

TEST_F(FeatureSketch, EffectsTakeArgumentsAndStateAndShareAPass) {
  begin(R"(
    var column = 0;
    let ink = texture(1, 1);
    let a = tile(0, 0, flat(vec3f(1, 0, 0)));
    @pixel_effect fn line(color: vec4f, p: Pixel, row: i32, map: Texture) -> vec4f {
      return all(p.xy == vec2i(column, row)) ? map.sample(p.uv) : color;
    }
    @pixel_effect fn turn(color: vec4f, p: Pixel) -> vec4f { return color.brga; }
    fn frame() {
      column = env.frame;
      ink.clear(vec3f(0, 1, 0));
      if (env.frame >= 2) { render(scene, camera, features: [same()]); return; }
      render(scene, camera, features: [line(1, ink), turn(), line(row: 2, map: ink)]);
    })");
  EXPECT_EQ(map(), "g... b... g... ....");
  frames();
  const uint32_t passes = sketch->executor().counts().passes;
  EXPECT_EQ(map(), "g... .b.. .g.. ....");
  frames(2);
  EXPECT_EQ(sketch->executor().counts().passes, passes - 1);  // The clear of `ink`.
}

TEST_F(FeatureSketch, ASurfaceMovesAndColoursAndFollowsState) {
  const auto source = [](const std::string& swizzle) {
    return R"(
      var time = 0.0;  // The renderer has a uniform of this name.
      let ink = texture(1, 1);
      @surface fn slide(s: ptr<function, Surface>, by = 1.0, map: Texture) {
        s.position += vec3f(by, -time, 0) * map.sample(s.uv).a;
        s.color = map.sample(s.uv).)" +
           swizzle + R"(;
      }
      @surface fn blue(s: ptr<function, Surface>) { s.color = vec4f(0, 0, 1, 1); }
      let a = tile(-4, 0, Pbr(unlit: true, surface: slide(by: 6, map: ink)));
      fn frame() {
        ink.clear(vec3f(1, 0, 0));
        time = f32(env.frame);
        if (env.frame == 3) { a.material.surface = blue(); a.position.x = 0.5; }
        render(scene, camera, features: [same()]);
      })";
  };
  begin(source("rgba"));
  EXPECT_EQ(map(), "..r. .... .... ....");
  frames();
  EXPECT_EQ(map(), ".... ..r. .... ....");
  save(stage + source("grba"));
  EXPECT_EQ(map(), ".... .... ..g. ....");
  frames();
  EXPECT_EQ(map(), "..b. .... .... ....");
}

TEST_F(FeatureSketch, HistoryIsKeptForEachCallAndViewAndThroughSaves) {
  const std::string source = R"(
    let other = texture(4, 4);
    @feature fn note(view: View, name: string) {
      let past = view.history();
      print(name, past.valid);
      past.next.clear();
    }
    fn frame() {
      let all = list<Feature>();
      if (env.frame > 0) { all.push(note("late")); }
      for (i in 0..min(env.frame + 1, 2)) { all.push(note("loop{i}")); }
      render(scene, camera, features: all);
      if (env.frame > 1) { render(scene, camera, into: other, features: all); }
    })";
  EXPECT_EQ(begin(source, null), "loop0 false\n");
  EXPECT_EQ(frames(), "late false\nloop0 true\nloop1 false\n");
  EXPECT_EQ(save(stage + "\nfn more() {}" + source),
            "late true\nloop0 true\nloop1 true\nlate false\nloop0 false\nloop1 false\n");
}

TEST_F(FeatureSketch, HistoryOutlastsAnyNumberOfSyncsInAFrame) {
  EXPECT_EQ(begin(R"(
    let other = texture(4, 4);
    @feature fn note(view: View) {
      let past = view.history();
      print(past.valid);
      past.next.clear();
    }
    fn frame() {
      render(scene, camera, features: [note()]);
      for (i in 0..300) {
        render(scene, camera, into: other);
        gpu.sync();
      }
    })",
                  null),
            "false\n");
  EXPECT_EQ(frames(), "true\n");
}

TEST_F(FeatureSketch, AViewIsItsCallWhateverItsTargetAndWhateverCameBefore) {
  EXPECT_EQ(begin(R"(
    @feature fn note(view: View, name: string) {
      let past = view.history();
      print(name, past.valid);
      past.next.clear();
    }
    fn frame() {
      if (env.frame == 1) { render(scene, camera, into: texture(4, 4), features: [note("once")]); }
      for (i in 0..2) {
        render(scene, camera, into: texture(4, 4), features: [note("turn{i}")]);
        gpu.sync();
      }
    })",
                  null),
            "turn0 false\nturn1 false\n");
  EXPECT_EQ(frames(), "once false\nturn0 true\nturn1 true\n");
}

TEST_F(FeatureSketch, AFeatureSharesVariablesAndGarbageWithItsCaller) {
  EXPECT_EQ(begin(R"(
    var calls = 0;
    fn deep(n: i32) -> i32 { var pad: array<i32, 64>; pad[n % 64] = 1; return n == 0 ? 0 : deep(n - 1) + pad[n % 64]; }
    @feature fn churn(view: View, label: string) {
      for (i in 0..20000) { _ = "garbage {i}"; }
      calls += deep(500);
      print(label);
    }
    fn frame() {
      let mine = "mine {env.frame}";
      for (i in 0..2) {
        print(calls * 2);
        render(scene, camera, features: [churn("a{i}"), churn("b{i}")]);
      }
      print(mine);
    })",
                  null),
            "0\na0\nb0\n2000\na1\nb1\nmine 0\n");
}

TEST_F(FeatureSketch, APipelineOpensAViewAndDrawsAnOrderedList) {
  begin(R"(
    let a = tile(0, 0, flat(vec3f(1, 0, 0)));
    let b = tile(3, 3, flat(vec3f(1, 0, 0)));
    let marked = flat(vec3f(0, 0, 1));
    @pixel_effect fn turn(color: vec4f, p: Pixel) -> vec4f { return color.brga; }
    @pipeline fn mirrored(view: View, nodes: list<Node>) {
      let seen = view.transient();
      view.open(camera, seen, features: [turn()]);
      let result = view.transient();
      shade (p in result) { return seen[vec2i(3 - p.xy.x, p.xy.y)]; }
      let culled = view.cull();
      view.shadows(culled);
      view.pass([view.ordered(culled, nodes, material: marked)], result, clear: false);
      view.present(result, [same()]);
    }
    @feature(after_opaque) fn over(view: View) { view.draw(view.ordered(view.cull(), [a], material: marked)); }
    @pipeline fn usual(view: View) { view.forward([over(), turn()]); }
    fn frame() {
      let nodes = list<Node>();
      nodes.push(b);
      if (env.frame == 0) { render(scene, camera, pipeline: mirrored(nodes)); }
      else { render(scene, camera, pipeline: usual); }
    })");
  EXPECT_EQ(map(), "...g .... .... g..b");
  frames();
  EXPECT_EQ(map(), "r... .... .... ...g");
}

TEST_F(FeatureSketch, APipelineResolvesSamplesAndUsesDepthMipsAndItsOwnTextures) {
  begin(R"(
    let a = tile(0, 0, flat(vec3f(1, 0, 0)));
    let kept = texture(4, 4);
    @pixel_effect fn turn(color: vec4f, p: Pixel) -> vec4f { return color.brga; }
    @pipeline fn inner(view: View) {
      let opaque = view.objects(view.cull(), .opaque);
      print(view.is_auxiliary, view.count(opaque), view.camera.position.z);
      let depth = view.transient_depth(samples: 4);
      view.depth_pass(view.objects(view.cull(), .opaque, "depth"), depth);
      let color = view.transient();
      view.pass([opaque, view.sky()], view.transient(samples: 4), depth: depth, resolve: color, clear_depth: false);
      view.present(color);
    }
    @pipeline fn outer(view: View) {
      let seen = view.transient();
      view.open(camera, seen, pipeline: inner);
      view.apply(seen, [turn()], kept);
      let levels = view.with_mips(kept);
      let result = view.transient();
      shade (p in result) { return p.xy.y < 3 ? kept[p.xy] : 16 * levels.sample(p.uv, level: 2).rbga; }
      view.present(result);
    }
    fn frame() { render(scene, camera, pipeline: outer); })");
  EXPECT_EQ(frames(), "true 1 10\n");
  const std::vector<float> all = sketch->executor().read_linear_canvas().value();
  EXPECT_THAT(std::span(all).first(8), testing::ElementsAre(0, 1, 0, 1, 0, 0, 0, 0)) << map();
  EXPECT_EQ(all[15 * 4 + 2], 1);
}

TEST_F(FeatureSketch, AnErrorNamesItsLineAndASaveMendsIt) {
  const auto lines = static_cast<int>(std::ranges::count(stage, '\n'));
  const auto error_of = [&](const std::string& first_line, const std::string& call) {
    save(stage + first_line + "\nfn frame() { render(scene, camera, " + call + "); }");
    const auto all = sketch->errors();
    return all.empty() ? "" : fmt::format("{} {}", all[0].id, static_cast<int>(all[0].place.line) - lines);
  };
  begin("fn frame() {}", null);
  EXPECT_EQ(error_of("@feature fn f(view: View) { assert(false); }", "features: [f()]"), "assertion 1");
  EXPECT_EQ(
      error_of("@pipeline fn f(view: View) { view.pass(view.fullscreen(\"none\"), view.transient()); }", "pipeline: f"),
      "unknown-program 1");
  EXPECT_EQ(error_of("@feature fn g(view: View) {} @pipeline fn f(view: View) { view.present(canvas, [g()]); }",
                     "pipeline: f"),
            "wrong-function 1");
  EXPECT_EQ(error_of("@feature fn f(view: View) { _ = View().transient(); }", "features: [f()]"), "expired 1");
  EXPECT_EQ(error_of("", "features: [Feature()]"), "no-function 2");
  EXPECT_EQ(error_of("", "pipeline: .gpu_driven"), "bad-argument 2");
  EXPECT_EQ(error_of("", "pipeline: .forward"), "");
}

TEST_F(FeatureSketch, AViewsTextureThatIsKeptIsAnErrorWhereverItIsUsed) {
  const auto error_of = [&](const std::string& keep, const std::string& use, const std::string& frame) {
    begin(R"(
      import std::render::screen::Screen;
      var kept: Texture;
      let mine = texture(4, 4);
      let a = tile(0, 0, Pbr());
      @pixel_effect fn given(color: vec4f, p: Pixel, map: Texture) -> vec4f { return map[p.xy]; }
      @pixel_effect fn reads(color: vec4f, p: Pixel) -> vec4f { return kept[p.xy]; }
      @surface fn paint(s: ptr<function, Surface>, map: Texture) { s.color = map.sample(s.uv); }
      @feature fn keep(view: View) { kept = )" +
              keep + R"(; }
      @feature fn use(view: View) { let own = view.transient(); _ = view.color; )" +
              use + R"( }
      fn frame() { if (env.frame == 0) { render(scene, camera, features: [keep()]); } else { )" +
              frame + " } }",
          null);
    EXPECT_EQ(errors(), "");
    frames();
    return sketch->errors().empty() ? "" : to_string(sketch->errors()[0]);
  };
  using testing::HasSubstr;
  const std::string later = "render(scene, camera, features: [use()]);";
  for (const char* keep : {"view.color", "view.depth", "view.history().next", "view.with_mips(mine)"})
    EXPECT_THAT(error_of(keep, "shade (p in mine) { return kept[p.xy]; }", later), HasSubstr("[expired]")) << keep;
  for (const char* use : {"shade (p in kept) { return vec4f(); }", "view.replace_color(kept);", "kept.clear();",
                          "_ = view.with_mips(kept);", "print(kept.size);", "print(kept[vec2i()]);"}) {
    EXPECT_THAT(error_of("view.transient()", use, later), HasSubstr("[expired]")) << use;
  }
  for (const auto& [frame, what] : std::vector<std::pair<std::string, std::string>>{
           {"render(scene, camera, features: [keep(), use()]);", "the texture `kept`"},
           {"parallel for (p in mine) { mine[p.xy] = kept[p.xy]; }", "the texture `kept`"},
           {"render(scene, camera, into: kept);", "this texture"},
           {"render(scene, camera, features: [given(kept)]);", "the texture `map` of `given`"},
           {"render(scene, camera, features: [reads()]);", "the texture `kept`"},
           {"a.material.color_texture = kept; render(scene, camera);", "a texture of a material"},
           {"a.material.surface = paint(kept); render(scene, camera);", "a texture of a material"},
           {"scene.environment = environment(kept); render(scene, camera);",
            "a texture of a material or of the sky"}}) {
    EXPECT_THAT(error_of("view.transient()", "shade (p in mine) { return kept[p.xy]; }", frame),
                testing::AllOf(HasSubstr("main.limn:"), HasSubstr("[expired]"), HasSubstr(what)))
        << frame;
  }
  EXPECT_THAT(error_of("mine", "", "render(scene, camera, features: [given(Texture())]);"),
              HasSubstr("the texture `map` of `given` was never given a value"));
  EXPECT_EQ(error_of("view.color", "kept = own; kept.clear();", later), "");
}

TEST_F(FeatureSketch, AViewThatIsKeptThroughASaveIsNotTheNextOne) {
  const std::string rest = "var kept: View; fn frame() { render(scene, camera, features: [f()]); }";
  begin("@feature fn f(view: View) { kept = view; }" + rest, null);
  save(stage + "@feature fn f(view: View) { _ = kept.transient(); }" + rest);
  EXPECT_THAT(errors(), testing::StartsWith("expired"));
}

TEST_F(FeatureSketch, AMaterialShowsAViewsTextureThatEachFrameGivesIt) {
  const std::string source = R"(
    let a = tile(0, 0, flat(vec3f(1)));
    fn setup() { a.material.color_texture = texture(1, 1); }
    @pipeline fn f(view: View) {
      let ink = view.transient();
      ink.clear(env.frame % 2 == 0 ? vec3f(1, 0, 0) : vec3f(0, 1, 0));
      a.material.color_texture = ink;
      view.forward();
    }
    fn frame() { render(scene, camera, pipeline: f); })";
  begin(source);
  for (const char* expected : {"r... .... .... ....", "g... .... .... ....", "r... .... .... ...."}) {
    EXPECT_EQ(map(), expected);
    frames();
  }
  begin(source, null);
  frames(16);
  EXPECT_EQ(count_allocations([&] { frames(100); }), 0);
}

TEST_F(FeatureSketch, ACameraWithoutPerspectiveNeedsNoFarPlane) {
  begin(R"(
    let near = tile(0, 0, flat(vec3f(1, 0, 0)));
    let far = tile(0, 0, flat(vec3f(0, 1, 0)));
    fn frame() {
      far.position.z = -3000;
      far.scale.x = 3;
      render(scene, Camera(view: camera.view, height: 4), features: [same()]);
    })");
  EXPECT_EQ(map(), "rg.. .... .... ....");
}

TEST_F(FeatureSketch, ACameraIsClippedAndMirrored) {
  const auto seen_by = [&](const std::string& code) {
    begin(R"(
      let front = tile(0, 0, flat(vec3f(1, 0, 0)));
      let back = tile(3, 1, flat(vec3f(0, 1, 0)));
      fn frame() { var seen = camera; )" +
          code + " render(scene, seen, features: [same()]); }");
    return map();
  };
  EXPECT_EQ(seen_by("seen.clip = vec4f(1, 0, 0, 0);"), ".... ...g .... ....");
  EXPECT_EQ(seen_by("seen = camera.mirrored(vec3f(0, 0, -3), vec3f(0, 0, 1)); back.position.z = -5;"),
            "r... .... .... ....");
  EXPECT_THAT(seen_by("var orbit = OrbitCamera(fov: 60); render(scene, orbit);"), testing::HasSubstr("bad-camera"));
}

TEST_F(FeatureSketch, AKernelThatWouldRunOnTheCpuIsRefusedWithTheReason) {
  options.kernels_on_vm = true;
  begin(R"(
    @feature fn f(view: View) { let all = view.transient(); parallel for (p in all) { all[p.xy] = vec4f(1); } }
    fn frame() { render(scene, camera, features: [f()]); })",
        null);
  EXPECT_THAT(map(), testing::ContainsRegex("unsupported.*`f` needs compute.*use `shade`"));
}

TEST_F(FeatureSketch, ASetupThatRendersRunsAgainWhenWhatItRunsChanges) {
  const auto source = [](const std::string& ink, const std::string& swizzle) {
    return "let ink = vec4f(" + ink + "); @pixel_effect fn fill(color: vec4f, p: Pixel) -> vec4f { return ink." +
           swizzle + "; } fn setup() { render(scene, camera, features: [fill()]); }";
  };
  begin(source("1, 0, 0, 1", "rgba"));
  EXPECT_EQ(pixel(), red);
  save(stage + source("1, 0, 0, 1", "grba"));
  EXPECT_EQ(pixel(), green);
  save(stage + source("0, 0, 1, 1", "grba"));
  EXPECT_EQ(pixel(), blue);
}

TEST_F(FeatureSketch, AKeptCallOfAFunctionThatHasChangedIsAnError) {
  const std::string rest =
      "var kept: Feature; fn frame() { if (env.frame == 0) { kept = f(); } render(scene, camera, features: [kept]); }";
  begin("@feature fn f(view: View, a = 1) { print(a); }" + rest, null);
  EXPECT_EQ(save(stage + "@feature fn f(view: View, a = 1) { print(-a); }" + rest), "-1\n");
  save(stage + "@feature fn f(view: View, a = \"\") { print(a); }" + rest);
  EXPECT_THAT(errors(), testing::StartsWith("stale-call"));
}

TEST_F(FeatureSketch, AFileThatStandsInForStdIsSavedLikeAnyOther) {
  const auto effects = [](const std::string& color) {
    return "@pixel_effect fn tonemap(color: vec4f, p: Pixel) -> vec4f { return vec4f(" + color + ", 1); }";
  };
  scratch.write("mine/effects.limn", effects("1, 0, 0"));
  options.standard_folder = scratch.path("mine");
  begin("fn frame() { render(scene, camera); }");
  EXPECT_EQ(pixel(), red);
  const std::string path = scratch.path("mine/effects.limn");
  EXPECT_THAT(sketch->paths(), testing::Contains(path));
  save(path, effects("0, 1, 0"));
  EXPECT_EQ(pixel(), green);
  save(path, effects("0, 1, missing"));
  EXPECT_THAT(errors(), testing::HasSubstr("mine/effects.limn:1"));
  EXPECT_EQ(pixel(), green);
}

TEST_F(FeatureSketch, ASteadyFrameAllocatesNothing) {
  begin(R"(
    var gain = 1.0;
    var label = "";
    let many = list<Node>();
    fn setup() { for (i in 0..2000) { many.push(scene.add()); } }
    @surface fn lift(s: ptr<function, Surface>, by = 1.0) { s.position.y += by * gain; }
    let a = tile(0, 0, Pbr(surface: lift()));
    @feature fn copy(view: View, by: f32) {
      let past = view.history();
      shade (p in past.next) { return view.color[p.xy] * by + past.previous[p.xy]; }
      view.replace_color(past.next);
      label = "the view of frame {env.frame}";
    }
    fn frame() { render(scene, camera, features: [copy(env.time), same()]); })",
        null);
  frames(16);
  EXPECT_EQ(count_allocations([&] { frames(40); }), 0);
  frames(512);  // The engine frees what only the first frames used.
  EXPECT_EQ(count_allocations([&] { frames(2000); }), 0);
  EXPECT_EQ(errors(), "");
}

}  // namespace
}  // namespace limn::test
