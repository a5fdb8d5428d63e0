#include "compiler/compiler.hpp"

#include <algorithm>
#include <cstdio>

#include "compiler/back/bytecode.hpp"
#include "compiler/back/code.hpp"
#include "compiler/front/check.hpp"
#include "compiler/ir/validator.hpp"
#include "compiler/passes/extract_sites.hpp"
#include "compiler/passes/state.hpp"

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
void translate(front::Inputs& inputs, const CompileOptions& options, Program& program, Diagnostics& diagnostics) {
  ir::Module module;
  front::check(inputs, module, diagnostics);
  if (!diagnostics.failed()) validate(module.functions, diagnostics);
  if (diagnostics.failed()) return;

  std::vector<passes::ExtractedSite> sites = passes::extract_sites(module, diagnostics);
  if (diagnostics.failed()) return;
  for (passes::ExtractedSite& site : sites) {
    if (!options.check_only)
      back::write_code(module, std::move(site.shader), options.targets, site.blueprint, diagnostics);
    program.blueprints.push_back(std::move(site.blueprint));
  }

  passes::describe_state(module, program, diagnostics);
  if (!diagnostics.failed()) back::write_bytecode(module, program, diagnostics);
}

Compilation compile_inputs(front::Inputs inputs, const CompileOptions& options) {
  Diagnostics diagnostics(inputs.sources);
  auto program = std::make_shared<Program>();
  translate(inputs, options, *program, diagnostics);
  if (diagnostics.failed() || options.check_only) {
    program.reset();
  } else {
    program->bytecode.sources = std::move(inputs.sources);
  }
  return {std::move(program), diagnostics.take(), std::move(inputs.paths), inputs.hash};
}

}  // namespace

bool Compilation::failed() const {
  return std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) != 0;
}

Compiler::Compiler() : modules_(std::make_unique<front::ModuleStore>()) {}
Compiler::~Compiler() = default;

Compilation Compiler::compile(Resolver& resolver, std::string_view entry, const CompileOptions& options) {
  return compile_inputs({*modules_, &resolver, entry, options.flags}, options);
}

std::shared_ptr<const Program> Compiler::compile_standard(std::string_view name, CodeTargets targets) {
  const std::string entry = std::string(name) + ".limn";
  Compilation result = compile_inputs({*modules_, nullptr, entry}, {.targets = targets});
  for (const Diagnostic& each : result.diagnostics) std::fputs(to_string(each).c_str(), stderr);
  LIMN_CHECK(result.program != nullptr);
  return std::move(result.program);
}

}  // namespace limn
