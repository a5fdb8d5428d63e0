#pragma once

#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "compiler/glsl/output.hpp"
#include "compiler/glsl/spirv.hpp"

namespace limn::glsl {

/// How a block holds the matrices of one member.
struct MatrixLayout {
  uint32_t stride = 0;
  bool by_rows = false;
};

/// Whether a texture is one of Limn's, which `std::samplers` reads, or one of WGSL's with a sampler beside it.
enum class Textures : uint8_t { limn, wgsl };

/// Limn's spelling of SPIR-V's types. A struct is declared when it is first asked for.
class Types {
 public:
  using Refuse = FunctionRef<void(std::string_view what)>;

  Types(const Spirv& spirv, Output& output, Textures textures, Refuse refuse)
      : spirv_(spirv), output_(output), textures_(textures), refuse_(refuse), names_(spirv.bound()) {}

  Textures textures() const { return textures_; }
  const std::string& operator[](Id type);
  /// The same shape as a scalar or a vector, with other numbers.
  std::string like(Id type, std::string_view scalar) const;
  uint32_t width(Id type) const { return spirv_[type].op == spv::OpTypeVector ? spirv_[type].operands[1] : 1; }
  /// Of an array or a matrix.
  uint32_t length(Id type) const;

  bool is_handle(Id type) const {
    return spirv_[type].op >= spv::OpTypeImage && spirv_[type].op <= spv::OpTypeSampledImage;
  }
  /// Whether it is one, or has one at any depth.
  bool holds_handles(Id type) const;
  /// The `OpTypeImage` of a texture, with or without a sampler.
  const Instruction& image_of(Id type) const;
  /// The sampler that goes with a texture.
  std::string_view sampler_for(Id type) const {
    return image_of(type).operands[2] == 1 ? "sampler_comparison" : "sampler";
  }

  MatrixLayout layout_of(Id structure, uint32_t member) const;
  /// Whether a block holds it as an array of its columns or rows, since Limn's matrices lie otherwise.
  bool is_spread(Id type, MatrixLayout layout) const;

 private:
  std::string spell(Id type, MatrixLayout layout);
  std::string structure(Id type);
  std::string image(const Instruction& type);

  const Spirv& spirv_;
  Output& output_;
  Textures textures_;
  Refuse refuse_;
  std::vector<std::string> names_;
};

}  // namespace limn::glsl
