#pragma once

#include <optional>

#include "compiler/passes/host_path.hpp"

namespace limn::passes {

class SiteInputs;

/// Decides where a shader finds the values and `Texture`s that it takes from the host, and adds the variables for them.
class ShaderInputs {
 public:
  // What WebGPU guarantees.
  static constexpr uint32_t max_block_bytes = 64 * 1024;
  static constexpr uint32_t max_bindings_of_a_kind = 16;  ///< In one stage, as are the next two.
  static constexpr uint32_t max_storage_buffers = 8;
  static constexpr uint32_t max_storage_textures = 4;

  struct Uniform {
    uint32_t variable;
    uint32_t member;
    ir::TypeRef wire;
  };

  ShaderInputs(const ir::Module& module, const ir::Site* site) : paths_(module, site) {}

  HostPaths& paths() { return paths_; }

  // Each gives nothing if that would pass a limit. The last two give a variable.
  virtual std::optional<Uniform> uniform(ir::Shader& shader, PathId path) = 0;
  virtual std::optional<uint32_t> texture(ir::Shader& shader, PathId path, ShaderStage stage) = 0;
  virtual std::optional<uint32_t> sampler(ir::Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                          ShaderStage stage) = 0;
  /// Whether code may use any of the CPU's variables, and not only those with `@uniform`.
  virtual bool captures_state() const { return true; }
  /// Null for a program.
  virtual SiteInputs* of_site() { return nullptr; }

 protected:
  ~ShaderInputs() = default;

  static uint32_t add_variable(ir::Shader& shader, std::string_view name, ir::TypeRef type, uint32_t group,
                               uint32_t binding) {
    const ir::AddressSpace space = type->is_handle() ? ir::AddressSpace::handle : ir::AddressSpace::uniform;
    shader.variables.push_back({name, type, space, BindingAccess::read, group, binding});
    return static_cast<uint32_t>(shader.variables.size() - 1);
  }

  HostPaths paths_;
};

}  // namespace limn::passes
