#pragma once

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <type_traits>

#include "limn/result.hpp"

namespace limn::test {

/// The value of a result. An error ends the test and shows the diagnostic.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(to_string(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The id of a result's error, or "ok".
template <class T>
std::string error_id(const Result<T>& result) {
  return result ? "ok" : std::string(result.error().id);
}

}  // namespace limn::test
