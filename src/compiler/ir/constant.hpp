#pragma once

#include <span>
#include <string_view>

#include "blueprint/blueprint.hpp"
#include "compiler/ir/types.hpp"

namespace limn::ir {

/// Floats of every kind are in `real`, and all else in `integer`. A string is its index in `Module::strings`.
union Scalar {
  int64_t integer;
  double real;
};

/// A value known while compiling, with as many scalars as its type has `numbers`.
struct Constant {
  TypeRef type = nullptr;
  const Scalar* scalars = nullptr;

  Constant part(uint32_t index) const { return {type->part(index), scalars + type->part_number(index)}; }
  int64_t integer() const { return scalars->integer; }
  /// Writes a concrete constant as a host value.
  void write(Word* words) const;
};

/// For any kind but f64.
Word to_word(ScalarKind kind, Scalar value);

struct ScalarOpInfo {
  std::string_view name;
  std::string_view spelling;
  uint32_t operands;
  uint32_t kinds;
  bool gives_bool;
};
std::span<const ScalarOpInfo> scalar_ops();
inline const ScalarOpInfo& info(ScalarOp op) { return scalar_ops()[static_cast<size_t>(op)]; }

/// What WGSL makes an error in a constant expression, though it has a meaning at run time.
enum class FoldError : uint8_t { none, overflow, not_finite, divides_by_zero, shifts_too_far };

struct Folded {
  Scalar value;
  FoldError error = FoldError::none;
};

Folded fold(ScalarOp op, ScalarKind kind, Scalar a, Scalar b, Scalar c);
Folded fold_conversion(ScalarKind from, ScalarKind to, Scalar value);
/// Component `index` of a `to` that has the bits of `value`.
Folded fold_bitcast(Constant value, ScalarKind to, uint32_t index);

}  // namespace limn::ir
