#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blueprint/primitives.hpp"
#include "blueprint/program.hpp"
#include "compiler/ir/constant.hpp"

/// The IR. A function is one flat run of instructions, in which markers open and close structured blocks. An
/// instruction's index names its value, which is visible until its block ends; what changes lives in variables.
/// Nothing follows a `break`, `continue` or `return` in its block.
// X(name): what the operands are; what the immediate is.
// clang-format off
#define LIMN_IR_OPS(X)                                                                                           \
  X(parameter)       /* ; its index */                                                                           \
  X(constant)        /* ; into Module::constants */                                                              \
  X(string)          /* ; into Module::strings */                                                                \
  X(zero)                                                                                                        \
  X(variable)        /* its first value, or zero; gives a pointer */                                             \
  X(global)          /* ; into Module::globals; gives a pointer */                                               \
  X(load)            /* pointer */                                                                               \
  X(store)           /* pointer, value */                                                                        \
  X(part_pointer)    /* pointer to a composite; which part */                                                    \
  X(element_pointer) /* pointer to an indexable, index */                                                        \
  X(part)            /* composite; which part */                                                                 \
  X(element)         /* indexable, index */                                                                      \
  X(swizzle)         /* vector; two bits for each component */                                                   \
  X(construct)       /* parts; those of a vector may be shorter vectors */                                       \
  X(scalar)          /* values of one shape; a ScalarOp */                                                       \
  X(convert)         /* scalar, vector or enum */                                                                \
  X(bitcast)         /* scalar or vector */                                                                      \
  X(select)          /* if false, if true, condition of the same width */                                        \
  X(call)            /* arguments; the function */                                                               \
  X(if_block)        /* condition */                                                                             \
  X(else_block)                                                                                                  \
  X(loop_block)                                                                                                  \
  X(continuing)      /* Every loop has one. It sees the values of the loop's body. */                            \
  X(switch_block)    /* selector */                                                                              \
  X(case_block)      /* constants; 1 for the default */                                                          \
  X(end)             /* A loop's may have a condition, on which it breaks. */                                    \
  X(break_out)                                                                                                   \
  X(continue_loop)                                                                                               \
  X(return_from)     /* the result, if any */                                                                    \
  /* Only on the host: */                                                                                        \
  X(list_new)                                                                                                    \
  X(list_length)     /* list */                                                                                  \
  X(list_resize)     /* list, length */                                                                          \
  X(list_push)       /* list, value */                                                                           \
  X(list_pointer)    /* list, index */                                                                           \
  X(box_new)         /* contents */                                                                              \
  X(box_pointer)     /* box */                                                                                   \
  X(site)            /* geometry, instances, targets, captures; into Module::sites */                            \
  /* Only on the GPU: */                                                                                         \
  X(discard)                                                                                                     \
  X(input)           /* ; a Port */                                                                              \
  X(output)          /* value; a Port */                                                                         \
  X(capture)         /* ; which operand of the site. Only until the site is extracted. */                        \
  X(uniform)         /* ; a member of the block; gives a pointer */                                              \
  X(binding)         /* ; which */                                                                               \
  X(filters_itself)  /* ; the binding of a texture that the device may be unable to filter */                    \
  X(constant_pointer) /* ; into Module::constants; gives a pointer that is only read */                          \
  X(native)          /* arguments; a Native */

/// What GPUs do by themselves. `std/` binds each with `@gpu(name)`.
#define LIMN_NATIVES(X)                                                                                          \
  X(dot) X(length) X(distance) X(normalize) X(cross) X(reflect) X(refract) X(face_forward) X(transpose)          \
  X(determinant) X(any) X(all) X(matrix_times_scalar) X(matrix_times_vector) X(vector_times_matrix)              \
  X(matrix_times_matrix) X(pack4x8unorm) X(pack4x8snorm) X(pack2x16unorm) X(pack2x16snorm) X(unpack4x8unorm)     \
  X(unpack4x8snorm) X(unpack2x16unorm) X(unpack2x16snorm) X(dpdx) X(dpdy) X(fwidth) X(dpdx_coarse)               \
  X(dpdy_coarse) X(fwidth_coarse) X(dpdx_fine) X(dpdy_fine) X(fwidth_fine) X(texture_size) X(texture_load)       \
  X(texture_sample) X(texture_sample_level) X(texture_filters_itself)
// clang-format on

namespace limn::ir {

#define LIMN_ENUMERATOR(name) name,
enum class Op : uint8_t { LIMN_IR_OPS(LIMN_ENUMERATOR) };
enum class Native : uint8_t { LIMN_NATIVES(LIMN_ENUMERATOR) };
#undef LIMN_ENUMERATOR

std::string_view to_string(Op op);
std::string_view to_string(Native native);
std::optional<Op> find_op(std::string_view name);
std::optional<Native> find_native(std::string_view name);

constexpr bool is_derivative(Native native) { return native >= Native::dpdx && native <= Native::fwidth_fine; }

/// An input or output of a shader stage. Attributes, varyings and colours count up from `location`.
enum class Port : uint32_t { vertex_index, instance_index, position, front_facing, depth, point_size, location };
constexpr Port location(uint32_t index) { return static_cast<Port>(static_cast<uint32_t>(Port::location) + index); }

using ValueId = uint32_t;
using FunctionId = uint32_t;

struct Instruction {
  Op op;
  uint32_t immediate;
  uint32_t first_operand;
  uint32_t operand_count;
  TypeRef type;
  Span span;
};

struct Function {
  std::string_view name;
  TypeRef result = none_type();
  std::vector<TypeRef> parameters;
  std::vector<Instruction> code;
  std::vector<ValueId> operands;
  std::optional<Primitive> primitive;  ///< Stands in for the body on the host.
  std::optional<Native> native;        ///< Stands in for the body on the GPU.
  bool on_host = false;                ///< Host code can reach it.

  std::span<const ValueId> operands_of(const Instruction& instruction) const {
    return {operands.data() + instruction.first_operand, instruction.operand_count};
  }
  /// The `case_block`s of a `switch_block`.
  std::vector<ValueId> cases_of(ValueId selection) const;
};

enum class GlobalKind : uint8_t { state, environment, per_invocation };

struct Global {
  std::string name;
  GlobalKind kind;
  TypeRef type;
  Span span;
  FunctionId initializer = 0;
  std::optional<Constant> first_value;  ///< Of a `per_invocation` variable.
  std::optional<Widget> widget;
};

struct Capture {
  std::string_view name;
  UniformOrigin origin;
};

struct Site {
  SiteKind kind;
  Span span;
  DrawState draw;
  FunctionId vertex = 0;
  FunctionId fragment = 0;
  std::vector<TypeRef> varyings;
  std::vector<Capture> captures;

  uint32_t first_capture() const { return SiteArguments::first_target + draw.targets; }
};

struct Module {
  Types types;
  Arena arena;  ///< Holds the scalars of constants.
  std::vector<Constant> constants;
  std::vector<std::string_view> strings{std::string_view()};
  std::deque<Function> functions;
  std::vector<Global> globals;
  std::vector<uint32_t> initialization_order;  ///< Of the globals that the host keeps.
  std::vector<Site> sites;
  std::optional<FunctionId> setup;
  std::vector<Export> exports;
};

/// The GPU code of one site. It shares its module's types, constants and `per_invocation` globals, and calls only its
/// own functions, each of which comes before its callers.
struct Shader {
  struct Entry {
    ShaderStage stage;
    FunctionId function;
  };

  std::vector<Function> functions;
  std::vector<Entry> entries;
  TypeRef block = nullptr;  ///< Null if there are no uniforms.
};

}  // namespace limn::ir
