#include "vm/heap.hpp"

#include <algorithm>
#include <utility>

namespace limn::vm {
namespace {

/// How much memory freed objects may keep for the next ones.
constexpr size_t max_spare_bytes = size_t{128} << 20U;
/// A new object that lives on gives back the rest of an inherited buffer that is larger than this.
constexpr size_t max_inherited_bytes = size_t{64} << 10U;
/// What a resource counts as, so that a call which makes many gives them back as it goes.
constexpr size_t resource_bytes = size_t{1} << 20U;
/// A search of this cost is worth making for any garbage at all.
constexpr size_t cheap_search = 1024;
/// Buffers up to this many words or letters are provided all alike, so that it does not matter which object gets which.
constexpr size_t small_buffer = 32;

/// What a search gains by finding so much garbage, in the units of its cost.
size_t gain_of(size_t objects, size_t bytes) { return objects * 16 + bytes / 256; }

}  // namespace

void Heap::Object::trim() {
  if (words.size() < words.capacity() / 4) words.shrink_to_fit();
  if (text.size() < text.capacity() / 4) text.shrink_to_fit();
}

void Heap::add_slots(size_t count) {
  objects_.resize(objects_.size() + count);
  free_.reserve(objects_.capacity());
  unscanned_.reserve(objects_.capacity());
  free_.insert(free_.begin(), count, 0);
  for (size_t i = 0; i < count; ++i) free_[i] = static_cast<uint32_t>(objects_.size() - 1 - i);
}

Ref Heap::make(Kind kind) {
  if (free_.empty()) add_slots(1);
  const uint32_t slot = recent_.emplace_back(free_.back());
  free_.pop_back();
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

Ref Heap::make_borrowed(uint64_t key) {
  const Ref ref = make(Kind::borrowed);
  rebind(ref, key);
  return ref;
}

void Heap::tidy() {
  const bool repeats = !recent_.empty() && recent_.size() == pattern_.size();
  if (!recent_.empty()) pattern_.clear();
  for (const uint32_t slot : recent_) pattern_.push_back({objects_[slot].words.size(), objects_[slot].text.size()});

  // A small heap is searched after every frame that adds to it, so the next frame finds the same buffers free.
  const bool worth_it = made_ > 0 && search_cost() <= gain_of(made_, grown_bytes_) + cheap_search;
  const bool must = made_resource_ || crowded();
  if (repeats && !must && (worth_it || made_ + pattern_.size() > provided_) && frames_per_search() > 0) {
    collect_and_provide();
  } else if (must || worth_it) {
    collect();
  }
  recent_.clear();
}

size_t Heap::frames_per_search() const {
  size_t bytes = 0;
  for (const Room& room : pattern_) bytes += room.words * sizeof(Word) + room.text;
  return (std::max(search_cost(), cheap_search) - cheap_search) / gain_of(pattern_.size(), bytes);
}

/// Gives the free slots, in the order that they are handed out, the buffers that frames like the last will ask of them.
void Heap::collect_and_provide() {
  Room least;
  for (const Room& room : pattern_) {
    least = {std::max(least.words, std::min(room.words, small_buffer)),
             std::max(least.text, std::min(2 * room.text, small_buffer))};
  }
  const auto provide = [&](uint32_t slot, const Room& room) {
    objects_[slot].words.reserve(std::max(room.words, least.words));
    objects_[slot].text.reserve(std::max(room.text, least.text));
  };
  for (const uint32_t slot : recent_) provide(slot, least);  // Those that live on now are among the free next time.

  const size_t before = provided_;
  collect();
  const size_t wanted = std::min(frames_per_search() * pattern_.size(), survivors_ + crowd);
  // The new slots make the search a little dearer, which must not call for yet more.
  provided_ = wanted > before + before / 4 ? wanted : std::min(wanted, before);
  provided_ = std::min(provided_, max_objects - survivors_);
  if (free_.size() < provided_) add_slots(provided_ - free_.size());

  for (size_t i = 0; i < provided_; ++i) provide(free_[free_.size() - 1 - i], pattern_[i % pattern_.size()]);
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
  recent_.clear();
  provided_ = 0;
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
