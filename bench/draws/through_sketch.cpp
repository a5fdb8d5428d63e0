#include "contender.hpp"
#include "sketch/sketch.hpp"

namespace limn::bench {
namespace {

constexpr std::string_view source = R"(
fn frame() {
  let phase = f32(env.frame % 8) / 8;
  canvas.clear(vec4f(0));
  for (y in 0..250) {
    for (x in 0..400) {
      let corner = vec2f(f32(x), f32(y));
      let color = vec4f(corner / 512, phase, 1);
      draw (vertices: 3, blend: .replace) {
        vertex (v) {
          let pixel = corner + 1.25 * vec2f(f32(v.index & 1), f32(v.index >> 1));
          return vec4f(pixel / vec2f(200, -125) + vec2f(-1, 1), 0, 1);
        }
        fragment (f) { return color; }
      }
    }
  }
}
)";

class ThroughSketch final : public Contender {
 public:
  Result<> prepare(rhi::BackendKind backend) {
    files_.set("dots.limn", std::string(source));
    LIMN_LET(device_, rhi::Device::create({.backend = backend}));
    LIMN_LET(sketch_, sketch::Sketch::create(*device_, files_, jobs_, {.entry = "dots.limn"}));
    return {};
  }

  Result<> draw(uint32_t) override {
    LIMN_TRY(sketch_->frame(input_));
    return sketch_->errors().empty() ? Result<>() : Failure(sketch_->errors().front());
  }
  Result<> wait() override { return device_->wait(device_->submitted()); }
  Result<std::vector<float>> read() override { return sketch_->executor().read_linear_canvas(); }

 private:
  MemoryResolver files_;
  Jobs jobs_{0};
  std::unique_ptr<rhi::Device> device_;
  std::unique_ptr<sketch::Sketch> sketch_;
  sketch::Input input_{.size = picture_size};
};

}  // namespace

Result<std::unique_ptr<Contender>> make_sketch(rhi::BackendKind backend) {
  auto contender = std::make_unique<ThroughSketch>();
  LIMN_TRY(contender->prepare(backend));
  return contender;
}

}  // namespace limn::bench
