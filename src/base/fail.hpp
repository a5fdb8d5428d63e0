#pragma once

#include <fmt/core.h>

#include <utility>

#include "limn/result.hpp"

namespace limn {

using Failure = tl::unexpected<Diagnostic>;

[[gnu::cold]] Failure make_failure(Fault fault, std::string_view id, fmt::string_view format, fmt::format_args args);

/// A fault in the input, as in `return fail("empty-mesh", "{} has no triangles", name);`.
template <class... Args>
[[nodiscard]] Failure fail(std::string_view id, fmt::format_string<const Args&...> format, const Args&... args) {
  return make_failure(Fault::input, id, format, fmt::make_format_args(args...));
}

/// A fault of the device or the system.
template <class... Args>
[[nodiscard]] Failure fail_system(std::string_view id, fmt::format_string<const Args&...> format, const Args&... args) {
  return make_failure(Fault::system, id, format, fmt::make_format_args(args...));
}

}  // namespace limn

#define LIMN_JOIN_TOKENS(a, b) a##b
#define LIMN_JOIN(a, b) LIMN_JOIN_TOKENS(a, b)

/// Returns the error of a `Result`, if it holds one.
#define LIMN_TRY(...)                                              \
  do {                                                             \
    if (auto limn_tried = (__VA_ARGS__); !limn_tried) [[unlikely]] \
      return ::limn::Failure(std::move(limn_tried.error()));       \
  } while (false)

/// `LIMN_LET(auto text, resolver.read(path));` takes the value of a `Result`, or returns its error.
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define LIMN_LET(target, ...)                                                  \
  auto LIMN_JOIN(limn_let_, __LINE__) = (__VA_ARGS__);                         \
  if (!LIMN_JOIN(limn_let_, __LINE__)) [[unlikely]]                            \
    return ::limn::Failure(std::move(LIMN_JOIN(limn_let_, __LINE__).error())); \
  target = std::move(*LIMN_JOIN(limn_let_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
