#pragma once

#include "limn/values.hpp"

namespace limn {

/// What a `Value` that holds numbers points at.
constexpr size_t bytes_of_numbers(ValueType type) {
  using enum ValueType::Kind;
  return size_t{type.count} * (type.kind == boolean ? 1 : type.kind == f64 || type.kind == complex ? 8 : 4);
}

}  // namespace limn
