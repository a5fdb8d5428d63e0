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

/// Any value in a file may be wrong, so the reader throws this and `load_gltf` catches it.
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
  explicit Field(const nlohmann::json* value, std::string path = {}) : value_(value), path_(std::move(path)) {}

  explicit operator bool() const { return value_ != nullptr; }
  const std::string& path() const { return path_; }

  /// The members of what is absent are absent.
  Field operator[](std::string_view key) const;
  Field extension(std::string_view name) const { return (*this)["extensions"][name]; }
  /// An absent array is empty.
  size_t size() const;
  Field at(size_t index) const;
  std::vector<Field> items() const;

  /// A whole number below 2^32, so that products of two cannot overflow.
  uint64_t whole() const;
  uint64_t whole(uint64_t fallback) const { return value_ ? whole() : fallback; }
  std::string_view text() const;
  std::string_view text(std::string_view fallback) const { return value_ ? text() : fallback; }
  float number(float fallback) const;
  /// False if absent.
  bool flag() const;

  /// A vector or a matrix of floats.
  template <class Vector>
  Vector numbers(Vector fallback) const {
    auto values = std::bit_cast<std::array<float, sizeof(Vector) / sizeof(float)>>(fallback);
    if (value_) read_numbers(values);
    return std::bit_cast<Vector>(values);
  }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<const Args&...> format, const Args&... args) const {
    refuse(fail("bad-model", format, args...));
  }
  [[noreturn]] void refuse(const Failure& failure) const { throw Refusal{path_, failure.value()}; }

  /// The value of something that was done for this field, whose error refuses the file.
  template <class T>
  T take(Result<T> result) const {
    if (!result) refuse(Failure(result.error()));
    if constexpr (!std::is_void_v<T>) return std::move(*result);
  }

 private:
  void expect(bool is_kind, std::string_view kind) const;
  void read_numbers(std::span<float> values) const;

  const nlohmann::json* value_ = nullptr;
  std::string path_;
};

}  // namespace limn::assets::gltf
