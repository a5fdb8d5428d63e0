// Random programs, each made both as source and as closures that say what it means in the plainest way. They are dense
// in what makes sharing registers unsafe: values that outlive writes, overlapping stores and aliased pointers.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>
#include <random>

#include "blueprint/scalar_ops.hpp"
#include "compiler/harness.hpp"

namespace limn::test {
namespace {

using Numbers = std::vector<float>;

/// Each type but the first is made of those before it.
enum Type : uint8_t { number, vector, pair, record, table, type_count };
constexpr std::array<size_t, type_count> words{1, 3, 6, 10, 30};
constexpr std::array<const char*, type_count> names{"f32", "vec3f", "Pair", "Record", "Table"};

constexpr const char* declarations = R"(
alias Pair = array<vec3f, 2>;
struct Record { n: f32, v: vec3f, p: Pair }
alias Table = array<Record, 3>;
@reference struct Box { t: Table }
var shared_table: Table;
var records = list<Record>();
var numbers = list<f32>();
var box = Box(Table());
fn swap<T>(p: ptr<function, T>, given: T) -> T { let old = *p; *p = given; return old; }
fn swap_apart<T>(p: ptr<function, T>, given: T) -> T { if (numbers.len == 0) { return given; } return swap(p, given); }
fn show(v: vec3f) { print(v.x, v.y, v.z); }
fn show(n: f32) { print(n); }
fn show(p: Pair) { show(p[0]); show(p[1]); }
fn show(r: Record) { show(r.n); show(r.v); show(r.p); }
fn show(t: Table) { for (r in t) { show(r); } }
fn setup() {
  records.resize(3);
  numbers.resize(3);
  var mine: Table;
  for (i in 0..3) {
    let k = f32(i);
    mine[i] = Record(k, vec3f(1, 2, 3) + k, Pair(vec3f(4, 5, 6) + k, vec3f(7, 8, 9) + k));
    records[i] = mine[i];
    numbers[i] = k;
  }
  shared_table = mine;
  box.t = mine;
  body(&mine, &mine[1], &records[2], &shared_table[0].v);
  show(mine); show(shared_table); show(box.t);
  for (r in records) { show(r); }
  for (n in numbers) { show(n); }
}
fn body(mine: ptr<function, Table>, second: ptr<function, Record>, last: ptr<function, Record>,
        corner: ptr<function, vec3f>) {
  var own = *second;
)";

struct Expression {
  std::string text;
  std::function<Numbers()> value;
};

/// Something with an address. The reference gives one to each `let` as well.
struct Reference {
  std::string text;
  Type type;
  std::function<float*()> address;
};

enum class Exit : uint8_t { next, continues, breaks };

struct Statement {
  std::string text;
  std::function<Exit()> run;
};

class RandomProgram {
 public:
  explicit RandomProgram(uint32_t seed) : random_(seed), local_(seed % 2 == 1) {
    for (const float k : {0.0F, 1.0F, 2.0F}) {
      for (int i = 0; i < 10; ++i) mine_.push_back(k + i);
      numbers_.push_back(k);
    }
    shared_ = box_ = records_ = mine_;
    own_ = read(&mine_[10], record);
    variables_ = {{"(*mine)", table, [this] { return mine_.data(); }},
                  {"(*second)", record, [this] { return &mine_[10]; }},
                  {"(*last)", record, [this] { return &records_[20]; }},
                  {"(*corner)", vector, [this] { return &shared_[1]; }},
                  {"shared_table", table, [this] { return shared_.data(); }},
                  {"box.t", table, [this] { return box_.data(); }},
                  {"own", record, [this] { return own_.data(); }}};
    const Statement body = block(0, false, 14);
    source = declarations + body.text + "show(own); }";
    body.run();
    for (const Numbers* each : {&own_, &mine_, &shared_, &box_, &records_, &numbers_}) show(*each);
    expected.pop_back();
  }

  std::string source;
  std::string expected;  ///< Every number that it prints, parted by spaces.

 private:
  size_t below(size_t count) { return random_() % count; }
  Type any_type() { return static_cast<Type>(local_ || below(2) == 0 ? below(2) : below(type_count)); }
  static Numbers read(const float* from, Type type) { return {from, from + words[type]}; }

  void show(const Numbers& numbers) {
    for (const float each : numbers) expected += std::isnan(each) ? "nan " : fmt::format("{} ", each);
  }

  /// Picks one of `count` elements of `whole`, by a constant or by a value.
  Reference element(const Reference& whole, Type type, uint32_t count, int depth) {
    if (depth <= 0 || below(2) == 0) {
      const size_t index = below(count);
      return {fmt::format("{}[{}]", whole.text, index), type, [=] { return whole.address() + index * words[type]; }};
    }
    const Expression index = expression(number, depth - 1);
    return {fmt::format("{}[u32({}) % {}]", whole.text, index.text, count), type, [=] {
              float* first = whole.address();
              return first + scalar::to_integer<uint32_t>(index.value()[0]) % count * words[type];
            }};
  }

  Reference narrow(const Reference& whole, Type wanted, int depth) {
    if (whole.type == wanted) return whole;
    if (whole.type != record) {
      const auto part = static_cast<Type>(whole.type - 1);
      return narrow(element(whole, part, words[whole.type] / words[part], depth), wanted, depth);
    }
    const auto field = static_cast<Type>(wanted + below(record - wanted));
    const size_t offset = std::array{0, 1, 4}[field];
    return narrow({whole.text + "." + "nvp"[field], field, [=] { return whole.address() + offset; }}, wanted, depth);
  }

  /// Mostly one of the latest, so that statements meet on the same data.
  Reference part_of_any(const std::vector<Reference>& wholes, Type type, int depth) {
    size_t index = wholes.size() - 1 -
                   below(std::min<size_t>(wholes.size(), local_          ? 2
                                                         : below(3) == 0 ? SIZE_MAX
                                                                         : 3));
    while (index > 0 && wholes[index].type < type) --index;
    return wholes[index].type < type ? place(type, depth) : narrow(Reference(wholes[index]), type, depth);
  }

  Reference place(Type type, int depth) {
    if (local_ || type == table || below(6) != 0) return part_of_any(variables_, type, depth);
    if (type == number) return element({"numbers", table, [this] { return numbers_.data(); }}, number, 3, depth);
    return narrow({"records", table, [this] { return records_.data(); }}, type, depth);
  }

  static Expression load(const Reference& from) {
    return {from.text, [=] { return read(from.address(), from.type); }};
  }

  static Numbers combine(Numbers left, char op, const Numbers& right) {
    for (size_t i = 0; i < left.size(); ++i) {
      const float other = right[i % right.size()];
      left[i] = op == '+' ? left[i] + other : op == '-' ? left[i] - other : left[i] * other;
    }
    return left;
  }

  Expression arithmetic(Type type, int depth) {
    const char op = "+-*"[below(3)];
    const Expression left = expression(type, depth);
    const Expression right = expression(below(2) == 0 ? type : number, depth);
    return {fmt::format("({} {} {})", left.text, op, right.text), [=] {
              Numbers first = left.value();
              return combine(std::move(first), op, right.value());
            }};
  }

  Expression construct(Type type, int depth) {
    if (type == number) {
      const auto value = static_cast<float>(below(7)) / 2 - 1;
      return {fmt::format("f32({})", value), [=] { return Numbers{value}; }};
    }
    std::vector<Expression> parts;
    std::string text;
    for (int i = 0; i < (type == pair ? 2 : 3); ++i) {
      parts.push_back(expression(static_cast<Type>(type == record ? i : type - 1), depth));
      text += parts.back().text + ", ";
    }
    return {fmt::format("{}({})", names[type], text), [=] {
              Numbers all;
              for (const Expression& part : parts) std::ranges::copy(part.value(), std::back_inserter(all));
              return all;
            }};
  }

  Expression swizzle(Type type, int depth) {
    const Expression whole = expression(vector, depth);
    std::string letters;
    while (letters.size() < words[type]) letters += "xyz"[below(3)];
    return {whole.text + "." + letters, [=] {
              const Numbers all = whole.value();
              Numbers picked;
              for (const char letter : letters) picked.push_back(all[letter - 'x']);
              return picked;
            }};
  }

  Expression exchange(Type type, int depth) {
    const Reference target = place(type, depth);
    const Expression given = expression(type, depth);
    return {fmt::format("{}(&{}, {})", below(2) == 0 ? "swap" : "swap_apart", target.text, given.text), [=] {
              float* address = target.address();
              Numbers numbers = given.value();
              std::swap_ranges(numbers.begin(), numbers.end(), address);
              return numbers;
            }};
  }

  Expression condition(int depth) {
    const Expression left = expression(number, depth);
    const Expression right = expression(number, depth);
    Expression less{left.text + " < (" + right.text + ")", [=] {
                      const float first = left.value()[0];
                      return Numbers{first < right.value()[0] ? 1.0F : 0.0F};
                    }};
    if (depth <= 0 || below(2) == 0) return less;
    const Expression other = condition(depth - 1);
    const bool both = below(2) == 0;
    return {fmt::format("({}) {} !({})", less.text, both ? "&&" : "||", other.text),
            [=] { return Numbers{(less.value()[0] != 0) == both ? 1 - other.value()[0] : static_cast<float>(!both)}; }};
  }

  Expression choice(Type type, int depth) {
    const Expression test = condition(depth);
    const Expression yes = expression(type, depth);
    const Expression no = expression(type, depth);
    return {fmt::format("({} ? {} : {})", test.text, yes.text, no.text),
            [=] { return test.value()[0] != 0 ? yes.value() : no.value(); }};
  }

  Expression expression(Type type, int depth) {
    const size_t kind = below(depth > 0 ? 12 : 3);
    if (kind <= (local_ ? 1U : 0U) && !values_.empty()) return load(part_of_any(values_, type, depth));
    if (kind <= 2) return load(place(type, depth));
    if (kind == 3 && !local_) return exchange(type, depth - 1);
    if (kind == 4 && !local_) return choice(type, depth - 1);
    if (kind <= 6 || type > vector) return construct(type, depth - 1);
    return kind == 7 ? swizzle(type, depth - 1) : arithmetic(type, depth - 1);
  }

  Statement declaration() {
    const Type type = any_type();
    const std::string name = fmt::format("x{}", locals_++);
    if (below(6) == 0) {
      const Reference target = place(type, 2);
      const auto pointer = std::make_shared<float*>();
      variables_.push_back({"(*" + name + ")", type, [=] { return *pointer; }});
      return {fmt::format("let {} = &{};", name, target.text), [=] { return *pointer = target.address(), Exit::next; }};
    }
    const Expression first = expression(type, below(3));
    const auto storage = std::make_shared<Numbers>();
    const bool is_variable = below(2) == 0;
    (is_variable ? variables_ : values_).push_back({name, type, [=] { return storage->data(); }});
    return {fmt::format("{} {} = {};", is_variable ? "var" : "let", name, first.text),
            [=] { return *storage = first.value(), Exit::next; }};
  }

  Statement assignment() {
    const Type type = any_type();
    const Reference target = place(type, 2);
    const Expression given = expression(type, 2);
    const char op = type <= vector ? "  +-*"[below(5)] : ' ';
    std::string letters = "xyz";
    const bool swizzles = type == vector && op == ' ' && below(2) == 0;
    for (size_t turns = swizzles ? below(6) : 0; turns > 0; --turns) std::ranges::next_permutation(letters);
    return {fmt::format("{}{} {}= {};", target.text, swizzles ? "." + letters : "", op, given.text), [=] {
              float* address = target.address();
              const Numbers old = read(address, type);
              const Numbers next = op == ' ' ? given.value() : combine(old, op, given.value());
              for (size_t i = 0; i < next.size(); ++i) address[swizzles ? letters[i] - 'x' : i] = next[i];
              return Exit::next;
            }};
  }

  Statement branch(int depth, bool in_loop) {
    const Expression test = condition(1);
    if (in_loop && below(2) == 0) {
      const Exit exit = below(2) == 0 ? Exit::breaks : Exit::continues;
      return {fmt::format("if ({}) {{ {}; }}", test.text, exit == Exit::breaks ? "break" : "continue"),
              [=] { return test.value()[0] != 0 ? exit : Exit::next; }};
    }
    const Statement yes = block(depth, in_loop, 3);
    const Statement no = block(depth, in_loop, 2);
    return {fmt::format("if ({}) {{\n{}}} else {{\n{}}}", test.text, yes.text, no.text),
            [=] { return test.value()[0] != 0 ? yes.run() : no.run(); }};
  }

  Statement loop(int depth) {
    const Statement body = block(depth, true, 4);
    return {fmt::format("for (i in 0..3) {{\n{}}}", body.text), [=] {
              for (int round = 0; round < 3 && body.run() != Exit::breaks;) ++round;
              return Exit::next;
            }};
  }

  Statement statement(int depth, bool in_loop) {
    const size_t kind = below(depth < 3 ? 10 : 8);
    if (kind < 3) return declaration();
    if (kind < 7) return assignment();
    if (kind == 8) return branch(depth + 1, in_loop);
    if (kind == 9) return loop(depth + 1);
    const Expression shown = expression(any_type(), 2);
    return {"show(" + shown.text + ");", [=, this] { return show(shown.value()), Exit::next; }};
  }

  /// Ends by showing its own variables, so that no store to them goes unseen.
  Statement block(int depth, bool in_loop, size_t length) {
    const size_t variables = variables_.size();
    const size_t values = values_.size();
    std::vector<Statement> statements;
    while (statements.size() < length) statements.push_back(statement(depth, in_loop));
    for (; variables_.size() > variables; variables_.pop_back()) {
      const Expression shown = load(variables_.back());
      statements.push_back({"show(" + shown.text + ");", [=, this] { return show(shown.value()), Exit::next; }});
    }
    values_.resize(values);
    std::string text;
    for (const Statement& each : statements) text += each.text + "\n";
    return {text, [=] {
              Exit exit = Exit::next;
              for (size_t i = 0; i < statements.size() && exit == Exit::next; ++i) exit = statements[i].run();
              return exit;
            }};
  }

  std::mt19937 random_;
  /// Keeps to small local variables and makes few calls, which leaves the most registers shared.
  bool local_;
  Numbers own_, mine_, shared_, box_, records_, numbers_;
  std::vector<Reference> variables_;
  std::vector<Reference> values_;
  int locals_ = 0;
};

TEST(HostPrograms, MeanWhatAPlainReferenceSays) {
  for (uint32_t seed = 0; seed < 400; ++seed) {
    const RandomProgram program(seed);
    std::string output = output_of(program.source);
    std::ranges::replace(output, '\n', ' ');
    ASSERT_EQ(output, program.expected) << "seed " << seed << program.source;
  }
}

}  // namespace
}  // namespace limn::test
