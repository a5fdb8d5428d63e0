#include "compiler/back/wgsl_function.hpp"

#include "compiler/back/text_function.hpp"

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

class WgslFunction final : public TextFunction {
 public:
  WgslFunction(WgslModule& text, const Function& function, const WgslPorts& ports)
      : TextFunction(text, function), ports_(ports) {}

 private:
  void operation(const Instruction& instruction, Level limit) override {
    const Operands in = function_.operands_of(instruction);
    switch (instruction.op) {
      case Op::input: return put(ports_.inputs.at(static_cast<Port>(instruction.immediate)));
      case Op::bitcast: return put("bitcast<", instruction.type, '>', Arguments{in});
      case Op::select: return put("select", Arguments{std::array{in[0], in[1], splatted(in[2]).value_or(in[2])}});
      case Op::parameter: {
        if (!instruction.type->is(TypeKind::pointer)) break;
        const Group group(*this, Level::unary, limit);
        return put("*p", instruction.immediate);
      }
      default: break;
    }
    TextFunction::operation(instruction, limit);
  }

  /// In `f(a < b, c > d)`, WGSL sees a template list.
  void argument(ValueId value, bool is_last) override {
    if (!at(value).type->is(TypeKind::pointer)) return put(Term{value, is_last ? Level::loose : Level::sum});
    at(value).op == Op::parameter ? put('p', at(value).immediate) : put('&', Term{value});
  }

  void declare(ValueId id) override { put(at(id).op == Op::variable ? "var " : "let ", Local{id}); }

  void simple_statement(ValueId id) override {
    const Instruction& instruction = at(id);
    if (instruction.op == Op::output) {
      return put("output.", ports_.outputs.at(static_cast<Port>(instruction.immediate)), " = ",
                 Term{operands_of(id)[0]});
    }
    if (instruction.op == Op::return_from && !ports_.result.empty()) return put("return output");
    if (instruction.op == Op::native && instruction.type != none_type() && schedule_.last_use(id) == 0) put("_ = ");
    TextFunction::simple_statement(id);
  }

  void prologue() override {
    if (!ports_.result.empty()) line("var output: ", ports_.result, ';');
  }

  void epilogue() override { ports_.result.empty() ? TextFunction::epilogue() : line("return output;"); }

  void case_labels(Operands selectors, bool is_default) override {
    std::string_view gap = "case ";
    for (const ValueId each : selectors) put(std::exchange(gap, ", "), Term{each});
    if (is_default) put(selectors.empty() ? "" : gap, "default");
    put(':');
  }

  bool cases_fall_through() const override { return false; }
  std::string_view endless_loop() const override { return "loop"; }

  void general_loop(const Loop& loop) override {
    start(endless_loop());
    open();
    statements(loop.start + 1, loop.continuing);
    start("continuing");
    open();
    statements(loop.continuing + 1, loop.end);
    if (loop.break_if) line("break if ", Term{*loop.break_if}, ';');
    close();
    close();
  }

  const WgslPorts& ports_;
};

}  // namespace

std::string write_wgsl_body(WgslModule& text, const Function& function, const WgslPorts& ports) {
  return WgslFunction(text, function, ports).body();
}

}  // namespace limn::back
