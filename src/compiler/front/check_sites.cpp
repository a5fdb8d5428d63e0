#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::Port;
using ir::to_string;

namespace {

constexpr uint32_t max_targets = 8;
constexpr uint32_t max_varyings = 16;
constexpr std::array<std::string_view, 5> attribute_names{"position", "normal", "tangent", "uv", "color"};

TypeRef floats(uint32_t width) { return ir::vector_type(ScalarKind::f32, width); }

}  // namespace

bool Checker::may_start_site(Span span) {
  if (body_->site != nullptr) error(span, "host-only", "a site cannot be inside GPU code");
  return body_->site == nullptr;
}

void Checker::finish_site(SiteState& state) {
  const Span span = state.site.span;
  module_.sites.push_back(std::move(state.site));
  build(span).emit(Op::site, ir::none_type(), state.operands, static_cast<uint32_t>(module_.sites.size() - 1));
}

void Checker::site(const ast::Site& node) {
  const Span span = at(node.span);
  if (!may_start_site(span)) return;
  SiteState state{{node.site, span}, body_, static_cast<uint32_t>(locals_.size())};
  site_arguments(node, state);
  state.site.vertex = stage(node.vertex, ShaderStage::vertex, state);
  state.site.fragment = stage(node.fragment, ShaderStage::fragment, state);
  // That is the same as blending, unless the target holds a NaN, which blending would keep for ever.
  if (state.opaque && !state.site.draw.blend) state.site.draw.blend = Blend::replace;
  finish_site(state);
}

void Checker::site_arguments(const ast::Site& node, SiteState& state) {
  const Span span = state.site.span;
  const bool is_draw = node.site == SiteKind::draw;
  DrawState& draw = state.site.draw;
  const ast::Expr* geometry = nullptr;
  const ast::Expr* instances = nullptr;
  std::vector<ValueId> targets;
  std::vector<Symbol> given;
  for (const ast::Argument& argument : node.arguments) {
    const std::string_view label = text(argument.label.symbol);
    const Span where = at(argument.label ? argument.label.span : argument.value->span);
    if (std::ranges::count(given, argument.label.symbol) != 0 || (label.empty() && !given.empty())) {
      error(where, "unknown-argument", "each option is given once, by name");
    } else if (is_draw ? label == "into" : label.empty()) {
      targets = site_targets(argument.value, span);
    } else if (is_draw && (label.empty() || label == "vertices")) {
      if (geometry) error(where, "unknown-argument", "a draw takes a mesh or 'vertices:', not both");
      draw.uses_mesh = label.empty();
      geometry = argument.value;
    } else if (is_draw && label == "instances") {
      instances = argument.value;
    } else if ((!is_draw && label != "blend") || !site_option(argument.label.symbol, *argument.value, draw)) {
      error(where, "unknown-argument", "there is no option '{}'; {}", label,
            is_draw ? "there are vertices, instances, into, topology, blend, cull, depth, compare and samples"
                    : "there is only blend");
    }
    given.push_back(argument.label.symbol);
  }
  if (is_draw && !geometry) error(span, "argument-count", "a draw needs a mesh or 'vertices:'");
  if (draw.compare && draw.depth == DepthConvention::none) {
    error(span, "no-depth", "'compare:' needs a depth buffer; add 'depth: .standard' or 'depth: .reversed'");
  }
  if (targets.empty()) targets = site_targets(nullptr, span);
  if (targets.size() > (node.site == SiteKind::feedback ? 1 : max_targets)) {
    error(span, "too-large", "a site has at most {} targets, and 'feedback' has one", max_targets);
  }
  draw.targets = static_cast<uint32_t>(targets.size());
  const ValueId mesh = draw.uses_mesh ? emit(value(*geometry, ir::simple_type(TypeKind::mesh))) : 0;
  const auto count = [&](const ast::Expr* expr, int64_t otherwise) {
    return expr != nullptr ? value(*expr, ir::i32_type()) : integer(ir::i32_type(), otherwise, span);
  };
  const Counts bounds = counts(
      [&] {
        return std::array{!draw.uses_mesh          ? count(geometry, 3)
                          : body_->site != nullptr ? capture(mesh, {"mesh", UniformOrigin::domain}, span)
                                                   : computed(mesh, span),
                          count(instances, 1)};
      },
      "count_draw", span);
  draw.gpu_counts = bounds.on_gpu.has_value();
  if (bounds.on_gpu) {
    state.operands = {draw.uses_mesh ? mesh : emit(count(nullptr, 0)), *bounds.on_gpu};
  } else {
    state.operands = {emit(bounds.values[0]), emit(bounds.values[1])};
  }
  state.operands.insert(state.operands.end(), targets.begin(), targets.end());
}

/// The options that are part of the pipeline, and so must be constant.
bool Checker::site_option(Symbol label, const ast::Expr& expr, DrawState& draw) {
  const auto read = [&]<class Enum>(std::string_view type, Enum) {
    const Value chosen = convert(constant_value(expr), host_enum(type));
    return static_cast<Enum>(chosen.failed() ? 1 : chosen.scalars->integer);
  };
  const std::string_view name = text(label);
  if (name == "blend") {
    draw.blend = read("Blend", Blend());
  } else if (name == "compare") {
    draw.compare = read("Compare", Compare());
  } else if (name == "cull") {
    draw.cull = read("Cull", Cull());
  } else if (name == "depth") {
    draw.depth = read("Depth", DepthConvention());
  } else if (name == "topology") {
    draw.topology = read("Topology", Topology());
  } else if (name == "samples") {
    const Value count = convert(constant_value(expr), ir::i32_type());
    draw.samples = count.failed() ? 1 : count.scalars->integer;
    if (draw.samples != 1 && draw.samples != 4) error(count.span, "bad-argument", "'samples:' is 1 or 4");
  } else {
    return false;
  }
  return true;
}

/// A texture or an array of them. With no expression, the canvas.
std::vector<ValueId> Checker::site_targets(const ast::Expr* expr, Span span) {
  const TypeRef texture = ir::simple_type(TypeKind::texture);
  if (expr == nullptr) {
    Entity& canvas = *standard("texture", "canvas");
    resolve(canvas, span);
    ir::Builder& b = build(span);
    return {b.load(b.emit(Op::global, b.pointer_to(texture), {}, canvas.value.id))};
  }
  Value given = value(*expr);
  if (given.type->is_layered()) {
    given = error(given.span, "type-mismatch", "only a Texture can be drawn into; write this {} in a 'parallel for'",
                  to_string(given.type));
  }
  if (!given.type->is(TypeKind::array) || given.type->element != texture) return {emit(convert(given, texture))};
  std::vector<ValueId> targets(std::min(given.type->count, max_targets + 1));
  for (uint32_t i = 0; i < targets.size(); ++i) targets[i] = emit(part(given, i, given.span));
  return targets;
}

ir::FunctionId Checker::stage(const ast::Stage& node, ShaderStage stage, SiteState& state) {
  const Span span = state.site.span;
  const bool is_vertex = stage == ShaderStage::vertex;
  const ir::FunctionId id = new_function(is_vertex ? "vertex" : "fragment");
  Body body{{module_, module_.functions[id]}, &state, stage};
  const Override own_body(body_, &body);
  if (node.body == nullptr) {
    stage_return(call_standard("site", "fullscreen", {*vertex_field("index", span)}, span));
    return id;
  }
  const Locals scope(*this);
  declare(node.input, {.type = ir::none_type(), .form = Value::Form::record});
  if ((statements(node.body->statements) & exits_next) != 0) {
    error(at(node.input.span), "missing-return", "this block can reach its end without returning {}",
          is_vertex ? "a position" : "a colour");
  }
  return id;
}

/// Hands a value of the host function to the site.
Value Checker::capture(ValueId host_value, ir::Capture description, Span span) {
  SiteState& state = *body_->site;
  const auto found = std::find(state.operands.begin() + state.site.first_capture(), state.operands.end(), host_value);
  const auto position = static_cast<uint32_t>(found - state.operands.begin());
  if (found == state.operands.end()) {
    state.operands.push_back(host_value);
    state.site.captures.push_back(description);
  }
  return computed(build(span).emit(Op::capture, state.host->build.type_of(host_value), {}, position), span);
}

/// Gives nothing if the stage's input has no such field.
std::optional<Value> Checker::stage_field(std::string_view name, Span span) {
  if (body_->stage == ShaderStage::vertex) return vertex_field(name, span);
  if (body_->stage == ShaderStage::compute) return item_field(name, span);
  const SiteState& state = *body_->site;
  for (uint32_t i = 0; i < state.varyings.size(); ++i) {
    if (text(state.varyings[i]) == name)
      return computed(build(span).input(ir::location(i), state.site.varyings[i]), span);
  }
  return pixel_field(name, span);
}

std::optional<Value> Checker::vertex_field(std::string_view name, Span span) {
  const auto index = [&](Port port) {
    return cast(computed(build(span).input(port, ir::u32_type()), span), ScalarKind::i32, span);
  };
  if (name == "index") return index(Port::vertex_index);
  if (name == "instance") return index(Port::instance_index);
  const auto which = static_cast<uint32_t>(std::ranges::find(attribute_names, name) - attribute_names.begin());
  if (which == attribute_names.size()) return std::nullopt;
  if (!body_->site->site.draw.uses_mesh) {
    return error(span, "unknown-member", "a draw with no mesh has only 'index' and 'instance'");
  }
  return computed(build(span).input(ir::location(which), floats(byte_size(mesh_attribute_formats[which]) / 4)), span);
}

std::optional<Value> Checker::pixel_field(std::string_view name, Span span) {
  ir::Builder& b = build(span);
  if (name == "front_facing") return computed(b.input(Port::front_facing, ir::bool_type()), span);
  if (name == "depth") return computed(b.part(b.input(Port::position, floats(4)), 2), span);
  if (name != "pos" && name != "xy" && name != "uv") return std::nullopt;
  const Value centre = swizzle(computed(b.input(Port::position, floats(4)), span), std::array{0U, 1U}, span);
  if (name != "uv") return name == "pos" ? centre : cast(centre, ScalarKind::i32, span);

  SiteState& state = *body_->site;
  if (!state.target_size) {
    const Override on_host(body_, state.host);
    const Value target = computed(state.operands[SiteArguments::first_target], state.site.span);
    state.target_size =
        emit(cast(call_standard("texture", "size", {target}, target.span), ScalarKind::f32, target.span));
  }
  return combine(Tok::slash, centre, capture(*state.target_size, {"target_size", UniformOrigin::domain}, span), span);
}

/// The stage's input as a whole: a `Vertex`, a `Voxel` or a `Pixel`.
Value Checker::stage_record(const Value& record) {
  const bool is_vertex = body_->stage == ShaderStage::vertex;
  Entity& entity = is_vertex                           ? *standard("mesh", "Vertex")
                   : body_->site->site.compute.layered ? *standard("layered", "Voxel")
                                                       : *standard("site", "Pixel");
  resolve(entity, record.span);
  std::vector<Value> fields;
  for (const ir::Member& each : entity.value.type->members) {
    const bool in_fragment = body_->stage == ShaderStage::fragment;  // Where an `out` may hide the field.
    fields.push_back(*(in_fragment ? pixel_field(each.name, record.span) : stage_field(each.name, record.span)));
  }
  return assemble(entity.value.type, fields, record.span);
}

void Checker::stage_output(ast::Identifier name, const Value& value) {
  const Span span = at(name.span);
  SiteState* state = body_->site;
  if (state == nullptr || body_->stage == ShaderStage::compute ||
      (body_->stage == ShaderStage::fragment && text(name.symbol) != "depth")) {
    error(span, "wrong-stage", "'out' belongs in a vertex stage; a fragment stage has only 'out depth'");
  } else if (body_->stage == ShaderStage::fragment) {
    if (state->site.draw.depth == DepthConvention::none) {
      error(span, "no-depth", "there is no depth to write; give a draw 'depth: .standard' or 'depth: .reversed'");
    }
    state->site.draw.writes_depth = true;
    build(span).output(Port::frag_depth,
                       emit(call_standard("math", "saturate", {convert(value, ir::f32_type())}, span)));
  } else {
    const auto slot = static_cast<uint32_t>(std::ranges::find(state->varyings, name.symbol) - state->varyings.begin());
    if (slot == state->varyings.size()) {
      state->varyings.push_back(name.symbol);
      state->site.varyings.push_back(value.type);
    }
    if (value.failed()) return;
    if (!value.type->is_scalar_or_vector() || value.type->scalar == ScalarKind::boolean) {
      error(span, "bad-type", "an 'out' is a number or a vector of numbers, not {}", to_string(value.type));
    }
    if (slot >= max_varyings) error(span, "too-large", "a vertex stage has at most {} outputs", max_varyings);
    build(span).output(ir::location(slot), emit(convert(value, state->site.varyings[slot])));
  }
}

Value Checker::finish_color(Value color, uint32_t target) {
  const Span span = color.span;
  if (color.type->is(TypeKind::vector) && color.type->count == 3) {
    color = assemble(floats(4), std::array{color, integer(ir::scalar_type(ScalarKind::abstract_int), 1, span)}, span);
  }
  color = convert(color, floats(4));
  if (color.failed()) return color;
  SiteState& state = *body_->site;
  const ir::Function& stage = body_->build.function();
  const ir::Instruction* last = &stage.code[color.id = emit(color)];
  if (last->op == Op::construct) last = &stage.code[stage.operands_of(*last).back()];
  state.opaque &=
      last->op == Op::constant && module_.constants[last->immediate].scalars[last->type->count - 1].real == 1;

  const ir::Function& host = state.host->build.function();
  const ir::Instruction* origin = &host.code[state.operands[SiteArguments::first_target + target]];
  if (origin->op == Op::load) origin = &host.code[host.operands_of(*origin)[0]];
  const bool onto_canvas =
      origin->op == Op::global && module_.globals[origin->immediate].name == "std::texture::canvas";
  state.site.onto_canvas |= onto_canvas;
  return onto_canvas ? call_standard("site", "finite", {computed(color.id, span)}, span) : computed(color.id, span);
}

void Checker::stage_return(const Value& value) {
  const Span span = value.span;
  const auto output = [&](Port port, const Value& given) {
    const ValueId id =
        emit(port == Port::position ? convert(given, floats(4)) : finish_color(given, location_of(port)));
    build(span).output(port, id);
  };
  const uint32_t targets = body_->site->site.draw.targets;
  const bool several = value.type->is(TypeKind::array) || value.type->is(TypeKind::structure);
  if (body_->stage == ShaderStage::vertex) {
    output(Port::position, value);
  } else if (several && value.type->count == targets) {
    for (uint32_t i = 0; i < targets; ++i) output(ir::location(i), part(value, i, span));
  } else if (targets == 1) {
    output(ir::location(0), value);
  } else if (!value.failed()) {
    error(span, "type-mismatch", "this site has {} targets, so it returns an array or a struct of as many colours",
          targets);
  }
}

}  // namespace limn::front
