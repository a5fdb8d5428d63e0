#include "compiler/javascript.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/check.hpp"
#include "blueprint/primitive_table.hpp"
#include "compiler/back/js/data.hpp"
#include "compiler/back/js/lanes.hpp"
#include "compiler/back/js/needs.hpp"
#include "compiler/back/js/unit.hpp"
#include "compiler/translation.hpp"

namespace limn {
namespace {

using namespace back::js;
using Json = nlohmann::ordered_json;

/// A `var<private>` starts as a constant, so its initialiser matters only if the host uses it.
Reach reach_of_sketch(ir::Module& module) {
  Reach reach;
  if (module.setup) reach.add(module, *module.setup);
  for (const Export& each : module.exports) {
    if (each.name == "frame" || each.name.find('#') != std::string::npos) reach.add(module, each.function);
  }
  for (const ir::GlobalKind kind : {ir::GlobalKind::state, ir::GlobalKind::per_invocation}) {
    for (const uint32_t index : module.initialization_order) {
      if (module.globals[index].kind == kind && (kind == ir::GlobalKind::state || reach.globals.contains(index)))
        reach.add(module, module.globals[index].initializer);
    }
  }
  return reach;
}

std::string describe_variable(const Unit& unit, uint32_t index) {
  const ir::Global& global = unit.module.globals[index];
  const std::string& initializer = unit.function_name(global.initializer);
  if (!global.widget) return fmt::format("{{ initialize: {} }}", initializer);
  constexpr std::array kinds{"slider", "toggle", "color"};
  const auto& [kind, integer, range] = *global.widget;
  return fmt::format(
      R"({{ initialize: {}, widget: {{ name: {}, kind: "{}", integer: {}, range: [{}, {}], lanes: {} }} }})",
      initializer, back::js::quoted(global.name), kinds[static_cast<size_t>(kind)], integer,
      literal(LaneKind::f64, {.real = range[0]}), literal(LaneKind::f64, {.real = range[1]}),
      unit.global(index).names[0]);
}

/// The names of all that may lead to a resource.
std::vector<std::string> roots_of(const Unit& unit) {
  std::vector<std::string> roots;
  for (const auto& [index, addressed] : unit.reach.globals) {
    const ir::TypeRef type = unit.module.globals[index].type;
    if (!type->holds_references) continue;
    const Unit::Global& global = unit.global(index);
    for (size_t i = 0; i < global.names.size(); ++i) {
      if (global.in_array || lanes_of(type)[i].kind == LaneKind::reference) roots.push_back(global.names[i]);
    }
  }
  return roots;
}

/// The members of `Instance` in `web/src/js/module.ts`.
std::string describe_instance(const Unit& unit) {
  std::string text = "    variables: [\n";
  for (const uint32_t index : unit.module.initialization_order) {
    if (unit.reach.globals.contains(index)) text += fmt::format("      {},\n", describe_variable(unit, index));
  }
  text += "    ],\n";
  if (unit.module.setup) text += fmt::format("    setup: {},\n", unit.function_name(*unit.module.setup));
  std::string formats;
  for (const auto& [name, function] : unit.module.exports) {
    if (name == "frame") text += fmt::format("    frame: {},\n", unit.function_name(function));
    if (unit.formats_report(function))
      formats += fmt::format("      {}: {},\n", back::js::quoted(name), unit.function_name(function));
  }
  if (!formats.empty()) text += fmt::format("    formats: {{\n{}    }},\n", formats);
  return text + fmt::format("    roots: () => [{}],\n    place: () => place,\n", fmt::join(roots_of(unit), ", "));
}

Json describe_layouts(const Program& program) {
  Json list = Json::array();
  for (const ElementLayout& each : program.layouts) {
    const ScalarKind first = each.fields[0].scalar;
    list.push_back({{"id", {each.id & UINT32_MAX, each.id >> 32U}},
                    {"name", each.name},
                    {"stride", each.stride},
                    {"places", each.places},
                    {"first_lane", letters_of(ir::scalar_type(first))}});
  }
  return list;
}

/// The most words that are ever in transit.
uint32_t transit_words(const Program& program, const Reach& reach) {
  uint32_t most = ReportRecord::max_value_words;
  for (const ElementLayout& each : program.layouts) most = std::max(most, static_cast<uint32_t>(each.places.size()));
  for (const auto& [id, reached] : reach.functions) {
    for (const ir::Instruction& each : reached.function.code) {
      if (each.op != ir::Op::site) continue;
      uint32_t words = 0;
      for (const ir::ValueId operand : reached.function.operands_of(each))
        words += reached.function.code[operand].type->words;
      most = std::max(most, words);
    }
  }
  return most;
}

class ModuleWriter {
 public:
  JavaScript write(Resolver& resolver, std::string_view entry, CompileOptions options) && {
    options.targets = {.spirv = false, .wgsl = true, .loop_budget = options.targets.loop_budget};
    options.check_only = false;
    result_.compilation = compile(&resolver, entry, options, std::bind_front(&ModuleWriter::write_sketch, this));
    if (result_.compilation.failed() || !result_.refusal.empty()) return std::move(result_);

    std::string standard;
    std::vector<std::string> standard_names;
    for (const auto& [name, exports] : needs_.standard) {
      standard += write_standard(name, exports);
      standard_names.push_back(fmt::format("std_{}", name));
    }
    std::string imports;
    if (const std::string names = used_names(language_names, sketch_ + standard); !names.empty())
      imports = import_from("language", "{ " + names + " }");
    for (const std::string_view part : needs_.parts) imports += import_from(part, part);
    result_.text = fmt::format(
        "// A Limn program, compiled for the JavaScript core.\n\n{}const f32 = Math.fround;\n\n{}\n"
        "export const parts = [{}];\nexport const standard = [{}];\n{}\nexport const blueprints = {{\n{}}};\n",
        imports.empty() ? "" : imports + '\n', sketch_, fmt::join(needs_.parts, ", "), fmt::join(standard_names, ", "),
        standard, blueprints_.text);
    return std::move(result_);
  }

 private:
  std::string import_from(std::string_view file, std::string_view what) {
    return fmt::format("import {} from \"./limn/{}.js\";\n", what,
                       result_.imports.emplace_back(fmt::format("js-{}", file)));
  }

  Compilation compile(Resolver* resolver, std::string_view entry, const CompileOptions& options,
                      FunctionRef<void(ir::Module&, const Program&, const front::Inputs&)> write) {
    std::vector<front::LocalName> names;
    front::Inputs inputs{*store_, resolver, entry, options};
    inputs.local_names = &names;
    return compile_inputs(inputs, store_,
                          [&](ir::Module& module, const Program& program) { write(module, program, inputs); });
  }

  void write_sketch(ir::Module& module, const Program& program, const front::Inputs& inputs) {
    Reach reach = reach_of_sketch(module);
    result_.refusal = refusal_of(program, reach);
    if (!result_.refusal.empty()) return;
    needs_ = needs_of(program, reach);
    result_.needs_font = needs_.parts.contains("text");
    result_.takes_text =
        reach.primitives.contains(Primitive::typed_text) || reach.primitives.contains(Primitive::ui_text);

    Unit unit(module, program, inputs, std::move(reach), blueprints_);
    const std::string code = unit.write(describe_instance(unit));
    Json signatures = Json::object();
    for (const auto& [name, letters] : unit.signatures) signatures[std::string(name)] = letters;
    sketch_ = fmt::format(
        "export function instantiate{}\nexport const primitives = {};\nexport const layouts = {};\n"
        "export const transit_words = {};",
        code, write_data(signatures, 0), write_data(describe_layouts(program), 0), transit_words(program, unit.reach));
  }

  std::string write_standard(std::string_view name, const std::set<std::string_view>& wanted) {
    std::string text;
    const auto write = [&](ir::Module& module, const Program& program, const front::Inputs& inputs) {
      std::vector<Export> exports = module.exports;
      std::erase_if(exports, [&](const Export& each) { return !wanted.contains(each.name); });
      Reach reach;
      for (const Export& each : exports) reach.add(module, each.function);
      Unit unit(module, program, inputs, std::move(reach), blueprints_);
      std::string members;
      for (const Export& each : exports)
        members += fmt::format("    {}: {},\n", each.name, unit.function_name(each.function));
      text = fmt::format("\nfunction std_{}{}", name, unit.write(members));
    };
    const bool failed = compile(nullptr, fmt::format("{}.limn", name), {.targets = {false, true}}, write).failed();
    LIMN_CHECK(!failed);
    return text;
  }

  std::shared_ptr<front::ModuleStore> store_ = std::make_shared<front::ModuleStore>();
  JavaScript result_;
  Needs needs_;
  Blueprints blueprints_;
  std::string sketch_;
};

}  // namespace

JavaScript compile_javascript(Resolver& resolver, std::string_view entry, const CompileOptions& options) {
  return ModuleWriter().write(resolver, entry, options);
}

}  // namespace limn
