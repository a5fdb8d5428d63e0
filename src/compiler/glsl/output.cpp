#include "compiler/glsl/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "compiler/front/symbols.hpp"

namespace limn::glsl {
namespace {

#define LIMN_SPELLING(name, spelling) std::string_view(spelling),
constexpr std::array keywords{LIMN_KEYWORDS(LIMN_SPELLING) std::string_view("_")};
constexpr std::array contextual_words{LIMN_CONTEXTUAL_WORDS(LIMN_SPELLING)};
#undef LIMN_SPELLING

/// What lifted code may use without it showing in the SPIR-V's operations.
constexpr auto basics = std::to_array<std::string_view>({"array", "ptr", "select", "bitcast", "i32", "u32", "f32",
                                                         "f64", "sampler", "sampler_comparison", "Texture", "Texture3d",
                                                         "CubeTexture", "ArrayTexture", "arrayLength", "print"});

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

/// Such as `vec3f`, `mat2x2f`, `texture_2d` or `textureLoad`.
bool looks_built_in(std::string_view name) {
  const bool numeric = (name.starts_with("vec") || name.starts_with("mat")) && name.size() > 4 && is_digit(name[3]) &&
                       std::string_view("fiu").find(name.back()) != std::string_view::npos;
  constexpr auto textures =
      std::to_array<std::string_view>({"texture_1d", "texture_2d", "texture_3d", "texture_cube", "texture_depth_",
                                       "texture_storage_", "texture_multisampled_", "textureSample", "textureLoad",
                                       "textureStore", "textureDimensions", "textureGather", "textureNum"});
  return (numeric || std::ranges::any_of(textures, [&](std::string_view start) { return name.starts_with(start); })) &&
         !name.ends_with('_');
}

}  // namespace

Output::Output(std::string prefix) : prefix_(std::move(prefix)) {
  for (const std::string_view each : contextual_words) reserve(each);
  for (const std::string_view each : basics) reserve(each);
}

std::string Output::member_name(std::string_view wanted) {
  if (wanted.starts_with("__")) return fmt::format("n{}", wanted);
  // A name that already ends so gets one more too, and so the two stay apart.
  const std::string_view bare = wanted.substr(0, std::max<size_t>(wanted.find_last_not_of('_') + 1, 1));
  return fmt::format("{}{}", wanted == "_" ? "n_" : wanted, std::ranges::count(keywords, bare) != 0 ? "_" : "");
}

std::string Output::claim(std::string_view wanted) {
  std::string stem = member_name(prefix_ + std::string(wanted.empty() ? "unnamed" : wanted));
  if (stem[0] == '_' && is_digit(stem[1])) stem.insert(0, "n");
  if (looks_built_in(stem) || taken_.contains(stem)) stem += '_';
  std::string name = stem;
  for (size_t number = taken_.size(); !taken_.insert(name).second; ++number) name = stem + std::to_string(number);
  return name;
}

const std::string& Output::structure(std::string_view name, const std::string& members) {
  const auto [known, is_new] = shared_.try_emplace(fmt::format("{} {}", name, members));
  if (is_new) text.line("struct {} {{ {} }}", known->second = claim(name), members);
  return known->second;
}

const std::string& Output::override(std::string_view name, std::string_view usual) {
  const auto [known, is_new] = shared_.try_emplace(std::string(name));
  if (is_new) text.line("override {} = {};", known->second = claim(name), usual);
  return known->second;
}

}  // namespace limn::glsl
