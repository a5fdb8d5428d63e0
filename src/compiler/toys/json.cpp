#include "compiler/toys/json.hpp"

#include <cfloat>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/numbers.hpp"

namespace limn::toys {
namespace {

/// Without the library's own id and position, nor what it read, which may be a whole shader.
std::string_view reason_in(std::string_view message) {
  message.remove_prefix(message.find("] ") + 2);
  if (const size_t dash = message.find(" - "); dash != std::string_view::npos) message.remove_prefix(dash + 3);
  return message.substr(0, message.find("; last read"));
}

}  // namespace

Result<Json> Json::parse(const Source& file, size_t start, size_t length) {
  const std::string_view text = std::string_view(file.text()).substr(start, length);
  try {
    Json whole;
    whole.value_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text, nullptr, true, true));
    return whole;
  } catch (const nlohmann::json::exception& error) {
    const auto* placed = dynamic_cast<const nlohmann::json::parse_error*>(&error);
    const size_t at = placed != nullptr ? std::min(placed->byte - 1, text.size()) : 0;
    const size_t before = text.find_last_not_of(" \t\r\n", at - 1);
    const bool trails = at < text.size() && before < at && text[before] == ',' && (text[at] == ']' || text[at] == '}');
    Failure failure = fail("bad-json", "this is not valid JSON: {}",
                           trails ? "no comma may follow the last entry" : reason_in(error.what()));
    failure.value().place = file.place(static_cast<uint32_t>(start + at), 1);
    return failure;
  }
}

Json Json::part(const nlohmann::json& value) const {
  Json result;
  if (!value.is_null()) result.value_ = {value_, &value};
  return result;
}

Json Json::operator[](const std::string& key) const {
  return value_ && value_->contains(key) ? part(value_->at(key)) : Json();
}

std::vector<Json> Json::items() const {
  std::vector<Json> all;
  if (!is_list()) return all;
  for (const nlohmann::json& each : *value_) all.push_back(part(each));
  return all;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
  std::vector<std::pair<std::string, Json>> all;
  if (!value_ || !value_->is_object()) return all;
  for (const auto& each : value_->items()) all.emplace_back(each.key(), part(each.value()));
  return all;
}

bool Json::is_list() const { return value_ && value_->is_array(); }

std::optional<std::string> Json::text() const {
  if (value_ && value_->is_string()) return value_->get<std::string>();
  return value_ && value_->is_number() ? std::optional(fmt::format("{}", value_->get<double>())) : std::nullopt;
}

std::optional<double> Json::number() const {
  if (!value_) return std::nullopt;
  if (value_->is_number()) return std::clamp<double>(value_->get<double>(), -FLT_MAX, FLT_MAX);
  if (value_->is_boolean()) return value_->get<bool>();
  const std::string written = text().value_or("");
  if (written == "true" || written == "false") return written == "true";
  const std::vector<float> numbers = parse_numbers(written);
  return numbers.size() == 1 ? std::optional<double>(numbers[0]) : std::nullopt;
}

}  // namespace limn::toys
