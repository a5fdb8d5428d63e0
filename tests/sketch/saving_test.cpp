#include <fmt/core.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <filesystem>

#include "sketch/harness.hpp"

namespace limn::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

/// Prints its version, and whether its state has lasted since the first frame.
std::string counter(int version) {
  return fmt::format("var count = 0;\nfn frame() {{\n  print({}, count == env.frame);\n  count += 1;\n}}\n", version);
}

std::string painting(std::string_view color) {
  return fmt::format("fn frame() {{ shade (p) {{ return {}; }} }}", color);
}

constexpr std::string_view shows_image =
    "var picture = image(\"art/a.png\");\nfn frame() { shade (p) { return picture.sample(p.uv); } }";

class Saving : public SketchTest {
 protected:
  bool comes_to_print(std::string_view line) {
    return frames_until([&] { return printed == line; });
  }
  bool comes_to_fail_with(std::string_view error) {
    return frames_until([&] { return errors().find(error) != std::string::npos; });
  }
  /// Whether every frame prints `line` for a while.
  bool goes_on_printing(std::string_view line, sketch::Clock::duration time = 50ms) {
    const sketch::Clock::time_point end = sketch::Clock::now() + time;
    frames_until([&] { return printed != line || sketch::Clock::now() > end; });
    return printed == line;
  }
  uint64_t pipelines_built() { return device->probe.created(rhi::ObjectKind::pipeline); }
};

TEST_F(Saving, KeepsAVolumeAndItsMipsUntilItsSetupChanges) {
  const auto with = [](int value, std::string_view shown) {
    return fmt::format(R"(var cells = texture(2, 2, 2);
      fn setup() {{ parallel for (p in cells) {{ cells[p.xyz] += vec4f(f32({} * p.xyz.z)); }} cells.mips(); }}
      fn frame() {{ gpu.sync(); print({}); }})",
                       value, shown);
  };
  EXPECT_EQ(start(with(4, "cells[vec3i(1)].x"), drawing), "4\n");
  EXPECT_EQ(save(with(4, "cells.sample(vec3f(), level: 1).x")), "2\n");
  save(with(6, "cells.sample(vec3f(), level: 1).x"));
  EXPECT_EQ(frames(), "3\n");
}

TEST_F(Saving, KeepsBuffersUntilTheSetupThatScansThemChanges) {
  const auto with = [](int value, int pushed) {
    return fmt::format(R"(let sums = buffer([1, 2, 3]);
      let seen = append_list<i32>(9);
      fn setup() {{ parallel for (i in 0..1) {{ seen.push({}); }} scan(sums); }}
      fn frame() {{ parallel for (i in 0..1) {{ seen.push({}); }} gpu.sync(); print(sums[2], seen[0], seen.count); }})",
                       value, pushed);
  };
  EXPECT_EQ(start(with(7, 0), drawing), "3 7 2\n");
  EXPECT_EQ(save(with(7, 1)), "3 7 3\n");
  save(with(8, 1));
  EXPECT_THAT(frames(), testing::StartsWith("3 8 "));
}

TEST_F(Saving, KeepsStateAndTimeAndSaysSoForOneFrame) {
  const std::string state = "var names = list<string>(); fn frame() { names.push(\"n{env.frame}\");";
  EXPECT_EQ(start(state + "print(env.reloaded); }"), "false\n");
  EXPECT_EQ(save(state + "print(names[0], names.len, env.time, env.reloaded); }"), "n0 2 0.0625 true\n");
  EXPECT_EQ(frames(), "n0 3 0.125 false\n");
}

TEST_F(Saving, KeepsWhatIsOnTheGpu) {
  const std::string state = "var t = texture(1, 1); fn frame() { feedback (p in t) { return t[p.xy] + 0.25; }";
  start(state + "}", drawing);
  save(state + "shade (p) { return vec3f(t[vec2i(0)].r, 0, 0); } }");
  EXPECT_EQ(pixel(), (Rgba{188, 0, 0, 255}));
}

TEST_F(Saving, ClearsTheCanvasOnlyIfSetupDrewOnIt) {
  const auto source = [](int x, int n) {
    return fmt::format(
        "fn setup() {{ shade (p) {{ return vec4f(1, 0, 0, f32(p.xy.x == {})); }} }} fn frame() {{ print({}); }}", x, n);
  };
  start(source(0, 0), drawing);
  save(source(0, 1));
  EXPECT_EQ(pixel(0), red);
  save(source(1, 1));
  EXPECT_EQ((std::array{pixel(0), pixel(1)}), (std::array{black, red}));
}

TEST_F(Saving, BuildsOnlyThePipelinesThatChangedAndBeforeTheSwap) {
  const auto source = [](std::string_view color) {
    return fmt::format("fn frame() {{ shade (p) {{ return vec3f(p.uv, 0); }} shade (p) {{ return {}; }} }}", color);
  };
  start(source("vec3f(1)"));
  const uint64_t before = pipelines_built();
  const int reads = resolver.frame_reads;
  write("main.limn", "// A new first line.\n" + source("vec3f(0.5)"));
  settle();
  EXPECT_EQ(pipelines_built(), before + 1);
  frames();
  EXPECT_EQ(reloads, 1);
  EXPECT_EQ(pipelines_built(), before + 1);
  EXPECT_EQ(resolver.frame_reads, reads);
}

TEST_F(Saving, AShaderWaitsForNothing) {
  options.patience = 1h;
  start(painting("vec3f(0.12345)"));
  write("main.limn", painting("vec3f(1)"));
  EXPECT_TRUE(sketch->idle_until(sketch::Clock::now() + 20s));
}

TEST_F(Saving, ChangesLayoutAndPipelineTogether) {
  const auto source = [](std::string_view values, std::string_view color) {
    return fmt::format("fn frame() {{ {} shade (p) {{ return {}; }} }}", values, color);
  };
  start(source("var a = 1.0;", "vec3f(a, 0, 0)"), drawing);
  EXPECT_EQ(pixel(), red);
  save(source("var b = vec3f(0, 1, 0); var a = 1.0;", "b * a"));
  EXPECT_EQ(pixel(), green);
  save(source("var a = vec2i(0, 1);", "vec3f(0, vec2f(a))"));
  EXPECT_EQ(pixel(), blue);
  save(source("", "vec3f(1, 0, 0)"));
  EXPECT_EQ(pixel(), red);
}

TEST_F(Saving, ABrokenFileLeavesTheProgramRunningAndShowsWhy) {
  start(counter(1));
  EXPECT_EQ(save("fn frame() {\n  print(nothing);\n}"), "1 true\n");
  EXPECT_THAT(errors(), MatchesRegex("[a-z-]+ main.limn:2:9"));
  frames(3);
  EXPECT_EQ(reported.size(), 1U);
  EXPECT_EQ(save(counter(1)), "1 true\n");
  EXPECT_EQ(errors(), "");
}

TEST_F(Saving, StartsAProgramThatWasBrokenFromTheFirst) {
  EXPECT_EQ(start("fn frame( {"), "");
  EXPECT_FALSE(sketch->running());
  EXPECT_THAT(errors(), HasSubstr("main.limn:1:"));
  frames(3);
  EXPECT_EQ(save("fn frame() { print(env.frame, env.time, env.reloaded); }"), "0 0 false\n");
}

TEST_F(Saving, ASetupThatFailsLeavesTheOldProgramUntouched) {
  const auto source = [](std::string_view color, std::string_view more) {
    return fmt::format(R"(var items = list<i32>();
      fn setup() {{ items.push(1); shade (p) {{ return vec3f({}); }}
        {} }}
      fn frame() {{ items.push(2); print(items.len); }})",
                       color, more);
  };
  start(source("0, 1, 0", ""), drawing);
  EXPECT_EQ(save(source("1, 0, 0", "assert(items.len == 9);")), "3\n");
  EXPECT_THAT(errors(), HasSubstr("main.limn:3:9"));
  EXPECT_EQ(pixel(), green);
  EXPECT_EQ(save(source("0, 0, 1", "")), "2\n");
  EXPECT_EQ(pixel(), blue);
}

TEST_F(Saving, KeepsWhatSetupBuiltIfTheNextFrameFails) {
  const auto source = [](std::string_view color, bool holds) {
    return fmt::format(R"(var t = texture(1, 1); fn setup() {{ t.clear(vec4f({}, 1)); }}
      fn frame() {{ assert(env.frame < 0 || {}); shade (p) {{ return t[vec2i(0)]; }} }})",
                       color, holds);
  };
  start(source("1, 0, 0", true), drawing);
  save(source("0, 1, 0", false));
  EXPECT_EQ(pixel(), red);
  save(source("0, 1, 0", true));
  EXPECT_EQ(pixel(), green);
}

TEST_F(Saving, RecoversFromAnEndlessLoopAndFromRunawayRecursion) {
  options.time_limit = 50ms;
  const auto source = [](std::string_view body) {
    return fmt::format(
        "var count = 0;\nfn deeper(n: i32) -> i32 {{ return deeper(n + 1) + 1; }}\nfn frame() {{ count += 1;\n{} }}",
        body);
  };
  start(source("while (count > 0) { }"));
  EXPECT_THAT(errors(), StartsWith("time-limit main.limn:4:"));
  save("fn frame( {");
  EXPECT_THAT(errors(), MatchesRegex(".* main.limn:1:.*, time-limit .*"));
  save(source("print(deeper(0));"));
  EXPECT_THAT(errors(), MatchesRegex("[a-z-]+ main.limn:2:[0-9]+"));
  EXPECT_FALSE(sketch->running());
  EXPECT_EQ(frames(2), "");
  EXPECT_EQ(save(source("print(count);")), "3\n");
  EXPECT_EQ(errors(), "");
}

TEST_F(Saving, TheSameTextCompilesNothing) {
  start(counter(1));
  save(counter(1));
  EXPECT_EQ(reloads, 0);
  EXPECT_EQ(resolver.other_reads, 1);
}

TEST_F(Saving, TheSameTextByWayOfAnEmptyFileChangesNothing) {
  options.patience = 1h;
  start(counter(1));
  write("main.limn", "");
  EXPECT_TRUE(goes_on_printing("1 true\n"));
  save(counter(1));
  EXPECT_EQ(reloads, 0);
  EXPECT_TRUE(reported.empty());
}

TEST_F(Saving, AFileThatStaysEmptyNeverReplacesTheProgram) {
  start(counter(1));
  EXPECT_EQ(save(""), "1 true\n");
  EXPECT_EQ(errors(), "nothing-to-run main.limn:1:1");
  EXPECT_EQ(save(counter(2)), "2 true\n");
}

TEST_F(Saving, CanRemoveAHookOnceTheFileHasRested) {
  start("fn setup() {} fn frame() { print(1); }");
  EXPECT_EQ(save("fn setup() {}"), "");
  EXPECT_EQ(reloads, 1);
}

TEST_F(Saving, AFileCutAnywhereCostsNeitherFramesNorState) {
  options.patience = 1h;
  const std::string source =
      "var n=sign(1);fn setup(){n+=1;}fn frame(){n+=1;print(n-env.frame);}fn sign(x:i32)->i32{return 5;}";
  EXPECT_EQ(start(source), "7\n");
  for (size_t size = 0; size < source.size(); ++size) {
    write("main.limn", source.substr(0, size));
    ASSERT_TRUE(goes_on_printing("7\n", 3ms)) << size;
  }
  EXPECT_EQ(save(source + "\n"), "7\n");
  EXPECT_TRUE(reported.empty());
}

TEST_F(Saving, ShowsEverySaveHoweverTheEditorMakesIt) {
  options.patience = 1h;
  start(counter(0));
  watch();
  for (int version = 1; version < 9; version += 4) {
    fs::rename(scratch.write("main.tmp", counter(version)), scratch.path("main.limn"));
    EXPECT_TRUE(comes_to_print(fmt::format("{} true\n", version)));

    fs::rename(scratch.path("main.limn"), scratch.path("main.limn~"));
    EXPECT_TRUE(goes_on_printing(fmt::format("{} true\n", version)));
    write("main.limn", counter(version + 1));
    EXPECT_TRUE(comes_to_print(fmt::format("{} true\n", version + 1)));

    for (const size_t size : {0, 14, 30}) {
      write("main.limn", counter(version + 2).substr(0, size));
      EXPECT_TRUE(goes_on_printing(fmt::format("{} true\n", version + 1), 20ms));
    }
    write("main.limn", counter(version + 2));
    EXPECT_TRUE(comes_to_print(fmt::format("{} true\n", version + 2)));
  }
  EXPECT_TRUE(reported.empty());
}

TEST_F(Saving, ABurstLetsFramesGoOnAndTheLastWins) {
  start(counter(0));
  watch();
  const std::jthread editor([&] {
    for (int version = 1; version <= 200; ++version) scratch.write("main.limn", counter(version));
  });
  int shown = 0;
  EXPECT_TRUE(frames_until([&] {
    EXPECT_THAT(printed, testing::EndsWith(" true\n"));
    EXPECT_GE(std::stoi(printed), shown);
    shown = std::stoi(printed);
    return shown == 200;
  }));
  EXPECT_TRUE(goes_on_printing("200 true\n"));
}

TEST_F(Saving, FollowsImportsOfImportsEvenWhileTheyAreMissing) {
  scratch.write(
      "lib/outer.limn",
      "// The inner one is not there yet.\nimport package::deep::inner::value;\nfn outer() -> i32 { return value; }");
  start(counter(1));
  watch();
  write("main.limn", "import package::lib::outer::outer; fn frame() { print(outer()); }");
  EXPECT_TRUE(comes_to_fail_with("lib/outer.limn:2:"));
  EXPECT_EQ(frames(), "1 true\n");
  write("deep/inner.limn", "const value = 2;");
  EXPECT_TRUE(comes_to_print("2\n"));
  write("deep/inner.limn", "const value = 3;");
  EXPECT_TRUE(comes_to_print("3\n"));
}

TEST_F(Saving, WaitsForAMissingImageAndThenFollowsIt) {
  start(painting("vec3f(0, 0, 1)"), drawing);
  watch();
  write("main.limn", shows_image);
  EXPECT_TRUE(comes_to_fail_with("missing-file main.limn:1:15"));
  EXPECT_TRUE(sketch->running());
  EXPECT_EQ(pixel(), blue);
  write("art/a.png", png_of(red));
  EXPECT_TRUE(frames_until([&] { return pixel() == red; }));
  EXPECT_EQ(errors(), "");

  write("art/a.png", png_of(green).substr(0, 40));
  EXPECT_TRUE(comes_to_fail_with("bad-image main.limn:1:15"));
  EXPECT_EQ(pixel(), red);
  write("art/a.png", png_of(green));
  EXPECT_TRUE(frames_until([&] { return pixel() == green; }));
}

TEST_F(Saving, ResumesAFrameThatLackedAnImage) {
  start("var count = 0; fn frame() { count += 1; print(image(\"a.png\").size, count); }");
  EXPECT_THAT(errors(), StartsWith("missing-file"));
  EXPECT_EQ(save("a.png", png_of(red)), "(1, 1) 2\n");
}

TEST_F(Saving, AnAssetResetsOnlyWhatLoadedItAndDecodesOffTheFrameThread) {
  write_model("art");
  scratch.write("b.png", png_of(red));
  start(R"(
    fn loaded(name: string) -> i32 { print(name); return 0; }
    var square = model("art/square.gltf");
    var parts = square.parts.len + loaded("parts");
    var other = image("b.png").size.x + loaded("other");
    var later = 0;
    fn setup() { later = image("b.png", data: true).size.x + loaded("setup"); }
    fn frame() { print(square.parts[0].material.color_texture[vec2i(0)]); })");
  const int reads = resolver.frame_reads;
  EXPECT_EQ(save("art/paint.png", png_of(green)), "parts\n(0, 1, 0, 1)\n");
  EXPECT_EQ(save("b.png", png_of(green)), "other\nsetup\n(0, 1, 0, 1)\n");
  EXPECT_EQ(save("b.png", png_of(green)), "(0, 1, 0, 1)\n");
  EXPECT_EQ(resolver.frame_reads, reads);
}

TEST_F(Saving, AResetReadsNoUnchangedAssetAgainYetGivesAFreshOne) {
  scratch.write("a.png", png_of(red));
  const auto source = [](int x) {
    return fmt::format(R"(var t = image("a.png"); fn setup() {{ print(t[vec2i(0)]); t[vec2i(0)] = vec4f({}); }})", x);
  };
  start(source(0));
  const int reads = resolver.frame_reads;
  EXPECT_EQ(save(source(1)), "(1, 0, 0, 1)\n");
  EXPECT_EQ(resolver.frame_reads, reads);
}

TEST_F(Saving, StopsWatchingWhatIsNoLongerUsed) {
  scratch.write("art/a.png", png_of(red));
  start(shows_image);
  EXPECT_THAT(sketch->paths(), testing::Contains("art/a.png"));
  save(counter(1));
  EXPECT_THAT(sketch->paths(), testing::ElementsAre("main.limn"));
}

TEST_F(Saving, FreesWhatOnlyTheOldProgramHeld) {
  start("var t = texture(64, 64); fn frame() { shade (p in t) { return vec4f(1); } }");
  frames(3);
  const uint64_t textures = device->probe.alive(rhi::ObjectKind::texture);
  save("fn frame() {}");
  frames(3);
  EXPECT_LT(device->probe.alive(rhi::ObjectKind::texture), textures);
}

TEST_F(Saving, TreatsMarksLineEndsTabsAndOddPathsAlike) {
  options.entry = "mon été (2).limn";
  scratch.write("dossier à part/a b.png", png_of(red));
  const auto source = [](std::string_view start, std::string_view line_end, std::string_view value) {
    return fmt::format("{0}var t = image(\"dossier à part/a b.png\");{1}fn frame() {{{1}\tprint({2});{1}}}{1}", start,
                       line_end, value);
  };
  start(source("", "\n", "0"));
  watch();
  for (const auto& [mark, line_end] : {std::pair("", "\n"), std::pair("\xEF\xBB\xBF", "\r\n")}) {
    write(options.entry, source(mark, line_end, "nothing"));
    EXPECT_TRUE(comes_to_fail_with("mon été (2).limn:3:8"));
    write(options.entry, source(mark, line_end, "t.size"));
    EXPECT_TRUE(frames_until([&] { return printed == "(1, 1)\n" && errors().empty(); }));
  }
}

TEST_F(Saving, AThousandTimesLeavesMemoryFlat) {
  options.patience = {};
  const auto save_version = [&](int n) {
    scratch.write("a.png", png_of({static_cast<uint8_t>(n), 0, 0, 255}));
    sketch->changed("a.png");
    save(fmt::format(R"(var t = texture({0} % 7 + 1, 4); var names = list<string>(); var shape = cube({0}.5);
      var picture = image("a.png");
      fn setup() {{ names.push("version {0}"); assert(names.len < {0} % 5 + 1); }}
      fn frame() {{ feedback (p in t) {{ return t[p.xy] * {0}.5 + picture[p.xy]; }} print({1}); }})",
                     n, n % 3 == 0 ? "broken" : "names[0]"));
    settle();
    frames();
    reported.clear();
  };
  const auto bytes_in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  start(counter(0));
  for (int n = 0; n < 150; ++n) save_version(n);
  const size_t bytes = bytes_in_use();
  const uint64_t textures = device->probe.alive(rhi::ObjectKind::texture);
  for (int n = 150; n < 1200; ++n) save_version(n);
  EXPECT_GT(reloads, 600);
  EXPECT_LE(bytes_in_use(), bytes + (size_t{128} << 10U));
  EXPECT_LE(device->probe.alive(rhi::ObjectKind::texture), textures + 4);
  EXPECT_LE(device->probe.alive(rhi::ObjectKind::pipeline), 4U);
}

}  // namespace
}  // namespace limn::test
