#include <algorithm>

#include "scene/tables.hpp"

namespace limn {
namespace {

void note_edit(scene::MaterialState& material) {
  ++material.edits;
  for (const auto& [edited, slot] : material.watchers) edited->add(slot);
}

}  // namespace

Material::Material(const Pbr& pbr) : state_(std::make_shared<scene::MaterialState>()) { state_->pbr = pbr; }

const Pbr& Material::pbr() const { return state_->pbr; }

void Material::set_pbr(const Pbr& pbr) const {
  state_->pbr = pbr;
  note_edit(*state_);
}

const MaterialTexture& Material::texture(TextureSlot slot) const { return state_->textures[static_cast<size_t>(slot)]; }

void Material::set_texture(TextureSlot slot, MaterialTexture texture) const {
  state_->textures[static_cast<size_t>(slot)] = std::move(texture);
  note_edit(*state_);
}

void Material::set_surface(std::string function) const {
  state_->surface = std::move(function);
  note_edit(*state_);
}

void Material::set_program(std::string role, std::string program) const {
  std::erase_if(state_->programs, [&](const auto& entry) { return entry.first == role; });
  if (!program.empty()) state_->programs.emplace_back(std::move(role), std::move(program));
  note_edit(*state_);
}

void Material::set(Values values) const {
  const bool had_none = state_->arguments.empty();
  state_->arguments.set(values);
  if (had_none) note_edit(*state_);
}

}  // namespace limn
