#include "blueprint/primitive_table.hpp"
#include "compiler/passes/cloner.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {

using namespace ir;

/// Gives nothing for a call that has no part in `print`, `assert` or a string with values in it.
std::optional<Cloner::Value> Cloner::text_call(FunctionId id, const Function& callee) {
  if (callee.primitive == Primitive::text_new) return Value{.path = context_.reports->texts().empty()};
  if (callee.primitive == Primitive::print) return write_report(MessageKind::print, operand(0).path);
  if (callee.primitive == Primitive::stop) {
    const PathId reason = path_of(operand(0));
    if (reason == 0 || StopReason{paths_[reason].immediate} != StopReason::assertion) return std::nullopt;
    return write_report(MessageKind::assertion, operand(1).path);
  }
  const bool appends = callee.name == "append" && !operands_.empty() && is_text(operand(0).path) &&
                       (callee.code.empty() || !context_.diagnostics.sources().in_user_code(callee.code[0].span));
  if (!appends) return std::nullopt;
  return values_[operands_[0]] = append(id);
}

Cloner::Value Cloner::append(FunctionId function) {
  GpuTexts& texts = context_.reports->texts();
  const TypeRef type = operand_type(1);
  if (type->holds_references && !type->is(TypeKind::string)) {
    return fail("host-only", "GPU code cannot write out a '{}'; make a string of it before the site", to_string(type));
  }
  const PathId tail = type->holds_references ? operand(1).path : texts.of_value(cursor(), materialize(1), function);
  if (const std::optional<PathId> joined = texts.join(operand(0).path, tail)) return {.path = *joined};
  return fail("shader-too-large", "this string has too many parts for GPU code");
}

Cloner::Value Cloner::write_report(MessageKind kind, PathId text) {
  if (stage() == ShaderStage::vertex) {
    return fail_in_stage(kind == MessageKind::print ? "'print'" : "'assert'", stages_for(Native::atomic_add));
  }
  made_.names_caller = !in_user_code();
  Result<> written = context_.reports->write(cursor(), kind, text, blamed().build_.span);
  return written ? Value{} : report(written.error().id, std::move(written.error().message));
}

}  // namespace limn::passes
