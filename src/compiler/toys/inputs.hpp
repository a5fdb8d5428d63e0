#pragma once

#include "compiler/toys/medium.hpp"

namespace limn::toys {

/// A uniform that the user sets, with a widget or with `--set`.
struct Input {
  enum class Kind : uint8_t { event, toggle, integer, number, color, medium };
  struct Choice {
    double value;
    std::string label;
  };

  Kind kind = Kind::number;
  std::string name;  ///< An identifier.
  std::string label;
  std::vector<double> value{0};  ///< One for each component.
  std::string initial;           ///< A Limn expression that takes the place of `value`, unless the user sets that.
  std::optional<std::pair<double, double>> range;
  std::vector<Choice> choices;  ///< For an integer.
  Medium medium;
  Origin origin;

  std::string variable() const { return "input_" + name; }
};

/// Gives the inputs their values from `name=value`, with a warning for each setting that suits none.
void apply_settings(Draft& draft, std::span<Input> inputs, std::span<const std::string> settings);

/// Declares its variable and its widget. That of a medium is a `Texture`.
void add_input(Draft& draft, const Input& input);

}  // namespace limn::toys
