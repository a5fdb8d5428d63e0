#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "blueprint/blueprint.hpp"

/// The two calls that we make to glslang. Only this pair of files knows it.
namespace limn::glsl::library {

struct Input {
  std::string_view text;
  ShaderStage stage;
  bool vulkan;  ///< By Vulkan's rules, and not OpenGL's.
};

struct Error {
  uint32_t file = 0;  ///< As a `#line` directive has named it.
  uint32_t line = 0;  ///< Zero if it concerns the whole stage.
  std::string token;
  std::string message;
};

struct Included {
  uint32_t file;
  std::string text;
};
/// Takes the name between the quotes, the file that asks, and how deep that one lies.
using Include = FunctionRef<std::optional<Included>(std::string_view name, uint32_t from, size_t depth)>;

/// Files are named by numbers, as in `#line 1 "3"`. The result keeps its lines, and has such directives.
std::optional<std::string> preprocess(Input input, Include include, std::vector<Error>& errors);

/// Gives SPIR-V with names and lines. It has only the functions that `main` reaches, unless `keep_uncalled`.
std::optional<std::vector<uint32_t>> compile(Input input, bool keep_uncalled, std::vector<Error>& errors);

}  // namespace limn::glsl::library
