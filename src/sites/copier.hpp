#pragma once

#include <array>

#include "blueprint/program.hpp"
#include "graph/passes.hpp"

namespace limn::sites {

/// Draws textures into others of another format, and into their own mips. Its shaders are compiled when first needed.
class Copier {
 public:
  Copier(graph::Graph& graph, CodeTargets targets) : graph_(graph), targets_(targets) {}
  ~Copier();
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  /// The two are of one size and dimension.
  graph::Texture convert(graph::Texture source, graph::Texture target);
  /// Makes each level above the first from the one below it.
  graph::Texture fill_mips(graph::Texture texture);

 private:
  /// One level of a texture.
  struct Level {
    graph::Texture texture;
    uint32_t index = 0;
  };

  engine::ShaderId resampler(rhi::Dimension dimension);
  /// Draws as many layers of `target` as a strip can hold. Not every device can draw into the texture itself.
  graph::Strip draw_strip(const graph::Label& label, Level source, Level target, uint32_t first_layer);
  graph::Texture fill_layers(const graph::Label& label, Level source, Level target);

  graph::Graph& graph_;
  CodeTargets targets_;
  engine::ShaderId converter_;
  std::array<engine::ShaderId, 4> resamplers_;  ///< By dimension.
};

}  // namespace limn::sites
