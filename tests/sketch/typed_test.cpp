#include "sketch/typed.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace limn::sketch {
namespace {

using testing::ElementsAre;

TEST(TypedText, IsUnfinishedOnlyWhereMoreMustFollow) {
  for (const char* text : {"f(1,", "[1", "fn f()", "@slider(0, 1)", "1 +", "var x =", "if (a) { } else", "/* a"}) {
    EXPECT_TRUE(outline_of(text).unfinished) << text;
  }
  for (const char* text : {"", "n++", "a < b", "var x: list<i32>", "\"(\"", "f() // (", "\"open (", "1)", "{ }"}) {
    EXPECT_FALSE(outline_of(text).unfinished) << text;
  }
}

TEST(TypedText, IsCutWhereDeclarationsAndOtherCodeMeet) {
  EXPECT_THAT(split_typed("let a = 1; fn f() { g(); } a; { let b = 2; } enum E { x } program.run()"),
              ElementsAre("let a = 1; fn f() { g(); } ", "a; { let b = 2; } ", "enum E { x } ", "program.run()"));
  EXPECT_THAT(split_typed(" // Nothing.\n;"), ElementsAre());
}

TEST(TypedText, AnyTextIsCutWithoutLossAndItsErrorsStayInsideIt) {
  const std::array words{"fn", "var", "let", "x",  "f(", "(", ")",  "{",  "}",  ";", "=", "@",    "<",
                         ">",  "\"",  "\n",  "\r", " ",  "é", "/*", "*/", "//", "1", "+", "else", "\xF0"};
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (uint32_t count = random() % 10; count > 0; --count) text += words[random() % words.size()];
    const std::vector<std::string> pieces = split_typed(text);
    if (pieces.empty()) continue;
    ASSERT_EQ(std::accumulate(pieces.begin(), pieces.end(), std::string()), text);

    const TypedCode code({"<1>", pieces[0]});
    const Source made("<1>", code.addition().text, false);
    const Place end = Source("<1>", pieces[0], false).place(static_cast<uint32_t>(pieces[0].size()), 0);
    Diagnostic error{.place = made.place(random() % (made.text().size() + 1), 1)};
    code.show_as_typed(error);
    ASSERT_LE(std::pair(error.place.line, error.place.column), std::pair(end.line, end.column)) << text;
    ASSERT_THAT(pieces[0], testing::HasSubstr(error.place.excerpt));
  }
}

}  // namespace
}  // namespace limn::sketch
