// Culling, lists, roles and batches.

#include <map>
#include <random>

#include "render/culling.hpp"
#include "render/ledger.hpp"
#include "render/rig.hpp"
#include "scene/world.hpp"

namespace limn::test {
namespace {

const std::string roles = R"(
import std::render::material::Surface;
import std::render::mesh::{Fragment, place};
import std::render::screen::Screen;
@uniform(material) var ink = vec4f(1);
@uniform(material) var mask: Texture;
@fragment fn inked(f: Fragment) -> @location(0) vec4f { return ink; }
@fragment fn blue(f: Fragment) -> @location(0) vec4f { return vec4f(0, 0, 1, 1); }
@fragment fn masked_green(screen: Screen) -> @location(0) vec4f { return vec4f(0, mask.sample(screen.uv).r, 0, 1); }
program stencil { vertex: place, fragment: inked }
program other_stencil { vertex: place, fragment: blue }
@surface fn slide(s: ptr<function, Surface>, by = 1.0) {
  s.position.x += by;
  s.color = s.color.gbra;
}
)";

TEST(GpuLists, FollowVisibilityLayersAndDepth) {
  Set set;
  set.tile(0, 0, flat_color(pure_red), 1);
  set.tile(0, 0, flat_color(pure_green));
  set.tile(1, 0, flat_color(pure_red)).set_visible(false);
  set.tile(2, 0, flat_color(pure_blue)).set_layers(4);
  const Node parent = set.scene.add();
  must(parent.attach(set.tile(3, 0, flat_color(pure_green))));
  set.tile(0, 1, flat_color(pure_red), 9.5);
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "r.bg .... .... ....");
  parent.set_position({0, -2, 0});
  set.camera.layers = 1;
  EXPECT_EQ(set.map(renderer), "r... .... ...g ....");
  parent.set_visible(false);
  EXPECT_EQ(set.map(renderer), "r... .... .... ....");
}

TEST(GpuLists, WindingFollowsEachInstance) {
  Set set;
  const Material material = flat_color(pure_red);
  set.tile(0, 0, material);
  set.tile(1, 0, material).set_scale({-1, 1, 1});
  set.tile(2, 0, material).set_scale({1, 1, -1});
  set.tile(3, 0, Pbr{.color = pure_green, .double_sided = true, .unlit = true}).set_scale({1, 1, -1});
  EXPECT_EQ(set.map(set.renderer()), "rr.g .... .... ....");
}

TEST(GpuLists, TheTransparentGoBackToFront) {
  Set set;
  set.tile(0, 0, flat_color({1, 0, 0, 0.5}), 1);
  set.tile(0, 0, flat_color({0, 1, 0, 0.5}), -1);
  set.tile(0, 0, flat_color({0, 0, 1, 0.5}), 0);
  EXPECT_THAT(set.pixels(set.renderer())[0], ElementsAre(188, 99, 137, 255));
}

TEST(Lists, InstanceAcrossMaterialsThatDifferInNumbers) {
  Set set("", On::null);
  std::vector<Node> nodes(100);
  for (size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = set.tile(0, 0, flat_color({static_cast<float>(i) / 100, 0, 0, 1}));
  const auto draws = [&](const Handler<RenderContext&>& record) {
    const Renderer renderer = set.renderer(PipelineFactory::of(record));
    must(set.render(renderer));
    const uint64_t before = set.probe.encoded.draws;
    must(set.render(renderer));
    return set.probe.encoded.draws - before - 1;  // Less the output.
  };
  EXPECT_EQ(draws([](RenderContext& c) { show(c, c.list(c.cull(), Queue::opaque)); }), 1);
  EXPECT_EQ(draws([&](RenderContext& c) { show(c, c.ordered_list(c.cull(), nodes)); }), 100);
}

TEST(Lists, AStillSceneUploadsNothing) {
  Set set("", On::null);
  const Node node = set.tile(0, 0, flat_color(pure_red));
  const Renderer renderer = set.renderer();
  const auto copies = [&] {
    const uint64_t before = set.probe.encoded.copies;
    must(set.render(renderer));
    return set.probe.encoded.copies - before;
  };
  EXPECT_GT(copies(), 1);
  set.camera.view[3].x += 0.1F;
  EXPECT_EQ(copies(), 0);
  node.set_position({0, 0, 0});
  EXPECT_EQ(copies(), 1);
}

TEST(Lists, APipelineCanLeaveSomeLayersToItself) {
  Set set("", On::null);
  set.tile(0, 0, {});
  set.tile(1, 0, {}).set_layers(2);
  set.tile(9, 0, {});
  must(set.render([](RenderContext& context) {
    EXPECT_EQ(context.count(context.list(context.cull(), Queue::all)), 2);
    EXPECT_EQ(context.count(context.list(context.cull({.layers = ~2U}), Queue::all)), 1);
  }));
}

TEST(GpuLists, RefreshGivesProgramsTheSceneWithNoList) {
  Set set(R"(
import std::render::{mesh::{objects, shifts}, screen::Screen, view::{eye, row}};
@fragment fn probe(screen: Screen) -> @location(0) vec4f {
  return vec4f(row(shifts, row(objects, 0).x).x, eye.z, 0, 1);
})");
  set.scene.add(set.mesh).set_position({0.5, 0, 0});
  const Renderer renderer = set.renderer(PipelineFactory::of([](RenderContext& context) {
    context.refresh();
    const Target target = context.transient("probe");
    context.fullscreen("probe", target);
    context.present(target);
  }));
  EXPECT_THAT(set.pixels(renderer)[0], ElementsAre(188, 255, 0, 255));
}

TEST(GpuOrderedList, DrawsWhatItIsGivenWhateverTheCameraSees) {
  Set set(roles);
  std::vector<Node> nodes{set.tile(0, 0, flat_color(pure_red)), set.tile(1, 0, flat_color(pure_green)),
                          set.tile(-7, 0, flat_color(pure_red))};
  nodes[0].set_visible(false);
  nodes[1].set_layers(2);
  set.camera.layers = 1;
  // This lies outside the frustum, and its surface brings it in.
  nodes[2].material()->set_surface("slide");
  nodes[2].material()->set({{"by", 9.0F}});
  set.tile(3, 3, flat_color(pure_red));
  EXPECT_EQ(set.map([&](RenderContext& context) {
    const DrawList list = context.ordered_list(context.cull(), nodes);
    nodes.clear();
    show(context, list);
  }),
            "rgb. .... .... ....");
}

TEST(GpuOrderedList, KeepsItsOrder) {
  Set set;
  std::vector nodes{set.tile(0, 0, flat_color({1, 0, 0, 0.5}), 1), set.tile(0, 0, flat_color({0, 1, 0, 0.5}))};
  const Renderer renderer =
      set.renderer(PipelineFactory::of([&](RenderContext& c) { show(c, c.ordered_list(c.cull(), nodes)); }));
  EXPECT_THAT(set.pixels(renderer)[0], ElementsAre(137, 188, 0, 191));
  std::ranges::reverse(nodes);
  EXPECT_THAT(set.pixels(renderer)[0], ElementsAre(188, 137, 0, 191));
  nodes.push_back(set.scene.add());
  const Scene other;
  nodes.push_back(other.add(set.mesh));
  EXPECT_EQ(error_id(set.render(renderer)), "wrong-scene");
}

TEST(GpuOrderedList, ADetachedMeshIsWhereItWasLastUpdated) {
  Set set;
  const Node node = set.scene.detached(set.mesh, flat_color(pure_red));
  const Renderer renderer =
      set.renderer(PipelineFactory::of([&](RenderContext& c) { show(c, c.ordered_list(c.cull(), {&node, 1})); }));
  node.set_position({-1.5, 1.5, 0});
  node.update();
  node.set_position({1.5, 1.5, 0});
  EXPECT_EQ(set.map(renderer), "r... .... .... ....");
  node.update();
  EXPECT_EQ(set.map(renderer), "...r .... .... ....");
  EXPECT_EQ(set.map(set.renderer()), ".... .... .... ....");
}

TEST(GpuOrderedList, MakesAMaskForALaterPassAndFiresHooks) {
  Set set(roles);
  const Node node = set.tile(2, 1, {});
  node.set_visible(false);
  std::vector<std::string> hooks;
  node.on_draw([&](std::string_view role) { hooks.emplace_back(role); });
  EXPECT_EQ(set.map([&](RenderContext& context) {
    const Target mask = context.transient("mask", {TextureFormat::r8unorm});
    context.scene_pass({.colors = {mask}}, [&](PassContext& pass) {
      pass.draw(context.ordered_list(context.cull(), {&node, 1}, {"stencil"}));
    });
    const Target result = context.transient("result");
    context.fullscreen("masked_green", result, {{"mask", mask}});
    context.present(result);
  }),
            ".... ..g. .... ....");
  node.set_visible(true);
  must(set.render(set.renderer()));
  EXPECT_THAT(hooks, ElementsAre("stencil", "forward"));
}

TEST(GpuRoles, AMaterialGivesItsOwnProgramsAndValues) {
  Set set(roles);
  const std::array<Material, 3> materials;
  materials[1].set({{"ink", pure_green}});
  materials[2].set_program("stencil", "other_stencil");
  for (int i = 0; i < 3; ++i) set.tile(i, 0, materials[i]);
  std::optional<Material> instead;
  const Renderer renderer = set.renderer(PipelineFactory::of([&](RenderContext& context) {
    show(context, context.list(context.cull(), Queue::all, {instead ? role::forward : "stencil", instead}));
  }));
  EXPECT_EQ(set.map(renderer), "wgb. .... .... ....");
  materials[0].set({{"ink", pure_red}});
  materials[1].set({{"ink", pure_blue}});
  EXPECT_EQ(set.map(renderer), "rbb. .... .... ....");
  instead = flat_color(pure_green);
  EXPECT_EQ(set.map(renderer), "ggg. .... .... ....");
  instead->set({{"inc", 1.0F}});
  EXPECT_EQ(error_id(set.render(renderer)), "unknown-name");
}

TEST(GpuRoles, ASurfaceServesEveryRole) {
  Set set(roles);
  const Material material = flat_color(pure_red);
  material.set_surface("slide");
  const Node node = set.tile(0, 0, material);
  const Node behind = set.tile(0, 0, flat_color(pure_green), -1);
  set.tile(3, 3, Pbr{.color = {1, 1, 1, 0.25}, .alpha_mode = AlphaMode::mask});
  const Renderer renderer = set.renderer();
  EXPECT_EQ(set.map(renderer), "gb.. .... .... ....");
  const auto pick = [&](uint32_t x, uint32_t y) { return must(renderer.pick(set.scene, set.camera, {4, 4}, {x, y})); };
  EXPECT_EQ(pick(0, 0), behind);
  EXPECT_EQ(pick(1, 0), node);
  EXPECT_EQ(pick(1, 3), std::nullopt);
  EXPECT_EQ(pick(3, 3), std::nullopt);
  EXPECT_EQ(pick(4, 0), std::nullopt);
}

TEST(GpuRoles, ASurfaceCanBringAMeshIntoSight) {
  Set set(roles);
  const Material material = flat_color(pure_red);
  material.set_surface("slide");
  material.set({{"by", 50.0F}});
  set.tile(-49, 0, material);
  EXPECT_EQ(set.map(set.renderer()), ".b.. .... .... ....");
}

TEST(GpuLists, SurviveEditsToTheSceneWhileTheyAreRecorded) {
  Set set;
  const Node doomed = set.tile(0, 0, flat_color({1, 0, 0, 0.5}));
  set.tile(1, 0, flat_color(pure_green));
  const Feature meddles = Feature::of(Hook::before_shadows, {}, [&](FeatureView& view) {
    doomed.remove();
    std::vector<Node> added(200);
    for (Node& node : added) node = set.scene.add(square(), flat_color(pure_blue));
    for (const Node& node : added) node.set_position({1.5, -1.5, 0});
    set.scene.bounds();
    view.draw([&](PassContext& pass) { pass.draw(view.context().ordered_list(view.culled(), added)); });
  });
  const Renderer renderer = set.renderer(plain({meddles}));
  must(set.render(renderer));
  EXPECT_EQ(set.map(renderer), ".g.. .... .... ...b");
}

TEST(GpuRoles, MotionIsFromTheLastSubmittedFrame) {
  Set set;
  const Node node = set.tile(0, 0, {});
  const Texture result = must(set.engine.texture({4, 4, TextureFormat::rgba32float}));
  bool fails = false;
  const Renderer renderer = set.renderer(PipelineFactory::of([&](RenderContext& context) {
    const DrawList all = context.list(context.cull(), Queue::all, {role::motion});
    context.scene_pass({.colors = {context.import(result)}}, [&](PassContext& pass) { pass.draw(all); });
    if (fails) context.fail({"test", "on purpose"});
  }));
  const auto motion_at = [&](size_t pixel) {
    must(set.render(renderer));
    return as<Floats>(must(set.engine.read(result)))[pixel];
  };
  const auto is = [](float x, float y) { return testing::Pointwise(testing::FloatNear(1e-4F), Floats{x, y, 0, 1}); };
  EXPECT_THAT(motion_at(0), is(0, 0));
  node.set_position({-0.5, 1.5, 0});
  fails = true;
  EXPECT_FALSE(set.render(renderer));
  fails = false;
  node.set_position({0.5, 0.5, 0});
  EXPECT_THAT(motion_at(6), is(0.5, 0.25));
  EXPECT_THAT(motion_at(6), is(0, 0));
  set.camera.view[3].x -= 1;
  EXPECT_THAT(motion_at(5), is(-0.25, 0));

  node.set_position({1.5, 0.5, 0});
  EXPECT_EQ(must(renderer.pick(set.scene, set.camera, {4, 4}, {2, 1})), node);
  EXPECT_THAT(motion_at(6), is(0.25, 0)) << "a pick is no frame";
  node.set_position({0.5, 0.5, 0});
  for (int i = 0; i < 3000; ++i) set.scene.add();
  EXPECT_THAT(motion_at(5), is(-0.25, 0)) << "as the tables grow";
  node.remove();
  must(set.render(renderer));
  set.tile(2, 2, {});
  set.tile(3, 3, {});
  const auto still = testing::Each(testing::AnyOf(is(0, 0), Floats{}));
  EXPECT_THAT(motion_at(9), is(0, 0)) << "what is new has come from nowhere";
  EXPECT_THAT(as<Floats>(must(set.engine.read(result))), still);
}

TEST(GpuRoles, MotionIsFromEachViewsOwnLastFrame) {
  Set set;
  const Node node = set.tile(0, 0, {});
  const Texture result = must(set.engine.texture({4, 4, TextureFormat::rgba32float}));
  const Renderer renderer = set.renderer(PipelineFactory::of([&](RenderContext& context) {
    const DrawList all = context.list(context.cull(), Queue::all, {role::motion});
    context.scene_pass({.colors = {context.import(result)}}, [&](PassContext& pass) { pass.draw(all); });
  }));
  int last = 0;
  for (const int x : {0, 1, 3, 3, 2}) {
    node.set_position({static_cast<float>(x) - 1.5F, 1.5, 0});
    for (const uint64_t id : {1, 2}) {
      must(renderer.render({View{.scene = set.scene, .camera = set.camera, .target = set.window, .id = id}}));
      EXPECT_NEAR(as<Floats>(must(set.engine.read(result)))[x][0], (x - last) / 4.0, 1e-4) << x << " in view " << id;
    }
    last = x;
  }
}

TEST(GpuRoles, AttributesDescribeTheSurface) {
  Set set;
  set.tile(0, 0, Pbr{.color = {0.5, 0.25, 1, 1}, .emissive = {2, 0, 0}, .metallic = 0.75, .roughness = 0.5});
  std::array<Texture, 3> buffers;
  for (Texture& buffer : buffers) buffer = must(set.engine.texture({4, 4, TextureFormat::rgba16float}));
  must(set.render([&](RenderContext& c) {
    c.scene_pass({.colors = {c.import(buffers[0]), c.import(buffers[1]), c.import(buffers[2])}},
                 [&](PassContext& pass) { pass.draw(c.list(c.cull(), Queue::all, {role::attributes})); });
  }));
  using Halves = std::array<uint16_t, 4>;
  EXPECT_THAT(as<Halves>(must(set.engine.read(buffers[0])))[0], ElementsAre(0x3800, 0x3400, 0x3C00, 0x3A00));
  EXPECT_NEAR(as<Halves>(must(set.engine.read(buffers[1])))[0][2], 0x3C00, 1);
  EXPECT_THAT(as<Halves>(must(set.engine.read(buffers[2])))[0], ElementsAre(0x4000, 0, 0, 0x3C00));
}

TEST(GpuPictures, ShowUprightFromPixelsAndFromTextures) {
  Set set;
  const std::array texels{red, green, blue, white};
  const Material material = flat_color(glm::vec4(1));
  set.scene.add(set.mesh, material).set_scale(glm::vec3(4));
  const Renderer renderer = set.renderer();
  const Texture texture = must(set.engine.texture({2, 2}, texels));
  for (const Picture& picture :
       {must(Picture::from_pixels(2, 2, TextureFormat::rgba8unorm_srgb, texels)), Picture(texture)}) {
    material.set_texture(TextureSlot::color, {.picture = picture, .sampler = {Filter::nearest}});
    EXPECT_EQ(set.map(renderer), "rrgg rrgg bbww bbww");
  }
  must(texture.write(std::array{blue, blue, red, red}));
  EXPECT_EQ(set.map(renderer), "bbbb bbbb rrrr rrrr");
}

TEST(GpuPictures, OneLargerThanTheDeviceAllowsIsShrunk) {
  Set set;
  const Material material = flat_color(glm::vec4(1));
  const std::vector<Rgba> texels(16384, green);
  material.set_texture(TextureSlot::color, {must(Picture::from_pixels(16384, 1, TextureFormat::rgba8unorm, texels))});
  set.tile(0, 0, material);
  EXPECT_EQ(set.map(set.renderer()), "g... .... .... ....");
}

// A renderer that has followed a scene through edits and failed frames shows what a new one does.
TEST(GpuProperties, KeepingUpEqualsStartingAfresh) {
  Set set;
  std::mt19937 random(5);
  const auto below = [&](size_t count) { return static_cast<int>(random() % count); };
  const std::array colors{pure_red, pure_green, pure_blue, glm::vec4(1, 1, 1, 0.5)};
  const std::array materials{flat_color(colors[0]), flat_color(colors[1]), flat_color(colors[3])};
  bool fails = false;
  const Renderer kept = set.renderer(plain({Feature::of(Hook::before_output, {}, [&](FeatureView& view) {
    if (fails) view.context().fail({"test", "on purpose"});
  })}));
  std::vector<Node> nodes;
  int depths = 0;
  const auto place = [&] {
    return glm::vec3(below(40) - 19.5, below(4) - 1.5, static_cast<float>(++depths % 997) / 200);
  };
  for (int round = 0; round < 30; ++round) {
    for (int edit = below(120); edit >= 0; --edit) {
      const Node node = nodes.empty() ? Node() : nodes[below(nodes.size())];
      switch (below(12)) {
        case 0: node.remove(); break;
        case 1: node.set_visible(below(2) == 0); break;
        case 2: node.set_position(place()); break;
        case 3: node.set_material(materials[below(3)]); break;
        case 4: node.set_scale({-node.scale().x, 1, 1}); break;
        case 5: materials[below(3)].set_pbr(flat_color(colors[below(4)]).pbr()); break;
        default:
          nodes.emplace_back(set.scene.add(below(4) == 0 ? square() : set.mesh, materials[below(3)]))
              .set_position(place());
      }
    }
    set.camera.view[3].x = static_cast<float>(below(9) - 4);
    fails = below(3) == 0;
    if (fails) {
      EXPECT_FALSE(set.render(kept));
    } else {
      ASSERT_EQ(set.pixels(kept), set.pixels(set.renderer())) << "round " << round;
    }
  }
}

TEST(Properties, CullingKeepsWhatIsInsideAndNoSphereThatIsOutside) {
  std::mt19937 random(11);
  const auto within = [&](float reach) {
    std::uniform_real_distribution<float> one(-reach, reach);
    return glm::vec3{one(random), one(random), one(random)};
  };
  const Scene scene;
  const Mesh mesh = square();
  glm::vec3 cluster(0);
  for (int i = 0; i < 1000; ++i) {
    if (i % 50 == 0) cluster = within(20);
    scene.add(mesh).set_position(cluster + within(4));
  }
  const scene::Tables& tables = scene::Access::state(scene)->update();
  size_t seen = 0;
  for (int round = 0; round < 40; ++round) {
    Camera camera = Camera::looking_at(within(25), within(5));
    if (round % 2 == 0) camera.far = 30;
    if (round % 4 == 0) camera.height = 20;
    const glm::mat4 to_clip = camera.projection_for(1.5) * camera.view;
    const render::Frustum frustum(to_clip);
    std::vector<uint64_t> mask;
    cull(tables, frustum, all_layers, render::Wanted::shown, mask);
    for (size_t object = 0; object < 1000; ++object) {
      const scene::Chunk& chunk = tables.chunks[object / 64];
      const glm::vec4 center(chunk.x[object % 64], chunk.y[object % 64], chunk.z[object % 64], 1);
      float reach = INFINITY;
      for (const glm::vec4& plane : std::span(frustum.planes).first(frustum.count))
        reach = std::min(reach, glm::dot(plane, center) + chunk.radius[object % 64]);
      const bool kept = (mask[object / 64] >> object % 64 & 1U) != 0;
      const glm::vec4 clip = to_clip * center;
      const bool inside = std::max(std::abs(clip.x), std::abs(clip.y)) < clip.w && clip.z > 0 && clip.z < clip.w;
      ASSERT_TRUE(kept ? reach > -1e-3F : !inside);
      seen += kept ? 1 : 0;
    }
  }
  EXPECT_GT(seen, 2000);
}

TEST(Properties, TheLedgerKnowsWhatStands) {
  std::mt19937 random(3);
  render::Ledger ledger;
  std::map<render::Stamp, bool> stands{{0, false}};
  for (int step = 0; step < 300; ++step) {
    const unsigned what = random() % 20;
    stands[ledger.now()] = what > 8;
    what > 8 ? ledger.commit() : what > 0 ? ledger.roll_back() : ledger.lose_all();
    for (auto& [stamp, expected] : stands) ASSERT_EQ(ledger.stands(stamp), expected &= what != 0);
    ASSERT_TRUE(ledger.stands(ledger.now()));
  }
}

}  // namespace
}  // namespace limn::test
