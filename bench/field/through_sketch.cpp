#include <algorithm>

#include "base/srgb.hpp"
#include "contender.hpp"
#include "sketch/sketch.hpp"

namespace limn::bench {
namespace {

constexpr std::string_view source =
#include "field_sketch.inc"
    ;

class ThroughSketch final : public Contender {
 public:
  Result<> prepare(const Field& field, const Setting& setting) {
    files_.set("field.limn", std::string(source));
    files_.set("white.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x81");
    input_.size = {setting.size.x, setting.size.y};
    const rhi::BackendKind backend = setting.backend == Backend::vulkan ? rhi::BackendKind::vulkan
                                     : setting.backend == Backend::gles ? rhi::BackendKind::gles
                                                                        : rhi::BackendKind::null;
    LIMN_LET(device_, rhi::Device::create({.backend = backend, .jobs = &jobs_}));
    const std::vector settings{fmt::format("count={}", field.objects.size()),
                               fmt::format("moving={}", field.work == Work::moving)};
    LIMN_LET(sketch_, sketch::Sketch::create(*device_, files_, jobs_, {.entry = "field.limn", .settings = settings}));
    return {};
  }

  Result<> draw(uint32_t) override {
    LIMN_TRY(sketch_->frame(input_));
    return sketch_->errors().empty() ? Result<>() : Failure(sketch_->errors().front());
  }

  Result<> wait() override { return device_->wait(device_->submitted()); }

  Result<std::vector<uint8_t>> picture(uint32_t frame) override {
    LIMN_TRY(draw(frame));
    LIMN_LET(const std::vector<float> light, sketch_->executor().read_linear_canvas());
    std::vector<uint8_t> bytes(light.size());
    std::ranges::transform(light, bytes.begin(),
                           [](float value) { return std::lround(255 * encode_srgb(std::clamp(value, 0.F, 1.F))); });
    return bytes;
  }

 private:
  MemoryResolver files_;
  Jobs jobs_;
  std::unique_ptr<rhi::Device> device_;
  std::unique_ptr<sketch::Sketch> sketch_;
  sketch::Input input_;
};

}  // namespace

Made make_sketch(const Field& field, const Setting& setting) {
  if (field.work != Work::still && field.work != Work::moving) return nullptr;
  auto contender = std::make_unique<ThroughSketch>();
  LIMN_TRY(contender->prepare(field, setting));
  return contender;
}

}  // namespace limn::bench
