#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace limn {

uint64_t hash_bytes(std::span<const std::byte> bytes, uint64_t seed = 0);

inline uint64_t hash_text(std::string_view text, uint64_t seed = 0) {
  return hash_bytes(std::as_bytes(std::span(text)), seed);
}

/// Folds `value` into `seed`. The order of values matters.
constexpr uint64_t hash_mix(uint64_t seed, uint64_t value) {
  const uint64_t mixed = (seed ^ 0x9E3779B97F4A7C15U) * 0xBF58476D1CE4E5B9U + value;
  return (mixed ^ (mixed >> 29U)) * 0x94D049BB133111EBU ^ (mixed >> 32U);
}

/// For tables that index by the low bits of a hash, since `std::hash` leaves a number or an address as it is.
struct SpreadBits {
  size_t operator()(uint64_t key) const {
    const uint64_t product = (key ^ key >> 32U) * 0x9E3779B97F4A7C15U;
    return product ^ product >> 32U;
  }
  size_t operator()(const void* key) const { return (*this)(reinterpret_cast<uintptr_t>(key)); }
};

}  // namespace limn
