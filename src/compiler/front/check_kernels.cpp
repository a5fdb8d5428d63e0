#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;

void Checker::kernel(const ast::Kernel& node) {
  const Span span = at(node.span);
  if (node.loop == nullptr || !may_start_site(span)) return;
  const ast::ForIn& loop = *node.loop;
  SiteState state{{SiteKind::compute, span}, body_, static_cast<uint32_t>(locals_.size())};
  const bool is_range = loop.last != nullptr;
  const TypeRef item = is_range ? range_domain(loop, state) : texture_domain(loop, state);
  kernel_body(state, item, [&](const Value& given) {
    declare(loop.name, is_range ? given : Value{.type = ir::none_type(), .form = Value::Form::record});
    statements(loop.body->statements);
  });
}

TypeRef Checker::range_domain(const ast::ForIn& loop, SiteState& state) {
  const Span span = state.site.span;
  TypeRef index = nullptr;
  const Counts bounds = counts(
      [&] {
        const Value first = value(*loop.first);
        const Value end = value(*loop.last);
        index = first.type == ir::u32_type() || end.type == ir::u32_type() ? ir::u32_type() : ir::i32_type();
        return std::array{convert(first, index), convert(end, index)};
      },
      "count_range", span);
  ComputeState& compute = state.site.compute;
  compute.domain = index == ir::u32_type() ? ComputeDomain::unsigned_range : ComputeDomain::range;
  compute.gpu_counts = bounds.on_gpu.has_value();
  const ValueId unused = emit(integer(ir::i32_type(), 0, span));
  if (bounds.on_gpu) {
    state.operands = {unused, *bounds.on_gpu, unused};
  } else {
    state.operands = {emit(bounds.values[0]), emit(bounds.values[1]), unused};
  }
  return index;
}

TypeRef Checker::texture_domain(const ast::ForIn& loop, SiteState& state) {
  const Span span = state.site.span;
  Value texture = value(*loop.first);
  if (!texture.failed() && !texture.type->is(TypeKind::texture)) {
    texture = error(texture.span, "type-mismatch", "'parallel for' goes over a range 'a..b' or a texture, not {}{}",
                    to_string(texture.type), texture.type->is(TypeKind::buffer) ? "; write 'i in 0..b.len'" : "");
  }
  const TypeRef item = position_type(texture.type);
  const Value size =
      texture.failed() ? zero_value(item, span) : call_standard(home_of(texture.type), "size", {texture}, span);
  state.site.compute.domain = ComputeDomain::texture;
  state.site.compute.layered = texture.type->is_layered();
  state.operands = {emit(part(size, 0, span)), emit(part(size, 1, span)),
                    emit(state.site.compute.layered ? part(size, 2, span) : integer(ir::i32_type(), 1, span))};
  state.target_size = emit(cast(size, ScalarKind::f32, span));
  return item;
}

/// Makes the function that takes one item, and ends the site.
void Checker::kernel_body(SiteState& state, TypeRef item, FunctionRef<void(const Value&)> contents) {
  const Span span = state.site.span;
  state.site.kernel = {ShaderStage::compute, new_function("item"), "compute_main", span};
  ir::Function& function = module_.functions[state.site.kernel.function];
  function.parameters = {item};
  {
    Body body{{module_, function}, &state, ShaderStage::compute};
    const Override own_body(body_, &body);
    const Locals scope(*this);
    state.item = build(span).emit(Op::parameter, item);
    contents(computed(state.item, span));
  }
  finish_site(state);
}

std::optional<Value> Checker::item_field(std::string_view name, Span span) {
  const SiteState& state = *body_->site;
  const bool layered = state.site.compute.layered;
  const Value item = computed(state.item, span);
  if (name == (layered ? "xyz" : "xy")) return item;
  if (name != "pos" && name != (layered ? "uvw" : "uv")) return std::nullopt;
  const Value half = computed(build(span).number(ir::f32_type(), 0.5), span);
  const Value centre = combine(Tok::plus, cast(item, ScalarKind::f32, span), half, span);
  if (name == "pos") return centre;
  return combine(Tok::slash, centre, capture(*state.target_size, {"target_size", UniformOrigin::domain}, span), span);
}

/// If the numbers come from an append list's count, they are checked again as a kernel, which gives them to `writer`.
Checker::Counts Checker::counts(FunctionRef<std::array<Value, 2>()> evaluate, std::string_view writer, Span span) {
  const ValueId first = body_->build.size();
  const std::array<Value, 2> values = evaluate();
  std::set<ir::FunctionId> seen;
  if (diagnostics_.failed() || !reads_count(body_->build.function(), first, seen)) return {values};
  body_->build.truncate(first);

  const ValueId buffer = emit(call_standard("counts", "room_for_counts", {}, span));
  const ValueId zero = emit(integer(ir::i32_type(), 0, span));
  SiteState state{{SiteKind::compute, span}, body_, static_cast<uint32_t>(locals_.size())};
  state.site.compute.generated = true;
  state.operands = {zero, emit(integer(ir::i32_type(), 1, span)), zero};
  kernel_body(state, ir::i32_type(), [&](const Value& /*item*/) {
    const auto [a, b] = evaluate();
    call_standard("counts", writer, {capture(buffer, {"counts", UniformOrigin::domain}, span), a, b}, span);
  });
  return {.on_gpu = buffer};
}

bool Checker::reads_count(const ir::Function& function, ValueId first, std::set<ir::FunctionId>& seen) {
  const Override deeper(depth_, depth_ + 1);
  for (ValueId id = first; id < function.code.size() && depth_ < max_depth / 2; ++id) {
    const ir::FunctionId callee = function.code[id].immediate;
    if (function.code[id].op != Op::call || !seen.insert(callee).second) continue;
    const std::optional<ir::Native> native = module_.functions[callee].native;
    if (native == ir::Native::append_count || native == ir::Native::append_overflow) return true;
    Instance& instance = *instances_[callee];
    if (instance.entity->module->standard()) continue;
    lower(instance);
    if (reads_count(module_.functions[callee], 0, seen)) return true;
  }
  return false;
}

/// What tells the runtime how a buffer's elements lie.
Value Checker::layout_of(TypeRef element, Span span) {
  if (std::ranges::count(module_.buffer_elements, element) == 0) module_.buffer_elements.push_back(element);
  return fold_each(ir::vector_type(ScalarKind::u32, 2), span,
                   [&](uint32_t i) { return ir::Folded{{static_cast<uint32_t>(element->hash >> (32 * i))}}; });
}

}  // namespace limn::front
