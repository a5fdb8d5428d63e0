#pragma once

#include <algorithm>
#include <bit>

#include "base/check.hpp"
#include "blueprint/buffers.hpp"
#include "blueprint/scalar_ops.hpp"

namespace limn::sites {

/// What an atomic operation leaves in place of `old`. `kind` is i32, u32 or f32.
inline Word apply_atomic(AtomicOp op, ScalarKind kind, Word old, Word value, Word expected) {
  const auto with_numbers = [&](auto function) {
    const auto as = [&]<class T>(T) {
      return std::bit_cast<Word>(function(std::bit_cast<T>(old), std::bit_cast<T>(value)));
    };
    if (kind == ScalarKind::f32) return as(0.0F);
    if (kind == ScalarKind::i32 && op >= AtomicOp::min) return as(0);
    return as(0U);
  };
  switch (op) {
    case AtomicOp::add: return with_numbers([](auto a, auto b) { return a + b; });
    case AtomicOp::sub: return with_numbers([](auto a, auto b) { return a - b; });
    case AtomicOp::min: return with_numbers([](auto a, auto b) { return std::min(a, b); });
    case AtomicOp::max: return with_numbers([](auto a, auto b) { return std::max(a, b); });
    case AtomicOp::bit_and: return old & value;
    case AtomicOp::bit_or: return old | value;
    case AtomicOp::bit_xor: return old ^ value;
    case AtomicOp::exchange: return value;
    case AtomicOp::compare_exchange: return old == expected ? value : old;
  }
  LIMN_UNREACHABLE();
}

}  // namespace limn::sites
