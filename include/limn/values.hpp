#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "limn/resources.hpp"

namespace limn {

class Picture;
class Target;

/// A shader's `pair`, or with more values its `pair2` to `pair4`, as vertex data holds it.
template <size_t Count = 1>
struct Pair {
  Pair() = default;
  template <std::convertible_to<double>... Doubles>
    requires(sizeof...(Doubles) == Count)
  constexpr Pair(Doubles... values)
      : high{static_cast<float>(values)...}, low{static_cast<float>(values - static_cast<float>(values))...} {}

  std::array<float, Count> high{};
  std::array<float, Count> low{};
};

/// The name of a shader's variable. That of a literal is hashed as the program is compiled.
class Name {
 public:
  template <size_t Size>
  consteval Name(const char (&text)[Size]) : Name(std::string_view(text)) {}
  constexpr Name(std::string_view text) : text_(text) {
    for (const char letter : text) hash_ = (hash_ ^ static_cast<uint8_t>(letter)) * 0x100000001B3U;
  }
  Name(const std::string& text) : Name(std::string_view(text)) {}

  constexpr std::string_view text() const { return text_; }
  constexpr uint64_t hash() const { return hash_; }

 private:
  std::string_view text_;
  uint64_t hash_ = 0xCBF29CE484222325U;
};

/// A value of any of the shader's types, such as a struct: its numbers in order with no padding, and a bool as 4 bytes.
struct Raw {
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Raw(std::string_view type_name, const T& value) : type(type_name), bytes(std::as_bytes(std::span(&value, 1))) {}
  Raw(std::string_view type_name, std::span<const std::byte> numbers) : type(type_name), bytes(numbers) {}

  std::string_view type;
  std::span<const std::byte> bytes;
};

/// What a `Value` holds: so many numbers of one kind, or one other thing.
struct ValueType {
  enum class Kind : uint8_t { f32, i32, u32, boolean, f64, complex, raw, texture, buffer, sampler, picture, target };

  Kind kind;
  uint32_t count = 1;

  constexpr ValueType repeated(size_t times) const { return {kind, static_cast<uint32_t>(count * times)}; }

  /// For numbers, `std::complex<float>`, `std::array`s of those, and vectors and matrices like glm's.
  template <class T>
  static consteval ValueType of() {
    if constexpr (std::same_as<T, float>) {
      return {Kind::f32};
    } else if constexpr (std::same_as<T, double>) {
      return {Kind::f64};
    } else if constexpr (std::same_as<T, int32_t>) {
      return {Kind::i32};
    } else if constexpr (std::same_as<T, uint32_t>) {
      return {Kind::u32};
    } else if constexpr (std::same_as<T, bool>) {
      return {Kind::boolean};
    } else if constexpr (requires(const T& number) {
                           { number.imag() } -> std::same_as<float>;
                         }) {
      return {Kind::complex};
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      return of_parts<T, std::tuple_size_v<T>>();
    } else {
      static_assert(requires { T::length(); }, "a shader has no such type; for a struct, use limn::Raw");
      return of_parts<T, T::length()>();
    }
  }

 private:
  template <class T, size_t Length>
  static consteval ValueType of_parts() {
    using Part = std::remove_cvref_t<decltype(std::declval<const T&>()[0])>;
    static_assert(sizeof(T) == Length * sizeof(Part), "the parts of a value must have no padding");
    return of<Part>().repeated(Length);
  }
};

/// What a shader's variable is to be, as in `{"tint", glm::vec4(1)}`. It borrows both parts.
///
/// Numbers fill a scalar, a vector, a matrix by columns, or an array of those, and must be as many. Doubles also serve
/// an `f32` and a `pair`, and `int`s a `u32`.
struct Value {
  template <class T>
    requires(!std::ranges::contiguous_range<T>)
  Value(Name variable, const T& numbers) : name(variable), type(ValueType::of<T>()), data(&numbers) {}
  template <std::ranges::contiguous_range Range>
  Value(Name variable, const Range& items)
      : name(variable),
        type(ValueType::of<std::ranges::range_value_t<Range>>().repeated(std::ranges::size(items))),
        data(std::ranges::data(items)) {}
  Value(Name variable, const Raw& raw) : name(variable), type{ValueType::Kind::raw}, data(&raw) {}
  Value(Name variable, const Texture& texture) : name(variable), type{ValueType::Kind::texture}, data(&texture) {}
  Value(Name variable, const Buffer& buffer) : name(variable), type{ValueType::Kind::buffer}, data(&buffer) {}
  Value(Name variable, const Sampler& sampler) : name(variable), type{ValueType::Kind::sampler}, data(&sampler) {}
  /// Only a renderer takes these two.
  Value(Name variable, const Picture& picture) : name(variable), type{ValueType::Kind::picture}, data(&picture) {}
  Value(Name variable, const Target& target) : name(variable), type{ValueType::Kind::target}, data(&target) {}
  /// `contents` is what one of the other constructors would take for this type.
  Value(Name variable, ValueType kind, const void* contents) : name(variable), type(kind), data(contents) {}

  /// Tells names and types apart in one comparison. For a literal name it is a constant.
  static constexpr uint64_t key_of(Name name, ValueType type) {
    return name.hash() + (uint64_t{type.count} << 8U | static_cast<uint8_t>(type.kind));
  }

  Name name;
  ValueType type;
  const void* data;
  uint64_t key = key_of(name, type);
};

/// Borrows a list of values, for the length of a call.
class Values {
 public:
  Values() = default;
  Values(std::initializer_list<Value> values) : values_(values.begin(), values.size()) {}
  Values(std::span<const Value> values) : values_(values) {}

  size_t size() const { return values_.size(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

 private:
  std::span<const Value> values_;
};

}  // namespace limn
