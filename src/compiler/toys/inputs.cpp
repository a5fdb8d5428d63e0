#include "compiler/toys/inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "compiler/literal.hpp"

namespace limn::toys {
namespace {

using Kind = Input::Kind;

std::string whole(double value) { return fmt::format("i32({:.0f})", std::clamp<double>(value, -INT32_MAX, INT32_MAX)); }

template <class Items, class Write>
std::string listed(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text += (&item == &items[0] ? "" : ", ") + write(item);
  return text;
}

/// What a setting must be, for a message.
std::string expected(const Input& input) {
  if (input.kind == Kind::event || input.kind == Kind::toggle) return "true or false";
  if (input.kind == Kind::color) return "r,g,b, r,g,b,a, #rrggbb or #rrggbbaa";
  if (!input.choices.empty()) {
    return "one of " +
           listed(input.choices, [](const auto& each) { return fmt::format("{} ({})", each.value, each.label); });
  }
  const std::string count = input.kind == Kind::integer ? "a whole number"
                            : input.value.size() == 1
                                ? "a number"
                                : fmt::format("{} numbers with commas between", input.value.size());
  return input.range ? fmt::format("{} from {} to {}", count, input.range->first, input.range->second) : count;
}

std::vector<float> numbers_in(const Input& input, std::string_view text) {
  if (input.kind == Kind::event || input.kind == Kind::toggle) {
    if (text == "true" || text == "1") return {1};
    return text == "false" || text == "0" ? std::vector<float>{0} : std::vector<float>{};
  }
  std::vector<float> numbers =
      input.kind == Kind::color && text.starts_with('#') ? parse_hex_color(text) : parse_numbers(text);
  if (input.kind == Kind::color && numbers.size() == 3) numbers.push_back(1);
  return numbers;
}

bool allows(const Input& input, float value) {
  if (!input.choices.empty()) return std::ranges::count(input.choices, value, &Input::Choice::value) != 0;
  if (input.kind == Kind::integer && value != std::trunc(value)) return false;
  return !input.range ||
         (value >= static_cast<float>(input.range->first) && value <= static_cast<float>(input.range->second));
}

Result<> set(const Draft& draft, Input& input, std::string_view text) {
  if (input.kind == Kind::medium) {
    if (text.empty()) return fail("bad-setting", "cannot set '{}' to nothing: it takes a path", input.name);
    input.medium.choose(draft, text);
    const Medium::Kind kind = input.medium.kind;
    if (kind != Medium::Kind::cube && kind != Medium::Kind::volume) return {};
    input.medium = {};
    return fail("bad-setting", "cannot set '{}' to '{}': it takes a flat picture", input.name, text);
  }
  const std::vector<float> numbers = numbers_in(input, text);
  const auto labelled = std::ranges::find(input.choices, text, &Input::Choice::label);
  if (numbers.size() == input.value.size() && std::ranges::all_of(numbers, std::bind_front(allows, input))) {
    input.value.assign(numbers.begin(), numbers.end());
  } else if (labelled != input.choices.end()) {
    input.value = {labelled->value};
  } else {
    return fail("bad-setting", "cannot set '{}' to '{}': it takes {}", input.name, text, expected(input));
  }
  input.initial.clear();
  return {};
}

Result<> apply(const Draft& draft, std::span<Input> inputs, std::string_view setting) {
  const size_t equals = setting.find('=');
  if (equals == std::string_view::npos)
    return fail("bad-setting", "the setting '{}' must have the form name=value", setting);
  const std::string_view name = trim(setting.substr(0, equals));
  const auto input = std::ranges::find(inputs, name, &Input::name);
  if (input != inputs.end()) return set(draft, *input, trim(setting.substr(equals + 1)));
  if (inputs.empty()) return fail("unknown-setting", "cannot set '{}': this shader has no inputs", name);
  return fail("unknown-setting", "cannot set '{}': this shader's inputs are {}", name,
              listed(inputs, [](const Input& each) { return each.name; }));
}

std::string first_value(const Input& input) {
  if (!input.initial.empty()) return input.initial;
  if (input.kind == Kind::event || input.kind == Kind::toggle) return input.value[0] != 0 ? "true" : "false";
  if (input.kind == Kind::integer) return whole(input.value[0]);
  const size_t count = input.value.size();
  return count == 1 ? number(input.value[0]) : fmt::format("vec{}f({})", count, listed(input.value, number));
}

std::string widget(const Input& input, const std::string& variable) {
  const std::string label = literal(input.label.empty() ? input.name : input.label);
  const auto call = [&](std::string_view function, const std::string& rest = "") {
    return fmt::format("{}({}, {}{})", function, label, variable, rest);
  };
  if (input.kind == Kind::event) return call("toy::event");
  if (input.kind == Kind::toggle) return call("ui.toggle");
  if (input.kind == Kind::color) return call("toy::color");
  if (!input.choices.empty()) {
    return call("toy::choice", fmt::format(", values_{0}, labels_{0}", input.name));
  }
  if (!input.range) return call("ui.number");
  const auto write = input.kind == Kind::integer ? whole : number;
  return call("ui.slider", fmt::format(", {}, {}", write(input.range->first), write(input.range->second)));
}

}  // namespace

void apply_settings(Draft& draft, std::span<Input> inputs, std::span<const std::string> settings) {
  for (const std::string& setting : settings) {
    if (Result<> applied = apply(draft, inputs, setting); !applied) draft.warn(Failure(std::move(applied.error())));
  }
}

void add_input(Draft& draft, const Input& input) {
  const std::string variable = input.variable();
  draft.move_to(input.origin);
  if (input.kind == Kind::medium) {
    const std::string texture = add_medium(draft, input.medium, input.name);
    draft.declarations.line("var {}: Texture;", variable);
    return draft.updates.line("{} = {};", variable, texture);
  }
  draft.declarations.line("var {} = {};", variable, first_value(input));
  if (!input.choices.empty()) {
    draft.declarations.line("let values_{} = [{}];", input.name,
                            listed(input.choices, [](const auto& each) { return whole(each.value); }));
    draft.declarations.line("let labels_{} = toy::names([{}]);", input.name,
                            listed(input.choices, [](const auto& each) { return literal(each.label); }));
  }
  draft.updates.line("{} = {};", variable, widget(input, variable));
}

}  // namespace limn::toys
