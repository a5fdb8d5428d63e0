#pragma once

#include <cstdlib>
#include <memory>

#include "blueprint/blueprint.hpp"

namespace limn::sites {

/// A run of words.
struct WordRange {
  size_t first = 0;
  size_t end = 0;

  size_t size() const { return end - first; }
  bool empty() const { return end <= first; }
};

/// The least range that holds both.
WordRange hull(WordRange a, WordRange b);
WordRange overlap(WordRange a, WordRange b);

/// Words that start as zeros, and cost memory and time only around those that change.
class LazyWords {
 public:
  /// It keeps its memory if the size is the same.
  void reset(size_t size);
  size_t size() const { return size_; }
  bool is_untouched() const { return changed_.empty(); }
  Word operator[](size_t word) const { return words_ ? words_.get()[word] : 0; }
  /// Null until one changes.
  const Word* data() const { return words_.get(); }

  /// The caller fills the range.
  Word* change(WordRange range);
  void clear() { zero({0, size_}); }
  void copy(const LazyWords& from, WordRange range);

 private:
  struct Free {
    void operator()(Word* words) const { std::free(words); }
  };

  void zero(WordRange range);

  std::unique_ptr<Word, Free> words_;  ///< From `calloc`, which leaves pages alone until they are used.
  size_t size_ = 0;
  WordRange changed_;  ///< All outside it are zero.
};

}  // namespace limn::sites
