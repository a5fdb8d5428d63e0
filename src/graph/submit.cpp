// The phases that follow a graph's declaration.

#include "graph/graph.hpp"
#include "graph/profiler.hpp"

namespace limn::graph {
namespace {

/// The compiler knows only that a resource holds nothing. This says why, if it did hold something once.
Result<> check_not_lost(const Frame& frame, const engine::Resources& resources) {
  for (const Access& access : frame.outline.accesses) {
    const Frame::Resource& resource = frame.resources[access.resource];
    if (access.writer != none || access.mode == Mode::overwrite || resource.import == none) continue;
    if (frame.outline.resources[access.resource].valid || !resources.lost(frame.imports[resource.import].id)) continue;
    return frame.in_pass(
        access.pass,
        fail("contents-lost", "needs what was in `{}`, which has been lost; write it again", resource.name));
  }
  return {};
}

}  // namespace

Result<rhi::Serial> Graph::submit() {
  if (Result<> declared = engine_.reach(engine::Phase::declare); !declared)
    refuse(Failure(std::move(declared.error())));
  const Result<const Schedule*> schedule = compile().and_then(
      [&](const Schedule* compiled) { return engine_.reach(engine::Phase::compile).map([&] { return compiled; }); });
  Result<> prepared = schedule.and_then([&](const Schedule* compiled) { return prepare(*compiled); });
  if (!prepared) {
    if (prepared.error().id == "uninitialised-read") {
      prepared = check_not_lost(frame_, engine_.resources()).and_then([&] { return prepared; });
    }
    discard();
    return Failure(std::move(prepared.error()));
  }
  stage_writes();
  Result<rhi::Serial> serial = engine_.submit([&](rhi::Encoder& encoder) { return execute(**schedule, encoder); });
  if (serial) passes_run_ = static_cast<uint32_t>((*schedule)->steps.size());
  profiler_->end_submission(serial.has_value());
  end_frame(serial.value_or(0));
  return serial;
}

void Graph::discard() {
  engine_.roll_back();
  end_frame(0);
}

void Graph::end_frame(rhi::Serial serial) {
  for (const engine::Transients::Loan& loan : loans_) engine_.transients().give_back(loan, serial);
  loans_.clear();
  reset();
}

Result<> Graph::borrow_transients(const Schedule& schedule) {
  for (const auto [resource, usage] : schedule.slots) {
    LIMN_LET(const auto loan, engine_.transients().borrow(frame_.resources[resource].name,
                                                          frame_.outline.resources[resource].shape, usage));
    loans_.push_back(loan);
  }
  for (size_t resource = 0; resource < schedule.slot_of.size(); ++resource) {
    const uint32_t slot = schedule.slot_of[resource];
    if (slot != none) preparer_.allocations_[resource] = loans_[slot].allocation;
  }
  return {};
}

Result<> Graph::prepare(const Schedule& schedule) {
  frame_.open_pass = none;
  preparer_.begin_frame();
  LIMN_TRY(borrow_transients(schedule));
  const size_t declared = frame_.passes.size() + frame_.resources.size();
  for (const Schedule::Step& step : schedule.steps) {
    const Work work = frame_.passes[step.pass].work;
    if (!work.object) continue;
    preparer_.begin_pass(step.pass);
    Result<> prepared = work.prepare(work.object, preparer_);
    if (frame_.passes.size() + frame_.resources.size() != declared) {
      prepared = fail("late-declaration", "declares passes or resources after the graph was compiled");
    }
    if (!prepared) return frame_.in_pass(step.pass, Failure(std::move(prepared.error())));
  }
  LIMN_TRY(engine_.reach(engine::Phase::prepare));
  return frame_.status;
}

void Graph::stage_writes() {
  for (const Frame::Import& import : frame_.imports) {
    if (!import.id || frame_.resources[import.resource].last_writer == none) continue;
    engine_.resources().stage_write(import.id, import.allocation);
    if (import.flips) engine_.resources().flip(import.id);
  }
}

Result<> Graph::execute(const Schedule& schedule, rhi::Encoder& encoder) {
  const bool profiled = profiler_->begin_submission(schedule, encoder);
  uint32_t barrier = 0;
  for (const Schedule::Step& step : schedule.steps) {
    transitions_.clear();
    for (; barrier < step.end_of_barriers; ++barrier) {
      const auto [resource, usage, keeps] = schedule.barriers[barrier];
      transitions_.push_back(engine::transition_to(engine_.device(), preparer_.allocations_[resource], usage, keeps));
    }
    if (!transitions_.empty()) encoder.transition(transitions_);

    const Frame::Pass pass = frame_.passes[step.pass];
    Execution execution(engine_, encoder, frame_.ticket(step.pass));
    if (pass.raster) begin_render_pass(schedule, step.pass, encoder);
    if (pass.work.object) pass.work.execute(pass.work.object, execution);
    if (pass.raster) encoder.end_render_pass();
    if (profiled) profiler_->end_pass(step.pass, encoder);
    if (execution.refused_) {
      return frame_.in_pass(step.pass, fail("unprepared-use", "issues a command with something not prepared for it"));
    }
  }
  LIMN_TRY(engine_.reach(engine::Phase::execute));
  return frame_.status;
}

void Graph::begin_render_pass(const Schedule& schedule, uint32_t pass, rhi::Encoder& encoder) const {
  std::array<rhi::ColorAttachment, rhi::max_color_targets> colors;
  size_t count = 0;
  rhi::DepthAttachment depth;
  uint32_t next_clear = frame_.passes[pass].first_clear;
  for (uint32_t index = frame_.outline.passes[pass].first_access; index < frame_.outline.end_of_accesses(pass);
       ++index) {
    const Access& access = frame_.outline.accesses[index];
    if (access.role == Role::other) continue;
    if (access.role == Role::resolve && !schedule.wanted[index]) continue;
    const rhi::View view = preparer_.allocations_[access.resource].first_level();
    if (access.role == Role::resolve) {
      colors[count - 1].resolve = view;
      continue;
    }
    const bool clears = access.mode == Mode::overwrite;
    const bool reads = access.mode == Mode::read;
    const Color clear = clears ? frame_.clears[next_clear++] : Color{};
    const rhi::Load load = clears ? rhi::Load::clear : rhi::Load::load;
    const rhi::Store store = reads || schedule.wanted[index] ? rhi::Store::store : rhi::Store::discard;
    if (access.role == Role::color) {
      colors[count++] = {view, {}, load, store, clear};
    } else {
      depth = {view, load, store, clear[0], reads};
    }
  }
  encoder.begin_render_pass({frame_.passes[pass].label.name, {colors.data(), count}, depth});
}

}  // namespace limn::graph
