// Loads glTF from memory on one thread: a small model, one of very many nodes and meshes, and one large mesh that lacks
// tangents. Files that are named after the options are loaded too, from disk.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <filesystem>
#include <span>

#include "assets/gltf.hpp"
#include "scene/shapes.hpp"

namespace limn::bench {
namespace {

void time_loads(benchmark::State& state, Resolver& files, const std::string& path) {
  Jobs jobs(0);
  for ([[maybe_unused]] const auto iteration : state) {
    const Result<assets::LoadedModel> loaded = assets::load_gltf(files, path, jobs);
    if (!loaded) return state.SkipWithError(to_string(loaded.error()).c_str());
  }
}

template <class Item>
std::string bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

/// Each node has a mesh and accessors of its own, over the same bytes.
std::string describe(const scene::Geometry& mesh, size_t node_count) {
  const auto list = [&](auto item) {
    std::vector<std::string> items(node_count);
    for (size_t i = 0; i < node_count; ++i) items[i] = item(i);
    return fmt::format("[{}]", fmt::join(items, ","));
  };
  const auto node = [](size_t i) {
    return fmt::format(R"({{"name":"part {0}","mesh":{0},"translation":[{0}.5,0.25,-1.75]}})", i);
  };
  const auto primitives = [](size_t i) {
    return fmt::format(
        R"({{"primitives":[{{"attributes":{{"POSITION":{},"NORMAL":{},"TEXCOORD_0":{}}},"indices":{}}}]}})", 4 * i,
        4 * i + 1, 4 * i + 2, 4 * i + 3);
  };
  const auto attribute = [&](std::string_view type, size_t offset) {
    return fmt::format(R"({{"bufferView":0,"byteOffset":{},"componentType":5126,"count":{},"type":"{}"}})", offset,
                       mesh.vertices.size(), type);
  };
  const auto accessors = [&](size_t) {
    return fmt::format(R"({},{},{},{{"bufferView":1,"componentType":5125,"count":{},"type":"SCALAR"}})",
                       attribute("VEC3", 0), attribute("VEC3", offsetof(scene::Vertex, normal)),
                       attribute("VEC2", offsetof(scene::Vertex, uv)), mesh.indices.size());
  };
  return fmt::format(
      R"({{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":{0}}}],"nodes":{1},"meshes":{2},"accessors":{3},
    "bufferViews":[{{"buffer":0,"byteLength":{4},"byteStride":{6}}},{{"buffer":1,"byteLength":{5}}}],
    "buffers":[{{"uri":"vertices","byteLength":{4}}},{{"uri":"indices","byteLength":{5}}}]}})",
      list([](size_t i) { return std::to_string(i); }), list(node), list(primitives), list(accessors),
      std::span(mesh.vertices).size_bytes(), std::span(mesh.indices).size_bytes(), sizeof(scene::Vertex));
}

void load(benchmark::State& state, size_t node_count, glm::ivec2 segments) {
  const scene::Geometry mesh = scene::make_torus(2, 1, segments).value();
  MemoryResolver files;
  files.set("vertices", bytes_of(mesh.vertices));
  files.set("indices", bytes_of(mesh.indices));
  files.set("model.gltf", describe(mesh, node_count));
  time_loads(state, files, "model.gltf");
}

void load_file(benchmark::State& state, const std::filesystem::path& path) {
  FileResolver folder(path.parent_path());
  time_loads(state, folder, path.filename());
}

BENCHMARK_CAPTURE(load, small, 1, {3, 3})->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(load, many_meshes, 10000, {3, 3})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(load, million_triangles, 1, {1000, 500})->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace limn::bench

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  for (const char* argument : std::span(arguments, count).subspan(1)) {
    const std::filesystem::path path = std::filesystem::absolute(argument);
    benchmark::RegisterBenchmark(path.filename().c_str(), limn::bench::load_file, path)->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
