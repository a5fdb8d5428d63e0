#include <gmock/gmock.h>

#include <cstdlib>

#include "app/examples.hpp"
#include "limn/resolver.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

class Backends : public Program {
 protected:
  Picture render(const std::string& path, const std::string& backend, Strings options) {
    options.insert(options.begin(), {"render", "--backend", backend, "--validate", "--frames", "3", "-o", "out.png"});
    Process process = start(with_example(options, path));
    EXPECT_EQ(process.status(), 0) << path << process.err();
    return png("out.png");
  }

  /// Drivers may differ along edges, where they place samples in their own ways. So may the backends where a scene has
  /// a tone map, which only Vulkan gives each sample: such a pixel is held to the range of its neighbours.
  void expect_alike(const std::string& path, const Strings& options = {}) {
    const Picture vulkan = render(path, "vulkan", options);
    const Picture gles = render(path, "gles", options);
    ASSERT_EQ(gles.pixels.size(), vulkan.pixels.size());
    const bool has_tone_map =
        options.empty() && test::must(FileResolver(folder.path("")).read(path)).find("Scene(") != std::string::npos;
    size_t unlike = 0;
    for (size_t i = 0; i < vulkan.pixels.size(); ++i) {
      bool alike = true;
      for (size_t channel = 0; channel < 3; ++channel) {
        const int slack = 2 + (has_tone_map ? contrast(vulkan, i, channel) : 0);
        alike &= std::abs(vulkan.pixels[i][channel] - gles.pixels[i][channel]) <= slack;
      }
      unlike += !alike;
    }
    EXPECT_LE(unlike, vulkan.pixels.size() / 100) << path;
  }

  static int contrast(const Picture& picture, size_t at, size_t channel) {
    int most = 0;
    for (const size_t other : {at - 1, at + 1, at - picture.width, at + picture.width}) {
      if (other < picture.pixels.size())
        most = std::max(most, std::abs(picture.pixels[other][channel] - picture.pixels[at][channel]));
    }
    return most;
  }
};

TEST_F(Backends, DrawTheExamplesAlike) {
  for (const std::string& path : all_examples()) {
    if (!path.ends_with("nbody.limn")) expect_alike(path);  // It needs `dispatch`.
  }
}

TEST_F(Backends, DrawARealModelAlike) {
  const std::string source = set_up_toy_car();
  if (source.empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  save(source);
  expect_alike("main.limn");
}

TEST_F(Backends, ShowSkinsGlassAndLinesAlike) {
  if (test::corpus_path("gltf").empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  for (const std::string name : {"Fox/Fox.glb", "ToyCar/ToyCar.gltf", "MeshPrimitiveModes/MeshPrimitiveModes.gltf"}) {
    expect_alike(test::corpus_path("gltf/" + name), {"--tonemap", "none"});
  }
}

TEST_F(Backends, GlesListsItsDevicesAndRunsHeadless) {
  Process devices = start({"devices", "--backend", "gles"});
  EXPECT_EQ(devices.status(), 0);
  EXPECT_THAT(devices.out(), testing::HasSubstr("OpenGL ES 3."));
  save("var t = texture(); fn frame() { shade (p in t) { return vec4f(7); } gpu.sync(); print(t[vec2i(1)].x); }");
  Process run =
      start({"run", "main.limn", "--backend", "gles", "--headless", "--validate", "--size", "4x4", "--frames", "2"});
  EXPECT_EQ(run.status(), 0) << run.err();
  EXPECT_EQ(run.out(), "7\n7\n");
}

TEST_F(Backends, OnlyGlesNeedsEglOrItsDrivers) {
  save("fn frame() {}");
  folder.write("lib/libEGL.so.1", "no library");
  for (const std::string& lack :
       {"LD_LIBRARY_PATH=" + folder.path("lib"), "__EGL_VENDOR_LIBRARY_DIRS=" + folder.path("none")}) {
    Process gles = start({"render", "main.limn", "--backend", "gles", "-o", "out.png"}, {lack});
    EXPECT_EQ(gles.status(), 3);
    EXPECT_THAT(gles.err(), testing::HasSubstr("error[no-device]"));
    EXPECT_EQ(start({"render", "main.limn", "--size", "4x4", "-o", "out.png"}, {lack}).status(), 0);
  }
}

}  // namespace
}  // namespace limn::app
