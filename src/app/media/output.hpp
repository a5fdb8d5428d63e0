#pragma once

#include <condition_variable>
#include <mutex>

#include "app/media/av.hpp"
#include "base/files.hpp"
#include "base/jobs.hpp"

namespace limn::app {

/// The files of one render. Frames are encoded on other threads: a video's in order, and pictures side by side.
/// Nothing gets its name before `finish`.
class Output {
 public:
  struct Settings {
    OutputName name;
    rhi::Extent size;
    double fps;
    bool keep_alpha;
  };

  /// Fails now if the folder cannot be written to, so that this does not cost a whole render.
  static Result<std::unique_ptr<Output>> create(Settings settings, uint32_t first_frame);
  explicit Output(Settings settings);
  /// Frames that are still queued are dropped.
  ~Output();

  /// Has `fill` write the frame's pixels: linear halves for an EXR, and otherwise sRGB bytes. It waits while the
  /// encoders are too far behind, and may give the error of an earlier frame.
  Result<> add(uint32_t frame, FunctionRef<Result<>(std::span<std::byte>)> fill);
  Result<> finish(VideoWriter::OnProgress on_progress);

 private:
  using Pixels = std::vector<uint8_t>;

  size_t frame_bytes() const;
  unsigned worker_count() const;
  void work(uint32_t frame, Pixels& pixels);
  Result<> encode(uint32_t frame, const Pixels& pixels);

  const Settings settings_;
  std::mutex files_mutex_;
  StagedFiles files_;
  std::string video_path_;
  std::unique_ptr<VideoWriter> video_;

  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<Pixels> buffers_;
  std::vector<Pixels*> free_;
  Result<> status_;
  Jobs workers_;
};

}  // namespace limn::app
