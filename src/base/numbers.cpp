#include "base/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace limn {

std::vector<float> parse_numbers(std::string_view text) {
  std::vector<float> values;
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::string_view part = trim(text.substr(start, end - start));
    const auto [stop, error] = std::from_chars(part.data(), part.data() + part.size(), values.emplace_back());
    if (error != std::errc() || stop != part.data() + part.size() || !std::isfinite(values.back())) return {};
  }
  return values;
}

std::vector<float> parse_hex_color(std::string_view text) {
  if (!text.starts_with('#') || (text.size() != 7 && text.size() != 9)) return {};
  std::vector<float> channels;
  for (const char* at = text.data() + 1; at != text.data() + text.size(); at += 2) {
    uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return {};
    channels.push_back(static_cast<float>(byte) / 255);
  }
  return channels;
}

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace limn
