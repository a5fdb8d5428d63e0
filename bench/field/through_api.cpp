#include "contender.hpp"
#include "limn/renderer.hpp"
#include "live/core.hpp"

namespace limn::bench {
namespace {

/// Each is another shader, and none changes the picture enough to see.
Result<> define_surfaces(const Library& library, size_t count) {
  std::string source = "import std::render::material::Surface;\n";
  for (size_t i = 0; i < count; ++i) {
    source += fmt::format("@surface fn surface_{0}(s: ptr<function, Surface>) {{ s.roughness += 1e-5 * {0}; }}\n", i);
  }
  return count == 0 ? Result<>() : library.define(source);
}

class ThroughApi final : public Contender {
 public:
  ThroughApi(const Field& field, Renderer renderer, Texture target)
      : field_(field), renderer_(std::move(renderer)), target_(std::move(target)) {}

  Result<> add_lights() {
    scene_.add(Light{.intensity = Field::sunlight, .shadows = true}).look_at(Field::sun_direction);
    const std::array white{glm::vec4(1), glm::vec4(1)};
    LIMN_LET(const Picture sky, Picture::from_pixels(2, 1, TextureFormat::rgba32float, white));
    scene_.set_sky({.picture = sky, .intensity = Field::ambient});
    scene_.set_background({0, 0, 0, 1});
    return {};
  }

  Result<> add_spheres() {
    for (const scene::Geometry& mesh : field_.meshes) {
      LIMN_LET(meshes_.emplace_back(), Mesh::create(mesh.vertices, mesh.indices));
    }
    LIMN_TRY(add_paints());
    nodes_.reserve(field_.objects.size());
    for (const Field::Object& object : field_.objects) nodes_.push_back(add_object(object));
    return {};
  }

  Result<> add_models() {
    LIMN_LET(const Model model, Model::load(field_.model));
    animated_ = !model.animations().empty();
    for (const Field::Object& object : field_.objects) {
      const Node& node = nodes_.emplace_back(scene_.add(model));
      node.set_position(object.position);
      node.set_scale(glm::vec3(field_.model_scale));
    }
    return {};
  }

  Result<> draw(uint32_t frame) override {
    const uint32_t step = field_.mover_step();
    for (uint32_t i = 0; step != 0 && i < nodes_.size(); i += step) nodes_[i].set_position(field_.position(i, frame));
    const auto [first, end] = field_.churned(frame);
    for (uint32_t i = first; i < end; ++i) {
      nodes_[i].remove();
      nodes_[i] = add_object(field_.objects[i]);
    }
    for (uint32_t i = 0; animated_ && i < nodes_.size(); ++i) {
      LIMN_TRY(nodes_[i].animate(0, Field::animation_time(i, frame)));
    }
    const Field::Shot shot = field_.shot(frame);
    Camera camera = Camera::looking_at(shot.eye, shot.target);
    camera.fov = Field::fov;
    camera.near = Field::near;
    camera.far = field_.far();
    return renderer_.render(scene_, camera, target_);
  }

  Result<> wait() override {
    rhi::Device& device = *live::Access::state(renderer_.engine())->device;
    return device.wait(device.submitted());
  }

  Result<std::vector<uint8_t>> picture(uint32_t frame) override {
    LIMN_TRY(draw(frame));
    LIMN_LET(const std::vector<std::byte> bytes, renderer_.engine().read(target_));
    const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
    return std::vector(first, first + bytes.size());
  }

 private:
  Result<> add_paints() {
    std::vector<Picture> pictures;
    for (const std::vector<uint32_t>& texels : field_.textures) {
      LIMN_LET(pictures.emplace_back(),
               Picture::from_pixels(Field::texture_side, Field::texture_side, TextureFormat::rgba8unorm_srgb, texels));
    }
    for (const Field::Paint& paint : field_.paints) {
      const Material material({.color = {paint.color, 1}, .metallic = paint.metallic, .roughness = paint.roughness});
      if (!pictures.empty()) {
        const size_t shader = paints_.size() % pictures.size();
        material.set_texture(TextureSlot::color, {pictures[shader]});
        material.set_surface(fmt::format("surface_{}", shader));
      }
      paints_.push_back(material);
    }
    return {};
  }

  Node add_object(const Field::Object& object) const {
    const Mesh& mesh = meshes_[object.mesh];
    const Material& paint = paints_[object.paint];
    Node node = object.parent == Field::no_parent ? scene_.add(mesh, paint) : nodes_[object.parent].add(mesh, paint);
    node.set_position(object.position);
    return node;
  }

  const Field& field_;
  Renderer renderer_;
  Texture target_;
  Scene scene_;
  std::vector<Mesh> meshes_;
  std::vector<Material> paints_;
  std::vector<Node> nodes_;
  bool animated_ = false;
};

}  // namespace

Made make_api(const Field& field, const Setting& setting) {
  const Library library;
  LIMN_TRY(define_surfaces(library, field.textures.size()));
  const ForwardOptions options = setting.plain ? ForwardOptions{.features = {}, .samples = 1} : ForwardOptions();
  LIMN_LET(const Renderer renderer,
           Renderer::create({.pipeline = forward(options), .library = library, .backend = setting.backend}));
  LIMN_LET(const Texture target, renderer.engine().texture({setting.size.x, setting.size.y}));
  auto contender = std::make_unique<ThroughApi>(field, renderer, target);
  LIMN_TRY(contender->add_lights());
  LIMN_TRY(field.work == Work::models ? contender->add_models() : contender->add_spheres());
  return contender;
}

}  // namespace limn::bench
