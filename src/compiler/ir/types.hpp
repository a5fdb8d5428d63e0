#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "blueprint/blueprint.hpp"
#include "blueprint/buffers.hpp"
#include "blueprint/scalar_ops.hpp"

namespace limn::ir {

enum class TypeKind : uint8_t {
  error,  ///< Of something that has been reported. It fits anywhere, so that one mistake gives one error.
  none,
  scalar,
  vector,
  matrix,
  array,
  structure,
  enumeration,
  enumerator,  ///< Of `.name`, until its context says which enum it is from.
  atomic,
  pointer,
  image,  ///< One of WGSL's texture types.
  sampler,
  // From here on, values are references.
  string,
  list,
  box,      ///< A `@reference struct`.
  buffer,   ///< Of any `BufferKind`.
  texture,  ///< Of the dimension in its `image`.
  mesh,
};

/// All of the CPU's memory counts as `function`.
enum class AddressSpace : uint8_t { function, per_invocation, workgroup, uniform, storage, immediate, handle };
/// As WGSL spells them.
std::string_view to_string(AddressSpace space);
std::string_view to_string(BindingAccess access);
/// Whether the host decides where things lie in it.
constexpr bool is_laid_out(AddressSpace space) {
  return space >= AddressSpace::uniform && space <= AddressSpace::immediate;
}

enum class ImageClass : uint8_t { sampled, depth, storage, external };

struct Image {
  ImageClass kind = ImageClass::sampled;
  TextureDimension dimension = TextureDimension::d2;
  bool multisampled = false;
  uint8_t format = 0;  ///< Of a storage texture: into `texel_formats()`.
};

/// A set of scalar kinds is a mask of these.
constexpr uint32_t kind_bit(ScalarKind kind) { return 1U << static_cast<unsigned>(kind); }

struct Type;
/// Types are interned, so equal pointers mean equal types.
using TypeRef = const Type*;

struct Member {
  std::string_view name;
  TypeRef type;
  // In a buffer, in bytes. Zero asks for those of the type.
  uint32_t alignment = 0;
  uint32_t size = 0;
  // Where it starts: in a buffer, in a host value and in a constant.
  uint32_t offset = 0;
  uint32_t word = 0;
  uint32_t number = 0;
};

struct Type {
  TypeKind kind;
  ScalarKind scalar =
      ScalarKind::u32;  ///< Of the numbers in it, through vectors, matrices, arrays, atomics and images.
  AddressSpace space = AddressSpace::function;       ///< Of a pointer.
  BindingAccess access = BindingAccess::read_write;  ///< Of a pointer or a storage texture.
  BufferKind buffer = BufferKind::buffer;
  bool compares = false;  ///< Of a sampler.
  bool holds_references = false;
  bool holds_lists = false;
  bool holds_atomics = false;
  bool unsized = false;     ///< An array whose length is its buffer's, or a struct that ends in one.
  bool overridden = false;  ///< An array whose length comes from an `override`.
  uint16_t kinds = 0;       ///< Of all the scalars in it. An enum counts as a bool, since no buffer holds either.
  Image image;
  uint32_t id = 0;  ///< Dense, for side tables.
  uint32_t depth = 0;
  uint32_t count = 1;    ///< Components, columns, elements or members. An unsized array has none.
  uint32_t words = 1;    ///< The size of a host value, in which an f64 takes two.
  uint32_t numbers = 1;  ///< The size of a constant.
  // In a buffer, in bytes, by WGSL's rules. An unsized array counts as one element.
  uint32_t size = 4;
  uint32_t alignment = 4;
  uint32_t stride = 0;  ///< Between elements or columns. Only the arrays of a site's block have more than WGSL's.
  uint64_t hash = 0;    ///< Of the name and the structure, so it is the same in every compile.
  TypeRef element = nullptr;
  std::string_view name;  ///< It starts with `__` for the results of `modf`, `frexp` and the like.
  std::span<const Member> members;
  std::span<const std::string_view> enumerators;

  bool is(TypeKind other) const { return kind == other; }
  bool is(BufferKind other) const { return kind == TypeKind::buffer && buffer == other; }
  bool is_scalar_or_vector() const { return kind == TypeKind::scalar || kind == TypeKind::vector; }
  bool is_indexable() const { return kind >= TypeKind::vector && kind <= TypeKind::array; }
  bool is_composite() const { return kind >= TypeKind::vector && kind <= TypeKind::structure; }
  bool is_reference() const { return kind >= TypeKind::string; }
  bool is_layered() const { return kind == TypeKind::texture && image.dimension != TextureDimension::d2; }
  bool is_handle() const { return kind == TypeKind::image || kind == TypeKind::sampler; }
  /// Whether a value of it can be made and copied.
  bool is_constructible() const {
    return !holds_atomics && !unsized && !overridden && !is_handle() && kind != TypeKind::pointer;
  }
  bool holds(ScalarKind wanted) const { return (kinds & kind_bit(wanted)) != 0; }
  bool is_abstract() const { return scalar >= ScalarKind::abstract_int; }

  /// The type of a composite's part, and where it starts in a host value.
  TypeRef part(uint32_t index) const { return kind == TypeKind::structure ? members[index].type : element; }
  uint32_t part_word(uint32_t index) const {
    return kind == TypeKind::structure ? members[index].word : index * element->words;
  }
  uint32_t part_number(uint32_t index) const {
    return kind == TypeKind::structure ? members[index].number : index * element->numbers;
  }
  uint32_t part_offset(uint32_t index) const {
    return kind == TypeKind::structure ? members[index].offset : index * stride;
  }
};

constexpr bool is_float(ScalarKind kind) { return kind >= ScalarKind::f32 && kind != ScalarKind::abstract_int; }
constexpr bool is_integer(ScalarKind kind) { return kind != ScalarKind::boolean && !is_float(kind); }

/// The types that all modules share.
namespace shared {

constexpr uint32_t kind_count = static_cast<uint32_t>(TypeKind::mesh) + 1;
constexpr uint32_t scalar_count = static_cast<uint32_t>(ScalarKind::abstract_float) + 1;
constexpr uint32_t first_special = kind_count + scalar_count * 16;
/// Three atomics, three layered textures and the comparison sampler come last.
constexpr uint32_t shared_count = first_special + 7;

/// One column stands for a scalar or a vector.
constexpr uint32_t numeric_id(ScalarKind scalar, uint32_t columns, uint32_t rows) {
  return kind_count + static_cast<uint32_t>(scalar) * 16 + (columns - 1) * 4 + rows - 1;
}

/// Its types point to each other, and no member of a `std::array` may be called while that is being initialised.
struct Table {
  Type types[shared_count];
};
extern const Table table;

}  // namespace shared

/// A type with no parameters: `error`, `none`, `enumerator`, `string`, `texture` or `mesh`.
inline TypeRef simple_type(TypeKind kind) { return &shared::table.types[static_cast<size_t>(kind)]; }
inline TypeRef matrix_type(ScalarKind scalar, uint32_t columns, uint32_t rows) {
  return &shared::table.types[shared::numeric_id(scalar, columns, rows)];
}
/// A scalar if `width` is 1.
inline TypeRef vector_type(ScalarKind scalar, uint32_t width) { return matrix_type(scalar, 1, width); }
/// Only a lowering makes one of f32.
TypeRef atomic_type(ScalarKind scalar);
TypeRef sampler_type(bool compares);
/// `Texture`, `ArrayTexture`, `CubeTexture` or `Texture3d`. Null for any other dimension.
TypeRef texture_type(TextureDimension dimension);
inline TypeRef scalar_type(ScalarKind scalar) { return vector_type(scalar, 1); }
inline TypeRef bool_type() { return scalar_type(ScalarKind::boolean); }
inline TypeRef i32_type() { return scalar_type(ScalarKind::i32); }
inline TypeRef u32_type() { return scalar_type(ScalarKind::u32); }
inline TypeRef f32_type() { return scalar_type(ScalarKind::f32); }
inline TypeRef none_type() { return simple_type(TypeKind::none); }

/// As an author would write it.
std::string to_string(TypeRef type);

enum class ResultStruct : uint8_t { modf, frexp, exchange };

/// The types of one module, beside the shared ones above.
class Types {
 public:
  static constexpr uint32_t max_words = 1U << 24U;   ///< Of a value.
  static constexpr uint32_t max_bytes = UINT32_MAX;  ///< Of a type in a buffer.
  static constexpr uint32_t max_depth = 64;

  Types();

  /// A `count` of zero makes it unsized. The caller keeps sizes within `max_bytes`.
  TypeRef array(TypeRef element, uint32_t count, uint32_t stride = 0);
  /// Such arrays are one type only if they have the same `source`, which is above zero.
  TypeRef overridden_array(TypeRef element, uint32_t count, uint32_t source);
  TypeRef list(TypeRef element);
  TypeRef buffer(BufferKind kind, TypeRef element);
  TypeRef pointer(TypeRef target) {
    const bool known = target->id < pointers_.size() && pointers_[target->id] != nullptr;
    return known ? pointers_[target->id] : pointer(target, AddressSpace::function, BindingAccess::read_write);
  }
  TypeRef pointer(TypeRef target, AddressSpace space, BindingAccess access);
  /// Into the same memory as `whole`.
  TypeRef pointer(TypeRef target, TypeRef whole) {
    return whole->space == AddressSpace::function ? pointer(target) : pointer(target, whole->space, whole->access);
  }
  TypeRef image(Image image, ScalarKind texels, BindingAccess access = BindingAccess::read);
  /// What `modf`, `frexp` and `atomicCompareExchangeWeak` give for an argument of type `first`.
  TypeRef result(ResultStruct which, TypeRef first);

  /// A struct that can be pointed to before `define` gives it members.
  Type* declare_structure(std::string_view name);
  void define(Type* structure, std::span<const Member> members);
  // Each call to these three makes a distinct type.
  TypeRef structure(std::string_view name, std::span<const Member> members);
  TypeRef box(TypeRef contents);
  TypeRef enumeration(std::string_view name, std::span<const std::string_view> enumerators);

  /// Where a pass may keep the struct that it has made to take the place of another. Null at first.
  TypeRef& stand_in(TypeRef structure) { return slot(TypeKind::none, structure); }

  /// The same shape with other numbers.
  TypeRef with_scalar(TypeRef type, ScalarKind scalar);

  bool has_buffers() const { return has_buffers_; }
  /// Above every `Type::id`.
  uint32_t size() const { return size_; }

 private:
  Type* add(Type type);
  TypeRef& slot(TypeKind kind, TypeRef element, uint32_t first = 0, uint32_t second = 0, uint32_t third = 0);
  TypeRef make_array(TypeRef element, uint32_t count, uint32_t stride, uint32_t source);

  Arena arena_;
  uint32_t size_;
  bool has_buffers_ = false;
  std::vector<TypeRef> pointers_;  ///< Into `function` memory, by the id of the target.
  std::map<std::array<uint32_t, 5>, TypeRef> interned_;
};

}  // namespace limn::ir
