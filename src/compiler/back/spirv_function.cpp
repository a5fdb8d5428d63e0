#include "compiler/back/spirv_function.hpp"

#include <algorithm>

#include "base/check.hpp"
#include "compiler/back/spirv_natives.hpp"
#include "compiler/back/spirv_operations.hpp"

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

class FunctionWriter {
 public:
  FunctionWriter(SpirvModule& out, SpirvEntries* entries, const Module& module, const Shader& shader)
      : out_(out), entries_(entries), code_(out.code()), module_(module), shader_(shader) {
    constructs_.reserve(16);
  }

  void write(FunctionId id) {
    function_ = &shader_.functions[id];
    const auto entry = std::ranges::find(shader_.entries, id, &Entry::function);
    stage_ = entry != shader_.entries.end() ? std::optional(entry->stage) : std::nullopt;
    const std::vector<Instruction>& code = function_->code;
    if (values_.size() < code.size()) values_.resize(code.size());
    if (scratch_.size() < function_->operands.size()) scratch_.resize(function_->operands.size());

    open_function(id);
    for (ValueId value = 0; value < code.size(); ++value) {
      const Instruction& instruction = code[value];
      sources_ = function_->operands_of(instruction);
      for (size_t i = 0; i < sources_.size(); ++i) scratch_[i] = values_[sources_[i]];
      operands_ = {scratch_.data(), sources_.size()};
      values_[value] = write(instruction, value);
    }
    if (in_block_) code_.add(function_->result == none_type() ? spv::OpReturn : spv::OpUnreachable, {});
    code_.add(spv::OpFunctionEnd, {});
  }

 private:
  /// An `if`, a loop or a `switch` that is still open.
  struct Construct {
    Op opener;
    SpirvId merge;
    SpirvId next = 0;      ///< A loop's continue target, or the label of a switch's next case.
    SpirvId header = 0;    ///< Of a loop.
    size_t otherwise = 0;  ///< The word that says where an `if` goes when it is false.
  };

  TypeRef operand_type(size_t index) const { return function_->code[sources_[index]].type; }

  /// SPIR-V wants every variable at the top. Each gets its first value where it was declared, so again in each round.
  void open_function(FunctionId id) {
    code_.add(spv::OpFunction, {out_.type(function_->result), out_.function(id), spv::FunctionControlMaskNone,
                                out_.function_type(*function_)});
    first_parameter_ = out_.fresh(static_cast<uint32_t>(function_->parameters.size()));
    SpirvId parameter = first_parameter_;
    for (const TypeRef type : function_->parameters)
      code_.add(spv::OpFunctionParameter, {out_.type(type), parameter++});
    label(out_.fresh());
    for (ValueId value = 0; value < function_->code.size(); ++value) {
      const Instruction& instruction = function_->code[value];
      if (instruction.op != Op::variable) continue;
      values_[value] = out_.emit(spv::OpVariable, instruction.type, {spv::StorageClassFunction});
    }
  }

  /// Applies it to the operands at hand.
  SpirvId apply(Operation operation, TypeRef type) {
    if (operation.op == spv::OpCopyObject) return operands_[0];
    if (operation.op != spv::OpExtInst) return out_.emit(operation.op, out_.type(type), operands_);
    const SpirvId id = out_.fresh();
    code_.add(spv::OpExtInst, {out_.type(type), id, SpirvModule::glsl, operation.extended}, operands_);
    return id;
  }

  SpirvId write(const Instruction& instruction, ValueId value) {
    const TypeRef type = instruction.type;
    const uint32_t immediate = instruction.immediate;
    switch (instruction.op) {
      case Op::parameter: return first_parameter_ + immediate;
      case Op::constant: return out_.constant(module_.constants[immediate]);
      case Op::constant_pointer: return out_.constant_variable(module_.constants[immediate]);
      case Op::zero: return out_.zero(type);
      case Op::variable:
        code_.add(spv::OpStore, {values_[value], operands_.empty() ? out_.zero(type->element) : operands_[0]});
        return values_[value];
      case Op::global: return global(instruction);
      case Op::load: return load(type);
      case Op::part_pointer: return out_.emit(spv::OpAccessChain, type, {operands_[0], out_.integer(immediate)});
      case Op::element_pointer: return apply(spv::OpAccessChain, type);
      case Op::part: return out_.emit(spv::OpCompositeExtract, type, {operands_[0], immediate});
      case Op::element: return apply(spv::OpVectorExtractDynamic, type);
      case Op::swizzle: return swizzle(type, immediate);
      case Op::construct:
        return apply(operands_.size() == 1 && operand_type(0) == type ? spv::OpCopyObject : spv::OpCompositeConstruct,
                     type);
      case Op::scalar: return apply(operation_for(static_cast<ScalarOp>(immediate), operand_type(0)->scalar), type);
      case Op::convert: return apply(conversion(operand_type(0)->scalar, type->scalar), type);
      case Op::bitcast:
        return apply(operand_type(0)->scalar == type->scalar ? spv::OpCopyObject : spv::OpBitcast, type);
      case Op::select: return out_.emit(spv::OpSelect, type, {operands_[2], operands_[1], operands_[0]});
      case Op::call: {
        const SpirvId id = out_.fresh();
        code_.add(spv::OpFunctionCall, {out_.type(type), id, out_.function(immediate)}, operands_);
        return id;
      }
      case Op::input: return out_.emit(spv::OpLoad, type, {port(spv::StorageClassInput, immediate)});
      case Op::filters_itself: return out_.filters_itself(immediate);
      case Op::native: return native(static_cast<Native>(immediate), type);
      default: statement(instruction, value); return 0;
    }
  }

  SpirvId port(spv::StorageClass storage, uint32_t which) {
    LIMN_CHECK(stage_.has_value());
    return entries_->pointer(*stage_, storage, static_cast<Port>(which), operands_.empty() ? 0 : operands_.back());
  }

  SpirvId global(const Instruction& instruction) {
    const TypeRef type = instruction.type;
    const SpirvId variable = out_.variable(instruction.immediate);
    if (type->is_handle()) return out_.emit(spv::OpLoad, type, {variable});
    if (!is_laid_out(type->space) || type->element->is(TypeKind::structure)) return variable;
    return out_.emit(spv::OpAccessChain, type, {variable, out_.integer(0)});
  }

  /// Such a struct is copied one member at a time: lavapipe 22 refuses a logical copy of it.
  bool points_to_block() const {
    const Instruction& pointer = function_->code[sources_[0]];
    return pointer.op == Op::global && is_laid_out(pointer.type->space) &&
           pointer.type->element->is(TypeKind::structure);
  }

  SpirvId block_member(uint32_t index) {
    const TypeRef block = operand_type(0);
    const SpirvId type =
        out_.pointer_type(out_.type_in(block->space, block->element->part(index)), storage_class(block->space));
    return out_.emit(spv::OpAccessChain, type, std::array{operands_[0], out_.integer(index)});
  }

  SpirvId load(SpirvId pointer, TypeRef type) {
    const SpirvId stored = out_.type_in(operand_type(0)->space, type);
    const SpirvId value = out_.emit(spv::OpLoad, stored, {&pointer, 1});
    return stored == out_.type(type) ? value : out_.emit(spv::OpCopyLogical, type, {value});
  }

  SpirvId load(TypeRef type) {
    if (!points_to_block()) return load(operands_[0], type);
    std::vector<SpirvId> members(type->count);
    for (uint32_t i = 0; i < type->count; ++i) members[i] = load(block_member(i), type->part(i));
    return out_.emit(spv::OpCompositeConstruct, out_.type(type), members);
  }

  void store(SpirvId pointer, SpirvId value, TypeRef type) {
    const SpirvId stored = out_.type_in(operand_type(0)->space, type);
    code_.add(spv::OpStore,
              {pointer, stored == out_.type(type) ? value : out_.emit(spv::OpCopyLogical, stored, {&value, 1})});
  }

  void store() {
    const TypeRef type = operand_type(1);
    if (!points_to_block()) return store(operands_[0], operands_[1], type);
    for (uint32_t i = 0; i < type->count; ++i) {
      const SpirvId member = out_.emit(spv::OpCompositeExtract, type->part(i), {operands_[1], i});
      store(block_member(i), member, type->part(i));
    }
  }

  SpirvId swizzle(TypeRef type, uint32_t components) {
    if (type->count == 1) return out_.emit(spv::OpCompositeExtract, type, {operands_[0], components & 3U});
    std::array<uint32_t, 6> operands{operands_[0], operands_[0]};
    for (uint32_t i = 0; i < type->count; ++i) operands[2 + i] = components >> (2 * i) & 3U;
    return out_.emit(spv::OpVectorShuffle, out_.type(type), std::span(operands).first(2 + type->count));
  }

  SpirvId native(Native which, TypeRef type) {
    if (which > Native::fwidth_fine) return write_native(out_, {module_, *function_, which, type, sources_, operands_});
    if (which >= Native::dpdx_coarse) out_.require(spv::CapabilityDerivativeControl);
    return apply(operation_for(which, operand_type(0)), type);
  }

  // Control flow

  void label(SpirvId id) {
    code_.add(spv::OpLabel, {id});
    in_block_ = true;
  }

  /// Ends the block at hand, unless a jump has ended it.
  void branch(SpirvId target) {
    if (std::exchange(in_block_, false)) code_.add(spv::OpBranch, {target});
  }

  template <class Predicate>
  const Construct& innermost(Predicate wanted) const {
    return *std::find_if(constructs_.rbegin(), constructs_.rend(),
                         [&](const Construct& each) { return wanted(each.opener); });
  }

  void statement(const Instruction& instruction, ValueId value) {
    switch (instruction.op) {
      case Op::store: return store();
      case Op::output:
        return code_.add(spv::OpStore, {port(spv::StorageClassOutput, instruction.immediate), operands_[0]});
      case Op::discard:
        out_.require(spv::CapabilityDemoteToHelperInvocation);
        return code_.add(spv::OpDemoteToHelperInvocation, {});
      case Op::if_block: return open_if();
      case Op::else_block: return open_else();
      case Op::loop_block: return open_loop();
      case Op::switch_block: return open_switch(value);
      case Op::continuing: branch(constructs_.back().next); return label(constructs_.back().next);
      case Op::case_block: branch(constructs_.back().merge); return label(constructs_.back().next++);
      case Op::end: return close();
      case Op::break_out: return branch(innermost([](Op opener) { return opener != Op::if_block; }).merge);
      case Op::continue_loop: return branch(innermost([](Op opener) { return opener == Op::loop_block; }).next);
      case Op::return_from:
        in_block_ = false;
        return code_.add(operands_.empty() ? spv::OpReturn : spv::OpReturnValue, {}, operands_);
      default: LIMN_UNREACHABLE();
    }
  }

  void open_if() {
    const SpirvId then = out_.fresh();
    const SpirvId merge = out_.fresh();
    code_.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    code_.add(spv::OpBranchConditional, {operands_[0], then, merge});
    constructs_.push_back({.opener = Op::if_block, .merge = merge, .otherwise = code_.words().size() - 1});
    label(then);
  }

  void open_else() {
    const SpirvId otherwise = out_.fresh();
    code_.words()[constructs_.back().otherwise] = otherwise;
    branch(constructs_.back().merge);
    label(otherwise);
  }

  void open_loop() {
    const Construct loop{.opener = Op::loop_block, .merge = out_.fresh(), .next = out_.fresh(), .header = out_.fresh()};
    const SpirvId body = out_.fresh();
    constructs_.push_back(loop);
    branch(loop.header);
    label(loop.header);
    code_.add(spv::OpLoopMerge, {loop.merge, loop.next, spv::LoopControlMaskNone});
    branch(body);
    label(body);
  }

  void open_switch(ValueId selection) {
    const std::vector<ValueId> cases = function_->cases_of(selection);
    const SpirvId merge = out_.fresh();
    const SpirvId first = out_.fresh(static_cast<uint32_t>(cases.size()));
    SpirvId otherwise = merge;
    std::vector<uint32_t> targets;
    for (uint32_t i = 0; i < cases.size(); ++i) {
      const Instruction& clause = function_->code[cases[i]];
      if (clause.immediate != 0) otherwise = first + i;
      for (const ValueId selector : function_->operands_of(clause)) {
        targets.push_back(static_cast<uint32_t>(module_.constants[function_->code[selector].immediate].integer()));
        targets.push_back(first + i);
      }
    }
    code_.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    code_.add(spv::OpSwitch, {operands_[0], otherwise}, targets);
    in_block_ = false;
    constructs_.push_back({.opener = Op::switch_block, .merge = merge, .next = first});
  }

  void close() {
    const Construct closed = constructs_.back();
    constructs_.pop_back();
    if (!operands_.empty()) {
      code_.add(spv::OpBranchConditional, {operands_[0], closed.merge, closed.header});
    } else {
      branch(closed.opener == Op::loop_block ? closed.header : closed.merge);
    }
    label(closed.merge);
  }

  SpirvModule& out_;
  SpirvEntries* entries_;
  Section& code_;
  const Module& module_;
  const Shader& shader_;

  const Function* function_ = nullptr;
  std::optional<ShaderStage> stage_;  ///< If the function is an entry point.
  SpirvId first_parameter_ = 0;
  std::vector<SpirvId> values_;
  std::vector<Construct> constructs_;
  bool in_block_ = false;

  // The operands of the instruction at hand.
  std::span<const ValueId> sources_;
  std::span<const SpirvId> operands_;
  std::vector<SpirvId> scratch_;
};

}  // namespace

void write_functions(SpirvModule& out, SpirvEntries* entries, const Module& module, const Shader& shader,
                     std::span<const FunctionId> functions) {
  FunctionWriter writer(out, entries, module, shader);
  for (const FunctionId id : functions) writer.write(id);
}

}  // namespace limn::back
