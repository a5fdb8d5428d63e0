#pragma once

#include <string>
#include <vector>

#include "compiler/glsl/types.hpp"
#include "compiler/glsl/usage.hpp"

namespace limn::glsl {

/// What an id of the SPIR-V has become.
struct Value {
  std::string text;     ///< An expression that can be an operand as it is. For a pointer, the place that it points to.
  std::string sampler;  ///< Beside one of WGSL's textures.
  bool is_constant = false;
  MatrixLayout layout;       ///< Of what lies in a block.
  std::vector<Value> parts;  ///< In place of `text`, for a uniform struct or array that holds samplers.
};

/// Writes one unit's functions, and the declarations that they need.
class Lifter {
 public:
  /// Gives the value of a variable that the unit shares with the outside, at its first use.
  using Outside = FunctionRef<Value(Lifter&, const Instruction& variable)>;

  /// Reserves the built-in names that the unit needs, so make all of an output's lifters before any other use of it.
  Lifter(const Spirv& spirv, Output& output, Textures textures, Context& context, Outside outside);
  Lifter(const Lifter&) = delete;

  const Spirv& spirv;
  const Usage usage;
  Output& output;
  std::string_view row_step;  ///< As in `Unit`.

  Types& types() { return types_; }
  /// Declares what is at module scope, if that is still to do.
  const Value& value(Id id);
  const std::string& text(Id id) { return value(id).text; }
  void define(Id id, Value value) { values_[id] = std::move(value); }

  void lift(const Usage::Function& function);
  /// Where what follows is said to come from.
  void move_to(const Origin& origin) { output.text.origin = origin; }
  /// Reports that Limn lacks something, once for the unit.
  void refuse(std::string_view what);
  void fail(std::string_view id, std::string message);
  bool failed() const { return failed_; }

 private:
  struct Refuser {
    Lifter& lifter;
    void operator()(std::string_view what) const { lifter.refuse(what); }
  };

  void name_functions();
  Value constant(const Instruction& made);
  std::string literal(const Instruction& made);
  std::string elements(Id type, std::span<const uint32_t> numbers);
  Value special_constant(const Instruction& made);
  Value private_variable(const Instruction& made);

  Context& context_;
  Outside outside_;
  Refuser refuser_{*this};
  Types types_;
  std::vector<Value> values_;
  bool failed_ = false;
};

}  // namespace limn::glsl
