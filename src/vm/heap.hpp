#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "blueprint/primitives.hpp"

namespace limn::vm {

enum class ResourceKind : uint8_t { texture, mesh, buffer };

/// Keeps the resources that programs hold references to.
class ResourceOwner {
 public:
  /// No program can reach the resource any more. Work recorded earlier in this frame may still use it.
  virtual void release(ResourceKind kind, uint64_t key) = 0;

 protected:
  ~ResourceOwner() = default;
};

/// Words that may hold references.
class Roots {
 public:
  virtual void visit_roots(FunctionRef<void(std::span<const Word>)> visit) const = 0;

 protected:
  ~Roots() = default;
};

/// The strings, lists and resources of one sketch. It outlives each version of the program, so a save can keep state.
///
/// Garbage is found by marking from the roots. Any word that looks like a live reference counts as one, which spares
/// stack maps. Freed objects keep their buffers, so a program that makes the same garbage each frame stops allocating.
/// Nothing is collected while a primitive runs.
class Heap {
 public:
  static constexpr uint32_t max_objects = (1U << 22U) - 2;
  /// Of one string or list.
  static constexpr size_t max_object_bytes = size_t{1} << 30U;
  /// Of all strings and lists together.
  static constexpr size_t max_bytes = size_t{2} << 30U;

  class Checkpoint;

  /// Resources that are left when the heap is destroyed are not released.
  explicit Heap(ResourceOwner& owner) : owner_(owner) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  Ref make_string(std::string_view text);
  /// A list whose elements lie end to end in `words`.
  Ref make_list(std::span<const Word> words, bool holds_references);
  /// `key` is the owner's name for the resource.
  Ref make_resource(ResourceKind kind, uint64_t key);
  /// Names a resource that the owner frees by itself, so it costs no more than any garbage and is never released.
  Ref make_borrowed(uint64_t key);
  void rebind(Ref borrowed, uint64_t key) { objects_[index(borrowed)].key = key; }

  // These last until the next object is made. Only `string` accepts none.
  std::string_view string(Ref ref) const { return ref == 0 ? std::string_view() : objects_[index(ref)].text; }
  std::string& string_buffer(Ref ref) { return objects_[index(ref)].text; }
  std::vector<Word>& list(Ref ref) { return objects_[index(ref)].words; }
  uint64_t resource(Ref ref) const { return objects_[index(ref)].key; }

  /// Shows each resource that the words lead to, once, be it through lists. `visit` may not change the heap.
  void visit_resources(std::span<const Word> words, FunctionRef<void(Ref, ResourceKind)> visit);

  /// A pinned object is a root. Pins count.
  void pin(Ref ref) { ++objects_[index(ref)].pins; }
  void unpin(Ref ref) { --objects_[index(ref)].pins; }

  /// `ref` keeps nothing alive, and becomes none when its object is collected.
  void add_weak(Ref& ref) { weak_.push_back(&ref); }
  void remove_weak(Ref& ref) { std::erase(weak_, &ref); }

  void add_roots(const Roots& roots) { roots_.push_back(&roots); }
  void remove_roots(const Roots& roots) { std::erase(roots_, &roots); }

  /// For the end of a frame: collects if the frame made enough, or any resource, to be worth the search. If not, and
  /// frames repeat, it allocates at once for all of them up to the next collection.
  void tidy();
  /// Whether so much was made since the last collection that the next should not wait for the frame to end.
  bool crowded() const { return made_ > survivors_ + crowd || grown_bytes_ > surviving_bytes_ + (size_t{64} << 20U); }
  /// Whether another object, and `bytes` more, are within the limits. Garbage counts until it is collected.
  bool has_room(size_t bytes) const {
    return live_objects() < max_objects && surviving_bytes_ + grown_bytes_ + bytes <= max_bytes;
  }
  /// Tells the heap that a string or a list took more memory.
  void note_growth(size_t bytes) { grown_bytes_ += bytes; }
  void collect();

  /// Follows each collection, for one who keeps something beside objects. If it has let go of any, it answers true, and
  /// the heap is searched again.
  std::function<bool()> on_collected;
  /// Objects are numbered from 0, and a number is used again once its object has been collected.
  static uint32_t index(Ref ref) { return ref - first_ref; }
  static Ref ref_at(uint32_t index) { return first_ref + index; }
  bool is_live(Ref ref) const { return objects_[index(ref)].kind != Kind::free; }

  size_t live_objects() const { return objects_.size() - free_.size(); }

 private:
  enum class Kind : uint8_t { free, string, list, list_of_references, resource, borrowed };

  struct Object {
    std::vector<Word> words;
    uint64_t key = 0;
    uint32_t pins = 0;
    Kind kind = Kind::free;
    ResourceKind resource_kind = ResourceKind::texture;
    bool marked = false;
    bool young = false;  ///< Made since the last collection.
    std::string text;

    size_t bytes() const { return words.capacity() * sizeof(Word) + text.capacity(); }
    void trim();
  };

  /// What an object needs of its buffers.
  struct Room {
    size_t words = 0;
    size_t text = 0;
  };

  /// References are signalling NaNs when read as floats and huge when read as integers, so few numbers look like one.
  static constexpr Word first_ref = 0x7F800001;
  static constexpr size_t crowd = 4096;

  Ref make(Kind kind);
  void add_slots(size_t count);
  size_t search_cost() const { return objects_.size() + searched_words_ / 8; }
  /// How many frames like the last make enough garbage to be worth a search, less one.
  size_t frames_per_search() const;
  void collect_and_provide();
  void mark_from_roots();
  void mark(std::span<const Word> words);
  void mark_through_lists();
  void sweep();

  ResourceOwner& owner_;
  std::vector<Object> objects_;
  std::vector<uint32_t> free_;
  std::vector<uint32_t> unscanned_;
  std::vector<const Roots*> roots_;
  std::vector<Ref*> weak_;
  std::vector<uint32_t> recent_;  ///< Made since `tidy` or a collection.
  std::vector<Room> pattern_;     ///< Of the last frame that made anything.
  size_t provided_ = 0;           ///< How many objects the last collection set buffers aside for.
  size_t made_ = 0;
  size_t survivors_ = 0;
  size_t grown_bytes_ = 0;
  size_t surviving_bytes_ = 0;
  size_t searched_words_ = 0;  ///< By the last collection.
  bool made_resource_ = false;
};

/// A copy of every list. While it lasts, nothing that was in the heap when it was made is collected.
class Heap::Checkpoint final : Roots {
 public:
  explicit Checkpoint(Heap& heap);
  ~Checkpoint() { heap_.remove_roots(*this); }
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  /// Gives the lists their contents back. It works once.
  void restore();

 private:
  void visit_roots(FunctionRef<void(std::span<const Word>)> visit) const override { visit(objects_); }

  Heap& heap_;
  std::vector<Ref> objects_;
  std::vector<std::vector<Word>> contents_;  ///< For each of `objects_`.
};

}  // namespace limn::vm
