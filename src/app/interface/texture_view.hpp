#pragma once

#include <array>
#include <optional>

#include "app/interface/inspector_script.hpp"

namespace limn::app {

/// Shows a texture to pan and zoom in, and the value of the texel under the pointer. Of a 3D, array or cube texture it
/// shows one slice.
class TextureView {
 public:
  using Texel = std::array<int32_t, 2>;

  explicit TextureView(InspectorScript& script) : script_(script) {}

  /// Lays out the view of a texture of this shape. Over the sketch, the pointer picks the texel at the same `uv`.
  void show(const engine::Shape& shape, uint32_t scale);
  /// Draws what was laid out, within a frame. Gives the image for the overlay.
  Result<Ref> draw(Ref texture);

  void fit() { zoom_.reset(); }
  void zoom_in_on(Texel texel);

 private:
  using Point = std::array<float, 2>;

  struct Zoom {
    Point center;  ///< In texels.
    float texels_per_point;
  };

  /// Has the words of `Look` in `std/inspector.limn`.
  struct Look {
    Point origin{};
    float texels_per_pixel = 1;
    std::array<float, 2> range{0, 1};
    int32_t channel = 0;
  };

  struct Answer {
    std::array<float, 4> value;
    Point texel;
    float given;
    float unused;
  };

  void show_image(Point size, uint32_t scale);
  void show_slice_slider(const engine::Shape& shape);
  void show_answer(const engine::Shape& shape) const;
  /// Gives a flat texture with what is to show.
  Result<Ref> flatten(Ref texture);

  InspectorScript& script_;
  std::optional<Zoom> zoom_;  ///< Empty to show all of it.
  Look look_;
  rhi::Extent image_size_;
  int32_t z_ = 0;
  Texel asked_{};
  Answer answer_{};
  Ref slice_ = 0;
  Ref image_ = 0;
  Ref answer_texture_ = 0;
};

}  // namespace limn::app
