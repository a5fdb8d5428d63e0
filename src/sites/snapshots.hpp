#pragma once

#include <variant>
#include <vector>

#include "sites/recorder.hpp"

namespace limn::sites {

/// Brings what the GPU wrote back to the mirrors of the textures and buffers that programs read.
class Snapshots {
 public:
  using Source = std::variant<Texture*, BufferPart*>;

  /// Offline, what was read once is kept fresh for good.
  Snapshots(graph::Graph& graph, Store& store, bool offline) : graph_(graph), store_(store), offline_(offline) {}
  ~Snapshots();

  void next_frame();
  /// The CPU reads it.
  template <class T>
  void watch(T& source) {
    if (std::exchange(source.last_read, frame_) == 0) watched_.emplace_back(&source);
  }
  /// Watches all that the GPU has written and that takes no more bytes than this.
  void watch_small(uint64_t bytes);
  /// All that has been committed must be readable from now on.
  void note_sync();

  /// Asks for each watched source as all that is declared leaves it. A sync is likely to be followed by the reads of
  /// the frame before, so it asks for those too.
  void request_watched(bool sync);
  /// Asks for the source as it was when this transaction began. Others that are owed a snapshot, and are about to lose
  /// that state, come along unless they are large.
  void request_committed(Source source);
  /// Only between transactions.
  Result<> receive(bool wait);

  void end_transaction(bool committed);
  void forget(Source source);

 private:
  struct Pending {
    Source source;
    engine::ReadbackId readback;  ///< Null if the VM has the buffer.
    Mirror::Time time;
    uint64_t frame = 0;  ///< Of a buffer.
    bool submitted = false;
  };

  void touch(Texture& texture) { store_.touch(texture); }
  void touch(BufferPart& part) { store_.buffers().touch(*part.whole); }
  void request(Texture& texture, engine::Side side, Mirror::Time time);
  void request(BufferPart& part, engine::Side side, Mirror::Time time);
  Result<> deliver(Texture& texture, const Pending& pending);
  Result<> deliver(BufferPart& part, const Pending& pending);

  graph::Graph& graph_;
  Store& store_;
  bool offline_;
  uint64_t frame_ = 1;
  std::vector<Source> watched_;
  std::vector<Pending> pending_;  ///< Oldest first.
  std::vector<std::byte> pixels_;
  std::vector<std::byte> words_;
};

}  // namespace limn::sites
