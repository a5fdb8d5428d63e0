// Declares and compiles a graph of 100 passes. Each makes a transient, samples two earlier ones and has work attached;
// every tenth also has a depth buffer. The last draws into an import, and none can be dropped.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>

#include "graph/graph.hpp"

namespace limn::graph {
namespace {

constexpr uint32_t pass_count = 100;

/// `variation` decides which textures the passes read and how large they are.
void declare(Graph& graph, engine::TextureId output, uint32_t variation) {
  std::array<Texture, pass_count> results;
  for (uint32_t i = 0; i < pass_count; ++i) {
    const uint32_t choice = (i + 1) * variation * 2654435761U >> 24U;
    const rhi::Extent size{(1024 + variation % 1024) >> choice % 3, 1080U >> choice % 3};
    const Texture target =
        i + 1 == pass_count ? graph.import(output)
                            : graph.create_texture("result", engine::texture_shape(size, TextureFormat::rgba16float));
    ScenePass pass = graph.add_scene_pass({"effect"});
    if (i >= 1) pass.sample(results[i - 1]);
    if (i >= 2) pass.sample(results[i - 2 - std::min(choice % 8, i - 2)]);
    if (i % 10 == 0)
      pass.depth(graph.create_texture("depth", engine::texture_shape(size, TextureFormat::depth32float)), 0.0F);
    results[i] = pass.color(target, Color{});
    pass.run([](Preparer& preparer) { return preparer.geometry({}, {}); },
             [](RasterCommands& commands, const Geometry& geometry) { commands.use(geometry); });
  }
}

/// `count-instructions` looks for this function by name.
[[gnu::noinline]] size_t declare_and_compile(Graph& graph, engine::TextureId output, uint32_t variation) {
  declare(graph, output, variation);
  const Result<const Schedule*> schedule = graph.compile();
  const size_t steps = schedule ? (*schedule)->steps.size() : 0;
  graph.reset();
  return steps;
}

void run(benchmark::State& state, bool changing) {
  const std::unique_ptr<rhi::Device> device = rhi::Device::create({.backend = rhi::BackendKind::null}).value();
  engine::Engine engine(*device);
  const engine::Shape shape = engine::texture_shape({1920, 1080}, TextureFormat::rgba8unorm);
  const engine::TextureId output = engine.resources().create_texture({"output", shape, rhi::Usage::attachment}).value();
  Graph graph(engine);

  uint32_t frames = 0;
  for ([[maybe_unused]] auto iteration : state) {
    ++frames;
    if (declare_and_compile(graph, output, changing ? frames : 1) != pass_count)
      state.SkipWithError("passes were lost");
  }
  if (graph.schedules_built() != (changing ? frames : 1))
    state.SkipWithError("the wrong number of schedules was built");
  state.counters["per_pass"] = {pass_count,
                                benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

BENCHMARK_CAPTURE(run, unchanged, false)->Iterations(2000);
BENCHMARK_CAPTURE(run, changing, true)->Iterations(2000);

}  // namespace
}  // namespace limn::graph

BENCHMARK_MAIN();
