#include "assets/gltf/reader.hpp"

#include <algorithm>
#include <functional>

#include "assets/gltf/animation.hpp"
#include "assets/gltf/material.hpp"
#include "assets/gltf/primitive.hpp"
#include "assets/image.hpp"
#include "scene/tables.hpp"

namespace limn::assets::gltf {
namespace {

using scene::PrefabNode;
using scene::Primitive;

/// Where in the prefab each thing in the file went.
using Places = std::map<Field, uint32_t>;

/// The index in `items` of what `read` makes of `field`. It is read the first time that it is used.
template <class Item>
uint32_t use(Places& places, std::vector<Item>& items, const Field& field, auto read) {
  const auto [place, is_new] = places.try_emplace(field, items.size());
  if (is_new) items.push_back(read());
  return place->second;
}

/// Replaces the weights with those that the file gives, if it does.
void read_weights(const Field& field, std::vector<float>& weights) {
  if (field && !weights.empty()) field.read_numbers(weights);
}

size_t joints_needed(const scene::PrefabMesh& mesh) {
  size_t count = 0;
  for (const Primitive& primitive : mesh.primitives) {
    for (const scene::Influences& influences : primitive.influences) {
      for (int i = 0; i < 4; ++i) count = std::max<size_t>(count, influences.joints[i] + 1);
    }
  }
  return count;
}

/// Walks the JSON to lay the prefab out, then fills in its geometry, images and animations in parallel.
class Reader {
 public:
  Reader(Document& document, ModelContents contents)
      : document_(document), whole_(contents == ModelContents::everything), hierarchy_(document, prefab_) {}

  ReadPrefab read(Jobs& jobs) && {
    if (whole_) {
      read_everything();
    } else {
      for (const uint32_t node : scene::nodes_of(prefab_, prefab_.default_scene)) attach_mesh(node);
    }
    for (const auto& [index, image] : images_) plan_decode(index, image);
    run_tasks(jobs);
    check_joints();
    return {std::move(prefab_), std::move(left_out_)};
  }

 private:
  struct Task {
    uint64_t cost;  ///< Roughly, in bytes handled.
    std::function<void()> run;
  };

  /// The pictures that an image goes into.
  struct UsedImage {
    Field field;
    std::shared_ptr<scene::PictureState> as_data;
    std::shared_ptr<scene::PictureState> as_color;
  };

  Field variants() const { return document_.root().extension("KHR_materials_variants")["variants"]; }
  Field lights() const { return document_.root().extension("KHR_lights_punctual")["lights"]; }

  /// Each list is read in order, so that its items keep the indices that the file gives them.
  void read_everything() {
    const Field& root = document_.root();
    for (const Field& variant : variants().items()) prefab_.variants.push_back(variant.name());
    for (const Field& light : lights().items()) prefab_.lights.push_back(read_light(light));
    for (const Field& camera : root["cameras"].items()) prefab_.cameras.push_back(read_camera(camera));
    for (const Field& material : root["materials"].items()) use_material(material);
    for (const Field& mesh : root["meshes"].items()) use_mesh(mesh);
    for (const Field& skin : root["skins"].items()) use_skin(skin);
    for (uint32_t node = 0; node < prefab_.nodes.size(); ++node) {
      attach_mesh(node);
      attach_camera_and_light(hierarchy_.field(node), prefab_.nodes[node]);
    }
    for (const Field& animation : root["animations"].items()) plan_animation(animation);
  }

  void attach_mesh(uint32_t index) {
    const Field field = hierarchy_.field(index);
    if (!field["mesh"]) return;
    PrefabNode& node = prefab_.nodes[index];
    node.mesh = use_mesh(document_.follow("meshes", field["mesh"]));
    const std::vector<float>& defaults = prefab_.meshes[*node.mesh].weights;
    document_.spend(field, defaults.size() * sizeof(float));
    node.weights = defaults;
    read_weights(field["weights"], node.weights);
    if (field["skin"]) node.skin = use_skin(document_.follow("skins", field["skin"]));
    node.instances = read_instances(document_, field, node.world);
    const size_t joints = node.skin && !node.weights.empty() ? prefab_.skins[*node.skin].joints.size() : 0;
    const size_t objects = prefab_.meshes[*node.mesh].primitives.size() * std::max<size_t>(node.instances.size(), 1);
    document_.spend(field, objects * scene::bytes_per_object + joints * sizeof(scene::Affine));
  }

  void attach_camera_and_light(const Field& field, PrefabNode& node) const {
    if (const Field camera = field["camera"]) node.camera = document_.index("cameras", camera);
    if (const Field light = field.extension("KHR_lights_punctual")) node.light = lights().index(light["light"]);
  }

  uint32_t use_skin(const Field& skin) {
    return use(skins_, prefab_.skins, skin, [&] { return read_skin(document_, skin, hierarchy_); });
  }

  uint32_t use_mesh(const Field& mesh) {
    return use(meshes_, prefab_.meshes, mesh, [&] { return plan_mesh(mesh, prefab_.meshes.size()); });
  }

  scene::PrefabMesh plan_mesh(const Field& field, size_t index) {
    const std::vector<Field> primitives = field["primitives"].items();
    size_t target_count = 0;
    for (const Field& primitive : primitives) target_count = std::max(target_count, primitive["targets"].size());
    document_.spend(field, primitives.size() * (sizeof(Primitive) + target_count * sizeof(scene::MorphTarget)));
    scene::PrefabMesh mesh{.name = field.name(), .weights = std::vector<float>(target_count)};
    read_weights(field["weights"], mesh.weights);

    for (const Field& primitive : primitives) {
      const std::optional<scene::Topology> topology = topology_of(document_, primitive);
      const bool triangles = topology == scene::Topology::triangles;
      if (!triangles) leave_out(primitive, fail("not-triangles", "only triangles make parts, so this is left out"));
      if (triangles || (topology && whole_)) {
        plan_geometry(primitive, index, mesh.primitives.size());
        mesh.primitives.push_back({.topology = *topology,
                                   .targets = std::vector<scene::MorphTarget>(target_count),
                                   .material = use_material_at(primitive["material"]),
                                   .variant_materials = read_variant_materials(primitive)});
      }
    }
    return mesh;
  }

  void plan_geometry(const Field& field, size_t mesh, size_t position) {
    tasks_.push_back({corner_count(document_, field) * 16, [=, this] {
                        Primitive& primitive = prefab_.meshes[mesh].primitives[position];
                        const scene::PrefabMaterial& material = prefab_.materials[primitive.material];
                        read_geometry(document_, field, material.texture(TextureSlot::normal).uv_set, primitive);
                      }});
  }

  std::vector<scene::VariantMaterial> read_variant_materials(const Field& primitive) {
    if (!whole_) return {};
    std::vector<scene::VariantMaterial> materials;
    for (const Field& mapping : primitive.extension("KHR_materials_variants")["mappings"].items()) {
      const uint32_t material = use_material(document_.follow("materials", mapping["material"]));
      for (const Field& variant : mapping["variants"].items()) {
        materials.push_back({variants().index(variant), material});
      }
    }
    return materials;
  }

  uint32_t use_material_at(const Field& index) {
    return use_material(index ? document_.follow("materials", index) : Field());
  }

  uint32_t use_material(const Field& material) {
    return use(materials_, prefab_.materials, material, [&] {
      document_.spend(material, sizeof(scene::PrefabMaterial));
      return read_material(document_, material, [&](const TextureUse& use) { return use_texture(use); });
    });
  }

  Picture use_texture(const TextureUse& texture) {
    if (texture.beyond_parts) {
      leave_out(texture.info,
                fail("second-uv-set", "a part has one set of uvs and this uses another, so it is left out"));
    }
    if (!whole_) return {};
    UsedImage& used =
        images_.try_emplace(texture.image.whole(), UsedImage{document_.follow("images", texture.image)}).first->second;
    std::shared_ptr<scene::PictureState>& picture = texture.color ? used.as_color : used.as_data;
    if (!picture) picture = std::make_shared<scene::PictureState>();
    return scene::Access::wrap<Picture>(std::shared_ptr<const scene::PictureState>(picture));
  }

  void plan_decode(uint64_t index, const UsedImage& image) {
    const Field& field = image.field;
    const Field uri = field["uri"];
    const std::string_view bytes =
        uri ? document_.contents(uri) : document_.view_contents(document_.follow("bufferViews", field["bufferView"]));
    const std::string name =
        uri && !uri.text().starts_with("data:") ? std::string(uri.text()) : fmt::format("images[{}]", index);
    const uint64_t size = field.take(decoded_size(bytes, name));
    document_.spend(field, size);
    // Inflating a byte takes about as long as finishing sixteen.
    tasks_.push_back({bytes.size() * 16 + size, [=] {
                        const scene::Image decoded = field.take(decode_image(bytes, name, Orientation::as_stored));
                        if (image.as_data) image.as_data->image = decoded;
                        if (image.as_color) image.as_color->image = scene::as_color(decoded);
                      }});
  }

  void plan_animation(const Field& field) {
    tasks_.push_back({field["channels"].size() * 1024, [=, this, index = prefab_.animations.size()] {
                        prefab_.animations[index] = read_animation(document_, field, hierarchy_, prefab_.nodes);
                      }});
    prefab_.animations.emplace_back();
  }

  /// The longest go first, so that the threads finish together. The error is the same whatever the threads do.
  void run_tasks(Jobs& jobs) {
    std::ranges::stable_sort(tasks_, std::greater(), &Task::cost);
    std::vector<std::exception_ptr> errors(tasks_.size());
    std::atomic<size_t> failed = tasks_.size();
    jobs.parallel_for(tasks_.size(), [&](size_t i) {
      if (i > failed) return;
      try {
        tasks_[i].run();
      } catch (...) {
        errors[i] = std::current_exception();
        failed = i;
      }
    });
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

  void check_joints() const {
    std::vector<size_t> needed(prefab_.meshes.size());
    std::ranges::transform(prefab_.meshes, needed.begin(), joints_needed);
    for (uint32_t index = 0; index < prefab_.nodes.size(); ++index) {
      const PrefabNode& node = prefab_.nodes[index];
      if (!node.skin) continue;
      const size_t count = prefab_.skins[*node.skin].joints.size();
      if (needed[*node.mesh] <= count) continue;
      hierarchy_.field(index)["skin"].refuse("it has {} joints, but the mesh uses {}", count, needed[*node.mesh]);
    }
  }

  void leave_out(const Field& part, const Failure& why) {
    const auto is_alike = [&](const Refusal& other) { return other.error.id == why.value().id; };
    if (std::ranges::none_of(left_out_, is_alike)) left_out_.push_back({part.path(), why.value()});
  }

  Document& document_;
  bool whole_;
  scene::Prefab prefab_;
  Hierarchy hierarchy_;
  std::vector<Refusal> left_out_;
  std::vector<Task> tasks_;
  Places meshes_;
  Places materials_;
  Places skins_;
  std::map<uint64_t, UsedImage> images_;  ///< By the index in the file.
};

}  // namespace

ReadPrefab read_prefab(Document& document, ModelContents contents, Jobs& jobs) {
  return Reader(document, contents).read(jobs);
}

}  // namespace limn::assets::gltf
