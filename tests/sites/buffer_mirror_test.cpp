#include "sites/buffer_mirror.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "sites/kernels.hpp"

namespace limn::sites {
namespace {

constexpr size_t size = 6;
using Words = std::array<Word, size>;

/// Plays the device's part beside a mirror. Every value that is written is new, but for the zeros of a clear.
class Model {
 public:
  Model() { mirror_.reset(size); }

  void write(WordRange range) {
    Word* word = mirror_.write(range);
    for (size_t i = range.first; i < range.end; ++i) *word++ = now_.truth[i] = next_value_++;
    std::fill_n(&now_.from_cpu.at(range.first), range.size(), true);
  }

  void clear() {
    mirror_.clear();
    now_.truth.fill(0);
    now_.from_cpu.fill(true);
  }

  /// It may write the whole range, and does write its first word.
  void kernel(WordRange range) {
    upload();
    mirror_.note_kernel(range);
    now_.device[range.first] = now_.truth[range.first] = next_value_++;
    std::fill_n(&now_.from_cpu.at(range.first), range.size(), false);
  }

  void submit(bool asks) {
    upload();
    if (asks && mirror_.wants_snapshot()) snapshots_.emplace_back(mirror_.begin_snapshot(), now_.device);
    mirror_.commit();
    committed_ = now_;
  }

  void drop() {
    mirror_.roll_back();
    for (size_t i = 0; i < size; ++i) {
      if (now_.truth[i] != committed_.truth[i] && now_.truth[i] != 0) dropped_.push_back(now_.truth[i]);
    }
    now_ = committed_;
  }

  void receive(size_t count) {
    for (; count > 0 && !snapshots_.empty(); --count, snapshots_.pop_front())
      mirror_.receive(snapshots_.front().first, std::as_bytes(std::span(snapshots_.front().second)));
  }

  /// What holds after any step.
  void check() const {
    for (size_t i = 0; i < size; ++i) {
      if (mirror_.is_known() || now_.from_cpu[i]) {
        ASSERT_EQ(mirror_[i], now_.truth[i]) << "word " << i;
      }
      ASSERT_THAT(dropped_, testing::Not(testing::Contains(mirror_[i]))) << "word " << i;
    }
  }

  bool is_known() const { return mirror_.is_known(); }

 private:
  struct State {
    Words truth{};
    Words device{9, 9, 9, 9, 9, 9};
    std::array<bool, size> from_cpu{};  ///< No kernel may have written it since the CPU did.
  };

  void upload() {
    if (mirror_.take_clear()) now_.device.fill(0);
    size_t end = 0;
    for (const WordRange range : mirror_.take_writes()) {
      EXPECT_LE(std::exchange(end, range.end), range.first);
      for (size_t i = range.first; i < range.end; ++i) now_.device.at(i) = mirror_[i];
    }
    EXPECT_EQ(now_.device, now_.truth);
  }

  BufferMirror mirror_;
  State now_;
  State committed_;
  Word next_value_ = 10;
  std::vector<Word> dropped_;
  std::deque<std::pair<BufferMirror::Time, Words>> snapshots_;
};

/// Gives what it did, for a failure to show.
std::string take_step(Model& model, std::mt19937& random) {
  const size_t first = random() % size;
  const WordRange range{first, first + 1 + random() % (size - first)};
  const std::string where = std::to_string(range.first) + ".." + std::to_string(range.end);
  const size_t arrivals = random() % 3;
  const std::string after = ", receive " + std::to_string(arrivals);
  switch (random() % 12) {
    case 0: model.clear(); return "clear";
    case 1:
    case 2:
    case 3: model.kernel(range); return "kernel " + where;
    case 4:
    case 5: model.submit(true), model.receive(arrivals); return "ask, submit" + after;
    case 6: model.submit(false), model.receive(arrivals); return "submit" + after;
    case 7: model.drop(), model.receive(arrivals); return "drop" + after;
    default: model.write(range); return "write " + where;
  }
}

TEST(BufferMirror, ShowsTheCpusWritesAtOnceAndAllElseOnceSnapshotsHaveArrived) {
  for (uint32_t seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    Model model;
    std::string steps;
    for (uint32_t step = 0; step < 4 + seed / 50 && !HasFailure(); ++step) {
      steps += take_step(model, random) + "; ";
      model.check();
    }
    model.submit(true);
    model.receive(SIZE_MAX);
    EXPECT_TRUE(model.is_known());
    model.check();
    EXPECT_FALSE(HasFailure()) << "seed " << seed << ": " << steps;
  }
}

TEST(BufferReads, AreExactAtAnOddLengthAndWithPadding) {
  test::expect_prints(R"(
    let odd = buffer<vec3f>(2049);
    let wide = buffer<vec4f>(1);
    fn frame() {
      parallel for (i in 0..odd.len) { odd[i] = vec3f(f32(i), -1, 0.1); wide[0] = vec4f(5, 0, 0, 0); }
      gpu.sync();
      var right = 0;
      for (i in 0..odd.len) { right += i32(all(odd[i] == vec3f(f32(i), -1, 0.1))); }
      print(right, wide[0]);
    })",
                      {"2049 (5, 0, 0, 0)"});
}

TEST(BufferReads, LiveNeverWaitAndDoNotUndoLaterWrites) {
  test::TestSketch sketch(R"(
    let b = buffer([7, 7]);
    @export fn ask() { parallel for (i in 0..2) { b[i] += 1; } print(b[0]); }
    @export fn write() { b[1] = 8; }
    @export fn look() { print(b[0], b[1]); })",
                          {.backend = rhi::BackendKind::null, .profile = rhi::Profile::webgpu, .offline = false});
  sketch.probe.hold_submissions = true;
  sketch.probe.finished = sketch.device->submitted();
  EXPECT_EQ(sketch.frame("ask"), test::Lines{"7"});
  sketch.frame("write");
  EXPECT_EQ(sketch.probe.stalls, 0);
  sketch.probe.finished = sketch.device->submitted();
  EXPECT_EQ(sketch.frame("look"), test::Lines{"0 8"}) << "the null backend reads back zeroes";
}

TEST(BufferReads, ShowTheCpusWritesUnlessKernelsTakeThoseWordsOver) {
  test::expect_prints(R"(
    let a = atomics<i32>(2);
    let t = texture(2, 1);
    fn frame() {
      t[vec2i()] = vec4f();
      t[vec2i(1, 0)] += vec4f(1);
      parallel for (i in 0..1) { t[vec2i()] = vec4f(f32(5 + env.frame)); }
      t[vec2i(1, 0)] += vec4f(1);
      a[0] = 0;
      a[1] = a[1] + 1;
      parallel for (i in 0..5 + env.frame) { a.add(0, 1); }
      a[1] = a[1] + 1;
      print(a[0], a[1], t[vec2i()].x, t[vec2i(1, 0)].x);
    })",
                      {"0 2 0 2", "5 4 5 4", "6 6 6 6", "7 8 7 8"}, 4);
}

TEST(BufferReads, GiveAListsElementsWithItsCount) {
  for (const int capacity : {8, 20000}) {
    test::expect_prints(fmt::format("let l = append_list<i32>({});", capacity) + R"(
      fn frame() {
        l.clear();
        parallel for (i in 0..1) { if (env.frame % 3 == 1) { l.push(100 + env.frame); } }
        for (x in l) { print(env.frame, x); }
      })",
                        {"2 101", "5 104"}, 6);
  }
}

TEST(BufferReads, AfterASyncAreAllOfOneMoment) {
  test::expect_prints(R"(
    let a = buffer<i32>(1);
    let b = buffer<i32>(1);
    fn frame() {
      parallel for (i in 0..1) { a[i] = 1; b[i] = 1; }
      gpu.sync();
      parallel for (i in 0..1) { a[i] = 2; b[i] = 2; }
      print(a[0], b[0]);
    })",
                      {"1 1"});
}

TEST(BufferReads, AfterASyncShowAllSoFarAndNothingLater) {
  test::each_way(
      [](const test::SketchOptions& options) {
        test::TestSketch sketch(R"(
          let b = buffer<i32>(1);
          fn frame() {
            parallel for (i in 0..1) { b[i] += 1; }
            gpu.sync();
            parallel for (i in 0..1) { b[i] *= 10; }
            print(b[0]);
          })",
                                options);
        EXPECT_EQ(sketch.frame(), test::Lines{"1"});
        EXPECT_EQ(sketch.frame(), test::Lines{"11"});
      },
      {.offline = false});
}

}  // namespace
}  // namespace limn::sites
