// Shadertoy, glslViewer and ISF files in each command. What they mean is tested in sketch/toys.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "app/process.hpp"

namespace limn::app {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view channel_shown = R"(void mainImage(out vec4 o, vec2 p) {
  o = texture(iChannel0, p / iResolution.xy);
})";

constexpr std::string_view two_passes = R"({"Shader": {"renderpass": [
  {"type": "image", "inputs": [{"channel": 0, "ctype": "buffer", "id": 257}],
   "code": "// A title\n\nvoid mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(p), 0); }"},
  {"type": "buffer", "outputs": [{"id": 257}],
   "inputs": [{"channel": 1, "ctype": "texture", "src": "/media/a/ramp.png", "sampler": {"vflip": "true"}}],
   "code": "\nvoid mainImage(out vec4 o, vec2 p) {\n  o = texelFetch(iChannel1, ivec2(p), 0);\n}"}]}})";

constexpr std::string_view filter = R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"},
  {"NAME": "gain", "TYPE": "float", "DEFAULT": 0}], "PASSES": [{"TARGET": "copy"}, {}]}*/
varying float level;
void main() { gl_FragColor = PASSINDEX == 0 ? IMG_THIS_PIXEL(inputImage) : level * IMG_THIS_PIXEL(copy); })";

class Toys : public Program {
 protected:
  Toys() {
    folder.write("toy.json", two_passes);
    folder.write("far/bare.glsl", channel_shown);
    folder.write("far/filter.fs", filter);
    folder.write("far/filter.vs", "varying float level; void main() { isf_vertShaderInit(); level = gain; }");
  }

  std::string output_of(const Strings& arguments) {
    Process process = start(arguments);
    EXPECT_EQ(process.status(), 0) << process.err();
    return process.out();
  }

  std::string failure(const Strings& arguments, int status) {
    Process process = start(arguments);
    EXPECT_EQ(process.status(), status);
    return process.err();
  }

  Picture rendered(Strings arguments) {
    arguments.insert(arguments.begin(), {"render", "--validate", "--size", "256x2", "-o", "out.png"});
    output_of(arguments);
    return png("out.png");
  }
};

TEST_F(Toys, APictureKeepsItsBytesAndItsWayUpOnBothBackends) {
  const Picture ramp = write_ramp();
  for (const std::string backend : {"vulkan", "gles"}) {
    EXPECT_EQ(rendered({"toy.json", "--backend", backend}).pixels, ramp.pixels);
    // These paths are the user's, so they start at the working folder.
    EXPECT_EQ(rendered({"far/bare.glsl", "--channel", "0=ramp.png", "--backend", backend}).pixels, ramp.pixels);
    EXPECT_EQ(
        rendered({"far/filter.fs", "--set", "inputImage=ramp.png", "--set", "gain=1", "--backend", backend}).pixels,
        ramp.pixels);
  }
}

TEST_F(Toys, AVideoPlaysUprightInAChannelAndInAFilter) {
  save("fn frame() { shade (p) { return p.uv.y < 0.5 ? vec3f(f32(env.frame), 0, 0) : vec3f(0, 0, 1); } }");
  output_of({"render", "main.limn", "--size", "256x2", "--frames", "2", "--fps", "10", "-o", "clip.gif"});
  for (Strings call : {Strings{"far/bare.glsl", "--channel", "0=clip.gif"},
                       {"far/filter.fs", "--set", "inputImage=clip.gif", "--set", "gain=1"}}) {
    EXPECT_EQ(rendered(call).at(9, 0), (Rgb{0, 0, 0}));
    call.insert(call.end(), {"--frames", "2", "--fps", "8"});
    const Picture second = rendered(call);
    EXPECT_EQ(second.at(9, 0), (Rgb{255, 0, 0}));
    EXPECT_EQ(second.at(9, 1), (Rgb{0, 0, 255}));
  }
}

TEST_F(Toys, ASoundHasItsSpectrumBelowItsWaveform) {
  // The spectrum has a column for each 21.5 Hz.
  Process ffmpeg({"ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=2153:d=1", "tone.wav"}, folder.folder());
  ASSERT_EQ(ffmpeg.status(), 0);
  folder.write("far/bare.glsl", "void mainImage(out vec4 o, vec2 p) { o = texelFetch(iChannel0, ivec2(p), 0); }");
  const Picture toy = rendered({"far/bare.glsl", "--channel", "0=tone.wav", "--frames", "20"});
  EXPECT_GT(toy.at(100, 1)[0], 200);
  EXPECT_LT(toy.at(200, 1)[0], 20);
  EXPECT_NEAR(toy.at(200, 0)[0], 128, 20);

  folder.write("bands.fs", R"(/*{"INPUTS": [{"NAME": "bands", "TYPE": "audioFFT", "MAX": 256}]}*/
    void main() { gl_FragColor = IMG_THIS_PIXEL(bands); })");
  const Picture isf = rendered({"bands.fs", "--set", "bands=tone.wav", "--frames", "20"});
  EXPECT_GT(isf.at(50, 0)[0], 200);
  EXPECT_LT(isf.at(100, 0)[0], 20);
}

TEST_F(Toys, AMissingMediumFailsARenderButNoCheck) {
  const Strings before = files();
  EXPECT_THAT(failure({"render", "toy.json", "-o", "out.png"}, 1),
              AllOf(StartsWith("toy.json#Buffer A:3:"), HasSubstr("error[missing-file]"), HasSubstr("'ramp.png'")));
  EXPECT_EQ(files(), before);
  output_of({"check", "--target", "vulkan,webgpu,webgl2", "toy.json", "far/bare.glsl", "far/filter.fs"});
  const Picture stand_in = rendered({"toy.json", "--stand-ins"});
  EXPECT_NE(stand_in.at(0, 0), stand_in.at(100, 0));
}

TEST_F(Toys, AWrongOptionIsAWrongCall) {
  save("fn frame() {}");
  const auto refused = [&](Strings call) {
    call.insert(call.begin(), {"render", "--backend", "null", "-o", "out.png"});
    return failure(call, 2);
  };
  for (const std::string given : {"4=a.png", "a.png", "0=", "-1=a.png"})
    EXPECT_THAT(refused({"toy.json", "--channel=" + given}), HasSubstr("N from 0 to 3")) << given;
  EXPECT_THAT(refused({"toy.json", "--set", "gain=1"}), HasSubstr("has no inputs"));
  EXPECT_THAT(refused({"far/filter.fs", "--set", "gain=high"}), HasSubstr("takes a number"));
  EXPECT_THAT(refused({"far/filter.fs", "--channel", "0=a.png"}), HasSubstr("--set NAME=FILE"));
  EXPECT_THAT(refused({"main.limn", "--stand-ins"}), HasSubstr("are for a Shadertoy"));
}

TEST_F(Toys, ARenderNeverWritesOverAChannel) {
  const Picture ramp = write_ramp();
  failure({"render", "far/bare.glsl", "--channel", "0=ramp.png", "-o", "ramp.png"}, 2);
  EXPECT_EQ(png("ramp.png").pixels, ramp.pixels);
}

TEST_F(Toys, APackHoldsIncludesAndTheVertexShaderAndTakesTheSameOptions) {
  const Picture ramp = write_ramp();
  folder.write("far/lib/shown.glsl", channel_shown);
  folder.write("far/bare.glsl", "#include \"lib/shown.glsl\"");
  output_of({"build", "far/bare.glsl", "-o", "bare.limnpack"});
  output_of({"build", "far/filter.fs", "-o", "filter.limnpack"});
  output_of({"build", "toy.json", "-o", "toy.limnpack"});
  std::filesystem::remove_all(folder.path("far"));
  EXPECT_EQ(rendered({"bare.limnpack", "--channel", "0=ramp.png"}).pixels, ramp.pixels);
  EXPECT_EQ(rendered({"filter.limnpack", "--set", "inputImage=ramp.png", "--set", "gain=1"}).pixels, ramp.pixels);
  EXPECT_EQ(rendered({"toy.limnpack"}).pixels, ramp.pixels);
}

TEST_F(Toys, BuildWritesEachPassForOtherTools) {
  output_of({"build", "toy.json", "-o", "out", "--emit", "wgsl"});
  size_t fetching = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("out")))
    fetching += read(entry.path().string()).find("mainImage") != std::string::npos;
  EXPECT_EQ(fetching, 2);
}

TEST_F(Toys, ExplainAndProfileNameThePassesAndTheAuthorsLines) {
  write_ramp();
  EXPECT_THAT(output_of({"explain", "toy.json", "--size", "8x8", "--frames", "2"}),
              AllOf(HasSubstr("Buffer A:\n"), HasSubstr("shade at toy.json#Buffer A:2"), HasSubstr("medium_a_1"),
                    HasSubstr("shade at toy.json#Image:3")));
  const json profile = json::parse(output_of({"profile", "far/filter.fs", "--size", "8x8", "--frames", "2", "--json"}));
  ASSERT_EQ(profile["passes"].size(), 2);
  EXPECT_EQ(profile["passes"][0]["scope"], "Pass 0: copy");
  EXPECT_EQ(profile["passes"][1]["scope"], "Pass 1");
  EXPECT_EQ(profile["passes"][1]["file"], "far/filter.fs");
  EXPECT_EQ(profile["passes"][1]["line"], 4);
}

TEST_F(Toys, RunFollowsAnIncludeInAFolderWithAnyName) {
  folder.write("é {1}/a \"b\".frag", "#include \"../color.glsl\"\nvoid main() { gl_FragColor = color; }");
  Process process = start({"run", "é {1}/a \"b\".frag", "--headless", "--backend", "null"});
  const auto says = [&](std::string_view text) {
    return eventually([&] { return process.err().find(text) != std::string::npos; });
  };
  EXPECT_TRUE(says("a \"b\".frag:1:11: error[missing-file]")) << process.err();
  folder.write("color.glsl", "\nconst vec4 color = absent;");
  EXPECT_TRUE(says("color.glsl:2:20: error[glsl]")) << process.err();
  process.stop(SIGINT);
}

}  // namespace
}  // namespace limn::app
