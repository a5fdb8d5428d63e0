#include "judges/round_trip.hpp"

#include <cstdlib>
#include <stdexcept>

#include "base/hash.hpp"
#include "judges/docket.hpp"
#include "support/results.hpp"

namespace limn::test {
namespace {

Blueprint link_plain(const std::string& wgsl, std::span<const std::string> entry_points, CodeTargets targets) {
  static Compiler compiler;
  MemoryResolver resolver;
  resolver.set("plain.wgsl", wgsl);
  const Compilation compilation = compiler.compile(resolver, "plain.wgsl");
  if (!compilation.shaders) throw std::runtime_error(to_string(compilation.diagnostics.front()) + wgsl);
  return must(compilation.shaders->link(entry_points, targets));
}

}  // namespace

bool goes_through_wgsl() { return std::getenv("LIMN_TEST_THROUGH_WGSL") != nullptr; }

void replace_code(Blueprint& site, const std::string& wgsl, CodeTargets targets) {
  std::vector<std::string> names;
  names.reserve(site.code.entry_points.size());
  for (const EntryPoint& each : site.code.entry_points) names.push_back(each.name);
  const std::string text = goes_through_wgsl() ? link_plain(wgsl, names, {.wgsl = true}).code.wgsl : wgsl;
  site.code = link_plain(text, names, targets).code;
  site.hash = hash_text(text, site.hash);
  site.as_compute = nullptr;
}

Compilation compile_sketch(Compiler& compiler, Resolver& resolver, std::string_view entry, CodeTargets targets) {
  const CodeTargets as_wgsl{.wgsl = true, .loop_budget = targets.loop_budget};
  Compilation result = compiler.compile(resolver, entry, {.targets = goes_through_wgsl() ? as_wgsl : targets});
  if (!result.program) return result;
  submit_all(compiler, resolver, entry, {.targets = targets});
  if (!goes_through_wgsl()) return result;
  auto program = std::make_shared<Program>(*result.program);
  for (Blueprint& site : program->blueprints) replace_code(site, site.code.wgsl, targets);
  result.program = std::move(program);
  return result;
}

}  // namespace limn::test
