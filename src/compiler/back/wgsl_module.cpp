#include "compiler/back/wgsl_module.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/back/wgsl_function.hpp"

namespace limn::back {
namespace {

using namespace ir;

/// Limn's own analysis has judged uniformity, on the source and with the source's own filters.
std::string directives(ShaderFeatures features) {
  static constexpr std::array<std::pair<ShaderFeature, std::string_view>, 5> extensions{{
      {ShaderFeature::f16, "f16"},
      {ShaderFeature::subgroups, "subgroups"},
      {ShaderFeature::clip_distances, "clip_distances"},
      {ShaderFeature::dual_source_blending, "dual_source_blending"},
      {ShaderFeature::primitive_index, "primitive_index"},
  }};
  std::string text;
  for (const auto& [feature, name] : extensions) {
    if (features.has(feature)) text += fmt::format("enable {};\n", name);
  }
  if (features.has(ShaderFeature::subgroups)) text += "diagnostic(off, subgroup_uniformity);\n";
  return text + "diagnostic(off, derivative_uniformity);\n";
}

std::string interpolation_of(const Varying& varying) {
  static constexpr std::array kinds{"perspective", "linear", "flat"};
  static constexpr std::array samplings{"", ", centroid", ", sample", "", ", either"};
  if (varying.interpolation == Interpolation::perspective && varying.sampling == Sampling::center) return "";
  return fmt::format(" @interpolate({}{})", kinds[static_cast<size_t>(varying.interpolation)],
                     samplings[static_cast<size_t>(varying.sampling)]);
}

std::string attributes_of(const Varying& varying, const Entry& entry, bool is_input) {
  if (varying.port == Port::second_color) return "@location(0) @blend_src(1)";
  if (varying.port < Port::location) {
    return fmt::format("@builtin({}){}", to_string(varying.port), varying.invariant ? " @invariant" : "");
  }
  const bool interpolated = is_input == (entry.stage == ShaderStage::fragment);
  const bool blends = !is_input && std::ranges::count(entry.outputs, Port::second_color, &Varying::port) != 0;
  return fmt::format("@location({}){}{}", location_of(varying.port), interpolated ? interpolation_of(varying) : "",
                     blends ? " @blend_src(0)" : "");
}

}  // namespace

std::string WgslModule::finish(ShaderFeatures features) {
  for (const Entry& entry : shader().entries) names_.claim(entry.name);
  for (uint32_t i = 0; i < shader().variables.size(); ++i) variable(i);
  for (const Entry& entry : shader().entries) define_entry(entry);
  return assemble(directives(features));
}

void WgslModule::define_entry(const Entry& entry) {
  WgslPorts ports;
  const std::string parameters = declare_inputs(entry, ports);
  declare_outputs(entry, ports);
  const std::string body = write_wgsl_body(*this, shader().functions[entry.function], ports);
  const auto [x, y, z] = entry.workgroup;
  functions_ +=
      fmt::format("\n@{}{}\nfn {}({}){}{}{}", name_of(entry.stage),
                  entry.stage == ShaderStage::compute ? fmt::format(" @workgroup_size({}, {}, {})", x, y, z) : "",
                  entry.name, parameters, ports.result.empty() ? "" : " -> ", ports.result, body);
}

std::string WgslModule::wanted_name(const Varying& varying, const Entry& entry) {
  if (is_named(varying, entry)) return std::string(varying.name);
  if (varying.port < Port::location) return std::string(to_string(varying.port));
  return fmt::format("location{}", location_of(varying.port));
}

/// Each is a parameter, because a struct of them is uniform only if all of them are.
std::string WgslModule::declare_inputs(const Entry& entry, WgslPorts& ports) {
  std::string list;
  Namer own(wgsl_vocabulary(), Namer::Scope::members);
  const bool on_lines = entry.inputs.size() > 1;
  for (const Varying& each : entry.inputs) {
    const std::string wanted = own.claim(wanted_name(each, entry));
    std::string& name = input_names_[wanted];
    if (name.empty()) name = names_.claim(wanted);
    ports.inputs[each.port] = name;
    list += fmt::format("{}{} {}: {}{}", on_lines ? "\n  " : "", attributes_of(each, entry, true), name,
                        type(each.type), on_lines ? "," : "");
  }
  return on_lines ? list + '\n' : list;
}

void WgslModule::declare_outputs(const Entry& entry, WgslPorts& ports) {
  std::vector<std::string> members;
  Namer own(wgsl_vocabulary(), Namer::Scope::members);
  for (const Varying& each : entry.outputs) {
    if (each.port == Port::point_size) continue;
    const std::string& name = ports.outputs[each.port] = own.claim(wanted_name(each, entry));
    members.push_back(fmt::format("{} {}: {}", attributes_of(each, entry, false), name, type(each.type)));
  }
  if (members.empty()) return;
  ports.result = names_.claim(entry.stage == ShaderStage::vertex ? "VertexOutput" : "FragmentOutput");
  types_ += declare_struct(ports.result, members);
}

bool WgslModule::wraps_elements(TypeRef array) const {
  return array->stride != align_up(array->element->size, array->element->alignment);
}

std::string WgslModule::spell(TypeRef spelled, const std::string& wrapper) {
  if (spelled->is(TypeKind::pointer)) return fmt::format("ptr<function, {}>", type(spelled->element));
  if (!spelled->is(TypeKind::array)) return to_string(spelled);
  const std::string& element = wrapper.empty() ? type(spelled->element) : wrapper;
  return spelled->unsized ? fmt::format("array<{}>", element) : fmt::format("array<{}, {}>", element, spelled->count);
}

/// What it would be with no `@align`.
uint32_t WgslModule::natural_alignment(TypeRef of) {
  if (of->is(TypeKind::array)) return natural_alignment(of->element);
  if (!of->is(TypeKind::structure)) return of->alignment;
  uint32_t& alignment = alignments_[of];
  if (alignment == 0) {
    for (const Member& each : of->members) alignment = std::max(alignment, natural_alignment(each.type));
  }
  return alignment;
}

/// `@size` alone gives every offset. naga does not let an `@align` raise the alignment of the struct around it.
std::string WgslModule::declare_member(TypeRef structure, uint32_t index, const std::string& name) {
  const Member& member = structure->members[index];
  const bool is_last = index + 1 == structure->count;
  const uint32_t next = is_last ? structure->size : structure->members[index + 1].offset;
  const uint32_t alignment = natural_alignment(is_last ? structure : structure->part(index + 1));
  const bool padded = !member.type->unsized && align_up(member.offset + member.type->size, alignment) != next;
  return fmt::format("{}{}: {}", padded ? fmt::format("@size({}) ", next - member.offset) : "", name,
                     type(member.type));
}

std::string WgslModule::declare_wrapped(TypeRef array) {
  return fmt::format("@size({}) {}: {}", array->stride, wrapped_member, type(array->element));
}

std::string WgslModule::declare_struct(const std::string& name, std::span<const std::string> members) {
  std::string text = fmt::format("\nstruct {} {{\n", name);
  for (const std::string& each : members) text += fmt::format("  {},\n", each);
  return text + "}\n";
}

std::string WgslModule::declare_table(TypeRef /*held*/, const std::string& name, const std::string& value) {
  return fmt::format("const {} = {};\n", name, value);
}

std::string WgslModule::declare_variable(const GpuVariable& variable, const std::string& name) {
  std::string text =
      variable.is_bound() ? fmt::format("@group({}) @binding({}) var", variable.group, variable.binding) : "var";
  if (variable.space != AddressSpace::handle) {
    const bool writable = variable.space == AddressSpace::storage && variable.access != BindingAccess::read;
    text += fmt::format("<{}{}>", to_string(variable.space), writable ? ", read_write" : "");
  }
  text += fmt::format(" {}: {}", name, type(variable.type));
  if (variable.first_value && variable.space == AddressSpace::per_invocation) {
    write_literal(text += " = ", *variable.first_value);
  }
  return text + ";\n";
}

std::string WgslModule::declare_flag(uint32_t id, const std::string& name) {
  return fmt::format("@id({}) override {} = false;\n", id, name);
}

TextModule::Definition WgslModule::define(FunctionId id) {
  const Function& function = shader().functions[id];
  Definition made{"fn ", "("};
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    made.after += fmt::format("{}p{}: {}", i > 0 ? ", " : "", i, type(function.parameters[i]));
  }
  made.after += function.result == none_type() ? ")" : ") -> " + type(function.result);
  made.after += write_wgsl_body(*this, function, {});
  return made;
}

void WgslModule::write_scalar(std::string& out, ScalarKind kind, Scalar value, bool in_vector) {
  static constexpr std::array suffixes{"", "i", "u", "f", "h"};
  if (kind == ScalarKind::i32 && value.integer == INT32_MIN) {
    out += "i32(-2147483648)";
    return;
  }
  write_digits(out, kind, value);
  if (!in_vector) out += suffixes.at(static_cast<size_t>(kind));
}

void WgslModule::write_zero(std::string& out, TypeRef zeroed) {
  if (!zeroed->is_composite()) return write_scalar(out, zeroed->scalar, {}, false);
  (out += type(zeroed)) += "()";
}

}  // namespace limn::back
