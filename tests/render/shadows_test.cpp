// Shadows as they show, and how seldom they are drawn.

#include <random>

#include "render/rig.hpp"
#include "rhi/test_device.hpp"
#include "support/allocations.hpp"

namespace limn::test {
namespace {

const std::string surfaces = R"(
import std::render::material::Surface;
@surface fn drift(s: ptr<function, Surface>, by: vec3f) { s.position += by; }
)";

/// A white wall at z = 0 that shows white where it is lit and black where not. Casters at z = 1 are in a place of
/// their own, and light that comes in at 45 degrees throws their shadows one pixel to the right.
struct Wall : Set {
  explicit Wall(On on = On::gpu) : Set(surfaces, on) {
    scene.set_sky({.intensity = 0});
    wall = scene.add(mesh, Pbr{.roughness = 1, .specular = 0});
    wall.set_scale(glm::vec3(6));
  }

  Node sun() const {
    Node node = scene.add(Light{.intensity = 100, .shadows = true});
    node.look_at({1, 0, -1});
    return node;
  }
  Node lamp(LightKind kind, glm::vec3 position, float range = std::numeric_limits<float>::infinity()) const {
    Node node = scene.add(Light{.kind = kind, .intensity = 1e5, .range = range, .shadows = true});
    node.set_position(position);
    return node;
  }
  Node caster(int x, int y, const Material& material = flat_color(pure_red)) const { return tile(x, y, material, 1); }

  Node wall;
};

TEST(GpuShadows, FollowCastersAndTheirLight) {
  const Wall set;
  const Node sun = set.sun();
  const Node caster = set.caster(0, 1);
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "wwww r.ww wwww wwww");
  caster.set_position({-0.5, -0.5, 1});
  EXPECT_EQ(set.map(renderer), "wwww wwww wr.w wwww");
  sun.look_at({0, 1, -1});
  EXPECT_EQ(set.map(renderer), "wwww w.ww wrww wwww");
  caster.set_casts_shadows(false);
  EXPECT_EQ(set.map(renderer), "wwww wwww wrww wwww");
  caster.set_casts_shadows(true);
  caster.set_position({1.5, -21.5, 20});
  EXPECT_EQ(set.map(renderer), "wwww wwww wwww www.") << "from behind the camera";
  caster.set_layers(2);
  EXPECT_EQ(set.map(renderer), "wwww wwww wwww www.");
  sun.set_light(Light{.intensity = 100});
  EXPECT_EQ(set.map(renderer), "wwww wwww wwww wwww");
}

TEST(GpuShadows, ComeFromEveryKindOfLight) {
  const Wall set;
  const Renderer renderer = set.renderer();
  set.caster(1, 1).set_scale(glm::vec3(0.5));
  for (const LightKind kind : {LightKind::point, LightKind::spot, LightKind::rectangle}) {
    const Node lamp = set.lamp(kind, {-2.5, 0.5, 3});
    lamp.look_at({0, 0, 0});
    EXPECT_EQ(set.map(renderer), "wwww wr.w wwww wwww") << static_cast<int>(kind);
    lamp.remove();
  }
}

TEST(GpuShadows, HaveTheHolesOfTheirMaterials) {
  Wall set;
  set.sun().set_light(Light{.intensity = std::numbers::pi_v<float> * std::numbers::sqrt2_v<float>, .shadows = true});
  const Material material;
  set.caster(0, 0, material);
  const Renderer renderer = set.renderer();
  const auto light_behind = [&](const Pbr& pbr) {
    material.set_pbr(pbr);
    return std::pow((set.pixels(renderer)[1][0] / 255.0 + 0.055) / 1.055, 2.4);
  };
  EXPECT_NEAR(light_behind({.color = {1, 1, 1, 0.25}}), 0, 0.01);
  EXPECT_NEAR(light_behind({.color = {1, 1, 1, 0.25}, .alpha_mode = AlphaMode::mask}), 1, 0.02);
  EXPECT_NEAR(light_behind({.color = {1, 1, 1, 0.75}, .alpha_mode = AlphaMode::mask}), 0, 0.01);
  EXPECT_NEAR(light_behind({.color = {1, 1, 1, 1 / 3.0}, .alpha_mode = AlphaMode::blend}), 2 / 3.0, 0.02);
  EXPECT_NEAR(light_behind({.transmission = 1}), 7 / 9.0, 0.02);
}

TEST(GpuShadows, FollowASurfaceAsItsArgumentsChange) {
  const Wall set;
  set.sun();
  const Material material = flat_color(pure_red);
  material.set_surface("drift");
  material.set({{"by", glm::vec3(0)}});
  set.caster(0, 0, material);
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "r.ww wwww wwww wwww");
  material.set({{"by", glm::vec3(1, -2, 0)}});
  EXPECT_EQ(set.map(renderer), "wwww wwww wr.w wwww");
  set.define("@surface fn drift(s: ptr<function, Surface>, by: vec3f) { s.position.y -= 1; }");
  EXPECT_EQ(set.map(renderer), "wwww r.ww wwww wwww");
}

TEST(GpuShadows, FollowJointsAndMorphs) {
  // A triangle over the top left pixel, a target that moves it down by one, and all its weight on one joint.
  const std::array<float, 33> words{-2, 1.2, 1, -1, 1.2, 1, -1.5, 2, 1, 0, -1, 0, 0, -1, 0, 0, -1,
                                    0,  1,   0, 0,  0,   1, 0,    0, 0, 1, 0,  0, 0, 0,  0, 0};
  MemoryResolver files;
  files.set("flag.bin", std::string(reinterpret_cast<const char*>(words.data()), sizeof words));
  files.set("flag.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"name": "flag", "mesh": 0, "skin": 0}, {"name": "joint"}], "skins": [{"joints": [1]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 2, "JOINTS_0": 3}, "targets": [{"POSITION": 1}]}]}],
    "buffers": [{"uri": "flag.bin", "byteLength": 132}], "bufferViews": [{"buffer": 0, "byteLength": 132}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 3, "type": "VEC4"},
                  {"bufferView": 0, "byteOffset": 120, "componentType": 5121, "count": 3, "type": "VEC4"}]})");
  const Wall set;
  set.sun();
  const Node model = set.scene.add(must(Model::load(files, "flag.gltf")));
  model.set_material(flat_color(pure_red));
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "r.ww wwww wwww wwww");
  model.find("flag").set_weights(std::array{2.0F});
  EXPECT_EQ(set.map(renderer), "wwww wwww r.ww wwww");
  model.find("joint").set_position({2, 0, 0});
  EXPECT_EQ(set.map(renderer), "wwww wwww wwr. wwww");
}

/// A ball and a box on a floor, at a scale, in a picture of 48 by 32.
struct Yard : Set {
  explicit Yard(float scale = 1, On on = On::gpu) : Set("", on) {
    window = must(engine.texture({48, 32, TextureFormat::rgba8unorm}));
    scene.set_sky({.intensity = 0});
    root.set_scale(glm::vec3(scale));
    floor = root.add(must(Mesh::plane(60)));
    things = root.add();
    things.add(must(Mesh::sphere(1, 16, 8))).set_position({-1, 1, 0});
    things.add(must(Mesh::cube())).set_position({1.5, 0.5, 1});
    camera = Camera::looking_at(glm::vec3(0, 3, 6) * scale, {});
    camera.near *= scale;
  }

  Node root = scene.add();
  Node floor;
  Node things;
};

/// How many pixels differ by more than so much.
long differing(const std::vector<Rgba>& a, const std::vector<Rgba>& b, int tolerance) {
  long count = 0;
  for (size_t i = 0; i < a.size(); ++i) count += std::abs(a[i][0] - b[i][0]) > tolerance;
  return count;
}

TEST(GpuShadows, NeverSpeckleAFloorFromAnyAngle) {
  const Yard set;
  set.things.remove();
  const Renderer renderer = set.renderer();
  const Node lamp = set.scene.add();
  for (const LightKind kind : {LightKind::directional, LightKind::point, LightKind::spot}) {
    for (const float height : {0.1F, 0.5F, 2.0F, 30.0F}) {
      lamp.set_position({2, height, 1});
      lamp.look_at({});
      Light light{
          .kind = kind, .intensity = kind == LightKind::directional ? 3 : 5 + height * height, .outer_angle = 1};
      lamp.set_light(light);
      const std::vector<Rgba> plain = set.pixels(renderer);
      light.shadows = true;
      lamp.set_light(light);
      EXPECT_EQ(differing(set.pixels(renderer), plain, 1), 0) << static_cast<int>(kind) << " at " << height;
    }
  }
}

TEST(GpuShadows, LookTheSameAtAnyScale) {
  const auto picture = [](float scale, bool shadows) {
    const Yard set(scale);
    set.scene.add(Light{.intensity = 3, .shadows = shadows}).look_at({-1, -1, 0.5});
    return set.pixels(set.renderer());
  };
  const std::vector<Rgba> usual = picture(1, true);
  EXPECT_GT(differing(usual, picture(1, false), 100), 60);
  EXPECT_LE(differing(usual, picture(1e-3, true), 100), 4);
  EXPECT_LE(differing(usual, picture(1e4, true), 100), 4);
}

TEST(GpuShadows, AreNotSpoiltByOneDistantObject) {
  Yard set;
  set.camera.far = 50;
  const Renderer renderer = set.renderer();
  const Node lamp = set.scene.add();
  lamp.set_position({4, 4, -2});
  lamp.look_at({});
  const Node distant = set.scene.add(must(Mesh::cube()));
  // With no clip control, depth has 24 bits over its whole range.
  const float farthest = test::gpu.profile == rhi::Profile::webgl2 ? 1e5F : 1e9F;
  for (const auto& [kind, height] :
       {std::pair{LightKind::directional, 0.0F}, {LightKind::directional, 6}, {LightKind::point, 0}}) {
    lamp.set_light(Light{.kind = kind, .intensity = kind == LightKind::point ? 100.0F : 3, .shadows = true});
    set.camera.height = height;
    distant.set_position({0, -2, 0});
    const std::vector<Rgba> usual = set.pixels(renderer);
    for (const glm::vec3 place : {glm::vec3(0, -1e6, 0), {1e9, 0, 0}, {1e7, 1e7, -4e6}, {1e9, 1e9, -4e8}}) {
      distant.set_position(glm::clamp(place, -farthest, farthest));
      EXPECT_LE(differing(usual, set.pixels(renderer), 100), 4)
          << static_cast<int>(kind) << " " << height << " " << place.x;
    }
  }
}

TEST(GpuShadows, FallFromAnyDistanceTowardsTheSun) {
  const Wall set;
  set.scene.add(Light{.intensity = 100, .shadows = true});
  set.tile(1, 2, {}, 1e7);
  EXPECT_EQ(set.map(set.renderer()), "wwww wwww w.ww wwww");
}

TEST(GpuShadows, KeptTilesEqualThoseDrawnAfresh) {
  Yard set;
  std::mt19937 random(3);
  const auto anywhere = [&](float height) {
    std::uniform_real_distribution<float> across(-4, 4);
    return glm::vec3{across(random), height, across(random)};
  };
  std::vector<Node> lamps;
  for (const LightKind kind : {LightKind::directional, LightKind::point, LightKind::spot, LightKind::spot}) {
    lamps.push_back(set.scene.add(Light{.kind = kind, .intensity = 2, .range = 6, .shadows = true}));
    lamps.back().set_position(anywhere(2.5));
    lamps.back().look_at({});
  }
  std::vector<Node> boxes;
  const Mesh cube = must(Mesh::cube());
  const Renderer kept = set.renderer();
  const Renderer fresh = set.renderer();
  for (int step = 0; step < 24; ++step) {
    const Node& lamp = lamps[random() % lamps.size()];
    switch (step % 6) {
      case 0: boxes.emplace_back(set.scene.add(cube)).set_position(anywhere(0.5)); break;
      case 1: lamp.set_position(anywhere(2.5)); break;
      case 2: boxes[random() % boxes.size()].set_position(anywhere(1)); break;
      case 3: lamp.set_visible(!lamp.visible()); break;
      case 4: set.camera = Camera::looking_at(anywhere(3) + glm::vec3(0, 0, 6), {}); break;
      default: boxes[random() % boxes.size()].remove();
    }
    fresh.release_gpu_resources();
    ASSERT_EQ(differing(set.pixels(kept), set.pixels(fresh), 1), 0) << step;
  }
}

TEST(GpuShadows, AViewThatTurnsToAnotherSceneForgetsTheFirst) {
  Wall set;
  const Renderer renderer = set.renderer();
  for (const int row : {0, 1}) {
    set.scene = Wall(On::null).scene;
    set.sun();
    set.caster(0, row);
    EXPECT_EQ(set.map(renderer), row == 0 ? "r.ww wwww wwww wwww" : "wwww r.ww wwww wwww");
  }
}

/// The draws of one frame that are for shadows: each tile's clear, and one for each batch in it.
struct Counted : Wall {
  Counted() : Wall(On::null) {}

  uint64_t draws(std::span<const View> views) {
    const uint64_t before = probe.encoded.draws;
    must(shadows_only.render(views));
    return probe.encoded.draws - before;
  }
  uint64_t draws() { return draws(std::array{View{scene, camera, window}}); }

  Renderer shadows_only = renderer(PipelineFactory::of([](RenderContext& context) {
    const Culled culled = context.cull();
    context.shadows(culled);
    context.shadows(culled);
  }));
};

TEST(Shadows, OnlyTheTilesThatChangedAreDrawn) {
  Counted set;
  set.wall.set_casts_shadows(false);
  const Material material;
  const Node left = set.caster(0, 0, material);
  set.caster(3, 3, material);
  const Node left_lamp = set.lamp(LightKind::spot, {-1.5, 1.5, 2}, 3);
  set.lamp(LightKind::spot, {1.5, -1.5, 2}, 3);
  EXPECT_EQ(set.draws(), 2);
  EXPECT_EQ(set.draws(), 0);

  set.camera.view = Camera::looking_at({1, 0, 10}, {}).view;
  material.set_pbr({.color = pure_green});
  set.wall.set_position({0, 0, -0.1});
  const Node outside = set.tile(1, 1, Material(), 3);
  EXPECT_EQ(set.draws(), 0) << "none of that shows in a shadow";
  outside.remove();
  EXPECT_EQ(set.draws(), 0);

  left.set_position({-1.4, 1.5, 1});
  EXPECT_EQ(set.draws(), 2) << "one clear, and one caster";
  left_lamp.set_position({-1.4, 1.5, 2});
  EXPECT_EQ(set.draws(), 2);
  left.set_visible(false);
  EXPECT_EQ(set.draws(), 1);
  material.set_pbr({.double_sided = true});
  EXPECT_EQ(set.draws(), 1) << "the pass clears all";
  EXPECT_EQ(set.draws(), 0);
}

TEST(Shadows, AFrameThatIsDroppedCommitsNoTile) {
  Counted set;
  set.sun();
  const Node caster = set.caster(0, 0);
  const uint64_t all = set.draws();
  caster.set_position({0, 0, 1});
  {
    Frame frame = set.engine.begin_frame();
    set.shadows_only.render(frame, {set.scene, set.camera, set.window});
  }
  EXPECT_EQ(set.draws(), all);
  EXPECT_EQ(set.draws(), 0);
}

TEST(Shadows, EachViewKeepsItsOwn) {
  Counted set;
  set.sun();
  Camera closer = set.camera;
  closer.height = 0.5;
  const std::array views{View{set.scene, set.camera, set.window}, View{set.scene, closer, set.window}};
  EXPECT_EQ(set.draws(views), 2);
  EXPECT_EQ(set.draws(views), 0);
}

TEST(Shadows, ARoamingCameraAllocatesNothingAndSeldomRedraws) {
  Yard set(1, On::null);
  set.scene.add(Light{.shadows = true}).look_at({-1, -1, 0});
  set.scene.add(Light{.kind = LightKind::point, .range = 3, .shadows = true}).set_position({0, 2, 0});
  const Renderer renderer = set.renderer();
  const auto lap = [&] {
    for (int step = 0; step < 200; ++step) {
      set.camera = Camera::looking_at({0.01 * step, 2, 6}, {0.01 * step, 0, 0});
      must(set.render(renderer));
    }
  };
  for (int i = 0; i < 3; ++i) lap();  // The graph remembers four schedules, and each must grow.
  const uint64_t passes = set.probe.encoded.render_passes;
  EXPECT_EQ(count_allocations(lap), 0);
  EXPECT_LT(set.probe.encoded.render_passes - passes, 200 * 2 + 30);
}

TEST(Shadows, OddLightsAndScenesAreNoErrors) {
  Set set("", On::null);
  const Renderer renderer = set.renderer();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  for (const LightKind kind : {LightKind::directional, LightKind::point, LightKind::spot}) {
    for (const float odd : {0.0F, -1.0F, 1e-30F, 1e30F, nan}) {
      set.scene.add(Light{.kind = kind, .range = odd, .shadows = true});
      set.scene.add(Light{.kind = kind, .outer_angle = odd, .shadows = true});
    }
  }
  EXPECT_EQ(error_id(set.render(renderer)), "ok");
  const Node node = set.tile(0, 0, Material());
  for (const float scale : {1.0F, 0.0F, 1e-30F, 1e30F}) {
    node.set_scale(glm::vec3(scale));
    EXPECT_EQ(error_id(set.render(renderer)), "ok") << scale;
  }
  node.set_scale(glm::vec3(1));
  for (int i = 0; i < 700; ++i) set.scene.add(Light{.kind = LightKind::point, .shadows = true});
  EXPECT_EQ(error_id(set.render(renderer)), "ok") << "more than the atlas has room for";
}

}  // namespace
}  // namespace limn::test
