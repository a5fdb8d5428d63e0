// Fragment shaders with a `main`, as glslViewer runs them.

#include "sketch/toys/fixture.hpp"

namespace limn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct PlainShader : ToyTest {
  PlainShader() : ToyTest("plain.frag") {}
};

TEST_F(PlainShader, ItRunsInTheGlslOfAnyAge) {
  for (const auto& [top, color] : {std::pair("", "gl_FragColor"),
                                   {"#ifdef GL_ES\nprecision mediump float;\n#endif", "gl_FragColor"},
                                   {"precision mediump float;", "gl_FragData[0]"},
                                   {"out vec4 color;", "color"},
                                   {"#version 100\nprecision mediump float;", "gl_FragColor"},
                                   {"#version 120", "gl_FragColor"},
                                   {"// A title\n#version 300 es\nprecision highp float; out vec4 color;", "color"},
                                   {"#version 330 core\nout vec4 color;", "color"},
                                   {"#version 450\nlayout(location = 0) out vec4 color;", "color"}}) {
    open(
        fmt::format("{}\nuniform vec2 u_resolution;\nvoid main() {{\n"
                    "{} = vec4(2. * gl_FragCoord.xy, u_resolution.x, 0) / 255.; }}",
                    top, color));
    EXPECT_EQ(corners(), (Corners{rgb(1, 7, 8), rgb(15, 7, 8), rgb(1, 1, 8), rgb(15, 1, 8)})) << top;
  }
}

TEST_F(PlainShader, TheTimeMovesOnAndTheMouseNeedsNoButton) {
  input.pointer = {6, 1};
  open(
      "uniform float u_time; uniform vec2 u_mouse;\n"
      "void main() { gl_FragColor = vec4(u_mouse, 16. * u_time + dFdy(gl_FragCoord.y), 1) / 255.; }");
  EXPECT_EQ(next(4), rgb(6, 3, 5));
}

TEST_F(PlainShader, AUniformOfItsOwnIsSetByName) {
  const std::string source = R"(uniform vec2 pair; uniform int count; uniform bool on;
    void main() { if (on) gl_FragColor = vec4(pair, count, 1) / 255.; else gl_FragColor = vec4(0); })";
  EXPECT_EQ(open(source), black);
  options.toy.settings = {"pair=3,4", "count=5", "on=true"};
  EXPECT_EQ(open(source), rgb(3, 4, 5));
  options.toy.settings = {"cuont=5"};
  EXPECT_THAT(refusal(source), AllOf(HasSubstr("unknown-setting"), HasSubstr("count")));
}

TEST_F(PlainShader, AUniformStartsWithTheValueThatItIsDeclaredWith) {
  const std::string source = R"(uniform vec3 tint = vec3(1, 0, 0); uniform mat3 turn = mat3(1);
    void main() { gl_FragColor = vec4(turn * tint, 1); })";
  EXPECT_EQ(open(source), red);
  options.toy.settings = {"tint=0,0,1"};
  EXPECT_EQ(open(source), blue);
}

TEST_F(PlainShader, ATextureComesFromASettingOrAChannel) {
  const std::string source = R"(uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution; varying vec2 v_texcoord;
    void main() { gl_FragColor = texture2D(u_tex0, (floor(v_texcoord * u_tex0Resolution) + 0.5) / 2., -9.); })";
  EXPECT_THAT(refusal(source), AllOf(StartsWith("missing-file plain.frag:2"), HasSubstr("--set u_tex0=FILE")));
  for (const toys::Options& given :
       {toys::Options{.settings = {"u_tex0=quarters.png"}}, {.channels = {"quarters.png"}}}) {
    options.toy = given;
    open(source);
    EXPECT_EQ(corners(), upright);
  }
}

TEST_F(PlainShader, AnySamplerHasAResolutionAndShadertoysNamesWork) {
  options.toy.settings = {"photo=quarters.png"};
  open(R"(uniform sampler2D photo; uniform vec2 photoResolution; uniform float iGlobalTime, iFrameRate;
    void main() { gl_FragColor = vec4(photoResolution.x, 16. * iGlobalTime, iFrameRate, 1) / 255.; })");
  EXPECT_EQ(next(3), rgb(2, 3, 16));
}

TEST_F(PlainShader, AFileForSeveralToolsRunsAsTheOneThatItHasAnEntryFor) {
  const std::string image = "void mainImage(out vec4 o, vec2 p) { o = vec4(0, 1, 0, 1); }\n";
  const std::string main = "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); gl_FragColor.r = 1.; }\n";
  EXPECT_EQ(open(image + main), rgb(255, 255));
  EXPECT_EQ(open(image + "#ifdef ELSEWHERE\n" + main + "#endif"), green);
  scratch.write("image.glsl", image);
  EXPECT_EQ(open("#include \"image.glsl\""), green);
}

TEST_F(PlainShader, WhatLimnLacksIsNamedWhereItIsUsed) {
  const auto using_one = [&](std::string_view declaration, std::string_view use) {
    return refusal(fmt::format("{};\nvoid main() {{\n  gl_FragColor = {};\n}}", declaration, use));
  };
  EXPECT_THAT(using_one("uniform sampler2D u_scene", "texture2D(u_scene, vec2(0))"),
              StartsWith("unsupported plain.frag:3: 'u_scene'"));
  EXPECT_THAT(using_one("varying vec4 v_normal", "v_normal"),
              AllOf(StartsWith("unsupported plain.frag:3"), HasSubstr("'v_normal'")));
  EXPECT_THAT(using_one("uniform mat4 u_view", "u_view[0]"),
              AllOf(StartsWith("unsupported plain.frag:3"), HasSubstr("'u_view'")));
  EXPECT_THAT(using_one("float a", "b"), StartsWith("glsl plain.frag:3: 'b'"));
  for (const std::string layout : {"origin_upper_left", "pixel_center_integer"}) {
    EXPECT_THAT(using_one("#version 330\nlayout(" + layout + ") in vec4 gl_FragCoord", "gl_FragCoord"),
                AllOf(StartsWith("glsl-unsupported plain.frag"), HasSubstr(layout)));
  }
  EXPECT_THAT(refusal("void main() {}"), StartsWith("no-color plain.frag:1"));
}

}  // namespace
}  // namespace limn::test
