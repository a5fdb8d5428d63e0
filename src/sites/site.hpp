#pragma once

#include <cstring>
#include <vector>

#include "engine/engine.hpp"

namespace limn::sites {

/// A packing plan, cut into copies of fixed sizes so that following it calls nothing.
class Packer {
 public:
  explicit Packer(const UniformBlock& layout);

  void pack(const Word* arguments, std::byte* block) const {
    copy<4>(fours_, arguments, block);
    copy<2>(twos_, arguments, block);
    copy<1>(ones_, arguments, block);
  }

 private:
  /// Both count words.
  struct Move {
    uint32_t from;
    uint32_t to;
  };

  template <size_t Words>
  static void copy(const std::vector<Move>& moves, const Word* arguments, std::byte* block) {
    for (const Move move : moves)
      std::memcpy(block + move.to * sizeof(Word), arguments + move.from, Words * sizeof(Word));
  }

  std::vector<Move> fours_;
  std::vector<Move> twos_;
  std::vector<Move> ones_;
};

/// A blueprint of a script, ready to run.
struct Site {
  /// An argument that selects a resource or a sampler, and what it was when the site was last checked.
  struct Key {
    uint32_t position;
    Word value = 0;
  };

  Site(const Blueprint& source, engine::Engine& engine);

  const Blueprint* blueprint;
  engine::ShaderId shader;   ///< Whoever holds the site releases it.
  uint32_t stride;           ///< Of its uniform blocks in the arena.
  bool onto_canvas = false;  ///< When it last ran.
  std::vector<Key> keys;
  Packer packer;
};

/// How a `VertexRecord` feeds the site.
engine::MeshLayout mesh_layout_of(const Blueprint& blueprint);

}  // namespace limn::sites
