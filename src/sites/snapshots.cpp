#include "sites/snapshots.hpp"

#include "graph/passes.hpp"

namespace limn::sites {

Snapshots::~Snapshots() {
  for (const Pending& pending : pending_) graph_.engine().readbacks().cancel(pending.readback);
}

void Snapshots::next_frame() {
  ++frame_;
  std::erase_if(watched_, [&](Texture* texture) {
    if (!offline_ && texture->last_read + 1 < frame_) texture->last_read = 0;
    return texture->last_read == 0;
  });
}

void Snapshots::watch(Texture& texture) {
  if (std::exchange(texture.last_read, frame_) == 0) watched_.push_back(&texture);
}

void Snapshots::request_watched(bool sync) {
  for (Texture* texture : watched_) {
    if (!texture->mirror.wants_snapshot() || !(sync || offline_ || texture->last_read == frame_)) continue;
    request(*texture, engine::Side::front, store_.touch(*texture).mirror.begin_snapshot());
  }
}

void Snapshots::request_committed(Texture& texture) {
  request(texture, engine::Side::committed, texture.mirror.committed_time());
}

void Snapshots::request(Texture& texture, engine::Side side, Mirror::Time time) {
  pending_.push_back({&texture, add_readback(graph_, {"snapshot"}, graph_.import(texture.id, side)), time});
}

Result<> Snapshots::receive(bool wait) {
  engine::Readbacks& readbacks = graph_.engine().readbacks();
  Result<> status;
  auto next = pending_.begin();
  for (; status && next != pending_.end() && (wait || readbacks.finished(next->readback)); ++next) {
    pixels_.resize(next->texture->shape.content_bytes());
    status = readbacks.take(next->readback, pixels_);
    if (status) next->texture->mirror.receive(next->time, pixels_);
  }
  pending_.erase(pending_.begin(), next);
  return status;
}

void Snapshots::end_transaction(bool committed) {
  if (!committed) std::erase_if(pending_, [](const Pending& pending) { return !pending.submitted; });
  for (Pending& pending : pending_) pending.submitted = true;
}

void Snapshots::forget(const Texture& texture) {
  if (texture.last_read != 0) std::erase(watched_, &texture);
  std::erase_if(pending_, [&](const Pending& pending) {
    if (pending.texture == &texture) graph_.engine().readbacks().cancel(pending.readback);
    return pending.texture == &texture;
  });
}

}  // namespace limn::sites
