#include "sites/mirror.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstring>

namespace limn::sites {
namespace {

constexpr uint32_t width = 5;
constexpr uint32_t height = 3;
using Image = std::array<float, width * height>;

/// Plays the GPU's part beside a mirror, and keeps what a program ought to see.
struct Model {
  void upload() {
    if (!mirror.has_writes()) return;
    for (const auto& [rect, pixels] : mirror.take_writes(arena)) {
      RC_ASSERT(pixels.size() == sizeof(float) * rect.width * rect.height);
      for (uint32_t row = 0; row < rect.height; ++row) {
        std::memcpy(&gpu.at((rect.y + row) * width + rect.x), &pixels[sizeof(float) * row * rect.width],
                    sizeof(float) * rect.width);
      }
    }
  }
  void write(uint32_t texel, float value) {
    mirror.write(texel % width, texel / width, {value});
    truth[texel] = value;
    RC_ASSERT(mirror.read(texel % width, texel / width)[0] == value);
  }
  void clear(float value) {
    mirror.clear({value});
    gpu.fill(value);
    truth.fill(value);
  }
  void draw(uint32_t texel, float value) {
    upload();
    mirror.note_draw();
    gpu[texel] = truth[texel] = value;
  }
  void submit() {
    upload();
    RC_ASSERT(gpu == truth);
    if (mirror.wants_snapshot()) snapshots.emplace_back(mirror.begin_snapshot(), gpu);
    mirror.commit();
    committed = gpu;
  }
  void drop() {
    mirror.roll_back();
    gpu = truth = committed;
  }
  void receive_all() {
    for (const auto& [time, image] : snapshots) {
      const auto bytes = std::as_bytes(std::span(image));
      std::vector<std::byte> pixels(bytes.begin(), bytes.end());
      mirror.receive(time, pixels);
    }
    snapshots.clear();
    for (uint32_t texel = 0; texel < truth.size(); ++texel)
      RC_ASSERT(mirror.read(texel % width, texel / width)[0] == truth[texel]);
  }

  Mirror mirror{engine::texture_shape({width, height}, TextureFormat::r32float), {}, nullptr};
  Arena arena;
  Image truth{};
  Image gpu{};
  Image committed{};
  std::vector<std::pair<Mirror::Time, Image>> snapshots;
};

TEST(Mirror, AgreesWithTheGpuOnceLateSnapshotsHaveArrived) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<uint8_t, uint8_t>>& steps) {
    Model model;
    float value = 0;
    for (const auto& [kind, where] : steps) {
      const uint32_t texel = where % (width * height);
      switch (kind % 12) {
        case 0: model.clear(++value); break;
        case 1:
        case 2: model.draw(texel, ++value); break;
        case 3:
        case 4: model.submit(); break;
        case 5: model.drop(); break;
        case 6:
          where % 2 == 0 ? model.submit() : model.drop();
          model.receive_all();
          break;
        default: model.write(texel, ++value);
      }
    }
    model.submit();
    model.receive_all();
  }));
}

}  // namespace
}  // namespace limn::sites
