#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <vector>

namespace limn::test {

enum class PngColor : uint8_t { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

inline std::string big_endian(uint32_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
          static_cast<char>(value)};
}

inline std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// `chunks` go before the pixels.
inline std::string png_file(uint32_t width, const std::vector<std::vector<uint8_t>>& rows,
                            PngColor color = PngColor::rgba, uint8_t bits = 8, const std::string& chunks = {}) {
  std::vector<uint8_t> lines;
  for (const std::vector<uint8_t>& row : rows) {
    lines.push_back(0);
    lines.insert(lines.end(), row.begin(), row.end());
  }
  uLongf size = compressBound(lines.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, lines.data(), lines.size());
  packed.resize(size);
  const std::string header = big_endian(width) + big_endian(rows.size()) +
                             std::string{static_cast<char>(bits), static_cast<char>(color), 0, 0, 0};
  return "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", header) + chunks + png_chunk("IDAT", packed) + png_chunk("IEND", "");
}

}  // namespace limn::test
