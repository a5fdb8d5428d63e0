#include "rhi/gles/pass.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "rhi/gles/formats.hpp"

namespace limn::rhi::gles {
namespace {

/// Notes the value, and says whether it is news.
template <class Known, class Value>
bool change(Known& known, const Value& value) {
  if (known == value) return false;
  known = value;
  return true;
}

Image image_of(const ViewObject* view) { return view ? static_cast<const GlView*>(view)->image() : Image(); }

template <class T>
std::array<T, 4> to_integers(const std::array<float, 4>& color) {
  std::array<T, 4> integers{};
  std::ranges::transform(color, integers.begin(), [](double value) {
    return static_cast<T>(std::clamp<double>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  });
  return integers;
}

}  // namespace

Pass::Pass(const Functions& gl, Framebuffers& framebuffers, const PassPlan& plan)
    : gl_(gl), framebuffers_(framebuffers), plan_(plan) {
  std::ranges::transform(plan.views.colors, attachments_.colors.begin(), image_of);
  attachments_.depth = image_of(plan.views.depth);
  framebuffers.bind(GL_DRAW_FRAMEBUFFER, attachments_);
  set_viewport({0, 0, plan.views.size.width, plan.views.size.height});
  gl.enable(GL_DEPTH_TEST, plan.views.depth != nullptr);
  clear();
}

void Pass::clear() {
  for (uint32_t i = 0; i < plan_.color_count; ++i) {
    if (plan_.colors[i].load != Load::clear) continue;
    const std::array<float, 4>& color = plan_.colors[i].clear;
    switch (format_info(attachments_.colors[i].texture->desc.format).sample_type) {
      case SampleType::uint: gl_.ClearBufferuiv(GL_COLOR, i, to_integers<GLuint>(color).data()); break;
      case SampleType::sint: gl_.ClearBufferiv(GL_COLOR, i, to_integers<GLint>(color).data()); break;
      default: gl_.ClearBufferfv(GL_COLOR, i, color.data());
    }
  }
  if (!plan_.views.depth || plan_.depth.load != Load::clear) return;
  known_.writes_depth = true;
  gl_.DepthMask(GL_TRUE);
  gl_.ClearBufferfv(GL_DEPTH, 0, &plan_.depth.clear);
}

void Pass::end() {
  gl_.Disable(GL_SCISSOR_TEST);
  enable_attributes(0);
  set_raster({});
  resolve();
  discard();
}

void Pass::resolve() {
  const auto [width, height, layers] = plan_.views.size;
  for (uint32_t i = 0; i < plan_.color_count; ++i) {
    if (!plan_.views.resolves[i]) continue;
    framebuffers_.bind(GL_READ_FRAMEBUFFER, attachments_.colors[i]);
    framebuffers_.bind(GL_DRAW_FRAMEBUFFER, image_of(plan_.views.resolves[i]));
    gl_.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }
}

void Pass::discard() const {
  std::array<GLenum, max_color_targets + 1> points{};
  GLsizei count = 0;
  for (uint32_t i = 0; i < plan_.color_count; ++i) {
    if (plan_.colors[i].store == Store::discard) points[count++] = GL_COLOR_ATTACHMENT0 + i;
  }
  if (plan_.views.depth && plan_.depth.store == Store::discard && !plan_.depth.read_only) {
    points[count++] = GL_DEPTH_ATTACHMENT;
  }
  if (count == 0) return;
  framebuffers_.bind(GL_DRAW_FRAMEBUFFER, attachments_);
  gl_.InvalidateFramebuffer(GL_DRAW_FRAMEBUFFER, count, points.data());
}

void Pass::set_pipeline(const PipelineObject& pipeline) {
  recipe_ = &pipeline.recipe;
  pipeline_ = static_cast<const GlPipeline*>(pipeline.native->get());
  vertices_stale_ = textures_stale_ = true;
  if (change(program_, pipeline_->program.get())) gl_.UseProgram(program_->name);
  if (change(known_.blend, recipe_->blends[0])) set_blend(recipe_->blends[0]);
  if (change(known_.cull, recipe_->cull)) {
    gl_.enable(GL_CULL_FACE, recipe_->cull != Cull::none);
    gl_.CullFace(recipe_->cull == Cull::front ? GL_FRONT : GL_BACK);
  }
  set_raster(recipe_->raster);
  if (!recipe_->depth.attached) return;
  if (change(known_.compare, recipe_->depth.compare)) gl_.DepthFunc(native(recipe_->depth.compare));
  if (change(known_.writes_depth, recipe_->depth.write)) gl_.DepthMask(recipe_->depth.write);
}

void Pass::set_blend(Blend blend) const {
  gl_.enable(GL_BLEND, blend != Blend::replace);
  const auto factors = [&](GLenum source_color, GLenum source_alpha, GLenum target) {
    gl_.BlendFuncSeparate(source_color, target, source_alpha, target);
  };
  switch (blend) {
    case Blend::replace: break;
    case Blend::alpha: factors(GL_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA); break;
    case Blend::premultiplied: factors(GL_ONE, GL_ONE, GL_ONE_MINUS_SRC_ALPHA); break;
    case Blend::add: factors(GL_ONE, GL_ONE, GL_ONE); break;
    case Blend::multiply: factors(GL_DST_COLOR, GL_DST_ALPHA, GL_ZERO); break;
  }
}

void Pass::set_raster(const Raster& raster) {
  if (!change(raster_, raster)) return;
  gl_.FrontFace(raster.clockwise ? GL_CCW : GL_CW);  // Vertex shaders negate y.
  gl_.ColorMask(raster.writes[0], raster.writes[1], raster.writes[2], raster.writes[3]);
  gl_.enable(GL_SAMPLE_ALPHA_TO_COVERAGE, raster.alpha_to_coverage);
  gl_.enable(GL_POLYGON_OFFSET_FILL, raster.depth_bias != 0 || raster.depth_bias_slope != 0);
  gl_.PolygonOffset(raster.depth_bias_slope, static_cast<float>(raster.depth_bias));
}

void Pass::set_bind_group(uint32_t index, const GlBindGroup& group, std::span<const uint32_t> offsets) {
  textures_stale_ |= change(groups_[index], &group);
  std::ranges::copy(offsets, offsets_[index].begin());
}

void Pass::set_vertex_buffer(uint32_t slot, GLuint buffer, uint64_t offset) {
  vertices_stale_ |= change(vertex_buffers_[slot], BufferRange{buffer, offset});
}

void Pass::set_index_buffer(GLuint buffer, IndexFormat format, uint64_t offset) {
  if (change(known_.indices, buffer)) gl_.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
  index_format_ = format;
  index_offset_ = offset;
}

void Pass::set_viewport(Rect rect) const { gl_.Viewport(rect.x, rect.y, rect.width, rect.height); }

void Pass::set_scissor(Rect rect) const {
  gl_.Enable(GL_SCISSOR_TEST);
  gl_.Scissor(rect.x, rect.y, rect.width, rect.height);
}

void Pass::draw(const Draw& draw, bool indexed) {
  vertices_stale_ |= change(first_instance_, draw.first_instance);
  if (std::exchange(vertices_stale_, false)) bind_vertices();
  if (std::exchange(textures_stale_, false)) bind_textures();
  bind_blocks();

  static constexpr std::array<GLenum, 5> modes{GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINES, GL_LINE_STRIP, GL_POINTS};
  const GLenum mode = modes[static_cast<size_t>(recipe_->topology)];
  if (!indexed) return gl_.DrawArraysInstanced(mode, draw.first, draw.count, draw.instances);
  const bool wide = index_format_ == IndexFormat::uint32;
  gl_.DrawElementsInstanced(mode, draw.count, wide ? GL_UNSIGNED_INT : GL_UNSIGNED_SHORT,
                            as_pointer(index_offset_ + uint64_t{draw.first} * (wide ? 4 : 2)), draw.instances);
}

void Pass::bind_blocks() {
  for (GLuint point = 0; point < pipeline_->blocks.size(); ++point) {
    const BindingPlace place = pipeline_->blocks[point];
    const GlBinding& binding = binding_at(place);
    const BufferRange range{binding.buffer->name, binding.offset_with(offsets_[place.group].data()), binding.size};
    if (change(known_.blocks[point], range)) {
      gl_.BindBufferRange(GL_UNIFORM_BUFFER, point, range.name, range.offset, range.size);
    }
  }
}

void Pass::bind_textures() {
  for (GLuint index = 0; index < pipeline_->units.size(); ++index) {
    const TextureUnit& unit = pipeline_->units[index];
    const GLuint sampler = unit.sampler ? binding_at(*unit.sampler).sampler : 0;
    if (change(known_.samplers[index], sampler)) gl_.BindSampler(index, sampler);

    const GlView& view = *binding_at(unit.texture).view;
    const GlTexture& texture = view.texture;
    const bool other_texture = change(known_.textures[index], &texture);
    const bool other_levels = change(texture.shown, view.levels());
    if (other_texture || other_levels) gl_.ActiveTexture(GL_TEXTURE0 + index);
    if (other_texture) gl_.BindTexture(texture.target, texture.name);
    if (other_levels) {
      gl_.TexParameteri(texture.target, GL_TEXTURE_BASE_LEVEL, view.desc.first_mip);
      gl_.TexParameteri(texture.target, GL_TEXTURE_MAX_LEVEL, view.desc.first_mip + view.desc.mips - 1);
    }
  }
}

// GL counts instances from 0, so the first instance moves the attributes, and reaches the shader as a uniform.
void Pass::bind_vertices() {
  if (program_->first_instance_location >= 0 && change(program_->first_instance, first_instance_)) {
    gl_.Uniform1ui(program_->first_instance_location, first_instance_);
  }
  uint32_t used = 0;
  for (size_t slot = 0; slot < recipe_->vertex_buffers.size(); ++slot) {
    const RecipeVertexBuffer& layout = recipe_->vertex_buffers[slot];
    const BufferRange& buffer = vertex_buffers_[slot];
    const uint64_t start = buffer.offset + (layout.per_instance ? uint64_t{first_instance_} * layout.stride : 0);
    // To GL a stride of 0 means tight. A divisor that no draw reaches keeps to the first element.
    const GLuint divisor = layout.stride == 0 ? std::numeric_limits<GLint>::max() : GLuint{layout.per_instance};
    for (const auto& [location, format, offset] : layout.attributes) {
      const Attribute attribute{{buffer.name, start + offset}, layout.stride, format};
      if (change(known_.attributes[location], attribute)) point(location, attribute);
      if (change(known_.divisors[location], divisor)) gl_.VertexAttribDivisor(location, divisor);
      used |= 1U << location;
    }
  }
  enable_attributes(used);
}

void Pass::point(uint32_t location, const Attribute& attribute) const {
  const auto& [source, stride, format] = attribute;
  const void* offset = as_pointer(source.offset);
  const auto count = static_cast<GLint>(byte_size(format) / 4);
  gl_.BindBuffer(GL_ARRAY_BUFFER, source.name);
  if (format == VertexFormat::unorm8x4) {
    gl_.VertexAttribPointer(location, 4, GL_UNSIGNED_BYTE, GL_TRUE, stride, offset);
  } else if (format < VertexFormat::uint32) {
    gl_.VertexAttribPointer(location, count, GL_FLOAT, GL_FALSE, stride, offset);
  } else {
    gl_.VertexAttribIPointer(location, count, format < VertexFormat::sint32 ? GL_UNSIGNED_INT : GL_INT, stride, offset);
  }
}

void Pass::enable_attributes(uint32_t wanted) {
  for (uint32_t differ = std::exchange(known_.enabled_attributes, wanted) ^ wanted; differ != 0; differ &= differ - 1) {
    const GLuint location = std::countr_zero(differ);
    ((wanted >> location & 1U) != 0 ? gl_.EnableVertexAttribArray : gl_.DisableVertexAttribArray)(location);
  }
}

}  // namespace limn::rhi::gles
