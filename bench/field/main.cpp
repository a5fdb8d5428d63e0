#include <stb_image_write.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "contender.hpp"
#include "heap.hpp"

namespace limn::bench {
namespace {

struct Options {
  std::vector<std::string> works{"static", "moving"};
  std::string backend = "null";
  std::optional<uint32_t> objects;
  std::array<uint32_t, 2> size{1920, 1080};
  uint32_t rounds = 15;
  uint32_t burst = 20;
  uint32_t warm_up = 100;
  std::vector<std::string> only;
  std::string model;
  std::string pictures;
  bool memory = false;
};

const std::map<std::string, Work> works{
    {"static", Work::still},    {"moving", Work::moving}, {"flight", Work::flight}, {"distinct", Work::distinct},
    {"shaders", Work::shaders}, {"deep", Work::deep},     {"churn", Work::churn},   {"models", Work::models}};
const std::map<std::string, Backend> backends{
    {"null", Backend::null}, {"vulkan", Backend::vulkan}, {"gles", Backend::gles}};

struct Entry {
  std::string name;
  Made (*make)(const Field&, const Setting&);
  bool plain;
  std::unique_ptr<Contender> contender;
  std::vector<double> cpu_ms;
  std::vector<double> whole_ms;
  std::vector<double> allocations;
  std::optional<double> bytes_an_object;
  std::optional<double> difference;
};

std::vector<Entry> choose_entries(const Options& options) {
  std::vector<Entry> entries;
  for (const bool plain : {true, false}) {
    const std::string mode = plain ? "-plain" : "";
    entries.push_back({"limn" + mode, make_api, plain});
    if (options.backend == "vulkan") entries.push_back({"replay" + mode, make_replay, plain});
    if (!plain) entries.push_back({"sketch", make_sketch, plain});
#ifdef LIMN_HAS_FILAMENT
    entries.push_back({"filament" + mode, make_filament, plain});
#endif
  }
  if (!options.only.empty()) {
    std::erase_if(entries, [&](const Entry& entry) { return std::ranges::count(options.only, entry.name) == 0; });
  }
  return entries;
}

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[std::lround(fraction * static_cast<double>(values.size() - 1))];
}

/// Frames that each begin with all idle, for the CPU's time, and then a run of them.
Result<> time_round(Entry& entry, uint32_t first, uint32_t burst) {
  for (uint32_t frame = first; frame < first + burst; ++frame) {
    const uint64_t before = allocations_so_far();
    const Stopwatch watch;
    LIMN_TRY(entry.contender->draw(frame));
    const double ms = watch.ms();
    LIMN_TRY(entry.contender->wait());
    entry.allocations.push_back(static_cast<double>(allocations_so_far() - before));
    entry.cpu_ms.push_back(ms);
  }
  LIMN_LET(entry.whole_ms.emplace_back(), entry.contender->run(first + burst, burst));
  return {};
}

/// The mean of 255, between the light in each of 16 x 16 tiles: so edges may differ, and what is drawn may not.
double difference(std::span<const uint8_t> left, std::span<const uint8_t> right, glm::uvec2 size) {
  constexpr uint32_t tiles = 16;
  std::array<std::array<glm::dvec3, 2>, tiles * tiles> light{};
  for (uint32_t i = 0; i < size.x * size.y; ++i) {
    auto& tile = light[i / size.x * tiles / size.y * tiles + i % size.x * tiles / size.x];
    for (int channel = 0; channel < 3; ++channel) {
      tile[0][channel] += left[4 * i + channel] * left[4 * i + channel];
      tile[1][channel] += right[4 * i + channel] * right[4 * i + channel];
    }
  }
  const double pixels = static_cast<double>(size.x) * size.y / light.size();
  double sum = 0;
  int lit = 0;
  for (const auto& [a, b] : light) {
    if (std::max(a.g, b.g) < 4 * pixels) continue;  // The background would flatter them.
    for (int channel = 0; channel < 3; ++channel, ++lit) {
      sum += std::abs(std::sqrt(a[channel] / pixels) - std::sqrt(b[channel] / pixels));
    }
  }
  return lit == 0 ? 255 : sum / lit;
}

/// Holds each picture to the first of its mode.
Result<> check_pictures(std::span<Entry> entries, uint32_t frame, glm::uvec2 size, const std::string& stem) {
  std::array<std::vector<uint8_t>, 2> firsts;
  for (Entry& entry : entries) {
    LIMN_LET(std::vector<uint8_t> bytes, entry.contender->picture(frame));
    for (size_t alpha = 3; alpha < bytes.size(); alpha += 4) bytes[alpha] = 255;
    const std::string path = stem + entry.name + ".png";
    if (!stem.empty() && !stbi_write_png(path.c_str(), size.x, size.y, 4, bytes.data(), 0)) {
      return fail_system("cannot-write", "cannot write '{}'", path);
    }
    if (firsts[entry.plain].empty()) firsts[entry.plain] = bytes;
    entry.difference = difference(firsts[entry.plain], bytes, size);
  }
  return {};
}

/// What more of the heap a field takes than one of 64 objects does.
Result<double> bytes_an_object(const Entry& entry, const Field& field, const Setting& setting) {
  LIMN_LET(const Field small, Field::make(field.work, 64, field.model));
  const auto bytes_of = [&](const Field& each) -> Result<double> {
    const int64_t before = heap_bytes_in_use();
    LIMN_LET(const auto contender, entry.make(each, setting));
    LIMN_TRY(contender->run(0, 10));
    return static_cast<double>(heap_bytes_in_use() - before);
  };
  LIMN_LET(const double few, bytes_of(small));
  LIMN_LET(const double many, bytes_of(field));
  return (many - few) / (static_cast<double>(field.objects.size()) - 64);
}

void print_table(std::span<const Entry> entries) {
  constexpr std::string_view row = "{:<16}{:>26}{:>8}{:>26}{:>8}{:>18}{:>10}{:>9}\n";
  fmt::print(row, "", "CPU ms (quartiles)", "x", "whole ms (quartiles)", "x", "allocations", "B/object", "picture");
  const auto spread = [](const std::vector<double>& ms) {
    return fmt::format("{:.3f} ({:.3f}-{:.3f})", quantile(ms, 0.5), quantile(ms, 0.25), quantile(ms, 0.75));
  };
  const auto figure = [](std::optional<double> value, int digits) {
    return value ? fmt::format("{:.{}f}", *value, digits) : "";
  };
  for (const Entry& entry : entries) {
    const Entry& first = *std::ranges::find(entries, entry.plain, &Entry::plain);
    const auto ratio = [&](auto times) { return figure(quantile(entry.*times, 0.5) / quantile(first.*times, 0.5), 2); };
    if (entry.make == make_replay) {
      fmt::print(row, entry.name, "", "", spread(entry.whole_ms), ratio(&Entry::whole_ms), "", "", "");
      continue;
    }
    fmt::print(row, entry.name, spread(entry.cpu_ms), ratio(&Entry::cpu_ms), spread(entry.whole_ms),
               ratio(&Entry::whole_ms),
               fmt::format("{} (max {})", quantile(entry.allocations, 0.5), quantile(entry.allocations, 1)),
               figure(entry.bytes_an_object, 0), figure(entry.difference, 1));
  }
  std::fflush(stdout);
}

Result<> measure(const Options& options, const std::string& work) {
  const uint32_t objects = options.objects.value_or(works.at(work) == Work::models ? 400 : 10000);
  LIMN_LET(const Field field, Field::make(works.at(work), objects, options.model));
  const auto setting_of = [&](const Entry& entry) {
    return Setting{backends.at(options.backend), {options.size[0], options.size[1]}, entry.plain};
  };
  std::vector<Entry> entries = choose_entries(options);
  for (Entry& entry : entries) {
    LIMN_LET(entry.contender, entry.make(field, setting_of(entry)));
    if (entry.contender) LIMN_TRY(entry.contender->Contender::run(0, options.warm_up));
  }
  std::erase_if(entries, [](const Entry& entry) { return !entry.contender; });

  // Contenders take turns, so that drift in the machine's speed touches all alike.
  uint32_t frame = options.warm_up;
  for (uint32_t round = 0; round < options.rounds; ++round, frame += 2 * options.burst) {
    for (Entry& entry : entries) LIMN_TRY(time_round(entry, frame, options.burst));
  }
  if (options.backend != "null") {
    LIMN_TRY(check_pictures(entries, frame, {options.size[0], options.size[1]},
                            options.pictures.empty() ? "" : fmt::format("{}/{}-", options.pictures, work)));
  }
  for (Entry& entry : entries) {
    entry.contender.reset();
    if (!options.memory || objects <= 64) continue;
    LIMN_LET(entry.bytes_an_object, bytes_an_object(entry, field, setting_of(entry)));
  }

  fmt::print("\n{}: {} objects at {}x{} on {}\n", work, objects, options.size[0], options.size[1], options.backend);
  print_table(entries);
  // By default Filament has another tone map and another anti-aliasing, so only its plain picture must be ours.
  const auto wrong = [](const Entry& entry) { return entry.difference > 4 && entry.name != "filament"; };
  const auto found = std::ranges::find_if(entries, wrong);
  return found == entries.end() ? Result<>() : fail("wrong-picture", "{} drew another picture", found->name);
}

}  // namespace
}  // namespace limn::bench

int main(int argc, char** argv) try {
  using namespace limn::bench;
  Options options;
  CLI::App app("Times a field of objects in Limn, and beside it in Filament.");
  app.option_defaults()->always_capture_default();
  app.add_option("WORK", options.works)->check(CLI::IsMember(works));
  app.add_option("--backend", options.backend)->check(CLI::IsMember(backends));
  app.add_option("--objects", options.objects, "By default 10000, or 400 models")->check(CLI::PositiveNumber);
  app.add_option("--size", options.size)->delimiter('x')->check(CLI::Range(16, 8192));
  app.add_option("--rounds", options.rounds, "The turns that each contender takes")->check(CLI::PositiveNumber);
  app.add_option("--burst", options.burst, "A turn has twice so many frames")->check(CLI::PositiveNumber);
  app.add_option("--warm-up", options.warm_up, "In frames")->check(CLI::PositiveNumber);
  app.add_option("--only", options.only, "Names of contenders")->delimiter(',')->allow_extra_args(false);
  app.add_option("--model", options.model, "The glTF file of the work 'models'");
  app.add_option("--pictures", options.pictures, "A folder for each contender's last frame");
  app.add_flag("--memory", options.memory, "Also measures the heap that an object takes");
  CLI11_PARSE(app, argc, argv);

  int status = 0;
  for (const std::string& work : options.works) {
    const limn::Result<> result = measure(options, work);
    if (!result) limn::print_diagnostic(result.error());
    if (!result) status = 1;
  }
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
