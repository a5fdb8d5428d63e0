#include <gmock/gmock.h>

#include <thread>

#include "rhi/rig.hpp"

namespace limn::rhi {
namespace {

using testing::HasSubstr;
using Words = std::vector<uint32_t>;

template <class T>
std::string why(const Result<T>& result) {
  return result ? "ok" : std::string(result.error().id) + ": " + result.error().message;
}

/// The backend's own lacks, and the profile that imposes them on another.
class LikeWebGl2 : public testing::TestWithParam<test::GpuChoice>, public Rig {
 protected:
  LikeWebGl2() : Rig(GetParam().backend, GetParam().profile) {}

  std::string why_not_submitted() {
    const std::string reason = why(device->submit());
    abandon();
    return reason;
  }
  static auto lacks(const std::string& name) {
    return testing::AllOf(testing::StartsWith("missing-capability"), HasSubstr(name));
  }
};

TEST_P(LikeWebGl2, ObjectsThatNeedMoreNameTheCapability) {
  EXPECT_THAT(why(device->create_buffer({"b", 4, Usage::storage})), lacks("compute"));
  EXPECT_THAT(why(device->create_pipeline(ComputePipelineDesc{})), lacks("compute"));
  EXPECT_THAT(why(device->create_buffer({"b", 4, Usage::index | Usage::vertex})), lacks("shared-index-buffers"));
  const BindLayoutEntry samples{.type = BindingType::texture, .sample_type = SampleType::depth, .multisampled = true};
  EXPECT_THAT(why(device->create_bind_layout({"l", {&samples, 1}})), lacks("multisample-reads"));
  const Target layers = target({"layers", {1, 1, 2}, TextureFormat::r8unorm, all_uses, Dimension::d2_array});
  EXPECT_THAT(why(sampling(must(device->create_view({layers.texture, 0, 1, 1, 1})))), lacks("layer-views"));
  const ColorTarget targets[] = {{.blend = Blend::add}, {.blend = Blend::alpha}};
  RenderPipelineDesc desc = painting();
  desc.targets = targets;
  EXPECT_THAT(why(device->create_pipeline(desc)), lacks("independent-blend"));
}

TEST_P(LikeWebGl2, CommandsThatNeedMoreNameTheCapability) {
  const Buffer indices = buffer(Words{0, 1, 2}, Usage::index);
  begin(target(), build(painting()));
  draw({});
  encoder().set_index_buffer(indices);
  encoder().draw_indexed({.count = 3, .base_vertex = 1});
  EXPECT_THAT(why_not_submitted(), lacks("base-vertex"));

  const Target depth = target({1, 1}, TextureFormat::depth32float);
  const Buffer readback = must(device->create_buffer({"readback", 256, Usage::readback}));
  ready(depth.texture, Usage::copy_source);
  encoder().copy(TexturePoint{depth.texture}, BufferRows{readback, 0, 256}, {1, 1});
  EXPECT_THAT(why_not_submitted(), lacks("depth-readback"));

  ready(indices, Usage::copy_source);
  encoder().copy(indices, 0, readback, 0, 4);
  EXPECT_THAT(why_not_submitted(), lacks("shared-index-buffers"));
}

INSTANTIATE_TEST_SUITE_P(On, LikeWebGl2,
                         testing::Values(test::GpuChoice{BackendKind::gles, Profile::native},
                                         test::GpuChoice{BackendKind::null, Profile::webgl2}),
                         [](const auto& test) { return test.index == 0 ? "Gles" : "Null"; });

TEST(WebGl2Profile, HasSmallBlocksAndFourTargets) {
  Rig rig(BackendKind::null, Profile::webgl2);
  const Buffer large = must(rig.device->create_buffer({"large", 32 << 10, Usage::uniform}));
  const auto bind = [&](uint64_t size) {
    return error_id(
        rig.device->create_bind_group({"block", rig.uniform_layout, list<BindGroupEntry>({{large, 0, size}})}));
  };
  EXPECT_EQ(bind(16 << 10), "ok");
  EXPECT_EQ(bind((16 << 10) + 16), "binding-too-large");
  const std::vector<ColorTarget> targets(5, {TextureFormat::r8unorm});
  RenderPipelineDesc desc = rig.painting();
  desc.targets = targets;
  EXPECT_EQ(error_id(rig.device->create_pipeline(desc)), "too-many-targets");
}

class Gles : public testing::Test, public Rig {
 protected:
  Gles() : Rig(BackendKind::gles) {}

  std::string with_fragment(const std::string& text, std::string_view entry = "main") {
    const GlslEntry glsl{"main", text};
    const Result<Shader> shader = device->create_shader({.label = "odd", .glsl = {&glsl, 1}});
    if (!shader) return why(shader);
    RenderPipelineDesc desc = painting();
    desc.fragment = {*shader, entry};
    return why(device->wait(must(device->create_pipeline(desc))));
  }
};

TEST_F(Gles, BadShadersAreErrorsThatSayWhy) {
  const std::string start = "#version 300 es\nprecision highp float; out vec4 result;";
  EXPECT_EQ(error_id(device->create_shader({"only SPIR-V"})), "bad-shader");
  EXPECT_THAT(with_fragment("#version 450\n"), HasSubstr("bad-shader"));
  EXPECT_THAT(with_fragment(start + "void main() {}", "absent"), HasSubstr("missing-entry-point"));
  EXPECT_THAT(with_fragment(start + "void main() { result = unheard_of; }"),
              testing::AllOf(HasSubstr("pipeline-failed"), HasSubstr("unheard_of")));
  EXPECT_THAT(with_fragment(start + "uniform limn_block_2_0 { vec4 v; }; void main() { result = v; }"),
              HasSubstr("layout-mismatch"));
  EXPECT_THAT(with_fragment(start + "uniform Unbound { vec4 v; }; void main() { result = v; }"),
              HasSubstr("bad-shader"));
}

TEST_F(Gles, OneGroupCannotShowTwoRangesOfATexture) {
  const Texture chain = target({.label = "chain", .size = {2, 2}, .usage = all_uses, .mips = 2}).texture;
  const BindLayout two = layout(std::vector(2, BindLayoutEntry{BindingType::texture}));
  const auto level = [&](uint32_t mip) { return BindGroupEntry{.view = must(device->create_view({chain, mip, 1}))}; };
  EXPECT_EQ(error_id(device->create_bind_group({"same", two, list({level(1), level(1)})})), "ok");
  EXPECT_EQ(error_id(device->create_bind_group({"both", two, list({level(0), level(1)})})), "binding-mismatch");
}

TEST_F(Gles, AnotherThreadIsRefused) {
  std::thread([&] { EXPECT_EQ(error_id(device->create_buffer({"b", 4, Usage::vertex})), "wrong-thread"); }).join();
}

TEST(GlesDevice, APipelineIsRefusedUntilAPollFindsItBuilt) {
  Jobs jobs(1);
  Rig rig(BackendKind::gles, Profile::native, &jobs);
  const Pipeline pipeline = must(rig.device->create_pipeline(rig.painting()));
  const auto use = [&] {
    rig.begin(rig.target(), pipeline);
    rig.draw({});
    rig.encoder().end_render_pass();
    return rig.submit();
  };
  EXPECT_EQ(use(), "pipeline-not-ready");
  while (!must(rig.device->poll(pipeline))) std::this_thread::yield();
  EXPECT_EQ(use(), "ok");
}

}  // namespace
}  // namespace limn::rhi
