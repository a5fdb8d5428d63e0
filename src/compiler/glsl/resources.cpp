#include "compiler/glsl/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace limn::glsl {
namespace {

constexpr uint32_t max_parts = 256;

/// By its `set`, or else by its name if it is a block.
std::string_view group_of(const Spirv& spirv, const Instruction& variable) {
  if (variable.operands[0] == spv::StorageClassPushConstant) return "draw";
  if (spirv.is_for_vulkan())
    return named_groups[std::min<size_t>(spirv.decoration(variable.id, spv::DecorationDescriptorSet).value_or(0), 2)];
  const Id type = spirv.held_by(variable.id).id;
  const std::string_view block = spirv.is_block(type) ? spirv.name(type) : "";
  return block == "Frame" ? "frame" : block == "Draw" ? "draw" : "material";
}

std::string_view space_of(Lifter& lifter, const Instruction& variable) {
  if (variable.operands[0] == spv::StorageClassUniformConstant) return "";
  const Instruction& held = lifter.spirv.held_by(variable.id);
  if (held.op != spv::OpTypeStruct) lifter.refuse("arrays of blocks, or atomic counters");
  if (!lifter.spirv.decoration(held.id, spv::DecorationBufferBlock)) return "<uniform>";
  return lifter.usage.variable(variable.id).writes != 0 ? "<storage, read_write>" : "<storage>";
}

}  // namespace

Value Resources::find(Lifter& lifter, const Instruction& variable) {
  const Spirv& spirv = lifter.spirv;
  return find_part(lifter, variable, {std::string(spirv.declared_name(variable.id)), spirv.held_by(variable.id).id});
}

Value Resources::find_part(Lifter& lifter, const Instruction& variable, const Part& part) {
  const Spirv& spirv = lifter.spirv;
  Types& types = lifter.types();
  if (types.holds_handles(part.type) && !types.is_handle(part.type)) {
    const spv::Op kind = spirv[part.type].op;
    const size_t count = kind == spv::OpTypeStruct  ? spirv[part.type].operands.size()
                         : kind == spv::OpTypeArray ? types.length(part.type)
                                                    : SIZE_MAX;
    if (count > max_parts || names_.size() > max_parts)
      lifter.refuse("so many samplers, or an array of them with no length");
    Value whole{"?"};
    for (uint32_t i = 0; i < count && !lifter.failed(); ++i) {
      const std::string step =
          kind == spv::OpTypeStruct ? fmt::format(".{}", spirv.name(part.type, i)) : fmt::format("[{}]", i);
      whole.parts.push_back(find_part(lifter, variable, {part.name + step, spirv.part(part.type, i)}));
    }
    return whole;
  }

  // OpenGL's stages share what has one name. Vulkan's may each give that name to something else.
  const std::string& type = types[part.type];
  std::string key = part.name;
  if (spirv.is_for_vulkan()) {
    key += fmt::format(" {} {} {}", group_of(spirv, variable),
                       spirv.decoration(variable.id, spv::DecorationBinding).value_or(0), type);
  }
  const auto [known, is_new] = declared_.try_emplace(key);
  if (is_new) known->second = {declare(lifter, variable, part), type};
  if (known->second.type != type)
    lifter.fail("stage-mismatch", fmt::format("the two stages declare '{}' differently", part.name));
  return known->second.value;
}

Value Resources::declare(Lifter& lifter, const Instruction& variable, Part part) {
  while (!names_.insert(part.name).second) part.name += '_';
  std::string plain = part.name;
  std::ranges::replace_if(plain, [](char letter) { return letter == '.' || letter == '[' || letter == ']'; }, '_');
  const std::string_view group = group_of(lifter.spirv, variable);
  const Id first = lifter.usage.variable(variable.id).first_value;
  const std::string usual = first == 0 ? "" : " = " + lifter.text(first);

  Value value{lifter.output.claim(plain)};
  Text& text = lifter.output.text;
  text.line("@uniform({}) @called(\"{}\") var{} {}: {}{};", group, part.name, space_of(lifter, variable), value.text,
            lifter.types()[part.type], usual);
  if (lifter.spirv[part.type].op != spv::OpTypeSampledImage) return value;
  value.sampler = lifter.output.claim(plain + "_sampler");
  text.line("@uniform({}) @called(\"{}_sampler\") var {}: {};", group, part.name, value.sampler,
            lifter.types().sampler_for(part.type));
  return value;
}

}  // namespace limn::glsl
