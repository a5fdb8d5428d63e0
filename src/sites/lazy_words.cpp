#include "sites/lazy_words.hpp"

#include <algorithm>
#include <new>

namespace limn::sites {

WordRange hull(WordRange a, WordRange b) {
  return a.empty() ? b : b.empty() ? a : WordRange{std::min(a.first, b.first), std::max(a.end, b.end)};
}

WordRange overlap(WordRange a, WordRange b) { return {std::max(a.first, b.first), std::min(a.end, b.end)}; }

void LazyWords::reset(size_t size) {
  if (size == size_) return clear();
  *this = {};
  size_ = size;
}

Word* LazyWords::change(WordRange range) {
  if (!words_) words_.reset(static_cast<Word*>(std::calloc(std::max<size_t>(size_, 1), sizeof(Word))));
  if (!words_) throw std::bad_alloc();
  changed_ = hull(changed_, range);
  return words_.get() + range.first;
}

void LazyWords::zero(WordRange range) {
  const WordRange stale = overlap(range, changed_);
  if (stale.empty()) return;
  std::fill_n(words_.get() + stale.first, stale.size(), 0);
  if (stale.size() == changed_.size()) changed_ = {};
}

void LazyWords::copy(const LazyWords& from, WordRange range) {
  const WordRange held = overlap(range, from.changed_);
  if (held.empty() || held.size() < range.size()) zero(range);
  if (!held.empty()) std::copy_n(from.data() + held.first, held.size(), change(held));
}

}  // namespace limn::sites
