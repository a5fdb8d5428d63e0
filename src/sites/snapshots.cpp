#include "sites/snapshots.hpp"

#include "graph/passes.hpp"

namespace limn::sites {
namespace {

constexpr uint64_t most_bytes_along = 4 << 20;

uint64_t& last_read(Snapshots::Source source) {
  return std::visit([](auto* each) -> uint64_t& { return each->last_read; }, source);
}

}  // namespace

Snapshots::~Snapshots() {
  for (const Pending& pending : pending_) graph_.engine().readbacks().cancel(pending.readback);
}

void Snapshots::next_frame() {
  ++frame_;
  std::erase_if(watched_, [&](Source source) {
    uint64_t& read = last_read(source);
    if (!offline_ && read + 1 < frame_) read = 0;
    return read == 0;
  });
}

void Snapshots::watch_small(uint64_t bytes) {
  for (Texture& texture : store_.textures()) {
    if (texture.id && texture.shape.content_bytes() <= bytes && texture.mirror.wants_snapshot()) watch(texture);
  }
  for (Buffer& buffer : store_.buffers().all()) {
    for (BufferPart* part : buffer.parts()) {
      if (part->mirror.size() * sizeof(Word) <= bytes && part->mirror.wants_snapshot()) watch(*part);
    }
  }
}

void Snapshots::note_sync() {
  for (Texture& texture : store_.textures()) texture.mirror.note_sync();
  for (Buffer& buffer : store_.buffers().all()) {
    for (BufferPart* part : buffer.parts()) part->mirror.note_sync();
  }
}

void Snapshots::request_watched(bool sync) {
  const auto refresh = [&](auto* source) {
    if (!source->mirror.wants_snapshot() || !(sync || offline_ || source->last_read == frame_)) return;
    touch(*source);
    request(*source, engine::Side::front, source->mirror.begin_snapshot());
  };
  for (const Source source : watched_) std::visit(refresh, source);
}

void Snapshots::request_committed(Source source) {
  const auto ask = [&](auto* each) { request(*each, engine::Side::committed, each->mirror.committed_time()); };
  std::visit(ask, source);
  const auto take_along = [&](auto* other, uint64_t bytes) {
    if (Source(other) != source && other->mirror.owes_snapshot() && bytes <= most_bytes_along) ask(other);
  };
  for (Texture* texture : store_.touched()) take_along(texture, texture->shape.content_bytes());
  for (Buffer* buffer : store_.buffers().touched()) {
    for (BufferPart* part : buffer->parts()) take_along(part, part->mirror.size() * sizeof(Word));
  }
}

void Snapshots::request(Texture& texture, engine::Side side, Mirror::Time time) {
  const engine::TextureId id = side == engine::Side::committed ? texture.committed_id.value_or(texture.id) : texture.id;
  pending_.push_back({&texture, add_readback(graph_, {"snapshot"}, graph_.import(id, side)), time});
}

void Snapshots::request(BufferPart& part, engine::Side side, Mirror::Time time) {
  const Buffer& buffer = *part.whole;
  if (store_.buffers().on_vm()) {
    const std::span<const Word> words =
        side == engine::Side::front ? buffer.memory.words() : buffer.memory.committed_words();
    const std::span<const std::byte> bytes = std::as_bytes(words.subspan(part.first_word, part.mirror.size()));
    part.copied.assign(bytes.begin(), bytes.end());
    std::erase_if(pending_, [&](const Pending& older) { return older.source == Source(&part); });
    return pending_.push_back({&part, {}, time, frame_});
  }
  const graph::Buffer source = graph_.import(engine::BufferId{buffer.id}, side);
  pending_.push_back(
      {&part,
       add_readback(graph_, {"snapshot"}, source, part.first_word * sizeof(Word), part.mirror.size() * sizeof(Word)),
       time, frame_});
}

Result<> Snapshots::deliver(Texture& texture, const Pending& pending) {
  pixels_.resize(texture.shape.content_bytes());
  LIMN_TRY(graph_.engine().readbacks().take(pending.readback, pixels_));
  texture.mirror.receive(pending.time, pixels_);
  texture.mirror_mips.forget();
  return {};
}

Result<> Snapshots::deliver(BufferPart& part, const Pending& pending) {
  if (pending.readback) {
    words_.resize(part.mirror.size() * sizeof(Word));
    LIMN_TRY(graph_.engine().readbacks().take(pending.readback, words_));
  }
  part.mirror.receive(pending.time, pending.readback ? words_ : part.copied);
  part.snapshot_frame = pending.frame;
  if (Lineage* lineage = part.whole->lineage.get()) {
    lineage->latest.resize(part.mirror.size());
    for (size_t i = 0; i < part.mirror.size(); ++i) lineage->latest[i] = part.mirror[i];
  }
  return {};
}

Result<> Snapshots::receive(bool wait) {
  Result<> status;
  auto next = pending_.begin();
  for (; status && next != pending_.end() && graph_.engine().readbacks().can_take(next->readback, wait); ++next) {
    status = std::visit([&](auto* source) { return deliver(*source, *next); }, next->source);
  }
  pending_.erase(pending_.begin(), next);
  return status;
}

void Snapshots::end_transaction(bool committed) {
  if (!committed) std::erase_if(pending_, [](const Pending& pending) { return !pending.submitted; });
  for (Pending& pending : pending_) pending.submitted = true;
}

void Snapshots::forget(Source source) {
  if (std::exchange(last_read(source), 0) != 0) std::erase(watched_, source);
  std::erase_if(pending_, [&](const Pending& pending) {
    if (pending.source == source) graph_.engine().readbacks().cancel(pending.readback);
    return pending.source == source;
  });
}

}  // namespace limn::sites
