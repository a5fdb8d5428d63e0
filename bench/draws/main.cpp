// Usage: draws_bench [FRAMES [NAME]]. NAME keeps only the contenders whose names contain it.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <glm/gtc/packing.hpp>

#include "contender.hpp"

namespace limn::bench {
namespace {

using Clock = std::chrono::steady_clock;
using rhi::BackendKind;

constexpr uint32_t warm_up_frames = 5;

struct Entry {
  std::string_view name;
  bool draws_pixels;
  std::function<Result<std::unique_ptr<Contender>>()> make;
  std::unique_ptr<Contender> contender;
  std::vector<double> cpu_ms;
  std::vector<double> whole_ms;
};

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[std::lround(fraction * static_cast<double>(values.size() - 1))];
}

Result<> time_frame(Entry& entry, uint32_t frame) {
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double, std::milli>(Clock::now() - start).count(); };
  LIMN_TRY(entry.contender->draw(frame));
  const double cpu_ms = elapsed();
  LIMN_TRY(entry.contender->wait());
  if (frame < warm_up_frames) return {};
  entry.cpu_ms.push_back(cpu_ms);
  entry.whole_ms.push_back(elapsed());
  return {};
}

/// Every value of the picture is exact as a half, so every contender must give the same bits.
Result<> check_picture(Entry& entry, uint32_t frame) {
  std::vector<float> expected;
  for_each_dot(frame, [&](const Dot& dot) { expected.insert(expected.end(), dot.color.begin(), dot.color.end()); });
  LIMN_LET(const std::vector<float> actual, entry.contender->read());
  if (actual != expected) return fail("wrong-picture", "{} drew the wrong picture", entry.name);
  return {};
}

void print_table(std::span<const Entry> entries) {
  fmt::print("{:<20}{:>8}{:>18}{:>12}{:>10}{:>14}\n", "", "CPU ms", "quartiles", "ns a draw", "x first",
             "with GPU, ms");
  for (const Entry& entry : entries) {
    const double median = quantile(entry.cpu_ms, 0.5);
    fmt::print("{:<20}{:>8.2f}{:>18}{:>12.1f}{:>10.2f}{:>14.2f}\n", entry.name, median,
               fmt::format("{:.2f} to {:.2f}", quantile(entry.cpu_ms, 0.25), quantile(entry.cpu_ms, 0.75)),
               median * 1e6 / draw_count, median / quantile(entries[0].cpu_ms, 0.5), quantile(entry.whole_ms, 0.5));
  }
}

Result<> run(uint32_t frames, std::string_view filter) {
  std::vector<Entry> entries;
  entries.push_back({"raw Vulkan, offsets", true, [] { return make_raw_vulkan(Method::dynamic_offsets); }});
  entries.push_back({"raw Vulkan, pushed", true, [] { return make_raw_vulkan(Method::push_constants); }});
  entries.push_back({"RHI, single draws", true, [] { return make_rhi(BackendKind::vulkan, false); }});
  entries.push_back({"RHI, one run", true, [] { return make_rhi(BackendKind::vulkan, true); }});
  entries.push_back({"public API", true, [] { return make_api(BackendKind::vulkan); }});
  entries.push_back({"sketch", true, [] { return make_sketch(BackendKind::vulkan); }});
  entries.push_back({"null, single draws", false, [] { return make_rhi(BackendKind::null, false); }});
  entries.push_back({"null, one run", false, [] { return make_rhi(BackendKind::null, true); }});
  entries.push_back({"null, public API", false, [] { return make_api(BackendKind::null); }});
  entries.push_back({"null, sketch", false, [] { return make_sketch(BackendKind::null); }});
  std::erase_if(entries, [&](const Entry& entry) { return entry.name.find(filter) == std::string_view::npos; });
  if (std::ranges::any_of(entries, &Entry::draws_pixels)) {
    LIMN_LET(const auto adapters, rhi::list_adapters(BackendKind::vulkan));
    fmt::print("{}, {}\n", adapters[0].name, adapters[0].driver);
  }
  for (Entry& entry : entries) {
    LIMN_LET(entry.contender, entry.make());
  }
  // Frames take turns, so that drift in the machine's speed touches all contenders alike.
  for (uint32_t frame = 0; frame < warm_up_frames + frames; ++frame) {
    for (Entry& entry : entries) LIMN_TRY(time_frame(entry, frame));
  }
  for (Entry& entry : entries) {
    if (entry.draws_pixels) LIMN_TRY(check_picture(entry, warm_up_frames + frames - 1));
  }
  fmt::print("{} draws a frame, medians of {} frames; the pictures are right\n", draw_count, frames);
  print_table(entries);
  return {};
}

}  // namespace

std::vector<float> unpack_picture(const std::byte* rows) {
  std::vector<float> values;
  for (size_t y = 0; y < picture_size.height; ++y) {
    const auto* row =
        reinterpret_cast<const uint16_t*>(rows + y * rhi::padded_row_bytes(picture_format, picture_size.width));
    std::transform(row, row + 4 * picture_size.width, std::back_inserter(values), glm::unpackHalf1x16);
  }
  return values;
}

}  // namespace limn::bench

int main(int argc, char** argv) {
  const int frames = argc > 1 ? std::max(std::atoi(argv[1]), 1) : 41;
  const limn::Result<> result = limn::bench::run(frames, argc > 2 ? argv[2] : "");
  if (!result) std::fputs(to_string(result.error()).c_str(), stderr);
  return result ? 0 : 1;
}
