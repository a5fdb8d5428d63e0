#pragma once

#include <span>
#include <string>
#include <vector>

#include "limn/result.hpp"

struct ImFont;

namespace limn::app {

/// Shows errors across the top of the window, behind everything else of the overlay.
class ErrorList {
 public:
  /// Returns how far down they reach.
  float show(std::span<const Diagnostic> errors, const ImFont& font);

 private:
  std::vector<Diagnostic> shown_;
  std::vector<std::string> texts_;  ///< Of `shown_`.
};

}  // namespace limn::app
