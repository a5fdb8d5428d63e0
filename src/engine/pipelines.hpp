#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "base/pool.hpp"
#include "blueprint/blueprint.hpp"
#include "engine/bindings.hpp"
#include "rhi/device.hpp"

namespace limn::engine {

struct Build;

/// Stands for all the blueprints with one hash.
using ShaderId = Handle<struct ShaderIdTag>;

/// Where each `MeshAttribute` lies in a vertex.
struct MeshLayout {
  uint16_t stride = 0;
  std::array<uint16_t, mesh_attribute_formats.size()> offsets{};

  bool operator==(const MeshLayout&) const = default;
};

/// What a render pass draws into.
struct TargetLayout {
  std::array<TextureFormat, rhi::max_color_targets> formats{};  ///< Zero from `count` on.
  uint8_t count = 0;
  uint8_t samples = 1;
  bool depth = false;

  bool operator==(const TargetLayout&) const = default;
};

/// All that a pipeline depends on and its blueprint does not say.
struct PipelineState {
  static constexpr uint32_t max_bindings = 64;

  TargetLayout targets;  ///< Of a kernel: its storage textures, in the order of their bindings.
  WorkgroupShape workgroup{};
  Blend blend = Blend::replace;
  MeshLayout mesh;
  uint64_t unfilterable = 0;       ///< A bit for each binding whose texture has a sampler and cannot be filtered.
  uint64_t unfilterable_mips = 0;  ///< Those of them that show their mips.

  bool operator==(const PipelineState&) const = default;
  bool filters(uint32_t binding) const { return (unfilterable >> binding & 1U) == 0; }
  /// A blueprint with more bindings than there are bits gets no pipeline at all.
  void stop_filtering(uint32_t binding, bool mips = false) {
    unfilterable |= uint64_t{1} << binding % max_bindings;
    unfilterable_mips |= uint64_t{mips} << binding % max_bindings;
  }
};

struct Pipeline {
  rhi::Pipeline handle;
  std::array<rhi::BindLayout, 2> layouts;  ///< By group. Null if the blueprint has nothing in that group.
};

constexpr Compare usual_compare(DepthConvention depth) {
  return depth == DepthConvention::reversed ? Compare::greater : Compare::less;
}
/// Whether the device has storage buffers. If not, textures stand in for those that draws read.
bool has_storage(const rhi::Device& device);
Result<rhi::Shader> create_shader(rhi::Device& device, const Blueprint& blueprint);
/// Null if the blueprint lacks that stage.
rhi::Stage stage_of(const Blueprint& blueprint, rhi::Shader module, ShaderStage stage);

/// Builds pipelines from blueprints, on the device's workers. A pipeline lives as long as its shader is held.
class Pipelines {
 public:
  Pipelines(rhi::Device& device, Bindings& bindings) : device_(device), bindings_(bindings) {}
  ~Pipelines();
  Pipelines(const Pipelines&) = delete;
  Pipelines& operator=(const Pipelines&) = delete;

  /// Each call is paired with a `release`. After the last, the shader serves until the transaction ends.
  ShaderId acquire(const Blueprint& blueprint);
  void release(ShaderId shader);
  /// Null if the shader is gone. Its names and places may be those of another site with the same hash.
  const Blueprint* find(ShaderId id) const;

  /// The pipeline, for use in this transaction. It may still be building until `wait_for_needed`.
  Result<Pipeline> need(ShaderId shader, const PipelineState& state);
  Result<> wait_for_needed();

  /// Starts to build a pipeline that will probably be needed. A guess that cannot be built costs nothing.
  void expect(ShaderId shader, const PipelineState& state);
  /// Whether none of the shader's pipelines is still building.
  bool settled(ShaderId shader);
  /// The states that were needed or, if none was yet, those expected.
  std::vector<PipelineState> likely_states(ShaderId shader) const;

  /// A named program's build is known here from its start until it is destroyed.
  void add(Build& build) { named_.push_back(&build); }
  void destroy(Build& build);
  /// For a device that was reopened. It waits for the named programs' pipelines, and only starts those of sites.
  Result<> rebuild_all();

  /// For the end of a transaction.
  void free_released();
  /// Counts every build that was started.
  uint64_t builds() const { return builds_; }

 private:
  struct Variant {
    PipelineState state;
    Pipeline pipeline;
    rhi::Shader module;  ///< Only a kernel has its own, with its workgroup in it.
    bool needed = false;
    bool built = false;
  };

  struct Shader {
    Blueprint blueprint;
    rhi::Shader module;
    std::vector<Variant> variants;
    uint32_t holders = 0;
  };

  Result<Variant*> find_or_start(Shader& shader, const PipelineState& state);
  /// With layouts that are its alone, and their bind groups.
  void destroy(rhi::Pipeline handle, std::span<const rhi::BindLayout> layouts);
  void destroy(const Variant& variant);
  void destroy(const Shader& shader);

  rhi::Device& device_;
  Bindings& bindings_;
  Pool<Shader, ShaderId> shaders_;
  std::unordered_map<uint64_t, ShaderId> by_hash_;
  std::vector<ShaderId> released_;
  std::vector<ShaderId> awaited_;
  std::vector<Build*> named_;
  uint64_t builds_ = 0;
};

}  // namespace limn::engine
