#include "sketch/sketch.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "graph/graph.hpp"
#include "graph/profiler.hpp"
#include "sites/reports.hpp"
#include "sketch/panel.hpp"
#include "sketch/recovery.hpp"
#include "sketch/saves.hpp"
#include "sketch/settings.hpp"

namespace limn::sketch {

/// Pipelines can only be polled.
constexpr std::chrono::microseconds poll_interval(200);
/// A frame that finds a new save waits so long for its pipelines. Those from a cache then need not miss the frame.
constexpr std::chrono::milliseconds pipeline_grace(2);

class Sketch::Loop {
 public:
  Loop(std::unique_ptr<engine::Engine> engine, std::unique_ptr<sites::Executor> executor, Resolver& resolver,
       Jobs& jobs, SketchOptions options)
      : engine_(std::move(engine)),
        executor_(std::move(executor)),
        profiler_(executor_->graph().profiler()),
        context_{*executor_, resolver, jobs, std::move(options)},
        saves_(context_) {
    executor_->reports().on_print = std::bind_front(&Context::print, &context_);
  }

  Result<> check_settings() const {
    const Compilation* first = saves_.next_compilation();
    if (!first) return {};
    for (const std::string& setting : context_.options.settings) LIMN_TRY(parse_setting(*first->program, setting));
    for (const Diagnostic& each : first->diagnostics) {
      if (each.id == "unknown-setting" || each.id == "bad-setting") return fail(each.id, "{}", each.message);
    }
    return {};
  }

  Result<FrameReport> frame(Input& input, const rhi::SurfaceTexture* surface, const Overlay& overlay) {
    FrameReport report;
    Result<> ran = run_frame(input, surface, overlay, report);
    losses_.count_frame();
    // A run that must repeat cannot start again halfway.
    if (engine_->device().lost() && !context_.options.offline) ran = recover();
    return ran.map([&] { return report; });
  }

  Result<> recover() {
    context_.renderer.forget();
    LIMN_TRY(executor_->recover());
    saves_.prepare_again(version_.get());
    state_lost_ = version_ != nullptr;
    Diagnostic verdict = losses_.count_loss();
    restart_wanted_ = verdict.severity == Severity::warning;
    if (restart_wanted_) {
      context_.report(verdict);
    } else {
      if (stopped_) errors_.pop_back();
      stop(std::move(verdict));
    }
    return {};
  }

  Result<> run_frame(Input& input, const rhi::SurfaceTexture* surface, const Overlay& overlay, FrameReport& report) {
    if (saves_.reloader().has_save()) idle_until(Clock::now() + pipeline_grace);
    if (would_block(input)) return mark_time(surface, overlay);
    profiler_.begin_frame();
    LIMN_TRY(executor_->begin_frame(input.size));
    LIMN_TRY(hear_gpu(restart_wanted_));
    context_.senses.freeze(input, executor_->canvas_size(), context_.options.offline);
    if (Result<> fed = context_.feeds.refresh(); !fed && running()) stop(std::move(fed.error()));
    // A save keeps state, so what was lost is built again first.
    if (saves_.advance(version_.get()) && !(state_lost_ && restart_wanted_)) take_in(saves_.take(), report);
    if (version_ && context_.options.panel) context_.options.panel->exchange_variables(version_->machine());
    const bool restarts = std::exchange(restart_wanted_, false) && version_;
    if (restarts) start_again();
    if (running() && (restarts || !input.paused)) {
      context_.senses.start_clock();
      if (Result<> ran = version_->tick(); !ran) stop(std::move(ran.error()));
    }
    context_.flush_printed();
    LIMN_TRY(finish_frame(surface, overlay));
    if (context_.options.offline) LIMN_TRY(hear_gpu(true));
    profiler_.end_frame();
    report.paths_changed = saves_.update_paths(version_.get());
    saves_.advance(version_.get());
    return {};
  }

  /// Passes on what GPU code has printed, and stops the program if that has failed. Nothing of a frame is recorded.
  Result<> hear_gpu(bool wait) {
    LIMN_TRY(executor_->reports().receive(wait));
    if (Result<> ran = executor_->reports().take_fault(); !ran && running()) stop(std::move(ran.error()));
    context_.flush_printed();
    return {};
  }

  bool idle_until(Clock::time_point deadline) {
    while (!saves_.advance(version_.get())) {
      const Clock::time_point now = Clock::now();
      if (now >= deadline) return false;
      saves_.reloader().wait_until(saves_.waiting() ? std::min(deadline, now + poll_interval) : deadline);
    }
    return true;
  }

  bool running() const { return version_ && !stopped_; }
  std::span<const Diagnostic> errors() const { return errors_; }
  Saves& saves() { return saves_; }
  sites::Executor& executor() { return *executor_; }
  graph::Profiler& profiler() { return profiler_; }
  vm::Machine* machine() { return version_ ? &version_->machine() : nullptr; }
  const Environment& environment() const { return context_.senses.environment(); }
  void restart() { restart_wanted_ = true; }

 private:
  /// A resize and a save each wait for the readbacks that are under way, which not every device can.
  bool would_block(const Input& input) {
    if (engine_->device().adapter().blocks || !engine_->readbacks().under_way()) return false;
    return input.size != executor_->canvas_size() || restart_wanted_ || saves_.advance(version_.get());
  }

  /// A frame that only shows the last picture again. The input waits for the next.
  Result<> mark_time(const rhi::SurfaceTexture* surface, const Overlay& overlay) {
    LIMN_TRY(executor_->begin_frame({}));
    LIMN_TRY(hear_gpu(false));
    return finish_frame(surface, overlay);
  }

  /// A frame is open before and after.
  void take_in(Candidate candidate, FrameReport& report) {
    Result<> started = hear_gpu(true);  // The old program's faults are not the new one's.
    const Save save = candidate.save;
    const SharedSources& sources = save.sources;
    const std::optional<TypedCode>& typed = sources->typed;
    if (started && candidate.version) started = start(candidate);
    if (!started) candidate.problems = {std::move(started.error())};
    const bool accepted = candidate.problems.empty();
    if (typed) report.accepted = accepted;
    // A save that meets a loss twice is taken to be its cause.
    if (!accepted && !typed && engine_->device().lost() && !candidate.met_loss) {
      saves_.put_back(save, version_.get());
    } else if (!accepted) {
      reject(std::move(candidate));
      saves_.settle(nullptr);
    } else if (typed && !typed->is_definition() && version_) {
      // The same program, which is to notice nothing but what was assigned.
      if (version_->suspended()) {
        version_->take_variables(*candidate.version, candidate.plan);
      } else {
        version_ = std::move(candidate.version);
      }
      saves_.settle(nullptr);
    } else {
      report.reloaded = adopt(std::move(candidate.version), typed.has_value());
      saves_.settle(sources);
    }
  }

  /// The program's own error becomes the candidate's problem.
  Result<> start(Candidate& candidate) {
    for (const Diagnostic& warning : candidate.warnings) context_.report(warning);
    Version& next = *candidate.version;
    const std::optional<TypedCode>& typed = candidate.save.sources->typed;
    // A save resets all that its code may write. Typed statements may write any list of the running program.
    std::optional<vm::Heap::Checkpoint> lists;
    if (typed) lists.emplace(executor_->heap());
    Result<> started = typed ? next.start_typed(version_.get(), candidate.save.assets, candidate.plan, *typed)
                             : next.start(version_.get(), candidate.save.assets, candidate.plan);
    if (!started) {
      executor_->drop();
    } else if (typed || candidate.plan.runs_code()) {
      // An error in the first frame must not take back what the new state was built with.
      started = executor_->submit();
      LIMN_TRY(executor_->reports().receive(true));
      if (started) started = executor_->reports().take_fault();
      LIMN_TRY(executor_->begin_frame(executor_->canvas_size()));
    }
    if (started) return {};
    if (typed) {
      lists->restore();
      typed->show_as_typed(started.error());
    }
    candidate.problems = {std::move(started.error())};
    candidate.save.assets = next.library().files();
    return {};
  }

  /// Returns whether it replaced a program.
  bool adopt(std::unique_ptr<Version> version, bool typed) {
    std::unique_ptr<Version> old = std::exchange(version_, std::move(version));
    const bool reloaded = old != nullptr;
    if (reloaded) {
      context_.senses.note_reload();
      context_.scenes.end_scenes_with([&] { old.reset(); });
    }
    restart_wanted_ |= state_lost_ && reloaded;
    // Typing does not mend a file that is broken.
    errors_.resize(typed && reloaded ? errors_.size() - (stopped_ ? 1 : 0) : 0);
    stopped_ = false;
    return reloaded;
  }

  void reject(Candidate candidate) {
    for (const Diagnostic& problem : candidate.problems) context_.report(problem);
    if (candidate.save.sources->typed) {
      candidate.version.reset();
      executor_->heap().collect();  // An endless loop may have made a great deal.
      return;
    }
    saves_.wait_for(std::move(candidate.save.assets));
    if (stopped_) candidate.problems.push_back(std::move(errors_.back()));
    errors_ = std::move(candidate.problems);
  }

  void start_again() {
    if (std::exchange(stopped_, false)) errors_.pop_back();
    state_lost_ = false;
    context_.senses.rewind();
    version_->forget_state();
    if (Result<> fed = context_.feeds.catch_up(); !fed) stop(std::move(fed.error()));
  }

  void stop(Diagnostic error) {
    executor_->drop();
    // Earlier frames may still have lines on their way, and a fault that led to this one.
    sites::Reports& reports = executor_->reports();
    if (Result<> earlier = reports.receive(true).and_then([&] { return reports.take_fault(); }); !earlier)
      error = std::move(earlier.error());
    stopped_ = true;
    if (!engine_->device().lost()) context_.report(error);
    errors_.push_back(std::move(error));
  }

  /// If the program's work cannot be submitted, the program stops and the last picture is shown.
  Result<> finish_frame(const rhi::SurfaceTexture* surface, const Overlay& overlay) {
    executor_->graph().profiler().begin_overlay();
    Result<> shown = show(surface, overlay);
    Result<> submitted = executor_->submit();
    if (submitted) return shown;
    if (!running()) return submitted;
    stop(std::move(submitted.error()));
    return finish_frame(surface, overlay);
  }

  Result<> show(const rhi::SurfaceTexture* surface, const Overlay& overlay) {
    LIMN_TRY(context_.painter.draw());
    if (!surface) return {};
    LIMN_LET(const Ref target, executor_->present(*surface));
    return overlay ? overlay(target) : Result<>();
  }

  std::unique_ptr<engine::Engine> engine_;
  std::unique_ptr<sites::Executor> executor_;
  graph::Profiler& profiler_;
  Context context_;
  std::unique_ptr<Version> version_;
  Saves saves_;
  Losses losses_;
  bool stopped_ = false;
  bool restart_wanted_ = false;
  bool state_lost_ = false;         ///< With the device, and the program has not started again since.
  std::vector<Diagnostic> errors_;  ///< While the program is stopped, the last says why.
};

Result<std::unique_ptr<Sketch>> Sketch::create(rhi::Device& device, Resolver& resolver, Jobs& jobs,
                                               SketchOptions options) {
  auto engine = std::make_unique<engine::Engine>(device);
  LIMN_LET(auto executor, sites::Executor::create(*engine, {.offline = options.offline,
                                                            .kernels_on_vm = options.kernels_on_vm,
                                                            .jobs = &jobs,
                                                            .least_pixels_as_compute = options.least_pixels_as_compute,
                                                            .on_notice = options.on_diagnostic}));
  auto loop = std::make_unique<Loop>(std::move(engine), std::move(executor), resolver, jobs, std::move(options));
  LIMN_TRY(loop->check_settings());
  return std::unique_ptr<Sketch>(new Sketch(std::move(loop)));
}

Sketch::Sketch(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Sketch::~Sketch() = default;

Result<FrameReport> Sketch::frame(Input& input, const rhi::SurfaceTexture* surface, const Overlay& overlay) {
  return loop_->frame(input, surface, overlay);
}

Result<> Sketch::finish() { return loop_->hear_gpu(true); }
bool Sketch::running() const { return loop_->running(); }
std::span<const Diagnostic> Sketch::errors() const { return loop_->errors(); }
const std::vector<std::string>& Sketch::paths() const { return loop_->saves().paths(); }
void Sketch::changed(std::string_view path) { loop_->saves().reloader().changed(path); }
void Sketch::type(Typed typed) { loop_->saves().type(std::move(typed)); }
bool Sketch::idle_until(Clock::time_point deadline) { return loop_->idle_until(deadline); }
bool Sketch::saving() const { return loop_->saves().busy(); }
void Sketch::restart() { loop_->restart(); }
vm::Machine* Sketch::machine() { return loop_->machine(); }
const Environment& Sketch::environment() const { return loop_->environment(); }
sites::Executor& Sketch::executor() { return loop_->executor(); }
graph::Profiler& Sketch::profiler() { return loop_->profiler(); }

}  // namespace limn::sketch
