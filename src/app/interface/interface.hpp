#pragma once

#include <memory>

#include "app/interface/error_list.hpp"
#include "app/interface/inspector.hpp"
#include "app/interface/overlay.hpp"
#include "app/session.hpp"
#include "sketch/panel.hpp"

namespace limn::app {

/// Stands between a window and a sketch. It shows errors, widgets and the inspector over the picture, and keeps the
/// input that they take from the program. It costs nothing while there is none of them to show.
class Interface {
 public:
  /// `panel` is the sketch's.
  Interface(sketch::Sketch& sketch, sketch::Panel& panel, const EntryFile& file);

  /// Runs one frame of the sketch, and takes the input's events. `scale` is the pixels to a point.
  Result<sketch::FrameReport> frame(sketch::Input& input, const rhi::SurfaceTexture* surface, uint32_t scale);
  /// Whether the keys go to a text field.
  bool editing() const { return taken_.keys; }

 private:
  struct Taken {
    bool pointer = false;
    bool keys = false;
  };

  bool has_widgets() const;
  bool inspecting() const { return inspector_ && inspector_->is_open(); }
  void read_keys(const sketch::Input& input);
  Result<> lay_out(const sketch::Input& input, uint32_t scale);
  void pass_on(const sketch::Input& input);
  Result<> draw(Ref surface);

  sketch::Sketch& sketch_;
  sketch::Panel& panel_;
  std::unique_ptr<Overlay> overlay_;
  ErrorList errors_;
  Transport transport_;
  std::optional<Inspector> inspector_;
  bool widgets_hidden_ = false;
  bool showing_ = false;
  Taken taken_;
  sketch::Input passed_;  ///< What the sketch gets.
};

}  // namespace limn::app
