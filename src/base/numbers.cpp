#include "base/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace limn {

template <class Real>
std::errc parse_real(std::string_view text, Real& value, bool hex) {
#ifdef __EMSCRIPTEN__  // Its library has `from_chars` only for integers.
  const std::string whole = (hex ? "0x" : "") + std::string(text);
  char* end = nullptr;
  value = static_cast<Real>(std::strtod(whole.c_str(), &end));
  if (text.empty() || end != whole.c_str() + whole.size()) return std::errc::invalid_argument;
  return std::isinf(value) ? std::errc::result_out_of_range : std::errc();
#else
  const auto format = hex ? std::chars_format::hex : std::chars_format::general;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
#endif
}
template std::errc parse_real(std::string_view, float&, bool);
template std::errc parse_real(std::string_view, double&, bool);

std::vector<float> parse_numbers(std::string_view text) {
  std::vector<float> values;
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::string_view part = trim(text.substr(start, end - start));
    if (parse_real(part, values.emplace_back()) != std::errc() || !std::isfinite(values.back())) return {};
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
