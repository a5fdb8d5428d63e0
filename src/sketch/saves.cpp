#include "sketch/saves.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::sketch {
namespace {

bool has_frame(const Program& program) { return program.find_export("frame").has_value(); }

bool has_hook(const Program& program) { return program.setup || has_frame(program); }

bool loses_hook(const Program& before, const Program& after) {
  return (before.setup && !after.setup) || (has_frame(before) && !has_frame(after));
}

bool has_shorter_file(const Readings& before, const Readings& after) {
  return std::ranges::any_of(after, [&](const auto& file) {
    const auto old = before.find(file.first);
    return old != before.end() && file.second.size < old->second.size;
  });
}

bool has_newly_broken_asset(const AssetSet& before, const AssetSet& after) {
  return std::ranges::any_of(after,
                             [&](const SharedAsset& asset) { return !asset->content && superseded(*asset, before); });
}

Diagnostic warning_about(std::string file, Failure failure) {
  Diagnostic warning = std::move(failure.value());
  warning.place = {std::move(file), 1, 1};
  warning.severity = Severity::warning;
  return warning;
}

CodeTargets targets_for(const Context& context) {
  // Mesa's software devices leave a loop after 65,535 turns, and say nothing.
  const bool is_software = context.executor.engine().device().adapter().kind == rhi::AdapterKind::software;
  const uint32_t live_budget = is_software ? 64000 : 1U << 22U;
  CodeTargets targets = context.executor.targets();
  targets.loop_budget = context.options.loop_budget.value_or(context.options.offline ? 0 : live_budget);
  return targets;
}

}  // namespace

Saves::Saves(Context& context)
    : context_(context),
      reloader_(context.resolver, context.jobs,
                {context.options.entry, targets_for(context), context.options.interactive,
                 context.options.standard_folder, context.options.toy}) {
  advance(nullptr);
}

const Compilation* Saves::next_compilation() const {
  return next_ && next_->version ? &next_->save.sources->compilation : nullptr;
}

bool Saves::drops_definitions(const Sources& sources) const {
  return sources.compilation.program && in_force_ && sources.definitions.size() < in_force_->definitions.size();
}

bool Saves::is_news(const Save& save) const {
  return !sources_ || (next_ && next_->met_loss) || drops_definitions(*save.sources) ||
         save.sources->compilation.input_hash != sources_->compilation.input_hash ||
         std::ranges::any_of(save.assets, [&](const SharedAsset& asset) { return superseded(*asset, assets_); });
}

/// A file that is cut short either fails, or loses a hook, or at worst loses an overload that state was built with.
Candidate Saves::judge(Save save, const Version* running) const {
  Candidate candidate{std::move(save)};
  const Sources& sources = *candidate.save.sources;
  const std::shared_ptr<const Program>& program = sources.compilation.program;
  const std::string entry = context_.resolver.display_name(context_.options.entry);
  if (!program) {
    candidate.problems = sources.messages;
  } else if (running && has_hook(running->program()) && !has_hook(*program)) {
    candidate.problems = {warning_about(
        entry, fail("nothing-to-run", "this has neither 'setup' nor 'frame', so the last program goes on"))};
  } else {
    candidate.warnings = sources.messages;
    if (!has_hook(*program) && !context_.options.interactive) {
      candidate.warnings.push_back(
          warning_about(entry, fail("nothing-to-run", "this has neither 'fn setup()' nor 'fn frame()' to run")));
    } else if (running && has_frame(running->program()) && !has_frame(*program)) {
      candidate.warnings.push_back(
          warning_about(entry, fail("no-frame", "this has no 'fn frame()' any more, so the picture stands still")));
    }
    candidate.version = std::make_unique<Version>(context_, sources.compilation, running);
    candidate.plan = candidate.version->plan(running, candidate.save.assets);
  }

  if (!sources_) return candidate;
  if (program && running && loses_hook(running->program(), *program)) {
    candidate.doubted_until = candidate.save.time + context_.options.patience;
  } else if (!program || has_newly_broken_asset(assets_, candidate.save.assets) || drops_definitions(sources) ||
             (candidate.plan.runs_code() && has_shorter_file(sources_->readings, sources.readings))) {
    candidate.doubted_until = candidate.save.time + context_.options.patience / 10;
  }
  return candidate;
}

/// Typed code is whole, and is judged with the files and assets that are in force, so a broken save does not hinder it.
Candidate Saves::judge_typed(Save save, const Version* running) const {
  Candidate candidate{std::move(save)};
  const Sources& sources = *candidate.save.sources;
  if (!sources.compilation.program) {
    candidate.problems = sources.messages;
    return candidate;
  }
  if (running) candidate.save.assets = running->library().files();
  candidate.warnings = sources.messages;
  candidate.version = std::make_unique<Version>(context_, sources.compilation, running);
  candidate.plan = candidate.version->plan(running, candidate.save.assets, &*sources.typed);
  return candidate;
}

bool Saves::advance(const Version* running) {
  if (std::optional<Save> save = reloader_.take(); save && save->sources->typed) {
    next_ = judge_typed(std::move(*save), running);
  } else if (save) {
    next_ = is_news(*save) ? std::optional(judge(std::move(*save), running)) : std::nullopt;
  }
  if (typed_ && !next_ && reloader_.try_type(*typed_)) typed_.reset();
  if (!next_) return false;
  if (next_->doubted_until && (Clock::now() < *next_->doubted_until || reloader_.busy())) return false;
  return !next_->version || next_->version->ready();
}

Candidate Saves::take() {
  Candidate candidate = std::move(*next_);
  next_.reset();
  taken_ = true;
  if (candidate.save.sources->typed) return candidate;
  sources_ = candidate.save.sources;
  wanted_.clear();
  return candidate;
}

void Saves::settle(SharedSources in_force) {
  if (in_force) in_force_ = in_force;
  reloader_.settle(std::move(in_force));
}

void Saves::put_back(Save save, const Version* running) {
  next_ = judge(std::move(save), running);
  next_->met_loss = true;
}

void Saves::prepare_again(const Version* running) {
  if (!next_ || !next_->version) return;
  Candidate old = *std::exchange(next_, std::nullopt);
  old.version.reset();
  next_ = old.save.sources->typed ? judge_typed(std::move(old.save), running) : judge(std::move(old.save), running);
  next_->met_loss = old.met_loss;
  if (old.met_loss) next_->warnings.clear();  // They have been reported.
}

bool Saves::update_paths(Version* running) {
  const bool loaded = running && running->library().take_files_changed();
  if (!std::exchange(taken_, false) && !loaded) return false;
  assets_ = wanted_;
  if (running) assets_.merge(running->library().files());
  reloader_.track(assets_);

  PathSet paths;
  for (const auto& [path, reading] : sources_->readings) paths.insert(path);
  if (in_force_ && in_force_->typed) {
    for (const auto& [path, reading] : in_force_->readings) paths.insert(path);
  }
  for (const SharedAsset& asset : assets_) {
    for (const auto& [path, reading] : asset->readings) paths.insert(path);
  }
  if (std::ranges::equal(paths, paths_)) return false;
  paths_.assign(paths.begin(), paths.end());
  return true;
}

}  // namespace limn::sketch
