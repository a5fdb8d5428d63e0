#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/group_layout.hpp"

namespace limn::engine {

/// What a vertex buffer's bytes mean, and so not its step.
class VertexSignature {
 public:
  VertexSignature() = default;
  explicit VertexSignature(const VertexLayout& layout);

  /// An input may have a new name, but not that of another, which means that it has moved.
  bool serves(const VertexSignature& wanted) const;

 private:
  uint64_t hash_ = 0;
  std::vector<uint64_t> names_;  ///< Hashes, by attribute.
};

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
  VertexSignature vertex_signature;
};

}  // namespace limn::engine
