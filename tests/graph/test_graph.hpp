#pragma once

#include <algorithm>

#include "engine/test_engine.hpp"
#include "graph/passes.hpp"

namespace limn::test {

using Names = std::vector<std::string>;

struct TestGraph : TestEngine {
  using TestEngine::TestEngine;

  graph::Texture transient(std::string_view name, const engine::Shape& shape = small_shape) {
    return graph.create_texture(name, shape);
  }
  graph::Texture output() { return graph.import(output_id); }

  /// A pass that samples `inputs` and clears `target`.
  graph::Texture draw(std::string_view name, std::initializer_list<graph::Texture> inputs, graph::Texture target,
                      const graph::Load<graph::Color>& load = graph::Color{}) {
    graph::ScenePass pass = graph.add_scene_pass({name, &place});
    for (const graph::Texture input : inputs) pass.sample(input);
    return pass.color(target, load);
  }

  /// Submits, and gives what follows `prefix` in each line that the null backend logs.
  Names submit_and_list(std::string_view prefix) {
    probe.log.clear();
    probe.logging = true;
    must(graph.submit());
    Names names;
    for (const std::string& line : probe.log) {
      if (line.starts_with(prefix)) names.push_back(line.substr(prefix.size()));
    }
    return names;
  }

  const Place place{"frame.limn", 7, 3};
  engine::TextureId output_id = texture("output");
  graph::Graph graph{engine};
};

}  // namespace limn::test
