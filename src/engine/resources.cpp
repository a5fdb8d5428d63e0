#include "engine/resources.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::engine {
namespace {

Failure destroyed_resource() { return fail("destroyed-resource", "the resource has been destroyed"); }

Result<> check_upload(const Recipe& recipe, uint64_t offset, uint64_t size) {
  const uint64_t room = recipe.shape.content_bytes();
  const bool fits = recipe.shape.is_buffer() ? offset <= room && size <= room - offset && (offset | size) % 4 == 0
                                             : offset == 0 && size == room;
  if (!fits) {
    return fail("bad-upload", "{} bytes at offset {} do not suit `{}` ({}), which takes {}", size, offset, recipe.label,
                to_string(recipe.shape), recipe.shape.is_buffer() ? "whole words inside it" : "all of its pixels");
  }
  if (!has_all(recipe.usage, rhi::Usage::copy_target)) {
    return fail("bad-upload", "`{}` takes no uploads; create it with the usage `copy_target`", recipe.label);
  }
  return {};
}

}  // namespace

Resources::~Resources() {
  release_memory();
  free_retired();
}

Result<TextureId> Resources::create_texture(Recipe recipe) {
  if (recipe.shape.is_buffer() || recipe.shape.content_bytes() == 0) {
    return fail("bad-shape", "the texture `{}` needs a width and a height", recipe.label);
  }
  return create(std::move(recipe)).map([](ResourceId id) { return TextureId{id}; });
}

Result<BufferId> Resources::create_buffer(Recipe recipe) {
  if (!recipe.shape.is_buffer()) return fail("bad-shape", "the buffer `{}` needs a size", recipe.label);
  return create(std::move(recipe)).map([](ResourceId id) { return BufferId{id}; });
}

Result<ResourceId> Resources::create(Recipe recipe) {
  if (recipe.contents) LIMN_TRY(check_upload(recipe, 0, recipe.contents->size()));
  return records_.add({.recipe = std::move(recipe)});
}

void Resources::destroy(ResourceId id) {
  if (id) destroyed_.push_back(id);
}

const Recipe* Resources::find(ResourceId id) const {
  const Record* record = records_.find(id);
  return record ? &record->recipe : nullptr;
}

void Resources::reshape(ResourceId id, const Shape& shape) {
  Record* record = records_.find(id);
  if (!record || record->recipe.shape == shape) return;
  record->recipe.shape = shape;
  record->recipe.contents = nullptr;
  record->kept = std::vector<std::byte>();
  record->lost = false;
  retire_copies(*record);
}

void Resources::release_memory() {
  records_.for_each([&](ResourceId, Record& record) {
    const bool comes_back = !record.kept.empty() || (record.recipe.contents && record.revision == 0);
    record.lost |= record.copies[record.committed_front].valid && !comes_back;
    retire_copies(record);
  });
}

bool Resources::lost(ResourceId id) const {
  const Record* record = records_.find(id);
  return record && record->lost;
}

void Resources::release_memory(ResourceId id) {
  if (Record* record = records_.find(id)) retire_copies(*record);
}

void Resources::retire_copies(Record& record) {
  for (Copy& copy : record.copies) {
    if (copy.allocation) retired_.push_back(copy.allocation);
    copy = {.index = copy.index};
  }
  record.written = {};
}

Result<> Resources::upload(ResourceId id, std::span<const std::byte> bytes, uint64_t offset) {
  Record* record = records_.find(id);
  if (!record) return destroyed_resource();
  LIMN_TRY(check_upload(record->recipe, offset, bytes.size()));
  if (bytes.empty()) return {};
  const uint64_t room = record->recipe.shape.content_bytes();
  const bool whole = bytes.size() == room;
  LIMN_LET(const Copy copy, resolve(id, Side::committed));
  record->lost &= !whole;
  if (record->recipe.keeps_uploads && (whole || !copy.valid)) record->kept.resize(room);
  if (!record->kept.empty()) std::ranges::copy(bytes, &record->kept[offset]);
  uploads_.push_back({id, copy.allocation, nullptr, upload_bytes_.size(), bytes.size(), offset});
  upload_bytes_.insert(upload_bytes_.end(), bytes.begin(), bytes.end());
  record->copies[copy.index].valid = true;
  return {};
}

Result<Copy> Resources::resolve(ResourceId id, Side side) {
  Record* record = records_.find(id);
  if (!record) return destroyed_resource();
  const unsigned index = side == Side::committed ? record->committed_front : record->front ^ (side == Side::back);
  Copy& copy = record->copies[index];
  if (copy.allocation) return copy;

  const Recipe& recipe = record->recipe;
  LIMN_LET(copy.allocation, allocate(device_, recipe.label, recipe.shape, recipe.usage));
  if (index != record->committed_front) return copy;
  if (!record->kept.empty()) {
    const auto kept = std::make_shared<const std::vector<std::byte>>(record->kept);
    uploads_.push_back({id, copy.allocation, kept, 0, kept->size()});
    copy.valid = true;
  } else if (recipe.contents) {
    uploads_.push_back({id, copy.allocation, recipe.contents, 0, recipe.contents->size()});
    copy.valid = true;
  }
  return copy;
}

Resources::Record& Resources::stage(ResourceId id) {
  Record& record = records_[id];
  if (!std::exchange(record.staged, true)) staged_.push_back(id);
  return record;
}

void Resources::flip(ResourceId id) {
  if (find(id)) stage(id).front ^= 1U;
}

void Resources::stage_write(ResourceId id, const Allocation& allocation) {
  Record& record = stage(id);
  for (const Copy& copy : record.copies) record.written[copy.index] |= copy.allocation == allocation;
}

void Resources::encode_uploads(rhi::Encoder& encoder) {
  for (const Upload& upload : uploads_) {
    const Record* record = records_.find(upload.id);
    if (!record || !std::ranges::count(record->copies, upload.target, &Copy::allocation)) continue;
    const auto bytes = std::span(upload.shared ? *upload.shared : std::as_const(upload_bytes_));
    const rhi::Transition transition = transition_to(device_, upload.target, rhi::Usage::copy_target, true);
    encoder.transition({&transition, 1});
    if (upload.target.buffer) {
      encoder.write_buffer(upload.target.buffer, upload.offset, bytes.subspan(upload.first, upload.size));
    } else {
      encoder.write_texture({upload.target.texture}, record->recipe.shape.size(),
                            bytes.subspan(upload.first, upload.size));
    }
  }
}

void Resources::commit() {
  for (const ResourceId id : staged_) {
    Record& record = records_[id];
    for (Copy& copy : record.copies) copy.valid |= record.written[copy.index];
    record.committed_front = record.front;
    record.kept.clear();
    // Uploads that come between passes' writes are likely to go on, and should not allocate each time.
    if (record.revision == 0) record.kept.shrink_to_fit();
    record.lost = false;
    ++record.revision;
  }
  uploads_.clear();
  upload_bytes_.clear();
  roll_back();  // Nothing staged differs from what is committed now, so this only unstages.
}

void Resources::roll_back() {
  for (const ResourceId id : staged_) {
    Record& record = records_[id];
    record.front = record.committed_front;
    record.written = {};
    record.staged = false;
  }
  staged_.clear();
}

bool Resources::free_retired() {
  for (const ResourceId id : destroyed_) {
    if (Record* record = records_.find(id)) {
      retire_copies(*record);
      records_.remove(id);
    }
  }
  destroyed_.clear();
  const bool any = !retired_.empty();
  for (const Allocation& allocation : retired_) deallocate(device_, allocation);
  retired_.clear();
  return any;
}

}  // namespace limn::engine
