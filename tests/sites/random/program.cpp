#include "sites/random/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>
#include <span>
#include <tuple>
#include <utility>

#include "sites/random/forms.hpp"
#include "sites/random/types.hpp"

namespace limn::test::random {
namespace {

using enum Type::Shape;

constexpr std::string_view comparison = R"(
// A float of `near` may be off by the first of its `slack`, plus the second times its size.
struct Outcome { digest: u32, near: array<vec4f, 3>, slack: array<vec2f, 3> }

var integers = [0i, 1, -1, 2, -7, 31, 32, 33, 2147483647, -2147483647 - 1, 65536, -100, 255, 16777217, -559038737, 3];
var floats = [0f, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 16, -16, 0.25, -0.75, 8, 7.75, -3.25, 11];

fn tame<T: float>(x: T) -> T { return fract(floor(x * 4) * 0.0078125 + 0.5) * 32 - 16; }
fn tame_columns<C, R>(m: mat<C, R, f32>) -> mat<C, R, f32> {
  var tamed = m;
  for (i in 0..C) { tamed[i] = tame(m[i]); }
  return tamed;
}

// An input has four columns to itself, because llvmpipe 22 can lose a value when neighbours leave a loop at other turns.
fn frame() {
  let results = texture(64, 4, format: .rgba32float);
  shade (p in results) {
    let got = compute(u32(p.xy.x / 4));
    return p.xy.y < 3 ? got.near[p.xy.y] : vec4f(f32(got.digest >> 16), f32(got.digest & 0xffff), 0, 1);
  }
  gpu.sync();
  for (n in 0..16) {
    let wanted = compute(u32(n));
    let halves = results[vec2i(4 * n, 3)];
    let digest = (u32(halves.x) << 16) | u32(halves.y);
    if (digest != wanted.digest || halves.w != 1) { print("digest of input {n}: GPU {digest}, CPU {wanted.digest}"); }
    for (i in 0..3) {
      let got = results[vec2i(4 * n, i)];
      if (!all(abs(got - wanted.near[i]) <= wanted.slack[i].x + wanted.slack[i].y * abs(wanted.near[i]))) {
        print("near[{i}] of input {n}: GPU {got}, CPU {wanted.near[i]}");
      }
    }
  }
}
)";

struct Value {
  std::string text;
  const Type* type = nullptr;
  bool writable = false;
};

/// Each takes the input's number `n` and the digest `h` first. It has at most one more pointer, so nothing aliases.
struct Function {
  std::string name;
  const Type* result = nullptr;
  const Type* pointee = nullptr;
  std::vector<const Type*> parameters;
  size_t work = 0;
};

/// Every draw from `random_` is a statement of its own, because C++ leaves the order of arguments open.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string program() {
    for (int i = 0; i < 3; ++i) favourites_.push_back(&basic_type());
    for (int i = 0; i < 3; ++i) favourites_.push_back(&composite_type());
    const Type& captured = composite_type();
    std::string text = fmt::format("var captured = {};\n", literal(captured));
    scope_ = {{"captured", &captured}};
    for (size_t i = below(4); i > 0; --i) text += function();
    return types_.declarations() + text + main_function();
  }

 private:
  /// Keeps drivers' compiles short, and the turns of all loops far below where llvmpipe would cut them off.
  static constexpr size_t most_work = 3000;

  size_t below(size_t count) { return random_() % count; }
  bool one_in(size_t count) { return below(count) == 0; }
  template <class Items>
  auto pick(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  std::string pick_text(std::initializer_list<const char*> texts) { return pick(texts); }
  std::string fresh(char letter) { return fmt::format("{}{}", letter, names_++); }

  const Type& basic_type() {
    const size_t size = 2 + below(3);
    if (one_in(7)) return types_.matrix(size, 2 + below(3));
    const char kind = pick(std::string_view("iiuuffb"));
    return types_.vector(kind, one_in(2) ? 1 : size);
  }
  const Type& any_type() { return one_in(2) ? basic_type() : *pick(favourites_); }
  const Type& small_type() {
    const Type& type = any_type();
    return type.scalars() <= 9 ? type : small_type();
  }
  const Type& composite_type() {
    const size_t count = 1 + below(4);
    if (one_in(2)) return types_.add_array(small_type(), count);
    std::vector<const Type*> members(count);
    for (const Type*& member : members) member = &small_type();
    return types_.add_record(members);
  }

  template <class Part>
  std::string construct(const Type& type, const Part& part) {
    std::string text = type.name + "(";
    for (size_t i = 0; i < type.parts.size(); ++i) text += (i == 0 ? "" : ", ") + part(i);
    return text + ")";
  }

  std::string literal(const Type& type) {
    if (type.shape != scalar) return construct(type, [&](size_t i) { return literal(*type.parts[i]); });
    switch (type.kind) {
      case 'i': return pick_text({"0i", "1i", "(-1i)", "2i", "7i", "(-3i)", "32i", "2147483647i", "i32(-2147483648)"});
      case 'u': return pick_text({"0u", "1u", "2u", "7u", "31u", "32u", "256u", "0x80000000u", "0xffffffffu"});
      case 'f': return pick_text({"0f", "1f", "(-1f)", "0.5f", "2f", "(-2.5f)", "16f", "0.25f"});
      default: return pick_text({"true", "false"});
    }
  }

  /// The part of `whole` that has this type, by constant or computed indices.
  Value narrow(Value whole, const Type& type, int depth, bool addressable = false) {
    while (whole.type != &type) {
      const std::vector<const Type*>& parts = whole.type->parts;
      size_t index = below(parts.size());
      while (!parts[index]->holds(type)) index = (index + 1) % parts.size();
      if (whole.type->shape == vector && addressable) return {};
      if (whole.type->shape == record) {
        whole.text += fmt::format(".m{}", index);
      } else if (depth > 0 && one_in(2)) {
        whole.text += fmt::format("[{} % {}]", expression(types_.named("u32"), depth - 1), parts.size());
      } else {
        whole.text += whole.type->shape == vector ? fmt::format(".{}", "xyzw"[index]) : fmt::format("[{}]", index);
      }
      whole.type = parts[index];
    }
    return whole;
  }

  enum class Need : uint8_t { value, store, pointer };

  /// Has no type if nothing in scope serves.
  Value find(const Type& type, Need need, int depth) {
    std::vector<Value> fit;
    std::ranges::copy_if(scope_, std::back_inserter(fit), [&](const Value& each) {
      return each.type->holds(type) && (each.writable || need == Need::value);
    });
    return fit.empty() ? Value{} : narrow(pick(fit), type, depth, need == Need::pointer);
  }

  std::string leaf(const Type& type, int depth) {
    if (const Value found = one_in(3) ? Value{} : find(type, Need::value, depth); found.type) return found.text;
    if (type.shape != scalar) {
      const size_t live = below(type.parts.size());
      return construct(type, [&](size_t i) {
        return i == live || one_in(2) ? expression(*type.parts[i], depth - 1) : literal(*type.parts[i]);
      });
    }
    const size_t step = 1 + 2 * below(8);
    const std::string index = fmt::format("(n * {} + {}) % 16", step, below(16));
    if (type.kind == 'b') return fmt::format("({} > 7)", index);
    return fmt::format("{}({}[{}])", type.name, type.kind == 'f' ? "floats" : "integers", index);
  }

  /// Never a constant.
  std::string expression(const Type& type, int depth) {
    work_ += turns_;
    if (depth <= 0 || one_in(8)) return leaf(type, depth);
    if (one_in(6)) {
      if (std::string text = call(&type, depth); !text.empty()) return text;
    }
    if (one_in(16)) return expand("(${bool} ? $T : @T)", type, depth);
    if (type.shape == matrix || (type.shape == vector && type.kind == 'f' && one_in(6))) return algebra(type, depth);
    if (type.kind == 0) return leaf(type, depth);
    while (true) {
      const ExactForm form = pick(exact_forms);
      if (form.kinds.find(type.kind) != std::string_view::npos &&
          form.sizes.find(static_cast<char>('0' + type.size())) != std::string_view::npos) {
        return expand(form.text, type, depth);
      }
    }
  }

  /// For a matrix, or a vector of floats.
  std::string algebra(const Type& type, int depth) {
    const size_t inner = 2 + below(3);
    const auto of = [&](size_t columns, size_t rows) { return "${" + types_.matrix(columns, rows).name + "}"; };
    const std::string other = "${" + types_.vector('f', inner).name + "}";
    const size_t size = type.size();
    if (type.shape == vector) {
      return expand("tame(" + (one_in(2) ? of(inner, size) + " * " + other : other + " * " + of(size, inner)) + ")",
                    type, depth);
    }
    const size_t rows = type.parts[0]->size();
    const std::string forms[] = {"$T + @T",
                                 "@T - $T",
                                 "$T * @{f32}",
                                 "${f32} * $T",
                                 "transpose(" + of(rows, size) + ")",
                                 of(inner, rows) + " * " + of(size, inner)};
    return expand("tame_columns(" + pick(forms) + ")", type, depth - 1);
  }

  std::string expand(std::string_view form, const Type& type, int depth) {
    const char number = pick(std::string_view("iuf"));
    const size_t size = 2 + below(3);
    std::string text;
    for (size_t at = 0; at < form.size(); ++at) {
      const char mark = form[at];
      if (mark != '$' && mark != '@' && mark != '#') {
        text += mark;
        continue;
      }
      const char letter = form[++at];
      const Type* meant = &type;
      if (letter == '{') {
        const size_t start = std::exchange(at, form.find('}', at)) + 1;
        meant = &types_.named(form.substr(start, at - start));
      } else if (letter == 'S' || letter == 'V') {
        meant = &types_.vector(type.kind, letter == 'S' ? 1 : size);
      } else if (letter != 'T' && letter != 'D') {
        meant = &types_.vector(letter == 'N' ? number : letter == 'H' ? 'u' : letter, type.size());
      }
      if (mark == '#') {
        text += meant->name;
      } else if (mark == '$' || !one_in(3)) {
        text += expression(*meant, depth - 1);
      } else if (letter == 'D' || letter == 'H') {
        const bool negative = meant->kind == 'i' && one_in(2);
        text += fmt::format("{}({}{})", meant->name, negative ? "-" : "", pick_text({"1", "2", "3", "7", "16", "31"}));
      } else {
        text += literal(*meant);
      }
    }
    return text;
  }

  /// Empty if no function serves. With no `result`, any does.
  std::string call(const Type* result, int depth) {
    for (const Function& callee : functions_) {
      if ((result ? callee.result != result : one_in(2)) || work_ + turns_ * callee.work > most_work) continue;
      std::string text = callee.name + "(n, h";
      if (callee.pointee) {
        const Value target = find(*callee.pointee, Need::pointer, depth - 1);
        if (!target.type) continue;
        text += ", &" + target.text;
      }
      work_ += turns_ * callee.work;
      for (const Type* parameter : callee.parameters) text += ", " + expression(*parameter, depth - 1);
      return text + ")";
    }
    return {};
  }

  std::string fill(std::string_view form, const Type& type) {
    return expand(form, type, 2 + static_cast<int>(below(3)));
  }
  std::string condition() { return fill("$T", types_.named("bool")); }
  std::string line(const std::string& text) const { return std::string(2 * nesting_, ' ') + text + "\n"; }

  std::string declaration(const Type& type, bool variable) {
    const std::string name = fresh('v');
    const std::string rest = variable && one_in(4) ? ": " + type.name : " = " + fill(variable ? "@T" : "$T", type);
    scope_.push_back({name, &type, variable});
    return line((variable ? "var " : "let ") + name + rest + ";");
  }

  std::string assignment() {
    const Type* type = pick(scope_).type;
    while (type->shape != scalar && !one_in(3)) type = pick(type->parts);
    const bool through_pointer = one_in(6);
    const Value target = find(*type, through_pointer ? Need::pointer : Need::store, 2);
    if (!target.type) return declaration(*type, true);
    if (through_pointer) {
      const std::string name = fresh('p');
      scope_.push_back({"(*" + name + ")", type, true});
      return line("let " + name + " = &" + target.text + ";");
    }
    const bool integer = type->kind == 'i' || type->kind == 'u';
    std::string form = " = @T";
    if (integer && one_in(2)) {
      form = pick_text(
          {" += @T", " -= @S", " *= @T", " /= @D", " %= @D", " &= @T", " |= @T", " ^= @T", " <<= @H", " >>= @H"});
    } else if (integer && type->shape == scalar && one_in(4)) {
      form = pick_text({"++", "--"});
    } else if (type->kind == 'b' && one_in(2)) {
      form = pick_text({" &= @T", " |= @T"});
    } else if (type->shape == vector && one_in(4)) {
      form = ".yx = $V.xy";
    }
    return line(target.text + fill(form, *type) + ";");
  }

  /// Statements one level in, and then what they declared goes into the digest. `given` are in scope for them.
  std::string block(size_t count, std::span<const Value> given = {}) {
    const size_t outer = scope_.size();
    scope_.insert(scope_.end(), given.begin(), given.end());
    ++nesting_;
    std::string text = statements(count);
    text += absorb_from(outer);
    --nesting_;
    return text;
  }
  std::string statements(size_t count) {
    std::string text;
    for (size_t i = 0; i < count && work_ < most_work; ++i) text += statement();
    return text;
  }
  std::string absorb_from(size_t outer) {
    std::string text;
    for (const Value& each : std::span(scope_).subspan(outer)) {
      text += line("absorb(h, " + each.text + ");");
      work_ += turns_ * each.type->scalars();
    }
    scope_.resize(outer);
    return text;
  }

  std::string branch() {
    std::string text = line("if (" + condition() + ") {");
    text += block(1 + below(3));
    while (one_in(4)) {
      text += line("} else if (" + condition() + ") {");
      text += block(1);
    }
    if (one_in(2)) text += line("} else {") + block(1 + below(2));
    return text + line("}");
  }

  std::string choice() {
    const bool is_signed = one_in(2);
    std::vector<std::string> labels{"0", "1", "2", "3", is_signed ? "-1" : "4", "default"};
    for (size_t i = labels.size(); i > 1; --i) std::swap(labels[i - 1], labels[below(i)]);
    std::string text = line("switch (" + fill("$T % 5", types_.named(is_signed ? "i32" : "u32")) + ") {");
    const bool could_break = std::exchange(can_break_, true);
    for (size_t i = 0; i < labels.size();) {
      std::string clause = "case " + labels[i++];
      while (i < labels.size() && one_in(2)) clause += ", " + labels[i++];
      text += line(clause + ": {") + block(below(3)) + line("}");
    }
    can_break_ = could_break;
    return text + line("}");
  }

  std::string loop() {
    const std::string counter = fresh('k');
    const Type& unsigned_type = types_.named("u32");
    const std::string count = one_in(3) ? "3u" : fill("$T % 5", unsigned_type);
    const size_t style = below(5);
    const std::string heads[] = {"for (var {0} = 0u; {0} < ({1}); {0}++) {{", "for ({0} in 0u..{1}) {{",
                                 "for ({0} in [n, {1}, 7u]) {{", "var {0} = 0u; while ({0} < ({1})) {{ {0} += 1;",
                                 "var {0} = 0u; loop {{"};
    std::string text = line(fmt::format(fmt::runtime(heads[style]), counter, count));

    const auto outer = std::tuple(can_break_, can_continue_, can_return_, turns_);
    can_break_ = can_continue_ = true;
    turns_ *= 4;
    const Value index{counter, &unsigned_type};
    text += block(1 + below(4), {&index, 1});
    if (style == 4) {
      can_break_ = can_continue_ = can_return_ = false;
      text += line("continuing { " + counter + "++;") + block(below(2));
    }
    std::tie(can_break_, can_continue_, can_return_, turns_) = outer;
    return text + line(style == 4 ? fmt::format("break if {} >= ({}); }} }}", counter, count) : "}");
  }

  std::string statement() {
    const size_t roll = below(nesting_ < 4 ? 20 : 14);
    if (roll < 4) {
      const Type& type = any_type();
      return declaration(type, !one_in(3));
    }
    if (roll < 9) return assignment();
    if (roll < 11) {
      const std::string text = call(nullptr, 3);
      return line("absorb(h, " + (text.empty() ? fill("$T", basic_type()) : text) + ");");
    }
    if (roll < 14) {
      std::string exit;
      if (roll == 11 && can_break_) exit = "break;";
      if (roll == 12 && can_continue_) exit = "continue;";
      if (roll == 13 && can_return_) exit = fill("return @T;", *result_);
      return exit.empty() ? assignment() : line("if (" + condition() + ") { " + exit + " }");
    }
    if (roll < 16) return branch();
    return roll < 17 || turns_ > 4 ? choice() : loop();
  }

  std::string function() {
    Function made{fresh('g'), &any_type()};
    std::string text = "fn " + made.name + "(n: u32, h: ptr<function, u32>";
    if (!one_in(3)) {
      made.pointee = pick(favourites_);
      scope_.push_back({"(*p)", made.pointee, true});
      text += ", p: ptr<function, " + made.pointee->name + ">";
    }
    for (size_t i = below(3); i > 0; --i) {
      made.parameters.push_back(&any_type());
      scope_.push_back({fresh('a'), made.parameters.back()});
      text += ", " + scope_.back().text + ": " + made.parameters.back()->name;
    }
    work_ = 0;
    result_ = made.result;
    can_return_ = true;
    const size_t outer = scope_.size();
    text += ") -> " + made.result->name + " {\n" + statements(1 + below(4));
    const std::string last = line(fill("return $T;", *made.result));
    text += absorb_from(outer) + last + "}\n";
    scope_.resize(1);
    made.work = work_;
    functions_.push_back(made);
    return text;
  }

  std::string inexact(size_t slot) {
    const InexactForm form = pick(inexact_forms);
    const Type& type = types_.vector('f', pick(form.sizes) - '0');
    const std::array<std::string, 4> padding{"", "", ", 0, 0", ", 0"};
    return line(fmt::format("outcome.near[{0}] = vec4f({1}{2}); outcome.slack[{0}] = vec2f({3}, {4});", slot,
                            expand(form.text, type, 2), padding[type.size() % 4], form.absolute, form.ulps * 0x1p-23));
  }

  std::string main_function() {
    work_ = 0;
    can_return_ = false;
    std::string text =
        "fn compute(n: u32) -> Outcome {\n" + line("var outcome: Outcome; var digest = n; let h = &digest;");
    for (const Function& each : functions_) {
      if (each.pointee) text += declaration(*each.pointee, true);
    }
    text += statements(6 + below(8));
    for (size_t slot = 0; slot < 3; ++slot) text += inexact(slot);
    return text + absorb_from(1) + line("outcome.digest = digest; return outcome;") + "}\n";
  }

  std::mt19937 random_;
  Types types_;
  std::vector<const Type*> favourites_;  ///< Chosen often, so that values and functions meet.
  std::vector<Function> functions_;
  std::vector<Value> scope_;
  const Type* result_ = nullptr;
  uint32_t names_ = 0;
  size_t nesting_ = 1;
  size_t turns_ = 1;  ///< The most times that the loops around this point can run it.
  size_t work_ = 0;   ///< The most expressions that a call of this function evaluates.
  bool can_break_ = false;
  bool can_continue_ = false;
  bool can_return_ = false;
};

}  // namespace

std::string program(uint32_t seed) { return Generator(seed).program(); }

std::string comparing(const std::string& source) { return source + std::string(comparison); }

}  // namespace limn::test::random
