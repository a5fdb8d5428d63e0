#pragma once

#include <utility>

#include "limn/result.hpp"

namespace limn {

/// For paths that run once a draw. For `return {}`, g++ first zeroes the room for a whole diagnostic; for a move it
/// writes only the flag.
inline Result<> succeed() {
  Result<> success;
  return {std::move(success)};
}

}  // namespace limn
