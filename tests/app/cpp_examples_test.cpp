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

  Process server({"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"},
                 folder.folder());
  ASSERT_TRUE(eventually([&] { return server.out().ends_with('\n'); })) << server.err();
  const std::string display = "DISPLAY=:" + std::to_string(std::stoi(server.out()));
  Process triangle({path_of("triangle"), "main.limn"}, folder.folder(), {display, validated[0]});
  // The dump ends with the pixels, as blue, green, red and one more byte.
  const auto middle = [&] {
    Process dump({"xwd", "-root", "-silent"}, folder.folder(), {display});
    dump.status();
    const std::string bytes = dump.out();
    const auto* blue = reinterpret_cast<const uint8_t*>(&bytes.at(bytes.size() - 4 * (640 * 240 + 320)));
    return Rgb{blue[2], blue[1], blue[0]};
  };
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
