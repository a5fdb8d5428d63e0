#include "sketch/settings.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/check.hpp"
#include "base/fail.hpp"
#include "base/numbers.hpp"
#include "base/srgb.hpp"

namespace limn::sketch {
namespace {

using Words = std::optional<std::vector<Word>>;

std::optional<int32_t> parse_integer(std::string_view text) {
  int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<float> parse_float(std::string_view text) {
  const std::vector<float> numbers = parse_numbers(text);
  return numbers.size() == 1 ? std::optional(numbers[0]) : std::nullopt;
}

template <class Number>
Words on_slider(std::optional<Number> number, const Widget& widget) {
  const auto [low, high] = std::minmax(widget.range[0], widget.range[1]);
  if (!number || static_cast<float>(*number) < low || static_cast<float>(*number) > high) return std::nullopt;
  return std::vector{std::bit_cast<Word>(*number)};
}

Words parse_toggle(std::string_view text) {
  if (text == "true" || text == "1") return std::vector<Word>{1};
  if (text == "false" || text == "0") return std::vector<Word>{0};
  return std::nullopt;
}

Words parse_color(std::string_view text, uint32_t count) {
  const bool is_hex = text.starts_with('#');
  std::vector<Word> channels;
  for (const float value : is_hex ? parse_hex_color(text) : parse_numbers(text))
    channels.push_back(std::bit_cast<Word>(is_hex && channels.size() < 3 ? decode_srgb(value) : value));
  if (channels.size() == 3) channels.resize(count, std::bit_cast<Word>(1.F));
  return channels.size() == count ? Words(channels) : std::nullopt;
}

Result<std::vector<Word>> parse_value(const Variable& variable, std::string_view text) {
  const auto expecting = [&](Words words, std::string_view wanted) -> Result<std::vector<Word>> {
    if (words) return std::move(*words);
    return fail("bad-setting", "cannot set '{}' to '{}': it takes {}", variable.name, text, wanted);
  };
  const Widget& widget = *variable.widget;
  switch (widget.kind) {
    case WidgetKind::slider:
      return expecting(
          widget.integer ? on_slider(parse_integer(text), widget) : on_slider(parse_float(text), widget),
          fmt::format("a {}number from {} to {}", widget.integer ? "whole " : "", widget.range[0], widget.range[1]));
    case WidgetKind::toggle: return expecting(parse_toggle(text), "true or false");
    case WidgetKind::color:
      return expecting(parse_color(text, variable.words),
                       variable.words == 3 ? "r,g,b or #rrggbb" : "r,g,b, r,g,b,a, #rrggbb or #rrggbbaa");
  }
  LIMN_UNREACHABLE();
}

std::string widget_names(const Program& program) {
  std::string names;
  for (const Variable& variable : program.variables) {
    if (variable.widget) names += (names.empty() ? "" : ", ") + variable.name;
  }
  return names.empty() ? "none" : names;
}

}  // namespace

Result<const Variable*> find_widget(const Program& program, std::string_view name) {
  const std::string ending = fmt::format("::{}", name);
  std::vector<const Variable*> found;
  for (const Variable& variable : program.variables) {
    if (variable.widget && variable.name == name) return &variable;
    if (variable.widget && variable.name.ends_with(ending)) found.push_back(&variable);
  }
  if (found.size() == 1) return found[0];
  if (found.size() > 1) {
    return fail("unknown-setting", "cannot set '{}': it could be {} or {}", name, found[0]->name, found[1]->name);
  }
  return fail("unknown-setting",
              "cannot set '{}': only variables marked @slider, @toggle or @color can be set, and this program has {}",
              name, widget_names(program));
}

Result<Setting> parse_setting(const Program& program, std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    return fail("bad-setting", "the setting '{}' must have the form name=value", text);
  const std::string_view name = trim(text.substr(0, equals));
  LIMN_LET(const Variable* variable, find_widget(program, name));
  LIMN_LET(std::vector<Word> value, parse_value(*variable, trim(text.substr(equals + 1))));
  return Setting{static_cast<uint32_t>(variable - program.variables.data()), std::move(value)};
}

}  // namespace limn::sketch
