// Times kernels as a sketch calls them, by the wall clock, from the start of a frame until the GPU has finished it.
// `compute_bench [frames] [log2 of the large size] [name]`. peers.cu does the same work with CUDA and CUB.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/fail.hpp"
#include "sketch/sketch.hpp"

namespace limn::bench {
namespace {

/// Each piece is Limn. `wrong` is asked of every `i` below `n`, after one `fill` and one `work`.
struct Row {
  std::string_view name;
  std::string_view state;
  std::string_view fill;
  std::string_view work;
  std::string_view wrong;
  int words = 0;         ///< That it must move for each item.
  int shrink = 0;        ///< The large size is this many halvings below that of the others.
  bool refills = false;  ///< Before each `work`. That is timed alone too, and taken off.
};

constexpr std::string_view pairs = "let b = buffer<u32>(n); let v = buffer<u32>(n);";
constexpr std::string_view unsorted = "(i > 0 && b[i - 1] > b[i]) || b[i] != hash(v[i])";

constexpr std::array kernel_rows{
    Row{"map", "let a = buffer<f32>(n); let b = buffer<f32>(n);", "a[i] = f32(i % 9);",
        "parallel for (i in 0..n) { b[i] = a[i] * 2 + 1; }", "b[i] != f32(i % 9 * 2 + 1)", 2},
    Row{"map-in-place", "let b = buffer<f32>(n);", "b[i] = f32(i % 9);",
        "parallel for (i in 0..n) { b[i] = 1 - b[i]; }", "b[i] != f32(1 - i % 9)", 2},
    Row{"map-vec4", "let b = buffer<vec4f>(n);", "b[i].w = f32(i % 9);",
        "parallel for (i in 0..n) { b[i] = 1 - b[i]; }", "b[i].w != f32(1 - i % 9)", 8, 2},
    Row{"sum", "let b = buffer<i32>(n); var total = sum(b);", "b[i] = i % 2 * 2;", "total = sum(b);", "total[0] != n",
        1},
    Row{"scan", "let b = buffer<i32>(n);", "b[i] = i % 2;", "scan(b);", "b[i] != i / 2", 2},
    Row{"sort", "let b = buffer<u32>(n);", "b[i] = hash(u32(i));", "sort(b);", "i > 0 && b[i - 1] > b[i]", 0, 2, true},
    Row{"sort-16-bits", "let b = buffer<u32>(n);", "b[i] = hash(u32(i)) >> 16;", "sort(b);", "i > 0 && b[i - 1] > b[i]",
        0, 2, true},
    Row{"sort-pairs", pairs, "b[i] = hash(u32(i)); v[i] = u32(i);", "sort(b, v);", unsorted, 0, 2, true},
};

constexpr std::string_view heavy = R"(
  fn heavy(pos: vec2f) -> vec4f {
    var z = vec3f(pos / 1000, 1);
    for (i in 0..2000) { z = sin(z.yzx * 0.7 + 0.3) + z * 0.2; }
    return vec4f(z, 1);
  }
  let t = texture(1920, 1080);
  @group(0) @binding(0) var picture: texture_storage_2d<rgba16float, write>;
  @compute @workgroup_size(16, 8) fn by_hand(@builtin(global_invocation_id) id: vec3u) {
    textureStore(picture, id.xy, heavy(vec2f(id.xy) + 0.5));
  })";
constexpr std::string_view misdrawn = "distance(t[vec2i(i)], heavy(vec2f(f32(i) + 0.5))) > 0.01";

constexpr std::array picture_rows{
    Row{"heavy-shade", heavy, "", "shade (p in t) { return heavy(p.pos); }", misdrawn},
    Row{"heavy-kernel", heavy, "", "dispatch(by_hand, groups: vec2i(120, 135), picture: t);", misdrawn},
    Row{"heavy-fragment", heavy, "", R"(draw (vertices: 3, into: t) {
          vertex (v) { return vec4f(f32(v.index % 2 * 4 - 1), f32(v.index / 2 * 4 - 1), 0, 1); }
          fragment (f) { return heavy(f.pos); }
        })",
        misdrawn},
};

struct Run {
  rhi::Device& device;
  int frames;
  int items;
  int repeats;  ///< In each frame.
};

/// In microseconds for one `statement`, in rising order.
Result<std::vector<double>> time_frames(const Run& run, const Row& row, std::string_view statement) {
  MemoryResolver files;
  files.set("row.limn", fmt::format(R"(
    const n = {}; {}
    fn fill() {{ parallel for (i in 0..n) {{ {} }} }}
    fn work() {{ {} }}
    fn setup() {{
      let faults = atomics<i32>(1);
      fill();
      work();
      parallel for (i in 0..n) {{ if ({}) {{ faults.add(0, 1); }} }}
      gpu.sync();
      assert(faults[0] == 0, "{{faults[0]}} items are wrong");
    }}
    fn frame() {{ for (_ in 0..{}) {{ {} }} }})",
                                    run.items, row.state, row.fill, row.work, row.wrong, run.repeats, statement));
  Jobs jobs(0);
  LIMN_LET(const auto sketch, sketch::Sketch::create(run.device, files, jobs, {.entry = "row.limn", .time_limit = {}}));
  sketch::Input input{.size = {4, 4}};
  std::vector<double> times;
  for (int frame = -4; frame < run.frames; ++frame) {
    const auto start = sketch::Clock::now();
    LIMN_TRY(sketch->frame(input));
    if (!sketch->errors().empty()) return Failure(sketch->errors().front());
    LIMN_TRY(run.device.wait(run.device.submitted()));
    const std::chrono::duration<double, std::micro> time = sketch::Clock::now() - start;
    if (frame >= 0) times.push_back(time.count() / run.repeats);
  }
  std::ranges::sort(times);
  return times;
}

Result<> report(const Run& run, const Row& row) {
  double filling = 0;
  if (row.refills) {
    LIMN_LET(const std::vector<double> fills, time_frames(run, row, "fill();"));
    filling = fills[fills.size() / 2];
  }
  LIMN_LET(const std::vector<double> times, time_frames(run, row, row.refills ? "fill(); work();" : "work();"));
  const auto quartile = [&](size_t which) { return times[times.size() * which / 4] - filling; };
  fmt::print("{:<15} {:>10} {:>10.1f} us ({:.1f} to {:.1f})", row.name, run.items, quartile(2), quartile(1),
             quartile(3));
  fmt::print(fmt::runtime(row.words != 0 ? " {:>8.1f} GB/s\n" : "\n"), 4e-3 * row.words * run.items / quartile(2));
  return {};
}

Result<> run_all(int frames, int large, std::string_view name) {
  LIMN_LET(const auto device, rhi::Device::create({}));
  fmt::print("{}\n", device->adapter().name);
  for (const Row& row : kernel_rows) {
    if (!row.name.starts_with(name)) continue;
    for (const int items : {1000, 1'000'000, 1 << (large - row.shrink)})
      LIMN_TRY(report({*device, frames, items, 20}, row));
  }
  for (const Row& row : picture_rows) {
    if (row.name.starts_with(name)) LIMN_TRY(report({*device, frames, 1080, 3}, row));
  }
  return {};
}

}  // namespace
}  // namespace limn::bench

int main(int count, char** arguments) {
  const limn::Result<> ran =
      limn::bench::run_all(count > 1 ? std::max(std::atoi(arguments[1]), 1) : 21,
                           count > 2 ? std::clamp(std::atoi(arguments[2]), 10, 28) : 28, count > 3 ? arguments[3] : "");
  if (!ran) fmt::print(stderr, "{}\n", to_string(ran.error()));
  return ran ? 0 : 1;
}
