#pragma once

#include <string>
#include <vector>

#include "graph/profile.hpp"
#include "sketch/sketch.hpp"

namespace limn::app {

/// A frame in its program's terms: resources go by the variables that hold them, and loops are rolled up.
struct Explanation {
  struct Resource {
    std::string name;  ///< No two have the same.
    engine::Shape shape;
    std::string place;  ///< Of its variable, or else of the first pass that uses it.
    bool transient = false;
  };

  struct Use {
    size_t resource;
    std::string_view verb;  ///< Such as `reads` or `draws into`.
    graph::Mode mode;

    bool operator==(const Use&) const = default;
  };

  struct Step {
    const graph::ProfiledPass* pass;
    size_t number;  ///< Among all passes, from 1.
    std::vector<Use> uses;
    size_t rounds = 1;  ///< How often the loop that it is in runs.
    size_t period = 0;  ///< For the last step of such a loop, how many steps that has.
  };

  /// `profile` is of the sketch's last frame, and outlives this.
  Explanation(const graph::FrameProfile& profile, sketch::Sketch& sketch);

  const graph::FrameProfile& frame;
  std::vector<Resource> resources;
  std::vector<Step> steps;
};

/// Such as `main.limn:12`, or nothing.
std::string place_of(const graph::ProfiledPass& pass);

}  // namespace limn::app
