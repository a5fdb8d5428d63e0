#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/fail.hpp"
#include "rhi/device.hpp"

namespace limn::bench {

struct Toy {
  std::string json;  ///< As Shadertoy's API gives it, with one pass and no channels.
  rhi::Extent size;
};

/// One way to show a toy, at 60 frames a second from frame 0.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Draws the next frame, and waits for the GPU to finish it.
  virtual Result<> draw() = 0;
  /// The last frame, as rows of display values from the top, four bytes to a pixel.
  virtual Result<std::vector<uint8_t>> picture() = 0;
};

using Made = Result<std::unique_ptr<Contender>>;

enum class Path : uint8_t { fragment, compute };

/// It has drawn frame 0. A toy that does not take the path is the error `wrong-path`.
Made make_limn(const Toy& toy, rhi::Device& device, Path path, uint32_t loop_budget);

/// Makes an OpenGL ES 3 context current for good, and names its device.
Result<std::string> open_gl();
/// A fragment shader of the unchanged source, onto 8 bits a channel. It has drawn frame 0.
Made make_plain_gl(const Toy& toy);

}  // namespace limn::bench
