#include "assets/gltf.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "assets/gltf/material.hpp"
#include "assets/gltf/nodes.hpp"
#include "assets/gltf/primitive.hpp"
#include "assets/image.hpp"

namespace limn::assets {
namespace gltf {
namespace {

Diagnostic name_the_file(Refusal refusal, std::string_view file) {
  refusal.error.message = refusal.part.empty()
                              ? fmt::format("in '{}': {}", file, refusal.error.message)
                              : fmt::format("in '{}', {}: {}", file, refusal.part, refusal.error.message);
  return std::move(refusal.error);
}

/// Walks the JSON to lay the model out, then fills in its meshes and images in parallel.
class Loader {
 public:
  Loader(Document& document, std::string_view name, ModelContents contents)
      : document_(document), name_(name), contents_(contents) {}

  LoadedModel load(Jobs& jobs) && {
    visit_nodes(document_, [&](const Field& node, const glm::mat4& world) { add_parts(node, world); });
    if (model_.parts.empty()) Field().refuse(fail("empty-model", "its scene has no triangles"));
    for (const auto& [path, image] : images_) plan_decode(image);
    run_tasks(jobs);
    scene::bake_mirrors(model_);
    return {std::move(model_), std::move(warnings_)};
  }

 private:
  struct Task {
    uint64_t cost;  ///< Roughly, in bytes handled.
    std::function<void()> run;
  };

  struct UsedMaterial {
    uint32_t index;
    uint64_t uv_set;
  };

  /// Where in `Model::images` an image goes.
  struct UsedImage {
    Field field;
    std::optional<uint32_t> as_data;
    std::optional<uint32_t> as_color;
  };

  void add_parts(const Field& node, const glm::mat4& world) {
    if (!node["mesh"]) return;
    const Field mesh = document_.follow("meshes", node["mesh"]);
    const auto [parts, is_new] = meshes_.try_emplace(mesh.path());
    if (is_new) parts->second = use_primitives(mesh);
    document_.spend(node, parts->second.size() * bytes_per_part);
    for (const scene::Part& part : parts->second) model_.parts.push_back({part.mesh, part.material, world});
  }

  std::vector<scene::Part> use_primitives(const Field& mesh) {
    std::vector<scene::Part> parts;
    for (const Field& primitive : mesh["primitives"].items()) {
      if (!has_triangles(document_, primitive)) {
        warn(primitive, fail("not-triangles", "only triangles are loaded, so this is left out"));
        continue;
      }
      const UsedMaterial material = use_material(primitive["material"]);
      const auto index = static_cast<uint32_t>(model_.meshes.size());
      model_.meshes.emplace_back();
      tasks_.push_back({corner_count(document_, primitive) * 16,
                        [=, this] { model_.meshes[index] = read_primitive(document_, primitive, material.uv_set); }});
      parts.push_back({index, material.index});
    }
    return parts;
  }

  UsedMaterial use_material(const Field& index) {
    const Field material = index ? document_.follow("materials", index) : Field();
    const auto [used, is_new] = materials_.try_emplace(material.path());
    if (is_new) {
      const ReadMaterial read =
          read_material(document_, material, [&](const Field& image, bool color) { return use_image(image, color); });
      for (const Field& texture : read.left_out) {
        warn(texture, fail("second-uv-set", "a mesh has one set of uvs and this uses another, so it is left out"));
      }
      used->second = {static_cast<uint32_t>(model_.materials.size()), read.uv_set};
      model_.materials.push_back(read.material);
    }
    return used->second;
  }

  std::optional<uint32_t> use_image(const Field& image, bool color) {
    if (contents_ == ModelContents::geometry) return std::nullopt;
    UsedImage& used = images_.try_emplace(image.path(), UsedImage{image}).first->second;
    std::optional<uint32_t>& index = color ? used.as_color : used.as_data;
    if (!index) {
      index = static_cast<uint32_t>(model_.images.size());
      model_.images.emplace_back();
    }
    return index;
  }

  void plan_decode(const UsedImage& image) {
    const Field uri = image.field["uri"];
    const std::string_view bytes =
        uri ? document_.contents(uri)
            : document_.view_contents(document_.follow("bufferViews", image.field["bufferView"]));
    const std::string_view name = uri && !uri.text().starts_with("data:") ? uri.text() : image.field.path();
    const uint64_t size = image.field.take(decoded_size(bytes, name));
    document_.spend(image.field, size);
    // Inflating a byte takes about as long as finishing sixteen.
    tasks_.push_back({bytes.size() * 16 + size, [=, this, &image] {
                        const scene::Image decoded =
                            image.field.take(decode_image(bytes, name, Orientation::as_stored));
                        if (image.as_data) model_.images[*image.as_data] = decoded;
                        if (image.as_color) model_.images[*image.as_color] = scene::as_color(decoded);
                      }});
  }

  /// The longest go first, so that the threads finish together. The error is the same whatever the threads do.
  void run_tasks(Jobs& jobs) {
    std::ranges::stable_sort(tasks_, std::greater(), &Task::cost);
    std::vector<std::exception_ptr> errors(tasks_.size());
    jobs.parallel_for(tasks_.size(), [&](size_t i) {
      try {
        tasks_[i].run();
      } catch (...) {
        errors[i] = std::current_exception();
      }
    });
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  }

  void warn(const Field& part, const Failure& failure) {
    if (std::ranges::count(warnings_, failure.value().id, &Diagnostic::id) > 0) return;
    warnings_.push_back(name_the_file({part.path(), failure.value()}, name_));
    warnings_.back().severity = Severity::warning;
  }

  /// With what a runtime keeps for it.
  static constexpr uint64_t bytes_per_part = 512;

  Document& document_;
  std::string_view name_;
  ModelContents contents_;
  scene::Model model_;
  std::vector<Diagnostic> warnings_;
  std::vector<Task> tasks_;
  // Each by its path in the JSON.
  std::map<std::string, std::vector<scene::Part>> meshes_;
  std::map<std::string, UsedMaterial> materials_;
  std::map<std::string, UsedImage> images_;
};

}  // namespace
}  // namespace gltf

Result<LoadedModel> load_gltf(Resolver& resolver, std::string_view path, Jobs& jobs, ModelContents contents) {
  LIMN_LET(std::string bytes, resolver.read(path));
  const std::string name = resolver.display_name(path);
  try {
    gltf::Document document(resolver, path, std::move(bytes));
    return gltf::Loader(document, name, contents).load(jobs);
  } catch (gltf::Refusal& refusal) {
    return Failure(gltf::name_the_file(std::move(refusal), name));
  } catch (const std::bad_alloc&) {
    return fail_system("out-of-memory", "there is not enough memory to load '{}'", name);
  }
}

}  // namespace limn::assets
