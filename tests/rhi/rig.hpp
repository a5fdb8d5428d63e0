#pragma once

#include <array>
#include <vector>

#include "rhi/surface.hpp"
#include "rhi/test_device.hpp"

namespace limn::rhi {

using test::error_id;
using test::must;

using Color = std::array<float, 4>;

/// The uniforms of the test shaders. `shift` moves the triangle and gives its depth.
struct Block {
  Color color{};
  std::array<float, 4> shift{};
};

struct Target {
  Texture texture;
  View view;
};

template <class T, size_t N>
std::span<const T> list(const T (&items)[N]) {
  return items;
}

struct NoWindow final : Window {
  std::vector<const char*> vulkan_extensions() override { return {}; }
  Result<uint64_t> create_vulkan_surface(void*) override { return 0; }
};

/// A device with what it takes to draw a triangle. The encoder opens on first use.
class Rig {
 public:
  /// The first vertices of two triangles that wind counter-clockwise.
  static constexpr uint32_t everywhere = 0;
  static constexpr uint32_t top_left = 3;
  static constexpr Usage all_uses = Usage::attachment | Usage::sampled | Usage::copy_source | Usage::copy_target;

  explicit Rig(BackendKind backend, Profile profile = Profile::native, Jobs* jobs = nullptr);

  Encoder& encoder();
  /// The id of the submit's error, or "ok".
  std::string submit();
  void abandon();

  Target target(Extent size = {4, 4}, TextureFormat format = TextureFormat::rgba8unorm, uint32_t samples = 1);
  Target target(const TextureDesc& desc);
  /// A buffer that holds `words`, and is ready for `usage`.
  Buffer buffer(std::span<const uint32_t> words, Usage usage);
  BindLayout layout(std::span<const BindLayoutEntry> entries);
  /// A group for `sample.frag`.
  Result<BindGroup> sampling(View view, SamplerDesc sampler = {});

  /// Draws `Block::color` into `rgba8unorm`, unless the caller changes that.
  RenderPipelineDesc painting() const;
  /// Draws the sample that group 1 has at `Block::color`.
  RenderPipelineDesc sampling() const;
  /// As `painting`, but moved right by its instance and by the integer at location 1, in eighths of the target.
  Stage stepping();
  Pipeline counting();
  Pipeline build(const RenderPipelineDesc& desc);

  void ready(Texture texture, Usage usage);
  void ready(Buffer buffer, Usage usage);
  /// Opens a pass that clears the target, and sets the pipeline and the triangles.
  void begin(const Target& target, Pipeline pipeline, const Color& clear = {});
  /// Writes a block to the arena, and returns its offset for `uniform_group`.
  uint32_t write(const Block& block);
  BindGroup uniform_group();
  void draw(const Block& block, uint32_t triangle = everywhere);

  /// These submit and wait. Rows come back tight.
  std::vector<uint8_t> read(Texture texture, uint32_t mip = 0);
  std::vector<uint32_t> read(Buffer buffer);

  test::TestDevice device;
  NullProbe& probe = device.probe;
  BindLayout uniform_layout;
  BindLayout texture_layout;
  BindLayout storage_layout;  ///< Null without `compute`.
  Buffer triangles;

 private:
  std::span<const std::byte> fetch(Buffer readback);

  Encoder* encoder_ = nullptr;
  std::array<BindLayout, 2> layouts_;
  Shader place_;
  Shader paint_;
  Shader sample_;
  BindGroup uniform_group_;
  uint32_t uniform_generation_ = 0;
};

}  // namespace limn::rhi
