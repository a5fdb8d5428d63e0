#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <limits>
#include <numbers>

#include "scene/flat_model.hpp"
#include "scene/shapes.hpp"
#include "scene/tangents.hpp"
#include "support/results.hpp"

namespace limn::scene {
namespace {

using test::error_id;
using test::must;

constexpr float pi = std::numbers::pi_v<float>;

std::vector<Geometry> every_shape() {
  return {must(make_cube({1, 2, 3})), must(make_sphere(2, {64, 32})), must(make_plane({2, 4}, {3, 2})),
          must(make_torus(2, 0.5F, {64, 32}))};
}

std::array<Vertex, 3> triangle(const Geometry& mesh, size_t first) {
  return {mesh.vertices[mesh.indices[first]], mesh.vertices[mesh.indices[first + 1]],
          mesh.vertices[mesh.indices[first + 2]]};
}

/// Positive if the faces wind counter-clockwise from outside.
float volume(const Geometry& mesh) {
  float sum = 0;
  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    const auto [a, b, c] = triangle(mesh, first);
    sum += glm::dot(a.position, glm::cross(b.position, c.position)) / 6;
  }
  return sum;
}

/// The least cosine between a vertex's normal and that of a triangle which it is part of.
float worst_normal(const Geometry& mesh) {
  float worst = 1;
  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    const auto [a, b, c] = triangle(mesh, first);
    const glm::vec3 face = glm::normalize(glm::cross(b.position - a.position, c.position - a.position));
    for (const Vertex& corner : {a, b, c}) worst = std::min(glm::dot(face, corner.normal), worst);
  }
  return worst;
}

/// The least cosine between the mesh's tangent frames and those that its uvs imply.
float worst_tangent(const Geometry& mesh) {
  Geometry derived = mesh;
  for (Vertex& vertex : derived.vertices) vertex.tangent = glm::vec4(0);
  must(complete_tangents(derived));
  float worst = 1;
  for (const uint32_t index : mesh.indices) {
    const glm::vec4 given = mesh.vertices[index].tangent;
    const glm::vec4 implied = derived.vertices[index].tangent;
    worst = std::min({worst, glm::dot(glm::vec3(given), glm::vec3(implied)), given.w * implied.w});
  }
  return worst;
}

int pick(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }
glm::vec3 pick_vector(int reach) { return {pick(-reach, reach), pick(-reach, reach), pick(-reach, reach)}; }

std::vector<float> sampled(const Channel& channel, float time) {
  std::vector<float> value(channel.width());
  sample(channel, time, value);
  return value;
}

FlatModel model_of(Geometry mesh, const std::vector<glm::mat4>& transforms) {
  FlatModel model{.meshes = {std::move(mesh)}};
  for (const glm::mat4& transform : transforms) model.parts.push_back({0, 0, transform});
  return model;
}

glm::mat4 placing(glm::vec3 scale, glm::vec3 offset = glm::vec3(0)) {
  return {{scale.x, 0, 0, 0}, {0, scale.y, 0, 0}, {0, 0, scale.z, 0}, {offset, 1}};
}

/// A triangle that faces +z, with the image upright on it.
Geometry upright_triangle() {
  return {{{.position = {0, 0, 0}, .uv = {0, 1}},
           {.position = {1, 0, 0}, .uv = {1, 1}},
           {.position = {0, 1, 0}, .uv = {0, 0}}},
          {0, 1, 2}};
}

TEST(Shapes, AreCentredAndHaveTheirSize) {
  const std::array<glm::vec3, 4> corners{{{0.5, 1, 1.5}, {2, 2, 2}, {1, 0, 2}, {2.5, 0.5, 2.5}}};
  const std::vector<Geometry> shapes = every_shape();
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Box box = bounds(shapes[i]);
    EXPECT_EQ(box.high, corners[i]) << i;
    EXPECT_EQ(box.low, -corners[i]) << i;
  }
}

TEST(Shapes, WindCounterClockwiseAroundTheirVolume) {
  const std::vector<Geometry> shapes = every_shape();
  EXPECT_NEAR(volume(shapes[0]), 6, 1e-4);
  EXPECT_NEAR(volume(shapes[1]), 4 * pi * 8 / 3, 0.2);
  EXPECT_NEAR(volume(shapes[3]), 2 * pi * pi * 2 * 0.25, 0.1);
}

TEST(Shapes, HaveNormalsAndTangentsThatAgreeWithTheirFaces) {
  for (const Geometry& shape : every_shape()) {
    EXPECT_GT(worst_normal(shape), 0.98F);
    EXPECT_GT(worst_tangent(shape), 0.98F);
  }
}

TEST(Shapes, ShowTheImageUprightFromTheFrontOrFromAbove) {
  const Geometry sphere = must(make_sphere(1, {4, 2}));
  EXPECT_EQ(sphere.vertices[0].position, glm::vec3(0, 1, 0));
  EXPECT_EQ(sphere.vertices[7].uv, glm::vec2(0.5));
  EXPECT_EQ(sphere.vertices[7].position, glm::vec3(0, 0, 1));
  EXPECT_EQ(sphere.vertices[7].tangent, glm::vec4(1, 0, 0, 1));
  const Vertex corner = must(make_plane({2, 2}, {1, 1})).vertices[0];
  EXPECT_EQ(corner.uv, glm::vec2(0));
  EXPECT_EQ(corner.position, glm::vec3(-1, 0, -1));
  EXPECT_EQ(corner.normal, glm::vec3(0, 1, 0));
  EXPECT_EQ(corner.color, glm::vec4(1));
}

TEST(Shapes, CloseTheirSeamsAndHaveNoEmptyTrianglesAtThePoles) {
  const Geometry sphere = must(make_sphere(1, {7, 5}));
  EXPECT_EQ(sphere.indices.size(), 3U * (2 * 7 * 5 - 2 * 7));
  for (size_t row = 0; row <= 5; ++row)
    EXPECT_EQ(sphere.vertices[row * 8].position, sphere.vertices[row * 8 + 7].position);
}

TEST(Shapes, RefuseSizesAndSegmentsOutOfRange) {
  EXPECT_EQ(error_id(make_cube({1, 0, 1})), "bad-shape");
  EXPECT_EQ(error_id(make_sphere(std::numeric_limits<float>::quiet_NaN(), {8, 8})), "bad-shape");
  EXPECT_EQ(error_id(make_sphere(1, {2, 8})), "bad-shape");
  EXPECT_EQ(error_id(make_plane({1, 1}, {1, -1})), "bad-shape");
  EXPECT_EQ(error_id(make_torus(1, 1, {8, max_segments + 1})), "bad-shape");
  EXPECT_EQ(error_id(make_torus(1, 1, {3, max_segments})), "ok");
}

TEST(Meshes, KeepTheirFramesAndOutsideUnderAnyTransform) {
  const Geometry cube = must(make_cube({1, 1, 1}));
  EXPECT_TRUE(rc::check([&] {
    glm::mat4 transform(1);
    for (int i = 0; i < 12; ++i) transform[i / 3][i % 3] = pick(-4, 4);
    const float determinant = glm::determinant(transform);
    RC_PRE(determinant != 0);
    Geometry placed;
    append(placed, cube, transform);
    RC_ASSERT(std::abs(volume(placed) - std::abs(determinant)) < 0.01F);
    RC_ASSERT(worst_normal(placed) > 0.999F);
    RC_ASSERT(worst_tangent(placed) > 0.999F);
  }));
}

TEST(Meshes, KeepUnitFramesWhenFlattened) {
  Geometry flat;
  append(flat, must(make_cube({1, 1, 1})), placing({0, 0, 1}));
  for (const Vertex& vertex : flat.vertices) {
    EXPECT_NEAR(glm::length(vertex.normal), 1, 1e-6);
    EXPECT_NEAR(glm::length(glm::vec3(vertex.tangent)), 1, 1e-6);
  }
}

TEST(Meshes, GetFlatNormalsOnceSeparated) {
  Primitive primitive{.geometry = must(make_sphere(1e-20F, {5, 4}))};
  make_flat(primitive);
  Geometry& mesh = primitive.geometry;
  for (Vertex& vertex : mesh.vertices) vertex.position *= 1e20F;
  EXPECT_GT(worst_normal(mesh), 0.9999F);
}

TEST(Meshes, KeepTheNormalsThatHaveADirection) {
  Geometry mesh = upright_triangle();
  mesh.vertices[0].normal = {0, 3, 0};
  mesh.vertices[1].normal.x = std::numeric_limits<float>::infinity();
  complete_normals(mesh);
  EXPECT_EQ(mesh.vertices[0].normal, glm::vec3(0, 1, 0));
  EXPECT_EQ(mesh.vertices[1].normal, glm::vec3(0, 0, 1));
  EXPECT_EQ(mesh.vertices[2].normal, glm::vec3(0, 0, 1));
}

TEST(Meshes, GetTangentsThatFollowTheImageEvenWhenItIsMirroredOrAbsent) {
  const auto tangent_with = [](glm::vec2 uv_scale) {
    Geometry mesh = upright_triangle();
    for (Vertex& vertex : mesh.vertices) vertex.uv *= uv_scale;
    complete_normals(mesh);
    must(complete_tangents(mesh));
    return mesh.vertices[0].tangent;
  };
  EXPECT_EQ(tangent_with({1, 1}), glm::vec4(1, 0, 0, 1));
  EXPECT_EQ(tangent_with({-1, 1}), glm::vec4(-1, 0, 0, -1));
  EXPECT_EQ(tangent_with({1, -1}), glm::vec4(1, 0, 0, -1));
  EXPECT_EQ(tangent_with({0, 0}), glm::vec4(1, 0, 0, 1));
}

TEST(Meshes, SplitTheVerticesOnTheSeamOfAMirroredImage) {
  Geometry mesh = upright_triangle();
  mesh.vertices.push_back({.position = {-1, 0, 0}, .uv = {1, 1}});
  mesh.indices.insert(mesh.indices.end(), {0, 2, 3});
  complete_normals(mesh);
  EXPECT_EQ(must(complete_tangents(mesh)), (std::vector<uint32_t>{0, 2}));
  for (const Vertex& corner : triangle(mesh, 0)) EXPECT_EQ(corner.tangent, glm::vec4(1, 0, 0, 1));
  for (const Vertex& corner : triangle(mesh, 3)) EXPECT_EQ(corner.tangent, glm::vec4(-1, 0, 0, -1));
}

TEST(Meshes, GetTheSameTangentsHoweverTheyAreIndexed) {
  EXPECT_TRUE(rc::check([] {
    Geometry shared = must(make_torus(2, 1, {4, 4}));
    for (Vertex& vertex : shared.vertices) {
      vertex.tangent = glm::vec4(0);
      vertex.uv += glm::vec2(pick_vector(999)) / 3001.F;
    }
    Geometry apart;
    for (const uint32_t index : shared.indices) {
      apart.indices.push_back(apart.vertices.size());
      apart.vertices.push_back(shared.vertices[index]);
    }
    must(complete_tangents(shared));
    RC_ASSERT(must(complete_tangents(apart)).empty());
    for (size_t i = 0; i < shared.indices.size(); ++i) {
      const Vertex& corner = shared.vertices[shared.indices[i]];
      RC_ASSERT(corner.position == apart.vertices[i].position);
      RC_ASSERT(glm::distance(corner.tangent, apart.vertices[i].tangent) < 1e-3F);
    }
  }));
}

TEST(Primitives, StayFlatUnderAMorphTarget) {
  Primitive primitive{.geometry = upright_triangle(), .targets = {{.positions = {{0, 0, 0}, {0, 0, 0}, {0, -1, 1}}}}};
  make_flat(primitive);
  EXPECT_EQ(pose(primitive, std::array{1.F}, {}).vertices[0].normal, glm::vec3(0, -1, 0));
}

TEST(Primitives, BlendTheirJointsAndKeepTheirOutsideUnderAMirror) {
  Primitive primitive{.geometry = must(make_cube({1, 1, 1}))};
  primitive.influences.assign(24, {{1, 0, 0, 0}, {0.75, 0.25, 0, 0}});
  const Geometry posed = pose(primitive, {}, std::array{placing({-5, 1, 1}), placing({-1, 1, 1}, {0, 4, 0})});
  EXPECT_EQ(bounds(posed).high, glm::vec3(1, 3.5, 0.5));
  EXPECT_NEAR(volume(posed), 2, 1e-4);
  EXPECT_GT(worst_normal(posed), 0.999F);
}

TEST(Transforms, ComeBackFromTheirMatricesEvenWhenMirroredOrFlat) {
  EXPECT_TRUE(rc::check([] {
    const glm::mat4 matrix = to_matrix({pick_vector(9), {pick_vector(9), pick(-9, 9)}, pick_vector(2)});
    const glm::mat4 again = to_matrix(decompose(matrix));
    for (int column = 0; column < 4; ++column) RC_ASSERT(glm::distance(again[column], matrix[column]) < 1e-4F);
  }));
}

TEST(Channels, StepOrSlideAndHoldBeyondTheirEnds) {
  Channel channel{0, Property::weights, Interpolation::linear, {1, 3, 3, 4}, {0, 8, 4, 0, 10, 10, 20, 30}};
  EXPECT_EQ(sampled(channel, -5), (std::vector<float>{0, 8}));
  EXPECT_EQ(sampled(channel, 1.5), (std::vector<float>{1, 6}));
  EXPECT_EQ(sampled(channel, 3), (std::vector<float>{10, 10}));
  EXPECT_EQ(sampled(channel, 99), (std::vector<float>{20, 30}));
  EXPECT_EQ(sampled(channel, std::numeric_limits<float>::quiet_NaN()), (std::vector<float>{20, 30}));
  channel.interpolation = Interpolation::step;
  EXPECT_EQ(sampled(channel, 2.9), (std::vector<float>{0, 8}));
}

TEST(Channels, TurnSteadilyByTheShorterArc) {
  const Channel channel{0, Property::rotation, Interpolation::linear, {0, 1}, {0, 0, 0, 1, 0, 0, -3, -3}};
  for (const float time : {0.F, 0.25F, 0.9F}) {
    EXPECT_NEAR(sampled(channel, time)[2], std::sin(time * pi / 4), 1e-6);
    EXPECT_NEAR(sampled(channel, time)[3], std::cos(time * pi / 4), 1e-6);
  }
}

TEST(Channels, FollowAnyCubicExactly) {
  EXPECT_TRUE(rc::check([] {
    const glm::vec4 terms(pick_vector(5), pick(-5, 5));
    const auto curve = [&](float t) { return glm::dot(terms, {t * t * t, t * t, t, 1}); };
    const auto slope = [&](float t) { return glm::dot(terms, {3 * t * t, 2 * t, 1, 0}); };
    Channel channel{0, Property::weights, Interpolation::cubic, {0, 0.5, 3}};
    for (const float t : channel.times) {
      channel.values.insert(channel.values.end(), {t == 0 ? 99 : slope(t), curve(t), t == 3 ? 99 : slope(t)});
    }
    const float time = static_cast<float>(pick(0, 300)) / 100;
    RC_ASSERT(std::abs(sampled(channel, time)[0] - curve(time)) < 1e-3F);
  }));
}

TEST(Models, MergeTheirPartsAsPlaced) {
  const FlatModel model = model_of(must(make_cube({1, 1, 1})), {placing({2, 2, 2}), placing({-1, 1, 1}, {5, 0, 0})});
  const Geometry merged = must(merge(model));
  EXPECT_NEAR(volume(merged), 9, 1e-4);
  EXPECT_GT(worst_normal(merged), 0.999F);
  EXPECT_EQ(bounds(merged).low, glm::vec3(-1));
  EXPECT_EQ(bounds(merged).high, glm::vec3(5.5, 1, 1));
}

TEST(Models, ShareOneMirroredMeshAmongMirroredParts) {
  FlatModel model =
      model_of(must(make_cube({1, 2, 3})), {placing({1, 1, 1}), placing({1, -1, 1}), placing({-2, -2, -2})});
  const Geometry before = must(merge(model));
  bake_mirrors(model);
  EXPECT_EQ(model.meshes.size(), 2U);
  for (const Part& part : model.parts) EXPECT_FALSE(mirrors(part.transform));
  const Geometry after = must(merge(model));
  EXPECT_EQ(after.indices, before.indices);
  for (size_t i = 0; i < after.vertices.size(); ++i) {
    EXPECT_EQ(after.vertices[i].position, before.vertices[i].position);
    EXPECT_EQ(after.vertices[i].tangent, before.vertices[i].tangent);
  }
}

TEST(Models, WithVeryManyInstancesCannotBeMerged) {
  const FlatModel model = model_of(must(make_sphere(1, {128, 128})), std::vector(3000, placing({2, 2, 2})));
  EXPECT_EQ(error_id(merge(model)), "mesh-too-large");
}

}  // namespace
}  // namespace limn::scene
