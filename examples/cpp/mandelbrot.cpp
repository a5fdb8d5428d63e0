// Usage: mandelbrot [OUT.png]. One view, 2e-9 across, in f32, in pair and, if the device has it, in f64.
#include "common.hpp"

int main(int argc, char** argv) {
  constexpr uint32_t side = 320;
  constexpr std::array centre{-0.775683768009054, 0.136467368294690};
  constexpr double width = 2e-9;

  const limn::Engine engine = must(limn::Engine::create(must(limn::Library::watch(SHADERS))));
  std::vector<std::string> kinds{"in_f32", "in_pair"};
  if (engine.supports(limn::ShaderFeature::f64)) kinds.emplace_back("in_f64");

  const limn::Texture picture = must(engine.texture({static_cast<uint32_t>(kinds.size()) * side, side}));
  limn::Frame frame = engine.begin_frame(picture);
  limn::Pass pass = frame.pass();
  for (uint32_t i = 0; i < kinds.size(); ++i) {
    pass.viewport({i * side, 0, side, side}).use(must(engine.pipeline({"cover", kinds[i]})));
    // Doubles are rounded for an f32 and split for a pair. Each program takes the centre that it uses.
    pass.set({{"centre_f32", centre}, {"centre_pair", centre}, {"centre_f64", centre}, {"width", width}}).draw(3);
  }
  must(frame.submit());
  return write_png(argc > 1 ? argv[1] : "mandelbrot.png", engine, picture) ? 0 : 1;
}
