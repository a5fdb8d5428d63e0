#pragma once

#include <memory>
#include <vector>

#include "sites/executor.hpp"
#include "sites/lineages.hpp"
#include "sites/site.hpp"
#include "vm/machine.hpp"

namespace limn::sites {

/// Serves the primitives that are not the executor's: `print`, input, `shape_create` and the loaders.
class Services {
 public:
  virtual Result<> call(Primitive primitive, const Word* arguments, Word* result) = 0;

 protected:
  ~Services() = default;
};

/// One version of a program on an executor: its machine, and a hold on the pipelines of its sites. Several scripts may
/// share an executor. One may be destroyed at any time outside a call, and what it recorded still runs.
class Script final : vm::Host {
 public:
  /// `services` outlives the script. Without it, only the executor's primitives work.
  Script(Executor& executor, std::shared_ptr<const Program> program, Services* services = nullptr);
  ~Script();

  vm::Machine& machine() { return machine_; }
  const Program& program() const { return machine_.program(); }

  /// Starts to build, on the device's workers, the pipelines that changed sites will need if they are used as their
  /// counterparts in `running` were. Any other pipeline is built when a frame first needs it.
  void prepare(const Script& running);
  /// Whether those builds have ended. It never waits.
  bool ready() const;

 private:
  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
  Result<> site(uint32_t call, const Word* frame) override;
  Result<> fork(const vm::Machine& original) override;
  /// Null unless the kernel is of `std/` and the frame is being profiled.
  const KernelOrigin* origin_of(uint32_t call);
  Result<Ref> mesh_from_lists(Ref vertices, Ref indices);

  Executor& executor_;
  Recorder& recorder_;
  Store& store_;
  Services* services_;
  std::shared_ptr<const Program> program_;
  std::vector<Site> sites_;
  Lineages lineages_;
  std::unordered_map<uint64_t, const KernelOrigin*> origins_;  ///< By site and caller.
  vm::Machine machine_;
};

}  // namespace limn::sites
