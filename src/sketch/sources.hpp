#pragma once

#include <map>

#include "assets/pack.hpp"
#include "sketch/readings.hpp"
#include "sketch/typed.hpp"

namespace limn::sketch {

using Texts = std::map<std::string, std::string, std::less<>>;

/// A program's source files and typed definitions as they were at one time, compiled.
struct Sources {
  Compilation compilation;
  Readings readings;
  Texts texts;                        ///< Typed code is compiled with these, whatever has been saved since.
  std::vector<Addition> definitions;  ///< The typed ones that are in force.
  std::optional<TypedCode> typed;     ///< If that, and not a save, is what is new.
  std::vector<Diagnostic> messages;   ///< The errors and warnings to show.
};
using SharedSources = std::shared_ptr<const Sources>;

struct CompiledFile {
  Compilation compilation;
  assets::Pack pack;  ///< All the sources that went into it.
};

/// Compiles an entry file, or the sources in a `.limnpack`. For a pack, no other path is read.
CompiledFile compile_file(Compiler& compiler, Resolver& resolver, std::string_view file, const CompileOptions& options);

struct SourceOptions {
  std::string entry;  ///< If it is empty, so is the entry file.
  CodeTargets targets;
  bool interactive = false;
  std::string standard_folder;
  toys::Options toy;
};

/// Compiles what is new together with what is in force, which may be nothing. One thread may use it at a time.
class SourceCompiler {
 public:
  SourceCompiler(Resolver& resolver, SourceOptions options) : resolver_(resolver), options_(std::move(options)) {}

  /// The files as they are now. A typed definition goes if the entry file's own has changed, or if it no longer fits.
  SharedSources compile_files(const Sources* in_force);
  SharedSources compile_typed(Typed typed, const Sources* in_force);

 private:
  Sources compile(Texts texts, std::vector<Addition> definitions, const Addition* statements = nullptr);
  Sources compile_fitting(Texts texts, std::vector<Addition> definitions, std::vector<Diagnostic>& warnings);

  Resolver& resolver_;
  SourceOptions options_;
  Compiler compiler_;
};

}  // namespace limn::sketch
