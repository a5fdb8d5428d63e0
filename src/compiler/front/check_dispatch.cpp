// `dispatch` is a site whose code is a `@compute` function. Each named argument goes to a parameter of that function,
// or to one of WGSL's variables that its module can name.

#include "compiler/front/checker.hpp"
#include "compiler/passes/element_layout.hpp"

namespace limn::front {
namespace {

using ir::Op;
using ir::to_string;

/// Whether storage of this type may be a buffer of these elements. A buffer of single numbers can also be any struct.
bool holds(TypeRef storage, TypeRef element) {
  if (storage->is(TypeKind::structure) && storage->count == 1 && storage != element)
    return holds(storage->part(0), element);
  const TypeRef item = storage->is(TypeKind::array) && storage != element ? storage->element : storage;
  if (item->is(TypeKind::atomic)) return item->element == element;
  return item == element || (item->is(TypeKind::structure) && element->is(TypeKind::scalar) && element->size == 4);
}

}  // namespace

Value Checker::dispatch(const ast::Call& node) {
  const Span span = at(node.span);
  if (!may_start_site(span)) return {};
  if (node.arguments.empty()) return error(span, "argument-count", "this is written 'dispatch(entry, groups: ...)'");
  Entity* entity = dispatched(*node.arguments[0].value);
  std::vector<ast::Argument> named(node.arguments.begin() + 1, node.arguments.end());
  const auto counted =
      std::ranges::find(named, "groups", [&](const ast::Argument& each) { return text(each.label.symbol); });
  if (counted == named.end())
    return error(span, "argument-count", "'dispatch' needs 'groups:', the number of workgroups");
  const ast::Expr& count = *counted->value;
  named.erase(counted);
  const Counts groups = counts(
      [&] {
        return std::array{call_standard("counts", "groups", {value(count)}, at(count.span)),
                          integer(ir::i32_type(), 0, span)};
      },
      "count_groups", span);
  const std::span<const Argument> given = arguments(named, nullptr);
  if (entity == nullptr || std::ranges::any_of(given, &Value::failed, &Argument::value)) return {};

  const ast::List<ast::Field> fields = entity->decl->fields;
  const std::span<const Argument*> slots = arena_.make_array<const Argument*>(fields.size());
  SiteState state{{SiteKind::compute, at(node.callee->span)}, body_, static_cast<uint32_t>(locals_.size())};
  state.site.compute.domain = ComputeDomain::groups;
  state.operands.resize(SiteArguments::domain_words);
  for (const Argument& each : given) {
    const auto field = std::ranges::find(fields, each.label, [](const ast::Field& one) { return one.name.symbol; });
    if (each.label == Symbol::none || text(each.label) == "groups" ||
        std::ranges::count(given, each.label, &Argument::label) > 1) {
      return error(each.value.span, "unknown-argument", "each argument after the entry point is given once, by name");
    }
    if (field != fields.end()) {
      slots[field - fields.begin()] = &each;
    } else {
      bind_variable(*entity, each, state);
    }
  }
  state.site.compute.gpu_counts = groups.on_gpu.has_value();
  if (!groups.on_gpu && groups.values[0].failed()) return {};
  for (uint32_t i = 0; i < SiteArguments::domain_words; ++i)
    state.operands[i] = emit(groups.on_gpu ? integer(ir::i32_type(), 0, span) : part(groups.values[0], i, span));
  if (groups.on_gpu) state.operands[SiteArguments::gpu_counts] = *groups.on_gpu;

  Instance* instance = entity->instances;
  if (!entity->decl->type_parameters.empty()) {
    const auto templates = template_arguments(node.arguments[0].value->as<ast::Name>());
    if (!templates) return {};
    const bool fits = templates->size() <= entity->decl->type_parameters.size();
    const auto bound = fits ? deduce(*entity, {{}, span, given, *templates}, slots) : std::nullopt;
    if (!bound) return error(span, "no-overload", "these arguments do not give the entry point its type parameters");
    instance = instantiate(*entity, *bound, user_span(span));
  }
  dispatch_stage(*instance, slots, state);
  finish_site(state);
  return {.type = ir::none_type(), .span = span};
}

Entity* Checker::dispatched(const ast::Expr& expr) {
  const auto* name = expr.as_if<ast::Name>();
  const Meaning meaning = name != nullptr && find_local(name->symbol) == nullptr ? resolve_name(*name) : Meaning();
  if (meaning.failed || (meaning.entity != nullptr && !resolve(*meaning.entity, at(expr.span)))) return nullptr;
  if (meaning.entity != nullptr && meaning.entity->stage == ShaderStage::compute) return meaning.entity;
  error(at(expr.span), "not-a-function", "'dispatch' starts with the name of a @compute function");
  return nullptr;
}

bool Checker::is_port(const ast::Field& parameter, TypeRef type) const {
  const auto declared = type_entities_.find(type);
  return !parameter.attributes.empty() || (declared != type_entities_.end() && !declared->second->ports.empty());
}

/// Such an entry point is only for `dispatch`.
bool Checker::takes_arguments(const Instance& instance) const {
  const Entity& entity = *instance.entity;
  if (entity.stage != ShaderStage::compute || entity.module->file->strict) return false;
  for (size_t i = 0; i < instance.parameters.size(); ++i) {
    if (!is_port(entity.decl->fields[i], instance.parameters[i])) return true;
  }
  return false;
}

void Checker::bind_variable(Entity& entry, const Argument& argument, SiteState& state) {
  const Span span = argument.value.span;
  Meaning meaning;
  {
    const Locals scope(*this, entry.module, {});
    meaning = find_global(argument.label);
  }
  if (meaning.failed || (meaning.entity != nullptr && !resolve(*meaning.entity, span))) return;
  const bool is_variable = meaning.entity != nullptr && meaning.entity->value.form == Value::Form::place;
  if (!is_variable || !module_.globals[meaning.entity->value.id].gpu.is_bound()) {
    error(span, "unknown-argument", "'{}' has no parameter '{}', and its module has no such variable with a binding",
          text(entry.decl->name.symbol), text(argument.label));
    return;
  }
  const uint32_t global = meaning.entity->value.id;
  const Value given = fit_variable(module_.globals[global], argument.value);
  state.site.bound.push_back({global, static_cast<uint32_t>(state.operands.size()), given.type});
  state.operands.push_back(emit(given));
  state.site.captures.push_back({text(argument.label), UniformOrigin::captured});
}

Value Checker::fit_variable(const ir::Global& global, const Value& given) {
  const TypeRef type = global.type;
  if (global.gpu.space == ir::AddressSpace::uniform) return convert(given, type);
  if (type->is(TypeKind::sampler) && !type->compares) {
    Entity& settings = *standard("texture", "Sampler");
    resolve(settings, given.span);
    return convert(given, settings.value.type);
  }
  const TypeRef texture = ir::texture_type(type->image.dimension);
  if (type->is(TypeKind::image) && type->scalar == ScalarKind::f32 && texture != nullptr && !type->image.multisampled &&
      (type->image.kind == ir::ImageClass::sampled || global.gpu.is_storage())) {
    if (global.gpu.is_storage() && !ir::texture_format_of(type->image)) {
      return error(given.span, "type-mismatch", "'{}' has a format that no Texture has", global.gpu.name);
    }
    const bool stores_faces = global.gpu.is_storage() && type->image.dimension == TextureDimension::d2_array &&
                              given.type == ir::texture_type(TextureDimension::cube);
    return stores_faces ? given : convert(given, texture);
  }
  if (global.gpu.space == ir::AddressSpace::storage && given.type->is(TypeKind::buffer) &&
      !given.type->is(BufferKind::append_list) &&
      holds(type, passes::stored_type(module_.types, given.type->element))) {
    return given;
  }
  return error(given.span, "type-mismatch", "'{}' is {}, so it cannot be given {}", global.gpu.name, to_string(type),
               to_string(given.type));
}

/// As for any entry point, the stage reads the ports and calls the function.
void Checker::dispatch_stage(Instance& instance, std::span<const Argument*> slots, SiteState& state) {
  const Entity& entity = *instance.entity;
  const ast::Decl& decl = *entity.decl;
  const Span span = state.site.span;
  std::vector<std::optional<ValueId>> from_host(slots.size());
  for (size_t i = 0; i < slots.size(); ++i) {
    const ast::Field& field = decl.fields[i];
    if (is_port(field, instance.parameters[i])) {
      if (slots[i] != nullptr)
        error(slots[i]->value.span, "unknown-argument", "the GPU gives '{}'", text(field.name.symbol));
    } else if (slots[i] != nullptr) {
      from_host[i] = emit(convert(slots[i]->value, instance.parameters[i]));
    } else if (field.value != nullptr) {
      from_host[i] = emit(default_value(entity.module, field, instance.parameters[i], span, &instance));
    } else {
      from_host[i] = emit(error(span, "argument-count", "'{}' also needs a value for '{}'", text(decl.name.symbol),
                                text(field.name.symbol)));
    }
  }

  const Locals scope(*this, entity.module, user_span(span));
  bind_templates(entity, instance.arguments);
  const std::string_view name = text(decl.name.symbol);
  ir::Entry& entry = state.site.kernel = {ShaderStage::compute, new_function(name), name, at(decl.name.span), name};
  Body body{{module_, module_.functions[entry.function]}, &state, ShaderStage::compute};
  const Override own_body(body_, &body);
  stage_settings(decl, entry);
  std::vector<Value> values(slots.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const ast::Field& field = decl.fields[i];
    values[i] = from_host[i] ? capture(*from_host[i], {text(field.name.symbol), UniformOrigin::captured}, span)
                             : entry_input(entry, field, instance.parameters[i]);
  }
  const std::span<ValueId> ids = emit_all(values);
  const ValueId result = build(entry.span).emit(Op::call, instance.result, ids, function_of(instance));
  entry_output(entry, decl, computed(result, entry.span));
}

/// One that is declared in a function, where it can have a type parameter's type.
Value Checker::workgroup_variable(const ast::Binding& node) {
  const Span span = at(node.name.span);
  if (node.value != nullptr) return error(span, "bad-type", "a variable in workgroup memory cannot have a first value");
  const TypeRef held = type(*node.type);
  if (held->is(TypeKind::error) || !fits_memory(held, {ir::AddressSpace::workgroup, BindingAccess::read_write}, span))
    return {};
  const std::string_view name = text(node.name.symbol);
  const ir::GpuVariable variable{name, held, ir::AddressSpace::workgroup};
  module_.globals.push_back(
      {.name = std::string(name), .kind = ir::GlobalKind::gpu, .type = held, .span = span, .gpu = variable});
  return place(build(span).global(variable, static_cast<uint32_t>(module_.globals.size() - 1)), Value::Access::write,
               span);
}

/// What a sketch dispatches may use the host's state, so it is no entry point for anyone else.
void Checker::drop_dispatched_entries() {
  std::set<uint32_t> dispatched_at;
  for (const ir::Site& site : module_.sites) {
    if (site.kind == SiteKind::compute && !site.is_parallel_for()) dispatched_at.insert(site.kernel.span.start);
  }
  if (dispatched_at.empty()) return;
  for (const ir::NamedProgram& program : module_.programs) {
    for (const uint32_t entry : program.entries) dispatched_at.erase(module_.entries[entry].span.start);
  }
  std::vector<uint32_t> moved_to;
  moved_to.reserve(module_.entries.size());
  for (ir::Entry& entry : std::exchange(module_.entries, {})) {
    moved_to.push_back(static_cast<uint32_t>(module_.entries.size()));
    if (!dispatched_at.contains(entry.span.start)) module_.entries.push_back(std::move(entry));
  }
  for (ir::NamedProgram& program : module_.programs) {
    for (uint32_t& entry : program.entries) entry = moved_to[entry];
  }
}

}  // namespace limn::front
