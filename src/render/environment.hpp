#pragma once

#include <list>

#include "limn/light.hpp"
#include "render/ledger.hpp"
#include "render/owned.hpp"
#include "render/programs.hpp"
#include "scene/tables.hpp"

namespace limn::render {

struct Services;

/// Filters each sky into the atlas of `std/render/environment.limn`, and keeps that while the picture lives.
class Environment {
 public:
  explicit Environment(Services& services) : services_(services) {}

  /// Adds what shading reads of the sky, and what `background` does. It may record chores.
  Result<> supply(const Sky& sky, Inputs& inputs);
  /// The program that shows the sky, for `cover`.
  ProgramRequest background(const Sky& sky) const { return request("std::render::environment::sky", sky.picture); }

 private:
  struct Filtered {
    std::optional<std::weak_ptr<const scene::PictureState>> source;  ///< The studio has none.
    OwnedTexture atlas;
    /// If the picture is too bright for halves, this stands in for it, and is `gain` times darker.
    Picture dimmed;
    float gain = 1;
    Stamp stamp = 0;
    uint64_t revision = 0;  ///< Of the programs, when `code` was last found.
    uint64_t code = 0;      ///< The hash of the programs that filtered it.
  };

  Filtered& filtered_for(const Picture& picture);
  ProgramRequest request(std::string_view program, const Picture& picture) const;
  Result<uint64_t> code_for(const Picture& picture) const;
  Result<> filter(const Picture& picture, OwnedTexture& atlas) const;

  Services& services_;
  std::list<Filtered> skies_;
};

}  // namespace limn::render
