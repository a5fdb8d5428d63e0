#pragma once

#include <cstdint>
#include <string_view>

#include "limn/callback.hpp"

namespace limn {

class Culled;
class RenderContext;

/// `compute` work comes before all drawing, and needs a device with compute. `raster` work runs on every backend, and
/// comes between the opaque and the transparent.
enum class PrepassKind : uint8_t { raster, compute };

/// Passes that a node adds to each view that can see it: one whose layers it is in, while it and its ancestors show.
struct Prepass {
  PrepassKind kind = PrepassKind::raster;
  Handler<RenderContext&, Culled> record;
  /// One of these follows, once for the frame, however many views recorded it.
  Handler<> committed;
  Handler<> discarded;
};

/// Called each time that a list with the node's mesh in it is drawn, with the list's role.
using DrawHook = Handler<std::string_view>;

}  // namespace limn
