// Frames of 10,000 painted things at 1920x1080. On the null backend that is our CPU time alone; on Vulkan a frame also
// waits for the GPU.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "base/fail.hpp"
#include "sketch/sketch.hpp"

namespace limn::bench {
namespace {

using rhi::BackendKind;

constexpr std::string_view circles = "for (i in 0..10000) { paint.circle(at(i), 5, color); }";
constexpr std::string_view lines = "for (i in 0..10000) { paint.line(at(i), at(i) + 12, color, 2); }";
constexpr std::string_view letters =
    R"(for (i in 0..250) { paint.text("Sphinx of black quartz, judge my vow in ink twice", at(i * 41), color); })";

Result<> run_frames(benchmark::State& state, BackendKind backend, std::string_view statement) {
  MemoryResolver files;
  files.set("paint.limn", fmt::format("fn at(i: i32) -> vec2f {{ return vec2f(vec2(i % 128 * 12, i / 128 * 13)); }}\n"
                                      "fn frame() {{ let color = vec4f(1, 0.5, fract(env.time), 0.8); {} }}",
                                      statement));
  Jobs jobs(0);
  LIMN_LET(const auto device, rhi::Device::create({.backend = backend}));
  LIMN_LET(const auto sketch, sketch::Sketch::create(*device, files, jobs, {.entry = "paint.limn"}));
  sketch::Input input{.size = {1920, 1080}};
  const auto frame = [&]() -> Result<> {
    LIMN_TRY(sketch->frame(input));
    return sketch->errors().empty() ? device->wait(device->submitted()) : Failure(sketch->errors().front());
  };
  for (int warm_up = 0; warm_up < 5; ++warm_up) LIMN_TRY(frame());
  for ([[maybe_unused]] const auto iteration : state) LIMN_TRY(frame());
  return {};
}

void paint(benchmark::State& state, BackendKind backend, std::string_view statement) {
  if (const Result<> ran = run_frames(state, backend, statement); !ran) {
    state.SkipWithError(to_string(ran.error()).c_str());
  }
}

BENCHMARK_CAPTURE(paint, null_circles, BackendKind::null, circles)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(paint, null_lines, BackendKind::null, lines)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(paint, null_letters, BackendKind::null, letters)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(paint, vulkan_circles, BackendKind::vulkan, circles)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK_CAPTURE(paint, vulkan_lines, BackendKind::vulkan, lines)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK_CAPTURE(paint, vulkan_letters, BackendKind::vulkan, letters)->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace limn::bench

BENCHMARK_MAIN();
