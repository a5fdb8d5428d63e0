#pragma once

#include <memory>
#include <span>
#include <string>

#include "compiler/glsl/unit.hpp"

/// GLSL files as whole Limn modules. Each gives null after an error, which is then in `context`.
namespace limn::glsl {

/// For a file that has no `#version`. It takes most of what is written for GLSL ES or for old desktops.
inline constexpr std::string_view lenient_version = "330 compatibility";

/// A file's functions and structs, under their own names, for a sketch to import.
std::shared_ptr<const Source> translate_functions(const std::string& path, std::shared_ptr<const Source> file,
                                                  Context& context);

/// `wave.vert`, `wave.frag` or both, as the entry points `wave_vert` and `wave_frag`, and the program `wave`.
std::shared_ptr<const Source> translate_stages(std::span<const Unit> stages, Context& context);

}  // namespace limn::glsl
