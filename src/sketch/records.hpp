#pragma once

#include <array>
#include <bit>
#include <vector>

#include "blueprint/primitives.hpp"

namespace limn::sketch {

/// A record as host code holds it.
template <class Record>
std::array<Word, words_of<Record>> to_words(const Record& record) {
  return std::bit_cast<std::array<Word, words_of<Record>>>(record);
}

template <class Record>
void append_words(std::vector<Word>& words, const Record& record) {
  for (const Word word : to_words(record)) words.push_back(word);
}

}  // namespace limn::sketch
