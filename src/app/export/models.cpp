#include "app/export/models.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "app/export/images.hpp"
#include "app/export/words.hpp"
#include "assets/gltf/draco.hpp"
#include "assets/uri.hpp"

namespace limn::app {
namespace {

using assets::gltf::ComponentType;
using assets::gltf::Decoded;
using assets::gltf::Field;
using Json = nlohmann::json;

constexpr const char* draco = "KHR_draco_mesh_compression";
constexpr const char* meshopt = "EXT_meshopt_compression";
constexpr uint32_t file_header_bytes = 12;
constexpr uint32_t chunk_header_bytes = 8;

std::string_view json_of(std::string_view file) {
  if (!file.starts_with(glb_signature)) return file;
  uint32_t size = 0;
  std::memcpy(&size, &file[file_header_bytes], sizeof size);
  return file.substr(file_header_bytes + chunk_header_bytes, size);
}

void pad_to_words(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

template <class Index>
std::string bytes_of(const std::vector<Index>& indices) {
  return {reinterpret_cast<const char*>(indices.data()), indices.size() * sizeof(Index)};
}

/// The model has loaded, so what is wrong in it is in a part that nothing reads. Such a part is left without its data.
void if_sound(FunctionRef<void()> work) try {
  work();
} catch (const assets::gltf::Refusal&) {  // NOLINT(bugprone-empty-catch)
} catch (const Json::exception&) {        // NOLINT(bugprone-empty-catch)
}

/// Serves one file as it was, though an editor may be writing it, so that what is repacked is what has loaded.
class Pinned final : public Resolver {
 public:
  Pinned(Resolver& others, const std::string& path, const std::string& file)
      : others_(others), path_(path), file_(file) {}

  Result<std::string> read(std::string_view path) override { return path == path_ ? file_ : others_.read(path); }
  std::string display_name(std::string_view path) const override { return others_.display_name(path); }

 private:
  Resolver& others_;
  const std::string& path_;
  const std::string& file_;
};

/// Every index keeps its meaning, so what replaces a compressed mesh or an image takes over its buffer view.
class Repacker {
 public:
  Repacker(Resolver& resolver, const std::string& path, const std::string& file, sketch::Readings needed)
      : path_(path),
        needed_(std::move(needed)),
        document_(resolver, path, file),
        json_(*assets::gltf::parse_json(json_of(file))) {}

  Result<RepackedModel> run(assets::ModelContents contents) {
    if (!json_["bufferViews"].is_array()) json_["bufferViews"] = Json::array();
    for_each("meshes", [&](const Field& mesh, size_t index) {
      for (size_t i = 0; i < mesh["primitives"].size(); ++i)
        if_sound([&] { expand_draco(mesh["primitives"].at(i), json_["meshes"][index]["primitives"][i]); });
    });
    if (contents == assets::ModelContents::everything) {
      for_each("images", [&](const Field& image, size_t index) { prepare_image(image, json_["images"][index]); });
    } else {
      for_each("images", [&](const Field& image, size_t) { views_[view_of(image)] = {}; });
      json_.erase("images");
    }
    for_each("bufferViews", [&](const Field& view, size_t index) {
      if (!views_.contains(index)) views_[index] = document_.view_contents(view);
    });
    for (const char* list : {"extensionsUsed", "extensionsRequired"}) forget_compression(list);
    LIMN_LET(std::string glb, write());
    return RepackedModel{std::move(glb), std::move(images_)};
  }

 private:
  void for_each(const char* array, FunctionRef<void(const Field&, size_t)> visit) {
    if_sound([&] {
      const Field items = document_.root()[array];
      for (size_t i = 0; i < items.size(); ++i) if_sound([&] { visit(items.at(i), i); });
    });
  }

  size_t view_of(const Field& owner) const { return document_.index("bufferViews", owner["bufferView"]); }

  size_t add_view(std::string bytes) {
    const size_t index = json_["bufferViews"].size();
    json_["bufferViews"].push_back(Json::object());
    views_[index] = std::move(bytes);
    return index;
  }

  size_t add_accessor(Json accessor, size_t view, ComponentType type, size_t count) {
    accessor.erase("byteOffset");
    accessor.update({{"bufferView", view}, {"componentType", static_cast<int>(type)}, {"count", count}});
    json_["accessors"].push_back(std::move(accessor));
    return json_["accessors"].size() - 1;
  }

  void expand_draco(const Field& field, Json& primitive) {
    const Field compression = field.extension(draco);
    if (!compression) return;
    const assets::gltf::DracoMesh mesh(document_, compression, UINT32_MAX);
    for (const auto& [name, index] : primitive["attributes"].items()) {
      const std::optional<Decoded> decoded = mesh.attribute(name);
      if (!decoded) continue;
      const size_t view = add_view({decoded->bytes.begin(), decoded->bytes.end()});
      index = add_accessor(json_["accessors"].at(index.get<size_t>()), view, decoded->type, decoded->count);
    }
    const std::vector<uint32_t> indices = mesh.indices();
    const bool narrow = std::ranges::max(indices) < UINT16_MAX;
    const size_t view = view_of(compression);
    views_[view] = narrow ? bytes_of(std::vector<uint16_t>(indices.begin(), indices.end())) : bytes_of(indices);
    json_["bufferViews"][view] = Json::object();
    primitive["indices"] =
        add_accessor({{"type", "SCALAR"}}, view, narrow ? ComponentType::u16 : ComponentType::u32, indices.size());
    primitive.erase("mode");
    primitive["extensions"].erase(draco);
  }

  void prepare_image(const Field& field, Json& image) {
    const Field uri = field["uri"];
    const std::optional<std::string> file = uri ? assets::resolve_uri(path_, uri.text()) : std::nullopt;
    if (file) {
      if (needed_.contains(*file)) images_.insert(*file);
      return;
    }
    const std::string_view bytes =
        uri ? document_.contents(uri) : document_.view_contents(document_.follow("bufferViews", field["bufferView"]));
    std::optional<std::string> converted = field.take(convert_image(bytes, path_));
    if (converted) image["mimeType"] = "application/octet-stream";
    if (uri) {
      image["bufferView"] = add_view(converted.value_or(std::string(bytes)));
      image.erase("uri");
    } else if (converted) {
      views_[view_of(field)] = std::move(*converted);
    }
  }

  void forget_compression(const char* list) {
    if (!json_.contains(list) || !json_[list].is_array()) return;
    std::erase_if(json_[list].get_ref<Json::array_t&>(),
                  [](const Json& name) { return name == draco || name == meshopt; });
    if (json_[list].empty()) json_.erase(list);
  }

  Result<std::string> write() {
    std::string binary;
    for (size_t index = 0; Json & view : json_["bufferViews"]) {
      const std::string& bytes = views_[index++];
      if (!view.is_object()) view = Json::object();
      view.erase("extensions");
      view.update({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
      pad_to_words(binary += bytes, '\0');
    }
    json_["buffers"] = Json::array({{{"byteLength", binary.size()}}});
    std::string text = json_.dump(-1, ' ', false, Json::error_handler_t::replace);
    pad_to_words(text, ' ');
    const uint64_t size = file_header_bytes + 2 * chunk_header_bytes + text.size() + binary.size();
    if (size > INT32_MAX) return fail("model-too-large", "'{}' takes more than 2 GiB once it is unpacked", path_);
    const auto chunk = [](std::string_view type, const std::string& bytes) {
      return words({static_cast<uint32_t>(bytes.size())}).append(type).append(bytes);
    };
    return std::string(glb_signature) + words({2, static_cast<uint32_t>(size)}) + chunk("JSON", text) +
           chunk({"BIN\0", 4}, binary);
  }

  const std::string& path_;
  sketch::Readings needed_;
  assets::gltf::Document document_;
  Json json_;
  std::map<size_t, std::string> views_;
  sketch::PathSet images_;
};

}  // namespace

Result<RepackedModel> repack_model(Resolver& resolver, const std::string& path, assets::ModelContents contents,
                                   Jobs& jobs) {
  LIMN_LET(const std::string file, resolver.read(path));
  Pinned pinned(resolver, path, file);
  sketch::NotingResolver noting(pinned);
  LIMN_TRY(assets::load_prefab(noting, path, jobs, contents));
  return Repacker(resolver, path, file, noting.take_readings()).run(contents);
}

}  // namespace limn::app
