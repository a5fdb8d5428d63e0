#pragma once

#include <map>

#include "base/fail.hpp"
#include "compiler/glsl/unit.hpp"
#include "compiler/toys/options.hpp"

namespace limn::toys {

/// A Limn expression, and its type if that is not the one which the GLSL declares.
struct Value {
  std::string expression;
  std::string type;
};

/// What a site needs of a lifted unit.
struct Stage {
  std::string main;
  Origin origin;        ///< Of the author's main function.
  glsl::Text uniforms;  ///< For the host, before the site.
  glsl::Text inputs;    ///< For the site, before `main`. They expect `at` to be what GL calls the pixel's position.
  std::vector<glsl::Variable> outputs;
  std::string prefix;

  /// Limn's name for one of its variables.
  std::string name_of(std::string_view variable) const { return fmt::format("gl_{}{}", prefix, variable); }
};

/// The entry module that is being written for a file.
class Draft {
 public:
  /// Gives what a uniform, a sampler or an input is set to.
  using Supply = FunctionRef<Result<Value>(const glsl::Variable&)>;

  Draft(const std::string& path, std::shared_ptr<const Source> file, const Options& options, glsl::Context& context);

  /// Lifts `header`, which is ours, and the author's pieces as one unit. `main` is the function that the author wrote.
  Result<Stage> add_stage(glsl::Unit unit, std::string header, std::string_view main, Supply supply);
  /// Declares a variable, unless one has this initialiser already. Gives the name of that one, and whether it is new.
  std::pair<std::string, bool> add_shared(const std::string& name, const std::string& initializer);

  /// For a path that the user gave.
  std::string from_user(std::string_view given) const;
  void warn(Failure failure, const Place& place = {});
  /// Where the file first has this text, or else the file as a whole.
  Place find(std::string_view text) const;
  /// Where the next declarations and updates are said to come from.
  void move_to(const Origin& origin) { declarations.origin = updates.origin = origin; }

  std::shared_ptr<const Source> finish() &&;

  const std::string& path;
  const std::shared_ptr<const Source> file;
  const Options& options;
  glsl::Context& context;
  glsl::Text declarations;
  glsl::Text updates;  ///< The start of `frame`.
  glsl::Text passes;   ///< The rest of it.

 private:
  std::map<std::string, std::string> shared_;
};

/// The id of an error that stands for those which are in the context already.
inline constexpr std::string_view reported = "reported";

std::string type_of(const glsl::Variable& variable);
/// How many numbers a type has, or zero unless it is a `bool`, an `i32`, an `f32` or a vector of `f32`.
size_t width_of(const glsl::Variable& variable);
Failure at(Place place, Failure failure);
/// A constant `f32`.
std::string number(double value);

}  // namespace limn::toys
