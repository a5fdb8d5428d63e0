#include "compiler/back/glsl_module.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/check.hpp"
#include "compiler/back/glsl_function.hpp"

namespace limn::back {
namespace {

using namespace ir;

constexpr std::string_view header = "#version 300 es\nprecision highp float;\nprecision highp int;\n";

/// With y negated, row 0 of a target is its top row, and `gl_FragCoord` and derivatives are as in WebGPU.
constexpr std::string_view to_gl_clip_space = R"(  gl_PointSize = 1.0;
  gl_Position.y = -gl_Position.y;
#ifndef LIMN_CLIP_CONTROL
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
#endif
)";

std::string_view letter_of(ScalarKind kind) {
  static constexpr std::array letters{"b", "i", "u", ""};
  return letters.at(static_cast<size_t>(kind));
}

bool takes_derivatives(const Function& function) {
  return std::ranges::any_of(function.code, [](const ir::Instruction& each) {
    return each.op == Op::native && needs_derivatives(static_cast<Native>(each.immediate));
  });
}

}  // namespace

GlslModule::GlslModule(const Module& module, const Shader& shader, std::span<const Effect> effects, const Entry& entry)
    : TextModule(module, shader, effects, glsl_vocabulary()),
      entry_(entry),
      takes_derivatives_(std::ranges::any_of(shader.functions, takes_derivatives)) {}

std::string GlslModule::finish() {
  // Two stages link only if they give a block the same names, so those that they share are named before all else.
  for (uint32_t i = 0; i < shader().variables.size(); ++i) {
    const GpuVariable& each = shader().variables[i];
    if (each.space == AddressSpace::uniform && std::popcount(each.stages) > 1) variable(i);
  }
  for (const Varying& each : entry_.inputs) inputs_[each.port] = declare_port(each, true);
  for (const Varying& each : entry_.outputs) outputs_[each.port] = declare_port(each, false);
  const Definition entry = define(entry_.function);
  const std::string name = names_.claim(fmt::format("{}_stage", name_of(entry_.stage)));
  if (entry_.stage == ShaderStage::vertex) after_ += to_gl_clip_space;
  functions_ += fmt::format("\n{0}{1}{2}\nvoid main() {{\n{3}  {1}();\n{4}}}\n", entry.before, name, entry.after,
                            before_, after_);
  return assemble(header);
}

std::string GlslModule::declare_port(const Varying& varying, bool is_input) {
  switch (varying.port) {
    case Port::vertex_index: return "uint(gl_VertexID)";
    case Port::instance_index:
      globals_ += "uniform uint limn_first_instance;\n";
      return "(uint(gl_InstanceID) + limn_first_instance)";
    case Port::position:
      if (varying.invariant && !is_input) globals_ += "invariant gl_Position;\n";
      return is_input ? "gl_FragCoord" : "gl_Position";
    case Port::front_facing: return "gl_FrontFacing";
    case Port::frag_depth: return "gl_FragDepth";
    case Port::point_size: return "gl_PointSize";
    default: LIMN_CHECK(varying.port >= Port::location);
  }
  if (is_input != (entry_.stage == ShaderStage::vertex)) return declare_varying(varying, is_input);
  const uint32_t location = location_of(varying.port);
  const std::string stand_in = fmt::format("{}{}", is_input ? "attribute" : "color", location);
  const std::string name = names_.claim(is_named(varying, entry_) ? varying.name : stand_in);
  globals_ +=
      fmt::format("layout(location = {}) {} {} {};\n", location, is_input ? "in" : "out", type(varying.type), name);
  return name;
}

/// Stages match their varyings by name and by qualifiers, of which only the fragment stage's count.
std::string GlslModule::declare_varying(const Varying& varying, bool is_input) {
  const Entry& last = shader().entries.back();
  const auto read = std::ranges::find(last.inputs, varying.port, &Varying::port);
  const Varying& ruling = last.stage == ShaderStage::fragment && read != last.inputs.end() ? *read : varying;
  const bool flat = ruling.interpolation == Interpolation::flat || !is_float(varying.type->scalar);
  const std::string_view qualifier = flat ? "flat " : ruling.sampling == Sampling::centroid ? "centroid " : "";
  std::string name = fmt::format("limn_varying_{}", location_of(varying.port));
  globals_ += fmt::format("{}{} {} {};\n", qualifier, is_input ? "in" : "out", type(varying.type), name);
  if (ruling.interpolation != Interpolation::linear) return name;
  // There is no `noperspective`, but these two factors undo the correction.
  if (is_input) return fmt::format("({} * gl_FragCoord.w)", name);
  after_ += fmt::format("  {} *= gl_Position.w;\n", name);
  return name;
}

std::string GlslModule::combined_sampler(const GpuVariable& texture, const GpuVariable* sampler) {
  static constexpr std::array dimensions{"", "2D", "2DArray", "Cube", "", "3D"};
  std::string name = fmt::format("limn_texture_{}_{}", texture.group, texture.binding);
  if (sampler != nullptr) name += fmt::format("_{}_{}", sampler->group, sampler->binding);
  if (is_new(name)) {
    globals_ += fmt::format("uniform highp {}sampler{}{} {};  // {}\n", letter_of(texture.type->scalar),
                            dimensions[static_cast<size_t>(texture.type->image.dimension)],
                            sampler != nullptr && sampler->type->compares ? "Shadow" : "", name,
                            Namer(glsl_vocabulary(), Namer::Scope::members).claim(texture.name));
  }
  return name;
}

/// GLSL's `discard` may end the invocation, and with it the derivatives of its neighbours. So there it waits.
std::string_view GlslModule::discard() {
  if (!takes_derivatives_) return "discard";
  if (is_new("limn_discarded")) {
    globals_ += "bool limn_discarded = false;\n";
    after_ += "  if (limn_discarded) discard;\n";
  }
  return "limn_discarded = true";
}

void GlslModule::define_once(std::string definition) {
  if (const auto [kept, added] = seen_.insert(std::move(definition)); added) (functions_ += '\n') += *kept;
}

std::string GlslModule::spell(TypeRef spelled, const std::string& wrapper) {
  static constexpr std::array scalars{"bool", "int", "uint", "float"};
  switch (spelled->kind) {
    case TypeKind::none: return "void";
    case TypeKind::scalar: return scalars.at(static_cast<size_t>(spelled->scalar));
    case TypeKind::vector: return fmt::format("{}vec{}", letter_of(spelled->scalar), spelled->count);
    case TypeKind::matrix:
      if (spelled->count == spelled->element->count) return fmt::format("mat{}", spelled->count);
      return fmt::format("mat{}x{}", spelled->count, spelled->element->count);
    case TypeKind::array:
      return fmt::format("{}[{}]", wrapper.empty() ? type(spelled->element) : wrapper, spelled->count);
    case TypeKind::pointer: return "inout " + type(spelled->element);
    default: LIMN_UNREACHABLE();
  }
}

std::string GlslModule::declare_member(TypeRef structure, uint32_t index, const std::string& name) {
  return fmt::format("{} {}", type(structure->part(index)), name);
}

std::string GlslModule::declare_wrapped(TypeRef array) {
  return fmt::format("{} {}", type(array->element), wrapped_member);
}

std::string GlslModule::declare_struct(const std::string& name, std::span<const std::string> members) {
  std::string text = fmt::format("\nstruct {} {{\n", name);
  for (const std::string& each : members) text += fmt::format("  {};\n", each);
  return text + "};\n";
}

std::string GlslModule::declare_table(TypeRef held, const std::string& name, const std::string& value) {
  return fmt::format("const {} {} = {};\n", type(held), name, value);
}

std::string GlslModule::declare_variable(const GpuVariable& variable, const std::string& name) {
  const std::string& held = type(variable.type);
  if (variable.space == AddressSpace::uniform) {
    return fmt::format("layout(std140) uniform limn_block_{}_{} {{ {} {}; }};\n", variable.group, variable.binding,
                       held, name);
  }
  std::string first_value;
  variable.first_value ? write_constant(first_value, *variable.first_value) : write_zero(first_value, variable.type);
  before_ += fmt::format("  {} = {};\n", name, first_value);
  return fmt::format("{} {};\n", held, name);
}

std::string GlslModule::declare_flag(uint32_t id, const std::string& name) {
  return fmt::format("#ifdef LIMN_FLAG_{0}\nconst bool {1} = true;\n#else\nconst bool {1} = false;\n#endif\n", id,
                     name);
}

TextModule::Definition GlslModule::define(FunctionId id) {
  const Function& function = shader().functions[id];
  Definition made{type(function.result) + ' ', "("};
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    made.after += fmt::format("{}{} p{}", i > 0 ? ", " : "", type(function.parameters[i]), i);
  }
  (made.after += ')') += write_glsl_body(*this, function);
  return made;
}

void GlslModule::write_scalar(std::string& out, ScalarKind kind, Scalar value, bool /*in_vector*/) {
  if (kind == ScalarKind::i32 && value.integer == INT32_MIN) {
    out += "(-2147483647 - 1)";
    return;
  }
  write_digits(out, kind, value);
  if (kind == ScalarKind::u32) out += 'u';
}

void GlslModule::write_zero(std::string& out, TypeRef zeroed) {
  if (!zeroed->is_composite()) return write_scalar(out, zeroed->scalar, {}, false);
  if (zeroed->kind >= TypeKind::array) {
    (out += zero_maker(zeroed)) += "()";
    return;
  }
  write_scalar((out += type(zeroed)) += '(', zeroed->scalar, {}, true);
  out += ')';
}

/// A constructor would have to list every part.
const std::string& GlslModule::zero_maker(TypeRef zeroed) {
  std::string& name = zero_makers_[zeroed];
  if (!name.empty()) return name;
  const std::string& held = type(zeroed);
  std::string body;
  if (zeroed->is(TypeKind::array)) {
    body = fmt::format("  {} v1;\n  for (int v2 = 0; v2 < {}; ++v2) v1[v2]{}{} = ", held, zeroed->count,
                       wraps_elements(zeroed) ? "." : "", wraps_elements(zeroed) ? wrapped_member : "");
    write_zero(body, zeroed->element);
    body += ";\n  return v1";
  } else {
    body = fmt::format("  return {}(", held);
    for (uint32_t i = 0; i < zeroed->count; ++i) write_zero(body += i > 0 ? ", " : "", zeroed->part(i));
    body += ')';
  }
  name = names_.claim("zero_" + held);
  functions_ += fmt::format("\n{} {}() {{\n{};\n}}\n", held, name, body);
  return name;
}

}  // namespace limn::back
