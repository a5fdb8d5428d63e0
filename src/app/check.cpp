#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/session.hpp"
#include "base/fail.hpp"
#include "compiler/compiler.hpp"

namespace limn::app {
namespace {

using Json = nlohmann::ordered_json;

/// What a site may use on every device of a target.
struct SiteLimits {
  std::string_view target;
  uint32_t uniform_bytes;
  uint32_t textures;
  uint32_t targets;
};

constexpr std::array<SiteLimits, 3> site_limits{{{"vulkan", rhi::max_uniform_binding_bytes, 16, rhi::max_color_targets},
                                                 {"webgpu", rhi::max_uniform_binding_bytes, 16, rhi::max_color_targets},
                                                 {"webgl2", 16 << 10, 16, 4}}};

uint32_t most_in_a_stage(const Blueprint& site, BindingKind kind) {
  const auto count = [&](ShaderStage stage) {
    return std::ranges::count_if(site.bindings, [&](const Binding& binding) {
      return binding.kind == kind && (binding.stages & stage_bit(stage)) != 0;
    });
  };
  return std::max({count(ShaderStage::vertex), count(ShaderStage::fragment), count(ShaderStage::compute)});
}

Result<> check_site(const Blueprint& site, std::span<const Target> targets) {
  for (const Target target : targets) {
    const SiteLimits& limits = site_limits[static_cast<size_t>(target)];
    const auto within = [&](uint32_t used, uint32_t limit, std::string_view what) -> Result<> {
      if (used <= limit) return {};
      return fail("target-limit", "this site has {} {}; the limit on {} is {}", used, what, limits.target, limit);
    };
    LIMN_TRY(within(site.uniforms.size, limits.uniform_bytes, "bytes of captured values"));
    LIMN_TRY(within(most_in_a_stage(site, BindingKind::texture), limits.textures, "textures in one stage"));
    LIMN_TRY(within(most_in_a_stage(site, BindingKind::sampler), limits.textures, "samplers in one stage"));
    LIMN_TRY(within(site.draw ? site.draw->targets : 0, limits.targets, "targets"));
  }
  return {};
}

std::vector<Diagnostic> check_file(Compiler& compiler, const std::string& path, std::span<const Target> targets) {
  Result<EntryFile> file = EntryFile::open(path);
  if (!file) {
    file.error().place.file = path;
    return {std::move(file.error())};
  }
  FileResolver resolver(file->folder);
  Compilation compilation = compiler.compile(resolver, file->name);
  if (!compilation.program) return std::move(compilation.diagnostics);
  for (const Blueprint& site : compilation.program->blueprints) {
    if (Result<> fit = check_site(site, targets); !fit) {
      fit.error().place = site.place;
      compilation.diagnostics.push_back(std::move(fit.error()));
    }
  }
  return std::move(compilation.diagnostics);
}

Json to_json(const Place& place, const std::string& message) {
  return {{"file", place.file},
          {"line", place.line},
          {"column", place.column},
          {"length", place.length},
          {"message", message}};
}

void print_json(std::span<const Diagnostic> diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    Json item = to_json(diagnostic.place, diagnostic.message);
    item["severity"] = diagnostic.severity == Severity::error ? "error" : "warning";
    item["id"] = diagnostic.id;
    item["notes"] = Json::array();
    for (const Note& note : diagnostic.notes) item["notes"].push_back(to_json(note.place, note.message));
    list.push_back(std::move(item));
  }
  std::puts(list.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace

Result<Status> check(const CheckOptions& options) {
  Compiler compiler;
  std::vector<Diagnostic> all;
  for (const std::string& path : options.files) {
    std::ranges::move(check_file(compiler, path, options.targets), std::back_inserter(all));
  }
  if (options.json) {
    print_json(all);
  } else {
    std::ranges::for_each(all, report);
  }
  return std::ranges::count(all, Severity::error, &Diagnostic::severity) == 0 ? Status::ok : Status::bad_input;
}

}  // namespace limn::app
