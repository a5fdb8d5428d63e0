#include <filament/Camera.h>
#include <filament/Engine.h>
#include <filament/IndexBuffer.h>
#include <filament/IndirectLight.h>
#include <filament/LightManager.h>
#include <filament/Material.h>
#include <filament/RenderableManager.h>
#include <filament/Renderer.h>
#include <filament/Scene.h>
#include <filament/Skybox.h>
#include <filament/Texture.h>
#include <filament/TextureSampler.h>
#include <filament/TransformManager.h>
#include <filament/VertexBuffer.h>
#include <filament/View.h>
#include <filament/Viewport.h>
#include <geometry/SurfaceOrientation.h>
#include <gltfio/Animator.h>
#include <gltfio/AssetLoader.h>
#include <gltfio/ResourceLoader.h>
#include <utils/EntityManager.h>

#include <deque>
#include <glm/trigonometric.hpp>

#include "../contender.hpp"
#include "base/srgb.hpp"
#include "platform.hpp"

namespace limn::bench {
namespace {

namespace fil = filament;
using fil::math::float3;
using fil::math::mat4f;
using utils::Entity;

constexpr uint8_t paint_package[] = {
#include "paint.inc"
};
constexpr uint8_t textured_package[] = {
#include "textured.inc"
};

float3 convert(glm::vec3 v) { return {v.x, v.y, v.z}; }

class ThroughFilament final : public Contender {
 public:
  ThroughFilament(const Field& field, const Setting& setting, std::unique_ptr<fil::backend::Platform> platform)
      : field_(field),
        setting_(setting),
        platform_(std::move(platform)),
        engine_(fil::Engine::create(platform_ ? fil::Engine::Backend::OPENGL : fil::Engine::Backend::NOOP,
                                    platform_.get())) {
    set_up_view();
    add_lights();
  }
  ~ThroughFilament() override {
    if (loader_) loader_->destroyAsset(asset_);
    gltfio::AssetLoader::destroy(&loader_);
    fil::Engine::destroy(&engine_);
    utils::EntityManager::get().destroy(entities_.size(), entities_.data());  // A process has only 2^17.
  }

  void add_spheres() {
    for (const scene::Geometry& mesh : field_.meshes) add_geometry(mesh);
    add_paints();
    for (uint32_t i = 0; i < field_.objects.size(); ++i) entities_.push_back(add_object(i));
    for (const Entity entity : entities_) places_.push_back(transforms_.getInstance(entity));
  }

  Result<> add_models() {
    LIMN_LET(file_, FileResolver("").read(field_.model));
    materials_.reset(gltfio::createUbershaderLoader(engine_));
    loader_ = gltfio::AssetLoader::create({engine_, materials_.get()});
    copies_.resize(field_.objects.size());
    asset_ = loader_->createInstancedAsset(reinterpret_cast<const uint8_t*>(file_.data()), file_.size(), copies_.data(),
                                           copies_.size());
    if (!asset_ || !gltfio::ResourceLoader({engine_, field_.model.c_str(), true, false}).loadResources(asset_)) {
      return fail("bad-model", "Filament cannot load '{}'", field_.model);
    }
    for (uint32_t i = 0; i < copies_.size(); ++i) {
      transforms_.setTransform(
          transforms_.getInstance(copies_[i]->getRoot()),
          mat4f::translation(convert(field_.objects[i].position)) * mat4f::scaling(field_.model_scale));
      scene_->addEntities(copies_[i]->getEntities(), copies_[i]->getEntityCount());
    }
    return {};
  }

  Result<> draw(uint32_t frame) override {
    render(frame);
    renderer_->endFrame();
    return {};
  }

  Result<> wait() override {
    engine_->flushAndWait();
    return {};
  }

  Result<std::vector<uint8_t>> picture(uint32_t frame) override {
    std::vector<uint8_t> bytes(4 * setting_.size.x * setting_.size.y);
    bool arrived = false;
    render(frame);
    renderer_->readPixels(0, 0, setting_.size.x, setting_.size.y,
                          {bytes.data(), bytes.size(), fil::Texture::Format::RGBA, fil::Texture::Type::UBYTE,
                           [](void*, size_t, void* flag) { *static_cast<bool*>(flag) = true; }, &arrived});
    renderer_->endFrame();
    while (!arrived) engine_->flushAndWait();
    // It is post-processing that would encode them.
    if (setting_.plain) {
      for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(std::lround(255 * encode_srgb(byte / 255.F)));
    }
    return bytes;
  }

 private:
  struct Geometry {
    std::vector<float3> positions;
    std::vector<fil::math::short4> frames;
    std::vector<glm::vec2> uvs;
    std::vector<uint16_t> corners;
    fil::VertexBuffer* vertices = nullptr;
    fil::IndexBuffer* indices = nullptr;
  };

  void set_up_view() {
    camera_->setProjection(glm::degrees(Field::fov), static_cast<double>(setting_.size.x) / setting_.size.y,
                           Field::near, field_.far());
    camera_->setExposure(1);
    view_->setCamera(camera_);
    view_->setScene(scene_);
    view_->setViewport({0, 0, setting_.size.x, setting_.size.y});
    view_->setPostProcessingEnabled(!setting_.plain);
    // Without post-processing it does not clear a swap chain.
    scene_->setSkybox(fil::Skybox::Builder().color({0, 0, 0, 1}).build(*engine_));
  }

  void add_lights() {
    const Entity sun = utils::EntityManager::get().create();
    fil::LightManager::Builder(fil::LightManager::Type::DIRECTIONAL)
        .direction(convert(Field::sun_direction))
        .intensity(Field::sunlight)
        .castShadows(true)
        .build(*engine_, sun);
    scene_->addEntity(sun);

    static const std::vector<float3> white(6, float3(1));
    fil::Texture* sky = fil::Texture::Builder()
                            .sampler(fil::Texture::Sampler::SAMPLER_CUBEMAP)
                            .format(fil::Texture::InternalFormat::R11F_G11F_B10F)
                            .build(*engine_);
    sky->setImage(*engine_, 0, {white.data(), 6 * sizeof(float3), fil::Texture::Format::RGB, fil::Texture::Type::FLOAT},
                  fil::Texture::FaceOffsets(sizeof(float3)));
    scene_->setIndirectLight(fil::IndirectLight::Builder()
                                 .reflections(sky)
                                 .irradiance(1, white.data())
                                 .intensity(Field::ambient)
                                 .build(*engine_));
  }

  template <class T>
  static fil::backend::BufferDescriptor lend(const std::vector<T>& items) {
    return {items.data(), items.size() * sizeof(T)};
  }

  void add_geometry(const scene::Geometry& mesh) {
    Geometry& geometry = geometries_.emplace_back();
    std::vector<float3> normals;
    for (const auto& vertex : mesh.vertices) {
      geometry.positions.push_back(convert(vertex.position));
      geometry.uvs.push_back(vertex.uv);
      normals.push_back(convert(vertex.normal));
    }
    geometry.corners.assign(mesh.indices.begin(), mesh.indices.end());
    geometry.frames.resize(normals.size());
    const std::unique_ptr<fil::geometry::SurfaceOrientation> orientation(
        fil::geometry::SurfaceOrientation::Builder().vertexCount(normals.size()).normals(normals.data()).build());
    orientation->getQuats(geometry.frames.data(), normals.size());

    using Type = fil::VertexBuffer::AttributeType;
    geometry.vertices = fil::VertexBuffer::Builder()
                            .vertexCount(normals.size())
                            .bufferCount(3)
                            .attribute(fil::POSITION, 0, Type::FLOAT3)
                            .attribute(fil::TANGENTS, 1, Type::SHORT4)
                            .normalized(fil::TANGENTS)
                            .attribute(fil::UV0, 2, Type::FLOAT2)
                            .build(*engine_);
    geometry.vertices->setBufferAt(*engine_, 0, lend(geometry.positions));
    geometry.vertices->setBufferAt(*engine_, 1, lend(geometry.frames));
    geometry.vertices->setBufferAt(*engine_, 2, lend(geometry.uvs));
    geometry.indices = fil::IndexBuffer::Builder()
                           .indexCount(geometry.corners.size())
                           .bufferType(fil::IndexBuffer::IndexType::USHORT)
                           .build(*engine_);
    geometry.indices->setBuffer(*engine_, lend(geometry.corners));
    if (geometries_.size() % 256 == 0) engine_->flushAndWait();
  }

  /// Each material that is built is a program of its own to the driver.
  fil::Material* build_material(std::span<const uint8_t> package) {
    return fil::Material::Builder().package(package.data(), package.size()).build(*engine_);
  }

  fil::Texture* build_texture(const std::vector<uint32_t>& texels) {
    fil::Texture* texture = fil::Texture::Builder()
                                .width(Field::texture_side)
                                .height(Field::texture_side)
                                .levels(0xFF)
                                .format(fil::Texture::InternalFormat::SRGB8_A8)
                                .build(*engine_);
    texture->setImage(*engine_, 0,
                      {texels.data(), 4 * texels.size(), fil::Texture::Format::RGBA, fil::Texture::Type::UBYTE});
    texture->generateMipmaps(*engine_);
    return texture;
  }

  void add_paints() {
    std::vector<fil::Material*> shaders;
    std::vector<fil::Texture*> textures;
    for (const std::vector<uint32_t>& texels : field_.textures) {
      shaders.push_back(build_material(textured_package));
      textures.push_back(build_texture(texels));
    }
    if (shaders.empty()) shaders.push_back(build_material(paint_package));
    fil::TextureSampler sampler(fil::TextureSampler::MinFilter::LINEAR_MIPMAP_LINEAR,
                                fil::TextureSampler::MagFilter::LINEAR);
    sampler.setAnisotropy(8);
    for (const Field::Paint& paint : field_.paints) {
      const size_t shader = paints_.size() % shaders.size();
      fil::MaterialInstance* instance = paints_.emplace_back(shaders[shader]->createInstance());
      instance->setParameter("color", convert(paint.color));
      instance->setParameter("metallic", paint.metallic);
      instance->setParameter("roughness", paint.roughness);
      if (!textures.empty()) instance->setParameter("stripes", textures[shader], sampler);
    }
  }

  Entity add_object(uint32_t index) {
    const Field::Object& object = field_.objects[index];
    const Entity entity = utils::EntityManager::get().create();
    transforms_.create(entity,
                       object.parent == Field::no_parent ? fil::TransformManager::Instance()
                                                         : transforms_.getInstance(entities_[object.parent]),
                       mat4f::translation(convert(object.position)));
    const Geometry& geometry = geometries_[object.mesh];
    fil::RenderableManager::Builder(1)
        .geometry(0, fil::RenderableManager::PrimitiveType::TRIANGLES, geometry.vertices, geometry.indices)
        .material(0, paints_[object.paint])
        .boundingBox({float3(0), float3(0.8F)})
        .castShadows(true)
        .build(*engine_, entity);
    scene_->addEntity(entity);
    return entity;
  }

  void update(uint32_t frame) {
    // A transaction of transforms changes the count of instructions by less than 1%.
    const uint32_t step = field_.mover_step();
    for (uint32_t i = 0; step != 0 && i < places_.size(); i += step) {
      transforms_.setTransform(places_[i], mat4f::translation(convert(field_.position(i, frame))));
    }
    const auto [first, end] = field_.churned(frame);
    for (uint32_t i = first; i < end; ++i) {
      scene_->remove(entities_[i]);
      engine_->destroy(entities_[i]);
      utils::EntityManager::get().destroy(entities_[i]);
      entities_[i] = add_object(i);
    }
    for (uint32_t i = 0; i < copies_.size(); ++i) {
      gltfio::Animator* animator = copies_[i]->getAnimator();
      if (animator->getAnimationCount() == 0) break;
      animator->applyAnimation(0, Field::animation_time(i, frame));
      animator->updateBoneMatrices();
    }
    const Field::Shot shot = field_.shot(frame);
    camera_->lookAt(convert(shot.eye), convert(shot.target), {0, 1, 0});
  }

  void render(uint32_t frame) {
    update(frame);
    renderer_->beginFrame(chain_);  // It may advise skipping the frame, which would be to skip the work.
    renderer_->render(view_);
  }

  const Field& field_;
  Setting setting_;
  std::unique_ptr<fil::backend::Platform> platform_;
  fil::Engine* engine_;
  fil::TransformManager& transforms_ = engine_->getTransformManager();
  fil::SwapChain* chain_ = engine_->createSwapChain(setting_.size.x, setting_.size.y);
  fil::Renderer* renderer_ = engine_->createRenderer();
  fil::Scene* scene_ = engine_->createScene();
  fil::View* view_ = engine_->createView();
  fil::Camera* camera_ = engine_->createCamera(utils::EntityManager::get().create());

  std::deque<Geometry> geometries_;
  std::vector<fil::MaterialInstance*> paints_;
  std::vector<Entity> entities_;
  std::vector<fil::TransformManager::Instance> places_;

  std::string file_;
  std::unique_ptr<gltfio::MaterialProvider> materials_;
  gltfio::AssetLoader* loader_ = nullptr;
  gltfio::FilamentAsset* asset_ = nullptr;
  std::vector<gltfio::FilamentInstance*> copies_;
};

}  // namespace

Made make_filament(const Field& field, const Setting& setting) {
  // Its arena for a frame has a fixed size, and it crashes when that is full.
  constexpr size_t most_objects = 12000;
  if (field.objects.size() > most_objects) return nullptr;
  std::unique_ptr<fil::backend::Platform> platform;
  if (setting.backend != Backend::null) {
    LIMN_LET(platform, make_egl_platform());
  }
  auto contender = std::make_unique<ThroughFilament>(field, setting, std::move(platform));
  if (field.work == Work::models) {
    LIMN_TRY(contender->add_models());
  } else {
    contender->add_spheres();
  }
  return contender;
}

}  // namespace limn::bench
