#pragma once

#include <map>
#include <string>
#include <string_view>

#include "limn/result.hpp"

/// The `.limnpack` file: a program's sources as one JSON object. docs/packs.md gives the format.
namespace limn::assets {

inline constexpr uint64_t pack_version = 1;
inline constexpr size_t max_pack_bytes = size_t{64} << 20U;

struct Pack {
  std::string entry;
  std::map<std::string, std::string, std::less<>> sources;  ///< By path from the entry's folder.

  bool operator==(const Pack&) const = default;
};

/// By its extension, in any case.
bool is_pack(std::string_view path);

/// Equal packs give equal bytes.
Result<std::string> encode_pack(const Pack& pack);
/// Errors call the file `name`.
Result<Pack> decode_pack(std::string_view bytes, std::string_view name);

}  // namespace limn::assets
