#include "sites/buffer_mirror.hpp"

#include <algorithm>
#include <cstring>

namespace limn::sites {
namespace {

/// Either may be empty, for zeros.
void copy_range(const std::vector<Word>& from, std::vector<Word>& to, WordRange range, size_t size) {
  if (from.empty() && (to.empty() || range.size() == size)) return to.clear();
  to.resize(size);
  from.empty() ? std::fill_n(&to[range.first], range.size(), 0)
               : std::copy_n(&from[range.first], range.size(), &to[range.first]);
}

bool extend(WordRange& last, WordRange next) {
  if (next.first > last.end || next.end < last.first) return false;
  last = {std::min(last.first, next.first), std::max(last.end, next.end)};
  return true;
}

}  // namespace

void BufferMirror::reset(size_t size) {
  size_ = size;
  words_.clear();
  writes_.clear();
  unsent_.clear();
  staged_ = committed_ = {};
  opened_ = received_ = ++now_;
  has_backup_ = has_snapshot_ = false;
}

void BufferMirror::presume(std::span<const Word> words) { words_.assign(words.begin(), words.end()); }

void BufferMirror::keep_backup() {
  if (!std::exchange(has_backup_, true)) backup_ = words_;
}

void BufferMirror::restore(WordRange range) { copy_range(backup_, words_, range, size_); }

Word* BufferMirror::write(WordRange range) {
  keep_backup();
  words_.resize(size_);
  if (writes_.empty() || writes_.back().time != now_ || !extend(writes_.back().range, range))
    writes_.push_back({range, now_});
  if (unsent_.empty() || !extend(unsent_.back(), range)) unsent_.push_back(range);
  staged_.known |= unsent_.back().size() == size_;
  return &words_[range.first];
}

void BufferMirror::clear() {
  keep_backup();
  words_.clear();
  writes_.push_back({{0, size_}, now_});
  unsent_.clear();
  staged_.known = staged_.owes_clear = true;
}

void BufferMirror::note_kernel(WordRange written) {
  if (written.empty()) return;
  staged_.known = false;
  staged_.written = now_;
  for (size_t i = writes_.size(); has_snapshot_ && i-- > 0;) {
    const auto [range, time] = writes_[i];
    const WordRange overlap{std::max(range.first, written.first), std::min(range.end, written.end)};
    if (time < opened_ || overlap.empty()) continue;
    restore(overlap);
    writes_[i].range.end = overlap.first;
    if (overlap.end < range.end) writes_.push_back({{overlap.end, range.end}, time});
  }
  std::erase_if(writes_, [](const Write& each) { return each.range.empty(); });
}

std::span<const WordRange> BufferMirror::take_writes() {
  if (!std::ranges::is_sorted(unsent_, {}, &WordRange::first)) std::ranges::sort(unsent_, {}, &WordRange::first);
  taken_.clear();
  for (const WordRange range : unsent_) {
    if (taken_.empty() || !extend(taken_.back(), range)) taken_.push_back(range);
  }
  unsent_.clear();
  return taken_;
}

void BufferMirror::receive(Time time, std::span<const std::byte> bytes) {
  if (time <= received_) return;
  std::erase_if(writes_, [&](const Write& each) { return each.time < time; });
  if (!writes_.empty()) words_.swap(backup_);
  words_.resize(size_);
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  for (const Write& each : writes_) restore(each.range);
  committed_.known = staged_.known |= time > staged_.written;
  received_ = time;
  has_backup_ = false;
  has_snapshot_ = true;
}

void BufferMirror::commit() {
  // A buffer that is filled once, and then left to the GPU, is not worth a backup.
  has_backup_ &= !backup_.empty() || words_.empty();
  for (const Write& each : writes_) {
    if (has_backup_ && each.time >= opened_) copy_range(words_, backup_, each.range, size_);
  }
  if (!awaits_snapshot()) writes_.clear();
  committed_ = staged_;
  opened_ = ++now_;
}

void BufferMirror::roll_back() {
  for (; !writes_.empty() && writes_.back().time >= opened_; writes_.pop_back()) restore(writes_.back().range);
  unsent_.clear();
  staged_ = committed_;
}

}  // namespace limn::sites
