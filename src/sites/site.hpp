#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "blueprint/program.hpp"
#include "engine/engine.hpp"

namespace limn::sites {

/// A packing plan that reads straight from the registers of a frame, and writes the block from start to end.
class Packer {
 public:
  Packer(const UniformBlock& layout, const SiteCall& call);

  void pack(const Word* frame, std::byte* block) const {
    for (const Quad& from : quads_) {
      const Quad words{frame[from[0]], frame[from[1]], frame[from[2]], frame[from[3]]};
      std::memcpy(block, words.data(), sizeof words);
      block += sizeof words;
    }
  }

 private:
  using Quad = std::array<uint32_t, 4>;

  std::vector<Quad> quads_;  ///< The register for each word of the block. Padding names one that is always there.
};

/// One of a script's calls of a blueprint, ready to run.
struct Site {
  /// The register of an argument that selects a resource or a sampler, and what it held when it was last checked.
  struct Key {
    uint32_t position;
    Word value = 0;
  };

  Site(const Blueprint& called, const SiteCall& source, engine::Engine& engine);

  /// Fills `arguments`, for the checks that only the first draw of a kind needs.
  const Word* gather(const Word* frame);

  const SiteCall* call;
  const Blueprint* blueprint;
  engine::ShaderId shader;  ///< Whoever holds the site releases it.
  uint32_t stride;          ///< Of its uniform blocks in the arena.
  uint32_t count_register;  ///< Holds the number of vertices, unless the site draws a mesh.
  uint32_t instances_register;
  bool is_draw;  ///< Unlike a `shade` or a `feedback`, it has nothing to decide.
  // When it last ran:
  bool onto_canvas = false;
  bool suits_kernel = false;  ///< Its targets did.
  std::unique_ptr<Site> as_compute;
  std::vector<Key> keys;
  Packer packer;
  std::vector<Word> arguments;
};

/// How a `VertexRecord` feeds the site.
engine::MeshLayout mesh_layout_of(const Blueprint& blueprint);

}  // namespace limn::sites
