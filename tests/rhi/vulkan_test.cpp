#include <filesystem>

#include "limn/resolver.hpp"
#include "rhi/rig.hpp"
#include "support/scratch.hpp"

namespace limn::rhi {
namespace {

using Words = std::vector<uint32_t>;

TEST(VulkanDevice, BadShadersAreErrorsAndNotCrashes) {
  Rig rig(BackendKind::vulkan);
  const test::TestDevice& device = rig.device;
  EXPECT_EQ(error_id(device->create_shader({"noise", Words{1, 2, 3, 4, 5, 6}})), "bad-shader");
  EXPECT_EQ(error_id(device->create_shader({"cut short", Words{0x07230203, 0, 0, 0, 0, 0x0009000F}})), "bad-shader");
  RenderPipelineDesc desc = rig.painting();
  desc.fragment.entry = "absent";
  EXPECT_EQ(error_id(device->wait(must(device->create_pipeline(desc)))), "missing-entry-point");
}

TEST(VulkanDevice, TheLayerReportsTwoWritesWithNoTransitionBetween) {
  int messages = 0;
  const auto device = must(Device::create({.validate = true, .on_message = [&](std::string_view) { ++messages; }}));
  const Buffer buffer = must(device->create_buffer({"raced", 16, Usage::copy_target}));
  Encoder& encoder = *must(device->begin_commands());
  encoder.transition(list<Transition>({{.buffer = buffer, .after = Usage::copy_target}}));
  encoder.clear_buffer(buffer, 0, 16);
  EXPECT_EQ(messages, 0);
  encoder.clear_buffer(buffer, 0, 16);
  EXPECT_EQ(messages, 1);
}

TEST(VulkanDevice, ThePipelineCacheIsKeptOnDiskAndADamagedOneIsReplaced) {
  const test::Scratch scratch;
  const std::string folder = scratch.path("cache/limn");
  const auto run = [&] {
    must(Device::create(
        {.validate = true, .on_message = [](auto text) { ADD_FAILURE() << text; }, .cache_folder = folder}));
    const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
    EXPECT_EQ(files.size(), 1);
    return files.at(0).filename().string();
  };
  const std::string name = run();
  const std::string good = must(FileResolver(folder).read(name));
  const auto written = std::filesystem::last_write_time(folder + "/" + name);
  run();
  EXPECT_EQ(std::filesystem::last_write_time(folder + "/" + name), written) << "an unchanged cache was not taken up";
  for (const std::string& damaged : {std::string(), good.substr(0, good.size() - 1), std::string(999, 'x')}) {
    scratch.write("cache/limn/" + name, damaged);
    run();
    EXPECT_EQ(must(FileResolver(folder).read(name)), good);
  }
}

}  // namespace
}  // namespace limn::rhi
