#include "compiler/back/spirv_module.hpp"

#include <algorithm>
#include <cstring>

#include "base/check.hpp"
#include "base/hash.hpp"

namespace limn::back {
namespace {

using namespace ir;

constexpr uint32_t version_1_3 = 0x00010300;
constexpr uint32_t matrix_stride = 16;
constexpr size_t words_per_instruction = 5;

std::vector<uint32_t> literal(std::string_view text) {
  std::vector<uint32_t> words(text.size() / sizeof(uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

size_t count_instructions(const Shader& shader) {
  size_t count = 0;
  for (const Function& function : shader.functions) count += function.code.size() + 2;
  return count;
}

/// Enums are u32 here. SPIR-V forbids declaring one type twice, so they must share its id.
TypeRef erased(TypeRef type) { return type->is(TypeKind::enumeration) ? u32_type() : type; }

bool is_laid_out_as_matrix(TypeRef type) {
  while (type->is(TypeKind::array)) type = type->element;
  return type->is(TypeKind::matrix);
}

spv::BuiltIn built_in(Port port, ShaderStage stage) {
  switch (port) {
    case Port::vertex_index: return spv::BuiltInVertexIndex;
    case Port::instance_index: return spv::BuiltInInstanceIndex;
    case Port::position: return stage == ShaderStage::vertex ? spv::BuiltInPosition : spv::BuiltInFragCoord;
    case Port::front_facing: return spv::BuiltInFrontFacing;
    case Port::depth: return spv::BuiltInFragDepth;
    case Port::point_size: return spv::BuiltInPointSize;
    case Port::location: break;
  }
  LIMN_UNREACHABLE();
}

}  // namespace

std::string_view entry_point_name(ShaderStage stage) {
  static constexpr std::array<std::string_view, 3> names{"vertex_main", "fragment_main", "compute_main"};
  return names[static_cast<size_t>(stage)];
}

size_t SpirvModule::KeyHash::operator()(const Key& key) const {
  return hash_mix(key.what, uint64_t{key.first} << 32U | key.second);
}

SpirvModule::SpirvModule(const Module& module, const Shader& shader)
    : module_(module),
      shader_(shader),
      first_function_(fresh(static_cast<uint32_t>(shader.functions.size()))),
      types_(module.types.size()),
      declared_(256),
      decorations_(128),
      declarations_(1024),
      code_(count_instructions(shader) * words_per_instruction) {}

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
  SpirvId& id = types_[declared->id].id;
  switch (declared->kind) {
    case TypeKind::none: return id = declare(spv::OpTypeVoid);
    case TypeKind::scalar:
      if (declared == bool_type()) return id = declare(spv::OpTypeBool);
      if (declared == f32_type()) return id = declare(spv::OpTypeFloat, {32});
      return id = declare(spv::OpTypeInt, {32, declared == i32_type() ? 1U : 0U});
    case TypeKind::enumeration: return id = type(u32_type());
    case TypeKind::vector: return id = declare(spv::OpTypeVector, {type(declared->element), declared->count});
    case TypeKind::matrix: return id = declare(spv::OpTypeMatrix, {type(declared->element), declared->count});
    case TypeKind::array:
      id = declare(spv::OpTypeArray, {type(declared->element), integer(declared->count)});
      if (declared->laid_out) decorations_.add(spv::OpDecorate, {id, spv::DecorationArrayStride, declared->stride});
      return id;
    case TypeKind::structure: return id = declare_structure(declared);
    case TypeKind::pointer: return id = pointer_type(declared->element, spv::StorageClassFunction);
    case TypeKind::sampler: return id = declare(spv::OpTypeSampler);
    case TypeKind::texture:
      // Not depth, not arrayed, not multisampled, and sampled.
      return id = declare(spv::OpTypeImage, {type(f32_type()), spv::Dim2D, 0, 0, 0, 1, spv::ImageFormatUnknown});
    default: LIMN_UNREACHABLE();
  }
}

SpirvId SpirvModule::declare_structure(TypeRef structure) {
  std::vector<SpirvId> members(structure->count);
  std::ranges::transform(structure->members, members.begin(), [&](const Member& each) { return type(each.type); });
  const SpirvId id = fresh();
  declarations_.add(spv::OpTypeStruct, {id}, members);
  if (!structure->laid_out) return id;
  for (uint32_t i = 0; i < structure->count; ++i) {
    decorations_.add(spv::OpMemberDecorate, {id, i, spv::DecorationOffset, structure->members[i].offset});
    if (!is_laid_out_as_matrix(structure->members[i].type)) continue;
    decorations_.add(spv::OpMemberDecorate, {id, i, spv::DecorationColMajor});
    decorations_.add(spv::OpMemberDecorate, {id, i, spv::DecorationMatrixStride, matrix_stride});
  }
  return id;
}

SpirvId SpirvModule::pointer_type(TypeRef target, spv::StorageClass storage) {
  const SpirvId pointee = type(target);
  return once(Declared::pointer, pointee, storage, [&] { return declare(spv::OpTypePointer, {storage, pointee}); });
}

SpirvId SpirvModule::function_type(const Function& function) {
  const auto id_of = [&](TypeRef each) { return type(each); };
  const SpirvId result = type(function.result);
  for (const auto& [other, id] : function_types_) {
    if (type(other->result) == result && std::ranges::equal(other->parameters, function.parameters, {}, id_of, id_of)) {
      return id;
    }
  }
  std::vector<SpirvId> parameters(function.parameters.size());
  std::ranges::transform(function.parameters, parameters.begin(), id_of);
  const SpirvId id = fresh();
  declarations_.add(spv::OpTypeFunction, {id, result}, parameters);
  function_types_.emplace_back(&function, id);
  return id;
}

SpirvId SpirvModule::sampled_image_type() {
  return once(Declared::sampled_image, 0, 0,
              [&] { return declare(spv::OpTypeSampledImage, {type(simple_type(TypeKind::texture))}); });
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
  SpirvId& id = types_[of->id].zero;
  if (id == 0) id = declare_value(spv::OpConstantNull, type(of));
  return id;
}

SpirvId SpirvModule::filters_itself(uint32_t binding) {
  return once(Declared::filters_itself, binding, 0, [&] {
    const SpirvId id = declare_value(spv::OpSpecConstantFalse, type(bool_type()));
    decorations_.add(spv::OpDecorate, {id, spv::DecorationSpecId, binding});
    return id;
  });
}

SpirvId SpirvModule::declare_variable(TypeRef held, spv::StorageClass storage, SpirvId first_value) {
  const std::array<uint32_t, 2> operands{storage, first_value};
  return declare_value(spv::OpVariable, pointer_type(held, storage),
                       std::span(operands).first(first_value != 0 ? 2 : 1));
}

SpirvId SpirvModule::declare_resource(TypeRef held, spv::StorageClass storage, uint32_t group, uint32_t binding) {
  const SpirvId id = declare_variable(held, storage);
  decorations_.add(spv::OpDecorate, {id, spv::DecorationDescriptorSet, group});
  decorations_.add(spv::OpDecorate, {id, spv::DecorationBinding, binding});
  return id;
}

SpirvId SpirvModule::block() {
  return once(Declared::block, 0, 0, [&] {
    decorations_.add(spv::OpDecorate, {type(shader_.block), spv::DecorationBlock});
    return declare_resource(shader_.block, spv::StorageClassUniform, uniform_group, 0);
  });
}

SpirvId SpirvModule::binding(uint32_t index, TypeRef held) {
  return once(Declared::binding, index, 0,
              [&] { return declare_resource(held, spv::StorageClassUniformConstant, resource_group, index); });
}

SpirvId SpirvModule::global(uint32_t index) {
  return once(Declared::global, index, 0, [&] {
    const Global& variable = module_.globals[index];
    const SpirvId first_value = variable.first_value ? constant(*variable.first_value) : zero(variable.type);
    return declare_variable(variable.type, spv::StorageClassPrivate, first_value);
  });
}

SpirvId SpirvModule::constant_variable(Constant value) {
  const SpirvId id = constant(value);
  return once(Declared::table, id, 0, [&] { return declare_variable(value.type, spv::StorageClassPrivate, id); });
}

SpirvId SpirvModule::port(ShaderStage stage, spv::StorageClass storage, Port port, TypeRef held) {
  for (const PortVariable& each : ports_) {
    if (each.stage == stage && each.storage == storage && each.port == port) return each.id;
  }
  const SpirvId id = declare_variable(held, storage);
  ports_.push_back({stage, storage, port, id});
  if (port < Port::location) {
    decorations_.add(spv::OpDecorate, {id, spv::DecorationBuiltIn, built_in(port, stage)});
    return id;
  }
  const uint32_t index = static_cast<uint32_t>(port) - static_cast<uint32_t>(Port::location);
  decorations_.add(spv::OpDecorate, {id, spv::DecorationLocation, index});
  const bool is_varying = (stage == ShaderStage::vertex) == (storage == spv::StorageClassOutput);
  if (is_varying && !is_float(held->scalar)) decorations_.add(spv::OpDecorate, {id, spv::DecorationFlat});
  return id;
}

void SpirvModule::write_entry_points(Section& head) const {
  for (const Shader::Entry& entry : shader_.entries) {
    std::vector<uint32_t> rest = literal(entry_point_name(entry.stage));
    for (const PortVariable& each : ports_) {
      if (each.stage == entry.stage) rest.push_back(each.id);
    }
    const auto model = entry.stage == ShaderStage::vertex ? spv::ExecutionModelVertex : spv::ExecutionModelFragment;
    head.add(spv::OpEntryPoint, {model, function(entry.function)}, rest);
  }
  for (const Shader::Entry& entry : shader_.entries) {
    if (entry.stage != ShaderStage::fragment) continue;
    head.add(spv::OpExecutionMode, {function(entry.function), spv::ExecutionModeOriginUpperLeft});
    if (std::ranges::count(ports_, Port::depth, &PortVariable::port) != 0) {
      head.add(spv::OpExecutionMode, {function(entry.function), spv::ExecutionModeDepthReplacing});
    }
  }
}

std::vector<uint32_t> SpirvModule::finish() {
  Section head(96);
  for (const spv::Capability capability : capabilities_) head.add(spv::OpCapability, {capability});
  if (std::ranges::count(capabilities_, spv::CapabilityDemoteToHelperInvocation) != 0) {
    head.add(spv::OpExtension, {}, literal("SPV_EXT_demote_to_helper_invocation"));
  }
  head.add(spv::OpExtInstImport, {glsl}, literal("GLSL.std.450"));
  head.add(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  write_entry_points(head);

  std::array<uint32_t, 5> header{spv::MagicNumber, version_1_3, 0, next_id_, 0};
  const std::array<std::span<uint32_t>, 5> parts{header, head.words(), decorations_.words(), declarations_.words(),
                                                 code_.words()};
  size_t size = 0;
  for (const std::span<uint32_t> part : parts) size += part.size();
  std::vector<uint32_t> words;
  words.reserve(size);
  for (const std::span<uint32_t> part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

}  // namespace limn::back
