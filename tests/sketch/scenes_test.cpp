#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sketch/harness.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"

namespace limn::test {
namespace {

class Nodes : public SketchTest {
 protected:
  /// What the statements print, then any error.
  std::string run(const std::string& statements) {
    const std::string lines = start("fn setup() { let scene = Scene();\n" + statements + "}");
    return lines + errors();
  }

  /// The square on a node "arm" that slides by 8 in 2 seconds, with a morph target, a variant, a light and a camera.
  void write_rig() {
    write_model(".");
    const std::array<float, 8> keys{0, 2, 0, 0, 0, 8, 0, 0};
    scratch.write("keys.bin", {reinterpret_cast<const char*>(keys.data()), sizeof keys});
    scratch.write("rig.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}, {"name": "bare"}],
      "nodes": [{"name": "arm", "mesh": 0},
                {"name": "eye", "camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
      "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 1}}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0, "targets": [{"POSITION": 0}],
        "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}}]}],
      "materials": [{"name": "plain"}, {"name": "gold"}],
      "extensions": {"KHR_materials_variants": {"variants": [{"name": "gilded"}]},
                     "KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 7}]}},
      "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}],
                      "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
                    {"bufferView": 1, "componentType": 5126, "type": "SCALAR", "count": 2},
                    {"bufferView": 1, "byteOffset": 8, "componentType": 5126, "type": "VEC3", "count": 2}],
      "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 1, "byteLength": 32}],
      "buffers": [{"uri": "square.bin", "byteLength": 48}, {"uri": "keys.bin", "byteLength": 32}]})");
  }
};

TEST_F(Nodes, TakeAssignmentsThroughAnyExpression) {
  EXPECT_EQ(run(R"(
      let all = list<Node>();
      all.push(scene.add());
      all[0].position.y += 2;
      all[0].position.zx = vec2f(3, 1);
      all[0].add().scale = vec3f(2);
      let child = all[0].children[0];
      child.position = child.parent.world_position;
      print(child.world_matrix[0].x, child.world_position, child.parent == all[0]);
      child.direction = vec3f(4, 0, 0);
      child.rotate(vec3f(0, 0, 1), radians(90.0));
      print(round(child.direction) + 1, round(child.world_matrix[2].xyz) + 2);
      child.name = "c";
      scene.attach(scene.find("c"));
      print(child.world_position, child.parent == scene.root, scene.find("d").exists, Node().exists);)"),
            "2 (2, 4, 6) true\n(1, 2, 1) (2, 0, 2)\n(1, 2, 3) true false false\n");
}

TEST_F(Nodes, MoveHoweverTheCodeThatMovedThemEnds) {
  start(R"(
    let scene = Scene();
    let all = list<Node>();
    fn setup() {
      for (i in 0..300) { all.push(scene.add()); }
      for (node in all) { node.position.x = 1; }
    }
    fn frame() {
      var sum = 0.0;
      for (node in all) { sum += node.world_position.x; }
      print(sum);
      for (i in 0..301) { all[i].position.x = 2; }
    })");
  EXPECT_EQ(printed + errors(), "300\nout-of-range main.limn:12:27");
  EXPECT_EQ(save(must(resolver.read("main.limn")) + " fn unused() {}"), "600\n");
}

TEST_F(Nodes, AreHarmlessOnceRemoved) {
  EXPECT_EQ(run(R"(
      let gone = scene.add(cube());
      scene.clear();
      let next = scene.add();
      gone.position = vec3f(1);
      gone.layers = 2;
      gone.animate(3, 0);
      print(gone.exists, gone.add(sphere()).exists, gone.children.len, next == gone, next.world_position);)"),
            "false false 0 false (0, 0, 0)\n");
}

TEST_F(Nodes, WithNoMeshHaveAMaterialThatTakesNoChanges) {
  EXPECT_EQ(run(R"(
      let missing = scene.find("none");
      missing.material.color.r = 0;
      let group = scene.add();
      group.material.roughness = 1;
      group.layers = 2;
      print(missing.material.color.r, missing.material.metallic, group.material.roughness, Node().material.ior);
      print(scene.add(cube(), missing.material).material.color_transform[1]);)"),
            "1 0 0.5 1.5\n(0, 1)\n");
}

TEST_F(Nodes, ReportMistakesWhereTheyAreMade) {
  write_rig();
  for (const auto& [statements, error] : std::vector<std::pair<std::string, std::string>>{
           {"let a = scene.add(); a.add().attach(a);", "node-cycle"},
           {"scene.attach(Scene().add());", "foreign-node"},
           {"scene.root.remove();", "bad-argument"},
           {"var m: Material; scene.add(cube()).material = m;", "no-resource"},
           {"var m: Mesh; scene.add(m);", "no-resource"},
           {"var n: Node; n.remove();", "no-resource"},
           {"scene.add(Model());", "no-resource"},
           {"scene.add(mesh([vec3f(), vec3f()]));", "bad-mesh"},
           {"scene.add().animate(0, 0);", "not-a-model"},
           {"scene.add(model(\"rig.gltf\")).animate(\"run\", 0);", "unknown-animation"},
           {"scene.add(model(\"rig.gltf\"), scene: 2);", "unknown-scene"},
           {"scene.add(model(\"rig.gltf\")).set_weight(0, 1);", "index-out-of-range"},
           {"let m = model(\"rig.gltf\"); m.materials.clear(); scene.add(m);", "index-out-of-range"},
           {"let p = &scene.root.position;", "not-addressable"}}) {
    EXPECT_THAT(run(statements), testing::StartsWith(error + " main.limn:2:")) << statements;
  }
}

TEST_F(Nodes, OfAModelFollowItsAnimationsAndVariants) {
  write_rig();
  EXPECT_EQ(run(R"(
      let rig = model("rig.gltf");
      print(rig.animations[0].name, rig.animations[0].duration, rig.variants[0], rig.scenes[1], rig.cameras[0].name);
      let root = scene.add(rig);
      let arm = root.find("arm");
      root.animate("slide", 2.5);
      print(arm.position.x, arm.material == rig.materials[0], arm.material == rig.parts[0].material);
      root.animate(0, 9, weight: 0.5, repeat: false);
      root.set_variant("gilded");
      root.layers = 4;
      arm.set_weight(0, 0.5);
      print(arm.position.x, arm.material.name, arm.layers, arm.weights[0]);
      let hit = scene.pick(root.find("eye").camera.ray(vec2f(0.5)));
      root.rest();
      let again = scene.pick(rig.cameras[0].camera.ray(vec2f(0.5)));
      print(hit.node.exists, again.node == arm, again.distance, again.normal.z, scene.find("eye").light.intensity);)"),
            "slide 2 gilded bare eye\n2 true true\n5 gold 4 0.5\nfalse true 3 1 7\n");
}

TEST_F(Nodes, KeepTheirSceneAndMaterialsThroughCollections) {
  start(R"(
    let root = Scene().root;
    fn setup() { root.add(cube(), Pbr(roughness: 0.25, name: "kept")).name = "box"; }
    fn frame() {
      for (i in 0..5000) { root.add(cube(), Pbr()).remove(); }
      print(root.find("box").material.name, root.find("box").material.roughness);
    })");
  EXPECT_EQ(frames(2), "kept 0.25\nkept 0.25\n");
  EXPECT_LT(sketch->executor().heap().live_objects(), 100U);
}

TEST_F(Nodes, AreResetWithWhateverWritesThem) {
  const auto source = [](std::string_view setup, std::string_view frame) {
    return fmt::format(R"(
      var scene = Scene();
      var paint = Pbr();
      var ball = scene.add(sphere(), paint);
      fn setup() {{ {} }}
      fn frame() {{ ball.position.x += 1; {} print(scene.root.children.len, ball.position, paint.metallic); }})",
                       setup, frame);
  };
  EXPECT_EQ(start(source("scene.add();", "")), "2 (1, 0, 0) 0\n");
  EXPECT_EQ(save(source("scene.add();", "paint.metallic = 1;")), "2 (2, 0, 0) 1\n");
  EXPECT_EQ(save(source("scene.root.children[0].position.y = 5;", "")), "1 (1, 5, 0) 1\n");
  EXPECT_EQ(save(source("ball.material.metallic += 0.5;", "")), "1 (1, 0, 0) 0.5\n");
  EXPECT_EQ(save(source("ball.remove(); assert(false);", "")), "1 (2, 0, 0) 0.5\n");
  EXPECT_EQ(save(source("", "")), "1 (1, 0, 0) 0\n");
}

TEST_F(Nodes, ThatAFrameKeptEndWithTheSceneThatASaveResets) {
  const auto source = [](std::string_view setup, std::string_view spare = "Node()") {
    return fmt::format(R"(
      var scene = Scene();
      let other = Scene();
      let rootless = Scene().add();
      var ball: Node;
      var loose: Node;
      var bystander: Node;
      var spare = {};
      fn setup() {{ {} }}
      fn frame() {{
        print(ball.exists, loose.exists, bystander.exists, rootless.exists, scene.root.children.len);
        if (ball.exists) {{ return; }}
        if (env.frame > 0) {{ ball.position.x = 1; ball.material.metallic = 1; }}
        ball = scene.add(sphere());
        loose = scene.add();
        loose.detach();
        bystander = other.add();
        spare = other.root;
      }})",
                       spare, setup);
  };
  EXPECT_EQ(start(source("scene.add();")), "false false false true 1\n");
  EXPECT_EQ(save(source("scene.add();", "Node().parent")), "true true true true 2\n");
  EXPECT_EQ(save(source("scene.clear(); assert(false);")), "true true true true 2\n");
  EXPECT_EQ(save(source("scene.clear();")), "false false true true 0\n");
  EXPECT_EQ(frames(), "true true true true 1\n");
}

/// A camera that sees from -2 to 2 across and from -1 to 1 down, and a square that fills half of that.
class Scenes : public SketchTest {
 protected:
  void show(const std::string& source, rhi::BackendKind backend) {
    start(R"(var scene = Scene();
             var camera = PanCamera();
             fn square() -> Mesh {
               return mesh([vec3f(-1, -1, 0), vec3f(1, -1, 0), vec3f(-1, 1, 0), vec3f(1, 1, 0)], [0, 1, 2, 2, 1, 3]);
             })" +
              source,
          backend);
    ASSERT_EQ(errors(), "") << to_string(reported.back());
  }

  /// The strongest of red, green and blue, or '.' for none, in each column.
  std::string columns() {
    std::string text;
    for (uint32_t x = 0; x < 8; ++x) {
      const Rgba color = pixel(x, 2);
      const auto* most = std::max_element(color.begin(), color.begin() + 3);
      text += *most < 30 ? '.' : "rgb"[most - color.begin()];
    }
    return text;
  }
};

TEST_F(Scenes, ShowTheirNodesMaterialsAndTexturesAsTheyChange) {
  scratch.write("paint.png", png_of(red));
  show(R"(
    let photo = image("paint.png");
    let screen = texture(2, 2);
    let card = scene.add(square(), Pbr(unlit: true, color_texture: photo));
    fn frame() {
      switch (env.frame) {
        case 1: { card.position.x = 1; scene.background = vec4f(0, 0, 1, 1); }
        case 2: { shade (p in photo) { return vec3f(0, 1, 0); } }
        case 3: { screen.clear(vec4f(1)); card.material.color_texture = screen; card.material.color.gb = vec2f(); }
        case 4: { card.layers = 2; }
        default: {}
      }
      var seen = std::camera::as_camera(camera);
      seen.layers = 1;
      render(scene, seen);
      shade (p) { return vec4f(0, 1, 0, f32(p.xy.x == 0)); }
    })",
       drawing);
  for (const char* expected : {"g.rrrr..", "gbbbrrrr", "gbbbgggg", "gbbbrrrr", "gbbbbbbb"}) {
    EXPECT_EQ(columns(), expected);
    frames();
  }
  EXPECT_EQ(errors(), "");
}

TEST_F(Scenes, AreLitByTheirLightsAndSkyAndRenderIntoTextures) {
  scratch.write("sky.png", png_of(green));
  show(R"(
    let small = texture(4, 4);
    let sun = scene.add(DirectionalLight(direction: vec3f(0, 0, -1), color: vec3f(1, 0, 0)));
    fn setup() {
      scene.add(square()).position.x = 1;
      scene.environment = environment("sky.png", intensity: 0.2);
    }
    fn frame() {
      if (env.frame == 1) { sun.light.color = vec3f(0, 0, 1); }
      if (env.frame == 2) { sun.direction = vec3f(0, 0, 1); }
      render(scene, camera, into: small);
      shade (p) { return small[vec2i(p.xy.x % 4, 2)]; }
    })",
       drawing);
  for (const char* expected : {"..rr..rr", "..bb..bb", "..gg..gg"}) {
    EXPECT_EQ(columns(), expected);
    frames();
  }
  save("sky.png", png_of(red));
  EXPECT_EQ(columns(), "..rr..rr");
}

TEST_F(Scenes, ShowAModelAndReloadItsFiles) {
  write_model(".");
  show(R"(
    let whole = model("square.gltf");
    fn setup() { scene.add(whole).material.unlit = true; }
    fn frame() { render(scene, camera); })",
       drawing);
  EXPECT_EQ(columns(), "..rrrr..");
  EXPECT_EQ(resolver.frame_reads + resolver.other_reads, 4);  // The source, and each of the model's files once.
  save("paint.png", png_of(blue));
  EXPECT_EQ(columns(), "..bbbb..");
}

TEST_F(Scenes, TakeTexturesForTheirMaterialsExtensions) {
  scratch.write("paint.png", png_of(green));
  write_model("model");
  show(R"(
    let ink = image("paint.png");
    let card = scene.add(model("model/square.gltf"));
    fn setup() {
      card.material.color = vec4f(0, 0, 0, 1);
      card.material.metallic = 0;
      card.material.specular_color = vec3f(20);
      card.material.specular_color_texture = ink;
    }
    fn frame() {
      if (env.frame == 2) { ink.clear(vec3f(0, 0, 1)); }
      render(scene, camera);
    })",
       drawing);
  frames();
  const uint32_t passes = sketch->executor().counts().passes;
  EXPECT_EQ(columns(), "..gggg..");
  frames(2);
  EXPECT_GT(sketch->executor().counts().passes, passes);  // An image is copied into its layer only once.
  EXPECT_EQ(columns(), "..bbbb..");
}

TEST_F(Scenes, AllocateNothingInASteadyFrame) {
  write_model(".");
  show(R"(
    let paint = Pbr(color_texture: texture(2, 2));
    let shape = sphere();
    var nodes = list<Node>();
    fn setup() {
      for (i in 0..200) { nodes.push(scene.add(shape, paint)); }
      scene.add(model("square.gltf"));
      scene.add(PointLight());
    }
    fn frame() {
      for (node in nodes) { node.position.x = sin(env.time); }
      nodes[env.frame].remove();
      nodes[env.frame] = scene.add(shape, paint);
      paint.roughness = fract(env.time);
      render(scene, camera);
    })",
       null);
  frames(40);
  EXPECT_EQ(count_allocations([&] { frames(20); }), 0U);
}

TEST_F(Scenes, LetGoOfTheirMemoryWhenReplaced) {
  show(R"(fn frame() {
      scene = Scene();
      scene.add(square(), Pbr(color_texture: texture(2, 2)));
      render(scene, camera);
    })",
       null);
  const auto alive = [&] {
    frames(32);
    return std::array{device->probe.alive(rhi::ObjectKind::texture), sketch->executor().heap().live_objects()};
  };
  alive();
  const auto before = alive();
  EXPECT_EQ(alive(), before);
  EXPECT_EQ(errors(), "");
}

}  // namespace
}  // namespace limn::test
