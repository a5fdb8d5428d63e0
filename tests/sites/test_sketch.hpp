#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/test_engine.hpp"
#include "sites/script.hpp"

namespace limn::test {

using Rgba = std::array<float, 4>;
using Lines = std::vector<std::string>;

struct SketchOptions {
  rhi::BackendKind backend = gpu.backend;
  rhi::Profile profile = gpu.profile;
  rhi::Extent size{4, 4};
  bool offline = true;
  Jobs* jobs = nullptr;
  bool kernels_on_vm = false;
  std::optional<uint32_t> workgroup;
  uint64_t least_pixels_as_compute = sites::ExecutorOptions::many_pixels;
  uint32_t loop_budget = 0;
};
inline constexpr SketchOptions on_null{.backend = rhi::BackendKind::null, .profile = rhi::Profile::webgpu};

/// The least that runs Limn source on an executor. Construction runs the initialisers and `setup`, as one frame.
/// The variable `input`, if there is one, is the test's to set.
class TestSketch : public TestEngine, sites::Services {
 public:
  explicit TestSketch(const std::string& source, const SketchOptions& options = {});
  virtual ~TestSketch() = default;

  /// Replaces the script, and runs its initialisers and `setup` as one frame.
  void restart(const std::string& source);
  std::unique_ptr<sites::Script> load(const std::string& source);
  /// Runs the initialisers and `setup`, in the open frame.
  static Result<> start(sites::Script& fresh);

  /// One whole frame that calls the exported function. An error drops its work.
  Result<> try_frame(std::string_view function = "frame");
  /// Gives what the frame printed.
  Lines frame(std::string_view function = "frame");
  void set_input(Word value);

  Rgba pixel(uint32_t x, uint32_t y);

  rhi::Extent size;
  uint32_t loop_budget;  ///< For what is loaded from now on.
  int32_t frame_number = 0;
  Lines printed;
  const rhi::SurfaceTexture* surface = nullptr;  ///< If set, frames present to it.
  std::unique_ptr<sites::Executor> executor;
  std::unique_ptr<sites::Script> script;

 private:
  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
};

}  // namespace limn::test
