#include "vm/heap.hpp"

#include <utility>

namespace limn::vm {
namespace {

/// How much memory freed objects may keep for the next ones.
constexpr size_t max_spare_bytes = size_t{128} << 20U;
/// A new object that lives on gives back the rest of an inherited buffer that is larger than this.
constexpr size_t max_inherited_bytes = size_t{64} << 10U;
/// What a resource counts as, so that a call which makes many gives them back as it goes.
constexpr size_t resource_bytes = size_t{1} << 20U;

}  // namespace

void Heap::Object::trim() {
  if (words.size() < words.capacity() / 4) words.shrink_to_fit();
  if (text.size() < text.capacity() / 4) text.shrink_to_fit();
}

Ref Heap::make(Kind kind) {
  auto slot = static_cast<uint32_t>(objects_.size());
  if (free_.empty()) {
    objects_.emplace_back();
    free_.reserve(objects_.capacity());
    unscanned_.reserve(objects_.capacity());
  } else {
    slot = free_.back();
    free_.pop_back();
  }
  objects_[slot].kind = kind;
  objects_[slot].young = true;
  ++made_;
  return first_ref + slot;
}

Ref Heap::make_string(std::string_view text) {
  // `text` may lie within a short string of this heap, which moves when the table of objects grows.
  const std::string moved(free_.empty() ? text : std::string_view());
  if (free_.empty()) text = moved;
  const Ref ref = make(Kind::string);
  string_buffer(ref).assign(text);
  note_growth(text.size());
  return ref;
}

Ref Heap::make_list(std::span<const Word> words, bool holds_references) {
  const Ref ref = make(holds_references ? Kind::list_of_references : Kind::list);
  list(ref).assign(words.begin(), words.end());
  note_growth(words.size_bytes());
  return ref;
}

Ref Heap::make_resource(ResourceKind kind, uint64_t key) {
  const Ref ref = make(Kind::resource);
  objects_[index(ref)].resource_kind = kind;
  objects_[index(ref)].key = key;
  made_resource_ = true;
  note_growth(resource_bytes);
  return ref;
}

void Heap::tidy() {
  // A small heap is searched after every frame that adds to it, so the next frame finds the same buffers free.
  const size_t search_cost = objects_.size() + searched_words_ / 8;
  const size_t gain = made_ * 16 + grown_bytes_ / 256;
  if (made_resource_ || crowded() || (made_ > 0 && search_cost <= gain + 1024)) collect();
}

void Heap::mark(std::span<const Word> words) {
  searched_words_ += words.size();
  for (const Word word : words) {
    if (index(word) >= objects_.size()) continue;
    Object& object = objects_[index(word)];
    if (object.kind == Kind::free || std::exchange(object.marked, true)) continue;
    if (object.kind == Kind::list_of_references) unscanned_.push_back(index(word));
  }
}

void Heap::collect() {
  do {
    mark_from_roots();
    sweep();
  } while (on_collected && on_collected());
}

void Heap::mark_from_roots() {
  searched_words_ = 0;
  for (uint32_t slot = 0; slot < objects_.size(); ++slot) {
    const Ref ref = first_ref + slot;
    if (objects_[slot].pins > 0) mark({&ref, 1});
  }
  for (const Roots* roots : roots_) roots->visit_roots([this](std::span<const Word> words) { mark(words); });
  mark_through_lists();
  for (Ref* ref : weak_) {
    if (*ref != 0 && !objects_[index(*ref)].marked) *ref = 0;
  }
}

void Heap::mark_through_lists() {
  while (!unscanned_.empty()) {
    const uint32_t slot = unscanned_.back();
    unscanned_.pop_back();
    mark(objects_[slot].words);
  }
}

void Heap::visit_resources(std::span<const Word> words, FunctionRef<void(Ref, ResourceKind)> visit) {
  const size_t searched = searched_words_;
  mark(words);
  mark_through_lists();
  searched_words_ = searched;
  for (uint32_t slot = 0; slot < objects_.size(); ++slot) {
    Object& object = objects_[slot];
    const bool reached = std::exchange(object.marked, false);
    if (reached && object.kind == Kind::resource) visit(first_ref + slot, object.resource_kind);
  }
}

void Heap::sweep() {
  free_.clear();
  surviving_bytes_ = 0;
  size_t spare_bytes = 0;
  // Downwards, so that slots are always handed out in rising order and a repeated frame meets its own buffers.
  for (auto slot = static_cast<uint32_t>(objects_.size()); slot-- > 0;) {
    Object& object = objects_[slot];
    if (std::exchange(object.marked, false)) {
      if (std::exchange(object.young, false) && object.bytes() > max_inherited_bytes) object.trim();
      surviving_bytes_ += object.bytes();
      continue;
    }
    if (std::exchange(object.kind, Kind::free) == Kind::resource) owner_.release(object.resource_kind, object.key);
    object.words.clear();
    object.text.clear();
    if (spare_bytes + object.bytes() > max_spare_bytes) object.trim();
    spare_bytes += object.bytes();
    free_.push_back(slot);
  }
  survivors_ = live_objects();
  made_ = 0;
  grown_bytes_ = 0;
  made_resource_ = false;
}

Heap::Checkpoint::Checkpoint(Heap& heap) : heap_(heap) {
  for (uint32_t slot = 0; slot < heap.objects_.size(); ++slot) {
    if (heap.objects_[slot].kind == Kind::free) continue;
    objects_.push_back(first_ref + slot);
    contents_.push_back(heap.objects_[slot].words);
  }
  heap.add_roots(*this);
}

void Heap::Checkpoint::restore() {
  for (size_t i = 0; i < objects_.size(); ++i) heap_.list(objects_[i]) = std::move(contents_[i]);
}

}  // namespace limn::vm
