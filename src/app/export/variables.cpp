#include "app/export/variables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "app/export/quote.hpp"
#include "base/check.hpp"
#include "base/fail.hpp"
#include "sketch/settings.hpp"

namespace limn::app {
namespace {

std::string write_value(const Widget& widget, const std::vector<Word>& words) {
  if (widget.kind == WidgetKind::toggle) return words[0] != 0 ? "true" : "false";
  if (widget.integer) return std::to_string(std::bit_cast<int32_t>(words[0]));
  std::vector<float> numbers(words.size());
  std::ranges::transform(words, numbers.begin(), [](Word word) { return std::bit_cast<float>(word); });
  return widget.kind == WidgetKind::color ? fmt::format("[{}]", fmt::join(numbers, ", "))
                                          : fmt::format("{}", numbers[0]);
}

std::string declare(const Variable& variable) {
  const Widget& widget = *variable.widget;
  const std::string name = quote(variable.name);
  switch (widget.kind) {
    case WidgetKind::slider:
      return fmt::format("  /** A {}number from {} to {}. */\n  {}: number;\n", widget.integer ? "whole " : "",
                         widget.range[0], widget.range[1], name);
    case WidgetKind::toggle: return fmt::format("  {}: boolean;\n", name);
    case WidgetKind::color:
      return fmt::format("  /** A linear colour. */\n  {}: readonly [r: number, g: number, b: number{}];\n", name,
                         variable.words == 4 ? ", a: number" : "");
  }
  LIMN_UNREACHABLE();
}

}  // namespace

Result<Values> parse_values(const ShaderFile& file, std::span<const std::string> settings) {
  for (const Diagnostic& each : file.diagnostics) {
    if (each.id == "unknown-setting" || each.id == "bad-setting") return fail(each.id, "{}", each.message);
  }
  const Program& program = *file.program;
  Values values;
  for (const std::string& text : settings) {
    LIMN_LET(const sketch::Setting setting, sketch::parse_setting(program, text));
    const Variable& variable = program.variables[setting.variable];
    values[variable.name] = write_value(*variable.widget, setting.value);
  }
  return values;
}

std::string declare_values(const Program& program) {
  std::string members;
  for (const Variable& variable : program.variables) {
    if (variable.widget) members += declare(variable);
  }
  return fmt::format("\n/** The widget variables. */\nexport interface Values {{\n{}}}\n", members);
}

}  // namespace limn::app
