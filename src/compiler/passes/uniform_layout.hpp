#pragma once

#include <vector>

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// How a type of plain data lies in a uniform block.
struct Wire {
  /// A bool or an enum is a u32. A matrix of two rows is a struct of its columns, since APIs disagree on its stride.
  ir::TypeRef type = nullptr;
  uint32_t size = 0;
  uint32_t alignment = 0;

  /// Where it goes if the bytes before `end` are taken.
  uint32_t offset_after(uint32_t end) const { return static_cast<uint32_t>(align_up(end, alignment)); }
};

/// Lays types out by WGSL's rules for the uniform address space, which also satisfy Vulkan and std140.
class UniformLayout {
 public:
  /// Of structs, of arrays and of their elements.
  static constexpr uint32_t aggregate_alignment = 16;

  explicit UniformLayout(ir::Types& types) : types_(types) {}

  Wire wire(ir::TypeRef type);

  /// Adds the steps that copy a host value of `type` from word `from` to byte `offset`, merged where they touch.
  void plan(std::vector<PackStep>& steps, ir::TypeRef type, uint32_t from, uint32_t offset);

 private:
  Wire lay_out(ir::TypeRef type);
  Wire lay_out_parts(ir::TypeRef type);

  ir::Types& types_;
  std::vector<Wire> wires_;  ///< By the id of the type.
};

/// Emits GPU code that reads a value of `type` through a pointer to its wire type.
ir::ValueId read_wire(ir::Builder& build, ir::ValueId pointer, ir::TypeRef type);

}  // namespace limn::passes
