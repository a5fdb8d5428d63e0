#include "render/shadow_fit.hpp"

#include <gtest/gtest.h>

#include <glm/ext/matrix_transform.hpp>
#include <random>

#include "limn/camera.hpp"
#include "render/shadow_atlas.hpp"

namespace limn::render {
namespace {

using Claim = ShadowAtlas::Claim;

bool overlap(const ShadowSquare& a, const ShadowSquare& b) {
  return a.x < b.x + b.size && b.x < a.x + a.size && a.y < b.y + b.size && b.y < a.y + a.size;
}

TEST(ShadowAtlas, SquaresNeverOverlapAsClaimsComeAndGo) {
  std::mt19937 random(1);
  ShadowAtlas atlas;
  std::vector<Claim> claims;
  for (int step = 0; step < 300; ++step) {
    if (claims.size() > random() % 60) claims.erase(claims.begin() + random() % claims.size());
    if (random() % 4 != 0) claims.push_back({ShadowAtlas::least_size << random() % 6, {}});
    atlas.arrange(claims, 2048);
    ASSERT_LE(atlas.side(), 2048);
    for (const Claim& claim : claims) {
      const ShadowSquare& square = claim.square;
      ASSERT_GE(square.size, ShadowAtlas::least_size);
      ASSERT_LE(std::max(square.x, square.y) + square.size, atlas.side());
      ASSERT_EQ(std::ranges::count_if(claims, [&](const Claim& other) { return overlap(square, other.square); }), 1);
    }
  }
}

TEST(ShadowAtlas, ASquareStaysWhileOthersChange) {
  ShadowAtlas atlas;
  std::vector<Claim> claims{{512, {}}, {256, {}}, {512, {}}};
  atlas.arrange(claims, 4096);
  EXPECT_EQ(atlas.side(), 1024);
  const ShadowSquare last = claims[2].square;
  claims[0].size = 128;
  claims[1].size = 512;
  atlas.arrange(claims, 4096);
  EXPECT_EQ(claims[2].square, last);
}

TEST(ShadowAtlas, WhenFullItHalvesTheLastOfTheLargestAndThenLeavesSomeOut) {
  ShadowAtlas atlas;
  std::vector<Claim> claims(5, {2048, {}});
  atlas.arrange(claims, 4096);
  EXPECT_EQ(claims[2].square.size, 2048);
  EXPECT_EQ(claims[3].square.size, 1024);
  claims.assign(5, {2048, {}});
  atlas.arrange(claims, 128);
  EXPECT_EQ(claims[3].square.size, 64);
  EXPECT_EQ(claims[4].square.size, 0);
  atlas.arrange({}, 4096);
  EXPECT_EQ(atlas.side(), 0);
}

/// One caster that fills a box of this half size.
scene::Tables ball(float radius) {
  scene::Tables tables;
  scene::Chunk& chunk = tables.chunks.emplace_back();
  chunk.radius[0] = radius;
  chunk.layers[0] = chunk.shown = chunk.casts = 1;
  tables.bounds = {glm::vec3(-radius), glm::vec3(radius)};
  return tables;
}

ShadowView view_of(const Camera& camera) {
  return {camera.view, camera.projection_for(1.5F), {1500, 1000}, all_layers};
}

scene::PlacedLight placed(const Light& light, glm::vec3 position, glm::vec3 direction) {
  return {.light = light, .position = position, .direction = glm::normalize(direction), .layers = 1};
}

bool covers(const ShadowFit::Tile& tile, glm::vec3 point) {
  const glm::vec4 clip = tile.view_projection * glm::vec4(point, 1);
  return tile.size != 0 && std::max(std::abs(clip.x), std::abs(clip.y)) <= 1.001F * clip.w && clip.z >= 0 &&
         clip.z <= clip.w;
}

struct Dice {
  float between(float low, float high) { return std::uniform_real_distribution(low, high)(random); }
  glm::vec3 within(float reach) { return glm::vec3{between(-1, 1), between(-1, 1), between(-1, 1)} * reach; }

  std::mt19937 random{2};
};

TEST(ShadowFit, ACascadeCoversEachPointThatIsSeenAtAnyScale) {
  Dice dice;
  int seen = 0;
  for (int round = 0; round < 400; ++round) {
    const float radius = std::pow(10.0F, dice.between(-3, 5));
    const scene::Tables tables = ball(radius);
    Camera camera = Camera::looking_at(dice.within(radius * dice.between(0, 3)), dice.within(radius));
    camera.fov = dice.between(0.1F, 2.5F);
    camera.near = radius * std::pow(10.0F, dice.between(-5, -1));
    if (round % 5 == 0)
      camera = {.view = camera.view, .height = radius * dice.between(0.1F, 3), .near = 0, .far = 10 * radius};
    const ShadowView view = view_of(camera);
    const ShadowFit fit =
        ShadowFitter(tables, view).fit(placed({}, {}, round % 7 == 0 ? glm::vec3(0, -1, 0) : dice.within(1)));
    const glm::vec3 eye = glm::inverse(camera.view)[3];
    for (int i = 0; i < 50; ++i) {
      const glm::vec3 point = glm::mix(eye, dice.within(radius), std::pow(dice.between(0, 1.2F), 3.0F));
      if (glm::length(point) > radius || !covers({view.projection * view.view, 1}, point)) continue;
      ++seen;
      const float level =
          fit.count == 1 ? 0
                         : std::log(glm::distance(point, eye) / fit.first_split) / std::log(ShadowFit::cascade_ratio);
      const auto own = static_cast<uint32_t>(std::clamp<float>(std::ceil(level), 0, fit.count - 1));
      ASSERT_TRUE(covers(fit.tiles[own], point)) << round;
      ASSERT_TRUE(covers(fit.tiles[std::min(own + 1, fit.count - 1)], point))
          << "the one that it fades into; " << round;
    }
  }
  EXPECT_GT(seen, 2000);
}

TEST(ShadowFit, CascadesKeepTheirSizeAndMoveByWholeStepsAsTheCameraRoams) {
  Dice dice;
  const scene::Tables tables = ball(100);
  const auto fit_from = [&](glm::vec3 eye) {
    return ShadowFitter(tables, view_of(Camera::looking_at(eye, eye + dice.within(1))))
        .fit(placed({}, {}, {-1, -2, -1}));
  };
  const ShadowFit first = fit_from({0, 2, 0});
  ASSERT_GT(first.count, 3);
  for (int step = 0; step < 100; ++step) {
    const ShadowFit fit = fit_from(dice.within(30));
    ASSERT_EQ(fit.count, first.count);
    for (uint32_t i = 0; i < fit.count; ++i) {
      ASSERT_EQ(glm::mat3(fit.tiles[i].view_projection), glm::mat3(first.tiles[i].view_projection));
      const glm::vec2 steps = glm::vec2(fit.tiles[i].view_projection[3]) * (ShadowFit::steps / 2.0F);
      ASSERT_LT(glm::distance(steps, glm::round(steps)), 1e-3);
    }
  }
}

TEST(ShadowFit, ASceneThatIsSeenFromOutsideHasOneCascadeThatNeverMoves) {
  const scene::Tables tables = ball(1);
  const auto fit_from = [&](glm::vec3 eye) {
    return ShadowFitter(tables, view_of(Camera::looking_at(eye, {}))).fit(placed({}, {}, {-1, -2, -1}));
  };
  EXPECT_EQ(fit_from({0, 1, 4}).count, 1);
  EXPECT_EQ(fit_from({0, 1, 4}).tiles[0].view_projection, fit_from({-30, 5, 2}).tiles[0].view_projection);
}

TEST(ShadowFit, ALocalLightCoversAllThatItShinesOn) {
  Dice dice;
  const scene::Tables tables = ball(10);
  const ShadowFitter fitter(tables, view_of(Camera::looking_at({0, 0, 40}, {})));
  for (int round = 0; round < 300; ++round) {
    const Light light{.kind = static_cast<LightKind>(1 + round % 3), .outer_angle = dice.between(0.05F, 1.57F)};
    const scene::PlacedLight lamp = placed(light, dice.within(5), dice.within(1));
    const ShadowFit fit = fitter.fit(lamp);
    const float least_cosine = light.kind == LightKind::point  ? -1
                               : light.kind == LightKind::spot ? std::cos(light.outer_angle)
                                                               : 0;
    for (int i = 0; i < 30; ++i) {
      const glm::vec3 point = dice.within(10);
      if (glm::dot(glm::normalize(point - lamp.position), lamp.direction) < least_cosine) continue;
      ASSERT_TRUE(std::ranges::any_of(fit.tiles, [&](const auto& tile) { return covers(tile, point); })) << round;
    }
  }
}

TEST(ShadowFit, ALightThatCannotShowHasNoTilesAndADistantOneSmallTiles) {
  const scene::Tables tables = ball(100);
  const ShadowFitter fitter(tables, view_of(Camera::looking_at({0, 0, 50}, {})));
  const auto lamp_at = [&](glm::vec3 position) {
    return fitter.fit(placed({.kind = LightKind::point, .range = 2}, position, {0, -1, 0}));
  };
  EXPECT_EQ(lamp_at({0, 0, 60}).count, 0);
  EXPECT_EQ(lamp_at({0, 0, 48}).tiles[0].size, 1024);
  EXPECT_EQ(lamp_at({0, 0, -50}).tiles[0].size, 64);
  EXPECT_EQ(ShadowFitter({}, view_of({})).fit(placed({}, {}, {0, -1, 0})).count, 0) << "an empty scene";
}

}  // namespace
}  // namespace limn::render
