#pragma once

#include <span>
#include <utility>
#include <vector>

#include "sites/lazy_words.hpp"

namespace limn::sites {

/// What the CPU knows of a buffer: its own writes, over the latest snapshot of what kernels wrote. Its times are as for
/// a `Mirror`.
///
/// A kernel may or may not write over a word that the CPU has just written. Snapshots tell which words kernels do take
/// over in that way. Only for those, and after a clear, does the snapshot show again once a kernel has run.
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
    bool exposed = false;  ///< To a later kernel.
  };
  /// A write that the device has got.
  struct Sent {
    WordRange range;
    Time time;
    size_t first_value;
  };

  void keep_backup();
  void note_write(WordRange range, bool exposed);
  void lay_over_snapshot(const Write& write);
  void remember(WordRange range);
  void show_again(const Sent& sent, WordRange range);
  void forget_sent(size_t first, size_t end);
  /// How many were sent before that time.
  size_t sent_before(Time time) const;

  LazyWords words_;
  LazyWords backup_;  ///< As this transaction began, if `has_backup_`.
  /// The CPU's writes in this transaction, and earlier ones that a snapshot under way does not have.
  std::vector<Write> writes_;
  std::vector<WordRange> unsent_;
  std::vector<WordRange> taken_;
  std::vector<Sent> sent_;  ///< Oldest first. They last as `writes_` do.
  std::vector<Word> sent_values_;
  LazyWords taken_over_;  ///< A flag for each word.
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
