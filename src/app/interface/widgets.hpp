#pragma once

#include "sketch/panel.hpp"

namespace limn::app {

/// Shows the panel at the left, from `top` down, and lets the user edit it.
void show_widgets(sketch::Panel& panel, float top);

}  // namespace limn::app
