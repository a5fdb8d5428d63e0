#include "limn/library.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "live/state.hpp"

namespace limn {

using live::Access;

namespace {

/// Reads what stands in for `std/` from disk, wherever the other files come from.
class WithStandard final : public Resolver {
 public:
  WithStandard(std::shared_ptr<Resolver> files, std::string folder)
      : files_(std::move(files)), folder_(std::move(folder)) {}

  Result<std::string> read(std::string_view path) override {
    return path.starts_with(folder_) ? disk_.read(path) : files_->read(path);
  }
  std::string display_name(std::string_view path) const override {
    return path.starts_with(folder_) ? std::string(path) : files_->display_name(path);
  }

 private:
  std::shared_ptr<Resolver> files_;
  std::string folder_;
  FileResolver disk_{""};
};

/// Makes the folder absolute, or else warns and forgets it.
void find_standard_folder(LibraryOptions& options) {
  std::error_code error;
  const std::string given = std::exchange(options.standard_folder, {});
  if (std::filesystem::is_directory(given, error)) {
    options.standard_folder = std::filesystem::canonical(given, error).string();
  } else if (!given.empty() && options.on_diagnostic) {
    options.on_diagnostic({.id = "missing-file",
                           .message = fmt::format("there is no folder '{}' to stand in for std", given),
                           .severity = Severity::warning});
  }
}

Result<std::shared_ptr<live::LibraryState>> load(std::shared_ptr<Resolver> files, std::string entry,
                                                 LibraryOptions options, const std::string* watched_folder) {
  auto state = std::make_shared<live::LibraryState>();
  find_standard_folder(options);
  const std::string standard = options.standard_folder;
  if (!standard.empty()) files = std::make_shared<WithStandard>(std::move(files), standard + '/');
  const auto on_paths = [&watcher = state->watcher,
                         watched = watched_folder ? "" : standard](std::vector<std::string> paths) {
    std::erase_if(paths, [&](const std::string& path) { return !path.starts_with(watched); });
    if (watcher) watcher->watch(std::move(paths));
  };
  state->definitions =
      std::make_unique<engine::Definitions>(std::move(files), std::move(entry), std::move(options), on_paths);
  if (watched_folder || !standard.empty()) {
    const auto on_change = [&definitions = *state->definitions](std::string_view) { definitions.reload(); };
    LIMN_LET(state->watcher, watch::Watcher::create(watched_folder ? *watched_folder : standard, on_change));
  }
  LIMN_TRY(state->definitions->load());
  return state;
}

std::shared_ptr<live::LibraryState> load_nothing(LibraryOptions options) {
  const std::string entry = "library.limn";
  auto files = std::make_shared<MemoryResolver>();
  files->set(entry, "");
  Result<std::shared_ptr<live::LibraryState>> state = load(std::move(files), entry, std::move(options), nullptr);
  LIMN_CHECK(state.has_value());
  return std::move(*state);
}

}  // namespace

// The watcher and the compiler's thread call each other.
live::LibraryState::~LibraryState() { definitions->stop(); }

void print_diagnostic(const Diagnostic& diagnostic) { std::fputs(to_string(diagnostic).c_str(), stderr); }

Library::Library(LibraryOptions options) : state_(load_nothing(std::move(options))) {}

Result<Library> Library::watch(const std::string& path, LibraryOptions options) {
  const std::filesystem::path whole(path);
  const std::string folder = whole.parent_path().string();
  LIMN_LET(auto state,
           load(std::make_shared<FileResolver>(folder), whole.filename().string(), std::move(options), &folder));
  return Library(std::move(state));
}

Result<Library> Library::open(std::shared_ptr<Resolver> files, std::string entry, LibraryOptions options) {
  if (!files) return fail("null-handle", "the resolver is null");
  LIMN_LET(auto state, load(std::move(files), std::move(entry), std::move(options), nullptr));
  return Library(std::move(state));
}

Result<> Library::define(std::string source, std::string name) const {
  return state_->definitions->define({std::move(name), std::move(source)});
}

void Library::reload() const { state_->definitions->reload(); }
void Library::wait() const { state_->definitions->wait(); }
std::vector<Diagnostic> Library::errors() const { return state_->definitions->errors(); }
LibraryCounts Library::counts() const { return state_->definitions->counts(); }

Result<ProgramInfo> Library::program(const ProgramName& name) const {
  const std::shared_ptr<const engine::Link> link = state_->definitions->link(name, engine::CodeKind::spirv);
  engine::Link::Outcome linked;
  state_->definitions->read([&] { linked = link->latest; });
  LIMN_LET(auto program, std::move(linked));
  return Access::wrap<ProgramInfo>(std::move(program));
}

}  // namespace limn
