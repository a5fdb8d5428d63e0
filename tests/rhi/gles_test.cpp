#include <gmock/gmock.h>

#include <random>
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

/// Random passes over a few objects, so that state is often set to what it was, and often not.
class Scribbler : Rig {
 public:
  explicit Scribbler(BackendKind backend) : Rig(backend) {
    for (Target& source : sources_) {
      source =
          target({.label = "source", .size = {2, 2}, .format = TextureFormat::r8unorm, .usage = all_uses, .mips = 2});
      ready(source.texture, Usage::copy_target);
      for (const uint32_t mip : {0, 1}) {
        std::vector<uint8_t> pixels(4 >> 2 * mip);
        for (uint8_t& pixel : pixels) pixel = static_cast<uint8_t>(below(40));
        encoder().write_texture({source.texture, mip}, {2U >> mip, 2U >> mip}, std::as_bytes(std::span(pixels)));
        const View level = must(device->create_view({source.texture, mip, 1}));
        for (const Wrap wrap : {Wrap::clamp, Wrap::repeat})
          groups_.push_back(must(sampling(level, {Filter::nearest, wrap})));
      }
      ready(source.texture, Usage::sampled);
    }
    for (Pipeline& pipeline : pipelines_) {
      const ColorTarget format{TextureFormat::rgba8unorm, below(2) == 0 ? Blend::add : Blend::replace};
      RenderPipelineDesc desc = samples(pipeline) ? sampling() : painting();
      desc.targets = {&format, 1};
      desc.cull = static_cast<Cull>(below(4) % 3);
      desc.depth = {true, below(2) == 0, below(2) == 0 ? Compare::always : Compare::greater};
      pipeline = build(desc);
    }
  }

  std::vector<uint8_t> scribble() {
    for (int pass = 0; pass < 3; ++pass) {
      ready(picture_.texture, Usage::attachment);
      ready(depth_.texture, Usage::attachment);
      const Load load = pass == 0 || below(3) == 0 ? Load::clear : Load::load;
      encoder().begin_render_pass(
          {"scribble", list<ColorAttachment>({{.view = picture_.view, .load = load}}), {depth_.view, load}});
      for (int step = 0; step < 12; ++step) change_and_draw(step == 0);
      encoder().end_render_pass();
    }
    return read(picture_.texture);
  }

 private:
  uint32_t below(uint32_t count) { return random_() % count; }
  bool samples(const Pipeline& pipeline) const { return (&pipeline - pipelines_.data()) % 2 == 0; }

  void change_and_draw(bool all) {
    const bool other_pipeline = all || below(2) == 0;
    if (other_pipeline) encoder().set_pipeline(*(current_ = &pipelines_[below(pipelines_.size())]));
    if (samples(*current_) && (other_pipeline || below(2) == 0))
      encoder().set_bind_group(1, groups_[below(groups_.size())]);
    if (all || below(3) == 0) encoder().set_vertex_buffer(0, triangles, 24 * below(2));
    if (below(3) == 0) encoder().set_scissor({below(4), below(4), 2 + below(3), 2 + below(3)});
    if (below(6) == 0) encoder().set_viewport({4 * below(2), 0, 4, 8});
    const auto odd = [&] { return (static_cast<float>(below(8)) * 2 + 1) / 8; };
    draw({{odd(), odd(), static_cast<float>(below(9)) / 255}, {0, 0, odd() / 2}});
  }

  std::mt19937 random_{1};
  Target picture_ = target({8, 8});
  Target depth_ = target({8, 8}, TextureFormat::depth32float);
  std::array<Target, 2> sources_;
  std::vector<BindGroup> groups_;
  std::array<Pipeline, 10> pipelines_;
  const Pipeline* current_ = nullptr;
};

TEST(GlesDevice, DrawsWhatVulkanDrawsHoweverStateChanges) {
  Scribbler gles(BackendKind::gles);
  Scribbler vulkan(BackendKind::vulkan);
  // A sum of several colours may round either way.
  const auto alike = [](int a, int b) { return std::abs(a - b) <= 2; };
  for (int round = 0; round < 100; ++round)
    ASSERT_TRUE(std::ranges::equal(gles.scribble(), vulkan.scribble(), alike)) << round;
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
