#pragma once

#include <tsl/robin_map.h>

#include <span>
#include <string>
#include <vector>

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// Zero is no path.
using PathId = uint32_t;

/// A way for the host to reach a value just before a site. Nothing changes while a site runs, so one path stands for
/// both a place and what it holds.
struct HostPath {
  /// A root is a `capture`, `global`, `string`, `zero`, or a one-word `constant` whose bits are the immediate.
  /// A step is a `part`, `element`, `box_pointer`, `list_pointer`, `list_length`, `scalar` or `call`.
  /// A `parameter` adds `other` to the list of arguments that is `base`.
  /// An `input` is never followed: it marks an argument as a kernel's own item.
  ir::Op op;
  uint32_t immediate = 0;
  PathId base = 0;
  PathId other = 0;
  ir::TypeRef type = nullptr;  ///< Never a pointer.

  bool operator==(const HostPath&) const = default;
};

/// The paths of one site. Equal paths have one id, which is above those of the paths that it is made from.
class HostPaths {
 public:
  /// A program has no `site`.
  HostPaths(const ir::Module& module, const ir::Site* site);

  /// `span` is where the host reports a failure to follow the path.
  PathId intern(const HostPath& path, Span span);
  PathId with_argument(PathId list, uint32_t position, PathId argument) {
    return intern({ir::Op::parameter, position, list, argument}, {});
  }

  const HostPath& operator[](PathId id) const { return entries_[id].path; }
  UniformOrigin origin(PathId id) const { return entries_[id].origin; }
  /// As the author would write it.
  std::string name(PathId id) const;

  /// Emits host code for the values of `wanted`, given the operands that the checker gave the site.
  std::vector<ir::ValueId> evaluate(ir::Builder& build, ir::Builder::Operands site,
                                    std::span<const PathId> wanted) const;

 private:
  struct Entry {
    HostPath path;
    Span span;
    UniformOrigin origin;
  };
  struct Hash {
    size_t operator()(const HostPath& path) const;
  };

  ir::Capture capture(uint32_t operand) const;
  UniformOrigin origin_of(const HostPath& path) const;
  void append_name(std::string& text, PathId id, uint32_t nesting) const;
  ir::ValueId follow(ir::Builder& build, const HostPath& path, ir::Builder::Operands site,
                     std::span<const ir::ValueId> values) const;

  const ir::Module* module_;
  const ir::Site* site_;
  std::vector<Entry> entries_;
  tsl::robin_map<HostPath, PathId, Hash> ids_;
};

/// Emits the value of a `constant` path, for either processor.
ir::ValueId emit_constant(ir::Builder& build, const HostPath& path);

inline ir::TypeRef without_pointer(ir::TypeRef type) { return type->is(ir::TypeKind::pointer) ? type->element : type; }

}  // namespace limn::passes
