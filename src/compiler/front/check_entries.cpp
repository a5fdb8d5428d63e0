// An entry point is an ordinary function. Its stage is another, made here, which reads the ports, calls it and writes
// the ports.

#include <fmt/format.h>

#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

using ir::Entry;
using ir::Op;
using ir::Port;
using ir::to_string;
using ir::Varying;

// What Vulkan guarantees.
constexpr uint32_t max_patch_size = 32;
constexpr uint32_t max_emitted_vertices = 256;

bool takes_vertices(ShaderStage stage) { return stage >= ShaderStage::tess_control; }

bool has_port(std::span<const Varying> ports, Port port) {
  return std::ranges::count(ports, port, &Varying::port) != 0;
}

}  // namespace

void Checker::entry_point(Entity& entity) {
  if (entity.entry) return;
  const ast::Decl& decl = *entity.decl;
  Instance& instance = *entity.instances;
  const Locals scope(*this, entity.module, {});
  const std::string_view name = text(decl.name.symbol);
  Entry entry{*entity.stage, new_function(name), name, at(decl.name.span), full_name(entity)};
  entry.standard = entity.module->standard();
  require_own_name(entity, "an entry point");
  Body body{{module_, module_.functions[entry.function]}};
  const Override own_body(body_, &body);
  stage_settings(decl, entry);
  std::vector<Value> arguments;
  arguments.reserve(decl.fields.size());
  for (size_t i = 0; i < decl.fields.size(); ++i) {
    arguments.push_back(entry_input(entry, decl.fields[i], instance.parameters[i]));
  }
  if (takes_vertices(entry.stage) && entry.vertices_in == 0) {
    error(entry.span, "bad-type", "a {} stage takes its vertices as an array of structs", name_of(entry.stage));
  }
  if (entry.stage == ShaderStage::tess_control) pass_control_points(entry);
  const std::span<ValueId> ids = emit_all(arguments);
  const ValueId result = build(entry.span).emit(Op::call, instance.result, ids, function_of(instance));
  entry_output(entry, decl, computed(result, decl.type != nullptr ? at(decl.type->span) : entry.span));
  entity.entry = static_cast<uint32_t>(module_.entries.size());
  module_.entries.push_back(std::move(entry));
}

void Checker::stage_settings(const ast::Decl& decl, Entry& entry) {
  static constexpr std::array<std::string_view, 3> domains{"triangles", "quads", "isolines"};
  static constexpr std::array<std::string_view, 3> spacings{"equal", "fractional_even", "fractional_odd"};
  static constexpr std::array<std::string_view, 3> shapes{"triangle_strip", "line_strip", "point_list"};
  static constexpr std::array topologies{Topology::triangle_strip, Topology::line_strip, Topology::point_list};
  const ast::Attribute& marker = *attribute(decl, name_of(entry.stage));
  if (entry.stage == ShaderStage::tess_eval) {
    entry.domain = static_cast<ir::PatchDomain>(attribute_choice(marker, 0, domains).value_or(0));
    entry.spacing = static_cast<ir::PatchSpacing>(attribute_choice(marker, 1, spacings).value_or(0));
  }
  if (entry.stage == ShaderStage::geometry)
    entry.topology = topologies[attribute_choice(marker, 0, shapes).value_or(0)];
  const ast::Attribute* size = attribute(decl, "workgroup_size");
  TypeRef common = ir::scalar_type(ScalarKind::abstract_int);
  for (size_t i = 0; size != nullptr && i < std::min<size_t>(size->arguments.size(), 3); ++i) {
    const ast::Expr& expr = *size->arguments[i].value;
    const Value given = override_value(expr);
    const std::optional<uint32_t> count = override_count(expr, given);
    if (!count) return;
    entry.workgroup[i] = *count;
    common = common_type(common, given.type);
    if (common != nullptr) continue;
    error(given.span, "type-mismatch", "the sizes of a workgroup are all i32 or all u32");
    return;
  }
}

/// Empty after an error.
std::span<const std::optional<Varying>> Checker::ports_of(TypeRef type, Span span) {
  if (type->is(TypeKind::error)) return {};
  const auto declared = type_entities_.find(type);
  if (!type->is(TypeKind::structure) || declared == type_entities_.end() || is_wide_input(type)) {
    error(span, "bad-attribute", "this needs a @location or a @builtin");
    return {};
  }
  const std::span<const std::optional<Varying>> ports = declared->second->ports;
  const auto bare = static_cast<size_t>(std::ranges::find_if(ports, std::logical_not()) - ports.begin());
  if (bare == type->count) return ports;
  error(span, "bad-attribute", "the member '{}' of {} needs a @location or a @builtin", type->members[bare].name,
        type->name);
  return {};
}

Value Checker::entry_input(Entry& entry, const ast::Field& parameter, TypeRef type) {
  const Span span = at(parameter.name.span);
  if (const std::optional<Varying> port = port_of(parameter.attributes, type, parameter.name)) {
    return read_port(entry, *port, std::nullopt);
  }
  if (!type->is(TypeKind::array) || !takes_vertices(entry.stage)) return read_struct(entry, type, std::nullopt, span);
  const uint32_t most = entry.stage == ShaderStage::geometry ? 3 : max_patch_size;
  if (std::exchange(entry.vertices_in, type->count) != 0 || type->count > most) {
    return error(span, "bad-type", "a {} stage takes one array, of up to {} vertices", name_of(entry.stage), most);
  }
  std::vector<Value> vertices;
  for (uint32_t i = 0; i < type->count; ++i) {
    vertices.push_back(read_struct(entry, type->element, i, span));
    if (vertices.back().failed()) return {};
  }
  return assemble(type, vertices, span);
}

Value Checker::read_struct(Entry& entry, TypeRef type, std::optional<uint32_t> vertex, Span span) {
  std::vector<Value> members;
  for (const std::optional<Varying>& port : ports_of(type, span)) members.push_back(read_port(entry, *port, vertex));
  return members.empty() ? Value() : assemble(type, members, span);
}

Value Checker::read_port(Entry& entry, Varying varying, std::optional<uint32_t> vertex) {
  const Span span = varying.span;
  if (entry.stage == ShaderStage::vertex && is_wide_input(varying.type)) return read_wide_input(entry, varying);
  varying.per_vertex = vertex.has_value();
  if (vertex.value_or(0) == 0 && !add_port(entry, varying, true)) return {};
  if (varying.port == Port::global_invocation_index || varying.port == Port::workgroup_index) {
    entry.inputs.pop_back();
    return computed(linear_index(entry, varying.port, span), span);
  }
  const TypeRef carried = std::ranges::find(entry.inputs, varying.port, &Varying::port)->type;
  ir::Builder& b = build(span);
  const ValueId id =
      vertex ? b.emit(Op::input, carried, {b.number(ir::u32_type(), *vertex)}, static_cast<uint32_t>(varying.port))
             : b.input(varying.port, carried);
  return cast(computed(id, span), varying.type->scalar, span);
}

/// Making a shader adds the ports that this reads.
ValueId Checker::linear_index(const Entry& entry, Port port, Span span) {
  ir::Builder& b = build(span);
  const bool of_groups = port == Port::workgroup_index;
  const TypeRef triple = ir::vector_type(ScalarKind::u32, 3);
  const ValueId id = b.input(of_groups ? Port::workgroup_id : Port::global_invocation_id, triple);
  const ValueId groups = b.input(Port::num_workgroups, triple);
  ValueId index = b.part(id, 2);
  for (const uint32_t axis : {1U, 0U}) {
    const ValueId each = b.number(ir::u32_type(), of_groups ? 1 : entry.workgroup[axis]);
    const ValueId length = b.scalar(ScalarOp::multiply, {b.part(groups, axis), each});
    index = b.scalar(ScalarOp::add, {b.scalar(ScalarOp::multiply, {index, length}), b.part(id, axis)});
  }
  return index;
}

/// Fetches the words of an f64, a `complex` or a `pair`, from two locations if one cannot hold them.
Value Checker::read_wide_input(Entry& entry, const Varying& varying) {
  const TypeRef type = varying.type;
  const Span span = varying.span;
  const ScalarKind fetched = type->is(TypeKind::structure) ? ScalarKind::f32 : ScalarKind::u32;
  std::vector<Value> words;
  for (uint32_t slot = 0; words.size() < type->words; ++slot) {
    const uint32_t width = std::min(type->words - static_cast<uint32_t>(words.size()), 4U);
    Varying piece = varying;
    piece.port = ir::location(location_of(varying.port) + slot);
    piece.type = ir::vector_type(fetched, width);
    if (slot > 0) piece.declared = nullptr;
    const Value read = read_port(entry, piece, std::nullopt);
    if (read.failed()) return read;
    for (uint32_t i = 0; i < width; ++i) words.push_back(part(read, i, span));
  }
  const auto joined = [&](size_t first, uint32_t width) {
    return width == 1 ? words[first]
                      : assemble(ir::vector_type(fetched, width), std::span(words).subspan(first, width), span);
  };
  const uint32_t each = type->words / type->count;
  std::vector<Value> parts;
  for (uint32_t i = 0; i < type->count; ++i) {
    const Value piece = joined(i * each, each);
    parts.push_back(type->is(TypeKind::structure) ? piece : bitcast(type->element, piece, span));
  }
  return type->is(TypeKind::scalar) ? parts[0] : assemble(type, parts, span);
}

/// Each invocation of a control stage hands on one point, and all work out the same levels.
void Checker::pass_control_points(Entry& entry) {
  ir::Builder& b = build(entry.span);
  const ValueId point = b.input(Port::control_point, ir::u32_type());
  for (const Varying& each : entry.inputs) {
    if (!each.per_vertex) continue;
    const auto port = static_cast<uint32_t>(each.port);
    b.statement(Op::output, {b.emit(Op::input, each.type, {point}, port), point}, port);
    entry.outputs.push_back(each);
  }
}

void Checker::entry_output(Entry& entry, const ast::Decl& decl, const Value& result) {
  if (result.failed()) return;
  const bool reported = diagnostics_.failed();
  if (entry.stage == ShaderStage::geometry) {
    emit_vertices(entry, result);
  } else if (decl.type != nullptr) {
    const std::optional<Varying> port =
        port_of(decl.result_attributes, result.type, {decl.name.symbol, decl.type->span});
    port ? write_port(entry, *port, result) : write_struct(entry, result);
  }
  if (diagnostics_.failed() && !reported) return;
  // Ahead of a tessellation or geometry stage, a vertex needs no position. Linking finds whether it is.
  const bool may_wait = entry.stage == ShaderStage::vertex && !strict() && result.type->is(TypeKind::structure);
  const Port needed = entry.stage == ShaderStage::tess_control ? Port::tess_outer : Port::position;
  if (entry.stage != ShaderStage::fragment && entry.stage != ShaderStage::compute && !may_wait &&
      !has_port(entry.outputs, needed)) {
    error(entry.span, "missing-output", "a {} stage must return @builtin({})", name_of(entry.stage), to_string(needed));
  }
}

void Checker::write_struct(Entry& entry, const Value& value) {
  const std::span<const std::optional<Varying>> ports = ports_of(value.type, value.span);
  for (uint32_t i = 0; i < ports.size(); ++i) write_port(entry, *ports[i], part(value, i, value.span));
}

void Checker::write_port(Entry& entry, const Varying& varying, Value value) {
  const Span span = varying.span;
  if (!add_port(entry, varying, false)) return;
  if (varying.port == Port::cut) return entry.outputs.pop_back();
  TypeRef& carried = entry.outputs.back().type;
  if (varying.port == Port::tess_outer || varying.port == Port::tess_inner) {
    std::vector<Value> levels(value.type->count);
    for (uint32_t i = 0; i < levels.size(); ++i) levels[i] = part(value, i, span);
    value = array_literal(levels, span);
    carried = value.type;
  }
  if (varying.port == Port::frag_depth) value = call_standard("math", "saturate", {value}, span);
  const ValueId id = emit(cast(value, carried->scalar, span));
  build(span).output(varying.port, id);
}

void Checker::emit_vertices(Entry& entry, const Value& vertices) {
  const Span span = vertices.span;
  if (!vertices.type->is(TypeKind::array) || vertices.type->count > max_emitted_vertices) {
    error(span, "bad-type", "a geometry stage returns an array of up to {} vertices", max_emitted_vertices);
    return;
  }
  entry.vertices_out = vertices.type->count;
  const std::span<const std::optional<Varying>> ports = ports_of(vertices.type->element, span);
  const auto cut = std::ranges::find(ports, Port::cut, [](const std::optional<Varying>& each) { return each->port; });
  ir::Builder& b = build(span);
  const ValueId all = b.variable(vertices.id);
  const auto count = [&] { return b.number(ir::u32_type(), entry.vertices_out); };
  b.count(b.number(ir::u32_type(), 0), count, [&](ValueId index) {
    const ValueId vertex = b.load(b.element_pointer(all, index));
    if (cut != ports.end()) {
      b.statement(Op::if_block, {b.part(vertex, cut - ports.begin())});
      b.native(ir::Native::end_strip, ir::none_type());
      b.statement(Op::continue_loop);
      b.statement(Op::end);
    }
    write_struct(entry, computed(vertex, span));
    b.native(ir::Native::emit_vertex, ir::none_type());
  });
}

/// Whether the stages fit each other is for linking to find, so that each can be edited alone.
Value Checker::program(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  allow_attributes(decl.attributes, "");
  ir::NamedProgram named{text(decl.name.symbol), at(decl.name.span), full_name(entity), entity.module->standard()};
  bool failed = false;
  for (const ast::Field& field : decl.fields) {
    allow_attributes(field.attributes, "");
    if (!enabled(field.attributes)) continue;
    if (field.type == nullptr || field.value != nullptr) {
      return error(at(field.name.span), "syntax", "a program lists its stages as in 'vertex: name'");
    }
    const Span span = at(field.type->span);
    const Meaning meaning = resolve_name(field.type->as<ast::Name>());
    Entity* stage = meaning.entity;
    if (meaning.failed || (stage != nullptr && !resolve(*stage, span))) {
      failed = true;
    } else if (stage == nullptr || !stage->stage || stage->instances == nullptr) {
      failed = error(span, "not-an-entry-point", "this is no function with a stage such as @vertex").failed();
    } else if (name_of(*stage->stage) != text(field.name.symbol)) {
      failed = error(at(field.name.span), "wrong-stage", "'{}' is a {} stage", text(stage->decl->name.symbol),
                     name_of(*stage->stage))
                   .failed();
    } else {
      entry_point(*stage);
      named.entries.push_back(*stage->entry);
    }
  }
  if (failed) return {};
  module_.programs.push_back(std::move(named));
  return {.type = ir::none_type()};
}

}  // namespace limn::front
