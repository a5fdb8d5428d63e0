#include "sites/resets.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include <set>
#include <sstream>

#include "compiler/compiler.hpp"
#include "sketch/harness.hpp"

namespace limn::test {
namespace {

std::shared_ptr<const Program> compile(const std::string& source) {
  MemoryResolver files;
  files.set("main.limn", source);
  const Compilation compilation = Compiler().compile(files, "main.limn");
  if (!compilation.program) throw std::runtime_error(to_string(compilation.diagnostics.at(0)));
  return compilation.program;
}

/// The variables of the entry file that a save resets, and `setup` if it runs.
std::string resets(const std::string& before, const std::string& after, const sites::StaleCode& stale = {}) {
  const std::shared_ptr<const Program> program = compile(after);
  const sites::ResetPlan plan = sites::plan_resets(*compile(before), *program, stale);
  std::string names;
  for (size_t i = 0; i < plan.kept.size(); ++i) {
    if (!plan.kept[i]) names += program->variables[i].name + " ";
  }
  return names + (plan.runs_setup ? "setup" : "");
}

/// The same, for a source in which each `[old|new]` is the edit.
std::string resets(std::string_view edit) {
  std::array<std::string, 2> sources;
  int only = -1;
  for (const char letter : edit) {
    if (letter == '[' || letter == '|' || letter == ']') {
      only = letter == ']' ? -1 : only + 1;
    } else {
      if (only != 1) sources[0] += letter;
      if (only != 0) sources[1] += letter;
    }
  }
  return resets(sources[0], sources[1]);
}

TEST(Resets, SpareEverythingWhenOnlyFrameCommentsOrOrderChange) {
  EXPECT_EQ(resets("var a = 1; fn setup() { a = 2; } fn frame() { a += [1|2]; }"), "");
  EXPECT_EQ(resets("var a = [1|/* one */  1]; fn setup() { let [x|y] = 2; a = [x|y]; }"), "");
  EXPECT_EQ(resets("[var a = 1; var b = 2;|var b = 2; var a = 1;] fn setup() { a = b; }"), "");
}

TEST(Resets, FollowTypesInitialisersAndAllThatThoseReach) {
  EXPECT_EQ(resets("var a = [1|2]; var b = 1; [|var c = b;]"), "a c ");
  EXPECT_EQ(resets("struct S { x: [f32|i32] } var a: S; var b = 1;"), "a ");
  EXPECT_EQ(
      resets("const n = [1|2]; fn f() -> i32 { return n; } fn g() -> i32 { return f(); } var a = g(); var b = 1;"),
      "a ");
}

TEST(Resets, SpreadToInitialisersThatUseTheVariable) {
  EXPECT_EQ(resets("var a = 1; var b = a + [1|2]; var c = b; var d = c; var e = a;"), "b c d ");
}

TEST(Resets, SpreadToWhatTheOldOrTheNewInitialiserWrites) {
  const std::string counter = "var n = 0; fn next() -> i32 { n += 1; return n; } var a = next(); var other = 0;";
  EXPECT_EQ(resets(counter + "var b = [0|next()];"), "n a b ");
  EXPECT_EQ(resets(counter + "var b = [next()|0];"), "n a b ");
  EXPECT_EQ(resets(counter + "[var b = next();|]"), "n a ");
  EXPECT_EQ(resets(counter + "[var b = next(); var c = n;|var c = n; var b = next();]"), "n a c b ");
}

TEST(Resets, CoverWhatTheOldOrTheNewSetupWrites) {
  const std::string variables = "var a = 0; var b = 0; var c = 0; var items = list<i32>();";
  EXPECT_EQ(resets(variables + "fn setup() { [a|b] = c; }"), "a b setup");
  EXPECT_EQ(resets(variables + "[fn setup() { a = 1; }|]"), "a ");
  EXPECT_EQ(resets(variables + "fn fill() { items.push([1|2]); } fn setup() { fill(); }"), "items setup");
  EXPECT_EQ(resets("var t = texture(2, 2); var u = texture(2, 2); fn setup() { shade (p in t) { return u.sample(p.uv) "
                   "* [1|2]; } }"),
            "t setup");
}

TEST(Resets, CoverWhatIsWrittenThroughAnotherName) {
  EXPECT_EQ(resets("var a = list<i32>(); var b = a; fn setup() { b.push([1|2]); }"), "a b setup");
  EXPECT_EQ(resets("var a = list<i32>(); fn add(to: list<i32>) { to.push([1|2]); } fn setup() { let b = a; add(b); }"),
            "a setup");
}

TEST(Resets, RerunSetupOnlyIfItUsesTheVariable) {
  EXPECT_EQ(resets("var a = [0|1]; var b = 0; var c = b; fn setup() { b = a; }"), "a b c setup");
  EXPECT_EQ(resets("var a = [0|1]; var b = 0; fn setup() { b = 1; }"), "a ");
}

TEST(Resets, LeaveAWidgetVariableAlone) {
  EXPECT_EQ(resets("@slider(0, 9) var n = [1|2]; var a = n; var b = 0; fn setup() { b = n; }"), "n ");
}

TEST(Resets, TreatAChangedAssetAsAnEditOfTheCodeThatLoadedIt) {
  const std::string source = "var a = 0; var b = a; var c = 0; fn setup() { c = 1; }";
  const uint32_t a = compile(source)->variables.size() - 3;
  EXPECT_EQ(resets(source, source, {.initializers = {a}}), "a b ");
  EXPECT_EQ(resets(source, source, {.setup = true}), "c setup");
}

/// A random program over integers. Its initialisers and `setup` read only what nothing but a frame writes later,
/// unless they write it too, since code that reruns sees a kept variable as it is now.
struct Recipe {
  static constexpr int constants = 3;
  static constexpr int counters = 3;
  static constexpr int values = 5;

  /// `k` and `c` are a constant variable to read and a counter to advance; -1 is none.
  struct Step {
    int literal;
    int k;
    int c;
    int earlier;  ///< For a value, another one before it to read.
  };

  static int any(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); }
  static Step any_step(int position) { return {any(0, 3), any(-2, constants), any(-3, counters), any(-2, position)}; }

  static std::string expression(const Step& step) {
    std::string text = std::to_string(step.literal);
    if (step.k >= 0) text += fmt::format(" + 3 * k{}", step.k);
    if (step.c >= 0) text += fmt::format(" + 7 * next{}()", step.c);
    if (step.earlier >= 0) text += fmt::format(" + 11 * v{}", step.earlier);
    return text;
  }

  Recipe() {
    for (int i = 0; i < values; ++i) steps.push_back(any_step(i));
    steps.push_back(any_step(values));
  }

  void edit() {
    const int choice = any(0, values + 4);
    if (choice <= values) steps[choice] = any_step(choice);
    if (choice == values + 1) ++starts[any(0, constants + counters)];
    if (choice == values + 2) setup_target = any(-1, 2);
    if (choice == values + 3) extra_counter = any(-1, counters);
  }

  /// `frame` prints each variable, and then spoils those that no code only reads.
  std::string source() const {
    std::string text;
    std::string shown = "s0, s1";
    std::string spoil = "s0 += 1000000; s1 += 1000000;";
    for (int i = 0; i < constants; ++i) text += fmt::format("var k{} = {};\n", i, starts[i]);
    for (int i = 0; i < counters; ++i) {
      text +=
          fmt::format("var c{0} = {1}; fn next{0}() -> i32 {{ c{0} += 1; return c{0}; }}\n", i, starts[constants + i]);
      shown += fmt::format(", c{}", i);
      spoil += fmt::format("c{} += 1000000;", i);
    }
    if (extra_counter >= 0) text += fmt::format("var extra = next{}();\n", extra_counter);
    for (int i = 0; i < values; ++i) {
      text += fmt::format("var v{} = {};\n", i, expression(steps[i]));
      shown += fmt::format(", v{}", i);
    }
    text += "var s0 = 0; var s1 = 0;\n";
    if (setup_target >= 0) text += fmt::format("fn setup() {{ s{} += {}; }}\n", setup_target, expression(steps.back()));
    return text + fmt::format("fn frame() {{ print({}); {} }}", shown, spoil);
  }

  std::vector<Step> steps;  ///< One for each value, then `setup`'s.
  std::array<int, constants + counters> starts{};
  int setup_target = any(-1, 2);
  int extra_counter = any(-1, counters);
};

std::vector<int> numbers_in(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<int>(stream), {}};
}

using Saves = SketchTest;

TEST_F(Saves, GiveEachVariableItsFreshValueOrKeepItIfThatIsTheSame) {
  options.patience = {};
  int kept = 0;
  EXPECT_TRUE(rc::check([&] {
    Recipe recipe;
    const std::vector<int> first = numbers_in(start(recipe.source()));
    for (int edits = Recipe::any(1, 3); edits > 0; --edits) recipe.edit();
    const std::vector<int> saved = numbers_in(save(recipe.source()));
    const std::vector<int> fresh = numbers_in(start(recipe.source()));
    RC_ASSERT(saved.size() == 2U + Recipe::counters + Recipe::values);
    for (size_t i = 0; i < saved.size(); ++i) {
      const bool is_kept = saved[i] == first[i] + 1000000;
      kept += is_kept;
      RC_ASSERT((is_kept ? first[i] : saved[i]) == fresh[i]);
    }
  }));
  EXPECT_GT(kept, 100);
}

}  // namespace
}  // namespace limn::test
