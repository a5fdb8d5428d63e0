#include "compiler/glsl/types.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace limn::glsl {
namespace {

constexpr uint32_t block_alignment = 16;

std::string vector_of(std::string_view scalar, uint32_t width) {
  if (width == 1) return std::string(scalar);
  return scalar.ends_with("32") ? fmt::format("vec{}{}", width, scalar[0]) : fmt::format("vec{}<{}>", width, scalar);
}

}  // namespace

const std::string& Types::operator[](Id type) {
  if (names_[type].empty()) names_[type] = spell(type, {});
  return names_[type];
}

std::string Types::like(Id type, std::string_view scalar) const { return vector_of(scalar, width(type)); }

uint32_t Types::length(Id type) const {
  const Instruction& made = spirv_[type];
  if (made.op == spv::OpTypeMatrix) return made.operands[1];
  if (spirv_[made.operands[1]].op == spv::OpConstant) return spirv_.number(made.operands[1]);
  refuse_("arrays whose length is a specialization constant");
  return 1;
}

bool Types::holds_handles(Id type) const {
  const Instruction& made = spirv_[type];
  if (made.op == spv::OpTypeStruct)
    return std::ranges::any_of(made.operands, [&](Id each) { return holds_handles(each); });
  const bool is_array = made.op == spv::OpTypeArray || made.op == spv::OpTypeRuntimeArray;
  return is_array ? holds_handles(made.operands[0]) : is_handle(type);
}

const Instruction& Types::image_of(Id type) const {
  return spirv_[spirv_[type].op == spv::OpTypeSampledImage ? spirv_[type].operands[0] : type];
}

MatrixLayout Types::layout_of(Id structure, uint32_t member) const {
  return {spirv_.decoration(structure, spv::DecorationMatrixStride, member).value_or(0),
          spirv_.decoration(structure, spv::DecorationRowMajor, member).has_value()};
}

bool Types::is_spread(Id type, MatrixLayout layout) const {
  if (spirv_[type].op != spv::OpTypeMatrix || layout.stride == 0) return false;
  const Id column = spirv_.part(type, 0);
  const uint32_t bytes = spirv_[spirv_.part(column, 0)].operands[0] / 8;
  return layout.by_rows || layout.stride != bytes * (width(column) == 2 ? 2 : 4);
}

std::string Types::spell(Id type, MatrixLayout layout) {
  const Instruction& made = spirv_[type];
  switch (made.op) {
    case spv::OpTypeVoid: return "";
    case spv::OpTypeBool: return "bool";
    case spv::OpTypeInt:
      if (made.operands[0] != 32) refuse_(fmt::format("integers of {} bits", made.operands[0]));
      return made.operands[1] != 0 ? "i32" : "u32";
    case spv::OpTypeFloat:
      if (made.operands[0] < 32) refuse_("floats of 16 bits in GLSL");
      return made.operands[0] == 64 ? "f64" : "f32";
    case spv::OpTypeVector: return like(type, (*this)[made.operands[0]]);
    case spv::OpTypeMatrix: {
      const uint32_t columns = made.operands[1];
      const uint32_t rows = width(made.operands[0]);
      const std::string& scalar = (*this)[spirv_.part(made.operands[0], 0)];
      if (!is_spread(type, layout)) return fmt::format("mat{}x{}{}", columns, rows, scalar == "f32" ? "f" : "<f64>");
      return fmt::format("array<{}, {}, {}>", vector_of(scalar, layout.by_rows ? columns : rows),
                         layout.by_rows ? rows : columns, layout.stride);
    }
    case spv::OpTypeRuntimeArray:
    case spv::OpTypeArray: {
      if (is_handle(made.operands[0])) refuse_("arrays of samplers, other than as a named program's uniforms");
      const std::string element = spell(made.operands[0], layout);
      const uint32_t count = made.op == spv::OpTypeArray ? length(type) : 0;
      const std::optional<uint32_t> stride = spirv_.decoration(type, spv::DecorationArrayStride);
      return stride ? fmt::format("array<{}, {}, {}>", element, count, *stride)
                    : fmt::format("array<{}, {}>", element, count);
    }
    case spv::OpTypeStruct: return names_[type].empty() ? names_[type] = structure(type) : names_[type];
    case spv::OpTypeSampler: return "sampler";
    case spv::OpTypeImage:
    case spv::OpTypeSampledImage: return image(image_of(type));
    case spv::OpTypePointer: refuse_("buffer references"); return "f32";
    default: refuse_("this kind of type"); return "f32";
  }
}

/// In a block, each member's size reaches to the next one's offset.
std::string Types::structure(Id type) {
  const std::span<const Id> parts = spirv_[type].operands;
  const auto offset = [&](uint32_t member) { return spirv_.decoration(type, spv::DecorationOffset, member); };
  std::string members;
  if (const uint32_t first = offset(0).value_or(0); first != 0)
    members = fmt::format("@size({}) limn_gap: u32, ", first);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (is_handle(parts[i])) refuse_("samplers inside structs, other than in a named program's uniforms");
    if (const std::optional<uint32_t> start = offset(i), end = offset(i + 1); start && end) {
      if (*end <= *start) refuse_("blocks whose offsets are out of order");
      members += fmt::format("@size({}) ", *end - *start);
    }
    const std::string part = spell(parts[i], layout_of(type, i));
    // A browser asks this of a uniform's arrays and structs. One with a stride of 16 has it in any layout that is
    // std140.
    if (part.ends_with(", 16>") && offset(i).value_or(1) % block_alignment == 0) members += "@align(16) ";
    const std::string_view name = spirv_.name(type, i);
    members += fmt::format("{}: {}, ", name.empty() ? fmt::format("part{}", i) : Output::member_name(name), part);
  }
  return output_.structure(spirv_.name(type), members);
}

std::string Types::image(const Instruction& type) {
  const auto dimension = static_cast<spv::Dim>(type.operands[1]);
  const bool is_depth = type.operands[2] == 1;
  const bool is_arrayed = type.operands[3] != 0;
  const bool is_multisampled = type.operands[4] != 0;
  const std::string& texels = (*this)[type.operands[0]];
  if (type.operands[5] == 2) refuse_("storage images or subpass inputs in GLSL");
  if (dimension > spv::DimCube) refuse_("rectangle or buffer samplers");
  if (textures_ == Textures::wgsl) {
    const std::string shape =
        fmt::format("{}{}{}", is_multisampled ? "multisampled_" : "",
                    dimension == spv::DimCube ? "cube" : fmt::format("{}d", dimension + 1), is_arrayed ? "_array" : "");
    return is_depth ? "texture_depth_" + shape : fmt::format("texture_{}<{}>", shape, texels);
  }
  if (is_depth || is_multisampled || texels != "f32" || dimension == spv::Dim1D ||
      (is_arrayed && dimension != spv::Dim2D))
    refuse_(
        "such a sampler outside a named program; here there are sampler2D, sampler3D, samplerCube and sampler2DArray");
  return is_arrayed                  ? "ArrayTexture"
         : dimension == spv::DimCube ? "CubeTexture"
         : dimension == spv::Dim3D   ? "Texture3d"
                                     : "Texture";
}

}  // namespace limn::glsl
