#include <algorithm>
#include <cstring>
#include <numeric>

#include "rhi/rig.hpp"
#include "support/allocations.hpp"

namespace limn::rhi {
namespace {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

constexpr Color red{1, 0, 0, 1};
constexpr Color green{0, 1, 0, 1};

class Gpu : public testing::Test, public Rig {
 protected:
  Gpu() : Rig(test::gpu.backend, test::gpu.profile) {}

  /// Ends the pass, and gives the red channel.
  Bytes finish_red(const Target& target) {
    encoder().end_render_pass();
    const Bytes pixels = read(target.texture);
    Bytes reds;
    for (size_t i = 0; i < pixels.size(); i += 4) reds.push_back(pixels[i]);
    return reds;
  }

  /// Draws one pixel.
  Bytes paint(const RenderPipelineDesc& desc, const Block& block, const Color& clear = {}) {
    const Target pixel = target({1, 1}, desc.targets[0].format);
    begin(pixel, build(desc), clear);
    draw(block);
    encoder().end_render_pass();
    return read(pixel.texture);
  }

  Target upload(const TextureDesc& desc, const Bytes& pixels) {
    const Target made = target(desc);
    ready(made.texture, Usage::copy_target);
    encoder().write_texture({made.texture}, desc.size, std::as_bytes(std::span(pixels)));
    return made;
  }
};

Bytes pattern(size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(i % 251);
  return bytes;
}

TEST_F(Gpu, ClipSpaceHasYUpAndTheFirstRowIsTheTop) {
  const Target picture = target({2, 2});
  begin(picture, build(painting()));
  draw({red}, top_left);
  EXPECT_EQ(finish_red(picture), (Bytes{255, 0, 0, 0}));
}

TEST_F(Gpu, FrontFacesWindCounterClockwise) {
  RenderPipelineDesc desc = painting();
  desc.cull = Cull::back;
  EXPECT_EQ(paint(desc, {red})[0], 255);
  desc.cull = Cull::front;
  EXPECT_EQ(paint(desc, {red})[0], 0);
}

TEST_F(Gpu, ViewportAndScissorCountFromTheTopLeft) {
  const Target picture = target({4, 2});
  begin(picture, build(painting()));
  encoder().set_viewport({2, 0, 2, 2});
  draw({red}, top_left);
  encoder().set_viewport({0, 0, 4, 2});
  encoder().set_scissor({0, 1, 1, 1});
  draw({red});
  EXPECT_EQ(finish_red(picture), (Bytes{0, 0, 255, 0, 255, 0, 0, 0}));
}

TEST_F(Gpu, FlagsSetSpecialisationConstants) {
  const uint32_t flags[] = {3, 7, 3};
  RenderPipelineDesc desc = painting();
  EXPECT_EQ(paint(desc, {{1, 1, 0, 0}}), (Bytes{255, 255, 0, 0}));
  desc.flags = flags;
  EXPECT_EQ(paint(desc, {{1, 1, 0, 0}}), (Bytes{0, 0, 255, 255}));
}

TEST_F(Gpu, BlendModesFollowTheirFormulas) {
  const std::pair<Blend, Color> cases[] = {{Blend::replace, {0.5, 0.5, 0.5, 0.25}},
                                           {Blend::alpha, {0.425, 0.425, 0.425, 0.7}},
                                           {Blend::premultiplied, {0.8, 0.8, 0.8, 0.7}},
                                           {Blend::add, {0.9, 0.9, 0.9, 0.85}},
                                           {Blend::multiply, {0.2, 0.2, 0.2, 0.15}}};
  for (const auto& [blend, expected] : cases) {
    const ColorTarget blended{TextureFormat::rgba8unorm, blend};
    RenderPipelineDesc desc = painting();
    desc.targets = {&blended, 1};
    const Bytes pixel = paint(desc, {{0.5, 0.5, 0.5, 0.25}}, {0.4, 0.4, 0.4, 0.6});
    for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(pixel[i], expected[i] * 255, 1.5) << static_cast<int>(blend);
  }
}

TEST_F(Gpu, AnSrgbTargetEncodesAndAFloatTargetDoesNot) {
  ColorTarget format{TextureFormat::rgba8unorm_srgb};
  RenderPipelineDesc desc = painting();
  desc.targets = {&format, 1};
  EXPECT_NEAR(paint(desc, {{0.5, 0, 0, 1}})[0], 187.5, 0.5);
  format.format = TextureFormat::rgba32float;
  Color value{};
  std::memcpy(value.data(), paint(desc, {{5, -1, 0, 0}}).data(), sizeof value);
  EXPECT_EQ(value, (Color{5, -1, 0, 0}));
}

TEST_F(Gpu, DepthKeepsTheNearerAndCanThenBeReadOnly) {
  const Target picture = target({1, 1});
  const Target depth = target({1, 1}, TextureFormat::depth32float);
  RenderPipelineDesc desc = painting();
  const auto pass = [&](const DepthAttachment& attachment, std::initializer_list<Block> blocks) {
    desc.depth = {true, !attachment.read_only, Compare::greater};
    ready(picture.texture, Usage::attachment);
    ready(depth.texture, attachment.read_only ? Usage::depth_read | Usage::sampled : Usage::attachment);
    encoder().begin_render_pass(
        {"depth", list<ColorAttachment>({{.view = picture.view, .load = Load::clear}}), attachment});
    encoder().set_pipeline(build(desc));
    encoder().set_vertex_buffer(0, triangles);
    for (const Block& block : blocks) draw(block);
    return finish_red(picture)[0];
  };
  EXPECT_EQ(pass({.view = depth.view, .load = Load::clear}, {{red, {0, 0, 0.5}}, {green, {0, 0, 0.25}}}), 255);
  EXPECT_EQ(pass({.view = depth.view, .read_only = true}, {{green, {0, 0, 0.9}}, {red, {0, 0, 0.75}}}), 255);
  if (!device.has(Capability::depth_readback)) return;
  float kept = 0;
  std::memcpy(&kept, read(depth.texture).data(), sizeof kept);
  EXPECT_EQ(kept, 0.5);
}

TEST_F(Gpu, FourSamplesResolveToPartialCoverage) {
  const Target samples = target({1, 1}, TextureFormat::rgba8unorm, 4);
  const Target resolved = target({1, 1});
  RenderPipelineDesc desc = painting();
  desc.samples = 4;
  ready(samples.texture, Usage::attachment);
  ready(resolved.texture, Usage::attachment);
  encoder().begin_render_pass(
      {"edges", list<ColorAttachment>({{samples.view, resolved.view, Load::clear, Store::discard}})});
  encoder().set_pipeline(build(desc));
  encoder().set_vertex_buffer(0, triangles);
  draw({red, {1, 0}});
  EXPECT_NEAR(finish_red(resolved)[0], 128, 1);
}

TEST_F(Gpu, SamplersFilterAndWrap) {
  const Target source = upload({"source", {2, 1}, TextureFormat::r8unorm, all_uses}, {0, 200});
  ready(source.texture, Usage::sampled);
  const Pipeline pipeline = build(sampling());
  const Target pixel = target({1, 1});
  const auto sample = [&](float u, SamplerDesc sampler) {
    begin(pixel, pipeline);
    encoder().set_bind_group(1, must(sampling(source.view, sampler)));
    draw({{u, 0.5}});
    return finish_red(pixel)[0];
  };
  EXPECT_NEAR(sample(0.5, {}), 100, 1);
  EXPECT_EQ(sample(0.6, {Filter::nearest}), 200);
  EXPECT_EQ(sample(1.3, {Filter::nearest, Wrap::clamp}), 200);
  EXPECT_EQ(sample(1.3, {Filter::nearest, Wrap::repeat}), 0);
  EXPECT_EQ(sample(1.8, {Filter::nearest, Wrap::mirror}), 0);
}

TEST_F(Gpu, OneMipLevelIsDrawnFromAnother) {
  const Target chain =
      upload({.label = "chain", .size = {2, 2}, .format = TextureFormat::rgba8unorm, .usage = all_uses, .mips = 2},
             {200, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 200, 0, 0, 0});
  const View top = must(device->create_view({chain.texture, 0, 1}));
  const View next = must(device->create_view({chain.texture, 1, 1}));
  encoder().transition(list<Transition>({{chain.texture, {}, Usage::copy_target, Usage::sampled, 0, 1},
                                         {chain.texture, {}, Usage::undefined, Usage::attachment, 1, 1}}));
  encoder().begin_render_pass({"halve", list<ColorAttachment>({{.view = next, .load = Load::clear}})});
  encoder().set_pipeline(build(sampling()));
  encoder().set_vertex_buffer(0, triangles);
  encoder().set_bind_group(1, must(sampling(top)));
  draw({{0.5, 0.5}});
  encoder().end_render_pass();
  encoder().transition(list<Transition>({{chain.texture, {}, Usage::attachment, Usage::sampled, 1, 1}}));
  EXPECT_NEAR(read(chain.texture, 1)[0], 100, 1);
}

TEST_F(Gpu, PixelsSurviveEveryDimensionAtOddSizes) {
  const std::pair<Dimension, Extent> shapes[] = {{Dimension::d2, {67, 3}},
                                                 {Dimension::d2_array, {5, 3, 4}},
                                                 {Dimension::cube, {3, 3, 6}},
                                                 {Dimension::d3, {5, 3, 7}}};
  for (const auto& [dimension, size] : shapes) {
    const TextureDesc desc{"odd", size, TextureFormat::rg8unorm, Usage::copy_source | Usage::copy_target, dimension};
    const Bytes pixels = pattern(2 * size.width * size.height * size.layers);
    const Target first = upload(desc, pixels);
    const Target second = target(desc);
    ready(first.texture, Usage::copy_source);
    ready(second.texture, Usage::copy_target);
    encoder().copy(TexturePoint{first.texture}, TexturePoint{second.texture}, size);
    EXPECT_EQ(read(second.texture), pixels);
  }
}

TEST_F(Gpu, EveryColourFormatKeepsItsBytesThroughBuffersAndCopies) {
  for (uint32_t index = 0; index < static_cast<uint32_t>(TextureFormat::depth32float); ++index) {
    const TextureDesc desc{"format", {5, 3}, static_cast<TextureFormat>(index), all_uses};
    Bytes pixels = pattern(15 * format_info(desc.format).bytes);
    for (uint8_t& byte : pixels) byte = static_cast<uint8_t>(byte * 37) & 0xBFU;  // No float is then a NaN.
    const Target first = upload(desc, pixels);
    const Target second = target(desc);
    const Target third = target(desc);
    const Buffer rows = buffer(Words(256), Usage::copy_target);
    ready(first.texture, Usage::copy_source);
    encoder().copy(TexturePoint{first.texture}, BufferRows{rows, 16, 256}, desc.size);
    ready(rows, Usage::copy_source);
    ready(second.texture, Usage::copy_target);
    encoder().copy(BufferRows{rows, 16, 256}, TexturePoint{second.texture}, desc.size);
    ready(second.texture, Usage::copy_source);
    ready(third.texture, Usage::copy_target);
    encoder().copy(TexturePoint{second.texture}, TexturePoint{third.texture}, desc.size);
    EXPECT_EQ(read(third.texture), pixels) << format_info(desc.format).name;
  }
}

TEST_F(Gpu, EveryHalfReadsBackAsItWasWritten) {
  std::vector<uint16_t> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  std::ranges::replace_if(halves, [](uint16_t bits) { return (bits & 0x7FFFU) > 0x7C00; }, 0);
  Bytes pixels(2 * halves.size());
  std::memcpy(pixels.data(), halves.data(), pixels.size());
  EXPECT_TRUE(read(upload({"halves", {256, 256}, TextureFormat::r16float, all_uses}, pixels).texture) == pixels);
}

TEST_F(Gpu, BgraHasBlueFirstInMemoryOnly) {
  const ColorTarget format{TextureFormat::bgra8unorm};
  RenderPipelineDesc desc = painting();
  desc.targets = {&format, 1};
  EXPECT_EQ(paint(desc, {red}), (Bytes{0, 0, 255, 255}));
  const Target source = upload({"source", {1, 1}, TextureFormat::bgra8unorm, all_uses}, {1, 2, 3, 4});
  ready(source.texture, Usage::sampled);
  const Target pixel = target({1, 1});
  begin(pixel, build(sampling()));
  encoder().set_bind_group(1, must(sampling(source.view)));
  draw({});
  EXPECT_EQ(finish_red(pixel), Bytes{3});
}

TEST_F(Gpu, TargetsOfOnePassClearEachToItsOwnKindOfValue) {
  const Target layers = target({"layers", {1, 1, 2}, TextureFormat::r8unorm, all_uses, Dimension::d2_array});
  const Target count = target({1, 1}, TextureFormat::r32uint);
  const Target balance = target({1, 1}, TextureFormat::r32sint);
  for (const Target& each : {layers, count, balance}) ready(each.texture, Usage::attachment);
  const auto cleared = [](View view, float value) { return ColorAttachment{view, {}, Load::clear, {}, {value}}; };
  const auto layer = [&](uint32_t index) { return must(device->create_view({layers.texture, 0, 1, index, 1})); };
  encoder().begin_render_pass({"clear", list({cleared(layer(1), 1), cleared(layer(0), 0.2), cleared(count.view, 258),
                                              cleared(balance.view, -2)})});
  encoder().end_render_pass();
  EXPECT_EQ(read(layers.texture), (Bytes{51, 255}));
  EXPECT_EQ(read(count.texture), (Bytes{2, 1, 0, 0}));
  EXPECT_EQ(read(balance.texture), (Bytes{254, 255, 255, 255}));
}

TEST_F(Gpu, TheFirstInstanceMovesTheIndexAndTheAttributesThatStep) {
  const Buffer columns = buffer(Words{1, 0, 3}, Usage::vertex);
  const auto empty_columns = [&](uint32_t stride, uint32_t first_instance) {
    const VertexAttribute attribute{1, VertexFormat::uint32};
    RenderPipelineDesc desc = painting();
    const VertexBufferLayout layouts[] = {desc.vertex_buffers[0], {stride, {&attribute, 1}, stride != 0}};
    desc.vertex = stepping();
    desc.vertex_buffers = layouts;
    const Target picture = target({8, 1});
    begin(picture, build(desc));
    encoder().set_vertex_buffer(1, columns);
    draw({});
    const uint32_t offset = write({red});
    encoder().set_bind_group(0, uniform_group(), {&offset, 1});
    encoder().draw({.count = 3, .first_instance = first_instance});
    return std::ranges::count(finish_red(picture), 0);
  };
  EXPECT_EQ(empty_columns(4, 2), 3 + 2);
  EXPECT_EQ(empty_columns(4, 0), 1 + 0);
  EXPECT_EQ(empty_columns(0, 2), 1 + 2);
}

TEST_F(Gpu, UniformsCanBeWrittenUntilTheSubmit) {
  const Target pixel = target({1, 1});
  begin(pixel, build(painting()));
  const Slice slice = must(device->uniforms().allocate(sizeof(Block)));
  encoder().set_bind_group(0, uniform_group(), {&slice.offset, 1});
  encoder().draw({3});
  const Block block{red};
  std::memcpy(slice.data, &block, sizeof block);
  EXPECT_EQ(finish_red(pixel), Bytes{255});
}

TEST_F(Gpu, TwoDevicesOnOneThreadKeepApart) {
  Rig other(test::gpu.backend);
  const Buffer mine = buffer(Words{1}, Usage::vertex);
  const Buffer theirs = other.buffer(Words{2}, Usage::vertex);
  EXPECT_EQ(read(mine), Words{1});
  EXPECT_EQ(other.read(theirs), Words{2});
}

TEST_F(Gpu, UploadsLargerThanTheRingArriveWhole) {
  const Bytes pixels = pattern(size_t{2047} * 600 * 16);
  const Target picture = upload({"large", {2047, 600}, TextureFormat::rgba32uint, all_uses}, pixels);
  Words words(5 << 20);
  std::iota(words.begin(), words.end(), 0);
  const Buffer large = buffer(words, Usage::vertex);
  EXPECT_TRUE(read(picture.texture) == pixels);
  EXPECT_TRUE(read(large) == words);
}

TEST_F(Gpu, BuffersClearAndCopyIntoTextures) {
  const Buffer words = buffer(Words{1, 2, 3, 4}, Usage::copy_target);
  encoder().clear_buffer(words, 4, 8);
  ready(words, Usage::copy_source);
  const Target row = target({3, 1}, TextureFormat::r32uint);
  ready(row.texture, Usage::copy_target);
  encoder().copy(BufferRows{words, 4, 256}, TexturePoint{row.texture}, {3, 1});
  EXPECT_EQ(read(row.texture), (Bytes{0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0}));
}

TEST_F(Gpu, DispatchesSeeEarlierOnesAndFeedIndirectCommands) {
  if (!device.has(Capability::compute)) GTEST_SKIP();
  const Buffer counts = buffer(Words{0, 0, 0, 0}, Usage::storage);
  const Buffer groups = buffer(Words{2, 1, 1}, Usage::indirect);
  encoder().set_pipeline(counting());
  encoder().set_bind_group(
      0, must(device->create_bind_group({"counts", storage_layout, list<BindGroupEntry>({{counts}})})));
  encoder().dispatch(3);
  ready(counts, Usage::storage);
  encoder().dispatch_indirect(groups, 0);
  EXPECT_EQ(read(counts), (Words{2, 4, 3, 0}));
}

TEST_F(Gpu, IndexedIndirectAndRunDrawsEachReachTheirPixel) {
  const Buffer indices = buffer(Words{0x00010000, 2}, Usage::index);
  const Buffer arguments =
      device.has(Capability::compute) ? buffer(Words{3, 1, 0, 0, 3, 1, 0, 0, 0}, Usage::indirect) : Buffer();
  const Target picture = target({7, 1});
  begin(picture, build(painting()));
  encoder().set_index_buffer(indices, IndexFormat::uint16);
  // Each draw covers its own column and all to the right of it.
  const auto column = [&](float x) { return write({{(x + 1) / 255, 0, 0, 1}, {x * 2 / 7, 0}}); };
  const auto set_column = [&](float x) {
    const uint32_t offset = column(x);
    encoder().set_bind_group(0, uniform_group(), {&offset, 1});
  };
  set_column(0);
  encoder().draw_indexed({3});
  set_column(1);
  arguments ? encoder().draw_indirect(arguments, 0) : encoder().draw({3});
  set_column(2);
  arguments ? encoder().draw_indexed_indirect(arguments, 16) : encoder().draw_indexed({3});
  encoder().draw_run({0, uniform_group(), false, list<RunDraw>({{column(3), 3}, {column(4), 3}})});
  encoder().draw_run({0, uniform_group(), true, list<RunDraw>({{column(5), 3}, {column(6), 3}, {column(0), 3, 0}})});
  EXPECT_EQ(finish_red(picture), (Bytes{1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(Gpu, DrawsKeepTheirUniformsWhenTheArenaGrowsMidPass) {
  const Target picture = target({2, 1});
  begin(picture, build(painting()));
  draw({{0.2, 0, 0, 1}});
  for (const uint32_t generation = device->uniforms().generation(); generation == device->uniforms().generation();) {
    must(device->uniforms().allocate(max_uniform_binding_bytes));
  }
  draw({{0.4, 0, 0, 1}, {1, 0}});
  EXPECT_EQ(finish_red(picture), (Bytes{51, 102}));
}

TEST_F(Gpu, AnAbandonedEncoderChangesNothing) {
  const Target picture = target({1, 1});
  const Pipeline pipeline = build(painting());
  begin(picture, pipeline, red);
  EXPECT_EQ(finish_red(picture)[0], 255);
  begin(picture, pipeline, green);
  draw({green});
  device->destroy(pipeline);
  abandon();
  EXPECT_EQ(read(picture.texture), (Bytes{255, 0, 0, 255}));
}

TEST_F(Gpu, ObjectsDestroyedWhileRecordingServeTheirFrame) {
  const Target picture = target({1, 1});
  for (int frame = 0; frame < 40; ++frame) {
    must(device->begin_frame());
    const Target source = upload({"source", {1, 1}, TextureFormat::r8unorm, all_uses}, {static_cast<uint8_t>(frame)});
    const BindGroup group = must(sampling(source.view));
    const Pipeline pipeline = build(sampling());
    ready(source.texture, Usage::sampled);
    begin(picture, pipeline);
    encoder().set_bind_group(1, group);
    draw({});
    device->destroy(group);
    device->destroy(source.view);
    device->destroy(source.texture);
    device->destroy(pipeline);
    device->completed();
    encoder().end_render_pass();
    ASSERT_EQ(submit(), "ok");
  }
  EXPECT_EQ(read(picture.texture)[0], 39);
}

TEST_F(Gpu, ASteadyFrameAllocatesNothing) {
  const Target picture = target();
  const Pipeline pipeline = build(painting());
  const Buffer changing = buffer(Words(64), Usage::uniform);
  const auto frames = [&] {
    for (int frame = 0; frame < 20; ++frame) {
      must(device->begin_frame());
      ready(changing, Usage::copy_target);
      encoder().write_buffer(changing, 0, std::as_bytes(std::span(red)));
      begin(picture, pipeline);
      for (int i = 0; i < 10; ++i) draw({red});
      encoder().end_render_pass();
      ASSERT_EQ(submit(), "ok");
    }
  };
  frames();
  EXPECT_EQ(test::count_allocations(frames), 0);
}

TEST_F(Gpu, ATextureBeyondAllMemoryIsASystemFault) {
  const Limits limits = device->adapter().limits;
  if (limits.texture_size < 8192) GTEST_SKIP();
  const Result<Texture> texture = device->create_texture(
      {"vast", {8192, 8192, limits.texture_layers}, TextureFormat::rgba32float, Usage::sampled, Dimension::d2_array});
  ASSERT_EQ(error_id(texture), "out-of-memory");
  EXPECT_EQ(texture.error().fault, Fault::system);
}

TEST(GpuDevice, PipelinesBuildOnWorkersFromShadersThatAreGone) {
  Jobs jobs(2);
  Rig rig(test::gpu.backend, test::gpu.profile, &jobs);
  std::vector<Pipeline> pipelines(8);
  for (Pipeline& pipeline : pipelines) pipeline = must(rig.device->create_pipeline(rig.painting()));
  rig.device->destroy(rig.painting().fragment.shader);
  rig.device->destroy(pipelines[1]);
  rig.device->completed();
  must(rig.device->wait(pipelines[2]));
  const Target pixel = rig.target({1, 1});
  rig.begin(pixel, pipelines[2]);
  rig.draw({red});
  rig.encoder().end_render_pass();
  EXPECT_EQ(rig.read(pixel.texture)[0], 255);
}

TEST(GpuDevice, TakesTheBestAdapter) {
  const std::vector<Adapter> adapters = must(list_adapters(test::gpu.backend));
  EXPECT_TRUE(std::ranges::is_sorted(adapters, {}, &Adapter::kind));
  EXPECT_EQ(test::TestDevice(test::gpu.backend)->adapter().name, adapters.at(0).name);
}

TEST_F(Gpu, OnlyANativeDeviceStoresToMoreFormatsThanWebGpu) {
  for (const TextureFormat format :
       {TextureFormat::rgba16float, TextureFormat::r16float, TextureFormat::rgba8unorm_srgb}) {
    const bool stores = device.has(Capability::compute) && !format_info(format).srgb &&
                        (format_info(format).storage || test::gpu.profile == Profile::native);
    EXPECT_EQ(device->can_store(format), stores);
    EXPECT_EQ(device->create_texture({"stored", {4, 4}, format, Usage::storage}).has_value(), stores);
  }
  EXPECT_EQ(device->adapter().limits.workgroup_invocations > 256, device.has(Capability::large_workgroups));
}

TEST_F(Gpu, ATimerGivesTheTimesOfItsLastSubmittedStamps) {
  if (!device.has(Capability::timestamps)) {
    EXPECT_EQ(error_id(device->create_timer(2)), "missing-capability");
    return;
  }
  const Timer timer = must(device->create_timer(2));
  const Target image = target({256, 256});
  const Pipeline pipeline = build(painting());
  uint64_t last = 0;
  for (int round = 0; round < 2; ++round) {
    encoder().stamp(timer);
    begin(image, pipeline);
    draw({red});
    encoder().end_render_pass();
    encoder().stamp(timer);
    EXPECT_TRUE(device->read(timer).empty());
    ASSERT_EQ(submit(), "ok");
    must(device->wait(device->submitted()));
    const std::span<const uint64_t> times = device->read(timer);
    ASSERT_EQ(times.size(), 2U);
    EXPECT_GT(times[0], last);
    EXPECT_GT(last = times[1], times[0]);
  }
  EXPECT_EQ(device->encoded(), WorkCounts{.draws = 2});
  for (int stamp = 0; stamp < 3; ++stamp) encoder().stamp(timer);
  EXPECT_EQ(submit(), "out-of-range");
  EXPECT_TRUE(device->read(timer).empty());
}

}  // namespace
}  // namespace limn::rhi
