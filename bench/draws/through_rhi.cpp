#include <cstring>

#include "contender.hpp"
#include "dot_frag.h"
#include "dot_vert.h"

namespace limn::bench {
namespace {

using namespace rhi;

class ThroughRhi final : public Contender {
 public:
  ThroughRhi(std::unique_ptr<Device> device, bool runs) : device_(std::move(device)), runs_(runs) {}

  Result<> prepare() {
    LIMN_LET(picture_, device_->create_texture(
                           {"picture", picture_size, picture_format, Usage::attachment | Usage::copy_source}));
    LIMN_LET(view_, device_->create_view({picture_}));
    const BindLayoutEntry block = dot_binding(true);
    LIMN_LET(layout_, device_->create_bind_layout({"dot", {&block, 1}}));
    LIMN_LET(const Shader vertex, device_->create_shader({"dot", dot_vert}));
    LIMN_LET(const Shader fragment, device_->create_shader({"dot", dot_frag}));
    const ColorTarget target{picture_format};
    LIMN_LET(pipeline_, device_->create_pipeline(RenderPipelineDesc{.label = "dot",
                                                                    .layouts = {&layout_, 1},
                                                                    .vertex = {vertex},
                                                                    .fragment = {fragment},
                                                                    .targets = {&target, 1}}));
    return device_->wait(pipeline_);
  }

  Result<> draw(uint32_t frame) override {
    LIMN_TRY(device_->begin_frame());
    const uint32_t stride = align_up(sizeof(Dot), device_->uniforms().alignment());
    LIMN_LET(const Slice dots, device_->uniforms().allocate(stride * draw_count));
    LIMN_TRY(bind_arena());
    LIMN_LET(Encoder* const encoder, device_->begin_commands());
    const Transition fresh{.texture = picture_, .after = Usage::attachment};
    encoder->transition({&fresh, 1});
    const ColorAttachment color{.view = view_, .load = Load::clear};
    encoder->begin_render_pass({"dots", {&color, 1}});
    encoder->set_pipeline(pipeline_);
    uint32_t index = 0;
    for_each_dot(frame, [&](const Dot& dot) {
      std::memcpy(dots.data + index * stride, &dot, sizeof dot);
      const uint32_t offset = dots.offset + index * stride;
      if (runs_) {
        run_[index] = {offset, 3};
      } else {
        encoder->set_bind_group(0, group_, {&offset, 1});
        encoder->draw({3});
      }
      ++index;
    });
    if (runs_) encoder->draw_run({.bind_group = group_, .draws = run_});
    encoder->end_render_pass();
    LIMN_TRY(device_->submit());
    return {};
  }

  Result<> wait() override { return device_->wait(device_->submitted()); }

  Result<std::vector<float>> read() override {
    const uint32_t row = padded_row_bytes(picture_format, picture_size.width);
    LIMN_LET(const Buffer readback, device_->create_buffer({"readback", row * picture_size.height, Usage::readback}));
    LIMN_LET(Encoder* const encoder, device_->begin_commands());
    const Transition readable{.texture = picture_, .before = Usage::attachment, .after = Usage::copy_source};
    encoder->transition({&readable, 1});
    encoder->copy(TexturePoint{picture_}, BufferRows{readback, 0, row}, picture_size);
    LIMN_TRY(device_->submit());
    LIMN_TRY(device_->map(readback));
    LIMN_TRY(wait());
    LIMN_LET(const auto bytes, device_->mapped(readback));
    return unpack_picture(bytes.data());
  }

 private:
  Result<> bind_arena() {
    const Ring& arena = device_->uniforms();
    if (std::exchange(generation_, arena.generation()) == arena.generation()) return {};
    device_->destroy(group_);
    const BindGroupEntry block{.buffer = arena.buffer(), .size = sizeof(Dot)};
    LIMN_LET(group_, device_->create_bind_group({"dot", layout_, {&block, 1}}));
    return {};
  }

  std::unique_ptr<Device> device_;
  bool runs_;
  Texture picture_;
  View view_;
  BindLayout layout_;
  Pipeline pipeline_;
  BindGroup group_;
  uint32_t generation_ = 0;
  std::vector<RunDraw> run_{draw_count};
};

}  // namespace

Result<std::unique_ptr<Contender>> make_rhi(BackendKind backend, bool runs) {
  LIMN_LET(auto device, Device::create({.backend = backend}));
  auto contender = std::make_unique<ThroughRhi>(std::move(device), runs);
  LIMN_TRY(contender->prepare());
  return contender;
}

}  // namespace limn::bench
