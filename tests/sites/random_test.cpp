// Random programs must mean the same on the VM and on the GPU. For a long run, set LIMN_RANDOM_SEED to the first seed
// and LIMN_RANDOM_COUNT to the number of programs.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "sites/random/program.hpp"
#include "sites/test_sketch.hpp"

namespace limn::test {
namespace {

uint32_t setting(const char* name, uint32_t usual) {
  const char* text = std::getenv(name);
  return text ? std::stoul(text) : usual;
}

struct Fault {
  std::string kind;  ///< Empty if all is well.
  std::string details;
};

class RandomPrograms : public testing::Test {
 protected:
  Fault run(const std::string& source) {
    try {
      sketch.restart(random::comparing(source));
      const Lines differences = sketch.frame();
      if (differences.empty()) return {};
      return {differences[0].substr(0, differences[0].find(' ')), differences[0]};
    } catch (const std::runtime_error& error) {
      sketch.executor->drop();
      const std::string text = error.what();
      const size_t id = std::min(text.find("error["), text.size());
      return {text.substr(id, text.find('\n', id) - id) + ".", text};
    }
  }

  /// Takes out each line, or the block that it opens, that the fault does not need.
  std::string shrink(std::string source, const std::string& kind) {
    for (size_t start = source.size(); start > 0;) {
      start = start < 2 ? 0 : source.rfind('\n', start - 2) + 1;
      size_t end = start;
      int depth = 0;
      for (; end < source.size() && depth >= 0 && (depth > 0 || source[end] != '\n'); ++end) {
        depth += (source[end] == '{') - (source[end] == '}');
      }
      if (depth != 0) continue;
      std::string smaller = std::string(source).erase(start, end + 1 - start);
      if (run(smaller).kind == kind) source = std::move(smaller);
    }
    return source;
  }

  TestSketch sketch{""};
};

TEST_F(RandomPrograms, MeanTheSameOnTheVmAndTheGpu) {
  const uint32_t first = setting("LIMN_RANDOM_SEED", 1);
  const uint32_t count = setting("LIMN_RANDOM_COUNT", 20);
  for (uint32_t seed = first, faults = 0; seed - first < count; ++seed) {
    SCOPED_TRACE(fmt::format("LIMN_RANDOM_SEED={} on {}", seed, sketch.device->adapter().name));
    const std::string source = random::program(seed);
    sketch.loop_budget = seed % 2 * 60000;  // Counting turns must change no meaning.
    const Fault fault = run(source);
    if (fault.kind.empty()) continue;
    ADD_FAILURE() << fault.details;
    ASSERT_EQ(fault.kind.find("device-lost"), std::string::npos) << random::comparing(source);
    // Shrinking takes hundreds of runs of code that the driver gets wrong, which is too much to ask of real hardware.
    if (faults++ > 0 || sketch.device->adapter().kind != rhi::AdapterKind::software) continue;
    const std::string least = shrink(source, fault.kind);
    ADD_FAILURE() << "The program, cut down:\n" << random::comparing(least) << run(least).details;
  }
}

// As docs/backends.md warns. This also shows that the comparison can fail.
TEST_F(RandomPrograms, WouldShowALoopThatMesaCutsShort) {
  const auto looping = [&](uint32_t turns) {
    return run(fmt::format(R"(fn compute(n: u32) -> Outcome {{
      var outcome: Outcome;
      for (i in 0u..{} + n) {{ outcome.digest = outcome.digest * 31 + i; }}
      return outcome;
    }})",
                           turns))
        .kind;
  };
  EXPECT_EQ(looping(65'000), "");
  EXPECT_EQ(looping(66'000), sketch.device->adapter().name.starts_with("llvmpipe") ? "digest" : "");
}

}  // namespace
}  // namespace limn::test
