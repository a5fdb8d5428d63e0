#pragma once

#include <span>
#include <string>
#include <string_view>

#include "limn/result.hpp"
#include "rhi/types.hpp"

namespace limn::app {

enum class PictureFormat : uint8_t { png, exr, mp4, webm, gif };

/// Where a render goes: one file, or one for each frame if the file's name holds `%d` or the like of `%04d`.
class OutputName {
 public:
  /// Every error is `bad-call`.
  static Result<OutputName> parse(std::string_view text);

  PictureFormat format() const { return format_; }
  bool is_video() const { return format_ != PictureFormat::png && format_ != PictureFormat::exr; }
  bool numbered() const { return digits_ != 0; }
  std::string path(uint32_t frame) const;

 private:
  PictureFormat format_ = PictureFormat::png;
  std::string before_;
  uint32_t digits_ = 0;
  std::string after_;
};

// Both take four values a pixel, in tight rows, top first.

/// Of sRGB bytes with straight alpha. Without `keep_alpha` the file has three channels.
Result<std::string> encode_png(std::span<const uint8_t> pixels, rhi::Extent size, bool keep_alpha = true);
/// Of linear half floats with premultiplied alpha, as the canvas holds them.
Result<std::string> encode_exr(std::span<const uint8_t> pixels, rhi::Extent size);

}  // namespace limn::app
