#pragma once

#include <string>
#include <vector>

#include "blueprint/blueprint.hpp"

namespace limn {

enum class ScalarKind : uint8_t;

enum class BufferKind : uint8_t { buffer, workspace, atomics, append_list };
/// As the types are named, in that order.
inline constexpr std::array<std::string_view, 4> buffer_kind_names{"Buffer", "Workspace", "Atomics", "AppendList"};

/// The words that come before the elements of an append list.
struct ListHeader {
  static constexpr uint32_t count = 0;
  static constexpr uint32_t overflow = 1;
  static constexpr uint32_t capacity = 2;
  static constexpr uint32_t words = 8;
};

enum class AtomicOp : Word { add, sub, min, max, bit_and, bit_or, bit_xor, exchange, compare_exchange };

/// Where a backend has no storage, a buffer is an `r32uint` texture with rows of this many words.
inline constexpr uint32_t buffer_texture_width = 2048;

/// How the elements of a buffer lie on the device: as WGSL has them in storage, with each bool, enum or f16 as a word.
struct ElementLayout {
  /// A number, vector, matrix or array of numbers in the element.
  struct Field {
    std::string name;  ///< Such as `shape.radius`. Empty if it is the whole element.
    ScalarKind scalar;
    uint32_t first_word;  ///< In the host value.
    uint32_t words;
  };

  uint64_t id = 0;  ///< The same in every compile.
  std::string name;
  uint32_t stride = 0;           ///< In words.
  std::vector<uint32_t> places;  ///< Where each word of the host value goes. They ascend.
  std::vector<Field> fields;
};

}  // namespace limn
