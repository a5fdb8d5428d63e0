#pragma once

#include "sketch/reloader.hpp"
#include "sketch/version.hpp"

namespace limn::sketch {

/// A save on its way to the screen.
struct Candidate {
  Save save;
  std::unique_ptr<Version> version;  ///< Null if `problems` rules the save out.
  ResetPlan plan;
  std::vector<Diagnostic> problems;
  std::vector<Diagnostic> warnings;
  /// Set if the save looks like a file that is still being written. It waits until then for a better one.
  std::optional<Clock::time_point> doubted_until;
  bool met_loss = false;  ///< The device was lost while it was being taken in.
};

/// Decides, on the frame's thread, which save is next and when, and which files matter.
class Saves {
 public:
  explicit Saves(Context& context);

  Reloader& reloader() { return reloader_; }
  /// Of the save that is next, if it compiled.
  const Compilation* next_compilation() const;
  bool waiting() const { return next_.has_value(); }
  bool busy() const { return waiting() || typed_ || reloader_.busy(); }

  /// It becomes a save once those before it have been dealt with.
  void type(Typed typed) { typed_ = std::move(typed); }

  /// Takes the latest save and starts its pipelines. Returns whether a save is due. `running` may be null.
  bool advance(const Version* running);
  /// The save that is due. `settle` must follow, with the sources that are in force if they are others.
  Candidate take();
  void settle(SharedSources in_force);
  /// In place of `settle`, for a save that a lost device has failed. It is next again.
  void put_back(Save save, const Version* running);
  /// After a recovery: starts the pipelines of the save that is next afresh.
  void prepare_again(const Version* running);

  /// Names the assets that a rejected save needs, so that it is tried again when they change. `take` forgets them.
  void wait_for(AssetSet assets) { wanted_ = std::move(assets); }
  /// Brings `paths` up to date, and says whether it changed.
  bool update_paths(Version* running);
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  bool drops_definitions(const Sources& sources) const;
  bool is_news(const Save& save) const;
  Candidate judge(Save save, const Version* running) const;
  Candidate judge_typed(Save save, const Version* running) const;

  Context& context_;
  Reloader reloader_;
  std::optional<Typed> typed_;
  std::optional<Candidate> next_;
  SharedSources in_force_;
  // The files as they were in the last save that was taken in or rejected.
  SharedSources sources_;
  AssetSet assets_;
  AssetSet wanted_;
  bool taken_ = false;
  std::vector<std::string> paths_;
};

}  // namespace limn::sketch
