#pragma once

#include "sites/kernel_request.hpp"
#include "sites/request.hpp"

namespace limn::sites {

/// Whether a kernel can write the targets of a `shade` or a `feedback` as the rasteriser would.
bool targets_suit_kernel(const rhi::Device& device, const Request& request);

/// For a site's `as_compute`, if that gives the same picture with these arguments.
std::optional<KernelRequest> request_as_kernel(Store& store, const Blueprint& kernel, const Word* arguments,
                                               const Request& request);

}  // namespace limn::sites
