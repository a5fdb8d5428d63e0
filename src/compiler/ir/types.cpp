#include "compiler/ir/types.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/check.hpp"
#include "base/hash.hpp"
#include "compiler/ir/images.hpp"

namespace limn::ir {
namespace {

using namespace shared;

constexpr std::array<std::string_view, 3> result_names{"__modf_result", "__frexp_result",
                                                       "__atomic_compare_exchange_result"};

constexpr std::array atomic_kinds{ScalarKind::i32, ScalarKind::u32, ScalarKind::f32};

constexpr uint32_t first_layered = first_special + atomic_kinds.size();
constexpr std::array layered_dimensions{TextureDimension::d2_array, TextureDimension::cube, TextureDimension::d3};
constexpr std::array<std::string_view, 3> layered_names{"ArrayTexture", "CubeTexture", "Texture3d"};

struct SharedTypes : Table {
  constexpr SharedTypes() : Table() {
    for (uint32_t id = 0; id < shared_count; ++id) {
      Type& type = types[id];
      if (id < kind_count) {
        type.kind = static_cast<TypeKind>(id);
        type.holds_references = type.kind >= TypeKind::string;
        type.words = type.numbers = type.kind == TypeKind::none ? 0 : 1;
      } else if (id < first_special) {
        describe_numeric(type, id - kind_count);
      } else if (id < first_layered) {
        type = types[numeric_id(atomic_kinds[id - first_special], 1, 1)];
        type.kind = TypeKind::atomic;
        type.holds_atomics = true;
      } else if (id < first_layered + layered_names.size()) {
        type = types[static_cast<size_t>(TypeKind::texture)];
        type.image.dimension = layered_dimensions[id - first_layered];
        type.name = layered_names[id - first_layered];
      } else {
        type = {.kind = TypeKind::sampler, .compares = true};
      }
      type.hash = type.id = id;
    }
  }

  constexpr void describe_numeric(Type& type, uint32_t index) {
    const uint32_t columns = index / 4 % 4 + 1;
    const uint32_t rows = index % 4 + 1;
    type.scalar = static_cast<ScalarKind>(index / 16);
    type.kinds = kind_bit(type.scalar);
    type.kind = columns > 1 ? TypeKind::matrix : rows > 1 ? TypeKind::vector : TypeKind::scalar;
    type.count = columns > 1 ? columns : rows;
    type.element = &shared::table.types[numeric_id(type.scalar, 1, columns > 1 ? rows : 1)];
    const uint32_t bytes = type.scalar == ScalarKind::f16 ? 2 : type.scalar == ScalarKind::f64 ? 8 : 4;
    type.numbers = columns * rows;
    type.words = type.numbers * (bytes == 8 ? 2 : 1);
    type.alignment = std::bit_ceil(rows) * bytes;
    type.stride = columns > 1 ? type.alignment : bytes;
    type.size = type.count * type.stride;
  }
};

std::string numeric_name(const std::string& shape, ScalarKind scalar) {
  static constexpr std::array suffixes{"<bool>", "i", "u", "f", "h", "<f64>", "<integer>", "<float>"};
  return shape + suffixes[static_cast<size_t>(scalar)];
}

std::string image_name(TypeRef type) {
  std::string name = generator_name(type->image);
  if (type->image.kind == ImageClass::sampled) return fmt::format("{}<{}>", name, to_string(scalar_type(type->scalar)));
  if (type->image.kind != ImageClass::storage) return name;
  return fmt::format("{}<{}, {}>", name, texel_formats()[type->image.format].name, to_string(type->access));
}

}  // namespace

constinit const Table shared::table = SharedTypes();

TypeRef atomic_type(ScalarKind scalar) {
  return &shared::table.types[first_special + (std::ranges::find(atomic_kinds, scalar) - atomic_kinds.begin())];
}

TypeRef sampler_type(bool compares) {
  return compares ? &shared::table.types[shared_count - 1] : simple_type(TypeKind::sampler);
}

TypeRef texture_type(TextureDimension dimension) {
  if (dimension == TextureDimension::d2) return simple_type(TypeKind::texture);
  const size_t index = std::ranges::find(layered_dimensions, dimension) - layered_dimensions.begin();
  return index < layered_dimensions.size() ? &shared::table.types[first_layered + index] : nullptr;
}

std::string_view to_string(AddressSpace space) {
  static constexpr std::array names{"function", "private", "workgroup", "uniform", "storage", "immediate", "handle"};
  return names[static_cast<size_t>(space)];
}

std::string_view to_string(BindingAccess access) {
  return access == BindingAccess::read ? "read" : access == BindingAccess::write ? "write" : "read_write";
}

std::string to_string(TypeRef type) {
  static constexpr std::array scalars{"bool", "i32", "u32", "f32", "f16", "f64", "integer", "float"};
  switch (type->kind) {
    case TypeKind::error: return "?";
    case TypeKind::none: return "nothing";
    case TypeKind::scalar: return scalars[static_cast<size_t>(type->scalar)];
    case TypeKind::vector: return numeric_name(fmt::format("vec{}", type->count), type->scalar);
    case TypeKind::matrix:
      return numeric_name(fmt::format("mat{}x{}", type->count, type->element->count), type->scalar);
    case TypeKind::array:
      if (type->unsized) return fmt::format("array<{}>", to_string(type->element));
      return fmt::format("array<{}, {}>", to_string(type->element), type->count);
    case TypeKind::atomic: return fmt::format("atomic<{}>", to_string(type->element));
    case TypeKind::structure:
    case TypeKind::enumeration:
    case TypeKind::box: return std::string(type->name);
    case TypeKind::enumerator: return "an enum value";
    case TypeKind::pointer:
      return fmt::format("ptr<{}, {}{}>", to_string(type->space), to_string(type->element),
                         type->space == AddressSpace::storage ? fmt::format(", {}", to_string(type->access)) : "");
    case TypeKind::image: return image_name(type);
    case TypeKind::sampler: return type->compares ? "sampler_comparison" : "sampler";
    case TypeKind::string: return "string";
    case TypeKind::list: return fmt::format("list<{}>", to_string(type->element));
    case TypeKind::buffer: return fmt::format("{}<{}>", type->name, to_string(type->element));
    case TypeKind::texture: return type->is_layered() ? std::string(type->name) : "Texture";
    case TypeKind::mesh: return "Mesh";
  }
  LIMN_UNREACHABLE();
}

Types::Types() : size_(shared_count) {}

Type* Types::add(Type type) {
  type.id = size_++;
  type.hash = hash_mix(hash_mix(hash_text(type.name, type.hash), static_cast<uint64_t>(type.kind)), type.count);
  if (type.element != nullptr) {
    type.hash = hash_mix(type.hash, type.element->hash);
    type.depth = type.element->depth + 1;
  }
  return arena_.make<Type>(type);
}

TypeRef& Types::slot(TypeKind kind, TypeRef element, uint32_t first, uint32_t second, uint32_t third) {
  return interned_[{static_cast<uint32_t>(kind), element->id, first, second, third}];
}

TypeRef Types::make_array(TypeRef element, uint32_t count, uint32_t stride, uint32_t source) {
  if (stride == 0) stride = static_cast<uint32_t>(align_up(element->size, element->alignment));
  TypeRef& type = slot(TypeKind::array, element, count, stride, source);
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::array,
                     .scalar = element->scalar,
                     .holds_references = element->holds_references,
                     .holds_lists = element->holds_lists,
                     .holds_atomics = element->holds_atomics,
                     .unsized = count == 0,
                     .overridden = source != 0,
                     .kinds = element->kinds,
                     .count = count,
                     .words = count * element->words,
                     .numbers = count * element->numbers,
                     .size = std::max(count, 1U) * stride,
                     .alignment = element->alignment,
                     .stride = stride,
                     .element = element});
}

TypeRef Types::array(TypeRef element, uint32_t count, uint32_t stride) { return make_array(element, count, stride, 0); }

TypeRef Types::overridden_array(TypeRef element, uint32_t count, uint32_t source) {
  return make_array(element, count, 0, source);
}

TypeRef Types::list(TypeRef element) {
  TypeRef& type = slot(TypeKind::list, element);
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::list, .holds_references = true, .holds_lists = true, .element = element});
}

TypeRef Types::buffer(BufferKind kind, TypeRef element) {
  TypeRef& type = slot(TypeKind::buffer, element, static_cast<uint32_t>(kind));
  if (type != nullptr) return type;
  has_buffers_ = true;
  return type = add({.kind = TypeKind::buffer,
                     .buffer = kind,
                     .holds_references = true,
                     .element = element,
                     .name = buffer_kind_names[static_cast<size_t>(kind)]});
}

TypeRef Types::pointer(TypeRef target, AddressSpace space, BindingAccess access) {
  if (target->id >= pointers_.size()) pointers_.resize(size_ + 64);
  TypeRef& type = space == AddressSpace::function
                      ? pointers_[target->id]
                      : slot(TypeKind::pointer, target, static_cast<uint32_t>(space), static_cast<uint32_t>(access));
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::pointer, .space = space, .access = access, .words = 2, .element = target});
}

TypeRef Types::image(Image image, ScalarKind texels, BindingAccess access) {
  TypeRef& type =
      slot(TypeKind::image, scalar_type(texels), std::bit_cast<uint32_t>(image), static_cast<uint32_t>(access));
  if (type != nullptr) return type;
  return type = add({.kind = TypeKind::image, .scalar = texels, .access = access, .image = image});
}

TypeRef Types::result(ResultStruct which, TypeRef first) {
  TypeRef& type = slot(TypeKind::structure, first, static_cast<uint32_t>(which));
  if (type != nullptr) return type;
  const TypeRef exponent = vector_type(first->is_abstract() ? ScalarKind::abstract_int : ScalarKind::i32, first->count);
  const std::array<std::array<Member, 2>, 3> members{{{{{"fract", first}, {"whole", first}}},
                                                      {{{"fract", first}, {"exp", exponent}}},
                                                      {{{"old_value", first}, {"exchanged", bool_type()}}}}};
  Type* made = declare_structure(result_names[static_cast<size_t>(which)]);
  define(made, members[static_cast<size_t>(which)]);
  made->scalar = first->scalar;
  return type = made;
}

Type* Types::declare_structure(std::string_view name) {
  return add(
      {.kind = TypeKind::structure, .count = 0, .words = 0, .numbers = 0, .size = 0, .alignment = 1, .name = name});
}

void Types::define(Type* structure, std::span<const Member> members) {
  const std::span<Member> own = arena_.copy(members);
  Type& type = *structure;
  type.members = own;
  type.count = static_cast<uint32_t>(own.size());
  for (Member& member : own) {
    const Type& part = *member.type;
    if (member.alignment == 0) member.alignment = part.alignment;
    if (member.size == 0) member.size = part.size;
    member.offset = static_cast<uint32_t>(align_up(type.size, member.alignment));
    member.word = std::exchange(type.words, type.words + part.words);
    member.number = std::exchange(type.numbers, type.numbers + part.numbers);
    type.size = member.offset + member.size;
    type.alignment = std::max(type.alignment, member.alignment);
    type.holds_references |= part.holds_references;
    type.holds_lists |= part.holds_lists;
    type.holds_atomics |= part.holds_atomics;
    type.unsized |= part.unsized;
    type.kinds |= part.kinds;
    type.depth = std::max(type.depth, part.depth + 1);
    type.hash = hash_mix(hash_mix(hash_text(member.name, type.hash), part.hash), member.offset);
  }
  type.size = static_cast<uint32_t>(align_up(type.size, type.alignment));
}

TypeRef Types::structure(std::string_view name, std::span<const Member> members) {
  Type* type = declare_structure(name);
  define(type, members);
  return type;
}

TypeRef Types::box(TypeRef contents) {
  return add({.kind = TypeKind::box, .holds_references = true, .element = contents, .name = contents->name});
}

TypeRef Types::enumeration(std::string_view name, std::span<const std::string_view> enumerators) {
  Type type{.kind = TypeKind::enumeration,
            .kinds = kind_bit(ScalarKind::boolean),
            .name = name,
            .enumerators = arena_.copy(enumerators)};
  for (const std::string_view enumerator : enumerators) type.hash = hash_text(enumerator, type.hash);
  return add(type);
}

TypeRef Types::with_scalar(TypeRef type, ScalarKind scalar) {
  switch (type->kind) {
    case TypeKind::scalar:
    case TypeKind::vector: return vector_type(scalar, type->count);
    case TypeKind::matrix: return matrix_type(scalar, type->count, type->element->count);
    case TypeKind::array: return array(with_scalar(type->element, scalar), type->count);
    case TypeKind::structure: {
      if (!type->is_abstract()) return type;
      const auto which = static_cast<ResultStruct>(std::ranges::find(result_names, type->name) - result_names.begin());
      return result(which, with_scalar(type->part(0), scalar));
    }
    default: return type;
  }
}

}  // namespace limn::ir
