// Usage: live_bench [EDITS [vulkan|gles|null]]. Edits one function of a project with 50 programs while frames draw them
// all, 500 times a second.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>
#include <thread>

#include "base/fail.hpp"
#include "limn/limn.hpp"
#include "live/project.hpp"

namespace limn::bench {
namespace {

using Clock = std::chrono::steady_clock;

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void print_row(std::string_view name, std::vector<double> values) {
  std::ranges::sort(values);
  const auto at = [&](double fraction) {
    return values[std::lround(fraction * static_cast<double>(values.size() - 1))];
  };
  fmt::print("{:<44}{:>8.3f}{:>20}{:>10.3f}\n", name, at(0.5), fmt::format("{:.3f} to {:.3f}", at(0.25), at(0.75)),
             at(1));
}

struct Scene {
  /// Gives its CPU time, and then waits for the GPU and the next tick.
  Result<double> frame() const {
    const Clock::time_point start = Clock::now();
    Frame frame = engine.begin_frame(window);
    Pass pass = frame.pass();
    for (const Pipeline& pipeline : pipelines) pass.use(pipeline).set({{"time", 1.0F}}).draw(3);
    const Readback finished = frame.read_back(window);
    LIMN_TRY(frame.submit());
    const double ms = ms_since(start);
    LIMN_TRY(finished.take());
    std::this_thread::sleep_until(start + std::chrono::milliseconds(2));
    return ms;
  }

  Engine engine;
  Texture window;
  std::vector<Pipeline> pipelines;
};

Result<> run(int edits, Backend backend) {
  // Drivers keep caches of their own, so no run may repeat another's code.
  auto version = static_cast<int>(std::random_device()() % (1U << 22U));
  const auto files = std::make_shared<MemoryResolver>();
  files->set("main.limn", test::large_project(version));
  LIMN_LET(const Library library, Library::open(files, "main.limn"));
  LIMN_LET(const Engine engine, Engine::create(library, {.backend = backend, .cache_on_disk = false}));
  Scene scene{engine};
  LIMN_LET(scene.window, engine.texture({8, 8}));
  for (int i = 0; i < test::project_programs; ++i) {
    LIMN_LET(scene.pipelines.emplace_back(), engine.pipeline(fmt::format("p{}", i)));
  }

  std::vector<double> compiled;
  std::vector<double> shown;
  std::vector<double> steady_frames;
  std::vector<double> slowest_frames;
  for (int edit = 0; edit < edits; ++edit) {
    for (int i = 0; i < 5; ++i) LIMN_TRY(scene.frame());
    LIMN_LET(steady_frames.emplace_back(), scene.frame());
    const BuiltPipeline before = scene.pipelines[0].current();
    files->set("main.limn", test::large_project(++version));
    const Clock::time_point start = Clock::now();
    library.reload();
    const std::jthread timer([&] {
      library.wait();
      compiled.push_back(ms_since(start));
    });
    double& slowest = slowest_frames.emplace_back();
    while (scene.pipelines[0].current() == before) {
      LIMN_LET(const double ms, scene.frame());
      slowest = std::max(slowest, ms);
      if (const auto error = scene.pipelines[0].error()) return Failure(*error);
    }
    shown.push_back(ms_since(start));
  }

  fmt::print("{}: {} lines, {} programs, {} edits that rebuilt {} pipelines each\n", engine.device_name(),
             std::ranges::count(test::large_project(0), '\n'), test::project_programs, edits,
             static_cast<double>(engine.pipelines_built() - test::project_programs) / edits);
  fmt::print("{:<44}{:>8}{:>20}{:>10}\n", "ms", "median", "quartiles", "worst");
  print_row("edit to all programs compiled and linked", compiled);
  print_row("edit to new pixels", shown);
  print_row("CPU time of a steady frame", steady_frames);
  print_row("CPU time of an edit's slowest frame", slowest_frames);
  return {};
}

}  // namespace
}  // namespace limn::bench

int main(int argc, char** argv) {
  using enum limn::Backend;
  const std::string_view name = argc > 2 ? argv[2] : "vulkan";
  const limn::Result<> result =
      limn::bench::run(argc > 1 ? std::max(std::atoi(argv[1]), 1) : 21, name == "null"   ? null
                                                                        : name == "gles" ? gles
                                                                                         : vulkan);
  if (!result) limn::print_diagnostic(result.error());
  return result ? 0 : 1;
}
