#include "blueprint/primitives.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"

namespace limn {
namespace {

constexpr uint32_t any = PrimitiveInfo::any;
constexpr std::array primitives{
#define LIMN_ROW(name, arguments, results, effect) PrimitiveInfo{#name, arguments, results, PrimitiveEffect::effect},
    LIMN_PRIMITIVES(LIMN_ROW)
#undef LIMN_ROW
};

template <class... Names>
constexpr auto names(Names... each) {
  return std::array{std::string_view(each)...};
}

}  // namespace

const PrimitiveInfo& primitive_info(Primitive primitive) { return primitives[static_cast<size_t>(primitive)]; }

std::optional<Primitive> find_primitive(std::string_view name) {
  const auto found = std::ranges::find(primitives, name, &PrimitiveInfo::name);
  if (found == primitives.end()) return std::nullopt;
  return static_cast<Primitive>(found - primitives.begin());
}

std::span<const HostEnum> host_enums() {
  static const auto formats = [] {
    std::array<std::string_view, float_format_count> result;
    for (size_t i = 0; i < result.size(); ++i) result[i] = format_info(static_cast<TextureFormat>(i)).name;
    return result;
  }();
  static constexpr auto blends = names("replace", "alpha", "premultiplied", "add", "multiply");
  static constexpr auto compares =
      names("never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always");
  static constexpr auto culls = names("none", "front", "back");
  static constexpr auto depths = names("none", "standard", "reversed");
  static constexpr auto topologies = names("triangle_list", "triangle_strip", "line_list", "line_strip", "point_list");
  static constexpr auto filters = names("linear", "nearest");
  static constexpr auto wraps = names("clamp", "repeat", "mirror");
  static constexpr auto shapes = names("cube", "sphere", "plane", "torus");
  static constexpr auto stops = names("assertion", "argument", "missing_file");
  static constexpr auto buffers = names("buffer", "workspace", "atomics", "append_list");
  static constexpr auto atomics =
      names("add", "sub", "min", "max", "bit_and", "bit_or", "bit_xor", "exchange", "compare_exchange");
  static const std::array<HostEnum, 12> enums{{{"Format", formats},
                                               {"Blend", blends},
                                               {"Compare", compares},
                                               {"Cull", culls},
                                               {"Depth", depths},
                                               {"Topology", topologies},
                                               {"Filter", filters},
                                               {"Wrap", wraps},
                                               {"ShapeKind", shapes},
                                               {"StopReason", stops},
                                               {"BufferKind", buffers},
                                               {"AtomicOp", atomics}}};
  return enums;
}

}  // namespace limn
