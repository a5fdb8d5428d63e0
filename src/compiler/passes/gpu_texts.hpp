#pragma once

#include <optional>
#include <vector>

#include "compiler/passes/host_path.hpp"

namespace limn::passes {

/// Where in a shader code is being emitted.
struct Cursor {
  ir::Builder& build;
  ir::Shader& shader;
  ShaderStage stage;

  /// A private variable of this stage.
  uint32_t add_private(std::string_view name, ir::TypeRef type) const {
    shader.variables.push_back({.name = name, .type = type, .stages = stage_bit(stage)});
    return static_cast<uint32_t>(shader.variables.size() - 1);
  }
  ir::ValueId global(uint32_t variable) const { return build.global(shader.variables[variable], variable); }
  ir::ValueId number(uint32_t value) const { return build.number(ir::u32_type(), value); }
};

/// The strings that one site's code puts together. The GPU never sees a character: such a *text* is a list of pieces
/// that is known while compiling, and its values wait in private variables. It has a path, which the host never
/// follows, so functions take and give it as they do any other string.
class GpuTexts {
 public:
  struct Piece {
    PathId string = 0;  ///< One that the host has. Without it, this is a value.
    uint32_t variable = 0;
    ir::FunctionId append = 0;  ///< What the host would write the value with.
  };

  explicit GpuTexts(HostPaths& paths) : paths_(&paths) {}

  static bool is_text(const HostPath& path) { return path.op == ir::Op::output; }

  PathId empty() { return add({}); }
  /// Of a text, or of any other string.
  std::vector<Piece> pieces(PathId string) const;
  /// Gives nothing if the result would have too many pieces.
  std::optional<PathId> join(PathId first, PathId second);
  PathId of_value(const Cursor& at, ir::ValueId value, ir::FunctionId append);
  /// The same with variables of its own, which the next call of the function that made it does not write over.
  PathId keep(const Cursor& at, PathId text);

 private:
  PathId add(std::vector<Piece> pieces);

  HostPaths* paths_;
  std::vector<std::vector<Piece>> texts_;
};

}  // namespace limn::passes
