#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

/// How records cross between C++ and TypeScript: as words, which `web/src/wasm/parcel.ts` reads and writes likewise.
/// A number is one word. A text is its length and then its UTF-8, padded. A list is its length and then its items.
namespace limn {

class ParcelWriter {
 public:
  template <class... Values>
  ParcelWriter& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }

  template <class Range, class PutItem>
  ParcelWriter& list(const Range& items, const PutItem& put_item) {
    put(std::size(items));
    for (const auto& item : items) put_item(item);
    return *this;
  }
  template <class Range>
  ParcelWriter& list(const Range& items) {
    return list(items, [&](const auto& item) { put(item); });
  }

  /// Keeps the memory.
  ParcelWriter& clear() {
    words_.clear();
    return *this;
  }
  const uint32_t* data() const { return words_.data(); }

 private:
  template <class Value>
  void put_one(const Value& value) {
    if constexpr (std::is_same_v<Value, float>) {
      words_.push_back(std::bit_cast<uint32_t>(value));
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      put_text(value);
    } else {
      words_.push_back(static_cast<uint32_t>(value));
    }
  }

  void put_text(std::string_view text) {
    put(text.size());
    const size_t start = words_.size();
    words_.resize(start + (text.size() + 3) / 4);
    text.copy(reinterpret_cast<char*>(words_.data() + start), text.size());
  }

  std::vector<uint32_t> words_;
};

class ParcelReader {
 public:
  explicit ParcelReader(const uint32_t* words) : next_(words) {}

  uint32_t word() { return *next_++; }
  bool flag() { return word() != 0; }
  float real() { return std::bit_cast<float>(word()); }
  std::string_view text() {
    const uint32_t length = word();
    const std::string_view text(reinterpret_cast<const char*>(next_), length);
    next_ += (length + 3) / 4;
    return text;
  }

 private:
  const uint32_t* next_;
};

}  // namespace limn
