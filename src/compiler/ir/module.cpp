#include "compiler/ir/module.hpp"

#include <algorithm>
#include <array>

namespace limn::ir {
namespace {

#define LIMN_NAME(name) std::string_view(#name),
constexpr std::array op_names{LIMN_IR_OPS(LIMN_NAME)};
constexpr std::array port_names{LIMN_PORTS(LIMN_NAME)};
#undef LIMN_NAME
#define LIMN_NAME(name, spelling) std::string_view(#name),
constexpr std::array native_names{LIMN_NATIVES(LIMN_NAME)};
#undef LIMN_NAME
#define LIMN_SPELLING(name, spelling) std::string_view(spelling),
constexpr std::array native_spellings{LIMN_NATIVES(LIMN_SPELLING)};
#undef LIMN_SPELLING

template <class Enum>
std::optional<Enum> find_name(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(Op op) { return op_names[static_cast<size_t>(op)]; }
std::string_view to_string(Native native) { return native_names[static_cast<size_t>(native)]; }
std::string_view to_string(Port port) { return port_names[static_cast<size_t>(port)]; }
std::string_view spelling(Native native) { return native_spellings[static_cast<size_t>(native)]; }
std::optional<Op> find_op(std::string_view name) { return find_name<Op>(op_names, name); }
std::optional<Native> find_native(std::string_view name) { return find_name<Native>(native_names, name); }

FunctionId Module::declare(Primitive primitive) {
  const auto known = std::ranges::find(declared, primitive, &std::pair<Primitive, FunctionId>::first);
  if (known != declared.end()) return known->second;
  functions.push_back({.name = primitive_info(primitive).name, .primitive = primitive});
  return declared.emplace_back(primitive, static_cast<FunctionId>(functions.size() - 1)).second;
}

ValueId Function::root_of(ValueId pointer) const {
  while (code[pointer].op == Op::part_pointer || code[pointer].op == Op::element_pointer) {
    pointer = operands_of(code[pointer])[0];
  }
  return pointer;
}

std::vector<ValueId> Function::cases_of(ValueId selection) const {
  std::vector<ValueId> cases;
  for (uint32_t id = selection + 1, depth = 1; depth > 0; ++id) {
    const Op op = code[id].op;
    if (op == Op::if_block || op == Op::loop_block || op == Op::switch_block) ++depth;
    if (op == Op::end) --depth;
    if (op == Op::case_block && depth == 1) cases.push_back(id);
  }
  return cases;
}

}  // namespace limn::ir
