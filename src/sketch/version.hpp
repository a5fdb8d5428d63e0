#pragma once

#include "sites/resets.hpp"
#include "sites/script.hpp"
#include "sketch/library.hpp"
#include "sketch/settings.hpp"

namespace limn::sketch {

using sites::ResetPlan;

/// One compiled program with its variables and assets. It serves the primitives that the executor does not.
class Version final : sites::Services {
 public:
  /// Starts to build the pipelines that it will need to take over from `running`, which may be null.
  Version(Context& context, const Compilation& compilation, const Version* running);

  const Program& program() const { return script_.program(); }
  vm::Machine& machine() { return script_.machine(); }
  Library& library() { return library_; }
  const Library& library() const { return library_; }
  bool ready() const { return script_.ready() && context_.renderer.ready(shaders_); }

  /// What taking over from `running` would keep, given the assets as they now are. A variable that has just been typed
  /// starts afresh, even if its text is the same.
  ResetPlan plan(const Version* running, const AssetSet& latest, const TypedCode* typed = nullptr) const;
  /// Copies what the plan keeps, and builds the rest as far as the first `await`. It changes nothing of `running`,
  /// apart from what it records.
  Result<> start(Version* running, const AssetSet& latest, const ResetPlan& plan);
  /// As `start`, and then runs the typed statements.
  Result<> start_typed(Version* running, const AssetSet& latest, const ResetPlan& plan, const TypedCode& code);
  /// Goes on with what is suspended. Once the state is built, a tick runs or resumes `frame()`, if the program has one.
  Result<> tick();
  /// The next tick builds all state again, but for the widget variables.
  void forget_state();
  bool suspended() const { return suspended_; }
  /// Takes back the variables that `plan` gave to `typed`, a version that has only run statements.
  void take_variables(Version& typed, const ResetPlan& plan);

 private:
  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
  void copy_kept(Version& running, const ResetPlan& plan);
  Result<> build_state();
  /// Starts the function, or resumes it. `returning` is how the tick has ended if it returns.
  Result<> run(FunctionIndex function, TickEnd returning);
  Result<> request_results();
  /// With all that was recorded so far declared, so that a change of scope does not take it along.
  graph::Profiler& profiler();

  Context& context_;
  Library library_;
  sites::Script script_;
  std::shared_ptr<const Shaders> shaders_;
  std::optional<features::Runner> runner_;  ///< If the program has features, as any that renders does.
  std::optional<FunctionIndex> frame_;
  std::vector<AssetSet> initializer_loads_;
  AssetSet setup_loads_;
  std::vector<Setting> settings_;
  /// The variables whose initialisers have not ended, the next one last. `setup` counts as one more variable.
  std::vector<uint32_t> unbuilt_;
  bool suspended_ = false;
  bool ran_in_this_tick_ = false;  ///< As far as an `await`, when it was started.
  bool awaited_gpu_ = false;       ///< In the call that is under way.
  uint32_t blocking_awaits_ = 0;   ///< Since code last started or resumed.
};

}  // namespace limn::sketch
