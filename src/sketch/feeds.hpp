#pragma once

#include <list>

#include "blueprint/primitives.hpp"
#include "sketch/media.hpp"

namespace limn::sketch {

struct Context;

/// The textures that media fill, for all versions of a program. A source is open for as long as a program can reach
/// its texture, or goes on asking for it in every frame.
class Feeds {
 public:
  explicit Feeds(Context& context);
  ~Feeds();

  /// Equal requests share a texture. A new one is blank until its first frame comes, unless that is waited for: always
  /// offline, and live for a file that `builds_state`, since its size may be about to be used.
  Result<Ref> open(const MediaRequest& request, bool builds_state);
  /// Brings in the newest frames. It is for between the freezing of time and the first work of a frame.
  /// A source's error comes once. Live, that of a device is only a warning.
  Result<> refresh();
  /// For when time has jumped, before any work of the frame: waits for each file's frame at the new time.
  Result<> catch_up();

 private:
  class Feed;

  Result<> update(Feed& feed, bool exact);

  Context& context_;
  std::list<Feed> feeds_;
  bool paused_ = false;
};

}  // namespace limn::sketch
