// Materials and fullscreen passes in GLSL.

#include "render/rig.hpp"

namespace limn::test {
namespace {

Library library_of(const std::string& limn, const std::string& path, const std::string& glsl) {
  const auto files = std::make_shared<MemoryResolver>();
  files->set("main.limn", limn);
  files->set(path, "#version 300 es\nprecision highp float;\n" + glsl);
  return must(Library::open(files, "main.limn"));
}

TEST(GpuGlslPasses, AFragmentShaderFillsTheScreen) {
  const Set set(library_of("import package::halves::halves_frag;", "halves.frag", R"(
    in vec2 uv;
    uniform vec4 top, viewport;
    uniform sampler2D bottom;
    out vec4 color;
    void main() { color = uv.y < 0.5 ? top * viewport.z / 4. : texture(bottom, uv); })"));
  const Texture picture = must(set.engine.texture({1, 1, TextureFormat::rgba8unorm}, blue));
  EXPECT_EQ(set.map([&](RenderContext& context) {
    const Target target = context.transient("halves");
    context.fullscreen("halves_frag", target, {{"top", pure_red}, {"bottom", picture}});
    context.present(target);
  }),
            "rrrr rrrr bbbb bbbb");
}

TEST(GpuGlslPasses, AFragmentShaderDrawsAMaterial) {
  const Set set(library_of(R"(
    import std::render::mesh::place;
    import package::sides::sides_frag;
    program sides { vertex: place, fragment: sides_frag })",
                           "sides.frag", R"(
    in vec3 normal, position;
    uniform vec4 left;
    out vec4 color;
    void main() { color = position.x < 0. ? left : vec4(normal, 1); })"));
  const Material material;
  material.set_program("forward", "sides");
  material.set({{"left", pure_green}});
  set.tile(0, 0, material);
  set.tile(3, 1, material);
  EXPECT_EQ(set.map(set.renderer()), "g... ...b .... ....");
}

TEST(GpuGlslPasses, SurfacesAndEffectsCallGlsl) {
  const Set set(library_of(R"(
    import package::paints::turned;
    @surface fn turn(s: ptr<function, Surface>) { s.color = turned(s.color); }
    @pixel_effect fn turn_again(color: vec4f, p: Pixel) -> vec4f { return turned(color); })",
                           "paints.glsl", "vec4 turned(vec4 color) { color.gbr = color.rgb; return color; }"));
  const Material material = flat_color(pure_red);
  material.set_surface("turn");
  set.tile(0, 0, material);
  set.tile(1, 0, flat_color(pure_red));
  EXPECT_EQ(set.map(set.renderer(plain({Feature::effect("turn_again")}))), "bg.. .... .... ....");
}

}  // namespace
}  // namespace limn::test
