#pragma once

#include <algorithm>
#include <array>

#include "app/viewer.hpp"
#include "base/extension.hpp"

// These go by the name alone.
namespace limn::app {

inline bool is_image(std::string_view path) {
  static constexpr std::array images{".png", ".jpg", ".jpeg", ".webp", ".hdr", ".exr"};
  return std::ranges::count(images, extension_of(path)) != 0;
}

/// An image, a model, or a video or a sound of a kind that browsers play.
inline bool is_asset(std::string_view path) {
  static constexpr std::array media{".mp4", ".m4v", ".mov",  ".mkv", ".webm", ".ogv", ".gif", ".mp3",
                                    ".ogg", ".oga", ".opus", ".wav", ".flac", ".aac", ".m4a"};
  return is_image(path) || is_model(path) || std::ranges::count(media, extension_of(path)) != 0;
}

}  // namespace limn::app
