#include "graph/profiler.hpp"

#include <algorithm>
#include <bit>

namespace limn::graph {
namespace {

/// In place of a scope, for a pass that was declared after `begin_overlay`.
constexpr uint32_t overlaid = none - 1;

double milliseconds(std::chrono::duration<double, std::milli> time) { return time.count(); }

}  // namespace

Profiler::~Profiler() {
  for (const Timing& timing : timings_) device_.destroy(timing.timer);
}

const FrameProfile* Profiler::take() {
  if (opened_ - taken_ > frames_.size()) taken_ = opened_ - frames_.size();
  return taken_ < ready_ ? &frames_[taken_++ % frames_.size()] : nullptr;
}

Result<> Profiler::finish() {
  end_frame();
  LIMN_TRY(device_.wait(device_.submitted()));
  collect_frames();
  return {};
}

void Profiler::begin_frame() {
  end_frame();
  collect_frames();
  const uint64_t number = next_number_++;
  in_overlay_ = presented_ = false;
  // One place in the ring is the latest profile's.
  if (!enabled_ || opened_ - ready_ + 1 == frames_.size()) return;

  open_ = &frames_[opened_++ % frames_.size()];
  open_->number = number;
  open_->gpu_ms = 0;
  open_->timed = device_.adapter().capabilities.has(rhi::Capability::timestamps);
  open_->logical = {};
  open_->physical = {};
  open_->passes.clear();
  open_->scopes.clear();
  open_->visits.clear();
  open_->resources.clear();
  open_->submissions_ms.clear();
  open_->arena.reset();
  open_->start = Clock::now();
  waited_before_ = device_.waited();
  scope_of_.clear();
  innermost_ = none;
  for (size_t depth = 0; depth < depth_; ++depth) enter(depth);
}

void Profiler::end_frame() {
  if (!open_) return;
  begin_overlay();
  open_->waited_ms = milliseconds(device_.waited() - waited_before_);
  open_->cpu_ms = milliseconds(Clock::now() - open_->start) - open_->waited_ms;
  open_ = nullptr;
}

std::string_view Profiler::keep(std::string_view text) {
  const std::span<const char> kept = open_->arena.copy(std::span(text));
  return {kept.data(), kept.size()};
}

void Profiler::begin_scope(std::string_view name) {
  if (depth_ == scopes_.size()) scopes_.emplace_back();
  scopes_[depth_].name = name;
  scopes_[depth_].index = none;
  if (open_ && !in_overlay_) {
    freeze_scopes();
    enter(depth_);
  }
  ++depth_;
}

void Profiler::enter(size_t depth) {
  OpenScope& scope = scopes_[depth];
  std::vector<ProfiledScope>& known = open_->scopes;
  auto found = std::ranges::find_if(known, [&](const ProfiledScope& other) {
    return other.parent == innermost_ && other.depth == depth && other.name == scope.name;
  });
  if (found == known.end() && known.size() < max_scopes) {
    found = known.insert(found, {keep(scope.name), innermost_, static_cast<uint32_t>(depth),
                                 open_->passes.size() + declared_.passes.size()});
  }
  scope.index = found == known.end() ? none : innermost_ = static_cast<uint32_t>(found - known.begin());
  scope.entered = Clock::now();
  scope.waited_before = device_.waited();
}

void Profiler::end_scope() {
  if (depth_ == 0) return;
  const OpenScope& scope = scopes_[--depth_];
  if (!open_ || in_overlay_ || scope.index == none) return;
  freeze_scopes();
  credit(scope);
  innermost_ = open_->scopes[scope.index].parent;
}

void Profiler::close_scopes() {
  while (depth_ != 0) end_scope();
}

void Profiler::credit(const OpenScope& scope) {
  if (scope.index == none) return;
  const Clock::duration length = Clock::now() - scope.entered;
  open_->scopes[scope.index].cpu_ms += milliseconds(length - (device_.waited() - scope.waited_before));
  if (open_->visits.size() == max_visits) return;
  open_->visits.push_back({scope.index, milliseconds(scope.entered - open_->start), milliseconds(length)});
}

void Profiler::begin_overlay() {
  if (!open_ || in_overlay_) return;
  freeze_scopes();
  for (const OpenScope& scope : std::span(scopes_).first(depth_)) credit(scope);
  in_overlay_ = true;
}

void Profiler::freeze_scopes() { scope_of_.resize(declared_.passes.size(), in_overlay_ ? overlaid : innermost_); }

void Profiler::add_site(std::string_view name, const Place& place) {
  const uint32_t pass = declared_.open_pass;
  const auto known = std::ranges::equal_range(joined_, pass, {}, &JoinedSite::pass);
  if (declared_.passes[pass].label.place == &place || std::ranges::count(known, &place, &JoinedSite::place) != 0)
    return;
  joined_.push_back({pass, name, &place});
}

std::span<const ProfiledSite> Profiler::keep_joined(uint32_t pass) {
  const auto sites = std::ranges::equal_range(joined_, pass, {}, &JoinedSite::pass);
  const std::span<ProfiledSite> kept = open_->arena.make_array<ProfiledSite>(sites.size());
  std::ranges::transform(sites, kept.begin(), [&](const JoinedSite& site) {
    return ProfiledSite{keep(site.name), keep(site.place->excerpt)};
  });
  return kept;
}

bool Profiler::begin_submission(const Schedule& schedule, rhi::Encoder& encoder) {
  if (!open_) return false;
  freeze_scopes();
  before_ = {open_->passes.size(), open_->resources.size(), open_->logical, open_->physical};
  for (size_t index = 0; index < declared_.resources.size(); ++index) {
    const Frame::Resource& resource = declared_.resources[index];
    const bool transient = resource.import == none;
    open_->resources.push_back({keep(resource.name), declared_.outline.resources[index].shape,
                                transient ? engine::ResourceId() : declared_.imports[resource.import].id, transient});
  }
  work_before_pass_ = device_.encoded();
  timing_ = nullptr;
  if (open_->timed && !schedule.steps.empty()) {
    timing_ = next_timing(static_cast<uint32_t>(schedule.steps.size() + 1));
    open_->timed = timing_ != nullptr;
  }
  if (timing_) encoder.stamp(timing_->timer);
  return true;
}

/// Null if the times would cost a wait or cannot be had. The frame matters more than its profile.
Profiler::Timing* Profiler::next_timing(uint32_t stamps) {
  collect_timings();
  if (timings_begun_ - timings_read_ == timings_.size()) return nullptr;
  Timing& timing = timings_[timings_begun_ % timings_.size()];
  if (timing.capacity < stamps || timing.generation != engine_.generation()) {
    const uint32_t capacity = std::max(std::bit_ceil(stamps), 64U);
    if (capacity >= refused_capacity_) return nullptr;
    const Result<rhi::Timer> timer = device_.create_timer(capacity);
    if (!timer) {
      if (!device_.lost()) refused_capacity_ = capacity;
      return nullptr;
    }
    device_.destroy(std::exchange(timing.timer, *timer));
    timing.capacity = capacity;
    timing.generation = engine_.generation();
  }
  timing.frame = opened_ - 1;
  timing.first_pass = open_->passes.size();
  return &timing;
}

void Profiler::end_pass(uint32_t pass, rhi::Encoder& encoder) {
  if (timing_) encoder.stamp(timing_->timer);
  const rhi::WorkCounts before = std::exchange(work_before_pass_, device_.encoded());
  const rhi::WorkCounts work{work_before_pass_.draws - before.draws, work_before_pass_.dispatches - before.dispatches};

  const std::span<const Access> accesses = declared_.outline.accesses_of(pass);
  const std::span<ProfiledUse> uses = open_->arena.make_array<ProfiledUse>(accesses.size());
  const auto first_resource = static_cast<uint32_t>(open_->resources.size() - declared_.resources.size());
  std::ranges::transform(accesses, uses.begin(), [&](const Access& access) {
    return ProfiledUse{first_resource + access.resource, access.usage, access.mode, access.role};
  });

  const Label& label = declared_.passes[pass].label;
  open_->passes.push_back({.name = keep(label.name),
                           .choices = keep(label.choices),
                           .file = label.place ? keep(label.place->file) : std::string_view(),
                           .excerpt = label.place ? keep(label.place->excerpt) : std::string_view(),
                           .line = label.place ? label.place->line : 0,
                           .tag = tag_of(pass, work),
                           .scope = scope_of_[pass] == overlaid ? none : scope_of_[pass],
                           .submission = static_cast<uint32_t>(open_->submissions_ms.size()),
                           .work = work,
                           .uses = uses,
                           .joined = keep_joined(pass)});
  count(open_->passes.back(), label.drawn);
}

PassTag Profiler::tag_of(uint32_t pass, const rhi::WorkCounts& work) {
  const Frame::Pass& declared = declared_.passes[pass];
  PassTag tag = declared.label.tag;
  if (tag == PassTag::authored && declared.raster && !declared.work.object) tag = PassTag::clear;
  if (tag == PassTag::authored && !declared.raster && work.dispatches == 0) tag = PassTag::transfer;
  // Presenting may have to carry out the author's last clear first.
  if (scope_of_[pass] != overlaid || tag == PassTag::transfer || (tag == PassTag::clear && !presented_)) return tag;
  presented_ = true;
  return PassTag::overlay;
}

void Profiler::count(const ProfiledPass& pass, bool drawn) {
  if (pass.tag == PassTag::transfer || pass.tag == PassTag::overlay) return;
  FrameProfile::Physical& physical = open_->physical;
  ++physical.passes;
  physical.clears += static_cast<uint32_t>(std::ranges::count_if(pass.uses, &ProfiledUse::clears));
  physical.work.draws += pass.work.draws;
  physical.work.dispatches += pass.work.dispatches;
  if (pass.tag != PassTag::authored) return;
  open_->logical.draws += pass.work.draws;
  (drawn ? open_->logical.draws : open_->logical.dispatches) += pass.work.dispatches;
}

void Profiler::end_submission(bool submitted) {
  const std::optional<Before> before = std::exchange(before_, std::nullopt);
  if (!before) return;
  if (!submitted) {
    open_->passes.resize(before->passes);
    open_->resources.resize(before->resources);
    open_->logical = before->logical;
    open_->physical = before->physical;
    return;
  }
  open_->submissions_ms.push_back(milliseconds(Clock::now() - open_->start));
  if (!timing_) return;
  timing_->serial = device_.submitted();
  ++timings_begun_;
}

void Profiler::collect_timings() {
  if (timings_read_ == timings_begun_) return;
  for (const rhi::Serial completed = device_.completed(); timings_read_ < timings_begun_; ++timings_read_) {
    const Timing& timing = timings_[timings_read_ % timings_.size()];
    if (timing.serial > completed) return;
    FrameProfile& frame = frames_[timing.frame % frames_.size()];
    const std::span<const uint64_t> stamps = device_.read(timing.timer);
    frame.timed &= !stamps.empty();
    for (size_t end = 1; end < stamps.size(); ++end) {
      ProfiledPass& pass = frame.passes[timing.first_pass + end - 1];
      pass.gpu_start_ns = stamps[end - 1];
      pass.gpu_ms = milliseconds(std::chrono::nanoseconds(stamps[end] - stamps[end - 1]));
      frame.gpu_ms += pass.gpu_ms;
      for (uint32_t scope = pass.scope; scope != none; scope = frame.scopes[scope].parent) {
        frame.scopes[scope].gpu_ms += pass.gpu_ms;
      }
    }
  }
}

void Profiler::collect_frames() {
  collect_timings();
  ready_ = timings_read_ < timings_begun_ ? timings_[timings_read_ % timings_.size()].frame : opened_;
}

}  // namespace limn::graph
