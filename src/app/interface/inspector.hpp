#pragma once

#include <optional>
#include <string>

#include "app/interface/buffer_view.hpp"
#include "app/interface/nan_search.hpp"
#include "app/interface/pass_table.hpp"
#include "app/interface/resource_list.hpp"
#include "app/interface/texture_view.hpp"
#include "app/interface/transport.hpp"

namespace limn::app {

class Line;

/// A panel at the right of the window: the frame's passes, the program's resources, and the search for NaNs.
/// Each frame calls `show`, `begin_frame`, `draw` and `end_frame`, in that order. While it is closed it asks nothing of
/// the GPU.
class Inspector {
 public:
  Inspector(sketch::Sketch& sketch, Transport& transport);

  void set_open(bool open);
  bool is_open() const { return open_; }

  /// Lays it out, from `top` down.
  void show(float top, uint32_t scale);
  Result<> begin_frame();
  /// Follows the program's work. Gives the image for the overlay, or none.
  Result<Ref> draw();
  Result<> end_frame();

 private:
  void show_resources(uint32_t scale);
  void show_search();
  Line describe(const ResourceList::Entry& entry) const;
  void select(std::string_view name);
  Result<> search_variables();
  void tell(const NanSearch::Finding& finding);

  sketch::Sketch& sketch_;
  Transport& transport_;
  bool open_ = false;
  bool scrolls_ = false;
  InspectorScript script_;
  PassTable passes_;
  ResourceList resources_;
  std::string selected_ = "canvas";
  bool selected_shows_ = false;
  TextureView texture_view_{script_};
  BufferView buffer_view_{sketch_.executor()};
  bool searching_ = false;
  std::optional<NanSearch> search_;  ///< Until it has found something.
  std::string found_;
  uint64_t restarts_ = 0;  ///< The transport's, when the search last looked.
};

}  // namespace limn::app
