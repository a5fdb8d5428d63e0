#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "blueprint/blueprint.hpp"
#include "compiler/glsl/text.hpp"

/// The GLSL front end. glslang checks a unit and writes SPIR-V, which is lifted to Limn source. The checker turns that
/// into IR like any other module, so GLSL gets every back end, and every rule is written once.
namespace limn::glsl {

/// What a translation has of the compile that it is part of.
struct Context {
  /// Reads a file by the resolver's path. The compile then depends on it, whether or not it is there.
  FunctionRef<Result<std::shared_ptr<const Source>>(const std::string& path)> read;
  std::span<const std::string> flags;
  std::vector<Diagnostic> diagnostics;
};

/// One stage's source.
struct Unit {
  ShaderStage stage = ShaderStage::fragment;
  /// Such as `300 es`. A `#version` in the first piece that is not `standard` takes its place.
  std::string_view version;
  /// They are read as one text. A `standard` one is ours, so what is wrong there is blamed on the author's last piece.
  std::vector<std::shared_ptr<const Source>> pieces;
  std::string path;    ///< The resolver's, of the file that an `#include` starts from.
  std::string prefix;  ///< Of every name that it declares, so that several units can share a module.
  /// If it is set, derivatives in y are multiplied by this Limn expression: -1 where the rows run against GL's.
  std::string_view row_step;
  uint32_t least_version = 0;  ///< That our pieces need. An older `#version` is ignored.
};

/// A variable through which a unit meets the outside.
struct Variable {
  enum class Kind : uint8_t { uniform, sampler, input, output };

  Kind kind;
  std::string name;  ///< As in GLSL, such as `iTime` or `gl_FragCoord`.
  std::string
      type;  ///< Limn's, of one element. For a sampler: `Texture`, `CubeTexture`, `Texture3d` or `ArrayTexture`.
  uint32_t length = 0;  ///< Zero unless it is an array.
  Origin origin;        ///< Of its first use.
  std::string initial;  ///< A Limn expression, if its declaration gives it a value.
};

/// Gives the Limn expression that stands for a variable. It is called once for each that the code uses. An input or an
/// output needs a `var<private>`, and a sampler anything that `std::samplers` takes.
using Bind = FunctionRef<std::string(const Variable&)>;

struct Lifted {
  struct Function {
    std::string name;  ///< As in GLSL.
    Origin origin;
  };

  Text text;
  std::string main;                 ///< Limn's name for it.
  std::vector<Function> functions;  ///< Those that `main` reaches.
};

/// Gives nothing after an error, which is then in `context`.
std::optional<Lifted> lift(const Unit& unit, Context& context, Bind bind);

}  // namespace limn::glsl
