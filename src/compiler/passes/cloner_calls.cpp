#include "blueprint/primitive_table.hpp"
#include "compiler/passes/cloner.hpp"

namespace limn::passes {

using namespace ir;
using ir::Instruction;

namespace {

constexpr uint32_t max_call_depth = 256;
constexpr uint32_t max_instructions = 1U << 20U;

std::string describe(const Function& function) {
  if (*function.primitive < Primitive::stop) return "printing or working with text";
  return fmt::format("'{}'", function.name);
}

}  // namespace

Cloner::Value Cloner::call(const Instruction& instruction) {
  const Function& callee = context_.module.functions[instruction.immediate];
  if (callee.native) return native(*callee.native, instruction.type);
  if (const auto made = context_.reports ? text_call(instruction.immediate, callee) : std::nullopt) return *made;
  if (callee.primitive) {
    if (const Value asked = query(instruction, *callee.primitive); !asked.failed()) return asked;
    if (callee.code.empty()) return fail_host_only(describe(callee));
  }

  // Numbers are passed on the GPU, so that calls which differ only in them share a function.
  PathId arguments = 0;
  uint32_t passed = 0;
  for (uint32_t i = 0; i < operands_.size(); ++i) {
    if (const PathId path = path_argument(i)) {
      arguments = paths_.with_argument(arguments, i, path);
    } else if (++passed > max_parameters) {
      return fail("shader-too-large", "a function on the GPU can have at most {} parameters", max_parameters);
    } else if (operand(i).own) {
      arguments = with_own_item(paths_, arguments, i);
    }
  }
  const std::optional<Specialization> made = specialization(instruction.immediate, arguments);
  return made ? emit_call(*made) : Value{};
}

PathId Cloner::path_argument(size_t index) {
  return operand_type(index)->kind <= TypeKind::matrix ? 0 : path_of(operand(index));
}

/// Has the host make the call, if it can.
Cloner::Value Cloner::query(const Instruction& instruction, Primitive primitive) {
  if (!context_.inputs.captures_state() || primitive_info(primitive).effect != PrimitiveEffect::query) return {};
  PathId arguments = 0;
  for (uint32_t i = 0; i < operands_.size(); ++i) {
    const PathId path = path_of(operand(i));
    if (path == 0 || is_text(path)) return {};
    arguments = paths_.with_argument(arguments, i, path);
  }
  return intern({.op = Op::call, .immediate = instruction.immediate, .base = arguments, .type = instruction.type});
}

std::optional<Cloner::Specialization> Cloner::specialization(FunctionId id, PathId arguments) {
  const Function& callee = context_.module.functions[id];
  const uint64_t key = uint64_t{id} << 32U | arguments;
  const auto found = context_.made.find(key);
  const bool known = found != context_.made.end();
  if (depth_ + (known ? found->second.height : 1) > max_call_depth) {
    fail("calls-too-deep", "calls on the GPU can be at most {} deep", max_call_depth);
    return std::nullopt;
  }
  if (known) return found->second;
  for (const Cloner* each = this; each != nullptr; each = each->caller_) {
    if (&each->source_ != &callee) continue;
    fail("gpu-recursion", "'{}' calls itself, which GPU code cannot do; use a loop", callee.name);
    return std::nullopt;
  }
  if (context_.instructions > max_instructions) {
    context_.diagnostics.error(context_.entry->span, "shader-too-large",
                               "this GPU code has more than {} instructions; split it", max_instructions);
    return std::nullopt;
  }
  const Specialization made = Cloner(context_, callee, this).run(arguments);
  if (!made.names_caller) context_.made.emplace(key, made);
  return made;
}

Cloner::Value Cloner::emit_call(const Specialization& callee) {
  made_.height = std::max(made_.height, callee.height + 1);
  made_.inlined += callee.inlined;
  made_.names_caller |= callee.names_caller && !in_user_code();
  std::vector<ValueId>& arguments = context_.operands;
  arguments.clear();
  for (size_t i = 0; i < operands_.size(); ++i) {
    if (path_argument(i) != 0) continue;
    const bool written = (callee.written & parameter_bit(arguments.size())) != 0;
    const bool is_pointer = operand_type(i)->is(TypeKind::pointer);
    ValueId argument = materialize(i);
    if (is_pointer && operand(i).in_block) {
      if (written) return fail_to_assign(operand(i));
      argument = build_.variable(argument);
    }
    if (is_pointer && written) note_write(argument);
    arguments.push_back(argument);
  }
  const TypeRef result = context_.shader.functions[callee.function].result;
  const ValueId id = build_.emit(Op::call, result, arguments, callee.function);
  if (is_text(callee.result)) return {.path = context_.reports->texts().keep(cursor(), callee.result)};
  return callee.result != 0 ? Value{.path = callee.result} : Value{id};
}

}  // namespace limn::passes
