#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/harness.hpp"

namespace limn::test {
namespace {

const StateCode& code_of(const Program& program, std::string_view name) {
  return name == "setup" ? *program.setup : std::ranges::find(program.variables, name, &Variable::name)->initializer;
}

/// The names of the variables in one of a piece of code's lists, but for those of `std/`.
std::string names(const std::string& source, std::string_view code, std::vector<uint32_t> StateCode::* list) {
  const auto program = program_of(source);
  std::string text;
  for (const uint32_t index : code_of(*program, code).*list) {
    const std::string& name = program->variables[index].name;
    if (!name.starts_with("std::")) text += (text.empty() ? "" : " ") + name;
  }
  return text;
}

std::string writes(const std::string& source, std::string_view code = "setup") {
  return names(source, code, &StateCode::writes);
}

uint64_t fingerprint(const std::string& source, std::string_view code = "a") {
  return code_of(*program_of(source), code).fingerprint;
}

const std::string lists = "var a = list<i32>(); var b = list<i32>();";
const std::string textures = "var a = texture(4, 4); var b = texture(4, 4);";

TEST(Fingerprints, IgnoreLayoutLocalNamesAndUnrelatedCode) {
  EXPECT_EQ(
      fingerprint(R"(fn f(x: f32) -> f32 { let y = x * 2; return y + f32("s".len); } @slider(0, 9) var a = f(1);)"),
      fingerprint(R"(var other = "t"; const k = 5; struct S { x: f32 } fn frame() { print(S(k)); }
                           // A comment.
                           @slider(1, 20) var a = g( 1 );
                           fn g(p: f32) -> f32 { let q = p * 2;  return q + f32("s".len); })"));
}

TEST(Fingerprints, CoverEverythingThatIsReached) {
  const std::string source = R"(const k = 1; const table = [2, 3]; var b = 4; var c = 4;
                                fn g(n: i32) -> i32 { if (n > 9) { return f(n - 1); } return table[n] - k; }
                                fn f(n: i32) -> i32 { return g(n) + "text".len; }
                                var a = f(b);)";
  for (const auto& [from, to] : std::map<std::string, std::string>{{"k = 1", "k = 2"},
                                                                   {"[2, 3]", "[2, 4]"},
                                                                   {"] - k", "] + k"},
                                                                   {"text", "next"},
                                                                   {"f(b)", "f(c)"},
                                                                   {"f(n - 1)", "g(n - 1)"},
                                                                   {"table[n] - k", "k - table[n]"}}) {
    EXPECT_NE(fingerprint(source), fingerprint(std::string(source).replace(source.find(from), from.size(), to))) << to;
  }
}

TEST(Fingerprints, CoverSitesButNotTheirPlaces) {
  const auto of = [](const std::string& before, const std::string& color) {
    return fingerprint(before + "fn setup() { shade (p) { return vec4f(" + color + "); } }", "setup");
  };
  EXPECT_EQ(of("", "1"), of("fn frame() { shade (p) { return vec4f(0); } }\n\n", "1"));
  EXPECT_NE(of("", "1"), of("", "0.5"));
}

TEST(Uses, FollowCallsAndSites) {
  EXPECT_EQ(names(R"(var a = 1.0; var b = 2.0; var c = 3.0; var d = 4.0; fn f() -> f32 { return c; }
                     fn setup() { a = 2; shade (p) { return vec4f(f()); } } fn frame() { print(b, d); })",
                  "setup", &StateCode::uses),
            "a c");
  EXPECT_EQ(names("var a = 1; var b = a; var c = b;", "c", &StateCode::uses), "b");
}

TEST(Uses, MustComeAfterTheDeclaration) {
  EXPECT_EQ(errors_of("fn f() -> i32 { return b; }\nvar a: i32 = f();\nvar b = 1;"), "2:5 used-before-set");
  EXPECT_EQ(errors_of("var a = b;\nvar b = 1;"), "1:9 used-before-set");
  EXPECT_EQ(errors_of("fn f() -> i32 { return a; }\nvar a: i32 = f();"), "2:5 used-before-set");
}

TEST(Writes, IncludeAssignmentsThroughPointers) {
  EXPECT_EQ(writes(R"(var a = vec2f(); var b = vec2f(); var c = 1.0;
                      fn put(to: ptr<function, vec2f>, from: ptr<function, vec2f>) { to.x = from.y; }
                      fn pass(x: ptr<function, vec2f>, y: ptr<function, vec2f>) { put(y, x); }
                      fn setup() { var local = a; pass(&a, &b); pass(&a, &local); local.x = c; })"),
            "b");
}

TEST(Writes, ExcludeReadingAndCopyingPlainData) {
  EXPECT_EQ(writes(lists + "fn setup() { for (x in a) { b.push(x); } b[0] = a.len; }"), "b");
  EXPECT_EQ(writes(R"(var a = "x"; var b = list<string>(); fn setup() { b.push(a + "y"); b.push(a); })"), "b");
  EXPECT_EQ(writes(textures + "fn setup() { shade (p in b) { return a[p.xy]; } }"), "b");
}

TEST(Writes, IncludeWhatIsDrawnIntoOrCleared) {
  EXPECT_EQ(writes(textures + "fn setup() { a.clear(vec4f(1)); print(b.size); }"), "a");
  EXPECT_EQ(writes(textures + "fn setup() { b[vec2i(0)] = a[vec2i(0)]; }"), "b");
  EXPECT_EQ(writes(textures + "fn setup() { feedback (p in a) { return a[p.xy] + b[p.xy]; } }"), "a");
}

TEST(Writes, FollowLocalsParametersAndResults) {
  const std::string pick = "fn second(x: list<i32>, y: list<i32>) -> list<i32> { return y; }";
  EXPECT_EQ(writes(lists + "fn setup() { var l = list<i32>(); l = a; l.clear(); }"), "a");
  EXPECT_EQ(writes(lists + pick + "fn setup() { second(a, b).push(1); print(second(b, a).len); }"), "b");
  EXPECT_EQ(writes(lists + "fn get() -> list<i32> { return a; } fn setup() { get()[0] = b[0]; }"), "a");
  EXPECT_EQ(writes(lists + R"(fn swap(x: list<i32>, y: list<i32>, n: i32) -> list<i32> {
                                if (n == 0) { return x; }
                                return swap(y, x, n - 1);
                              }
                              fn setup() { swap(a, b, 1).clear(); })"),
            "a b");
}

TEST(Writes, FollowFieldsAndElements) {
  const std::string holder = "@reference struct Holder { picture: Texture, count: i32 }";
  EXPECT_EQ(writes(textures + holder + "fn setup() { let h = Holder(a, 0); h.picture.clear(vec4f()); }"), "a");
  EXPECT_EQ(writes(textures + holder + "fn setup() { let h = Holder(a, 0); h.count++; h.picture = b; }"), "");
  EXPECT_EQ(writes(textures + R"(fn add(to: list<Texture>, item: Texture) { let same = to; same.push(item); }
                                 fn setup() {
                                   let drawn = list<Texture>(); let kept = list<Texture>();
                                   add(drawn, a); add(kept, b);
                                   for (t in drawn) { t.clear(vec4f()); }
                                 })"),
            "a");
}

TEST(Writes, FollowAliasesThatInitialisersMake) {
  EXPECT_EQ(writes(lists + "var c = a; fn setup() { c.push(1); }"), "a c");
  EXPECT_EQ(writes(textures + "var both = [a, b]; fn setup() { a.clear(vec4f()); }"), "a");
  EXPECT_EQ(writes(textures + R"(var all = list<Texture>();
                                 fn keep(t: Texture) -> i32 { all.push(t); return all.len; }
                                 var slot = keep(b);
                                 fn setup() { all[0].clear(vec4f()); })"),
            "b all");
}

TEST(Writes, BelongToTheCodeThatMakesThem) {
  const std::string source = lists + R"(fn grow(l: list<i32>) -> list<i32> { l.push(1); return l; }
                                        var c = grow(a).len; var d = grow(list<i32>());
                                        fn setup() { grow(b); } fn frame() { grow(d); })";
  EXPECT_EQ(writes(source, "c"), "a");
  EXPECT_EQ(writes(source, "d"), "");
  EXPECT_EQ(writes(source), "b");
}

}  // namespace
}  // namespace limn::test
