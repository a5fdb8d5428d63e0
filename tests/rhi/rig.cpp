#include "rhi/rig.hpp"

#include <bit>
#include <cstring>

#include "count_comp.h"
#include "paint_frag.h"
#include "place_vert.h"
#include "rhi/shaders/essl.hpp"
#include "sample_frag.h"
#include "steps_vert.h"

namespace limn::rhi {
namespace {

constexpr StageMask vertex_stage = stage_bit(ShaderStage::vertex);
constexpr StageMask fragment_stage = stage_bit(ShaderStage::fragment);

}  // namespace

Rig::Rig(BackendKind backend, Profile profile, Jobs* jobs)
    : device(backend, profile, jobs),
      uniform_layout(
          layout(list<BindLayoutEntry>({{BindingType::uniform_buffer, vertex_stage | fragment_stage, true}}))),
      texture_layout(layout(
          list<BindLayoutEntry>({{BindingType::texture, fragment_stage}, {BindingType::sampler, fragment_stage}}))),
      layouts_{uniform_layout, texture_layout},
      place_(must(device->create_shader({"place", place_vert, {&essl::place, 1}}))),
      paint_(must(device->create_shader({"paint", paint_frag, {&essl::paint, 1}}))),
      sample_(must(device->create_shader({"sample", sample_frag, {&essl::sample, 1}}))) {
  if (device.has(Capability::compute)) {
    storage_layout = layout(list<BindLayoutEntry>({{BindingType::storage_buffer, stage_bit(ShaderStage::compute)}}));
  }
  constexpr std::array<float, 12> corners{-1, -1, 3, -1, -1, 3, -1, 1, -1, -0.1F, 0.1F, 1};
  triangles = buffer(std::bit_cast<std::array<uint32_t, 12>>(corners), Usage::vertex);
  EXPECT_EQ(submit(), "ok");
}

Encoder& Rig::encoder() {
  if (!encoder_) encoder_ = must(device->begin_commands());
  return *encoder_;
}

std::string Rig::submit() {
  encoder();
  encoder_ = nullptr;
  return error_id(device->submit());
}

void Rig::abandon() {
  encoder_ = nullptr;
  device->abandon();
}

Target Rig::target(Extent size, TextureFormat format, uint32_t samples) {
  return target({.label = "target", .size = size, .format = format, .usage = all_uses, .samples = samples});
}

Target Rig::target(const TextureDesc& desc) {
  const Texture texture = must(device->create_texture(desc));
  return {texture, must(device->create_view({texture}))};
}

Buffer Rig::buffer(std::span<const uint32_t> words, Usage usage) {
  const Buffer made =
      must(device->create_buffer({"words", words.size_bytes(), usage | Usage::copy_source | Usage::copy_target}));
  ready(made, Usage::copy_target);
  encoder().write_buffer(made, 0, std::as_bytes(words));
  ready(made, usage);
  return made;
}

BindLayout Rig::layout(std::span<const BindLayoutEntry> entries) {
  return must(device->create_bind_layout({"layout", entries}));
}

Result<BindGroup> Rig::sampling(View view, SamplerDesc sampler) {
  const BindGroupEntry entries[] = {{.view = view}, {.sampler = must(device->create_sampler(sampler))}};
  return device->create_bind_group({"textures", texture_layout, entries});
}

RenderPipelineDesc Rig::painting() const {
  static constexpr VertexAttribute position{.format = VertexFormat::float32x2};
  static constexpr VertexBufferLayout vertices{8, {&position, 1}};
  static constexpr ColorTarget bytes{TextureFormat::rgba8unorm};
  return {.label = "paint",
          .layouts = std::span(layouts_).first(1),
          .vertex = {place_},
          .fragment = {paint_},
          .vertex_buffers = {&vertices, 1},
          .targets = {&bytes, 1}};
}

RenderPipelineDesc Rig::sampling() const {
  RenderPipelineDesc desc = painting();
  desc.layouts = layouts_;
  desc.fragment = {sample_};
  return desc;
}

Stage Rig::stepping() { return {must(device->create_shader({"steps", steps_vert, {&essl::steps, 1}}))}; }

Pipeline Rig::counting() {
  const Shader shader = must(device->create_shader({"count", count_comp}));
  return must(device->create_pipeline(ComputePipelineDesc{"count", {&storage_layout, 1}, {shader}}));
}

Pipeline Rig::build(const RenderPipelineDesc& desc) {
  const Pipeline pipeline = must(device->create_pipeline(desc));
  must(device->wait(pipeline));
  return pipeline;
}

void Rig::ready(Texture texture, Usage usage) {
  encoder().transition(list<Transition>({{.texture = texture, .before = device->usage_of(texture), .after = usage}}));
}

void Rig::ready(Buffer buffer, Usage usage) {
  encoder().transition(list<Transition>({{.buffer = buffer, .before = device->usage_of(buffer), .after = usage}}));
}

void Rig::begin(const Target& target, Pipeline pipeline, const Color& clear) {
  ready(target.texture, Usage::attachment);
  encoder().begin_render_pass(
      {"main", list<ColorAttachment>({{.view = target.view, .load = Load::clear, .clear = clear}})});
  encoder().set_pipeline(pipeline);
  encoder().set_vertex_buffer(0, triangles);
}

uint32_t Rig::write(const Block& block) {
  const Slice slice = must(device->uniforms().allocate(sizeof block));
  std::memcpy(slice.data, &block, sizeof block);
  return slice.offset;
}

BindGroup Rig::uniform_group() {
  const Ring& arena = device->uniforms();
  if (std::exchange(uniform_generation_, arena.generation()) != arena.generation()) {
    device->destroy(uniform_group_);
    const BindGroupEntry entry{.buffer = arena.buffer(), .size = sizeof(Block)};
    uniform_group_ = must(device->create_bind_group({"uniforms", uniform_layout, {&entry, 1}}));
  }
  return uniform_group_;
}

void Rig::draw(const Block& block, uint32_t triangle) {
  const uint32_t offset = write(block);
  encoder().set_bind_group(0, uniform_group(), {&offset, 1});
  encoder().draw({.count = 3, .first = triangle});
}

std::span<const std::byte> Rig::fetch(Buffer readback) {
  EXPECT_EQ(submit(), "ok");
  must(device->map(readback));
  must(device->wait(device->submitted()));
  return must(device->mapped(readback));
}

std::vector<uint8_t> Rig::read(Texture texture, uint32_t mip) {
  const TextureDesc desc = *device->describe(texture);
  const Extent size{desc.size.width >> mip, desc.size.height >> mip, desc.size.layers};
  const uint32_t padded = padded_row_bytes(desc.format, size.width);
  const uint32_t tight = size.width * format_info(desc.format).bytes;
  const uint32_t rows = size.height * size.layers;
  const Buffer readback = must(device->create_buffer({"readback", padded * rows, Usage::readback}));
  ready(texture, Usage::copy_source);
  encoder().copy(TexturePoint{texture, mip}, BufferRows{readback, 0, padded}, size);
  const std::span<const std::byte> bytes = fetch(readback);
  std::vector<uint8_t> pixels(tight * rows);
  for (size_t row = 0; row < rows; ++row) std::memcpy(&pixels[row * tight], &bytes[row * padded], tight);
  device->destroy(readback);
  return pixels;
}

std::vector<uint32_t> Rig::read(Buffer buffer) {
  const uint64_t size = device->describe(buffer)->size;
  const Buffer readback = must(device->create_buffer({"readback", size, Usage::readback}));
  ready(buffer, Usage::copy_source);
  encoder().copy(buffer, 0, readback, 0, size);
  std::vector<uint32_t> words(size / 4);
  std::memcpy(words.data(), fetch(readback).data(), size);
  device->destroy(readback);
  return words;
}

}  // namespace limn::rhi
