#include "compiler/compiler.hpp"

#include <algorithm>
#include <cstdio>

#include "compiler/back/bytecode.hpp"
#include "compiler/back/code.hpp"
#include "compiler/front/check.hpp"
#include "compiler/ir/validator.hpp"
#include "compiler/passes/buffer_pointers.hpp"
#include "compiler/passes/draw_as_compute.hpp"
#include "compiler/passes/element_layout.hpp"
#include "compiler/passes/extract_sites.hpp"
#include "compiler/passes/features.hpp"
#include "compiler/passes/gpu_rules.hpp"
#include "compiler/passes/state.hpp"
#include "compiler/passes/trial_links.hpp"
#include "compiler/translation.hpp"

namespace limn {
namespace {

/// Bad IR is our own bug, but as an error it costs the author a save and not the running program.
void validate(const std::deque<ir::Function>& functions, Diagnostics& diagnostics) {
  const auto callee = [&](ir::FunctionId id) -> const ir::Function& { return functions[id]; };
  for (const ir::Function& function : functions) {
    if (const std::optional<std::string> fault = ir::validate(function, callee)) {
      diagnostics.error(function.code[0].span, "compiler-bug", "Limn miscompiled '{}' at {}", function.name, *fault);
    }
  }
}

/// Each stage runs only if those before it found nothing wrong.
void write_site(ir::Module& module, passes::ExtractedSite& site, CodeTargets targets, Diagnostics& diagnostics) {
  std::optional<passes::ExtractedSite> kernel;
  if (site.blueprint.is_fullscreen() && (targets.spirv || targets.wgsl))
    kernel = passes::draw_as_compute(module, site, blend_of(site.blueprint, site.onto_canvas));
  if (!kernel) return back::write_code(module, std::move(site.shader), targets, site.blueprint, diagnostics);
  back::write_code(module, std::move(site.shader), *std::move(kernel), targets, site.blueprint, diagnostics);
}

void translate(front::Inputs& inputs, ir::Module& module, Program& program, HostReader read_host,
               Diagnostics& diagnostics) {
  const CompileOptions& options = inputs.options;
  front::check(inputs, module, diagnostics);
  if (!diagnostics.failed()) validate(module.functions, diagnostics);
  if (diagnostics.failed()) return;
  if (module.types.has_buffers()) passes::remove_buffer_pointers(module);
  passes::check_gpu_rules(module, diagnostics);
  if (diagnostics.failed()) return;
  const auto features = passes::has_features(module) ? std::make_shared<Features>() : nullptr;
  passes::try_links(module, !options.standard_folder.empty(), features ? &features->shared : nullptr, diagnostics);

  std::vector<passes::ExtractedSite> sites = passes::extract_sites(module, options.targets, diagnostics);
  if (diagnostics.failed()) return;
  for (passes::ExtractedSite& site : sites) {
    if (!options.check_only) write_site(module, site, options.targets, diagnostics);
    program.blueprints.push_back(std::move(site.blueprint));
  }
  if (features) features->callables = passes::describe_callables(module, program.blueprints, diagnostics);
  program.features = features;

  for (const ir::TypeRef element : module.buffer_elements)
    program.layouts.push_back(passes::describe_element(module.types, element));
  for (size_t id = 0; module.types.has_buffers() && id < module.functions.size(); ++id) {
    if (module.functions[id].on_host) passes::lower_buffers_on_host(module, module.functions[id]);
  }
  passes::describe_state(module, program, diagnostics);
  if (diagnostics.failed()) return;
  read_host(module, program);
  // The host's passes rewrite the functions that it reaches, and entry points may need those as they were.
  std::vector<std::pair<ir::Function*, ir::Function>> shared;
  for (ir::Function& function : module.functions) {
    if (function.on_host && !module.entries.empty()) shared.emplace_back(&function, function);
  }
  back::write_bytecode(module, program, diagnostics);
  for (auto& [function, original] : shared) *function = std::move(original);
}

Compilation compile_for_vm(front::Inputs inputs, std::shared_ptr<const front::ModuleStore> store) {
  return compile_inputs(inputs, std::move(store), [](ir::Module&, const Program&) {});
}

}  // namespace

Compilation compile_inputs(front::Inputs& inputs, std::shared_ptr<const front::ModuleStore> store,
                           HostReader read_host) {
  Diagnostics diagnostics(inputs.sources);
  auto module = std::make_unique<ir::Module>();
  auto program = std::make_shared<Program>();
  translate(inputs, *module, *program, read_host, diagnostics);
  const bool failed = diagnostics.failed();
  Compilation result{nullptr, diagnostics.take(), std::move(inputs.paths), inputs.hash};
  if (failed) return result;
  result.shaders = std::make_shared<Shaders>(std::move(module), inputs.sources, std::move(store));
  result.additions_in_force = std::move(inputs.additions_in_force);
  program->bytecode.sources = std::move(inputs.sources);
  if (!inputs.options.check_only) result.program = std::move(program);
  return result;
}

bool Compilation::failed() const {
  return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) != 0;
}

Compiler::Compiler() : modules_(std::make_shared<front::ModuleStore>()) {}
Compiler::~Compiler() = default;

Compilation Compiler::compile(Resolver& resolver, std::string_view entry, const CompileOptions& options) {
  return compile_for_vm({*modules_, &resolver, entry, options}, modules_);
}

std::shared_ptr<const Program> Compiler::compile_standard(std::string_view name, CodeTargets targets) {
  const std::string entry = std::string(name) + ".limn";
  Compilation result = compile_for_vm({*modules_, nullptr, entry, {.targets = targets}}, modules_);
  for (const Diagnostic& each : result.diagnostics) std::fputs(to_string(each).c_str(), stderr);
  LIMN_CHECK(result.program != nullptr);
  return std::move(result.program);
}

}  // namespace limn
