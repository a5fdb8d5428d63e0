#pragma once

#include "render/passes.hpp"
#include "render/selection.hpp"

namespace limn::render {

/// How draws are to look.
struct Style {
  std::string_view role;
  const Look* look = nullptr;  ///< In place of each batch's own. Its record is then the only one of `materials`.
  Variants variants;
  /// Whether blended materials are, or are drawn as if they were opaque. With no colour they only keep their alpha.
  bool blends = false;
  /// `clockwise` is for a camera that mirrors.
  Raster raster;
  std::optional<Cull> cull;  ///< In place of what the material asks for.
};

/// Turns draws into the commands of an open pass, and sets only what differs from one to the next.
class Drawer {
 public:
  explicit Drawer(Services& services);

  /// The material's values come after the first of `scopes`, and before the rest.
  Result<> draw(Passes& passes, const Draws& draws, const Style& style, Scopes scopes);

 private:
  Result<> set_up(Passes& passes, const Batch& batch, const Look& look, const Style& style, Scopes scopes);

  Services& services_;
  Inputs own_;
  std::vector<Values> scopes_;
  bool frame_is_bound_ = false;  ///< With values that any batch of this list would give it.
};

}  // namespace limn::render
