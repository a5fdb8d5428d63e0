#include "sites/test_sketch.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "blueprint/primitive_table.hpp"
#include "judges/round_trip.hpp"
#include "sites/reports.hpp"

namespace limn::test {

TestSketch::TestSketch(const std::string& source, const SketchOptions& options)
    : TestEngine(options.backend, options.profile, options.jobs),
      size(options.size),
      loop_budget(options.loop_budget),
      executor(must(sites::Executor::create(engine, {options.size, options.offline, options.kernels_on_vm, options.jobs,
                                                     options.workgroup, options.least_pixels_as_compute}))) {
  executor->reports().on_print = [this](std::string_view line) { printed.emplace_back(line); };
  restart(source);
}

void TestSketch::restart(const std::string& source) {
  script = load(source);
  must(executor->begin_frame(size));
  must(start(*script));
  must(executor->submit());
}

std::unique_ptr<sites::Script> TestSketch::load(const std::string& source) {
  static Compiler compiler;
  MemoryResolver resolver;
  resolver.set("main.limn", source);
  CodeTargets targets = executor->targets();
  targets.loop_budget = loop_budget;
  const Compilation compilation = compile_sketch(compiler, resolver, "main.limn", targets);
  if (!compilation.program) throw std::runtime_error(to_string(compilation.diagnostics.front()));
  return std::make_unique<sites::Script>(*executor, compilation.program, static_cast<Services*>(this));
}

Result<> TestSketch::start(sites::Script& fresh) {
  for (const Variable& variable : fresh.program().variables)
    LIMN_TRY(fresh.machine().call(variable.initializer.function));
  return fresh.program().setup ? fresh.machine().call(fresh.program().setup->function) : Result<>();
}

Result<> TestSketch::try_frame(std::string_view function) {
  printed.clear();
  LIMN_TRY(executor->begin_frame(size));
  script->machine().set_environment({.time = static_cast<float>(frame_number) / 4, .frame = frame_number});
  ++frame_number;
  Result<> ran = script->machine().call(script->program().find_export(function).value());
  if (!ran) executor->drop();
  if (surface) LIMN_TRY(executor->present(*surface));
  LIMN_TRY(executor->submit());
  return ran ? executor->reports().take_fault() : ran;
}

Lines TestSketch::frame(std::string_view function) {
  must(try_frame(function));
  return printed;
}

void TestSketch::set_input(Word value) {
  script->machine().variable(*std::ranges::find(script->program().variables, "input", &Variable::name))[0] = value;
}

Rgba TestSketch::pixel(uint32_t x, uint32_t y) {
  const std::vector<float> pixels = must(executor->read_linear_canvas());
  Rgba color;
  std::copy_n(&pixels.at(4 * (y * executor->canvas_size().width + x)), 4, color.begin());
  return color;
}

Result<> TestSketch::call(Primitive primitive, const Word* arguments, Word* /*result*/) {
  if (primitive != Primitive::print) return fail("not-available", "these tests serve only `print`");
  printed.emplace_back(executor->heap().string(arguments[0]));
  return {};
}

}  // namespace limn::test
