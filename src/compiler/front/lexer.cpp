#include "compiler/front/lexer.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/utf8.hpp"
#include "compiler/diagnostics.hpp"

namespace limn::front {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

constexpr std::array word_bytes = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < 128; ++c)
    table[c] = ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_';
  return table;
}();
bool is_word_byte(char c) { return word_bytes[static_cast<unsigned char>(c)]; }

struct CodePoint {
  char32_t value;
  uint32_t bytes;
};
constexpr char32_t malformed = 0xFFFD;

/// Decodes one character that is not ASCII. The text ends in a zero, which stops a short sequence.
CodePoint decode(const char* at) {
  const auto lead = static_cast<unsigned char>(*at);
  const auto bytes = static_cast<uint32_t>(std::countl_one(lead));
  if (lead < 0xC2 || lead > 0xF4) return {malformed, 1};
  char32_t value = lead & (0x7FU >> bytes);
  for (uint32_t i = 1; i < bytes; ++i) {
    if (starts_code_point(at[i])) return {malformed, 1};
    value = value << 6U | (static_cast<unsigned char>(at[i]) & 0x3FU);
  }
  return {value, bytes};
}

bool is_blank(char32_t c) { return c == 0x85 || c == 0x200E || c == 0x200F || c == 0x2028 || c == 0x2029; }

/// Leaves out the blocks of spaces, punctuation and symbols, which arrive when code is pasted from a page.
bool is_letter(char32_t c) {
  if (c < 0xC0) return c == 0xAA || c == 0xB5 || c == 0xBA;
  const bool symbol = (c >= 0x2000 && c < 0x2100) || (c >= 0x2190 && c < 0x2C00) || (c >= 0x3000 && c < 0x3005) ||
                      (c >= 0xFEFF && c < 0xFF21) || (c >= 0x1F000 && c < 0x20000);
  return !symbol && c != 0xD7 && c != 0xF7 && c != malformed;
}

class Lexer {
 public:
  Lexer(const std::string& text, Symbols& symbols, std::vector<Token>& tokens, std::vector<SyntaxError>& errors)
      : begin_(text.c_str()), end_(begin_ + text.size()), symbols_(symbols), tokens_(tokens), errors_(errors) {}

  void run() {
    while (skip_blanks(), at_ < end_ && errors_.size() < Diagnostics::max_errors) {
      start_ = at_;
      token();
    }
    // An error at the end of the file is shown just after the last token.
    const Span last = tokens_.empty() ? Span{} : tokens_.back().span;
    tokens_.push_back({Tok::end, true, Symbol::none, {last.start + last.length, 0}});
  }

 private:
  /// A `<` after a name, which opens a template list if its `>` comes before the expression ends.
  struct Candidate {
    size_t token;
    uint32_t depth;
  };

  Span span() const { return {static_cast<uint32_t>(start_ - begin_), static_cast<uint32_t>(at_ - start_)}; }

  [[gnu::always_inline]] void emit(Tok kind, Symbol symbol = Symbol::none) {
    tokens_.push_back({kind, starts_line_, symbol, span()});
    starts_line_ = false;
  }

  void reject(std::string_view id, std::string message) {
    errors_.push_back({span(), id, std::move(message)});
    emit(Tok::invalid);
  }

  bool accept(char c) {
    if (*at_ != c) return false;
    ++at_;
    return true;
  }

  void skip_blanks() {
    while (true) {
      const char* at = at_;  // A store to a member could change the text, for all that the compiler knows.
      while (*at == ' ' || *at == '\t') ++at;
      const char c = *(at_ = at);
      if (c > '/' && is_ascii(c)) return;
      if (c >= '\n' && c <= '\r') {
        ++at_;
        starts_line_ = true;
        open_strings_ = 0;
      } else if (c == '/' && at_[1] == '/') {
        while (at < end_ && (*at < '\n' || *at > '\r')) ++at;
        at_ = at;
      } else if (c == '/' && at_[1] == '*') {
        skip_block_comment();
      } else if (!is_ascii(c) && is_blank(decode(at_).value)) {
        at_ += decode(at_).bytes;
      } else {
        return;
      }
    }
  }

  void skip_block_comment() {
    start_ = at_;
    for (uint32_t depth = 0; at_ < end_;) {
      const bool opens = at_[0] == '/' && at_[1] == '*';
      const bool closes = at_[0] == '*' && at_[1] == '/';
      at_ += opens || closes ? 2 : 1;
      if (opens) ++depth;
      if (closes && --depth == 0) return;
    }
    reject("syntax", "this comment is never closed");
  }

  void token() {
    const char c = *at_;
    if (is_digit(c) || (c == '.' && is_digit(at_[1]))) return number();
    if (is_word_byte(c) || (!is_ascii(c) && is_letter(decode(at_).value))) return word();
    if (c == '"' || (c == '}' && open_strings_ > 0)) return string();
    const Tok kind = punctuation();
    if (kind == Tok::invalid) return stray();
    track_templates(kind);
    emit(kind);
  }

  void word() {
    while (true) {
      const char* at = at_;
      while (is_word_byte(*at)) ++at;
      at_ = at;
      if (is_ascii(*at_) || !is_letter(decode(at_).value)) break;
      at_ += decode(at_).bytes;
    }
    const Symbol symbol = symbols_.intern({start_, at_});
    emit(symbol <= Symbol::kw_while ? static_cast<Tok>(symbol) : Tok::name, symbol);
  }

  /// Takes the suffix and any stray letters too. The parser judges them.
  void number() {
    const bool hex = at_[0] == '0' && (at_[1] | 0x20) == 'x';
    const auto digits = [&] {
      while (hex ? is_hex_digit(*at_) : is_digit(*at_)) ++at_;
    };
    bool floating = false;
    at_ += hex ? 2 : 0;
    digits();
    if (at_[0] == '.' && at_[1] != '.') {
      floating = true;
      ++at_;
      digits();
    }
    if ((*at_ | 0x20) == (hex ? 'p' : 'e')) {
      floating = true;
      at_ += at_[1] == '+' || at_[1] == '-' ? 2 : 1;
    }
    while (is_word_byte(*at_)) ++at_;
    emit(floating || (!hex && (at_[-1] == 'f' || at_[-1] == 'h')) ? Tok::floating : Tok::integer);
  }

  void string() {
    if (*at_++ == '}') --open_strings_;
    candidates_.clear();
    while (at_ < end_ && *at_ != '\n' && *at_ != '\r') {
      const char c = *at_++;
      if (c == '"') return emit(Tok::string_end);
      if (c == '{') {
        ++open_strings_;
        return emit(Tok::string_part);
      }
      if (c == '\\' && at_ < end_ && *at_ != '\n') ++at_;
    }
    reject("syntax", "this string is never closed");
  }

  void stray() {
    const CodePoint c = is_ascii(*start_) ? CodePoint{static_cast<char32_t>(*start_), 1} : decode(start_);
    at_ = start_ + c.bytes;
    if (c.value == 0 || c.value == malformed) {
      reject("not-utf8", "this is not UTF-8 text; save the file as UTF-8");
      at_ = end_;
    } else if (c.value > ' ' && c.value < 0x7F) {
      reject("syntax", fmt::format("unexpected character '{}'", *start_));
    } else {
      reject("syntax", fmt::format("unexpected character U+{:04X}; retype it", static_cast<uint32_t>(c.value)));
    }
  }

  Tok punctuation() {
    using enum Tok;
    const auto or_assign = [&](Tok plain, Tok assigning) { return accept('=') ? assigning : plain; };
    switch (*at_++) {
      case '(': return open_paren;
      case ')': return close_paren;
      case '[': return open_bracket;
      case ']': return close_bracket;
      case '{': return open_brace;
      case '}': return close_brace;
      case ',': return comma;
      case ';': return semicolon;
      case '@': return at;
      case '?': return question;
      case '~': return tilde;
      case ':': return accept(':') ? colon_colon : colon;
      case '.': return accept('.') ? dot_dot : dot;
      case '!': return or_assign(bang, bang_equal);
      case '=': return or_assign(equal, equal_equal);
      case '*': return or_assign(star, star_equal);
      case '/': return or_assign(slash, slash_equal);
      case '%': return or_assign(percent, percent_equal);
      case '^': return or_assign(caret, caret_equal);
      case '&': return accept('&') ? and_and : or_assign(ampersand, ampersand_equal);
      case '|': return accept('|') ? or_or : or_assign(bar, bar_equal);
      case '+': return accept('+') ? plus_plus : or_assign(plus, plus_equal);
      case '-':
        if (accept('>')) return arrow;
        return accept('-') ? minus_minus : or_assign(minus, minus_equal);
      case '<': return accept('<') ? or_assign(shift_left, shift_left_equal) : or_assign(less, less_equal);
      case '>':
        if (!candidates_.empty() && candidates_.back().depth == depth_) return close_template;
        return accept('>') ? or_assign(shift_right, shift_right_equal) : or_assign(greater, greater_equal);
      default: return invalid;
    }
  }

  void track_templates(Tok kind) {
    using enum Tok;
    const auto drop_nested = [&] {
      while (!candidates_.empty() && candidates_.back().depth >= depth_) candidates_.pop_back();
    };
    switch (kind) {
      case less:
        if (!tokens_.empty() && tokens_.back().symbol != Symbol::none) candidates_.push_back({tokens_.size(), depth_});
        break;
      case close_template:
        tokens_[candidates_.back().token].kind = open_template;
        candidates_.pop_back();
        break;
      case open_paren:
      case open_bracket: ++depth_; break;
      case close_paren:
      case close_bracket:
        drop_nested();
        depth_ -= depth_ > 0 ? 1 : 0;
        break;
      case and_and:
      case or_or: drop_nested(); break;
      case semicolon:
      case open_brace:
      case colon:
      case question:
      case equal:
        candidates_.clear();
        depth_ = 0;
        break;
      default: break;
    }
  }

  const char* begin_;
  const char* end_;
  const char* at_ = begin_;
  const char* start_ = begin_;
  Symbols& symbols_;
  std::vector<Token>& tokens_;
  std::vector<SyntaxError>& errors_;
  std::vector<Candidate> candidates_;
  uint32_t depth_ = 0;
  uint32_t open_strings_ = 0;
  bool starts_line_ = true;
};

}  // namespace

std::string_view spelling(Tok kind) {
#define LIMN_SPELLING(name, text) std::string_view(text),
  static constexpr std::array spellings{std::string_view(),
                                        LIMN_KEYWORDS(LIMN_SPELLING) LIMN_PUNCTUATION(LIMN_SPELLING)};
#undef LIMN_SPELLING
  return spellings.at(static_cast<size_t>(kind));
}

void lex(const std::string& text, Symbols& symbols, std::vector<Token>& tokens, std::vector<SyntaxError>& errors) {
  tokens.clear();
  Lexer(text, symbols, tokens, errors).run();
}

}  // namespace limn::front
