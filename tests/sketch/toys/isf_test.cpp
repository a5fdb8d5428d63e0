#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "sketch/panel.hpp"
#include "sketch/toys/fixture.hpp"

namespace limn::test {
namespace {

using sketch::Control;
using sketch::ControlKind;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// `header` is what lies between the braces. `body` starts at line 4 if that is one line.
std::string isf(std::string_view header, std::string_view body) {
  return fmt::format("/*{{ {} }}*/\n#define BYTES(numbers) vec4(vec3 numbers / 255., 1)\nvoid main() {{\n{}\n}}",
                     header, body);
}

/// Shows three whole numbers as the pixel's bytes.
std::string bytes(std::string_view numbers) { return fmt::format("gl_FragColor = BYTES(({}));", numbers); }

constexpr std::string_view takes_picture = R"("INPUTS": [{"NAME": "picture", "TYPE": "image"}])";
constexpr std::string_view every_control = R"("INPUTS": [
  {"NAME": "gain", "TYPE": "float", "LABEL": "Gain \"{x}\" \\ é\r", "MIN": 1, "MAX": 9, "DEFAULT": 2},
  {"NAME": "mode", "TYPE": "long", "VALUES": [30, 10, 20], "LABELS": ["High", "Low", "\"}"], "DEFAULT": 10},
  {"NAME": "on", "TYPE": "bool", "DEFAULT": 0},
  {"NAME": "spot", "TYPE": "point2D", "DEFAULT": [3, 4]},
  {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.2, 0.4, 0.6, 1]},
  {"NAME": "kick", "TYPE": "event"}])";
constexpr std::string_view show_controls = R"(float x = gl_FragCoord.x;
  gl_FragColor = x < 1. ? BYTES((gain, mode, on)) : x < 2. ? BYTES((spot, kick)) : tint;)";

struct Isf : ToyTest {
  Isf() : ToyTest("effect.fs") { options.panel = &panel; }

  std::array<Rgba, 3> controls() { return {pixel(0), pixel(1), pixel(2)}; }
  void edit(size_t index, Word value) {
    Control& control = panel.calls.controls()[index];
    control.numbers.value[0] = value;
    control.edited = true;
  }

  sketch::Panel panel;
};

TEST_F(Isf, ItsCoordinatesStartAtTheBottomLeftInBothVersions) {
  for (const std::string name : {"isf_FragNormCoord", "vv_FragNormCoord"}) {
    open(isf("", bytes(fmt::format("16. * {0}, 2. * gl_FragCoord.y + 40. * dFdy({0}.y)", name))));
    EXPECT_EQ(corners(), (Corners{rgb(1, 14, 17), rgb(15, 14, 17), rgb(1, 2, 11), rgb(15, 2, 11)}));
  }
}

TEST_F(Isf, TheUniformsFollowTheFrames) {
  EXPECT_EQ(open(isf("", bytes("FRAMEINDEX, 32. * TIME, 160. * TIMEDELTA"))), black);
  EXPECT_EQ(next(3), rgb(3, 6, 10));
  EXPECT_EQ(open(isf("", bytes("RENDERSIZE, PASSINDEX"))), rgb(8, 4));
  EXPECT_EQ(open(isf("", bytes("DATE.x - 1900., DATE.yz"))), rgb(100, 1, 1));
}

TEST_F(Isf, AlphaDarkensThePictureAsItWouldOverBlack) {
  open(isf("", "gl_FragColor = vec4(1, 1, 1, 0.4);"));
  const std::vector<float> light = must(sketch->executor().read_linear_canvas());
  EXPECT_NEAR(light[0], 0.4, 0.001);
  EXPECT_NEAR(light[3], 0.4, 0.001);
}

TEST_F(Isf, InputsHaveTheirDefaultsOrTheirSettings) {
  open(isf(every_control, show_controls));
  EXPECT_EQ(controls(), (std::array{rgb(2, 10, 0), rgb(3, 4, 0), rgb(51, 102, 153)}));
  options.toy.settings = {"gain=7", "mode=High", "on=true", "spot=8,9", "tint=#102030", "kick=true"};
  open(isf(every_control, show_controls));
  EXPECT_EQ(controls(), (std::array{rgb(7, 30, 1), rgb(8, 9, 1), rgb(16, 32, 48)}));
  frames();
  EXPECT_EQ(pixel(1), rgb(8, 9, 0));
}

TEST_F(Isf, ItMayBeWrittenInOlderGlsl) {
  EXPECT_EQ(open(R"(/*{ "INPUTS": [{"NAME": "smooth", "TYPE": "float", "DEFAULT": 1}] }*/
    #version 120
    uniform float TIME;
    void main() { float flat = smooth; gl_FragColor = vec4(flat, TIME, 0, 1); })"),
            red);
}

TEST_F(Isf, ASettingThatDoesNotSuitSaysWhatWould) {
  for (const auto& [setting, reason] : {std::pair("gain=10", "a number from 1 to 9"),
                                        {"gain=nan", "a number from 1 to 9"},
                                        {"mode=15", "30 (High), 10 (Low)"},
                                        {"on=maybe", "true or false"},
                                        {"spot=1", "2 numbers"},
                                        {"tint=red", "#rrggbb"},
                                        {"gain", "name=value"},
                                        {"gian=1", "gain, mode, on, spot, tint, kick"}}) {
    options.toy.settings = {setting};
    EXPECT_THAT(refusal(isf(every_control, "")), HasSubstr(reason));
  }
}

TEST_F(Isf, InputsAreWidgetsWhoseValuesOutlastASave) {
  options.offline = false;
  open(isf(every_control, show_controls));
  const std::span<Control> shown = panel.calls.controls();
  std::vector<ControlKind> kinds;
  for (const Control& each : shown) kinds.push_back(each.kind);
  using enum ControlKind;
  ASSERT_THAT(kinds, testing::ElementsAre(slider, choice, toggle, number, color, button));
  EXPECT_EQ(shown[0].label, "Gain \"{x}\" \\ é\n");
  EXPECT_EQ(shown[0].numbers.range, (std::array{1.F, 9.F}));
  EXPECT_EQ(shown[1].text, "High\nLow\n\"}\n");

  edit(0, std::bit_cast<Word>(5.F));
  edit(1, 2);
  edit(2, 1);
  edit(4, std::bit_cast<Word>(1.F));
  edit(5, 1);
  frames();
  EXPECT_EQ(controls(), (std::array{rgb(5, 20, 1), rgb(3, 4, 1), rgb(255, 102, 153)}));
  save(isf(every_control, std::string(show_controls) + "gl_FragColor.b = 0.;"));
  EXPECT_EQ(controls(), (std::array{rgb(5, 20), rgb(3, 4), rgb(255, 102)}));
}

TEST_F(Isf, AnImageIsUprightHoweverItIsRead) {
  options.toy.settings = {"picture=quarters.png"};
  for (const char* read : {"IMG_THIS_PIXEL(picture)", "IMG_THIS_NORM_PIXEL(picture)",
                           "IMG_NORM_PIXEL(picture, gl_FragCoord.xy / RENDERSIZE)",
                           "IMG_PIXEL(picture, isf_FragNormCoord * IMG_SIZE(picture))",
                           "texture2D(picture, isf_FragNormCoord * _picture_imgRect.zw / _picture_imgSize)"}) {
    open(isf(takes_picture, fmt::format("gl_FragColor = {};", read)));
    EXPECT_EQ(corners(), upright) << read;
  }
  EXPECT_EQ(open(isf(takes_picture, bytes("IMG_SIZE(picture), 0"))), rgb(2, 2));
}

TEST_F(Isf, AFiltersPictureHasTheSizeThatItDrawsAndKeepsItsBytes) {
  const std::string filter = isf(R"("INPUTS": [{"NAME": "inputImage", "TYPE": "image"}])",
                                 "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy);");
  const Rgba stand_in = open(filter);
  EXPECT_NE(pixel(5, 3), stand_in);
  options.toy.settings = {"inputImage=quarters.png"};
  input.size = {8, 8};
  open(filter);
  EXPECT_EQ(corners(), upright);

  std::vector<uint8_t> ramp(256);
  std::iota(ramp.begin(), ramp.end(), 0);
  scratch.write("quarters.png", png_file(256, {ramp}, PngColor::grey));
  input.size = {256, 1};
  open(filter);
  const std::vector<uint8_t> shown = must(sketch->executor().read_encoded_canvas());
  for (size_t x = 0; x < 256; ++x) EXPECT_EQ(shown[4 * x], x);
}

TEST_F(Isf, AnImportedImageIsFoundFromTheFile) {
  const std::string body = "gl_FragColor = IMG_THIS_PIXEL(logo);";
  for (const char* header : {R"("IMPORTED": {"logo": {"PATH": "./quarters.png"}})",
                             R"("IMPORTED": [{"NAME": "logo", "PATH": "quarters.png"}])"}) {
    open(isf(header, body));
    EXPECT_EQ(corners(), upright);
  }
  EXPECT_THAT(refusal(isf(R"("IMPORTED": {"logo": {"PATH": "art/{a}\".png"}})", body)),
              AllOf(StartsWith("missing-file effect.fs:1"), HasSubstr("'art/{a}\".png'")));
}

TEST_F(Isf, PassesRunInOrderAtTheirOwnSizesAndKeepThePictureUpright) {
  options.toy.settings = {"picture=quarters.png"};
  const std::string body = R"(gl_FragColor = PASSINDEX == 0 ? IMG_THIS_PIXEL(picture)
    : PASSINDEX == 1 ? IMG_PIXEL(small, gl_FragCoord.xy / RENDERSIZE * 2.) : IMG_THIS_PIXEL(large);)";
  for (const char* last : {", {}", ""}) {
    open(isf(fmt::format(R"({}, "PASSES": [{{"TARGET": "small", "WIDTH": "$WIDTH / 4", "HEIGHT": 2}},
      {{"TARGET": "large"}} {}])",
                         takes_picture, last),
             body));
    EXPECT_EQ(corners(), upright) << last;
  }
}

TEST_F(Isf, OnlyAPersistentTargetLastsAndOnlyAFloatOnePassesOne) {
  const auto after_three_frames = [&](std::string_view header) {
    open(isf(header, R"(vec4 sum = IMG_THIS_PIXEL(total);
      gl_FragColor = PASSINDEX == 0 ? sum + 0.6 : vec4(sum.rgb * 10. / 255., 1);)"));
    return next(2)[0];
  };
  EXPECT_EQ(after_three_frames(R"("PASSES": [{"TARGET": "total"}, {}])"), 6);
  EXPECT_EQ(after_three_frames(R"("PASSES": [{"TARGET": "total", "PERSISTENT": true}, {}])"), 10);
  EXPECT_EQ(after_three_frames(R"("PERSISTENT_BUFFERS": ["total"], "PASSES": [{"TARGET": "total", "FLOAT": 1}, {}])"),
            18);
  EXPECT_EQ(after_three_frames(R"("PASSES": [{"TARGET": "total", "PERSISTENT": "true", "FLOAT": true}, {}])"), 18);
  input.size = {12, 9};
  frames();
  EXPECT_EQ(pixel(11, 0)[0], 24);
}

TEST_F(Isf, ASaveKeepsAPersistentTarget) {
  options.offline = false;
  const auto adding = [](int step) {
    return isf(R"("PASSES": [{"TARGET": "total", "PERSISTENT": true}])",
               fmt::format("gl_FragColor = IMG_THIS_PIXEL(total) + BYTES(({}, 0, 0));", step));
  };
  open(adding(1));
  EXPECT_EQ(next(2), rgb(3));
  save(adding(10));
  EXPECT_EQ(pixel(), rgb(13));
}

TEST_F(Isf, ASizeFollowsAnInput) {
  open(isf(R"json("INPUTS": [{"NAME": "scale", "TYPE": "float", "DEFAULT": 0.5}],
    "PASSES": [{"TARGET": "a", "WIDTH": "floor($WIDTH * $scale)", "HEIGHT": "$scale - 7"}, {}])json",
           bytes("IMG_SIZE(a), 0")));
  EXPECT_EQ(pixel(), rgb(4, 1));
  edit(0, std::bit_cast<Word>(0.9F));
  EXPECT_EQ(next(), rgb(7, 1));
}

/// Whole numbers that stay small, so that no rounding tells the two apart.
struct Sum {
  std::string text;
  int value;
  int binding;  ///< How tightly its outermost operator binds.

  std::string at_least(int wanted) const { return binding < wanted ? "(" + text + ")" : text; }
};

Sum any_sum(int depth) {
  const int number = *rc::gen::resize(100, rc::gen::inRange(0, 6));
  if (depth == 0)
    return *rc::gen::element(Sum{"$WIDTH", 8, 3}, Sum{"$HEIGHT", 4, 3}, Sum{"$n", 3, 3},
                             Sum{fmt::format("{}", number), number, 3}, Sum{"2.0", 2, 3});
  const Sum a = any_sum(depth - 1);
  const Sum b = any_sum(*rc::gen::element(0, depth - 1));
  const auto joined = [&](std::string_view sign, int binding, int value) {
    return Sum{fmt::format("{}{}{}", a.at_least(binding), sign, b.at_least(binding + 1)), value, binding};
  };
  return *rc::gen::element(joined(" + ", 1, a.value + b.value), joined("-", 1, a.value - b.value),
                           joined("*", 2, a.value * b.value), Sum{"-" + a.at_least(3), -a.value, 3},
                           Sum{fmt::format("max({}, {})", a.text, b.text), std::max(a.value, b.value), 3},
                           Sum{fmt::format("floor({} / 4)", a.at_least(2)), a.value >> 2, 3});
}

TEST_F(Isf, ASizeIsReadAsArithmeticIs) {
  EXPECT_TRUE(rc::check([&] {
    const Sum sum = any_sum(*rc::gen::element(1, 2, 3));
    RC_PRE(std::abs(sum.value) < 1000);
    const std::string source = isf(fmt::format(R"("INPUTS": [{{"NAME": "n", "TYPE": "long", "DEFAULT": 3}}],
      "PASSES": [{{"TARGET": "a", "WIDTH": "{} + 1000", "HEIGHT": 1}}, {{}}])",
                                               sum.text),
                                   bytes("mod(IMG_SIZE(a).x, 256.), floor(IMG_SIZE(a).x / 256.), 0"));
    sketch ? save(source) : start(source, drawing);
    RC_ASSERT(errors() == "");
    RC_ASSERT(pixel()[0] + 256 * pixel()[1] == sum.value + 1000);
  }));
}

TEST_F(Isf, AVertexShaderMovesTheCornersAndHandsOnItsVaryings) {
  options.offline = false;
  const std::string fragment = "varying vec2 places[2]; varying float level;\n";
  const auto vertex = [&](std::string_view end) {
    return fmt::format(
        "{}void main() {{ isf_vertShaderInit(); level = gain;\n"
        "places[1] = isf_FragNormCoord * RENDERSIZE * 2.; {} }}",
        fragment, end);
  };
  scratch.write("effect.vs", vertex(""));
  const auto with_passes = [&](std::string_view passes) {
    return fmt::format(
        "/*{{ {}, \"PASSES\": [{}] }}*/\n{}"
        "void main() {{ gl_FragColor = vec4(places[1], level, 255) / 255.; }}",
        every_control, passes, fragment);
  };
  for (const char* passes : {R"({"TARGET": "a"})", "{}"}) {
    open(with_passes(passes));
    EXPECT_EQ(corners(), (Corners{rgb(1, 7, 2), rgb(15, 7, 2), rgb(1, 1, 2), rgb(15, 1, 2)})) << passes;
  }
  save("effect.vs", vertex("gl_Position.y = 0.5 * gl_Position.y + 0.5;"));
  EXPECT_EQ(pixel(), rgb(1, 6, 2));
  EXPECT_EQ(pixel(0, 3), Rgba{});
  save("effect.vs", vertex("absent();"));
  EXPECT_THAT(errors(), StartsWith("glsl effect.vs:3:"));
}

TEST_F(Isf, ASoundIsARowOfAsManySamplesAsAreAskedFor) {
  const std::string_view header = R"("INPUTS": [{"NAME": "wave", "TYPE": "audio"},
    {"NAME": "bands", "TYPE": "audioFFT", "MAX": 4}])";
  EXPECT_EQ(open(isf(header, bytes("IMG_SIZE(wave).x / 4., IMG_SIZE(bands)"))), rgb(128, 4, 1));
  open(isf(header, "gl_FragColor = vec4(IMG_THIS_PIXEL(bands).rb, IMG_THIS_PIXEL(wave).g, 1);"));
  EXPECT_GT(pixel(0)[0], 2 * pixel(7)[0]);
  EXPECT_EQ(pixel(0)[0], pixel(0)[1]);
  EXPECT_NEAR(pixel(7)[2], 128, 90);
}

TEST_F(Isf, AMistakeIsNamedAtItsLine) {
  const auto sized = [](std::string_view width) {
    return isf(fmt::format("\"PASSES\": [\n{{\"TARGET\": \"a\",\n\"WIDTH\": \"{}\"}}]", width), bytes("0"));
  };
  const auto with_input = [](std::string_view input) {
    return isf(fmt::format("\"INPUTS\": [\n{}]", input), bytes("0"));
  };
  const std::vector<std::array<std::string, 3>> cases{
      {isf("", "gl_FragColor = absent;"), "glsl effect.fs:4", "'absent'"},
      {isf("\n\"INPUTS\": [}", ""), "bad-json effect.fs:2", "JSON"},
      {isf("", ""), "no-color effect.fs:3", "gl_FragColor"},
      {"/*{}*/\nvarying vec4 tint;\nvoid main() { gl_FragColor = tint; }", "missing-file effect.fs:3", "'effect.vs'"},
      {"/*{}*/\nuniform vec4 tint;\nvoid main() { gl_FragColor = tint; }", "unsupported effect.fs:3", "INPUTS"},
      {with_input(R"({"NAME": "a; b", "TYPE": "float"})"), "bad-isf effect.fs:2", "'a; b'"},
      {with_input(R"({"NAME": "TIME", "TYPE": "float"})"), "bad-isf effect.fs:2", "'TIME'"},
      {with_input(R"({"NAME": "sky", "TYPE": "cube"})"), "unsupported effect.fs:2", "'cube'"},
      {sized("$WIDTH / $absent"), "bad-isf effect.fs:3", "$absent"},
      {sized("2 * (3"), "bad-isf effect.fs:3", "needs a ')'"},
      {sized("1); print(2"), "bad-isf effect.fs:3", "needs an operator"},
      {sized("random(3)"), "unsupported effect.fs:3", "'random'"},
      {sized(std::string(100'000, '(')), "too-large effect.fs:3", "400"},
      {sized("1e9"), "too-large effect.fs:2", "1000000000"},
  };
  for (const auto& [text, where, what] : cases) EXPECT_THAT(refusal(text), AllOf(HasSubstr(where), HasSubstr(what)));
}

TEST_F(Isf, ASteadyFrameAllocatesNothing) {
  expect_no_steady_allocations(isf(every_control, show_controls));
  expect_no_steady_allocations(
      isf(R"("PASSES": [{"TARGET": "a", "PERSISTENT": 1}, {"TARGET": "b", "WIDTH": 3}],
    "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "wave", "TYPE": "audio"}])",
          "gl_FragColor = IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(inputImage) * IMG_THIS_PIXEL(wave);"));
}

}  // namespace
}  // namespace limn::test
