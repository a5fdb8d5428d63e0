#pragma once

#include <vector>

#include "sites/recorder.hpp"

namespace limn::sites {

/// Brings what the GPU wrote back to the mirrors of the textures that programs read.
class Snapshots {
 public:
  /// Offline, a texture that was read once is kept fresh for good.
  Snapshots(graph::Graph& graph, Store& store, bool offline) : graph_(graph), store_(store), offline_(offline) {}
  ~Snapshots();

  void next_frame();
  /// The CPU reads the texture.
  void watch(Texture& texture);

  /// Asks for each watched texture as all that is declared leaves it. A sync is likely to be followed by the reads of
  /// the frame before, so it asks for those too.
  void request_watched(bool sync);
  /// Asks for the texture as it was when this transaction began.
  void request_committed(Texture& texture);
  /// Only between transactions.
  Result<> receive(bool wait);

  void end_transaction(bool committed);
  void forget(const Texture& texture);

 private:
  struct Pending {
    Texture* texture;
    engine::ReadbackId readback;
    Mirror::Time time;
    bool submitted = false;
  };

  void request(Texture& texture, engine::Side side, Mirror::Time time);

  graph::Graph& graph_;
  Store& store_;
  bool offline_;
  uint64_t frame_ = 1;
  std::vector<Texture*> watched_;
  std::vector<Pending> pending_;  ///< Oldest first.
  std::vector<std::byte> pixels_;
};

}  // namespace limn::sites
