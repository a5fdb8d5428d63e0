#include <cmath>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "app/media/sources.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

using sketch::MediaFrame;

/// Holds the newest frame of a worker's, or its error, for the frame's thread. Three buffers go round: the worker's,
/// this one and the sketch's.
struct Letterbox {
  std::mutex mutex;
  std::condition_variable_any changed;
  MediaFrame newest;
  bool full = false;
  Result<> status;

  // These two are called with the mutex held.
  void post(MediaFrame& frame) {
    std::swap(newest, frame);
    full = true;
  }
  Result<bool> collect(MediaFrame& frame) {
    LIMN_TRY(status);
    if (full) std::swap(newest, frame);
    return std::exchange(full, false);
  }

  /// Runs `work` on a thread, and keeps its error.
  template <class Work>
  std::jthread employ(Work work) {
    return std::jthread([this, work](const std::stop_token& stop) {
      Result<> ended;
      try {
        ended = load_av().and_then([&](const Av* av) { return work(*av, stop); });
      } catch (const std::bad_alloc&) {
        ended = fail_system("out-of-memory", "out of memory");
      }
      const std::scoped_lock lock(mutex);
      status = std::move(ended);
      changed.notify_all();
    });
  }
};

class VideoSource final : public sketch::MediaSource {
 public:
  explicit VideoSource(sketch::MediaRequest file) : file_(std::move(file)) {}

  /// Asks for the next frame before it returns, so that this is decoded while the sketch's frame runs.
  Result<bool> take(double time, bool exact, MediaFrame& frame) override {
    std::unique_lock lock(box_.mutex);
    const double step = time - std::exchange(last_time_, time).value_or(time);
    if (exact) {
      if (!wanted_ || std::abs(*wanted_ - time) > same_time) want(time);
      box_.changed.wait(lock, [&] { return served_ == wanted_ || !box_.status; });
    }
    // A live clock is uneven, and a guess past its next tick would have to be undone by a seek.
    want(exact ? time + std::max(step, 0.0) : time);
    return box_.collect(frame);
  }

 private:
  static constexpr double same_time = 1e-7;

  void want(double time) {
    wanted_ = time;
    box_.changed.notify_all();
  }

  Result<> work(const Av& av, const std::stop_token& stop) {
    LIMN_LET(const auto reader, av.open_video(file_, stop));
    MediaFrame frame;
    std::unique_lock lock(box_.mutex);
    while (box_.changed.wait(lock, stop, [&] { return served_ != wanted_; })) {
      const double time = *wanted_;
      lock.unlock();
      LIMN_LET(const bool differs, reader->read(time, frame));
      lock.lock();
      if (differs) box_.post(frame);
      served_ = time;
      box_.changed.notify_all();
    }
    return {};
  }

  const sketch::MediaRequest file_;
  Letterbox box_;
  std::optional<double> last_time_;
  std::optional<double> wanted_;
  std::optional<double> served_;
  std::jthread worker_ = box_.employ([this](const Av& av, const std::stop_token& stop) { return work(av, stop); });
};

class CameraSource final : public sketch::MediaSource {
 public:
  explicit CameraSource(CameraName camera) : camera_(std::move(camera)) {}

  Result<bool> take(double, bool exact, MediaFrame& frame) override {
    std::unique_lock lock(box_.mutex);
    if (exact && !box_.changed.wait_for(lock, patience, [&] { return started_ || !box_.status; })) {
      return fail_system("no-camera", "the camera '{}' gave no picture in {} seconds", camera_.device,
                         patience.count());
    }
    return box_.collect(frame);
  }

 private:
  static constexpr std::chrono::seconds patience{20};
  /// The device is polled, so that closing it never waits for a frame.
  static constexpr std::chrono::milliseconds poll_interval{2};

  Result<> work(const Av& av, const std::stop_token& stop) {
    LIMN_LET(const auto reader, av.open_camera(camera_, stop));
    for (MediaFrame frame; !stop.stop_requested(); std::this_thread::sleep_for(poll_interval)) {
      LIMN_LET(const bool arrived, reader->read(0, frame));
      if (!arrived) continue;
      const std::scoped_lock lock(box_.mutex);
      box_.post(frame);
      started_ = true;
      box_.changed.notify_all();
    }
    return {};
  }

  const CameraName camera_;
  Letterbox box_;
  bool started_ = false;
  std::jthread worker_ = box_.employ([this](const Av& av, const std::stop_token& stop) { return work(av, stop); });
};

}  // namespace

Source play_video(sketch::MediaRequest file) { return std::make_unique<VideoSource>(std::move(file)); }
Source watch_camera(CameraName camera) { return std::make_unique<CameraSource>(std::move(camera)); }

}  // namespace limn::app
