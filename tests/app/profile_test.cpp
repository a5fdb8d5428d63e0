// `limn profile` and `limn explain`.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "app/process.hpp"

namespace limn::app {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view blurring = R"(var a = texture(64, 64);
var b = texture(64, 64);
fn blur(from: Texture, to: Texture) {
  profile ("step") {
    shade (p in to) { return from.sample(p.uv); }
    return;
  }
}
fn setup() { shade (p in a) { return vec4f(1); } }
fn frame() {
  print("noise");
  profile ("blur") { for (i in 0..3) { blur(a, b); blur(b, a); } }
  for (i in 0..5) { shade (p) { return a[p.xy]; } }
  if (env.frame % 4 == 1) { shade (p in b) { return vec4f(); } }
})";

/// The scope's name is: a quote, a backslash, a line break, `<b>&amp;é`.
constexpr std::string_view awkward = R"(fn frame() { profile ("\"\\\n<b>&amp;é") { shade (p) { return vec4f(); } } })";

class Profiling : public Program {
 protected:
  std::string output(std::string_view source, Strings arguments) {
    save(source);
    arguments.insert(arguments.end(), {"main.limn", "--size", "32x32"});
    Process process = start(arguments);
    EXPECT_EQ(process.status(), 0) << process.err();
    return process.out();
  }
};

TEST_F(Profiling, JsonHasTheMediansOfCountsAndTimesOnEachBackend) {
  for (const char* backend : {"vulkan", "gles"}) {
    SCOPED_TRACE(backend);
    const Json report =
        Json::parse(output(blurring, {"profile", "--json", "--frames", "8", "--validate", "--backend", backend}));
    EXPECT_EQ(report["draws"], 11);
    EXPECT_EQ(report["dispatches"], 0);
    EXPECT_EQ(report["allocations"], 0);
    EXPECT_EQ(report["physical"]["passes"], 7);
    for (const char* time : {"cpu_ms", "gpu_ms", "frame_ms"}) EXPECT_GT(report[time], 0) << time;
    const Json& passes = report["passes"];
    ASSERT_EQ(passes.size(), 8U);
    EXPECT_EQ(passes[5]["name"], "blur/step/shade at main.limn:5");
    EXPECT_EQ(passes[6]["scope"], "");
    EXPECT_EQ(passes[6]["draws"], 5);
    EXPECT_EQ(passes[7]["frames"], 2);
    EXPECT_EQ(report["scopes"][0]["gpu_ms"], report["scopes"][1]["gpu_ms"]);
  }
}

TEST_F(Profiling, AllocationsAreReallyCounted) {
  constexpr std::string_view hoarding = R"(
    var all = list<list<i32>>();
    fn frame() { for (i in 0..10) { var one = list<i32>(); one.push(i); all.push(one); } })";
  EXPECT_GE(Json::parse(output(hoarding, {"profile", "--json", "--backend", "null"}))["allocations"], 10);
}

TEST_F(Profiling, TheTextMergesRepeatsUnderTheirScopes) {
  const std::string text = output(blurring, {"profile", "--frames", "8"});
  EXPECT_THAT(text,
              testing::ContainsRegex("\n  blur [^\n]*\n    step [^\n]*\n      shade at main.limn:5 [^\n]* 6 runs"));
  EXPECT_THAT(text, HasSubstr("in 2 of 8 frames"));
  EXPECT_THAT(text, HasSubstr("0 allocations"));
}

TEST_F(Profiling, TheSlicesOfATraceNestOnEachTrack) {
  output(blurring, {"profile", "--frames", "3", "--warm-up", "0", "--trace", "trace.json"});
  const Json trace = Json::parse(read("trace.json"));
  for (const int track : {1, 2}) {
    std::vector<std::pair<long, long>> slices;  // In nanoseconds.
    Strings frames;
    for (const Json& event : trace["traceEvents"]) {
      if (event["ph"] != "X" || event["tid"] != track) continue;
      const long start = std::lround(event["ts"].get<double>() * 1e3);
      slices.emplace_back(start, start + std::lround(event["dur"].get<double>() * 1e3));
      if (event["cat"] == "frame") frames.push_back(event["name"]);
    }
    EXPECT_THAT(frames, ElementsAre("frame 0", "frame 1", "frame 2"));
    EXPECT_GT(slices.size(), 20U);
    for (const auto& [start, end] : slices) {
      for (const auto& [other_start, other_end] : slices) {
        ASSERT_FALSE(start < other_start && other_start < end && end < other_end);
      }
    }
  }
}

TEST_F(Profiling, ExplainNamesResourcesByTheirVariablesAndRollsLoopsUp) {
  const std::string first = output(blurring, {"explain"});
  EXPECT_THAT(first, testing::ContainsRegex("setup:\n +1 +shade at main.limn:9"));
  const std::string later = output(blurring, {"explain", "--frames", "3"});
  EXPECT_THAT(later, Not(HasSubstr("setup")));
  EXPECT_THAT(later, HasSubstr("shade (p in to) { return from.sample(p.uv); }"));
  EXPECT_THAT(later, HasSubstr("passes 1 to 2 run 3 times, up to pass 6"));
  EXPECT_THAT(later, HasSubstr("reads a; draws over canvas"));
  EXPECT_THAT(later, testing::ContainsRegex("b +64x64 rgba16float +32.0 KiB +main.limn:2"));
}

TEST_F(Profiling, ExplainNamesBuffersAndSaysHowKernelsWriteThem) {
  constexpr std::string_view source = R"(let heat = buffer<f32>(256);
    let hits = atomics<u32>(4);
    fn frame() { parallel for (i in 0..heat.len) { heat[i] = heat[i + 1]; hits.add(0, 1); } })";
  const std::string text = output(source, {"explain", "--frames", "2"});
  EXPECT_THAT(text, HasSubstr("heat flipped, hits in place"));
  EXPECT_THAT(text, HasSubstr("reads heat; writes the next heat; changes hits"));
  EXPECT_THAT(text, testing::ContainsRegex("heat +buffer +1.0 KiB +main.limn:1"));
}

TEST_F(Profiling, ExplainCountsMipsInATexturesSize) {
  constexpr std::string_view source =
      "let t = texture(4, 4); fn frame() { shade (p in t) { return vec4f(1); } t.mips(); }";
  EXPECT_THAT(output(source, {"explain", "--frames", "2"}), HasSubstr(" 168 B "));
}

TEST_F(Profiling, ExplainGivesTheLineThatCalledTheLibrarysKernel) {
  const std::string listed = output("let b = buffer<i32>(9); fn frame() {\n _ = sum(b);\n _ = sum(b); }", {"explain"});
  EXPECT_THAT(listed, testing::AllOf(HasSubstr("reduce_tile at main.limn:2"), HasSubstr("reduce_tile at main.limn:3")));
}

TEST_F(Profiling, ExplainListsEachSiteOfASharedPassOnce) {
  constexpr std::string_view source = R"(fn frame() { for (i in 0..3) {
    draw (vertices: 3) { vertex (v) { return vec4f(); } fragment (f) { return vec4f(1); } }
    draw (vertices: 6) { vertex (v) { return vec4f(); } fragment (f) { return vec4f(2); } }
  } })";
  EXPECT_THAT(output(source, {"explain"}),
              testing::ContainsRegex("1  draw at main.limn:2  .6 draws.\n[^\n]*\n +[+]  draw at main.limn:3\n[^+]*$"));
}

TEST_F(Profiling, TheGraphLeadsFromEachWriteToItsReaders) {
  const std::string dot = output(blurring, {"explain", "--dot", "--frames", "3"});
  EXPECT_THAT(dot, testing::StartsWith("digraph"));
  EXPECT_THAT(dot, HasSubstr("pass1 -> resource2;\n  resource2 -> pass2;"));
}

TEST_F(Profiling, AUsersTextStaysText) {
  const std::string name = "\"\\\n<b>&amp;é";
  EXPECT_EQ(Json::parse(output(awkward, {"profile", "--json", "--trace", "t.json"}))["passes"][0]["scope"], name);
  EXPECT_EQ(Json::parse(read("t.json"))["traceEvents"][3]["name"], name);
  EXPECT_THAT(output(awkward, {"explain", "--dot"}), HasSubstr(R"(label="\"\\\\n<b>&amp;amp;é";)"));
  EXPECT_THAT(output(awkward, {"explain"}), HasSubstr(R"("\\n<b>&amp;é:)"));
}

TEST_F(Profiling, AFailureGivesItsStatusAndNoReport) {
  save("fn frame() { assert(env.frame < 20); }");
  for (const auto& [arguments, status] :
       std::vector<std::pair<Strings, int>>{{{"profile", "main.limn", "--json", "--trace", "trace.json"}, 1},
                                            {{"explain", "main.limn", "--frames", "21"}, 1},
                                            {{"profile", "main.limn", "--frames", "0"}, 2},
                                            {{"profile", "main.limn", "--trace", "nowhere/trace.json"}, 3}}) {
    Process process = start(arguments);
    EXPECT_EQ(process.status(), status) << process.err();
    EXPECT_EQ(process.out(), "");
  }
  EXPECT_THAT(files(), ElementsAre("main.limn"));
}

}  // namespace
}  // namespace limn::app
