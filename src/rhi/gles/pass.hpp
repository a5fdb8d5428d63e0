#pragma once

#include <optional>

#include "rhi/gles/pipelines.hpp"

namespace limn::rhi::gles {

/// A `RenderPassDesc` that borrows nothing from its caller.
struct PassPlan {
  std::array<ColorAttachment, max_color_targets> colors;
  uint32_t color_count = 0;
  DepthAttachment depth;
  PassViews views;
};

/// Runs one render pass on GL. A draw sets only the state that differs from that of the draw before.
///
/// Nothing is remembered from one pass to the next, so all else may bind what it likes. Between passes the scissor test
/// is off and no attribute is enabled.
class Pass {
 public:
  /// The plan outlives the pass.
  Pass(const Functions& gl, Framebuffers& framebuffers, const PassPlan& plan);
  void end();

  void set_pipeline(const PipelineObject& pipeline);
  void set_bind_group(uint32_t index, const GlBindGroup& group, std::span<const uint32_t> offsets);
  void set_vertex_buffer(uint32_t slot, GLuint buffer, uint64_t offset);
  void set_index_buffer(GLuint buffer, IndexFormat format, uint64_t offset);
  void set_viewport(Rect rect) const;
  void set_scissor(Rect rect) const;
  void draw(const Draw& draw, bool indexed);

 private:
  struct BufferRange {
    GLuint name = 0;
    uint64_t offset = 0;
    uint64_t size = 0;

    bool operator==(const BufferRange&) const = default;
  };

  struct Attribute {
    BufferRange source;
    uint32_t stride = 0;
    VertexFormat format = VertexFormat::float32;

    bool operator==(const Attribute&) const = default;
  };

  /// What GL has been told in this pass.
  struct Known {
    std::optional<Blend> blend;
    std::optional<Cull> cull;
    std::optional<Compare> compare;
    std::optional<bool> writes_depth;
    std::optional<GLuint> indices;
    std::array<BufferRange, max_blocks> blocks;
    std::array<const GlTexture*, max_texture_units> textures{};
    std::array<std::optional<GLuint>, max_texture_units> samplers;
    std::array<Attribute, max_vertex_attributes> attributes;
    std::array<std::optional<GLuint>, max_vertex_attributes> divisors;
    uint32_t enabled_attributes = 0;
  };

  void clear();
  void resolve();
  void discard() const;
  void set_blend(Blend blend) const;
  void set_raster(const Raster& raster);
  void bind_blocks();
  void bind_textures();
  void bind_vertices();
  void point(uint32_t location, const Attribute& attribute) const;
  void enable_attributes(uint32_t wanted);
  const GlBinding& binding_at(BindingPlace place) const { return groups_[place.group]->bindings[place.binding]; }

  const Functions& gl_;
  Framebuffers& framebuffers_;
  const PassPlan& plan_;
  Attachments attachments_;

  const PipelineRecipe* recipe_ = nullptr;
  const GlPipeline* pipeline_ = nullptr;
  Program* program_ = nullptr;
  std::array<const GlBindGroup*, max_bind_groups> groups_{};
  std::array<DynamicOffsets, max_bind_groups> offsets_{};
  std::array<BufferRange, max_vertex_buffers> vertex_buffers_;
  IndexFormat index_format_ = IndexFormat::uint32;
  uint64_t index_offset_ = 0;
  uint32_t first_instance_ = 0;
  bool textures_stale_ = true;
  bool vertices_stale_ = true;
  Known known_;
  Raster raster_;  ///< Between passes it is the default.
};

}  // namespace limn::rhi::gles
