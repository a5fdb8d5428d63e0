#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/extension.hpp"
#include "compiler/glsl/unit.hpp"
#include "compiler/toys/options.hpp"

/// Shadertoy, glslViewer and ISF files. Each becomes the text of one entry module: its lifted GLSL, and a few lines of
/// host code that call `std/`.
namespace limn::toys {

inline bool is_toy(std::string_view path) {
  const std::string extension = extension_of(path);
  return extension == ".glsl" || extension == ".frag" || extension == ".fs" || extension == ".json";
}

/// `path` is the resolver's. Gives null after an error, which is then in `context`.
std::shared_ptr<const Source> translate(const std::string& path, const std::shared_ptr<const Source>& file,
                                        const Options& options, glsl::Context& context);

}  // namespace limn::toys
