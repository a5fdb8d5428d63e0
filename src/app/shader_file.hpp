#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/commands.hpp"
#include "assets/pack.hpp"
#include "compiler/compiler.hpp"

namespace limn::app {

struct NamedBlueprint {
  std::string name;  ///< Unique in its file, and good as the stem of a file's name.
  Blueprint blueprint;
};

/// All the GPU code of a source file or a pack, or of a model's viewer, as `check` and `build` want it.
struct ShaderFile {
  /// Writes each target's code, and holds it to that target's limits.
  static ShaderFile compile(Compiler& compiler, const std::string& path, std::span<const Target> targets,
                            CompileOptions options = {});
  static ShaderFile compile(Compiler& compiler, Resolver& resolver, std::string_view entry,
                            std::span<const Target> targets, CompileOptions options = {});

  bool failed() const;

  /// The sites, the named programs, and then each entry point that is in none of those.
  std::vector<NamedBlueprint> blueprints;
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> sources;  ///< The resolver's paths that were read, or tried.
  assets::Pack pack;
  std::shared_ptr<const Program> program;  ///< Null if it did not compile.
};

}  // namespace limn::app
