#pragma once

#include "render/culling.hpp"
#include "render/mirror.hpp"

namespace limn::render {

/// Some objects of one batch, side by side in a buffer of their indices.
struct Run {
  uint32_t batch;
  uint32_t first;
  uint32_t count;
};

/// What to draw, in order. It lasts until the graph's frame ends, or its source next changes.
struct Draws {
  const Batches* batches = nullptr;
  std::span<const Run> runs;
  std::span<const uint32_t> objects;  ///< What `buffer` holds.
  graph::Buffer buffer;

  uint32_t count() const;
};

/// The indices of objects on the device, where each instance of a draw finds its own.
class ObjectBuffer {
 public:
  explicit ObjectBuffer(Services& services);

  /// `objects` lasts until the graph's frame ends. With `same`, it is what the last call was given.
  graph::Buffer fill(std::span<const uint32_t> objects, bool same = false);

 private:
  Services& services_;
  OwnedBuffer buffer_;
  Stamp filled_ = 0;
};

/// The objects that one camera or one light sees, sorted into batches. It is kept from frame to frame, and while the
/// same ones are seen it sorts and uploads nothing. Cull it at most once in a transaction.
class Selection {
 public:
  explicit Selection(Services& services) : buffer_(services) {}

  /// Says whether they are other objects than the last time, or are drawn in another way. The mirror has been updated.
  bool cull(const Mirror& mirror, const Frustum& frustum, uint32_t layers, Wanted wanted = Wanted::shown);
  /// A word for each chunk.
  std::span<const uint64_t> mask() const { return mask_; }
  /// Needs the mirror as it was at `cull`. After it, later updates of the scene make no difference to `draws`.
  void sort(const Mirror& mirror);
  /// Those of one queue, in the order of their batches. It sorts if need be.
  Draws draws(const Mirror& mirror, Queue queue = Queue::all);

 private:
  std::vector<uint64_t> mask_;
  std::vector<uint64_t> next_mask_;
  uint64_t arrangement_ = 0;
  bool sorted_ = false;
  bool uploaded_ = false;
  std::shared_ptr<const Batches> batches_;
  std::vector<uint32_t> objects_;
  std::vector<uint32_t*> cursors_;
  std::vector<Run> runs_;
  ObjectBuffer buffer_;
};

}  // namespace limn::render
