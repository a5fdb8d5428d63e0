#pragma once

#include <optional>
#include <vector>

#include "compiler/passes/host_path.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {

/// What one site takes from the host: its uniform block and its bindings, each in the order of first use.
class SiteInputs {
 public:
  // What WebGPU guarantees.
  static constexpr uint32_t max_block_bytes = 64 * 1024;
  static constexpr uint32_t max_bindings_of_a_kind = 16;  ///< In one stage.

  struct Uniform {
    uint32_t member;
    ir::TypeRef wire;
  };

  SiteInputs(ir::Module& module, const ir::Site& site, UniformLayout& layout)
      : types_(&module.types), layout_(&layout), paths_(module, site) {}

  HostPaths& paths() { return paths_; }

  // Each gives nothing if that would pass a limit.
  std::optional<Uniform> uniform(PathId path);
  std::optional<uint32_t> texture(PathId path, ShaderStage stage);
  std::optional<uint32_t> sampler(uint32_t texture, PathId filter, PathId wrap, ShaderStage stage);

  /// Fills in the blueprint's bindings and uniforms. Returns the type of the block, or null if there is none.
  ir::TypeRef describe(Blueprint& blueprint);
  /// Emits host code for all that follows the targets among the site's arguments. Call `describe` first.
  std::vector<ir::ValueId> evaluate(ir::Builder& build, ir::Builder::Operands site) const {
    return paths_.evaluate(build, site, arguments_);
  }

 private:
  struct Resource {
    BindingKind kind;
    PathId first;  ///< The texture, or the filter.
    PathId wrap = 0;
    uint32_t texture = 0;

    bool operator==(const Resource&) const = default;
  };

  std::optional<uint32_t> bind(const Resource& resource, ShaderStage stage);

  ir::Types* types_;
  UniformLayout* layout_;
  HostPaths paths_;

  std::vector<PathId> uniforms_;
  std::vector<ir::Member> members_;  ///< One for each of `uniforms_`.
  std::vector<uint32_t> member_of_;  ///< By path, counting from 1.
  uint32_t block_end_ = 0;

  std::vector<Resource> resources_;
  std::vector<Binding> bindings_;  ///< One for each of `resources_`.
  std::vector<PathId> arguments_;
};

}  // namespace limn::passes
