#pragma once

#include <array>
#include <bit>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.hpp"

namespace limn::assets::gltf {

/// Any value in a file may be wrong, so the reader throws this, to be caught where loading began.
struct Refusal {
  std::string part;  ///< Such as `accessors[2].count`. Empty for the file as a whole.
  Diagnostic error;
};

/// The result must outlive every `Field` in it.
std::shared_ptr<const nlohmann::json> parse_json(std::string_view text);

/// A value in a glTF file's JSON, or the place where one is absent. Asking for the wrong type refuses the file, as does
/// asking for an absent value without a fallback.
class Field {
 public:
  Field() = default;
  explicit Field(const nlohmann::json* root) : root_(root), value_(root) {}

  explicit operator bool() const { return value_ != nullptr; }
  /// Searches the file, so it is only for messages.
  std::string path() const;
  /// The items of an array sort in their order.
  bool operator<(const Field& other) const { return std::less()(value_, other.value_); }

  /// The members of what is absent are absent.
  Field operator[](std::string_view key) const;
  Field extension(std::string_view name) const { return (*this)["extensions"][name]; }
  /// An absent array is empty.
  size_t size() const;
  Field at(size_t index) const;
  std::vector<Field> items() const;
  /// The item of this array that `index` refers to, or its position. Refuses `index` if there is none.
  Field follow(const Field& index) const;
  uint32_t index(const Field& index) const;

  /// A whole number below 2^32, so that products of two cannot overflow.
  uint64_t whole() const;
  uint64_t whole(uint64_t fallback) const { return value_ ? whole() : fallback; }
  std::string_view text() const;
  std::string_view text(std::string_view fallback) const { return value_ ? text() : fallback; }
  /// An object's name, which may be empty.
  std::string name() const { return std::string((*this)["name"].text("")); }
  float number() const;
  float number(float fallback) const { return value_ ? number() : fallback; }
  /// False if absent.
  bool flag() const;

  /// The position of a string among `names`.
  template <class Choice>
  Choice choice(std::initializer_list<std::string_view> names) const {
    return static_cast<Choice>(position_among(names));
  }
  template <class Choice>
  Choice choice(std::initializer_list<std::string_view> names, Choice fallback) const {
    return value_ ? choice<Choice>(names) : fallback;
  }

  /// An array of exactly so many.
  void read_numbers(std::span<float> values) const;

  /// A vector or a matrix of floats.
  template <class Vector>
  Vector numbers(Vector fallback) const {
    auto values = std::bit_cast<std::array<float, sizeof(Vector) / sizeof(float)>>(fallback);
    if (value_) read_numbers(values);
    return std::bit_cast<Vector>(values);
  }

  /// These leave `target` alone if the value is absent.
  void read_into(float& target) const { target = number(target); }
  void read_into(auto& target) const { target = numbers(target); }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) const {
    refuse(fail("bad-model", format, args...));
  }
  [[noreturn]] void refuse(const Failure& failure) const { throw Refusal{path(), failure.value()}; }

  /// The value of something that was done for this field, whose error refuses the file.
  template <class T>
  T take(Result<T> result) const {
    if (!result) refuse(Failure(result.error()));
    if constexpr (!std::is_void_v<T>) return std::move(*result);
  }

 private:
  Field present(const nlohmann::json& value) const;
  Field absent(std::string_view separator, std::string_view step) const;
  void expect(bool is_kind, std::string_view kind) const;
  size_t position_among(std::initializer_list<std::string_view> names) const;

  const nlohmann::json* root_ = nullptr;
  const nlohmann::json* value_ = nullptr;
  // If it is absent, the last value on the way that is there, and the rest of the way.
  const nlohmann::json* last_present_ = nullptr;
  std::string rest_;
};

}  // namespace limn::assets::gltf
