#include "render/selection.hpp"

#include <numeric>

#include "render/services.hpp"

namespace limn::render {

uint32_t Draws::count() const {
  return std::accumulate(runs.begin(), runs.end(), 0U, [](uint32_t sum, const Run& run) { return sum + run.count; });
}

ObjectBuffer::ObjectBuffer(Services& services) : services_(services), buffer_(services.engine()) {}

graph::Buffer ObjectBuffer::fill(std::span<const uint32_t> objects, bool same) {
  graph::Graph& graph = services_.graph;
  if (objects.empty()) return {};
  if (same && services_.ledger.stands(filled_)) return graph.import(buffer_.id());
  if (buffer_.shape().bytes < objects.size_bytes()) {
    const engine::Shape shape = engine::buffer_shape(std::bit_ceil(std::max<size_t>(objects.size_bytes(), 1024)));
    if (!services_.check(buffer_.create({"instances", shape, rhi::Usage::vertex | rhi::Usage::copy_target}))) return {};
  }
  filled_ = services_.ledger.now();
  const graph::Buffer target = graph.import(buffer_.id());
  graph::CopyPass pass = graph.add_copy_pass({"instances"});
  pass.run([target](graph::Preparer& preparer) { return preparer.use<graph::CopyTarget>(target); },
           [objects](graph::CopyCommands& commands, const graph::CopyTarget& prepared) {
             commands.write(prepared, 0, std::as_bytes(objects));
           });
  return pass.write(target, rhi::Usage::copy_target, graph::Mode::overwrite);  // No draw reads past them.
}

bool Selection::cull(const Mirror& mirror, const Frustum& frustum, uint32_t layers, Wanted wanted) {
  render::cull(mirror.tables(), frustum, layers, wanted, next_mask_, mirror.unbounded());
  if (arrangement_ == mirror.arrangement() && next_mask_ == mask_) return false;
  mask_.swap(next_mask_);
  arrangement_ = mirror.arrangement();
  sorted_ = false;
  return true;
}

/// Each batch has room for all its members, so one pass places every object. Then the gaps are closed.
void Selection::sort(const Mirror& mirror) {
  if (std::exchange(sorted_, true)) return;
  uploaded_ = false;
  batches_ = mirror.batches();
  const std::span<const uint32_t> starts = mirror.starts();
  if (objects_.size() < starts.back()) objects_.resize(starts.back());
  cursors_.resize(starts.size() - 1);
  for (size_t batch = 0; batch < cursors_.size(); ++batch) cursors_[batch] = objects_.data() + starts[batch];

  const uint32_t* const batch_of = batches_->of_group.data();
  uint32_t** const cursors = cursors_.data();
  for (uint32_t chunk = 0; chunk < mask_.size(); ++chunk) {
    const uint32_t* const groups = mirror.tables().chunks[chunk].group.data();
    for (uint64_t bits = mask_[chunk]; bits != 0; bits &= bits - 1) {
      const auto bit = static_cast<uint32_t>(__builtin_ctzll(bits));
      *cursors[batch_of[groups[bit]]]++ = chunk * scene::chunk_size + bit;
    }
  }

  runs_.clear();
  runs_.reserve(batches_->all.size());
  uint32_t end = 0;
  for (uint32_t batch = 0; batch < batches_->all.size(); ++batch) {
    uint32_t* const first = objects_.data() + starts[batch];
    const auto count = static_cast<uint32_t>(cursors[batch] - first);
    if (count == 0) continue;
    if (end != starts[batch]) std::copy_n(first, count, objects_.data() + end);
    runs_.push_back({batch, end, count});
    end += count;
  }
}

Draws Selection::draws(const Mirror& mirror, Queue queue) {
  sort(mirror);
  const std::span<const uint32_t> objects(objects_.data(), runs_.empty() ? 0 : runs_.back().first + runs_.back().count);
  std::span<const Run> runs = runs_;
  if (queue != Queue::all) {
    const auto queue_of = [&](const Run& run) { return batches_->looks[batches_->all[run.batch].look].queue; };
    runs = std::ranges::equal_range(runs_, queue, {}, queue_of);
  }
  return {batches_.get(), runs, objects, buffer_.fill(objects, std::exchange(uploaded_, true))};
}

}  // namespace limn::render
