#pragma once

#include <span>
#include <utility>
#include <vector>

#include "sites/lazy_words.hpp"

namespace limn::sites {

/// What the CPU knows of a buffer: its own writes, over the latest snapshot of what kernels wrote. Where a kernel may
/// have written over the CPU's writes of this transaction, the snapshot shows again. Its times are as for a `Mirror`.
class BufferMirror {
 public:
  using Time = uint64_t;

  /// Starts again with so many zeros, which are owed to the device. It keeps its memory.
  void reset(size_t size);
  /// What it shows until a snapshot arrives, though the device holds something else.
  void presume(std::span<const Word> words);

  size_t size() const { return words_.size(); }
  Word operator[](size_t word) const { return words_[word]; }
  /// Null until the CPU writes one or a snapshot arrives.
  const Word* data() const { return words_.data(); }
  /// Whether no kernel has written what this does not show.
  bool is_known() const { return staged_.known; }

  /// The caller fills the range.
  Word* write(WordRange range);
  void clear();
  /// The CPU's changes have been taken.
  void note_kernel(WordRange written);

  /// Whether the device must be cleared before it gets the writes. Asking says that it will be.
  bool take_clear() { return std::exchange(staged_.owes_clear, false); }
  bool has_writes() const { return !unsent_.empty(); }
  /// What the CPU has written since the last call, in order and with no overlap. It lasts until the next change.
  std::span<const WordRange> take_writes();

  bool wants_snapshot() const { return !staged_.known && staged_.written >= staged_.requested; }
  bool awaits_snapshot() const { return staged_.requested > received_; }
  Time begin_snapshot() { return staged_.requested = ++now_; }
  Time committed_time() const { return opened_; }
  /// Only with nothing staged.
  void receive(Time time, std::span<const std::byte> bytes);
  void note_sync() { due_ = committed_.written; }
  bool owes_snapshot() const { return !staged_.known && due_ >= received_; }

  void commit();
  void roll_back();

 private:
  struct State {
    bool known = true;
    bool owes_clear = true;
    Time written = 0;  ///< By a kernel.
    Time requested = 0;
  };
  struct Write {
    WordRange range;
    Time time;
  };

  void keep_backup();

  LazyWords words_;
  LazyWords backup_;  ///< As this transaction began, if `has_backup_`.
  /// The CPU's writes in this transaction, and earlier ones that a snapshot under way does not have.
  std::vector<Write> writes_;
  std::vector<WordRange> unsent_;
  std::vector<WordRange> taken_;
  State staged_;
  State committed_;
  Time now_ = 1;
  Time opened_ = 1;
  Time received_ = 1;
  Time due_ = 0;
  bool has_backup_ = false;
  bool has_snapshot_ = false;
};

}  // namespace limn::sites
