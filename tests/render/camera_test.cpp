// Cameras: what they refuse, their clip planes and their mirror images.

#include <random>

#include "render/rig.hpp"

namespace limn::test {
namespace {

TEST(Camera, RefusesAnAngleThatIsNotInRadians) {
  Set set("", On::null);
  const Renderer renderer = set.renderer();
  for (const float fov : {60.0F, 45.0F, 0.0F, -1.0F, NAN}) {
    set.camera = {.fov = fov};
    EXPECT_EQ(error_id(set.render(renderer)), "bad-camera") << fov;
  }
}

TEST(Camera, CanLookAlongItsUp) {
  Set set("", On::null);
  const Renderer renderer = set.renderer();
  for (const glm::vec3 up : {glm::vec3(0, 1, 0), {0, 0, 1}, {1, -1, -1}}) {
    set.camera = Camera::looking_at(up, {}, up);
    EXPECT_EQ(error_id(set.render(renderer)), "ok");
  }
}

TEST(Camera, AClipPlaneCutsAwayOneSideAndKeepsTheOrderOfDepth) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> any(-1, 1);
  const auto anywhere = [&] { return glm::vec3{any(random), any(random), any(random)}; };
  int slanted = 0;
  for (int round = 0; round < 2000; ++round) {
    Camera camera = Camera::looking_at(5.0F * anywhere(), anywhere());
    if (round % 3 != 0) camera.far = 100;
    if (round % 3 == 1) camera.height = 8;
    const glm::dmat4 whole = glm::dmat4(camera.projection_for(1.5F)) * glm::dmat4(camera.view);
    const glm::vec4 plane(glm::normalize(anywhere()), 3 * any(random));
    camera.clip = plane;
    const glm::dmat4 clipped = glm::dmat4(camera.projection_for(1.5F)) * glm::dmat4(camera.view);
    if (clipped == whole) continue;
    ++slanted;

    const glm::dvec2 pixel = anywhere();
    double nearer = 1;
    for (const double depth : {0.99, 0.5, 0.1, 0.01, 0.002}) {
      glm::dvec4 point = glm::inverse(whole) * glm::dvec4(pixel, depth, 1);
      point /= point.w;
      const double side = glm::dot(glm::dvec4(plane), point);
      if (std::abs(side) < 0.05) continue;
      const glm::dvec4 clip = clipped * point;
      const glm::dvec3 seen = clip / clip.w;
      ASSERT_LT(glm::distance(glm::dvec2(seen), pixel), 1e-4);
      ASSERT_EQ(seen.z >= 0 && seen.z <= 1, side > 0) << round;
      if (side < 0) continue;
      ASSERT_LT(seen.z, std::exchange(nearer, seen.z)) << round;
    }
  }
  EXPECT_GT(slanted, 1900);
}

TEST(GpuCamera, AClipPlaneThatIsSeenEdgeOnKeepsTheOrderOfDepth) {
  Set set;
  std::vector<Node> front;
  for (int x = 0; x < 4; ++x) {
    set.tile(x, 1, flat_color(pure_blue), -0.01F);
    front.push_back(set.tile(x, 1, flat_color(pure_red)));
    set.tile(x, 1, flat_color(pure_green), -0.01F);
  }
  const Renderer renderer = set.renderer();
  set.camera.clip = {1, 0, 0, 0};
  set.camera.fov = 2 * std::atan(0.2F);
  for (const float height : {4.0F, 0.0F}) {
    set.camera.height = height;
    EXPECT_EQ(set.map(renderer), ".... ..rr .... ....");
    EXPECT_EQ(must(renderer.pick(set.scene, set.camera, {4, 4}, {1, 1})), std::nullopt);
    EXPECT_EQ(must(renderer.pick(set.scene, set.camera, {4, 4}, {2, 1})), front[2]);
  }
}

TEST(GpuCamera, AMirrorShowsOnlyWhatIsInFrontOfIt) {
  Set set;
  const Material red_sides = Pbr{.color = pure_red, .double_sided = true, .unlit = true};
  const Node front = set.tile(0, 0, red_sides, 2);
  set.tile(0, 0, Pbr{.color = pure_blue, .double_sided = true, .unlit = true}, 3);
  set.tile(1, 0, red_sides, -2);
  set.tile(2, 0, flat_color(pure_green), 2);
  set.tile(3, 0, flat_color(pure_green), 2).set_rotation({0, 0, 1, 0});
  const Renderer renderer = set.renderer();
  const Camera viewer = set.camera;
  for (const float side : {1.0F, -2.0F}) {
    set.camera = viewer.mirrored({0, 0, 0}, {0, 0, side});
    EXPECT_EQ(set.map(renderer), "r..g .... .... ....");
    EXPECT_EQ(must(renderer.pick(set.scene, set.camera, {4, 4}, {0, 0})), front);
    EXPECT_EQ(must(renderer.pick(set.scene, set.camera, {4, 4}, {1, 0})), std::nullopt);
  }
}

TEST(GpuCamera, AClipPlaneChangesNeitherLightNorShadowsNorTheSky) {
  Set set;
  set.window = must(set.engine.texture({48, 32, TextureFormat::rgba8unorm}));
  set.scene.set_sky({.visible = true});
  set.scene.add(must(Mesh::plane(6)));
  set.scene.add(must(Mesh::cube())).set_position({0, 1, 0});
  set.scene.add(Light{.intensity = 3, .shadows = true}).look_at({-1, -1, 0.5});
  set.camera = Camera::looking_at({0, 3, 9}, {});
  const Renderer renderer = set.renderer();
  const std::vector<Rgba> whole = set.pixels(renderer);
  for (const glm::vec4 plane : {glm::vec4(0, -1, 0, 2), {0, 1, 0, 1}}) {
    set.camera.clip = plane;
    const std::vector<Rgba> clipped = set.pixels(renderer);
    for (size_t i = 0; i < whole.size(); ++i) ASSERT_NEAR(clipped[i][0], whole[i][0], 2) << i;
  }
}

}  // namespace
}  // namespace limn::test
