#include "assets/gltf/field.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

namespace limn::assets::gltf {
namespace {

/// Nothing that is read lies deeper, though `extras` may.
constexpr int max_depth = 16;

/// The way from `start` to `goal`, with a dot before each key.
std::optional<std::string> find_path(const nlohmann::json& start, const nlohmann::json* goal, int depth = 0) {
  if (&start == goal) return "";
  if (!start.is_structured() || depth == max_depth) return std::nullopt;
  for (auto item = start.begin(); item != start.end(); ++item) {
    const std::optional<std::string> rest = find_path(*item, goal, depth + 1);
    if (!rest) continue;
    return start.is_object() ? fmt::format(".{}{}", item.key(), *rest)
                             : fmt::format("[{}]{}", item - start.begin(), *rest);
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const nlohmann::json> parse_json(std::string_view text) {
  try {
    return std::make_shared<nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    // The library's message starts with its own id, and ends by quoting a token of any length.
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find(' ') + 1);
    Field().refuse("it is neither GLB nor valid JSON: {}", reason.substr(0, reason.find("; last read")));
  }
}

std::string Field::path() const {
  const std::string way = (root_ ? find_path(*root_, value_ ? value_ : last_present_).value_or("") : "") + rest_;
  return way.substr(way.starts_with('.') ? 1 : 0);
}

Field Field::present(const nlohmann::json& value) const {
  Field field(root_);
  field.value_ = &value;
  return field;
}

Field Field::absent(std::string_view separator, std::string_view step) const {
  Field field;
  field.root_ = root_;
  field.last_present_ = value_ ? value_ : last_present_;
  field.rest_.append(rest_).append(separator).append(step);
  return field;
}

void Field::expect(bool is_kind, std::string_view kind) const {
  if (!value_) refuse("it is missing; it must be {}", kind);
  if (!is_kind) refuse("it must be {}", kind);
}

Field Field::operator[](std::string_view key) const {
  if (!value_) return absent(".", key);
  expect(value_->is_object(), "an object");
  const auto& members = value_->get_ref<const nlohmann::json::object_t&>();
  const auto found = members.find(key);
  return found == members.end() ? absent(".", key) : present(found->second);
}

size_t Field::size() const {
  if (!value_) return 0;
  expect(value_->is_array(), "an array");
  return value_->size();
}

Field Field::at(size_t index) const {
  return index < size() ? present((*value_)[index]) : absent("", fmt::format("[{}]", index));
}

std::vector<Field> Field::items() const {
  std::vector<Field> items(size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = at(i);
  return items;
}

Field Field::follow(const Field& index) const { return at(this->index(index)); }

uint32_t Field::index(const Field& index) const {
  const uint64_t position = index.whole();
  if (position >= size()) index.refuse("there is no {}", at(position).path());
  return position;
}

uint64_t Field::whole() const {
  const double value = value_ && value_->is_number() ? value_->get<double>() : -1;
  expect(value >= 0 && value <= std::numeric_limits<uint32_t>::max() && value == std::floor(value),
         "a whole number from 0 to 4294967295");
  return static_cast<uint64_t>(value);
}

std::string_view Field::text() const {
  expect(value_ && value_->is_string(), "a string");
  return value_->get_ref<const std::string&>();
}

size_t Field::position_among(std::initializer_list<std::string_view> names) const {
  const auto found = std::ranges::find(names, text());
  if (found != names.end()) return found - names.begin();
  refuse("it must be {} or {}, not {}", fmt::to_string(fmt::join(names.begin(), found - 1, ", ")), found[-1], text());
}

float Field::number() const {
  expect(value_ && value_->is_number() && std::abs(value_->get<double>()) <= std::numeric_limits<float>::max(),
         "a number that fits in 32 bits");
  return value_->get<float>();
}

bool Field::flag() const {
  if (!value_) return false;
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

void Field::read_numbers(std::span<float> values) const {
  if (size() != values.size()) refuse("it must hold {} numbers, not {}", values.size(), size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = at(i).number();
}

}  // namespace limn::assets::gltf
