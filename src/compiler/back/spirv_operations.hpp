#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <spirv/unified1/spirv.hpp>

#include "compiler/ir/module.hpp"

namespace limn::back {

/// A core instruction, or one of GLSL.std.450. `OpCopyObject` stands for an operation that changes nothing.
struct Operation {
  constexpr Operation(spv::Op core) : op(core) {}
  constexpr Operation(GLSLstd450 glsl) : op(spv::OpExtInst), extended(glsl) {}

  spv::Op op;
  GLSLstd450 extended = GLSLstd450Bad;
};

// These are right only for lowered code.
Operation operation_for(ScalarOp op, ScalarKind operands);
Operation operation_for(ir::Native native, ir::TypeRef first_operand);
Operation conversion(ScalarKind from, ScalarKind to);

}  // namespace limn::back
