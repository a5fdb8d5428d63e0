#include <gmock/gmock.h>

#include <filesystem>
#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtc/quaternion.hpp>
#include <glm/gtx/string_cast.hpp>
#include <numbers>
#include <random>

#include "render/rig.hpp"
#include "support/scratch.hpp"

namespace limn::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;

constexpr float pi = std::numbers::pi_v<float>;
constexpr uint32_t side = 33;  // Odd, so that one pixel lies on the camera's axis.
const Pbr matt{.roughness = 1, .specular = 0};

MATCHER_P2(close_to, wanted, tolerance,
           "is within " + testing::PrintToString(tolerance) + " of " + glm::to_string(wanted)) {
  *result_listener << "it is " << glm::to_string(arg);
  using Wanted = std::remove_cvref_t<decltype(wanted)>;
  return glm::all(glm::lessThanEqual(glm::abs(Wanted(arg) - wanted), Wanted(static_cast<float>(tolerance))));
}

Picture picture_of(uint32_t width, const std::vector<vec4>& texels) {
  return must(
      Picture::from_pixels(width, static_cast<uint32_t>(texels.size()) / width, TextureFormat::rgba32float, texels));
}

/// A scene with no light, seen down -z without perspective from -1 to 1, and drawn with no tone map.
class Lab {
 public:
  explicit Lab(const std::string& source = {}, std::vector<Feature> features = {})
      : rig_(source),
        renderer_(rig_.renderer(plain(std::move(features)))),
        target_(must(rig_.engine.texture({side, side, TextureFormat::rgba32float}))) {
    camera.height = 2;
    camera.far = 20;
    reset();
  }

  void reset(float sky = 0) {
    scene = Scene();
    scene.set_sky({.picture = white_, .intensity = sky});
  }
  /// Faces +z, with its tangent along +x. Its uvs are 0 at the top left of the view, and 1 at the bottom right.
  Node wall(const Material& material, float reach = 1) const {
    std::vector<Vertex> corners;
    for (const vec2 at : {vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, 1)}) {
      corners.push_back({vec3(at * reach, 0), {0, 0, 1}, {1, 0, 0, 1}, vec2(0.5F, -0.5F) * at * reach + 0.5F});
    }
    return scene.add(must(Mesh::create(corners, std::array{0U, 1U, 2U, 0U, 2U, 3U})), material);
  }
  Node ball(const Material& material) const { return scene.add(must(Mesh::sphere()), material); }
  Node light(const Light& light, vec3 position, vec3 target = vec3(0)) const {
    Node node = scene.add(light);
    node.set_position(position);
    node.look_at(target);
    return node;
  }

  const std::vector<vec4>& render() {
    must(renderer_.render(scene, camera, target_));
    return pixels_ = as<vec4>(must(rig_.engine.read(target_)));
  }
  vec4 middle() { return render()[side * side / 2]; }
  /// Of the last picture.
  vec4 at(uint32_t x, uint32_t y) const { return pixels_[y * side + x]; }
  /// Where a pixel's ray meets the wall.
  vec3 on_wall(uint32_t index) const {
    const vec2 ndc = (vec2(index % side, index / side) + 0.5F) / float{side} * vec2(2, -2) + vec2(-1, 1);
    const glm::mat4 back = glm::inverse(camera.projection_for(1) * camera.view);
    const vec4 a = back * vec4(ndc, 1, 1);
    const vec4 b = back * vec4(ndc, 0.01F, 1);
    return glm::mix(vec3(a) / a.w, vec3(b) / b.w, a.z / a.w / (a.z / a.w - b.z / b.w));
  }
  const Renderer& renderer() const { return renderer_; }

  Scene scene;
  Camera camera = Camera::looking_at({0, 0, 5}, {0, 0, 0});

 private:
  Set rig_;
  Renderer renderer_;
  Texture target_;
  Picture white_ = picture_of(1, {vec4(1)});
  std::vector<vec4> pixels_;
};

/// What a white, matt wall gives back of a light, by glTF's formulas. A rectangle is summed from many points.
vec3 on_matt(const Node& node, vec3 point) {
  const Light light = node.light().value_or(Light());
  const vec3 axis = node.rotation() * vec3(0, 0, -1);
  const vec3 color = light.color * light.intensity / pi;
  if (light.kind == LightKind::directional) return color * std::max(-axis.z, 0.0F);

  const auto from = [&](vec3 source) {
    return std::max(source.z, 0.0F) / std::pow(glm::distance(source, point), 3.0F);
  };
  const auto ahead = [&](vec3 source) { return glm::dot(axis, glm::normalize(point - source)); };
  float share = std::max(1 - std::pow(glm::distance(node.position(), point) / light.range, 4.0F), 0.0F);
  if (share == 0) return vec3(0);
  if (light.kind == LightKind::spot) {
    const float outer = std::cos(light.outer_angle);
    share *= std::pow(std::clamp((ahead(node.position()) - outer) / (std::cos(light.inner_angle) - outer), 0.0F, 1.0F),
                      2.0F);
  }
  if (light.kind != LightKind::rectangle) return color * share * from(node.position());

  constexpr int steps = 24;
  float sum = 0;
  for (int i = 0; i < steps * steps; ++i) {
    const vec3 source =
        node.position() +
        node.rotation() * vec3(((vec2(i % steps, i / steps) + 0.5F) / float{steps} - 0.5F) * light.size, 0);
    sum += from(source) * std::max(ahead(source), 0.0F);
  }
  return color * share * sum * light.size.x * light.size.y / float{steps * steps};
}

void expect_sum(Lab& lab, const std::vector<Node>& lights, float tolerance = 0.003F) {
  const std::vector<vec4>& pixels = lab.render();
  float brightest = 0;
  for (uint32_t i = 0; i < pixels.size(); i += 3) {
    vec3 wanted(0);
    for (const Node& light : lights) wanted += on_matt(light, lab.on_wall(i));
    brightest = std::max(brightest, wanted.g);
    ASSERT_THAT(pixels[i], close_to(wanted, tolerance * (1 + glm::length(wanted)))) << "at pixel " << i;
  }
  EXPECT_GT(brightest, 0.1F);
}

TEST(GpuShading, WhiteThingsVanishInAWhiteFurnace) {
  Lab lab;
  for (const float roughness : {0.0F, 0.3F, 0.7F, 1.0F}) {
    for (const Pbr& pbr : {Pbr{.roughness = roughness}, Pbr{.metallic = 1, .roughness = roughness},
                           Pbr{.metallic = 0.5F,
                               .roughness = roughness,
                               .ior = 2,
                               .clearcoat = 1,
                               .clearcoat_roughness = roughness,
                               .sheen_color = vec3(1),
                               .sheen_roughness = roughness,
                               .transmission = 0.5F,
                               .anisotropy = 0.6F}}) {
      lab.reset(1);
      lab.scene.set_background(vec4(1));
      lab.ball(pbr);
      ASSERT_THAT(lab.render(), testing::Each(close_to(vec4(1), 0.005))) << "at a roughness of " << roughness;
    }
  }
}

TEST(GpuShading, LightsFromAllAroundAreAFurnaceToo) {
  Lab lab;
  constexpr int count = 600;
  for (int i = 0; i < count; ++i) {
    const float z = (static_cast<float>(i) + 0.5F) / count;
    const float turn = 2.39996F * static_cast<float>(i);
    lab.light({.intensity = 2 * pi / count}, vec3(vec2(std::cos(turn), std::sin(turn)) * std::sqrt(1 - z * z), z));
  }
  const Material material;
  lab.wall(material, 4);
  for (const float tilt : {0.0F, 2.0F}) {
    lab.camera.view = Camera::looking_at({tilt, 0, 1}, {0, 0, 0}).view;
    for (const Pbr& pbr :
         {Pbr{.metallic = 1, .roughness = 0.6F}, Pbr{.metallic = 1, .roughness = 1}, Pbr{.roughness = 0.6F},
          Pbr{.roughness = 0.6F, .sheen_color = vec3(1), .sheen_roughness = 0.6F}}) {
      material.set_pbr(pbr);
      EXPECT_THAT(lab.middle(), close_to(vec3(1), 0.02)) << tilt << " " << pbr.metallic << " " << pbr.roughness;
    }
  }
}

TEST(GpuShading, EachKindOfLightFallsOffAsItShould) {
  Lab lab;
  lab.wall(matt);
  for (const Light& light :
       {Light{.color = {1, 0.5F, 0.25F}, .intensity = 3}, Light{.kind = LightKind::point, .intensity = 2},
        Light{.kind = LightKind::point, .intensity = 2, .range = 1.2F},
        Light{.kind = LightKind::spot, .intensity = 2, .inner_angle = 0.3F, .outer_angle = 0.7F},
        Light{.kind = LightKind::rectangle, .intensity = 4, .size = {1.2F, 0.4F}}}) {
    const Node node = lab.light(light, {0.3F, 0.4F, 0.7F});
    expect_sum(lab, {node});
    node.remove();
  }
  // Some of this one is behind the wall.
  expect_sum(lab, {lab.light({.kind = LightKind::rectangle, .intensity = 4, .size = {1.5F, 1}}, {1.5F, 0, 0.25F})});
}

TEST(GpuShading, BinnedLightsAddUpToAllOfThem) {
  Lab lab;
  lab.wall(matt, 40);
  std::mt19937 random(5);
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<Node> lights{lab.light({.intensity = 0.1F}, {1, 1, 1})};
  while (lights.size() < 256) {
    const vec3 position{between(-5, 5), between(-5, 5), between(0.3F, 1)};
    const Light light{.kind = lights.size() % 3 == 0 ? LightKind::spot : LightKind::point,
                      .color = {between(0, 1), between(0, 1), between(0, 1)},
                      .range = between(0.5F, 2.5F),
                      .outer_angle = between(0.4F, 1.5F)};
    lights.push_back(lab.light(light, position, position + vec3{between(-1, 1), between(-1, 1), -1}));
  }
  expect_sum(lab, lights);
  lab.camera = Camera::looking_at({1, -3, 1.5F}, {0, -1, 0}, {0, 0, 1});
  expect_sum(lab, lights, 0.02F);
}

TEST(GpuShading, ARectangleShinesLikeTheGridOfLampsThatItStandsFor) {
  Lab lab;
  const Material material;
  lab.wall(material, 4);
  lab.camera = Camera::looking_at({0, -2, 2}, {0, 0, 0}, {0, 0, 1});
  const Node rectangle = lab.light({.kind = LightKind::rectangle, .size = {1, 0.6F}}, {0, 1.5F, 1.5F});
  const Node lamps = lab.scene.add();
  lamps.set_position(rectangle.position());
  lamps.set_rotation(rectangle.rotation());
  for (int i = 0; i < 240; ++i) {
    const Light lamp{.kind = LightKind::spot, .intensity = 0.0025F, .inner_angle = 1.5F, .outer_angle = 1.55F};
    lamps.add(lamp).set_position(vec3((vec2(i % 20, i / 20) - vec2(9.5F, 5.5F)) * 0.05F, 0));
  }
  for (const float roughness : {0.2F, 0.4F, 0.6F, 1.0F}) {
    material.set_pbr({.metallic = 1, .roughness = roughness});
    const auto seen = [&](bool whole) {
      rectangle.set_visible(whole);
      lamps.set_visible(!whole);
      return lab.middle().g;
    };
    EXPECT_NEAR(seen(true) / seen(false), 1, 0.06) << "at a roughness of " << roughness;
  }
}

TEST(GpuShading, ASmallRectangleLightsAllOfABallAsALampDoes) {
  Lab lab;
  const Material material;
  lab.ball(material);
  for (const vec3 place : {vec3(5, 10, 20), vec3(20, 0, -10)}) {
    const Node rectangle = lab.light({.kind = LightKind::rectangle, .intensity = 500}, place);
    const Node lamp = lab.light({.kind = LightKind::point, .intensity = 500}, place);
    for (const float roughness : {0.5F, 0.7F, 1.0F}) {
      material.set_pbr({.metallic = 1, .roughness = roughness});
      rectangle.set_visible(false);
      lamp.set_visible(true);
      const std::vector<vec4> wanted = lab.render();
      rectangle.set_visible(true);
      lamp.set_visible(false);
      const std::vector<vec4>& seen = lab.render();
      for (size_t i = 0; i < seen.size(); ++i) ASSERT_NEAR(seen[i].g, wanted[i].g, 0.01 + 0.05 * wanted[i].g) << i;
    }
    rectangle.remove();
  }
}

TEST(GpuShading, ASmallSunKeepsItsEnergyAndMakesNoFireflies) {
  constexpr uint32_t rows = 128;
  std::vector<vec4> texels(size_t{2} * rows * rows, vec4(0, 0, 0, 1));
  // Two texels on each side of the horizon at +x, far brighter than a half, which give pi lux.
  const float nits = pi / (4 * std::pow(pi / rows, 2.0F)) * 200;
  for (const uint32_t i : {0U, 1U, 2 * rows, 2 * rows + 1})
    texels[(rows / 2 - 1) * 2 * rows + rows - 1 + i] = vec4(nits);
  Lab lab;
  lab.scene.set_sky({.picture = picture_of(2 * rows, texels), .intensity = 1.0F / 200, .rotation = -pi / 2});
  const Material material(matt);
  lab.ball(material);
  lab.render();
  for (uint32_t x = 3; x < side - 3; ++x) {
    const float across = lab.on_wall(x).x;
    EXPECT_NEAR(lab.at(x, side / 2).g, std::sqrt(1 - across * across), 0.08) << x;
  }
  for (const float roughness : {0.3F, 0.4F, 0.5F, 0.75F}) {
    material.set_pbr({.metallic = 1, .roughness = roughness});
    lab.render();
    for (uint32_t step = 1; step < 9; ++step) {
      const uint32_t far = side / 2 + step + 1;
      EXPECT_LT(lab.at(far, side / 2).g, lab.at(far - 1, side / 2).g) << roughness << " " << step;
      EXPECT_LT(lab.at(far, far).g, lab.at(far - 1, far - 1).g + 1e-3F) << roughness << " " << step;
    }
  }
}

TEST(GpuShading, TheSkyShowsAndFollowsItsPicture) {
  Lab lab;
  lab.camera = Camera::looking_at({0, 0, 0}, {1, 0, 0});
  std::vector<vec4> texels(64, vec4(0, 0, 1, 1));
  for (const size_t i : {7, 8, 23, 24, 39, 40, 55, 56}) texels[i] = {2, 0, 0, 1};
  Sky sky{.picture = picture_of(16, texels), .intensity = 2, .visible = true};
  lab.scene.set_sky(sky);
  EXPECT_THAT(lab.middle(), close_to(vec4(4, 0, 0, 1), 0.01));
  sky.rotation = pi / 2;
  lab.scene.set_sky(sky);
  EXPECT_THAT(lab.middle(), close_to(vec4(0, 0, 2, 1), 0.01));
  lab.camera = Camera::looking_at({0, 0, 5}, {0, 0, 0});
  EXPECT_THAT(lab.middle(), close_to(vec4(4, 0, 0, 1), 0.01));

  lab.wall(matt);
  lab.scene.set_sky({.picture = picture_of(1, {vec4(0, 1, 0, 1)})});
  EXPECT_THAT(lab.middle(), close_to(vec3(0, 1, 0), 0.005));
  lab.scene.set_sky({});
  const vec4 in_studio = lab.middle();
  EXPECT_THAT(in_studio, close_to(vec3(0.85F), 0.15));
  lab.renderer().release_gpu_resources();
  EXPECT_EQ(lab.middle(), in_studio);
}

TEST(GpuShading, AnEditOfTheStudioIsFilteredAgain) {
  const Scratch scratch;
  std::string source = must(FileResolver(source_path("std")).read("render/environment.limn"));
  const Library library =
      must(Library::watch(scratch.write("main.limn", "const unused = 0;"), {.standard_folder = scratch.folder()}));
  const Rig rig(library);
  const Renderer renderer = must(Renderer::create({.pipeline = plain(), .engine = rig.engine}));
  const Scene scene;
  scene.add(must(Mesh::sphere()), matt);
  const auto seen = [&] {
    must(renderer.render(scene, Camera::looking_at({0, 0, 1.5F}, {0, 0, 0}), rig.window));
    return as<Rgba>(must(rig.engine.read(rig.window)))[5];
  };
  EXPECT_GT(seen()[0], 100);

  source.insert(source.find('{', source.find("fn studio(")) + 1, "if (blur >= 0) { return vec3f(0, 1, 0); }");
  std::filesystem::rename(scratch.write("render/draft", source), scratch.path("render/environment.limn"));
  library.reload();
  library.wait();
  seen();
  rig.engine.catch_up();
  EXPECT_EQ(seen(), green);
}

TEST(GpuShading, ExtensionsReflectWhatTheirFormulasSay) {
  Lab lab;
  lab.reset(1);
  const Material material;
  lab.wall(material);
  const auto seen = [&](Pbr pbr) {
    pbr.color = {0, 0, 0, 1};
    pbr.roughness = 0;
    material.set_pbr(pbr);
    return lab.middle();
  };
  EXPECT_THAT(seen({}), close_to(vec3(0.04F), 0.001));
  EXPECT_THAT(seen({.ior = 2}), close_to(vec3(1.0F / 9), 0.001));
  EXPECT_THAT(seen({.ior = 0, .specular_color = {1, 0.5F, 0}}), close_to(vec3(1, 0.5F, 0), 0.002));
  EXPECT_THAT(seen({.specular = 0.5F, .specular_color = {50, 2, 0}}), close_to(vec3(0.5F, 0.04F, 0), 0.002));
  EXPECT_THAT(seen({.emissive = vec3(10), .clearcoat = 1}), close_to(vec3(0.04F + 0.96F * 10.04F), 0.01));
  EXPECT_THAT(seen({.emissive = vec3(10), .unlit = true}), close_to(vec3(0), 0));

  // A film of the right index, a quarter of a wave thick, stops green. At half a wave it does nothing to green.
  const float film = std::sqrt(1.5F);
  const auto coated = [&](float waves) {
    return seen({.iridescence = 1, .iridescence_ior = film, .iridescence_thickness = vec2(0, waves * 545 / film)});
  };
  EXPECT_NEAR(coated(0.25F).g, 0, 0.002);
  EXPECT_NEAR(coated(0.5F).g, 0.04, 0.004);
  EXPECT_LT(coated(0.5F).b, coated(0.5F).g - 0.003F);

  lab.reset(1);
  lab.ball(material);
  const vec4 facing = seen({.specular = 0, .sheen_color = {1, 0, 0}, .sheen_roughness = 0.5F});
  EXPECT_GT(lab.at(1, side / 2).r, 3 * facing.r);
  EXPECT_EQ(lab.at(1, side / 2).g, 0);
}

TEST(GpuShading, ASurfaceCanAddALayerThatItsMaterialLacks) {
  Lab lab(R"(
    @surface fn lacquer(s: ptr<function, Surface>, stripes = 8.0) {
      s.clearcoat = step(0.5, fract(s.uv.x * stripes));
      s.position += s.normal * 0.02 * sin(s.local.y * 10 + s.time);
    })");
  lab.reset(1);
  const Material material(Pbr{.color = {0, 0, 0, 1}, .specular = 0});
  material.set_surface("lacquer");
  material.set({{"stripes", 1.0F}});
  lab.wall(material);
  lab.render();
  EXPECT_THAT(lab.at(8, 16), close_to(vec3(0), 0.001));
  EXPECT_THAT(lab.at(24, 16), close_to(vec3(0.04F), 0.001));
}

TEST(GpuShading, AnisotropyStretchesAHighlightAlongItsDirection) {
  Lab lab;
  const Material material;
  lab.wall(material);
  lab.light({.kind = LightKind::point}, {0, 0, 1});
  const auto seen = [&](float turn) {
    material.set_pbr({.metallic = 1, .roughness = 0.2F, .anisotropy = 0.7F, .anisotropy_rotation = turn});
    lab.render();
  };
  seen(0);
  EXPECT_GT(lab.at(26, 16).g, 50 * lab.at(16, 6).g);
  seen(pi / 4);
  EXPECT_GT(lab.at(24, 8).g, 50 * lab.at(8, 8).g);
}

TEST(GpuShading, GlassShowsWhatIsBehindIt) {
  Lab lab;
  const Material glass(Pbr{.color = {1, 1, 0.5F, 1}, .roughness = 0, .transmission = 1});
  const Node pane = lab.wall(glass, 2);
  lab.scene.set_background(vec4(1));
  EXPECT_THAT(lab.middle(), close_to(vec4(0.96F, 0.96F, 0.48F, 1), 0.003));

  Pbr thick{
      .roughness = 0, .transmission = 1, .thickness = 1, .attenuation_distance = 1, .attenuation_color = {1, 0.5F, 0}};
  glass.set_pbr(thick);
  pane.set_scale(vec3(2));
  EXPECT_THAT(lab.middle(), close_to(vec4(0.96F, 0.24F, 0, 1), 0.003));

  glass.set_pbr({.roughness = 0, .transmission = 1});
  lab.scene.set_background(vec4(0));
  EXPECT_THAT(lab.middle(), close_to(vec4(0, 0, 0, 0.04F), 0.003));

  // Only the left is white. Thick glass at a slant moves that edge by Snell's law, and rough glass blurs it.
  lab.scene.set_background({0, 0, 0, 1});
  lab.wall(Pbr{.unlit = true}).set_position({-1, 0, -4});
  const auto white_pixels = [&] {
    lab.render();
    int count = 0;
    for (uint32_t x = 0; x < side; ++x) count += lab.at(x, side / 2).r > 0.7F ? 1 : 0;
    return count;
  };
  pane.set_scale(vec3(1));
  pane.set_rotation(glm::angleAxis(pi / 4, vec3(0, 1, 0)));
  EXPECT_NEAR(white_pixels(), 16.5, 0.5);
  glass.set_pbr(thick);
  EXPECT_NEAR(white_pixels(), 16.5 * (1 + std::sin(pi / 4 - std::asin(std::sin(pi / 4) / 1.5F))), 1);
  glass.set_pbr({.roughness = 0.5F, .transmission = 1});
  lab.render();
  EXPECT_GT(lab.at(19, 16).r, 0.05F);
  EXPECT_LT(lab.at(13, 16).r, 0.9F);
}

TEST(GpuShading, AlphaAndSidesFollowTheMaterial) {
  Lab lab;
  lab.scene.set_background(vec4(0));
  const Material material;
  const Node wall = lab.wall(material);
  const auto seen = [&](AlphaMode mode, float alpha) {
    material.set_pbr({.color = {1, 0.5F, 0, alpha}, .alpha_mode = mode, .unlit = true});
    return lab.middle();
  };
  EXPECT_EQ(seen(AlphaMode::opaque, 0.25F), vec4(1, 0.5F, 0, 1));
  EXPECT_EQ(seen(AlphaMode::mask, 0.25F), vec4(0));
  EXPECT_EQ(seen(AlphaMode::mask, 0.5F), vec4(1, 0.5F, 0, 1));
  EXPECT_EQ(seen(AlphaMode::blend, 0.25F), vec4(0.25F, 0.125F, 0, 0.25F));

  lab.light({.intensity = pi}, {0, 0, 1});
  wall.set_rotation(glm::angleAxis(pi, vec3(0, 1, 0)));
  material.set_pbr({.roughness = 1, .double_sided = true, .specular = 0});
  EXPECT_THAT(lab.middle(), close_to(vec4(1), 0.002));
}

/// It is skinned and morphed. All over, its colour is (1, 1, 0.5), and u is 1/8, 3/8 and 5/8 in its three sets.
Model rich_triangle() {
  // A position, weights, joints, a colour and three uvs.
  std::vector<float> numbers;
  for (const vec2 at : {vec2(-2, -2), vec2(2, -2), vec2(0, 2)}) {
    numbers.insert(numbers.end(), {at.x, at.y, 0, 1, 0, 0, 0, 0, 1, 1, 0.5F, 0.125F, 0, 0.375F, 0, 0.625F, 0});
  }
  const Scratch scratch;
  scratch.write("rich.bin", {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)});
  return must(Model::load(scratch.write("rich.gltf", R"({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0}, {}],
    "skins": [{"joints": [1]}],
    "meshes": [{"primitives": [{"targets": [{"POSITION": 0}], "attributes": {
      "POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 2, "COLOR_0": 3, "TEXCOORD_0": 4, "TEXCOORD_1": 5, "TEXCOORD_2": 6}}]}],
    "buffers": [{"uri": "rich.bin", "byteLength": 204}],
    "bufferViews": [{"buffer": 0, "byteLength": 204, "byteStride": 68}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-2, -2, 0], "max": [2, 2, 0]},
      {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 3, "type": "VEC4"},
      {"bufferView": 0, "byteOffset": 28, "componentType": 5121, "count": 3, "type": "VEC4"},
      {"bufferView": 0, "byteOffset": 32, "componentType": 5126, "count": 3, "type": "VEC3"},
      {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 3, "type": "VEC2"},
      {"bufferView": 0, "byteOffset": 52, "componentType": 5126, "count": 3, "type": "VEC2"},
      {"bufferView": 0, "byteOffset": 60, "componentType": 5126, "count": 3, "type": "VEC2"}]})")));
}

TEST(GpuShading, AMapReadsItsOwnSetOfUvs) {
  Lab lab;
  const Material material(Pbr{.unlit = true});
  lab.scene.add(rich_triangle()).set_material(material);
  const Picture ramp = picture_of(4, {vec4(0.25F), vec4(0.5F), vec4(0.75F), vec4(1)});
  for (const uint32_t set : {0U, 1U, 2U}) {
    material.set_texture(TextureSlot::color, {.picture = ramp, .uv_set = set, .sampler = {}});
    EXPECT_THAT(lab.middle(), close_to(vec3(1, 1, 0.5F) * (0.25F * static_cast<float>(set + 1)), 0.002));
  }
}

/// With every extension.
const Pbr everything{.emissive = vec3(0.2F),
                     .metallic = 0.5F,
                     .roughness = 0.8F,
                     .clearcoat = 0.9F,
                     .clearcoat_roughness = 0.7F,
                     .sheen_color = vec3(0.8F),
                     .sheen_roughness = 0.9F,
                     .transmission = 0.7F,
                     .thickness = 0.5F,
                     .attenuation_distance = 0.2F,
                     .attenuation_color = vec3(0.5F),
                     .iridescence = 0.8F,
                     .anisotropy = 0.8F};

TEST(GpuShading, AllMapsAtOnceFitAStageAndMultiplyTheirFactors) {
  Lab lab(R"(
    @surface fn tinted(s: ptr<function, Surface>, one: Texture, two: Texture, three: Texture) {
      s.color *= one.sample(s.uv, level: 0) * two.sample(s.uv, level: 0) * 2 * three.sample(s.uv, level: 0);
    })");
  lab.reset(0.5F);
  lab.scene.set_background(vec4(1));
  lab.light({.intensity = 2, .shadows = true}, {1, 1, 2});
  lab.light({.kind = LightKind::rectangle}, {-1, 0, 2});

  const Node skinned = lab.scene.add(rich_triangle());

  // Each slot has other numbers in each channel, so that a wrong layer or channel shows.
  using enum TextureSlot;
  const Material mapped(everything);
  const auto map = [&](TextureSlot slot, std::optional<vec4> given = {}) {
    const vec4 texel = given.value_or((vec4(60, 90, 120, 150) + 6.0F * static_cast<float>(slot)) / 255.0F);
    mapped.set_texture(slot, {picture_of(1, {texel})});
    return texel;
  };
  Pbr same = everything;
  same.color *= map(color) * 0.25F;
  same.metallic *= map(metallic_roughness).b;
  same.roughness *= map(metallic_roughness).g;
  same.emissive *= vec3(map(emissive));
  same.specular *= map(specular).a;
  same.specular_color *= vec3(map(specular_color));
  same.clearcoat *= map(clearcoat).r;
  same.clearcoat_roughness *= map(clearcoat_roughness).g;
  same.sheen_color *= vec3(map(sheen_color));
  same.sheen_roughness *= map(sheen_roughness).a;
  same.transmission *= map(transmission).r;
  same.thickness *= map(thickness).g;
  same.iridescence *= map(iridescence).r;
  same.iridescence_thickness.y = 100 + 300 * map(iridescence_thickness).g;
  same.anisotropy *= map(anisotropy, vec4(1, 1, 0.6F, 1)).b;
  same.anisotropy_rotation = pi / 4;
  map(occlusion, vec4(1, 0, 0, 0));
  map(normal, vec4(0.5F, 0.5F, 1, 1));
  map(clearcoat_normal, vec4(0.5F, 0.5F, 1, 1));
  const Picture half = picture_of(1, {vec4(0.5F)});
  mapped.set_surface("tinted");
  mapped.set({{"one", half}, {"two", half}, {"three", half}});

  skinned.set_material(same);
  const vec4 wanted = lab.middle();
  skinned.set_material(mapped);
  EXPECT_THAT(lab.middle(), close_to(wanted, 0.002));
  EXPECT_GT(wanted.g, 0.1F);
  EXPECT_LT(wanted.g, 0.9F);
}

TEST(GpuShading, MapsBendDarkenMoveAndWrap) {
  Lab lab;
  const Material material(matt);
  lab.wall(material);
  const Node sun = lab.light({.intensity = pi}, {0.48F, 0.6F, 0.64F});
  material.set_texture(TextureSlot::normal, {picture_of(1, {vec4(0.74F, 0.8F, 0.82F, 1)})});
  EXPECT_THAT(lab.middle(), close_to(vec3(1), 0.003));

  // Occlusion is for the sky alone.
  material.set_texture(TextureSlot::occlusion, {picture_of(1, {vec4(0.25F)})});
  lab.scene.set_sky({picture_of(1, {vec4(1)})});
  EXPECT_THAT(lab.middle(), close_to(vec3(1.25F), 0.005));
  sun.remove();

  // A mirror that shows its specular colour, which is a layer of an array, beside emission from a texture of its own.
  const Material mirror(
      Pbr{.color = {0, 0, 0, 1}, .emissive = {0, 1, 0}, .roughness = 0, .ior = 0, .specular_color = {1, 0, 0}});
  lab.reset(1);
  lab.wall(mirror);
  std::vector<vec4> steps;
  for (const float value : {1.0F, 0.25F, 0.5F, 1.0F}) steps.insert(steps.end(), 8, vec4(value));
  const Picture ramp = picture_of(32, steps);
  for (const auto& [wrap, wanted] : {std::pair(Wrap::clamp, 1.0F), {Wrap::repeat, 0.25F}, {Wrap::mirror, 0.5F}}) {
    const MaterialTexture moved{.picture = ramp, .uv_transform = {0, 0, 0.5F, 0, 1.125F, 0}, .sampler = {.wrap = wrap}};
    mirror.set_texture(TextureSlot::specular_color, moved);
    mirror.set_texture(TextureSlot::emissive, moved);
    EXPECT_THAT(lab.middle(), close_to(vec3(wanted, wanted, 0), 0.01));
  }
}

TEST(GpuShading, NoInputGivesNaN) {
  Lab lab;
  std::mt19937 random(7);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto wild = [&] {
    constexpr std::array values{
        0.0F, 1.0F, 0.5F, -1.0F, 1e-30F, 1e30F, infinity, -infinity, std::numeric_limits<float>::quiet_NaN()};
    return values[random() % values.size()];
  };
  const auto wild_color = [&] { return vec3{wild(), wild(), wild()}; };
  for (int round = 0; round < 12; ++round) {
    lab.reset();
    lab.scene.set_sky({picture_of(2, {vec4(wild_color(), 1), vec4(wild_color(), 1)}), wild(), wild(), true});
    Pbr pbr = everything;
    for (float* number : {&pbr.metallic, &pbr.roughness, &pbr.ior, &pbr.specular, &pbr.clearcoat_roughness,
                          &pbr.sheen_roughness, &pbr.thickness, &pbr.attenuation_distance, &pbr.iridescence_ior,
                          &pbr.iridescence_thickness.y, &pbr.anisotropy_rotation}) {
      *number = wild();
    }
    for (vec3* color : {&pbr.emissive, &pbr.attenuation_color}) *color = wild_color();
    pbr.color = vec4(wild_color(), wild());
    pbr.specular_color = vec3(wild(), wild(), 2);
    lab.ball(pbr);
    lab.light({.kind = LightKind::rectangle}, {0, 0, 1});
    for (int i = 0; i < 8; ++i) {
      lab.scene.add(Light{LightKind(i % 4), wild_color(), wild(), wild(), wild(), wild(), {wild(), wild()}})
          .set_position({0, 0, 1});
    }
    for (const vec4& pixel : lab.render()) {
      ASSERT_THAT(pixel, close_to(vec4(32752), 32752)) << "in round " << round;
    }
  }
}

TEST(GpuShading, ToneMapsRiseToWhiteAndKeepAlpha) {
  // What each makes of 0.18, by its formula.
  for (const auto& [curve, grey] : {std::pair(ToneMap::neutral, 0.14F),
                                    {ToneMap::aces, 0.2131F},
                                    {ToneMap::agx, 0.2145F},
                                    {ToneMap::reinhard, 0.1525F},
                                    {ToneMap::filmic, 0.1283F}}) {
    Lab lab({}, {tonemap(curve, 2)});
    const auto shown = [&](float light) {
      lab.scene.set_background(vec4(vec3(light / 2), 0.5F));
      return lab.middle() * 2.0F;
    };
    EXPECT_THAT(shown(0.18F), close_to(vec4(vec3(grey), 1), 0.002));
    EXPECT_THAT(shown(0), close_to(vec4(0, 0, 0, 1), 0.001));
    EXPECT_THAT(shown(1000), close_to(vec4(1), 0.01));
    EXPECT_LT(shown(0.9F).g, shown(1.1F).g);
  }
}

}  // namespace
}  // namespace limn::test
