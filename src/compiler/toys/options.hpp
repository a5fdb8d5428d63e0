#pragma once

#include <array>
#include <string>
#include <vector>

namespace limn::toys {

/// What the user adds to a file that was written for another tool.
struct Options {
  static constexpr size_t channel_count = 4;

  /// `name=value` for its inputs. One that does not suit is left out, with the warning `unknown-setting` or
  /// `bad-setting`.
  std::vector<std::string> settings;
  /// A path, `cube:` and a path, `keyboard`, `camera` or `microphone`. Empty leaves the channel as the file has it.
  std::array<std::string, channel_count> channels;
  std::string folder;      ///< Where the paths in those two start from, as the resolver knows it.
  bool stand_ins = false;  ///< Generated textures take the place of media that are missing.

  bool has_channels() const { return channels != decltype(channels)(); }
  bool operator==(const Options&) const = default;
};

}  // namespace limn::toys
