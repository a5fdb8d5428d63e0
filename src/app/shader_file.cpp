#include "app/shader_file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/input_files.hpp"
#include "app/viewer.hpp"
#include "assets/gltf.hpp"
#include "base/fail.hpp"
#include "blueprint/features.hpp"
#include "compiler/toys/toys.hpp"
#include "sketch/sources.hpp"

namespace limn::app {
namespace {

/// What every device of a target allows.
struct Limits {
  std::string_view target;
  uint32_t uniform_bytes;
  uint32_t textures;
  uint32_t targets;
};

constexpr std::array<Limits, 3> all_limits{{{"vulkan", rhi::max_uniform_binding_bytes, 16, rhi::max_color_targets},
                                            {"webgpu", rhi::max_uniform_binding_bytes, 16, rhi::max_color_targets},
                                            {"webgl2", 16 << 10, 16, 4}}};

constexpr uint32_t webgpu_input_variables = 16;
constexpr uint32_t webgl2_input_vectors = 15;

struct Needs {
  uint32_t uniform_bytes = 0;
  uint32_t textures = 0;
  uint32_t samplers = 0;
  uint32_t targets = 0;
  uint32_t attributes = 0;
};

template <class Bindings, class Kind>
uint32_t most_in_a_stage(const Bindings& bindings, Kind kind) {
  const auto count = [&](ShaderStage stage) {
    return std::ranges::count_if(
        bindings, [&](const auto& each) { return each.kind == kind && (each.stages & stage_bit(stage)) != 0; });
  };
  return std::max({count(ShaderStage::vertex), count(ShaderStage::fragment), count(ShaderStage::compute)});
}

Needs needs_of(const Blueprint& blueprint) {
  if (!blueprint.program) {
    return {blueprint.uniforms.size, most_in_a_stage(blueprint.bindings, BindingKind::texture),
            most_in_a_stage(blueprint.bindings, BindingKind::sampler), blueprint.draw ? blueprint.draw->targets : 0};
  }
  const ProgramInterface& program = *blueprint.program;
  Needs needs{0, most_in_a_stage(program.slots, SlotKind::texture), most_in_a_stage(program.slots, SlotKind::sampler),
              program.outputs.empty() ? 0 : program.outputs.back().location + 1};
  for (const Slot& slot : program.slots) needs.uniform_bytes = std::max(needs.uniform_bytes, slot.block.size);
  if (!program.inputs.empty()) needs.attributes = program.inputs.back().location + program.inputs.back().formats.size();
  return needs;
}

Result<> check_limits(const Blueprint& blueprint, std::span<const Target> targets) {
  const Needs needs = needs_of(blueprint);
  const bool is_site = !blueprint.program;
  for (const Target target : targets) {
    // Elsewhere, whoever runs a program can ask the device for more.
    if (!is_site && target != Target::webgl2) continue;
    const Limits& limits = all_limits[static_cast<size_t>(target)];
    const auto within = [&](uint32_t used, uint32_t limit, std::string_view what) -> Result<> {
      if (used <= limit) return {};
      return fail("target-limit", "this {} has {} {}; the limit on {} is {}", is_site ? "site" : "program", used, what,
                  limits.target, limit);
    };
    LIMN_TRY(within(needs.uniform_bytes, limits.uniform_bytes,
                    is_site ? "bytes of captured values" : "bytes in one uniform buffer"));
    LIMN_TRY(within(needs.textures, limits.textures, "textures in one stage"));
    LIMN_TRY(within(needs.samplers, limits.textures, "samplers in one stage"));
    LIMN_TRY(within(needs.targets, limits.targets, "targets"));
    LIMN_TRY(within(needs.attributes, rhi::max_vertex_attributes, "locations for vertex inputs"));
    for (const EntryPoint& each : blueprint.code.entry_points) {
      if (target == Target::webgpu)
        LIMN_TRY(within(each.input_variables, webgpu_input_variables, "varyings, counting front_facing"));
      if (target == Target::webgl2) LIMN_TRY(within(each.input_vectors, webgl2_input_vectors, "vectors of varyings"));
    }
  }
  return {};
}

/// `package::lib::place` becomes `package.lib.place`.
std::string stem_of(std::string name) {
  for (size_t at = 0; (at = name.find("::", at)) != std::string::npos;) name.replace(at, 2, 1, '.');
  return name;
}

void add_shaders(ShaderFile& file, const Shaders& shaders, CodeTargets targets) {
  const auto add = [&](const std::string& name, Result<Blueprint> linked) {
    if (linked) return file.blueprints.push_back({stem_of(name), std::move(*linked)});
    const Diagnostic& error = linked.error();
    const auto is_same = [&](const Diagnostic& each) { return each.id == error.id && each.place == error.place; };
    if (std::ranges::none_of(file.diagnostics, is_same)) file.diagnostics.push_back(error);
  };
  std::set<std::string_view> in_programs;
  for (const Shaders::Named& program : shaders.programs()) {
    add(program.name, shaders.link(program.name, targets));
    in_programs.insert(program.stages.begin(), program.stages.end());
  }
  for (const Shaders::Entry& entry : shaders.entry_points()) {
    if (!in_programs.contains(entry.name)) add(entry.name, shaders.link(std::span(&entry.name, 1), targets));
  }
}

/// Other kernels fall back to the CPU, but not those that run while a view is recorded.
void refuse_kernels(const Features& features, ShaderFile& file) {
  for (const Callable& each : features.callables) {
    if (!each.features.has(ShaderFeature::compute)) continue;
    file.diagnostics.push_back(
        {"target-lacks", fmt::format("webgl2 lacks 'compute', which the kernels of `{}` need; use `shade`", each.name),
         each.place});
  }
}

/// A model is loaded whole, since it has no code of its own in which to be wrong.
Result<> check_readable(const std::filesystem::path& path, Resolver& resolver) {
  if (is_model(path.string())) {
    Jobs jobs;
    LIMN_TRY(assets::load_prefab(resolver, path.filename().string(), jobs));
    return {};
  }
  if (path.extension() != ".limn" && path.extension() != ".wgsl" && path.extension() != ".vert" &&
      !assets::is_pack(path.string()) && !toys::is_toy(path.string())) {
    return fail("unknown-file-kind",
                "cannot open '{}': its name must end in .limn, .wgsl, .limnpack, .glsl, .vert, .frag, .fs, .json, "
                ".gltf or .glb",
                path.string());
  }
  LIMN_TRY(resolver.read(path.filename().string()));
  return {};
}

}  // namespace

ShaderFile ShaderFile::compile(Compiler& compiler, const std::string& path, std::span<const Target> targets,
                               CompileOptions options) {
  const std::filesystem::path whole(path);
  const std::string name = whole.filename();
  InputFiles resolver(whole.parent_path().string(), is_model(name) ? write_viewer(name) : "");
  if (Result<> readable = check_readable(whole, resolver); !readable) {
    if (readable.error().place.file.empty()) readable.error().place.file = path;
    return {.diagnostics = {std::move(readable.error())}};
  }
  return compile(compiler, resolver, is_model(name) ? viewer_entry : name, targets, std::move(options));
}

ShaderFile ShaderFile::compile(Compiler& compiler, Resolver& resolver, std::string_view entry,
                               std::span<const Target> targets, CompileOptions options) {
  const auto wants = [&](Target target) { return std::ranges::count(targets, target) != 0; };
  options.targets = {wants(Target::vulkan), wants(Target::webgpu), wants(Target::webgl2)};
  auto [compilation, pack] = sketch::compile_file(compiler, resolver, entry, options);
  ShaderFile file{.diagnostics = std::move(compilation.diagnostics),
                  .sources = std::move(compilation.paths),
                  .pack = std::move(pack),
                  .program = compilation.program};
  if (!compilation.program) return file;

  for (const Blueprint& site : compilation.program->blueprints) {
    file.blueprints.push_back({fmt::format("site-{}", file.blueprints.size()), site});
  }
  add_shaders(file, *compilation.shaders, options.targets);
  if (const auto& features = compilation.program->features; features && wants(Target::webgl2))
    refuse_kernels(*features, file);
  for (const NamedBlueprint& each : file.blueprints) {
    if (Result<> fit = check_limits(each.blueprint, targets); !fit) {
      fit.error().place = each.blueprint.place;
      file.diagnostics.push_back(std::move(fit.error()));
    }
  }
  return file;
}

bool ShaderFile::failed() const { return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) != 0; }

}  // namespace limn::app
