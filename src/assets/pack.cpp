#include "assets/pack.hpp"

#include <strings.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"

namespace limn::assets {
namespace {

using Json = nlohmann::json;

std::string checksum(const Pack& pack) {
  uLong crc = 0;
  const auto add = [&](const std::string& text) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(text.c_str()), text.size() + 1);
  };
  add(pack.entry);
  for (const auto& [path, text] : pack.sources) {
    add(path);
    add(text);
  }
  return fmt::format("{:08x}", crc);
}

Failure too_large(std::string_view what, size_t bytes) {
  return fail("pack-too-large", "{} has {} bytes, and the limit for a pack is {}", what, bytes, max_pack_bytes);
}

}  // namespace

bool is_pack(std::string_view path) {
  return strcasecmp(std::filesystem::path(path).extension().c_str(), ".limnpack") == 0;
}

Result<std::string> encode_pack(const Pack& pack) {
  std::string sources;
  for (const auto& [path, text] : pack.sources) {
    try {
      sources += fmt::format("{}\n    {}: {}", sources.empty() ? "" : ",", Json(path).dump(), Json(text).dump());
    } catch (const Json::type_error&) {
      return fail("bad-encoding", "cannot pack '{}': its name and its text must be UTF-8", path);
    }
  }
  // The version comes first, where a tool that looks at a file's first bytes finds it.
  std::string bytes =
      fmt::format("{{\n  \"limnpack\": {},\n  \"entry\": {},\n  \"sources\": {{{}\n  }},\n  \"crc32\": \"{}\"\n}}\n",
                  pack_version, Json(pack.entry).dump(), sources, checksum(pack));
  if (bytes.size() > max_pack_bytes) return too_large("this program", bytes.size());
  return bytes;
}

Result<Pack> decode_pack(std::string_view bytes, std::string_view name) {
  const auto damaged = [&](std::string_view why) {
    return fail("bad-pack", "'{}' is damaged, or is no pack: {}", name, why);
  };
  if (bytes.size() > max_pack_bytes) return too_large(fmt::format("'{}'", name), bytes.size());
  Json root = Json::parse(bytes, nullptr, false);
  if (!root.is_object()) return damaged("it is not a whole JSON object in UTF-8");
  const uint64_t version = root["limnpack"].is_number_unsigned() ? root["limnpack"].get<uint64_t>() : 0;
  if (version == 0) return damaged("it has no version number in \"limnpack\"");
  if (version > pack_version) {
    return fail("newer-pack", "'{}' is a pack of version {}, and this limn opens those up to {}; use a newer limn",
                name, version, pack_version);
  }

  if (!root["entry"].is_string()) return damaged("it has no path in \"entry\"");
  if (!root["sources"].is_object() || !std::ranges::all_of(root["sources"], &Json::is_string)) {
    return damaged("it has no texts by path in \"sources\"");
  }
  Pack pack{root["entry"].get<std::string>()};
  for (const auto& source : root["sources"].items())
    pack.sources.emplace(source.key(), source.value().get<std::string>());
  if (root["crc32"] != checksum(pack)) return damaged("its sources do not match their checksum");
  if (!pack.sources.contains(pack.entry)) return damaged("its entry is not among its sources");
  return pack;
}

}  // namespace limn::assets
