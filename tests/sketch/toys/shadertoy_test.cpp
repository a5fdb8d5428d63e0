#include <rapidcheck.h>

#include <nlohmann/json.hpp>

#include "sketch/toys/fixture.hpp"

namespace limn::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// `o` is the colour, `p` the pixel and `uv` its share of the size.
std::string main_image(std::string_view body) {
  return fmt::format("void mainImage(out vec4 o, vec2 p) {{ vec2 uv = p / iResolution.xy;\n{}\n}}", body);
}

/// Shows three whole numbers as the pixel's bytes.
std::string bytes(std::string_view numbers) { return main_image(fmt::format("o.rgb = vec3({}) / 255.;", numbers)); }

const std::string channel_0 = main_image("o = texture(iChannel0, uv);");

json input_of(int channel, std::string_view type, std::string_view source, json sampler = json::object()) {
  sampler.emplace("filter", "nearest");
  return {{"channel", channel}, {"ctype", type}, {"src", source}, {"id", 5}, {"sampler", sampler}};
}

json quarters(json sampler = json::object()) {
  return input_of(0, "texture", "/media/a/quarters.png", std::move(sampler));
}

json from_buffer(int channel, char letter, json sampler = json::object()) {
  json input = input_of(channel, "buffer", "/media/previz/buffer00.png", std::move(sampler));
  input["id"] = 257 + letter - 'A';
  return input;
}

json pass(std::string_view type, std::string_view code, const std::vector<json>& inputs = {}) {
  return {{"type", type}, {"code", code}, {"inputs", inputs}, {"outputs", json::array()}};
}

json image(std::string_view code, const std::vector<json>& inputs = {}) { return pass("image", code, inputs); }

json buffer(char letter, std::string_view code, const std::vector<json>& inputs = {}) {
  json result = pass("buffer", code, inputs);
  result["outputs"].push_back({{"id", 257 + letter - 'A'}, {"channel", 0}});
  return result;
}

std::string shader(const std::vector<json>& passes) { return json{{"Shader", {{"renderpass", passes}}}}.dump(); }

const json counter = buffer('A', main_image("o = texture(iChannel0, uv) + 1.;"), {from_buffer(0, 'A')});
const json count_shown = image(bytes("texture(iChannel0, uv)"), {from_buffer(0, 'A')});

struct BareToy : ToyTest {
  BareToy() : ToyTest("toy.glsl") {}
};

TEST_F(BareToy, RowsCountFromTheBottomAndDerivativesKeepTheirSign) {
  open("#define SAME(x) x\n" + bytes("2. * p, 10. + SAME(dFdy(p.y)) + 3. * dFdx(p.x)"));
  EXPECT_EQ(corners(), (Corners{rgb(1, 7, 14), rgb(15, 7, 14), rgb(1, 1, 14), rgb(15, 1, 14)}));
  EXPECT_EQ(open(bytes("2. * gl_FragCoord.xy, 0")), rgb(1, 7));
}

TEST_F(BareToy, EveryByteShowsAsItIsWhateverTheAlpha) {
  input.size = {256, 1};
  open(main_image("o = vec4(floor(p.x) / 255., -1, 7, 0);"));
  const std::vector<uint8_t> shown = must(sketch->executor().read_encoded_canvas());
  for (size_t x = 0; x < 256; ++x)
    EXPECT_THAT(std::span(shown).subspan(4 * x, 4), testing::ElementsAre(x, 0, 255, 255));
}

TEST_F(BareToy, WhatIsUnsetIsZeroInEveryFrame) {
  open("float sum; uniform float own; void keep(out float x) { x += 1.; }\n" +
       main_image("float a, b = 9.; keep(b); sum += 3.; o.rgb += vec3(a + own, b, sum) / 255.;"));
  EXPECT_EQ(next(2), rgb(0, 1, 3));
}

TEST_F(BareToy, TheUniformsFollowTheFrames) {
  EXPECT_EQ(open(bytes("iFrame, iTime * 16., iGlobalTime * 32.")), rgb(0, 0, 0));
  EXPECT_EQ(next(3), rgb(3, 3, 6));
  EXPECT_EQ(open(bytes("iTimeDelta * 160., iFrameRate, iSampleRate / 441.")), rgb(10, 16, 100));
  EXPECT_EQ(open(bytes("iResolution")), rgb(8, 4, 1));
  input.size = {5, 9};
  EXPECT_EQ(next(), rgb(5, 9, 1));
}

TEST_F(BareToy, ItMayDeclareTheSitesUniformsAndGiveItsOwnAValue) {
  const std::string pasted = "uniform vec3 iResolution; uniform float iTime, iChannelTime[4];\n";
  EXPECT_EQ(open(pasted + bytes("iResolution")), rgb(8, 4, 1));
  EXPECT_EQ(open("#version 120\n" + pasted + bytes("iResolution")), rgb(8, 4, 1));
  EXPECT_EQ(open("#version 330\nuniform float own = 5.;\n" + bytes("own")), rgb(5, 5, 5));
}

TEST_F(BareToy, TheDateIsFixedInARenderAndTheClocksInALiveRun) {
  EXPECT_EQ(open(bytes("iDate.x - 1900., iDate.y, iDate.z")), rgb(100, 0, 1));
  open(bytes("iDate.w * 16."));
  EXPECT_EQ(next(5), rgb(5, 5, 5));

  options.offline = false;
  const auto today = [] {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    localtime_r(&now, &parts);
    return rgb(parts.tm_year, parts.tm_mon, parts.tm_mday);
  };
  const Rgba before = today();
  const Rgba shown = open(bytes("iDate.x - 1900., iDate.y, iDate.z"));
  EXPECT_THAT(shown, testing::AnyOf(before, today()));
}

TEST_F(BareToy, TheMouseKeepsWhereItWasLastHeldAndWhereItWentDown) {
  const auto mouse = [&] {
    frames();
    return std::array{pixel(0)[0] - 100, pixel(1)[0] - 100, pixel(2)[0] - 100, pixel(3)[0] - 100};
  };
  input.pointer = {2.5, 0.5};
  open(bytes("100. + iMouse[int(p.x) % 4]"));
  EXPECT_EQ(mouse(), (std::array{0, 0, 0, 0}));
  input.pointer_down = input.events.pointer_pressed = true;
  EXPECT_EQ(mouse(), (std::array{2, 3, 2, 3}));
  input.pointer = {6.5, 2.5};
  EXPECT_EQ(mouse(), (std::array{6, 1, 2, -3}));
  input.pointer_down = false;
  input.pointer = {1.5, 1.5};
  EXPECT_EQ(mouse(), (std::array{6, 1, -2, -3}));
}

TEST_F(BareToy, TheKeyboardHasHeldPressedAndToggled) {
  options.toy.channels[2] = "keyboard";
  EXPECT_EQ(open("#define ROW(y) texelFetch(iChannel2, ivec2(p.x < 1. ? 65 : 37, y), 0).x\n" +
                 main_image("o.rgb = vec3(ROW(0), ROW(1), ROW(2));")),
            black);
  input.keys = input.events.keys_pressed = {"A"};
  EXPECT_EQ(next(), white);
  EXPECT_EQ(pixel(1), black);
  EXPECT_EQ(next(), rgb(255, 0, 255));
  input.keys = {};
  EXPECT_EQ(next(), blue);
  input.events.keys_pressed = {"A", "Left"};
  EXPECT_EQ(next(), rgb(255, 255, 0));
  EXPECT_EQ(pixel(1), white);
  EXPECT_EQ(next(), black);
}

TEST_F(BareToy, AChannelIsTheUsersToGive) {
  const std::string source = main_image("o = texelFetch(iChannel1, ivec2(uv * iChannelResolution[1].xy), 0);");
  EXPECT_THAT(refusal(source), AllOf(StartsWith("missing-file toy.glsl:2: iChannel1"), HasSubstr("--channel 1=FILE")));
  options.toy.channels[1] = "quarters.png";
  open(source);
  EXPECT_EQ(corners(), upright);

  options.toy = {.channels = {"", "absent.png"}, .stand_ins = true};
  EXPECT_THAT(refusal(source), AllOf(StartsWith("missing-file"), HasSubstr("absent.png")));
  options.toy.channels = {};
  const Rgba stand_in = open(source);
  EXPECT_NE(pixel(5, 2), stand_in);
  EXPECT_EQ(open(source), stand_in);

  options.toy = {.channels = {"quarters.png"}};
  EXPECT_EQ(open(bytes("iChannelResolution[0].xy, iChannelResolution[1].x")), rgb(2, 2));
}

TEST_F(BareToy, AnIncludeIsWatchedAndHasItsOwnLines) {
  scratch.write("lib/tint.glsl", "vec4 tint() { return vec4(1, 0, 0, 1); }");
  options.offline = false;
  EXPECT_EQ(open("#include \"lib/tint.glsl\"\n" + main_image("o = tint();")), red);
  EXPECT_THAT(sketch->paths(), testing::Contains("lib/tint.glsl"));
  save("lib/tint.glsl", "\n\nvec4 tint() { return gren; }");
  EXPECT_EQ(errors(), "glsl lib/tint.glsl:3:22");
  EXPECT_EQ(pixel(), red);
  save("lib/tint.glsl", "vec4 tint() { return vec4(0, 1, 0, 1); }");
  EXPECT_EQ(pixel(), green);
  options.offline = true;
  EXPECT_THAT(refusal("\n#include \"absent.glsl\"\n" + main_image("")), HasSubstr(options.entry + ":2"));
}

TEST_F(BareToy, AFileWithNothingToRunSaysWhatItLacks) {
  EXPECT_THAT(refusal("float half_of(float x) { return x / 2.; }"), StartsWith("no-entry toy.glsl"));
  EXPECT_THAT(refusal("vec2 mainSound(int n, float t) { return vec2(0); }"), HasSubstr("mainImage"));
}

struct Shadertoy : ToyTest {
  Shadertoy() : ToyTest("toy.json") {}
};

TEST_F(Shadertoy, BothFormsAndBothKindsOfBooleanGiveOnePicture) {
  open(shader({image(channel_0, {quarters({{"vflip", "true"}})})}));
  EXPECT_EQ(corners(), upright);
  open(shader({image(channel_0, {quarters({{"vflip", "false"}})})}));
  EXPECT_EQ(corners(), upside_down);

  json newer = json::parse(R"({"renderpass": [{"type": "image", "inputs": [{"channel": 0, "type": "texture",
    "filepath": "/media/a/quarters.png", "id": "XsX3Rn", "sampler": {"filter": "nearest", "vflip": true}}]}]})");
  newer["renderpass"][0]["code"] = channel_0;
  for (const json& whole : {newer, json::array({newer})}) {
    open(whole.dump(2));
    EXPECT_EQ(corners(), upright);
  }
}

TEST_F(Shadertoy, APassSeesThisFramesEarlierPassesAndTheLastFramesOthers) {
  const std::string now = "float now() { return float(iFrame + 1); }";
  const std::string relay = main_image("o = vec4(now(), texture(iChannel3, uv).x, 0, 0);");
  open(shader(
      {image(bytes("texture(iChannel1, uv).xy, texture(iChannel2, uv).y"), {from_buffer(2, 'D'), from_buffer(1, 'B')}),
       buffer('D', relay, {from_buffer(3, 'B')}), pass("common", now), buffer('B', relay, {from_buffer(3, 'D')})}));
  EXPECT_EQ(pixel(), rgb(1, 0, 1));
  EXPECT_EQ(next(4), rgb(5, 4, 5));
}

TEST_F(Shadertoy, InputsLinkToBuffersByIdAndNotByName) {
  json first = buffer('A', main_image("o.x = 3.;"));
  json second = buffer('B', main_image("o.x = 7.;"));
  json input = from_buffer(0, 'A');
  first["name"] = "Buffer B";
  second["outputs"][0]["id"] = input["id"] = "mine";
  EXPECT_EQ(open(shader({first, second, image(bytes("texture(iChannel0, uv)"), {input})})), rgb(7));
}

TEST_F(Shadertoy, ABufferHoldsAnyFloatIsFilteredAndStaysUpright) {
  const json wide = buffer('A', main_image("o = vec4(16777215., -100. * floor(p.x), 0, -5);"));
  const json linear = from_buffer(0, 'A', {{"filter", "linear"}});
  const std::string read = main_image(R"(vec4 one = texelFetch(iChannel0, ivec2(0), 0);
    o.rgb = vec3(one.x - 16777200., -texture(iChannel0, vec2(0.25)).y, -one.w) / 255.;)");
  EXPECT_EQ(open(shader({wide, image(read, {linear})})), rgb(15, 150, 5));

  open(shader({buffer('A', channel_0, {quarters({{"vflip", true}})}), buffer('B', channel_0, {from_buffer(0, 'A')}),
               image(channel_0, {from_buffer(0, 'B')})}));
  EXPECT_EQ(corners(), upright);
  EXPECT_EQ(open(shader({buffer('A', main_image("o.x = 10. + dFdy(p.y);")), count_shown})), rgb(11));
}

TEST_F(Shadertoy, ASamplerFiltersWrapsAndHasMipsAsItSays) {
  const auto sampled = [&](std::string_view call, const json& sampler) {
    return open(shader({image(main_image(fmt::format("o = {};", call)), {quarters(sampler)})}));
  };
  const auto is_about = [](const Rgba& color) {
    return testing::Pointwise(testing::Truly([](auto two) { return std::abs(get<0>(two) - get<1>(two)) <= 1; }), color);
  };
  EXPECT_EQ(sampled("texture(iChannel0, vec2(0.45, 0.25))", {{"filter", "nearest"}}), red);
  EXPECT_THAT(sampled("texture(iChannel0, vec2(0.375, 0.25))", {{"filter", "linear"}}), is_about(rgb(191, 64)));
  EXPECT_EQ(sampled("texture(iChannel0, vec2(1.25, 0.25))", {{"wrap", "clamp"}}), green);
  EXPECT_EQ(sampled("texture(iChannel0, vec2(1.25, 0.25))", {{"wrap", "repeat"}}), red);
  EXPECT_EQ(sampled("textureLod(iChannel0, vec2(0.25), 1.)", {{"filter", "linear"}}), red);
  for (const char* call : {"textureLod(iChannel0, vec2(0.25), 1.)", "texture(iChannel0, 4. * p + 0.25)",
                           "texelFetch(iChannel0, ivec2(0), 1)", "texture(iChannel0, uv, 9.)",
                           "textureGrad(iChannel0, vec2(0.25), vec2(2), vec2(2))"}) {
    EXPECT_THAT(sampled(call, {{"filter", "mipmap"}, {"wrap", "repeat"}}), is_about(rgb(128, 128, 128))) << call;
  }

  scratch.write("quarters.png", png_of(rgb(188)));
  EXPECT_EQ(sampled("texture(iChannel0, uv)", {{"srgb", "false"}}), rgb(188));
  EXPECT_EQ(sampled("texture(iChannel0, uv)", {{"srgb", "true"}}), rgb(128));
}

TEST_F(Shadertoy, OnePictureServesTwoChannelsEachItsOwnWayUp) {
  json other = quarters({{"vflip", true}});
  other["channel"] = 1;
  open(shader(
      {image(main_image("o = p.x < 4. ? texture(iChannel0, uv) : texture(iChannel1, uv);"), {quarters(), other})}));
  EXPECT_EQ(corners(), (Corners{blue, green, red, white}));
}

TEST_F(Shadertoy, ABuffersMipsAreOfThisFrame) {
  const json stripes = buffer('A', main_image("o.x = mod(floor(p.x), 2.) * 20. * float(iFrame + 1);"));
  open(shader({stripes, image(bytes("textureLod(iChannel0, uv, 9.)"), {from_buffer(0, 'A', {{"filter", "mipmap"}})})}));
  EXPECT_EQ(next(2), rgb(30));
}

TEST_F(Shadertoy, TheCubePassDrawsEveryDirectionAndSeesItsLastFrame) {
  json cube = input_of(0, "cubemap", "/media/previz/cubemap00.png");
  cube["id"] = 41;
  const json drawn = pass("cubemap", R"(void mainCubemap(out vec4 o, vec2 p, vec3 from, vec3 to) {
    o = texture(iChannel0, to) + vec4(to, 0);
  })",
                          {cube});
  const std::string looked_at = main_image(R"(
    vec3 to = normalize(vec3(2, 1, -0.5));
    to = (p.x < 2. ? to : p.x < 4. ? to.yzx : to.zxy) * (p.y < 2. ? 1. : -1.);
    o.g = float(distance(texture(iChannel0, to).xyz, 2. * to) < 0.01);)");
  EXPECT_EQ(open(shader({image(looked_at, {cube}), drawn})), black);
  frames();
  for (const uint32_t x : {0, 2, 4}) EXPECT_EQ((std::array{pixel(x, 0), pixel(x, 3)}), (std::array{green, green})) << x;
}

TEST_F(Shadertoy, ACubesFacesAndAVolumeAreFoundByName) {
  for (uint8_t i = 0; i < 6; ++i) scratch.write(i == 0 ? "sky.png" : fmt::format("sky_{}.png", i), png_of(rgb(i + 1)));
  open(shader({image(main_image("int i = int(p.x); vec3 to; to[i / 2 % 3] = i % 2 == 0 ? 1. : -1.;"
                                "o = texture(iChannel0, to);"),
                     {input_of(0, "cubemap", "/media/a/sky.png")})}));
  for (uint8_t i = 0; i < 6; ++i) EXPECT_EQ(pixel(i), rgb(i + 1));

  using namespace std::string_literals;
  scratch.write("fog.bin", "BIN\0\2\0\0\0\2\0\0\0\2\0\0\0\1\0\0\0\1\2\3\4\5\6\7\10"s);
  open(shader({image(main_image("o = texture(iChannel0, vec3(uv, 0.75));"), {input_of(0, "volume", "/a/fog.bin")})}));
  EXPECT_EQ(corners(), (Corners{rgb(7), rgb(8), rgb(5), rgb(6)}));
}

TEST_F(Shadertoy, AMissingMediumIsNamedAndThenFoundOrReplaced) {
  const std::string source = shader({image(channel_0, {input_of(0, "texture", "/media/a/wood.png")})});
  options.offline = false;
  start(source, drawing);
  EXPECT_THAT(said(), AllOf(StartsWith("missing-file toy.json#Image:2: iChannel0 of Image"), HasSubstr("'wood.png'"),
                            HasSubstr("--stand-ins")));
  save("wood.png", png_of(green));
  EXPECT_EQ(pixel(), green);

  options.toy.stand_ins = true;
  EXPECT_EQ(open(source), green);
  options.toy.channels[0] = "quarters.png";
  EXPECT_EQ(open(source), blue);
}

TEST_F(Shadertoy, EveryKindOfMediumHasAStandIn) {
  options.toy.stand_ins = true;
  for (const auto& [type, at] : {std::pair("texture", "uv"),
                                 {"video", "uv"},
                                 {"webcam", "uv"},
                                 {"music", "uv"},
                                 {"musicstream", "uv"},
                                 {"mic", "uv"},
                                 {"cubemap", "vec3(uv - 0.5, 0.3)"},
                                 {"volume", "uv.xyx"}}) {
    const Rgba first = open(shader({image(main_image(fmt::format("o = texture(iChannel0, {});", at)),
                                          {input_of(0, type, "/media/a/absent.xyz")})}));
    EXPECT_NE(pixel(5, 3), first) << type;
  }
}

TEST_F(Shadertoy, AnUnboundChannelIsOpaqueBlackAndAnUndrawnBufferIsZero) {
  EXPECT_EQ(open(shader({image(bytes("texture(iChannel0, uv).wx, texture(iChannel1, uv).w"), {from_buffer(1, 'C')})})),
            rgb(1));
}

TEST_F(Shadertoy, ASoundPassIsSkippedWithANotice) {
  start(shader({pass("sound", "this is not looked at"), image(bytes("1, 2, 3"))}), drawing);
  EXPECT_THAT(said(), StartsWith("sound-skipped toy.json"));
  EXPECT_EQ(errors(), "");
  EXPECT_EQ(pixel(), rgb(1, 2, 3));
}

TEST_F(Shadertoy, ASaveKeepsTheBuffersAndTheTimeAndARestartClearsThem) {
  options.offline = false;
  open(shader({counter, count_shown}));
  EXPECT_EQ(next(2), rgb(3, 3, 3));
  save(shader({counter, image("oops")}));
  EXPECT_THAT(errors(), StartsWith("glsl toy.json#Image:1"));
  const uint8_t count = pixel()[0];
  EXPECT_GT(count, 3);

  const json faster = buffer('A', main_image("o = texture(iChannel0, uv) + 10.;"), {from_buffer(0, 'A')});
  save(shader({faster, buffer('B', channel_0, {quarters()}),
               image(bytes("texture(iChannel0, uv).x, iFrame, iTime * 16."), {from_buffer(0, 'A')})}));
  EXPECT_EQ(pixel(), rgb(count + 10, count, count));
  sketch->restart();
  EXPECT_EQ(next(), rgb(10));
}

TEST_F(Shadertoy, AResizeKeepsWhatABufferHasAtTheBottomLeft) {
  open(shader({counter, count_shown}));
  input.size = {10, 6};
  frames();
  EXPECT_EQ(corners(), (Corners{rgb(1, 1, 1), rgb(1, 1, 1), rgb(2, 2, 2), rgb(1, 1, 1)}));
}

TEST_F(Shadertoy, AnErrorHasThePassAndTheLineThatItsAuthorSaw) {
  EXPECT_TRUE(rc::check([&] {
    static const std::vector<std::string> fillers{"", "// \"é\" \\ {x}", "\t/* /* */", "#define A 1", "#line 90"};
    const std::string line_end = *rc::gen::element("\n", "\r\n");
    const std::array names{"Common", "Buffer A", "Image"};
    const size_t wrong = *rc::gen::element(0, 1, 2);
    std::array<std::string, 3> codes;
    size_t line = 0;
    for (size_t i = 0; i < codes.size(); ++i) {
      const auto lines = *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(fillers));
      for (const std::string& each : lines) codes[i] += each + line_end;
      if (i == wrong) codes[i] += "float f() { return absent; }" + line_end, line = lines.size() + 1;
      if (i != 0) codes[i] += main_image("");
    }
    const std::string source = shader({image(codes[2]), pass("common", codes[0]), buffer('A', codes[1])});
    sketch ? save(source) : start(source);
    RC_ASSERT(errors().starts_with(fmt::format("glsl toy.json#{}:{}:20", names[wrong], line)));
  }));
}

TEST_F(Shadertoy, WhatIsNoShaderGetsAnErrorThatSaysWhy) {
  json stray = from_buffer(0, 'A');
  stray["id"] = "nobody";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\n  \"Shader\": {,\n}", "bad-json toy.json:2: "},
      {"", "bad-json toy.json:1: "},
      {"{\"renderpass\": [{},\n]}", "no comma may follow"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "no list \"renderpass\""},
      {R"({"asset": {"version": "2.0"}})", "no list \"renderpass\""},
      {R"({"Error": "Shader not found"})", "'Shader not found'"},
      {shader({counter}), "no Image pass"},
      {shader({count_shown, count_shown}), "more than one Image"},
      {shader({pass("compute", "")}), "'compute'"},
      {shader({image(channel_0, {input_of(4, "texture", "a.png")})}), "\"channel\" from 0 to 3"},
      {shader({image(channel_0, {input_of(0, "hologram", "a.png")})}), "unsupported toy.json:0: iChannel0 of Image"},
      {shader({image(channel_0, {stray})}), "the buffer 'nobody'"},
      {shader({image("")}), "toy.json#Image"},
  };
  for (const auto& [text, reason] : cases) EXPECT_THAT(refusal(text), HasSubstr(reason));
}

TEST_F(Shadertoy, AnyNameOfAFileStaysText) {
  for (const std::string name : {"a\"); print(1); (\".png", "{env.time}\\.png", "a\nb\t.png", "é \x01\u2028.png"}) {
    const std::string source = shader({image(channel_0, {input_of(0, "texture", "/media/a/" + name)})});
    EXPECT_THAT(refusal(source), AllOf(StartsWith("missing-file toy.json#Image:2"), HasSubstr(name)));
    scratch.write(name, png_of(green));
    EXPECT_EQ(open(source), green);
  }
}

TEST_F(Shadertoy, ASteadyFrameAllocatesNothing) {
  options.toy.stand_ins = true;
  input.keys = {"a"};
  const std::string all = main_image(R"(o = texture(iChannel0, uv) + texture(iChannel1, uv) + texture(iChannel2, uv)
    + texture(iChannel3, uv) + iMouse + iDate + iChannelResolution[1].x + iChannelTime[2];)");
  expect_no_steady_allocations(
      shader({counter, pass("cubemap", "void mainCubemap(out vec4 o, vec2 p, vec3 a, vec3 b) { o = b.xyzz; }"),
              image(all, {from_buffer(0, 'A', {{"filter", "mipmap"}}), input_of(1, "keyboard", ""),
                          input_of(2, "music", "/a.mp3"), input_of(3, "video", "/a.webm")})}));
}

}  // namespace
}  // namespace limn::test
