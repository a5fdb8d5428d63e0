#include <arpa/inet.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <memory>

#include "app/models.hpp"
#include "base/fail.hpp"
#include "limn/resolver.hpp"

namespace limn::app {
namespace {

constexpr Rgb black{0, 0, 0};
constexpr Rgb white{255, 255, 255};
constexpr Rgb red{255, 0, 0};
constexpr Rgb green{0, 255, 0};
constexpr Rgb yellow{255, 255, 0};
constexpr Rgb error_text{255, 128, 112};

/// Reads what `xwd` writes of a 24-bit window.
Picture parse_window_dump(const std::string& dump) {
  std::array<uint32_t, 25> header{};
  if (dump.size() < sizeof header) return {};
  std::memcpy(header.data(), dump.data(), sizeof header);
  for (uint32_t& field : header) field = ntohl(field);
  const size_t first = header[0] + 12 * header[19];
  Picture picture{header[4], header[5]};
  for (size_t y = 0; y < picture.height; ++y) {
    for (size_t x = 0; x < picture.width; ++x) {
      const auto* blue = reinterpret_cast<const uint8_t*>(&dump.at(first + y * header[12] + x * header[11] / 8));
      picture.pixels.push_back({blue[2], blue[1], blue[0]});
    }
  }
  return picture;
}

size_t count(const Picture& picture, Rgb color) { return std::ranges::count(picture.pixels, color); }

/// Runs `main.limn` in a window, on an X server of the test's own, with the validation layer on.
class InAWindow : public Program {
 protected:
  void open(std::string_view source, const std::string& size = "320x200", const std::string& screen = "1024x768") {
    save(source);
    open_file({"main.limn"}, size, screen);
  }

  /// The file comes first, and then any options.
  void open_file(const Strings& arguments, const std::string& size = "320x200",
                 const std::string& screen = "1024x768") {
    limn_.reset();
    server_ = std::make_unique<Process>(
        Strings{"Xvfb", "-displayfd", "1", "-screen", "0", screen + "x24", "-nolisten", "tcp", "-noreset"},
        folder.folder());
    ASSERT_TRUE(eventually([&] { return server_->out().ends_with('\n'); })) << server_->err();
    display_ = {"DISPLAY=:" + std::to_string(std::stoi(server_->out()))};
    Strings command{LIMN_PROGRAM, "run", "--backend", backend, "--validate", "--size", size};
    command.insert(command.end(), arguments.begin(), arguments.end());
    limn_ = std::make_unique<Process>(command, folder.folder(), display_);
    ASSERT_TRUE(eventually([&] {
      return !(window_ = tool({"xdotool", "search", "--name", arguments[0] + " - Limn"})).empty();
    })) << limn_->err();
    window_.pop_back();
  }

  void TearDown() override {
    if (!limn_) return;
    EXPECT_EQ(limn_->stop(SIGTERM), 0) << limn_->err();
    EXPECT_EQ(limn_->err().find("error[validation]"), std::string::npos) << limn_->err();
  }

  std::string tool(const Strings& command) const {
    Process process(command, folder.folder(), display_);
    process.status();
    return process.out();
  }

  void resize(int width, int height) const {
    tool({"xdotool", "windowsize", window_, std::to_string(width), std::to_string(height)});
  }

  void click(int x, int y, const std::string& button = "1") const {
    tool({"xdotool", "windowfocus", window_, "mousemove", "--window", window_, std::to_string(x), std::to_string(y),
          "click", button});
  }

  void drag(int x, int y, int to_x, int to_y, const std::string& button = "1") const {
    tool({"xdotool", "mousemove", "--window", window_, std::to_string(x), std::to_string(y), "mousedown", button,
          "mousemove", "--window", window_, std::to_string(to_x), std::to_string(to_y), "mouseup", button});
  }

  bool shows(const std::function<bool(const Picture&)>& condition) {
    return eventually([&] { return condition(shown = parse_window_dump(tool({"xwd", "-silent", "-id", window_}))); });
  }
  bool shows_only(Rgb color) {
    return shows(
        [&](const Picture& picture) { return picture.width != 0 && count(picture, color) == picture.pixels.size(); });
  }
  bool shows_errors() {
    return shows([](const Picture& picture) { return count(picture, error_text) != 0; });
  }
  /// Waits for more output that holds `text`.
  bool prints(const std::string& text) {
    return eventually([&] {
      const size_t found = limn_->out().find(text, read_);
      if (found != std::string::npos) read_ = found + text.size();
      return found != std::string::npos;
    });
  }

  std::string backend = "vulkan";
  Picture shown;

  std::unique_ptr<Process> server_;
  std::unique_ptr<Process> limn_;
  Strings display_;
  std::string window_;
  size_t read_ = 0;
};

/// For what depends on how a backend presents.
class OnEachBackend : public InAWindow, public testing::WithParamInterface<const char*> {
 protected:
  OnEachBackend() { backend = GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(InAWindow, OnEachBackend, testing::Values("vulkan", "gles"),
                         [](const auto& test) { return test.param; });

std::string filled_with(std::string_view color) {
  return fmt::format("fn frame() {{ shade (p) {{ return vec3f({}); }} }}", color);
}

TEST_P(OnEachBackend, LinearHalfIsByte188) {
  open(filled_with("0.5"));
  EXPECT_TRUE(shows_only({188, 188, 188}));
}

TEST_P(OnEachBackend, ARampKeepsItsBytesAndItsWayUp) {
  const Picture ramp = write_ramp();
  open("let ramp = image(\"ramp.png\");\nfn frame() { shade (p) { return ramp[p.xy]; } }", "256x2");
  EXPECT_TRUE(shows([&](const Picture& picture) { return picture.pixels == ramp.pixels; }));
}

TEST_P(OnEachBackend, EditingAShaderChangesThePictureWhileStateCarriesOn) {
  // Only frame 3 paints the texture, so a restart would print a second line.
  const auto sketch = [](std::string_view color) {
    return fmt::format(R"(
      var trail = texture();
      var frames = 0;
      fn frame() {{
        frames += 1;
        if (frames == 3) {{ trail.clear(vec4f(1)); print("painted"); }}
        feedback (p in trail) {{ return trail[p.xy]; }}
        shade (p) {{ return trail[p.xy].rgb * vec3f({}); }}
      }})",
                       color);
  };
  open(sketch("1, 0, 0"));
  ASSERT_TRUE(shows_only(red));
  save(sketch("0, 1, 0"));
  EXPECT_TRUE(shows_only(green));
  EXPECT_EQ(limn_->out(), "painted\n");
}

TEST_F(InAWindow, EditingTheShaderOfARealModelRepaintsIt) {
  std::string source = set_up_toy_car();
  if (source.empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  const auto has_paint = [](size_t channel) {
    return [channel](const Picture& picture) {
      const auto painted = [&](Rgb pixel) { return pixel[channel] > 45 + pixel[1 - channel]; };
      return std::ranges::count_if(picture.pixels, painted) > 200;
    };
  };
  open(source, "160x100");
  ASSERT_TRUE(shows(has_paint(1)));
  const std::string_view white = "* vec3f(1, 1, 1)";
  save(source.replace(source.find(white), white.size(), ".grb"));
  EXPECT_TRUE(shows(has_paint(0)));
  EXPECT_TRUE(prints("reloaded after"));
  EXPECT_EQ(limn_->out().find("after 1 frames"), std::string::npos);
}

TEST_P(OnEachBackend, ABrokenSaveKeepsThePictureUnderItsErrorsAndTheyLeaveNoTrace) {
  // Nothing redraws the canvas, so an overlay that touched it would stay.
  const std::string good = "fn setup() { shade (p) { return vec3f(0, 1, 0); } }\n";
  open(good);
  ASSERT_TRUE(shows_only(green));
  save(good + "fn frame() { print(\"%s%n%s\", nothing); }");
  ASSERT_TRUE(shows_errors());
  EXPECT_EQ(shown.at(160, 199), green);
  EXPECT_TRUE(limn_->err().starts_with("main.limn:2:30: error[")) << limn_->err();
  save(good);
  EXPECT_TRUE(shows_only(green));
  EXPECT_EQ(files(), Strings{"main.limn"});
}

TEST_F(InAWindow, ASketchThatStartsBrokenShowsItsErrorsLargerOnHiDpi) {
  open("fn frame() { nothing(); }", "1000x300");
  ASSERT_TRUE(shows_errors());
  const size_t ordinary = count(shown, error_text);
  open("fn frame() { nothing(); }", "1000x300", "3840x2160");
  ASSERT_TRUE(shows_errors());
  EXPECT_EQ(count(shown, error_text), 4 * ordinary);
  save(filled_with("1, 0, 0"));
  EXPECT_TRUE(shows_only(red));
}

TEST_F(InAWindow, AnEndlessLoopEndsByDefaultAndTheNextSaveRecovers) {
  open(filled_with("1, 0, 0"));
  ASSERT_TRUE(shows_only(red));
  save("fn frame() { var n = 0; while (n < 1) { n -= 0; } }");
  ASSERT_TRUE(shows_errors());
  EXPECT_EQ(shown.at(160, 199), red);
  EXPECT_NE(limn_->err().find("error[time-limit]"), std::string::npos);
  save(filled_with("0, 1, 0"));
  EXPECT_TRUE(shows_only(green));
}

TEST_P(OnEachBackend, ResizingAndHidingKeepTheOverlapAndTimeGoesOn) {
  open(R"(
    var field = texture();
    var unseen = 0;
    fn setup() { field.clear(vec4f(1, 1, 0, 1)); }
    fn frame() {
      unseen = env.visible ? 0 : unseen + 1;
      if (unseen == 3) { print("running unseen at", env.size); }
      feedback (p in field) { return field[p.xy]; }
      shade (p) { return field[p.xy].rgb; }
    })");
  ASSERT_TRUE(shows_only(yellow));
  resize(401, 150);
  const auto overlap_is_kept = [](const Picture& picture) {
    return picture.width == 401 && count(picture, yellow) == 320 * 150 && picture.at(319, 149) == yellow &&
           count(picture, black) == 81 * 150;
  };
  EXPECT_TRUE(shows(overlap_is_kept));
  tool({"xdotool", "windowunmap", window_});
  EXPECT_TRUE(prints("running unseen at (401, 150)\n")) << limn_->out();
  tool({"xdotool", "windowmap", window_});
  EXPECT_TRUE(shows(overlap_is_kept));
}

TEST_P(OnEachBackend, ABurstOfResizesEndsAtTheLastSize) {
  open("fn frame() { shade (p) { return vec3f(f32(env.size.x == 333), f32(env.size.y == 77), 0); } }");
  for (int step = 0; step < 30; ++step) resize(1 + step * 37 % 500, 1 + step * 53 % 400);
  resize(333, 77);
  EXPECT_TRUE(shows_only(yellow));
}

TEST_P(OnEachBackend, PaintShowsInTheWindowAsInARender) {
  open(R"(fn frame() {
    shade (p) { return vec3f(p.uv, 0); }
    paint.circle(vec2f(40), 30, vec4f(0, 0, 1, 0.5));
    paint.text("Zoë", vec2f(20), size: 50);
  })");
  ASSERT_EQ(start({"render", "main.limn", "--backend", backend, "--size", "320x200", "-o", "still.png"}).status(), 0);
  const Picture still = png("still.png");
  EXPECT_GT(count(still, white), 300U);
  EXPECT_TRUE(shows([&](const Picture& picture) { return picture.pixels == still.pixels; }));
}

/// The panel's rows are 25 pixels apart.
constexpr int row(int index) { return 47 + 25 * index; }

TEST_P(OnEachBackend, WidgetsChangeVariablesAndHide) {
  open(R"(
    @slider(0, 1) var level = 0.0;
    @toggle var lit = false;
    @color var tint = vec3f(0, 0, 1);
    fn frame() { shade (p) { return lit ? tint : vec3f(level, 0, 0); } })");
  ASSERT_TRUE(shows([](const Picture& picture) { return picture.at(12, 100) != black && picture.width != 0; }));
  const auto turns = [&](Rgb color) {
    return shows([&](const Picture& picture) { return picture.at(300, 190) == color; });
  };
  drag(30, row(0), 310, 180);
  EXPECT_TRUE(turns(red));
  click(24, row(1));
  EXPECT_TRUE(turns({0, 0, 255}));
  click(120, row(2));
  tool({"xdotool", "key", "ctrl+a", "type", "#33cc80\n"});
  EXPECT_TRUE(turns({0x33, 0xCC, 0x80}));
  tool({"xdotool", "key", "F2"});
  EXPECT_TRUE(shows_only({0x33, 0xCC, 0x80}));
}

TEST_F(InAWindow, WhatAWidgetTakesNeverReachesTheProgramOrItsCamera) {
  open(R"(
    var camera = OrbitCamera();
    var name = "";
    var level = 0;
    var pick = 0;
    fn frame() {
      if (env.frame == 3) { print("ready"); }
      camera.update();
      if (camera.changed) { print("moved", camera.theta != 0, any(camera.target != vec3f())); }
      if (env.pointer.pressed || env.pointer.wheel != 0 || env.text != "" || env.key("enter")) { print("input"); }
      if (ui.button("Say {env.frame}")) { print(name, level, pick); }
      name = ui.text("name", name);
      level = ui.slider("level", level, 0, 9);
      pick = ui.choice("pick", pick, ["a", "b", "c"]);
    })",
       "320x260");
  ASSERT_TRUE(prints("ready\n")) << limn_->err();
  click(100, row(1));
  tool({"xdotool", "type", "Adx\ba\n"});
  drag(30, row(2), 300, 240);
  drag(30, row(2), 300, 240, "3");
  click(100, row(3));
  click(100, row(3) + 46);
  click(100, row(1), "4");
  click(30, row(0));
  ASSERT_TRUE(prints("Ada 9 1\n")) << limn_->out();
  EXPECT_EQ(limn_->out(), "ready\nAda 9 1\n");

  // A drag that starts outside is the program's all the way.
  drag(300, 240, 30, row(2));
  EXPECT_TRUE(prints("input\nmoved true false\n")) << limn_->out();
  drag(300, 240, 30, row(2), "3");
  EXPECT_TRUE(prints("moved true true\n")) << limn_->out();
  click(30, row(0));
  EXPECT_TRUE(prints("Ada 9 1\n")) << limn_->out();
}

TEST_P(OnEachBackend, KeysPauseStepRestartAndTakeScreenshots) {
  open(R"(
    fn setup() { print("setup"); }
    fn frame() {
      print(env.frame, env.key("f7"));
      if (env.frame == 0) { shade (p, blend: .add) { return vec3f(0.5, 0, 0); } }
      paint.rect(vec2f(), vec2f(f32(env.frame + 1), 1), vec3f(0, 1, 0));
    })");
  ASSERT_TRUE(prints("\n3 false\n"));
  click(100, 100);
  tool({"xdotool", "key", "F6"});
  ASSERT_TRUE(shows([](const Picture& picture) { return picture.at(17, 178) == white; }));  // The sign of a pause.
  tool({"xdotool", "key", "F5"});
  ASSERT_TRUE(prints("setup\n0 false\n"));
  for (const int frame : {1, 2}) {
    tool({"xdotool", "key", "F7"});
    ASSERT_TRUE(prints(fmt::format("{} false\n", frame)));
  }
  folder.write("main-001.png", "taken");
  tool({"xdotool", "key", "F12"});
  ASSERT_TRUE(eventually([&] { return limn_->err() == "wrote main-002.png\n"; })) << limn_->err();
  EXPECT_TRUE(limn_->out().ends_with("setup\n0 false\n1 false\n2 false\n"));
  const Picture screenshot = png("main-002.png");
  EXPECT_EQ(count(screenshot, green), 3U);
  EXPECT_EQ(count(screenshot, {188, 0, 0}), 320U * 200 - 3);
  EXPECT_EQ(read("main-001.png"), "taken");
  tool({"xdotool", "key", "F6"});
  EXPECT_TRUE(prints("\n9 false\n"));
}

/// The inspector, in a window of 700 by 560 whose sketch prints what is pasted into its text field.
class Inspecting : public OnEachBackend {
 protected:
  static constexpr int left = 320;
  static constexpr int search_row = 91;
  static constexpr int resource_row = 141;
  static constexpr int view_top = 156;
  static constexpr int value_row = 412;

  void inspect(const std::string& source) {
    open(source + R"(
      var pasted = "";
      fn frame() {
        if (env.frame == 2) { print("ready"); }
        let text = ui.text("", "");
        if (text != "" && text != pasted) { print(text); pasted = text; }
        work();
      })",
         "700x560");
    ASSERT_TRUE(prints("ready\n")) << limn_->err();
    click(100, 300);
    tool({"xdotool", "key", "F1"});
    ASSERT_TRUE(shows([](const Picture& picture) { return picture.at(left + 10, 16) != picture.at(left + 10, 4); }));
  }

  void choose_resource(int index) const {
    click(left + 100, resource_row);
    click(left + 100, resource_row + 26 + 19 * index);
  }

  /// Copies the line at this height, until it comes out as `text`.
  bool reads(int y, const std::string& text, int x = left + 20) {
    return eventually([&] {
      click(x, y);
      click(100, row(0));
      tool({"xdotool", "key", "ctrl+a", "ctrl+v", "Return", "sleep", "0.3"});
      return limn_->out().find(text + "\n") != std::string::npos;
    });
  }
};

INSTANTIATE_TEST_SUITE_P(InAWindow, Inspecting, testing::Values("vulkan", "gles"),
                         [](const auto& test) { return test.param; });

TEST_P(Inspecting, ShowsAnyTextureWithTheValueUnderThePointer) {
  inspect(R"(
    let heat = texture(2, 2, format: .rg32float);
    fn work() { shade (p in heat) { return vec4f(vec2f(p.xy) * vec2f(1, -2.5), 0, 1); } })");
  choose_resource(1);
  EXPECT_TRUE(shows([](const Picture& picture) { return count(picture, red) > 23000; }));
  click(left + 230, view_top + 160);
  EXPECT_TRUE(reads(value_row, "[1, 1]  (1, -2.5)")) << limn_->out();
  tool({"xdotool", "key", "F1"});
  EXPECT_TRUE(shows([](const Picture& picture) { return count(picture, red) == 0; }));
}

TEST_P(Inspecting, ShowsAnySliceOfATextureThatIsNotFlat) {
  inspect(R"(
    let volume = texture(2, 2, 9, format: .r32float);
    let stack = array_texture(2, 2, 3, format: .r16float);
    let box = cube_texture(2, format: .rg16float);
    fn work() {
      parallel for (p in volume) { volume[p.xyz] = vec4f(f32(10 + p.xyz.z)); }
      parallel for (p in stack) { stack[p.xyz] = vec4f(f32(20 + p.xyz.z)); }
      parallel for (p in box) { box[p.xyz] = vec4f(f32(30 + p.xyz.z)); }
    })");
  click(left + 10, search_row);
  int index = 0;
  for (const char* last : {"[1, 1, 8]  (18)", "[1, 1, 2]  (22)", "[1, 1, 5]  (35, 35)"}) {
    choose_resource(++index);
    drag(left + 100, value_row + 2, 699, value_row + 2);
    click(left + 230, view_top + 160);
    EXPECT_TRUE(reads(value_row + 25, last)) << limn_->out() << limn_->err();
  }
}

TEST_P(Inspecting, ShowsTheFieldsOfAnyPartOfABufferAndTheCountOfAList) {
  inspect(R"(
    struct Dot { at: vec3f, alive: bool, age: i32 }
    let dots = buffer<Dot>(1000);
    let odd = append_list<u32>(300);
    fn work() {
      odd.clear();
      parallel for (i in 0..dots.len) {
        dots[i] = Dot(vec3f(f32(i), 0.5, -1), true, -i);
        if (i % 2 == 1) { odd.push(u32(i)); }
      }
    })");
  const int first_row = view_top + 28;
  choose_resource(1);
  EXPECT_TRUE(reads(first_row, "(0, 0.5, -1)", left + 60)) << limn_->out();
  click(left + 100, first_row, "5");
  EXPECT_TRUE(reads(first_row, "(3, 0.5, -1)", left + 60)) << limn_->out();
  drag(left + 100, value_row, 699, value_row);
  EXPECT_TRUE(reads(first_row, "(989, 0.5, -1)", left + 60)) << limn_->out();
  choose_resource(2);
  EXPECT_TRUE(reads(value_row + 22, "count 300   overflow 200")) << limn_->out();
}

TEST_P(Inspecting, NamesTheSiteThatFirstWroteANan) {
  inspect(R"(let seed = texture(300, 70);
    let spread = texture(300, 70);
    fn work() {
      shade (p in seed) { return vec4f(1); }
      let root = env.key("n") ? -1.0 : 1.0;
      shade (p in seed, blend: .add) { return vec4f(sqrt(all(p.xy == vec2(299, 66)) ? root : 0)); }
      shade (p in spread) { return seed[vec2(299, 66)]; }
      shade (p in seed) { return vec4f(0); }
    })");
  click(left + 10, search_row);
  tool({"xdotool", "sleep", "0.5"});
  EXPECT_EQ(limn_->err(), "");
  tool({"xdotool", "keydown", "n"});
  ASSERT_TRUE(eventually([&] { return limn_->err().ends_with('\n'); }));
  EXPECT_TRUE(limn_->err().starts_with(
      "main.limn:6:7: warning[not-finite]: shade at main.limn:6 first wrote a NaN: at [299, 66] of `seed`, in frame"))
      << limn_->err();
  EXPECT_TRUE(shows([](const Picture& picture) { return picture.at(17, 538) == white; }));
}

TEST_F(InAWindow, PointerKeysTextAndFocusReachTheSketch) {
  open(R"(
    var focused = false;
    fn frame() {
      if (env.frame == 0) { print("ready"); }
      if (env.focused && !focused) { print("focused"); }
      focused = env.focused;
      if (env.pointer.pressed) { print("pressed", env.pointer.position); }
      if (env.pointer.wheel != 0) { print("wheel", env.pointer.wheel); }
      if (env.key("shift") && env.key("left")) { print("chord"); }
      if (env.text != "") { print("text", env.text); }
    })");
  ASSERT_TRUE(prints("ready\n")) << limn_->err();
  tool({"xdotool", "windowfocus", window_, "mousemove", "--window", window_, "30", "20"});
  EXPECT_TRUE(prints("focused\n"));
  tool({"xdotool", "click", "1"});
  EXPECT_TRUE(prints("pressed (30, 20)\n")) << limn_->out();
  tool({"xdotool", "click", "4"});
  EXPECT_TRUE(prints("wheel 1\n"));
  tool({"xdotool", "key", "Q"});
  EXPECT_TRUE(prints("text Q\n"));
  tool({"xdotool", "keydown", "shift+Left"});
  EXPECT_TRUE(prints("chord\n"));
}

TEST_F(InAWindow, AModelOrbitsAndReloadsWithTheCameraKept) {
  constexpr Rgb red{255, 0, 0};
  constexpr Rgb green{0, 255, 0};
  folder.write("square.gltf", square_model(folder).dump());
  open_file({"square.gltf", "--orbit=0,90,2", "--fov=90", "--tonemap=none"}, "128x128");
  ASSERT_TRUE(shows([&](const Picture& picture) { return count(picture, red) == 64 * 64; })) << limn_->err();

  drag(40, 64, 90, 64);
  ASSERT_TRUE(shows([&](const Picture& picture) { return count(picture, red) < 64 * 40; }));
  const auto turned = count(shown, red);
  EXPECT_GT(turned, 0);
  folder.write("square.gltf", square_model(folder, {0, 1, 0, 1}).dump());
  EXPECT_TRUE(shows([&](const Picture& picture) { return count(picture, green) == turned; })) << limn_->err();
}

TEST_P(OnEachBackend, EditingThePbrSourceChangesAnOpenModel) {
  nlohmann::json model = square_model(folder);
  model["materials"][0].erase("extensions");
  folder.write("square.gltf", model.dump());
  const std::string lighting = FileResolver("").read(test::source_path("std/render/lighting.limn")).value();
  const auto save_with = [&](const std::string& color) {
    constexpr std::string_view diffuse = "layers.diffuse = ";
    ASSERT_NE(lighting.find(diffuse), std::string::npos);
    folder.write("mine/render/lighting.limn",
                 std::string(lighting).insert(lighting.find(diffuse) + diffuse.size(), color));
  };
  const auto middle_is_mostly = [&](size_t channel) {
    return shows([&](const Picture& picture) {
      return picture.at(64, 64)[channel] > 150 && picture.at(64, 64)[1 - channel] < 100;
    });
  };
  save_with("");
  open_file({"square.gltf", "--std=mine"}, "128x128");
  ASSERT_TRUE(middle_is_mostly(0)) << limn_->err();
  save_with("vec3f(0, 1, 0) + 0 * ");
  EXPECT_TRUE(middle_is_mostly(1)) << limn_->err();
  save_with("oops * ");
  EXPECT_TRUE(eventually([&] { return limn_->err().find("mine/render/lighting.limn:") != std::string::npos; }));
  save_with("");
  EXPECT_TRUE(middle_is_mostly(0)) << limn_->err();
}

}  // namespace
}  // namespace limn::app
