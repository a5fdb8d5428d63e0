#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/toys/options.hpp"
#include "limn/result.hpp"
#include "rhi/adapter.hpp"
#include "rhi/types.hpp"

namespace limn::app {

enum class Status : uint8_t { ok, bad_input, bad_call, system_failed };

struct Background {
  bool transparent = false;
  bool sky = false;              ///< Only for a model.
  std::array<float, 3> color{};  ///< Linear.
};

/// Angles are in degrees.
struct Orbit {
  float theta = 0;
  float phi = 0;
  std::optional<float> radius;
};

/// How a glTF file is shown.
struct ModelOptions {
  std::string environment;
  std::optional<Orbit> orbit;
  std::optional<std::array<float, 3>> target;
  float fov = 35;
  std::string tone_map = "neutral";
  float exposure = 1;
  std::optional<std::string> animation;
  std::string pipeline = "forward";
};

/// What `run` and `render` share.
struct SessionOptions {
  std::string file;
  rhi::Extent size{1280, 720};
  rhi::BackendKind backend = rhi::BackendKind::vulkan;
  std::vector<std::string> settings;
  bool validate = false;
  std::string compute = "gpu";
  double time_limit = 0;  ///< In seconds.
  std::optional<uint32_t> loop_budget;
  std::string standard_folder;
  std::optional<Background> background;
  ModelOptions model;
  toys::Options toy;
};

struct RunOptions {
  SessionOptions session{.time_limit = 3};
  bool headless = false;
  std::optional<uint32_t> frames;
};

/// Half open.
struct FrameRange {
  uint32_t first = 0;
  std::optional<uint32_t> end;
};

struct RenderOptions {
  SessionOptions session{.time_limit = 60};
  std::string output;
  std::optional<uint32_t> frames;
  FrameRange range;
  double fps = 60;
};

enum class Target : uint8_t { vulkan, webgpu, webgl2 };

struct CheckOptions {
  std::vector<std::string> files;
  std::vector<Target> targets{Target::vulkan, Target::webgpu};
  std::string standard_folder;
  bool json = false;
  toys::Options toy;
};

enum class Emit : uint8_t { wgsl, spirv, glsl, blueprints };

struct BuildOptions {
  std::string file;
  std::string output;
  std::set<Emit> forms;  ///< With none, the output is a pack.
  std::vector<std::string> settings;
  toys::Options toy;
};

// A command that returns a status has said why. An error is its caller's to report.
Result<Status> run(const RunOptions& options);
/// With no file, the program starts empty.
Result<Status> repl(const RunOptions& options);
Result<Status> render(const RenderOptions& options);
Result<Status> check(const CheckOptions& options);
Result<Status> build(const BuildOptions& options);
Result<Status> list_devices(rhi::BackendKind backend);

Status run_command_line(int argc, const char* const* argv);

/// Writes it to standard error.
void report(const Diagnostic& diagnostic);
Status status_of(const Diagnostic& error);

}  // namespace limn::app
