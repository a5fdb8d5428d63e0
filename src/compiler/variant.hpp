#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace limn {

enum class ChainKind : uint8_t { surface, pixel_effect };

/// What a program is specialised for as it is linked.
struct Variant {
  std::vector<std::string> flags;  ///< The `@variant` variables that are true. Other names are ignored.
  /// The `@surface` or `@pixel_effect` functions that take the place of its `@hook`, in the order in which they run.
  std::vector<std::string> chain;

  auto operator<=>(const Variant&) const = default;
};

}  // namespace limn
