#include <complex>

#include "live/rig.hpp"

namespace limn::test {
namespace {

/// The program `p`, which draws points that show the expression.
std::string showing(const std::string& inputs, const std::string& expression) {
  return R"(
    struct Shown { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) value: vec4f }
    @vertex fn point(@builtin(vertex_index) v: u32, @builtin(instance_index) n: u32, )" +
         inputs + R"() -> Shown {
      return Shown(vec4f(f32(v + n) - 0.5, 0, 0, 1), )" +
         expression + R"();
    }
    @fragment fn show(shown: Shown) -> @location(0) vec4f { return shown.value; }
    program p { vertex: point, fragment: show })";
}

PipelineOptions points(Step step = Step::vertex, std::vector<VertexLayout> buffers = {}) {
  return {
      .colors = to_floats.colors, .topology = Topology::point_list, .vertex_buffers = std::move(buffers), .step = step};
}

/// What the second of two vertices shows.
template <class Vertex>
Floats second(const Rig& rig, const Vertex& vertex) {
  const Pipeline pipeline = rig.pipeline("p", points());
  const Buffer buffer = must(rig.engine.vertices(pipeline.vertex_layout(), std::array{Vertex{}, vertex}));
  return rig.floats([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(2); }, 2)[1];
}

TEST(GpuVertices, FloatsAndIntegersInterleaveByAscendingLocation) {
  const Rig rig(showing(
      "@location(5) e: u32, @location(0) a: f32, @location(4) d: vec2i, @location(2) b: vec3f, @location(3) c: vec4u",
      "vec4f(a + b.z, f32(c.w), f32(d.y), f32(e))"));
  const VertexLayout layout = must(rig.library.program("p")).vertex_layout();
  using enum VertexFormat;
  EXPECT_EQ(layout, (VertexLayout{44,
                                  {{0, float32, 0, "f32", "a"},
                                   {2, float32x3, 4, "vec3f", "b"},
                                   {3, uint32x4, 16, "vec4u", "c"},
                                   {4, sint32x2, 32, "vec2i", "d"},
                                   {5, uint32, 40, "u32", "e"}}}));
  struct Vertex {
    float a;
    std::array<float, 3> b;
    std::array<uint32_t, 4> c;
    std::array<int32_t, 2> d;
    uint32_t e;
  };
  EXPECT_EQ(second(rig, Vertex{0.5, {1, 2, 3}, {4, 5, 6, 7}, {8, -9}, 10}), (Floats{3.5, 7, -9, 10}));
}

TEST(GpuVertices, AComplexIsTwoFloatsAndAPairHasItsHighPartsFirst) {
  const Rig rig(showing("@location(0) z: complex, @location(1) three: pair3, @location(3) one: pair",
                        "vec4f(z.im, three.high.z, three.low.y, one.low)"));
  struct Vertex {
    std::complex<float> z;
    std::array<float, 6> three;
    Pair<> one;
  };
  EXPECT_EQ(must(rig.library.program("p")).vertex_layout().stride, sizeof(Vertex));
  EXPECT_EQ(second(rig, Vertex{{1, 2}, {3, 4, 5, 6, 7, 8}, 1 + 0x1p-40}), (Floats{2, 5, 7, 0x1p-40F}));
  EXPECT_EQ(std::bit_cast<Floats>(Pair<2>(1 + 0x1p-40, 2 + 0x1p-41)), (Floats{1, 2, 0x1p-40F, 0x1p-41F}));
}

TEST(GpuVertices, DoublesAreFetchedAsWords) {
  const Rig rig(
      showing("@location(0) a: f64, @location(1) b: vec3<f64>", "vec4f(f32(a - 1), vec3f(b - vec3<f64>(1)))"));
  using enum VertexFormat;
  EXPECT_EQ(
      must(rig.library.program("p")).vertex_layout(),
      (VertexLayout{
          32,
          {{0, uint32x2, 0, "f64", "a"}, {1, uint32x4, 8, "vec3<f64>", "b"}, {2, uint32x2, 24, "vec3<f64>", "b"}}}));
  if (!rig.engine.supports(ShaderFeature::f64)) {
    EXPECT_THAT(rig.engine.pipeline("p", points()).error().message, HasSubstr("f64"));
    return;
  }
  EXPECT_EQ(second(rig, std::array{1 + 0x1p-50, 1 + 0x1p-49, 1 + 0x1p-48, 1 + 0x1p-47}),
            (Floats{0x1p-50F, 0x1p-49F, 0x1p-48F, 0x1p-47F}));
}

TEST(GpuVertices, TheDerivedBufferCanAdvanceByInstance) {
  const Rig rig(showing("@location(0) a: f32", "vec4f(a)"));
  const Pipeline pipeline = rig.pipeline("p", points(Step::instance));
  const Buffer buffer = must(rig.engine.vertices(pipeline.vertex_layout(), std::array{3.0F, 4.0F}));
  EXPECT_THAT(rig.floats([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(1, 2); }, 2),
              ElementsAre(Floats{3, 3, 3, 3}, Floats{4, 4, 4, 4}));
}

TEST(GpuVertices, ExplicitBuffersReplaceTheDerivedOne) {
  Rig rig(showing("@location(0) a: f32, @location(1) b: vec4f", "vec4f(a, b.yzw)"));
  const Pipeline pipeline = rig.pipeline("p", points(Step::vertex, {{4, {{1, VertexFormat::unorm8x4}}, Step::instance},
                                                                    {8, {{0, VertexFormat::float32, 4}}}}));
  const Buffer colors = must(rig.engine.vertices(std::array{green}));
  const Buffer numbers = must(rig.engine.vertices(std::array{0.0F, 5.0F, 0.0F, 6.0F}));
  const auto draw = [&](Pass& pass) { pass.use(pipeline).vertices(colors).vertices(numbers, 1).draw(2); };
  EXPECT_THAT(rig.floats(draw, 2), ElementsAre(Floats{5, 1, 0, 1}, Floats{6, 1, 0, 1}));
  must(numbers.write(std::array{7.0F}, 12));

  rig.define(showing("@location(0) a: i32", "vec4f(f32(a))"));
  EXPECT_EQ(rig.floats(draw, 2)[1], (Floats{7, 1, 0, 1}));
  EXPECT_EQ(pipeline.error().value().id, "vertex-mismatch");
}

TEST(GpuVertices, ARebuildDerivesTheLayoutAgainAndRefusesOldData) {
  Rig rig(showing("@location(0) a: vec2f", "a.xyxy"));
  const Pipeline pipeline = rig.pipeline("p", points());
  const Buffer old = must(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 12>{1, 2}));
  const Texture target = must(rig.engine.texture({2, 1, TextureFormat::rgba32float}));
  const auto draw = [&](const Buffer& buffer) {
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(2); }, {.colors = {target}}));
  };
  rig.define(showing("@location(0) renamed: vec2f", "renamed.yxyx"));
  EXPECT_EQ(draw(old), "ok");
  rig.define(showing("@location(0) a: pair", "vec4f(a.high)"));
  EXPECT_EQ(draw(old), "stale-vertex-data");
  rig.define(showing("@location(0) a: vec3f", "a.xyzz"));
  EXPECT_EQ(draw(old), "stale-vertex-data");
  EXPECT_EQ(pipeline.vertex_layout().stride, 12);
  EXPECT_EQ(second(rig, std::array{1.0F, 2.0F, 3.0F}), (Floats{1, 2, 3, 3}));
  EXPECT_EQ(draw(must(rig.engine.vertices(std::array<float, 6>{}))), "vertex-mismatch");
}

TEST(Vertices, DataThatCannotBeRightIsRefused) {
  const Rig rig(showing("@location(0) a: vec3f", "a.xyzz"), On::null);
  const Pipeline pipeline = rig.pipeline("p");
  EXPECT_EQ(error_id(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 4>{})), "vertex-mismatch");
  EXPECT_EQ(error_id(rig.engine.vertices(pipeline.vertex_layout(), std::array<Floats, 3>{})), "vertex-mismatch");
  EXPECT_EQ(error_id(rig.engine.vertices(std::vector<float>())), "empty-resource");
  EXPECT_EQ(error_id(rig.engine.indices(std::array<uint8_t, 4>{})), "wrong-type");
  const Buffer buffer = must(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 9>{}));
  const auto error = [&](const Rig::Record& record) { return error_id(rig.frame(record)); };
  EXPECT_EQ(error([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(3); }), "ok");
  EXPECT_EQ(error([&](Pass& pass) { pass.use(pipeline).vertices(buffer).draw(4); }), "out-of-range");
  EXPECT_EQ(error([&](Pass& pass) { pass.use(pipeline).vertices(buffer, 1); }), "out-of-range");
  EXPECT_EQ(error([&](Pass& pass) { pass.use(pipeline).vertices(buffer).use(pipeline).draw(3); }),
            "missing-vertex-buffer");
  EXPECT_EQ(error([&](Pass& pass) { pass.use(pipeline).indices(buffer); }), "wrong-type");
}

TEST(Vertices, InputsOfOneTypeThatTradePlacesRefuseOldData) {
  const Rig rig(showing("@location(0) at: vec2f, @location(1) uv: vec2f", "vec4f(at, uv)"), On::null);
  const Pipeline pipeline = rig.pipeline("p");
  const Buffer old = must(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 12>{}));
  const auto draw_after = [&](const std::string& inputs, const std::string& expression) {
    rig.define(showing(inputs, expression));
    return error_id(rig.frame([&](Pass& pass) { pass.use(pipeline).vertices(old).draw(3); }));
  };
  EXPECT_EQ(draw_after("@location(1) at: vec2f, @location(0) uv: vec2f", "vec4f(at, uv)"), "stale-vertex-data");
  EXPECT_EQ(draw_after("@location(1) at: vec2f, @location(0) st: vec2f", "vec4f(at, st)"), "stale-vertex-data");
  EXPECT_EQ(draw_after("@location(0) at: vec2f, @location(1) st: vec2f", "vec4f(at, st)"), "ok");
}

TEST(Vertices, PlainNumbersMustBeOfTheInputsKind) {
  const auto error = [](const std::string& type, Bytes data) {
    const Rig rig(showing("@location(0) a: " + type, "vec4f(0)"), On::null);
    return error_id(rig.engine.vertices(must(rig.library.program("p")).vertex_layout(), data));
  };
  EXPECT_EQ(error("vec2f", std::array{1.0, 2.0}), "vertex-mismatch");
  EXPECT_EQ(error("vec2f", std::array{1, 2}), "vertex-mismatch");
  EXPECT_EQ(error("pair", std::array<std::array<double, 2>, 2>{}), "vertex-mismatch");
  EXPECT_EQ(error("vec2u", std::array{1.0, 2.0}), "vertex-mismatch");
  EXPECT_EQ(error("f64", std::array{1.0F, 2.0F}), "vertex-mismatch");
  EXPECT_EQ(error("vec2i", std::array{1, 2}), "ok");
  EXPECT_EQ(error("vec2f", std::array<uint8_t, 8>{}), "ok");
}

TEST(Vertices, ThePaddingOfAnIndexBufferIsNotDrawn) {
  const Rig rig("@uniform(draw) var k: f32;" + showing("@location(0) a: f32", "vec4f(a * k)"), On::null);
  const Pipeline pipeline = rig.pipeline("p");
  const Buffer corners = must(rig.engine.vertices(pipeline.vertex_layout(), std::array<float, 3>{}));
  const Buffer five = must(rig.engine.indices(std::array<uint16_t, 5>{0, 0, 0, 1, 2}));
  const auto error = [&](const Draw& first, const Draw& next) {
    return error_id(rig.frame([&](Pass& pass) {
      pass.use(pipeline).vertices(corners).indices(five).set({{"k", 1.0F}}).draw(first).set({{"k", 2.0F}}).draw(next);
    }));
  };
  EXPECT_EQ(error({5}, {.count = 3, .first = 2}), "ok");
  EXPECT_EQ(error({6}, {3}), "out-of-range");
  EXPECT_EQ(error({3}, {6}), "out-of-range");
  EXPECT_EQ(error({3}, {.count = 3, .first = 3}), "out-of-range");
}

}  // namespace
}  // namespace limn::test
