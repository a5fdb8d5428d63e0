#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "rhi/surface.hpp"
#include "sketch/input.hpp"

struct SDL_Window;
union SDL_Event;

namespace limn::app {

/// The program's one window.
class Window final : public rhi::Window {
 public:
  /// `size` is in the desktop's units, which on a HiDPI display are several pixels.
  static Result<std::unique_ptr<Window>> open(const std::string& title, rhi::Extent size, rhi::BackendKind backend);
  ~Window() override;

  /// Brings `input` up to date, apart from its size and its step. A press or a release of a button gets a frame of its
  /// own, so that no click or end of a drag is lost to a slow frame. While `editing` a text, so do the keys that edit.
  void poll(sketch::Input& input, bool editing);
  bool closed() const { return closed_; }

  /// Empty while the window is minimised or hidden.
  rhi::Extent pixel_size() const;
  /// How many pixels to a pixel of the overlay's font, so that it reads as on an ordinary display.
  uint32_t text_scale() const { return text_scale_; }
  std::chrono::duration<double> refresh_period() const { return refresh_period_; }

  static std::string clipboard();
  static void set_clipboard(const char* text);

  std::vector<const char*> vulkan_extensions() override;
  Result<uint64_t> create_vulkan_surface(void* instance) override;
  Result<std::unique_ptr<rhi::GlContext>> create_gl_context(bool debug) override;

 private:
  void measure_display();
  void handle(const SDL_Event& event, sketch::Input& input);
  sketch::Point to_pixels(int x, int y) const;

  SDL_Window* window_ = nullptr;
  bool closed_ = false;
  sketch::Point pixels_{};  ///< The size, also while the window is hidden.
  float pixel_ratio_ = 1;
  uint32_t text_scale_ = 1;
  std::chrono::duration<double> refresh_period_{};
};

}  // namespace limn::app
