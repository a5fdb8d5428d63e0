#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/group_layout.hpp"

namespace limn::engine {

/// The blueprint of a named program, and what is worked out from it once for all engines.
struct LinkedProgram {
  static Result<std::shared_ptr<const LinkedProgram>> create(Blueprint blueprint);

  const ProgramInterface& interface() const { return *blueprint.program; }
  bool has(ShaderStage stage) const;

  Blueprint blueprint;
  std::array<std::shared_ptr<const GroupLayout>, Group::count> groups;  ///< None is null.
  /// Those of all groups, with the ones that change most often first.
  std::vector<Variable> variables;
  VertexLayout vertex_layout;
  uint64_t vertex_signature = 0;
};

/// Covers what a vertex buffer's bytes mean, and so not its step.
uint64_t signature_of(const VertexLayout& layout);

}  // namespace limn::engine
