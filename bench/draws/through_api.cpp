#include <glm/gtc/packing.hpp>

#include "contender.hpp"
#include "live/core.hpp"

namespace limn::bench {
namespace {

constexpr const char* source = R"(
@uniform(draw) var color: vec4f;
@uniform(draw) var corner: vec2f;

@vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  let pixel = corner + 1.25 * vec2f(f32(i & 1), f32(i >> 1));
  return vec4f(pixel / vec2f(200, -125) + vec2f(-1, 1), 0, 1);
}
@fragment fn paint() -> @location(0) vec4f { return color; }
)";

class ThroughApi final : public Contender {
 public:
  explicit ThroughApi(Engine engine) : engine_(std::move(engine)) {}

  Result<> prepare() {
    LIMN_LET(picture_, engine_.texture({picture_size.width, picture_size.height, picture_format}));
    LIMN_LET(pipeline_, engine_.pipeline({"place", "paint"}));
    return {};
  }

  Result<> draw(uint32_t number) override {
    Frame frame = engine_.begin_frame(picture_);
    Pass pass = frame.pass();
    pass.use(pipeline_);
    for_each_dot(number, [&](const Dot& dot) { pass.set({{"color", dot.color}, {"corner", dot.corner}}).draw(3); });
    return frame.submit();
  }

  Result<> wait() override {
    rhi::Device& device = *live::Access::state(engine_)->device;
    return device.wait(device.submitted());
  }

  Result<std::vector<float>> read() override {
    LIMN_LET(const std::vector<std::byte> bytes, engine_.read(picture_));
    std::vector<float> values(bytes.size() / 2);
    const auto* halves = reinterpret_cast<const uint16_t*>(bytes.data());
    std::transform(halves, halves + values.size(), values.begin(), glm::unpackHalf1x16);
    return values;
  }

 private:
  Engine engine_;
  Texture picture_;
  Pipeline pipeline_;
};

}  // namespace

Result<std::unique_ptr<Contender>> make_api(rhi::BackendKind backend) {
  const Library library;
  LIMN_TRY(library.define(source));
  LIMN_LET(Engine engine,
           Engine::create(library, {.backend = backend == rhi::BackendKind::null ? Backend::null : Backend::vulkan,
                                    .window_format = picture_format,
                                    .cache_on_disk = false}));
  auto contender = std::make_unique<ThroughApi>(std::move(engine));
  LIMN_TRY(contender->prepare());
  return contender;
}

}  // namespace limn::bench
