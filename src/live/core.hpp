#pragma once

#include <memory>
#include <optional>

#include "engine/live_pipelines.hpp"
#include "limn/engine.hpp"
#include "live/recorder.hpp"
#include "rhi/surface.hpp"

namespace limn::live {

/// Something besides an engine's own pipelines that keeps up with its library.
class Follower {
 public:
  virtual ~Follower() = default;
  /// For between frames: takes in the latest definitions if that needs no waiting, or with `wait` in any case.
  virtual void follow(bool wait) = 0;
};

/// One engine, and the frame that is open on it.
struct Core {
  /// `desc` says which device to open. Its jobs, unless it has some, and its validation follow from the options.
  static Result<std::shared_ptr<Core>> create(Library library, const EngineOptions& options, rhi::DeviceDesc desc);
  Core(Library shared, const EngineOptions& options, std::unique_ptr<Jobs> workers,
       std::unique_ptr<rhi::Device> opened);

  void begin_frame();
  /// Makes the surface's next image the open frame's window.
  void lend_window(rhi::Extent size);
  /// Submits the frame, or with `submit` false drops it.
  Result<> end_frame(bool submit);
  /// Fails the open frame. Outside one, it can only tell the listener.
  void refuse(Failure failure);
  Readback read_back(const std::shared_ptr<ResourceState>& resource);

  Library library;
  engine::Definitions& definitions;
  OnDiagnostic on_diagnostic;
  std::unique_ptr<Jobs> jobs;
  std::unique_ptr<rhi::Device> device;
  TextureFormat window_format;
  bool keep_uploads;
  engine::Engine engine{*device};
  graph::Graph graph{engine};
  engine::LivePipelines pipelines;
  Recorder recorder{*this};
  std::weak_ptr<Follower> renderers;
  bool has_workers;

  /// For an adopted device: what the surface reads its next image from.
  std::shared_ptr<vulkan::SurfaceImage> surface_image;
  std::unique_ptr<rhi::Surface> surface;  ///< That, or in a browser the canvas.

  uint64_t frames = 0;
  uint64_t open_frame = 0;    ///< Its number, or 0.
  bool is_recording = false;  ///< A renderer is calling the application's code, which must not end the frame under it.
  graph::Texture window;
  std::optional<rhi::SurfaceTexture> lent;  ///< The window, if it is the embedder's.

 private:
  void clear_lent_window();
};

}  // namespace limn::live
