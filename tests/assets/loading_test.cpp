#include <gtest/gtest.h>

#include <filesystem>

#include "assets/png_file.hpp"
#include "scene/world.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace limn::assets {
namespace {

using test::error_id;
using test::must;

TEST(Loading, GivesAPictureAsColourOrAsData) {
  test::Scratch scratch;
  scratch.write("a.png", test::png_file(1, {{1, 2, 3, 4}}));
  const std::string path = scratch.folder() + "/a.png";
  EXPECT_EQ(scene::Access::state(must(Picture::load(path)))->image.format, TextureFormat::rgba8unorm_srgb);
  EXPECT_EQ(scene::Access::state(must(Picture::load(path, true)))->image.format, TextureFormat::rgba8unorm);
  EXPECT_EQ(error_id(Picture::load(path + "x")), "missing-file");
  EXPECT_EQ(error_id(Model::load(path)), "bad-model");
}

/// How far outside its sphere a vertex lies, at worst, as a share of the radius. It tries a hundred of each object.
float worst_overhang(const Scene& scene, const Node& root) {
  scene::World& world = *scene::Access::state(scene);
  const scene::Tables& tables = world.update();
  std::vector<uint32_t> objects;
  world.objects_of(root, objects);
  float worst = 0;
  for (const uint32_t index : objects) {
    const scene::Chunk& chunk = tables.chunks[index / scene::chunk_size];
    const uint32_t lane = index % scene::chunk_size;
    const scene::Group& group = tables.groups.at(chunk.group[lane]);
    const size_t count = group.primitive->geometry.vertices.size();
    for (size_t i = 0; i < count; i += count / 100 + 1) {
      const glm::vec3 position = scene::drawn_position(tables, tables.objects.items[index], group, i);
      const float distance = glm::distance(position, {chunk.x[lane], chunk.y[lane], chunk.z[lane]});
      worst = std::max(worst, (distance - chunk.radius[lane]) / (chunk.radius[lane] + 1e-4F));
    }
  }
  return worst;
}

TEST(Loading, GivesModelsThatStayInTheirBoundsAsTheyMove) {
  const std::string folder = test::corpus_path("");
  if (folder.empty()) GTEST_SKIP() << "LIMN_CORPUS is not set";
  size_t animations = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".gltf" && entry.path().extension() != ".glb") continue;
    const Model model = must(Model::load(entry.path().string()));
    const Scene scene;
    const Node root = scene.add(model);
    EXPECT_LT(worst_overhang(scene, root), 1e-3F) << entry.path();
    for (uint32_t i = 0; i < model.animations().size(); ++i, ++animations) {
      must(root.animate(i, 0.4F * model.animations()[i].duration));
      EXPECT_LT(worst_overhang(scene, root), 1e-3F) << entry.path() << ' ' << i;
    }
  }
  EXPECT_GT(animations, 10U);
}

}  // namespace
}  // namespace limn::assets
