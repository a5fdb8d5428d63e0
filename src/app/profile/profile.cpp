#include <algorithm>
#include <cmath>
#include <cstdio>

#include "app/allocations.hpp"
#include "app/profile/commands.hpp"
#include "app/profile/json.hpp"
#include "app/profile/profiled_run.hpp"
#include "app/profile/wording.hpp"
#include "base/files.hpp"
#include "graph/profiler.hpp"

namespace limn::app {
namespace {

using sketch::Clock;

std::string milliseconds(double time) { return fmt::format("{:.3f}", time); }

/// Up to twelve cells, in eighths.
std::string bar(double share) {
  constexpr std::array<std::string_view, 8> ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<size_t>(std::lround(std::clamp(share, 0.0, 1.0) * 96));
  std::string cells;
  for (size_t cell = 0; cell < eighths / 8; ++cell) cells += "█";
  return cells.append(ends[eighths % 8]);
}

std::string times_as_text(const Tally& tally) {
  Table table("lrrrr");
  table.add({"ms", "median", "best", "95%", "worst"});
  const auto add = [&](std::string name, const Series& times) {
    table.add({std::move(name), milliseconds(times.median()), milliseconds(times.quantile(0)),
               milliseconds(times.quantile(0.95)), milliseconds(times.quantile(1))});
  };
  add("Frame", tally.frame_ms);
  add("CPU", tally.cpu_ms);
  if (tally.gpu_ms.size() != 0) add("GPU", tally.gpu_ms);
  return table.text();
}

std::string counts_as_text(const Tally& tally) {
  const std::string asked = counted(tally.draws.median(), tally.dispatches.median());
  const std::string ran = counted(tally.physical_draws.median(), tally.physical_dispatches.median());
  const double clears = tally.physical_clears.median();
  const double most = tally.allocations.quantile(1);
  Table table("ll");
  table.add({"Asked for", asked.empty() ? "nothing" : asked});
  table.add({"Ran", joined({counted(tally.physical_passes.median(), "pass", "passes"), ran,
                            clears == 0 ? "" : counted(clears, "clear", "clears")},
                           ", ")});
  table.add({"Made", counted(tally.allocations.median(), "allocation", "allocations") +
                         (most > tally.allocations.median() ? fmt::format(", and at worst {}", most) : "")});
  return table.text();
}

std::string notes_on(const Tally::Row& row, size_t frames) {
  const double runs = row.runs.median();
  const bool one_command_a_run = row.draws.median() + row.dispatches.median() <= runs;
  return joined(
      {runs > 1 ? counted(runs, "run", "runs") : "",
       row.joined_sites == 0 ? "" : "with " + counted(static_cast<double>(row.joined_sites), "more site", "more sites"),
       one_command_a_run ? "" : counted(row.draws.median(), row.dispatches.median()),
       row.tag == graph::PassTag::authored || name_of(row.tag) == row.name ? "" : std::string(name_of(row.tag)),
       printable(row.choices),
       row.runs.size() < frames ? fmt::format("in {} of {} frames", row.runs.size(), frames) : ""},
      "; ");
}

std::string tree_as_text(const Tally& tally) {
  const std::vector<const Tally::Row*> rows = tally.tree();
  if (rows.empty()) return "";
  const double whole = tally.gpu_ms.median();
  const bool has_scopes = std::ranges::any_of(rows, &Tally::Row::is_scope);
  Table table("lrrrll");
  table.add({"Pass", has_scopes ? "CPU ms" : "", whole > 0 ? "GPU ms" : ""});
  for (const Tally::Row* row : rows) {
    const double time = row->gpu_ms.median();
    const bool timed = whole > 0 && (time > 0 || !row->is_scope);
    const bool usual = timed && row->runs.size() * 2 > tally.frames();  // Else it is no part of the median frame.
    table.add({std::string(size_t{2} * row->depth, ' ') + printable(row->name),
               row->is_scope ? milliseconds(row->cpu_ms.median()) : "", timed ? milliseconds(time) : "",
               usual ? fmt::format("{:.0f}%", 100 * time / whole) : "", usual ? bar(time / whole) : "",
               notes_on(*row, tally.frames())});
  }
  return "\n" + table.text();
}

std::string as_text(const Tally& tally, const ProfileOptions& options, const rhi::Adapter& adapter) {
  const SessionOptions& session = options.session;
  std::string text =
      fmt::format("{} at {}x{} on {}\n{} after {} of warm-up\n\n{}\n{}{}", printable(session.file), session.size.width,
                  session.size.height, adapter.name, counted(options.frames, "frame", "frames"), options.warm_up,
                  times_as_text(tally), counts_as_text(tally), tree_as_text(tally));
  if (tally.gpu_ms.size() == 0) text += "\nThe device gave no times.\n";
  return text;
}

}  // namespace

Result<Status> profile(const ProfileOptions& options) {
  // A folder that cannot be written to should not cost a whole run.
  if (options.trace) LIMN_TRY(StagedFiles().write(*options.trace, {}));
  LIMN_LET(ProfiledRun run, ProfiledRun::create(options.session, options.json));
  graph::Profiler& profiler = run.sketch().profiler();
  Tally tally(options.json ? Tally::Repeats::apart : Tally::Repeats::merged);
  Trace trace;
  const auto collect = [&] {
    while (const graph::FrameProfile* frame = profiler.take()) {
      if (frame->number < options.warm_up) continue;
      tally.add(*frame);
      if (options.trace) trace.add(*frame);
    }
  };

  Clock::time_point last_end = Clock::now();
  for (uint32_t frame = 0; frame < options.warm_up + options.frames; ++frame) {
    Result<Status> status;
    const uint64_t allocations = count_allocations([&] { status = run.frame(); });
    if (status != Status::ok) return status;
    // From end to end, since the GPU works on while the profiles are gathered.
    const Clock::time_point start = std::exchange(last_end, Clock::now());
    if (frame >= options.warm_up) {
      tally.frame_ms.add(std::chrono::duration<double, std::milli>(last_end - start).count());
      tally.allocations.add(static_cast<double>(allocations));
    }
    collect();
  }
  LIMN_TRY(profiler.finish());
  collect();

  if (options.trace) {
    LIMN_TRY(run.inputs().check_output(*options.trace));
    StagedFiles files;
    LIMN_TRY(files.write(*options.trace, trace.json(options.session.file)));
    LIMN_TRY(files.commit());
  }
  const std::string report = options.json ? medians_as_json(tally, run.adapter().name, options.session.size)
                                          : as_text(tally, options, run.adapter());
  std::fputs(report.c_str(), stdout);
  return Status::ok;
}

}  // namespace limn::app
