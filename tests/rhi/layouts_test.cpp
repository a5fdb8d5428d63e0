#include <algorithm>
#include <cstdint>

#include "paint_frag.h"
#include "rhi/rig.hpp"
#include "rhi/vulkan/push_constants.hpp"

namespace limn::rhi {
namespace {

using Words = std::vector<uint32_t>;

constexpr BindLayoutEntry block{.stages = stage_bit(ShaderStage::vertex) | stage_bit(ShaderStage::fragment),
                                .dynamic = true};

BindLayoutEntry inlined(uint8_t bytes) {
  BindLayoutEntry entry = block;
  entry.inline_bytes = bytes;
  return entry;
}

TEST(Layouts, BindingNumbersAscendAndOnlyASmallLoneBlockIsInline) {
  Rig rig(BackendKind::null);
  const auto error = [&](const std::vector<BindLayoutEntry>& entries, const Words& numbers) {
    return error_id(rig.device->create_bind_layout({"layout", entries, numbers}));
  };
  EXPECT_EQ(error({block, block}, {3, 999}), "ok");
  for (const Words& numbers : {Words{3, 3}, Words{4, 3}, Words{3}, Words{3, 1000}}) {
    EXPECT_EQ(error({block, block}, numbers), "bad-binding");
  }
  EXPECT_EQ(error({inlined(128)}, {}), "ok");
  EXPECT_EQ(error({inlined(132)}, {}), "bad-binding");
  EXPECT_EQ(error({inlined(16), block}, {}), "bad-binding");

  const BindGroupEntry outside_the_arena{.buffer = must(rig.device->create_buffer({"own", 16, Usage::uniform}))};
  EXPECT_EQ(
      error_id(rig.device->create_bind_group({"group", rig.layout(list({inlined(16)})), {&outside_the_arena, 1}})),
      "binding-mismatch");
}

TEST(Layouts, TessellationAndGeometryNeedTheirCapabilities) {
  const auto error = [](Profile profile, bool tessellates, uint32_t patch_size) {
    Rig rig(BackendKind::null, profile);
    RenderPipelineDesc desc = rig.painting();
    (tessellates ? desc.tess_control : desc.geometry) = desc.vertex;
    desc.tess_eval = desc.tess_control;
    desc.patch_size = patch_size;
    return error_id(rig.device->create_pipeline(desc));
  };
  EXPECT_EQ(error(Profile::native, true, 4), "ok");
  EXPECT_EQ(error(Profile::native, false, 0), "ok");
  EXPECT_EQ(error(Profile::native, true, 0), "bad-patch");
  EXPECT_EQ(error(Profile::native, true, 33), "bad-patch");
  EXPECT_EQ(error(Profile::webgpu, true, 4), "missing-capability");
  EXPECT_EQ(error(Profile::webgpu, false, 0), "missing-capability");
}

TEST(Layouts, VulkanTurnsTheBlockOfOneGroupIntoPushConstants) {
  const auto variables_in = [](std::span<const uint32_t> spirv, uint32_t storage_class) {
    constexpr uint32_t op_variable = 59;
    uint32_t count = 0;
    for (size_t at = 5; at < spirv.size(); at += spirv[at] >> 16U) {
      count += (spirv[at] & 0xFFFFU) == op_variable && spirv[at + 3] == storage_class ? 1 : 0;
    }
    return count;
  };
  constexpr uint32_t uniform = 2;
  constexpr uint32_t push_constant = 9;
  const Words pushing = vulkan::with_push_constants(paint_frag, 0).value();
  EXPECT_EQ(variables_in(pushing, uniform), 0);
  EXPECT_EQ(variables_in(pushing, push_constant), 1);
  EXPECT_TRUE(std::ranges::equal(vulkan::with_push_constants(paint_frag, 1).value(), paint_frag));
  EXPECT_FALSE(vulkan::with_push_constants(pushing, 0));
}

}  // namespace
}  // namespace limn::rhi
