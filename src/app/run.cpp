#include "app/overlay.hpp"
#include "app/session.hpp"
#include "app/signals.hpp"
#include "app/window.hpp"
#include "base/fail.hpp"
#include "watch/watcher.hpp"

namespace limn::app {
namespace {

using sketch::Clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds headless_period{1.0 / 60};
/// The loop sleeps for this much of a refresh, where a save can wake it, and leaves only the rest to vertical sync.
constexpr double sleep_share = 0.9;

/// Runs frames on time, with or without a window.
class Player {
 public:
  Player(Session& session, watch::Watcher& watcher, rhi::Extent size)
      : sketch_(session.sketch()), watcher_(watcher), input_{.size = size} {}

  Result<> headless_frame() {
    start_clock();
    // Counted from the last deadline, so that late wake-ups do not add up. A save's early frame leaves it be.
    if (started_ >= deadline_) deadline_ = std::max(deadline_ + ticks(headless_period), started_);
    return step(nullptr, {});
  }

  Result<> window_frame(Window& window, rhi::Surface& surface) {
    LIMN_LET(const std::optional<rhi::SurfaceTexture> texture, surface.acquire(window.pixel_size()));
    start_clock();
    deadline_ = started_ + ticks(window.refresh_period() * (texture ? sleep_share : 1));
    window.poll(input_);
    input_.size = texture ? texture->size : rhi::Extent();
    const auto draw_errors = [&](Ref target) {
      return overlay_.draw(sketch_.errors(), target, input_.size, window.text_scale());
    };
    LIMN_TRY(step(texture ? &*texture : nullptr, std::cref(draw_errors)));
    return surface.present();
  }

  void rest() { sketch_.idle_until(deadline_); }

 private:
  static Clock::duration ticks(Seconds seconds) { return std::chrono::duration_cast<Clock::duration>(seconds); }

  void start_clock() {
    const Clock::time_point last = std::exchange(started_, Clock::now());
    if (last == Clock::time_point()) {
      deadline_ = started_;
    } else {
      input_.step = Seconds(started_ - last).count();
    }
  }

  Result<> step(const rhi::SurfaceTexture* texture, const sketch::Sketch::Overlay& overlay) {
    LIMN_LET(const sketch::FrameReport report, sketch_.frame(input_, texture, overlay));
    if (report.paths_changed) watcher_.watch(sketch_.paths());
    return {};
  }

  sketch::Sketch& sketch_;
  watch::Watcher& watcher_;
  ErrorOverlay overlay_{sketch_.executor()};
  sketch::Input input_;
  Clock::time_point started_;
  Clock::time_point deadline_;
};

}  // namespace

Result<Status> run(const RunOptions& options) {
  LIMN_LET(const EntryFile file, EntryFile::open(options.session.file));
  catch_stop_signals();
  std::unique_ptr<Window> window;
  if (!options.headless) {
    LIMN_LET(window, Window::open(file.name + " - Limn", options.session.size, options.session.backend));
  }
  LIMN_LET(const auto session, Session::create(file, options.session, false, window.get()));
  std::unique_ptr<rhi::Surface> surface;
  if (window) {
    LIMN_LET(surface, rhi::Surface::create(session->device(), *window));
  }
  const auto on_change = [&sketch = session->sketch()](std::string_view path) { sketch.changed(path); };
  LIMN_LET(const auto watcher, watch::Watcher::create(file.folder, on_change));

  Player player(*session, *watcher, options.session.size);
  for (uint64_t frame = 1; !stop_requested() && !(window && window->closed()); ++frame) {
    LIMN_TRY(window ? player.window_frame(*window, *surface) : player.headless_frame());
    if (frame == options.frames) return session->status();
    player.rest();
  }
  // Whoever stops a live sketch has seen its errors, and is not reporting a failure.
  return session->device_status();
}

}  // namespace limn::app
