#include "compiler/passes/kernel_on_host.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"
#include "compiler/passes/call_order.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// The kernel's function, with its captures as more parameters.
FunctionId with_parameters(Module& module, const Site& site, std::span<const TypeRef> captures) {
  const Function& source = module.functions[site.kernel.function];
  Function& function =
      module.functions.emplace_back(Function{.name = source.name, .parameters = source.parameters, .on_host = true});
  function.parameters.insert(function.parameters.end(), captures.begin(), captures.end());
  Builder build(module, function);
  transcribe(build, source, [&](Builder&, const Instruction& each, Builder::Operands) -> std::optional<ValueId> {
    if (each.op != Op::capture) return std::nullopt;
    return build.emit(Op::parameter, each.type, {}, each.immediate - site.first_capture() + 1);
  });
  return static_cast<FunctionId>(module.functions.size() - 1);
}

ValueId next_item(Builder& build, TypeRef type) {
  const ValueId next = build.primitive(Primitive::kernel_next, vector_type(type->scalar, 3), {});
  if (type->count == 1) return build.part(next, 0);
  return type->count == 3 ? next : build.emit(Op::swizzle, type, {next}, 0b0100);
}

}  // namespace

void emit_kernel_loop(Builder& build, const Site& site, const Shader& shader, Builder::Operands operands) {
  Module& module = build.module();
  const Builder::Operands captures = operands.subspan(site.first_capture());
  std::vector<TypeRef> types(captures.size());
  std::ranges::transform(captures, types.begin(), [&](ValueId each) { return build.type_of(each); });
  const FunctionId function = with_parameters(module, site, types);

  build.when(build.primitive(Primitive::kernel_fork, bool_type(), {}), [&] {
    build.statement(Op::loop_block);
    std::vector arguments{next_item(build, module.functions[function].parameters[0])};
    arguments.insert(arguments.end(), captures.begin(), captures.end());
    for (const GpuVariable& variable : shader.variables) {
      if (variable.origin) build.statement(Op::call, {}, module.globals[*variable.origin].initializer);
    }
    build.emit(Op::call, none_type(), arguments, function);
    build.statement(Op::continuing);
    build.statement(Op::end);
  });
}

bool makes_objects(const Module& module, const Site& site) {
  return std::ranges::any_of(callees_first(module, {&site.kernel.function, 1}), [&](FunctionId id) {
    return std::ranges::any_of(module.functions[id].code, [&](const Instruction& each) {
      if (each.op != Op::call || !each.type->holds_references) return false;
      // A copy of the machine has strings of its own.
      return module.functions[each.immediate].primitive.value_or(Primitive::text_new) != Primitive::text_new;
    });
  });
}

}  // namespace limn::passes
