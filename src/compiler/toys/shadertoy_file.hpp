#pragma once

#include "compiler/toys/medium.hpp"

/// What a Shadertoy file holds, in any of its forms.
namespace limn::toys::shadertoy {

/// In the order in which a frame runs them.
enum class Slot : uint8_t { a, b, c, d, cube, image };

struct Channel {
  std::optional<Slot> pass;  ///< It shows what that draws, or else the medium.
  Medium medium;
  bool nearest = false;
  bool repeats = false;
};

struct Pass {
  std::shared_ptr<const Source> code;
  std::array<Channel, Options::channel_count> channels;
};

struct Toy {
  std::vector<std::shared_ptr<const Source>> common;
  std::map<Slot, Pass> passes;
};

std::string_view name_of(Slot slot);

Result<Toy> read_json(Draft& draft);
/// The Image pass alone, whose channels are the user's to give.
Toy read_glsl(const Draft& draft);

}  // namespace limn::toys::shadertoy
