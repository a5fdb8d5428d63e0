#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace limn::rhi::vulkan {

/// The module with the one uniform block of `group` turned into push constants. Nothing if that could change its
/// meaning: push constants cannot be indexed differently by each invocation.
std::optional<std::vector<uint32_t>> with_push_constants(std::span<const uint32_t> spirv, uint32_t group);

}  // namespace limn::rhi::vulkan
