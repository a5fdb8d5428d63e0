#include "sites/kernel_request.hpp"

#include <algorithm>
#include <bit>

#include "sites/request.hpp"

namespace limn::sites {
namespace {

int64_t index_of(ComputeDomain domain, Word word) {
  return domain == ComputeDomain::unsigned_range ? int64_t{word} : int64_t{std::bit_cast<int32_t>(word)};
}

Result<> read_domain(Store& store, const ComputeState& compute, const Word* words, KernelRequest& request) {
  if (compute.gpu_counts) {
    Buffer* const counts = store.buffers().find(words[SiteArguments::gpu_counts]);
    if (!store.buffers().on_vm()) {
      request.gpu_counts = counts;
      return {};
    }
    words = &counts->memory.words()[compute.domain == ComputeDomain::groups ? 0 : GpuCounts::first];
  }
  if (compute.domain <= ComputeDomain::unsigned_range) {
    request.first = words[0];
    const int64_t count = index_of(compute.domain, words[1]) - index_of(compute.domain, words[0]);
    request.extent = {static_cast<uint32_t>(std::max<int64_t>(count, 0)), 1, 1};
    return {};
  }
  std::copy_n(words, request.extent.size(), request.extent.begin());
  if (compute.domain == ComputeDomain::texture || std::ranges::max(request.extent) <= rhi::max_groups_per_axis)
    return {};
  const auto [x, y, z] = std::bit_cast<std::array<int32_t, 3>>(request.extent);
  return fail("bad-groups", "`groups:` cannot be ({}, {}, {}); each count is from 0 to {}", x, y, z,
              rhi::max_groups_per_axis);
}

/// What WGSL's own variables ask of their resources.
Result<> check_raw(Store& store, const rhi::Device& device, const Blueprint& blueprint, const Binding& binding,
                   const Word* arguments) {
  const Word given = arguments[binding.argument];
  if (binding.kind == BindingKind::storage_buffer) {
    const size_t bytes = store.buffers().find(given)->words() * sizeof(Word);
    if (bytes >= binding.least_bytes) return {};
    return fail("too-small", "`{}` needs {} bytes, and is given a buffer of {}", binding.name, binding.least_bytes,
                bytes);
  }
  const bool samples = binding.kind == BindingKind::sampler;
  const TextureFormat format =
      store.texture(samples ? arguments[blueprint.bindings[binding.texture].argument] : given)->shape.format;
  if (samples && static_cast<Filter>(given) == Filter::linear && !device.can_filter(format)) {
    return fail("unfilterable-format",
                "this device cannot filter `{}` through a sampler; take a `Texture`, whose `sample` can",
                format_info(format).name);
  }
  if (samples || (binding.format == format && device.can_store(format))) return {};
  return fail("bad-format", "`{}` is storage of `{}`, and is given a texture of `{}`{}", binding.name,
              format_info(*binding.format).name, format_info(format).name,
              device.can_store(format) ? "" : ", which this device cannot store to");
}

/// The compiler knows resources only by their names, and two names may be one resource.
Result<> find_flips(const Blueprint& blueprint, const Word* arguments, KernelRequest& request) {
  const std::span<const Binding> bindings = blueprint.bindings;
  for (size_t w = 0; w < bindings.size(); ++w) {
    const Binding& written = bindings[w];
    if (!written.is_written()) continue;
    request.flips |= uint64_t{written.flips} << w;
    for (size_t r = 0; r < bindings.size(); ++r) {
      const Binding& other = bindings[r];
      if (r == w || other.kind == BindingKind::sampler || arguments[other.argument] != arguments[written.argument])
        continue;
      if (written.flips && !other.is_written() && other.name == written.name) continue;
      if (written.pushes && !other.is_written()) {
        return fail("reads-and-pushes", "`{}` and `{}` are one list, which a kernel cannot both push onto and read",
                    written.name, other.name);
      }
      if (other.is_written() || written.raw || (written.read_after >> r & 1U) != 0) {
        return fail("aliased-resource",
                    "`{}` and `{}` are the same resource, and this kernel writes the first and goes on "
                    "to use the second; give it two, or use one name",
                    written.name, other.name);
      }
      request.flips |= uint64_t{1} << w;
    }
  }
  return {};
}

}  // namespace

WordRange KernelRequest::elements(const Binding& binding, uint32_t length) const {
  if (!binding.own_only || gpu_counts != nullptr) return {0, length};
  const int64_t start = index_of(blueprint->compute->domain, first);
  const auto clamped = [&](int64_t index) { return static_cast<size_t>(std::clamp<int64_t>(index, 0, length)); };
  return {clamped(start), clamped(start + extent[0])};
}

Result<KernelRequest> check_kernel(Store& store, const rhi::Device& device, const Blueprint& blueprint,
                                   const Word* arguments) {
  KernelRequest request{&blueprint, arguments};
  for (const Binding& binding : blueprint.bindings) LIMN_TRY(check_binding(store, binding, arguments));
  for (const Binding& binding : blueprint.bindings) {
    if (binding.raw) LIMN_TRY(check_raw(store, device, blueprint, binding, arguments));
  }
  LIMN_TRY(find_flips(blueprint, arguments, request));
  LIMN_TRY(read_domain(store, *blueprint.compute, arguments, request));
  return request;
}

void note_writes(const KernelRequest& request, const Binding& binding, Buffer& buffer) {
  const WordRange elements = request.elements(binding, buffer.length);
  if (binding.pushes) buffer.header.mirror.note_kernel({0, ListHeader::words});
  buffer.items.mirror.note_kernel({elements.first * buffer.layout.stride, elements.end * buffer.layout.stride});
}

std::optional<WorkgroupShape> choose_workgroup(const ComputeState& compute, const rhi::Limits& limits, uint64_t items,
                                               uint32_t texel_bytes, std::optional<uint32_t> forced) {
  std::optional<WorkgroupShape> chosen;
  uint32_t position = 0;
  for (const auto& [shape, least_items, least_texel_bytes] : compute.workgroups) {
    if (uint64_t{shape[0]} * shape[1] * shape[2] > limits.workgroup_invocations ||
        !std::ranges::equal(shape, limits.workgroup_size, std::less_equal())) {
      continue;
    }
    chosen = shape;
    if (forced ? position++ == *forced : items >= least_items && texel_bytes >= least_texel_bytes) break;
  }
  return chosen;
}

}  // namespace limn::sites
