#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "blueprint/buffers.hpp"
#include "engine/engine.hpp"
#include "sites/buffer_mirror.hpp"
#include "sites/lineages.hpp"
#include "vm/heap.hpp"

namespace limn::sites {

struct Buffer;

/// What is read back as one: a buffer's elements, or the header of an append list.
struct BufferPart {
  Buffer* whole = nullptr;
  size_t first_word = 0;
  BufferMirror mirror;
  uint64_t last_read = 0;         ///< As for a `Texture`.
  uint64_t snapshot_frame = 0;    ///< In which the last snapshot to arrive was asked for.
  std::vector<std::byte> copied;  ///< A snapshot under way, where the VM runs kernels.
};

/// Where the VM runs kernels, this stands in for the device's memory, and the device has a copy for draws.
class VmMemory {
 public:
  void reset(size_t size);
  std::span<const Word> words() const { return words_; }
  /// As this transaction began.
  std::span<const Word> committed_words() const { return changed_ ? backup_ : words_; }
  /// Gives all the words, of which the caller changes only these.
  std::span<Word> change(WordRange range);
  /// Takes what the device's copy holds, between transactions.
  void assign(std::span<const Word> words) { words_.assign(words.begin(), words.end()); }
  /// What the device's copy lacks.
  WordRange take_changes() { return std::exchange(unsent_, {}); }
  void end_transaction(bool committed);

 private:
  std::vector<Word> words_;
  std::vector<Word> backup_;
  WordRange unsent_;
  bool changed_ = false;
};

/// A program's buffer of any kind. Its address lasts as long as the store.
struct Buffer {
  BufferKind kind = BufferKind::buffer;
  ElementLayout layout;
  uint32_t length = 0;  ///< Of an append list, its capacity.
  uint32_t slot = 0;
  engine::ResourceId id;  ///< A texture, where the device has no storage.
  BufferPart header;      ///< Empty unless it is an append list.
  BufferPart items;
  VmMemory memory;
  uint64_t serial = 0;               ///< It gets a new one each time that it is made.
  uint64_t made_in = 0;              ///< Which frame.
  std::shared_ptr<Lineage> lineage;  ///< If it is a result.
  /// Its last sum, minimum and maximum, with which a call that has no past can start.
  std::array<std::shared_ptr<Lineage>, 3> results;
  bool touched = false;
  uint64_t last_pass = 0;  ///< The recorder's last pass that used it.

  size_t words() const { return items.first_word + items.mirror.size(); }
  bool is(BufferKind of_kind, const ElementLayout& elements, int64_t count) const {
    return kind == of_kind && layout.id == elements.id && length == count;
  }
  std::array<BufferPart*, 2> parts() { return {&header, &items}; }
  /// Among the words of `items`: those that hold `count` words of an element's host value. Padding counts as written
  /// with the word before it, so that whole elements make one run.
  WordRange range_of(uint32_t index, uint32_t word, uint32_t count) const;
};

/// Keeps the buffers that programs refer to. One that they drop waits some frames for a call that wants its like, so
/// a program that makes the same buffers each frame allocates nothing.
class Buffers {
 public:
  enum class Contents : uint8_t { zeros, anything };

  Buffers(engine::Engine& engine, vm::Heap& heap, bool on_vm) : engine_(engine), heap_(heap), on_vm_(on_vm) {}
  ~Buffers();
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;

  /// Whether the VM runs kernels.
  bool on_vm() const { return on_vm_; }
  /// Null for none.
  Buffer* find(Ref ref) { return ref == 0 ? nullptr : &all_[heap_.resource(ref)]; }
  std::deque<Buffer>& all() { return all_; }

  Result<Ref> make(BufferKind kind, const ElementLayout& layout, int32_t length, Contents contents);
  /// `source` is a buffer's slot.
  Result<Ref> make_result(const ElementLayout& layout, uint32_t source, uint32_t purpose, Lineages& lineages,
                          uint64_t path);
  /// Of one that may hold anything. Without this, it would not serve again before the heap found it unused.
  void give_back(Ref ref) { given_back_.emplace_back(find(ref), ref); }
  void release(uint32_t slot);
  /// Zeroes its elements, or empties it if it is a list.
  void clear(Buffer& buffer);

  /// Must come before any change to the buffer.
  Buffer& touch(Buffer& buffer) {
    if (!std::exchange(buffer.touched, true)) touched_.push_back(&buffer);
    return buffer;
  }
  std::span<Buffer* const> touched() const { return touched_; }
  void next_frame() { ++frame_; }
  /// Commits or rolls back. `forget` sees each part that no program will read again, once its snapshots are of no use.
  void end_transaction(bool committed, FunctionRef<void(BufferPart&)> forget);

 private:
  struct Spare {
    uint32_t slot;
    uint64_t since;
    bool ready = false;
  };

  Result<engine::Shape> shape_for(BufferKind kind, const ElementLayout& layout, int32_t length) const;
  Buffer* take_spare(BufferKind kind, const ElementLayout& layout, uint32_t length);
  Result<Buffer*> create(BufferKind kind, const ElementLayout& layout, int32_t length);

  engine::Engine& engine_;
  vm::Heap& heap_;
  bool on_vm_;
  uint64_t frame_ = 1;
  uint64_t made_ = 0;
  std::deque<Buffer> all_;
  std::vector<Buffer*> touched_;
  std::vector<std::pair<Buffer*, Ref>> given_back_;
  std::vector<uint32_t> released_;
  std::vector<Spare> spares_;
  std::vector<uint32_t> free_;
};

}  // namespace limn::sites
