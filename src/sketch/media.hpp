#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "limn/result.hpp"
#include "rhi/types.hpp"

/// What an embedder provides for `media.video`, `media.camera` and `media.audio`.
namespace limn::sketch {

/// As `Kind` in `std/media.limn`.
enum class MediaKind : uint8_t { video, sound, camera, microphone };

struct MediaRequest {
  MediaKind kind;
  std::string name;                          ///< For messages.
  std::shared_ptr<const std::string> bytes;  ///< Of a video or a sound. A source may read no other file.
  int32_t device = 0;                        ///< Which camera.
};

/// Of the texture of a sound or a microphone: a row of spectrum over a row of waveform.
inline constexpr rhi::Extent audio_size{512, 2};

struct MediaFrame {
  rhi::Extent size;
  TextureFormat format = TextureFormat::rgba8unorm_srgb;
  std::vector<std::byte> pixels;  ///< In tight rows, top first.
};

/// Opens, captures and decodes on threads of its own, which touch nothing of the sketch's.
class MediaSource {
 public:
  virtual ~MediaSource() = default;

  /// If there is a newer frame than the last that was taken, trades `frame` for the newest, and says so. With `exact`
  /// it first waits: a file for its frame at `time` seconds, and a device for its first. An error is final.
  virtual Result<bool> take(double time, bool exact, MediaFrame& frame) = 0;
};

class MediaHost {
 public:
  /// Returns at once. What goes wrong comes out of `take`.
  virtual std::unique_ptr<MediaSource> open(const MediaRequest& request) = 0;

 protected:
  ~MediaHost() = default;
};

}  // namespace limn::sketch
