#include "compiler/back/js/lanes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace limn::back::js {
namespace {

using ir::TypeKind;
using ir::TypeRef;

void add_lanes(TypeRef type, const std::string& suffix, std::vector<Lane>& lanes) {
  if (!type->is_composite()) return lanes.push_back({kind_of(type), suffix});
  for (uint32_t i = 0; i < type->count; ++i) {
    const std::string part = type->is(TypeKind::structure) ? std::string(type->members[i].name)
                             : type->is(TypeKind::vector)  ? std::string(1, "xyzw"[i])
                                                           : std::to_string(i);
    add_lanes(type->part(i), fmt::format("{}_{}", suffix, part), lanes);
  }
}

std::string_view array_class(TypeRef type) {
  const std::string letters = letters_of(type);
  const auto only = [&](std::string_view some) { return letters.find_first_not_of(some) == std::string::npos; };
  return only("f") ? "Float32Array" : only("ib") ? "Int32Array" : only("ub") ? "Uint32Array" : "Float64Array";
}

std::string real_literal(double value) {
  if (std::isfinite(value)) return fmt::format("{}", value);
  return std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
}

/// Has the digits that the author would write, if those round to it.
std::string float_literal(double value) {
  const std::string digits = fmt::format("{}", static_cast<float>(value));
  const double read = std::strtod(digits.c_str(), nullptr);
  const bool needs_rounding = read != value && static_cast<float>(read) == value;
  return needs_rounding ? fmt::format("f32({})", digits) : real_literal(value);
}

}  // namespace

LaneKind kind_of(TypeRef type) {
  if (type->is_reference()) return type->is(TypeKind::string) ? LaneKind::string : LaneKind::reference;
  if (type->is(TypeKind::enumeration)) return LaneKind::u32;
  using enum LaneKind;
  return std::array{boolean, i32, u32, f32, f32, f64}.at(static_cast<size_t>(type->scalar));
}

std::vector<Lane> lanes_of(TypeRef type) {
  std::vector<Lane> lanes;
  if (!type->is(TypeKind::none)) add_lanes(type, {}, lanes);
  return lanes;
}

std::string letters_of(TypeRef type) {
  if (!type->is_composite()) return {static_cast<char>(kind_of(type))};
  if (type->is_indexable()) return letters_of(type->element);
  std::string letters;
  for (const ir::Member& member : type->members) {
    const std::string run = letters_of(member.type);
    for (size_t done = 0; done < member.type->numbers; done += run.size()) letters += run;
  }
  return letters.find_first_not_of(letters[0]) == std::string::npos ? letters.substr(0, 1) : letters;
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    const auto byte = static_cast<unsigned char>(c);
    result += c == '\n' ? "\\n" : byte < ' ' ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result + '"';
}

std::string literal(LaneKind kind, ir::Scalar value) {
  switch (kind) {
    case LaneKind::boolean: return value.integer != 0 ? "true" : "false";
    case LaneKind::f32: return float_literal(value.real);
    case LaneKind::f64: return real_literal(value.real);
    default: return std::to_string(value.integer);
  }
}

std::string zero_literal(LaneKind kind) {
  return kind == LaneKind::string ? "\"\"" : kind == LaneKind::reference ? "null" : literal(kind, {});
}

std::string zeroed_array(TypeRef type) {
  if (type->holds_references) return fmt::format("newLanes({}, \"{}\")", type->numbers, letters_of(type));
  return fmt::format("new {}({})", array_class(type), type->numbers);
}

std::string filled_array(ir::Constant constant) {
  const std::span scalars(constant.scalars, constant.type->numbers);
  if (std::ranges::all_of(scalars, [](ir::Scalar each) { return each.integer == 0; }))
    return zeroed_array(constant.type);
  constexpr size_t row_length = 8;
  const std::string letters = letters_of(constant.type);
  std::string text = fmt::format("new {}([", array_class(constant.type));
  for (size_t i = 0; i < scalars.size(); ++i) {
    const LaneKind kind{letters[i % letters.size()]};
    if (i > 0) text += i % row_length == 0 ? ",\n    " : ", ";
    text += literal(kind == LaneKind::boolean ? LaneKind::u32 : kind, scalars[i]);
  }
  return text + "])";
}

}  // namespace limn::back::js
