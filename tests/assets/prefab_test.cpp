#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <rapidcheck.h>

#include <filesystem>
#include <glm/geometric.hpp>

#include "assets/gltf_fixture.hpp"
#include "scene/tangents.hpp"
#include "support/scratch.hpp"

namespace limn::assets {
namespace {

using scene::Geometry;
using scene::Prefab;
using scene::Primitive;
using scene::Topology;
using test::error_id;
using test::must;
using Floats = std::vector<float>;

bool is_sound(const Geometry& mesh) {
  const auto has_frame = [](const Vertex& vertex) {
    return std::abs(glm::length(glm::cross(vertex.normal, glm::vec3(vertex.tangent))) - 1) < 1e-3F;
  };
  return mesh.indices.size() % 3 == 0 && std::ranges::max(mesh.indices) < mesh.vertices.size() &&
         std::ranges::all_of(mesh.vertices, has_frame);
}

bool is_sound(const LoadedModel& loaded) {
  const scene::FlatModel& model = loaded.model;
  const auto is_sound_part = [&](const scene::Part& part) {
    return part.mesh < model.meshes.size() && !scene::mirrors(part.transform);
  };
  return std::ranges::all_of(model.meshes, [](const Geometry& mesh) { return is_sound(mesh); }) &&
         std::ranges::all_of(model.parts, is_sound_part);
}

bool is_sound(const Primitive& primitive) {
  const Geometry& mesh = primitive.geometry;
  const auto fits = [&](const auto& list) { return list.empty() || list.size() == mesh.vertices.size(); };
  const auto target_fits = [&](const scene::MorphTarget& target) {
    return fits(target.positions) && fits(target.normals) && fits(target.tangents);
  };
  return (primitive.topology != Topology::triangles || is_sound(mesh)) &&
         mesh.indices.size() % static_cast<size_t>(primitive.topology) == 0 &&
         std::ranges::max(mesh.indices) < mesh.vertices.size() && std::ranges::all_of(primitive.more_uvs, fits) &&
         fits(primitive.influences) && std::ranges::all_of(primitive.targets, target_fits);
}

bool is_sound(const Prefab& prefab) {
  bool sound = prefab.default_scene < prefab.scenes.size();
  const auto refers = [&](std::optional<uint32_t> index, const auto& list) { sound &= !index || *index < list.size(); };
  for (uint32_t i = 0; i < prefab.nodes.size(); ++i) {
    const scene::PrefabNode& node = prefab.nodes[i];
    sound &= node.end > i && (!node.parent || (*node.parent < i && prefab.nodes[*node.parent].end >= node.end));
    sound &= !node.mesh || prefab.meshes.at(*node.mesh).weights.size() == node.weights.size();
    refers(node.skin, prefab.skins);
    refers(node.camera, prefab.cameras);
    refers(node.light, prefab.lights);
  }
  for (const scene::PrefabMesh& mesh : prefab.meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      sound &= is_sound(primitive) && primitive.targets.size() == mesh.weights.size();
      refers(primitive.material, prefab.materials);
    }
  }
  for (const scene::PrefabMaterial& material : prefab.materials) {
    for (const auto& texture : material.textures) sound &= !texture.picture || image_of(texture).pixels;
  }
  for (const scene::Animation& animation : prefab.animations) {
    for (const scene::Channel& channel : animation.channels) {
      const std::array<size_t, 4> widths{3, 4, 3, prefab.nodes.at(channel.node).weights.size()};
      sound &= channel.width() == widths[static_cast<size_t>(channel.property)];
    }
  }
  return sound;
}

class Prefabs : public Gltf {
 protected:
  void add_skin() {
    attribute("JOINTS_0") = add<uint8_t>("VEC4", 3, {0, 1, 9, 9, 1, 0, 0, 0, 0, 0, 0, 0});
    attribute("WEIGHTS_0") = add<uint8_t>("VEC4", 3, {51, 153, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0}, true);
    set(R"({"nodes": [{"mesh": 0, "skin": 0}, {}, {"children": [1]}], "skins": [{"joints": [1, 2]}]})");
    Floats matrices(32);
    matrices[16 + 12] = 7;
    file["skins"][0]["inverseBindMatrices"] = add("MAT4", 2, matrices);
  }

  void add_targets() {
    const size_t offsets = add<float>("VEC3", 3, {0, 0, 0, 0, 0, 2, -1, 0, 0});
    primitive()["targets"] = {{{"POSITION", offsets}}, {{"NORMAL", offsets}}};
    file["meshes"][0]["weights"] = {0.5, 0};
  }

  void add_animation() {
    set(R"({"animations": [{"name": "nod", "samplers": [{}, {"interpolation": "STEP"}], "channels": [
      {"sampler": 0, "target": {"node": 0, "path": "rotation"}}, {"sampler": 0, "target": {"path": "pointer"}},
      {"sampler": 1, "target": {"node": 0, "path": "weights"}}]}]})");
    const size_t times = add<float>("SCALAR", 2, {1, 3, 2});
    json& samplers = file["animations"][0]["samplers"];
    samplers[0].update({{"input", times}, {"output", add<int16_t>("VEC4", 2, {0, 0, 0, 32767, 32767, 0, 0, 0}, true)}});
    samplers[1].update({{"input", times}, {"output", add<float>("SCALAR", 4, {1, 2, 3, 4})}});
  }

  void add_cameras_and_lights() {
    set(R"({"cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 2}},
      {"name": "plan", "type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 4}}]})");
    file["extensions"]["KHR_lights_punctual"]["lights"] = json::parse(R"([{"type": "point"},
      {"type": "spot", "color": [1, 0, 0], "intensity": 2, "range": 3, "spot": {"innerConeAngle": 0.25}}])");
    file["nodes"][0]["camera"] = 1;
    file["nodes"][0]["extensions"]["KHR_lights_punctual"]["light"] = 1;
  }

  /// Moves the last accessor's view to a buffer that has no bytes, and gives its compression object.
  json& compress_view(const char* mode, size_t count, size_t stride, auto encode) {
    std::string packed(4096, '\0');
    packed.resize(encode(reinterpret_cast<unsigned char*>(packed.data()), packed.size()));
    json compression = file["bufferViews"][add_view(packed)];
    compression.update({{"mode", mode}, {"count", count}, {"byteStride", stride}});
    file["extensionsRequired"] = {"EXT_meshopt_compression"};
    file["buffers"][1]["byteLength"] = 4096;
    json& view = file["bufferViews"][accessor()["bufferView"].get<size_t>()];
    view["buffer"] = 1;
    return view["extensions"]["EXT_meshopt_compression"] = compression;
  }

  template <class Component>
  void add_meshopt_attribute(const char* name, const char* filter, const std::vector<Component>& encoded) {
    const size_t stride = encoded.size() * sizeof(Component) / 3;
    attribute(name) = add("VEC3", 3, encoded, sizeof(Component) < 4);
    file["bufferViews"].back()["byteStride"] = stride;
    compress_view("ATTRIBUTES", 3, stride, [&](unsigned char* bytes, size_t size) {
      return meshopt_encodeVertexBuffer(bytes, size, encoded.data(), 3, stride);
    })["filter"] = filter;
  }

  void use_meshopt(bool as_triangles = true) {
    Floats positions(9);
    meshopt_encodeFilterExp(positions.data(), 3, 12, 16, Floats{0, 0, 0, 6, 0, 0, 0, 0.5, 0}.data());
    add_meshopt_attribute("POSITION", "EXPONENTIAL", positions);
    std::vector<int8_t> normals(12);
    meshopt_encodeFilterOct(normals.data(), 3, 4, 8, Floats{0, 0, 1, 0, 0, 0, -1, 0, 1, 0, 0, 0}.data());
    add_meshopt_attribute("NORMAL", "OCTAHEDRAL", normals);
    primitive()["indices"] = add<uint16_t>("SCALAR", 3, {0, 0, 0});
    compress_view(as_triangles ? "TRIANGLES" : "INDICES", 3, 2, [&](unsigned char* bytes, size_t size) {
      const Indices indices{0, 1, 2};
      return as_triangles ? meshopt_encodeIndexBuffer(bytes, size, indices.data(), 3)
                          : meshopt_encodeIndexSequence(bytes, size, indices.data(), 3);
    });
  }

  /// A triangle with a red corner at (4, 0, 0).
  void use_draco(draco::MeshEncoderMethod method = draco::MESH_EDGEBREAKER_ENCODING) {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const Floats positions{0, 0, 0, 4, 0, 0, 0, 4, 0};
    const std::vector<uint8_t> colors{0, 0, 0, 255, 0, 0, 0, 0, 0};
    builder.SetAttributeValuesForFace(builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32),
                                      draco::FaceIndex(0), &positions[0], &positions[3], &positions[6]);
    builder.SetAttributeValuesForFace(builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8),
                                      draco::FaceIndex(0), &colors[0], &colors[3], &colors[6]);
    const std::unique_ptr<draco::Mesh> mesh = builder.Finalize();
    mesh->AddMetadata(std::make_unique<draco::GeometryMetadata>());
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 12);
    draco::EncoderBuffer packed;
    ASSERT_TRUE(encoder.EncodeMeshToBuffer(*mesh, &packed).ok());
    set(R"({"extensionsRequired": ["KHR_draco_mesh_compression"], "accessors": [
      {"componentType": 5126, "type": "VEC3", "count": 3}, {"componentType": 5123, "type": "SCALAR", "count": 3},
      {"componentType": 5121, "type": "VEC3", "count": 3, "normalized": true}], "meshes": [{"primitives": [
      {"attributes": {"POSITION": 0, "COLOR_0": 2}, "indices": 1}]}]})");
    primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", add_view({packed.data(), packed.size()})},
                                                               {"attributes", {{"POSITION", 0}, {"COLOR_0", 1}}}};
  }

  void expect_sound_or_refused_with_any_values_changed() {
    const json whole = file.flatten();
    const json values =
        json::parse(R"([0, 1, 2, 3, 4, 5, 6, 36, -1, 0.5, 5121, 5125, 4294967295, 1e300, "VEC2", [], {}, null])");
    const auto any_of = [](const json& items) {
      return std::next(items.begin(), *rc::gen::resize(100, rc::gen::inRange<size_t>(0, items.size())));
    };
    const auto is_fine = [](const auto& loaded) {
      return loaded ? is_sound(*loaded) : loaded.error().message.starts_with("in 'models/a.gltf'");
    };
    EXPECT_TRUE(rc::check([&] {
      for (int round = 0; round < 6; ++round) {
        json changed = file;
        for (int i = 0; i <= round % 2; ++i) changed[json::json_pointer(any_of(whole).key())] = *any_of(values);
        RC_ASSERT(is_fine(load_whole(changed)));
        RC_ASSERT(is_fine(load_gltf(files, "models/a.gltf", jobs)));
      }
    }));
  }
};

TEST_F(Prefabs, PutParentsFirstAndKeepEveryScene) {
  set(R"({"scene": 1, "scenes": [{"name": "day", "nodes": [3]}, {"nodes": [3, 2]}], "nodes": [
    {"name": "hand", "mesh": 0, "translation": [1, 0, 0]}, {"name": "arm", "children": [0], "scale": [2, 2, 2]},
    {"name": "body", "children": [1], "matrix": [3,0,0,0, 0,3,0,0, 0,0,3,0, 0,0,5,1]}, {"name": "floor"}]})");
  const Prefab loaded = prefab();
  std::string names;
  for (const uint32_t node : scene::nodes_of(loaded, loaded.default_scene)) names += loaded.nodes[node].name + ' ';
  EXPECT_EQ(names, "floor body arm hand ");
  EXPECT_EQ(loaded.scenes[0].name, "day");
  EXPECT_EQ(loaded.nodes[0].transform.scale, glm::vec3(3));
  EXPECT_EQ(loaded.nodes[2].parent, 1U);
  EXPECT_EQ(loaded.nodes[2].transform.translation, glm::vec3(1, 0, 0));
  EXPECT_EQ(loaded.nodes[2].world[3], glm::vec4(6, 0, 5, 1));
  expect_error("/nodes/3/children/0", 0, "nodes[3].children[0]: nodes[0] has two parents");
  expect_error("/nodes/1/children/1", 2, "nodes[1].children[1]: nodes[2] is its own ancestor");
  expect_error("/scenes/0/nodes/0", 1, "scenes[0].nodes[0]: nodes[1] has a parent");
  expect_error("/scenes/0/nodes/1", 3, "scenes[0].nodes[1]: nodes[3] is in the scene twice");
  expect_error("/scene", 2, "scene: there is no scenes[2]");
}

TEST_F(Prefabs, KeepPointsAndLinesAsLists) {
  const auto expect_list = [&](int mode, Topology topology, const Indices& indices) {
    primitive()["mode"] = mode;
    EXPECT_EQ(first_primitive().topology, topology);
    EXPECT_EQ(first_primitive().geometry.indices, indices);
  };
  expect_list(0, Topology::points, {0, 1, 2});
  expect_list(2, Topology::lines, {0, 1, 1, 2, 2, 0});
  expect_list(3, Topology::lines, {0, 1, 1, 2});
  EXPECT_EQ(first_primitive().geometry.vertices[0].normal, glm::vec3(0));
  EXPECT_EQ(first_primitive().bounds.high, glm::vec3(1, 1, 0));
  expect_error("/meshes/0/primitives/0/mode", 1, "meshes[0].primitives[0]: 3 corners do not make whole lines");
}

TEST_F(Prefabs, TakeTangentsFromTheUvsOfTheNormalTexture) {
  add_textured_material();
  attribute("TEXCOORD_0") = add<float>("VEC2", 3, {0, 1, 1, 1, 0, 0});
  attribute("TEXCOORD_1") = add<float>("VEC2", 3, {0, 0, 0, 1, 1, 0});
  file["materials"][0]["normalTexture"] = {{"index", 0}, {"texCoord", 1}};
  const Primitive loaded = first_primitive();
  EXPECT_EQ(loaded.geometry.vertices[1].uv, glm::vec2(1, 1));
  EXPECT_EQ(loaded.more_uvs.at(0).at(1), glm::vec2(0, 1));
  EXPECT_EQ(loaded.geometry.vertices[1].tangent, glm::vec4(0, 1, 0, 1));
}

TEST_F(Prefabs, ReadEveryMaterialExtension) {
  file["materials"][0]["extensions"] = json::parse(R"({"KHR_materials_unlit": {}, "KHR_materials_ior": {"ior": 1},
    "KHR_materials_emissive_strength": {"emissiveStrength": 4},
    "KHR_materials_specular": {"specularFactor": 2, "specularColorFactor": [3, 3, 3]},
    "KHR_materials_clearcoat": {"clearcoatFactor": 4, "clearcoatRoughnessFactor": 5},
    "KHR_materials_sheen": {"sheenColorFactor": [6, 6, 6], "sheenRoughnessFactor": 7},
    "KHR_materials_transmission": {"transmissionFactor": 8},
    "KHR_materials_volume": {"thicknessFactor": 9, "attenuationDistance": 10, "attenuationColor": [11, 11, 11]},
    "KHR_materials_iridescence": {"iridescenceFactor": 12, "iridescenceIor": 13, "iridescenceThicknessMinimum": 14,
                                  "iridescenceThicknessMaximum": 15},
    "KHR_materials_anisotropy": {"anisotropyStrength": 16, "anisotropyRotation": 17}})");
  file["materials"][0]["emissiveFactor"] = {1, 0.5, 0};
  for (const auto& extension : file["materials"][0]["extensions"].items()) {
    file["extensionsRequired"].push_back(extension.key());
  }
  const Pbr m = prefab().materials.at(0).pbr;
  EXPECT_TRUE(m.unlit);
  EXPECT_EQ(m.emissive, glm::vec3(4, 2, 0));
  EXPECT_EQ((Floats{m.ior, m.specular, m.specular_color.r, m.clearcoat, m.clearcoat_roughness, m.sheen_color.r,
                    m.sheen_roughness, m.transmission, m.thickness, m.attenuation_distance, m.attenuation_color.r,
                    m.iridescence, m.iridescence_ior, m.iridescence_thickness.x, m.iridescence_thickness.y,
                    m.anisotropy, m.anisotropy_rotation}),
            (Floats{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}));
  expect_error("/materials/0/extensions/KHR_materials_ior/ior", "glass",
               "materials[0].extensions.KHR_materials_ior.ior: it must be a number");
  expect_error("/materials/0/alphaMode", "CLIP", "materials[0].alphaMode: it must be OPAQUE, MASK or BLEND, not CLIP");
}

TEST_F(Prefabs, PutEachExtensionsTextureInItsSlot) {
  add_textured_material();
  const auto expect_slot = [&](const std::string& extension, const std::string& key, TextureSlot slot) {
    file["materials"][0] = {{"extensions", {{"KHR_materials_" + extension, {{key + "Texture", {{"index", 0}}}}}}}};
    const Prefab loaded = prefab();
    const scene::Image& image = image_of(loaded.materials[0].texture(slot));
    EXPECT_EQ(image.format == TextureFormat::rgba8unorm_srgb, key.ends_with("Color")) << key;
  };
  expect_slot("specular", "specular", TextureSlot::specular);
  expect_slot("specular", "specularColor", TextureSlot::specular_color);
  expect_slot("clearcoat", "clearcoat", TextureSlot::clearcoat);
  expect_slot("clearcoat", "clearcoatRoughness", TextureSlot::clearcoat_roughness);
  expect_slot("clearcoat", "clearcoatNormal", TextureSlot::clearcoat_normal);
  expect_slot("sheen", "sheenColor", TextureSlot::sheen_color);
  expect_slot("sheen", "sheenRoughness", TextureSlot::sheen_roughness);
  expect_slot("transmission", "transmission", TextureSlot::transmission);
  expect_slot("volume", "thickness", TextureSlot::thickness);
  expect_slot("iridescence", "iridescence", TextureSlot::iridescence);
  expect_slot("iridescence", "iridescenceThickness", TextureSlot::iridescence_thickness);
  expect_slot("anisotropy", "anisotropy", TextureSlot::anisotropy);
}

TEST_F(Prefabs, ReadSamplers) {
  add_textured_material();
  set(R"({"textures": [{"source": 0, "sampler": 0}],
          "samplers": [{"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}]})");
  const auto sampler = [&] { return prefab().materials.at(0).texture(TextureSlot::color).sampler; };
  EXPECT_EQ(sampler(), (Sampler{.filter = Filter::nearest,
                                .wrap = Wrap::clamp,
                                .anisotropy = 8,
                                .wrap_v = Wrap::mirror,
                                .minify = Filter::linear,
                                .between_mips = Filter::nearest}));
  file["samplers"][0] = {{"minFilter", 9729}};
  EXPECT_FALSE(sampler().mips);
  EXPECT_EQ(sampler().wrap, Wrap::repeat);
  expect_error("/samplers/0/wrapS", 3, "samplers[0].wrapS: 3 is not a wrapping mode");
}

TEST_F(Prefabs, ReadVariants) {
  set(R"({"materials": [{}, {}], "extensions": {"KHR_materials_variants": {"variants": [{"name": "a"}, {"name": "b"}]}}})");
  primitive()["extensions"]["KHR_materials_variants"]["mappings"][0] =
      json::parse(R"({"material": 0, "variants": [1]})");
  EXPECT_EQ(prefab().variants, (std::vector<std::string>{"a", "b"}));
  EXPECT_EQ(first_primitive().material, 2U);
  EXPECT_EQ(first_primitive().variant_materials, (std::vector<scene::VariantMaterial>{{1, 0}}));
  expect_error("/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0/variants/0", 2,
               "meshes[0].primitives[0].extensions.KHR_materials_variants.mappings[0].variants[0]: there is no");
}

TEST_F(Prefabs, ReadSkinsAndKeepTheFourHeaviestJoints) {
  add_skin();
  const scene::Skin skin = prefab().skins.at(0);
  EXPECT_EQ(skin.joints, (Indices{2, 1}));
  EXPECT_EQ(skin.inverse_binds.at(1)[3].x, 7);
  EXPECT_EQ(first_primitive().influences.at(0).joints, glm::u16vec4(1, 0, 0, 0));
  EXPECT_FLOAT_EQ(first_primitive().influences.at(0).weights.x, 0.75);
  EXPECT_EQ(first_primitive().influences.at(2).weights, glm::vec4(1, 0, 0, 0));
  expect_error("/skins/0/joints", json::array({1}), "nodes[0].skin: it has 1 joints, but the mesh uses 2");
  expect_error("/skins/0/joints/2", 0, "skins[0].inverseBindMatrices: it has 2 elements, but there are 3 joints");
  expect_error("/skins/0/joints/0", 7, "skins[0].joints[0]: there is no nodes[7]");

  file["nodes"][0].erase("skin");
  attribute("JOINTS_1") = add<uint16_t>("VEC4", 3, {300, 301, 302, 303, 0, 0, 0, 0, 0, 0, 0, 0});
  attribute("WEIGHTS_1") = add<float>("VEC4", 3, {0.1, 0.3, 0.9, 0.01, 0, 0, 0, 0, 0, 0, 0, 0});
  EXPECT_EQ(first_primitive().influences.at(0).joints, glm::u16vec4(302, 1, 301, 0));
}

TEST_F(Prefabs, ReadMorphTargetsAndTheirWeights) {
  add_targets();
  add_normals();
  file["nodes"].push_back({{"mesh", 0}, {"weights", {1, 2}}});
  EXPECT_EQ(prefab().nodes[0].weights, (Floats{0.5, 0}));
  EXPECT_EQ(prefab().nodes[1].weights, (Floats{1, 2}));
  const std::vector<scene::MorphTarget> targets = first_primitive().targets;
  EXPECT_EQ(targets.at(0).positions.at(1), glm::vec3(0, 0, 2));
  EXPECT_EQ(targets.at(0).reach.low, glm::vec3(-1, 0, 0));
  EXPECT_EQ(targets.at(1).normals.at(2), glm::vec3(-1, 0, 0));
  EXPECT_TRUE(targets.at(1).positions.empty());
  expect_error("/nodes/1/weights/2", 0, "nodes[1].weights: it must hold 2 numbers, not 3");
  expect_error("/accessors/1/count", 2, "meshes[0].primitives[0].targets[0].POSITION: it has 2 elements");
  binary.replace(36 + 12, 4, "\xFF\xFF\xFF\xFF");
  expect_error("/scene", 0, "accessors[1]: element 1 is not finite");
}

TEST_F(Prefabs, ReadAnimations) {
  add_targets();
  add_animation();
  const scene::Animation animation = prefab().animations.at(0);
  EXPECT_EQ(animation.name, "nod");
  EXPECT_EQ(animation.duration, 3);
  ASSERT_EQ(animation.channels.size(), 2U);
  EXPECT_EQ(animation.channels[0].values, (Floats{0, 0, 0, 1, 1, 0, 0, 0}));
  EXPECT_EQ(animation.channels[1].interpolation, scene::Interpolation::step);
  EXPECT_EQ(animation.channels[1].width(), 2U);
  expect_error("/accessors/2/count", 3, "accessors[2]: time 2 is before");
  expect_error("/accessors/2/count", 0, "animations[0].samplers[0].input: it has no elements");
  expect_error("/animations/0/samplers/0/interpolation", "CUBICSPLINE",
               "animations[0].samplers[0].output: it has 2 elements, but 2 times need 6");
  expect_error("/animations/0/channels/0/sampler", 2,
               "animations[0].channels[0].sampler: there is no animations[0].samplers[2]");
  file["accessors"][2].erase("bufferView");
  expect_error("/accessors/2/count", 4294967295U, "accessors[2]: it takes the model past the limit");
}

TEST_F(Prefabs, ReadCamerasAndLights) {
  add_cameras_and_lights();
  const Prefab loaded = prefab();
  EXPECT_EQ(loaded.cameras[0].y_fov, 0.5);
  EXPECT_TRUE(std::isinf(loaded.cameras[0].far) && !loaded.cameras[0].aspect && std::isinf(loaded.lights[0].range));
  const scene::PrefabCamera& plan = loaded.cameras.at(loaded.nodes[0].camera.value());
  EXPECT_TRUE(plan.orthographic);
  EXPECT_EQ(glm::vec4(plan.half_size, plan.near, plan.far), glm::vec4(1, 2, 0, 4));
  const Light& spot = loaded.lights.at(loaded.nodes[0].light.value());
  EXPECT_EQ(spot.kind, LightKind::spot);
  EXPECT_EQ(glm::vec4(spot.color.g, spot.intensity, spot.range, spot.inner_angle), glm::vec4(0, 2, 3, 0.25));
  expect_error("/cameras/0/perspective/znear", 0, "cameras[0].perspective.znear: it must be above 0");
  expect_error("/cameras/0/perspective/zfar", 1, "cameras[0].perspective.zfar: it must be above znear");
  expect_error("/cameras/0/type", "orthographic", "cameras[0].orthographic.xmag: it is missing");
  expect_error("/nodes/0/extensions/KHR_lights_punctual/light", 2,
               "nodes[0].extensions.KHR_lights_punctual.light: there is no extensions.KHR_lights_punctual.lights[2]");
}

TEST_F(Prefabs, DecodeMeshopt) {
  for (const bool as_triangles : {false, true}) {
    use_meshopt(as_triangles);
    const Geometry decoded = mesh();
    EXPECT_EQ(decoded.indices, (Indices{0, 1, 2}));
    EXPECT_EQ(decoded.vertices.at(1).position, glm::vec3(6, 0, 0));
    EXPECT_EQ(decoded.vertices.at(1).normal, glm::vec3(0, 0, -1));
  }
  const std::string part = "bufferViews[7].extensions.EXT_meshopt_compression: ";
  expect_error("/bufferViews/7/extensions/EXT_meshopt_compression/byteStride", 6, part + "its mode, filter and");
  expect_error("/bufferViews/7/extensions/EXT_meshopt_compression/byteLength", 20, part + "its data is damaged");
  expect_error("/bufferViews/7/extensions/EXT_meshopt_compression/byteLength", 9999, part + "it ends at byte");
  expect_error("/bufferViews/7/extensions/EXT_meshopt_compression/count", 4294967295U,
               part + "its 74 bytes cannot hold");
}

TEST_F(Prefabs, DecodeMeshoptAtItsMostCompact) {
  const Floats zeros(size_t{3} * 4800);
  attribute("POSITION") = add("VEC3", 4800, zeros);
  compress_view("ATTRIBUTES", 4800, 12, [&](unsigned char* bytes, size_t size) {
    return meshopt_encodeVertexBuffer(bytes, size, zeros.data(), 4800, 12);
  });
  EXPECT_EQ(mesh().indices.size(), 4800U);
}

TEST_F(Prefabs, DecodeDraco) {
  for (const auto method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
    use_draco(method);
    const Geometry decoded = mesh();
    ASSERT_EQ(decoded.indices.size(), 3U);
    for (const Vertex& vertex : decoded.vertices) {
      EXPECT_NEAR(vertex.color.r, vertex.position.x / 4, 1e-3);
      EXPECT_EQ(vertex.normal, glm::vec3(0, 0, 1));
    }
  }
  const std::string part = "meshes[0].primitives[0].extensions.KHR_draco_mesh_compression";
  expect_error("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/bufferView", 0,
               part + ": its data is not");
  expect_error("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/COLOR_0", 5,
               part + ".attributes.COLOR_0: the data has no attribute 5");
  expect_error("/accessors/2/type", "VEC4", "accessors[2].type: it is VEC4, but its data has 3 components");
  for (size_t size = 0; size < file["bufferViews"][2]["byteLength"]; ++size) {
    expect_error("/bufferViews/2/byteLength", size, part);
  }
  // After the header, the empty metadata, the kind of traversal and the number of vertices.
  binary.replace(binary.rfind("DRACO") + 11 + 3 + 2, 4, "\xFF\xFF\xFF\x7F");
  expect_error("/scene", 0, part + ": it holds 268435455 triangles, but its accessors allow for 1");
}

TEST_F(Prefabs, WithAnyValuesChangedAreSoundOrRefused) {
  add_normals();
  primitive()["indices"] = add<uint8_t>("SCALAR", 3, {0, 1, 2});
  attribute("TEXCOORD_0") = add<float>("VEC2", 3, {0, 1, 1, 1, 0, 0});
  add_textured_material();
  add_skin();
  add_targets();
  add_animation();
  add_cameras_and_lights();
  file["bufferViews"][0]["byteStride"] = 12;
  file["nodes"][0]["scale"] = {1, 1, 1};
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = 0;
  primitive()["mode"] = 4;
  expect_sound_or_refused_with_any_values_changed();
}

TEST_F(Prefabs, WithAnyValuesChangedAroundCompressionAreSoundOrRefused) {
  use_meshopt();
  expect_sound_or_refused_with_any_values_changed();
  use_draco();
  expect_sound_or_refused_with_any_values_changed();
}

TEST_F(Prefabs, WithACompressedByteChangedAreSoundOrRefused) {
  const auto change_each_byte = [&](size_t first) {
    for (size_t i = first * 3; i < binary.size() * 3; ++i) {
      const char kept = std::exchange(binary[i / 3], "\0\x05\xFF"[i % 3]);
      const Result<Prefab> loaded = load_whole(file);
      EXPECT_TRUE(loaded ? is_sound(*loaded) : error_id(loaded) == "bad-model") << i / 3 << ' ' << error_id(loaded);
      binary[i / 3] = kept;
    }
  };
  use_meshopt();
  change_each_byte(0);
  use_draco();
  change_each_byte(binary.rfind("DRACO"));
}

class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    if (folder.empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  }

  Prefab load(const std::string& path) { return *must(load_prefab(disk, "gltf/" + path, jobs)).prefab; }

  std::string folder = test::corpus_path("");
  FileResolver disk{folder};
  Jobs jobs{2};
};

/// The default scene as one mesh, some way into the first animation.
Geometry in_motion(Prefab prefab, float time) {
  for (const scene::Channel& channel : prefab.animations.at(0).channels) {
    scene::PrefabNode& node = prefab.nodes[channel.node];
    const std::array targets{&node.transform.translation.x, &node.transform.rotation.x, &node.transform.scale.x,
                             node.weights.data()};
    scene::sample(channel, time, {targets[static_cast<size_t>(channel.property)], channel.width()});
  }
  for (scene::PrefabNode& node : prefab.nodes) {
    node.world = (node.parent ? prefab.nodes[*node.parent].world : glm::mat4(1)) * scene::to_matrix(node.transform);
  }
  return must(scene::merge(must(scene::flatten(prefab, max_model_bytes))));
}

/// How far the middle of a triangle of `mesh` can be from the nearest in `other`, over the size of `mesh`.
float worst_gap(const Geometry& mesh, const Geometry& other) {
  const auto middles = [](const Geometry& of) {
    std::vector<glm::vec3> points(of.indices.size() / 3, glm::vec3(0));
    for (size_t i = 0; i < of.indices.size(); ++i) points[i / 3] += of.vertices[of.indices[i]].position / 3.F;
    return points;
  };
  const std::vector<glm::vec3> others = middles(other);
  float worst = 0;
  for (const glm::vec3& point : middles(mesh)) {
    float nearest = INFINITY;
    for (const glm::vec3& near : others) nearest = std::min(nearest, glm::distance(point, near));
    worst = std::max(worst, nearest);
  }
  return worst / glm::distance(scene::bounds(mesh).low, scene::bounds(mesh).high);
}

TEST_F(Corpus, LoadsWholeAndAsParts) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".gltf" && entry.path().extension() != ".glb") continue;
    const std::string path = entry.path().lexically_relative(folder).string();
    EXPECT_TRUE(is_sound(*must(load_prefab(disk, path, jobs)).prefab)) << path;
    const Result<LoadedModel> loaded = load_gltf(disk, path, jobs);
    EXPECT_TRUE(loaded ? is_sound(*loaded) : error_id(loaded) == "empty-model") << path;
    ++count;
  }
  EXPECT_GT(count, 50);
}

TEST_F(Corpus, MovesAlikeWhenCompressed) {
  for (const auto& [plain, compressed] :
       {std::pair("Fox/Fox.glb", "Fox-Meshopt/Fox-Meshopt.glb"),
        std::pair("RiggedFigure/RiggedFigure.glb", "RiggedFigure-Draco/RiggedFigure.gltf")}) {
    const Geometry expected = in_motion(load(plain), 0.7F);
    const Geometry decoded = in_motion(load(compressed), 0.7F);
    EXPECT_EQ(decoded.indices.size(), expected.indices.size()) << compressed;
    EXPECT_LT(worst_gap(expected, decoded), 1e-3) << compressed;
    EXPECT_GT(worst_gap(expected, in_motion(load(compressed), 0)), 1e-2) << compressed;
  }
}

TEST_F(Corpus, HasTheSameImageAsWebp) {
  const Prefab plain = load("TextureCoordinateTest/TextureCoordinateTest.glb");
  const Prefab lossy = load("TextureCoordinateTest-WebP/TextureCoordinateTest-WebP.glb");
  const auto pixels_of = [](const Prefab& prefab) {
    const auto is_textured = [](const scene::PrefabMaterial& material) { return !!material.textures[0].picture; };
    return *image_of(std::ranges::find_if(prefab.materials, is_textured)->textures[0]).pixels;
  };
  const std::vector<std::byte> a = pixels_of(plain);
  const std::vector<std::byte> b = pixels_of(lossy);
  ASSERT_EQ(a.size(), b.size());
  size_t difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference += std::abs(static_cast<int>(a[i]) - static_cast<int>(b[i]));
  EXPECT_LT(difference, 2 * a.size());
}

TEST_F(Corpus, GetsTheTangentsThatItsExporterGave) {
  const Geometry exported =
      load("NormalTangentMirrorTest/NormalTangentMirrorTest.glb").meshes.at(0).primitives.at(0).geometry;
  Geometry derived = exported;
  for (Vertex& vertex : derived.vertices) vertex.tangent = glm::vec4(0);
  must(scene::complete_tangents(derived));
  float worst = 0;
  for (size_t i = 0; i < exported.indices.size(); ++i) {
    worst = std::max(worst, glm::distance(derived.vertices[derived.indices[i]].tangent,
                                          exported.vertices[exported.indices[i]].tangent));
  }
  EXPECT_LT(worst, 1e-3);
}

}  // namespace
}  // namespace limn::assets
