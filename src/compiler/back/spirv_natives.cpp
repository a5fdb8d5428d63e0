#include "compiler/back/spirv_natives.hpp"

#include "compiler/back/spirv_operations.hpp"
#include "compiler/ir/images.hpp"

namespace limn::back {
namespace {

using namespace ir;
using namespace spv;
using spv::Op;

SpirvId converted(SpirvModule& out, const NativeCall& call, size_t index, ScalarKind to) {
  const TypeRef from = call.type(index);
  if (from->scalar == to) return call.operands[index];
  return out.emit(conversion(from->scalar, to).op, vector_type(to, from->count), {call.operands[index]});
}

/// The first `result->count` components.
SpirvId shortened(SpirvModule& out, SpirvId vector, TypeRef result) {
  return result->count == 1 ? out.emit(OpCompositeExtract, result, {vector, 0})
                            : out.emit(OpVectorShuffle, result, {vector, vector, 0, 1});
}

class ImageCall {
 public:
  ImageCall(SpirvModule& out, const NativeCall& call)
      : out_(out),
        call_(call),
        at_image_(call.type(0)->is(TypeKind::image) ? 0 : 1),
        image_(call.type(at_image_)),
        signature_(signature_of(call.which, image_)) {}

  SpirvId write() {
    if (call_.which < Native::texture_load) return query();
    add(find(Role::sampler)
            ? out_.emit(OpSampledImage, out_.sampled_image_type(image_), call_.operands.subspan(at_image_, 2))
            : call_.operands[0]);
    add(coordinates());
    for (const Role role : {Role::component, Role::reference, Role::texel}) {
      if (const std::optional<uint32_t> given = find(role)) add(call_.operands[*given]);
    }
    if (call_.which == Native::texture_gather && !find(Role::component)) add(out_.integer(0));
    add_options();
    const std::span<const uint32_t> operands = std::span(words_).first(count_);
    if (call_.which == Native::texture_store) {
      out_.code().add(OpImageWrite, {}, operands);
      return 0;
    }
    if (compares(call_.which) || call_.result->count == 4)
      return out_.emit(opcode(), out_.type(call_.result), operands);
    return shortened(out_, out_.emit(opcode(), out_.type(vector_type(ScalarKind::f32, 4)), operands), call_.result);
  }

 private:
  std::optional<uint32_t> find(Role role) const { return signature_.find(role, call_.operands.size()); }
  void add(uint32_t word) { words_[count_++] = word; }

  SpirvId query() {
    out_.require(CapabilityImageQuery);
    const SpirvId image = call_.operands[0];
    if (call_.which == Native::texture_num_levels) return out_.emit(OpImageQueryLevels, call_.result, {image});
    if (call_.which == Native::texture_num_samples) return out_.emit(OpImageQuerySamples, call_.result, {image});
    const bool arrayed = is_arrayed(image_->image.dimension);
    const TypeRef whole = arrayed ? vector_type(ScalarKind::u32, 3) : call_.result;
    const SpirvId size =
        image_->image.multisampled || image_->image.kind == ImageClass::storage
            ? out_.emit(OpImageQuerySize, whole, {image})
            : out_.emit(OpImageQuerySizeLod, whole, {image, find(Role::level) ? call_.operands[1] : out_.integer(0)});
    if (call_.which == Native::texture_num_layers) return out_.emit(OpCompositeExtract, call_.result, {size, 2});
    return arrayed ? shortened(out_, size, call_.result) : size;
  }

  SpirvId coordinates() {
    const uint32_t at = *find(Role::coordinates);
    if (!find(Role::layer)) return call_.operands[at];
    const TypeRef type = call_.type(at);
    return out_.emit(OpCompositeConstruct, vector_type(type->scalar, type->count + 1),
                     {call_.operands[at], converted(out_, call_, at + 1, type->scalar)});
  }

  /// In the order of their bits.
  void add_options() {
    const size_t mask = count_++;
    const auto option = [&](ImageOperandsMask bit, Role role) {
      const std::optional<uint32_t> given = find(role);
      if (!given) return;
      words_[mask] |= bit;
      const bool as_float = role == Role::level && call_.which == Native::texture_sample_level;
      add(as_float ? converted(out_, call_, *given, ScalarKind::f32) : call_.operands[*given]);
    };
    option(ImageOperandsBiasMask, Role::bias);
    option(ImageOperandsLodMask, Role::level);
    if (call_.which == Native::texture_sample_compare_level) {
      words_[mask] |= ImageOperandsLodMask;
      add(out_.zero(f32_type()));
    }
    option(ImageOperandsGradMask, Role::ddx);
    option(ImageOperandsGradMask, Role::ddy);
    option(ImageOperandsConstOffsetMask, Role::offset);
    option(ImageOperandsSampleMask, Role::sample);
    if (words_[mask] == 0) --count_;
  }

  Op opcode() const {
    switch (call_.which) {
      case Native::texture_load: return image_->image.kind == ImageClass::storage ? OpImageRead : OpImageFetch;
      case Native::texture_gather: return OpImageGather;
      case Native::texture_gather_compare: return OpImageDrefGather;
      case Native::texture_sample_compare: return OpImageSampleDrefImplicitLod;
      case Native::texture_sample_compare_level: return OpImageSampleDrefExplicitLod;
      default: return needs_derivatives(call_.which) ? OpImageSampleImplicitLod : OpImageSampleExplicitLod;
    }
  }

  SpirvModule& out_;
  const NativeCall& call_;
  size_t at_image_;
  TypeRef image_;
  ImageSignature signature_;
  std::array<uint32_t, 8> words_{};
  size_t count_ = 0;
};

SpirvId write_atomic(SpirvModule& out, const NativeCall& call) {
  const std::span<const SpirvId> in = call.operands;
  const SpirvId scope = out.integer(call.type(0)->space == AddressSpace::workgroup ? ScopeWorkgroup : ScopeDevice);
  const SpirvId relaxed = out.integer(MemorySemanticsMaskNone);
  const TypeRef number = call.type(0)->element->element;
  const bool is_signed = number == i32_type();
  const auto update = [&](Op op) { return out.emit(op, number, {in[0], scope, relaxed, in[1]}); };
  switch (call.which) {
    case Native::atomic_store: out.code().add(OpAtomicStore, {in[0], scope, relaxed, in[1]}); return 0;
    case Native::atomic_add:
      if (number == f32_type()) out.require(CapabilityAtomicFloat32AddEXT);
      return update(number == f32_type() ? OpAtomicFAddEXT : OpAtomicIAdd);
    case Native::atomic_sub: return update(OpAtomicISub);
    case Native::atomic_max: return update(is_signed ? OpAtomicSMax : OpAtomicUMax);
    case Native::atomic_min: return update(is_signed ? OpAtomicSMin : OpAtomicUMin);
    case Native::atomic_and: return update(OpAtomicAnd);
    case Native::atomic_or: return update(OpAtomicOr);
    case Native::atomic_xor: return update(OpAtomicXor);
    case Native::atomic_exchange: return update(OpAtomicExchange);
    case Native::atomic_compare_exchange: {
      const SpirvId old = out.emit(OpAtomicCompareExchange, number, {in[0], scope, relaxed, relaxed, in[2], in[1]});
      return out.emit(OpCompositeConstruct, call.result, {old, out.emit(OpIEqual, bool_type(), {old, in[1]})});
    }
    default: return out.emit(OpAtomicLoad, number, {in[0], scope, relaxed});
  }
}

SpirvId write_barrier(SpirvModule& out, const NativeCall& call) {
  const uint32_t memory = call.which == Native::storage_barrier   ? MemorySemanticsUniformMemoryMask
                          : call.which == Native::texture_barrier ? MemorySemanticsImageMemoryMask
                                                                  : MemorySemanticsWorkgroupMemoryMask;
  const SpirvId scope = out.integer(ScopeWorkgroup);
  const std::array operands{scope, scope, out.integer(memory | MemorySemanticsAcquireReleaseMask)};
  out.code().add(OpControlBarrier, {}, operands);
  if (call.which != Native::workgroup_uniform_load) return 0;
  const SpirvId value = call.type(0)->element->is(TypeKind::atomic) ? write_atomic(out, call)
                                                                    : out.emit(OpLoad, call.result, {call.operands[0]});
  out.code().add(OpControlBarrier, {}, operands);
  return value;
}

SpirvId write_subgroup(SpirvModule& out, const NativeCall& call) {
  const SpirvId scope = out.integer(ScopeSubgroup);
  const ScalarKind kind = call.result->scalar;
  const auto apply = [&](Capability capability, Op op, std::initializer_list<uint32_t> operands) {
    out.require(capability);
    const SpirvId id = out.fresh();
    out.code().add(op, {out.type(call.result), id, scope}, operands);
    return id;
  };
  const SpirvId value = call.operands.empty() ? 0 : call.operands[0];
  const auto fold = [&](GroupOperation how, Op floats, Op with_sign, Op without) {
    const Op op = is_float(kind) ? floats : kind == ScalarKind::i32 ? with_sign : without;
    return apply(CapabilityGroupNonUniformArithmetic, op, {how, value});
  };
  const auto sum = [&](GroupOperation how) {
    return fold(how, OpGroupNonUniformFAdd, OpGroupNonUniformIAdd, OpGroupNonUniformIAdd);
  };
  const auto product = [&](GroupOperation how) {
    return fold(how, OpGroupNonUniformFMul, OpGroupNonUniformIMul, OpGroupNonUniformIMul);
  };
  const auto bits = [&](Op op) { return fold(GroupOperationReduce, op, op, op); };
  const auto from = [&](Capability capability, Op op) {
    const ir::Instruction& lane = call.source(1);
    const SpirvId id = lane.op == ir::Op::constant ? out.integer(call.module.constants[lane.immediate].integer())
                                                   : converted(out, call, 1, ScalarKind::u32);
    return apply(capability, op, {value, id});
  };
  switch (call.which) {
    case Native::subgroup_add: return sum(GroupOperationReduce);
    case Native::subgroup_exclusive_add: return sum(GroupOperationExclusiveScan);
    case Native::subgroup_inclusive_add: return sum(GroupOperationInclusiveScan);
    case Native::subgroup_mul: return product(GroupOperationReduce);
    case Native::subgroup_exclusive_mul: return product(GroupOperationExclusiveScan);
    case Native::subgroup_inclusive_mul: return product(GroupOperationInclusiveScan);
    case Native::subgroup_min:
      return fold(GroupOperationReduce, OpGroupNonUniformFMin, OpGroupNonUniformSMin, OpGroupNonUniformUMin);
    case Native::subgroup_max:
      return fold(GroupOperationReduce, OpGroupNonUniformFMax, OpGroupNonUniformSMax, OpGroupNonUniformUMax);
    case Native::subgroup_and: return bits(OpGroupNonUniformBitwiseAnd);
    case Native::subgroup_or: return bits(OpGroupNonUniformBitwiseOr);
    case Native::subgroup_xor: return bits(OpGroupNonUniformBitwiseXor);
    case Native::subgroup_all: return apply(CapabilityGroupNonUniformVote, OpGroupNonUniformAll, {value});
    case Native::subgroup_any: return apply(CapabilityGroupNonUniformVote, OpGroupNonUniformAny, {value});
    case Native::subgroup_elect: return apply(CapabilityGroupNonUniform, OpGroupNonUniformElect, {});
    case Native::subgroup_ballot: return apply(CapabilityGroupNonUniformBallot, OpGroupNonUniformBallot, {value});
    case Native::subgroup_broadcast_first:
      return apply(CapabilityGroupNonUniformBallot, OpGroupNonUniformBroadcastFirst, {value});
    case Native::subgroup_broadcast: return from(CapabilityGroupNonUniformBallot, OpGroupNonUniformBroadcast);
    case Native::subgroup_shuffle: return from(CapabilityGroupNonUniformShuffle, OpGroupNonUniformShuffle);
    case Native::subgroup_shuffle_xor: return from(CapabilityGroupNonUniformShuffle, OpGroupNonUniformShuffleXor);
    case Native::subgroup_shuffle_up: return from(CapabilityGroupNonUniformShuffleRelative, OpGroupNonUniformShuffleUp);
    case Native::subgroup_shuffle_down:
      return from(CapabilityGroupNonUniformShuffleRelative, OpGroupNonUniformShuffleDown);
    case Native::quad_broadcast: return from(CapabilityGroupNonUniformQuad, OpGroupNonUniformQuadBroadcast);
    default: {
      const auto direction = static_cast<uint32_t>(call.which) - static_cast<uint32_t>(Native::quad_swap_x);
      return apply(CapabilityGroupNonUniformQuad, OpGroupNonUniformQuadSwap, {value, out.integer(direction)});
    }
  }
}

/// An unsized array is a whole buffer, or the last member of one.
SpirvId write_array_length(SpirvModule& out, const NativeCall& call) {
  const ir::Instruction& array = call.source(0);
  const bool whole = array.op == ir::Op::global;
  const ir::Instruction& buffer = whole ? array : call.function.code[call.function.operands_of(array)[0]];
  return out.emit(OpArrayLength, call.result, {out.variable(buffer.immediate), whole ? 0 : array.immediate});
}

}  // namespace

SpirvId write_native(SpirvModule& out, const NativeCall& call) {
  if (is_on_image(call.which)) return ImageCall(out, call).write();
  if (is_atomic(call.which)) return write_atomic(out, call);
  if (is_barrier(call.which)) return write_barrier(out, call);
  if (is_subgroup(call.which)) return write_subgroup(out, call);
  if (call.which == Native::array_length) return write_array_length(out, call);
  out.code().add(call.which == Native::emit_vertex ? OpEmitVertex : OpEndPrimitive, {});
  return 0;
}

}  // namespace limn::back
