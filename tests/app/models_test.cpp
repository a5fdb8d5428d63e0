#include "app/models.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <set>

#include "app/viewer.hpp"
#include "assets/image.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

using testing::HasSubstr;

constexpr Rgb red{255, 0, 0};
constexpr Rgb blue{0, 0, 255};

class Models : public Program {
 protected:
  Picture render(const Strings& options, const std::string& name = "square.gltf") {
    folder.write(name, model.dump());
    Strings command{"render", name, "--validate", "--size", "32x32", "-o", "out.png"};
    command.insert(command.end(), options.begin(), options.end());
    Process process = start(command);
    EXPECT_EQ(process.status(), 0);
    EXPECT_EQ(process.err(), "");
    return png("out.png");
  }

  /// From the front and on blue, with 8 pixels to a unit.
  Picture render_flat(Strings options = {}, const std::string& name = "square.gltf") {
    options.insert(options.end(), {"--orbit=0,90,2", "--fov=90", "--tonemap=none", "--background=#0000ff"});
    return render(options, name);
  }

  /// Left, top, right and bottom of what is not blue, half open.
  static std::array<uint32_t, 4> box_of(const Picture& picture) {
    std::array<uint32_t, 4> box{picture.width, picture.height, 0, 0};
    for (uint32_t y = 0; y < picture.height; ++y) {
      for (uint32_t x = 0; x < picture.width; ++x) {
        if (picture.at(x, y) == blue) continue;
        box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x + 1), std::max(box[3], y + 1)};
      }
    }
    return box;
  }

  std::string failure(const Strings& command, int status) {
    folder.write("square.gltf", model.dump());
    Process process = start(command);
    EXPECT_EQ(process.status(), status) << testing::PrintToString(command) << process.err();
    return process.err();
  }

  void make_lit() { model["materials"][0].erase("extensions"); }

  nlohmann::json model = square_model(folder);
};

TEST_F(Models, TheCameraIsWhereTheOptionsPutIt) {
  EXPECT_EQ(box_of(render_flat()), (std::array{8U, 8U, 24U, 24U}));
  const Picture aside = render_flat({"--target=-0.5,0.25,0", "--backend=gles"});
  EXPECT_EQ(box_of(aside), (std::array{12U, 10U, 28U, 26U}));
  EXPECT_EQ(aside.at(16, 16), red);
  // With no radius the eye is at the target.
  EXPECT_EQ(box_of(render({"--orbit=0,90,0", "--target=0,0,2", "--fov=90", "--background=#0000ff"})),
            (std::array{8U, 8U, 24U, 24U}));
}

TEST_F(Models, AnySizeAndPlaceIsFramedAndLit) {
  make_lit();
  for (const double size : {1e-4, 1e5}) {
    model["nodes"][0].update({{"scale", {size, size, size}}, {"translation", {50 * size, 0, -9 * size}}});
    const Picture picture = render({"--background=#0000ff"});
    const auto [left, top, right, bottom] = box_of(picture);
    EXPECT_TRUE(left > 0 && top > 0 && right < 32 && bottom < 32) << size;
    EXPECT_GT(bottom - top, 22) << size;
    EXPECT_GT(picture.at(16, 16)[0], 150) << size;
  }
}

TEST_F(Models, ToneMapsDifferAndLeaveTheBackgroundAlone) {
  model = square_model(folder, {0.9, 0.3, 0.1, 1});
  std::set<Rgb> colors;
  for (const char* curve : {"neutral", "aces", "agx", "reinhard", "filmic", "none"}) {
    const Picture picture = render({"--tonemap", curve, "--background=#4080c0"});
    EXPECT_EQ(picture.at(0, 0), (Rgb{0x40, 0x80, 0xC0})) << curve;
    colors.insert(picture.at(16, 16));
  }
  EXPECT_EQ(colors.size(), 6);
  model = square_model(folder);
  EXPECT_EQ(render_flat({"--exposure=0.25"}).at(16, 16), (Rgb{137, 0, 0}));
}

TEST_F(Models, ATransparentBackgroundReachesTheFile) {
  render({"--background=transparent"});
  const scene::Image image = test::must(assets::decode_image(read("out.png"), "out.png"));
  EXPECT_EQ(static_cast<int>(image.pixels->at(3)), 0);
  EXPECT_EQ(static_cast<int>(image.pixels->at(4 * (16 * 32 + 16) + 3)), 255);
}

TEST_F(Models, TheEnvironmentIsFoundFromTheCallersFolderAndCanShow) {
  model = square_model(folder, {1, 1, 1, 1});
  make_lit();
  model["buffers"][0]["uri"] = "../square.bin";
  folder.write("{green}.hdr", std::string("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\0\x80\0\x80", 49));
  const Picture picture = render({"--env={green}.hdr", "--background=sky", "--tonemap=none"}, "deep/square.gltf");
  for (const Rgb color : {picture.at(0, 0), picture.at(16, 16)}) {
    EXPECT_NEAR(color[1], 188, 3);
    EXPECT_EQ(color[0] + color[2], 0);
  }
}

TEST_F(Models, TheFirstAnimationPlaysUnlessAnotherIsChosen) {
  add_animations(model);
  EXPECT_EQ(box_of(render_flat())[0], 0);
  EXPECT_EQ(box_of(render_flat({"--animation=none"}))[0], 8);
  EXPECT_EQ(box_of(render_flat({"--animation=to the \"{right}\""}))[0], 16);
  EXPECT_EQ(box_of(render_flat({"--animation=1"}))[0], 16);
  EXPECT_THAT(failure({"render", "square.gltf", "--backend=null", "--animation=up", "-o", "up.png"}, 2),
              testing::AllOf(HasSubstr("error[unknown-animation]"), HasSubstr("'up'"), HasSubstr("'left'")));
}

TEST_F(Models, ANameIsOnlyText) {
  for (const char* name : {"a \"b\" {c} \\n ❤ %20.GLTF", "two\nlines\t\xFF.gltf"}) {
    EXPECT_EQ(render_flat({}, name).at(16, 16), red) << name;
  }
}

TEST_F(Models, AWrongCallSaysWhatIsWrong) {
  save("fn frame() {}");
  const auto render_with = [&](const char* file, const char* option) {
    return failure({"render", file, "--backend=null", "-o", "out.png", option}, 2);
  };
  for (const char* option : {"--orbit=1", "--orbit=1,2,-3", "--orbit=1,2,nan", "--orbit=1,2,", "--target=1,2",
                             "--fov=180", "--tonemap=warm", "--exposure=-1", "--background=blue", "--std=nowhere"}) {
    EXPECT_THAT(render_with("square.gltf", option), HasSubstr(std::string(option, std::strcspn(option, "="))));
  }
  EXPECT_THAT(render_with("square.gltf", "--pipeline=gpu-driven"), HasSubstr("use --pipeline forward"));
  for (const char* option : {"--fov=40", "--background=sky"}) {
    EXPECT_THAT(render_with("main.limn", option), HasSubstr("is for a .gltf or .glb model"));
  }
  EXPECT_THAT(failure({"run", "square.gltf", "--headless", "--env=none.hdr"}, 1), HasSubstr("no file 'none.hdr'"));
}

TEST_F(Models, ADamagedOneIsNamedWithItsPart) {
  EXPECT_EQ(failure({"check", "square.gltf"}, 0), "");
  model["accessors"][0]["count"] = 4000;
  for (const Strings& command :
       {Strings{"check", "square.gltf"}, Strings{"render", "square.gltf", "--backend=null", "-o", "out.png"}}) {
    EXPECT_THAT(failure(command, 1),
                testing::AllOf(HasSubstr("square.gltf"), HasSubstr("accessor"), testing::Not(HasSubstr("viewer"))));
  }
}

TEST_F(Models, AllOfTheCorpusPassesTheDevicesChecks) {
  const std::string corpus = test::corpus_path("gltf");
  if (corpus.empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  int shown = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus)) {
    const std::string path = entry.path();
    if (!is_model(path)) continue;
    EXPECT_EQ(failure({"render", path, "--backend=null", "--size=8x8", "--frames=2", "-o", "out.png"}, 0), "");
    ++shown;
  }
  EXPECT_GT(shown, 0);
}

TEST_F(Models, AFrameIsExplainedAndAllocatesNothing) {
  add_animations(model);
  folder.write("square.gltf", model.dump());
  Process explain = start({"explain", "square.gltf", "--backend=null"});
  EXPECT_EQ(explain.status(), 0) << explain.err();
  EXPECT_THAT(explain.out(), HasSubstr("scene depth"));
  Process profile = start({"profile", "square.gltf", "--backend=null", "--frames=120"});
  EXPECT_EQ(profile.status(), 0) << profile.err();
  EXPECT_THAT(profile.out(), HasSubstr(" 0 allocations\n"));
}

}  // namespace
}  // namespace limn::app
