#pragma once

#include <deque>
#include <string>
#include <vector>

namespace limn::test::random {

struct Type {
  enum class Shape : uint8_t { scalar, vector, matrix, array, record };

  std::string name;
  Shape shape = Shape::scalar;
  char kind = 0;  ///< Of a scalar or a vector's components: one of `iufb`.
  /// Components, columns, elements or members. A member's name is `m` and its position.
  std::vector<const Type*> parts;

  size_t size() const { return shape == Shape::scalar ? 1 : parts.size(); }
  size_t scalars() const;
  /// Whether it is that type, or has a part that holds it.
  bool holds(const Type& other) const;
};

/// Every scalar, vector and matrix, and the arrays and structs that were added. Types are equal if their addresses are.
class Types {
 public:
  Types();

  const Type& named(std::string_view name) const;
  /// A size of 1 gives the scalar.
  const Type& vector(char kind, size_t size) const;
  const Type& matrix(size_t columns, size_t rows) const;
  const Type& add_array(const Type& element, size_t count);
  const Type& add_record(const std::vector<const Type*>& members);

  /// The structs, and for every type `absorb(&digest, value)`.
  std::string declarations() const;

 private:
  std::deque<Type> all_;
};

}  // namespace limn::test::random
