#include "compiler/back/js/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/back/js/lanes.hpp"

namespace limn::back::js {
namespace {

constexpr size_t row_length = 110;

std::string write_lines(std::string_view text) {
  std::string result = "`";
  for (const char c : text) {
    if (c == '`' || c == '\\' || c == '$') result += '\\';
    result += c == '\r' ? "\\r" : std::string(1, c);
  }
  return result + '`';
}

std::string write_key(const std::string& key) {
  const bool is_name = std::ranges::all_of(key, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return is_name ? key : js::quoted(key);
}

}  // namespace

std::string write_data(const nlohmann::ordered_json& data, size_t depth) {
  if (const auto* text = data.get_ptr<const std::string*>())
    return text->find('\n') == std::string::npos ? js::quoted(*text) : write_lines(*text);
  if (!data.is_structured() || data.empty()) return data.dump();
  std::vector<std::string> items;
  for (const auto& each : data.items())
    items.push_back((data.is_object() ? write_key(each.key()) + ": " : "") + write_data(each.value(), depth + 1));

  const std::string row = fmt::format("{}", fmt::join(items, ", "));
  if (data.front().is_number() && data.is_array()) return '[' + row + ']';
  if (2 * depth + row.size() < row_length && row.find('\n') == std::string::npos)
    return data.is_object() ? "{ " + row + " }" : '[' + row + ']';
  const std::string indent = '\n' + std::string(2 * depth, ' ');
  std::string text(1, data.is_object() ? '{' : '[');
  for (const std::string& item : items) text += fmt::format("{}  {},", indent, item);
  return text + indent + (data.is_object() ? '}' : ']');
}

}  // namespace limn::back::js
