#include "scene/world.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <random>

#include "limn/render_context.hpp"
#include "scene/shapes.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"

namespace limn::scene {
namespace {

using test::error_id;
using test::must;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

const Tables& update(const Scene& scene) { return Access::state(scene)->update(); }

std::vector<uint32_t> objects_of(const Scene& scene, const Node& node) {
  std::vector<uint32_t> objects;
  update(scene);
  Access::state(scene)->objects_of(node, objects);
  return objects;
}

bool bit(uint64_t mask, uint32_t object) { return (mask >> object % chunk_size & 1U) != 0; }
const Chunk& chunk_of(const Tables& tables, uint32_t object) { return tables.chunks.at(object / chunk_size); }
const Group& group_of(const Tables& tables, uint32_t object) {
  return tables.groups.at(chunk_of(tables, object).group[object % chunk_size]);
}

size_t shown_count(const Tables& tables) {
  size_t count = 0;
  for (const Chunk& chunk : tables.chunks) count += std::popcount(chunk.shown);
  return count;
}

bool near(const glm::mat4& a, const glm::mat4& b) {
  float size = 1;
  float gap = 0;
  for (int i = 0; i < 4; ++i) {
    size += glm::length(a[i]);
    gap += glm::distance(a[i], b[i]);
  }
  return gap <= 1e-4F * size;
}

glm::vec3 drawn_at(const Tables& tables, uint32_t object, size_t vertex) {
  return drawn_position(tables, tables.objects.items.at(object), group_of(tables, object), vertex);
}

void expect_bounded(const Tables& tables, uint32_t object) {
  const Chunk& chunk = chunk_of(tables, object);
  const uint32_t lane = object % chunk_size;
  const glm::vec3 center(chunk.x[lane], chunk.y[lane], chunk.z[lane]);
  const float slack = 1e-4F * (1 + glm::length(center) + chunk.radius[lane]);
  for (size_t i = 0; i < group_of(tables, object).primitive->geometry.vertices.size(); ++i) {
    ASSERT_LE(glm::distance(drawn_at(tables, object, i), center), chunk.radius[lane] + slack);
  }
  for (const Box& box : {chunk.bounds, tables.bounds}) {
    ASSERT_TRUE(is_finite(box.low) && is_finite(box.high));
    ASSERT_EQ(glm::min(box.low, center - chunk.radius[lane]), box.low);
    ASSERT_EQ(glm::max(box.high, center + chunk.radius[lane]), box.high);
  }
}

/// Makes the same random edits to a scene and to a plain list of what its nodes should be.
class Twin {
 public:
  explicit Twin(unsigned seed) : random_(seed) {
    const std::array<Vertex, 3> corners{{{{3, 1, 0}}, {{4, 1, 0}}, {{3, 2, 5}}}};
    meshes_ = {Mesh(), must(Mesh::cube()), must(Mesh::create(corners, std::array{0U, 1U, 2U}))};
  }

  void edit() {
    if (nodes_.empty() || pick(5) == 0) return add();
    const int index = pick(nodes_.size());
    Expected& node = nodes_[index];
    switch (pick(14)) {
      case 0: return pick(3) == 0 ? remove(index) : void();
      case 1: return attach(index, pick(nodes_.size() + 1) - 1);
      case 2: return pick(3) == 0 ? detach(index) : void();
      case 3: return update_detached(index);
      case 4: return node.handle.set_visible(node.visible = pick(4) != 0);
      case 5: return node.handle.set_layers(node.layers = pick(8));
      case 6: return node.handle.set_casts_shadows(node.casts = pick(2) != 0);
      case 7: return node.handle.set_material(materials_[node.material = pick(3)]);
      case 8: return node.handle.set_rotation(node.rotation = glm::quat(number(), number(), number(), number()));
      case 9: return node.handle.set_scale(node.scale = {number(), number(), number()});
      case 10: node.lit = pick(2) != 0; return node.handle.set_light(node.lit ? std::optional(Light()) : std::nullopt);
      default: return node.handle.set_position(node.position = {pick(30) == 0 ? nan : number(), number(), number()});
    }
  }

  void check() {
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      ASSERT_EQ(static_cast<bool>(nodes_[i].handle), nodes_[i].alive);
      if (!nodes_[i].alive) continue;
      ASSERT_EQ(nodes_[i].handle.parent(), nodes_[i].parent < 0 ? Node() : nodes_[nodes_[i].parent].handle);
      if (!is_outside(i)) nodes_[i].kept = world(i);
      ASSERT_TRUE(!is_finite(nodes_[i].kept[3]) || near(nodes_[i].handle.world_matrix(), nodes_[i].kept));
    }
    const Tables before = Access::state(scene_)->tables();
    const Tables& tables = update(scene_);
    std::vector<uint32_t> members(tables.groups.size());
    size_t shown = 0;
    size_t lights = 0;
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      const Expected& node = nodes_[i];
      const bool shows = node.alive && !is_outside(i) && is_finite(node.kept[3]) &&
                         !has_above(i, [](const Expected& above) { return !above.visible; });
      lights += shows && node.lit;
      const std::vector<uint32_t> objects = objects_of(scene_, node.handle);
      ASSERT_EQ(objects.size(), node.alive && node.mesh != 0);
      if (objects.empty()) continue;
      ++members.at(chunk_of(tables, objects[0]).group[objects[0] % chunk_size]);
      shown += shows;
      check_object(tables, objects[0], node, shows);
    }
    ASSERT_EQ(shown_count(tables), shown);
    ASSERT_EQ(tables.lights.size(), lights);
    for (size_t i = 0; i < members.size(); ++i) {
      ASSERT_EQ(tables.groups[i].objects, members[i]);
      ASSERT_EQ(tables.groups[i].primitive != nullptr, members[i] != 0);
    }
    for (size_t i = 0; i < transforms_.size(); ++i) {
      if (tables.turned[i / chunk_size] > before.revision) continue;
      for (int axis = 0; axis < 3; ++axis) ASSERT_EQ(tables.transforms.items[i].axis(axis), transforms_[i].axis(axis));
    }
    follow(tables.transforms, transforms_, before.revision);
    follow(tables.objects, objects_, before.revision);
    for (size_t i = 0; i < before.chunks.size(); ++i) {
      const auto seen = [](const Chunk& c) { return std::tie(c.shown, c.casts, c.group, c.layers, c.moved); };
      ASSERT_TRUE(tables.chunks[i].changed > before.revision || seen(tables.chunks[i]) == seen(before.chunks[i]));
    }
  }

  int pick(size_t count) { return static_cast<int>(random_() % count); }

 private:
  struct Expected {
    Node handle;
    int parent = -1;
    int mesh = 0;
    int material = 0;
    uint32_t layers = 1;
    bool alive = true, visible = true, casts = true, detached = false, lit = false;
    glm::vec3 position{0}, scale{1};
    glm::quat rotation{1, 0, 0, 0};
    glm::mat4 kept{1};  ///< The world matrix that it has while it is outside.
  };

  float number() { return (pick(2) == 0 ? -1.F : 1.F) * (0.6F + static_cast<float>(pick(100)) / 100); }

  bool has_above(int index, auto test) const {
    while (index >= 0 && !test(nodes_[index])) index = nodes_[index].parent;
    return index >= 0;
  }
  bool is_outside(int index) const {
    return has_above(index, [](const Expected& above) { return above.detached; });
  }
  bool is_within(int index, int top) const {
    return has_above(index, [&](const Expected& above) { return &above == &nodes_[top]; });
  }
  glm::mat4 local(int index) const {
    const Expected& node = nodes_[index];
    return glm::scale(glm::translate(glm::mat4(1), node.position) * glm::mat4_cast(glm::normalize(node.rotation)),
                      node.scale);
  }
  glm::mat4 world(int index) const { return index < 0 ? glm::mat4(1) : world(nodes_[index].parent) * local(index); }

  void add() {
    Expected node{.parent = pick(nodes_.size() + 1) - 1, .mesh = pick(3), .material = pick(3)};
    if (node.parent >= 0 && !nodes_[node.parent].alive) node.parent = -1;
    const Material& material = materials_[node.material];
    node.handle = node.parent < 0 ? scene_.add(meshes_[node.mesh], material)
                                  : nodes_[node.parent].handle.add(meshes_[node.mesh], material);
    if (node.parent >= 0) node.layers = nodes_[node.parent].layers;
    nodes_.push_back(node);
  }

  void remove(int top) {
    nodes_[top].handle.remove();
    for (int i = 0; i < std::ssize(nodes_); ++i) nodes_[i].alive &= !is_within(i, top);
  }

  void attach(int index, int parent) {
    const Result<> result =
        parent < 0 ? scene_.attach(nodes_[index].handle) : nodes_[parent].handle.attach(nodes_[index].handle);
    const bool alive = nodes_[index].alive && (parent < 0 || nodes_[parent].alive);
    ASSERT_EQ(error_id(result), alive && is_within(parent, index) ? "node-cycle" : "ok");
    if (!alive || !result) return;
    if (is_outside(parent) && !is_outside(index)) keep(index, world(nodes_[index].parent));
    nodes_[index].parent = parent;
    nodes_[index].detached = false;
  }

  void keep(int top, const glm::mat4& above) {
    nodes_[top].kept = above * local(top);
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      if (nodes_[i].parent == top) keep(i, nodes_[top].kept);
    }
  }

  void detach(int index) {
    nodes_[index].handle.detach();
    if (!is_outside(index)) keep(index, world(nodes_[index].parent));
    nodes_[index].parent = -1;
    nodes_[index].detached = true;
  }

  void update_detached(int index) {
    nodes_[index].handle.update();
    if (is_outside(index)) keep(index, nodes_[index].parent < 0 ? glm::mat4(1) : nodes_[nodes_[index].parent].kept);
  }

  void check_object(const Tables& tables, uint32_t index, const Expected& node, bool shows) {
    const Chunk& chunk = chunk_of(tables, index);
    const Object& object = tables.objects.items.at(index);
    const Group& group = group_of(tables, index);
    ASSERT_EQ(bit(chunk.shown, index), shows);
    ASSERT_EQ(bit(chunk.casts, index), node.casts);
    ASSERT_EQ(chunk.layers[index % chunk_size], node.layers);
    ASSERT_EQ(Access::state(scene_)->node_at(object.node), node.handle);
    ASSERT_EQ(group.primitive, Access::state(meshes_[node.mesh]));
    ASSERT_EQ(group.material, object.material);
    ASSERT_EQ(tables.materials.items.at(object.material), Access::state(materials_[node.material]));
    if (!is_finite(node.kept[3])) return;
    ASSERT_TRUE(near(to_matrix(tables.transforms.items.at(object.transform)), node.kept));
    ASSERT_EQ(group.mirrored, mirrors(node.kept));
    if (!shows) return;
    ASSERT_EQ(chunk.common_layers & ~node.layers, 0U);
    expect_bounded(tables, index);
  }

  /// Copies what a table says has changed, as a renderer does, and expects to have all of it.
  template <class Item>
  static void follow(const Tracked<Item>& table, std::vector<Item>& copy, Revision since) {
    copy.resize(table.items.size());
    for (size_t i = 0; i < copy.size(); ++i) {
      if (table.changed[i / chunk_size] > since) copy[i] = table.items[i];
    }
    ASSERT_TRUE(std::ranges::equal(std::as_bytes(std::span(copy)), std::as_bytes(std::span(table.items))));
  }

  std::mt19937 random_;
  Scene scene_;
  std::vector<Mesh> meshes_;
  std::array<Material, 3> materials_;
  std::vector<Expected> nodes_;
  std::vector<Affine> transforms_;
  std::vector<Object> objects_;
};

TEST(World, FollowsAnyEdits) {
  for (unsigned seed = 0; seed < 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Twin twin(seed);
    for (int frame = 0; frame < 60 && !HasFailure(); ++frame) {
      for (int edits = twin.pick(25); edits > 0; --edits) twin.edit();
      twin.check();
    }
  }
}

TEST(World, KeepsItsRevisionUntilSomethingChanges) {
  const Scene scene;
  EXPECT_EQ(update(scene).revision, 1U);
  const Material material;
  std::vector<Node> nodes(200);
  for (Node& node : nodes) node = scene.add(must(Mesh::plane()), material);
  update(scene);
  EXPECT_EQ(update(scene).revision, 2U);
  nodes[70].set_position({1, 2, 3});
  const Tables& tables = update(scene);
  EXPECT_EQ(tables.transforms.changed, (std::vector<Revision>{2, 3, 2, 2}));
  EXPECT_EQ(std::vector({tables.chunks[0].changed, tables.chunks[1].changed, tables.members_changed}),
            (std::vector<Revision>{2, 3, 2}));

  const Scene other;
  other.add(must(Mesh::plane()), material);
  update(other);
  material.set_pbr({.roughness = 1});
  EXPECT_EQ(update(scene).materials_changed, 4U);
  EXPECT_EQ(update(other).materials.changed.at(0), 2U);
  EXPECT_EQ(tables.groups_changed, 2U);
}

TEST(World, TakesAHierarchyDeeperThanTheStack) {
  const Scene scene;
  std::vector<Node> chain{scene.add()};
  for (int i = 0; i < 100000; ++i) chain.push_back(chain.back().add());
  update(scene);
  for (size_t i = chain.size(); i-- > 1;) chain[i].set_position({0, 1, 0});
  update(scene);
  EXPECT_EQ(chain.back().world_matrix()[3].y, 100000);
  chain.front().remove();
  EXPECT_FALSE(chain.back());
}

TEST(World, AllocatesNothingInASteadyFrameAndLittleForAnObject) {
  const std::array meshes{must(Mesh::cube()), must(Mesh::plane())};
  const std::array<Material, 64> materials;
  std::vector<Node> nodes(10000);
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const size_t before = in_use();
  const Scene scene;
  const auto frame = [&](size_t number, size_t every) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      if ((i + number) % every == 0) {
        nodes[i].remove();
        nodes[i] = scene.add(meshes[i % 2], materials[i % 64]);
      }
      nodes[i].set_position(glm::vec3(i + number));
    }
    materials[number].set_pbr({});
    update(scene);
  };
  frame(0, 1);
  EXPECT_LT(in_use() - before, 270 * nodes.size());
  frame(1, 100);
  EXPECT_EQ(test::count_allocations([&] { frame(2, 100); }), 0U);
}

TEST(Nodes, AreHarmlessOnceTheyOrTheirSceneAreGone) {
  std::optional<Scene> scene(std::in_place);
  const Node gone = scene->add();
  gone.remove();
  const Node next = scene->add();
  gone.set_position({1, 2, 3});
  EXPECT_EQ(next.position(), glm::vec3(0));
  EXPECT_FALSE(gone.add());
  EXPECT_EQ(error_id(Scene().attach(next)), "foreign-node");

  const auto held = std::make_shared<int>();
  next.on_draw([next, held](std::string_view) { next.remove(); });
  scene.reset();
  EXPECT_EQ(held.use_count(), 1);
  EXPECT_FALSE(next);
  next.look_at({1, 0, 0});
}

TEST(Nodes, MayBeRemovedByTheirOwnHooks) {
  const Scene scene;
  const Node node = scene.add(must(Mesh::cube()));
  std::string seen;
  node.on_draw([&, name = std::string(40, 'x')](std::string_view) {
    node.remove();
    scene.add(must(Mesh::plane()));
    seen = name;
  });
  const uint32_t object = objects_of(scene, node).at(0);
  const Tables& tables = update(scene);
  EXPECT_TRUE(bit(tables.chunks[0].hooked, object));
  Access::state(scene)->draw_hook(tables.objects.items[object].node)("forward");
  EXPECT_EQ(seen.size(), 40U);
  EXPECT_EQ(group_of(tables, object).objects, 1U);
  EXPECT_EQ(update(scene).chunks[0].hooked, 0U);
}

TEST(Nodes, AimTheirLightsAndCarryPrepassesWhileTheyShow) {
  const Scene scene;
  const Node parent = scene.add();
  parent.set_rotation(glm::angleAxis(1.F, glm::vec3(0, 0, 1)));
  parent.set_scale({1, 2, -3});
  const Node lamp = parent.add(Light{.kind = LightKind::spot});
  lamp.set_prepass({.record = [](RenderContext&, const auto&) {}});
  lamp.set_layers(6);
  for (const glm::vec3 target : {glm::vec3(3, 0, 4), glm::vec3(0, -5, 0)}) {
    lamp.look_at(target);
    EXPECT_LT(glm::distance(update(scene).lights.at(0).direction, target / 5.F), 1e-5F);
  }
  EXPECT_EQ(update(scene).prepasses.at(0).layers, 6U);
  parent.set_visible(false);
  EXPECT_TRUE(update(scene).prepasses.empty());
  parent.set_visible(true);
  parent.set_scale(glm::vec3(0));
  EXPECT_TRUE(update(scene).lights.empty());
  EXPECT_EQ(update(scene).prepasses.size(), 1U);
  parent.remove();
  EXPECT_TRUE(update(scene).prepasses.empty());
}

TEST(Rays, MeetTheNearestTriangleThatShows) {
  const Scene scene;
  const Mesh cube = must(Mesh::cube());
  std::vector<Node> row;
  for (int i = 0; i < 100; ++i) row.emplace_back(scene.add(cube)).set_position({0, 0, 2 * i});
  row[99].set_visible(false);
  row[98].set_layers(2);
  row[97].set_scale({-1, 1, 2});
  const Hit hit = scene.cast_ray({0, 0, 300}, {0, 0, -5}, 1).value();
  EXPECT_EQ(hit.node, row[97]);
  EXPECT_EQ(hit.distance, 105);
  EXPECT_EQ(hit.position, glm::vec3(0, 0, 195));
  EXPECT_EQ(hit.normal, glm::vec3(0, 0, 1));
  EXPECT_EQ(scene.cast_ray({0, 0, 4}, {1, 0, 0}).value().node, row[2]);
  EXPECT_FALSE(scene.cast_ray({0.6, 0, 300}, {0, 0, -1}));
  EXPECT_FALSE(scene.cast_ray({0, 0, 300}, {0, 0, 1}));
  EXPECT_FALSE(scene.cast_ray({0, 0, 300}, {0, 0, 0}));
}

TEST(Inputs, AreRefusedIfTheyMakeNoMeshOrPicture) {
  std::vector<Vertex> corners(3);
  EXPECT_EQ(error_id(Mesh::create(corners, std::array{0U, 1U})), "bad-mesh");
  EXPECT_EQ(error_id(Mesh::create(corners, std::array{0U, 1U, 3U})), "bad-mesh");
  corners[1].position.y = nan;
  EXPECT_EQ(error_id(Mesh::create(corners, std::array{0U, 1U, 2U})), "bad-mesh");
  const std::array<uint32_t, 2> pixels{};
  EXPECT_EQ(error_id(Picture::from_pixels(2, 1, TextureFormat::rgba8unorm, pixels)), "ok");
  EXPECT_EQ(error_id(Picture::from_pixels(2, 2, TextureFormat::rgba8unorm, pixels)), "bad-picture");
  EXPECT_EQ(error_id(Picture::from_pixels(1, 1, TextureFormat::rgba16float, pixels)), "bad-picture");
}

/// A skinned and morphed "body" of two primitives, whose joints are "hip" and "knee", and three copies of a "stone".
Model creature() {
  Primitive limb{.geometry = must(make_cube({1, 4, 1})), .variant_materials = {{0, 1}}};
  Primitive stone = limb;
  limb.targets.resize(1);
  for (const Vertex& vertex : limb.geometry.vertices) {
    limb.influences.push_back({{vertex.position.y > 0, vertex.position.y < 0, 0, 0}, {0.8, 0.2, 0, 0}});
    limb.targets[0].positions.push_back(vertex.normal * 3.F);
    limb.targets[0].reach.include(vertex.normal * 3.F);
  }
  Primitive rigid = limb;
  rigid.influences.clear();
  for (Primitive* primitive : {&limb, &stone, &rigid}) measure(*primitive);

  Prefab prefab{.scenes = {{"all", {0, 1, 3}}, {"no bones", {0}}},
                .meshes = {{"", {limb, rigid}, {0}}, {"", {stone}}},
                .materials = {{"plain"}, {"gold"}},
                .skins = {{{1, 2}, {glm::mat4(1), glm::mat4(1)}}},
                .cameras = {{.name = "eye", .y_fov = 0.5, .near = 1}},
                .lights = {Light()},
                .variants = {"gilded"}};
  prefab.nodes = {
      {.name = "body", .end = 1, .mesh = 0, .skin = 0, .weights = {0}},
      {.name = "hip", .end = 3, .light = 0},
      {.name = "knee", .parent = 1, .end = 3, .camera = 0},
      {.name = "stone", .end = 4, .mesh = 1, .instances = {{{5, 0, 0}}, {{7, 0, 0}}, {.scale = {-1, 1, 1}}}}};
  prefab.animations = {{"kick",
                        2,
                        {{2, Property::translation, Interpolation::linear, {0, 2}, {0, 0, 0, 8, 0, 0}},
                         {1, Property::rotation, Interpolation::linear, {0, 2}, {0, 0, 0, 1, 0, 1, 0, 0}},
                         {0, Property::weights, Interpolation::linear, {0, 2}, {0, -2}}}}};
  return make_model(std::make_shared<Prefab>(std::move(prefab)));
}

TEST(Instances, StayInTheirBoundsInAnyPose) {
  const Scene scene;
  const Model model = creature();
  std::mt19937 random(1);
  const auto number = [&] { return std::uniform_real_distribution(-3.F, 3.F)(random); };
  std::vector<Node> crowd(5);
  for (int frame = 0; frame < 100 && !HasFailure(); ++frame) {
    Node& one = crowd[random() % crowd.size()];
    if (random() % 4 == 0) one.remove();
    if (!one) one = must(scene.add(model, random() % 2));
    if (random() % 2 == 0) must(one.animate("kick", number()));
    const Node part = one.find(std::array{"body", "hip", "knee", "stone"}[random() % 4]);
    part.set_scale({number(), number(), number()});
    if (random() % 8 == 0) part.remove();
    if (random() % 2 == 0) one.set_position({number(), number(), number()});
    size_t count = 0;
    for (const Node& node : crowd) {
      for (const uint32_t object : objects_of(scene, node)) {
        expect_bounded(update(scene), object);
        ++count;
      }
    }
    EXPECT_EQ(shown_count(update(scene)), count);
  }
  EXPECT_LE(update(scene).poses.items.size(), 7 * crowd.size());
}

TEST(Instances, AnimateBlendAndRestWithoutAllocating) {
  const Scene scene;
  const Node root = scene.add(creature());
  const Node knee = root.find("knee");
  must(root.animate(0, 4.5));
  EXPECT_EQ(knee.position().x, 2);
  EXPECT_EQ(root.find("body").weights()[0], -0.5);
  update(scene);
  EXPECT_EQ(test::count_allocations([&] {
              must(root.animate("kick", 9, {.weight = 0.5, .loop = false}));
              update(scene);
            }),
            0U);
  EXPECT_EQ(knee.position().x, 5);
  EXPECT_TRUE(near(glm::inverse(knee.camera().value().view), knee.world_matrix()));

  root.rest();
  knee.set_position({10, 0, 0});
  const uint32_t limb = objects_of(scene, root.find("body")).at(0);
  const glm::vec3 corner = group_of(update(scene), limb).primitive->geometry.vertices[0].position;
  EXPECT_LT(glm::distance(drawn_at(update(scene), limb, 0), corner + glm::vec3(8, 0, 0)), 1e-5F);
  root.set_scale({-1, 1, 1});
  EXPECT_TRUE(group_of(update(scene), limb).mirrored);
  knee.set_position(glm::vec3(nan));
  EXPECT_FALSE(bit(update(scene).chunks[0].shown, limb));

  EXPECT_EQ(root.animate("run", 0).error().message, "there is no animation 'run': the model has 'kick'");
  EXPECT_EQ(error_id(root.animate(1, 0)), "unknown-animation");
  EXPECT_EQ(error_id(knee.animate(0, 0)), "not-a-model");
}

TEST(Instances, CountTheirPartsAsTheirOwn) {
  const Scene scene;
  const Model model = creature();
  const Node root = scene.add(model);
  const Node stone = scene.find("stone");
  EXPECT_EQ(root.children(), (std::vector{root.find("body"), root.find("hip"), stone}));
  EXPECT_TRUE(stone.children().empty());
  EXPECT_EQ(update(scene).lights.size(), 1U);
  EXPECT_EQ(model.bounds().high, glm::vec3(7.5, 2, 0.5));
  EXPECT_EQ(model.cameras()[0].name, "eye");

  const std::vector<uint32_t> stones = objects_of(scene, stone);
  ASSERT_EQ(stones.size(), 3U);
  EXPECT_EQ(group_of(update(scene), stones[0]).objects, 2U);
  EXPECT_EQ(Access::state(scene)->node_at(update(scene).objects.items[stones[2]].node), stone);
  root.set_layers(4);
  must(root.set_variant("gilded"));
  EXPECT_EQ(update(scene).chunks[0].common_layers, 4U);
  EXPECT_EQ(stone.material(), model.materials()[1].material);
  must(root.set_variant(""));
  EXPECT_EQ(stone.material(), model.materials()[0].material);
  EXPECT_EQ(error_id(root.set_variant("red")), "unknown-variant");
  EXPECT_EQ(error_id(scene.add(model, 2)), "unknown-scene");
}

}  // namespace
}  // namespace limn::scene
