#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "app/blueprint_json.hpp"
#include "app/shader_file.hpp"
#include "app/viewer.hpp"
#include "base/fail.hpp"
#include "base/files.hpp"

namespace limn::app {
namespace {

Result<std::pair<std::string, double>> parse_override(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    return fail("bad-setting", "the setting '{}' must have the form name=value", text);
  const std::string name(text.substr(0, equals));
  const std::string_view given = text.substr(equals + 1);
  if (given == "true" || given == "false") return std::pair(name, given == "true" ? 1.0 : 0.0);
  double value = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
  if (error == std::errc() && end == given.data() + given.size() && std::isfinite(value)) return std::pair(name, value);
  return fail("bad-setting", "cannot set '{}' to '{}': an override takes a number, true or false", name, given);
}

Target target_of(Emit form) {
  return form == Emit::spirv ? Target::vulkan : form == Emit::glsl ? Target::webgl2 : Target::webgpu;
}

/// Overrides become constants, so the code is good only once they all have values.
void require_overrides(ShaderFile& file, const CompileOptions& options) {
  for (const auto& [name, blueprint] : file.blueprints) {
    if (!blueprint.program) continue;
    for (const std::string& unset : blueprint.program->unset_overrides) {
      const bool given = std::ranges::any_of(options.overrides, [&](const auto& each) { return each.first == unset; });
      std::string message =
          given ? fmt::format("'{}' cannot have this value for '{}': a size would be below 1, or a result out of range",
                              blueprint.label, unset)
                : fmt::format("'{0}' needs a value for '{1}'; add --set {1}=VALUE", blueprint.label, unset);
      file.diagnostics.push_back({"unset-override", std::move(message), blueprint.place});
    }
  }
}

Result<> stage_code(StagedFiles& files, const std::string& stem, const ShaderCode& code, Emit form) {
  if (form == Emit::wgsl) return files.write(stem + ".wgsl", code.wgsl);
  if (form == Emit::spirv) {
    return files.write(stem + ".spv",
                       {reinterpret_cast<const char*>(code.spirv.data()), code.spirv.size() * sizeof(uint32_t)});
  }
  for (size_t i = 0; i < code.glsl.size(); ++i) {
    LIMN_TRY(files.write(stem + (code.entry_points[i].stage == ShaderStage::vertex ? ".vert" : ".frag"), code.glsl[i]));
  }
  return {};
}

Result<> write_files(const ShaderFile& file, const BuildOptions& options) {
  const std::filesystem::path folder(options.output);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return fail_system("cannot-write", "cannot make the folder '{}': {}", options.output, error.message());
  StagedFiles files;
  for (const Emit form : options.forms) {
    if (form == Emit::blueprints) {
      LIMN_TRY(files.write(folder / "blueprints.json", blueprints_to_json(file.blueprints)));
      continue;
    }
    for (const auto& [name, blueprint] : file.blueprints) {
      const std::filesystem::path stem = folder / name;
      LIMN_TRY(stage_code(files, stem, blueprint.code, form));
    }
  }
  return files.commit();
}

/// An entry point `blur` in `blur.wgsl` would be written over its own source.
Result<> protect_source(const ShaderFile& file, const BuildOptions& options) {
  if (!options.forms.contains(Emit::wgsl)) return {};
  for (const NamedBlueprint& each : file.blueprints) {
    const std::filesystem::path target = std::filesystem::path(options.output) / (each.name + ".wgsl");
    for (const std::string& path : file.sources) {
      const std::string source = std::filesystem::path(options.file).parent_path() / path;
      if (std::error_code missing; std::filesystem::equivalent(target, source, missing)) {
        return fail("bad-call", "'{}' is a source of this build; choose another folder for the output", source);
      }
    }
  }
  return {};
}

Result<> write_pack(const assets::Pack& pack, const std::string& path) {
  LIMN_LET(const std::string bytes, assets::encode_pack(pack));
  StagedFiles files;
  LIMN_TRY(files.write(path, bytes));
  return files.commit();
}

}  // namespace

Result<Status> build(const BuildOptions& options) {
  if (is_model(options.file)) return fail("unknown-file-kind", "'{}' is a model, with no code to build", options.file);
  const bool packs = options.forms.empty();
  if (packs != assets::is_pack(options.output)) {
    return fail("bad-call", "cannot write '{}': give either a name that ends in .limnpack, or --emit and a folder",
                options.output);
  }
  CompileOptions compile_options{.toy = options.toy};
  for (const std::string& setting : options.settings) {
    LIMN_LET(compile_options.overrides.emplace_back(), parse_override(setting));
  }
  std::vector<Target> targets;
  std::ranges::transform(options.forms, std::back_inserter(targets), target_of);
  if (packs) targets = {Target::vulkan};
  Compiler compiler;
  ShaderFile file = ShaderFile::compile(compiler, options.file, targets, compile_options);
  if (!packs) require_overrides(file, compile_options);
  std::ranges::for_each(file.diagnostics, report);
  if (file.failed()) return status_of(*std::ranges::find(file.diagnostics, Severity::error, &Diagnostic::severity));
  if (packs) return write_pack(file.pack, options.output).map([] { return Status::ok; });
  if (file.blueprints.empty()) return fail("no-shaders", "'{}' has no site and no entry point", options.file);
  const auto lacks_glsl = [](const NamedBlueprint& each) { return each.blueprint.code.glsl.empty(); };
  if (options.forms == std::set{Emit::glsl} && std::ranges::all_of(file.blueprints, lacks_glsl))
    return fail("no-shaders", "'{}' has only kernels, which webgl2 runs on the CPU", options.file);
  LIMN_TRY(protect_source(file, options));
  LIMN_TRY(write_files(file, options));
  return Status::ok;
}

}  // namespace limn::app
