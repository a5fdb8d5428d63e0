// Features and pipelines, as far as the compiler goes.

#include <gmock/gmock.h>

#include "blueprint/features.hpp"
#include "compiler/mistakes.hpp"

namespace limn::test {
namespace {

using testing::ElementsAre;
using testing::Field;

Callable callable(const std::string& source) { return program_of(source)->features->callables.back(); }

TEST(Features, NeedsComeFromTheCode) {
  const Callable plain = callable("@feature(before_opaque) fn f(view: View) { print(view.size); }");
  EXPECT_EQ(hook_names[plain.hook], "before_opaque");
  EXPECT_FALSE(plain.samples_color || plain.samples_depth || plain.features.has(ShaderFeature::compute));

  const Callable deep = callable(R"(
    fn far(view: View, xy: vec2i) -> f32 { return view.distance(xy); }
    @feature fn f(view: View) { shade (p in view.transient()) { return vec4f(far(view, p.xy)); } })");
  EXPECT_TRUE(deep.samples_depth);
  EXPECT_FALSE(deep.samples_color || deep.features.has(ShaderFeature::compute));

  const Callable kernel = callable(R"(@feature fn f(view: View) {
    let out = view.transient();
    parallel for (p in out) { out[p.xy] = view.color[p.xy]; } })");
  EXPECT_TRUE(kernel.samples_color && kernel.features.has(ShaderFeature::compute));
}

TEST(Features, ACallWithoutTheLeadingArgumentsIsKept) {
  EXPECT_EQ(output_of(R"(
    @feature fn f(view: View, a = 1.0) {}
    @pixel_effect fn twice(color: vec4f, p: Pixel, by = 2.0) -> vec4f { return color * by; }
    fn setup() {
      let all = [f(a: 2), f(), twice(3), twice];
      print(all[0].function, all[2].function, all[0].site == all[1].site, twice(vec4f(1), Pixel()).x);
    })"),
            "f twice false 2");
}

TEST(Features, TheStateThatShadersReadIsListed) {
  const auto program = program_of(R"(
    var gains = [1.0, 2.0];
    var unused = 1.0;
    let map = texture(2, 2);
    @uniform(draw) var tint: vec4f;
    @fragment fn mine() -> @location(0) vec4f { return tint; }
    @pixel_effect fn f(color: vec4f, p: Pixel, by = 2.0) -> vec4f {
      return env.key("a") ? color * gains[1] * env.time * by : map[p.xy];
    })");
  const auto named = [](const char* name) { return Field(&NamedValue::name, name); };
  EXPECT_THAT(program->features->shared, ElementsAre(named("tint"), named("is_down(\"a\")"), named("package::gains[1]"),
                                                     named("env.time"), named("package::map")));
  EXPECT_EQ(program_of("fn frame() {}")->features, nullptr);
}

TEST(Features, Mistakes) {
  expect_each({
      {"cannot-await", "@feature fn f(view: View) { ^await next_frame(); }"},
      {"cannot-await", "fn g() { ^gpu.sync(); } @pipeline fn f(view: View) { g(); }"},
      {"bad-attribute", "@feature(^later) fn f(view: View) {}"},
      {"bad-attribute", "@pixel_effect(^after_opaque) fn f(c: vec4f, p: Pixel) -> vec4f { return c; }"},
      {"bad-attribute", "@feature @^pipeline fn f(view: View) {}"},
      {"bad-signature", "@feature fn ^f(strength: f32) {} fn frame() { _ = f(1); }"},
      {"wrong-hook", "@feature(before_opaque) fn f(view: View) { _ = ^view.color; }"},
      {"wrong-hook", "@feature(after_opaque) fn f(view: View) { ^view.replace_color(view.color); }"},
      {"wrong-view", "@pipeline fn f(view: View) { _ = ^view.depth; }"},
      {"wrong-view", "@feature fn f(view: View) { ^view.forward(); }"},
      {"unused-result", "@feature fn f(view: View) {} fn frame() { ^f(); }"},
      {"argument-count", "@feature fn f(view: View, a: f32) {} fn frame() { _ = ^f(); }"},
      {"unknown-argument", "@feature fn f(view: View, a = 1.0) {} fn frame() { _ = f(b: ^1); }"},
      {"wrong-stage", "@surface fn f(s: ptr<function, Surface>) { s.roughness = ^dpdx(s.uv.x); }"},
  });
}

}  // namespace
}  // namespace limn::test
