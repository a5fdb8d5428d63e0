#pragma once

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// Emits an atomic operation that gives the old value. The operands may be floats where the memory has their bits.
/// Those of `atomic_compare_exchange` are the expected value and the new one, and it never fails without cause.
ir::ValueId emit_atomic(ir::Builder& build, ir::Native what, ir::ValueId pointer, ir::Builder::Operands operands);

}  // namespace limn::passes
