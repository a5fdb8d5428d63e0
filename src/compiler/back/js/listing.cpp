#include "compiler/back/js/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace limn::back::js {
namespace {

constexpr Term nowhere = ~0U;
constexpr uint32_t max_nesting = 5;
constexpr size_t row_length = 120;

enum class Form : uint8_t { dropped, nested, row };

struct Slot {
  Form form = Form::dropped;
  uint32_t uses = 0;  ///< Counted up to two.
  uint32_t nesting = 0;
  Term last_use = 0;     ///< A use in a loop that starts later counts as that loop's end.
  Term loop = nowhere;   ///< The innermost around it.
  Term block = nowhere;  ///< What opens the innermost block around it.
  Term end = nowhere;    ///< Of the block that it opens.
  uint32_t run = 0;      ///< Lines of one run have no brace between them.
};

/// Calls `text` with each stretch of plain text, and `operand` with each operand and whether it may need brackets.
void expand(const Line& line, auto text, auto operand) {
  std::string_view rest = line.pattern;
  for (size_t at = 0; line.role != Role::word && (at = rest.find_first_of("$#")) != std::string_view::npos;) {
    text(rest.substr(0, at));
    const bool brackets = rest[at] == '$';
    size_t index = 0;
    const char* end = std::from_chars(&rest[at + 1], std::to_address(rest.end()), index).ptr;
    operand(line.operands[index], brackets);
    rest.remove_prefix(end - rest.data());
  }
  text(rest);
}

bool has_operator(const Line& line) {
  if (line.role == Role::word) return line.pattern[0] == '-';
  int depth = 0;
  return std::ranges::any_of(line.pattern, [&](char c) {
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    return depth == 0 && std::string_view(" -+!~").find(c) != std::string_view::npos;
  });
}

class Scheduler {
 public:
  explicit Scheduler(const std::vector<Line>& lines) : lines_(lines), slots_(lines.size()) {}

  /// Goes backwards, so that all is known of a line's users when its turn comes.
  std::vector<Slot> run() && {
    find_blocks();
    for (auto id = static_cast<Term>(lines_.size()); id-- > 0;) {
      slots_[id].form = choose(lines_[id], slots_[id]);
      if (slots_[id].form == Form::dropped) continue;
      if (lines_[id].writes != cell::none) next_write_[lines_[id].writes] = id;
      expand(lines_[id], [](std::string_view) {}, [&](Term operand, bool) { note_use(id, operand); });
    }
    return std::move(slots_);
  }

 private:
  void find_blocks() {
    Term block = nowhere;
    Term loop = nowhere;
    uint32_t run = 0;
    for (Term id = 0; id < lines_.size(); ++id) {
      const Role role = lines_[id].role;
      if (role == Role::loop) loop = id;
      slots_[id] = {.loop = loop, .block = block, .run = role >= Role::loop ? run++ : run};
      if (role == Role::loop || role == Role::open) block = id;
      if (role != Role::close) continue;
      slots_[block].end = id;
      block = slots_[block].block;
      loop = block == nowhere ? nowhere : slots_[block].loop;
    }
  }

  Term next_write(Cell cell) const {
    const auto to = [&](Cell written) { return next_write_.contains(written) ? next_write_.at(written) : nowhere; };
    const bool is_local = cell < lines_.size() && lines_[cell].role != Role::word;
    return is_local ? to(cell) : std::min(to(cell), to(cell::shared));
  }

  Form choose(const Line& line, const Slot& slot) const {
    if (line.role <= Role::declared) return Form::nested;
    if (line.role >= Role::call) return Form::row;
    if (slot.uses == 0) return Form::dropped;
    if (line.role != Role::value || !line.name.empty()) return Form::row;
    if (line.reads != cell::none && next_write(line.reads) < slot.last_use) return Form::row;
    const bool fits = slot.uses == 1 && slot.run == slots_[slot.last_use].run && slot.nesting < max_nesting;
    return fits || line.pattern == "$0" ? Form::nested : Form::row;
  }

  void note_use(Term by, Term operand) {
    const Slot& user = slots_[by];
    const bool nested = user.form == Form::nested;
    Term at = nested ? user.last_use : by;
    for (Term loop = slots_[at].loop; loop != nowhere && loop > operand;) {
      at = slots_[loop].end;
      loop = slots_[loop].block == nowhere ? nowhere : slots_[slots_[loop].block].loop;
    }
    Slot& used = slots_[operand];
    used.last_use = std::max(used.last_use, at);
    used.uses = std::min(used.uses + (nested ? user.uses : 1), 2U);
    used.nesting = nested ? user.nesting + 1 : 0;
  }

  const std::vector<Line>& lines_;
  std::vector<Slot> slots_;
  std::map<Cell, Term> next_write_;
};

/// A name, and the line that ends its scope.
struct Holder {
  std::string name;
  Term end = nowhere;
};

class Printer {
 public:
  Printer(const std::vector<Line>& lines, Namer names)
      : lines_(lines), slots_(Scheduler(lines).run()), namer_(std::move(names)), names_(lines.size()) {}

  std::string print(const std::vector<Term>& parameters) && {
    for (Term id = 0; id < lines_.size(); ++id) {
      const bool is_row = slots_[id].form == Form::row;
      if (lines_[id].role == Role::declared || (is_row && slots_[id].uses != 0)) give_name(id);
      if (is_row) rows_.push_back(id);
    }
    text_ = "(";
    for (const Term each : parameters) text_ += (each == parameters[0] ? "" : ", ") + names_[each];
    text_ += ") {";
    for (size_t row = 0; row < rows_.size(); ++row) print_row(row);
    return text_ + "\n  }\n";
  }

 private:
  /// A loop's `continuing` sees the values of its body.
  bool outlives_block(Term id) const {
    return slots_[id].block != nowhere && slots_[id].last_use > slots_[slots_[id].block].end;
  }

  /// One whose block has ended is used again.
  void give_name(Term id) {
    const std::string& wanted = lines_[id].name;
    if (wanted.empty()) {
      names_[id] = fmt::format("${}", temporaries_++);
      return;
    }
    const bool is_counter = lines_[id].role == Role::declared && id + 1 < lines_.size() &&
                            lines_[id + 1].role == Role::loop && !lines_[id + 1].operands.empty();
    const Term block = is_counter ? id + 1 : slots_[id].block;
    std::vector<Holder>& holders = holders_[wanted];
    auto holder = std::ranges::find_if(holders, [&](const Holder& each) { return each.end < id; });
    if (holder == holders.end() || outlives_block(id)) holder = holders.insert(holders.end(), {namer_.claim(wanted)});
    holder->end = block == nowhere || outlives_block(id) ? nowhere : slots_[block].end;
    names_[id] = holder->name;
  }

  void print_row(size_t& row) {
    const Line& line = lines_[rows_[row]];
    std::string text = statement(rows_[row]);
    if (is_short_branch(row)) {
      text.replace(text.size() - 1, 1, statement(rows_[row + 1]));
      row += 2;
      return start_row(text);
    }
    if (line.role >= Role::divide) --depth_;
    if (line.joins && text_.size() - text_.rfind('\n') + text.size() < row_length) {
      text_ += ' ' + text;
    } else {
      start_row(text);
    }
    if (line.role >= Role::loop && line.role != Role::close) ++depth_;
  }

  void start_row(const std::string& text) { text_ += '\n' + std::string(2 * depth_, ' ') + text; }

  bool is_short_branch(size_t row) const {
    const Term id = rows_[row];
    return lines_[id].role == Role::open && lines_[id].pattern.starts_with("if") && row + 2 < rows_.size() &&
           rows_[row + 2] == slots_[id].end && lines_[rows_[row + 1]].role == Role::statement;
  }

  std::string statement(Term id) const {
    const Role role = lines_[id].role;
    if (role >= Role::loop) return expression(id);
    if (names_[id].empty()) return expression(id) + ';';
    const char* keyword = outlives_block(id) ? "var" : role == Role::variable ? "let" : "const";
    return fmt::format("{} {} = {};", keyword, names_[id], expression(id));
  }

  std::string expression(Term id) const {
    std::string text;
    const auto add_operand = [&](Term operand, bool brackets) {
      if (!names_[operand].empty()) {
        text += names_[operand];
      } else {
        text += brackets && has_operator(lines_[operand]) ? '(' + expression(operand) + ')' : expression(operand);
      }
    };
    expand(lines_[id], [&](std::string_view plain) { text += plain; }, add_operand);
    return text;
  }

  const std::vector<Line>& lines_;
  std::vector<Slot> slots_;
  Namer namer_;
  std::map<std::string, std::vector<Holder>> holders_;  ///< By the name that was wanted.
  std::vector<std::string> names_;
  std::vector<Term> rows_;
  std::string text_;
  size_t depth_ = 2;
  uint32_t temporaries_ = 0;
};

}  // namespace

Term Listing::add(Line line) {
  lines_.push_back(std::move(line));
  return static_cast<Term>(lines_.size() - 1);
}

Term Listing::word(const std::string& text) {
  const auto [known, is_new] = words_.try_emplace(text);
  if (is_new) known->second = add({Role::word, text});
  return known->second;
}

void Listing::name(Term term, std::string name) {
  if (lines_[term].role != Role::word && lines_[term].name.empty()) lines_[term].name = std::move(name);
}

std::string Listing::print(const std::vector<Term>& parameters, Namer names) const {
  return Printer(lines_, std::move(names)).print(parameters);
}

}  // namespace limn::back::js
