// Named programs whose stages are GLSL files.

#include <fmt/format.h>

#include <glm/mat4x4.hpp>
#include <map>
#include <numeric>
#include <random>

#include "judges/docket.hpp"
#include "live/rig.hpp"

namespace limn::test {
namespace {

using Files = std::map<std::string, std::string>;

const std::string es = "#version 300 es\nprecision highp float;\n";
const std::string vulkan = "#version 450\n";
const std::string cover_es =
    es + "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";

std::shared_ptr<MemoryResolver> holding(const Files& files) {
  auto made = std::make_shared<MemoryResolver>();
  for (const auto& [path, text] : files) made->set(path, text);
  return made;
}

Result<Library> open(const Files& files, const std::string& entry = "p.frag", LibraryOptions options = {}) {
  const std::shared_ptr<MemoryResolver> resolver = holding(files);
  Compiler compiler;
  submit_all(compiler, *resolver, entry, {.open_ended = true});
  options.on_diagnostic = nullptr;
  return Library::open(resolver, entry, options);
}

/// The program `p`, whose three vertices cover the target.
Library covering(const std::string& fragment) { return must(open({{"p.vert", cover_es}, {"p.frag", fragment}})); }

Floats first_pixel(const Rig& rig, Values values = {}) {
  const Pipeline pipeline = rig.pipeline("p", to_floats);
  return rig.floats([&](Pass& pass) { pass.use(pipeline).set(values).draw(3); })[0];
}

TEST(GpuGlsl, TwoFilesOfOneNameAreAProgramInEachDialect) {
  for (const auto& [vertex, fragment] : std::initializer_list<std::pair<std::string, std::string>>{
           {es + "in vec2 corner; in vec3 paint; out float unread; out vec3 shade; out float alpha; uniform float size;"
                 "void main() { gl_Position = vec4(corner * size, 0, 1); shade = paint; alpha = 1.; }",
            es + "in float alpha; in vec4 unwritten; in vec3 shade; out vec4 color; uniform float size;"
                 "void main() { color = vec4(shade * size / 3., alpha); }"},
           {"attribute vec2 corner; attribute vec3 paint; varying vec3 shade; uniform float size;"
            "void main() { gl_Position = vec4(corner * size, 0, 1); shade = paint; }",
            "precision mediump float; varying vec3 shade; void main() { gl_FragColor = vec4(shade, 1); }"},
           {vulkan +
                "layout(location = 1) in vec3 paint; layout(location = 0) in vec2 corner;"
                "layout(location = 3) out Shared { vec3 shade; } o; layout(push_constant) uniform P { float size; };"
                "void main() { gl_Position = vec4(corner * size, 0, 1); o.shade = paint; }",
            vulkan + "layout(location = 3) in vec3 other_name; layout(location = 0) out vec4 color;"
                     "void main() { color = vec4(other_name, 1); }"}}) {
    const Rig rig(must(open({{"p.vert", vertex}, {"p.frag", fragment}}, "p.vert")));
    const Pipeline pipeline = rig.pipeline("p");
    const Buffer corners = must(rig.engine.vertices(
        pipeline.vertex_layout(), std::array<float, 15>{-1, -1, 0, 1, 0, 1, -1, 0, 1, 0, 0, 1, 0, 1, 0}));
    EXPECT_THAT(rig.picture([&](Pass& pass) { pass.use(pipeline).set({{"size", 3.0}}).vertices(corners).draw(3); }),
                testing::Each(green))
        << vertex;
  }
}

TEST(GpuGlsl, StagesMixWithLimnsAndCoordinatesAreLimns) {
  const Rig rig(must(open({{"main.limn", "import package::halves::halves_frag;" + cover +
                                             "program p { vertex: cover, fragment: halves_frag }"},
                           {"halves.frag", es + "out vec4 color; void main() {"
                                                "color = vec4(gl_FragCoord.y < 2., dFdy(gl_FragCoord.y), 0, 1); }"}},
                          "main.limn")));
  const Pipeline pipeline = rig.pipeline("p");
  const std::vector<Rgba> picture = rig.picture([&](Pass& pass) { pass.use(pipeline).draw(3); });
  EXPECT_EQ(picture.front(), (Rgba{255, 255, 0, 255}));
  EXPECT_EQ(picture.back(), green);
}

TEST(GpuGlsl, GlobalsMayStartAsAnything) {
  const Rig rig(covering(es + R"(
    uniform float time;
    const mat2 undone = inverse(mat2(0.25));
    float later = time + undone[0].x, unset;
    out vec4 color;
    void main() { color = vec4(later, unset, 0, 0); })"));
  EXPECT_EQ(first_pixel(rig, {{"time", 1.0}}), (Floats{5}));
}

TEST(GpuGlsl, UniformsAndBlockMembersGoByName) {
  const Rig rig(covering(es + R"(
    struct Lamp { vec3 color; bool on; };
    uniform mat2 turn;
    uniform float weights[3];
    uniform Lamp lamp;
    layout(std140) uniform Frame { float time; mat2 skew; float steps[2]; };
    layout(std140) uniform Draw { int index; } draw;
    out vec4 color;
    void main() {
      color = vec4(turn[1].x + weights[2], lamp.on ? lamp.color.b : 0., time + skew[1].y + steps[1], draw.index);
    })"));
  EXPECT_EQ(first_pixel(rig, {{"turn", std::array{0.F, 0.F, 1.F, 0.F}},
                              {"weights", std::array{0.F, 0.F, 10.F}},
                              {"lamp", Raw("Lamp", std::array<uint32_t, 4>{0, 0, 0x40000000, 1})},
                              {"time", 3.0},
                              {"skew", std::array{0.F, 0.F, 0.F, 30.F}},
                              {"steps", std::array{0.F, 300.F}},
                              {"index", 4}}),
            (Floats{11, 2, 333, 4}));
  const Pipeline pipeline = rig.pipeline("p", to_floats);
  EXPECT_EQ(must(pipeline.layout("frame")).entries()[0].name, "Frame");
  EXPECT_EQ(must(pipeline.layout("draw")).entries()[0].name, "draw");
}

/// A random type of floats, and where std140 puts each of them, in words.
struct Std140 {
  std::string type;
  std::string lengths;
  uint32_t alignment = 1;
  uint32_t size = 1;
  std::vector<std::pair<std::string, uint32_t>> floats{{"", 0}};

  static uint32_t rounded(uint32_t words, uint32_t to) { return (words + to - 1) / to * to; }

  void repeat(uint32_t count, uint32_t stride) {
    for (const auto& [path, word] : std::exchange(floats, {})) {
      for (uint32_t i = 0; i < count; ++i) floats.emplace_back(fmt::format("[{}]{}", i, path), word + i * stride);
    }
    size = count * stride;
  }

  static Std140 structure(std::mt19937& random, std::string& declarations, int depth) {
    Std140 whole{.alignment = 4, .size = 0, .floats = {}};
    for (uint32_t i = 0, count = random() % 4 + 2; i < count; ++i) {
      const Std140 part = any(random, declarations, depth + 1);
      whole.type += fmt::format("{} m{}{}; ", part.type, i, part.lengths);
      const uint32_t start = rounded(whole.size, part.alignment);
      for (const auto& [path, word] : part.floats)
        whole.floats.emplace_back(fmt::format(".m{}{}", i, path), start + word);
      whole.size = start + part.size;
    }
    whole.size = rounded(whole.size, 4);
    return whole;
  }

  static Std140 any(std::mt19937& random, std::string& declarations, int depth) {
    Std140 made{"float"};
    const uint32_t kind = random() % (depth < 3 ? 6 : 5);
    const uint32_t rows = random() % 3 + 2;
    const uint32_t columns = random() % 3 + 2;
    if (kind == 5) {
      made = structure(random, declarations, depth);
      const std::string name = fmt::format("S{}", declarations.size());
      declarations += fmt::format("struct {} {{ {}}};\n", name, std::exchange(made.type, name));
    } else if (kind >= 2) {
      made.repeat(rows, 1);
      made.alignment = rows == 2 && kind != 4 ? 2 : 4;
      made.type = kind == 4 ? fmt::format("mat{}x{}", columns, rows) : fmt::format("vec{}", rows);
      if (kind == 4) made.repeat(columns, 4);
    }
    if (random() % 3 != 0) return made;
    made.repeat(2, rounded(made.size, 4));
    made.lengths = "[2]";
    made.alignment = 4;
    return made;
  }
};

TEST(GpuGlsl, ARandomBlockLiesInItsBufferAsStd140Says) {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::string source = es;
    const Std140 block = Std140::structure(random, source, 0);
    source += fmt::format("uniform Block {{ {}}} b;\nout vec4 color;\nvoid main() {{\n", block.type);
    for (const auto& [path, word] : block.floats)
      source += fmt::format("color.xy += vec2(1, b{} != {}.);\n", path, word);
    const Rig rig(covering(source + '}'));
    std::vector<float> words(block.size);
    std::iota(words.begin(), words.end(), 0);
    EXPECT_EQ(first_pixel(rig, {{"b", must(rig.engine.buffer(words))}}), (Floats{float(block.floats.size())}))
        << "seed " << seed;
  }
}

TEST(GpuGlsl, MatricesByRowsAndWholeStructsComeOutOfABlock) {
  const Rig rig(covering(es + R"(
    struct Pair { mat2 m; float a[2]; };
    layout(std140) uniform Block { layout(row_major) mat2x3 rows; Pair pairs[2]; };
    uniform int one;
    out vec4 color;
    float last(Pair pair) { return pair.m[1][1] + pair.a[one]; }
    void main() { color = vec4(rows * vec2(0, 1), last(pairs[one])); color.x += rows[one][2]; })"));
  std::vector<float> words(44);
  std::iota(words.begin(), words.end(), 0);
  EXPECT_EQ(first_pixel(rig, {{"Block", must(rig.engine.buffer(words))}, {"one", 1}}), (Floats{1 + 9, 5, 9, 33 + 40}));
}

TEST(GpuGlsl, SamplersWorkAsParametersAndUnderAVaryingBranch) {
  const Rig rig(covering(es + R"(
    uniform sampler2D picture;
    out vec4 color;
    vec4 read(sampler2D from, float x) { return texture(from, vec2(x, 0.5)); }
    void main() {
      if (gl_FragCoord.x < 2.) color = read(picture, 1.25);
      else color = texelFetch(picture, textureSize(picture, 0) - 1, 0);
    })"));
  const Texture picture = must(rig.engine.texture({2, 1, TextureFormat::rgba8unorm}, std::array{red, blue}));
  const Pipeline pipeline = rig.pipeline("p");
  EXPECT_EQ(rig.color(pipeline, {{"picture", picture}}), blue);
  const std::vector<Rgba> drawn = rig.picture([&](Pass& pass) {
    pass.use(pipeline).set({{"picture", picture}, {"picture_sampler", Sampler{.wrap = Wrap::repeat}}}).draw(3);
  });
  EXPECT_THAT(std::vector(drawn.begin(), drawn.begin() + 4), ElementsAre(red, red, blue, blue));
}

TEST(GpuGlsl, StructsAndArraysOfSamplersAreGivenPartByPart) {
  const Rig rig(covering(es + R"(
    struct Look { sampler2D maps[2]; float gain; };
    uniform Look look;
    out vec4 color;
    void main() { color = (texture(look.maps[0], vec2(0)) + 2. * texture(look.maps[1], vec2(0))) * look.gain; })"));
  const auto filled = [&](Rgba color) { return must(rig.engine.texture({1, 1, TextureFormat::rgba8unorm}, color)); };
  EXPECT_EQ(first_pixel(rig, {{"look.maps[0]", filled(red)},
                              {"look.maps[1]", filled(green)},
                              {"look.maps[1]_sampler", Sampler{}},
                              {"look.gain", 3.0}}),
            (Floats{3, 6, 0, 9}));
}

TEST(GpuGlsl, VulkansStagesMayGiveOneNameToTwoBlocks) {
  const Rig rig(must(open({{"p.vert", vulkan + R"(
    layout(binding = 0) uniform Block { float size; } block;
    void main() { gl_Position = vec4(gl_VertexIndex % 2 * block.size - 1, gl_VertexIndex / 2 * block.size - 1, 0, 1); })"},
                           {"p.frag", vulkan + R"(
    layout(binding = 1) uniform Block { float level; } block;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(block.level); })"}})));
  EXPECT_EQ(first_pixel(rig, {{"size", 4.0}, {"block_.level", 2.0}}), (Floats{2, 2, 2, 2}));
}

TEST(GpuGlsl, VulkansSetsAreTheGroupsAndItsConstantsAreOverrides) {
  const Rig rig(must(open({{"p.vert", cover_es}, {"p.frag", vulkan + R"(
    layout(constant_id = 0) const int turns = 1;
    layout(set = 0, binding = 0) uniform Clock { float time; };
    layout(set = 1, binding = 0) uniform texture2D picture;
    layout(set = 1, binding = 1) uniform sampler nearest;
    layout(set = 2, binding = 0, std430) readonly buffer Table { float first; float rest[]; };
    layout(location = 0) out vec4 color;
    void main() { color = vec4(turns * 2, time, texture(sampler2D(picture, nearest), vec2(0)).r, rest[rest.length() - 1]); })"}},
                          "p.frag", {.overrides = {{"turns", 4}}})));
  if (!rig.engine.supports(ShaderFeature::compute)) {
    EXPECT_EQ(error_id(rig.engine.pipeline("p")), "target-lacks");
    return;
  }
  const Pipeline pipeline = rig.pipeline("p", to_floats);
  EXPECT_EQ(must(pipeline.layout("frame")).entries()[0].name, "Clock");
  EXPECT_EQ(must(pipeline.layout("material")).entries().size(), 2);
  EXPECT_EQ(first_pixel(rig, {{"time", 5.0},
                              {"picture", must(rig.engine.texture({1, 1, TextureFormat::rgba8unorm}, red))},
                              {"Table", must(rig.engine.buffer(std::array{1.F, 2.F, 3.F, 4.F}))}}),
            (Floats{8, 5, 1, 4}));
}

TEST(GpuGlsl, AnEditOfAnIncludedFileRebuildsAndABadOneKeepsThePicture) {
  const auto files =
      holding({{"p.vert", cover_es},
               {"p.frag", es + "#include \"lib/hue.glsl\"\nout vec4 color; void main() { color = HUE; }"},
               {"lib/hue.glsl", "#define HUE vec4(1, 0, 0, 1)"}});
  const Rig rig(must(Library::open(files, "p.frag", {.on_diagnostic = nullptr})));
  const Pipeline pipeline = rig.pipeline("p");
  const auto after_saving = [&](const std::string& text) {
    files->set("lib/hue.glsl", text);
    rig.library.reload();
    rig.library.wait();
    return rig.color(pipeline);
  };
  EXPECT_EQ(rig.color(pipeline), red);
  EXPECT_EQ(after_saving("\nconst vec4 HUE = green;"), red);
  EXPECT_THAT(to_string(rig.library.errors().at(0)), testing::StartsWith("lib/hue.glsl:2:18: error[glsl]"));
  EXPECT_EQ(after_saving("const vec4 HUE = vec4(0, 1, 0, 1);"), green);
}

TEST(Glsl, StagesThatDoNotFitSayWhy) {
  const auto error = [](const std::string& vertex, const std::string& fragment) {
    const Result<Library> library = open({{"p.vert", es + vertex}, {"p.frag", es + "out vec4 color;\n" + fragment}});
    if (!library) return to_string(library.error());
    const Result<ProgramInfo> program = library->program("p");
    return program ? "ok" : to_string(program.error());
  };
  const std::string vertex = "uniform vec4 at; out float a; void main() { gl_Position = at; }";
  const auto says = [](const char* id, const char* name) { return testing::AllOf(HasSubstr(id), HasSubstr(name)); };
  EXPECT_EQ(error(vertex, "in float a; void main() { color.r = a; }"), "ok");
  EXPECT_THAT(error(vertex, "in float other; void main() { color.r = other; }"), says("stage-mismatch", "other"));
  EXPECT_THAT(error(vertex, "in vec2 a; void main() { color.rg = a; }"), says("stage-mismatch", "vec2f"));
  EXPECT_THAT(error(vertex, "uniform float at; void main() { color.r = at; }"), says("stage-mismatch", "'at'"));
  EXPECT_THAT(error(vertex, "void main() { color.rg = gl_PointCoord; }"), says("p.frag:4", "gl_PointCoord"));
  EXPECT_THAT(
      error(vertex,
            "uniform sampler2D maps[2]; void main() { for (int i; i < 2; i++) color += texture(maps[i], vec2(0)); }"),
      says("p.frag:4", "index"));
  EXPECT_THAT(error(vertex, "void paint() {}"), says("p.frag", "void main()"));
  EXPECT_THAT(error("void main() {}", "void main() {}"), says("p.vert", "position"));
}

}  // namespace
}  // namespace limn::test
