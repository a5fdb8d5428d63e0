#include "compiler/ir/types.hpp"

#include <fmt/core.h>

#include <array>

#include "base/check.hpp"
#include "base/hash.hpp"

namespace limn::ir {
namespace {

constexpr uint32_t kind_count = static_cast<uint32_t>(TypeKind::mesh) + 1;
constexpr uint32_t scalar_count = static_cast<uint32_t>(ScalarKind::abstract_float) + 1;
constexpr uint32_t shared_count = kind_count + scalar_count * 16;

/// One column stands for a scalar or a vector.
constexpr uint32_t numeric_id(ScalarKind scalar, uint32_t columns, uint32_t rows) {
  return kind_count + static_cast<uint32_t>(scalar) * 16 + (columns - 1) * 4 + rows - 1;
}

struct SharedTypes {
  std::array<Type, shared_count> types{};

  constexpr SharedTypes() {
    for (uint32_t id = 0; id < shared_count; ++id) {
      Type& type = types[id];
      type.id = id;
      type.hash = id;
      if (id < kind_count) {
        type.kind = static_cast<TypeKind>(id);
        type.holds_references = type.kind >= TypeKind::string;
        type.words = type.kind == TypeKind::none ? 0 : 1;
        continue;
      }
      const uint32_t columns = (id - kind_count) / 4 % 4 + 1;
      const uint32_t rows = (id - kind_count) % 4 + 1;
      type.scalar = static_cast<ScalarKind>((id - kind_count) / 16);
      type.kind = columns > 1 ? TypeKind::matrix : rows > 1 ? TypeKind::vector : TypeKind::scalar;
      type.count = columns > 1 ? columns : rows;
      type.words = columns * rows;
      type.element = &types[numeric_id(type.scalar, 1, columns > 1 ? rows : 1)];
    }
  }
};
constinit const SharedTypes shared;

std::string numeric_name(const std::string& shape, ScalarKind scalar) {
  static constexpr std::array suffixes{"<bool>", "i", "u", "f", "<integer>", "<float>"};
  return shape + suffixes[static_cast<size_t>(scalar)];
}

}  // namespace

TypeRef simple_type(TypeKind kind) { return &shared.types[static_cast<size_t>(kind)]; }
TypeRef vector_type(ScalarKind scalar, uint32_t width) { return &shared.types[numeric_id(scalar, 1, width)]; }
TypeRef matrix_type(ScalarKind scalar, uint32_t columns, uint32_t rows) {
  return &shared.types[numeric_id(scalar, columns, rows)];
}

std::string to_string(TypeRef type) {
  static constexpr std::array scalars{"bool", "i32", "u32", "f32", "integer", "float"};
  switch (type->kind) {
    case TypeKind::error: return "?";
    case TypeKind::none: return "nothing";
    case TypeKind::scalar: return scalars[static_cast<size_t>(type->scalar)];
    case TypeKind::vector: return numeric_name(fmt::format("vec{}", type->count), type->scalar);
    case TypeKind::matrix:
      return numeric_name(fmt::format("mat{}x{}", type->count, type->element->count), type->scalar);
    case TypeKind::array: return fmt::format("array<{}, {}>", to_string(type->element), type->count);
    case TypeKind::structure:
    case TypeKind::enumeration:
    case TypeKind::box: return std::string(type->name);
    case TypeKind::enumerator: return "an enum value";
    case TypeKind::pointer: return fmt::format("ptr<function, {}>", to_string(type->element));
    case TypeKind::sampler: return "sampler";
    case TypeKind::string: return "string";
    case TypeKind::list: return fmt::format("list<{}>", to_string(type->element));
    case TypeKind::texture: return "Texture";
    case TypeKind::mesh: return "Mesh";
  }
  LIMN_UNREACHABLE();
}

Types::Types() : size_(shared_count) {}

TypeRef Types::add(Type type) {
  type.id = size_++;
  type.hash = hash_mix(hash_mix(hash_text(type.name, type.hash), static_cast<uint64_t>(type.kind)), type.count);
  if (type.element != nullptr) {
    type.hash = hash_mix(type.hash, type.element->hash);
    type.depth = type.element->depth + 1;
  }
  return arena_.make<Type>(type);
}

TypeRef Types::array(TypeRef element, uint32_t count, uint32_t stride) {
  TypeRef& type = sequences_[{element->id, count, stride}];
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::array,
                     .scalar = element->scalar,
                     .holds_references = element->holds_references,
                     .holds_lists = element->holds_lists,
                     .laid_out = stride != 0,
                     .count = count,
                     .words = count * element->words,
                     .stride = stride,
                     .element = element});
}

TypeRef Types::list(TypeRef element) {
  TypeRef& type = sequences_[{element->id, 0, 0}];
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::list, .holds_references = true, .holds_lists = true, .element = element});
}

TypeRef Types::pointer(TypeRef target) {
  if (target->id >= pointers_.size()) pointers_.resize(size_ + 64);
  TypeRef& type = pointers_[target->id];
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::pointer, .words = 2, .element = target});
}

TypeRef Types::structure(std::string_view name, std::span<const Member> members, bool laid_out) {
  const std::span<Member> own = arena_.copy(members);
  Type type{.kind = TypeKind::structure,
            .laid_out = laid_out,
            .count = static_cast<uint32_t>(own.size()),
            .words = 0,
            .name = name,
            .members = own};
  for (Member& member : own) {
    member.word = type.words;
    type.words += member.type->words;
    type.holds_references |= member.type->holds_references;
    type.holds_lists |= member.type->holds_lists;
    type.depth = std::max(type.depth, member.type->depth + 1);
    type.hash = hash_mix(hash_text(member.name, type.hash), member.type->hash);
  }
  return add(type);
}

TypeRef Types::box(TypeRef contents) {
  return add({.kind = TypeKind::box, .holds_references = true, .element = contents, .name = contents->name});
}

TypeRef Types::enumeration(std::string_view name, std::span<const std::string_view> enumerators) {
  Type type{.kind = TypeKind::enumeration, .name = name, .enumerators = arena_.copy(enumerators)};
  for (const std::string_view enumerator : enumerators) type.hash = hash_text(enumerator, type.hash);
  return add(type);
}

TypeRef Types::with_scalar(TypeRef type, ScalarKind scalar) {
  switch (type->kind) {
    case TypeKind::scalar:
    case TypeKind::vector: return vector_type(scalar, type->count);
    case TypeKind::matrix: return matrix_type(scalar, type->count, type->element->count);
    case TypeKind::array: return array(with_scalar(type->element, scalar), type->count);
    default: return type;
  }
}

}  // namespace limn::ir
