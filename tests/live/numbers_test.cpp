#include <cmath>
#include <random>

#include "live/rig.hpp"

namespace limn::test {
namespace {

constexpr uint32_t cases = 2000;

double value_of(const Pair<>& pair) { return double{pair.high[0]} + pair.low[0]; }

struct Operation {
  std::string expression;
  double (*exact)(double, double);
};

TEST(GpuNumbers, APairKeeps44Bits) {
  std::mt19937_64 random(1);
  const auto operand = [&] {
    return std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), std::uniform_int_distribution(-12, 12)(random));
  };
  std::vector<std::array<Pair<>, 2>> operands;
  for (uint32_t i = 0; i < cases; ++i) {
    const double a = operand();
    // Some differences and sums cancel nearly all of their bits.
    const double b = i % 8 < 2 ? a * (1 + std::ldexp(operand(), -32)) : operand();
    operands.push_back({a, i % 2 == 0 ? b : -b});
  }

  const Rig rig(cover);
  const Texture texture = must(rig.engine.texture({cases, 1, TextureFormat::rgba32float}, operands));
  for (const auto& [expression, exact] :
       std::vector<Operation>{{"a + b", [](double a, double b) { return a + b; }},
                              {"a - b", [](double a, double b) { return a - b; }},
                              {"a * b", [](double a, double b) { return a * b; }},
                              {"a / b", [](double a, double b) { return a / b; }},
                              {"sqrt(a)", [](double a, double) { return std::sqrt(a); }}}) {
    rig.define(R"(
      @uniform(frame) var operands: texture_2d<f32>;
      @fragment fn work(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let given = textureLoad(operands, vec2i(at.xy), 0);
        var a: pair;
        var b: pair;
        a.high = given.x; a.low = given.y; b.high = given.z; b.low = given.w;
        let result = )" +
               expression + R"(;
        return vec4f(result.high, result.low, 0, 0);
      })");
    const Pipeline pipeline = rig.pipeline({"cover", "work"}, to_floats);
    const std::vector<Floats> results =
        rig.floats([&](Pass& pass) { pass.use(pipeline).set({{"operands", texture}}).draw(3); }, cases);
    double worst = 0;
    for (uint32_t i = 0; i < cases; ++i) {
      const double wanted = exact(value_of(operands[i][0]), value_of(operands[i][1]));
      const double error = std::abs(double{results[i][0]} + results[i][1] - wanted);
      worst = std::isnan(error) ? 1 : std::max(worst, error == 0 ? 0 : error / std::abs(wanted));
    }
    std::printf("%s: %s keeps %.1f bits\n", rig.engine.device_name().c_str(), expression.c_str(), -std::log2(worst));
    EXPECT_LE(worst, 0x1p-44) << expression;
  }
}

TEST(GpuNumbers, DoubleUniformsKeepAllTheirBits) {
  const Rig rig(cover + R"(
    @uniform(frame) var before: f32;
    @uniform(frame) var scale: f64;
    @uniform(frame) var centre: vec2<f64>;
    @uniform(draw) var step: f64 = 1 + 0x1p-45;
    @fragment fn show() -> @location(0) vec4f { return vec4f(before + f32(step - 1), f32(scale - 1), vec2f(centre - vec2<f64>(1))); })");
  const Result<Pipeline> pipeline = rig.engine.pipeline({"cover", "show"}, to_floats);
  if (!rig.engine.supports(ShaderFeature::f64)) {
    EXPECT_THAT(pipeline.error().message, HasSubstr("f64"));
    return;
  }
  const auto draw = [&](Pass& pass) {
    pass.use(must(pipeline)).set({{"scale", 1 + 0x1p-52}, {"centre", std::array{1 + 0x1p-51, 1 + 0x1p-50}}}).draw(3);
  };
  EXPECT_EQ(rig.floats(draw)[0], (Floats{0x1p-45F, 0x1p-52F, 0x1p-51F, 0x1p-50F}));
}

}  // namespace
}  // namespace limn::test
