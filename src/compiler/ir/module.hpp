#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blueprint/features.hpp"
#include "blueprint/primitives.hpp"
#include "blueprint/program.hpp"
#include "compiler/ir/constant.hpp"
#include "compiler/ir/entry.hpp"
#include "compiler/ir/natives.hpp"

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
  X(global)          /* ; into Module::globals or Shader::variables; gives a pointer, or else a handle */        \
  X(load)            /* pointer */                                                                               \
  X(store)           /* pointer, value */                                                                        \
  X(part_pointer)    /* pointer to a composite; which part */                                                    \
  X(element_pointer) /* pointer to an indexable, index; 1 if that is known to be in range */                     \
  X(part)            /* composite; which part */                                                                 \
  X(element)         /* indexable, index */                                                                      \
  X(swizzle)         /* vector; two bits for each component */                                                   \
  X(construct)       /* parts; those of a vector may be shorter vectors */                                       \
  X(scalar)          /* values of one shape; a ScalarOp */                                                       \
  X(convert)         /* scalar, vector or enum */                                                                \
  X(bitcast)         /* scalar or vector of the same number of words, and no f16 */                              \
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
  X(list_pointer)    /* list or buffer, index */                                                                 \
  X(box_new)         /* contents */                                                                              \
  X(box_pointer)     /* box */                                                                                   \
  X(site)            /* those of SiteArguments, then captures; into Module::sites */                             \
  /* Only on the GPU: */                                                                                         \
  X(discard)                                                                                                     \
  X(input)           /* the vertex, if the port is per_vertex; a Port */                                         \
  X(output)          /* value, then the vertex if the port is per_vertex; a Port */                              \
  X(capture)         /* ; which operand of the site. Only until the site is extracted. */                        \
  X(access)          /* those of a native, less its resource; which access. Only until it is bound. */           \
  X(filters_itself)  /* ; the id of a flag that `Binding::texture` explains */                                   \
  X(constant_pointer) /* ; into Module::constants; gives a pointer that is only read */                          \
  X(native)          /* arguments; a Native */
// clang-format on

namespace limn::ir {

#define LIMN_ENUMERATOR(name) name,
enum class Op : uint8_t { LIMN_IR_OPS(LIMN_ENUMERATOR) };
#undef LIMN_ENUMERATOR

std::string_view to_string(Op op);
std::optional<Op> find_op(std::string_view name);

using ValueId = uint32_t;

struct Instruction {
  Op op;
  uint32_t immediate;
  uint32_t first_operand;
  uint32_t operand_count;
  TypeRef type;
  Span span;
};

/// What linking puts in place of a function's body.
enum class Linked : uint8_t {
  nothing,
  flag,  ///< The value of the `@variant` variable that it is named after. Until then it gives false.
  hook,  ///< A chain.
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
  bool strict = false;                 ///< It is from a `.wgsl` file, so WGSL's rules hold even if nothing calls it.
  Linked linked = Linked::nothing;
  std::vector<uint32_t> unset;  ///< The `Module::unset_overrides` that it depends on.

  std::span<const ValueId> operands_of(const Instruction& instruction) const {
    return {operands.data() + instruction.first_operand, instruction.operand_count};
  }
  /// The instruction that a pointer starts from, past all its parts and elements.
  ValueId root_of(ValueId pointer) const;
  /// The `case_block`s of a `switch_block`.
  std::vector<ValueId> cases_of(ValueId selection) const;
};

/// A variable in the GPU's memory, or a handle.
struct GpuVariable {
  std::string_view name;
  TypeRef type = nullptr;
  AddressSpace space = AddressSpace::per_invocation;
  BindingAccess access = BindingAccess::read_write;  ///< For a storage texture, that of its type.
  uint32_t group = 0;
  uint32_t binding = 0;
  std::optional<Constant> first_value;  ///< Without one, it starts at zero.
  StageMask stages = 0;                 ///< In a shader: those that use it.

  std::optional<uint32_t> origin;  ///< In a shader: the global that it is, if any.

  bool is_storage() const { return space == AddressSpace::storage || type->image.kind == ImageClass::storage; }
  bool is_bound() const { return space >= AddressSpace::uniform && space != AddressSpace::immediate; }
};

/// The host keeps the first three. `gpu` is any other address space.
enum class GlobalKind : uint8_t { state, environment, per_invocation, gpu };

struct Global {
  std::string name;
  GlobalKind kind;
  TypeRef type;
  Span span;
  FunctionId initializer = 0;
  std::optional<Widget> widget;
  GpuVariable gpu;
  /// It has `@uniform(group)`. A site captures it like any other state, and a program gets it from that group.
  bool in_named_group = false;
  uint32_t first_declared = 0;  ///< Where its name was first declared, which a later addition does not change.
};

struct Capture {
  std::string_view name;
  UniformOrigin origin;
};

/// A variable of WGSL's that a `dispatch` gives a value.
struct BoundVariable {
  uint32_t global;
  uint32_t operand;  ///< Of the site.
  TypeRef type;      ///< Of that operand.
};

struct Site {
  SiteKind kind;
  Span span;
  DrawState draw;
  bool onto_canvas = false;  ///< If the code says so. A variable or a parameter may be the canvas too.
  FunctionId vertex = 0;
  FunctionId fragment = 0;
  std::vector<TypeRef> varyings;
  std::vector<Capture> captures;

  ComputeState compute;
  /// Of a `parallel for`, the function takes one item and is no stage yet.
  Entry kernel{ShaderStage::compute};
  std::vector<BoundVariable> bound;

  bool is_parallel_for() const { return kind == SiteKind::compute && compute.domain != ComputeDomain::groups; }
  uint32_t first_capture() const {
    return kind == SiteKind::compute ? SiteArguments::domain_words : SiteArguments::first_target + draw.targets;
  }
};

struct NamedProgram {
  std::string_view name;
  Span span;
  std::string_view full_name;  ///< As for an `Entry`, as is the next.
  bool standard = false;
  std::vector<uint32_t> entries;
};

/// A function that a renderer calls, or links into its own programs.
struct Callable {
  struct Parameter {
    std::string_view name;
    TypeRef type;
    std::optional<Constant> usual;  ///< Its default, if that is a constant.
  };

  CallKind kind;
  FunctionId function;
  std::string_view name;
  Span span;
  std::string_view full_name;  ///< As for an `Entry`, as is the next.
  bool standard = false;
  uint32_t hook = 0;
  std::vector<Parameter> parameters;  ///< Those after the ones that the renderer gives.
  uint32_t shape = 0;                 ///< Covers their names and types.
};

enum class UniformityRule : uint8_t { derivatives, subgroups, barriers };
enum class Verdict : uint8_t { error, warning, off };

/// A `diagnostic` directive or attribute.
struct RuleFilter {
  Span range;
  UniformityRule rule;
  Verdict verdict;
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
  std::vector<Entry> entries;
  std::vector<NamedProgram> programs;
  std::vector<Callable> chainables;               ///< Surfaces and pixel effects.
  std::vector<Callable> features;                 ///< And pipelines.
  std::vector<std::string_view> unset_overrides;  ///< Their names. Code has a stand-in for each.
  std::vector<RuleFilter> filters;
  std::vector<TypeRef> buffer_elements;  ///< Of the buffers that code makes.
  std::vector<std::pair<Primitive, FunctionId>> declared;

  /// A function that is only the primitive, for a pass that needs to call it.
  FunctionId declare(Primitive primitive);
};

/// The GPU code of one site or program. It shares its module's types and constants, and calls only its own functions,
/// each of which comes before its callers and serves one stage. Parameters hold no handles, and point only into
/// `function` memory.
struct Shader {
  std::vector<Function> functions;
  std::vector<Entry> entries;  ///< In the order in which they run.
  std::vector<GpuVariable> variables;
  bool differentiates = false;  ///< Other than to choose the level of a `Texture`.
};

}  // namespace limn::ir
