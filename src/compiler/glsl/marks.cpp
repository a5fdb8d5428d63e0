#include "compiler/glsl/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/fail.hpp"

namespace limn::glsl {
namespace {

constexpr size_t max_nesting = 200;
constexpr size_t max_expression_tokens = 4000;

bool is_qualifier(std::string_view token) { return is_one_of(token, {"const", "precise"}); }
bool is_name(std::string_view token) {
  return !token.empty() && (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_') &&
         !is_one_of(token, {"return", "else", "do", "case"});
}

/// It need not make sense of wrong code, which glslang will refuse with or without marks.
class Marker {
 public:
  explicit Marker(const Tokens& tokens) : tokens_(tokens), size_(tokens.tokens.size()), partners_(size_, size_) {}

  Result<Marked> run() {
    if (const std::optional<size_t> deep = pair_brackets()) {
      return Failure({"too-deep",
                      fmt::format("GLSL may nest {} brackets, and an expression may have {} tokens", max_nesting,
                                  max_expression_tokens),
                      origin(*deep).place()});
    }
    for (size_t at = 0; at < size_; at = next(at)) {
      if (!is_name(tokens_[at])) continue;
      const size_t body = next(at + 1);
      if (tokens_[at + 1] == "(" && tokens_[body] == "{") {
        mark_function(at, body);
      } else if (is_one_of(tokens_[at + 1], {";", ",", "[", "=", "{"})) {
        result_.globals.push_back({std::string(tokens_[at]), origin(at)});
      }
    }
    write();
    result_.tables = tokens_.tables;
    return std::move(result_);
  }

 private:
  struct Insertion {
    std::string text;
    size_t like;  ///< The token whose line it counts as.
  };

  Origin origin(size_t at) const { return tokens_.origin(tokens_.tokens[at].file, tokens_.tokens[at].line); }
  /// Past a token, and past all that it encloses.
  size_t next(size_t at) const { return opens(tokens_[at]) ? partners_[at] + 1 : at + 1; }
  size_t past_brackets(size_t at) const {
    while (tokens_[at] == "[") at = next(at);
    return at;
  }

  /// Whether a bracket starts arguments or an array's values.
  bool is_list(size_t at) const {
    const std::string_view before = tokens_[at - 1];
    if (tokens_[at] == "{") return before == "=";
    return before == "]" || (is_name(before) && !is_one_of(before, {"for", "if", "while", "switch"}));
  }

  /// Gives the token at which a limit is passed.
  std::optional<size_t> pair_brackets() {
    struct Open {
      size_t at;
      size_t run;         ///< The tokens before it in the expressions around it.
      size_t commas = 0;  ///< Of its statement, or of all of it. Unless it is a list, each nests what came before.
    };
    std::vector<Open> open;
    size_t run = 0;
    for (size_t at = 0; at < size_; ++at) {
      const std::string_view token = tokens_[at];
      if (token == "{" || token == ";" || token == ",") {
        if (!open.empty() && !is_list(open.back().at)) open.back().commas = token == "," ? open.back().commas + 1 : 0;
        run = open.empty() || token == "{" ? 0 : open.back().run + open.back().commas;
      }
      if (opens(token)) open.push_back({at, run});
      if (closes(token) && !open.empty()) {
        partners_[open.back().at] = at;
        run = open.back().run;
        open.pop_back();
      }
      if (++run > max_expression_tokens || open.size() > max_nesting) return at;
    }
    return std::nullopt;
  }

  void mark_function(size_t name, size_t body) {
    result_.has_main |= tokens_[name] == "main";
    std::string modes = "i";
    for (size_t at = name + 2; at < body - 1; at = next(at)) {
      if (tokens_[at] == ",") modes += 'i';
      if (tokens_[at] == "out") modes.back() = 'o';
      if (tokens_[at] == "inout") modes.back() = 'b';
    }
    insertions_[body + 1] = {fmt::format("int {}{} = 0;", parameters_mark, modes), name};
    for (size_t at = body + 1; at < std::min(partners_[body], size_); ++at) {
      const std::string_view before = tokens_[at - 1];
      if (is_one_of(before, {";", "{", "}", ":"}) || (before == "(" && tokens_[at - 2] == "for"))
        at = mark_declaration(at);
    }
  }

  /// If one starts there. Gives its last token, or else `first`.
  size_t mark_declaration(size_t first) {
    size_t at = first;
    while (is_qualifier(tokens_[at])) ++at;
    if (!is_name(tokens_[at])) return first;
    if (tokens_[at] == "struct") at = next(tokens_[at + 1] == "{" ? at + 1 : at + 2) - 1;
    const size_t type_end = at;
    for (at = past_brackets(at + 1); is_name(tokens_[at]); ++at) {
      const size_t name = at;
      at = past_brackets(name + 1);
      if (is_one_of(tokens_[at], {",", ";"}) && tokens_[name + 2] != "]") {
        std::string lengths;
        for (size_t each = name + 1; each < at; ++each) (lengths += tokens_[each]) += ' ';
        insertions_[at] = {fmt::format(", {}{}{} = {}", unset_mark, at, lengths, tokens_[name]), name};
      }
      while (at < size_ && !is_one_of(tokens_[at], {",", ";"}) && !closes(tokens_[at])) at = next(at);
      if (tokens_[at] != ",") return at;
    }
    return type_end;
  }

  void write() {
    result_.lines = {Origin{tokens_.blamed}};
    const Tokens::Token* last = nullptr;
    const auto add = [&](std::string_view text, size_t like) {
      const Tokens::Token& token = tokens_.tokens[like];
      if (last == nullptr || last->file != token.file || last->line != token.line) {
        if (last != nullptr) result_.text += '\n';
        result_.lines.push_back(origin(like));
      }
      last = &token;
      (result_.text += text) += ' ';
    };
    for (size_t at = 0; at < size_; ++at) {
      if (const auto found = insertions_.find(at); found != insertions_.end())
        add(found->second.text, found->second.like);
      add(tokens_[at], at);
    }
    if (!result_.has_main) result_.text += "\nvoid main() {}";
  }

  const Tokens& tokens_;
  const size_t size_;
  std::vector<size_t> partners_;            ///< Of the tokens that open.
  std::map<size_t, Insertion> insertions_;  ///< By the token that each goes before.
  Marked result_;
};

}  // namespace

Result<Marked> mark(const Tokens& tokens) { return Marker(tokens).run(); }

}  // namespace limn::glsl
