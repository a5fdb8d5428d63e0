#include "app/media/output.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <thread>

#include "base/fail.hpp"

namespace limn::app {
namespace {

/// For the frames that are being encoded at one time.
constexpr size_t max_busy_bytes = size_t{1} << 30U;
/// Frames that may wait for a worker, so that an uneven pace on either side stalls neither.
constexpr size_t queue_length = 2;

/// Each staged file that is to leave no trace holds a descriptor.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Result<std::unique_ptr<Output>> Output::create(Settings settings, uint32_t first_frame) {
  const std::string path = settings.name.path(first_frame);
  auto output = std::make_unique<Output>(std::move(settings));
  if (output->settings_.name.is_video()) {
    LIMN_LET(output->video_path_, output->files_.reserve(path));
    LIMN_TRY(load_av());
  } else {
    LIMN_TRY(StagedFiles().reserve(path));
    allow_many_open_files();
  }
  return output;
}

Output::Output(Settings settings)
    : settings_(std::move(settings)), buffers_(worker_count() + queue_length), workers_(worker_count()) {
  for (Pixels& pixels : buffers_) free_.push_back(&pixels);
}

Output::~Output() {
  const std::scoped_lock lock(mutex_);
  status_ = fail("abandoned", "the render has ended");
}

size_t Output::frame_bytes() const {
  return size_t{settings_.size.width} * settings_.size.height * (settings_.name.format() == PictureFormat::exr ? 8 : 4);
}

unsigned Output::worker_count() const {
  if (!settings_.name.numbered()) return 1;
  return std::max<size_t>(std::min<size_t>(std::thread::hardware_concurrency(), max_busy_bytes / frame_bytes()), 1);
}

Result<> Output::add(uint32_t frame, FunctionRef<Result<>(std::span<std::byte>)> fill) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return !free_.empty(); });
  LIMN_TRY(status_);
  Pixels& pixels = *free_.back();
  free_.pop_back();
  lock.unlock();

  pixels.resize(frame_bytes());
  LIMN_TRY(fill(std::as_writable_bytes(std::span(pixels))));
  workers_.run([this, frame, &pixels] { work(frame, pixels); });
  return {};
}

void Output::work(uint32_t frame, Pixels& pixels) {
  std::unique_lock lock(mutex_);
  if (status_) {
    lock.unlock();
    Result<> encoded = encode(frame, pixels);
    lock.lock();
    if (status_) status_ = std::move(encoded);
  }
  free_.push_back(&pixels);
  freed_.notify_one();
}

Result<> Output::encode(uint32_t frame, const Pixels& pixels) try {
  const auto& [name, size, fps, keep_alpha] = settings_;
  if (name.is_video()) {
    // Only now is the size known to suit the device.
    if (!video_) {
      LIMN_LET(video_, (*load_av())->write_video({name.format(), video_path_, name.path(0), size, fps, keep_alpha}));
    }
    return video_->add(pixels);
  }
  LIMN_LET(const std::string bytes,
           name.format() == PictureFormat::png ? encode_png(pixels, size, keep_alpha) : encode_exr(pixels, size));
  const std::scoped_lock lock(files_mutex_);
  return files_.write(name.path(frame), bytes);
} catch (const std::bad_alloc&) {
  return fail_system("out-of-memory", "out of memory");
}

Result<> Output::finish(VideoWriter::OnProgress on_progress) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return free_.size() == buffers_.size(); });
  LIMN_TRY(status_);
  if (video_) LIMN_TRY(video_->finish(on_progress));
  return files_.commit();
}

}  // namespace limn::app
