#pragma once

#include <nlohmann/json.hpp>

#include "app/process.hpp"

namespace limn::app {

/// Writes `square.bin`, and gives a glTF file's JSON: a square of side 2 around the origin that faces +z, in an unlit
/// colour.
inline nlohmann::json square_model(const test::Scratch& folder, std::array<float, 4> color = {1, 0, 0, 1}) {
  constexpr std::array<float, 31> numbers{-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0,  // Corners.
                                          0,  0,  1, 0, 0,  1, 0,  0, 1, 0, 0, 1,  // Normals.
                                          0,  -1, 0, 0, 1,  0, 0};                 // A time, and two places.
  folder.write("square.bin", {reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
  nlohmann::json model = nlohmann::json::parse(R"({
    "asset": {"version": "2.0"},
    "extensionsUsed": ["KHR_materials_unlit"],
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "mode": 5, "material": 0}]}],
    "materials": [{"extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {"metallicFactor": 0}}],
    "buffers": [{"uri": "square.bin", "byteLength": 124}],
    "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 48},
                    {"buffer": 0, "byteOffset": 96, "byteLength": 28}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4, "min": [-1, -1, 0], "max": [1, 1, 0]},
      {"bufferView": 1, "componentType": 5126, "type": "VEC3", "count": 4},
      {"bufferView": 2, "componentType": 5126, "type": "SCALAR", "count": 1, "min": [0], "max": [0]},
      {"bufferView": 2, "componentType": 5126, "type": "VEC3", "count": 1, "byteOffset": 4},
      {"bufferView": 2, "componentType": 5126, "type": "VEC3", "count": 1, "byteOffset": 16}]})");
  model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = color;
  return model;
}

/// They hold the square one unit to the left, and one to the right.
inline void add_animations(nlohmann::json& model) {
  for (const auto& [name, place] : {std::pair("left", 3), std::pair("to the \"{right}\"", 4)}) {
    model["animations"].push_back(
        {{"name", name},
         {"samplers", {{{"input", 2}, {"output", place}}}},
         {"channels", {{{"sampler", 0}, {"target", {{"node", 0}, {"path", "translation"}}}}}}});
  }
}

}  // namespace limn::app
