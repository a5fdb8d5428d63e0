#include <gmock/gmock.h>

#include <spirv-tools/libspirv.hpp>

#include "compiler/back/code.hpp"
#include "compiler/front/check.hpp"
#include "compiler/ir/printer.hpp"
#include "compiler/ir/validator.hpp"
#include "compiler/passes/extract_sites.hpp"

namespace limn {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr StageMask in_vertex = stage_bit(ShaderStage::vertex);
constexpr StageMask in_fragment = stage_bit(ShaderStage::fragment);

struct Built {
  std::vector<Blueprint> blueprints;
  std::vector<Diagnostic> errors;
  std::vector<size_t> functions;  ///< How many each shader has.
  std::string host;               ///< The IR of the functions that have sites.
};

void expect_valid(const ir::Module& module, const ir::Shader& shader) {
  const auto callee = [&](ir::FunctionId id) -> const ir::Function& { return shader.functions[id]; };
  for (const ir::Function& each : shader.functions) {
    EXPECT_EQ(ir::validate(each, callee), std::nullopt) << ir::print(module, each);
  }
}

std::string disassembly(const Blueprint& blueprint) {
  std::string text;
  EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(blueprint.code.spirv, &text));
  return text;
}

void expect_valid(const Blueprint& blueprint) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string fault;
  tools.SetMessageConsumer([&](auto, const char*, const spv_position_t&, const char* text) { fault += text; });
  EXPECT_TRUE(tools.Validate(blueprint.code.spirv)) << fault << "\n" << disassembly(blueprint);
}

uint32_t argument_words(const Blueprint& blueprint) {
  uint32_t words = SiteArguments::first_target + blueprint.draw->targets;
  for (const Binding& each : blueprint.bindings) words += each.kind == BindingKind::sampler ? 2 : 1;
  for (const PackStep& step : blueprint.uniforms.plan) words += step.words;
  return words;
}

/// Host code must still be well formed, and pass each site just what its blueprint reads.
void check_host(const ir::Module& module, Built& built) {
  const auto callee = [&](ir::FunctionId id) -> const ir::Function& { return module.functions[id]; };
  for (const ir::Function& function : module.functions) {
    if (std::ranges::count(function.code, ir::Op::site, &ir::Instruction::op) == 0) continue;
    built.host += ir::print(module, function);
    EXPECT_EQ(ir::validate(function, callee), std::nullopt) << built.host;
    for (const ir::Instruction& site : function.code) {
      if (site.op != ir::Op::site) continue;
      uint32_t words = 0;
      for (const ir::ValueId operand : function.operands_of(site)) words += function.code[operand].type->words;
      EXPECT_EQ(words, argument_words(built.blueprints.at(site.immediate)));
    }
  }
}

/// Compiles as far as blueprints, and validates what each step makes.
Built build(const std::string& source) {
  static front::ModuleStore store;
  MemoryResolver files;
  files.set("sketches/main.limn", source);
  const CompileOptions options;
  front::Inputs inputs{store, &files, "sketches/main.limn", options};
  Diagnostics diagnostics(inputs.sources);
  ir::Module module;
  front::check(inputs, module, diagnostics);
  std::vector<passes::ExtractedSite> sites;
  if (!diagnostics.failed()) sites = passes::extract_sites(module, {}, diagnostics);

  Built built{.errors = diagnostics.take()};
  if (!built.errors.empty()) return built;
  for (auto& [shader, blueprint, onto_canvas] : sites) {
    expect_valid(module, shader);
    back::write_code(module, shader, {}, blueprint, diagnostics);
    expect_valid(blueprint);
    built.functions.push_back(shader.functions.size());
    built.blueprints.push_back(std::move(blueprint));
  }
  check_host(module, built);
  return built;
}

Built must_build(const std::string& source) {
  Built built = build(source);
  std::string errors;
  for (const Diagnostic& each : built.errors) errors += to_string(each);
  if (!errors.empty()) throw std::runtime_error(errors);
  return built;
}

Blueprint blueprint_of(const std::string& source) { return must_build(source).blueprints.at(0); }

/// `declarations` fill line 1, and `body` starts on line 2.
std::string shading(const std::string& declarations, const std::string& body) {
  return declarations + "\nfn frame() { shade (p) { " + body + " } }";
}

std::string drawing(const std::string& declarations, const std::string& vertex, const std::string& fragment) {
  return declarations + "\nfn frame() { draw (cube()) { vertex (v) { " + vertex + " } fragment (f) { " + fragment +
         " } } }";
}

/// `pattern` for each number below `count`, with `{0}` as that number and `{1}` as the next.
std::string repeated(int count, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

std::vector<std::string> fields(const Blueprint& blueprint) {
  std::vector<std::string> result;
  result.reserve(blueprint.uniforms.fields.size());
  for (const UniformField& each : blueprint.uniforms.fields) result.push_back(each.name + ": " + each.type);
  return result;
}

/// Each as its id and line.
std::vector<std::string> errors(const std::string& source) {
  std::vector<std::string> result;
  for (const Diagnostic& each : build(source).errors) result.push_back(fmt::format("{} {}", each.id, each.place.line));
  return result;
}

TEST(Blueprint, EachSiteHasOneThatSaysWhereItIs) {
  const Built built = must_build(R"(var life = texture(8, 8);
    fn frame() {
      shade (p) { return vec3f(1); }
      feedback (p in life) { return life[p.xy]; }
      draw (vertices: 3) { vertex (v) { return vec4f(f32(v.index)); } fragment (f) { return vec4f(); } }
    })");
  ASSERT_THAT(built.blueprints, SizeIs(3));
  EXPECT_EQ(built.blueprints[0].label, "shade at main.limn:3");
  EXPECT_EQ(built.blueprints[1].label, "feedback at main.limn:4");
  EXPECT_EQ(built.blueprints[2].label, "draw at main.limn:5");
  EXPECT_EQ(built.blueprints[1].kind, SiteKind::feedback);
  EXPECT_EQ(built.blueprints[1].place.file, "sketches/main.limn");
  EXPECT_EQ(built.blueprints[1].place.column, 7U);
}

TEST(Blueprint, HoldsOneModuleWithBothEntryPoints) {
  const Blueprint blueprint = blueprint_of(shading("", "return vec3f(1);"));
  EXPECT_THAT(blueprint.code.entry_points, ElementsAre(FieldsAre(ShaderStage::vertex, "vertex_main", 0, 0),
                                                       FieldsAre(ShaderStage::fragment, "fragment_main", 0, 0)));
  EXPECT_THAT(disassembly(blueprint), HasSubstr("\"vertex_main\""));
  EXPECT_THAT(disassembly(blueprint), HasSubstr("\"fragment_main\""));
  EXPECT_EQ(blueprint.code.spirv[1], 0x00010400U);
  EXPECT_EQ(blueprint.uniforms.size, 0U);
  EXPECT_THAT(blueprint.bindings, IsEmpty());
}

TEST(Blueprint, HoldsTheStateOfADraw) {
  const DrawState draw = *blueprint_of(R"(var a = texture(); var b = texture();
    fn frame() {
      draw (cube(), into: [a, b], blend: .add, cull: .back, depth: .reversed, compare: .equal, samples: 4) {
        vertex (v) { out st = v.uv; out id = v.instance; return vec4f(v.position + v.position, 1); }
        fragment (f) {
          if (f.id > 0) { discard; }
          if (f.front_facing) { out depth = 0.5; }
          return [vec4f(f.st, 0, 1), vec4f()];
        }
      }
    })")
                              .draw;
  EXPECT_THAT(draw, FieldsAre(true, ElementsAre(MeshAttribute::position, MeshAttribute::uv), 2, true, true,
                              Topology::triangle_list, Cull::back, DepthConvention::reversed, Compare::equal,
                              Blend::add, 4, false));
}

TEST(Blueprint, NotesADiscardInAnyFunctionThatIsCalled) {
  const std::string cut = "fn cut(x: f32) { if (x < 1) { discard; } }";
  const Blueprint blueprint = blueprint_of(shading(cut, "cut(p.pos.x); return vec4f();"));
  EXPECT_TRUE(blueprint.draw->discards);
  EXPECT_THAT(disassembly(blueprint), HasSubstr("OpDemoteToHelperInvocation"));
  EXPECT_FALSE(blueprint_of(shading(cut, "return vec4f();")).draw->discards);
}

TEST(Blueprint, OutputsThatAStageMaySkipHaveDefaults) {
  const std::string text = disassembly(blueprint_of(R"(fn frame() {
    draw (vertices: 3, topology: .point_list, depth: .standard) {
      vertex (v) { if (v.index > 0) { out tint = vec2f(1); } return vec4f(); }
      fragment (f) { if (f.tint.x > 0) { out depth = 0.5; } return vec4f(); }
    }
  })"));
  EXPECT_THAT(text, HasSubstr("OpConstantNull %v2float"));
  EXPECT_THAT(text, HasSubstr("OpStore %gl_PointSize %float_1"));
  EXPECT_THAT(text, HasSubstr("OpLoad %v4float %gl_FragCoord"));
}

TEST(Blueprint, HashIgnoresNamesPlacesAndTheRestOfTheProgram) {
  const uint64_t hash = blueprint_of(shading("var a = 1.0;", "return vec3f(a * 2);")).hash;
  EXPECT_EQ(hash,
            blueprint_of(shading("struct S { x: vec2u } var s = S();\n\nvar b = 7.0;", "return vec3f(b * 2);")).hash);
  EXPECT_NE(hash, blueprint_of(shading("var a = 1.0;", "return vec3f(a * 3);")).hash);
  EXPECT_NE(hash, blueprint_of("var a = 1.0; fn frame() { shade (p, blend: .add) { return vec3f(a * 2); } }").hash);
}

TEST(Uniforms, AreInTheOrderOfCaptureWithTheirOrigins) {
  const UniformBlock block = blueprint_of(R"(var tint = vec3f(1); var unused = 1.0;
    fn frame() {
      let gain = env.delta;
      shade (p) { return vec4f(tint, gain) * env.time * p.uv.x * gain; }
    })")
                                 .uniforms;
  EXPECT_THAT(block.fields, ElementsAre(FieldsAre("tint", "vec3f", UniformOrigin::declared, 0, 12, 3, 3, 0),
                                        FieldsAre("gain", "f32", UniformOrigin::captured, 12, 4, 6, 1, 0),
                                        FieldsAre("env.time", "f32", UniformOrigin::environment, 16, 4, 7, 1, 0),
                                        FieldsAre("target_size", "vec2f", UniformOrigin::domain, 24, 8, 8, 2, 0)));
  EXPECT_THAT(block.plan, ElementsAre(FieldsAre(3, 0, 5), FieldsAre(8, 6, 2)));
  EXPECT_EQ(block.size, 32U);
}

TEST(Uniforms, CarryOnlyTheEnvironmentFieldsThatAreUsed) {
  const Blueprint blueprint = blueprint_of(shading("fn pulse(e: Environment) -> f32 { return sin(e.time); }", R"(
    let held = env.pointer.down && env.key("a");
    return vec4f(pulse(env), env.time, env.pointer.uv.x, f32(held));)"));
  EXPECT_THAT(fields(blueprint),
              ElementsAre("env.pointer.down: bool", "is_down(\"a\"): bool", "env.time: f32", "env.pointer.uv: vec2f"));
  for (const UniformField& each : blueprint.uniforms.fields) EXPECT_EQ(each.origin, UniformOrigin::environment);
}

TEST(Uniforms, FollowReferencesAndTakeOnlyTheParts) {
  const Blueprint blueprint = blueprint_of(R"(var camera = OrbitCamera(); var duck = model("duck.glb");
    fn albedo(m: Material) -> Texture { return m.color_texture; }
    fn frame() {
      for (part in duck.parts) {
        draw (part.mesh) {
          vertex (v) { out st = v.uv; return camera.view_projection * part.transform * vec4f(v.position, 1); }
          fragment (f) { return albedo(part.material).sample(f.st) * part.material.color; }
        }
      }
    })");
  EXPECT_THAT(fields(blueprint),
              ElementsAre("camera.view_projection: mat4x4f", "part.transform: mat4x4f", "part.material.color: vec4f"));
  EXPECT_EQ(blueprint.bindings.at(0).name, "part.material.color_texture");
}

TEST(Uniforms, TakeElementsOfListsThatTheHostCanChoose) {
  const Built built = must_build(shading("var gains = list<f32>(); var which = 0; var maps = [texture(), texture()];",
                                         "return maps[which][p.xy] * gains[which] * gains[1] * f32(gains.len);"));
  EXPECT_THAT(fields(built.blueprints[0]), ElementsAre("gains[which]: f32", "gains[1]: f32", "gains.len: i32"));
  EXPECT_EQ(built.blueprints[0].bindings.at(0).name, "maps[which]");
  EXPECT_THAT(built.host, HasSubstr("if_block")) << "an element that is out of range reads as zero";
}

TEST(Uniforms, AnIndexFromTheGpuReadsTheBlockInPlace) {
  const Blueprint blueprint =
      blueprint_of(shading("struct Light { on: bool, color: vec3f } var lights: array<Light, 100>;",
                           "let light = lights[p.xy.x]; return light.color * f32(light.on);"));
  EXPECT_THAT(fields(blueprint), ElementsAre("lights: array<Light, 100>"));
  EXPECT_EQ(blueprint.uniforms.size, 3200U);
  EXPECT_THAT(disassembly(blueprint), Not(HasSubstr("OpLoopMerge")));
  EXPECT_THAT(disassembly(blueprint), Not(HasSubstr("OpVariable %_ptr_Function__")));
}

TEST(Uniforms, PackingFollowsThePlan) {
  const UniformBlock block =
      blueprint_of(shading("struct S { a: f32, m: mat2x3f, w: array<f32, 2>, c: mat3x2f } var s = S();",
                           "var copy = s; return copy.m[0];"))
          .uniforms;
  std::vector<Word> arguments{0, 0, 0};
  for (Word word = 1; word <= 15; ++word) arguments.push_back(word);
  std::vector<Word> packed(block.size / sizeof(Word));
  pack(block, arguments.data(), reinterpret_cast<std::byte*>(packed.data()));
  EXPECT_EQ(packed, (std::vector<Word>{1, 0, 0, 0, 2, 3, 4,  0,  5,  6,  7,  0,  8, 0,
                                       0, 0, 9, 0, 0, 0, 10, 11, 12, 13, 14, 15, 0, 0}));
}

TEST(Bindings, AreInGroupOneInTheOrderOfFirstUse) {
  const Blueprint blueprint =
      blueprint_of(drawing("var a = texture(); var b = texture(); var gain = 1.0;", "return b[vec2i()] * gain;",
                           "return a.sample(f.pos) + b.load(f.xy);"));
  std::vector<std::tuple<std::string, BindingKind, BindingAccess, StageMask, uint32_t, uint32_t>> bindings;
  bindings.reserve(blueprint.bindings.size());
  for (const Binding& each : blueprint.bindings)
    bindings.emplace_back(each.name, each.kind, each.access, each.stages, each.argument, each.texture);
  EXPECT_THAT(bindings,
              ElementsAre(FieldsAre("b", BindingKind::texture, BindingAccess::read, in_vertex | in_fragment, 3, 0),
                          FieldsAre("a", BindingKind::texture, BindingAccess::read, in_fragment, 4, 0),
                          FieldsAre("a.sampler", BindingKind::sampler, BindingAccess::read, in_fragment, 5, 1)));
  EXPECT_THAT(blueprint.uniforms.plan, ElementsAre(FieldsAre(7, 0, 1)));
  const std::string text = disassembly(blueprint);
  EXPECT_THAT(text, testing::ContainsRegex("DescriptorSet 0\n[^\n]* Binding 0"));
  EXPECT_THAT(text, testing::ContainsRegex("DescriptorSet 1\n[^\n]* Binding 2"));
  EXPECT_THAT(text, HasSubstr("SpecId 1"));
}

TEST(Bindings, ASamplerServesOneTextureFilterAndWrap) {
  const Blueprint blueprint = blueprint_of(shading(
      "var t = texture(); var edge: Wrap; fn tap(s: Texture, w: Wrap) -> vec4f { return s.sample(vec2f(), wrap: w); }",
      "return t.sample(p.pos) + tap(t, .clamp) + tap(t, .repeat) + tap(t, edge) + t.sample(p.pos, level: 1);"));
  EXPECT_EQ(std::ranges::count(blueprint.bindings, BindingKind::sampler, &Binding::kind), 3);
  EXPECT_EQ(std::ranges::count(blueprint.bindings, BindingKind::texture, &Binding::kind), 1);
}

TEST(Bindings, AVertexStageSamplesLevelZero) {
  const std::string text =
      disassembly(blueprint_of(drawing("var t = texture();", "return t.sample(v.uv);", "return vec4f();")));
  EXPECT_THAT(text, HasSubstr("Lod %float_0"));
  EXPECT_THAT(text, Not(HasSubstr("ImplicitLod")));
}

TEST(Specialization, CallsThatDifferOnlyInNumbersShareAFunction) {
  const std::string declarations = "var a = 1.0; var b = 2.0; fn twice(x: f32) -> f32 { return x + x; }";
  EXPECT_EQ(must_build(shading(declarations, "return vec3f(twice(a), twice(b), twice(p.pos.x));")).functions,
            must_build(shading(declarations, "return vec3f(twice(a));")).functions);
}

TEST(Spirv, ControlFlowOfEveryShapeIsValid) {
  const std::string text = disassembly(
      blueprint_of(shading(R"(
    enum Mode { one, two, three }
    var mode: Mode;
    fn both(x: i32) -> i32 { if (x > 0) { return 1; } else { return 2; } }
    fn at_once() -> i32 { loop { return 1; } }
    fn pick(m: Mode) -> i32 { switch (m) { case .one, .two: { return 1; } default: { return 2; } } }
    fn walk(n: i32) -> i32 {
      var sum = 0;
      for (i in 0..n) {
        switch (i) { case -1: { continue; } case 2, default: { if (sum > 3) { break; } sum++; } case 7: { return 0; } }
        while (sum > 9 && n > 2) { sum /= n; if (sum == 4) { break; } else if (sum == 5) { continue; } }
      }
      loop { let next = sum + 1; if (n == 1) { continue; } continuing { sum = next; break if sum > 20; } }
      return sum;
    })",
                           "return vec3f(f32(both(p.xy.x) + at_once() + pick(mode) + pick(.two) + walk(p.xy.y)));")));
  EXPECT_THAT(text, HasSubstr("OpSwitch"));
  EXPECT_THAT(text, HasSubstr("OpUnreachable"));
}

TEST(Spirv, EveryScalarOperationIsValidForEveryTypeThatItTakes) {
  std::string body = "var sum = 0.0;";
  for (const ir::ScalarOpInfo& op : ir::scalar_ops()) {
    for (const ScalarKind kind :
         {ScalarKind::boolean, ScalarKind::i32, ScalarKind::u32, ScalarKind::f32, ScalarKind::f16, ScalarKind::f64}) {
      if (op.spelling.empty() || (op.kinds & ir::kind_bit(kind)) == 0) continue;
      const std::string x = ir::to_string(ir::vector_type(kind, 2)) + "(p.pos)";
      const std::string y = op.name.starts_with("shift") ? "vec2u(p.xy)" : x;
      const std::array<const char*, 3> calls{"{0}({1})", "{0}({1}, {2})", "{0}({1}, {2}, {2})"};
      const char* form = op.operands == 2 && std::isalpha(op.spelling[0]) == 0 ? "{1} {0} {2}" : calls[op.operands - 1];
      body += "sum += vec2f(" + fmt::format(fmt::runtime(form), op.spelling, x, y) + ").x;\n";
    }
  }
  const std::string text = disassembly(blueprint_of(shading("", body + "return vec3f(sum);")));
  EXPECT_THAT(text, HasSubstr("RoundEven"));
  for (const char* loose : {"OpSRem", "OpSMod", "OpFRem", "OpFMod", "Clamp", "SmoothStep", " FMin", " FMax"}) {
    EXPECT_THAT(text, Not(HasSubstr(loose)));
  }
}

TEST(Spirv, EveryNativeFunctionIsValid) {
  const std::string text = disassembly(blueprint_of(shading("var m: mat3x3f;", R"(
    let a = vec3f(p.pos, 1);
    var v = cross(normalize(a), reflect(a, a)) + refract(a, a, length(a)) + faceForward(a, a, a) * distance(a.x, a.y);
    v += transpose(m * m * 2.0) * a + a * inverse(m) * determinant(m) * dot(a, a) * f32(dot(p.xy, p.xy));
    v += dpdx(a) + dpdy(a) + fwidth(a) + dpdxFine(a) + dpdyFine(a) + fwidthFine(a);
    v += dpdxCoarse(a) + dpdyCoarse(a) + fwidthCoarse(a) * f32(any(a > v) || all(a < v));
    let q = unpack4x8unorm(pack4x8unorm(a.xyzx)) + unpack4x8snorm(pack4x8snorm(a.xyzx));
    let h = unpack2x16unorm(pack2x16unorm(a.xy)) + unpack2x16snorm(pack2x16snorm(a.xy));
    return q + vec4f(v, h.x + bitcast<f32>(p.xy.x));)")));
  EXPECT_THAT(text, HasSubstr("OpCapability DerivativeControl"));
}

TEST(Spirv, PointersOfEveryKindCanBePassed) {
  const Blueprint blueprint = blueprint_of(shading(R"(
    struct Pair { a: f32, b: array<f32, 3> }
    var<private> seed = 2.0;
    var one = Pair();
    var pairs: array<Pair, 8>;
    var skew: mat3x2f;
    fn bump(x: ptr<function, f32>) { *x += 1; }
    fn bump_all(pair: ptr<function, Pair>) { bump(&pair.a); bump(&pair.b[i32(pair.a)]); }
    fn first(pair: ptr<function, Pair>) -> f32 { return pair.a + seed; }
    fn of_captures(i: i32) -> vec2f { return vec2f(one.first(), pairs[i].first()); })",
                                                   R"(
    var own = pairs;
    own[p.xy.x].bump_all();
    seed += skew[p.xy.y].x;
    return vec3f(of_captures(p.xy.x), own[0].first());)"));
  EXPECT_THAT(fields(blueprint), ElementsAre("pairs: array<Pair, 8>", "skew: mat3x2f", "one.a: f32"));
  EXPECT_THAT(disassembly(blueprint), HasSubstr("Private %float_2"));
}

TEST(Spirv, AVariableIsZeroedInEachRoundOfALoop) {
  const std::string text = disassembly(blueprint_of(
      shading("", "var sum = vec3f(); for (i in 0..p.xy.x) { var x: vec2u; x.x++; sum.x += f32(x.x); } return sum;")));
  const size_t end = text.find(" = OpConstantNull %v2uint");
  ASSERT_NE(end, std::string::npos);
  const size_t start = text.rfind('%', end);
  EXPECT_THAT(text.substr(text.find("OpLoopMerge")), HasSubstr(" " + text.substr(start, end - start) + "\n"));
}

TEST(GpuErrors, AssigningToACapture) {
  const std::string source = R"(var total = 0.0; var all: array<f32, 4>; var camera = OrbitCamera();
    fn bump(x: ptr<function, f32>) { *x += 1; }
    fn change(i: i32) {
      total = 1;
      camera.target.x += 1;
      all[i] = 1;
      bump(&all[i]);
      camera.update();
    }
    fn frame() { shade (p) { change(p.xy.x); return vec4f(); } })";
  EXPECT_THAT(errors(source), ElementsAre("assigns-capture 4", "assigns-capture 5", "assigns-capture 6",
                                          "assigns-capture 7", "assigns-capture 8"));
  EXPECT_THAT(errors("fn frame() { var local = 0; shade (p) { local++; return vec4f(); } }"),
              ElementsAre("assigns-capture 1"));
  EXPECT_THAT(build(source).errors.at(0).message, HasSubstr("'total'"));
}

TEST(GpuErrors, HostOnlyWork) {
  EXPECT_THAT(errors(shading("var items = list<f32>(); fn inner() { shade (p) { return vec4f(); } }", R"(
    print("x", items);
    let t = texture(4, 4);
    items.push(1);
    let fresh = list<i32>();
    assert("{p.xy}".len > 0);
    inner();
    return t[p.xy];)")),
              ElementsAre("host-only 1", "host-only 3", "host-only 4", "host-only 5", "host-only 6", "host-only 7"));
}

TEST(GpuErrors, AreShownInTheUsersCodeWithTheWayToTheSite) {
  const std::vector<Diagnostic> found = build(R"(fn check(x: i32) { canvas.clear(vec4f()); }
    fn frame() {
      shade (p) {
        check(p.xy.x);
        return vec4f();
      }
    })")
                                            .errors;
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_EQ(found[0].place.file, "sketches/main.limn");
  EXPECT_EQ(found[0].place.line, 1U);
  EXPECT_THAT(found[0].message, HasSubstr("'clear'"));
  ASSERT_THAT(found[0].notes, SizeIs(2));
  EXPECT_EQ(found[0].notes[0].place.line, 4U);
  EXPECT_EQ(found[0].notes[1].place.line, 3U);
}

TEST(GpuErrors, ChoosingOnTheGpuWhatTheHostMustKnow) {
  const std::string source = shading(R"(var a = texture(); var maps = [a, a]; var items = list<f32>();)"
                                     R"(fn either(c: bool) -> Texture { if (c) { return a; } return maps[0]; })",
                                     R"(
    let x = items[p.xy.x];
    let y = maps[p.xy.x][p.xy];
    let z = (p.xy.x > 0 ? a : maps[1])[p.xy];
    var wrap: Wrap = .repeat;
    return a.sample(p.pos, wrap: wrap) + either(p.xy.x > 0)[p.xy];)");
  EXPECT_THAT(errors(source), ElementsAre("chosen-on-gpu 1", "chosen-on-gpu 3", "chosen-on-gpu 4", "chosen-on-gpu 5",
                                          "chosen-on-gpu 7"));
  for (const Diagnostic& each : build(source).errors) EXPECT_THAT(each.message, HasSubstr("before the site"));
}

TEST(GpuErrors, Recursion) {
  EXPECT_THAT(
      errors(shading("fn a(n: i32) -> f32 { return b(n); } fn b(n: i32) -> f32 { return n > 0 ? a(n - 1) : 0.0; }",
                     "return vec3f(a(3));")),
      ElementsAre("gpu-recursion 1"));
}

TEST(GpuErrors, CallsDeeperThanTheLimit) {
  const auto chain = [](int depth, const std::string& body) {
    return shading(repeated(depth - 1, "fn f{0}() {{ f{1}(); }}") + fmt::format("fn f{}() {{}}", depth - 1),
                   body + "return vec4f();");
  };
  EXPECT_THAT(errors(chain(256, "f0();")), IsEmpty());
  EXPECT_THAT(errors(chain(257, "f0();")), ElementsAre("calls-too-deep 1"));
  EXPECT_THAT(errors(chain(257, "f100(); f0();")), ElementsAre("calls-too-deep 1"));
}

TEST(GpuErrors, FragmentWorkInAVertexStage) {
  EXPECT_THAT(
      errors(drawing("fn cut() { discard; }", "cut(); return vec4f(dpdx(v.uv), 0, 1);", "cut(); return vec4f();")),
      ElementsAre("wrong-stage 1", "wrong-stage 2"));
}

TEST(GpuErrors, TooManyTexturesOrSamplersInAStage) {
  const std::string textures = repeated(17, "var t{0} = texture();");
  const auto sum = [](int count, const std::string& term) {
    return "return vec4f()" + repeated(count, " + " + term) + ";";
  };
  EXPECT_THAT(errors(drawing(textures, "return t16[vec2i()];", sum(16, "t{0}.sample(f.pos)"))), IsEmpty());
  EXPECT_THAT(errors(shading(textures, sum(17, "t{0}[p.xy]"))), ElementsAre("too-many-textures 2"));
  EXPECT_THAT(errors(shading(textures + "var w: array<Wrap, 17>;", sum(17, "t0.sample(p.pos, wrap: w[{0}])"))),
              ElementsAre("too-many-samplers 2"));
}

TEST(GpuErrors, DataThatIsTooLarge) {
  EXPECT_EQ(blueprint_of(shading("var a: array<f32, 4096>;", "return vec3f(a[p.xy.x]);")).uniforms.size, 65536U);
  EXPECT_THAT(errors(shading("var a: array<f32, 4097>;", "return vec3f(a[p.xy.x]);")),
              ElementsAre("uniforms-too-large 2"));
  EXPECT_THAT(errors(shading("", "var a: array<f32, 100000>; return vec3f(a[p.xy.x]);")),
              ElementsAre("shader-too-large 2"));
}

TEST(GpuErrors, CallsThatDoubleAtEachLevel) {
  const std::string calls = repeated(80, "fn f{0}() {{ f{1}(); f{1}(); }}") + "fn f80() {}";
  EXPECT_THAT(errors(shading(calls, "f70(); return vec4f();")), IsEmpty());
  EXPECT_THAT(errors(shading(calls, "f0(); return vec4f();")), ElementsAre("shader-too-large 2"));
}

TEST(GpuErrors, SpecializationsThatDoubleAtEachLevel) {
  const std::string types = repeated(22, "struct S{0} {{ a: S{1}, b: S{1} }}") + "struct S22 { x: f32 } var s: S0;";
  const std::string calls = repeated(22, "fn f{0}(s: S{0}) {{ f{1}(s.a); f{1}(s.b); }}") + "fn f22(s: S22) {}";
  EXPECT_THAT(errors(shading(types + calls, "f0(s); return vec4f();")), ElementsAre("shader-too-large 2"));
}

}  // namespace
}  // namespace limn
