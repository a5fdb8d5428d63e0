// Values by name, and the bind groups that keep them.

#include <algorithm>

#include "base/succeed.hpp"
#include "live/core.hpp"

namespace limn {
namespace live {
namespace {

using Kind = ValueType::Kind;

Failure wrong_type(const Slot& slot, std::string_view wanted) {
  return fail("wrong-type", "`{}` takes {}", slot.name, wanted);
}

Result<Argument> buffer_for(const Core& core, const Slot& slot, const Value& value) {
  if (value.type.kind != Kind::buffer) return wrong_type(slot, "a buffer");
  const std::shared_ptr<ResourceState>& buffer = Access::state(*static_cast<const Buffer*>(value.data));
  LIMN_TRY(check_own(core, buffer.get()));
  if (!has_all(buffer->usage, rhi::Usage::uniform)) return wrong_type(slot, "a buffer from `Engine::buffer`");
  if (buffer->shape.bytes < slot.block.size) {
    return fail("out-of-range", "`{}` takes at least {} bytes, but the buffer has {}", slot.name, slot.block.size,
                buffer->shape.bytes);
  }
  return Argument{buffer};
}

Result<Argument> texture_for(const Core& core, const Slot& slot, const Value& value) {
  if (value.type.kind != Kind::texture) return wrong_type(slot, "a texture");
  const std::shared_ptr<ResourceState>& texture = Access::state(*static_cast<const Texture*>(value.data));
  LIMN_TRY(check_own(core, texture.get()));
  if (!has_all(texture->usage, engine::usage_of(slot))) return wrong_type(slot, "a texture made with `storage`");
  if (texture->shape.dimension != engine::dimension_of(slot.dimension))
    return wrong_type(slot, "a texture of another dimension");
  return Argument{texture};
}

Result<Argument> sampler_for(const Slot& slot, const Value& value) {
  const bool compares = slot.kind == SlotKind::comparison_sampler;
  const auto* sampler = static_cast<const Sampler*>(value.data);
  if (value.type.kind != Kind::sampler || (sampler->compare != Compare::never) != compares) {
    return wrong_type(slot, compares ? "a sampler with a `compare`" : "a sampler with no `compare`");
  }
  return Argument{nullptr, *sampler};
}

}  // namespace

Result<Argument> argument_for(const Core& core, const Slot& slot, const Value& value) {
  switch (slot.kind) {
    case SlotKind::uniform_buffer:
      if (std::ranges::count(named_groups, slot.name) != 0) return wrong_type(slot, "values for its uniforms, by name");
      [[fallthrough]];
    case SlotKind::storage_buffer: return buffer_for(core, slot, value);
    case SlotKind::texture:
    case SlotKind::storage_texture: return texture_for(core, slot, value);
    default: return sampler_for(slot, value);
  }
}

Result<const engine::Variable*> resolve(const Core& core, std::span<const engine::Variable> variables,
                                        const Value& value) {
  LIMN_LET(const engine::Variable* variable, engine::find_variable(variables, value));
  if (variable || core.definitions.declares(value.name.text())) return variable;
  return fail("unknown-name", "no shader has a uniform, texture, sampler or buffer called `{}`", value.name.text());
}

Result<> check_complete(const Slot& slot, const ResourceState* resource, const Sampler& sampler) {
  const bool has_default = slot.kind == SlotKind::uniform_buffer || slot.kind == SlotKind::sampler;
  if (resource || has_default || sampler.compare != Compare::never) return succeed();
  return fail("missing-binding", "`{}` has been given no value", slot.name);
}

void BindGroupState::take_defaults(const engine::GroupLayout& newer) {
  for (size_t slot = 0; slot < entries.size(); ++slot) {
    Entry& entry = entries[slot];
    for (size_t i = 0; i < entry.given.size(); ++i) {
      const LayoutField& field = newer.entries[slot].fields[i];
      if (!entry.given[i]) std::copy_n(&newer.defaults[slot][field.offset], field.size, &entry.block[field.offset]);
    }
  }
  defaults_hash = newer.defaults_hash;
  placed_in = 0;
}

}  // namespace live

using live::Access;

namespace {

/// With `apply` false, it only checks.
Result<> write_value(live::BindGroupState& group, const Value& value, bool apply) {
  const engine::GroupLayout& layout = *group.layout;
  LIMN_LET(const engine::Variable* variable, live::resolve(*group.core, layout.variables, value));
  if (!variable) {
    if (group.core->definitions.declares(value.name.text(), layout.index)) return {};
    return fail("wrong-group", "`{}` is not in {}; give it to its own group, or to `Pass::set`", value.name.text(),
                layout.title());
  }
  live::BindGroupState::Entry& entry = group.entries[variable->slot];
  if (variable->field == engine::Variable::no_field) {
    LIMN_LET(live::Argument argument, live::argument_for(*group.core, layout.slots[variable->slot], value));
    if (apply) entry.argument = std::move(argument);
    return {};
  }
  if (!apply && entry.argument.resource)
    return fail("wrong-type", "`{}` is read from the buffer that was given", value.name.text());
  if (!apply) return layout.check(*variable, value);
  entry.given[variable->field] = true;
  layout.write(*variable, value, entry.block.data());
  return {};
}

}  // namespace

Result<BindGroup> Engine::bind_group(const Result<BindLayout>& layout, Values values) const {
  if (!layout) return Failure(layout.error());
  const std::shared_ptr<const engine::GroupLayout>& wanted = Access::state(*layout);
  auto state = std::make_shared<live::BindGroupState>(live::BindGroupState{state_, wanted, {}, wanted->defaults_hash});
  for (size_t slot = 0; slot < wanted->slots.size(); ++slot) {
    state->entries.push_back({{}, wanted->defaults[slot], std::vector<bool>(wanted->entries[slot].fields.size())});
  }
  auto group = Access::wrap<BindGroup>(state);
  LIMN_TRY(group.write(values));
  for (size_t slot = 0; slot < wanted->slots.size(); ++slot) {
    const live::Argument& argument = state->entries[slot].argument;
    LIMN_TRY(live::check_complete(wanted->slots[slot], argument.resource.get(), argument.sampler));
  }
  return group;
}

bool BindGroup::fits(const Result<BindLayout>& layout) const {
  return state_ && layout && state_->layout->signature == Access::state(*layout)->signature;
}

Result<> BindGroup::write(Values values) const {
  if (!state_) return fail("null-handle", "the bind group is null");
  for (const Value& value : values) LIMN_TRY(write_value(*state_, value, false));
  state_->placed_in = 0;
  for (const Value& value : values) LIMN_TRY(write_value(*state_, value, true));
  return {};
}

}  // namespace limn
