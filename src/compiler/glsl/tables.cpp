#include "compiler/glsl/tables.hpp"

#include <bit>
#include <charconv>
#include <cmath>

#include "compiler/glsl/tokens.hpp"

namespace limn::glsl {
namespace {

/// Reads `= type[length](elements);`, where each element has all its numbers as literals.
class TableReader {
 public:
  TableReader(const Tokens& tokens, size_t equals) : tokens_(tokens), type_(tokens[equals + 1]), at_(equals + 2) {}

  bool read() {
    const bool is_vector = is_one_of(type_.substr(0, type_.size() - 1), {"vec", "ivec", "uvec"});
    if ((!is_vector && !is_one_of(type_, {"float", "int", "uint"})) || !take("[")) return false;
    if (tokens_[at_] != "]") ++at_;
    if (!take("]") || !take("(")) return false;
    do {
      starts.push_back(at_);
      if (!(is_vector ? vector() : number())) return false;
    } while (take(","));
    starts.push_back(at_ + 1);
    return take(")") && take(";");
  }

  Table numbers;
  std::vector<size_t> starts;  ///< Of each element, and of one more.

 private:
  bool take(std::string_view token) {
    if (tokens_[at_] != token) return false;
    ++at_;
    return true;
  }

  bool vector() {
    if (!take(type_) || !take("(")) return false;
    for (char count = '1'; count < type_.back(); ++count) {
      if (!number() || !take(",")) return false;
    }
    return number() && take(")");
  }

  /// One that would need converting is left to glslang, unless it is only its sign that differs.
  bool number() {
    const bool is_negative = take("-");
    std::string_view text = tokens_[at_++];
    const auto parses = [&](auto& value, std::string_view suffixes, auto... base) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
      text.remove_prefix(end - text.data());
      return error == std::errc() && text.find_first_not_of(suffixes) == std::string_view::npos;
    };
    const bool is_hex = text.starts_with("0x");
    if (!is_hex && text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') return false;
    if (type_[0] == 'f' || type_[0] == 'v') {
      float value = 0;
      if (!parses(value, "fF") || !std::isfinite(value)) return false;
      numbers.push_back(std::bit_cast<uint32_t>(is_negative ? -value : value));
      return true;
    }
    uint32_t value = 0;
    if (is_hex) text.remove_prefix(2);
    if (!parses(value, "uU", is_hex ? 16 : 10)) return false;
    numbers.push_back(is_negative ? -value : value);
    return true;
  }

  const Tokens& tokens_;
  std::string_view type_;
  size_t at_;
};

}  // namespace

void take_tables(Tokens& tokens) {
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (tokens[at] != "=") continue;
    TableReader reader(tokens, at);
    if (!reader.read() || reader.starts.back() - at <= most_tokens_in_a_constant) continue;
    const std::string type(tokens[at + 1]);
    for (size_t i = 0; i + 1 < reader.starts.size(); ++i) {
      tokens.replace(reader.starts[i],
                     fmt::format("{}({})", type, i == 0 ? first_table_mark + tokens.tables.size() : 0));
      for (size_t each = reader.starts[i] + 1; each + 1 < reader.starts[i + 1]; ++each) tokens.replace(each, "");
    }
    tokens.tables.push_back(std::move(reader.numbers));
  }
}

}  // namespace limn::glsl
