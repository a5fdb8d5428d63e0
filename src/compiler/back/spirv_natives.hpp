#pragma once

#include "compiler/back/spirv_module.hpp"

namespace limn::back {

/// A `native` instruction whose operands have been written.
struct NativeCall {
  const ir::Module& module;
  const ir::Function& function;
  ir::Native which;
  ir::TypeRef result;
  std::span<const ir::ValueId> sources;
  std::span<const SpirvId> operands;

  const ir::Instruction& source(size_t index) const { return function.code[sources[index]]; }
  ir::TypeRef type(size_t index) const { return source(index).type; }
};

/// For any native but those that are one plain `Operation`.
SpirvId write_native(SpirvModule& out, const NativeCall& call);

}  // namespace limn::back
