#include "compiler/glsl/lifter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "compiler/glsl/body.hpp"
#include "compiler/glsl/operations.hpp"

namespace limn::glsl {

Lifter::Lifter(const Spirv& spirv, Output& output, Textures textures, Context& context, Outside outside)
    : spirv(spirv),
      usage(spirv),
      output(output),
      context_(context),
      outside_(outside),
      types_(spirv, output, textures, refuser_),
      values_(spirv.bound()) {
  for (const Instruction& each : spirv.instructions()) {
    if (const std::string_view name = built_in_for(each); !name.empty()) output.reserve(name);
  }
}

void Lifter::fail(std::string_view id, std::string message) {
  if (!std::exchange(failed_, true))
    context_.diagnostics.push_back({id, std::move(message), output.text.origin.place()});
}

void Lifter::refuse(std::string_view what) { fail("glsl-unsupported", fmt::format("Limn does not have {}", what)); }

/// Overloads share a name, but for those that take a sampler: they are generic, and would all fit any texture.
void Lifter::name_functions() {
  std::map<std::string_view, std::string> shared;
  for (const Usage::Function& each : usage.functions()) {
    const bool stands_alone = std::ranges::any_of(spirv[spirv[each.id].operands[1]].operands, [&](Id type) {
      return spirv[type].op == spv::OpTypePointer && types_.is_handle(spirv[type].operands[1]);
    });
    std::string own;
    std::string& name = stands_alone ? own : shared[spirv.name(each.id)];
    if (name.empty()) name = output.claim(spirv.name(each.id));
    values_[each.id] = {name};
  }
}

void Lifter::lift(const Usage::Function& function) { output.text.append(lift_body(*this, function)); }

const Value& Lifter::value(Id id) {
  if (!values_[id].text.empty()) return values_[id];
  const Instruction& made = spirv[id];
  if (made.op == spv::OpFunction) {
    name_functions();
  } else if (made.op == spv::OpVariable) {
    values_[id] = made.operands[0] == spv::StorageClassPrivate ? private_variable(made) : outside_(*this, made);
  } else {
    values_[id] = made.op >= spv::OpSpecConstantTrue ? special_constant(made) : constant(made);
  }
  return values_[id];
}

std::string Lifter::literal(const Instruction& made) {
  const std::string& type = types_[made.type];
  const uint32_t low = made.operands[0];
  if (type == "u32") return fmt::format("{}u", low);
  if (type == "i32") return fmt::format(fmt::runtime(low > INT32_MAX ? "i32({})" : "{}i"), static_cast<int32_t>(low));
  if (type == "f64") {
    const auto number = std::bit_cast<double>(uint64_t{made.operands.back()} << 32U | low);
    return std::isfinite(number)
               ? fmt::format("f64({:a})", number)
               : fmt::format("f64(std::glsl::from_bits({}u))", std::bit_cast<uint32_t>(float(number)));
  }
  const double number = std::bit_cast<float>(low);
  if (!std::isfinite(number)) return fmt::format("std::glsl::from_bits({}u)", low);
  return fmt::format(fmt::runtime(std::signbit(number) ? "({}f)" : "{}f"), number);
}

/// Each with a comma after it.
std::string Lifter::elements(Id type, std::span<const uint32_t> numbers) {
  const uint32_t width = types_.width(type);
  const Id scalar = width == 1 ? type : spirv.part(type, 0);
  std::string all;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (width > 1 && i % width == 0) (all += types_[type]) += '(';
    all += literal({.type = scalar, .operands = numbers.subspan(i, 1)});
    all += width > 1 && (i + 1) % width == 0 ? "), " : ", ";
  }
  return all;
}

Value Lifter::constant(const Instruction& made) {
  const bool is_plain = made.op == spv::OpUndef || is_plain_constant(spirv, made.id);
  if (made.op == spv::OpConstantTrue) return {.text = "true", .is_constant = true};
  if (made.op == spv::OpConstant) return {.text = literal(made), .is_constant = is_plain};
  std::string whole = types_[made.type] + '(';
  const bool is_array = spirv[made.type].op == spv::OpTypeArray && !made.operands.empty();
  if (const Table* table = is_array ? spirv.table(made) : nullptr) {
    whole += elements(spirv.part(made.type, 0), *table);
  } else {
    for (const Id part : made.operands) (whole += text(part)) += ", ";
  }
  if (!made.operands.empty()) whole.resize(whole.size() - 2);
  whole += ')';
  if (!is_plain || !is_array) return {.text = whole, .is_constant = is_plain};
  const std::string name = output.claim(fmt::format("table{}", made.id));
  output.text.line("const {} = {};", name, whole);
  return {.text = name, .is_constant = true};
}

/// A `constant_id` is an override, and what is worked out from one is worked out where it is used.
Value Lifter::special_constant(const Instruction& made) {
  if (made.op == spv::OpSpecConstantComposite) return {constant(made).text};
  if (made.op == spv::OpSpecConstantOp) {
    const Instruction inner{static_cast<spv::Op>(made.operands[0]), made.type, made.id, made.operands.subspan(1)};
    return {fmt::format("({})", expression(*this, inner))};
  }
  const std::string usual = made.op == spv::OpSpecConstant       ? literal(made)
                            : made.op == spv::OpSpecConstantTrue ? "true"
                                                                 : "false";
  return {output.override(spirv.name(made.id), usual)};
}

Value Lifter::private_variable(const Instruction& made) {
  const Usage::Variable& use = usage.variable(made.id);
  const std::string name = output.claim(spirv.name(made.id));
  if (use.first_value == 0) {
    output.text.line("var<private> {}: {};", name, types_[spirv.held_by(made.id).id]);
  } else {
    output.text.line("{} {} = {};", use.writes == 0 ? "const" : "var<private>", name, text(use.first_value));
  }
  return {name};
}

}  // namespace limn::glsl
