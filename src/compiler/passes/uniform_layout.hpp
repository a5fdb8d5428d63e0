#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// How a type of plain data lies in a uniform block.
struct Wire {
  /// A bool or an enum is a u32, and an f16 an f32. A matrix whose columns are not 16 bytes apart is a struct of them,
  /// since APIs disagree on its stride.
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

  /// A member of a block, for a value of `type`.
  ir::Member member(std::string_view name, ir::TypeRef type) {
    const Wire laid = wire(type);
    return {name, laid.type, laid.alignment, laid.size};
  }
  /// Adds the steps that copy a host value of `type` from word `from` to byte `offset`, merged where they touch.
  /// `laid` is its wire type, or itself for WGSL's own layout.
  static void plan(std::vector<PackStep>& steps, ir::TypeRef type, ir::TypeRef laid, uint32_t from, uint32_t offset);
  /// Appends to `block` the field for a placed `member`, whose host value starts at word `from`.
  static void describe(UniformBlock& block, const ir::Member& member, ir::TypeRef type, UniformOrigin origin,
                       uint32_t from);

 private:
  Wire lay_out(ir::TypeRef type);
  Wire lay_out_parts(ir::TypeRef type);

  ir::Types& types_;
  std::unordered_map<ir::TypeRef, Wire> wires_;
};

/// Emits GPU code that reads a value of `type` through a pointer to its wire type.
ir::ValueId read_wire(ir::Builder& build, ir::ValueId pointer, ir::TypeRef type);

}  // namespace limn::passes
