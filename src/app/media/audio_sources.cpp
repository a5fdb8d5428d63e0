#include <SDL.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <optional>

#include "app/media/analyser.hpp"
#include "app/media/sources.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

using sketch::MediaFrame;

constexpr float full_scale = 32768;

/// The default microphone or speakers, at `sound_rate` in 16 bits. SDL calls back on a thread of its own.
class AudioDevice {
 public:
  AudioDevice() = default;
  AudioDevice(const AudioDevice&) = delete;
  AudioDevice& operator=(const AudioDevice&) = delete;
  ~AudioDevice() {
    if (id_ == 0) return;
    const std::scoped_lock lock(sdl_mutex);
    SDL_CloseAudioDevice(id_);
    SDL_QuitSubSystem(SDL_INIT_AUDIO);
  }

  /// A microphone has one channel, and speakers two.
  Result<> open(bool microphone, SDL_AudioCallback callback, void* user) {
    const std::scoped_lock lock(sdl_mutex);
    const SDL_AudioSpec wanted{.freq = sound_rate,
                               .format = AUDIO_S16SYS,
                               .channels = static_cast<Uint8>(microphone ? 1 : 2),
                               .samples = 512,
                               .callback = callback,
                               .userdata = user};
    const bool started = SDL_InitSubSystem(SDL_INIT_AUDIO) == 0;
    if (started) id_ = SDL_OpenAudioDevice(nullptr, microphone ? 1 : 0, &wanted, nullptr, 0);
    if (id_ != 0) {
      SDL_PauseAudioDevice(id_, 0);
      return {};
    }
    Failure error =
        fail_system("no-audio", "cannot use the {}: {}", microphone ? "microphone" : "speakers", SDL_GetError());
    if (started) SDL_QuitSubSystem(SDL_INIT_AUDIO);
    return error;
  }

 private:
  /// SDL's list of devices has no lock of its own.
  static inline std::mutex sdl_mutex;

  SDL_AudioDeviceID id_ = 0;
};

/// Opens its `Signal` on a thread, and then analyses it whenever time has moved.
template <class Signal>
class AudioSource final : public sketch::MediaSource {
 public:
  template <class... Arguments>
  explicit AudioSource(const Arguments&... arguments)
      : opening_(std::async(std::launch::async,
                            [this, arguments...] { return signal_.open(stop_.get_token(), arguments...); })) {}
  ~AudioSource() override { stop_.request_stop(); }

  Result<bool> take(double time, bool exact, MediaFrame& frame) override {
    if (opening_.valid()) {
      if (!exact && opening_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
      LIMN_TRY(opening_.get());
    }
    if (last_time_ == time) return false;
    signal_.read(time, window_);
    // After a restart, nothing of the old spectrum is left.
    const double step = !last_time_ ? 1.0 / 60 : time > *last_time_ ? time - *last_time_ : INFINITY;
    analyser_.analyse(window_, step, frame);
    last_time_ = time;
    return true;
  }

 private:
  Signal signal_;
  Analyser analyser_;
  Analyser::Window window_{};
  std::optional<double> last_time_;
  std::stop_source stop_;
  std::future<Result<>> opening_;  ///< Last, since destroying it waits for the thread.
};

class Microphone {
 public:
  Result<> open(const std::stop_token&) { return device_.open(true, on_samples, this); }

  void read(double, Analyser::Window& window) {
    const std::scoped_lock lock(mutex_);
    std::ranges::rotate_copy(ring_, ring_.begin() + oldest_, window.begin());
  }

 private:
  static void on_samples(void* user, Uint8* bytes, int length) {
    Microphone& self = *static_cast<Microphone*>(user);
    const std::scoped_lock lock(self.mutex_);
    for (const int16_t sample : std::span(reinterpret_cast<const int16_t*>(bytes), length / sizeof(int16_t))) {
      self.ring_[self.oldest_] = sample / full_scale;
      self.oldest_ = (self.oldest_ + 1) % self.ring_.size();
    }
  }

  std::mutex mutex_;
  Analyser::Window ring_{};
  size_t oldest_ = 0;
  AudioDevice device_;
};

/// The sketch's clock leads. The speakers run by their own, jump when they are too far from it, and fall silent when it
/// stands still.
class SoundFile {
 public:
  Result<> open(const std::stop_token& stop, const sketch::MediaRequest& file, bool audible) {
    LIMN_LET(const Av* av, Result<const Av*>(load_av()));
    LIMN_LET(sound_, av->decode_sound(file, stop));
    if (audible) std::ignore = speakers_.open(false, on_hunger, this);  // With none, the picture is the same.
    return {};
  }

  void read(double time, Analyser::Window& window) {
    const int64_t now = std::llround(time * sound_rate);
    clock_ = now;
    int64_t position = now - std::ssize(window);
    for (float& sample : window) {
      const auto [left, right] = at(position++);
      sample = (left + right) / (2 * full_scale);
    }
  }

 private:
  static constexpr int64_t max_drift = sound_rate / 8;
  static constexpr int64_t not_started = -sound_rate;

  Sound::value_type at(int64_t position) const {
    return position < 0 ? Sound::value_type() : sound_[position % sound_.size()];
  }

  static void on_hunger(void* user, Uint8* bytes, int length) {
    SoundFile& self = *static_cast<SoundFile*>(user);
    const int64_t clock = self.clock_;
    const bool ticked = std::exchange(self.last_clock_, clock) != clock;
    if (ticked && std::abs(self.played_ - clock) > max_drift) self.played_ = clock;
    for (auto& pair : std::span(reinterpret_cast<Sound::value_type*>(bytes), length / sizeof(Sound::value_type))) {
      pair = self.played_ <= clock + max_drift ? self.at(self.played_++) : Sound::value_type();
    }
  }

  Sound sound_;
  std::atomic<int64_t> clock_ = not_started;  ///< In samples, as are the two that SDL's thread keeps.
  int64_t last_clock_ = not_started;
  int64_t played_ = not_started;
  AudioDevice speakers_;
};

}  // namespace

Source play_sound(const sketch::MediaRequest& file, bool audible) {
  return std::make_unique<AudioSource<SoundFile>>(file, audible);
}
Source listen_to_microphone() { return std::make_unique<AudioSource<Microphone>>(); }

}  // namespace limn::app
