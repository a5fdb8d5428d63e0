// Usage: feature [OUT.png]. Adds one pass to the stock pipeline, which inks the edges of things.
#include "show.hpp"

void ink(limn::FeatureView& view) {
  const limn::Target inked = view.transient();
  view.context().fullscreen("ink", inked, {{"color", view.color()}, {"depth", view.depth()}});
  view.replace_color(inked, limn::Encoding::linear);
}

int main(int argc, char** argv) {
  const auto feature = limn::Feature::of(limn::Hook::after_transparent, {.color = true, .depth = true}, ink);
  return show({argv, argv + argc}, SHADERS, still_life(), limn::forward({.features = {feature, limn::tonemap()}}));
}
