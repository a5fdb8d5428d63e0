#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "blueprint/program.hpp"
#include "compiler/shaders.hpp"
#include "compiler/toys/options.hpp"
#include "limn/resolver.hpp"
#include "limn/result.hpp"

namespace limn {

/// More source for the entry file. A declaration in it replaces all earlier ones of its name.
struct Addition {
  std::string name;  ///< For messages.
  std::string text;
};

struct CompileOptions {
  std::vector<std::string> flags;  ///< The names for which `@if(name)` holds.
  bool check_only = false;         ///< Find every error, but write no code and give no program.
  CodeTargets targets;
  std::vector<Addition> additions;
  /// Values for `override`s, by name or by `@id`. They become constants in the code.
  std::vector<std::pair<std::string, double>> overrides;
  /// Later compiles may add declarations, so a value for an override that is not declared is only a warning.
  bool open_ended = false;
  /// Modules of `std/` whose shaders are wanted though the source may not reach them, such as `std::render::roles`.
  std::vector<std::string> modules;
  /// A path for the resolver. Its files `render/*` and `effects*` stand in for those of `std/`.
  std::string standard_folder;
  toys::Options toy;  ///< For an entry file that is Shadertoy's, glslViewer's or ISF.
};

struct Compilation {
  std::shared_ptr<const Program> program;  ///< Null if there is an error.
  std::vector<Diagnostic> diagnostics;     ///< In source order.
  /// Every path that was asked of the resolver, found or not. The result changes only if one of them does.
  std::vector<std::string> paths;
  /// Covers what those paths held, so it tells a save that changed nothing.
  uint64_t input_hash = 0;
  std::shared_ptr<const Shaders> shaders;  ///< Null if there is an error.
  /// For each addition, unless there is an error: false once later ones have replaced it, so that it can be dropped.
  std::vector<bool> additions_in_force;

  bool failed() const;
};

/// Compiles Limn source to programs. It keeps the files that it has parsed, so later compiles redo only what changed.
/// One thread may use it at a time.
class Compiler {
 public:
  Compiler();
  ~Compiler();

  Compilation compile(Resolver& resolver, std::string_view entry, const CompileOptions& options = {});

  /// Compiles `std/<name>.limn`, which is part of the library, as an entry file.
  std::shared_ptr<const Program> compile_standard(std::string_view name, CodeTargets targets = {});

 private:
  std::shared_ptr<front::ModuleStore> modules_;
};

}  // namespace limn
