#pragma once

#include "live/rig.hpp"

namespace limn::test {

inline constexpr glm::vec4 pure_red{1, 0, 0, 1};
inline constexpr glm::vec4 pure_green{0, 1, 0, 1};
inline constexpr glm::vec4 pure_blue{0, 0, 1, 1};

inline Material flat_color(glm::vec4 color) {
  return Pbr{.color = color, .alpha_mode = color.a < 1 ? AlphaMode::blend : AlphaMode::opaque, .unlit = true};
}

/// A square of side 1 that faces +z.
Mesh square();

/// Forward with no tone map and one sample, so that colours come out as they went in.
PipelineFactory plain(std::vector<Feature> features = {}, ForwardOptions options = {.samples = 1});

/// Draws a list into the view's output.
void show(RenderContext& context, DrawList list, Values values = {});

/// A scene, and a camera at z = 10 that sees it as 4 by 4 pixels, each one unit wide.
class Set : public Rig {
 public:
  explicit Set(const std::string& source = "", On on = On::gpu) : Rig(source, on) {}
  explicit Set(Library shared) : Rig(std::move(shared)) {}

  /// A square that fills one pixel.
  Node tile(int x, int y, const Material& material, float z = 0) const;
  Result<Renderer> try_renderer(PipelineFactory pipeline) const;
  Renderer renderer(PipelineFactory pipeline = plain()) const { return must(try_renderer(std::move(pipeline))); }

  Result<> render(const Renderer& with) const { return with.render(scene, camera, window); }
  /// One frame of a pipeline of its own.
  Result<> render(const Handler<RenderContext&>& record) const { return render(renderer(PipelineFactory::of(record))); }
  std::vector<Rgba> pixels(const Renderer& with) const;
  /// The window as it is, with a letter for each pixel: `.` for black, `r`, `g`, `b`, `w`, or `?`. Spaces part the
  /// rows.
  std::string map() const;
  std::string map(const Renderer& with) const;
  std::string map(const Handler<RenderContext&>& record) const { return map(renderer(PipelineFactory::of(record))); }

  Mesh mesh = square();
  Scene scene;
  Camera camera{.view = Camera::looking_at({0, 0, 10}, {0, 0, 0}).view, .height = 4, .near = 1, .far = 20};
};

}  // namespace limn::test
