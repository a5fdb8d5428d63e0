#pragma once

#include <optional>
#include <vector>

#include "compiler/passes/shader_inputs.hpp"
#include "compiler/passes/site_accesses.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {

/// What one site takes from the host: its uniform block and its bindings, each in the order of first use.
class SiteInputs final : public ShaderInputs {
 public:
  SiteInputs(ir::Module& module, const ir::Site& site, UniformLayout& layout)
      : ShaderInputs(module, &site), module_(&module), site_(&site), layout_(&layout) {}
  SiteInputs(const SiteInputs&) = delete;
  SiteInputs& operator=(const SiteInputs&) = delete;

  std::optional<Uniform> uniform(ir::Shader& shader, PathId path) override;
  std::optional<uint32_t> texture(ir::Shader& shader, PathId path, ShaderStage stage) override;
  std::optional<uint32_t> sampler(ir::Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                  ShaderStage stage) override;

  SiteInputs* of_site() override { return this; }

  SiteAccesses& accesses() { return accesses_; }
  /// As `texture`, for a view of any dimension.
  std::optional<uint32_t> view(ir::Shader& shader, PathId path, TextureDimension dimension, ShaderStage stage);
  /// Binds the resource at `path` anew, as `variable`, and gives its index in the shader.
  uint32_t storage(ir::Shader& shader, PathId path, ir::GpuVariable variable);
  /// These two are for WGSL's own variables in a `dispatch`. The sampler's path leads to a `Sampler`.
  uint32_t raw_storage(ir::Shader& shader, PathId path, const ir::GpuVariable& declared);
  std::optional<uint32_t> raw_sampler(ir::Shader& shader, uint32_t texture, PathId path);
  Binding& binding_of(const ir::GpuVariable& variable) { return bindings_[variable.binding]; }
  std::span<const Binding> bindings() const { return bindings_; }
  /// The path of one of the site's first operands.
  PathId operand(uint32_t position, ir::TypeRef type) {
    return paths_.intern({.op = ir::Op::capture, .immediate = position, .type = type}, {});
  }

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
    TextureDimension dimension = TextureDimension::d2;

    bool operator==(const Resource&) const = default;
  };

  std::optional<uint32_t> bind(ir::Shader& shader, const Resource& resource, ShaderStage stage);
  std::string_view keep(std::string_view name) const;

  ir::Module* module_;
  const ir::Site* site_;
  UniformLayout* layout_;
  SiteAccesses accesses_{paths_};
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
