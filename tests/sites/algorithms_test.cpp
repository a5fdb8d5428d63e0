#include <numeric>
#include <random>

#include "sites/kernels.hpp"
#include "sites/store.hpp"

namespace limn::test {
namespace {

TEST(Reductions, GiveOneElementForEveryKindOfBuffer) {
  expect_prints(R"(
    fn frame() {
      let b = buffer([3, -7, 5]);
      show(sum(b)); show(minimum(b)); show(maximum(b));
      let a = atomics<u32>(100);
      parallel for (i in 0..1000) { a.add(i % 100, u32(i % 100 + 1)); }
      show(sum(a)); show(minimum(a));
      let l = append_list<vec2f>(9000);
      show(maximum(l));
      parallel for (i in 0..4) { l.push(vec2f(f32(i) + 1, -f32(i) - 1)); }
      show(sum(l)); show(minimum(l)); show(maximum(l));
      show(sum(workspace<f32>(0))); show(minimum(buffer<i32>(0)));
    })",
                {"1", "-7", "5", "50500", "10", "(0, 0)", "(10, -10)", "(1, -4)", "(4, -1)", "0", "0"});
}

TEST(Reductions, ServeALaterKernelAtOnceAndTheCpuAFrameLater) {
  expect_prints(R"(
    let b = buffer<i32>(10);
    let seen = buffer<i32>(1);
    fn frame() {
      parallel for (i in 0..10) { b[i] += 1; }
      let total = sum(b);
      parallel for (i in 0..1) { seen[i] = total[0]; }
      print(total[0], seen[0], maximum(b)[0]);
    })",
                {"0 0 0", "10 10 1", "20 20 2"}, 3);
}

TEST(Reductions, ShowTheCpuOnlyWhatTheSameCallGave) {
  expect_prints(R"(
    fn filled(length: i32, value: i32) -> Buffer<i32> {
      let b = buffer<i32>(length);
      parallel for (i in 0..length) { b[i] = value; }
      return b;
    }
    fn total(b: Buffer<i32>) -> i32 { return sum(b)[0]; }
    let kept = [filled(1, 7), filled(1, 8)];
    fn frame() {
      var line = "";
      if (env.frame != 1) { _ = total(filled(4, 1000)); }
      for (value in [1, 100]) { line = "{line}{total(filled(env.frame + 1, value))} "; }
      for (i in i32(env.frame == 2)..2) { line = "{line}{total(kept[i])} "; }
      print(line);
    })",
                {"0 0 0 0", "1 100 7 8", "2 200 8", "3 300 7 8"}, 4);
}

TEST(VmKernels, UploadATextureOnceForARowOfKernels) {
  TestSketch sketch(R"(
    let t = texture(2, 1);
    fn frame() {
      for (_ in 0..50) { parallel for (p in t) { t[p.xy] += vec4f(1); } }
      shade (p) { return t[vec2i()].xyz; }
      parallel for (p in t) { t[p.xy] = vec4f(); }
    })",
                    {.kernels_on_vm = true});
  sketch.frame();
  EXPECT_LE(sketch.executor->counts().passes, 4U);
  EXPECT_EQ(sketch.pixel(0, 0)[0], 50);
}

TEST(Reductions, KeepTheBitsOfALongSum) {
  expect_prints(R"(
    fn frame() {
      let b = buffer<f32>(200000);
      parallel for (i in 0..b.len) { b[i] = 0.1; }
      let total = sum(b);
      scan(b);
      gpu.sync();
      print(abs(total[0] / 20000 - 1) < 1e-5, abs(b[199999] / 19999.9 - 1) < 1e-4);
    })",
                {"true true"});
}

TEST(Scan, IsExclusiveAndInPlace) {
  expect_prints(R"(
    fn frame() {
      let b = buffer([3.0, -1, 0.5, 2]);
      scan(b); show(b);
      let a = atomics<i32>(3);
      parallel for (i in 0..7) { a.add(i % 3, 1); }
      scan(a); show(a);
      scan(buffer<u32>(0));
    })",
                {"0 3 2 2.5", "0 3 5"});
}

TEST(Sort, OrdersEachTypeOfKeyAndKeepsEqualOnesInTurn) {
  expect_prints(R"(
    struct Dot { at: vec3f, id: i32 }
    var bits = [0xFFC00000u, 0x7F800000u, 0x80000000u];
    fn frame() {
      let u = buffer([4000000000u, 7, 0, 256]);
      sort(u); show(u);
      let keys = buffer([2, -1, 2, -2147483648, -1]);
      let dots = buffer<Dot>(5);
      for (i in 0..5) { dots[i] = Dot(vec3f(f32(i)), i); }
      sort(keys, dots); show(keys);
      print(dots[0].id, dots[1].id, dots[2].id, dots[3].id, dots[4].at);
      let f = buffer([bitcast<f32>(bits[0]), 0, bitcast<f32>(bits[1]), bitcast<f32>(bits[2]), -1.5, 1e-3, 0]);
      let order = buffer([0, 1, 2, 3, 4, 5, 6]);
      sort(f, order); show(order);
      sort(buffer<f32>(0));
    })",
                {"0 7 256 4000000000", "-2147483648 -1 -1 2 2", "3 1 4 0 (2, 2, 2)", "4 1 3 6 5 2 0"});
}

TEST(Sort, RefusesValuesOfAnotherLength) {
  expect_stop("fn frame() { sort(buffer<u32>(3), buffer<f32>(2)); }", "bad-argument", "3 keys and 2 values");
}

TEST(Sort, BorrowsTheSameMemoryEachTime) {
  const auto buffers_after = [](int sorts) {
    TestSketch sketch(fmt::format("let b = buffer<u32>(9000); fn frame() {{ for (i in 0..{}) {{ sort(b); }} }}", sorts),
                      on_null);
    sketch.frame();
    return sketch.executor->store().buffers().all().size();
  };
  EXPECT_EQ(buffers_after(20), buffers_after(1));
}

/// `input` holds a length and, in its high byte, how many bits of each key to drop.
constexpr const char* any_length = R"(
  var input = 0u;
  fn key_at(i: i32, shift: u32) -> u32 { return ((u32(i) * 2654435761) ^ (u32(i) * u32(i) * 40503)) >> shift; }
  fn digest(b: Buffer<u32>) -> u32 { var h = 0u; for (x in b) { h = h * 31 + x; } return h; }
  fn frame() {
    let shift = input >> 24;
    let keys = buffer<u32>(i32(input & 0xFFFFFF));
    let order = buffer<u32>(keys.len);
    let sums = buffer<u32>(keys.len);
    parallel for (i in 0..keys.len) { keys[i] = key_at(i, shift); sums[i] = key_at(i, shift); order[i] = u32(i); }
    let ends = [sum(keys), minimum(keys), maximum(keys)];
    scan(sums);
    sort(keys, order);
    gpu.sync();
    print(ends[0][0], ends[1][0], ends[2][0], digest(sums), digest(keys), digest(order));
  })";

std::string worked_out(uint32_t length, uint32_t shift) {
  std::vector<uint32_t> keys(length);
  for (uint32_t i = 0; i < length; ++i) keys[i] = ((i * 2654435761U) ^ (i * i * 40503U)) >> shift;
  std::vector<uint32_t> sums(length);
  std::exclusive_scan(keys.begin(), keys.end(), sums.begin(), 0U);
  std::vector<uint32_t> order(length);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return keys[i]; });
  const uint32_t total = sums.back() + keys.back();
  std::ranges::sort(keys);
  const auto digest = [](const std::vector<uint32_t>& words) {
    return std::accumulate(words.begin(), words.end(), 0U, [](uint32_t h, uint32_t x) { return h * 31 + x; });
  };
  return fmt::format("{} {} {} {} {} {}", total, keys.front(), keys.back(), digest(sums), digest(keys), digest(order));
}

TEST(Algorithms, AgreeWithTheStandardLibraryAtAnyLength) {
  each_way([](const SketchOptions& options) {
    if (options.workgroup > 0U) return;
    TestSketch sketch(any_length, options);
    std::mt19937 random(4);
    // Around the sizes of tiles, and past where the counts of a sort need a second level of scan.
    std::vector<uint32_t> lengths{1, 1024, 1025, 3328, 3329, 3840, 3841, 7679, 54001};
    for (int i = 0; i < 6; ++i) lengths.push_back(1 + random() % 12000);
    for (const uint32_t length : lengths) {
      const uint32_t shift = random() % 4 * 9;
      sketch.set_input(shift << 24U | length);
      EXPECT_EQ(sketch.frame(), Lines{worked_out(length, shift)}) << length << " keys, shifted by " << shift;
    }
  });
}

}  // namespace
}  // namespace limn::test
