#include <gmock/gmock.h>

#include <cstdlib>

#include "app/examples.hpp"

namespace limn::app {
namespace {

class Backends : public Program {
 protected:
  Picture render(const std::string& path, const std::string& backend) {
    Process process =
        start(with_example({"render", "--backend", backend, "--validate", "--frames", "3", "-o", "out.png"}, path));
    EXPECT_EQ(process.status(), 0) << path << process.err();
    return png("out.png");
  }

  /// Drivers may differ along edges, where they place samples in their own ways.
  void expect_alike(const std::string& path) {
    const Picture vulkan = render(path, "vulkan");
    const Picture gles = render(path, "gles");
    ASSERT_EQ(gles.pixels.size(), vulkan.pixels.size());
    size_t unlike = 0;
    for (size_t i = 0; i < vulkan.pixels.size(); ++i) {
      unlike +=
          !std::ranges::equal(vulkan.pixels[i], gles.pixels[i], [](int a, int b) { return std::abs(a - b) <= 2; });
    }
    EXPECT_LE(unlike, vulkan.pixels.size() / 100) << path;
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
    expect_alike(test::corpus_path("gltf/" + name));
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
