#include "compiler/passes/float_atomics.hpp"

namespace limn::passes {
namespace {

using namespace ir;

/// Replaces what the memory holds with `change` of it, trying again while others come between. Gives what it held.
ValueId exchange_until_done(Builder& build, ValueId pointer, FunctionRef<ValueId(ValueId)> change) {
  const TypeRef bits = build.type_of(pointer)->element->element;
  const ValueId seen = build.variable(build.native(Native::atomic_load, bits, {pointer}));
  build.statement(Op::loop_block);
  const ValueId old = build.load(seen);
  const ValueId wanted = change(old);
  build.break_unless(build.scalar(ScalarOp::not_equal, {wanted, old}));
  const ValueId attempt = build.native(Native::atomic_compare_exchange,
                                       build.types().result(ResultStruct::exchange, bits), {pointer, old, wanted});
  build.store(seen, build.part(attempt, 0));
  const ValueId done = build.part(attempt, 1);
  build.statement(Op::continuing);
  build.statement(Op::end, {done});
  return build.load(seen);
}

ScalarOp scalar_op(Native what) {
  return what == Native::atomic_add ? ScalarOp::add : what == Native::atomic_min ? ScalarOp::min : ScalarOp::max;
}

}  // namespace

ValueId emit_atomic(Builder& build, Native what, ValueId pointer, Builder::Operands operands) {
  const TypeRef held = build.type_of(pointer)->element->element;
  const ScalarKind kind = build.type_of(operands[0])->scalar;
  if (what == Native::atomic_sub && kind == ScalarKind::f32) {
    return emit_atomic(build, Native::atomic_add, pointer, std::array{build.scalar(ScalarOp::negate, {operands[0]})});
  }
  const ValueId bits = build.bitcast(operands[0], held->scalar);
  if (what == Native::atomic_exchange || (held->scalar == kind && what != Native::atomic_compare_exchange)) {
    return build.bitcast(build.native(what, held, {pointer, bits}), kind);
  }
  const ValueId old = exchange_until_done(build, pointer, [&](ValueId seen) {
    if (what != Native::atomic_compare_exchange) {
      return build.bitcast(build.scalar(scalar_op(what), {build.bitcast(seen, kind), operands[0]}), held->scalar);
    }
    return build.emit(Op::select, held,
                      {seen, build.bitcast(operands[1], held->scalar), build.scalar(ScalarOp::equal, {seen, bits})});
  });
  return build.bitcast(old, kind);
}

}  // namespace limn::passes
