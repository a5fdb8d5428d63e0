// What sketches do not reach: compiled WGSL with every kind of texture, sampler and vertex input, on each backend.

#include <bit>
#include <cstring>

#include "compiler/compiler.hpp"
#include "rhi/rig.hpp"

namespace limn::rhi {
namespace {

using enum TextureFormat;
using Words = std::vector<uint32_t>;

constexpr StageMask fragment = stage_bit(ShaderStage::fragment);

class GpuWgsl : public testing::Test, public Rig {
 protected:
  GpuWgsl() : Rig(test::gpu.backend, test::gpu.profile) {}

  /// A pipeline from the entry points `place` and `paint`, which draws into one `rgba32float`.
  Pipeline compile(const std::string& source, std::span<const BindLayout> layouts,
                   std::span<const VertexBufferLayout> vertices, Topology topology = Topology::triangle_list) {
    MemoryResolver resolver;
    resolver.set("main.wgsl", source);
    const Compilation compilation = Compiler().compile(resolver, "main.wgsl");
    if (!compilation.shaders) throw std::runtime_error(to_string(compilation.diagnostics.front()));
    const std::string names[] = {"place", "paint"};
    const ShaderCode code = must(compilation.shaders->link(names, {.glsl = true})).code;
    const GlslEntry glsl[] = {{code.entry_points[0].name, code.glsl[0]}, {code.entry_points[1].name, code.glsl[1]}};
    const Shader shader = must(device->create_shader({"wgsl", code.spirv, glsl}));
    return build({.label = "wgsl",
                  .layouts = layouts,
                  .vertex = {shader, glsl[0].entry},
                  .fragment = {shader, glsl[1].entry},
                  .vertex_buffers = vertices,
                  .targets = list<ColorTarget>({{rgba32float}}),
                  .topology = topology});
  }

  Color finish() {
    encoder().draw({3});
    encoder().end_render_pass();
    Color color{};
    std::memcpy(color.data(), read(pixel.texture).data(), sizeof color);
    return color;
  }

  /// Each texel's word is ten times its level, plus its position in that level, plus one.
  Target counting_texture(TextureFormat format, Dimension dimension, Extent size, uint32_t mips = 1) {
    const Target made = target({"counting", size, format, Usage::sampled | Usage::copy_target, dimension, mips});
    ready(made.texture, Usage::copy_target);
    for (uint32_t mip = 0; mip < mips; ++mip) {
      const Extent level{size.width >> mip, size.height >> mip, size.layers};
      Words words(level.width * level.height * level.layers);
      for (uint32_t i = 0; i < words.size(); ++i) words[i] = 10 * mip + i + 1;
      encoder().write_texture({made.texture, mip}, level, std::as_bytes(std::span(words)));
    }
    ready(made.texture, Usage::sampled);
    return made;
  }

  /// The value of `expression`, in which `t` is the view and `s` the sampler.
  Color evaluate(const std::string& type, BindLayoutEntry texture, View view, const std::string& expression,
                 SamplerDesc sampler = {Filter::nearest}) {
    const bool compares = sampler.compare != Compare::never;
    texture.type = BindingType::texture;
    texture.stages = fragment;
    const BindingType plain =
        sampler == SamplerDesc{Filter::nearest} ? BindingType::nearest_sampler : BindingType::sampler;
    const BindLayoutEntry entries[] = {texture, {compares ? BindingType::comparison_sampler : plain, fragment}};
    const BindLayout layouts[] = {{}, {}, must(device->create_bind_layout({"holes", entries, Words{3, 8}}))};
    begin(pixel,
          compile("@group(2) @binding(3) var t: " + type + "; @group(2) @binding(8) var s: sampler" +
                      (compares ? "_comparison;" : ";") +
                      "@vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }"
                      "@fragment fn paint() -> @location(0) vec4f { return vec4f(" +
                      expression + "); }",
                  layouts, painting().vertex_buffers));
    const BindGroupEntry bound[] = {{.view = view}, {.sampler = must(device->create_sampler(sampler))}};
    encoder().set_bind_group(2, must(device->create_bind_group({"holes", layouts[2], bound})));
    return finish();
  }

  Target pixel = target({1, 1}, rgba32float);
};

TEST_F(GpuWgsl, AViewOfSomeLevelsCountsFromItsFirst) {
  const Target chain = counting_texture(rgba8unorm, Dimension::d2, {4, 4}, 3);
  const std::string reads =
      "round(255 * textureLoad(t, vec2(1, 1), 0).r), round(255 * textureSampleLevel(t, s, vec2(0), 9).r), "
      "vec2f(textureDimensions(t, 1))";
  EXPECT_EQ(evaluate("texture_2d<f32>", {}, chain.view, reads), (Color{6, 21, 2, 2}));
  EXPECT_EQ(evaluate("texture_2d<f32>", {}, must(device->create_view({chain.texture, 1})), reads),
            (Color{14, 21, 1, 1}));
}

TEST_F(GpuWgsl, LayersSlicesAndFacesAreWhereTheyWereWritten) {
  const auto sample = [&](const std::string& type, Dimension dimension, uint32_t layers, const std::string& at) {
    const View view = counting_texture(rgba8unorm, dimension, {2, 2, layers}).view;
    return evaluate(type, {.dimension = dimension}, view, "round(255 * textureSample(t, s, " + at + ").r)")[0];
  };
  EXPECT_EQ(sample("texture_2d_array<f32>", Dimension::d2_array, 3, "vec2(0.2, 0.8), 2"), 11);
  EXPECT_EQ(sample("texture_3d<f32>", Dimension::d3, 2, "vec3(0.8, 0.2, 0.8)"), 6);
  EXPECT_EQ(sample("texture_cube<f32>", Dimension::cube, 6, "vec3(0.5, 0.5, 1)"), 18) << "the top right of +z";
}

TEST_F(GpuWgsl, ASamplersAxesAndFiltersAreSetApart) {
  const View chain = counting_texture(rgba8unorm, Dimension::d2, {4, 4}, 3).view;
  const auto sample = [&](const std::string& at_and_level, SamplerDesc sampler) {
    return evaluate("texture_2d<f32>", {}, chain, "255 * textureSampleLevel(t, s, " + at_and_level + ").r", sampler)[0];
  };
  using enum Filter;
  EXPECT_NEAR(sample("vec2(1.1), 0", {.filter = nearest, .wrap_v = Wrap::repeat}), 4, 0.1);
  EXPECT_NEAR(sample("vec2(1.1), 0", {.filter = nearest, .wrap = Wrap::repeat, .wrap_v = Wrap::clamp}), 13, 0.1);
  EXPECT_NEAR(sample("vec2(0.25, 0.45), 1", {.filter = nearest, .minify = linear}), 11.8, 0.6);
  EXPECT_NEAR(sample("vec2(0.25, 0.45), 1", {.minify = nearest}), 11, 0.1);
  EXPECT_NEAR(sample("vec2(0.1), 1.4", {.between_mips = nearest}), 11, 0.1);
  EXPECT_NEAR(sample("vec2(0.1), 1.5", {.filter = nearest, .between_mips = linear}), 16, 0.6);
  EXPECT_NEAR(sample("vec2(0.1), 2", {.anisotropy = 16, .mips = false}), 1, 0.1);
}

TEST_F(GpuWgsl, ACubeIsFilteredAcrossItsFaces) {
  const View cube = counting_texture(rgba8unorm, Dimension::cube, {1, 1, 6}).view;
  const std::string between_x_and_z = "255 * textureSample(t, s, vec3(1, 0, 0.999)).r";
  EXPECT_NEAR(evaluate("texture_cube<f32>", {.dimension = Dimension::cube}, cube, between_x_and_z, {})[0], 3, 0.6);
}

TEST_F(GpuWgsl, APointCoversOnePixel) {
  const Target picture = target({4, 4}, rgba32float);
  begin(picture, compile("@vertex fn place() -> @builtin(position) vec4f { return vec4f(0.25, 0.25, 0, 1); }"
                         "@fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0, 0, 0); }",
                         {}, {}, Topology::point_list));
  encoder().draw({1});
  encoder().end_render_pass();
  std::vector<float> found(4 * 4 * 4), expected(4 * 4 * 4);
  std::memcpy(found.data(), read(picture.texture).data(), found.size() * sizeof(float));
  expected[(1 * 4 + 2) * 4] = 1;
  EXPECT_EQ(found, expected);
}

TEST_F(GpuWgsl, IntegerTexturesAreLoaded) {
  const std::string load = "textureLoad(t, vec2(0, 1), 0)";
  const auto view = [&](TextureFormat format) { return counting_texture(format, Dimension::d2, {2, 2}).view; };
  EXPECT_EQ(evaluate("texture_2d<u32>", {.sample_type = SampleType::uint}, view(r32uint), load), (Color{3, 0, 0, 1}));
  EXPECT_EQ(evaluate("texture_2d<i32>", {.sample_type = SampleType::sint}, view(r32sint), load), (Color{3, 0, 0, 1}));
}

TEST_F(GpuWgsl, ACopyOfDepthIsLoadedSampledAndCompared) {
  const Target drawn = target({2, 2}, depth32float);
  const Target depth = target({2, 2}, depth32float);
  ready(drawn.texture, Usage::attachment);
  encoder().begin_render_pass({.label = "depth", .depth = {.view = drawn.view, .load = Load::clear}});
  RenderPipelineDesc desc = painting();
  desc.fragment = {};
  desc.targets = {};
  desc.depth = {true, true};
  encoder().set_pipeline(build(desc));
  encoder().set_vertex_buffer(0, triangles);
  draw({{}, {0, 0, 0.75}}, top_left);
  encoder().end_render_pass();
  ready(drawn.texture, Usage::copy_source);
  ready(depth.texture, Usage::copy_target);
  encoder().copy(TexturePoint{drawn.texture}, TexturePoint{depth.texture}, {2, 2});
  ready(depth.texture, Usage::sampled);

  const BindLayoutEntry entry{.sample_type = SampleType::depth};
  EXPECT_EQ(evaluate("texture_depth_2d", entry, depth.view,
                     "textureLoad(t, vec2(0), 0), textureSample(t, s, vec2(0.2)), textureLoad(t, vec2(0, 1), 0), 1"),
            (Color{0.75, 0.75, 0, 1}));
  EXPECT_EQ(evaluate("texture_depth_2d", entry, depth.view,
                     "textureSampleCompare(t, s, vec2(0.25), 0.5), textureSampleCompareLevel(t, s, vec2(0.25), 0.8), "
                     "textureSampleCompare(t, s, vec2(0.5, 0.25), 0.5), textureLoad(t, vec2(0), 0)",
                     {.compare = Compare::less}),
            (Color{1, 0, 0.5, 0.75}));
}

TEST_F(GpuWgsl, VertexFormatsAndSeveralDynamicBlocksArriveWhole) {
  const VertexAttribute attributes[] = {{2, VertexFormat::sint32x2, 4}, {5, VertexFormat::unorm8x4, 12}};
  const VertexBufferLayout vertices[] = {painting().vertex_buffers[0], {16, attributes, true}};
  const BindLayoutEntry block{BindingType::uniform_buffer, fragment, true};
  const BindLayout blocks = layout(list({block, block}));
  const Pipeline pipeline = compile(R"(
    struct Tight { a: f32, m: mat2x2f, b: f32, c: f32 }
    @group(0) @binding(0) var<uniform> first: Tight;
    @group(0) @binding(1) var<uniform> second: vec4f;
    struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) given: vec2f }
    @vertex fn place(@location(0) at: vec2f, @location(2) whole: vec2i, @location(5) bytes: vec4f) -> Out {
      return Out(vec4f(at, 0, 1), vec2f(f32(whole.y), round(255 * bytes.b)));
    }
    @fragment fn paint(o: Out) -> @location(0) vec4f { return vec4f(o.given, first.m[1].y + 10 * first.c, second.y); })",
                                    {&blocks, 1}, vertices);
  const Buffer instance = buffer(Words{0, 0, 0, std::bit_cast<uint32_t>(-5), 0x04030201}, Usage::vertex);
  const uint32_t offsets[] = {write({{0, 1, 2, 3}, {4, 5, 6, 7}}), write({{8, 9}})};
  const BindGroupEntry arena{.buffer = device->uniforms().buffer(), .size = sizeof(Block)};
  begin(pixel, pipeline);
  encoder().set_vertex_buffer(1, instance, 4);
  encoder().set_bind_group(0, must(device->create_bind_group({"blocks", blocks, list({arena, arena})})), offsets);
  EXPECT_EQ(finish(), (Color{-5, 3, 75, 9}));
}

}  // namespace
}  // namespace limn::rhi
