#include <gmock/gmock.h>

#include "assets/png_file.hpp"
#include "sketch/harness.hpp"
#include "sketch/library.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

using Frames = SketchTest;
using Settings = SketchTest;
using Assets = SketchTest;

TEST_F(Frames, FollowInitialisersAndOneSetup) {
  EXPECT_EQ(start(R"(
    fn noted(n: i32) -> i32 { print("init", n); return n; }
    var a = noted(1);
    let b = noted(a + 1);
    fn setup() { print("setup", env.time); }
    fn frame() { print("frame", env.frame, env.time); })"),
            "init 1\ninit 2\nsetup 0\nframe 0 0\n");
  const rhi::Serial submitted = (*device)->submitted();
  EXPECT_EQ(frames(2), "frame 1 0.0625\nframe 2 0.125\n");
  EXPECT_EQ((*device)->submitted(), submitted + 2);
}

TEST_F(Frames, KeepShowingWhatSetupDrewOnEachFreshSurface) {
  add_surface({8, 4});
  start("fn setup() { shade (p) { return vec3f(0.5, 0, 1); } }", drawing);
  frames(3);
  EXPECT_EQ(surface_pixel(), (Rgba{188, 0, 255, 255}));
}

TEST_F(Frames, GiveTheOverlayTheSurfaceAfterTheProgramHasRun) {
  add_surface({8, 4});
  overlay = [&](Ref surface) {
    printed += surface != 0 ? "overlay\n" : "";
    return Result<>();
  };
  EXPECT_EQ(start("fn frame() { print(1); }"), "1\noverlay\n");
}

TEST_F(Frames, ClampALiveStepButNotAnOfflineOne) {
  const char* source = "fn frame() { print(env.delta > 0, env.delta >= 0.1, env.delta > 0.11, i32(env.time)); }";
  input.step = 0;
  EXPECT_EQ(start(source), "true false false 0\n");
  input.step = 3;
  EXPECT_EQ(frames(), "true true false 0\n");
  options.offline = true;
  start(source);
  EXPECT_EQ(frames(), "true true true 3\n");
}

TEST_F(Frames, FreezeThePointer) {
  input.pointer = {1, 1};
  EXPECT_EQ(start("fn frame() { let p = env.pointer; print(p.position, p.uv, p.delta, p.down, p.pressed, p.wheel); }"),
            "(1, 1) (0.125, 0.25) (0, 0) false false 0\n");
  input.pointer = {4, 3};
  input.pointer_down = true;
  input.events.wheel = -2;
  EXPECT_EQ(frames(2), "(4, 3) (0.5, 0.75) (3, 2) true true -2\n(4, 3) (0.5, 0.75) (0, 0) true false 0\n");
  input.pointer_down = false;
  input.events.pointer_pressed = true;
  EXPECT_THAT(frames(2), MatchesRegex(".* false true 0\n.* false false 0\n"));
}

TEST_F(Frames, FreezeKeysTextTouchesAndFocus) {
  input.keys = {"a"};
  input.events = {.keys_pressed = {"space"}, .text = "é"};
  input.touches = {{7, {2, 2}}};
  input.focused = false;
  EXPECT_EQ(start(R"(fn frame() {
      print(env.key("A"), env.key("space"), env.key("b"), "[{env.text}]", env.focused, env.visible);
      for (i in 0..env.touches.len) { print(env.touches[i].id, env.touches[i].uv); }
    })"),
            "true true false [é] false true\n7 (0.25, 0.5)\n");
  input.touches.clear();
  EXPECT_EQ(frames(), "true false false [] false true\n");
}

TEST_F(Frames, KeepTheOverlapAndTheTimeThroughResizingAndMinimising) {
  EXPECT_EQ(start(R"(
    var cells = texture();
    fn setup() { cells.clear(vec4f(1, 0, 0, 1)); }
    fn frame() {
      feedback (p in cells) { return cells[p.xy]; }
      shade (p) { return vec3f(cells[p.xy].r, 0, 1 - cells[p.xy].a); }
      print(env.size, env.aspect, env.resized, env.time);
    })",
                  drawing),
            "(8, 4) 2 false 0\n");
  input.size = {0, 0};
  EXPECT_EQ(frames(), "(8, 4) 2 false 0.0625\n");
  input.size = {6, 6};
  EXPECT_EQ(frames(2), "(6, 6) 1 true 0.125\n(6, 6) 1 false 0.1875\n");
  EXPECT_EQ(pixel(5, 3), red);
  EXPECT_EQ(pixel(5, 4), blue);
}

TEST_F(Frames, ReuseTheCanvasWhileItsSizeStays) {
  start("fn frame() { shade (p) { return vec3f(1); } }");
  const uint64_t textures = device->probe.created(rhi::ObjectKind::texture);
  frames(5);
  EXPECT_EQ(device->probe.created(rhi::ObjectKind::texture), textures);
}

TEST_F(Frames, SeeAnOfflineSnapshotOneFrameOld) {
  options.offline = true;
  start(R"(
    var t = texture(1, 1);
    fn frame() {
      shade (p in t) { return vec4f(f32(env.frame)); }
      print(t[vec2i(0)].x);
    })",
        drawing);
  EXPECT_EQ(frames(3), "0\n1\n2\n");
}

constexpr std::string_view fails_in_third_frame = R"(fn frame() {
  shade (p) { return env.frame < 2 ? vec3f(0, 1, 0) : vec3f(1, 0, 0); }
  print(env.frame);
  assert(env.frame < 2);
})";

TEST_F(Frames, KeepPresentingTheLastGoodPictureAfterAnError) {
  add_surface({8, 4});
  start(fails_in_third_frame, drawing);
  EXPECT_EQ(frames(5), "1\n2\n");
  EXPECT_FALSE(sketch->running());
  EXPECT_THAT(errors(), HasSubstr(" main.limn:4:3"));
  EXPECT_EQ(reported.size(), 1U);
  EXPECT_EQ(surface_pixel(), green);
}

TEST_F(Frames, DrawNothingMoreAfterAnError) {
  start(fails_in_third_frame);
  frames();
  const uint64_t draws = device->probe.encoded.draws;
  frames(5);
  EXPECT_EQ(device->probe.encoded.draws, draws);
}

TEST_F(Frames, EndWhenTheEmbedderInterrupts) {
  static const std::atomic<bool> interrupt = true;
  options.interrupt = &interrupt;
  start("var n = 1; fn frame() { while (n > 0) { } }");
  EXPECT_THAT(errors(), StartsWith("interrupted"));
}

TEST_F(Frames, StopTheProgramIfItsWorkCannotBeSubmitted) {
  start("fn frame() { shade (p) { return vec3f(1); } }");
  device->probe.failing_submits = 1;
  frames();
  EXPECT_THAT(errors(), StartsWith("out-of-memory"));
  device->probe.lost = true;
  add_surface({8, 4});
  EXPECT_EQ(error_id(sketch->frame(input, fresh_surface())), "device-lost");
}

TEST_F(Settings, TakeEffectBeforeOtherInitialisersAndSurviveResets) {
  options.settings = {"speed=2.5", "count=-3", "lit=true", "tint=#ff000033", "glow=1, 0.5,2"};
  const std::string rest = R"(
    @slider(-5, 5) var count = 0;
    @toggle var lit = false;
    @color var tint = vec4f(1);
    @color var glow = vec3f(1);
    let twice = speed * 2;
    fn frame() { print(speed, count, lit, tint, glow, twice); speed = 4; })";
  const std::string expected = "2.5 -3 true (1, 0, 0, 0.2) (1, 0.5, 2) 5\n";
  EXPECT_EQ(start("@slider(0.1, 4.0) var speed = 1.0;" + rest), expected);
  EXPECT_EQ(save("@slider(0.1, 4.0) var speed = 3.0;" + rest), expected);
}

TEST_F(Settings, ThatDoNotSuitTheProgramAreRefused) {
  const auto error_for = [&](const char* setting) {
    options.settings = {setting};
    const Result<> started = try_start(R"(@slider(0.0, 1.0) var x = 0.5; @slider(0, 9) var n = 1; var plain = 1;
                                          @toggle var on = true; @color var c = vec3f(1); fn frame() {})");
    return started ? "ok" : to_string(started.error());
  };
  EXPECT_THAT(error_for("y=1"), MatchesRegex(".*unknown-setting.*'y'.*x, n, on, c\n"));
  EXPECT_THAT(error_for("plain=1"), HasSubstr("unknown-setting"));
  EXPECT_THAT(error_for("x=2"), HasSubstr("it takes a number from 0 to 1"));
  for (const char* bad :
       {"x", "x=", "x=nan", "x=0.5m", "n=1.5", "on=maybe", "c=1,2", "c=1,2,3,", "c=#12345", "c=#11223344"}) {
    EXPECT_THAT(error_for(bad), HasSubstr("bad-setting")) << bad;
  }
}

TEST_F(Settings, ReachAnotherModuleByAnyEndOfTheNameThatIsClear) {
  scratch.write("a.limn", "@slider(0, 9) var gain = 1; @slider(0, 9) var both = 1;");
  scratch.write("b.limn", "@slider(0, 9) var both = 1;");
  const std::string source = "import package::{a, b}; fn frame() { print(a::gain, a::both, b::both); }";
  options.settings = {"gain=3", "b::both=4"};
  EXPECT_EQ(start(source), "3 1 4\n");
  options.settings = {"both=4"};
  const Result<> started = try_start(source);
  ASSERT_FALSE(started);
  EXPECT_THAT(started.error().message, HasSubstr("could be"));
}

TEST_F(Settings, DoNotBlockASaveThatRemovesTheirVariable) {
  options.settings = {"on=true"};
  start("@toggle var on = false; fn frame() { print(on); }");
  EXPECT_EQ(save("fn frame() { print(1); }"), "1\n");
  EXPECT_EQ(reported.at(0).id, "unknown-setting");
  EXPECT_EQ(reported.at(0).severity, Severity::warning);
}

constexpr std::string_view draw_model = R"(
  fn draw_model(m: Model) {
    for (i in 0..m.parts.len) {
      let part = m.parts[i];
      draw (part.mesh, cull: .back) {
        vertex (v) { out at = v.uv; return part.transform * vec4f(v.position, 1); }
        fragment (f) { return part.material.color * part.material.color_texture.sample(f.at); }
      }
    }
  })";

TEST_F(Assets, ComeThroughTheResolverRelativeToTheEntryFile) {
  write_model("art");
  scratch.write("lib/art.limn", R"(fn square() -> Model { return model("art/square.gltf"); })");
  start("import package::lib::art::square;" + std::string(draw_model) + "fn frame() { draw_model(square()); }",
        drawing);
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(pixel(), red);
  EXPECT_THAT(sketch->paths(), testing::IsSupersetOf({"art/paint.png", "art/square.bin", "art/square.gltf",
                                                      "lib/art.limn", "main.limn"}));
}

TEST_F(Assets, HaveBoundsFactorsAndNeutralTextures) {
  write_model(".");
  EXPECT_EQ(start(R"(fn setup() {
      let square = model("square.gltf");
      let m = square.parts[0].material;
      print(square.low, square.high, m.roughness, m.normal_texture[vec2i(0)], m.emissive_texture[vec2i(0)]);
    })"),
            "(-1, -1, 0.5) (1, 1, 0.5) 0.25 (0.5, 0.5, 1, 1) (1, 1, 1, 1)\n");
}

TEST_F(Assets, MergeIntoOneMeshWithoutTheirImages) {
  write_model(".");
  scratch.write("paint.png", "not needed");
  start(R"(fn frame() {
      draw (mesh("square.gltf")) {
        vertex (v) { out depth = v.position.z; return vec4f(v.position, 1); }
        fragment (f) { return vec3f(f.depth, 0, 0); }
      }
    })",
        drawing);
  EXPECT_EQ(pixel(), (Rgba{188, 0, 0, 255}));
}

TEST_F(Assets, AreColourUnlessTheyAreData) {
  scratch.write("a.png", png_of({128, 128, 128, 255}));
  start(R"(
    let color = image("a.png");
    let values = image("a.png", data: true);
    fn frame() { shade (p) { return vec3f(color[vec2i(0)].r, values[vec2i(0)].r, 0); } })",
        drawing);
  EXPECT_EQ(pixel(), (Rgba{128, 188, 0, 255}));
}

TEST_F(Assets, HaveMipsInAModelOrIfAskedFor) {
  write_model(".");
  scratch.write("paint.png", png_file(2, {{0, 255}}, PngColor::grey));
  start(R"(
    let plain = image("paint.png");
    let asked = image("paint.png", mips: true);
    let own = model("square.gltf").parts[0].material.color_texture;
    fn far(t: Texture) -> f32 { return t.sample(vec2f(), level: 1).r; }
    fn frame() { shade (p) { return vec3f(far(plain), far(asked), far(own)); } })",
        drawing);
  frames();
  const auto half = testing::AnyOf(187, 188);
  EXPECT_THAT(pixel(), testing::ElementsAre(0, half, half, 255));
}

TEST_F(Assets, AreLoadedAndUploadedOnceHoweverOftenTheyAreAskedFor) {
  write_model(".");
  start(std::string(draw_model) + R"(fn frame() {
      draw_model(model("square.gltf"));
      let paint = image("paint.png");
      draw (sphere()) { vertex (v) { return vec4f(v.position, 1); } fragment (f) { return paint.sample(f.uv); } }
    })");
  frames(3);
  const auto work = [&] {
    const rhi::NullProbe& probe = device->probe;
    return std::array<uint64_t, 5>{static_cast<uint64_t>(resolver.frame_reads), probe.created(rhi::ObjectKind::texture),
                                   probe.created(rhi::ObjectKind::buffer), probe.created(rhi::ObjectKind::bind_group),
                                   probe.encoded.copies};
  };
  const auto before = work();
  frames(20);
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(work(), before);
}

TEST_F(Assets, AreFreshAtEachLoadWhateverWasWrittenToAnother) {
  write_model(".");
  start(std::string(draw_model) + R"(
    var earlier = image("paint.png");
    fn frame() {
      let written = image("paint.png");
      shade (p in written) { return vec3f(0, 1, 0); }
      let material = model("square.gltf").parts[0].material;
      material.color = vec4f(0, 0, 1, 1);
      material.color_texture.clear(vec4f(0, 0, 1, 1));

      draw_model(model("square.gltf"));
      let later = image("paint.png");
      shade (p) {
        if (p.xy.x == 0) { discard; }
        return (p.xy.x == 1 ? earlier[vec2i(0)] : p.xy.x == 2 ? later[vec2i(0)] : written[vec2i(0)]);
      }
    })",
        drawing);
  frames(2);
  EXPECT_EQ((std::array{pixel(0), pixel(1), pixel(2), pixel(3)}), (std::array{red, red, red, green}));
}

TEST_F(Assets, ThatAreWrongStopTheProgramAtTheCall) {
  scratch.write("a.glb", "glTF");
  start("fn frame() {\n  let m = model(\"a.glb\");\n}");
  EXPECT_EQ(errors(), "bad-model main.limn:2:11");
  start("var shape = sphere(radius: -1);");
  EXPECT_EQ(errors(), "bad-shape main.limn:1:13");
  EXPECT_FALSE(sketch->running());
}

TEST_F(Assets, ThatFramesNoLongerLoadAreLetGo) {
  start(R"(fn frame() {
      draw (cube(1 + env.time)) { vertex (v) { return vec4f(v.position, 1); } fragment (f) { return vec3f(1); } }
    })");
  frames(sketch::Library::max_idle_assets + 10);
  const uint64_t buffers = device->probe.alive(rhi::ObjectKind::buffer);
  frames(100);
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(device->probe.alive(rhi::ObjectKind::buffer), buffers);
}

class SteadyFrames : public SketchTest, public testing::WithParamInterface<rhi::BackendKind> {
 protected:
  void SetUp() override {
    write_model(".");
    options.on_print = [this](std::string_view lines) {
      bytes_printed += lines.size();
      if (plant) planted = std::make_unique<int>();
    };
    input.keys = {"a"};
    input.touches = {{1, {2, 2}}};
    start(std::string(draw_model) + R"(
      var square = model("square.gltf");
      var trail = texture();
      var camera = OrbitCamera(radius: 4);
      fn frame() {
        camera.update();
        canvas.clear(vec4f(0, 0, 0, 1));
        draw_model(square);
        draw_model(model("square.gltf"));
        let heights = list<f32>();
        for (i in 0..5) { heights.push(sin(env.time + f32(i))); }
        for (i in 0..heights.len) {
          let y = heights[i];
          draw (sphere(), depth: .reversed) {
            vertex (v) { return camera.view_projection * vec4f(v.position + vec3f(0, y, 0), 1); }
            fragment (f) { return vec3f(y); }
          }
        }
        let paint = image("paint.png");
        feedback (p in trail) { return trail[p.xy] * 0.9 + canvas[p.xy] * paint.sample(p.uv); }
        shade (p, blend: .add) { return trail.sample(p.uv); }
        let line = "frame {env.frame} has {heights.len} spheres, and the first is at {heights[0]}";
        print(line, env.key("a"), env.touches.len, env.text);
      })",
          GetParam());
    add_surface({8, 4});
    frames(30);
    ASSERT_EQ(errors(), "");
  }

  uint64_t allocations() {
    uint64_t count = 0;
    for (int i = 0; i < 20; ++i) {
      const rhi::SurfaceTexture* surface = fresh_surface();
      input.events.text = "x";
      count += count_allocations([&] {
        must(sketch->frame(input, surface));
        sketch->idle_until(sketch::Clock::now());
      });
    }
    return count;
  }

  size_t bytes_printed = 0;
  bool plant = false;
  std::unique_ptr<int> planted;
};

TEST_P(SteadyFrames, AllocateNothingUnlessAnAllocationIsPlanted) {
  const size_t printed_before = bytes_printed;
  EXPECT_EQ(allocations(), 0U);
  EXPECT_GT(bytes_printed, printed_before + 1000);
  plant = true;
  EXPECT_EQ(allocations(), 20U);
}

INSTANTIATE_TEST_SUITE_P(On, SteadyFrames, testing::Values(rhi::BackendKind::null, gpu.backend),
                         [](const auto& test) { return test.param == rhi::BackendKind::null ? "Null" : "Gpu"; });

}  // namespace
}  // namespace limn::test
