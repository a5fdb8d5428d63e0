// WGSL has no name for what `atomicCompareExchangeWeak` gives, so that is copied at once into a struct that has one.

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;

bool applies(const Use& use) {
  return static_cast<Native>(use.instruction.immediate) == Native::atomic_compare_exchange;
}

ValueId replace(Builder& build, const Use& use) {
  const ValueId result = build.native(Native::atomic_compare_exchange, use.instruction.type, use.operands);
  return build.emit(Op::construct, use.instruction.type, {build.part(result, 0), build.part(result, 1)});
}

}  // namespace

const Lowering lower_exchange_results{"exchange results", op_set(Op::native), applies, replace};

}  // namespace limn::passes
