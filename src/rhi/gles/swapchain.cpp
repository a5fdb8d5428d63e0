#include "rhi/gles/swapchain.hpp"

#include "rhi/gles/pipelines.hpp"

namespace limn::rhi::gles {
namespace {

constexpr const char* cover_window = R"(#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
)";

constexpr const char* encode_again = R"(#version 300 es
precision highp float;
uniform highp sampler2D frame;
out vec4 color;
void main() {
  vec3 light = texelFetch(frame, ivec2(gl_FragCoord.x, float(textureSize(frame, 0).y) - gl_FragCoord.y), 0).rgb;
  color = vec4(mix(1.055 * pow(light, vec3(1. / 2.4)) - .055, light * 12.92, lessThan(light, vec3(.0031308))), 1);
}
)";

class GlSwapchain final : public Swapchain {
 public:
  GlSwapchain(const Context& context, Framebuffers& framebuffers, bool srgb)
      : context_(context), framebuffers_(framebuffers) {
    if (srgb) encoder_.emplace(context, cover_window, encode_again);
  }

  TextureFormat format() const override {
    return encoder_ ? TextureFormat::rgba8unorm_srgb : TextureFormat::rgba8unorm;
  }

  Result<std::optional<SwapchainImage>> acquire(Extent size) override {
    if (size != image_.size) {
      LIMN_LET(const auto texture, make_texture(context_, framebuffers_, {"surface", size, format()}));
      image_ = {texture, std::make_shared<GlView>(*texture), size};
    }
    return image_;
  }

  Result<> present() override {
    LIMN_TRY(context_.enter());
    const Functions& gl = context_.gl;
    const auto [width, height, layers] = image_.size;
    const auto& view = static_cast<const GlView&>(*image_.view);
    framebuffers_.bind(GL_READ_FRAMEBUFFER, view.image());
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    if (encoder_) {
      for (const GLenum feature : {GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST}) gl.Disable(feature);
      gl.Viewport(0, 0, width, height);
      gl.UseProgram(encoder_->name);
      gl.ActiveTexture(GL_TEXTURE0);
      gl.BindTexture(GL_TEXTURE_2D, view.texture.name);
      gl.BindSampler(0, 0);
      gl.DrawArraysInstanced(GL_TRIANGLES, 0, 3, 1);
    } else {
      gl.BlitFramebuffer(0, 0, width, height, 0, height, width, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
    context_.native->swap();
    return context_.check("present");
  }

 private:
  const Context& context_;
  Framebuffers& framebuffers_;
  std::optional<Program> encoder_;  ///< For an sRGB texture, which a blit would leave decoded.
  SwapchainImage image_;
};

}  // namespace

std::unique_ptr<Swapchain> make_swapchain(const Context& context, Framebuffers& framebuffers, bool srgb) {
  return std::make_unique<GlSwapchain>(context, framebuffers, srgb);
}

}  // namespace limn::rhi::gles
