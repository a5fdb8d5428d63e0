#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <filesystem>
#include <map>

#include "compiler/glsl/modules.hpp"
#include "compiler/glsl/ports.hpp"

namespace limn::glsl {
namespace {

/// A file's stem as a name, with `_` for what a name cannot hold.
std::string name_of_file(const std::string& path) {
  std::string name = std::filesystem::path(path).stem().string();
  for (char& letter : name) letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? 'n' + name : name;
}

/// The variables at module scope, in the order of their declarations.
std::vector<Id> globals_of(const Spirv& spirv, bool (*wanted)(uint32_t storage)) {
  std::vector<Id> found;
  for (const Instruction& each : spirv.instructions()) {
    if (each.op == spv::OpVariable && wanted(each.operands[0])) found.push_back(each.id);
  }
  std::ranges::stable_sort(found, {}, [&](Id each) { return spirv.position_of(each); });
  return found;
}

bool is_input(uint32_t storage) { return storage == spv::StorageClassInput; }
bool is_output(uint32_t storage) { return storage == spv::StorageClassOutput; }
bool is_resource(uint32_t storage) {
  return !is_input(storage) && !is_output(storage) && storage != spv::StorageClassPrivate &&
         storage != spv::StorageClassFunction;
}

/// What the stages share with the application, and each stage's variables for its ports.
class Outside {
 public:
  Value operator()(Lifter& lifter, const Instruction& variable) const {
    const Spirv& spirv = lifter.spirv;
    const std::string given(spirv.declared_name(variable.id));
    if (!is_resource(variable.operands[0])) {
      const std::string name =
          lifter.output.claim(fmt::format("{}_{}", is_input(variable.operands[0]) ? "in" : "out", given));
      lifter.output.text.line("var<private> {}: {};", name, lifter.types()[spirv.held_by(variable.id).id]);
      return {name};
    }
    const auto [known, is_new] = resources_.try_emplace(given);
    Resource& resource = known->second;
    if (is_new) resource.value.text = lifter.output.claim(given);
    const std::string& type = lifter.types()[spirv.held_by(variable.id).id];
    if (is_new) declare(lifter, variable, resource.value, resource.type = type);
    if (type != resource.type)
      lifter.fail("stage-mismatch", fmt::format("the two stages declare '{}' differently", given));
    return resource.value;
  }

 private:
  struct Resource {
    Value value;
    std::string type;
  };

  /// By its `set`, or else by its name if it is a block.
  static std::string_view group_of(const Spirv& spirv, const Instruction& variable) {
    if (variable.operands[0] == spv::StorageClassPushConstant) return "draw";
    if (spirv.is_for_vulkan())
      return named_groups[std::min<size_t>(spirv.decoration(variable.id, spv::DecorationDescriptorSet).value_or(0), 2)];
    const Id type = spirv.held_by(variable.id).id;
    const std::string_view block = spirv.is_block(type) ? spirv.name(type) : "";
    return block == "Frame" ? "frame" : block == "Draw" ? "draw" : "material";
  }

  static void declare(Lifter& lifter, const Instruction& variable, Value& value, const std::string& type) {
    const Spirv& spirv = lifter.spirv;
    const Instruction& held = spirv.held_by(variable.id);
    std::string_view space;
    if (spirv.decoration(held.id, spv::DecorationBufferBlock)) {
      space = lifter.usage.variable(variable.id).writes != 0 ? "<storage, read_write>" : "<storage>";
    } else if (variable.operands[0] != spv::StorageClassUniformConstant) {
      space = "<uniform>";
      if (held.op != spv::OpTypeStruct) lifter.refuse("arrays of blocks, or atomic counters");
    }
    const Id first = lifter.usage.variable(variable.id).first_value;
    const std::string_view group = group_of(spirv, variable);
    Text& text = lifter.output.text;
    text.line("@uniform({}) var{} {}: {}{};", group, space, value.text, type,
              first == 0 ? "" : " = " + lifter.text(first));
    if (held.op != spv::OpTypeSampledImage) return;
    value.sampler = lifter.output.claim(value.text + "_sampler");
    text.line("@uniform({}) var {}: {};", group, value.sampler, lifter.types().sampler_for(held.id));
  }

  mutable std::map<std::string, Resource> resources_;
};

/// A struct of the ports, or nothing if there are none.
std::string declare_ports(Output& output, const Ports& ports, const std::string& wanted) {
  if (ports.all().empty()) return {};
  const std::string name = output.claim(wanted);
  output.text.line("struct {} {{", name);
  for (const Ports::Port& each : ports.all()) {
    output.text.origin = each.origin;
    output.text.line("{},", each.declaration);
  }
  output.text.line("}}");
  return name;
}

void write_entry_point(Lifter& lifter, ShaderStage stage, const std::string& name) {
  const Spirv& spirv = lifter.spirv;
  const Ports inputs(lifter, stage, globals_of(spirv, is_input));
  const Ports outputs(lifter, stage, globals_of(spirv, is_output));
  const std::string given = declare_ports(lifter.output, inputs, name + "_inputs");
  const std::string result = declare_ports(lifter.output, outputs, name + "_outputs");
  lifter.move_to(spirv.origin(lifter.usage.function(spirv.main()).line));
  Text& text = lifter.output.text;
  text.line("@{} fn {}({}){} {{", name_of(stage), name, given.empty() ? "" : "_0: " + given,
            result.empty() ? "" : " -> " + result);
  for (const Ports::Port& each : inputs.all()) text.line("{} = {}(_0.{});", each.place, each.place_type, each.name);
  text.line("{}();", lifter.text(spirv.main()));
  std::string values;
  for (const Ports::Port& each : outputs.all()) values += each.place + ", ";
  if (!result.empty()) text.line("return {}({});", result, values);
  text.line("}}");
}

}  // namespace

std::shared_ptr<const Source> translate_stages(std::span<const Unit> stages, Context& context) {
  std::deque<Spirv> compiled;
  for (const Unit& each : stages) {
    if (std::optional<Spirv> spirv = compile(each, Wanted::what_main_reaches, context))
      compiled.push_back(std::move(*spirv));
  }
  if (compiled.size() != stages.size()) return nullptr;
  Output output;
  output.text.origin = {stages[0].pieces[0]};
  output.text.line("diagnostic(off, derivative_uniformity);");
  const Outside outside;
  std::deque<Lifter> lifters;
  for (const Spirv& each : compiled) lifters.emplace_back(each, output, Textures::wgsl, context, outside);

  // The names that C++ gives values by come first, and those that it asks for next.
  for (Lifter& lifter : lifters) {
    for (const Id each : globals_of(lifter.spirv, is_resource)) {
      lifter.move_to(lifter.spirv.origin_of(each));
      lifter.value(each);
    }
  }
  const std::string stem = name_of_file(stages[0].path);
  std::vector<std::string> entries;
  for (const Unit& each : stages)
    entries.push_back(output.claim(stem + (each.stage == ShaderStage::vertex ? "_vert" : "_frag")));
  output.text.origin = {stages[0].pieces[0]};
  if (stages.size() == 2)
    output.text.line("program {} {{ vertex: {}, fragment: {} }}", output.claim(stem), entries[0], entries[1]);

  for (size_t i = 0; i < stages.size(); ++i) {
    for (const Usage::Function& each : lifters[i].usage.functions()) lifters[i].lift(each);
    write_entry_point(lifters[i], stages[i].stage, entries[i]);
  }
  return std::ranges::any_of(lifters, &Lifter::failed) ? nullptr
                                                       : std::move(output.text).finish(stages[0].pieces[0]->name());
}

}  // namespace limn::glsl
