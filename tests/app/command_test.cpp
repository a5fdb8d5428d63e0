#include <gmock/gmock.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "app/pictures.hpp"
#include "app/process.hpp"
#include "assets/image.hpp"
#include "base/fail.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view grey = "fn frame() { shade (p) { return vec3f(0.5); } }";
constexpr std::string_view broken = "fn frame() {\n  let a = nothing;\n}\n";
constexpr std::string_view counting = "fn frame() { print(env.frame); }";

class CommandLine : public Program {
 protected:
  /// Expects the status, an error of this id, and silence on standard output.
  void expect_failure(const Strings& arguments, int status, const std::string& id, const Strings& environment = {}) {
    Process process = start(arguments, environment);
    SCOPED_TRACE(testing::PrintToString(arguments));
    EXPECT_EQ(process.status(), status) << process.err();
    EXPECT_THAT(process.err(), HasSubstr("error[" + id + "]"));
    EXPECT_EQ(process.out(), "");
  }

  /// Expects success and silence on standard error, and gives standard output.
  std::string succeed(const Strings& arguments) {
    Process process = start(arguments);
    EXPECT_EQ(process.status(), 0);
    EXPECT_EQ(process.err(), "");
    return process.out();
  }

  Picture render(std::string_view source, const std::string& size) {
    save(source);
    succeed({"render", "main.limn", "--validate", "--size", size, "-o", "out.png"});
    return png("out.png");
  }
};

TEST_F(CommandLine, HelpVersionAndDevicesGoToStandardOutput) {
  EXPECT_THAT(succeed({"--version"}), StartsWith("limn 0."));
  EXPECT_THAT(succeed({"render", "--help"}), HasSubstr("--fps"));
  EXPECT_THAT(succeed({"devices"}), HasSubstr("capabilities  compute"));
  EXPECT_THAT(succeed({"devices", "--backend", "null"}), StartsWith("Null\n"));
}

TEST_F(CommandLine, AWrongCallGivesStatusTwo) {
  save(grey);
  EXPECT_EQ(start({}).status(), 2);
  expect_failure({"paint"}, 2, "bad-call");
  expect_failure({"render", "main.limn"}, 2, "bad-call");
  expect_failure({"render", "main.limn", "-o", "out.jpg"}, 2, "bad-call");
  expect_failure({"check", "main.limn", "--target", "metal"}, 2, "bad-call");
  for (const char* option :
       {"--size=64", "--size=0x4", "--size=4x-4", "--size=4x4x4", "--size=99999999999x1", "--frames=0", "--frames=1.5",
        "--fps=0", "--fps=nan", "--time-limit=-1", "--backend=metal", "--loud", "--range=3", "--range=2:2",
        "--range=-1:2", "--range=0:x", "--range=1:", "--background=red", "--background=#12345g"}) {
    expect_failure({"render", "main.limn", "-o", "out.png", option}, 2, "bad-call");
  }
  expect_failure({"render", "main.limn", "-o", "out.png", "--set", "speed=2"}, 2, "unknown-setting");
  EXPECT_EQ(files(), Strings{"main.limn"});
}

TEST_F(CommandLine, AFileThatCannotBeOpenedGivesStatusOne) {
  folder.write("notes.txt", grey);
  folder.write("folder.limn/inside", "");
  for (const Strings& command : {Strings{"check"}, Strings{"run"}, Strings{"render", "-o", "out.png"}}) {
    for (const auto& [name, id] :
         {std::pair("absent.limn", "missing-file"), std::pair("notes.txt", "unknown-file-kind"),
          std::pair("folder.limn", "unreadable-file")}) {
      Strings arguments = command;
      arguments.emplace_back(name);
      expect_failure(arguments, 1, id);
    }
  }
}

TEST_F(CommandLine, AFaultOfTheSystemGivesStatusThree) {
  save(grey);
  const Strings no_driver{"VK_DRIVER_FILES=" + folder.path("none.json"),
                          "VK_ICD_FILENAMES=" + folder.path("none.json")};
  expect_failure({"devices"}, 3, "no-device", no_driver);
  expect_failure({"render", "main.limn", "-o", "out.png"}, 3, "no-device", no_driver);
  expect_failure({"run", "main.limn"}, 3, "no-window");
  EXPECT_EQ(start({"check", "main.limn"}, no_driver).status(), 0);
  EXPECT_EQ(files(), Strings{"main.limn"});
}

TEST_F(CommandLine, CheckReportsEveryFileWithItsPlace) {
  folder.write("good.limn", grey);
  folder.write("dé jà/one.limn", broken);
  folder.write("two.limn", broken);
  EXPECT_EQ(succeed({"check", "good.limn"}), "");
  Process process = start({"check", "dé jà/one.limn", "good.limn", "two.limn"});
  EXPECT_EQ(process.status(), 1);
  EXPECT_THAT(process.err(), StartsWith("dé jà/one.limn:2:11: error["));
  EXPECT_THAT(process.err(), HasSubstr("  let a = nothing;\n"));
  EXPECT_THAT(process.err(), HasSubstr("\ntwo.limn:2:11: error["));
}

TEST_F(CommandLine, CheckWritesJsonEvenForNamesThatAreNotUtf8) {
  save(broken);
  folder.write("good.limn", grey);
  EXPECT_EQ(succeed({"check", "--json", "good.limn"}), "[]\n");
  Process process = start({"check", "--json", "main.limn", "\xff.limn"});
  EXPECT_EQ(process.status(), 1);
  EXPECT_EQ(process.err(), "");
  const auto list = nlohmann::json::parse(process.out());
  ASSERT_EQ(list.size(), 2);
  EXPECT_EQ(list[0]["file"], "main.limn");
  EXPECT_EQ(list[0]["line"], 2);
  EXPECT_EQ(list[0]["column"], 11);
  EXPECT_EQ(list[0]["severity"], "error");
  EXPECT_EQ(list[1]["id"], "missing-file");
}

TEST_F(CommandLine, CheckHoldsSitesToTheLimitsOfTheTarget) {
  save("var table: array<vec4f, 2000>;\nfn frame() {\n  shade (p) { return table[p.xy.x]; }\n}");
  succeed({"check", "main.limn"});
  expect_failure({"check", "--target", "webgpu,webgl2", "main.limn"}, 1, "target-limit");
}

TEST_F(CommandLine, CheckCountsVaryingsAndAttributesAsBrowsersDo) {
  const auto save_draw = [&](const std::string& type, int count, const std::string& more) {
    std::string outs;
    std::string sum = more;
    for (int i = 0; i < count; ++i) {
      outs += fmt::format("out v{} = {}(f32(v.index));", i, type);
      sum += fmt::format(" + f.v{}.x", i);
    }
    save("fn frame() { draw (vertices: 3) { vertex (v) {" + outs + "return vec4f(); } fragment (f) { return vec4f(" +
         sum + "); } } }");
  };
  const Strings both{"check", "--target", "webgpu,webgl2", "main.limn"};
  save_draw("vec4f", 15, "f32(f.front_facing)");
  succeed(both);
  save_draw("vec2f", 16, "0");
  succeed(both);
  save_draw("vec3f", 16, "0");
  succeed({"check", "main.limn"});
  expect_failure(both, 1, "target-limit");
  save_draw("vec2f", 16, "f32(f.front_facing)");
  expect_failure({"check", "main.limn"}, 1, "target-limit");
  save("@vertex fn v(@location(16) at: vec4f) -> @builtin(position) vec4f { return at; }");
  expect_failure(both, 1, "target-limit");
}

TEST_F(CommandLine, LinearHalfIsByte188InAPng) {
  EXPECT_EQ(render(grey, "3x3").pixels, std::vector(9, Rgb{188, 188, 188}));
}

TEST_F(CommandLine, ARampKeepsItsBytesAndItsWayUpThroughAnyNumberOfPasses) {
  const Picture ramp = write_ramp();
  for (const char* passes : {"shade (p) { return ramp[p.xy]; }",
                             "shade (p in a) { return ramp[p.xy]; } shade (p) { return a.sample(p.uv); }",
                             "shade (p in a) { return ramp.sample(p.uv); } feedback (p in a) { return a[p.xy]; }"
                             "shade (p) { return a[p.xy]; }"}) {
    const std::string source =
        fmt::format("let ramp = image(\"ramp.png\"); var a = texture(); fn frame() {{ {} }}", passes);
    EXPECT_EQ(render(source, "256x2").pixels, ramp.pixels) << passes;
  }
}

TEST_F(CommandLine, AnOddWidthHasTightRows) {
  const Picture picture =
      render("fn frame() { shade (p) { return vec3f(f32(p.xy.x == 66), f32(p.xy.y == 1), 0); } }", "67x3");
  ASSERT_EQ(picture.pixels.size(), 67 * 3);
  for (uint32_t i = 0; i < 67 * 3; ++i) {
    ASSERT_EQ(picture.pixels[i], (Rgb{uint8_t(i % 67 == 66 ? 255 : 0), uint8_t(i / 67 == 1 ? 255 : 0), 0})) << i;
  }
}

TEST_F(CommandLine, AnExrHoldsTheLinearCanvas) {
  save("fn frame() { shade (p, blend: .replace) { return vec4f(5, -0.25, f32(p.xy.x + 10 * p.xy.y), 0.5); } }");
  succeed({"render", "main.limn", "--size", "3x2", "-o", "out.exr"});
  const scene::Image image = must(assets::decode_image(read("out.exr"), "out.exr"));
  std::array<std::array<float, 4>, 6> pixels{};
  ASSERT_EQ(image.pixels->size(), sizeof pixels);
  std::memcpy(pixels.data(), image.pixels->data(), sizeof pixels);
  EXPECT_EQ(pixels[0], (std::array<float, 4>{5, -0.25, 0, 0.5}));
  EXPECT_EQ(pixels[5], (std::array<float, 4>{5, -0.25, 12, 0.5}));
}

TEST_F(CommandLine, RenderRunsSetupAndThenFramesAtAFixedRate) {
  save(
      "@slider(0, 9) var level = 1.0;\nfn setup() { print(level); }\nfn frame() { print(env.frame, env.time, "
      "env.size); }");
  EXPECT_EQ(
      succeed({"render", "--set", "level=2.5", "main.limn", "--frames=3", "--fps=4", "--size=5x7", "-o", "a.png"}),
      "2.5\n0 0 (5, 7)\n1 0.25 (5, 7)\n2 0.5 (5, 7)\n");
  EXPECT_EQ(files(), (Strings{"a.png", "main.limn"}));
}

TEST_F(CommandLine, ANumberedNameGetsEveryFrame) {
  save("fn frame() { shade (p) { return vec3f(f32(env.frame == 1)); } }");
  succeed({"render", "main.limn", "--size", "1x1", "--frames", "3", "-o", "f-%04d.png"});
  EXPECT_EQ(files(), (Strings{"f-0000.png", "f-0001.png", "f-0002.png", "main.limn"}));
  EXPECT_EQ(png("f-0001.png").at(0, 0), (Rgb{255, 255, 255}));
  EXPECT_EQ(png("f-0002.png").at(0, 0), (Rgb{0, 0, 0}));
}

TEST(OutputNames, TakeOneFrameNumberAndLeaveOtherPercentSignsAlone) {
  EXPECT_EQ(must(OutputName::parse("%d/50%_%d.EXR")).path(12), "%d/50%_12.EXR");
  EXPECT_EQ(must(OutputName::parse("%02d.png")).path(123), "123.png");
  EXPECT_EQ(must(OutputName::parse("%s{}%n%.png")).path(1), "%s{}%n%.png");
  for (const char* name : {"%d-%d.png", "%4d.png", "%0999999d.png", "png", "", "%d.mp4"}) {
    EXPECT_EQ(test::error_id(OutputName::parse(name)), "bad-call") << name;
  }
}

TEST_F(CommandLine, AFailedRenderLeavesNoFileAndKeepsOldOnes) {
  folder.write("f-0.png", "old");
  for (const std::string_view source : {broken, std::string_view("fn frame() { assert(env.frame < 2); }")}) {
    save(source);
    for (const char* output : {"out.png", "f-%d.png", "out.mp4"}) {
      Process process = start({"render", "main.limn", "--size", "4x4", "--frames", "5", "-o", output});
      EXPECT_EQ(process.status(), 1);
      EXPECT_THAT(process.err(), StartsWith("main.limn:"));
      EXPECT_EQ(files(), (Strings{"f-0.png", "main.limn"}));
      EXPECT_EQ(read("f-0.png"), "old");
    }
  }
}

TEST_F(CommandLine, AnInterruptedOrKilledRenderLeavesNoFile) {
  save(counting);
  for (const char* output : {"f-%d.png", "out.mp4", "out.gif"}) {
    for (const int signal : {SIGINT, SIGKILL}) {
      Process process = start({"render", "main.limn", "--size", "4x4", "--frames", "1000000", "-o", output});
      ASSERT_TRUE(eventually([&] { return process.out().find("\n20\n") != std::string::npos; }));
      EXPECT_EQ(process.stop(signal), 128 + signal);
      EXPECT_EQ(files(), Strings{"main.limn"}) << output << signal;
    }
  }
}

TEST_F(CommandLine, AFullDiskOrFewDescriptorsDoNotSpoilAnOutput) {
  save("fn frame() { shade (p) { return fract(sin(vec3f(p.pos, p.pos.x * p.pos.y) + env.time) * 4321); } }");
  const auto render_under = [&](const std::string& limit, const std::string& rest) {
    const std::string line =
        fmt::format("trap '' XFSZ; ulimit {}; exec '{}' render main.limn {}", limit, LIMN_PROGRAM, rest);
    return Process({"sh", "-c", line}, folder.folder(), {"MESA_SHADER_CACHE_DISABLE=true"});
  };
  for (const std::string output : {"f-%d.png", "out.mp4", "out.webm", "out.gif"}) {
    Process process = render_under("-f 8", "--size 128x128 --frames 4 --fps 25 -o " + output);
    EXPECT_EQ(process.status(), 3);
    EXPECT_THAT(process.err(), HasSubstr("error[cannot-write]"));
    EXPECT_EQ(files(), Strings{"main.limn"}) << output;
  }
  EXPECT_EQ(render_under("-n 64", "--size 2x2 --frames 100 -o f-%d.png").status(), 0);
  EXPECT_EQ(files().size(), 101);
  EXPECT_EQ(png("f-99.png").width, 2);
}

TEST_F(CommandLine, TwoRangesGiveTheBytesOfOneRun) {
  save(R"(
    let trail = texture();
    let keys = buffer<u32>(100);
    let hits = atomics<u32>(33);
    let odd = append_list<u32>(1000);
    fn setup() { shade (p in trail) { return vec4f(p.uv, 0, 1); } }
    fn frame() {
      let seen = trail[vec2i(3, 3)].r + f32(odd.count + i32(keys[7] % 8)) / 16;
      parallel for (i in 0..keys.len) {
        keys[i] = hash(i, keys[i + 1]);
        if (keys[i] % 2 == 1) { odd.push(keys[i]); }
      }
      parallel for (i in 0..odd.count) { hits.add(odd[i] % 33, 1); }
      feedback (p in trail) { return fract(trail.load(p.xy + 1, wrap: .repeat) * 1.3 + seen + env.time); }
      shade (p) { return vec4f(trail[p.xy].rg, f32(hits[p.xy.x]) / 32, 0.5); }
    })");
  for (const std::string kind : {".png", ".exr"}) {
    const auto render_to = [&](const std::string& stem, Strings options) {
      options.insert(options.begin(), {"render", "main.limn", "--size", "33x17", "--validate", "-o", stem + kind});
      succeed(options);
    };
    render_to("whole-%d", {"--frames", "9"});
    render_to("part-%d", {"--range", "4:", "--frames", "9"});
    EXPECT_EQ(read("part-3" + kind), "");
    render_to("part-%d", {"--range", "0:4"});
    render_to("still", {"--range", "2:6", "--frames", "9"});
    for (int frame = 0; frame < 9; ++frame) {
      const std::string whole = read(fmt::format("whole-{}{}", frame, kind));
      EXPECT_EQ(read(fmt::format("part-{}{}", frame, kind)), whole) << frame;
      EXPECT_NE(read(fmt::format("whole-{}{}", frame + 1, kind)), whole);
    }
    EXPECT_EQ(read("still" + kind), read("whole-5" + kind));
  }
  expect_failure({"render", "main.limn", "--frames", "9", "--range", "4:10", "-o", "f-%d.png"}, 2, "bad-call");
}

TEST_F(CommandLine, ASignalEndsAFrameThatIsStuck) {
  save("fn frame() { print(env.frame); while (env.frame == 1) {} }");
  Process process = start({"run", "main.limn", "--headless", "--backend", "null", "--time-limit", "0"});
  ASSERT_TRUE(eventually([&] { return process.out().starts_with("0\n"); }));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Nothing shows that the second frame has begun.
  EXPECT_EQ(process.stop(SIGINT), 0);
}

TEST_F(CommandLine, AnOutputThatCannotBeWrittenIsRefusedBeforeAnyFrameRuns) {
  save(counting);
  folder.write("taken.png/inside", "");
  expect_failure({"render", "main.limn", "-o", "taken.png"}, 3, "cannot-write");
  expect_failure({"render", "main.limn", "-o", "absent/out.png"}, 3, "cannot-write");
  expect_failure({"render", "main.limn", "-o", "absent/out.mp4"}, 3, "cannot-write");
}

TEST_F(CommandLine, OneFrameThatIsNotFiniteLeavesNoTrace) {
  for (const char* color : {"vec3f(x)", "vec4f(vec3f(x), min(env.time + 1, 1))"}) {
    for (const char* first : {"1 / env.time", "sqrt(env.time - 1)"}) {
      save(fmt::format("fn frame() {{ let x = env.frame == 0 ? {} : 0.5; shade (p) {{ return {}; }} }}", first, color));
      succeed({"render", "main.limn", "--size", "2x2", "--frames", "2", "-o", "out.png"});
      EXPECT_EQ(png("out.png").at(0, 0), (Rgb{188, 188, 188})) << color << first;
    }
  }
}

TEST_F(CommandLine, APngIsOpaqueAsTheWindowIsUnlessGivenAnotherBackground) {
  save("fn frame() { canvas.clear(vec4f(0.5, 0, 0, 0.5)); }");
  const auto pixel = [&](Strings options) {
    options.insert(options.begin(), {"render", "main.limn", "--size", "1x1", "-o", "out.png"});
    succeed(options);
    std::array<uint8_t, 4> bytes{};
    std::memcpy(bytes.data(), must(assets::decode_image(read("out.png"), "out.png")).pixels->data(), bytes.size());
    return bytes;
  };
  EXPECT_THAT(pixel({}), ElementsAre(188, 0, 0, 255));
  EXPECT_THAT(pixel({"--background", "#00Ff00"}), ElementsAre(188, 188, 0, 255));
  EXPECT_THAT(pixel({"--background", "transparent"}), ElementsAre(255, 0, 0, testing::AnyOf(127, 128)));
}

TEST_F(CommandLine, LightWithNoAlphaStillShowsInATransparentPng) {
  save("fn frame() { canvas.clear(vec4f(0.5, 0, 0, 0)); }");
  succeed({"render", "main.limn", "--size", "1x1", "--background", "transparent", "-o", "out.png"});
  const scene::Image image = must(assets::decode_image(read("out.png"), "out.png"));
  EXPECT_NEAR(static_cast<int>(image.pixels->at(3)), 128, 1);
}

TEST_F(CommandLine, AnEndlessLoopEndsAtTheTimeLimit) {
  save("var n = 0;\nfn frame() { while (n < 1) { n -= 0; } }");
  expect_failure({"render", "main.limn", "--time-limit", "0.05", "-o", "out.png"}, 1, "time-limit");
}

TEST_F(CommandLine, WhatTheGpuPrintsInTheLastFrameIsNotLost) {
  save("fn frame() { parallel for (i in 0..1) { print(env.frame); } }");
  EXPECT_EQ(succeed({"render", "main.limn", "--size", "2x2", "--frames", "2", "-o", "good.png"}), "0\n1\n");
  EXPECT_EQ(succeed({"run", "main.limn", "--size", "2x2", "--frames", "2", "--headless"}), "0\n1\n");
  save("fn frame() { parallel for (i in 0..1) { assert(env.frame < 2); } }");
  expect_failure({"render", "main.limn", "--size", "2x2", "--frames", "3", "-o", "out.png"}, 1, "assertion");
  EXPECT_EQ(read("out.png"), "");
  expect_failure({"run", "main.limn", "--size", "2x2", "--frames", "3", "--headless"}, 1, "assertion");
}

TEST_F(CommandLine, AGpuLoopEndsAtItsBudget) {
  save("fn frame() { shade (p) { var x = 0.0; while (x < 2000) { x += p.pos.x; } return vec4f(x); } }");
  succeed({"run", "main.limn", "--size", "2x2", "--frames", "1", "--headless"});
  expect_failure({"run", "main.limn", "--size", "2x2", "--frames", "1", "--headless", "--loop-budget", "1000"}, 1,
                 "loop-budget");
}

TEST_F(CommandLine, ThePipelineCacheGoesUnderXdgCacheHome) {
  save(grey);
  EXPECT_EQ(start({"render", "main.limn", "-o", "out.png"}, {"XDG_CACHE_HOME=" + folder.path("cache")}).status(), 0);
  EXPECT_FALSE(std::filesystem::is_empty(folder.path("cache/limn")));
}

TEST_F(CommandLine, AHeadlessRunStopsAfterItsFramesAndFailsIfErrorsStand) {
  save(counting);
  EXPECT_EQ(succeed({"run", "main.limn", "--headless", "--frames", "3", "--backend", "null"}), "0\n1\n2\n");
  save(broken);
  EXPECT_EQ(start({"run", "main.limn", "--headless", "--frames", "3"}).status(), 1);
}

TEST_F(CommandLine, ABrokenSketchWaitsForASaveAndEndsCleanlyOnASignal) {
  for (const int signal : {SIGINT, SIGTERM}) {
    save(broken);
    Process process = start({"run", "main.limn", "--headless", "--size", "8x8", "--validate"});
    ASSERT_TRUE(eventually([&] { return process.err().starts_with("main.limn:2:11: error["); }));
    save(counting);
    ASSERT_TRUE(eventually([&] { return process.out().starts_with("0\n1\n"); }));
    EXPECT_EQ(process.stop(signal), 0);
  }
}

TEST_F(CommandLine, ARunReloadsWhenAnImportBesideItChanges) {
  folder.write("art/main.limn", "import package::lib::word::word;\nfn frame() { print(word()); }");
  folder.write("art/lib/word.limn", "fn word() -> i32 { return 111; }");
  Process process = start({"run", "art/main.limn", "--headless", "--backend", "null"});
  ASSERT_TRUE(eventually([&] { return process.out().starts_with("111\n"); })) << process.err();
  folder.write("art/lib/word.limn", "fn word() -> i32 { return 222; }");
  EXPECT_TRUE(eventually([&] { return process.out().ends_with("222\n"); }));
}

}  // namespace
}  // namespace limn::app
