#pragma once

#include "limn/engine.hpp"
#include "limn/forward.hpp"
#include "limn/scene.hpp"

namespace limn {

namespace live {
struct RendererState;
}

struct RendererOptions {
  std::optional<PipelineFactory> pipeline;  ///< By default, `forward()`.
  /// The engine to draw on. Without one the renderer makes its own, from the next three.
  std::optional<Engine> engine;
  std::optional<Library> library;  ///< With your programs, surfaces, effects and features.
  std::optional<Backend> backend;  ///< By default, the first of `best_backend` and GLES that meets the requirements.
  EngineOptions engine_options;    ///< Its `backend` is not read.
};

/// One camera's picture.
struct View {
  Scene scene;
  Camera camera;
  Texture target;                ///< By default, the frame's window.
  std::optional<Rect> viewport;  ///< The rest of the target keeps what it had.
  float time = 0;                ///< For shaders, in seconds.
  /// Says whose history and shadows it has. Views of a frame with equal ids are told apart by their order.
  uint64_t id = 0;
};

/// Draws scenes through one pipeline. Copies are the same renderer.
class Renderer {
 public:
  static Result<Renderer> create(const RendererOptions& options = {});

  const Engine& engine() const;

  /// These are each one whole frame: one graph and one submission.
  [[nodiscard]] Result<> render(const Scene& scene, const Camera& camera, const Texture& target) const;
  [[nodiscard]] Result<> render(std::span<const View> views) const;
  [[nodiscard]] Result<> render(std::initializer_list<View> views) const { return render(std::span(views)); }
  /// Adds a view to a frame of the renderer's engine. Any error comes from `Frame::submit`.
  void render(Frame& frame, const View& view) const;

  /// The node that shows at a pixel of the view, if any. It is for between frames, waits for the GPU, and
  /// does not count as a frame itself.
  Result<std::optional<Node>> pick(const Scene& scene, const Camera& camera, glm::uvec2 size, glm::uvec2 pixel) const;

  /// Gives up all of the renderer's memory on the device. The next frame rebuilds what it needs, with no history.
  void release_gpu_resources() const;

 private:
  friend struct live::Access;
  explicit Renderer(std::shared_ptr<live::RendererState> state) : state_(std::move(state)) {}

  std::shared_ptr<live::RendererState> state_;
};

/// A scene, its cameras and a renderer.
struct Stage {
  struct Shot {
    Camera camera;
    glm::vec4 area{0, 0, 1, 1};  ///< Left, top, width and height, as shares of the target.
  };

  static Result<Stage> create(const RendererOptions& options = {});

  /// All the cameras, in one frame.
  [[nodiscard]] Result<> render(const Texture& target) const;

  Renderer renderer;
  Scene scene;
  std::vector<Shot> cameras{{Camera::looking_at({0, 1, 4}, {0, 0, 0})}};
  float time = 0;
};

}  // namespace limn
