#include "app/profile/profiled_run.hpp"

#include <cstdio>

#include "app/signals.hpp"
#include "base/fail.hpp"
#include "graph/profiler.hpp"

namespace limn::app {

Result<ProfiledRun> ProfiledRun::create(const SessionOptions& options, bool keeps_output) {
  LIMN_LET(const EntryFile file, EntryFile::open(options));
  catch_stop_signals();
  sketch::SketchOptions console = plain_console();
  if (keeps_output)
    console.on_print = [](std::string_view lines) { std::fwrite(lines.data(), 1, lines.size(), stderr); };
  ProfiledRun run;
  LIMN_LET(run.session_, Session::create(file, options, true, nullptr, std::move(console)));
  run.input_ = {.step = 1.0 / 60, .size = options.size};
  run.sketch().profiler().enable(true);
  return run;
}

Result<Status> ProfiledRun::frame() {
  LIMN_TRY(sketch().frame(input_));
  if (stop_requested()) return fail_system("interrupted", "the run was interrupted");
  return session_->status();
}

}  // namespace limn::app
