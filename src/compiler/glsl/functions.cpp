#include <fmt/format.h>

#include <algorithm>

#include "compiler/glsl/lifter.hpp"
#include "compiler/glsl/modules.hpp"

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

/// Nothing runs `main`, which is where glslang works out the first values that are no constants.
void require_constant_globals(Lifter& lifter) {
  for (const Instruction& each : lifter.usage.function(lifter.spirv.main()).code) {
    if (each.op != spv::OpStore || lifter.usage.is_dropped(each)) continue;
    const Instruction& target = lifter.spirv[each.operands[0]];
    if (target.op != spv::OpVariable || target.operands[0] != spv::StorageClassPrivate) continue;
    lifter.move_to(lifter.spirv.origin(each.line));
    lifter.fail("glsl-unsupported", fmt::format("in an imported file, a global such as '{}' must start as a constant",
                                                lifter.spirv.name(target.id)));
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
  require_constant_globals(lifter);
  for (const Usage::Function& each : lifter.usage.functions()) {
    if (each.id != spirv->main()) lifter.lift(each);
  }
  return lifter.failed() ? nullptr : std::move(output.text).finish(file->name());
}

}  // namespace limn::glsl
