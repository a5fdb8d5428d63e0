#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "base/arena.hpp"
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
  pointer,
  sampler,
  // From here on, values are references.
  string,
  list,
  box,  ///< A `@reference struct`.
  texture,
  mesh,
};

struct Type;
/// Types are interned, so equal pointers mean equal types.
using TypeRef = const Type*;

struct Member {
  std::string_view name;
  TypeRef type;
  uint32_t word = 0;    ///< Where it starts in a host value.
  uint32_t offset = 0;  ///< In bytes, if the struct is laid out.
};

struct Type {
  TypeKind kind;
  ScalarKind scalar = ScalarKind::u32;  ///< Of the numbers in it, through vectors, matrices and arrays.
  bool holds_references = false;
  bool holds_lists = false;
  bool laid_out = false;  ///< Has byte offsets or a stride, to live in a buffer.
  uint32_t id = 0;        ///< Dense, for side tables.
  uint32_t depth = 0;
  uint32_t count = 1;   ///< Components, columns, elements or members.
  uint32_t words = 1;   ///< The size of a host value.
  uint32_t stride = 0;  ///< In bytes, of an array that is laid out.
  uint64_t hash = 0;    ///< Of the name and the structure, so it is the same in every compile.
  TypeRef element = nullptr;
  std::string_view name;
  std::span<const Member> members;
  std::span<const std::string_view> enumerators;

  bool is(TypeKind other) const { return kind == other; }
  bool is_scalar_or_vector() const { return kind == TypeKind::scalar || kind == TypeKind::vector; }
  bool is_indexable() const { return kind >= TypeKind::vector && kind <= TypeKind::array; }
  bool is_composite() const { return kind >= TypeKind::vector && kind <= TypeKind::structure; }
  bool is_reference() const { return kind >= TypeKind::string; }
  bool is_abstract() const { return scalar >= ScalarKind::abstract_int; }

  /// The type of a composite's part, and where it starts in a host value.
  TypeRef part(uint32_t index) const { return kind == TypeKind::structure ? members[index].type : element; }
  uint32_t part_word(uint32_t index) const {
    return kind == TypeKind::structure ? members[index].word : index * element->words;
  }
};

constexpr bool is_float(ScalarKind kind) { return kind == ScalarKind::f32 || kind == ScalarKind::abstract_float; }
constexpr bool is_integer(ScalarKind kind) { return kind != ScalarKind::boolean && !is_float(kind); }

/// A type with no parameters: `error`, `none`, `enumerator`, `sampler`, `string`, `texture` or `mesh`.
TypeRef simple_type(TypeKind kind);
/// A scalar if `width` is 1.
TypeRef vector_type(ScalarKind scalar, uint32_t width);
TypeRef matrix_type(ScalarKind scalar, uint32_t columns, uint32_t rows);
inline TypeRef scalar_type(ScalarKind scalar) { return vector_type(scalar, 1); }
inline TypeRef bool_type() { return scalar_type(ScalarKind::boolean); }
inline TypeRef i32_type() { return scalar_type(ScalarKind::i32); }
inline TypeRef u32_type() { return scalar_type(ScalarKind::u32); }
inline TypeRef f32_type() { return scalar_type(ScalarKind::f32); }
inline TypeRef none_type() { return simple_type(TypeKind::none); }

/// As an author would write it.
std::string to_string(TypeRef type);

/// The types of one module, beside the shared ones above.
class Types {
 public:
  static constexpr uint32_t max_words = 1U << 24U;
  static constexpr uint32_t max_depth = 64;

  Types();

  /// The caller keeps sizes within `max_words`.
  TypeRef array(TypeRef element, uint32_t count, uint32_t stride = 0);
  TypeRef list(TypeRef element);
  TypeRef pointer(TypeRef target);
  // Each call to these three makes a distinct type.
  TypeRef structure(std::string_view name, std::span<const Member> members, bool laid_out = false);
  TypeRef box(TypeRef contents);
  TypeRef enumeration(std::string_view name, std::span<const std::string_view> enumerators);

  /// The same shape with other numbers.
  TypeRef with_scalar(TypeRef type, ScalarKind scalar);

  /// Above every `Type::id`.
  uint32_t size() const { return size_; }

 private:
  TypeRef add(Type type);

  Arena arena_;
  uint32_t size_;
  std::vector<TypeRef> pointers_;  ///< By the id of the target.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, TypeRef> sequences_;
};

}  // namespace limn::ir
