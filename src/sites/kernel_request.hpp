#pragma once

#include <optional>

#include "sites/store.hpp"

namespace limn::sites {

/// Names a kernel of `std/` by the author's line that led to it.
struct KernelOrigin {
  std::string label;
  Place place;
};

/// The arguments of a `parallel for` or a `dispatch`, checked.
struct KernelRequest {
  const Blueprint* blueprint = nullptr;
  const Word* arguments = nullptr;
  Word first = 0;                    ///< Of a range.
  std::array<uint32_t, 3> extent{};  ///< In items, or for a `dispatch` in workgroups. A range has only the first.
  Buffer* gpu_counts = nullptr;      ///< In place of those two.
  /// A bit for each written binding whose resource another binding reads as it was.
  uint64_t flips = 0;
  const KernelOrigin* origin = nullptr;

  uint64_t items() const { return uint64_t{extent[0]} * extent[1] * extent[2]; }
  bool is_empty() const { return gpu_counts == nullptr && items() == 0; }
  /// The elements that a binding may write, among so many.
  WordRange elements(const Binding& binding, uint32_t length) const;
};

/// Refuses all that a program could get wrong in a kernel's site, for every output, before any of it is recorded.
Result<KernelRequest> check_kernel(Store& store, const rhi::Device& device, const Blueprint& blueprint,
                                   const Word* arguments);

/// Tells a buffer's mirrors what the kernel may write through the binding.
void note_writes(const KernelRequest& request, const Binding& binding, Buffer& buffer);

/// Of those that the device can run: the one at `forced`, or else the first that suits the work.
std::optional<WorkgroupShape> choose_workgroup(const ComputeState& compute, const rhi::Limits& limits, uint64_t items,
                                               uint32_t texel_bytes, std::optional<uint32_t> forced = std::nullopt);

}  // namespace limn::sites
