#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "blueprint/source.hpp"

namespace limn::toys {

/// A value in JSON that other tools wrote, or the lack of one. What is of the wrong type reads as missing.
class Json {
 public:
  /// Reads so many bytes of the file from `start`. An error gives the line and the column in the file.
  static Result<Json> parse(const Source& file, size_t start = 0, size_t length = std::string::npos);

  Json operator[](const std::string& key) const;
  std::vector<Json> items() const;
  std::vector<std::pair<std::string, Json>> members() const;

  explicit operator bool() const { return value_ != nullptr; }
  bool is_list() const;
  /// A number's is as it would be written.
  std::optional<std::string> text() const;
  /// Also from a boolean, and from either in a string. It is within the range of an `f32`.
  std::optional<double> number() const;
  bool flag() const { return number().value_or(0) > 0; }

 private:
  Json part(const nlohmann::json& value) const;

  std::shared_ptr<const nlohmann::json> value_;
};

}  // namespace limn::toys
