// Times Shadertoy files as plain GL fragment shaders, and by Limn's two paths on Vulkan. A time is that of one frame by
// the wall clock, until the GPU has finished it.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>

#include "contender.hpp"
#include "limn/resolver.hpp"

namespace limn::bench {
namespace {

struct Options {
  std::string folder;
  std::vector<std::string> names;
  std::array<uint32_t, 2> size{1920, 1080};
  uint32_t rounds = 11;
  uint32_t loop_budget = 1U << 22U;  ///< As in `limn run`.
  bool on_gles = false;
};

struct Entry {
  std::unique_ptr<Contender> contender;
  std::vector<double> ms;

  double quartile(size_t which) const { return ms[ms.size() * which / 4]; }
};

/// The mean over pixels and the three colours, of 255.
double difference(std::span<const uint8_t> left, std::span<const uint8_t> right) {
  double sum = 0;
  for (size_t i = 0; i < left.size(); ++i) sum += i % 4 == 3 ? 0 : std::abs(left[i] - right[i]);
  return sum / (0.75 * static_cast<double>(left.size()));
}

/// They take turns, so that drift in the machine's speed touches all alike.
Result<> time_rounds(std::span<Entry> entries, uint32_t rounds) {
  for (uint32_t round = 0; round < rounds; ++round) {
    for (Entry& entry : entries) {
      const auto start = std::chrono::steady_clock::now();
      LIMN_TRY(entry.contender->draw());
      entry.ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
  }
  for (Entry& entry : entries) std::ranges::sort(entry.ms);
  return {};
}

std::string spread(const Entry& entry) {
  return fmt::format("{:.2f} ({:.2f}-{:.2f})", entry.quartile(2), entry.quartile(1), entry.quartile(3));
}

Result<> measure(const Options& options, rhi::Device& drawing, rhi::Device& device, const std::string& name) {
  Toy toy{.size = {options.size[0], options.size[1]}};
  LIMN_LET(toy.json, FileResolver(options.folder).read(name));
  std::array<Entry, 3> entries;
  auto& [plain, fragment, compute] = entries;
  LIMN_LET(plain.contender, make_plain_gl(toy));
  LIMN_LET(fragment.contender, make_limn(toy, drawing, Path::fragment, options.loop_budget));
  LIMN_LET(compute.contender, make_limn(toy, device, Path::compute, options.loop_budget));
  LIMN_TRY(time_rounds(entries, options.rounds));

  std::string row = fmt::format("{:<12}{:>26}", name, spread(plain));
  LIMN_LET(const std::vector<uint8_t> reference, plain.contender->picture());
  for (const Entry* ours : {&fragment, &compute}) {
    LIMN_LET(const std::vector<uint8_t> picture, ours->contender->picture());
    row += fmt::format("{:>26}{:>8.3f}{:>9.2f}", spread(*ours), ours->quartile(2) / plain.quartile(2),
                       difference(reference, picture));
  }
  fmt::print("{}\n", row);
  std::fflush(stdout);
  return {};
}

Result<> measure_all(const Options& options) {
  LIMN_LET(const std::string renderer, open_gl());
  LIMN_LET(const auto device, rhi::Device::create({}));
  std::unique_ptr<rhi::Device> gles;
  if (options.on_gles) {
    LIMN_LET(gles, rhi::Device::create({.backend = rhi::BackendKind::gles}));
  }
  fmt::print("GL on {}, and Limn on {}, at {}x{}\n", renderer, device->adapter().name, options.size[0],
             options.size[1]);
  fmt::print("{0:<12}{1:>26}{2:>26}{4:>8}{5:>9}{3:>26}{4:>8}{5:>9}\n", "", "GL ms (quartiles)", "fragment", "compute",
             "x", "picture");
  for (const std::string& name : options.names) {
    const Result<> measured = measure(options, gles ? *gles : *device, *device, name);
    if (!measured) return fail("not-measured", "{}: {}", name, to_string(measured.error()));
  }
  return {};
}

}  // namespace
}  // namespace limn::bench

int main(int argc, char** argv) try {
  limn::bench::Options options;
  CLI::App app("Times Shadertoy files of one pass as plain GL fragment shaders, and in Limn.");
  app.add_option("FOLDER", options.folder)->required();
  app.add_option("NAME", options.names, "Such as those in bench/shadertoy/heavy.txt")->required();
  app.add_option("--size", options.size)->delimiter('x')->capture_default_str();
  app.add_option("--rounds", options.rounds)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--loop-budget", options.loop_budget, "0 lifts it, as in `limn render`")->capture_default_str();
  app.add_flag("--gles", options.on_gles, "The fragment path runs on GLES, through the same compiler as plain GL");
  CLI11_PARSE(app, argc, argv);

  const limn::Result<> measured = limn::bench::measure_all(options);
  if (!measured) fmt::print(stderr, "{}\n", to_string(measured.error()));
  return measured ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
