// Paint, widgets and cameras, with no window.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "sketch/font.hpp"
#include "sketch/harness.hpp"
#include "sketch/panel.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

using sketch::Control;
using testing::ElementsAre;
constexpr double pi = std::numbers::pi;

int any(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); }

class Paint : public SketchTest {
 protected:
  /// What white paint covers of a black canvas.
  struct Ink {
    double area = 0;
    float most = 0;
    int partly_covered = 0;
    int left = INT32_MAX, top = INT32_MAX, right = -1, bottom = -1;
  };

  Paint() { input.size = {128, 128}; }

  Ink ink() {
    const std::vector<float> pixels = must(sketch->executor().read_linear_canvas());
    Ink ink;
    for (int i = 0; i < static_cast<int>(pixels.size()) / 4; ++i) {
      const float value = pixels[4 * i];
      ink.area += value;
      ink.most = std::max(ink.most, value);
      ink.partly_covered += value > 0.02F && value < 0.98F;
      if (value < 0.1F) continue;
      const int x = i % static_cast<int>(input.size.width);
      const int y = i / static_cast<int>(input.size.width);
      ink.left = std::min(ink.left, x), ink.right = std::max(ink.right, x);
      ink.top = std::min(ink.top, y), ink.bottom = std::max(ink.bottom, y);
    }
    return ink;
  }

  Ink ink_of(std::string_view statements) {
    const std::string source =
        fmt::format("const white = vec3f(1); const middle = vec2f(64.3, 63.8);\nfn frame() {{ {} }}", statements);
    sketch ? save(source) : start(source, drawing);
    EXPECT_EQ(errors(), "") << statements;
    return ink();
  }
};

TEST_F(Paint, EachShapeCoversItsArea) {
  const std::vector<std::pair<std::string, double>> shapes{
      {"rect(vec2f(10.25, 20.5), vec2f(50.5, 30.25), white)", 50.5 * 30.25},
      {"rect(middle, vec2f(-40, -20), white, angle: 0.4)", 800},
      {"rect(vec2f(10.3), vec2f(60, 40), white, radius: 12)", 2400 - (4 - pi) * 144},
      {"rect(vec2f(10.3), vec2f(60, 40), white, stroke: 3)", 200 * 3},
      {"rect(vec2f(10.3), vec2f(100, 0.1), white)", 10},
      {"circle(middle, 40, white)", pi * 1600},
      {"circle(middle, 40, white, stroke: 0.3)", 2 * pi * 40 * 0.3},
      {"circle(middle, 0, white, stroke: 40)", pi * 400},
      {"ellipse(middle, vec2f(50, 12), white, angle: 1)", pi * 600},
      {"arc(middle, 40, 1, 5, white, stroke: 6)", 4 * 40 * 6 + pi * 9},
      {"arc(middle, 40, 5, 1, white, stroke: 0)", 2 * 1600},
      {"arc(middle, 40, 0, 100, white, stroke: 2)", 2 * pi * 80},
      {"line(vec2f(10), vec2f(70, 90), white, 8)", 800 + pi * 16},
      {"line(vec2f(10), vec2f(70, 90), white, 8, .butt)", 800},
      {"line(vec2f(10), vec2f(70, 90), white, 8, .square)", 864},
      {"line(vec2f(10), vec2f(70, 90), white, 0.25)", 25 + 0.25 * pi / 4},
      {"bezier(vec2f(10, 60), vec2f(30, 60), vec2f(40, 60), vec2f(110, 60), white, 4)", 400 + pi * 4},
      {"polygon([vec2f(10), vec2f(110, 10), vec2f(60, 40), vec2f(110), vec2f(10, 110)], white)", 7500},
  };
  for (const auto& [call, area] : shapes) EXPECT_NEAR(ink_of("paint." + call + ";").area, area, area / 100) << call;
}

TEST_F(Paint, EmptyAndMeaninglessShapesPaintNothing) {
  EXPECT_EQ(ink_of(R"(
    let nan = sqrt(-1 - env.time);
    paint.circle(middle, -5, white);
    paint.circle(vec2f(nan), 5, white);
    paint.rect(middle, vec2f(), white);
    paint.ellipse(middle, vec2f(0, 5), white);
    paint.arc(middle, 20, 1, 1, white);
    paint.line(middle, middle + 9, white, stroke: 0);
    paint.polyline(list<vec2f>(), white);
    paint.polygon([middle, middle + 9], white);
    paint.text("", middle);
    paint.text("a", middle, size: nan);
    paint.text("a", middle, size: -3);)")
                .area,
            0);
}

TEST_F(Paint, ATriangleCoversExactlyItsAreaWhicheverWayItWinds) {
  input.size = {32, 32};
  EXPECT_TRUE(rc::check([&] {
    std::array<double, 6> v{};
    for (double& each : v) each = any(0, 3200) / 100.0;
    const double area = std::abs((v[2] - v[0]) * (v[5] - v[1]) - (v[4] - v[0]) * (v[3] - v[1])) / 2;
    const Ink ink = ink_of(fmt::format("paint.polygon([vec2f({}, {}), vec2f({}, {}), vec2f({}, {})], white);", v[0],
                                       v[1], v[2], v[3], v[4], v[5]));
    RC_ASSERT(std::abs(ink.area - area) < 0.05);
  }));
}

TEST_F(Paint, ATranslucentPathHasNoGapsOrBeadsAtItsJoints) {
  for (const int points : {3, 12, 2000}) {
    const Ink ring = ink_of(fmt::format(R"(
      let points = list<vec2f>();
      for (i in 0..{0}) {{ let a = f32(i) / {0} * 6.2831853; points.push(middle + 45 * vec2f(cos(a), sin(a))); }}
      paint.polyline(points, vec4f(1, 1, 1, 0.5), stroke: 10, closed: true);)",
                                        points));
    const double area = 10 * points * 90 * std::sin(pi / points) + 25 * (pi - points * std::tan(pi / points));
    EXPECT_EQ(ring.most, 0.5F) << points;
    EXPECT_NEAR(2 * ring.area, area, area / 200) << points;
  }
}

TEST_F(Paint, ATranslucentPathIsPaintedOnceThroughTightBendsAndNoise) {
  for (const auto& [height, stroke] : {std::pair("25 * sin(x / 10)", 20), {"6 * sin(x * x)", 6}}) {
    const auto plot = [&](float alpha) {
      return ink_of(fmt::format(R"(
        let points = list<vec2f>();
        for (i in 10..118) {{ let x = f32(i); points.push(vec2f(x, 64 + {})); }}
        paint.polyline(points, vec4f(1, 1, 1, {}), stroke: {});)",
                                height, alpha, stroke));
    };
    const Ink faint = plot(0.5F);
    EXPECT_EQ(faint.most, 0.5F) << height;
    EXPECT_NEAR(2 * faint.area / plot(1).area, 1, 0.03) << height;
  }
}

TEST_F(Paint, LiesOverLaterSitesInItsOwnOrderAndLeavesNoTrace) {
  add_surface(input.size);
  start(R"(
    fn setup() { shade (p) { return vec3f(0, 0, 1); } }
    fn frame() {
      if (env.frame < 2) {
        paint.rect(vec2f(), vec2f(2), vec3f(1, 0, 0));
        paint.rect(vec2f(1), vec2f(2), vec3f(0, 1, 0));
        shade (p) { return vec3f(0, 0, 1); }
      }
      gpu.sync();
      print(canvas[vec2i()]);
    })",
        drawing);
  EXPECT_EQ(frames(), "(0, 0, 1, 1)\n");
  EXPECT_EQ(surface_pixel(), red);
  EXPECT_THAT((std::array{pixel(0, 0), pixel(1, 1), pixel(3, 3)}), ElementsAre(red, green, blue));
  frames();
  EXPECT_EQ(surface_pixel(), blue);
  EXPECT_EQ(pixel(1, 1), blue);
}

TEST_F(Paint, StaysAfterASetupAnErrorOrAPauseAndThroughAResize) {
  start("fn setup() { paint.rect(vec2f(), vec2f(900), vec3f(1, 0, 0)); }", drawing);
  input.size = {200, 10};
  frames(2);
  EXPECT_EQ(pixel(199, 9), red);
  save(R"(fn frame() {
    paint.rect(vec2f(), vec2f(9), env.key("x") ? vec3f(0, 0, 1) : vec3f(0, 1, 0));
    assert(!env.key("x"));
  })");
  input.keys = {"x"};
  input.paused = true;
  frames(2);
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(pixel(), green);
  input.paused = false;
  frames(2);
  EXPECT_FALSE(sketch->running());
  EXPECT_EQ(pixel(), green);
}

TEST_F(Paint, DoesNotFlickerAcrossAnAwait) {
  start("fn frame() { paint.rect(vec2f(), vec2f(9), vec3f(1, 0, 0)); await gpu.finished(); }", drawing);
  for (int i = 0; i < 6; ++i, frames()) EXPECT_EQ(pixel(), red) << i;
}

TEST_F(Paint, ManyShapesAreOneDrawAndTooManyAreAnError) {
  const Ink ink = ink_of("for (i in 0..10000) { paint.rect(vec2f(f32(i % 100), f32(i / 100)), vec2f(1), white); }");
  EXPECT_EQ(ink.area, 10000);
  frames();
  EXPECT_LE(sketch->executor().counts().draws, 2U);  // Another may copy the canvas.
  save("fn frame() { for (i in 0..600000) { paint.circle(vec2f(), 1, vec3f(1)); } }");
  EXPECT_THAT(errors(), testing::StartsWith("too-much-paint main.limn:1:"));
}

TEST_F(Paint, TextHasTheSameInkAndAnEdgeOfOnePixelAtAnySize) {
  input.size = {512, 512};
  const Ink large = ink_of(R"(paint.text("Ö", vec2f(20.3), size: 400);)");
  for (const int size : {6, 13, 50}) {
    const Ink small = ink_of(fmt::format(R"(paint.text("Ö", vec2f(20.3), size: {}, angle: 0.1);)", size));
    EXPECT_NEAR(small.area / (size * size), large.area / (400 * 400), 0.002) << size;
  }
  // Its outline is about 1,900 pixels long.
  EXPECT_LT(large.partly_covered, 2600);
  EXPECT_GT(large.partly_covered, 1300);
  EXPECT_EQ(large.most, 1);
}

TEST_F(Paint, TextLiesAboutItsPointAsAsked) {
  const auto placed = [&](std::string_view how) {
    return ink_of(fmt::format(R"(paint.text("HH", vec2f(64), size: 30, {});)", how));
  };
  const Ink centred = placed("align: .center, anchor: .middle");
  EXPECT_NEAR(centred.left + centred.right, 127, 1);
  EXPECT_NEAR(centred.top + centred.bottom, 127, 2);
  const Ink before = placed("align: .right, anchor: .baseline");
  EXPECT_NEAR(before.right, 61, 1);
  EXPECT_EQ(before.bottom, 63);
  EXPECT_EQ(placed("anchor: .top").top - placed("anchor: .bottom").top, 35);
}

TEST_F(Paint, TextIsMeasuredWithItsKerning) {
  EXPECT_EQ(start(R"(fn frame() {
    let apart = paint.measure("A", 100) + paint.measure("V", 100);
    print(round(apart.x - paint.measure("AV", 100).x), paint.measure("é").x == paint.measure("e").x);
    let whole = paint.measure("two words", 20);
    print(whole.y, paint.measure("two words", 20, wrap: whole.x).y, paint.measure("two words", 20, wrap: whole.x - 1).y);
    print(paint.measure("two\nwords", 20, wrap: 500).x == paint.measure("words", 20).x, paint.measure(""));
  })"),
            "6 true\n23 23 46\ntrue (0, 19)\n");
}

TEST(Font, WrappingKeepsEveryLetterWithinTheWidthWhateverTheBytes) {
  sketch::Font font;
  EXPECT_TRUE(rc::check([&] {
    const std::vector<std::string> pieces{"a", "W",  "é",  "Ж",        "→",    "word", " ",
                                          " ", "\n", "\t", "\xE2\x86", "\xFF", "😀"};
    std::string text;
    for (int count = any(0, 60); count > 0; --count) text += *rc::gen::elementOf(pieces);
    const float wrap = static_cast<float>(any(15, 100)) / 10;
    const size_t letters = font.lay_out(text, 0).glyphs.size();
    const sketch::Font::Layout& layout = font.lay_out(text, wrap);
    RC_ASSERT(layout.glyphs.size() == letters);
    for (const auto& [glyph, line, x] : layout.glyphs) {
      RC_ASSERT(x > -0.2F);
      RC_ASSERT(x + font.glyph(glyph).advance <= layout.line_widths.at(line) + 1e-4F);
    }
    for (const float width : layout.line_widths) RC_ASSERT(width <= wrap + 1e-4F);
  }));
}

constexpr std::string_view every_widget = R"(
  @slider(0, 4) var speed = 1.0;
  @toggle var on = true;
  @color var tint = vec3f(1, 0, 0);
  var name = "Zoë";
  fn frame() {
    ui.heading("All");
    ui.label("frame {env.frame}");
    ui.same_line();
    name = ui.text("name", name);
    print(ui.button("go"), ui.toggle("t", true), ui.slider("f", 7.5), ui.slider("i", 16777217, 0, 9),
          ui.slider("v", vec2f(1, 2)), ui.number("n", -3), ui.number("m", vec3f(1, 2, 3)),
          ui.color("c", vec4f(2, 0, 0, 1)), ui.choice("pick", 1, ["a", "b"]), name);
    ui.progress("p", 0.5);
    ui.plot("history", env.time);
    ui.plot("series", [1.0, 2.0]);
    paint.text("{env.frame % 1000} frames", vec2f());
    paint.bezier(vec2f(), vec2f(9, 0), vec2f(0, 9), vec2f(9), tint);
    paint.polygon([vec2f(), vec2f(9, 0), vec2f(0, 9)], tint);
  })";
constexpr std::string_view unchanged = "false true 7.5 16777217 (1, 2) -3 (1, 2, 3) (2, 0, 0, 1) 1 Zoë\n";

class Widgets : public SketchTest {
 protected:
  Widgets() { options.panel = &panel; }
  ~Widgets() override { sketch.reset(); }

  static Control& find(sketch::Form& form, std::string_view label) {
    for (Control& control : form.controls()) {
      if (control.label == label) return control;
    }
    throw std::out_of_range(std::string(label));
  }

  template <class Value>
  static void edit(Control& control, Value value) {
    control.numbers.value[0] = std::bit_cast<Word>(value);
    control.edited = true;
  }

  sketch::Panel panel;
};

TEST_F(Widgets, GiveTheirValuesBackWithOrWithoutAPanel) {
  EXPECT_EQ(start(every_widget), unchanged);
  EXPECT_EQ(frames(), unchanged);
  EXPECT_THAT(find(panel.calls, "history").series, ElementsAre(0, 0.0625));
  EXPECT_EQ(find(panel.calls, "pick").text, "a\nb\n");
  options.panel = nullptr;
  EXPECT_EQ(start(every_widget), unchanged);
}

TEST_F(Widgets, HaveALineForEachOptionWhateverItHolds) {
  start(R"(fn frame() { ui.choice("key", 0, ["A\nminor", "", "D"]); })");
  EXPECT_EQ(find(panel.calls, "key").text, "A minor\n\nD\n");
}

TEST_F(Widgets, GiveEachEditToTheProgramOnceEvenAfterAPause) {
  start(every_widget);
  edit(find(panel.calls, "go"), 1);
  edit(find(panel.calls, "f"), 0.25F);
  find(panel.calls, "name").text = "Åsa";
  find(panel.calls, "name").edited = true;
  input.paused = true;
  EXPECT_EQ(frames(2), "");
  input.paused = false;
  EXPECT_EQ(frames(), "true true 0.25 16777217 (1, 2) -3 (1, 2, 3) (2, 0, 0, 1) 1 Åsa\n");
  EXPECT_THAT(frames(), testing::AllOf(testing::StartsWith("false true 7.5 "), testing::EndsWith("Åsa\n")));
}

TEST_F(Widgets, AreKnownAgainWhenOthersComeOrGoAndWhenTheirNumbersChange) {
  start(R"(fn frame() {
    if (env.frame == 0) { print(ui.button("Keep")); } else { print(ui.button("Erase")); }
    if (env.frame == 1) { ui.label("new"); }
    print(ui.button("Same"), ui.button("Same"), ui.button("Undo {env.frame / 3}"));
  })");
  edit(find(panel.calls, "Keep"), 1);
  edit(panel.calls.controls()[2], 1);
  EXPECT_EQ(frames(), "false\nfalse true false\n");
  frames();
  edit(find(panel.calls, "Undo 0"), 1);
  EXPECT_EQ(frames(), "false\nfalse false true\n");
}

TEST_F(Widgets, OfVariablesFollowTheUserAndTheProgramAndSurviveSavesAndRestarts) {
  const std::string source = R"(
    @slider(0, 4) var speed = 1.0;
    @slider(0, 99) var count = 0;
    var age = 0;
    fn setup() { print("setup", speed); }
    fn frame() { count += 1; age += 1; print(speed, age, env.frame, env.time); })";
  start(source);
  edit(find(panel.variables, "speed"), 3.0F);
  EXPECT_EQ(frames(), "3 2 1 0.0625\n");
  EXPECT_EQ(find(panel.variables, "count").numbers.value[0], 1U);
  EXPECT_EQ(save(source + "\n"), "3 3 2 0.125\n");
  sketch->restart();
  EXPECT_EQ(frames(), "setup 3\n3 1 0 0\n");
}

TEST_F(Widgets, AndPaintAllocateNothingInASteadyFrame) {
  options.on_print = {};
  start(every_widget, drawing);
  add_surface({8, 4});
  frames(30);
  uint64_t count = 0;
  for (int i = 0; i < 20; ++i) {
    const rhi::SurfaceTexture* surface = fresh_surface();
    edit(find(panel.calls, "f"), 0.5F);
    count += count_allocations([&] { must(sketch->frame(input, surface)); });
  }
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(count, 0U);
}

class Cameras : public SketchTest {
 protected:
  /// Each frame prints `shown`.
  void watch_camera(std::string_view camera, std::string_view shown) {
    input.size = {400, 200};
    input.pointer = {100, 50};
    start(fmt::format("var camera = {};\nfn frame() {{ camera.update(); print({}); }}", camera, shown));
    ASSERT_EQ(errors(), "");
  }

  std::string drag(bool& button, sketch::Point to) {
    button = true;
    frames();
    input.pointer = to;
    std::string shown = frames();
    button = false;
    return shown;
  }

  /// Two fingers start at (100, 100) and (140, 100).
  std::string pinch(sketch::Point first, sketch::Point second) {
    input.pointer_down = true;
    input.touches = {{1, {100, 100}}, {2, {140, 100}}};
    frames();
    input.touches = {{1, first}, {2, second}};
    input.pointer = first;
    return frames();
  }
};

TEST_F(Cameras, AnOrbitPansSoThatItsTargetsPlaneFollowsThePointer) {
  watch_camera("OrbitCamera(theta: 1)", "round(camera.project(vec3f())), camera.theta, camera.changed");
  EXPECT_EQ(frames(), "(200, 100, 4) 1 false\n");
  EXPECT_EQ(drag(input.right_down, {130, 40}), "(230, 90, 4) 1 true\n");
  EXPECT_EQ(drag(input.middle_down, {140, 40}), "(240, 90, 4) 1 true\n");
  input.keys = {"shift"};
  EXPECT_EQ(drag(input.pointer_down, {100, 50}), "(200, 100, 4) 1 true\n");
}

TEST_F(Cameras, APinchBringsAnOrbitCloserWithoutTurningIt) {
  watch_camera("OrbitCamera()", "camera.radius, camera.theta, camera.target");
  EXPECT_EQ(pinch({80, 100}, {160, 100}), "2 0 (0, 0, 0)\n");
}

TEST_F(Cameras, AFlyCameraGoesWhereItLooks) {
  watch_camera("FlyCamera(position: vec3f(), speed: 16, fov: 1.5707964)",
               "vec3i(round(camera.position)), vec3i(round(camera.ray(vec2f(0.5)).direction))");
  input.keys = {"w"};
  EXPECT_EQ(frames(), "(0, 0, -1) (0, 0, -1)\n");
  input.keys.clear();
  EXPECT_EQ(drag(input.pointer_down, {200, 50}), "(0, 0, -1) (1, 0, 0)\n");
  input.keys = {"up", "shift"};
  EXPECT_EQ(frames(), "(4, 0, -1) (1, 0, 0)\n");
  input.keys = {"e"};
  EXPECT_EQ(frames(), "(4, 1, -1) (1, 0, 0)\n");
  input.keys = {"d"};
  EXPECT_EQ(frames(), "(4, 1, 0) (1, 0, 0)\n");
}

TEST_F(Cameras, APanCameraKeepsWhatIsUnderThePointerOrBetweenTheFingers) {
  watch_camera("PanCamera()",
               "vec2i(round(camera.to_canvas(vec2f(-1, 0.5)))), round(camera.height * 10), "
               "vec2i(round(10 * camera.to_world(env.pointer.uv)))");
  EXPECT_EQ(frames(), "(100, 50) 20 (-10, 5)\n");
  input.events.wheel = 7;
  EXPECT_EQ(frames(), "(100, 50) 10 (-10, 5)\n");
  EXPECT_EQ(drag(input.pointer_down, {120, 100}), "(120, 100) 10 (-10, 5)\n");
  EXPECT_THAT(pinch({110, 120}, {190, 120}), testing::StartsWith("(150, 120) 5 "));
}

}  // namespace
}  // namespace limn::test
