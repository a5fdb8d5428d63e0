#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <filesystem>

#include "compiler/glsl/modules.hpp"
#include "compiler/glsl/ports.hpp"
#include "compiler/glsl/resources.hpp"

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

/// Code has an input or an output as a private variable, which its entry point fills or reads.
Value declare_port(Lifter& lifter, const Instruction& variable) {
  const std::string name = lifter.output.claim(
      fmt::format("{}_{}", is_input(variable.operands[0]) ? "in" : "out", lifter.spirv.declared_name(variable.id)));
  lifter.output.text.line("var<private> {}: {};", name, lifter.types()[lifter.spirv.held_by(variable.id).id]);
  return {name};
}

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
  Resources resources;
  const auto outside = [&](Lifter& lifter, const Instruction& variable) {
    return is_resource(variable.operands[0]) ? resources.find(lifter, variable) : declare_port(lifter, variable);
  };
  std::deque<Lifter> lifters;
  for (const Spirv& each : compiled) lifters.emplace_back(each, output, Textures::wgsl, context, outside);

  const std::string stem = name_of_file(stages[0].path);
  std::vector<std::string> entries;
  for (const Unit& each : stages)
    entries.push_back(output.claim(stem + (each.stage == ShaderStage::vertex ? "_vert" : "_frag")));
  output.text.origin = {stages[0].pieces[0]};
  if (stages.size() == 2)
    output.text.line("program {} {{ vertex: {}, fragment: {} }}", output.claim(stem), entries[0], entries[1]);

  // In the order of their declarations, which is then that of the layouts.
  for (Lifter& lifter : lifters) {
    for (const Id each : globals_of(lifter.spirv, is_resource)) {
      lifter.move_to(lifter.spirv.origin_of(each));
      lifter.value(each);
    }
  }

  for (size_t i = 0; i < stages.size(); ++i) {
    for (const Usage::Function& each : lifters[i].usage.functions()) lifters[i].lift(each);
    write_entry_point(lifters[i], stages[i].stage, entries[i]);
  }
  return std::ranges::any_of(lifters, &Lifter::failed) ? nullptr
                                                       : std::move(output.text).finish(stages[0].pieces[0]->name());
}

}  // namespace limn::glsl
