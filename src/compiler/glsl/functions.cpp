#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/glsl/lifter.hpp"
#include "compiler/glsl/modules.hpp"
#include "compiler/glsl/statements.hpp"

namespace limn::glsl {
namespace {

/// A uniform is a variable that the importer can assign.
Value declare_outside(Lifter& lifter, const Instruction& variable) {
  const std::string_view given = lifter.spirv.name(variable.id);
  if (variable.operands[0] != spv::StorageClassUniformConstant) {
    lifter.fail("glsl-unsupported",
                fmt::format("an imported file can use plain uniforms, but no block, input or output, "
                            "such as '{}'; make it a parameter",
                            given));
    return {"?"};
  }
  const std::string name = lifter.output.claim(given);
  const Id first = lifter.usage.variable(variable.id).first_value;
  lifter.output.text.line("@uniform(material) var {}: {}{};", name,
                          lifter.types()[lifter.spirv.held_by(variable.id).id],
                          first == 0 ? "" : " = " + lifter.text(first));
  return {name};
}

/// Whether `code` gives the same value whenever it runs, in one go. It may read the globals in `settled`.
bool is_repeatable(const Lifter& lifter, std::span<const Instruction> code, const std::set<Id>& settled) {
  return std::ranges::none_of(code, [&](const Instruction& each) {
    if (each.op != spv::OpLoad) return each.op == spv::OpFunctionCall || each.op == spv::OpSelectionMerge;
    const Id root = lifter.usage.root_of(each.operands[0]);
    return lifter.spirv[root].operands[0] == spv::StorageClassPrivate && !settled.contains(root) &&
           lifter.usage.variable(root).writes != 0;
  });
}

/// Nothing runs `main`, which is where glslang works out the first values that are no constants. So each global that
/// keeps such a value becomes a function.
void lift_first_values(Lifter& lifter) {
  const Spirv& spirv = lifter.spirv;
  const std::span<const Instruction> all = lifter.usage.function(spirv.main()).code;
  std::set<Id> settled;
  const Instruction* start = all.data() + 1;
  for (const Instruction& store : all) {
    if (store.op != spv::OpStore) continue;
    const Instruction& target = spirv[store.operands[0]];
    if (spirv.name(target.id).starts_with(parameters_mark)) return;
    if (lifter.usage.is_dropped(store) || target.op != spv::OpVariable ||
        target.operands[0] != spv::StorageClassPrivate)
      continue;
    const std::span<const Instruction> code(std::exchange(start, &store + 1), &store);
    lifter.move_to(spirv.origin(store.line));
    if (lifter.usage.variable(target.id).writes != 1 || !is_repeatable(lifter, code, settled)) {
      return lifter.fail("glsl-unsupported", fmt::format("in an imported file, '{}' must start as a constant, or else "
                                                         "never change and be a formula of constants and uniforms",
                                                         spirv.name(target.id)));
    }
    Statements statements(lifter);
    for (const Instruction& each : code) statements.lift(each);
    statements.add(fmt::format("return {};", lifter.text(store.operands[1])));
    const std::string call = lifter.output.claim(spirv.name(target.id)) + "()";
    Text text;
    text.origin = spirv.origin(store.line);
    text.line("fn {} -> {} {{", call, lifter.types()[spirv.held_by(target.id).id]);
    statements.write(text);
    text.line("}}");
    lifter.output.text.append(text);
    lifter.define(target.id, {call});
    settled.insert(target.id);
  }
}

}  // namespace

std::shared_ptr<const Source> translate_functions(const std::string& path, std::shared_ptr<const Source> file,
                                                  Context& context) {
  const std::optional<Spirv> spirv =
      compile({ShaderStage::fragment, lenient_version, {file}, path}, Wanted::every_function, context);
  if (!spirv) return nullptr;
  Output output;
  output.text.origin = {file};
  output.text.line("diagnostic(off, derivative_uniformity);");
  const auto outside = [](Lifter& lifter, const Instruction& variable) { return declare_outside(lifter, variable); };
  Lifter lifter(*spirv, output, Textures::limn, context, outside);
  lift_first_values(lifter);
  for (const Usage::Function& each : lifter.usage.functions()) {
    if (each.id != spirv->main()) lifter.lift(each);
  }
  return lifter.failed() ? nullptr : std::move(output.text).finish(file->name());
}

}  // namespace limn::glsl
