#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "limn/pipeline.hpp"
#include "limn/resources.hpp"
#include "limn/values.hpp"

namespace limn {

namespace live {
struct Core;
}
class Bundle;

/// Linear.
using Color = std::array<float, 4>;
/// In place of a colour to clear with: the pass starts with what its targets hold.
inline constexpr std::nullopt_t keep = std::nullopt;

struct PassOptions {
  /// If there are none and no `depth_texture`, the pass draws into the window.
  std::array<Texture, 8> colors;
  std::optional<Color> clear = Color{0, 0, 0, 1};
  DepthConvention depth = DepthConvention::none;
  Texture depth_texture;  ///< Without it, a pass with a `depth` has one that lasts as long as the pass.
  bool clear_depth = true;
  uint32_t samples = 1;  ///< With 4 the pass starts cleared, and averages its samples into the colours.
  std::string_view label = "pass";
};

/// In pixels from the top left.
struct Rect {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;
};

/// Counts indices if the pass has some, and otherwise vertices.
struct Draw {
  uint32_t count = 0;
  uint32_t instances = 1;
  uint32_t first = 0;
  uint32_t first_instance = 0;
  int32_t base_vertex = 0;
};

/// Draws into one set of targets, until its frame begins another pass, reads back or ends. Barriers follow from what
/// it uses. A mistake fails the frame, and `Frame::submit` gives the first.
class Pass {
 public:
  /// Starts afresh: each uniform has its default, and there are no textures, buffers, vertices or indices.
  Pass& use(const Pipeline& pipeline);
  Pass& use(const BuiltPipeline& pipeline);
  /// Gives all of the group's values. Its layout must be that of the pipeline in use.
  Pass& bind(const BindGroup& group);
  /// Gives values in any group, for the draws that follow. Those that the library declares and the program does not
  /// use are ignored.
  Pass& set(Values values);
  Pass& vertices(const Buffer& buffer, uint32_t slot = 0);
  Pass& indices(const Buffer& buffer);
  Pass& viewport(Rect rect);
  Pass& scissor(Rect rect);
  Pass& draw(uint32_t count, uint32_t instances = 1);
  Pass& draw(const Draw& draw);
  /// The bundle starts with no pipeline in use, and leaves none.
  Pass& replay(const Bundle& bundle);

 private:
  friend class Frame;
  Pass(std::shared_ptr<live::Core> core, uint64_t number) : core_(std::move(core)), number_(number) {}

  std::shared_ptr<live::Core> core_;
  uint64_t number_;
};

/// Calls to a `Pass`, kept to be replayed in any frame. It holds all that they name. Values given to `set` are copied,
/// and bind groups and buffers are read at each replay.
class Bundle {
 public:
  Bundle& use(BuiltPipeline pipeline);
  Bundle& bind(BindGroup group);
  Bundle& set(Values values);
  Bundle& vertices(Buffer buffer, uint32_t slot = 0);
  Bundle& indices(Buffer buffer);
  Bundle& draw(uint32_t count, uint32_t instances = 1) { return draw({.count = count, .instances = instances}); }
  Bundle& draw(const Draw& draw);

 private:
  friend class Pass;
  std::vector<std::function<void(Pass&)>> calls_;
};

/// Passes that reach the GPU together or not at all. One that is destroyed before `submit` is dropped.
class Frame {
 public:
  Frame(Frame&& other) noexcept;
  Frame& operator=(Frame&&) = delete;
  ~Frame();

  Pass pass(const PassOptions& options = {});
  /// Of what the passes so far leave there.
  Readback read_back(const Texture& texture);
  Readback read_back(const Buffer& buffer);
  /// Gives the frame's first mistake, if there was one. None of its passes has then run.
  [[nodiscard]] Result<> submit();

 private:
  friend struct live::Access;
  explicit Frame(std::shared_ptr<live::Core> core);

  bool open() const;

  std::shared_ptr<live::Core> core_;
  uint64_t number_;
};

}  // namespace limn
