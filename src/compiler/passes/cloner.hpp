#pragma once

#include <algorithm>

#include "base/hash.hpp"
#include "compiler/passes/site_reports.hpp"
#include "compiler/passes/specialize.hpp"

namespace limn::passes {

/// Copies one function into a shader for `specialize`, and through cloners of its own the functions that it calls.
class Cloner {
 public:
  /// A function of the shader, made for one stage and one list of path arguments.
  struct Specialization {
    ir::FunctionId function = 0;
    PathId result = 0;          ///< If the result holds references. The GPU function then returns nothing.
    uint32_t height = 1;        ///< Of the deepest chain of calls that starts here.
    uint64_t inlined = 0;       ///< Its size with all calls inlined, counted only a little past the limit.
    uint64_t written = 0;       ///< A `parameter_bit` for each pointer that it stores through.
    bool names_caller = false;  ///< It reports the place of the user's call, and so serves no other.
  };

  /// What the functions of one shader share.
  struct Context {
    ir::Module& module;
    const ir::Site* site;
    ShaderInputs& inputs;
    Diagnostics& diagnostics;
    SiteReports* reports;
    ir::Shader shader;
    ir::Entry* entry = nullptr;                      ///< The stage at hand.
    tsl::robin_map<uint32_t, uint32_t> variable_of;  ///< By global.
    /// In this stage, by source function and list of paths.
    tsl::robin_map<uint64_t, Specialization, SpreadBits> made;
    size_t instructions = 0;
    std::vector<ir::ValueId> operands;  ///< Scratch for one instruction.
  };

  /// Drivers inline every call, so a few lines can ask them for more code than fits in memory.
  static constexpr uint32_t max_inlined_instructions = 1U << 22U;

  Cloner(Context& context, const ir::Function& source, const Cloner* caller);

  /// `arguments` is a list of paths. The parameters that it does not name stay parameters.
  Specialization run(PathId arguments);

  /// Adds to a list of paths that this argument is the item of a `parallel for`.
  static PathId with_own_item(HostPaths& paths, PathId arguments, uint32_t position) {
    return paths.with_argument(arguments, position, paths.intern({ir::Op::input}, {}));
  }

 private:
  using ValueId = ir::ValueId;
  using TypeRef = ir::TypeRef;

  static constexpr ValueId no_value = ~0U;
  // These three keep a shader within what SPIR-V guarantees.
  static constexpr uint32_t max_value_words = 16 * 1024;
  static constexpr uint32_t max_parameters = 255;
  static constexpr uint32_t max_cases = 16383;

  /// What a value of the source function has become. One that is neither on the GPU nor a path follows from an error.
  struct Value {
    ValueId id = no_value;
    PathId path = 0;
    /// `id` points to a wire type and may only be read. It stands for a source pointer and for what that holds.
    bool in_block = false;
    bool own = false;  ///< It is the item of a `parallel for`, or a struct that starts with that.

    bool on_gpu() const { return id != no_value && !in_block; }
    bool failed() const { return id == no_value && path == 0; }
  };

  static constexpr uint64_t parameter_bit(size_t index) { return uint64_t{1} << std::min<size_t>(index, 63); }

  ShaderStage stage() const { return context_.entry->stage; }
  const Value& operand(size_t index) const { return values_[operands_[index]]; }
  TypeRef operand_type(size_t index) const { return source_.code[operands_[index]].type; }
  Value& parameter(size_t index) { return values_[source_.code.size() + index]; }
  bool in_user_code() const { return context_.diagnostics.sources().in_user_code(build_.span); }

  // Instructions, in cloner.cpp.
  void write_defaults();
  void bind_parameters(PathId arguments);
  Value translate(const ir::Instruction& instruction);
  bool keeps_item(const ir::Instruction& instruction) const;
  Value copy(ir::Op op, TypeRef type, uint32_t immediate);
  void note_write(ValueId pointer);
  Value return_path();

  // Moving between paths, the block and GPU values, in cloner_captures.cpp.
  Value intern(const HostPath& path);
  /// The path of a value that the host knows, or zero.
  PathId path_of(const Value& value);
  Value place_in_block(const Value& value);
  ValueId variable(uint32_t index);
  /// After an error the result has the right type and no meaning.
  ValueId materialize(size_t index) { return operand(index).on_gpu() ? operand(index).id : read_captured(index); }
  ValueId read_captured(size_t index);
  Value global(uint32_t index);
  Value bound_variable(uint32_t index);
  Value captured_part(uint32_t index, TypeRef type);
  Value captured_element(TypeRef type);
  Value host_element(ir::Op op, TypeRef type);

  // Calls, in cloner_calls.cpp.
  Value call(const ir::Instruction& instruction);
  PathId path_argument(size_t index);
  Value query(const ir::Instruction& instruction, Primitive primitive);
  std::optional<Specialization> specialization(ir::FunctionId id, PathId arguments);
  Value emit_call(const Specialization& callee);

  // Text, in cloner_text.cpp.
  Cursor cursor() { return {build_, context_.shader, stage()}; }
  bool is_text(PathId path) const { return GpuTexts::is_text(paths_[path]); }
  std::optional<Value> text_call(ir::FunctionId id, const ir::Function& callee);
  Value append(ir::FunctionId function);
  Value write_report(MessageKind kind, PathId text);

  // Built-in functions, and the textures and buffers that they use, in cloner_natives.cpp.
  Value native(ir::Native which, TypeRef type);
  std::optional<uint32_t> note_access(ir::Native which, bool own);
  Value access(ir::Native which, TypeRef type);
  Value on_bound_image(ir::Native which, TypeRef type);
  Value sample(ir::Native which, ValueId image, uint32_t texture);

  // Errors, in cloner_errors.cpp. Each gives a value that has failed.
  /// The innermost function that is at a place in the user's own code.
  const Cloner& blamed() const;
  [[gnu::cold]] Value report(std::string_view id, std::string message) const;
  template <class... Args>
  Value fail(std::string_view id, fmt::format_string<const Args&...> format, const Args&... args) const {
    return report(id, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  Value fail_host_only(std::string_view what) const;
  Value fail_to_hold(TypeRef type) const;
  Value fail_to_assign(const Value& pointer) const;
  Value fail_size(TypeRef type) const;
  Value fail_in_stage(std::string_view what, StageMask allowed) const;
  Value fail_to_bind(std::string_view id, std::string_view what) const;

  Context& context_;
  HostPaths& paths_;
  const ir::Function& source_;
  const Cloner* caller_;
  uint32_t depth_;
  std::vector<Value> values_;  ///< One for each source instruction, then one for each parameter.
  ir::Function target_;
  ir::Builder build_;
  Specialization made_;
  std::span<const ValueId> operands_;  ///< Of the source instruction at hand.
  uint32_t cases_ = 0;
};

}  // namespace limn::passes
