#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/shape.hpp"
#include "limn/result.hpp"

namespace limn::graph {

inline constexpr uint32_t none = ~0U;

/// Why a pass runs. An authored pass that only copies or only clears is known for what it is without being told.
enum class PassTag : uint8_t {
  authored,
  generated,  ///< On the author's behalf: mips, reductions, arguments from a count.
  clear,      ///< Of colour or depth.
  transfer,   ///< Copies, uploads and readbacks.
  overlay,    ///< Presenting, and all that is drawn over the picture.
};

/// Names a pass in messages and profiles. All that it refers to must last until the frame ends.
struct Label {
  std::string_view name;
  const Place* place = nullptr;
  std::string_view choices;  ///< What the runtime decided, such as `as compute, 16x8 groups`.
  PassTag tag = PassTag::authored;
  bool drawn = false;  ///< The author asked for a draw, which runs as a dispatch.
};

enum class Mode : uint8_t {
  read,
  modify,     ///< Writes over what was there, and keeps the rest.
  overwrite,  ///< Writes all of it.
};

enum class Role : uint8_t { other, color, resolve, depth };

/// One use of one version of a resource. A version is named by the access that wrote it.
struct Access {
  uint32_t resource;
  uint32_t writer;  ///< `none` for what the resource held as the frame began.
  uint32_t pass;
  rhi::Usage usage;
  Mode mode;
  Role role;  ///< A `resolve` follows its `color`.
};

struct ResourceOutline {
  engine::Shape shape;
  rhi::Usage allowed = rhi::Usage::undefined;  ///< Undefined for a transient, which allows all.
  uint16_t valid = 0;
  uint32_t padding = 0;

  bool imported() const { return allowed != rhi::Usage::undefined; }
};

/// Its accesses and dependencies end where those of the next pass start.
struct PassOutline {
  uint32_t first_access;
  uint32_t first_dependency;
  uint32_t side_effects;
};

/// All that a schedule depends on, as plain bytes, so that a frame can be told from an earlier one in a few `memcmp`s.
struct Outline {
  std::vector<ResourceOutline> resources;
  std::vector<PassOutline> passes;
  std::vector<Access> accesses;
  std::vector<uint32_t> dependencies;  ///< Earlier passes.

  bool operator==(const Outline& other) const;

  uint32_t end_of_accesses(uint32_t pass) const {
    return pass + 1 < passes.size() ? passes[pass + 1].first_access : static_cast<uint32_t>(accesses.size());
  }
  uint32_t end_of_dependencies(uint32_t pass) const {
    return pass + 1 < passes.size() ? passes[pass + 1].first_dependency : static_cast<uint32_t>(dependencies.size());
  }
  std::span<const Access> accesses_of(uint32_t pass) const {
    return {accesses.data() + passes[pass].first_access, accesses.data() + end_of_accesses(pass)};
  }
};

/// What the compiler makes of an outline.
struct Schedule {
  struct Step {
    uint32_t pass;
    uint32_t end_of_barriers;  ///< They start where those of the step before end.
  };
  struct Barrier {
    uint32_t resource;
    rhi::Usage usage;
    bool keep;  ///< Whether the contents matter.
  };
  /// Memory that transients take turns in.
  struct Slot {
    uint32_t resource;  ///< The first to use it, which gives its shape and its name.
    rhi::Usage usage;
  };

  std::vector<Step> steps;
  std::vector<Barrier> barriers;
  std::vector<Slot> slots;
  std::vector<uint32_t> slot_of;  ///< By resource. `none` for an import, and for a transient that no step uses.
  std::vector<uint8_t> wanted;    ///< By access: whether anything needs what it wrote.
};

}  // namespace limn::graph
