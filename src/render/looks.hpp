#pragma once

#include "limn/render_context.hpp"
#include "render/inputs.hpp"
#include "render/material_records.hpp"

namespace limn::render {

struct Services;

/// All of a material that a draw depends on, and so not its numbers, which are in a table. Objects whose materials have
/// equal keys are drawn together.
struct Look {
  explicit Look(std::shared_ptr<const scene::MaterialState> state);

  std::string_view program_for(std::string_view role) const;
  /// Adds its textures, its samplers and its surface's arguments.
  Result<> supply(Services& services, Inputs& inputs) const;

  std::shared_ptr<const scene::MaterialState> material;
  uint64_t key;
  uint64_t flags;
  Queue queue;
};

using MaterialRecord = std::array<glm::vec4, material_rows>;

MaterialRecord record_of(const scene::MaterialState& material);

}  // namespace limn::render
