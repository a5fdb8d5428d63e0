#include <glm/geometric.hpp>
#include <numbers>

#include "assets/gltf_fixture.hpp"

namespace limn::assets {
namespace {

using scene::FlatModel;
using scene::Geometry;
using test::error_id;
using test::must;
using testing::HasSubstr;

const MaterialTexture& texture(const scene::Prefab& model, TextureSlot slot) {
  return model.materials.at(0).texture(slot);
}

TEST_F(Gltf, FillsInIndicesNormalsTangentsAndAMaterial) {
  const FlatModel loaded = model();
  EXPECT_EQ(loaded.meshes[0].indices, (Indices{0, 1, 2}));
  const Vertex vertex = loaded.meshes[0].vertices[1];
  EXPECT_EQ(vertex.position, glm::vec3(1, 0, 0));
  EXPECT_EQ(vertex.normal, glm::vec3(0, 0, 1));
  EXPECT_EQ(vertex.tangent, glm::vec4(1, 0, 0, 1));
  EXPECT_EQ(vertex.color, glm::vec4(1));
  EXPECT_EQ(prefab().materials.at(loaded.parts.at(0).material).pbr.metallic, 1);
}

TEST_F(Gltf, GivesEachFaceItsOwnNormalIfThereAreNone) {
  attribute("POSITION") = add<float>("VEC3", 4, {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1});
  primitive()["indices"] = add<uint8_t>("SCALAR", 6, {0, 1, 2, 0, 2, 3});
  const Geometry folded = mesh();
  EXPECT_EQ(folded.vertices.at(folded.indices[0]).normal, glm::vec3(0, 0, 1));
  EXPECT_EQ(folded.vertices.at(folded.indices[3]).normal, glm::vec3(1, 0, 0));
}

TEST_F(Gltf, ReadsAnAccessorWithNoOffset) {
  file["bufferViews"][0].erase("byteOffset");
  EXPECT_EQ(mesh().vertices[2].position, glm::vec3(0, 1, 0));
}

TEST_F(Gltf, ReadsInterleavedAccessorsByTheirStride) {
  attribute("POSITION") = add<float>("VEC3", 3, {0, 0, 0, 1, 2, 1, 0, 0, 3, 4, 0, 7, 0, 5, 6});
  file["bufferViews"].back()["byteStride"] = 20;
  file["accessors"].push_back(accessor());
  accessor().update({{"type", "VEC2"}, {"byteOffset", 12}});
  attribute("TEXCOORD_0") = 2;
  EXPECT_EQ(mesh().vertices[2].position, glm::vec3(0, 7, 0));
  EXPECT_EQ(mesh().vertices[2].uv, glm::vec2(5, 6));
}

TEST_F(Gltf, ReadsSparseAccessorsWithOrWithoutABufferView) {
  accessor()["sparse"] = {{"count", 1},
                          {"indices", {{"bufferView", add_view<uint16_t>({2})}, {"componentType", 5123}}},
                          {"values", {{"bufferView", add_view<float>({7, 8, 9})}}}};
  EXPECT_EQ(mesh().vertices[1].position, glm::vec3(1, 0, 0));
  EXPECT_EQ(mesh().vertices[2].position, glm::vec3(7, 8, 9));
  accessor().erase("bufferView");
  EXPECT_EQ(mesh().vertices[1].position, glm::vec3(0));
  EXPECT_EQ(mesh().vertices[2].position, glm::vec3(7, 8, 9));
  binary[36] = 3;
  EXPECT_THAT(error_with("/scene", 0), HasSubstr("accessors[0].sparse.indices: it replaces element 3"));
}

TEST_F(Gltf, ReadsThreeBytesPaddedOrTight) {
  attribute("COLOR_0") = add<uint8_t>("VEC3", 3, {0, 0, 0, 9, 0, 0, 0, 9, 255, 51, 0}, true);
  file["bufferViews"].back()["byteStride"] = 4;
  EXPECT_EQ(mesh().vertices[2].color, glm::vec4(1, 0.2, 0, 1));
  attribute("COLOR_0") = add<uint8_t>("VEC3", 3, {0, 0, 0, 0, 0, 0, 0, 51, 255}, true);
  EXPECT_EQ(mesh().vertices[2].color, glm::vec4(0, 0.2, 1, 1));
}

TEST_F(Gltf, ReadsQuantisedAndNormalisedComponents) {
  file["extensionsRequired"] = {"KHR_mesh_quantization"};
  attribute("POSITION") = add<int16_t>("VEC3", 3, {-300, 0, 7, 1, 0, 0, 0, 1, 0});
  attribute("NORMAL") = add<int8_t>("VEC3", 3, {-128, 0, 0, 0, 127, 0, 0, 0, 127}, true);
  attribute("TANGENT") = add<int8_t>("VEC4", 3, {0, 127, 0, -128, 127, 0, 0, 127, 127, 0, 0, 127}, true);
  attribute("TEXCOORD_0") = add<int16_t>("VEC2", 3, {-32768, 32767, 0, 0, 0, 0}, true);
  attribute("COLOR_0") = add<uint16_t>("VEC4", 3, {65535, 0, 0, 13107, 0, 0, 0, 0, 0, 0, 0, 0}, true);
  const Vertex vertex = mesh().vertices[0];
  EXPECT_EQ(vertex.position, glm::vec3(-300, 0, 7));
  EXPECT_EQ(vertex.normal, glm::vec3(-1, 0, 0));
  EXPECT_EQ(vertex.tangent, glm::vec4(0, 1, 0, -1));
  EXPECT_EQ(vertex.uv, glm::vec2(-1, 1));
  EXPECT_EQ(vertex.color, glm::vec4(1, 0, 0, 0.2));
}

TEST_F(Gltf, TurnsStripsAndFansIntoTriangles) {
  attribute("POSITION") = add("VEC3", 5, std::vector<float>(15));
  add_normals(5);
  primitive()["mode"] = 5;
  EXPECT_EQ(mesh().indices, (Indices{0, 1, 2, 1, 3, 2, 2, 3, 4}));
  primitive()["mode"] = 6;
  primitive()["indices"] = add<uint32_t>("SCALAR", 5, {4, 3, 2, 1, 0});
  EXPECT_EQ(mesh().indices, (Indices{3, 2, 4, 2, 1, 4, 1, 0, 4}));
}

TEST_F(Gltf, TakesOnlyTheVerticesThatAPrimitiveUses) {
  attribute("POSITION") = add<float>("VEC3", 5, {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4});
  add_normals(5);
  primitive()["indices"] = add<uint16_t>("SCALAR", 3, {3, 1, 2});
  const Geometry part = mesh();
  EXPECT_EQ(part.vertices.size(), 3U);
  EXPECT_EQ(part.vertices.at(part.indices[0]).position, glm::vec3(3));
}

TEST_F(Gltf, SaysWhenItLeavesOutPointsAndLines) {
  file["meshes"][0]["primitives"].push_back(primitive());
  primitive()["mode"] = 3;
  const LoadedModel loaded = must(load());
  EXPECT_EQ(loaded.model.parts.size(), 1U);
  EXPECT_EQ(loaded.warnings.at(0).id, "not-triangles");
  EXPECT_THAT(error_with("/meshes/0/primitives/1/mode", 0), HasSubstr("empty-model"));
}

TEST_F(Gltf, FlattensTheDefaultSceneToWorldTransforms) {
  file.update(json::parse(R"({"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}], "nodes": [{"mesh": 0},
    {"matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1], "children": [2]},
    {"mesh": 0, "translation": [10, 0, 0], "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 3, 4]}]})"));
  const FlatModel loaded = model();
  ASSERT_EQ(loaded.parts.size(), 1U);
  EXPECT_LT(glm::distance(loaded.parts[0].transform * glm::vec4(1, 0, 0, 1), glm::vec4(10, 2, 5, 1)), 1e-5);
}

TEST_F(Gltf, FollowsAHierarchyDeeperThanTheStack) {
  constexpr int depth = 100000;
  std::string nodes;
  for (int i = 1; i <= depth; ++i) nodes += R"({"children":[)" + std::to_string(i) + "]},";
  std::string text = file.dump();
  text.insert(text.find(R"({"mesh":0})"), nodes);
  EXPECT_EQ(must(load_bytes(text)).model.parts.size(), 1U);
}

TEST_F(Gltf, WindsEachInstanceByItsOwnDeterminant) {
  file["nodes"].push_back({{"mesh", 0}, {"scale", {-1, 1, 1}}});
  file["scenes"][0]["nodes"].push_back(1);
  const FlatModel loaded = model();
  for (const scene::Part& part : loaded.parts) {
    const Geometry& mesh = loaded.meshes[part.mesh];
    const auto corner = [&](int i) {
      return glm::vec3(part.transform * glm::vec4(mesh.vertices[mesh.indices[i]].position, 1));
    };
    EXPECT_GT(glm::cross(corner(1) - corner(0), corner(2) - corner(0)).z, 0);
  }
  EXPECT_EQ(scene::rest_bounds(prefab()).low.x, -1);
}

TEST_F(Gltf, ReadsTheBaseMaterial) {
  add_textured_material();
  file["materials"][0] = json::parse(R"({"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
    "pbrMetallicRoughness": {"baseColorFactor": [1, 2, 3, 4], "metallicFactor": 5, "roughnessFactor": 6},
    "emissiveFactor": [7, 8, 9], "normalTexture": {"index": 0, "scale": 10}, "occlusionTexture": {"index": 0, "strength": 11}})");
  const Pbr material = prefab().materials.at(0).pbr;
  EXPECT_EQ(material.color, glm::vec4(1, 2, 3, 4));
  EXPECT_EQ(material.emissive, glm::vec3(7, 8, 9));
  EXPECT_EQ(glm::vec4(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength),
            glm::vec4(5, 6, 10, 11));
  EXPECT_EQ(material.alpha_mode, AlphaMode::mask);
  EXPECT_EQ(material.alpha_cutoff, 0.25);
  EXPECT_TRUE(material.double_sided);
  EXPECT_FALSE(texture(prefab(), TextureSlot::color).picture);
}

TEST_F(Gltf, DecodesAnImageOnceForColourAndData) {
  add_textured_material();
  file["materials"][0].update({{"normalTexture", {{"index", 0}}}, {"emissiveTexture", {{"index", 0}}}});
  file["images"].push_back({{"uri", "unused and missing.png"}});
  const scene::Prefab loaded = prefab();
  const scene::Image& color = image_of(texture(loaded, TextureSlot::color));
  const scene::Image& normal = image_of(texture(loaded, TextureSlot::normal));
  EXPECT_EQ(texture(loaded, TextureSlot::emissive).picture, texture(loaded, TextureSlot::color).picture);
  EXPECT_EQ(color.format, TextureFormat::rgba8unorm_srgb);
  EXPECT_EQ(normal.format, TextureFormat::rgba8unorm);
  EXPECT_EQ(color.pixels, normal.pixels);
}

TEST_F(Gltf, ScalesThenRotatesThenOffsetsUvs) {
  add_textured_material();
  file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"] = {
      {"offset", {10, 20}}, {"rotation", std::numbers::pi / 2}, {"scale", {2, 3}}};
  const glm::mat3x2 transform = texture(prefab(), TextureSlot::color).uv_transform;
  EXPECT_LT(glm::distance(transform * glm::vec3(1, 1, 1), glm::vec2(13, 18)), 1e-5);
}

TEST_F(Gltf, TakesTheUvsOfTheColourTextureAndSaysWhatThatLeavesOut) {
  add_textured_material();
  attribute("TEXCOORD_0") = add<float>("VEC2", 3, {1, 1, 0, 0, 0, 0});
  attribute("TEXCOORD_1") = add<float>("VEC2", 3, {2, 2, 0, 0, 0, 0});
  file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1;
  file["materials"][0]["occlusionTexture"] = {{"index", 0}};
  const LoadedModel loaded = must(load());
  EXPECT_EQ(loaded.model.meshes[0].vertices[0].uv, glm::vec2(2));
  EXPECT_FALSE(prefab().materials[0].fits_parts(texture(prefab(), TextureSlot::occlusion)));
  EXPECT_EQ(loaded.warnings.at(0).id, "second-uv-set");
}

TEST_F(Gltf, NeedsNoImageForGeometryAlone) {
  add_textured_material();
  files.erase("models/a.png");
  EXPECT_THAT(error_with("/scene", 0),
              HasSubstr("missing-file: in 'models/a.gltf', images[0].uri: there is no file 'models/a.png'"));
  EXPECT_EQ(error_id(load_bytes(file.dump(), ModelContents::geometry)), "ok");
}

TEST_F(Gltf, FindsItsPartsThroughTheResolverRelativeToItself) {
  files.set("data/é 100%+.bin", binary);
  for (const char* uri : {"../data/%C3%A9%20100%25+.bin", "./../data/é 100%+.bin", "..\\data\\é 100%+.bin"}) {
    EXPECT_EQ(error_with("/buffers/0/uri", uri), "ok");
  }
  for (const char* uri : {"https://example.com/a.bin", "/a.bin", "%2Fa.bin", "a.bin%00", ""}) {
    EXPECT_THAT(error_with("/buffers/0/uri", uri), HasSubstr("must be a data URI or a path relative to the model"));
  }
}

TEST_F(Gltf, ReadsDataUris) {
  accessor()["componentType"] = 5121;
  file["bufferViews"][0]["byteLength"] = 9;
  for (const char* uri :
       {"data:application/gltf-buffer;base64,AAAAAQAA+/8CAA==", "data:,%00%00%00%01%00%00%FB%ff%02"}) {
    file["buffers"][0] = {{"uri", uri}, {"byteLength", 9}};
    EXPECT_EQ(mesh().vertices[2].position, glm::vec3(251, 255, 2));
  }
  EXPECT_THAT(error_with("/buffers/0/uri", "data:;base64,AA*A"),
              HasSubstr("buffers[0].uri: the data URI is malformed"));
}

TEST_F(Gltf, ReadsGlbAndRefusesOneCutShort) {
  add_textured_material();
  file["images"][0] = {{"bufferView", add_view(test::png_file(1, {{1, 2, 3, 4}, {5, 6, 7, 8}}))}};
  const std::string glb = as_glb();
  binary.clear();
  store(glb);
  EXPECT_EQ(image_of(texture(*must(load_prefab(files, "models/a.gltf", jobs)).prefab, TextureSlot::color)).height, 2U);
  for (size_t size = 0; size < glb.size(); ++size) EXPECT_EQ(error_id(load_bytes(glb.substr(0, size))), "bad-model");
}

TEST_F(Gltf, RefusesARequiredExtensionByName) {
  EXPECT_EQ(error_with("/extensionsUsed/0", "ACME_shine"), "ok");
  EXPECT_THAT(error_with("/extensionsRequired/0", "ACME_shine"),
              testing::MatchesRegex("unsupported-extension: .*ACME_shine.*"));
  EXPECT_THAT(error_with("/asset/version", "1.0"), HasSubstr("unsupported-model"));
}

TEST_F(Gltf, NamesTheFileAndThePartThatIsDamaged) {
  add_normals();
  primitive()["indices"] = add<uint8_t>("SCALAR", 3, {0, 1, 2, 3});
  add_textured_material();
  expect_error("/nodes/0/mesh", 4, "nodes[0].mesh: there is no meshes[4]");
  expect_error("/nodes/0/mesh", -1, "nodes[0].mesh: it must be a whole number");
  expect_error("/nodes/0/children/0", 0, "nodes[0].children[0]: nodes[0] is its own ancestor");
  expect_error("/nodes/0/scale", {1, 2}, "nodes[0].scale: it must hold 3 numbers");
  expect_error("/accessors/0/count", 4, "accessors[0]: it ends at byte 48 of bufferViews[0], which has 36");
  expect_error("/accessors/0/byteOffset", 4294967295U, "accessors[0]: it ends at byte");
  expect_error("/accessors/0/type", "MAT4", "accessors[0].type: it is MAT4");
  expect_error("/accessors/1/count", 2, "meshes[0].primitives[0].attributes.NORMAL: it has 2 elements");
  expect_error("/accessors/2/byteOffset", 1, "meshes[0].primitives[0].indices: it refers to vertex 3");
  expect_error("/accessors/2/count", 4, "meshes[0].primitives[0]: 4 corners");
  expect_error("/accessors/2/componentType", 5120, "accessors[2].componentType: indices must be unsigned");
  expect_error("/bufferViews/0/byteStride", 4, "bufferViews[0].byteStride: it is 4");
  expect_error("/bufferViews/0/byteLength", 999, "bufferViews[0]: it ends at byte 999");
  expect_error("/buffers/0/byteLength", 999, "buffers[0]: its byteLength is 999");
  expect_error("/images/0/uri", "a.bin", "images[0]: 'a.bin' is not a PNG");
  expect_error("/materials/0/alphaMode", 1, "materials[0].alphaMode: it must be a string");
  binary.replace(0, 4, "\xFF\xFF\xFF\xFF");
  expect_error("/scene", 0, "accessors[0]: position 0 is not finite");
}

TEST_F(Gltf, RefusesHugeCountsBeforeAllocating) {
  accessor().erase("bufferView");
  EXPECT_THAT(error_with("/accessors/0/count", 4294967295U), HasSubstr("mesh-too-large"));

  add_textured_material();
  files.set("models/a.png", test::png_file(16384, std::vector<std::vector<uint8_t>>(16384), test::PngColor::grey));
  for (const char* name : {"normalTexture", "occlusionTexture", "emissiveTexture"}) {
    file["materials"][0][name]["index"] = file["textures"].size();
    file["textures"].push_back({{"source", file["images"].size()}});
    file["images"].push_back(file["images"][0]);
  }
  EXPECT_EQ(error_id(load()), "model-too-large");
}

TEST_F(Gltf, MakesAPartOfEachInstance) {
  file["nodes"][0]["translation"] = {0, 0, 5};
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", add<float>("VEC3", 2, {1, 0, 0, 2, 0, 0})},
      {"ROTATION", add<int8_t>("VEC4", 2, {0, 0, 0, 127, 0, 0, 90, 90}, true)},
      {"SCALE", add<float>("VEC3", 2, {1, 1, 1, 3, 3, 3})}};
  const FlatModel loaded = model();
  ASSERT_EQ(loaded.parts.size(), 2U);
  EXPECT_EQ(loaded.meshes.size(), 1U);
  EXPECT_LT(glm::distance(loaded.parts[1].transform * glm::vec4(1, 0, 0, 1), glm::vec4(2, 3, 5, 1)), 1e-5);
  expect_error("/accessors/3/count", 1,
               "nodes[0].extensions.EXT_mesh_gpu_instancing.attributes.SCALE: it has 1 elements, but there are 2");
  file["accessors"][1].erase("bufferView");
  EXPECT_THAT(error_with("/accessors/1/count", 4294967295U), HasSubstr("model-too-large"));
}

TEST_F(Gltf, RefusesTooManyPartsBeforeMakingThem) {
  file["accessors"].push_back({{"componentType", 5126}, {"type", "VEC3"}, {"count", 10000}});
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = 1;
  EXPECT_THAT(error_with("/meshes/0/primitives", std::vector(1000, primitive())), HasSubstr("model-too-large"));
}

TEST_F(Gltf, ShowsMorphsAndSkinsAsTheyAreAtRest) {
  primitive()["targets"][0]["POSITION"] = add<float>("VEC3", 3, {0, 0, 0, 2, 0, 0, 0, 0, 0});
  attribute("JOINTS_0") = add("VEC4", 3, std::vector<uint8_t>(12));
  attribute("WEIGHTS_0") = add("VEC4", 3, std::vector<float>(12, 0.25));
  set(R"({"scenes": [{"nodes": [0, 1, 2]}], "skins": [{"joints": [2]}], "nodes": [{"mesh": 0},
    {"mesh": 0, "weights": [0.5], "skin": 0, "translation": [9, 9, 9]}, {"translation": [0, 0, 3]}]})");
  const FlatModel loaded = model();
  const auto tip = [&](const scene::Part& part) {
    return part.transform * glm::vec4(loaded.meshes.at(part.mesh).vertices.at(1).position, 1);
  };
  EXPECT_EQ(tip(loaded.parts.at(0)), glm::vec4(1, 0, 0, 1));
  EXPECT_EQ(tip(loaded.parts.at(1)), glm::vec4(2, 0, 3, 1));
}

TEST_F(Gltf, ReadsNothingThatItsGeometryDoesNotUse) {
  add_textured_material();
  file["materials"][0]["extensions"]["KHR_materials_clearcoat"]["clearcoatTexture"]["index"] = 1;
  file["materials"].push_back({{"normalTexture", {{"index", 1}}}});
  file["textures"].push_back({{"source", 1}});
  file["images"].push_back({{"uri", "missing.png"}});
  file["meshes"].push_back({{"primitives", "damaged"}});
  file["nodes"].push_back({{"mesh", 1}});
  set(R"({"animations": "damaged", "cameras": "damaged"})");
  EXPECT_EQ(must(load_bytes(file.dump(), ModelContents::geometry)).model.parts.size(), 1U);
}

}  // namespace
}  // namespace limn::assets
