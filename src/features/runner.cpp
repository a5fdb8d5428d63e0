#include "features/runner.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <glm/matrix.hpp>

#include "base/hash.hpp"
#include "features/leased.hpp"

namespace limn::features {
namespace {

static_assert(hook_names.size() == static_cast<size_t>(Hook::before_output) + 1 &&
              first_hook_with_color == static_cast<uint32_t>(Hook::after_opaque) &&
              first_hook_after_scene == static_cast<uint32_t>(Hook::after_transparent) &&
              hook_of_effects == static_cast<uint32_t>(Hook::after_post));

/// A `View`.
struct ViewRecord {
  glm::uvec2 size;
  glm::vec3 position;
  glm::mat4 view;
  glm::mat4 projection;
  glm::mat4 view_projection;
  glm::mat4 inverse_projection;
  glm::mat4 inverse_view_projection;
  Word is_auxiliary;
  Word lease;
};

/// Never zero. A variable may keep a lease through a save, so each version of a program does not count for itself.
uint32_t next_lease() {
  static std::atomic<uint32_t> last = 0;
  const uint32_t lease = ++last;
  return lease != 0 ? lease : ++last;
}

ViewRecord describe(const RenderContext& context, glm::uvec2 size, uint32_t lease) {
  const Camera camera = context.camera();
  const glm::vec2 whole = context.size();
  const glm::mat4 projection = camera.projection_for(whole.x / whole.y);
  const glm::mat4 to_world = glm::inverse(camera.view);
  const glm::mat4 to_camera = glm::inverse(projection);
  return {size,
          to_world[3],
          camera.view,
          projection,
          projection * camera.view,
          to_camera,
          to_world * to_camera,
          context.is_auxiliary(),
          lease};
}

}  // namespace

/// One call in the list that Forward is given.
class Runner::Step final : public FeatureRuntime {
 public:
  explicit Step(Runner& runner) : runner_(runner) {}
  void record(FeatureView& view) override { runner_.note(view.context(), runner_.run(call, view)); }

  Call call;

 private:
  Runner& runner_;
};

Runner::Runner(sites::Executor& executor, vm::Machine& machine, SceneValues* scenes)
    : executor_(executor),
      machine_(machine),
      features_(*machine.program().features),
      scenes_(scenes),
      textures_(executor),
      shared_(machine.program().find_export(Features::shared_export)) {
  for (const Callable& each : features_.callables)
    functions_.push_back(machine.program().find_export(Callable::export_mark + each.name));
  executor.heap().add_roots(*this);
}

Runner::~Runner() { executor_.heap().remove_roots(*this); }

void Runner::visit_roots(FunctionRef<void(std::span<const Word>)> visit) const {
  visit(plan_);
  visit(held_);
}

Needs Runner::needs_of(const Callable& function) {
  const bool samples = function.samples_color || function.samples_depth;
  return {function.samples_color, function.samples_depth, samples && function.hook < first_hook_after_scene};
}

void Runner::note(RenderContext& context, Result<> result) {
  if (result) return;
  if (!error_) error_ = result.error();
  context.fail(std::move(result.error()));
}

Result<> Runner::outcome() {
  if (error_) return Failure(*std::exchange(error_, std::nullopt));
  return executor_.graph().status();
}

Result<Call> Runner::hold(const CallRecord& record) {
  LIMN_LET(Call call, find_call(features_, executor_.heap(), record));
  held_.push_back(record.arguments);
  call.arguments = executor_.graph().arena().copy(call.arguments);
  return call;
}

Result<std::span<const Call>> Runner::hold_all(Ref list) {
  if (list == 0) return {};
  const std::vector<Word>& words = executor_.heap().list(list);
  const std::span<Call> calls = executor_.graph().arena().make_array<Call>(words.size() / words_of<CallRecord>);
  for (size_t i = 0; i < calls.size(); ++i) {
    CallRecord record;
    std::memcpy(&record, &words[i * words_of<CallRecord>], sizeof record);
    LIMN_LET(calls[i], hold(record));
    // One place in the code may have made several, in a loop.
    while (std::ranges::count(calls.first(i), calls[i].key, &Call::key) != 0) calls[i].key = hash_mix(calls[i].key, 1);
  }
  return calls;
}

Result<> Runner::share_state(RenderContext& context) {
  if (!shared_) return {};
  words_.resize(machine_.program().bytecode.functions[*shared_].result_words);
  LIMN_TRY(machine_.call(*shared_, {}, words_));
  return view_of(context).map(
      [&](render::View* view) { view->set_values(textures_.variables(features_.shared, words_)); });
}

Result<> Runner::record_planned(RenderContext& context) {
  const bool was_held = executor_.hold_frame(true);
  ++depth_;
  Result<> recorded = record_pipeline(context, {plan_[1], plan_[2], plan_[3], plan_[4]}, plan_[0]);
  --depth_;
  held_.clear();
  plan_ = {};
  executor_.hold_frame(was_held);
  return recorded;
}

Result<> Runner::record_pipeline(RenderContext& context, const CallRecord& pipeline, Ref features) {
  if (executor_.heap().string(pipeline.function).empty()) {
    LIMN_LET(const std::span<const Call> calls, hold_all(features));
    return record_forward(context, calls);
  }
  LIMN_LET(const Call call, hold(pipeline));
  LIMN_TRY(check_kind(*call.function, CallKind::pipeline));
  return enter(call, context, nullptr);
}

Result<> Runner::record_forward(RenderContext& context, std::span<const Call> features) {
  LIMN_TRY(share_state(context));
  const std::span<ActiveFeature> active = executor_.graph().arena().make_array<ActiveFeature>(features.size());
  const size_t first_step = steps_in_use_;
  for (size_t i = 0; i < features.size(); ++i) {
    if (steps_in_use_ == steps_.size()) steps_.push_back(std::make_unique<Step>(*this));
    Step& step = *steps_[steps_in_use_++];
    step.call = features[i];
    active[i] = {static_cast<Hook>(step.call.function->hook), needs_of(*step.call.function), &step};
  }
  forward_.record(context, active);
  steps_in_use_ = first_step;
  return outcome();
}

Result<> Runner::run(const Call& call, FeatureView& view) {
  if (call.function->kind != CallKind::pixel_effect) {
    LIMN_TRY(check_kind(*call.function, CallKind::feature));
    return enter(call, view.context(), &view);
  }
  LIMN_TRY(share_state(view.context()));
  view.apply({call.function->name, textures_.arguments(call)});
  return {};
}

Result<> Runner::enter(const Call& call, RenderContext& context, FeatureView* feature) {
  LIMN_TRY(outcome());
  LIMN_TRY(check_device(*call.function, [&](ShaderFeature wanted) {
    return context.supports(wanted) && (wanted != ShaderFeature::compute || !executor_.store().buffers().on_vm());
  }));
  Open open{next_lease(), context, feature, call.key};
  const ViewRecord view = describe(context, feature ? feature->size() : context.size(), open.lease);
  words_.resize(words_of<ViewRecord>);
  std::memcpy(words_.data(), &view, sizeof view);
  words_.insert(words_.end(), call.arguments.begin(), call.arguments.end());

  Open* const outer = std::exchange(open_, &open);
  const bool was_held = executor_.hold_frame(true);
  const size_t loans = textures_.loans();
  const size_t culled = culled_.size();
  const size_t lists = lists_.size();
  ++depth_;
  Result<> ran = machine_.call(*functions_[static_cast<size_t>(call.function - features_.callables.data())], words_);
  if (--depth_ == 0) held_.clear();
  lists_.resize(lists);
  culled_.resize(culled);
  textures_.end_loans(loans);
  executor_.hold_frame(was_held);
  open_ = outer;
  return ran.and_then([&] { return share_state(context); });
}

}  // namespace limn::features
