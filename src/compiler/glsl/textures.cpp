// GLSL's texture functions as WGSL's. `std::samplers` has the same ones for Limn's textures, less the sampler.

#include <fmt/format.h>

#include "compiler/glsl/operations.hpp"

namespace limn::glsl {
namespace {

constexpr std::string_view lanes = "xyzw";

class TextureCall {
 public:
  TextureCall(Lifter& lifter, const Instruction& instruction)
      : lifter_(lifter),
        instruction_(instruction),
        rest_(instruction.operands.subspan(1)),
        texture_(lifter.value(instruction.operands[0])),
        image_(lifter.types().image_of(lifter.spirv[instruction.operands[0]].type)),
        axes_(image_.operands[1] == spv::DimCube ? 3 : image_.operands[1] + 1) {}

  std::string write() {
    switch (instruction_.op) {
      case spv::OpImageFetch: return fetch();
      case spv::OpImageGather:
      case spv::OpImageDrefGather: return gather();
      case spv::OpImageQuerySize:
      case spv::OpImageQuerySizeLod: return size();
      case spv::OpImageQueryLevels: return fmt::format("i32({})", call("textureNumLevels", texture_.text));
      case spv::OpImageQuerySamples: return fmt::format("i32({})", call("textureNumSamples", texture_.text));
      case spv::OpImageQueryLod: lifter_.refuse("textureQueryLod"); return "?";
      default:
        if (instruction_.op <= spv::OpImageSampleProjDrefExplicitLod) return sample();
        lifter_.refuse("storage images or subpass inputs in GLSL");
        return "?";
    }
  }

 private:
  /// The optional operands, each with a comma before it.
  struct Extras {
    std::string bias;
    std::string level;
    std::string slopes;
    std::string offset;
    std::string sample;
  };

  bool is_arrayed() const { return image_.operands[3] != 0; }

  const std::string& take() {
    const Id first = rest_[0];
    rest_ = rest_.subspan(1);
    return lifter_.text(first);
  }

  Extras take_extras() {
    const uint32_t mask = rest_.empty() ? 0 : rest_[0];
    if (mask != 0) rest_ = rest_.subspan(1);
    const auto take_if = [&](uint32_t bits) { return (mask & bits) != 0 ? ", " + take() : ""; };
    Extras extras{take_if(spv::ImageOperandsBiasMask), take_if(spv::ImageOperandsLodMask),
                  take_if(spv::ImageOperandsGradMask)};
    extras.slopes += take_if(spv::ImageOperandsGradMask);
    extras.offset = take_if(spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask);
    if ((mask & spv::ImageOperandsConstOffsetsMask) != 0) lifter_.refuse("textureGatherOffsets");
    extras.sample = take_if(spv::ImageOperandsSampleMask);
    return extras;
  }

  std::string call(std::string_view function, std::string_view arguments) const {
    return fmt::format("{}{}({})", lifter_.types().textures() == Textures::limn ? "std::samplers::" : "", function,
                       arguments);
  }
  std::string with_sampler() const {
    return texture_.sampler.empty() ? texture_.text : texture_.text + ", " + texture_.sampler;
  }

  /// GLSL has a layer, a reference or a divisor in the same vector as the position.
  struct Coordinates {
    std::string position;
    std::string next;
  };
  Coordinates take_coordinates() {
    const bool is_longer = lifter_.types().width(lifter_.spirv[rest_[0]].type) > axes_;
    const std::string& all = take();
    if (!is_longer) return {all};
    return {fmt::format("{}.{}", all, lanes.substr(0, axes_)), fmt::format("{}.{}", all, lanes[axes_])};
  }
  std::string layer(const Coordinates& at) const {
    return is_arrayed() ? fmt::format(", std::glsl::layer({})", at.next) : "";
  }

  std::string sample() {
    const uint32_t variant = instruction_.op - spv::OpImageSampleImplicitLod;
    const bool compares = (variant & 2U) != 0;
    const Coordinates at = take_coordinates();
    const std::string divided = instruction_.op >= spv::OpImageSampleProjImplicitLod ? " / " + at.next : "";
    std::string arguments = fmt::format("{}, {}{}{}", with_sampler(), at.position, divided, layer(at));
    if (compares) arguments += fmt::format(", {}{}", take(), divided);
    const Extras extras = take_extras();
    // WGSL compares only at the level that the derivatives give, or at the first.
    if (compares)
      return call((variant & 1U) != 0 ? "textureSampleCompareLevel" : "textureSampleCompare",
                  arguments + extras.offset);
    return call(!extras.bias.empty()     ? "textureSampleBias"
                : !extras.level.empty()  ? "textureSampleLevel"
                : !extras.slopes.empty() ? "textureSampleGrad"
                                         : "textureSample",
                arguments + extras.bias + extras.level + extras.slopes + extras.offset);
  }

  std::string gather() {
    if (lifter_.types().textures() == Textures::limn) lifter_.refuse("textureGather outside a named program");
    const Coordinates at = take_coordinates();
    const std::string arguments = fmt::format("{}, {}{}", with_sampler(), at.position, layer(at));
    const std::string third = take();
    const std::string offset = take_extras().offset;
    return instruction_.op == spv::OpImageGather
               ? call("textureGather", fmt::format("{}, {}{}", third, arguments, offset))
               : call("textureGatherCompare", fmt::format("{}, {}{}", arguments, third, offset));
  }

  std::string fetch() {
    const Coordinates at = take_coordinates();
    const Extras extras = take_extras();
    return call("textureLoad", fmt::format("{}, {}{}{}{}{}", texture_.text, at.position,
                                           extras.offset.empty() ? "" : " +" + extras.offset.substr(1),
                                           is_arrayed() ? ", " + at.next : "", extras.level, extras.sample));
  }

  std::string size() {
    const std::string& type = lifter_.types()[instruction_.type];
    const std::string sides = call("textureDimensions", rest_.empty() ? texture_.text : texture_.text + ", " + take());
    if (!is_arrayed()) return fmt::format("{}({})", type, sides);
    return fmt::format("vec3i(vec3u({}, {}))", sides, call("textureNumLayers", texture_.text));
  }

  Lifter& lifter_;
  const Instruction& instruction_;
  std::span<const uint32_t> rest_;  ///< The operands that are still to be taken.
  const Value& texture_;
  const Instruction& image_;
  uint32_t axes_;
};

}  // namespace

std::string texture_expression(Lifter& lifter, const Instruction& instruction) {
  return TextureCall(lifter, instruction).write();
}

}  // namespace limn::glsl
