#include "app/profile/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/profile/wording.hpp"

namespace limn::app {
namespace {

using Json = nlohmann::ordered_json;

constexpr int cpu_track = 1;
constexpr int gpu_track = 2;

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

Json count(const Series& series) { return std::llround(series.median()); }
/// To the nanosecond.
Json time(const Series& series) { return std::round(series.median() * 1e6) / 1e6; }

}  // namespace

std::string medians_as_json(const Tally& tally, std::string_view device, rhi::Extent size) {
  const auto gpu_time = [&](const Series& series) { return tally.gpu_ms.size() == 0 ? Json() : time(series); };
  Json passes = Json::array();
  for (const Tally::Row* pass : tally.passes()) {
    passes.push_back({{"name", joined({pass->path, pass->name}, "/")},
                      {"scope", pass->path},
                      {"file", pass->file},
                      {"line", pass->line},
                      {"tag", name_of(pass->tag)},
                      {"choices", pass->choices},
                      {"frames", pass->runs.size()},
                      {"draws", count(pass->draws)},
                      {"dispatches", count(pass->dispatches)},
                      {"gpu_ms", gpu_time(pass->gpu_ms)}});
  }
  Json scopes = Json::array();
  for (const Tally::Row* scope : tally.tree()) {
    if (!scope->is_scope) continue;
    scopes.push_back({{"name", joined({scope->path, scope->name}, "/")},
                      {"frames", scope->runs.size()},
                      {"cpu_ms", time(scope->cpu_ms)},
                      {"gpu_ms", gpu_time(scope->gpu_ms)}});
  }
  const Json physical{{"passes", count(tally.physical_passes)},
                      {"draws", count(tally.physical_draws)},
                      {"dispatches", count(tally.physical_dispatches)},
                      {"clears", count(tally.physical_clears)}};
  return dump({{"device", device},
               {"size", {size.width, size.height}},
               {"frames", tally.frames()},
               {"cpu_ms", time(tally.cpu_ms)},
               {"gpu_ms", gpu_time(tally.gpu_ms)},
               {"frame_ms", time(tally.frame_ms)},
               {"allocations", count(tally.allocations)},
               {"draws", count(tally.draws)},
               {"dispatches", count(tally.dispatches)},
               {"physical", physical},
               {"passes", passes},
               {"scopes", scopes}},
              2) +
         "\n";
}

void Trace::add(const graph::FrameProfile& frame) {
  if (!cpu_origin_) cpu_origin_ = frame.start;
  const double start = std::chrono::duration<double, std::micro>(frame.start - *cpu_origin_).count();
  cpu_.push_back({fmt::format("frame {}", frame.number), "frame", start, (frame.cpu_ms + frame.waited_ms) * 1e3,
                  fmt::format("waited {:.3f} ms for the GPU", frame.waited_ms)});
  for (const graph::ScopeVisit& visit : frame.visits) {
    cpu_.push_back(
        {std::string(frame.scopes[visit.scope].name), "scope", start + visit.start_ms * 1e3, visit.length_ms * 1e3});
  }
  for (const double submitted : frame.submissions_ms) submissions_.push_back(start + submitted * 1e3);
  if (frame.timed) add_gpu_work(frame, start);
}

void Trace::add_gpu_work(const graph::FrameProfile& frame, double frame_start) {
  const size_t whole = gpu_.size();
  /// The slices that the last pass lies in: the frame's, and then its scopes' from the outermost.
  std::vector<size_t> open{whole};
  std::vector<std::string_view> last_path;
  for (const graph::ProfiledPass& pass : frame.passes) {
    if (!gpu_origin_) gpu_origin_ = pass.gpu_start_ns;
    const double start = static_cast<double>(static_cast<int64_t>(pass.gpu_start_ns - *gpu_origin_)) / 1e3;
    gpu_shift_ = std::max(gpu_shift_, frame_start + frame.submissions_ms[pass.submission] * 1e3 - start);
    if (gpu_.size() == whole) gpu_.push_back({fmt::format("frame {}", frame.number), "frame", start});

    const std::vector<std::string_view> path = frame.path(pass.scope);
    open.resize(1 + (std::ranges::mismatch(path, last_path).in1 - path.begin()));
    while (open.size() <= path.size()) {
      gpu_.push_back({std::string(path[open.size() - 1]), "scope", start});
      open.push_back(gpu_.size() - 1);
    }
    last_path = path;
    const std::string work = counted(static_cast<double>(pass.work.draws), static_cast<double>(pass.work.dispatches));
    gpu_.push_back({std::string(pass.name), name_of(pass.tag), start, pass.gpu_ms * 1e3,
                    joined({work, std::string(pass.choices)}, "; ")});
    for (const size_t around : open) gpu_[around].length = start + pass.gpu_ms * 1e3 - gpu_[around].start;
  }
}

std::string Trace::json(std::string_view title) const {
  std::string events;
  const auto add = [&](std::string_view phase, int track, std::string_view name, Json event) {
    event.update({{"ph", phase}, {"pid", 1}, {"tid", track}, {"name", name}});
    events.append(events.empty() ? "" : ",\n").append(dump(event, -1));
  };
  // Ends are rounded, and not lengths, so that slices which meet do not come to overlap.
  const auto rounded = [](double microseconds) { return std::round(microseconds * 1e3) / 1e3; };
  const auto add_slices = [&](int track, std::string_view name, const std::vector<Slice>& slices, double shift) {
    add("M", track, "thread_name", {{"args", {{"name", name}}}});
    for (const Slice& slice : slices) {
      const double start = rounded(slice.start + shift);
      const double length = rounded(rounded(slice.start + slice.length + shift) - start);
      Json event{{"cat", slice.category}, {"ts", start}, {"dur", length}};
      if (!slice.detail.empty()) event["args"]["detail"] = slice.detail;
      add("X", track, slice.name, std::move(event));
    }
  };
  add("M", cpu_track, "process_name", {{"args", {{"name", title}}}});
  add_slices(cpu_track, "CPU", cpu_, 0);
  for (const double submitted : submissions_) add("i", cpu_track, "submit", {{"ts", rounded(submitted)}, {"s", "t"}});
  add_slices(gpu_track, "GPU", gpu_, rounded(gpu_shift_));
  return "{\"traceEvents\": [\n" + events + "\n]}\n";
}

}  // namespace limn::app
