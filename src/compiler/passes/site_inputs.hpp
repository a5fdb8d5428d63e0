#pragma once

#include <optional>
#include <vector>

#include "compiler/passes/shader_inputs.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {

/// What one site takes from the host: its uniform block and its bindings, each in the order of first use.
class SiteInputs final : public ShaderInputs {
 public:
  SiteInputs(ir::Module& module, const ir::Site& site, UniformLayout& layout)
      : ShaderInputs(module, &site), module_(&module), layout_(&layout) {}

  std::optional<Uniform> uniform(ir::Shader& shader, PathId path) override;
  std::optional<uint32_t> texture(ir::Shader& shader, PathId path, ShaderStage stage) override;
  std::optional<uint32_t> sampler(ir::Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                  ShaderStage stage) override;

  /// Fills in the blueprint's bindings and uniforms, and completes the type of the block.
  void describe(Blueprint& blueprint);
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

  std::optional<uint32_t> bind(ir::Shader& shader, const Resource& resource, ShaderStage stage);
  std::string_view keep(std::string_view name) const;

  ir::Module* module_;
  UniformLayout* layout_;
  ir::Type* block_ = nullptr;
  uint32_t block_variable_ = 0;
  std::vector<PathId> uniforms_;
  std::vector<ir::Member> members_;  ///< One for each of `uniforms_`.
  std::vector<uint32_t> member_of_;  ///< By path, counting from 1.
  uint32_t block_end_ = 0;

  std::vector<Resource> resources_;
  std::vector<Binding> bindings_;    ///< One for each of `resources_`.
  std::vector<uint32_t> variables_;  ///< Likewise.
  std::vector<PathId> arguments_;
};

}  // namespace limn::passes
