#include "compiler/harness.hpp"

#include <stdexcept>

#include "base/fail.hpp"
#include "blueprint/primitive_table.hpp"
#include "judges/docket.hpp"
#include "vm/machine.hpp"

namespace limn::test {
namespace {

std::string summary(const Diagnostic& error) {
  return fmt::format("{}:{} {}", error.place.line, error.place.column, error.id);
}

struct PrintingHost final : vm::Host, vm::ResourceOwner {
  vm::Heap heap{*this};
  std::string output;

  Result<> call(Primitive primitive, const Word* arguments, Word* /*result*/) override {
    if (primitive != Primitive::print) return fail("no-runtime", "there is no runtime");
    (output += heap.string(arguments[0])) += '\n';
    return {};
  }
  Result<> site(uint32_t /*blueprint*/, const Word* /*arguments*/) override {
    return fail("no-runtime", "there is no GPU");
  }
  void release(vm::ResourceKind /*kind*/, uint64_t /*key*/) override {}
};

}  // namespace

Compilation compile(const std::string& source, const Files& others, const CompileOptions& options) {
  static Compiler compiler;
  MemoryResolver resolver;
  resolver.set("main.limn", source);
  for (const auto& [path, text] : others) resolver.set(path, text);
  Compilation result = compiler.compile(resolver, "main.limn", options);
  const bool has_shaders =
      result.program && !(result.program->blueprints.empty() && result.shaders->entry_points().empty());
  if (has_shaders) submit_all(compiler, resolver, "main.limn", options);
  return result;
}

std::shared_ptr<const Program> program_of(const std::string& source, const Files& others) {
  const Compilation result = compile(source, others);
  std::string errors;
  for (const Diagnostic& each : result.diagnostics) errors += to_string(each);
  if (!result.program) throw std::runtime_error(errors);
  return result.program;
}

std::string errors_of(const std::string& source, const Files& others) {
  std::string text;
  for (const Diagnostic& each : compile(source, others).diagnostics) text += (text.empty() ? "" : ", ") + summary(each);
  return text;
}

std::string output_of(const std::string& source, const Files& others) {
  const std::shared_ptr<const Program> program = program_of(source, others);
  PrintingHost host;
  vm::Machine machine(program, host.heap, host);
  machine.set_environment({.size = {200, 100}, .aspect = 2});
  Result<> result;
  for (const Variable& each : program->variables) {
    if (result) result = machine.call(each.initializer.function);
  }
  if (result && program->setup) result = machine.call(program->setup->function);
  if (!result) return host.output + summary(result.error());
  return host.output.substr(0, host.output.size() - (host.output.empty() ? 0 : 1));
}

}  // namespace limn::test
