#include <algorithm>
#include <csignal>
#include <set>

#include "app/process.hpp"
#include "limn/resolver.hpp"

namespace limn::app {
namespace {

class CppExample : public Program {
 protected:
  static std::string path_of(const std::string& name) { return LIMN_CPP_EXAMPLES "/" + name; }

  Picture render(const std::string& name) const {
    Process example({path_of(name), "out.png"}, folder.folder(), validated);
    EXPECT_EQ(example.status(), 0);
    EXPECT_EQ(example.out() + example.err(), "");
    return png("out.png");
  }

  void open_display() {
    server.emplace(Strings{"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"},
                   folder.folder());
    ASSERT_TRUE(eventually([&] { return server->out().ends_with('\n'); })) << server->err();
    display = "DISPLAY=:" + std::to_string(std::stoi(server->out()));
  }

  /// Of the display. Its dump ends with the pixels, as blue, green, red and one more byte.
  Rgb middle() const {
    Process dump({"xwd", "-root", "-silent"}, folder.folder(), {display});
    dump.status();
    const std::string bytes = dump.out();
    const auto* blue = reinterpret_cast<const uint8_t*>(&bytes.at(bytes.size() - 4 * (640 * 240 + 320)));
    return Rgb{blue[2], blue[1], blue[0]};
  }

  std::optional<Process> server;
  std::string display;
  const Strings validated{"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"};
};

TEST_F(CppExample, TheSurfaceIsCurvedAndLit) {
  const Picture picture = render("surface");
  const Rgb background = picture.at(0, 0);
  const auto covered = picture.pixels.size() - std::ranges::count(picture.pixels, background);
  EXPECT_GT(covered, picture.pixels.size() / 5);
  EXPECT_LT(covered, picture.pixels.size() * 3 / 4);
  EXPECT_GT(std::set(picture.pixels.begin(), picture.pixels.end()).size(), 10000);
}

TEST_F(CppExample, TheDeepZoomIsLostInF32AndAgreesInPairAndF64) {
  const Picture picture = render("mandelbrot");
  const uint32_t side = picture.height;
  ASSERT_EQ(picture.width, 3 * side);
  std::array<std::set<Rgb>, 3> colors;
  uint32_t agreeing = 0;
  for (uint32_t y = 0; y < side; ++y) {
    for (uint32_t x = 0; x < side; ++x) {
      for (uint32_t kind = 0; kind < 3; ++kind) colors[kind].insert(picture.at(kind * side + x, y));
      agreeing += std::abs(picture.at(side + x, y)[1] - picture.at(2 * side + x, y)[1]) <= 4 ? 1 : 0;
    }
  }
  EXPECT_LE(colors[0].size(), 4);
  EXPECT_GT(colors[2].size(), 300);
  EXPECT_GT(agreeing, side * side * 9 / 10);
}

size_t count_where(const Picture& picture, const std::function<bool(int red, int green, int blue)>& wanted) {
  return std::ranges::count_if(picture.pixels, [&](Rgb color) { return wanted(color[0], color[1], color[2]); });
}

/// In the still life that the next four draw.
Rgb ball(const Picture& picture) { return picture.at(172, 165); }

TEST_F(CppExample, TheFeatureInksEdgesAndLeavesFaces) {
  const Picture picture = render("feature");
  const size_t inked = count_where(picture, [](int red, int green, int blue) { return red + green + blue < 15; });
  EXPECT_GT(inked, 3000);
  EXPECT_LT(inked, 15000);
  EXPECT_GT(ball(picture)[0], 2 * ball(picture)[2]);
}

TEST_F(CppExample, TheMaskOutlinesWhatIsHiddenToo) {
  const Picture picture = render("mask");
  const auto is_green = [](Rgb color) { return color[1] > 200 && color[0] < 120 && color[2] < 180; };
  EXPECT_TRUE(is_green(picture.at(370, 210)));  // The block stands before the ring here.
  EXPECT_FALSE(is_green(ball(picture)));
  EXPECT_LT(std::ranges::count_if(picture.pixels, is_green), 6000);
}

TEST_F(CppExample, TheMirrorShowsTheBallUnderItself) {
  const Picture picture = render("mirror");
  const Rgb reflected = picture.at(184, 280);
  EXPECT_GT(reflected[0], 3 * reflected[2]);
  EXPECT_LT(reflected[0], ball(picture)[0]);
}

TEST_F(CppExample, TheDeferredPipelineLightsAsForwardDoes) {
  const Picture deferred = render("deferred");
  const Picture forward = render("mask");
  // Its own lamps reach none of these: two things, a shadow and the background.
  for (const auto& [x, y] : {std::pair(172, 150), std::pair(420, 170), std::pair(250, 215), std::pair(5, 5)}) {
    for (size_t i = 0; i < 3; ++i) EXPECT_NEAR(deferred.at(x, y)[i], forward.at(x, y)[i], 3) << x << ", " << y;
  }
  EXPECT_GT(count_where(deferred, [](int red, int green, int blue) { return green > std::max(red, blue) + 15; }), 500);
}

TEST_F(CppExample, ARendererDrawsIntoTheApplicationsWindow) {
  ASSERT_NO_FATAL_FAILURE(open_display());
  Process mirror({path_of("mirror")}, folder.folder(), {display, validated[0]});
  std::set<Rgb> seen;
  EXPECT_TRUE(eventually([&] { return seen.insert(middle()).second && seen.size() > 3; }));
  EXPECT_EQ(mirror.stop(SIGTERM), 0);
  EXPECT_EQ(mirror.out() + mirror.err(), "");
}

TEST_F(CppExample, TheTriangleFollowsEditsInItsOwnWindow) {
  const auto save_with = [&](const std::string& inputs, const std::string& color) {
    save(
        "@uniform(frame) var time: f32; @uniform(frame) var aspect: f32;"
        "@vertex fn place(" +
        inputs +
        ") -> @builtin(position) vec4f { return vec4f(corner, 0, 1); }"
        "@fragment fn paint() -> @location(0) vec4f { return " +
        color +
        "; }"
        "program triangle { vertex: place, fragment: paint }");
  };
  const std::string inputs = "@location(0) corner: vec2f, @location(1) color: vec3f";
  save(FileResolver("").read(test::source_path("examples/cpp/triangle.limn")).value());

  ASSERT_NO_FATAL_FAILURE(open_display());
  Process triangle({path_of("triangle"), "main.limn"}, folder.folder(), {display, validated[0]});
  const auto says = [&](const char* id) {
    return eventually([&] { return triangle.err().find(id) != std::string::npos; });
  };
  ASSERT_TRUE(eventually([&] { return std::ranges::min(middle()) > 100; })) << triangle.err();

  save_with(inputs, "vec4f(1, 1, 0, 1)");
  EXPECT_TRUE(eventually([&] { return middle() == Rgb{255, 255, 0}; })) << triangle.err();
  save_with(inputs, "oops");
  EXPECT_TRUE(says("error[unknown-name]"));
  EXPECT_EQ(middle(), (Rgb{255, 255, 0}));
  save_with("@location(0) corner: vec2f", "vec4f(1)");
  EXPECT_TRUE(says("error[stale-vertex-data]"));
  save_with(inputs, "vec4f(0, 1, 1, 1)");
  EXPECT_TRUE(eventually([&] { return middle() == Rgb{0, 255, 255}; })) << triangle.err();
  EXPECT_EQ(triangle.stop(SIGTERM), 0);
  EXPECT_EQ(triangle.out(), "");
}

}  // namespace
}  // namespace limn::app
