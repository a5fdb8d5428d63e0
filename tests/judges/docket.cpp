#include "judges/docket.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "base/hash.hpp"

namespace limn::test {
namespace {

const char* docket() { return std::getenv("LIMN_DOCKET"); }

void leave(std::string_view bytes, std::string_view extension) {
  if (bytes.empty() || docket() == nullptr) return;
  std::string test = testing::UnitTest::GetInstance()->current_test_info()->name();
  std::ranges::replace(test, '/', '-');
  std::ofstream file(fmt::format("{}/{}-{:016x}.{}", docket(), test, hash_text(bytes), extension), std::ios::binary);
  EXPECT_TRUE(file << bytes << std::flush);
}

}  // namespace

void submit(const Blueprint& blueprint) {
  const ShaderCode& code = blueprint.code;
  leave({reinterpret_cast<const char*>(code.spirv.data()), code.spirv.size() * sizeof(uint32_t)}, "spv");
  leave(code.wgsl, "wgsl");
  for (size_t i = 0; i < code.glsl.size(); ++i) {
    leave(code.glsl[i], code.entry_points[i].stage == ShaderStage::vertex ? "vert" : "frag");
  }
}

void submit_all(Compiler& compiler, Resolver& resolver, std::string_view entry, CompileOptions options) {
  if (docket() == nullptr) return;
  for (CodeTargets targets : {CodeTargets{true, false, false}, {false, true, false}, {false, false, true}}) {
    targets.loop_budget = options.targets.loop_budget;
    options.targets = targets;
    const Compilation compilation = compiler.compile(resolver, entry, options);
    if (!compilation.program) continue;
    for (const Blueprint& site : compilation.program->blueprints) {
      submit(site);
      if (site.as_compute) submit(*site.as_compute);
    }
    const auto submit_linked = [](const Result<Blueprint>& linked) {
      if (linked) submit(*linked);
    };
    const Shaders& shaders = *compilation.shaders;
    for (const Shaders::Named& each : shaders.programs()) submit_linked(shaders.link(each.name, targets));
    for (const Shaders::Entry& each : shaders.entry_points()) submit_linked(shaders.link({&each.name, 1}, targets));
  }
}

}  // namespace limn::test
