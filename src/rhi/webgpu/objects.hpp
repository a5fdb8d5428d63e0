#pragma once

#include <span>
#include <vector>

#include "rhi/backend.hpp"
#include "rhi/webgpu/imports.hpp"

namespace limn::rhi::webgpu {

/// One of the validator's objects, with the number that the page knows it by.
template <class Base>
struct Web : Base {
  explicit Web(uint32_t number) : id(number) {}
  ~Web() override { limn_gpu_drop(id); }

  const uint32_t id;
};

template <class Base>
uint32_t id_of(const Base& object) {
  return static_cast<const Web<Base>&>(object).id;
}
inline uint32_t id_of(const PipelineObject& pipeline) { return id_of(**pipeline.native); }

/// A page cannot map a buffer into its own memory, so what the CPU sees is a copy.
struct WebBuffer final : Web<BufferObject> {
  using Web::Web;
  ~WebBuffer() override;
};

struct WebGroup final : Web<BindGroupObject> {
  struct InArena {
    const BufferObject* arena;
    uint64_t offset;
    uint64_t size;
    std::optional<uint32_t> dynamic;  ///< Which of the dynamic offsets is added.
  };

  using Web::Web;

  std::vector<InArena> in_arena;  ///< The bindings whose bytes the CPU writes.
};

Result<Owned<BufferObject>> make_buffer(const BufferDesc& desc, Memory memory);
Owned<TextureObject> make_texture(const TextureDesc& desc);
Owned<ViewObject> make_view(const TextureObject& texture, const ViewDesc& desc, Dimension dimension);
Owned<SamplerObject> make_sampler(const SamplerDesc& desc);
Result<Owned<ShaderObject>> make_shader(const ShaderDesc& desc);
Owned<BindLayoutObject> make_layout(const BindLayoutDesc& desc);
Owned<BindGroupObject> make_group(std::string_view label, const BindLayoutObject& layout,
                                  std::span<const BoundResource> resources);
Owned<Object> make_pipeline(const PipelineRecipe& recipe);

}  // namespace limn::rhi::webgpu
