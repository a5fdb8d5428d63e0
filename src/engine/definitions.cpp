#include "engine/definitions.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "compiler/shaders.hpp"

namespace limn::engine {
namespace {

std::optional<std::string> text_of(Result<std::string> bytes) {
  return bytes ? std::optional(std::move(*bytes)) : std::nullopt;
}

/// The first error, with the others as its notes.
Result<> as_result(std::vector<Diagnostic> errors) {
  if (errors.empty()) return {};
  for (Diagnostic& other : std::span(errors).subspan(1)) {
    errors[0].notes.push_back({"also: " + other.message, std::move(other.place)});
  }
  return Failure(std::move(errors[0]));
}

}  // namespace

/// Serves the texts that it has, and adds those that it lacks.
class Definitions::Snapshot final : public Resolver {
 public:
  Snapshot(Resolver& files, Texts& texts) : files_(files), texts_(texts) {}

  Result<std::string> read(std::string_view path) override {
    const std::scoped_lock lock(mutex_);
    std::optional<std::string>& text = texts_[std::string(path)];
    if (text) return *text;
    Result<std::string> bytes = files_.read(path);
    text = text_of(bytes);
    return bytes;
  }
  std::string display_name(std::string_view path) const override { return files_.display_name(path); }

 private:
  Resolver& files_;
  Texts& texts_;
  std::mutex mutex_;
};

Definitions::Definitions(std::shared_ptr<Resolver> files, std::string entry, LibraryOptions options, OnPaths on_paths)
    : files_(std::move(files)),
      entry_(std::move(entry)),
      options_(std::move(options)),
      on_paths_(std::move(on_paths)) {}

Definitions::~Definitions() { stop(); }

Result<> Definitions::load() {
  const std::scoped_lock compiling(compiling_);
  return as_result(compile(last_read_, {}));
}

Result<> Definitions::define(Addition addition) {
  const std::scoped_lock compiling(compiling_);
  std::vector<Addition> additions = additions_;
  additions.push_back(std::move(addition));
  return extend(std::move(additions));
}

Result<> Definitions::require(std::string module) {
  return require([&](const Extras& extras) { return std::ranges::count(extras.modules, module) != 0; },
                 [&](Extras& extras) { extras.modules.push_back(std::move(module)); });
}

Result<> Definitions::require_sites(CodeKind code) {
  constexpr std::array forms{&CodeTargets::spirv, &CodeTargets::glsl, &CodeTargets::wgsl};
  const auto form = forms[static_cast<size_t>(code)];
  return require([&](const Extras& extras) { return extras.sites.*form; },
                 [&](Extras& extras) { extras.sites.*form = true; });
}

Result<> Definitions::require(FunctionRef<bool(const Extras&)> has, FunctionRef<void(Extras&)> add) {
  if (const std::scoped_lock lock(mutex_); has(extras_in_force_)) return {};
  const std::scoped_lock compiling(compiling_);
  if (has(extras_)) return {};
  Extras before = extras_;
  add(extras_);
  Result<> result = extend(additions_);
  if (!result) extras_ = std::move(before);
  return result;
}

Result<> Definitions::extend(std::vector<Addition> additions) {
  // Against the files that are in force, so that a broken save is not held against it.
  Texts texts = in_force_;
  LIMN_TRY(as_result(compile(texts, std::move(additions))));
  if (errors().empty()) {
    last_read_ = std::move(texts);
  } else {
    last_read_.clear();  // It may be what the broken save lacked.
    reload();
  }
  return {};
}

void Definitions::reload() {
  std::unique_lock lock(mutex_);
  if (stopped_) return;
  reload_wanted_ = true;
  if (std::exchange(working_, true)) return;
  lock.unlock();
  worker_.run([this] { work(); });
}

void Definitions::wait() {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return !working_; });
}

void Definitions::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  reload_wanted_ = false;
  idle_.wait(lock, [&] { return !working_; });
}

void Definitions::work() {
  const auto take_request = [this] {
    const std::scoped_lock lock(mutex_);
    working_ = std::exchange(reload_wanted_, false);
    if (!working_) idle_.notify_all();
    return working_;
  };
  while (take_request()) {
    const std::scoped_lock compiling(compiling_);
    if (!files_changed()) continue;
    last_read_.clear();
    std::vector<Diagnostic> errors = compile(last_read_, additions_);
    if (options_.on_diagnostic) std::ranges::for_each(errors, options_.on_diagnostic);
    const std::scoped_lock lock(mutex_);
    errors_ = std::move(errors);
  }
}

bool Definitions::files_changed() const {
  bool changed = last_read_.empty();
  for (const auto& [path, old_text] : last_read_) {
    const std::optional<std::string> text = text_of(files_->read(path));
    // An editor empties a file for a moment as it saves, and an empty file would pass the check.
    if (path == entry_ && text && text->empty() && text != old_text) return false;
    changed |= text != old_text;
  }
  return changed;
}

std::vector<Diagnostic> Definitions::compile(Texts& texts, std::vector<Addition> additions) {
  Snapshot snapshot(*files_, texts);
  CompileOptions options{.flags = options_.flags, .targets = extras_.sites, .additions = std::move(additions)};
  options.open_ended = true;
  options.modules = extras_.modules;
  options.standard_folder = options_.standard_folder;
  // An empty library declares no override, which is not worth a warning.
  if (!options.additions.empty() || snapshot.read(entry_) != std::string()) options.overrides = options_.overrides;
  Compilation compilation = compiler_.compile(snapshot, entry_, options);
  ++compiles_;

  std::vector<Diagnostic> errors;
  std::vector<std::string> warnings;
  for (Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.severity == Severity::error) {
      errors.push_back(std::move(diagnostic));
    } else if (std::ranges::count(warnings_, warnings.emplace_back(diagnostic.message)) == 0 &&
               options_.on_diagnostic) {
      options_.on_diagnostic(diagnostic);
    }
  }
  if (errors.empty()) {
    warnings_ = std::move(warnings);
    in_force_ = texts;
    additions_.clear();
    for (size_t i = 0; i < options.additions.size(); ++i) {
      if (compilation.additions_in_force[i]) additions_.push_back(std::move(options.additions[i]));
    }
    publish(std::move(compilation.shaders), std::move(compilation.program));
  }
  if (on_paths_) {
    for (const auto& [path, text] : last_read_) compilation.paths.push_back(path);
    std::ranges::sort(compilation.paths);
    compilation.paths.erase(std::unique(compilation.paths.begin(), compilation.paths.end()), compilation.paths.end());
    on_paths_(std::move(compilation.paths));
  }
  return errors;
}

void Definitions::publish(std::shared_ptr<const Shaders> shaders, std::shared_ptr<const Program> program) {
  std::map<std::shared_ptr<Link>, Link::Outcome> outcomes;
  std::unique_lock lock(mutex_);
  // Linking is done without the lock, so more programs may be asked for meanwhile.
  for (std::vector<std::shared_ptr<Link>> unlinked;; unlinked.clear()) {
    std::erase_if(links_, [](const auto& entry) { return entry.second.expired(); });
    for (const auto& [key, weak] : links_) {
      if (auto link = weak.lock(); link && !outcomes.contains(link)) unlinked.push_back(std::move(link));
    }
    if (unlinked.empty()) break;
    lock.unlock();
    for (const std::shared_ptr<Link>& link : unlinked) outcomes.emplace(link, link_now(*shaders, link->key));
    lock.lock();
  }
  // Swapped, so that what is replaced is freed after the lock.
  for (auto& [link, outcome] : outcomes) {
    if (!outcome || !link->latest || (*outcome)->blueprint.hash != (*link->latest)->blueprint.hash)
      std::swap(link->latest, outcome);
  }
  shaders_.swap(shaders);
  program_.swap(program);
  extras_in_force_ = extras_;
  ++revision_;
  lock.unlock();
}

Link::Outcome Definitions::link_now(const Shaders& shaders, const Link::Key& key) {
  ++links_made_;
  const CodeTargets targets = only(key.code);
  return (key.stages.empty() ? shaders.link(key.program, targets) : shaders.link(key.stages, targets))
      .and_then(LinkedProgram::create);
}

std::shared_ptr<const Link> Definitions::link(const ProgramName& name, CodeKind code) {
  Link::Key key{name.program, name.stages, code};
  std::ranges::sort(key.stages);
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<Link>& known = links_[key];
  std::shared_ptr<Link> link = known.lock();
  if (!link) known = link = std::make_shared<Link>(Link{key, link_now(*shaders_, key)});
  return link;
}

std::shared_ptr<const Shaders> Definitions::shaders() const {
  const std::scoped_lock lock(mutex_);
  return shaders_;
}

std::shared_ptr<const Program> Definitions::program() const {
  const std::scoped_lock lock(mutex_);
  return program_;
}

void Definitions::read(FunctionRef<void()> reader) const {
  const std::scoped_lock lock(mutex_);
  reader();
}

bool Definitions::declares(std::string_view variable, std::optional<uint32_t> group) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(shaders_->variables(), [&](const Shaders::Variable& each) {
    return each.name == variable && each.group == group.value_or(each.group);
  });
}

std::vector<Diagnostic> Definitions::errors() const {
  const std::scoped_lock lock(mutex_);
  return errors_;
}

}  // namespace limn::engine
