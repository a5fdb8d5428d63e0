#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

using ir::Port;
using ir::to_string;
using ir::Varying;

constexpr uint32_t max_location = 0xFFFF;
constexpr uint32_t max_clip_distances = 8;

constexpr StageMask vertex = stage_bit(ShaderStage::vertex);
constexpr StageMask fragment = stage_bit(ShaderStage::fragment);
constexpr StageMask compute = stage_bit(ShaderStage::compute);
constexpr StageMask control = stage_bit(ShaderStage::tess_control);
constexpr StageMask evaluation = stage_bit(ShaderStage::tess_eval);
constexpr StageMask geometry = stage_bit(ShaderStage::geometry);

struct BuiltinRule {
  ScalarKind scalar;
  uint32_t width;
  StageMask inputs;
  StageMask outputs = 0;
  std::optional<Extension> extension;
};

BuiltinRule rule_of(Port port) {
  using enum ScalarKind;
  switch (port) {
    case Port::vertex_index:
    case Port::instance_index: return {u32, 1, vertex};
    case Port::position: return {f32, 4, fragment | control | evaluation | geometry, vertex | evaluation | geometry};
    case Port::clip_distances: return {f32, 0, 0, vertex | evaluation | geometry, Extension::clip_distances};
    case Port::front_facing: return {boolean, 1, fragment};
    case Port::frag_depth: return {f32, 1, 0, fragment};
    case Port::primitive_index:
      return {u32, 1, fragment | control | evaluation | geometry, 0, Extension::primitive_index};
    case Port::sample_index: return {u32, 1, fragment};
    case Port::sample_mask: return {u32, 1, fragment, fragment};
    case Port::local_invocation_index:
    case Port::global_invocation_index:
    case Port::workgroup_index: return {u32, 1, compute};
    case Port::subgroup_invocation_id:
    case Port::subgroup_size: return {u32, 1, fragment | compute, 0, Extension::subgroups};
    case Port::subgroup_id:
    case Port::num_subgroups: return {u32, 1, compute, 0, Extension::subgroups};
    case Port::tess_outer: return {f32, 4, 0, control};
    case Port::tess_inner: return {f32, 2, 0, control};
    case Port::tess_coord: return {f32, 3, evaluation};
    case Port::cut: return {boolean, 1, 0, geometry};
    default: return {u32, 3, compute};
  }
}

std::string describe(Port port) {
  if (port == Port::second_color) return "@blend_src(1)";
  return port >= Port::location ? fmt::format("@location({})", location_of(port))
                                : fmt::format("@builtin({})", to_string(port));
}

}  // namespace

/// Gives nothing if the attributes name no port. After an error the port's type is `error`.
std::optional<Varying> Checker::port_of(ast::List<ast::Attribute> attributes, TypeRef type, ast::Identifier name) {
  const ast::Attribute* builtin = attribute(attributes, "builtin");
  const bool located = attribute(attributes, "location") != nullptr;
  Varying varying{.type = type, .name = text(name.symbol), .declared = type, .span = at(name.span)};
  bool good = builtin != nullptr ? builtin_port(*builtin, varying) : !located || location_port(attributes, varying);
  const auto require = [&](std::string_view given, bool holds, std::string_view needed) {
    const ast::Attribute* found = attribute(attributes, given);
    if (found == nullptr || holds || !good) return;
    error(at(found->name.span), "bad-attribute", "@{} goes only with {}", given, needed);
    good = false;
  };
  require("location", builtin == nullptr, "what is no @builtin");
  require("interpolate", located, "@location");
  require("blend_src", located, "@location");
  require("invariant", builtin != nullptr && varying.port == Port::position, "@builtin(position)");
  varying.by_name = attribute(attributes, "by_name") != nullptr;
  varying.invariant = attribute(attributes, "invariant") != nullptr;
  if (!good || type->is(TypeKind::error)) return Varying{.type = Value().type};
  return builtin != nullptr || located ? std::optional(varying) : std::nullopt;
}

bool Checker::builtin_port(const ast::Attribute& attribute, Varying& varying) {
  static constexpr std::array<std::string_view, 2> depth_modes{"less", "greater"};
#define LIMN_NAME(name) std::string_view(#name),
  static constexpr std::array names{LIMN_PORTS(LIMN_NAME)};
#undef LIMN_NAME
  const auto count = static_cast<size_t>(strict() ? Port::tess_outer : Port::point_size);
  const std::optional<uint32_t> which = attribute_choice(attribute, 0, std::span(names).first(count));
  if (!which) return false;
  varying.port = static_cast<Port>(*which);
  if (attribute.arguments.size() > 1 && varying.port != Port::frag_depth) {
    error(at(attribute.name.span), "bad-attribute", "only frag_depth takes a second word");
  } else {
    attribute_choice(attribute, 1, depth_modes);  // It is a promise, which we may ignore.
  }
  const BuiltinRule rule = rule_of(varying.port);
  if (rule.extension && !require_extension(*rule.extension, at(attribute.name.span))) return false;
  const TypeRef type = varying.type;
  if (rule.width == 0) {
    if (type->is(TypeKind::array) && type->element == ir::f32_type() && type->is_constructible() &&
        type->count <= max_clip_distances) {
      return true;
    }
    error(varying.span, "type-mismatch", "@builtin(clip_distances) is an array of up to {} f32", max_clip_distances);
    return false;
  }
  const TypeRef wanted = ir::vector_type(rule.scalar, rule.width);
  if (type == wanted || type->is(TypeKind::error)) return true;
  error(varying.span, "type-mismatch", "{} is {}, not {}", describe(varying.port), to_string(wanted), to_string(type));
  return false;
}

bool Checker::location_port(ast::List<ast::Attribute> attributes, Varying& varying) {
  static constexpr std::array<std::string_view, 3> interpolations{"perspective", "linear", "flat"};
  static constexpr std::array<std::string_view, 5> samplings{"center", "centroid", "sample", "first", "either"};
  const std::optional<uint32_t> location = attribute_number(*attribute(attributes, "location"), 0, max_location);
  if (!location) return false;
  varying.port = ir::location(*location);
  const TypeRef type = varying.type;
  if (!(type->is_scalar_or_vector() && type->scalar != ScalarKind::boolean) && !is_wide_input(type)) {
    if (!type->is(TypeKind::error)) {
      error(varying.span, "bad-type", "a @location holds a number or a vector of numbers, not {}", to_string(type));
    }
    return false;
  }
  if (const ast::Attribute* given = attribute(attributes, "interpolate")) {
    varying.interpolation = static_cast<ir::Interpolation>(attribute_choice(*given, 0, interpolations).value_or(2));
    const bool flat = varying.interpolation == ir::Interpolation::flat;
    if (!flat && ir::is_integer(type->scalar) && type->is_scalar_or_vector()) {
      error(at(given->name.span), "bad-attribute", "integers can only be flat");
      return false;
    }
    const std::span<const std::string_view> choices =
        flat ? std::span(samplings).last(2) : std::span(samplings).subspan(0, 3);
    varying.sampling = static_cast<ir::Sampling>(attribute_choice(*given, 1, choices).value_or(0) + (flat ? 3 : 0));
  }
  const ast::Attribute* source = attribute(attributes, "blend_src");
  if (source == nullptr) return true;
  if (*location != 0) error(at(source->name.span), "bad-attribute", "@blend_src goes only with @location(0)");
  varying.blended = true;
  if (attribute_number(*source, 0, 1) == 1U) varying.port = Port::second_color;
  return require_extension(Extension::dual_source_blending, at(source->name.span));
}

void Checker::check_member_ports(std::span<const std::optional<Varying>> ports) {
  std::vector<Varying> located;
  for (const std::optional<Varying>& each : ports) {
    if (each && each->type->is(TypeKind::error)) return;
    if (!each || each->port < Port::second_color) continue;
    if (std::ranges::count(located, each->port, &Varying::port) != 0) {
      error(each->span, "redeclared", "{} is given twice", describe(each->port));
    }
    located.push_back(*each);
  }
  const auto blended = std::ranges::count_if(located, &Varying::blended);
  if (blended != 0 && (blended != 2 || located.size() != 2 || located[0].type != located[1].type)) {
    error(located[0].span, "bad-attribute", "with @blend_src, a struct has just two locations, of one type");
  }
}

/// Whether only a vertex buffer can supply it, as plainer numbers.
bool Checker::is_wide_input(TypeRef type) const {
  if (type->is_scalar_or_vector()) return type->scalar == ScalarKind::f64;
  const auto declared = type_entities_.find(type);
  return declared != type_entities_.end() && attribute(*declared->second->decl, "numeric") != nullptr;
}

bool Checker::add_port(ir::Entry& entry, Varying varying, bool is_input) {
  if (varying.type->is(TypeKind::error)) return false;
  const auto refuse = [&](std::string_view id, std::string_view why) {
    error(varying.span, id, "{} {}", describe(varying.port), why);
    diagnostics_.note(entry.span, "in this entry point");
    return false;
  };
  const ShaderStage stage = entry.stage;
  const bool located = varying.port >= Port::second_color;
  const bool is_color = stage == ShaderStage::fragment && !is_input;
  bool belongs = stage != ShaderStage::compute && (is_color || !varying.blended);
  if (!located) {
    const BuiltinRule rule = rule_of(varying.port);
    const bool of_vertices = varying.port == Port::position && is_input && stage != ShaderStage::fragment;
    belongs = ((is_input ? rule.inputs : rule.outputs) & stage_bit(stage)) != 0 && varying.per_vertex == of_vertices;
  } else if (is_input && !varying.per_vertex) {
    belongs &= stage != ShaderStage::tess_control && stage != ShaderStage::geometry;
  }
  if (!belongs) {
    return refuse("wrong-stage",
                  fmt::format("cannot be such an {} of a {} stage", is_input ? "input" : "output", name_of(stage)));
  }
  std::vector<Varying>& ports = is_input ? entry.inputs : entry.outputs;
  if (std::ranges::count(ports, varying.port, &Varying::port) != 0) return refuse("redeclared", "is given twice");
  if (is_wide_input(varying.type))
    return refuse("bad-type", fmt::format("can be {} only as an input of a vertex stage", to_string(varying.type)));
  const bool between_stages = located && !is_color && !(stage == ShaderStage::vertex && is_input);
  if (between_stages && ir::is_integer(varying.type->scalar) && varying.interpolation != ir::Interpolation::flat) {
    return refuse("bad-attribute", "holds integers, so it needs @interpolate(flat)");
  }
  if (varying.type->scalar == ScalarKind::f16) varying.type = ir::vector_type(ScalarKind::f32, varying.type->count);
  ports.push_back(varying);
  return true;
}

}  // namespace limn::front
