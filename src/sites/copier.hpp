#pragma once

#include <memory>

#include "blueprint/program.hpp"
#include "graph/graph.hpp"

namespace limn::sites {

/// Copies between textures of one size whose formats differ. Its shader is compiled when it is first needed.
class Copier {
 public:
  Copier(graph::Graph& graph, CodeTargets targets) : graph_(graph), targets_(targets) {}
  ~Copier();
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  graph::Texture convert(graph::Texture source, graph::Texture target);

 private:
  graph::Graph& graph_;
  CodeTargets targets_;
  engine::ShaderId shader_;
};

}  // namespace limn::sites
