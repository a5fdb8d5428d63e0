#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "assets/gltf.hpp"
#include "assets/png_file.hpp"
#include "scene/tables.hpp"
#include "support/results.hpp"

namespace limn::assets {

using nlohmann::json;
using Indices = std::vector<uint32_t>;

template <class Component>
constexpr int component_type =
    std::is_same_v<Component, float> ? 5126 : 5120 + (sizeof(Component) / 2) * 2 + std::is_unsigned_v<Component>;

inline const scene::Image& image_of(const MaterialTexture& texture) {
  if (!texture.picture) throw std::runtime_error("the slot is empty");
  return scene::Access::state(texture.picture)->image;
}

/// Starts as a model of one triangle, which each test alters.
class Gltf : public testing::Test {
 protected:
  Gltf() { attribute("POSITION") = add<float>("VEC3", 3, {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

  void set(const char* members) { file.update(json::parse(members)); }
  json& primitive() { return file["meshes"][0]["primitives"][0]; }
  json& attribute(const char* name) { return primitive()["attributes"][name]; }
  json& accessor() { return file["accessors"].back(); }

  size_t add_view(std::string_view bytes) {
    file["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
    binary += bytes;
    file["buffers"][0]["byteLength"] = binary.size();
    return file["bufferViews"].size() - 1;
  }

  template <class Component>
  size_t add_view(const std::vector<Component>& values) {
    return add_view({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Component)});
  }

  template <class Component>
  size_t add(const char* type, size_t count, const std::vector<Component>& values, bool normalized = false) {
    file["accessors"].push_back({{"bufferView", add_view(values)},
                                 {"componentType", component_type<Component>},
                                 {"type", type},
                                 {"count", count},
                                 {"normalized", normalized}});
    return file["accessors"].size() - 1;
  }

  void add_normals(size_t count = 3) {
    std::vector<float> normals(count * 3, 1);
    attribute("NORMAL") = add("VEC3", count, normals);
  }

  void add_textured_material() {
    files.set("models/a.png", test::png_file(1, {{1, 2, 3, 4}}));
    file.update(json::parse(R"({"images": [{"uri": "a.png"}], "textures": [{"source": 0}],
      "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]})"));
    primitive()["material"] = 0;
  }

  std::string as_glb() {
    file["buffers"][0].erase("uri");
    const auto word = [](uint32_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
    const std::string text = file.dump();
    const std::string chunks =
        word(text.size()) + "JSON" + text + word(binary.size()) + std::string("BIN\0", 4) + binary;
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
  }

  void store(std::string bytes) {
    files.set("models/a.gltf", std::move(bytes));
    files.set("models/a.bin", binary);
  }

  Result<LoadedModel> load_bytes(std::string bytes, ModelContents contents = ModelContents::everything) {
    store(std::move(bytes));
    return load_gltf(files, "models/a.gltf", jobs, contents);
  }
  Result<LoadedModel> load() { return load_bytes(file.dump()); }
  scene::FlatModel model() { return test::must(load()).model; }
  scene::Geometry mesh() { return model().meshes.at(0); }

  Result<scene::Prefab> load_whole(const json& text) {
    store(text.dump());
    return load_prefab(files, "models/a.gltf", jobs).map([](const LoadedPrefab& loaded) { return *loaded.prefab; });
  }
  scene::Prefab prefab() { return test::must(load_whole(file)); }
  scene::Primitive first_primitive() { return prefab().meshes.at(0).primitives.at(0); }

  json with(const char* pointer, const json& value) const {
    json changed = file;
    changed[json::json_pointer(pointer)] = value;
    return changed;
  }

  /// The error of the model with one value changed, as `id: message`.
  std::string error_with(const char* pointer, const json& value) {
    const Result<LoadedModel> loaded = load_bytes(with(pointer, value).dump());
    return loaded ? "ok" : std::string(loaded.error().id) + ": " + loaded.error().message;
  }

  /// With one value changed, the whole file is refused with a message that goes on as `text` does.
  void expect_error(const char* pointer, const json& value, const std::string& text) {
    const Result<scene::Prefab> loaded = load_whole(with(pointer, value));
    EXPECT_THAT(loaded ? "ok" : loaded.error().message, testing::StartsWith("in 'models/a.gltf', " + text));
  }

  json file = json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                              "buffers": [{"uri": "a.bin"}]})");
  std::string binary;
  MemoryResolver files;
  Jobs jobs{2};
};

}  // namespace limn::assets
