#include <functional>

#include "rhi/rig.hpp"

namespace limn::rhi {
namespace {

using enum TextureFormat;
using Words = std::vector<uint32_t>;

constexpr StageMask fragment = stage_bit(ShaderStage::fragment);

class Validator : public testing::Test, public Rig {
 protected:
  Validator() : Rig(BackendKind::null, Profile::webgpu) {}

  std::string encode(const std::function<void(Encoder&)>& commands) {
    commands(encoder());
    return submit();
  }

  /// Runs commands in a pass that has `pipeline` and the triangles set.
  std::string in_pass(const std::function<void(Encoder&)>& commands) {
    begin(picture, pipeline);
    commands(encoder());
    encoder().end_render_pass();
    return submit();
  }

  /// As `in_pass`, with uniforms set too.
  std::string drawing(const std::function<void(Encoder&)>& commands) {
    return in_pass([&](Encoder& encoder) {
      draw({});
      commands(encoder);
    });
  }

  std::string texture_error(const TextureDesc& desc) { return error_id(device->create_texture(desc)); }
  std::string layout_error(std::span<const BindLayoutEntry> entries) {
    return error_id(device->create_bind_layout({"layout", entries}));
  }
  std::string group_error(const BindLayoutEntry& wanted, const BindGroupEntry& entry) {
    return error_id(device->create_bind_group({"group", layout({&wanted, 1}), {&entry, 1}}));
  }
  std::string targets_error(std::span<const ColorTarget> targets, uint32_t samples = 1) {
    RenderPipelineDesc desc = painting();
    desc.targets = targets;
    desc.samples = samples;
    return error_id(device->create_pipeline(desc));
  }

  Target picture = target();
  Pipeline pipeline = build(painting());
};

TEST_F(Validator, BuffersKeepToTheLimitsAndUsageRules) {
  EXPECT_EQ(error_id(device->create_buffer({"b", 256 << 20, Usage::vertex})), "ok");
  EXPECT_EQ(error_id(device->create_buffer({"b", (256 << 20) + 1, Usage::vertex})), "buffer-too-large");
  EXPECT_EQ(error_id(device->create_buffer({"b", 0, Usage::vertex})), "empty-resource");
  EXPECT_EQ(error_id(device->create_buffer({"b", 4})), "bad-usage");
  EXPECT_EQ(error_id(device->create_buffer({"b", 4, Usage::sampled})), "bad-usage");
  EXPECT_EQ(error_id(device->create_buffer({"b", 4, Usage::readback | Usage::storage})), "bad-usage");
}

TEST_F(Validator, TexturesKeepToTheLimitsAndUsageRules) {
  constexpr Usage sampled = Usage::sampled;
  EXPECT_EQ(texture_error({"t", {8192, 8192}, r8unorm, sampled, Dimension::d2, 14}), "ok");
  EXPECT_EQ(texture_error({"t", {8193, 1}, r8unorm, sampled}), "texture-too-large");
  EXPECT_EQ(texture_error({"t", {1, 1, 257}, r8unorm, sampled, Dimension::d2_array}), "texture-too-large");
  EXPECT_EQ(texture_error({"t", {1, 1, 2049}, r8unorm, sampled, Dimension::d3}), "texture-too-large");
  EXPECT_EQ(texture_error({"t", {0, 1}, r8unorm, sampled}), "empty-resource");
  EXPECT_EQ(texture_error({"t", {1, 1, 2}, r8unorm, sampled}), "bad-dimension");
  EXPECT_EQ(texture_error({"t", {2, 1, 6}, r8unorm, sampled, Dimension::cube}), "bad-dimension");
  EXPECT_EQ(texture_error({"t", {1, 1}, depth32float, sampled, Dimension::d3}), "bad-dimension");
  EXPECT_EQ(texture_error({"t", {7, 7}, r8unorm, sampled, Dimension::d2, 4}), "bad-mip-count");
  EXPECT_EQ(texture_error({"t", {1, 1}, r8unorm, Usage::vertex}), "bad-usage");
  EXPECT_EQ(texture_error({"t", {1, 1}, r8unorm, Usage::storage}), "bad-format");
  EXPECT_EQ(texture_error({"t", {1, 1}, rgba32float, Usage::attachment, Dimension::d2, 1, 4}), "bad-format");
  EXPECT_EQ(texture_error({"t", {1, 1}, r8unorm, Usage::attachment, Dimension::d2, 1, 2}), "bad-sample-count");
  EXPECT_EQ(texture_error({"t", {1, 1}, r8unorm, sampled, Dimension::d2, 1, 4}), "bad-sample-count");
}

TEST_F(Validator, ViewsAndSamplersStayInRange) {
  const Texture cube = target({"cube", {4, 4, 6}, r8unorm, Usage::sampled, Dimension::cube, 2}).texture;
  EXPECT_EQ(error_id(device->create_view({cube, 1, 1, 5, 1})), "ok");
  EXPECT_EQ(error_id(device->create_view({cube, 2})), "out-of-range");
  EXPECT_EQ(error_id(device->create_view({cube, 9})), "out-of-range");
  EXPECT_EQ(error_id(device->create_view({cube, 0, 0, 5, 2})), "out-of-range");
  EXPECT_EQ(error_id(device->create_view({cube, 0, 0, 0, 2})), "bad-dimension");
  EXPECT_EQ(error_id(device->create_view({})), "stale-handle");
  EXPECT_EQ(error_id(device->create_sampler({.anisotropy = 17})), "bad-anisotropy");
  EXPECT_EQ(error_id(device->create_sampler({.anisotropy = 0})), "bad-anisotropy");
}

TEST_F(Validator, CapabilitiesLiftWhatTheBrowserProfileRefuses) {
  const auto verdicts = [](Rig& rig) {
    const ColorTarget blended{rgba32float, Blend::add};
    RenderPipelineDesc desc = rig.painting();
    desc.targets = {&blended, 1};
    return std::vector{error_id(rig.sampling(rig.target({1, 1}, rgba32float).view)),
                       error_id(rig.device->create_pipeline(desc)),
                       error_id(rig.device->create_texture({"wide", {9000, 1}, r8unorm, Usage::sampled})),
                       error_id(rig.device->create_buffer({"long", 1 << 30, Usage::storage}))};
  };
  Rig native(BackendKind::null);
  EXPECT_EQ(verdicts(native), std::vector<std::string>(4, "ok"));
  EXPECT_EQ(verdicts(*this),
            (std::vector<std::string>{"not-filterable", "not-blendable", "texture-too-large", "buffer-too-large"}));
  EXPECT_EQ(device->uniforms().alignment(), 256);
  EXPECT_FALSE(device->adapter().capabilities.has(Capability::float32_filterable));
}

TEST_F(Validator, AStageHasSoManyBindingsOfEachKindAcrossAllGroups) {
  const std::pair<BindingType, size_t> limits[] = {{BindingType::texture, 16},
                                                   {BindingType::sampler, 16},
                                                   {BindingType::uniform_buffer, 12},
                                                   {BindingType::storage_buffer, 8},
                                                   {BindingType::storage_texture, 4}};
  for (const auto& [type, limit] : limits) {
    EXPECT_EQ(layout_error(std::vector(limit + 1, BindLayoutEntry{type, fragment})), "too-many-bindings");
    const BindLayout groups[] = {layout(std::vector(limit, BindLayoutEntry{type, fragment})),
                                 layout(list<BindLayoutEntry>({{type, fragment}}))};
    RenderPipelineDesc desc = painting();
    desc.layouts = groups;
    EXPECT_EQ(error_id(device->create_pipeline(desc)), "too-many-bindings");
  }
  EXPECT_EQ(layout_error(std::vector(9, BindLayoutEntry{.stages = fragment, .dynamic = true})), "too-many-bindings");
}

TEST_F(Validator, LayoutEntriesFollowTheRules) {
  const auto error = [&](const BindLayoutEntry& entry) { return layout_error({&entry, 1}); };
  EXPECT_EQ(error({BindingType::storage_buffer, stage_bit(ShaderStage::vertex)}), "vertex-storage-write");
  EXPECT_EQ(error({BindingType::read_only_storage_buffer, stage_bit(ShaderStage::vertex)}), "ok");
  EXPECT_EQ(error({BindingType::texture, fragment, true}), "bad-binding");
  EXPECT_EQ(error({.type = BindingType::texture, .multisampled = true}), "bad-binding");
  EXPECT_EQ(error({.type = BindingType::storage_texture, .format = r8unorm}), "bad-format");
}

TEST_F(Validator, BindGroupsMustFitTheirLayouts) {
  const Buffer big = must(device->create_buffer({"big", 200 << 20, Usage::uniform | Usage::storage}));
  const Sampler linear = must(device->create_sampler({}));
  EXPECT_EQ(group_error({}, {big, 256, 65536}), "ok");
  EXPECT_EQ(group_error({}, {big, 0, 65552}), "binding-too-large");
  EXPECT_EQ(group_error({BindingType::storage_buffer}, {big}), "binding-too-large");
  EXPECT_EQ(group_error({}, {big, 64, 16}), "misaligned");
  EXPECT_EQ(group_error({}, {big, 200 << 20, 16}), "out-of-range");
  EXPECT_EQ(group_error({}, {big, ~uint64_t{255}}), "out-of-range");
  EXPECT_EQ(group_error({}, {triangles}), "usage-not-allowed");
  EXPECT_EQ(group_error({}, {.view = picture.view}), "stale-handle");
  EXPECT_EQ(group_error({BindingType::storage_texture}, {.view = picture.view}), "usage-not-allowed");
  EXPECT_EQ(group_error({.type = BindingType::texture, .dimension = Dimension::cube}, {.view = picture.view}),
            "binding-mismatch");
  EXPECT_EQ(group_error({.type = BindingType::texture, .sample_type = SampleType::uint}, {.view = picture.view}),
            "binding-mismatch");
  EXPECT_EQ(group_error({BindingType::nearest_sampler}, {.sampler = linear}), "binding-mismatch");
  EXPECT_EQ(group_error({BindingType::comparison_sampler}, {.sampler = linear}), "binding-mismatch");
  EXPECT_EQ(error_id(device->create_bind_group({"short", texture_layout})), "binding-mismatch");
}

TEST_F(Validator, PipelineTargetsFollowTheRules) {
  EXPECT_EQ(targets_error({}), "no-targets");
  EXPECT_EQ(targets_error(std::vector(8, ColorTarget{r8unorm})), "ok");
  EXPECT_EQ(targets_error(std::vector(9, ColorTarget{r8unorm})), "too-many-targets");
  EXPECT_EQ(targets_error(std::vector(4, ColorTarget{rgba8unorm})), "ok");
  EXPECT_EQ(targets_error(std::vector(5, ColorTarget{rgba8unorm})), "too-many-targets");
  EXPECT_EQ(targets_error(std::vector(3, ColorTarget{rgba32float})), "too-many-targets");
  EXPECT_EQ(targets_error(list<ColorTarget>({{depth32float}})), "bad-format");
  EXPECT_EQ(targets_error(list<ColorTarget>({{rgba32float}}), 4), "bad-format");
  EXPECT_EQ(targets_error(list<ColorTarget>({{r8unorm}}), 3), "bad-sample-count");
}

TEST_F(Validator, VertexLayoutsFollowTheRules) {
  const auto error = [&](uint32_t stride, std::span<const VertexAttribute> attributes) {
    const VertexBufferLayout buffer{stride, attributes};
    RenderPipelineDesc desc = painting();
    desc.vertex_buffers = {&buffer, 1};
    return error_id(device->create_pipeline(desc));
  };
  EXPECT_EQ(error(0, list<VertexAttribute>({{15, VertexFormat::float32x4, 16}})), "ok");
  EXPECT_EQ(error(6, {}), "bad-vertex-layout");
  EXPECT_EQ(error(8, list<VertexAttribute>({{16}})), "bad-vertex-layout");
  EXPECT_EQ(error(8, list<VertexAttribute>({{1}, {1}})), "bad-vertex-layout");
  EXPECT_EQ(error(8, list<VertexAttribute>({{0, VertexFormat::float32x2, 4}})), "bad-vertex-layout");
}

TEST_F(Validator, TransitionsMustStartWhereTheResourceIs) {
  const auto error = [&](const Transition& transition) {
    return encode([&](Encoder& e) { e.transition({&transition, 1}); });
  };
  const Texture texture = picture.texture;
  EXPECT_EQ(error({texture, {}, Usage::sampled, Usage::attachment}), "wrong-transition");
  EXPECT_EQ(error({texture, {}, Usage::undefined, Usage::storage}), "usage-not-allowed");
  EXPECT_EQ(error({texture, {}, Usage::undefined, Usage::depth_read}), "usage-not-allowed");
  EXPECT_EQ(error({texture, {}, Usage::undefined, Usage::sampled | Usage::attachment}), "conflicting-usage");
  EXPECT_EQ(error({texture, {}, Usage::undefined, Usage::undefined}), "conflicting-usage");
  EXPECT_EQ(error({texture, {}, Usage::undefined, Usage::sampled, 1}), "out-of-range");
  EXPECT_EQ(error({{}, triangles, Usage::vertex, Usage::vertex | Usage::copy_target}), "conflicting-usage");
  EXPECT_EQ(error({{}, triangles, Usage::vertex, Usage::vertex | Usage::copy_source}), "ok");
  EXPECT_EQ(in_pass([&](Encoder&) { ready(triangles, Usage::vertex); }), "pass-open");
}

TEST_F(Validator, ATextureCannotBeSampledWhileItIsDrawnInto) {
  const BindGroup group = must(sampling(picture.view));
  pipeline = build(sampling());
  begin(picture, pipeline);
  encoder().set_bind_group(1, group);
  const Result<Serial> result = device->submit();
  ASSERT_EQ(error_id(result), "missing-transition");
  EXPECT_EQ(result.error().message,
            "in pass 'main': binding 0 of 'textures': 'target' is used as sampled, but its last transition was to "
            "attachment");
}

TEST_F(Validator, ABindGroupIsRefusedOnceItsResourceChangesOrDies) {
  const Target source = target();
  const BindGroup group = must(sampling(source.view));
  pipeline = build(sampling());
  const auto use = [&](Encoder& encoder) { encoder.set_bind_group(1, group); };
  ready(source.texture, Usage::sampled);
  EXPECT_EQ(in_pass(use), "ok");
  ready(source.texture, Usage::copy_source);
  EXPECT_EQ(in_pass(use), "missing-transition");
  EXPECT_EQ(in_pass([&](Encoder& encoder) {
              use(encoder);
              device->destroy(source.texture);
              use(encoder);
            }),
            "stale-handle");
}

TEST_F(Validator, AttachmentsMustAgree) {
  const Target small = target({2, 2});
  const Target samples = target({4, 4}, rgba8unorm, 4);
  const Target other = target({4, 4}, r8unorm);
  const Target depth = target({4, 4}, depth32float);
  const auto error = [&](std::initializer_list<ColorAttachment> colors, const DepthAttachment& depths = {}) {
    encoder().begin_render_pass({"pass", colors, depths});
    encoder().end_render_pass();
    return submit();
  };
  EXPECT_EQ(error({{picture.view}}), "missing-transition");
  for (const Target& each : {picture, small, samples, other, depth}) ready(each.texture, Usage::attachment);
  EXPECT_EQ(error({{picture.view}, {other.view}}, {depth.view}), "ok");
  EXPECT_EQ(error({}), "no-targets");
  EXPECT_EQ(error({{picture.view}, {small.view}}), "bad-attachment");
  EXPECT_EQ(error({{picture.view}, {picture.view}}), "bad-attachment");
  EXPECT_EQ(error({{samples.view}}, {depth.view}), "bad-attachment");
  EXPECT_EQ(error({{samples.view, other.view}}), "bad-attachment");
  EXPECT_EQ(error({{depth.view}}), "bad-attachment");
  EXPECT_EQ(error({}, {picture.view}), "bad-attachment");
  EXPECT_EQ(error({}, {.view = depth.view, .load = Load::clear, .clear = 2}), "bad-attachment");
  EXPECT_EQ(error({}, {.view = depth.view, .read_only = true}), "missing-transition");
}

TEST_F(Validator, CommandsBelongInsideOrOutsideAPass) {
  EXPECT_EQ(encode([](Encoder& e) { e.draw({3}); }), "no-pass");
  EXPECT_EQ(encode([](Encoder& e) { e.end_render_pass(); }), "no-pass");
  EXPECT_EQ(encode([&](Encoder& e) { e.set_pipeline(pipeline); }), "no-pass");
  EXPECT_EQ(encode([&](Encoder&) { begin(picture, pipeline); }), "pass-open");
  EXPECT_EQ(in_pass([](Encoder& e) { e.begin_render_pass({}); }), "pass-open");
  EXPECT_EQ(in_pass([](Encoder& e) { e.dispatch(1); }), "pass-open");
  EXPECT_EQ(in_pass([&](Encoder& e) { e.set_pipeline(counting()); }), "pass-open");
  EXPECT_EQ(in_pass([&](Encoder& e) { e.clear_buffer(triangles, 0, 4); }), "pass-open");
  EXPECT_EQ(error_id(device->submit()), "no-encoder");
  encoder();
  EXPECT_EQ(error_id(device->begin_commands()), "encoder-open");
}

TEST_F(Validator, ADrawNeedsAllThatItsPipelineReads) {
  EXPECT_EQ(in_pass([](Encoder& e) { e.draw({3}); }), "missing-bind-group");
  EXPECT_EQ(drawing([](Encoder& e) { e.draw_indexed({3}); }), "missing-index-buffer");
  EXPECT_EQ(drawing([&](Encoder& e) { e.set_bind_group(1, uniform_group()); }), "layout-mismatch");
  EXPECT_EQ(drawing([&](Encoder& e) { e.set_bind_group(9, uniform_group()); }), "layout-mismatch");
  EXPECT_EQ(drawing([&](Encoder& e) {
              e.end_render_pass();
              e.begin_render_pass({"second", list<ColorAttachment>({{picture.view}})});
              e.set_pipeline(pipeline);
              draw({});
            }),
            "missing-vertex-buffer");
  picture = target({4, 4}, rgba16float);
  EXPECT_EQ(in_pass([](Encoder&) {}), "target-mismatch");
}

TEST_F(Validator, GroupsStaySetOnlyWhileLayoutsAgree) {
  const auto draw_with = [&](const BindLayoutEntry& entry) {
    const BindLayout own = layout({&entry, 1});
    RenderPipelineDesc desc = painting();
    desc.layouts = {&own, 1};
    return drawing([&](Encoder& encoder) {
      encoder.set_pipeline(build(desc));
      encoder.draw({3});
    });
  };
  EXPECT_EQ(draw_with({BindingType::uniform_buffer, fragment | stage_bit(ShaderStage::vertex), true}), "ok");
  EXPECT_EQ(draw_with({BindingType::uniform_buffer, fragment, true}), "missing-bind-group");
}

TEST_F(Validator, DrawsStayInsideTheirBuffersAndTheirTarget) {
  const Buffer indices = buffer(Words{0, 1, 2, 3}, Usage::index | Usage::indirect);
  EXPECT_EQ(drawing([](Encoder& e) { e.draw({.count = 3, .first = 3}); }), "ok");
  EXPECT_EQ(drawing([](Encoder& e) { e.draw({.count = 3, .first = 4}); }), "out-of-range");
  EXPECT_EQ(drawing([](Encoder& e) { e.draw({.count = 3, .first = UINT32_MAX}); }), "out-of-range");
  EXPECT_EQ(drawing([&](Encoder& e) {
              e.set_index_buffer(indices, IndexFormat::uint32, 8);
              e.draw_indexed({3});
            }),
            "out-of-range");
  EXPECT_EQ(drawing([&](Encoder& e) { e.set_index_buffer(indices, IndexFormat::uint32, 2); }), "misaligned");
  EXPECT_EQ(drawing([&](Encoder& e) { e.set_vertex_buffer(0, indices); }), "usage-not-allowed");
  EXPECT_EQ(drawing([&](Encoder& e) { e.draw_indirect(indices, 4); }), "out-of-range");
  EXPECT_EQ(drawing([](Encoder& e) { e.set_scissor({1, 0, 4, 4}); }), "out-of-range");
  EXPECT_EQ(drawing([](Encoder& e) { e.set_viewport({0, 0, 0, 4}); }), "out-of-range");
}

TEST_F(Validator, ARunIsHeldToTheSameRulesAsSingleDraws) {
  const std::pair<RunDraw, std::string> cases[] = {
      {{256, 6}, "ok"}, {{64, 3}, "bad-offset"}, {{1 << 30, 3}, "bad-offset"}, {{0, 7}, "out-of-range"}};
  for (const auto& each : cases) {
    const RunDraw odd = each.first;
    EXPECT_EQ(drawing([&](Encoder& e) {
                e.set_bind_group(0, uniform_group(), {&odd.offset, 1});
                e.draw({odd.count});
              }),
              each.second);
    EXPECT_EQ(
        drawing([&](Encoder& e) { e.draw_run({0, uniform_group(), false, list<RunDraw>({{512, 3}, odd, {0, 3}})}); }),
        each.second);
  }
  EXPECT_EQ(drawing([&](Encoder& e) { e.set_bind_group(0, uniform_group()); }), "bad-offset");
}

TEST_F(Validator, ADispatchChecksItsGroupsWhenItRuns) {
  const Buffer counts = buffer(Words{0}, Usage::storage);
  const BindGroup group = must(device->create_bind_group({"counts", storage_layout, list<BindGroupEntry>({{counts}})}));
  const auto dispatch = [&](Usage usage, uint32_t groups) {
    encoder().set_pipeline(counting());
    encoder().set_bind_group(0, group);
    ready(counts, usage);
    encoder().dispatch(1, groups);
    return submit();
  };
  EXPECT_EQ(dispatch(Usage::storage, 65535), "ok");
  EXPECT_EQ(dispatch(Usage::storage, 65536), "too-many-groups");
  EXPECT_EQ(dispatch(Usage::storage_read, 1), "missing-transition");
  EXPECT_EQ(encode([](Encoder& e) { e.dispatch(1); }), "no-pipeline");
}

TEST_F(Validator, CopiesStayInRangeAndAligned) {
  const Buffer words = buffer(Words(256), Usage::copy_target);
  const Target sink = target({4, 4}, r8unorm);
  const Target depth = target({4, 4}, depth32float);
  ready(picture.texture, Usage::copy_source);
  ready(sink.texture, Usage::copy_target);
  ready(depth.texture, Usage::copy_target);
  const TexturePoint source{picture.texture};
  const std::array<std::byte, 64> bytes{};
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(source, BufferRows{words, 240, 256}, {4, 4}); }), "ok");
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(source, BufferRows{words, 244, 256}, {4, 4}); }), "out-of-range");
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(source, BufferRows{words, 0, 16}, {4, 4}); }), "misaligned");
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(source, BufferRows{words, 0, 0}, {4, 4}); }), "bad-copy");
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(source, BufferRows{words, 0, 256}, {5, 1}); }), "out-of-range");
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(source, TexturePoint{sink.texture}, {4, 4}); }), "bad-copy");
  EXPECT_EQ(encode([&](Encoder& e) { e.write_texture({sink.texture}, {4, 4}, bytes); }), "bad-copy");
  EXPECT_EQ(encode([&](Encoder& e) { e.write_texture({sink.texture, 1}, {1, 1}, bytes); }), "out-of-range");
  EXPECT_EQ(encode([&](Encoder& e) { e.write_texture({depth.texture}, {4, 4}, bytes); }), "bad-copy");
  EXPECT_EQ(encode([&](Encoder& e) { e.write_buffer(words, 2, bytes); }), "misaligned");
  EXPECT_EQ(encode([&](Encoder& e) { e.write_buffer(words, 1000, bytes); }), "out-of-range");
  EXPECT_EQ(encode([&](Encoder& e) { e.copy(words, 0, words, 512, 4); }), "missing-transition");
}

TEST_F(Validator, NothingAfterTheFirstErrorReachesTheBackend) {
  const uint64_t submits = probe.submits;
  EXPECT_EQ(drawing([](Encoder& e) {
              e.draw({7});
              e.draw({3});
              e.draw_indexed({3});
            }),
            "out-of-range");
  EXPECT_EQ(probe.encoded.draws, 1);
  EXPECT_EQ(probe.submits, submits);
}

}  // namespace
}  // namespace limn::rhi
