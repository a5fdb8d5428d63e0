#include "sites/buffer_mirror.hpp"

#include <algorithm>
#include <cstring>

namespace limn::sites {
namespace {

bool extend(WordRange& last, WordRange next) {
  if (next.first > last.end || next.end < last.first) return false;
  last = hull(last, next);
  return true;
}

}  // namespace

void BufferMirror::reset(size_t size) {
  words_.reset(size);
  backup_.reset(size);
  writes_.clear();
  unsent_.clear();
  staged_ = committed_ = {};
  opened_ = received_ = ++now_;
  has_backup_ = has_snapshot_ = false;
}

void BufferMirror::presume(std::span<const Word> words) { std::ranges::copy(words, words_.change({0, size()})); }

void BufferMirror::keep_backup() {
  if (!std::exchange(has_backup_, true)) backup_.copy(words_, {0, size()});
}

Word* BufferMirror::write(WordRange range) {
  keep_backup();
  if (writes_.empty() || writes_.back().time != now_ || !extend(writes_.back().range, range))
    writes_.push_back({range, now_});
  if (unsent_.empty() || !extend(unsent_.back(), range)) unsent_.push_back(range);
  staged_.known |= unsent_.back().size() == size();
  return words_.change(range);
}

void BufferMirror::clear() {
  keep_backup();
  words_.clear();
  writes_.push_back({{0, size()}, now_});
  unsent_.clear();
  staged_.known = staged_.owes_clear = true;
}

void BufferMirror::note_kernel(WordRange written) {
  if (written.empty()) return;
  staged_.known = false;
  staged_.written = now_;
  for (size_t i = writes_.size(); has_snapshot_ && i-- > 0;) {
    const auto [range, time] = writes_[i];
    const WordRange lost = overlap(range, written);
    if (time < opened_ || lost.empty()) continue;
    words_.copy(backup_, lost);
    writes_[i].range.end = lost.first;
    if (lost.end < range.end) writes_.push_back({{lost.end, range.end}, time});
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
  if (!writes_.empty()) std::swap(words_, backup_);
  std::memcpy(words_.change({0, size()}), bytes.data(), bytes.size());
  for (const Write& each : writes_) words_.copy(backup_, each.range);
  committed_.known = staged_.known |= time > staged_.written;
  received_ = time;
  has_backup_ = false;
  has_snapshot_ = true;
}

void BufferMirror::commit() {
  // A buffer that is filled once, and then left to the GPU, is not worth a backup.
  has_backup_ &= !backup_.is_untouched() || words_.is_untouched();
  for (const Write& each : writes_) {
    if (has_backup_ && each.time >= opened_) backup_.copy(words_, each.range);
  }
  if (!awaits_snapshot()) writes_.clear();
  committed_ = staged_;
  opened_ = ++now_;
}

void BufferMirror::roll_back() {
  for (; !writes_.empty() && writes_.back().time >= opened_; writes_.pop_back())
    words_.copy(backup_, writes_.back().range);
  unsent_.clear();
  staged_ = committed_;
}

}  // namespace limn::sites
