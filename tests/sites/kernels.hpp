#pragma once

#include <gmock/gmock.h>

#include "base/jobs.hpp"
#include "sites/test_sketch.hpp"

namespace limn::test {

inline bool gpu_has_compute() { return gpu.backend != rhi::BackendKind::gles; }

/// Calls `check` for each way to run a kernel: each workgroup candidate on the GPU, and the VM on several threads.
inline void each_way(const std::function<void(const SketchOptions&)>& check, SketchOptions options = {}) {
  static Jobs jobs(3);
  for (uint32_t candidate = 0; candidate < 3 && gpu_has_compute(); ++candidate) {
    SCOPED_TRACE("workgroup candidate " + std::to_string(candidate));
    SketchOptions own = options;
    own.workgroup = candidate;
    check(own);
  }
  SCOPED_TRACE("on the VM");
  options.kernels_on_vm = true;
  options.jobs = &jobs;
  check(options);
}

/// What the first `frames` frames print. The source may use `show`, which syncs and prints a whole buffer.
inline void expect_prints(const std::string& source, const Lines& expected, int frames = 1) {
  each_way([&](const SketchOptions& options) {
    TestSketch sketch(source + R"(
      fn show<B: buffer>(b: B) { gpu.sync(); var line = ""; for (x in b) { line = "{line}{x} "; } print(line); })",
                      options);
    Lines lines;
    for (int i = 0; i < frames; ++i) std::ranges::copy(sketch.frame(), std::back_inserter(lines));
    for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
    EXPECT_EQ(lines, expected);
  });
}

/// The error that stops the first frame.
inline void expect_stop(const std::string& source, const std::string& id, const std::string& words = "") {
  each_way([&](const SketchOptions& options) {
    const Result<> ran = TestSketch(source, options).try_frame();
    ASSERT_EQ(error_id(ran), id) << source;
    EXPECT_THAT(ran.error().message, testing::HasSubstr(words));
    EXPECT_EQ(ran.error().place.file, "main.limn");
  });
}

}  // namespace limn::test
