#pragma once

#include <map>

#include "compiler/passes/shader_inputs.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {

/// The named groups of one program. They hold what it uses in the order of declaration, so that the order of uses in
/// the code counts for nothing. What has no declaration of its own comes after that: the parts of a struct that holds
/// textures, and the CPU's state.
class ProgramInputs final : public ShaderInputs {
 public:
  /// Has the arguments of a chain, and the state that it reads.
  static constexpr uint32_t chain_group = 2;

  /// `globals` are all those that the program uses.
  ProgramInputs(ir::Module& module, std::span<const uint32_t> globals, bool captures_state);

  std::optional<Uniform> uniform(ir::Shader& shader, PathId path) override;
  std::optional<uint32_t> texture(ir::Shader& shader, PathId path, ShaderStage stage) override;
  std::optional<uint32_t> sampler(ir::Shader& shader, uint32_t texture, PathId filter, PathId wrap,
                                  ShaderStage stage) override;
  bool captures_state() const override { return captures_state_; }

  /// The values and `Texture`s that the shader takes, with their names.
  std::vector<std::pair<PathId, std::string_view>> taken();

  /// Gives the handles of the named groups their bindings. Returns a slot for each of the shader's variables, with
  /// only what the variable's type cannot tell: a group's block, and a sampler's settings.
  std::vector<Slot> finish(ir::Shader& shader);

 private:
  struct Group {
    std::vector<PathId> values;
    std::vector<ir::Member> members;  ///< One for each value.
    uint64_t end = 0;
    std::vector<PathId> handles;
    ir::Type* block = nullptr;
    uint32_t variable = 0;  ///< Of the block.
  };

  /// Null for a path that starts at no variable.
  const ir::Global* root_of(PathId path) const;
  uint32_t group_of(PathId path) const;
  std::string_view name_of(PathId path);
  std::optional<ir::Constant> first_value(PathId path) const;
  uint32_t add_value(Group& group, PathId path);
  void describe_block(const Group& group, Slot& slot) const;

  ir::Module& module_;
  UniformLayout layout_;
  bool captures_state_;
  std::array<Group, named_groups.size()> groups_;
  std::map<PathId, uint32_t> textures_;                              ///< Variables.
  std::map<std::tuple<uint32_t, Filter, Wrap>, uint32_t> samplers_;  ///< Variables, by that of their texture.
};

}  // namespace limn::passes
