#pragma once

#include <optional>

#include "features/calls.hpp"
#include "features/textures.hpp"
#include "limn/forward.hpp"
#include "limn/scene.hpp"
#include "vm/machine.hpp"

namespace limn::features {

/// What only a sketch has.
class SceneValues {
 public:
  virtual Camera camera(const Word* record) = 0;
  virtual Result<Material> material(Ref material) = 0;
  virtual void nodes(Ref list, std::vector<Node>& nodes) = 0;

 protected:
  ~SceneValues() = default;
};

/// Runs the features and pipelines of one version of a program, whose executor records into the renderer's graph.
/// The program must have `features`.
class Runner final : vm::Roots {
 public:
  Runner(sites::Executor& executor, vm::Machine& machine, SceneValues* scenes);
  ~Runner();

  /// For those of `LIMN_VIEW_PRIMITIVES`.
  Result<> call(Primitive primitive, const Word* arguments, Word* result);

  /// Records the view as the program last planned. It may be in the midst of serving a primitive.
  Result<> record_planned(RenderContext& context);
  /// Runs a `@pipeline` function.
  Result<> run(const Call& call, RenderContext& context) { return enter(call, context, nullptr); }
  /// Runs a `@feature` function, or applies a `@pixel_effect`.
  Result<> run(const Call& call, FeatureView& view);

  /// Loans that are made outside a call last until `Textures::end_loans`.
  Textures& textures() { return textures_; }
  static Needs needs_of(const Callable& function);

 private:
  class Step;
  class Serving;

  /// A call that has not returned.
  struct Open {
    uint32_t lease;
    RenderContext& context;
    FeatureView* feature;
    uint64_t key;
    uint32_t histories = 0;
  };
  /// What a call has been given, by the index that it knows it by.
  template <class Handle>
  struct Held {
    uint32_t lease;
    Handle handle;
  };

  Result<> enter(const Call& call, RenderContext& context, FeatureView* feature);
  /// Its arguments last as long as the graph's frame, and what they refer to until the outermost call has returned.
  Result<Call> hold(const CallRecord& record);
  Result<std::span<const Call>> hold_all(Ref list);
  Result<> record_forward(RenderContext& context, std::span<const Call> features);
  Result<> record_pipeline(RenderContext& context, const CallRecord& pipeline, Ref features);
  /// Gives the renderer's programs the CPU's state as it is now.
  Result<> share_state(RenderContext& context);
  /// For code that a renderer calls, which can return nothing. `outcome` then gives the error, with its place.
  void note(RenderContext& context, Result<> result);
  Result<> outcome();
  void visit_roots(FunctionRef<void(std::span<const Word>)> visit) const override;

  sites::Executor& executor_;
  vm::Machine& machine_;
  const Features& features_;
  SceneValues* scenes_;
  Textures textures_;
  std::vector<std::optional<FunctionIndex>> functions_;  ///< By callable.
  std::optional<FunctionIndex> shared_;
  Forward forward_;

  std::array<Word, 1 + words_of<CallRecord>> plan_{};  ///< The list of features, and the pipeline.
  Open* open_ = nullptr;
  uint32_t depth_ = 0;
  std::optional<Diagnostic> error_;
  std::vector<Ref> held_;
  std::vector<Held<Culled>> culled_;
  std::vector<Held<DrawList>> lists_;
  std::vector<std::unique_ptr<Step>> steps_;
  size_t steps_in_use_ = 0;
  std::vector<Word> words_;
  std::vector<Node> nodes_;
};

}  // namespace limn::features
