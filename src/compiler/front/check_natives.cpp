#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

using ir::AddressSpace;
using ir::Native;
using ir::Role;

TypeRef image_result(Native which, TypeRef image) {
  if (which == Native::texture_dimensions)
    return ir::vector_type(ScalarKind::u32, ir::size_width(image->image.dimension));
  if (which < Native::texture_load) return ir::u32_type();
  if (which == Native::texture_store) return ir::none_type();
  const bool gathers = which == Native::texture_gather || which == Native::texture_gather_compare;
  return ir::vector_type(image->scalar, image->image.kind == ir::ImageClass::depth && !gathers ? 1 : 4);
}

}  // namespace

Value Checker::call_native(Native which, std::span<const Value> values, Span span) {
  if (is_subgroup(which) && !require_extension(Extension::subgroups, span)) return {};
  const std::optional<Value> result = is_on_image(which)   ? image_call(which, values, span)
                                      : is_subgroup(which) ? subgroup_call(which, values, span)
                                                           : memory_call(which, values, span);
  if (result) return *result;
  const bool of_limn = std::ranges::any_of(values, [](const Value& each) { return each.type->is(TypeKind::texture); });
  return error(span, "no-overload", "no '{}' takes ({}){}", spelling(which), list_types(values),
               of_limn ? "; a Texture has methods such as '.sample(uv)'" : "");
}

Value Checker::emit_native(Native which, TypeRef result, std::span<const Value> values, Span span) {
  if (std::ranges::any_of(values, &Value::failed)) return {};
  const std::span<ValueId> ids = emit_all(values);
  return computed(build(span).native(which, result, ids), span);
}

/// Of i32 or u32, whichever it is.
Value Checker::whole_numbers(const Value& value, uint32_t width) {
  const bool is_unsigned = value.type->is_scalar_or_vector() && value.type->scalar == ScalarKind::u32;
  return convert(value, ir::vector_type(is_unsigned ? ScalarKind::u32 : ScalarKind::i32, width));
}

/// `value` itself, if it is a constant whose integers are all in that range.
Value Checker::within(const Value& value, int64_t low, int64_t high) {
  if (require_constant(value).failed()) return {};
  for (const ir::Scalar each : std::span(value.scalars, value.type->numbers)) {
    if (each.integer < low) return error(value.span, "out-of-range", "this must be at least {}", low);
    if (each.integer > high) return error(value.span, "out-of-range", "this must be at most {}", high);
  }
  return value;
}

// These three give nothing if the arguments are not even of the right kind and number.

std::optional<Value> Checker::image_call(Native which, std::span<const Value> values, Span span) {
  const auto image = std::ranges::find(values, TypeKind::image, [](const Value& each) { return each.type->kind; });
  if (image == values.end()) return std::nullopt;
  const ir::ImageSignature signature = signature_of(which, image->type);
  if (values.size() != signature.count && !(signature.last_is_optional && values.size() + 1 == signature.count))
    return std::nullopt;
  if (which == Native::texture_sample_level && image->type->image.kind == ir::ImageClass::external) return std::nullopt;
  std::array<Value, 8> ready;
  for (size_t i = 0; i < values.size(); ++i)
    ready[i] = image_argument(which, image->type, signature.roles[i], values[i]);
  return emit_native(which, image_result(which, image->type), std::span(ready).first(values.size()), span);
}

Value Checker::image_argument(Native which, TypeRef image, Role role, const Value& value) {
  const uint32_t width = ir::coordinate_width(image->image.dimension);
  const bool samples = which >= Native::texture_gather;
  switch (role) {
    case Role::image: return convert(value, image);
    case Role::sampler: return convert(value, ir::sampler_type(compares(which)));
    case Role::component: return within(whole_numbers(value, 1), 0, 3);
    case Role::offset: return within(convert(value, ir::vector_type(ScalarKind::i32, width)), -8, 7);
    case Role::coordinates:
    case Role::ddx:
    case Role::ddy:
      return samples ? convert(value, ir::vector_type(ScalarKind::f32, width)) : whole_numbers(value, width);
    case Role::level:
      return samples && image->image.kind != ir::ImageClass::depth ? convert(value, ir::f32_type())
                                                                   : whole_numbers(value, 1);
    case Role::layer:
    case Role::sample: return whole_numbers(value, 1);
    case Role::reference:
    case Role::bias: return convert(value, ir::f32_type());
    case Role::texel: return convert(value, ir::vector_type(image->scalar, 4));
  }
  LIMN_UNREACHABLE();
}

std::optional<Value> Checker::memory_call(Native which, std::span<const Value> values, Span span) {
  if (is_barrier(which) && which != Native::workgroup_uniform_load) {
    return values.empty() ? std::optional(emit_native(which, ir::none_type(), values, span)) : std::nullopt;
  }
  const size_t count = which == Native::atomic_compare_exchange           ? 3
                       : is_atomic(which) && which != Native::atomic_load ? 2
                                                                          : 1;
  if (values.size() != count || !values[0].type->is(TypeKind::pointer)) return std::nullopt;
  const TypeRef target = values[0].type->element;
  const bool atomic = target->is(TypeKind::atomic);
  if (which == Native::array_length) {
    if (!target->is(TypeKind::array) || !target->unsized) return std::nullopt;
    return emit_native(which, ir::u32_type(), values, span);
  }
  if (which == Native::workgroup_uniform_load) {
    if (values[0].type->space != AddressSpace::workgroup || (!atomic && !target->is_constructible()))
      return std::nullopt;
    return emit_native(which, atomic ? target->element : target, values, span);
  }
  if (!atomic) return std::nullopt;
  std::array<Value, 3> ready{values[0]};
  for (size_t i = 1; i < count; ++i) ready[i] = convert(values[i], target->element);
  const TypeRef result = which == Native::atomic_store ? ir::none_type()
                         : count == 3 ? module_.types.result(ir::ResultStruct::exchange, target->element)
                                      : target->element;
  return emit_native(which, result, std::span(ready).first(count), span);
}

std::optional<Value> Checker::subgroup_call(Native which, std::span<const Value> values, Span span) {
  constexpr int64_t last_lane = 127;
  const bool takes_lane =
      which == Native::subgroup_broadcast || is_between(which, Native::subgroup_shuffle, Native::quad_broadcast);
  if (values.size() != (which == Native::subgroup_elect ? 0 : takes_lane ? 2 : 1)) return std::nullopt;
  if (values.empty()) return emit_native(which, ir::bool_type(), values, span);
  std::array ready{concretize(values[0]), values.back()};
  const TypeRef type = ready[0].type;
  if (is_between(which, Native::subgroup_all, Native::subgroup_ballot)) {
    if (type != ir::bool_type()) return std::nullopt;
    return emit_native(which, which == Native::subgroup_ballot ? ir::vector_type(ScalarKind::u32, 4) : type, values,
                       span);
  }
  const bool on_bits = is_between(which, Native::subgroup_and, Native::subgroup_xor);
  if (!type->is_scalar_or_vector() || type->scalar == ScalarKind::boolean || (on_bits && ir::is_float(type->scalar))) {
    return std::nullopt;
  }
  if (takes_lane) {
    const bool relative = is_between(which, Native::subgroup_shuffle_up, Native::subgroup_shuffle_xor);
    ready[1] = relative ? convert(values[1], ir::u32_type()) : whole_numbers(values[1], 1);
    if (ready[1].is_constant() || !(relative || which == Native::subgroup_shuffle)) {
      ready[1] = within(ready[1], 0, which == Native::quad_broadcast ? 3 : last_lane);
    }
  }
  return emit_native(which, type, std::span(ready).first(values.size()), span);
}

}  // namespace limn::front
