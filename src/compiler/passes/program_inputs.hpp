#pragma once

#include <map>

#include "compiler/passes/shader_inputs.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {

/// The named groups of one program. They hold what it uses in the order of declaration, so that the order of uses in
/// the code counts for nothing.
class ProgramInputs final : public ShaderInputs {
 public:
  /// `globals` are all those that the program uses.
  ProgramInputs(ir::Module& module, std::span<const uint32_t> globals);

  std::optional<Uniform> uniform(ir::Shader& shader, PathId path) override;
  std::optional<uint32_t> texture(ir::Shader& shader, PathId path, ShaderStage stage) override;
  std::optional<uint32_t> sampler(ir::Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                  ShaderStage stage) override;

  /// Gives the handles of the named groups their bindings. Returns a slot for each of the shader's variables, with
  /// only what the variable's type cannot tell: a group's block, and a sampler's settings.
  std::vector<Slot> finish(ir::Shader& shader) const;

 private:
  struct Group {
    std::vector<uint32_t> values;  ///< Globals, as are the next.
    std::vector<uint32_t> handles;
    ir::TypeRef block = nullptr;  ///< Null if it has no values, or too many.
    std::optional<uint32_t> variable;
  };

  void describe_block(const Group& group, Slot& slot) const;

  ir::Module& module_;
  std::array<Group, named_groups.size()> groups_;
  std::map<uint32_t, uint32_t> textures_;                            ///< Variables, by global.
  std::map<std::tuple<uint32_t, Filter, Wrap>, uint32_t> samplers_;  ///< Variables, by their texture's global.
};

}  // namespace limn::passes
