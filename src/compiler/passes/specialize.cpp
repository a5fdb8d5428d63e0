#include "compiler/passes/specialize.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "blueprint/primitive_table.hpp"
#include "compiler/passes/resolve_arguments.hpp"
#include "compiler/passes/site_inputs.hpp"
#include "compiler/passes/site_reports.hpp"
#include "compiler/passes/stage_rules.hpp"
#include "compiler/passes/texture_code.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

constexpr uint32_t max_call_depth = 256;
constexpr uint32_t max_instructions = 1U << 20U;
/// Drivers inline every call, so a few lines can ask them for more code than fits in memory.
constexpr uint32_t max_inlined_instructions = 1U << 22U;
// These three keep a shader within what SPIR-V guarantees.
constexpr uint32_t max_value_words = 16 * 1024;
constexpr uint32_t max_parameters = 255;
constexpr uint32_t max_cases = 16383;

constexpr uint32_t max_call_notes = 4;
constexpr ValueId no_value = ~0U;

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

/// A function of the shader, made for one stage and one list of path arguments.
struct Specialization {
  FunctionId function = 0;
  PathId result = 0;          ///< If the result holds references. The GPU function then returns nothing.
  uint32_t height = 1;        ///< Of the deepest chain of calls that starts here.
  uint64_t inlined = 0;       ///< Its size with all calls inlined, counted only a little past the limit.
  uint64_t written = 0;       ///< A `parameter_bit` for each pointer that it stores through.
  bool names_caller = false;  ///< It reports the place of the user's call, and so serves no other.
};

constexpr uint64_t parameter_bit(size_t index) { return uint64_t{1} << std::min<size_t>(index, 63); }

PathId with_own_item(HostPaths& paths, PathId arguments, uint32_t position) {
  return paths.with_argument(arguments, position, paths.intern({Op::input}, {}));
}

/// What the functions of one shader share.
struct Context {
  Module& module;
  const Site* site;
  ShaderInputs& inputs;
  Diagnostics& diagnostics;
  SiteReports* reports;
  Shader shader;
  Entry* entry = nullptr;                                     ///< The stage at hand.
  tsl::robin_map<uint32_t, uint32_t> variable_of;             ///< By global.
  tsl::robin_map<uint64_t, Specialization, SpreadBits> made;  ///< In this stage, by source function and list of paths.
  size_t instructions = 0;
  std::vector<ValueId> operands;  ///< Scratch for one instruction.
};

/// Makes one specialization.
class Cloner {
 public:
  Cloner(Context& context, const Function& source, const Cloner* caller)
      : context_(context),
        paths_(context.inputs.paths()),
        source_(source),
        caller_(caller),
        depth_(caller != nullptr ? caller->depth_ + 1 : 0),
        values_(source.parameters.size() + source.code.size()),
        build_(context.module, target_) {
    target_.name = source.name;
    target_.result = source.result->holds_references ? none_type() : source.result;
    target_.code.reserve(source.code.size() + 16);
    target_.operands.reserve(source.operands.size() + 16);
  }

  /// `arguments` is a list of paths. The parameters that it does not name stay parameters.
  Specialization run(PathId arguments) {
    if (caller_ == nullptr) write_defaults();
    bind_parameters(arguments);
    for (ValueId id = 0; id < source_.code.size(); ++id) {
      const Instruction& instruction = source_.code[id];
      build_.span = instruction.span;
      operands_ = source_.operands_of(instruction);
      const bool failed = std::ranges::any_of(operands_, [&](ValueId each) { return values_[each].failed(); });
      if (!failed) values_[id] = translate(instruction);
    }
    if (source_.result->holds_references && made_.result == 0) {
      made_.result = intern({.op = Op::zero, .type = source_.result}).path;
    }
    context_.instructions += source_.code.size() + target_.code.size();
    made_.inlined = std::min<uint64_t>(made_.inlined + target_.code.size(), max_inlined_instructions + 1);
    made_.function = static_cast<FunctionId>(context_.shader.functions.size());
    context_.shader.functions.push_back(std::move(target_));
    return made_;
  }

 private:
  ShaderStage stage() const { return context_.entry->stage; }
  const Value& operand(size_t index) const { return values_[operands_[index]]; }
  TypeRef operand_type(size_t index) const { return source_.code[operands_[index]].type; }
  Value& parameter(size_t index) { return values_[source_.code.size() + index]; }

  // Errors

  bool in_user_code() const { return context_.diagnostics.sources().in_user_code(build_.span); }

  /// The innermost function that is at a place in the user's own code.
  const Cloner& blamed() const {
    const Cloner* each = this;
    while (each->caller_ != nullptr && !each->in_user_code()) each = each->caller_;
    return *each;
  }

  [[gnu::cold]] Value report(std::string_view id, std::string message) const {
    Diagnostics& diagnostics = context_.diagnostics;
    const Cloner& place = blamed();
    diagnostics.add(place.in_user_code() ? place.build_.span : context_.entry->span, id, std::move(message));
    uint32_t notes = 0;
    for (const Cloner* each = &place; each->caller_ != nullptr && notes < max_call_notes;
         each = each->caller_, ++notes) {
      if (!each->caller_->in_user_code()) continue;
      diagnostics.note(each->caller_->build_.span, fmt::format("'{}' is called here", each->source_.name));
    }
    if (place.caller_ != nullptr && context_.site != nullptr) {
      diagnostics.note(context_.entry->span, "this site runs it on the GPU");
    }
    return {};
  }

  template <class... Args>
  Value fail(std::string_view id, fmt::format_string<const Args&...> format, const Args&... args) const {
    return report(id, fmt::vformat(format, fmt::make_format_args(args...)));
  }

  /// Names the library function that the user called, if the fault lies inside one.
  Value fail_host_only(std::string_view what) const {
    const Cloner& place = blamed();
    const Cloner* called = this;
    while (called != &place && called->caller_ != &place) called = called->caller_;
    const std::string subject = called == &place ? std::string(what) : fmt::format("'{}'", called->source_.name);
    return fail("host-only", "{} works only on the CPU{}", subject,
                context_.site != nullptr ? "; do this before the site" : "");
  }

  Value fail_to_hold(TypeRef type) const {
    if (type->is(TypeKind::string) && context_.reports != nullptr) {
      return fail("chosen-on-gpu", "GPU code cannot choose a string or keep one in a 'var'; print in each branch");
    }
    if (type->is_reference() && !type->is(TypeKind::string)) {
      return fail("chosen-on-gpu", "GPU code cannot choose a '{}' or keep one in a 'var'; choose it before the site",
                  to_string(type));
    }
    return fail("host-only", "a '{}' exists only on the CPU; make it before the site, and use its parts here",
                to_string(type));
  }

  Value fail_to_assign(const Value& pointer) const {
    const std::string name = pointer.path != 0 ? fmt::format("'{}'", paths_.name(pointer.path)) : "this value";
    return fail("assigns-capture",
                "{} is captured from the CPU, so GPU code cannot change it; copy it to a 'var' inside the site", name);
  }

  Value fail_size(TypeRef type) const {
    return fail("shader-too-large", "a '{}' is too large for GPU code, where a value has at most {} numbers",
                to_string(type), max_value_words);
  }

  Value fail_in_stage(std::string_view what, StageMask allowed) const {
    return report("wrong-stage", explain_wrong_stage(what, allowed, stage()));
  }

  // Moving between paths, the block and GPU values

  Value intern(const HostPath& path) { return {.path = paths_.intern(path, blamed().build_.span)}; }

  /// The path of a value that the host knows, or zero.
  PathId path_of(const Value& value) {
    if (value.path != 0 || !value.on_gpu()) return value.path;
    const Instruction& made = target_.code[value.id];
    if (made.type->is_composite() || is_float(made.type->scalar)) return 0;
    if (made.op != Op::constant && made.op != Op::zero) return 0;
    const int64_t bits = made.op == Op::zero ? 0 : context_.module.constants[made.immediate].integer();
    return paths_.intern({.op = Op::constant, .immediate = static_cast<uint32_t>(bits), .type = made.type}, {});
  }

  Value place_in_block(const Value& value) {
    if (value.in_block) return value;
    const TypeRef type = paths_[value.path].type;
    if (type->holds_references) return fail_to_hold(type);
    const std::optional<ShaderInputs::Uniform> uniform = context_.inputs.uniform(context_.shader, value.path);
    if (!uniform) {
      return fail("uniforms-too-large",
                  "with '{}' this site captures more than {} KiB, counting at least 16 bytes for each element of an "
                  "array; keep large data in a buffer",
                  paths_.name(value.path), ShaderInputs::max_block_bytes / 1024);
    }
    const ValueId block = variable(uniform->variable);
    return {.id = build_.emit(Op::part_pointer, build_.pointer_into(block, uniform->wire), {block}, uniform->member),
            .in_block = true};
  }

  ValueId variable(uint32_t index) {
    GpuVariable& used = context_.shader.variables[index];
    used.stages |= stage_bit(stage());
    return build_.global(used, index);
  }

  /// After an error the result has the right type and no meaning.
  ValueId materialize(size_t index) {
    if (operand(index).on_gpu()) return operand(index).id;
    const TypeRef type = without_pointer(operand_type(index));
    const Value place = place_in_block(operand(index));
    return place.failed() ? build_.emit(Op::zero, type) : read_wire(build_, place.id, type);
  }

  // Instructions

  /// An output that a stage leaves alone must still have a value.
  void write_defaults() {
    const Site* site = context_.site;
    build_.span = context_.entry->span;
    const auto write = [&](Port port, ValueId value) {
      add_port(context_.entry->outputs, port, build_.type_of(value));
      build_.output(port, value);
    };
    if (stage() == ShaderStage::vertex) {
      for (uint32_t i = 0; site != nullptr && i < site->varyings.size(); ++i) {
        write(location(i), build_.emit(Op::zero, site->varyings[i]));
      }
      if (site == nullptr || site->draw.topology == Topology::point_list) {
        write(Port::point_size, build_.number(f32_type(), 1));
      }
    } else if (site != nullptr && site->draw.writes_depth) {
      const TypeRef position = vector_type(ScalarKind::f32, 4);
      add_port(context_.entry->inputs, Port::position, position);
      write(Port::frag_depth, build_.part(build_.input(Port::position, position), 2));
    }
  }

  static void add_port(std::vector<Varying>& ports, Port port, TypeRef type) {
    if (std::ranges::count(ports, port, &Varying::port) != 0) return;
    const bool flat = port >= Port::location && !is_float(type->scalar);
    ports.push_back({port, type, flat ? Interpolation::flat : Interpolation::perspective,
                     flat ? Sampling::either : Sampling::center});
  }

  void bind_parameters(PathId arguments) {
    for (PathId list = arguments; list != 0; list = paths_[list].base) {
      parameter(paths_[list].immediate).path = paths_[list].other;
    }
    for (size_t i = 0; i < source_.parameters.size(); ++i) {
      Value& value = parameter(i);
      value.own = value.path != 0 && paths_[value.path].op == Op::input;
      if (value.own) value.path = 0;
      if (value.path == 0) {
        value.id =
            build_.emit(Op::parameter, source_.parameters[i], {}, static_cast<uint32_t>(target_.parameters.size()));
        target_.parameters.push_back(source_.parameters[i]);
      } else if (paths_[value.path].op == Op::constant) {
        value.id = emit_constant(build_, paths_[value.path]);
      }
    }
  }

  Value translate(const Instruction& instruction) {
    const TypeRef type = without_pointer(instruction.type);
    switch (instruction.op) {
      case Op::parameter: return parameter(instruction.immediate);
      case Op::global: return global(instruction.immediate);
      case Op::capture:
      case Op::string: return intern({.op = instruction.op, .immediate = instruction.immediate, .type = type});
      case Op::zero:
        if (type->holds_references) return intern({.op = Op::zero, .type = type});
        break;
      case Op::load:
        if (!operand(0).on_gpu()) return operand(0);
        break;
      case Op::store:
        if (!operand(0).on_gpu()) return fail_to_assign(operand(0));
        note_write(operand(0).id);
        break;
      case Op::part:
      case Op::part_pointer:
        if (!operand(0).on_gpu()) return captured_part(instruction.immediate, type);
        break;
      case Op::element:
      case Op::element_pointer:
        if (!operand(0).on_gpu()) return captured_element(type);
        break;
      case Op::box_pointer:
      case Op::list_length: return intern({.op = instruction.op, .base = operand(0).path, .type = type});
      case Op::list_pointer: return host_element(Op::list_pointer, type);
      case Op::scalar:
        if (!operand_type(0)->is_reference()) break;
        if (is_text(operand(0).path) || is_text(operand(1).path)) return fail_host_only("comparing such strings");
        return intern({Op::scalar, instruction.immediate, operand(0).path, operand(1).path, type});
      case Op::call: return call(instruction);
      case Op::native: return native(static_cast<Native>(instruction.immediate), type);
      case Op::return_from:
        if (source_.result->holds_references) return return_path();
        break;
      case Op::loop_block:
        return copy(Op::loop_block, type,
                    static_cast<uint32_t>(in_user_code() ? LoopOrigin::author : LoopOrigin::library));
      case Op::case_block:
        cases_ += instruction.operand_count;
        if (cases_ <= max_cases) break;
        return fail("shader-too-large", "a function on the GPU can have at most {} cases", max_cases);
      case Op::discard:
        if (stage() != ShaderStage::fragment) return fail_in_stage("'discard'", stage_bit(ShaderStage::fragment));
        break;
      case Op::input: add_port(context_.entry->inputs, static_cast<Port>(instruction.immediate), type); break;
      case Op::output:
        add_port(context_.entry->outputs, static_cast<Port>(instruction.immediate), operand_type(0));
        break;
      case Op::list_new:
      case Op::box_new: return fail_host_only(fmt::format("making a '{}'", to_string(type)));
      case Op::list_resize:
      case Op::list_push: return fail_host_only("changing a list");
      case Op::site: return fail_host_only("starting a site");
      default: break;
    }
    Value copied = copy(instruction.op, instruction.type, instruction.immediate);
    copied.own = !operands_.empty() && operand(0).own && keeps_item(instruction);
    return copied;
  }

  bool keeps_item(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::construct: return instruction.type->is(TypeKind::structure);
      case Op::part: return instruction.immediate == 0 && operand_type(0)->is(TypeKind::structure);
      case Op::convert:
      case Op::bitcast: return is_integer(instruction.type->scalar);
      default: return false;
    }
  }

  Value copy(Op op, TypeRef type, uint32_t immediate) {
    const TypeRef held = without_pointer(type);
    if (held->holds_references) return fail_to_hold(held);
    if (held->words > max_value_words && type->space == AddressSpace::function) {
      return fail_size(held);
    }
    context_.operands.clear();
    for (size_t i = 0; i < operands_.size(); ++i) context_.operands.push_back(materialize(i));
    return {build_.emit(op, type, context_.operands, immediate)};
  }

  Value global(uint32_t index) {
    const Global& named = context_.module.globals[index];
    if (named.kind == GlobalKind::state || named.kind == GlobalKind::environment) {
      const Value path = intern({.op = Op::global, .immediate = index, .type = named.type});
      if (context_.site != nullptr) return path;
      if (named.in_named_group) return named.type->holds_references ? path : place_in_block(path);
      if (context_.inputs.captures_state()) return path;
      return fail("host-only",
                  "'{}' is on the CPU, so only a site can use it; an entry point needs a '@uniform' variable",
                  named.gpu.name);
    }
    if (context_.site != nullptr && named.kind == GlobalKind::gpu) {
      if (context_.site->kind != SiteKind::compute || context_.site->is_parallel_for()) {
        return fail("not-in-a-site", "'{}' is for entry points; a site captures what it uses from the CPU", named.name);
      }
      if (named.gpu.space != AddressSpace::workgroup) return bound_variable(index);
    }
    if (const StageMask allowed = stages_for(named.gpu); (allowed & stage_bit(stage())) == 0) {
      return fail_in_stage(describe_variable(named.gpu), allowed);
    }
    if (named.kind == GlobalKind::per_invocation && named.type->words > max_value_words) return fail_size(named.type);
    std::vector<GpuVariable>& variables = context_.shader.variables;
    const auto [known, is_new] = context_.variable_of.try_emplace(index, static_cast<uint32_t>(variables.size()));
    if (is_new) variables.emplace_back(named.gpu).origin = index;
    return {variable(known->second)};
  }

  /// One of WGSL's variables, which a `dispatch` must give a value. All but storage are then like any capture.
  Value bound_variable(uint32_t index) {
    const GpuVariable& declared = context_.module.globals[index].gpu;
    const auto bound = std::ranges::find(context_.site->bound, index, &BoundVariable::global);
    if (bound == context_.site->bound.end()) {
      const std::string message =
          fmt::format("this needs '{}:', since '{}' uses it", declared.name, context_.entry->name);
      if (context_.variable_of.try_emplace(index).second)
        context_.diagnostics.add(context_.site->span, "argument-count", message);
      return {};
    }
    const Value given = intern({.op = Op::capture, .immediate = bound->operand, .type = bound->type});
    if (!declared.is_storage()) return given;
    const auto [known, is_new] = context_.variable_of.try_emplace(index);
    if (is_new) known.value() = context_.inputs.of_site()->raw_storage(context_.shader, given.path, declared);
    return {variable(known->second)};
  }

  void note_write(ValueId pointer) {
    const Instruction& root = target_.code[target_.root_of(pointer)];
    if (root.op == Op::parameter) made_.written |= parameter_bit(root.immediate);
  }

  /// Vectors and matrices are captured whole. Of anything larger, only the parts that are used.
  Value captured_part(uint32_t index, TypeRef type) {
    const TypeRef whole = without_pointer(operand_type(0));
    if (!operand(0).in_block && whole->kind >= TypeKind::array) {
      return intern({.op = Op::part, .immediate = index, .base = operand(0).path, .type = type});
    }
    const Value place = place_in_block(operand(0));
    return place.failed() ? place : Value{.id = build_.part_pointer(place.id, index), .in_block = true};
  }

  Value captured_element(TypeRef type) {
    const TypeRef whole = without_pointer(operand_type(0));
    if (whole->holds_references) return host_element(Op::element, type);
    if (const PathId index = path_of(operand(1)); index != 0 && paths_[index].op == Op::constant) {
      if (paths_[index].immediate < whole->count) return captured_part(paths_[index].immediate, type);
    }
    Value place = place_in_block(operand(0));
    if (place.failed()) return place;
    if (!build_.type_of(place.id)->element->is_indexable())
      place.id = build_.variable(read_wire(build_, place.id, whole));
    return {.id = build_.element_pointer(place.id, materialize(1)), .in_block = true};
  }

  Value host_element(Op op, TypeRef type) {
    const PathId index = path_of(operand(1));
    if (index != 0) return intern({.op = op, .base = operand(0).path, .other = index, .type = type});
    return fail("chosen-on-gpu",
                "'{}' is a '{}', which stays on the CPU, but this index is worked out on the GPU; choose the element "
                "before the site{}",
                paths_.name(operand(0).path), to_string(paths_[operand(0).path].type),
                type->holds_references ? "" : ", or use an array");
  }

  Value return_path() {
    if (made_.result != 0 && made_.result != operand(0).path) return fail_to_hold(source_.result);
    made_.result = operand(0).path;
    return {build_.emit(Op::return_from, none_type())};
  }

  // Text

  Cursor cursor() { return {build_, context_.shader, stage()}; }
  bool is_text(PathId path) const { return GpuTexts::is_text(paths_[path]); }

  /// Gives nothing for a call that has no part in `print`, `assert` or a string with values in it.
  std::optional<Value> text_call(FunctionId id, const Function& callee) {
    if (callee.primitive == Primitive::text_new) return Value{.path = context_.reports->texts().empty()};
    if (callee.primitive == Primitive::print) return write_report(MessageKind::print, operand(0).path);
    if (callee.primitive == Primitive::stop) {
      const PathId reason = path_of(operand(0));
      if (reason == 0 || StopReason{paths_[reason].immediate} != StopReason::assertion) return std::nullopt;
      return write_report(MessageKind::assertion, operand(1).path);
    }
    const bool appends = callee.name == "append" && !operands_.empty() && is_text(operand(0).path) &&
                         (callee.code.empty() || !context_.diagnostics.sources().in_user_code(callee.code[0].span));
    if (!appends) return std::nullopt;
    return values_[operands_[0]] = append(id);
  }

  Value append(FunctionId function) {
    GpuTexts& texts = context_.reports->texts();
    const TypeRef type = operand_type(1);
    if (type->holds_references && !type->is(TypeKind::string)) {
      return fail("host-only", "GPU code cannot write out a '{}'; make a string of it before the site",
                  to_string(type));
    }
    const PathId tail = type->holds_references ? operand(1).path : texts.of_value(cursor(), materialize(1), function);
    if (const std::optional<PathId> joined = texts.join(operand(0).path, tail)) return {.path = *joined};
    return fail("shader-too-large", "this string has too many parts for GPU code");
  }

  Value write_report(MessageKind kind, PathId text) {
    if (stage() == ShaderStage::vertex) {
      return fail_in_stage(kind == MessageKind::print ? "'print'" : "'assert'", stages_for(Native::atomic_add));
    }
    made_.names_caller = !in_user_code();
    Result<> written = context_.reports->write(cursor(), kind, text, blamed().build_.span);
    return written ? Value{} : report(written.error().id, std::move(written.error().message));
  }

  // Calls

  Value call(const Instruction& instruction) {
    const Function& callee = context_.module.functions[instruction.immediate];
    if (callee.native) return native(*callee.native, instruction.type);
    if (const auto made = context_.reports ? text_call(instruction.immediate, callee) : std::nullopt) return *made;
    if (callee.primitive) {
      if (const Value asked = query(instruction, *callee.primitive); !asked.failed()) return asked;
      if (callee.code.empty()) return fail_host_only(describe(callee));
    }

    // Numbers are passed on the GPU, so that calls which differ only in them share a function.
    PathId arguments = 0;
    uint32_t passed = 0;
    for (uint32_t i = 0; i < operands_.size(); ++i) {
      if (const PathId path = path_argument(i)) {
        arguments = paths_.with_argument(arguments, i, path);
      } else if (++passed > max_parameters) {
        return fail("shader-too-large", "a function on the GPU can have at most {} parameters", max_parameters);
      } else if (operand(i).own) {
        arguments = with_own_item(paths_, arguments, i);
      }
    }
    const std::optional<Specialization> made = specialization(instruction.immediate, arguments);
    return made ? emit_call(*made) : Value{};
  }

  PathId path_argument(size_t index) {
    return operand_type(index)->kind <= TypeKind::matrix ? 0 : path_of(operand(index));
  }

  static std::string describe(const Function& function) {
    if (*function.primitive < Primitive::stop) return "printing or working with text";
    return fmt::format("'{}'", function.name);
  }

  /// Has the host make the call, if it can.
  Value query(const Instruction& instruction, Primitive primitive) {
    if (!context_.inputs.captures_state() || primitive_info(primitive).effect != PrimitiveEffect::query) return {};
    PathId arguments = 0;
    for (uint32_t i = 0; i < operands_.size(); ++i) {
      const PathId path = path_of(operand(i));
      if (path == 0 || is_text(path)) return {};
      arguments = paths_.with_argument(arguments, i, path);
    }
    return intern({.op = Op::call, .immediate = instruction.immediate, .base = arguments, .type = instruction.type});
  }

  std::optional<Specialization> specialization(FunctionId id, PathId arguments) {
    const Function& callee = context_.module.functions[id];
    const uint64_t key = uint64_t{id} << 32U | arguments;
    const auto found = context_.made.find(key);
    const bool known = found != context_.made.end();
    if (depth_ + (known ? found->second.height : 1) > max_call_depth) {
      fail("calls-too-deep", "calls on the GPU can be at most {} deep", max_call_depth);
      return std::nullopt;
    }
    if (known) return found->second;
    for (const Cloner* each = this; each != nullptr; each = each->caller_) {
      if (&each->source_ != &callee) continue;
      fail("gpu-recursion", "'{}' calls itself, which GPU code cannot do; use a loop", callee.name);
      return std::nullopt;
    }
    if (context_.instructions > max_instructions) {
      context_.diagnostics.error(context_.entry->span, "shader-too-large",
                                 "this GPU code has more than {} instructions; split it", max_instructions);
      return std::nullopt;
    }
    const Specialization made = Cloner(context_, callee, this).run(arguments);
    if (!made.names_caller) context_.made.emplace(key, made);
    return made;
  }

  Value emit_call(const Specialization& callee) {
    made_.height = std::max(made_.height, callee.height + 1);
    made_.inlined += callee.inlined;
    made_.names_caller |= callee.names_caller && !in_user_code();
    std::vector<ValueId>& arguments = context_.operands;
    arguments.clear();
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (path_argument(i) != 0) continue;
      const bool written = (callee.written & parameter_bit(arguments.size())) != 0;
      const bool is_pointer = operand_type(i)->is(TypeKind::pointer);
      ValueId argument = materialize(i);
      if (is_pointer && operand(i).in_block) {
        if (written) return fail_to_assign(operand(i));
        argument = build_.variable(argument);
      }
      if (is_pointer && written) note_write(argument);
      arguments.push_back(argument);
    }
    const TypeRef result = context_.shader.functions[callee.function].result;
    const ValueId id = build_.emit(Op::call, result, arguments, callee.function);
    if (is_text(callee.result)) return {.path = context_.reports->texts().keep(cursor(), callee.result)};
    return callee.result != 0 ? Value{.path = callee.result} : Value{id};
  }

  Value native(Native which, TypeRef type) {
    const bool on_buffer = !operands_.empty() && operand_type(0)->is(TypeKind::buffer);
    const bool in_kernel = context_.site != nullptr && stage() == ShaderStage::compute;
    if (which == Native::site_stretch)
      return {stage() == ShaderStage::fragment ? emit_stretch(build_, materialize(0)) : build_.number(type, 0)};
    if (which == Native::site_load_face) {  // It has the operands of a load, and then those of a sample.
      operands_ = in_kernel ? operands_.first(2) : operands_.subspan(2);
      which = in_kernel ? Native::site_load : Native::site_sample_level;
    }
    if (on_buffer || which == Native::site_store || which == Native::site_update ||
        (in_kernel && which == Native::site_load)) {
      return access(which, type);
    }
    if (const StageMask allowed = stages_for(which); (allowed & stage_bit(stage())) == 0) {
      return fail_in_stage(fmt::format("'{}'", spelling(which)), allowed);
    }
    context_.shader.differentiates |= needs_derivatives(which);
    if (in_kernel && is_on_image(which)) return on_bound_image(which, type);
    if (!is_on_texture(which)) return copy(Op::native, type, static_cast<uint32_t>(which));
    if (context_.site == nullptr && operand_type(0)->is_layered())
      return fail("host-only", "only sites can read a {}", to_string(operand_type(0)));
    if (in_kernel && !note_access(Native::site_sample, false)) return {};
    const std::optional<uint32_t> bound = context_.inputs.texture(context_.shader, operand(0).path, stage());
    if (!bound) return fail_to_bind("too-many-textures", "textures");
    if (which == Native::site_filters_itself || which == Native::site_has_mips) {
      if (context_.site == nullptr) return {build_.number(type, 0)};
      const uint32_t flag = which == Native::site_has_mips ? Binding::mips_flag : 0;
      return {build_.emit(Op::filters_itself, type, {}, context_.shader.variables[*bound].binding + flag)};
    }
    const ValueId image = variable(*bound);
    if (which == Native::site_size) return {build_.convert(emit_texture_size(build_, image), ScalarKind::i32)};
    if (which != Native::site_load) return sample(which, image, *bound);
    return {emit_texture_load(build_, image, materialize(1))};
  }

  std::optional<uint32_t> note_access(Native which, bool own) {
    Result<uint32_t> noted = context_.inputs.of_site()->accesses().add(operand(0).path, which, own, stage());
    if (noted) return *noted;
    report(noted.error().id, std::move(noted.error().message));
    return std::nullopt;
  }

  Value access(Native which, TypeRef type) {
    if (context_.site == nullptr) return fail_host_only("this");
    const bool indexed = operands_.size() > 1 && which != Native::append_push;
    const std::optional<uint32_t> noted = note_access(which, indexed && operand(1).own);
    if (!noted) return {};
    std::vector<ValueId> rest(operands_.size() - 1);
    for (size_t i = 0; i < rest.size(); ++i) rest[i] = materialize(i + 1);
    return {build_.emit(Op::access, type, rest, *noted)};
  }

  /// One of WGSL's texture functions in a `dispatch`, where textures and samplers are paths.
  Value on_bound_image(Native which, TypeRef type) {
    std::vector<ValueId> given(operands_.size());
    std::optional<uint32_t> texture;
    for (size_t i = 0; i < given.size(); ++i) {
      const PathId path = operand(i).path;
      if (path == 0 || !operand_type(i)->is_handle()) {
        given[i] = materialize(i);
        continue;
      }
      const std::optional<uint32_t> bound =
          texture ? context_.inputs.of_site()->raw_sampler(context_.shader, *texture, path)
                  : texture = context_.inputs.texture(context_.shader, path, stage());
      if (!bound) return fail_to_bind("too-many-textures", "textures or samplers");
      given[i] = variable(*bound);
    }
    return {build_.native(which, type, given)};
  }

  Value sample(Native which, ValueId image, uint32_t texture) {
    const PathId filter = path_of(operand(1));
    const PathId wrap = path_of(operand(2));
    if (filter == 0 || wrap == 0) {
      return fail("chosen-on-gpu", "the '{}' of a sample cannot be worked out on the GPU; choose it before the site",
                  filter == 0 ? "filter" : "wrap");
    }
    if (context_.site == nullptr && (paths_[filter].op != Op::constant || paths_[wrap].op != Op::constant))
      return fail("chosen-on-gpu", "outside a site, the filter and the wrap of a sample must be constants");
    const std::optional<uint32_t> bound = context_.inputs.sampler(context_.shader, texture, filter, wrap, stage());
    if (!bound) return fail_to_bind("too-many-samplers", "combinations of texture, filter and wrap");
    const ValueId sampler = variable(*bound);
    const ValueId uv = materialize(3);
    std::optional<ValueId> level;
    if (which == Native::site_sample_level) level = materialize(4);
    if (!level && stage() != ShaderStage::fragment) level = build_.number(f32_type(), 0);
    return {emit_texture_sample(build_, image, sampler, uv, level)};
  }

  Value fail_to_bind(std::string_view id, std::string_view what) const {
    return fail(id, "with '{}' this stage uses more than {} {}; split the work between sites",
                paths_.name(operand(0).path), ShaderInputs::max_bindings_of_a_kind, what);
  }

  Context& context_;
  HostPaths& paths_;
  const Function& source_;
  const Cloner* caller_;
  uint32_t depth_;
  std::vector<Value> values_;  ///< One for each source instruction, then one for each parameter.
  Function target_;
  Builder build_;
  Specialization made_;
  std::span<const ValueId> operands_;  ///< Of the source instruction at hand.
  uint32_t cases_ = 0;
};

}  // namespace

Shader specialize(Module& module, std::span<const Entry> entries, const Site* site, ShaderInputs& inputs,
                  Diagnostics& diagnostics, SiteReports* reports) {
  Context context{module, site, inputs, diagnostics, reports};
  context.shader.functions.reserve(16);
  context.shader.entries.assign(entries.begin(), entries.end());
  context.operands.reserve(16);
  for (Entry& entry : context.shader.entries) {
    context.entry = &entry;
    context.made.clear();
    const PathId arguments = site != nullptr && site->is_parallel_for() ? with_own_item(inputs.paths(), 0, 0) : 0;
    const Specialization made = Cloner(context, module.functions[entry.function], nullptr).run(arguments);
    if (made.inlined > max_inlined_instructions) {
      diagnostics.error(entry.span, "shader-too-large",
                        "with its calls inlined this has more than {} instructions; call in a loop, or split it",
                        max_inlined_instructions);
    }
    entry.function = made.function;
  }
  if (!diagnostics.failed()) resolve_arguments(module, context.shader);
  return std::move(context.shader);
}

}  // namespace limn::passes
