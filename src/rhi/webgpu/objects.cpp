#include "rhi/webgpu/objects.hpp"

#include <cstdlib>

#include "base/fail.hpp"
#include "base/parcel.hpp"

namespace limn::rhi::webgpu {

WebBuffer::~WebBuffer() { std::free(bytes); }

Result<Owned<BufferObject>> make_buffer(const BufferDesc& desc, Memory memory) {
  const Usage usage = memory == Memory::device ? desc.usage : desc.usage | Usage::copy_target;
  const uint64_t size = align_up(desc.size, 4);
  auto buffer = std::make_shared<WebBuffer>(limn_gpu_buffer(ParcelWriter().put(desc.label, size, usage).data()));
  if (memory == Memory::device) return buffer;
  buffer->bytes = static_cast<std::byte*>(std::calloc(size, 1));
  if (!buffer->bytes) return fail_system("out-of-memory", "cannot create '{}': out of memory", desc.label);
  return buffer;
}

Owned<TextureObject> make_texture(const TextureDesc& desc) {
  ParcelWriter parcel;
  parcel.put(desc.label, desc.size.width, desc.size.height, desc.size.layers, desc.format, desc.usage,
             desc.dimension == Dimension::d3, desc.mips, desc.samples);
  return std::make_shared<Web<TextureObject>>(limn_gpu_texture(parcel.data()));
}

Owned<ViewObject> make_view(const TextureObject& texture, const ViewDesc& desc, Dimension dimension) {
  ParcelWriter parcel;
  parcel.put(id_of(texture), dimension, desc.first_mip, desc.mips, desc.first_layer, desc.layers);
  return std::make_shared<Web<ViewObject>>(limn_gpu_view(parcel.data()));
}

Owned<SamplerObject> make_sampler(const SamplerDesc& desc) {
  const bool smooth = desc.mips && desc.filter == Filter::linear && desc.minify == Filter::linear &&
                      desc.between_mips == Filter::linear;
  // Clamping the level to 0 would make every sample count as magnified.
  const float last_level = desc.mips ? max_mips : 0.25F;
  ParcelWriter parcel;
  parcel.put(desc.filter, *desc.minify, desc.mips ? *desc.between_mips : Filter::nearest, desc.wrap, *desc.wrap_v,
             last_level, smooth ? desc.anisotropy : 1, desc.compare);
  return std::make_shared<Web<SamplerObject>>(limn_gpu_sampler(parcel.data()));
}

Result<Owned<ShaderObject>> make_shader(const ShaderDesc& desc) {
  if (desc.wgsl.empty()) return fail("bad-shader", "'{}' has no WGSL, which WebGPU needs", desc.label);
  ParcelWriter parcel;
  parcel.put(desc.wgsl).list(desc.workgroup ? std::span<const uint32_t>(*desc.workgroup) : std::span<const uint32_t>());
  return std::make_shared<Web<ShaderObject>>(limn_gpu_shader(parcel.data()));
}

Owned<BindLayoutObject> make_layout(const BindLayoutDesc& desc) {
  ParcelWriter parcel;
  parcel.put(desc.label).list(desc.entries, [&](const BindLayoutEntry& entry) {
    parcel.put(desc.numbers[&entry - desc.entries.data()], entry.stages, entry.type, entry.dynamic, entry.sample_type,
               entry.dimension, entry.multisampled, entry.format, entry.access);
  });
  return std::make_shared<Web<BindLayoutObject>>(limn_gpu_layout(parcel.data()));
}

Owned<BindGroupObject> make_group(std::string_view label, const BindLayoutObject& layout,
                                  std::span<const BoundResource> resources) {
  std::vector<WebGroup::InArena> in_arena;
  uint32_t dynamic = 0;
  ParcelWriter parcel;
  parcel.put(label, id_of(layout)).list(resources, [&](const BoundResource& each) {
    const size_t position = &each - resources.data();
    const uint32_t id = each.buffer ? id_of(*each.buffer) : each.view ? id_of(*each.view) : id_of(*each.sampler);
    parcel.put(layout.numbers[position], id, each.offset, each.size);
    const auto added = layout.entries[position].dynamic ? std::optional(dynamic++) : std::nullopt;
    if (each.buffer && each.buffer->memory == Memory::upload)
      in_arena.push_back({each.buffer, each.offset, each.size, added});
  });
  auto group = std::make_shared<WebGroup>(limn_gpu_group(parcel.data()));
  group->in_arena = std::move(in_arena);
  return group;
}

Owned<Object> make_pipeline(const PipelineRecipe& recipe) {
  ParcelWriter parcel;
  parcel.put(recipe.label)
      .list(recipe.layouts, [&](const Owned<BindLayoutObject>& layout) { parcel.put(layout ? id_of(*layout) : 0); })
      .list(recipe.flags)
      .list(recipe.stages, [&](const RecipeStage& stage) { parcel.put(id_of(*stage.shader), stage.entry); })
      .put(recipe.compute);
  parcel.list(recipe.vertex_buffers, [&](const RecipeVertexBuffer& buffer) {
    parcel.put(buffer.stride, buffer.per_instance).list(buffer.attributes, [&](const VertexAttribute& attribute) {
      parcel.put(attribute.location, attribute.format, attribute.offset);
    });
  });
  const Raster& raster = recipe.raster;
  const auto [red, green, blue, alpha] = raster.writes;
  parcel.put(recipe.targets.count);
  for (uint32_t i = 0; i < recipe.targets.count; ++i)
    parcel.put(recipe.targets.formats[i], recipe.blends[i], red + 2 * green + 4 * blue + 8 * alpha);
  const bool biased = recipe.topology <= Topology::triangle_strip;  // WebGPU refuses a bias on anything else.
  parcel.put(recipe.topology, recipe.cull, raster.clockwise, recipe.targets.samples, raster.alpha_to_coverage,
             recipe.depth.attached, recipe.depth.write, recipe.depth.compare, biased ? raster.depth_bias : 0,
             biased ? raster.depth_bias_slope : 0.F);
  auto pipeline = std::make_shared<Web<Object>>(limn_gpu_pipeline(parcel.data()));
  pipeline->label = recipe.label;
  return pipeline;
}

}  // namespace limn::rhi::webgpu
