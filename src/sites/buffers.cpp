#include "sites/buffers.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace limn::sites {
namespace {

/// In frames. It outlasts the snapshots that are under way.
constexpr uint64_t spare_lifetime = 6;

size_t header_words(BufferKind kind) { return kind == BufferKind::append_list ? ListHeader::words : 0; }
/// No device has a buffer of no bytes.
size_t item_words(const ElementLayout& layout, int32_t length) { return size_t{layout.stride} * std::max(length, 1); }

}  // namespace

void VmMemory::reset(size_t size) {
  words_.assign(size, 0);
  unsent_ = {0, size};
  changed_ = false;
}

std::span<Word> VmMemory::change(WordRange range) {
  if (range.empty()) return words_;
  if (!std::exchange(changed_, true)) backup_ = words_;
  unsent_ = hull(unsent_, range);
  return words_;
}

void VmMemory::end_transaction(bool committed) {
  if (std::exchange(changed_, false) && !committed) words_.swap(backup_);
  if (!committed) unsent_ = {0, words_.size()};
}

WordRange Buffer::range_of(uint32_t index, uint32_t word, uint32_t count) const {
  const size_t start = size_t{index} * layout.stride;
  return {start + layout.places[word],
          start + (word + count < layout.places.size() ? layout.places[word + count] : layout.stride)};
}

Buffers::~Buffers() {
  for (const Buffer& buffer : all_) engine_.resources().destroy(buffer.id);
}

Result<engine::Shape> Buffers::shape_for(BufferKind kind, const ElementLayout& layout, int32_t length) const {
  const std::string_view name = buffer_kind_names[static_cast<size_t>(kind)];
  if (length < 0) return fail("bad-size", "a {}<{}> cannot have {} elements", name, layout.name, length);
  const rhi::Limits& limits = engine_.device().adapter().limits;
  const bool has_storage = engine::has_storage(engine_.device());
  const uint64_t words = header_words(kind) + item_words(layout, length);
  const uint64_t limit = has_storage ? std::min(limits.buffer_bytes, limits.storage_binding_bytes)
                                     : uint64_t{buffer_texture_width} * limits.texture_size * sizeof(Word);
  if (words * sizeof(Word) > limit) {
    return fail("too-large", "a {}<{}> of {} elements takes {} bytes, at {} each; this device's limit is {}", name,
                layout.name, length, words * sizeof(Word), layout.stride * sizeof(Word), limit);
  }
  if (has_storage) return engine::buffer_shape(words * sizeof(Word));
  const auto rows = static_cast<uint32_t>((words - 1) / buffer_texture_width + 1);
  return engine::texture_shape({rows > 1 ? buffer_texture_width : static_cast<uint32_t>(words), rows},
                               TextureFormat::r32uint);
}

Buffer* Buffers::take_spare(BufferKind kind, const ElementLayout& layout, uint32_t length) {
  // The last to be released is the first to be taken, so that a repeated frame leaves the same ones over.
  const auto found = std::find_if(spares_.rbegin(), spares_.rend(), [&](const Spare& spare) {
    return spare.ready && all_[spare.slot].is(kind, layout, length);
  });
  if (found == spares_.rend()) return nullptr;
  Buffer* const buffer = &all_[found->slot];
  spares_.erase(std::next(found).base());
  return buffer;
}

Result<Buffer*> Buffers::create(BufferKind kind, const ElementLayout& layout, int32_t length) {
  using enum rhi::Usage;
  LIMN_LET(const engine::Shape shape, shape_for(kind, layout, length));
  std::string label = fmt::format("{}<{}>", buffer_kind_names[static_cast<size_t>(kind)], layout.name);
  engine::Resources& resources = engine_.resources();
  engine::ResourceId id;
  if (shape.is_buffer()) {
    LIMN_LET(id, resources.create_buffer({std::move(label), shape, storage | indirect | copy_source | copy_target}));
  } else {
    LIMN_LET(id, resources.create_texture({std::move(label), shape, sampled | copy_target}));
  }
  if (free_.empty()) {
    free_.push_back(static_cast<uint32_t>(all_.size()));
    all_.emplace_back();
  }
  Buffer& buffer = all_[free_.back()];
  buffer = {kind, layout, static_cast<uint32_t>(length), free_.back(), id, {&buffer}, {&buffer, header_words(kind)}};
  free_.pop_back();
  return &buffer;
}

Result<Ref> Buffers::make(BufferKind kind, const ElementLayout& layout, int32_t length, Contents contents) {
  const auto given =
      std::ranges::find_if(given_back_, [&](const auto& each) { return each.first->is(kind, layout, length); });
  if (contents == Contents::anything && given != given_back_.end()) {
    const Ref ref = given->second;
    given_back_.erase(given);
    return ref;
  }
  Buffer* buffer = take_spare(kind, layout, length);
  if (buffer == nullptr || contents == Contents::zeros) {
    if (buffer == nullptr) {
      LIMN_LET(buffer, create(kind, layout, length));
    }
    for (BufferPart* part : buffer->parts()) part->snapshot_frame = 0;
    buffer->header.mirror.reset(header_words(kind));
    buffer->items.mirror.reset(item_words(layout, length));
    if (on_vm_) buffer->memory.reset(buffer->words());
    if (kind == BufferKind::append_list) clear(*buffer);
  }
  buffer->serial = ++made_;
  buffer->made_in = frame_;
  buffer->results = {};
  heap_.note_growth(buffer->words() * sizeof(Word));
  return heap_.make_resource(vm::ResourceKind::buffer, buffer->slot);
}

Result<Ref> Buffers::make_result(const ElementLayout& layout, uint32_t source, uint32_t purpose, Lineages& lineages,
                                 uint64_t path) {
  LIMN_LET(const Ref ref, make(BufferKind::buffer, layout, 1, Contents::anything));
  Buffer& result = *find(ref);
  result.lineage = lineages.find(hash_mix(path, purpose), frame_, all_[source].serial, all_[source].made_in == frame_);
  const std::shared_ptr<Lineage> earlier = std::exchange(all_[source].results.at(purpose), result.lineage);
  if (earlier && result.lineage->latest.empty()) result.lineage->latest = earlier->latest;
  // Its kernel writes all of it, so one that has served before needs no pass to clear it.
  const bool is_new = result.items.mirror.take_clear();
  result.items.mirror.reset(result.words());
  if (!is_new) result.items.mirror.take_clear();
  if (result.lineage->latest.size() == result.words()) result.items.mirror.presume(result.lineage->latest);
  return ref;
}

void Buffers::release(uint32_t slot) {
  std::erase_if(given_back_, [&](const auto& each) { return each.first->slot == slot; });
  released_.push_back(slot);
}

void Buffers::clear(Buffer& buffer) {
  touch(buffer);
  if (buffer.kind != BufferKind::append_list) return buffer.items.mirror.clear();
  Word* const header = buffer.header.mirror.write({0, ListHeader::words});
  std::fill_n(header, ListHeader::words, 0);
  header[ListHeader::capacity] = buffer.length;
}

void Buffers::end_transaction(bool committed, FunctionRef<void(BufferPart&)> forget) {
  for (Buffer* buffer : touched_) {
    for (BufferPart* part : buffer->parts()) committed ? part->mirror.commit() : part->mirror.roll_back();
    buffer->memory.end_transaction(committed);
    buffer->touched = false;
  }
  touched_.clear();
  for (const uint32_t slot : released_) spares_.push_back({slot, frame_});
  released_.clear();

  for (Spare& spare : spares_) {
    Buffer& buffer = all_[spare.slot];
    if (spare.ready || (buffer.lineage && buffer.items.mirror.awaits_snapshot())) continue;
    for (BufferPart* part : buffer.parts()) forget(*part);
    buffer.lineage = nullptr;
    spare = {spare.slot, frame_, true};
  }
  std::erase_if(spares_, [&](const Spare& spare) {
    if (!spare.ready || spare.since + spare_lifetime > frame_) return false;
    engine_.resources().destroy(all_[spare.slot].id);
    all_[spare.slot] = {};
    free_.push_back(spare.slot);
    return true;
  });
}

}  // namespace limn::sites
