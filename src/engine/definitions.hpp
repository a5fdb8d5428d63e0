#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "base/function_ref.hpp"
#include "base/jobs.hpp"
#include "compiler/compiler.hpp"
#include "engine/code.hpp"
#include "engine/linked_program.hpp"
#include "limn/library.hpp"

namespace limn::engine {

/// One program for one kind of device. While anything holds it, each compile links it again.
struct Link {
  struct Key {
    std::string program;
    std::vector<std::string> stages;  ///< Sorted.
    CodeKind code;

    auto operator<=>(const Key&) const = default;
  };
  using Outcome = Result<std::shared_ptr<const LinkedProgram>>;

  Key key;
  /// For `Definitions::read` only. A compile that leaves the program as it was leaves the same pointer.
  Outcome latest;
};

/// The sources that are in force, and the programs that are linked from them. Any thread may call it.
class Definitions {
 public:
  /// Gets every path that a compile asked for, found or not.
  using OnPaths = std::function<void(std::vector<std::string>)>;

  /// Holds nothing until the first `load`.
  Definitions(std::shared_ptr<Resolver> files, std::string entry, LibraryOptions options, OnPaths on_paths = {});
  ~Definitions();

  // These compile on the calling thread.
  Result<> load();
  Result<> define(Addition addition);
  /// Adds the shaders of a module of `std/`, such as `std::render::roles`. It costs nothing the second time.
  Result<> require(std::string module);
  /// Has `program` hold the code of its sites for this kind of device. Likewise.
  Result<> require_sites(CodeKind code);

  /// Has the worker load the files again. A burst of calls costs at most two compiles.
  void reload();
  void wait();
  /// Waits, and ignores each later `reload`.
  void stop();

  // The rest never wait for a compile.
  std::shared_ptr<const Link> link(const ProgramName& name, CodeKind code);
  std::shared_ptr<const Shaders> shaders() const;
  /// The host code, with the features and pipelines.
  std::shared_ptr<const Program> program() const;
  /// Advances with each compile that passes.
  uint64_t revision() const { return revision_; }
  /// While `reader` runs, every link's `latest` is of one revision.
  void read(FunctionRef<void()> reader) const;
  /// Whether any shader could take a value of this name, in this group or in any.
  bool declares(std::string_view variable, std::optional<uint32_t> group = {}) const;
  std::vector<Diagnostic> errors() const;
  LibraryCounts counts() const { return {compiles_, links_made_}; }

 private:
  /// By path. Nothing for a file that could not be read.
  using Texts = std::map<std::string, std::optional<std::string>, std::less<>>;
  class Snapshot;
  /// What is compiled beside the files.
  struct Extras {
    std::vector<std::string> modules;
    CodeTargets sites{.spirv = false};
  };

  Result<> require(FunctionRef<bool(const Extras&)> has, FunctionRef<void(Extras&)> add);
  Result<> extend(std::vector<Addition> additions);
  void work();
  bool files_changed() const;
  /// Gives the errors, and puts the result in force if there are none. It reads the files that `texts` lacks into it.
  std::vector<Diagnostic> compile(Texts& texts, std::vector<Addition> additions);
  void publish(std::shared_ptr<const Shaders> shaders, std::shared_ptr<const Program> program);
  Link::Outcome link_now(const Shaders& shaders, const Link::Key& key);

  const std::shared_ptr<Resolver> files_;
  const std::string entry_;
  const LibraryOptions options_;
  const OnPaths on_paths_;

  std::mutex compiling_;  ///< Held for a whole compile, and guards these.
  Compiler compiler_;
  Texts in_force_;
  Texts last_read_;
  std::vector<Addition> additions_;
  Extras extras_;
  std::vector<std::string> warnings_;

  mutable std::mutex mutex_;  ///< Held briefly, and guards these.
  std::shared_ptr<const Shaders> shaders_;
  std::shared_ptr<const Program> program_;
  Extras extras_in_force_;
  std::map<Link::Key, std::weak_ptr<Link>> links_;
  std::vector<Diagnostic> errors_;
  bool reload_wanted_ = false;
  bool working_ = false;
  bool stopped_ = false;
  std::condition_variable idle_;

  std::atomic<uint64_t> revision_ = 0;
  std::atomic<uint64_t> compiles_ = 0;
  std::atomic<uint64_t> links_made_ = 0;
  Jobs worker_{1};
};

}  // namespace limn::engine
