#pragma once

#include <vector>

#include "engine/pipelines.hpp"

namespace limn::sites {

/// A blueprint of a script, ready to run.
struct Site {
  /// An argument that selects a resource or a sampler, and what it was when the site was last checked.
  struct Key {
    uint32_t position;
    Word value = 0;
  };

  const Blueprint* blueprint;
  engine::ShaderId shader;
  std::vector<Key> keys;
  bool onto_canvas = false;  ///< When it last ran.
};

/// How a `VertexRecord` feeds the site.
engine::MeshLayout mesh_layout_of(const Blueprint& blueprint);

}  // namespace limn::sites
