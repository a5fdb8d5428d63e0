#pragma once

#include "sites/script.hpp"
#include "sketch/library.hpp"
#include "sketch/resets.hpp"

namespace limn::sketch {

/// One compiled program with its variables and assets. It serves the primitives that the executor does not.
class Version final : sites::Services {
 public:
  /// Starts to build the pipelines that it will need to take over from `running`, which may be null.
  Version(Context& context, std::shared_ptr<const Program> program, const Version* running);

  const Program& program() const { return script_.program(); }
  Library& library() { return library_; }
  const Library& library() const { return library_; }
  bool ready() const { return script_.ready(); }

  /// What taking over from `running` would keep, given the assets as they now are. A variable that has just been typed
  /// starts afresh, even if its text is the same.
  ResetPlan plan(const Version* running, const AssetSet& latest, const TypedCode* typed = nullptr) const;
  /// Copies what the plan keeps and builds the rest. It changes nothing of `running`, apart from what it records.
  Result<> start(Version* running, const AssetSet& latest, const ResetPlan& plan);
  /// As `start`, and then runs the typed statements.
  Result<> start_typed(Version* running, const AssetSet& latest, const ResetPlan& plan, const TypedCode& code);
  /// Runs `frame()`, if the program has one.
  Result<> frame();

 private:
  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
  void print(std::string_view line);
  void copy_kept(Version& running, const ResetPlan& plan);
  Result<> build_state(const ResetPlan& plan);
  Result<> run(const StateCode& code, AssetSet& loads);

  Context& context_;
  Library library_;
  sites::Script script_;
  std::optional<FunctionIndex> frame_;
  std::vector<AssetSet> initializer_loads_;
  AssetSet setup_loads_;
};

}  // namespace limn::sketch
