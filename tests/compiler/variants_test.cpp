// What is settled as a program is linked: variants, chains, and the shaders of `std/`.

#include <gmock/gmock.h>

#include <random>

#include "compiler/mistakes.hpp"
#include "support/results.hpp"

namespace limn::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Strings = std::vector<std::string>;

constexpr CodeTargets all_targets{.wgsl = true, .glsl = true};

const Files standard{{"std/render/trial.limn", R"(
  struct Surface { position: vec3f, color: vec4f }
  @hook fn apply_surface(s: ptr<function, Surface>) {}
  @hook fn apply_effects(color: vec4f, p: Pixel) -> vec4f { return color; }
  @vertex fn place(@location(0) at: vec3f) -> @builtin(position) vec4f {
    var s = Surface(at, vec4f());
    apply_surface(&s);
    return vec4f(s.position, 1);
  }
  @fragment fn paint() -> @location(0) vec4f {
    var s: Surface;
    apply_surface(&s);
    return s.color;
  }
  @fragment fn finish() -> @location(0) vec4f { return apply_effects(vec4f(1), Pixel()); }
  program solid { vertex: place, fragment: paint }
  program effects { fragment: finish })"}};

std::shared_ptr<const Shaders> shaders_of(const std::string& source) {
  const Compilation compilation =
      compile(source, standard, {.modules = {"std::render::trial"}, .standard_folder = "std"});
  if (!compilation.shaders) throw std::runtime_error(to_string(compilation.diagnostics.front()));
  return compilation.shaders;
}

/// The textures, the samplers and the fields of blocks.
Strings inputs(const Blueprint& blueprint) {
  Strings all;
  for (const Slot& slot : blueprint.program->slots) {
    if (slot.kind != SlotKind::uniform_buffer) all.push_back(slot.name);
    for (const UniformField& field : slot.block.fields) all.push_back(field.name);
  }
  return all;
}

std::shared_ptr<const Shaders> with_flags(const std::string& body) {
  return shaders_of(R"(
    @variant var a: bool;
    @variant var b: bool;
    @uniform(frame) var x: f32;
    @uniform(material) var map: texture_2d<f32>;
    @uniform(material) var how: sampler;
    fn either() -> bool { return a || b; }
    fn read(t: texture_2d<f32>, s: sampler) -> vec4f { return textureSampleLevel(t, s, vec2f(), 0); }
    @fragment fn main() -> @location(0) vec4f { )" +
                    body + " return vec4f(); } program p { fragment: main }");
}

bool reads_map(const Shaders& shaders, const Strings& flags) {
  return std::ranges::count(inputs(must(shaders.link("p", all_targets, {flags}))), "map") != 0;
}

TEST(Variants, WhatIsBehindAFalseFlagIsLeftOut) {
  for (const char* body : {
           "if (a) { return read(map, how); }",
           "if (!a) { return vec4f(1); } else { return read(map, how); }",
           "if (!a) { return vec4f(1); } if (x > 0) { return read(map, how); }",
           "let on = x > 0 && a; if (on) { return read(map, how); }",
           "if (!(x > 0 || !a)) { return read(map, how); }",
           "if (a & (x > 0)) { return read(map, how); }",
           "if (either()) { return read(map, how); }",
           "let c = a ? read(map, how) : vec4f(); if (x > 0) { return c; }",
           "for (var i = 0; i < 4; i++) { if (!a) { continue; } if (x > f32(i)) { return read(map, how); } }",
           "switch (i32(x)) { case 1: { if (a) { return read(map, how); } } default: {} }",
       }) {
    const auto shaders = with_flags(body);
    EXPECT_FALSE(reads_map(*shaders, {"unknown"})) << body;
    EXPECT_TRUE(reads_map(*shaders, {"a"})) << body;
  }
}

TEST(Variants, WhatMayChangeIsNotFolded) {
  for (const char* body : {
           "var on = a; if (x > 0) { on = true; } if (on) { return read(map, how); }",
           "var on = a; for (var i = 0; i < 2; i++) { if (on) { return read(map, how); } on = true; }",
           "var on = a; let p = &on; *p = true; if (on) { return read(map, how); }",
           "loop { if (!a) { break; } let c = read(map, how); continuing { break if c.x > 0; } }",
       }) {
    EXPECT_TRUE(reads_map(*with_flags(body), {})) << body;
  }
}

TEST(Variants, RandomConditionsFoldToTheirValue) {
  std::mt19937 random(5);
  // With a bit for each setting of the two flags.
  const auto make = [&](const auto& self, int depth) -> std::pair<std::string, unsigned> {
    if (depth == 0) return random() % 2 == 0 ? std::pair("a", 0b1010U) : std::pair("b", 0b1100U);
    const auto [p, x] = self(self, depth - 1);
    const auto [q, y] = self(self, depth - 1);
    switch (random() % 7) {
      case 0: return {"(" + p + " && " + q + ")", x & y};
      case 1: return {"(" + p + " || " + q + ")", x | y};
      case 2: return {"(" + p + " & " + q + ")", x & y};
      case 3: return {"(" + p + " | " + q + ")", x | y};
      case 4: return {"(" + p + " != " + q + ")", x ^ y};
      case 5: return {"(" + p + " ? " + q + " : !b)", (x & y) | (~x & 0b0011U)};
      default: return {"!" + p, ~x};
    }
  };
  const std::array<Strings, 4> settings{{{}, {"a"}, {"b"}, {"a", "b"}}};
  for (int round = 0; round < 20; ++round) {
    const auto [condition, truth] = make(make, 3);
    const auto shaders = with_flags("if (" + condition + ") { return read(map, how); }");
    for (unsigned i = 0; i < 4; ++i) EXPECT_EQ(reads_map(*shaders, settings[i]), (truth >> i & 1U) != 0) << condition;
  }
}

TEST(Variants, AFlagIsFalseOnTheCpu) {
  EXPECT_EQ(output_of("@variant var a: bool; fn setup() { print(a); }"), "false");
}

const std::string chained = R"(
  import std::render::trial::Surface;
  @slider(0, 4) var speed = 2.0;
  let grain = texture(4, 4);
  @surface fn wave(s: ptr<function, Surface>, height = 0.5) { s.position.y += height * sin(env.time * speed); }
  @surface fn mapped(s: ptr<function, Surface>, map: Texture) { s.color = map.sample(s.position.xy) * grain[vec2i()]; }
  @pixel_effect fn tint(color: vec4f, p: Pixel, by = vec3f(1, 2, 3)) -> vec4f { return color * vec4f(by, p.uv.x); })";

TEST(Chains, ArgumentsAndStateJoinTheDrawGroup) {
  const auto shaders = shaders_of(chained);
  const Blueprint blueprint = must(shaders->link("solid", all_targets, {.chain = {"wave", "mapped", "wave"}}));
  EXPECT_THAT(inputs(blueprint), ElementsAre("0.height", "2.height", "env.time", "package::speed", "1.map",
                                             "1.map.sampler", "package::grain"));
  const Slot& block = blueprint.program->slots[0];
  EXPECT_EQ(block.group, 2);
  const auto word = [](float value) { return std::bit_cast<Word>(value); };
  EXPECT_THAT(block.defaults, ElementsAre(word(0.5F), word(0.5F), 0, word(2)));
  EXPECT_EQ(blueprint.program->slots[1].stages, stage_bit(ShaderStage::vertex) | stage_bit(ShaderStage::fragment));
  EXPECT_THAT(inputs(must(shaders->link("solid", all_targets))), IsEmpty());
}

TEST(Chains, AnEffectFeedsTheNext) {
  const auto shaders = shaders_of(chained);
  const Blueprint blueprint = must(shaders->link("effects", all_targets, {.chain = {"tint", "tint"}}));
  EXPECT_THAT(inputs(blueprint), ElementsAre("0.by", "1.by"));
  EXPECT_EQ(shaders->link("effects", {}, {.chain = {"wave"}}).error().id, "wrong-chain");
  EXPECT_EQ(shaders->link("effects", {}, {.chain = {"none"}}).error().id, "unknown-function");
  const Shaders::Chainable& tint = *must(shaders->find_chainable("tint"));
  EXPECT_EQ(tint.kind, ChainKind::pixel_effect);
  ASSERT_EQ(tint.parameters.size(), 1);
  EXPECT_EQ(tint.parameters[0].name, "by");
  EXPECT_EQ(tint.parameters[0].usual.size(), 3);
}

TEST(Chains, OnlyASurfaceThatMayWriteThePositionMovesVertices) {
  const auto moves = [](const std::string& body) {
    return must(shaders_of(R"(import std::render::trial::Surface;
      fn lift(p: ptr<function, vec3f>) { p.y += 1; }
      fn paint(s: ptr<function, Surface>) { s.color.x = s.position.x; }
      @surface fn f(s: ptr<function, Surface>) { )" +
                           body + "}")
                    ->find_chainable("f"))
        ->moves_vertices;
  };
  for (const char* body :
       {"s.position.x = 1;", "lift(&s.position);", "*s = Surface();", "s.position[i32(s.color.x)] = 1;"})
    EXPECT_TRUE(moves(body)) << body;
  for (const char* body : {"paint(s);", "var p = s.position; lift(&p); s.color.xyz = p;"})
    EXPECT_FALSE(moves(body)) << body;
}

TEST(Chains, Mistakes) {
  expect_each({
      {"bad-attribute", "@variant var ^a = true;"},
      {"bad-attribute", "@^hook fn f() {}"},
      {"bad-signature", "@pixel_effect fn ^f(color: vec4f) -> vec4f { return color; }"},
      {"bad-signature", "@surface fn ^f(s: ptr<function, f32>) {}"},
      {"bad-type", "@pixel_effect fn f(c: vec4f, p: Pixel, ^name: string) -> vec4f { return c; }"},
      {"assigns-capture", "var n = 0; @pixel_effect fn f(c: vec4f, p: Pixel) -> vec4f { ^n = 1; return c; }"},
  });
}

TEST(StandardShaders, AreLinkedButNotListed) {
  const auto shaders = shaders_of(R"(
    import std::render::trial::place;
    @uniform(frame) var mine: vec4f;
    @fragment fn paint() -> @location(0) vec4f { return mine; }
    program solid { vertex: place, fragment: paint })");
  EXPECT_EQ(shaders->entry_points().size(), 1);
  EXPECT_EQ(shaders->programs().size(), 1);
  EXPECT_THAT(inputs(must(shaders->link("solid", {}))), ElementsAre("mine"));
  EXPECT_THAT(inputs(must(shaders->link("std::render::trial::solid", {}))), IsEmpty());
  EXPECT_TRUE(shaders->has_program("effects"));
  EXPECT_THAT(compile("fn frame() { shade (p) { return vec4f(1); } }").shaders->standard_programs(), IsEmpty());
  EXPECT_EQ(compile("", {}, {.modules = {"std::none"}}).diagnostics.at(0).id, "unknown-module");
}

TEST(StandardShaders, AnErrorInAStandInNamesItsFile) {
  const Compilation compilation =
      compile("import std::render::trial::f; fn setup() { f(); }",
              {{"mine/render/trial.limn", "\nfn f() { nothing(); }"}}, {.standard_folder = "mine"});
  ASSERT_EQ(compilation.diagnostics.size(), 1);
  EXPECT_EQ(compilation.diagnostics[0].place.file, "mine/render/trial.limn");
  EXPECT_EQ(compilation.diagnostics[0].place.line, 2);
}

TEST(StandardShaders, AStructWithTexturesIsBoundByItsParts) {
  const auto shaders = shaders_of(R"(
    struct Look { tint: vec4f, unused: f32, map: Texture }
    @uniform(material) var look: Look;
    fn color(l: Look) -> vec4f { return l.tint * l.map.sample(vec2f()); }
    @fragment fn main() -> @location(0) vec4f { return color(look); }
    program p { fragment: main })");
  EXPECT_THAT(inputs(must(shaders->link("p", all_targets))), ElementsAre("look.tint", "look.map", "look.map.sampler"));
}

}  // namespace
}  // namespace limn::test
