#pragma once

#include <string>
#include <vector>

#include "compiler/passes/host_path.hpp"
#include "limn/result.hpp"

namespace limn::passes {

/// What a site does with its buffers and, if it is a kernel, with its textures. How each is bound can only be decided
/// once all of that is known, so until then its code has an `access` instruction for each use.
class SiteAccesses {
 public:
  /// A set of resources has a bit for each.
  using Set = uint64_t;

  struct Resource {
    PathId path;
    ir::TypeRef type;
    StageMask stages = 0;
    // An invocation's own element is the one that the loop's variable names.
    bool reads_own = false;
    bool reads_others = false;
    bool writes_own = false;
    bool writes_others = false;
    bool atomic = false;
    bool compares = false;  ///< With an atomic `min`, `max` or `compare_exchange`.
    bool pushes = false;
    Set read_after = 0;  ///< What may be read once this has been written.

    bool reads() const { return reads_own || reads_others; }
    bool writes() const { return writes_own || writes_others || atomic || pushes; }
  };

  struct Access {
    uint32_t resource;
    ir::Native what;
    bool own;
    Set written_before = 0;  ///< What this invocation may have written by then.
  };

  explicit SiteAccesses(const HostPaths& paths) : paths_(&paths) {}

  /// Gives the immediate of the instruction, or says why the site cannot do this.
  Result<uint32_t> add(PathId path, ir::Native what, bool own, ShaderStage stage);
  /// Fills in `written_before` and `read_after`.
  void find_order(const ir::Shader& shader);

  std::span<const Resource> resources() const { return resources_; }
  const Access& operator[](uint32_t immediate) const { return accesses_[immediate]; }

 private:
  Result<> check(const Resource& resource, ir::Native what, bool own, ShaderStage stage) const;

  const HostPaths* paths_;
  std::vector<Resource> resources_;
  std::vector<Access> accesses_;
};

}  // namespace limn::passes
