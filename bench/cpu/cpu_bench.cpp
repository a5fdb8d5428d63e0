// Usage: cpu_bench [ROUNDS [NAME]]. Times the programs in programs/, each as Limn and as Lua under two interpreters.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>

#include "base/fail.hpp"
#include "blueprint/primitive_table.hpp"
#include "compiler/compiler.hpp"
#include "vm/machine.hpp"

namespace limn::bench {
namespace {

/// `name.limn` exports `run(size)`, which prints one number. `name.lua` returns a function that gives the same.
struct Work {
  std::string_view name;
  std::array<int32_t, 2> sizes;
  double tolerance = 0;  ///< Relative. It is above 0 where Limn computes in f32 and Lua in doubles.
};

constexpr std::array works{
    Work{"nbody", {5, 300}, 1e-4},
    Work{"sieve", {1000, 2000000}},
    Work{"particles", {100, 20000}, 1e-3},
    Work{"calls", {10, 28}},
    // Other kinds of code.
    Work{"flock", {20, 400}, 1e-3},
    Work{"garbage", {100, 100000}},
    Work{"life", {10, 100}},
    Work{"mandelbrot", {16, 256}, 1e-3},
    Work{"queens", {5, 9}},
    Work{"sort", {100, 100000}},
};

constexpr std::array<std::string_view, 2> peers{"lua5.4", "luajit -joff"};
/// A small input is repeated until Limn has run for about this long.
constexpr double least_seconds = 0.01;

struct Sample {
  double seconds = 0;  ///< Of the CPU's time for one call, after a first call that is not timed.
  double result = 0;
};

class LimnProgram final : vm::Host, vm::ResourceOwner {
 public:
  explicit LimnProgram(std::shared_ptr<const Program> program) : machine_(std::move(program), heap_, *this) {
    machine_.set_time_limit(std::chrono::seconds(60));  // A sketch has one, so it pays for the looks at the clock.
  }

  Result<> initialize() {
    for (const Variable& each : machine_.program().variables) {
      if (each.name != "canvas") LIMN_TRY(machine_.call(each.initializer.function));
    }
    return {};
  }

  Result<Sample> time(int32_t size, int repeats) {
    LIMN_TRY(run(size));
    const std::clock_t start = std::clock();
    for (int i = 0; i < repeats; ++i) LIMN_TRY(run(size));
    return Sample{static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / repeats, std::stod(printed_)};
  }

 private:
  Result<> run(int32_t size) {
    const Word argument = size;
    LIMN_TRY(machine_.call(*machine_.program().find_export("run"), {&argument, 1}));
    heap_.tidy();
    return {};
  }

  Result<> call(Primitive primitive, const Word* arguments, Word* /*result*/) override {
    if (primitive != Primitive::print) return fail("not-available", "these programs can only print");
    printed_ = heap_.string(arguments[0]);
    return {};
  }
  Result<> site(uint32_t /*blueprint*/, const Word* /*arguments*/) override {
    return fail("not-available", "these programs cannot draw");
  }
  void release(vm::ResourceKind /*kind*/, uint64_t /*key*/) override {}

  vm::Heap heap_{*this};
  vm::Machine machine_;
  std::string printed_;
};

Result<Sample> time_peer(std::string_view peer, const Work& work, int32_t size, int repeats) {
  const std::string command =
      fmt::format("cd '{}' && {} time.lua programs/{}.lua {} {}", LIMN_BENCH_DIR, peer, work.name, size, repeats);
  Sample sample;
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "r"), pclose);
  if (output && std::fscanf(output.get(), "%lf %lf", &sample.seconds, &sample.result) == 2) return sample;
  return fail_system("peer-failed", "`{}` gave no result", command);
}

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[std::lround(fraction * static_cast<double>(values.size() - 1))];
}

/// The median in microseconds, and half the distance between the quartiles.
std::string summary(const std::vector<double>& seconds) {
  const double median = quantile(seconds, 0.5);
  return fmt::format("{:.1f} ±{:2.0f}%", median * 1e6,
                     50 * (quantile(seconds, 0.75) - quantile(seconds, 0.25)) / median);
}

/// The contenders take turns, so that drift in the machine's speed touches all alike.
Result<> compare(LimnProgram& program, const Work& work, int32_t size, int rounds) {
  LIMN_LET(const Sample trial, program.time(size, 1));
  const int repeats = static_cast<int>(std::ceil(least_seconds / std::max(trial.seconds, 1e-6)));
  std::vector<double> ours;
  std::array<std::vector<double>, peers.size()> theirs;
  for (int round = 0; round < rounds; ++round) {
    LIMN_LET(const Sample own, program.time(size, repeats));
    ours.push_back(own.seconds);
    for (size_t i = 0; i < peers.size(); ++i) {
      LIMN_LET(const Sample other, time_peer(peers[i], work, size, repeats));
      if (!(std::abs(own.result - other.result) <= work.tolerance * std::abs(other.result))) {
        return fail("wrong-result", "{}({}) is {} in Limn and {} in {}", work.name, size, own.result, other.result,
                    peers[i]);
      }
      theirs[i].push_back(other.seconds);
    }
  }
  const auto ratio = [&](size_t peer) { return quantile(theirs[peer], 0.5) / quantile(ours, 0.5); };
  fmt::print("{:<12}{:>9}{:>17}{:>17}{:>17}{:>8.2f}{:>10.2f}\n", work.name, size, summary(ours), summary(theirs[0]),
             summary(theirs[1]), ratio(0), ratio(1));
  return {};
}

Result<> run(int rounds, std::string_view filter) {
  fmt::print("Microseconds of CPU time, medians of {} rounds. Every result is checked.\n", rounds);
  fmt::print("{:<12}{:>9}{:>17}{:>17}{:>17}{:>8}{:>10}\n", "", "size", "Limn", peers[0], peers[1], "x Lua", "x LuaJIT");
  FileResolver files(LIMN_BENCH_DIR "/programs");
  Compiler compiler;
  for (const Work& work : works) {
    if (work.name.find(filter) == std::string_view::npos) continue;
    const Compilation compiled = compiler.compile(files, fmt::format("{}.limn", work.name));
    if (compiled.failed()) return Failure(compiled.diagnostics.front());
    LimnProgram program(compiled.program);
    LIMN_TRY(program.initialize());
    for (const int32_t size : work.sizes) LIMN_TRY(compare(program, work, size, rounds));
  }
  return {};
}

}  // namespace
}  // namespace limn::bench

int main(int argc, char** argv) {
  const int rounds = argc > 1 ? std::max(std::atoi(argv[1]), 1) : 11;
  const limn::Result<> result = limn::bench::run(rounds, argc > 2 ? argv[2] : "");
  if (!result) std::fputs(to_string(result.error()).c_str(), stderr);
  return result ? 0 : 1;
}
