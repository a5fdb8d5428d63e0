#include "sites/buffer_mirror.hpp"

#include <algorithm>
#include <cstring>

namespace limn::sites {
namespace {

/// Larger writes fill a buffer for kernels to take over.
constexpr size_t most_remembered_words = 1U << 20U;

bool extend(WordRange& last, WordRange next) {
  if (next.first > last.end || next.end < last.first) return false;
  last = hull(last, next);
  return true;
}

}  // namespace

void BufferMirror::reset(size_t size) {
  words_.reset(size);
  backup_.reset(size);
  taken_over_.reset(size);
  forget_sent(0, sent_.size());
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

void BufferMirror::note_write(WordRange range, bool exposed) {
  if (writes_.empty() || writes_.back().time != now_ || writes_.back().exposed != exposed ||
      !extend(writes_.back().range, range))
    writes_.push_back({range, now_, exposed});
}

Word* BufferMirror::write(WordRange range) {
  keep_backup();
  note_write(range, false);
  if (unsent_.empty() || !extend(unsent_.back(), range)) unsent_.push_back(range);
  staged_.known |= unsent_.back().size() == size();
  return words_.change(range);
}

void BufferMirror::clear() {
  keep_backup();
  words_.clear();
  forget_sent(sent_before(opened_), sent_.size());
  writes_.push_back({{0, size()}, now_});
  unsent_.clear();
  staged_.known = staged_.owes_clear = true;
}

void BufferMirror::note_kernel(WordRange written) {
  if (written.empty()) return;
  staged_.known = false;
  staged_.written = now_;
  for (size_t i = writes_.size(); has_snapshot_ && i-- > 0;) {
    const auto [range, time, exposed] = writes_[i];
    const WordRange lost = overlap(range, written);
    if (time < opened_ || lost.empty()) continue;
    words_.copy(backup_, lost);
    writes_[i].range.end = lost.first;
    if (lost.end < range.end) writes_.push_back({{lost.end, range.end}, time, exposed});
  }
  std::erase_if(writes_, [](const Write& each) { return each.range.empty(); });
  if (!has_snapshot_) return;
  for (const Sent& sent : std::span(sent_).subspan(sent_before(opened_)))
    show_again(sent, overlap(sent.range, written));
}

void BufferMirror::show_again(const Sent& sent, WordRange range) {
  for (size_t word = range.first; word < range.end; ++word) {
    if (taken_over_[word] != 0) continue;
    *words_.change({word, word + 1}) = sent_values_[sent.first_value + word - sent.range.first];
    note_write({word, word + 1}, true);
  }
}

void BufferMirror::remember(WordRange range) {
  if (range.size() > most_remembered_words) return;
  sent_.push_back({range, now_, sent_values_.size()});
  sent_values_.insert(sent_values_.end(), data() + range.first, data() + range.end);
}

size_t BufferMirror::sent_before(Time time) const {
  return std::ranges::lower_bound(sent_, time, {}, &Sent::time) - sent_.begin();
}

void BufferMirror::forget_sent(size_t first, size_t end) {
  const auto start_of = [&](size_t i) { return i < sent_.size() ? sent_[i].first_value : sent_values_.size(); };
  const WordRange values{start_of(first), start_of(end)};
  sent_values_.erase(sent_values_.begin() + values.first, sent_values_.begin() + values.end);
  for (Sent& later : std::span(sent_).subspan(end)) later.first_value -= values.size();
  sent_.erase(sent_.begin() + first, sent_.begin() + end);
}

std::span<const WordRange> BufferMirror::take_writes() {
  if (!std::ranges::is_sorted(unsent_, {}, &WordRange::first)) std::ranges::sort(unsent_, {}, &WordRange::first);
  taken_.clear();
  for (const WordRange range : unsent_) {
    if (taken_.empty() || !extend(taken_.back(), range)) taken_.push_back(range);
  }
  unsent_.clear();
  for (const WordRange range : taken_) remember(range);
  return taken_;
}

void BufferMirror::receive(Time time, std::span<const std::byte> bytes) {
  if (time <= received_) return;
  std::erase_if(writes_, [&](const Write& each) { return each.time < time; });
  if (!writes_.empty()) std::swap(words_, backup_);
  std::memcpy(words_.change({0, size()}), bytes.data(), bytes.size());
  for (const Sent& sent : std::span(sent_).first(sent_before(time))) {
    Word* flag = taken_over_.change(sent.range);
    for (size_t i = 0; i < sent.range.size(); ++i)
      flag[i] = words_[sent.range.first + i] != sent_values_[sent.first_value + i];
  }
  forget_sent(0, sent_before(time));
  for (const Write& each : writes_) lay_over_snapshot(each);
  committed_.known = staged_.known |= time > staged_.written;
  received_ = time;
  has_backup_ = false;
  has_snapshot_ = true;
}

void BufferMirror::lay_over_snapshot(const Write& write) {
  if (!write.exposed) return words_.copy(backup_, write.range);
  for (size_t word = write.range.first; word < write.range.end; ++word) {
    if (taken_over_[word] == 0) words_.copy(backup_, {word, word + 1});
  }
}

void BufferMirror::commit() {
  // A buffer that is filled once, and then left to the GPU, is not worth a backup.
  has_backup_ &= !backup_.is_untouched() || words_.is_untouched();
  for (const Write& each : writes_) {
    if (has_backup_ && each.time >= opened_) backup_.copy(words_, each.range);
  }
  if (!awaits_snapshot()) {
    writes_.clear();
    forget_sent(0, sent_.size());
  }
  committed_ = staged_;
  opened_ = ++now_;
}

void BufferMirror::roll_back() {
  for (; !writes_.empty() && writes_.back().time >= opened_; writes_.pop_back())
    words_.copy(backup_, writes_.back().range);
  forget_sent(sent_before(opened_), sent_.size());
  unsent_.clear();
  staged_ = committed_;
}

}  // namespace limn::sites
