#include "compiler/toys/size_expression.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "compiler/toys/words.hpp"

namespace limn::toys::isf {
namespace {

/// It also bounds how deep the parser goes.
constexpr size_t max_length = 400;

/// How many arguments each takes.
const std::map<std::string_view, size_t> functions{{"floor", 1}, {"ceil", 1}, {"round", 1}, {"trunc", 1},
                                                   {"abs", 1},   {"sqrt", 1}, {"exp", 1},   {"log2", 1},
                                                   {"min", 2},   {"max", 2},  {"pow", 2}};

class Parser {
 public:
  Parser(std::string_view text, std::span<const Input> inputs) : whole_(text), rest_(text), inputs_(inputs) {}

  Result<std::string> run() {
    if (whole_.size() > max_length) return fail("too-large", "a size may have at most {} characters", max_length);
    LIMN_LET(std::string value, sum());
    if (!at_end()) return expected("an operator");
    return value;
  }

 private:
  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty();
  }

  /// Takes one of these characters, or gives zero.
  char take(std::string_view wanted) {
    if (at_end() || wanted.find(rest_[0]) == std::string_view::npos) return 0;
    return std::exchange(rest_, rest_.substr(1))[0];
  }

  std::string_view take_name() {
    size_t length = 0;
    while (length < rest_.size() && is_identifier(rest_.substr(0, length + 1))) ++length;
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  Failure expected(std::string_view what) const {
    return fail("bad-isf", "the size '{}' needs {} {}", whole_, what,
                rest_.empty() ? "at its end" : fmt::format("before '{}'", rest_));
  }

  Result<std::string> chain(std::string_view operators, Result<std::string> (Parser::*operand)()) {
    LIMN_LET(std::string left, (this->*operand)());
    while (const char sign = take(operators)) {
      LIMN_LET(const std::string right, (this->*operand)());
      left = fmt::format("({} {} {})", left, sign, right);
    }
    return left;
  }

  Result<std::string> sum() { return chain("+-", &Parser::product); }
  Result<std::string> product() { return chain("*/%", &Parser::factor); }

  Result<std::string> factor() {
    if (const char sign = take("+-"))
      return factor().map([&](const std::string& value) { return sign == '-' ? fmt::format("(-{})", value) : value; });
    if (take("$") != 0) return variable(take_name());
    if (take("(") != 0) {
      LIMN_LET(std::string inner, sum());
      if (take(")") == 0) return expected("a ')'");
      return inner;
    }
    if (const std::string_view name = take_name(); !name.empty()) return call(name);
    float value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) return expected("a number");
    rest_.remove_prefix(end - rest_.data());
    return number(value);
  }

  Result<std::string> variable(std::string_view name) const {
    if (name == "WIDTH" || name == "HEIGHT") return name == "WIDTH" ? "env.size.x" : "env.size.y";
    const auto input = std::ranges::find(inputs_, name, &Input::name);
    if (input != inputs_.end() && input->kind != Input::Kind::medium && input->value.size() == 1)
      return fmt::format("f32({})", input->variable());
    return fail("bad-isf", "the size '{}' uses ${}, and no input of that name is one number", whole_, name);
  }

  Result<std::string> call(std::string_view name) {
    const auto function = functions.find(name);
    if (function == functions.end())
      return fail("unsupported", "the size '{}' calls '{}', which Limn does not have there", whole_, name);
    std::vector<std::string> arguments;
    while (arguments.size() < function->second) {
      if (take(arguments.empty() ? "(" : ",") == 0) return expected(arguments.empty() ? "a '('" : "a ','");
      LIMN_LET(arguments.emplace_back(), sum());
    }
    if (take(")") == 0) return expected("a ')'");
    // Limn's own rounds a half to the even number.
    if (name == "round") return fmt::format("floor({} + 0.5)", arguments[0]);
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
  }

  std::string_view whole_;
  std::string_view rest_;
  std::span<const Input> inputs_;
};

}  // namespace

Result<std::string> translate_size(std::string_view text, std::span<const Input> inputs) {
  return Parser(text, inputs).run();
}

}  // namespace limn::toys::isf
