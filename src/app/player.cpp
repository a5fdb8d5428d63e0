#include "app/player.hpp"

#include "app/signals.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

using sketch::Clock;
using sketch::FrameReport;
using Seconds = std::chrono::duration<double>;

constexpr Seconds headless_period{1.0 / 60};
/// The loop sleeps for this much of a refresh, where a save can wake it, and leaves only the rest to vertical sync.
constexpr double sleep_share = 0.9;

Clock::duration ticks(Seconds seconds) { return std::chrono::duration_cast<Clock::duration>(seconds); }

}  // namespace

Result<std::unique_ptr<Player>> Player::create(const EntryFile& file, const RunOptions& options,
                                               sketch::SketchOptions console) {
  auto player = std::make_unique<Player>();
  if (!options.headless) {
    const std::string title = (file.name.empty() ? "" : file.name + " - ") + "Limn (F1 to inspect)";
    LIMN_LET(player->window_, Window::open(title, options.session.size, options.session.backend));
    console.panel = &player->panel_;
  }
  LIMN_LET(player->session_, Session::create(file, options.session, false, player->window_.get(), std::move(console)));
  sketch::Sketch& sketch = player->session_->sketch();
  if (player->window_) {
    LIMN_LET(player->surface_, rhi::Surface::create(player->session_->device(), *player->window_));
    player->interface_.emplace(sketch, player->panel_, file);
  }
  const auto on_change = [&sketch](std::string_view path) { sketch.changed(path); };
  LIMN_LET(player->watcher_, watch::Watcher::create(file.folder, on_change));
  player->input_.size = options.session.size;
  return player;
}

bool Player::ended() const { return stop_requested() || (window_ && window_->closed()); }

Result<FrameReport> Player::frame() {
  Result<FrameReport> report = window_ ? window_frame() : headless_frame();
  // The surface or the inspector may be the first to meet a loss, and it is the sketch that recovers.
  if (!report && session_->device().lost()) report = session_->sketch().frame(input_);
  if (report && report->paths_changed) watcher_->watch(session_->sketch().paths());
  return report;
}

Result<FrameReport> Player::headless_frame() {
  start_clock();
  // Counted from the last deadline, so that late wake-ups do not add up. A save's early frame leaves it be.
  if (started_ >= deadline_) deadline_ = std::max(deadline_ + ticks(headless_period), started_);
  return session_->sketch().frame(input_);
}

Result<FrameReport> Player::window_frame() {
  LIMN_LET(const std::optional<rhi::SurfaceTexture> texture, surface_->acquire(window_->pixel_size()));
  start_clock();
  deadline_ = started_ + ticks(window_->refresh_period() * (texture ? sleep_share : 1));
  window_->poll(input_, interface_->editing());
  input_.size = texture ? texture->size : rhi::Extent();
  LIMN_LET(const FrameReport report, interface_->frame(input_, texture ? &*texture : nullptr, window_->text_scale()));
  LIMN_TRY(surface_->present());
  return report;
}

void Player::start_clock() {
  const Clock::time_point last = std::exchange(started_, Clock::now());
  if (last == Clock::time_point()) {
    deadline_ = started_;
  } else {
    input_.step = Seconds(started_ - last).count();
  }
}

}  // namespace limn::app
