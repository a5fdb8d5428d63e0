#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "base/succeed.hpp"
#include "blueprint/primitives.hpp"

namespace limn::sketch {

/// A record as host code holds it.
template <class Record>
std::array<Word, words_of<Record>> to_words(const Record& record) {
  return std::bit_cast<std::array<Word, words_of<Record>>>(record);
}

/// If there are fewer `Words` than the record has, the rest is zero.
template <class Record, size_t Words = words_of<Record>>
Record record_at(const Word* words) {
  std::array<Word, words_of<Record>> copy{};
  std::memcpy(copy.data(), words, Words * sizeof(Word));
  return std::bit_cast<Record>(copy);
}

/// Makes it a primitive's result.
template <class Value>
Result<> give(const Value& value, Word* result) {
  std::memcpy(result, &value, sizeof value);
  return succeed();
}

template <class Record>
void append_words(std::vector<Word>& words, const Record& record) {
  for (const Word word : to_words(record)) words.push_back(word);
}

}  // namespace limn::sketch
