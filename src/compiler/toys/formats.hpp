#pragma once

#include "compiler/toys/shadertoy_file.hpp"
#include "compiler/toys/words.hpp"

/// Each of these writes a whole program into an empty draft.
namespace limn::toys {

/// For a file with no `#version`. It takes the most of what people write: `varying` and `in`, with `precision` or
/// without. Later ones reserve names that older files use.
inline constexpr std::string_view usual_version = "130";
/// The first that has `in`, `out` and `textureSize`, which our headers use.
inline constexpr uint32_t least_version = 130;

/// A Limn expression for a uniform, and how many numbers it has.
struct Known {
  std::string_view expression;
  size_t width = 1;
};
/// Those of Shadertoy's uniforms that need no channel, by their names of any age.
std::optional<Known> shadertoy_uniform(std::string_view name);

Result<> write_shadertoy(Draft& draft, shadertoy::Toy toy);
/// A fragment shader with a `main`, and glslViewer's uniforms. `words` are its own, after the preprocessor.
Result<> write_plain(Draft& draft, const Words& words);
Result<> write_isf(Draft& draft);

}  // namespace limn::toys
