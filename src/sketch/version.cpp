#include "sketch/version.hpp"

#include <algorithm>
#include <cstring>

#include "base/check.hpp"
#include "base/fail.hpp"
#include "blueprint/primitive_table.hpp"
#include "graph/graph.hpp"
#include "graph/profiler.hpp"
#include "sketch/scene_records.hpp"

namespace limn::sketch {
namespace {

/// Offline, `setup` ends before the first frame, so it blocks for the GPU. An endless one must still let frames pass.
constexpr uint32_t max_blocking_awaits = 16;

/// The settings that suit the program. A save may have removed a setting's variable, which is worth only a warning.
std::vector<Setting> settings_for(const Program& program, Context& context) {
  std::vector<Setting> settings;
  for (const std::string& text : context.options.settings) {
    if (Result<Setting> setting = parse_setting(program, text)) {
      settings.push_back(std::move(*setting));
    } else {
      setting.error().severity = Severity::warning;
      context.report(setting.error());
    }
  }
  return settings;
}

}  // namespace

Version::Version(Context& context, const Compilation& compilation, const Version* running)
    : context_(context),
      library_(context),
      script_(context.executor, compilation.program, this),
      shaders_(compilation.shaders),
      frame_(script_.program().find_export("frame")),
      initializer_loads_(script_.program().variables.size()) {
  script_.machine().set_time_limit(context.options.time_limit);
  script_.machine().set_interrupt_flag(context.options.interrupt);
  if (program().features) runner_.emplace(context.executor, script_.machine(), &context.renderer);
  if (running) script_.prepare(running->script_);
  context.renderer.prepare(shaders_);
}

ResetPlan Version::plan(const Version* running, const AssetSet& latest, const TypedCode* typed) const {
  if (!running) return sites::plan_resets({}, program());
  const auto is_stale = [&](const AssetSet& loads) {
    return std::ranges::any_of(loads, [&](const SharedAsset& asset) { return superseded(*asset, latest); });
  };
  sites::StaleCode stale{.setup = is_stale(running->setup_loads_)};
  for (uint32_t index = 0; index < running->initializer_loads_.size(); ++index) {
    const bool retyped = typed && typed->declares_variable(running->program().variables[index].name);
    if (retyped || is_stale(running->initializer_loads_[index])) stale.initializers.push_back(index);
  }
  // Statements leave the running version in charge of what it is still building.
  if (!typed || typed->is_definition() || !running->suspended()) {
    for (const uint32_t index : running->unbuilt_) {
      if (index == running->initializer_loads_.size()) {
        stale.setup = true;
      } else {
        stale.initializers.push_back(index);
      }
    }
  }
  return sites::plan_resets(running->program(), program(), stale);
}

Result<> Version::start(Version* running, const AssetSet& latest, const ResetPlan& plan) {
  library_.inherit(running ? &running->library_ : nullptr, latest);
  if (running) copy_kept(*running, plan);
  settings_ = settings_for(program(), context_);
  const auto variables = static_cast<uint32_t>(plan.kept.size());
  if (plan.runs_setup) unbuilt_.push_back(variables);
  for (uint32_t index = variables; index-- > 0;) {
    if (!plan.kept[index]) unbuilt_.push_back(index);
  }
  script_.machine().set_environment(context_.senses.environment());
  Result<> built = build_state();
  ran_in_this_tick_ = suspended_;
  library_.drop_unwanted();
  return built;
}

Result<> Version::start_typed(Version* running, const AssetSet& latest, const ResetPlan& plan, const TypedCode& code) {
  vm::Machine& machine = script_.machine();
  if (code.typed().interrupt) machine.set_interrupt_flag(code.typed().interrupt);
  Result<> result = start(running, latest, plan);
  if (result && !code.is_definition()) {
    result = suspended_ ? fail("cannot-await", "a statement cannot run before the state is built; save the file first")
                        : machine.call(program().find_export(TypedCode::function_name).value());
    context_.end_tick(result ? TickEnd::part : TickEnd::failed);
  }
  machine.set_interrupt_flag(context_.options.interrupt);
  return result;
}

void Version::copy_kept(Version& running, const ResetPlan& plan) {
  for (uint32_t index = 0; index < plan.kept.size(); ++index) {
    const std::optional<uint32_t> old = plan.kept[index];
    if (!old) continue;
    const std::span<const Word> from = running.script_.machine().variable(running.program().variables[*old]);
    const std::span<Word> to = script_.machine().variable(program().variables[index]);
    LIMN_CHECK(from.size() == to.size());
    std::ranges::copy(from, to.begin());
    initializer_loads_[index] = running.initializer_loads_[*old];
    library_.hold(initializer_loads_[index]);
  }
  if (program().setup && !plan.runs_setup) setup_loads_ = running.setup_loads_;
  library_.hold(setup_loads_);
}

void Version::take_variables(Version& typed, const ResetPlan& plan) {
  for (uint32_t index = 0; index < plan.kept.size(); ++index) {
    const std::optional<uint32_t> own = plan.kept[index];
    if (!own) continue;
    std::ranges::copy(typed.script_.machine().variable(typed.program().variables[index]),
                      script_.machine().variable(program().variables[*own]).begin());
  }
}

Result<> Version::build_state() {
  for (; !unbuilt_.empty(); unbuilt_.pop_back()) {
    const uint32_t index = unbuilt_.back();
    const bool is_setup = index == program().variables.size();
    library_.note_loads_in(is_setup ? &setup_loads_ : &initializer_loads_[index]);
    Result<> ran = run(is_setup ? program().setup.value().function : program().variables[index].initializer.function,
                       is_setup ? TickEnd::whole : TickEnd::part);
    library_.note_loads_in(nullptr);
    if (!ran || suspended_) return ran;
    for (const Setting& setting : settings_) {
      if (setting.variable != index) continue;
      std::ranges::copy(setting.value, script_.machine().variable(program().variables[index]).begin());
    }
  }
  return {};
}

Result<> Version::run(FunctionIndex function, TickEnd returning) {
  vm::Machine& machine = script_.machine();
  if (!suspended_) {
    awaited_gpu_ = false;
    profiler().close_scopes();
    if (!unbuilt_.empty()) profiler().begin_scope("setup");
  }
  blocking_awaits_ = 0;
  context_.executor.defer_reads(awaited_gpu_);
  Result<> result = suspended_ ? machine.resume() : machine.start(function);
  context_.executor.defer_reads(false);
  suspended_ = machine.suspended();
  if (!suspended_) profiler().close_scopes();
  context_.end_tick(!result ? TickEnd::failed : suspended_ ? TickEnd::part : returning);
  return result;
}

graph::Profiler& Version::profiler() { return context_.executor.graph().profiler(); }

Result<> Version::tick() {
  if (std::exchange(ran_in_this_tick_, false)) return {};
  script_.machine().set_environment(context_.senses.environment());
  if (!unbuilt_.empty()) {
    LIMN_TRY(build_state());
    if (suspended_) return {};
    // An error in the first frame must not take back what the state was built with.
    LIMN_TRY(context_.executor.submit());
  }
  if (!frame_) return {};
  Result<> result = run(*frame_, TickEnd::whole);
  context_.senses.count_frame();
  if (!suspended_) library_.end_frame();
  return result;
}

void Version::forget_state() {
  const std::vector<uint32_t> never_built = std::exchange(unbuilt_, {});
  const auto variables = static_cast<uint32_t>(program().variables.size());
  if (program().setup) unbuilt_.push_back(variables);
  for (uint32_t index = variables; index-- > 0;) {
    if (!program().variables[index].widget || std::ranges::count(never_built, index) != 0) unbuilt_.push_back(index);
  }
  suspended_ = ran_in_this_tick_ = false;
}

Result<> Version::request_results() {
  if (context_.options.offline && !unbuilt_.empty() && blocking_awaits_++ < max_blocking_awaits) {
    return context_.executor.sync();
  }
  awaited_gpu_ = true;
  context_.executor.request_results();
  return {};
}

Result<> Version::call(Primitive primitive, const Word* arguments, Word* result) {
  context_.scenes.stock.callables = program().features.get();
  vm::Heap& heap = context_.executor.heap();
  const auto text = [&] { return heap.string(arguments[0]); };
  const auto give = [&](const auto& value) { std::memcpy(result, &value, sizeof value); };
  switch (primitive) {
    case Primitive::print: context_.print(text()); return {};
    case Primitive::gpu_request: return request_results();
    case Primitive::gpu_arrived: *result = context_.executor.arrived(); return {};
    case Primitive::profile_begin: profiler().begin_scope(text()); return {};
    case Primitive::profile_end:
      profiler().end_scope();
      return {};
      LIMN_INPUT_PRIMITIVES(LIMN_PRIMITIVE_CASE)
      return context_.serve(primitive, arguments, result);
    case Primitive::shape_create:
      return library_.mesh({AssetKind::shape, {reinterpret_cast<const char*>(arguments), sizeof(ShapeRecord)}})
          .map(give);
    case Primitive::file_found: return library_.finds(text()).map([&](bool found) { *result = found; });
    case Primitive::image_load:
      return library_.texture({arguments[1] != 0 ? AssetKind::data_image : AssetKind::color_image, text()}).map(give);
    case Primitive::media_open:
      return library_
          .media(static_cast<MediaKind>(arguments[0]), heap.string(arguments[1]), static_cast<int32_t>(arguments[2]))
          .map(give);
    case Primitive::mesh_load: return library_.mesh({AssetKind::mesh, text()}).map(give);
    case Primitive::model_load:
      return library_.model(text()).map(give);
      LIMN_VIEW_PRIMITIVES(LIMN_PRIMITIVE_CASE)
      if (runner_) return runner_->call(primitive, arguments, result);
      return fail("expired", "a `View` works only in a feature or a pipeline");
    case Primitive::model_parts:
      return context_.scenes.stock.parts_of(arguments[0], [&](const Diagnostic& warning) { context_.report(warning); })
          .map(give);
    case Primitive::node_moved: context_.scenes.nodes_moved(arguments); return {};
    case Primitive::node_changed:
      return context_.scenes.node_changed(arguments[0], static_cast<NodeMember>(arguments[1]));
    case Primitive::material_changed: return context_.scenes.stock.material_changed(arguments[0], arguments[1]);
    case Primitive::scene_aim:
      context_.renderer.aim(arguments[0], camera_of(record_at<CameraRecord>(arguments + 1)), machine().call_path());
      return {};
    case Primitive::scene_draw:
      return context_.renderer.draw(record_at<SceneRecord>(arguments), shaders_, runner_.value());
    default: return context_.scenes.serve(primitive, arguments, result);
  }
}

}  // namespace limn::sketch
