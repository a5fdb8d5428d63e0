#include "compiler/back/spirv_module.hpp"

#include <algorithm>
#include <cstring>

#include "base/check.hpp"
#include "base/hash.hpp"
#include "compiler/ir/images.hpp"

namespace limn::back {
namespace {

using namespace ir;

constexpr uint32_t version_1_4 = 0x00010400;
constexpr size_t words_per_instruction = 5;

size_t count_instructions(const Shader& shader) {
  size_t count = 0;
  for (const Function& function : shader.functions) count += function.code.size() + 2;
  return count;
}

/// Enums are u32 here. SPIR-V forbids declaring one type twice, so they must share its id.
TypeRef erased(TypeRef type) { return type->is(TypeKind::enumeration) ? u32_type() : type; }

/// `value` is exact as an f16.
Word half_bits(double value) {
  const auto rebased = std::bit_cast<Word>(static_cast<float>(value) * 0x1p-112F);
  return (rebased >> 16U & 0x8000U) | (rebased >> 13U & 0x7FFFU);
}

spv::ImageFormat image_format(uint8_t index) {
  using namespace spv;
  // In the order of `texel_formats`. SPIR-V has no bgra8unorm.
  // clang-format off
  static constexpr auto formats = std::to_array({
      ImageFormatRgba8,    ImageFormatRgba8Snorm,  ImageFormatRgba8ui,  ImageFormatRgba8i,  ImageFormatUnknown,
      ImageFormatRg8,      ImageFormatRg8Snorm,    ImageFormatRg8ui,    ImageFormatRg8i,
      ImageFormatR8,       ImageFormatR8Snorm,     ImageFormatR8ui,     ImageFormatR8i,
      ImageFormatRgba16,   ImageFormatRgba16Snorm, ImageFormatRgba16ui, ImageFormatRgba16i, ImageFormatRgba16f,
      ImageFormatRg16,     ImageFormatRg16Snorm,   ImageFormatRg16ui,   ImageFormatRg16i,   ImageFormatRg16f,
      ImageFormatR16,      ImageFormatR16Snorm,    ImageFormatR16ui,    ImageFormatR16i,    ImageFormatR16f,
      ImageFormatRgba32ui, ImageFormatRgba32i,     ImageFormatRgba32f,
      ImageFormatRg32ui,   ImageFormatRg32i,       ImageFormatRg32f,
      ImageFormatR32ui,    ImageFormatR32i,        ImageFormatR32f,
      ImageFormatRgb10A2,  ImageFormatRgb10a2ui,   ImageFormatR11fG11fB10f,
      ImageFormatUnknown,
  });
  // clang-format on
  return formats.at(index);
}

/// Whether invocations wait for each other's writes to storage.
bool shares_storage(const Shader& shader) {
  return std::ranges::any_of(shader.functions, [](const Function& function) {
    return std::ranges::any_of(function.code, [](const ir::Instruction& each) {
      return each.op == Op::native &&
             is_between(static_cast<Native>(each.immediate), Native::storage_barrier, Native::texture_barrier);
    });
  });
}

}  // namespace

spv::StorageClass storage_class(AddressSpace space) {
  using namespace spv;
  static constexpr std::array classes{StorageClassFunction,       StorageClassPrivate,       StorageClassWorkgroup,
                                      StorageClassUniform,        StorageClassStorageBuffer, StorageClassPushConstant,
                                      StorageClassUniformConstant};
  return classes[static_cast<size_t>(space)];
}

std::vector<uint32_t> spirv_string(std::string_view text) {
  std::vector<uint32_t> words(text.size() / sizeof(uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

size_t SpirvModule::KeyHash::operator()(const Key& key) const {
  return SpreadBits()(hash_mix(key.what, key.first) + key.second);
}

SpirvModule::SpirvModule(const Shader& shader)
    : shader_(&shader),
      first_function_(fresh(static_cast<uint32_t>(shader.functions.size()))),
      variables_(shader.variables.size()),
      declared_(256),
      decorations_(128),
      declarations_(1024),
      code_(count_instructions(shader) * words_per_instruction) {}

SpirvModule SpirvModule::fork(const Shader& twin) const {
  SpirvModule copy = *this;
  copy.shader_ = &twin;
  copy.variables_.resize(twin.variables.size());
  return copy;
}

template <class Declare>
SpirvId SpirvModule::once(Key key, Declare declare) {
  if (const auto found = declared_.find(key); found != declared_.end()) return found->second;
  const SpirvId id = declare();
  declared_.emplace(key, id);
  return id;
}

template <class Declare>
SpirvId SpirvModule::once(Declared what, uint32_t first, uint32_t second, Declare declare) {
  return once({static_cast<uint64_t>(what), first, second}, declare);
}

void SpirvModule::require(spv::Capability capability) {
  if (std::ranges::count(capabilities_, capability) == 0) capabilities_.push_back(capability);
}

SpirvId SpirvModule::declare(spv::Op op, std::initializer_list<uint32_t> operands) {
  const SpirvId id = fresh();
  declarations_.add(op, {id}, operands);
  return id;
}

SpirvId SpirvModule::declare_value(spv::Op op, SpirvId type, std::span<const uint32_t> operands) {
  const SpirvId id = fresh();
  declarations_.add(op, {type, id}, operands);
  return id;
}

SpirvId SpirvModule::declare_type(TypeRef declared) {
  SpirvId& id = ids_of(declared).id;
  switch (declared->kind) {
    case TypeKind::none: return id = declare(spv::OpTypeVoid);
    case TypeKind::scalar: return id = declare_scalar(declared->scalar);
    case TypeKind::enumeration: return id = type(u32_type());
    case TypeKind::atomic: return id = type(declared->element);
    case TypeKind::vector: return id = declare(spv::OpTypeVector, {type(declared->element), declared->count});
    case TypeKind::matrix: return id = declare(spv::OpTypeMatrix, {type(declared->element), declared->count});
    case TypeKind::array: return id = array_type(type(declared->element), declared->count);
    case TypeKind::structure: return id = declare_structure(declared->members, false);
    case TypeKind::pointer:
      return id = pointer_type(type_in(declared->space, declared->element), storage_class(declared->space));
    case TypeKind::sampler: return id = declared->compares ? type(sampler_type(false)) : declare(spv::OpTypeSampler);
    case TypeKind::image: return id = declare_image(declared);
    default: LIMN_UNREACHABLE();
  }
}

SpirvId SpirvModule::declare_scalar(ScalarKind kind) {
  switch (kind) {
    case ScalarKind::boolean: return declare(spv::OpTypeBool);
    case ScalarKind::f32: return declare(spv::OpTypeFloat, {32});
    case ScalarKind::f16: require(spv::CapabilityFloat16); return declare(spv::OpTypeFloat, {16});
    case ScalarKind::f64: require(spv::CapabilityFloat64); return declare(spv::OpTypeFloat, {64});
    default: return declare(spv::OpTypeInt, {32, kind == ScalarKind::i32 ? 1U : 0U});
  }
}

SpirvId SpirvModule::declare_image(TypeRef image) {
  static constexpr std::array dimensions{spv::Dim1D, spv::Dim2D, spv::Dim2D, spv::DimCube, spv::DimCube, spv::Dim3D};
  Image shape = image->image;
  if (shape.kind == ImageClass::external) shape.kind = ImageClass::sampled;
  const bool storage = shape.kind == ImageClass::storage;
  const spv::ImageFormat format = storage ? image_format(shape.format) : spv::ImageFormatUnknown;
  if (shape.dimension == TextureDimension::d1) require(storage ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
  if (shape.dimension == TextureDimension::cube_array) require(spv::CapabilitySampledCubeArray);
  if (storage) require(spv::CapabilityStorageImageExtendedFormats);
  if (storage && format == spv::ImageFormatUnknown) {
    if (image->access != BindingAccess::read) require(spv::CapabilityStorageImageWriteWithoutFormat);
    if (image->access != BindingAccess::write) require(spv::CapabilityStorageImageReadWithoutFormat);
  }
  const SpirvId texel = type(scalar_type(image->scalar));
  return once(Declared::image, texel, std::bit_cast<uint32_t>(shape), [&] {
    return declare(spv::OpTypeImage,
                   {texel, dimensions[static_cast<size_t>(shape.dimension)], shape.kind == ImageClass::depth,
                    is_arrayed(shape.dimension), shape.multisampled, storage ? 2U : 1U, format});
  });
}

SpirvId SpirvModule::laid_out_type(TypeRef held) {
  if (!held->is_composite()) return type(held);
  SpirvId& id = ids_of(held).laid_out;
  if (id != 0) return id;
  if (held->is(TypeKind::structure)) return id = declare_structure(held->members, true);
  const SpirvId element = type_in(AddressSpace::storage, held->element);
  id = held->unsized ? declare(spv::OpTypeRuntimeArray, {element}) : array_type(element, held->count);
  decorate(id, spv::DecorationArrayStride, {held->stride});
  return id;
}

SpirvId SpirvModule::declare_structure(std::span<const Member> members, bool laid_out) {
  const AddressSpace space = laid_out ? AddressSpace::storage : AddressSpace::function;
  std::vector<SpirvId> types(members.size());
  std::ranges::transform(members, types.begin(), [&](const Member& each) { return type_in(space, each.type); });
  const SpirvId id = fresh();
  declarations_.add(spv::OpTypeStruct, {id}, types);
  for (uint32_t i = 0; laid_out && i < members.size(); ++i) {
    decorations_.add(spv::OpMemberDecorate, {id, i, spv::DecorationOffset, members[i].offset});
    TypeRef inner = members[i].type;
    while (inner->is(TypeKind::array)) inner = inner->element;
    if (!inner->is(TypeKind::matrix)) continue;
    decorations_.add(spv::OpMemberDecorate, {id, i, spv::DecorationColMajor});
    decorations_.add(spv::OpMemberDecorate, {id, i, spv::DecorationMatrixStride, inner->stride});
  }
  return id;
}

SpirvId SpirvModule::block_type(TypeRef held) {
  return once(Declared::block, held->id, 0, [&] {
    const Member whole{.type = held};
    const SpirvId id = declare_structure(held->is(TypeKind::structure) ? held->members : std::span(&whole, 1), true);
    decorate(id, spv::DecorationBlock);
    return id;
  });
}

SpirvId SpirvModule::pointer_type(SpirvId target, spv::StorageClass storage) {
  return once(Declared::pointer, target, storage, [&] { return declare(spv::OpTypePointer, {storage, target}); });
}

SpirvId SpirvModule::function_type(const Function& function) {
  // A signature is numbered one type at a time: each number stands for all the types so far.
  const SpirvId result = type(function.result);
  SpirvId signature = result;
  for (const TypeRef each : function.parameters) {
    signature = once(Declared::signature, signature, type(each), [&] { return fresh(); });
  }
  return once(Declared::function, signature, 0, [&] {
    std::vector<SpirvId> parameters(function.parameters.size());
    std::ranges::transform(function.parameters, parameters.begin(), [&](TypeRef each) { return type(each); });
    const SpirvId id = fresh();
    declarations_.add(spv::OpTypeFunction, {id, result}, parameters);
    return id;
  });
}

SpirvId SpirvModule::sampled_image_type(TypeRef image) {
  const SpirvId id = type(image);
  return once(Declared::sampled_image, id, 0, [&] { return declare(spv::OpTypeSampledImage, {id}); });
}

SpirvId SpirvModule::word_constant(TypeRef scalar, Word bits) {
  return once(Declared::word, scalar->id, bits, [&] {
    if (scalar == bool_type())
      return declare_value(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type(scalar));
    return declare_value(spv::OpConstant, type(scalar), {&bits, 1});
  });
}

SpirvId SpirvModule::constant(Constant value) {
  const TypeRef whole = value.type;
  if (whole == scalar_type(ScalarKind::f16)) return word_constant(whole, half_bits(value.scalars->real));
  if (whole == scalar_type(ScalarKind::f64)) {
    const auto words = std::bit_cast<std::array<uint32_t, 2>>(value.scalars->real);
    return once(Declared::wide, words[0], words[1], [&] { return declare_value(spv::OpConstant, type(whole), words); });
  }
  if (!whole->is_composite()) return word_constant(erased(whole), to_word(whole->scalar, *value.scalars));
  const auto compose = [&](std::span<SpirvId> parts) {
    for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = constant(value.part(i));
    return declare_value(spv::OpConstantComposite, type(whole), parts);
  };
  if (whole->kind <= TypeKind::matrix) {
    std::array<SpirvId, 4> parts{};
    return compose(std::span(parts).first(whole->count));
  }
  return once({reinterpret_cast<uintptr_t>(value.scalars), whole->id, 0}, [&] {
    std::vector<SpirvId> parts(whole->count);
    return compose(parts);
  });
}

SpirvId SpirvModule::zero(TypeRef of) {
  SpirvId& id = ids_of(of).zero;
  if (id == 0) id = declare_value(spv::OpConstantNull, type(of));
  return id;
}

SpirvId SpirvModule::filters_itself(uint32_t binding) {
  return once(Declared::filters_itself, binding, 0, [&] {
    const SpirvId id = declare_value(spv::OpSpecConstantFalse, type(bool_type()));
    decorate(id, spv::DecorationSpecId, {binding});
    return id;
  });
}

SpirvId SpirvModule::declare_variable(SpirvId held, spv::StorageClass storage, SpirvId first_value) {
  const std::array<uint32_t, 2> operands{storage, first_value};
  return declare_value(spv::OpVariable, pointer_type(held, storage),
                       std::span(operands).first(first_value != 0 ? 2 : 1));
}

SpirvId SpirvModule::variable(uint32_t index) {
  if (variables_[index] != 0) return variables_[index];
  const GpuVariable& declared = shader_->variables[index];
  const spv::StorageClass storage = storage_class(declared.space);
  if (declared.space < AddressSpace::uniform) {
    const SpirvId first_value = declared.first_value ? constant(*declared.first_value) : zero(declared.type);
    return variables_[index] = declare_variable(type(declared.type), storage, first_value);
  }
  const SpirvId id =
      declare_variable(is_laid_out(declared.space) ? block_type(declared.type) : type(declared.type), storage);
  describe_resource(id, declared);
  return variables_[index] = id;
}

void SpirvModule::describe_resource(SpirvId id, const GpuVariable& variable) {
  if (variable.type->holds(ScalarKind::f16)) {
    require(variable.space == AddressSpace::uniform   ? spv::CapabilityUniformAndStorageBuffer16BitAccess
            : variable.space == AddressSpace::storage ? spv::CapabilityStorageBuffer16BitAccess
                                                      : spv::CapabilityStoragePushConstant16);
  }
  if (!variable.is_bound()) return;
  decorate(id, spv::DecorationDescriptorSet, {variable.group});
  decorate(id, spv::DecorationBinding, {variable.binding});
  if (!variable.is_storage()) return;
  if (variable.access == BindingAccess::read) decorate(id, spv::DecorationNonWritable);
  if (variable.access == BindingAccess::write) decorate(id, spv::DecorationNonReadable);
  if (variable.access == BindingAccess::read_write && shares_storage(*shader_)) decorate(id, spv::DecorationCoherent);
}

SpirvId SpirvModule::constant_variable(Constant value) {
  const SpirvId id = constant(value);
  return once(Declared::table, id, 0,
              [&] { return tables_.emplace_back(declare_variable(type(value.type), spv::StorageClassPrivate, id)); });
}

std::vector<SpirvId> SpirvModule::variables_of(ShaderStage stage) const {
  std::vector<SpirvId> used = tables_;
  for (size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i] != 0 && (shader_->variables[i].stages & stage_bit(stage)) != 0) used.push_back(variables_[i]);
  }
  return used;
}

std::vector<uint32_t> SpirvModule::finish(Section& entry_points) {
  Section head(96);
  for (const spv::Capability capability : capabilities_) head.add(spv::OpCapability, {capability});
  if (std::ranges::count(capabilities_, spv::CapabilityDemoteToHelperInvocation) != 0) {
    head.add(spv::OpExtension, {}, spirv_string("SPV_EXT_demote_to_helper_invocation"));
  }
  if (std::ranges::count(capabilities_, spv::CapabilityAtomicFloat32AddEXT) != 0) {
    head.add(spv::OpExtension, {}, spirv_string("SPV_EXT_shader_atomic_float_add"));
  }
  head.add(spv::OpExtInstImport, {glsl}, spirv_string("GLSL.std.450"));
  head.add(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});

  std::array<uint32_t, 5> header{spv::MagicNumber, version_1_4, 0, next_id_, 0};
  const std::array<std::span<uint32_t>, 6> parts{
      header, head.words(), entry_points.words(), decorations_.words(), declarations_.words(), code_.words()};
  size_t size = 0;
  for (const std::span<uint32_t> part : parts) size += part.size();
  std::vector<uint32_t> words;
  words.reserve(size);
  for (const std::span<uint32_t> part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

}  // namespace limn::back
