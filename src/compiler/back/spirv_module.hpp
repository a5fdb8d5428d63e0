#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <initializer_list>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::back {

using SpirvId = uint32_t;

/// A run of instructions.
class Section {
 public:
  explicit Section(size_t expected_words) : words_(expected_words) {}

  void add(spv::Op op, std::initializer_list<uint32_t> first, std::span<const uint32_t> rest = {}) {
    const size_t count = 1 + first.size() + rest.size();
    if (size_ + count > words_.size()) [[unlikely]] {
      words_.resize(2 * (size_ + count));
    }
    uint32_t* next = words_.data() + size_;
    size_ += count;
    *next++ = static_cast<uint32_t>(count) << spv::WordCountShift | op;
    for (const uint32_t word : first) *next++ = word;
    for (const uint32_t word : rest) *next++ = word;
  }

  std::span<uint32_t> words() { return {words_.data(), size_}; }

 private:
  std::vector<uint32_t> words_;
  size_t size_ = 0;
};

spv::StorageClass storage_class(ir::AddressSpace space);
std::vector<uint32_t> spirv_string(std::string_view text);

/// All of a SPIR-V module that lies outside its functions. Each thing is declared when it is first asked for, so the
/// words depend only on the shader, and not on the rest of the program.
class SpirvModule {
 public:
  /// The id of the imported GLSL.std.450 instructions.
  static constexpr SpirvId glsl = 1;

  explicit SpirvModule(const ir::Shader& shader);
  /// A copy that goes on as the module of a shader which has all that is written so far.
  SpirvModule fork(const ir::Shader& twin) const;

  /// The first of `count` fresh ids.
  SpirvId fresh(uint32_t count = 1) { return std::exchange(next_id_, next_id_ + count); }
  SpirvId function(ir::FunctionId id) const { return first_function_ + id; }
  Section& code() { return code_; }
  void require(spv::Capability capability);
  void decorate(SpirvId id, spv::Decoration decoration, std::initializer_list<uint32_t> values = {}) {
    decorations_.add(spv::OpDecorate, {id, decoration}, values);
  }

  /// Appends an instruction that has a result to the code.
  SpirvId emit(spv::Op op, SpirvId type, std::span<const uint32_t> operands) {
    const SpirvId id = fresh();
    code_.add(op, {type, id}, operands);
    return id;
  }
  SpirvId emit(spv::Op op, ir::TypeRef result, std::initializer_list<uint32_t> operands) {
    return emit(op, type(result), operands);
  }

  SpirvId type(ir::TypeRef type) {
    const SpirvId known = ids_of(type).id;
    return known != 0 ? known : declare_type(type);
  }
  /// In a buffer, an array or a struct is a twin type that has offsets.
  SpirvId type_in(ir::AddressSpace space, ir::TypeRef held) {
    return is_laid_out(space) && held->kind >= ir::TypeKind::array ? laid_out_type(held) : type(held);
  }
  SpirvId pointer_type(SpirvId target, spv::StorageClass storage);
  SpirvId array_type(SpirvId element, uint32_t count) { return declare(spv::OpTypeArray, {element, integer(count)}); }
  SpirvId function_type(const ir::Function& function);
  SpirvId sampled_image_type(ir::TypeRef image);

  SpirvId constant(ir::Constant value);
  SpirvId integer(uint32_t value) { return word_constant(ir::u32_type(), value); }
  SpirvId zero(ir::TypeRef type);
  SpirvId filters_itself(uint32_t binding);

  /// A buffer that holds no struct is a block with one member.
  SpirvId variable(uint32_t index);
  SpirvId constant_variable(ir::Constant value);
  SpirvId declare_variable(SpirvId held, spv::StorageClass storage, SpirvId first_value = 0);
  /// Those of the two kinds above that the stage may use.
  std::vector<SpirvId> variables_of(ShaderStage stage) const;

  std::vector<uint32_t> finish(Section& entry_points);

 private:
  enum class Declared : uint8_t {
    word,
    wide,
    pointer,
    image,
    sampled_image,
    filters_itself,
    block,
    table,
    signature,
    function
  };

  struct TypeIds {
    SpirvId id = 0;
    SpirvId laid_out = 0;
    SpirvId zero = 0;
  };
  struct Key {
    uint64_t what;  ///< A `Declared`, or the address of a composite constant's scalars.
    uint32_t first;
    uint32_t second;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };

  template <class Declare>
  SpirvId once(Key key, Declare declare);
  template <class Declare>
  SpirvId once(Declared what, uint32_t first, uint32_t second, Declare declare);

  TypeIds& ids_of(ir::TypeRef type) {
    return type->id < shared_types_.size() ? shared_types_[type->id] : own_types_[type->id];
  }
  SpirvId declare_type(ir::TypeRef type);
  SpirvId declare_scalar(ScalarKind kind);
  SpirvId declare_image(ir::TypeRef image);
  SpirvId laid_out_type(ir::TypeRef held);
  /// A buffer's own struct is a third type, which is marked as a block.
  SpirvId block_type(ir::TypeRef held);
  SpirvId declare_structure(std::span<const ir::Member> members, bool laid_out);
  void describe_resource(SpirvId id, const ir::GpuVariable& variable);
  SpirvId declare(spv::Op op, std::initializer_list<uint32_t> operands = {});
  SpirvId declare_value(spv::Op op, SpirvId type, std::span<const uint32_t> operands = {});
  SpirvId word_constant(ir::TypeRef type, Word bits);

  const ir::Shader* shader_;
  SpirvId next_id_ = glsl + 1;
  SpirvId first_function_;
  std::vector<spv::Capability> capabilities_{spv::CapabilityShader};
  std::array<TypeIds, ir::shared::shared_count> shared_types_{};
  std::unordered_map<uint32_t, TypeIds> own_types_;  ///< The module may have far more than one shader uses.
  std::vector<SpirvId> variables_;                   ///< Zero until used.
  std::vector<SpirvId> tables_;
  tsl::robin_map<Key, SpirvId, KeyHash> declared_;
  Section decorations_;
  Section declarations_;
  Section code_;
};

}  // namespace limn::back
