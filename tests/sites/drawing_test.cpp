#include <gtest/gtest.h>

#include "sites/test_sketch.hpp"

namespace limn::test {
namespace {

constexpr Rgba black{0, 0, 0, 1};
constexpr Rgba red{1, 0, 0, 1};
constexpr Rgba green{0, 1, 0, 1};

/// `cover` gives a triangle over the whole target, and `half` one over what lies below its diagonal.
const std::string corners = R"(
  const red = vec4f(1, 0, 0, 1);
  const green = vec4f(0, 1, 0, 1);
  fn cover(i: i32, z = 0.5) -> vec4f { return vec4f(f32(i % 2) * 4 - 1, f32(i / 2) * 4 - 1, z, 1); }
  fn half(i: i32, z = 0.5) -> vec4f { return vec4f(f32(i % 2) * 2 - 1, f32(i / 2) * 2 - 1, z, 1); }
)";

/// A draw over the whole target at depth `z`.
std::string layer(const std::string& options, const std::string& z, const std::string& color) {
  return "draw (vertices: 3, " + options + ") { vertex (v) { return cover(i32(v.index), " + z +
         "); } fragment (f) { return " + color + "; } }\n";
}

Rgba first_pixel_after(const std::string& body) {
  TestSketch sketch(corners + "fn frame() {" + body + "}");
  sketch.frame();
  return sketch.pixel(0, 0);
}

/// The id of the error that the body meets in the runtime, before an encoder opens, and at a place of its own.
std::string refusal_of(const std::string& body, std::string_view hint = "") {
  TestSketch sketch(corners + "var none: Texture; var no_mesh: Mesh;\nfn frame() {" + body + "}", on_null);
  const Result<> result = sketch.try_frame();
  if (result) return "ok";
  EXPECT_EQ(sketch.probe.encoded.render_passes, 0);
  EXPECT_EQ(result.error().place.file, "main.limn");
  EXPECT_GE(result.error().place.line, 7);
  EXPECT_NE(result.error().message.find(hint), std::string::npos) << result.error().message;
  return error_id(result);
}

TEST(Targets, TheCanvasStartsOpaqueBlackAndPersists) {
  TestSketch sketch("fn frame() { if (env.frame == 1) { shade (p) { return vec3f(p.uv, 1); } } }");
  sketch.frame();
  EXPECT_EQ(sketch.pixel(1, 2), black);
  sketch.frame();
  sketch.frame();
  EXPECT_EQ(sketch.pixel(1, 2), (Rgba{0.375, 0.625, 1, 1}));
}

TEST(Blending, TheCanvasBlendsAndATextureIsReplacedUnlessTold) {
  EXPECT_EQ(first_pixel_after("canvas.clear(green); shade (p) { return vec4f(1, 0, 0, 0.25); }"),
            (Rgba{0.25, 0.75, 0, 1}));
  TestSketch sketch(R"(
    var t = texture(1, 1);
    fn show() { gpu.sync(); print(t[vec2i(0)]); t.clear(vec4f(0.5)); }
    fn frame() {
      t.clear(vec4f(0.5));
      shade (p in t) { return vec4f(1, 0, 0, 0.5); } show();
      shade (p in t, blend: .alpha) { return vec4f(1, 0, 0, 0.5); } show();
      shade (p in t, blend: .premultiplied) { return vec4f(1, 0, 0, 0.5); } show();
      shade (p in t, blend: .add) { return vec4f(1, 0, 0, 0.5); } show();
      shade (p in t, blend: .multiply) { return vec4f(1, 0, 0, 0.5); } show();
      shade (p, blend: .replace) { return vec4f(1, 0, 0, 0.5); }
    })");
  EXPECT_EQ(sketch.frame(), (Lines{"(1, 0, 0, 0.5)", "(0.75, 0.25, 0.25, 0.75)", "(1.25, 0.25, 0.25, 0.75)",
                                   "(1.5, 0.5, 0.5, 1)", "(0.5, 0, 0, 0.25)"}));
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{1, 0, 0, 0.5}));
}

TEST(Blending, OneSiteTakesTheDefaultOfEachTarget) {
  TestSketch sketch(R"(
    var t = texture(4, 4);
    fn tint(into: Texture) { shade (p in into) { return vec4f(1, 0, 0, 0.5); } }
    fn frame() { tint(t); tint(canvas); gpu.sync(); print(t[vec2i(0)], canvas[vec2i(0)]); })");
  EXPECT_EQ(sketch.frame(), Lines{"(1, 0, 0, 0.5) (0.5, 0, 0, 1)"});
}

TEST(Order, SitesRunInProgramOrderInOneEncoder) {
  TestSketch sketch(R"(var t = texture(4, 4); var unread = texture(4, 4);
    fn frame() {
      shade (p in t) { return vec4f(1); }
      shade (p) { return t[p.xy]; }
      shade (p in unread) { return vec4f(2); }
      shade (p in t) { return vec4f(3); }
    })",
                    on_null);
  const uint64_t encoders = sketch.probe.encoded.encoders;
  sketch.probe.logging = true;
  sketch.frame();
  Lines lines;
  for (const std::string& line : sketch.probe.log) {
    if (line.starts_with("pass ")) lines.push_back(line.substr(line.rfind(':') + 1));
  }
  EXPECT_EQ(lines, (Lines{"3", "4", "5", "6"}));
  EXPECT_EQ(sketch.probe.encoded.encoders, encoders + 1);
}

TEST(Order, AClearAndTheDrawsAfterItShareOnePass) {
  TestSketch sketch(corners + "fn frame() { canvas.clear(red); shade (p) { return vec4f(0, 1, 0, 0.5); }" +
                    "for (i in 0..100) {" +
                    layer("depth: .reversed, blend: .add", "f32(i + 1) / 128", "vec4f(0, 0, 0.25, 0)") + "}}");
  sketch.frame();
  EXPECT_EQ(sketch.executor->counts().passes, 1);
  EXPECT_EQ(sketch.executor->counts().draws, 101);
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{0.5, 0.5, 25, 1}));
}

TEST(Order, ARunOfDrawsNoticesEachChangeOfResource) {
  TestSketch sketch(R"(
    var a = texture(1, 1); var b = texture(1, 1); var sum = texture(1, 1, format: .rgba16float);
    fn add(t: Texture) { shade (p in sum, blend: .add) { return t[p.xy]; } }
    fn frame() {
      a.clear(vec4f(1, 0, 0, 0)); b.clear(vec4f(0, 1, 0, 0));
      add(a); add(a); add(b);
      b.clear(vec4f(0, 0, 1, 0)); add(b);
      b[vec2i(0)] = vec4f(0, 0, 0, 1); add(b);
      gpu.sync(); print(sum[vec2i(0)]);
    })");
  EXPECT_EQ(sketch.frame(), Lines{"(2, 1, 1, 1)"});
}

TEST(Order, SitesThatTakeTurnsKeepTheirOrderAndTheirResources) {
  TestSketch sketch(R"(var a = texture(1, 1); var b = texture(1, 1); var sum = texture(1, 1);
    fn frame() {
      a.clear(vec4f(1)); b.clear(vec4f(0));
      for (i in 0..8) {
        var digit = a;
        if (i % 3 == 1) { digit = b; }
        shade (p in sum, blend: .multiply) { return vec4f(2); }
        draw (vertices: i == 5 ? 0 : 3, into: sum, blend: .add) {
          vertex (v) { return vec4f(v.index == 1 ? 3.0 : -1.0, v.index == 2 ? 3.0 : -1.0, 0, 1); }
          fragment (f) { return digit[f.xy]; }
        }
      }
      gpu.sync(); print(sum[vec2i(0)].x);
    })");
  EXPECT_EQ(sketch.frame(), Lines{std::to_string(0b10110010)});
}

TEST(Order, ATextureThatTakesOverAFreedReferenceIsNotMistakenForIt) {
  TestSketch sketch(R"(var sum = texture(1, 1, format: .rgba16float);
    fn frame() {
      for (i in 0..500) {
        let t = texture(1, 1);
        if (i % 7 == 0) { t.clear(vec4f(1)); }
        shade (p in sum, blend: .add) { return t[p.xy]; }
      }
      gpu.sync(); print(sum[vec2i(0)].x);
    })");
  EXPECT_EQ(sketch.frame(), Lines{"72"});
}

TEST(Order, DrawsKeepTheirOwnUniformsWhenTheArenaIsReplacedUnderThem) {
  TestSketch sketch(R"(
    var t = texture(256, 64, format: .r32float);
    var bulk: array<vec4f, 8>;
    fn frame() {
      for (i in 0..16384) {
        let at = (vec2f(f32(i % 256), f32(i / 256)) + 0.5) / vec2f(128, -32) + vec2f(-1, 1);
        draw (vertices: 1, topology: .point_list, into: t) {
          vertex (v) { return vec4f(at, 0, 1); }
          fragment (f) { return f32(i + env.frame) + bulk[f.xy.x % 8]; }
        }
      }
      gpu.sync();
      var wrong = 0;
      for (i in 0..16384) { if (t[vec2i(i % 256, i / 256)].x != f32(i + env.frame)) { wrong++; } }
      print(wrong);
    })");
  const uint32_t generation = sketch.device->uniforms().generation();
  for (int i = 0; i < 3; ++i) EXPECT_EQ(sketch.frame(), Lines{"0"});
  EXPECT_GT(sketch.device->uniforms().generation(), generation + 1);
}

TEST(Captures, ArriveExactly) {
  TestSketch sketch(R"(
    struct Inner { on: bool, at: vec3f, count: u32 }
    struct Outer { tag: i32, inner: Inner, pair: array<vec2f, 2> }
    var declared = 0.1;
    var t = texture(8, 1, format: .rgba32float);
    fn frame() {
      let m = mat3x3f(1, 2, 3, 4, 5, 6, 7, 8, 9);
      let flag = env.frame == 1;
      var five = array<f32, 5>(10, 11, 12, 13, 14);
      let outer = Outer(-7, Inner(true, vec3f(0.3, 1e-20, 3e30), 16777215), array(vec2f(20, 21), vec2f(22, 23)));
      shade (p in t) {
        switch (p.xy.x) {
          case 0, 1, 2: { return vec4f(m[p.xy.x], five[p.xy.x]); }
          case 3: { return vec4f(five[3], five[4], f32(flag), declared); }
          case 4: { return vec4f(outer.inner.at, f32(outer.inner.count)); }
          case 5: { return vec4f(outer.pair[0], outer.pair[1]); }
          default: { return vec4f(f32(outer.tag), f32(outer.inner.on), env.time, 0); }
        }
      }
      gpu.sync();
      for (x in 0..7) { print(t[vec2i(x, 0)]); }
      print(vec4f(outer.inner.at, 16777215));
    })");
  sketch.frame();
  const Lines lines = sketch.frame();
  EXPECT_EQ(lines, (Lines{"(1, 2, 3, 10)", "(4, 5, 6, 11)", "(7, 8, 9, 12)", "(13, 14, 1, 0.1)", lines.back(),
                          "(20, 21, 22, 23)", "(-7, 1, 0.25, 0)", lines.back()}));
}

TEST(Captures, ASiteBindsOneBlockAndOneGroupOfResources) {
  TestSketch sketch(R"(var a = texture(4, 4); var b = texture(4, 4); var gain = 2.0;
    fn frame() { for (i in 0..10) { shade (p) { return (a.sample(p.uv) + b[p.xy]) * gain * env.time + f32(i); } } })",
                    on_null);
  sketch.frame();
  EXPECT_EQ(sketch.probe.created(rhi::ObjectKind::bind_group), 2);
  EXPECT_EQ(sketch.probe.encoded.bind_groups, 10 + 1) << "an offset for each draw, and the resources once";
  Lines from_environment;
  for (const UniformField& field : sketch.script->program().blueprints.back().uniforms.fields) {
    if (field.origin == UniformOrigin::environment) from_environment.push_back(field.name);
  }
  EXPECT_EQ(from_environment, Lines{"env.time"});
}

TEST(Depth, EachConventionHasItsClearAndItsComparison) {
  EXPECT_EQ(first_pixel_after(layer("depth: .standard", "0.9", "red") + layer("depth: .standard", "0.95", "green")),
            red);
  EXPECT_EQ(first_pixel_after(layer("depth: .reversed", "0.1", "red") + layer("depth: .reversed", "0.05", "green")),
            red);
  EXPECT_EQ(first_pixel_after(layer("depth: .reversed", "0.1", "red") + layer("depth: .none", "0.05", "green")), green);
}

TEST(Depth, AComparisonLeavesTheClearAsItWas) {
  EXPECT_EQ(first_pixel_after(layer("depth: .standard, compare: .greater", "0.5", "red")), black);
  EXPECT_EQ(first_pixel_after(layer("depth: .standard, compare: .equal", "1", "red")), red);
  EXPECT_EQ(first_pixel_after(layer("depth: .reversed, compare: .equal", "0", "red")), red);
}

TEST(Depth, BelongsToItsTargetAndLastsUntilThatIsCleared) {
  TestSketch sketch(corners + "var t = texture(4, 4);" + "@export fn near() {" +
                    layer("depth: .standard", "0.2", "red") + layer("depth: .reversed, into: t", "0.1", "red") + "}" +
                    "@export fn far() {" + layer("depth: .standard", "0.6", "green") + "}" +
                    "@export fn anew() { canvas.clear(red);" + layer("depth: .reversed", "0.1", "green") + "}");
  sketch.frame("near");
  sketch.frame("far");
  EXPECT_EQ(sketch.pixel(0, 0), red);
  sketch.frame("anew");
  EXPECT_EQ(sketch.pixel(0, 0), green);
  EXPECT_EQ(error_id(sketch.try_frame("far")), "depth-convention");
}

TEST(Depth, AFragmentMayGiveItsOwn) {
  const std::string own =
      "{ vertex (v) { return cover(i32(v.index), 0.9); } fragment (f) { out depth = 0.1; return red; } }";
  EXPECT_EQ(first_pixel_after("draw (vertices: 3, depth: .standard)" + own + layer("depth: .standard", "0.5", "green")),
            red);
}

TEST(Depth, ABlueprintThatWritesDepthWithoutAnyIsRefused) {
  TestSketch sketch("fn frame() { shade (p) { return vec4f(1); } }", on_null);
  auto program = std::make_shared<Program>(sketch.script->program());
  program->blueprints.front().draw->writes_depth = true;  // The compiler would not let source say this.
  sketch.script = std::make_unique<sites::Script>(*sketch.executor, program);
  must(TestSketch::start(*sketch.script));
  EXPECT_EQ(error_id(sketch.try_frame()), "no-depth");
}

TEST(Samples, SmoothAnEdgeAndKeepWhatTheTargetHeld) {
  const std::string edge =
      "draw (vertices: 3, samples: 4) { vertex (v) { return half(i32(v.index)); } fragment (f) { return red; } }";
  TestSketch sketch(corners + "@export fn fill() { shade (p) { return green; } } @export fn edge() {" + edge + "}");
  sketch.frame("fill");
  for (int again = 0; again < 2; ++again) {
    sketch.frame("edge");
    EXPECT_EQ(sketch.pixel(3, 0), green);
    EXPECT_EQ(sketch.pixel(0, 3), red);
    EXPECT_EQ(sketch.pixel(1, 1), (Rgba{0.5, 0.5, 0, 1}))
        << "the samples are kept, so an edge drawn twice does not creep";
  }
  sketch.frame("fill");
  sketch.frame("edge");
  EXPECT_EQ(sketch.pixel(1, 1), (Rgba{0.5, 0.5, 0, 1}));
}

TEST(Samples, HaveDepthAndSeeWritesOfEveryKind) {
  const std::string nothing = layer("samples: 4, blend: .add", "0.5", "vec4f(0)");
  EXPECT_EQ(first_pixel_after(layer("samples: 4, depth: .reversed", "0.6", "red") + "shade (p) { return green; }" +
                              layer("samples: 4, depth: .reversed", "0.5", "red")),
            green);
  EXPECT_EQ(first_pixel_after(nothing + "canvas[vec2i(0)] = green;" + nothing), green);
  EXPECT_EQ(first_pixel_after(nothing + "canvas.clear(green);" + nothing), green);
  EXPECT_EQ(first_pixel_after(nothing + "feedback (p) { return canvas[p.xy] + vec4f(0, 1, 0, 0); }" + nothing), green);
}

TEST(Targets, ADrawFillsSeveral) {
  TestSketch sketch(corners + R"(
    struct Both { color: vec4f, id: vec4f }
    var a = texture(2, 2); var b = texture(2, 2, format: .r32float);
    fn frame() {
      draw (vertices: 3, into: [a, b]) { vertex (v) { return cover(i32(v.index)); } fragment (f) { return Both(red, vec4f(7)); } }
      gpu.sync(); print(a[vec2i(1)], b[vec2i(1)]);
    })");
  EXPECT_EQ(sketch.frame(), Lines{"(1, 0, 0, 1) (7, 0, 0, 1)"});
}

TEST(Meshes, FeedEveryAttributeAndCanBeRefilled) {
  TestSketch sketch(R"(var input: Mesh;
    fn frame() {
      draw (input, blend: .replace, cull: .back) {
        vertex (v) { out all = vec4f(v.normal.z, v.tangent.w, v.uv.y, v.color.a); return vec4f(v.position, 1); }
        fragment (f) { return f.all; }
      }
    })");
  const auto triangle = [](float alpha) {
    std::vector<VertexRecord> vertices(3, {{-1, -1, 0}, {0, 0, 1}, {0, 0, 0, 2}, {0, 3}, {0, 0, 0, alpha}});
    vertices[1].position[0] = vertices[2].position[1] = 3;
    return vertices;
  };
  const Ref mesh = must(sketch.executor->make_mesh(triangle(4), std::array{0U, 2U, 1U}));
  sketch.set_input(mesh);
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0), black) << "it winds clockwise";
  must(sketch.executor->refill_mesh(mesh, triangle(5), {}));
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{1, 2, 3, 5}));
  must(sketch.executor->refill_mesh(mesh, triangle(6), std::array{1U, 2U, 0U}));
  sketch.frame();
  EXPECT_EQ(sketch.pixel(0, 0), (Rgba{1, 2, 3, 6}));
  must(sketch.executor->refill_mesh(mesh, {}, {}));
  sketch.frame();
  EXPECT_EQ(sketch.executor->counts().draws, 0);
  EXPECT_EQ(error_id(sketch.executor->make_mesh(triangle(0), std::array{0U, 1U, 3U})), "index-out-of-range");
}

TEST(Refusals, ReadingTheTargetPointsToFeedback) {
  const std::string alias = "var a = texture(2, 2); var b = texture(2, 2); if (env.frame == 0) { b = a; }";
  EXPECT_EQ(refusal_of(alias + "shade (p in a) { return b[p.xy]; }", "feedback"), "reads-target");
  EXPECT_EQ(refusal_of(alias + "shade (p in a) { return vec4f(f32(b.size.x)); }", "feedback"), "reads-target");
  EXPECT_EQ(refusal_of(alias + layer("into: a", "0", "b.sample(f.uv)"), "feedback"), "reads-target");
}

TEST(Refusals, BadArgumentsOfASiteAreLocatedErrors) {
  const std::string stages = "{ vertex (v) { return vec4f(0); } fragment (f) { return red; } }";
  const std::string two = "{ vertex (v) { return vec4f(0); } fragment (f) { return [red, red]; } }";
  EXPECT_EQ(refusal_of("shade (p in none) { return red; }"), "no-resource");
  EXPECT_EQ(refusal_of("shade (p) { return none[p.xy]; }", "`none`"), "no-resource");
  EXPECT_EQ(refusal_of("draw (no_mesh)" + stages), "no-resource");
  EXPECT_EQ(refusal_of("for (i in 0..3) { draw (vertices: 1 - i)" + stages + "}", "-1"), "negative-count");
  EXPECT_EQ(refusal_of("for (i in 0..3) { draw (vertices: 3, instances: 1 - i)" + stages + "}", "instances"),
            "negative-count");
  EXPECT_EQ(refusal_of("draw (vertices: 3, into: [texture(2, 2), texture(2, 3)])" + two, "2x3"), "mismatched-targets");
  EXPECT_EQ(refusal_of("let t = texture(2, 2); draw (vertices: 3, into: [t, t])" + two), "repeated-target");
  const std::string floats = "let t = texture(2, 2, format: .rgba32float);";
  EXPECT_EQ(refusal_of(floats + "shade (p in t, blend: .add) { return red; }", "rgba32float"), "unblendable-format");
  EXPECT_EQ(refusal_of(floats + "draw (vertices: 3, into: t, samples: 4)" + stages), "bad-samples");
  EXPECT_EQ(refusal_of(layer("depth: .standard", "0", "red") + layer("depth: .reversed", "0", "red"), "clear"),
            "depth-convention");
  EXPECT_EQ(refusal_of(layer("depth: .standard", "0", "red") + layer("depth: .standard, samples: 4", "0", "red")),
            "depth-samples");
  EXPECT_EQ(refusal_of("draw (vertices: 0)" + stages), "ok");
}

TEST(Refusals, BadArgumentsOfAPrimitiveAreLocatedErrors) {
  EXPECT_EQ(refusal_of("let t = texture(0, 4);", "0x4"), "bad-size");
  EXPECT_EQ(refusal_of("let t = texture(4, -1);", "4x-1"), "bad-size");
  EXPECT_EQ(refusal_of("let t = texture(8193, 1);", "8192"), "too-large");
  EXPECT_EQ(refusal_of("let t = texture(scale: 0);"), "bad-size");
  EXPECT_EQ(refusal_of("let t = texture(scale: sqrt(env.time - 1));"), "bad-size");
  EXPECT_EQ(refusal_of("let t = texture(scale: 1e30);", "8192"), "too-large");
  EXPECT_EQ(refusal_of("print(canvas[vec2i(4, 0)]);", "(4, 0)"), "index-out-of-range");
  EXPECT_EQ(refusal_of("canvas[vec2i(0, -1)] = red;", "(0, -1)"), "index-out-of-range");
  for (const char* use : {"print(none.size);", "none.clear(red);", "print(none[vec2i(0)]);", "none[vec2i(0)] = red;"}) {
    EXPECT_EQ(refusal_of(use), "no-resource") << use;
  }
}

}  // namespace
}  // namespace limn::test
