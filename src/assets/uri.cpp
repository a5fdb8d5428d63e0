#include "assets/uri.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <filesystem>

namespace limn::assets {
namespace {

/// A percent sign that starts no escape stands for itself, as it does in a browser.
std::string decode_percents(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    uint8_t byte = text[i];
    if (text[i] == '%' &&
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() == 2) {
      bytes.push_back(static_cast<char>(byte));
      i += 2;
    } else {
      bytes.push_back(text[i]);
    }
  }
  return bytes;
}

constexpr uint8_t not_base64 = 0xFF;
constexpr auto base64_values = [] {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<uint8_t, 256> values{};
  values.fill(not_base64);
  for (size_t i = 0; i < digits.size(); ++i) values[static_cast<uint8_t>(digits[i])] = static_cast<uint8_t>(i);
  return values;
}();

std::optional<std::string> decode_base64(std::string_view text) {
  while (text.ends_with('=')) text.remove_suffix(1);
  std::string bytes(text.size() * 3 / 4, '\0');
  char* next = bytes.data();
  uint32_t bits = 0;
  unsigned held = 0;
  for (const char digit : text) {
    const uint8_t value = base64_values[static_cast<uint8_t>(digit)];
    if (value == not_base64) return std::nullopt;
    bits = bits << 6U | value;
    held += 6;
    if (held >= 8) {
      held -= 8;
      *next++ = static_cast<char>(bits >> held);
    }
  }
  return bytes;
}

}  // namespace

std::optional<std::string> decode_data_uri(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::string_view data = uri.substr(comma + 1);
  return uri.substr(0, comma).ends_with(";base64") ? decode_base64(data) : decode_percents(data);
}

std::optional<std::string> resolve_uri(std::string_view base, std::string_view uri) {
  const bool has_scheme = uri.find(':') < uri.find('/');
  std::string path = decode_percents(uri);
  std::ranges::replace(path, '\\', '/');
  if (has_scheme || path.empty() || path.starts_with('/') || path.find('\0') != std::string::npos) return std::nullopt;
  return (std::filesystem::path(base).parent_path() / path).lexically_normal().generic_string();
}

}  // namespace limn::assets
