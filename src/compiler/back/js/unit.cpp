#include "compiler/back/js/unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/back/blueprint_json.hpp"
#include "compiler/back/js/data.hpp"
#include "compiler/back/js/function.hpp"
#include "compiler/back/js/lanes.hpp"

namespace limn::back::js {
namespace {

/// What passes keep of an instruction. They make a call of a load from a buffer.
auto identity_of(const ir::Instruction& value) {
  return std::tuple(value.span.start, value.span.length, value.op == ir::Op::load ? ir::Op::call : value.op,
                    value.type);
}

}  // namespace

Unit::Unit(ir::Module& module, const Program& program, const front::Inputs& inputs, Reach reach, Blueprints& blueprints)
    : module(module), sources(inputs.sources), reach(std::move(reach)) {
  for (const auto& [value, name] : *inputs.local_names) locals_.emplace(identity_of(value), name);
  for (const auto& [index, addressed] : this->reach.globals) declare_global(index, addressed);
  name_functions();
  for (const uint32_t index : this->reach.sites) {
    const Blueprint& blueprint = program.blueprints[index];
    const std::string_view what = std::string_view(blueprint.label).substr(0, blueprint.label.find(" at "));
    const std::string name = blueprints.names.claim(fmt::format("{}_{}", what, blueprint.place.line));
    nlohmann::ordered_json data = describe_blueprint(name, blueprint);
    // What the core draws for itself goes into memory that it lends, which no kernel can write.
    if (inputs.resolver == nullptr) data.erase("as_compute");
    blueprints.text += fmt::format("  {}: {},\n", name, write_data(data, 1));
    sites_[index] = declare(name, fmt::format("makeSite(blueprints.{})", name));
  }
}

/// Overloads are told apart by their first parameters, and initialisers from their variables.
void Unit::name_functions() {
  std::map<std::string_view, uint32_t> counts;
  for (const auto& [id, reached] : reach.functions) ++counts[reached.function.name];
  for (const auto& [index, global] : globals_) {
    const ir::Global& declared = module.globals[index];
    if (declared.kind != ir::GlobalKind::environment)
      functions_[declared.initializer] = names_.claim(fmt::format("initialize_{}", declared.gpu.name));
  }
  for (const auto& [id, reached] : reach.functions) {
    if (functions_.contains(id)) continue;
    const ir::Function& function = reached.function;
    std::string name(function.name);
    if (counts[function.name] > 1 && !function.parameters.empty()) {
      const ir::TypeRef first = function.parameters[0];
      name += '_' + ir::to_string(first->is(ir::TypeKind::pointer) ? first->element : first);
      if (name.ends_with('>')) name.pop_back();
    }
    functions_[id] = names_.claim(name);
  }
}

void Unit::declare_global(uint32_t index, bool addressed) {
  const ir::Global& declared = module.globals[index];
  Global& global = globals_[index] = {addressed || declared.widget || !is_small(declared.type)};
  if (declared.kind == ir::GlobalKind::environment) {
    global = {true, {"env"}};
  } else if (global.in_array) {
    global.names = {names_.claim(declared.gpu.name)};
    // A page may ask for a widget's value before any code has run.
    const std::optional<ir::Constant> first = declared.widget ? declared.gpu.first_value : std::nullopt;
    variables_ +=
        fmt::format("  const {} = {};\n", global.names[0], first ? filled_array(*first) : zeroed_array(declared.type));
  } else {
    for (const Lane& lane : lanes_of(declared.type)) {
      global.names.push_back(names_.claim(std::string(declared.gpu.name) + lane.suffix));
      variables_ += fmt::format("  let {} = {};\n", global.names.back(), zero_literal(lane.kind));
    }
  }
}

std::string Unit::declare(std::string_view name, std::string_view value) {
  std::string claimed = names_.claim(name);
  constants_ += fmt::format("  const {} = {};\n", claimed, value);
  return claimed;
}

bool Unit::formats_report(ir::FunctionId id) const {
  return std::ranges::any_of(module.exports, [&](const Export& each) {
    return each.function == id && each.name.find('#') != std::string::npos;
  });
}

std::string_view Unit::local_name(const ir::Instruction& value) const {
  const auto found = locals_.find(identity_of(value));
  return found == locals_.end() ? std::string_view() : found->second;
}

std::string Unit::member(ir::TypeRef structure, uint32_t index) {
  std::string& name = structures_[structure];
  if (name.empty()) {
    nlohmann::ordered_json starts;
    for (const ir::Member& each : structure->members) starts[std::string(each.name)] = each.number;
    name = declare(structure->name, write_data(starts, 1));
  }
  return fmt::format("{}.{}", name, structure->members[index].name);
}

std::string Unit::table(const std::string& contents) {
  std::string& name = tables_[contents];
  if (name.empty()) name = declare("table", contents);
  return name;
}

std::string Unit::scratch(std::string_view name, ir::TypeRef type) { return declare(name, zeroed_array(type)); }

std::string Unit::write(std::string_view members) {
  std::string functions;
  for (const auto& [id, reached] : reach.functions) functions += '\n' + FunctionWriter(*this, id).write();
  const std::string code = fmt::format("{}\n  let place = \"\";\n{}{}", constants_, variables_, functions);
  return fmt::format("(runtime) {{\n  const {{ {} }} = runtime;\n{}\n  return {{\n{}  }};\n}}\n",
                     used_names(runtime_names, code), code, members);
}

}  // namespace limn::back::js
