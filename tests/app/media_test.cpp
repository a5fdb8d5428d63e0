// The `ffmpeg` program makes the inputs here, and judges the outputs.

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <numbers>
#include <random>
#include <sstream>

#include "app/media/analyser.hpp"
#include "app/media/host.hpp"
#include "app/media/progress.hpp"
#include "app/process.hpp"
#include "base/fail.hpp"
#include "sites/texels.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

using test::must;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::StartsWith;
using Numbers = std::vector<float>;

Strings words(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

Numbers numbers(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<float>(stream), {}};
}

auto near(const Numbers& expected, float error) { return Pointwise(FloatNear(error), expected); }

class Media : public Program {
 protected:
  std::string output_of(const Strings& command, const Strings& environment = {}) {
    Process process(command, folder.folder(), environment);
    EXPECT_EQ(process.status(), 0) << testing::PrintToString(command) << process.err();
    return process.out();
  }
  std::string ffmpeg(const std::string& line) { return output_of(words("ffmpeg -v error -nostdin -y " + line)); }
  std::string probe(const std::string& file, const std::string& entries) {
    return output_of(words("ffprobe -v error -of csv=p=0 -count_frames -show_entries " + entries + " " + file));
  }
  /// All frames, end to end.
  std::vector<uint8_t> decode(const std::string& file) {
    const std::string bytes = ffmpeg(
        "-i " + file + " -fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -");
    return {bytes.begin(), bytes.end()};
  }

  /// Renders `main.limn`, and gives what it printed.
  std::string render(const std::string& options, const Strings& environment = {}) {
    Strings command = words("render main.limn " + options);
    command.insert(command.begin(), LIMN_PROGRAM);
    return output_of(command, environment);
  }
  std::string failure(const std::string& options, int status) {
    const Strings before = files();
    Process process = start(words("render main.limn " + options));
    EXPECT_EQ(process.status(), status) << options;
    EXPECT_EQ(files(), before);
    return process.err();
  }
  /// Prints the expression in each frame, where `v` is the video.
  Numbers watch(const std::string& file, const std::string& expression, const std::string& options = "") {
    save(fmt::format("let v = media.video(\"{}\"); fn frame() {{ let c = v[vec2i()]; print({}); }}", file, expression));
    return numbers(render("--backend null --size 2x2 -o out.png " + options));
  }

  /// A video whose frame n is a grey that `frame_in` turns back into n.
  void make_counter(const std::string& file, const std::string& rate, int frames, const std::string& options = "") {
    ffmpeg(fmt::format("-f lavfi -i color=size=32x16:rate={},geq=lum=16+N*4:cb=128:cr=128 -frames:v {} {} {}", rate,
                       frames, options, file));
  }
  static int frame_in(const sketch::MediaFrame& frame) {
    return static_cast<int>(std::lround(static_cast<int>(frame.pixels.at(0)) * 219.0 / 255 / 4));
  }
  std::unique_ptr<sketch::MediaSource> open(const std::string& file,
                                            sketch::MediaKind kind = sketch::MediaKind::video) {
    return host.open({kind, file, std::make_shared<std::string>(read(file))});
  }

  /// A sine at the centre of the spectrum's texel 100, and at -40 dB.
  static constexpr const char* tone = "-f lavfi -i aevalsrc=0.01*sin(2*PI*t*100*44100/2048):d=1:s=";
  /// Blackman's window leaves 0.21 of a sine's amplitude in its bin.
  const float tone_level = (20 * std::log10(0.01F * 0.21F) + 100) / 70;
  NativeMedia host;
};

TEST_F(Media, EachVideoFormatKeepsColoursFramesAndLength) {
  for (const std::string file : {"out.mp4", "out.webm", "out.gif"}) {
    SCOPED_TRACE(file);
    save("fn frame() { shade (p) { return p.xy.y < 16 ? vec3f(0.5) : vec3f(f32(env.frame % 2), 0.5, 0); } }");
    render("--size 32x32 --frames 8 --range 3:8 --fps 25 --validate -o " + file);
    EXPECT_EQ(probe(file, "stream=nb_read_frames:format=duration"), "5\n0.200000\n");
    const std::vector<uint8_t> bytes = decode(file);
    ASSERT_EQ(bytes.size(), 5 * 32 * 32 * 3);
    const auto at = [&](size_t frame, size_t y) {
      const auto pixel = bytes.begin() + ((frame * 32 + y) * 32 + 16) * 3;
      return Numbers(pixel, pixel + 3);
    };
    EXPECT_THAT(at(0, 4), near({188, 188, 188}, 1));
    EXPECT_THAT(at(0, 28), near({255, 188, 0}, 3));
    EXPECT_THAT(at(3, 28), near({0, 188, 0}, 3));
    const std::string first = read(file);
    render("--size 32x32 --range 3:8 --fps 25 -o " + file);
    EXPECT_EQ(read(file), first);
    EXPECT_THAT(watch(file, "c.r, c.g, c.b"), near({0.5, 0.5, 0.5}, 0.01));
    if (file == "out.gif") continue;
    EXPECT_EQ(probe(file, "stream=pix_fmt,color_range,color_space,color_transfer,color_primaries"),
              "yuv420p,tv,bt709,iec61966-2-1,bt709\n");
  }
  EXPECT_LT(read("out.mp4").find("moov"), read("out.mp4").find("mdat"));
}

TEST_F(Media, PaintShowsInEveryKindOfFile) {
  save("fn frame() { paint.rect(vec2f(0), vec2f(16), vec3f(1)); }");
  for (const std::string file : {"out.png", "out.exr", "out.mp4"}) {
    render("--size 32x32 --frames 2 --validate -o " + file);
    const std::vector<uint8_t> bytes = decode(file);
    ASSERT_FALSE(bytes.empty());
    EXPECT_GT(bytes.front(), 250) << file;
    EXPECT_LT(bytes.back(), 5) << file;
  }
}

TEST_F(Media, OddSizesAndTransparencyWorkButInAnMp4) {
  for (const std::string file : {"out.webm", "out.gif"}) {
    save("fn frame() { canvas.clear(); shade (p) { return vec4f(1, 1, 1, f32(p.xy.x > 15)); } }");
    render("--size 33x17 --frames 2 --fps 10 --background transparent -o " + file);
    EXPECT_THAT(watch(file, "v.size.x, v.size.y, c.a, v[v.size - 1].a, v[v.size - 1].r"),
                near({33, 17, 0, 1, 1}, 0.02));
  }
  EXPECT_THAT(failure("--size 33x18 -o out.mp4", 2), HasSubstr("use --size 34x18"));
  EXPECT_THAT(failure("--background transparent -o out.mp4", 2), HasSubstr("cannot be transparent"));
}

TEST_F(Media, NoFrameOfATransparentGifShowsThroughAnother) {
  save("fn frame() { canvas.clear(); shade (p) { return vec4f(f32(env.frame % 3 == 0 || p.xy.x == env.frame)); } }");
  render("--size 8x4 --frames 7 --fps 10 --background transparent -o out.gif");
  const std::string bytes = ffmpeg("-i out.gif -fps_mode passthrough -f rawvideo -pix_fmt rgba -");
  ASSERT_EQ(bytes.size(), 7 * 8 * 4 * 4);
  for (size_t i = 0; i < bytes.size() / 4; ++i) {
    ASSERT_EQ(bytes[4 * i + 3] != 0, i / 32 % 3 == 0 || i % 8 == i / 32) << i;
  }
}

TEST_F(Media, NoOutputIsWrittenOverAFileThatTheSketchReads) {
  make_counter("a.mp4", "30", 2);
  write_ramp();
  folder.write("f-2.png", read("ramp.png"));
  const std::string footage = read("a.mp4");
  save(R"(let v = media.video("a.mp4"); fn frame() { if (env.frame == 1) { _ = image("f-2.png"); } })");
  const std::string source = read("main.limn");
  for (const std::string output : {"./a.mp4", "f-2.png", "f-%d.png"}) {
    EXPECT_THAT(failure("--backend null --size 2x2 --frames 4 -o " + output, 2), HasSubstr("would be lost"));
  }
  EXPECT_EQ(start(words("profile main.limn --backend null --frames 1 --trace main.limn")).status(), 2);
  EXPECT_EQ(read("a.mp4"), footage);
  EXPECT_EQ(read("f-2.png"), read("ramp.png"));
  EXPECT_EQ(read("main.limn"), source);
}

TEST_F(Media, AFileThatIsWrittenOverKeepsItsPermissions) {
  using std::filesystem::perms;
  save("fn frame() {}");
  folder.write("out.png", "old");
  std::filesystem::permissions(folder.path("out.png"), perms::owner_read | perms::owner_write);
  render("--backend null --size 2x2 -o out.png");
  EXPECT_EQ(png("out.png").width, 2);
  EXPECT_EQ(std::filesystem::status(folder.path("out.png")).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(Media, AGifsPaletteSuitsAllItsFramesAndItsDelaysSuitBrowsers) {
  save(
      "fn frame() { shade (p) { return pow(p.uv.x, 2.2) * (env.frame == 0 ? vec3f(1, 0.3, 0) : vec3f(0, 0.2, 1)); } }");
  Process process = start(words("render main.limn --size 120x4 --frames 2 -o out.gif"));
  EXPECT_EQ(process.status(), 0);
  EXPECT_THAT(process.err(), HasSubstr("warning[gif-too-fast]"));
  EXPECT_EQ(probe("out.gif", "packet=duration_time"), "0.020000\n0.020000\n");
  render("--size 120x4 --frames 2 -o f-%d.png");
  EXPECT_EQ(decode("out.gif"), decode("f-%d.png"));  // They have fewer than 256 colours between them.
}

TEST_F(Media, ALongGifsPaletteStillHasTheColoursOfItsFirstAndLastFrames) {
  save("fn frame() { shade (p) { return vec3f(f32(env.frame == 0), f32(env.frame == 19), 0.5) * f32(p.xy.x == 1); } }");
  render("--size 512x512 --frames 20 --fps 25 -o out.gif");
  const std::vector<uint8_t> bytes = decode("out.gif");
  ASSERT_EQ(bytes.size(), 20 * 512 * 512 * 3);
  EXPECT_THAT(Numbers(&bytes[3], &bytes[6]), ElementsAre(255, 0, 188));
  EXPECT_THAT(Numbers(&bytes[19 * 512 * 512 * 3 + 3], &bytes[19 * 512 * 512 * 3 + 6]), ElementsAre(0, 255, 188));
}

TEST_F(Media, OnlyVideoAndSoundNeedLibav) {
  save("fn frame() {}");
  std::filesystem::copy_file(LIMN_PROGRAM, folder.path("limn"));
  EXPECT_THAT(output_of({"ldd", "limn"}), testing::Not(HasSubstr("libav")));
  output_of(words("./limn render main.limn --size 2x2 -o out.png"));
  Process process(words("./limn render main.limn -o out.mp4"), folder.folder());
  EXPECT_EQ(process.status(), 3);
  EXPECT_THAT(process.err(), HasSubstr("error[no-libav]"));
}

TEST_F(Media, AProgressBarShowsOnATerminalAndMakesWayForPrints) {
  EXPECT_EQ(progress_line("Rendering", 30, 120, 25, 50), "Rendering [##---------] 30/120  1.2 fps  1:15 left");
  EXPECT_EQ(progress_line("Rendering", 30, 120, 25, 12), "Rendering []");
  // Frames go on until the bar has been seen.
  save("fn frame() { print(\"line\"); }");
  const std::string line =
      fmt::format("'{}' render main.limn --backend null --size 2x2 --frames 2000000000 -o a.png", LIMN_PROGRAM);
  Process process({"script", "--quiet", "--flush", "--command", "exec " + line, "/dev/null"}, folder.folder());
  EXPECT_TRUE(eventually([&] { return process.out().find(" left\x1b[K\r\x1b[Kline\r\n") != std::string::npos; }));
}

TEST_F(Media, OfflineAVideoFollowsTheFrameClockAndLoops) {
  make_counter("a.mp4", "30", 7);
  save(R"(let v = media.video("a.mp4"); fn frame() { shade (p) { return v.sample(p.uv); } })");
  render("--size 2x2 --frames 12 --fps 45 --validate -o f-%d.png");
  for (int frame = 0; frame < 12; ++frame) {
    EXPECT_NEAR(png(fmt::format("f-{}.png", frame)).at(0, 0)[0], frame * 30 / 45 % 7 * 4 * 255.0 / 219, 2) << frame;
  }
}

TEST_F(Media, AnyTimeInAnyOrderGivesItsFrameInEveryContainer) {
  std::mt19937 random(1);
  for (const auto& [file, options] : {std::pair("a.mp4", "-g 8 -qp 4 -bf 3"),
                                      {"a.webm", "-g 8 -lossless 1"},
                                      {"a.ts", "-c:v libx264 -g 8 -qp 4"},
                                      {"a.avi", "-c:v mjpeg -q 1"}}) {
    for (const double rate : {30.0, 7.0}) {
      make_counter(file, fmt::format("{}", rate), 50, options);
      const auto video = open(file);
      sketch::MediaFrame frame;
      // Times are in thirds of a frame, so a third of them are on the very edge of one.
      for (int thirds = 0, step = 0; step < 150; ++step) {
        must(video->take(thirds / (3 * rate), true, frame));
        ASSERT_EQ(frame_in(frame), thirds / 3 % 50) << file << " at " << rate << " after " << step;
        thirds = random() % 8 == 0 ? static_cast<int>(random() % 100000) : thirds + static_cast<int>(random() % 5);
      }
    }
  }
}

TEST_F(Media, AVideoThatIsOpenedLateIsOnTimeThoughOnlySomeFramesHaveTimestamps) {
  for (const auto& [file, codec] : {std::pair("a.avi", "mpeg4"), {"a.mpg", "mpeg2video"}}) {
    // Noise makes frames straddle the packs. The last frame is a key frame.
    ffmpeg(
        fmt::format("-f lavfi -i color=size=64x48:rate=30,geq=lum=16+N*4+gt(Y\\,16)*random(0)*30:cb=128:cr=128 "
                    "-frames:v 49 -c:v {} -q 1 -g 6 -bf 2 {}",
                    codec, file));
    const auto video = open(file);
    sketch::MediaFrame frame;
    for (int index = 60; index < 1500; index += 37) {
      must(video->take(index / 30.0, true, frame));
      ASSERT_EQ(frame_in(frame), index % 49) << file << " at " << index;
    }
  }
}

TEST_F(Media, AVideoWithAnUnevenRateHoldsEachFrameUntilTheNext) {
  make_counter("even.mkv", "10", 5, "-qp 0");
  ffmpeg("-i even.mkv -vf setpts=N*N/10/TB -fps_mode passthrough -qp 0 a.mkv");
  const auto video = open("a.mkv");
  sketch::MediaFrame frame;
  for (int tenths = 0; tenths <= 16; ++tenths) {
    must(video->take(tenths / 10.0, true, frame));
    EXPECT_EQ(frame_in(frame), static_cast<int>(std::sqrt(tenths)));
  }
}

TEST_F(Media, AVideosColourTagsAreHonoured) {
  for (const char* form : {"yuv420p bt709 tv bt709 iec61966-2-1", "yuv422p bt470bg tv bt709 iec61966-2-1",
                           "yuv444p bt709 pc bt709 iec61966-2-1", "yuv420p10 bt709 tv bt709 linear",
                           "yuv420p bt709 tv smpte432 iec61966-2-1", "yuv420p10 bt2020nc tv bt2020 smpte2084"}) {
    const Strings tags = words(form);
    ffmpeg(
        fmt::format("-f lavfi -i color=0xBC4080:size=64x64:d=0.04,format=gbrp -vf "
                    "setparams=range=pc:color_trc=iec61966-2-1:color_primaries=bt709:colorspace=gbr,"
                    "zscale=npl=203:m={1}:r={2}:p={3}:t={4},format={0} -c:v ffv1 "
                    "-colorspace {1} -color_range {2} -color_primaries {3} -color_trc {4} a.mkv",
                    tags[0], tags[1], tags[2], tags[3], tags[4]));
    EXPECT_THAT(watch("a.mkv", "c.r, c.g, c.b, c.a"), near({0.503, 0.051, 0.216, 1}, 0.012)) << form;
  }
  // In HLG, three quarters of the signal's range is white.
  ffmpeg(
      "-f lavfi -i color=size=32x16,format=yuv420p10,geq=lum=64+876*0.75:cb=512:cr=512 -frames:v 1 -c:v ffv1 "
      "-color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc -color_range tv a.mkv");
  EXPECT_THAT(watch("a.mkv", "c.r, c.g, c.b"), near({1, 1, 1}, 0.03));
}

TEST_F(Media, AVideoIsTurnedAndStretchedAsAPlayerShowsIt) {
  ffmpeg("-f lavfi -i color=size=32x16,drawbox=w=8:h=8:color=white:t=fill -frames:v 1 -qp 0 flat.mp4");
  const std::string stored = read("flat.mp4");
  constexpr int32_t one = 0x100;  // 1.0, once its bytes are read in the file's order.
  constexpr int32_t minus = 0xFFFF;
  const auto shown = [&](std::array<int32_t, 5> matrix) {
    std::string turned = stored;
    std::memcpy(&turned[turned.find("tkhd") + 44], matrix.data(), sizeof matrix);
    folder.write("a.mp4", turned);
    return watch("a.mp4", "v.size.x, v.size.y, c.r, v[vec2i(v.size.x - 1, 0)].r, v[vec2i(0, v.size.y - 1)].r");
  };
  EXPECT_THAT(shown({0, one, 0, minus, 0}), near({16, 32, 0, 1, 0}, 0.02));
  EXPECT_GT(decode("a.mp4").at(15 * 3), 250);  // ffmpeg agrees that this is clockwise.
  EXPECT_THAT(shown({0, minus, 0, one, 0}), near({16, 32, 0, 0, 1}, 0.02));
  EXPECT_THAT(shown({minus, 0, 0, 0, minus}), near({32, 16, 0, 0, 0}, 0.02));
  EXPECT_THAT(shown({minus, 0, 0, 0, one}), near({32, 16, 0, 1, 0}, 0.02));
  ffmpeg("-i flat.mp4 -vf setsar=3/2 wide.mp4");
  EXPECT_THAT(watch("wide.mp4", "v.size.x, v.size.y"), ElementsAre(48, 16));
}

TEST_F(Media, WhatIsNoVideoOrLeadsToOtherFilesIsRefusedAtTheCall) {
  make_counter("real.ts", "10", 2, "-c:v libx264");
  make_counter("real.mp4", "10", 2);
  ffmpeg(tone + std::string("8000 tone.wav"));
  folder.write("cut.mp4", read("real.mp4").substr(0, 100));
  folder.write("empty.mp4", "");
  folder.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n");
  folder.write("list.mp4", "ffconcat version 1.0\nfile real.mp4\n");
  for (const std::string file : {"cut.mp4", "empty.mp4", "tone.wav", "list.m3u8", "list.mp4"}) {
    save("let v = media.video(\"" + file + "\"); fn frame() {}");
    EXPECT_THAT(failure("--backend null -o out.png", 1),
                testing::AllOf(StartsWith("main.limn:1:"), HasSubstr("error[bad-media]: cannot play '" + file + "'")));
  }
  save(R"(let v = media.video("file:real.mp4"); fn frame() {})");
  EXPECT_THAT(failure("--backend null -o out.png", 1), HasSubstr("error[missing-file]"));
  save(R"(let v = media.audio("real.mp4"); fn frame() {})");
  EXPECT_THAT(failure("--backend null -o out.png", 1), HasSubstr("it has no sound"));
}

TEST_F(Media, LiveAVideoPlaysAndReloadsWhenItIsSaved) {
  ffmpeg("-f lavfi -i color=size=32x16,geq=lum=16+219*N:cb=128:cr=128 -frames:v 2 -r 25 a.mp4");
  ffmpeg("-f lavfi -i color=size=64x16 -frames:v 2 b.mp4");
  save(R"(let v = media.video("a.mp4"); fn frame() { print(v.size.x, v[vec2i()].r > 0.5); })");
  Process process = start(words("run main.limn --headless --size 2x2 --validate"));
  const auto printed = [&](const char* lines) {
    return eventually([&] { return process.out().find(lines) != std::string::npos; });
  };
  EXPECT_TRUE(printed("32 true\n32 false\n")) << process.err();
  EXPECT_THAT(process.out(), StartsWith("32 false\n"));
  folder.write("a.mp4", read("b.mp4"));
  EXPECT_TRUE(printed("64 false\n")) << process.err();
}

TEST_F(Media, ACameraGivesItsNewestFrameOrSaysWhyItHasNone) {
  NativeMedia pretend({.cameras = {"lavfi", "color=size=32x16,geq=lum=16+min(N\\,20)*4:cb=128:cr=128,fps="}});
  const auto camera = pretend.open({.kind = sketch::MediaKind::camera, .device = 25});
  sketch::MediaFrame frame;
  EXPECT_TRUE(must(camera->take(0, true, frame)));
  EXPECT_EQ(frame.size, (rhi::Extent{32, 16}));
  EXPECT_TRUE(eventually([&] { return camera->take(0, false, frame) && frame_in(frame) == 20; }));

  NativeMedia none({.cameras = {"v4l2", folder.path("video")}});
  const Result<bool> taken = none.open({.kind = sketch::MediaKind::camera})->take(0, true, frame);
  ASSERT_EQ(test::error_id(taken), "no-camera");
  EXPECT_THAT(taken.error().message, HasSubstr("video0"));
}

TEST_F(Media, ASoundFileGivesShadertoysRowsAtAnyRateAndLoops) {
  for (const char* rest : {"44100 -c:a pcm_s16le a.wav", "48000 -ac 2 -af volume=1.41421 a.flac"}) {
    ffmpeg(tone + std::string(rest));
    save(fmt::format(R"(let a = media.audio("{}");
      fn frame() {{
        var peak = 0.0;
        for (x in 0..512) {{ peak = max(peak, a[vec2i(x, 1)].r); }}
        if (env.frame % 15 == 0) {{ print(a.size.x, a.size.y, a[vec2i(100, 0)].r, a[vec2i(300, 0)].r, 10 * peak); }}
      }})",
                     words(rest).back()));
    EXPECT_THAT(numbers(render("--backend null --size 2x2 --fps 10 --frames 16 -o out.png")),
                near({512, 2, 0, 0, 5, 512, 2, tone_level, 0, 5.05}, 0.01));
  }
}

TEST_F(Media, AVideosSoundStartsAndLoopsWithItsPicture) {
  // Each beeps from 1 s to 1.2 s of a picture that lasts for 3.
  const auto beep = [](double from, double length) {
    return fmt::format("-f lavfi -i aevalsrc=0.5*sin(2000*t)*lt(abs(t-{})\\,0.1):s=48000:d={}", from + 0.1, length);
  };
  for (const std::string& rest : {beep(1, 3) + " a.mp4", beep(1, 1.5) + " a.mov", beep(1, 3) + " a.ts",
                                  "-itsoffset 0.4 " + beep(0.6, 2.6) + " -c:a flac a.mkv"}) {
    ffmpeg("-f lavfi -i color=size=32x16:rate=25:d=3 " + rest);
    const auto sound = open(words(rest).back(), sketch::MediaKind::sound);
    sketch::MediaFrame frame;
    for (const int loop : {0, 1, 100}) {
      for (const double time : {0.95, 1.05, 1.17, 1.27}) {
        must(sound->take(3 * loop + time, true, frame));
        float peak = 0;
        for (size_t x = 512; x < 1024; ++x)
          peak = std::max(peak, sites::decode_texel(frame.format, &frame.pixels.at(2 * x))[0]);
        EXPECT_EQ(peak > 0.6F, time > 1 && time < 1.2) << rest << " at " << 3 * loop + time;
      }
    }
  }
}

TEST_F(Media, TheSpeakersStartWhereTheClockIsAndFallSilentWhenItStands) {
  ffmpeg("-f lavfi -i aevalsrc=(1+floor(n/2))/32768:s=44100:d=1 a.wav");
  setenv("SDL_AUDIODRIVER", "disk", 1);
  setenv("SDL_DISKAUDIOFILE", folder.path("heard.raw").c_str(), 1);
  host = NativeMedia({.audible = true});
  const auto sound = open("a.wav", sketch::MediaKind::sound);
  sketch::MediaFrame frame;
  must(sound->take(2.5, true, frame));
  const size_t before = read("heard.raw").size();
  ASSERT_TRUE(eventually([&] { return read("heard.raw").size() > before + 4 * sound_rate / 2; }));

  const std::string bytes = read("heard.raw");
  std::vector<int16_t> heard(bytes.size() / 2);
  std::memcpy(heard.data(), bytes.data(), heard.size() * 2);
  std::erase(heard, 0);
  ASSERT_NEAR(heard.size(), 2 * sound_rate / 8.0, 4);
  for (size_t i = 0; i < heard.size(); ++i) ASSERT_EQ(heard[i], 1 + (sound_rate / 2 + i / 2) / 2) << i;
}

TEST_F(Media, TheMicrophoneIsHeardAndItsAbsenceIsOnlyAWarningLive) {
  ffmpeg(tone + std::string("44100 -af aloop=30:43008 -f s16le tone.raw"));
  save(fmt::format("let a = media.audio(); fn frame() {{ print(abs(a[vec2i(100, 0)].r - {}) < 0.01); }}", tone_level));
  const auto listen = [&](const std::string& file) {
    return start(words("run main.limn --headless --backend null"),
                 {"SDL_AUDIODRIVER=disk", "SDL_DISKAUDIOFILEIN=" + file});
  };
  Process hearing = listen("tone.raw");
  EXPECT_TRUE(eventually([&] { return hearing.out().ends_with("true\n"); })) << hearing.err();
  Process deaf = listen("absent.raw");
  ASSERT_TRUE(eventually([&] { return deaf.err().find("warning[no-audio]") != std::string::npos; }));
  const size_t printed = deaf.out().size();
  EXPECT_TRUE(eventually([&] { return deaf.out().size() > printed; }));
}

TEST_F(Media, SteadyFramesOfVideoAndSoundAllocateNothing) {
  make_counter("a.mp4", "30", 20);
  ffmpeg(tone + std::string("44100 a.wav"));
  for (const auto& source : {open("a.mp4"), open("a.wav", sketch::MediaKind::sound)}) {
    sketch::MediaFrame frame;
    int frames = 0;
    const auto play = [&] {
      for (int i = 0; i < 50; ++i) must(source->take(frames++ / 30.0, true, frame));
    };
    play();
    EXPECT_EQ(test::count_allocations(play), 0);
  }
}

TEST(Analyser, AgreesWithTheDefinitionOfTheTransform) {
  std::mt19937 random(1);
  Analyser::Window samples;
  for (float& sample : samples) sample = std::uniform_real_distribution<float>(-0.3F, 0.3F)(random);
  sketch::MediaFrame frame;
  Analyser().analyse(samples, 1.0 / 60, frame);
  const auto texel = [&](size_t i) { return sites::decode_texel(frame.format, &frame.pixels.at(2 * i))[0]; };
  for (size_t bin = 0; bin < 512; bin += 7) {
    std::complex<double> sum;
    for (size_t i = 0; i < samples.size(); ++i) {
      const double angle = 2 * std::numbers::pi * i / 2048;
      sum += samples[i] * (0.42 - 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle)) * std::polar(1.0, -angle * bin);
    }
    EXPECT_NEAR(texel(bin), std::max((20 * std::log10(0.2 * std::abs(sum) / 2048) + 100) / 70, 0.0), 1e-3) << bin;
    EXPECT_NEAR(texel(512 + bin), 0.5 + 0.5 * samples[1536 + bin], 1e-3);
  }
}

}  // namespace
}  // namespace limn::app
