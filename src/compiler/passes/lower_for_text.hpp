#pragma once

#include "compiler/passes/lower.hpp"

/// The passes that only the WGSL and GLSL back ends run.
namespace limn::passes {

// Each of these four is one of lower.hpp's, kept from the cases that the language has as they are.
extern const Lowering lower_unordered_ranges;
extern const Lowering lower_base_samples;
extern const Lowering lower_constant_indices;
extern const Lowering lower_column_arguments;

extern const Lowering lower_exchange_results;
// These two avoid faults of a driver. They come in a later walk, since the others emit what they look for.
extern const Lowering lower_components;
extern const Lowering lower_nested_bounds;

/// Whether it points to a column, or to a component of one.
bool points_into_matrix(const ir::Function& function, const ir::Instruction& pointer);

/// Turns the `if` that stands for `&&` or `||` back into one operation, where that is as fast.
void merge_short_circuits(ir::Module& module, ir::Function& function);

/// Makes a `continue` in a `switch` set a flag and break, and continues after the switch.
void lower_switch_continues(ir::Module& module, ir::Function& function);

/// Passes a constant through a variable where WGSL would otherwise evaluate an operation early, and so might reject it.
void hide_constants(ir::Module& module, ir::Function& function);

/// `wgsl` is what holds without the extension `uniform_buffer_standard_layout`.
enum class UniformRules : uint8_t { wgsl, std140 };

/// Turns each uniform variable whose layout the rules cannot give into an array of `vec4u`, and reads its bytes there.
void flatten_uniforms(ir::Module& module, ir::Shader& shader, UniformRules rules);

}  // namespace limn::passes
