#pragma once

#include "compiler/toys/draft.hpp"

namespace limn::toys {

/// What a sampler shows that no pass draws.
struct Medium {
  enum class Kind : uint8_t { none, picture, video, camera, sound, microphone, keyboard, cube, volume };

  Kind kind = Kind::none;
  std::string path;   ///< The resolver's. For a cube, of its first face.
  bool flip = true;   ///< Its bottom row comes first, as GL has it.
  bool srgb = false;  ///< It is sampled as linear light, and not as the display values that the file holds.
  bool mips = false;
  bool fitted = false;  ///< It is scaled and cropped to the canvas.
  /// What to say if its file is missing. Empty for one that the user chose, which nothing stands in for.
  std::string wanted;
  std::string stand_in;  ///< If it is set, there is no file: this call of `std::stand_ins` takes its place.

  /// Takes what `--channel` or `--set` gave in place of its file.
  void choose(const Draft& draft, std::string_view given);
  bool plays() const { return kind == Kind::video || kind == Kind::sound; }
};

/// Gives an expression for its texture, which is good once the frame's updates have run. `role` is an identifier
/// that no other medium has, by which a save and `limn explain` know it.
std::string add_medium(Draft& draft, const Medium& medium, std::string_view role);

}  // namespace limn::toys
