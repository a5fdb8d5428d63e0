#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/constant.hpp"

/// In JavaScript a value is a run of lanes, one for each number or reference in it. Those of a small value are locals.
/// Those of a large value, and of whatever is pointed to or indexed, lie in an array, where a bool is 0 or 1.
namespace limn::back::js {

inline bool is_small(ir::TypeRef type) { return type->numbers <= 16; }

/// Each is the letter by which `web/src/js/language.ts` knows it. An f16 is held as an f32, and an enum as a u32.
enum class LaneKind : char { boolean = 'b', i32 = 'i', u32 = 'u', f32 = 'f', f64 = 'd', string = 's', reference = 'r' };

struct Lane {
  LaneKind kind;
  std::string suffix;  ///< For its name, such as `_position_x`.
};

/// For a type that is no composite.
LaneKind kind_of(ir::TypeRef type);
std::vector<Lane> lanes_of(ir::TypeRef type);
/// The letters of its lanes, or of a run that they repeat.
std::string letters_of(ir::TypeRef type);

// Each of these gives an expression.
std::string quoted(std::string_view text);
std::string literal(LaneKind kind, ir::Scalar value);
std::string zero_literal(LaneKind kind);
std::string zeroed_array(ir::TypeRef type);
std::string filled_array(ir::Constant constant);

}  // namespace limn::back::js
