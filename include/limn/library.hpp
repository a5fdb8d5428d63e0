#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "limn/layouts.hpp"
#include "limn/resolver.hpp"
#include "limn/result.hpp"

namespace limn {

namespace engine {
struct LinkedProgram;
}
namespace live {
struct LibraryState;
}

/// A program by its name, as in `"solid"`, or by its entry points in any order, as in `{"place", "paint"}`.
struct ProgramName {
  ProgramName(const char* name) : program(name) {}
  ProgramName(std::string name) : program(std::move(name)) {}
  ProgramName(std::initializer_list<std::string> names) : stages(names) {}
  ProgramName(std::vector<std::string> names) : stages(std::move(names)) {}

  std::string program;
  std::vector<std::string> stages;
};

/// What a program needs and takes, as it was when asked for.
class ProgramInfo {
 public:
  ShaderFeatures features() const;
  bool has(ShaderStage stage) const;
  /// All inputs in one buffer, by ascending location, with no gaps.
  const VertexLayout& vertex_layout() const;
  /// The control points of a patch, or 0 if the program does not tessellate.
  uint32_t patch_size() const;
  Result<BindLayout> layout(Group group) const;

 private:
  friend struct live::Access;
  explicit ProgramInfo(std::shared_ptr<const engine::LinkedProgram> state) : state_(std::move(state)) {}

  std::shared_ptr<const engine::LinkedProgram> state_;
};

using OnDiagnostic = std::function<void(const Diagnostic&)>;
/// Writes to standard error.
void print_diagnostic(const Diagnostic& diagnostic);

struct LibraryOptions {
  std::vector<std::string> flags;                         ///< The names for which `@if(name)` holds.
  std::vector<std::pair<std::string, double>> overrides;  ///< The values of `override`s.
  /// Gets the errors of saved files, and warnings, on the thread that compiled them. It must not call the library.
  OnDiagnostic on_diagnostic = print_diagnostic;
  /// A folder on disk whose files `render/*` and `effects*` stand in for those of `std/`. They are watched.
  std::string standard_folder;
};

struct LibraryCounts {
  uint64_t compiles = 0;  ///< Of all the sources.
  uint64_t links = 0;     ///< Of one program for one kind of device.
};

/// Shaders, the functions that they call, and programs, for any number of engines. It only ever holds definitions that
/// passed the check. Copies are the same library, and any thread may use one.
class Library {
 public:
  /// With nothing in it.
  explicit Library(LibraryOptions options = {});
  /// With a Limn, WGSL or GLSL file and its imports, which are compiled again on a thread of its own at each save.
  static Result<Library> watch(const std::string& path, LibraryOptions options = {});
  /// As `watch`, for files from elsewhere. Call `reload` when one may have changed.
  static Result<Library> open(std::shared_ptr<Resolver> files, std::string entry, LibraryOptions options = {});

  /// Checks the declarations in `source`, on this thread. If they pass, each replaces all others of its name, even in
  /// later saves of a file. Messages call the source `name`.
  [[nodiscard]] Result<> define(std::string source, std::string name = "definition") const;
  /// Reads the files again on the library's thread, and compiles them if they have changed.
  void reload() const;
  /// Waits for that thread.
  void wait() const;
  /// Why the files, as last saved, are not in force. Empty if they are.
  std::vector<Diagnostic> errors() const;

  Result<ProgramInfo> program(const ProgramName& name) const;
  LibraryCounts counts() const;

 private:
  friend struct live::Access;
  explicit Library(std::shared_ptr<live::LibraryState> state) : state_(std::move(state)) {}

  std::shared_ptr<live::LibraryState> state_;
};

}  // namespace limn
