#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>

#include "app/process.hpp"

namespace limn::app {
namespace {

using testing::HasSubstr;
using testing::Not;

bool contains(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

class PipedRepl : public Program {
 protected:
  Process start_reading(const std::string& input, const std::string& file) const {
    return {{"sh", "-c", R"(exec "$0" repl $1 --headless --backend null --size 8x8 --time-limit 0.2 <"$2")",
             LIMN_PROGRAM, file, input},
            folder.folder()};
  }

  /// Gives standard output.
  std::string script(std::string_view lines, const std::string& file = "") {
    folder.write("input", lines);
    Process process = start_reading("input", file);
    status = process.status();
    errors = process.err();
    return process.out();
  }

  int status = 0;
  std::string errors;
};

TEST_F(PipedRepl, PrintsExpressionsAndRunsTheRest) {
  EXPECT_EQ(script("1 + 2\n"
                   "var n = 4\n"
                   "fn twice(x: i32) -> i32 {\n  // A comment with a }\n  return x * 2;\n}\n"
                   "twice(n);\n"
                   "n += 1; n  // The same frame.\n"
                   "let items = list<vec2f>(); items.push(vec2f(1,\n 2))\n"
                   "for (item in items)\n{ print(\"\\{{item}\"); }\n"
                   "/* a\n comment */\n\n"
                   "n *\n  10\n"
                   "import std::transform::pi\n"
                   "pi > 3"),
            "3\n8\n5\n{(1, 2)\n50\ntrue\n");
  EXPECT_EQ(errors, "");
  EXPECT_EQ(status, 0);
}

TEST_F(PipedRepl, AnErrorIsShownInWhatWasTypedAndLeavesTheEarlierDefinition) {
  EXPECT_EQ(script("fn f() -> i32 { return 1; }\n"
                   "fn f() -> i32 {\n  return nothing;\n}\n"
                   "print(\"é\"); f() + missing\n"
                   "} fn g() {\n"
                   "f()\n"
                   "fn open() {\n"),
            "1\n");
  EXPECT_THAT(errors, HasSubstr("<2>:2:10: error[unknown-name]"));
  EXPECT_THAT(errors, HasSubstr("<3>:1:19: error[unknown-name]"));
  EXPECT_THAT(errors, HasSubstr("| print(\"é\"); f() + missing\n"));
  EXPECT_THAT(errors, HasSubstr("<4>:1:1: error[syntax]"));
  EXPECT_THAT(errors, HasSubstr("<6>:1:11: error[syntax]"));
  EXPECT_EQ(status, 1);
}

TEST_F(PipedRepl, ATypeErrorBeforeAClosingBracketIsNoSyntaxError) {
  EXPECT_EQ(script("vec2f(1, 2) * vec3f(1)\n(1 + true)\n"), "");
  EXPECT_THAT(errors, HasSubstr("vec3f"));
  EXPECT_THAT(errors, HasSubstr("<2>:1:"));
  EXPECT_THAT(errors, Not(HasSubstr("error[syntax]")));
}

TEST_F(PipedRepl, LinesMayEndWithCarriageReturns) {
  EXPECT_EQ(script("1 + 2\rvar n = 4 // Four.\rn *\r\n2\r\n\rn\n"), "3\n8\n4\n");
  EXPECT_EQ(errors, "");
  script("1 +\r\nmissing\r\n");
  EXPECT_THAT(errors, HasSubstr("<1>:2:1: error[unknown-name]"));
}

TEST_F(PipedRepl, ALineThatFailsChangesNothing) {
  save("var n = 1; var items = list<i32>(); fn setup() { items.push(7); } fn frame() {}");
  EXPECT_EQ(script("n = 2; items[0] = 8; items[5]\n"
                   "while (true) { n++; items.push(n); }\n"
                   "var big = items[9]\n"
                   "print(n, items)\n",
                   "main.limn"),
            "1 [7]\n");
  EXPECT_THAT(errors, HasSubstr("<1>:1:22: error[out-of-range]"));
  EXPECT_THAT(errors, HasSubstr("error[time-limit]"));
}

TEST_F(PipedRepl, ARedefinitionKeepsStateAsASaveDoes) {
  save(R"(fn first() -> i32 { return 1; }
          fn step() -> i32 { return 0; }
          var derived = first();
          var total = 0;
          var reloads = 0;
          fn frame() { total = max(total, step()); reloads += i32(env.reloaded); })");
  EXPECT_EQ(script("derived = 5; total = 3\nprint(derived, total, reloads)\n"
                   "fn step() -> i32 { return 4; }\nprint(derived, total, reloads)\n"
                   "fn first() -> i32 { return 2; }\nprint(derived, total, reloads)\n"
                   "var mine = 1\nmine++\nvar mine = 1\nmine\n",
                   "main.limn"),
            "5 3 0\n5 4 1\n2 4 2\n1\n");
}

TEST_F(PipedRepl, AStoppedProgramCanBeLookedAtAndResumesAtADefinition) {
  save("var n = 0; fn frame() { n++; assert(false); }");
  EXPECT_EQ(script("n\nn\nfn frame() { n = 9; }\nn\n", "main.limn"), "1\n1\n9\n");
  EXPECT_EQ(status, 0);
}

TEST_F(PipedRepl, StagesThatStopFittingAreAWarning) {
  EXPECT_EQ(script("@vertex fn place() -> @builtin(position) vec4f { return vec4f(1); }\n"
                   "@fragment\nfn paint() -> @location(0) vec4f { return vec4f(1); }\n"
                   "program solid { vertex: place, fragment: paint }\n"
                   "@fragment fn paint(@location(3) tint: vec4f) -> @location(0) vec4f { return tint; }\n"
                   "1\nlet other = 2\n"),
            "1\n");
  EXPECT_THAT(errors, HasSubstr("warning["));
  EXPECT_EQ(errors.find("warning["), errors.rfind("warning[")) << errors;
  EXPECT_EQ(status, 0) << errors;
}

TEST_F(PipedRepl, StatementsDrawOnOneCanvas) {
  folder.write("input",
               "shade (p) { return vec4f(1, 0, 0, 1); }\n1\nfn unrelated() {}\n"
               "shade (p, blend: .add) { return vec4f(0, 1, 0, 0); }\n"
               "shade (p) { return vec4f(0, 0, 1, 1); } assert(false)\n"
               "gpu.sync(); canvas[vec2i(0)].rgb\n");
  Process process({"sh", "-c", R"(exec "$0" repl --headless --size 4x4 <input)", LIMN_PROGRAM}, folder.folder());
  EXPECT_EQ(process.status(), 1);
  EXPECT_EQ(process.out(), "1\n(1, 1, 0)\n");
}

TEST_F(PipedRepl, ASaveKeepsTheTypedDefinitionsThatItDoesNotTouch) {
  const std::string ticks = "fn frame() { if (env.reloaded) { print(a(), b()); } }";
  save("const k = 1; fn a() -> i32 { return 1; } fn b() -> i32 { return 1; }" + ticks);
  ASSERT_EQ(mkfifo(folder.path("fifo").c_str(), 0600), 0);
  const int pipe = open(folder.path("fifo").c_str(), O_RDWR | O_CLOEXEC);
  Process process = start_reading("fifo", "main.limn");
  const auto type = [&](std::string_view lines) { EXPECT_GT(write(pipe, lines.data(), lines.size()), 0); };
  const auto prints = [&](std::string_view end) { return eventually([&] { return process.out().ends_with(end); }); };

  type("fn a() -> i32 { return 2; }\nfn uses_k() -> i32 { return k; }\nfn b() -> i32 { return 2; }\n");
  ASSERT_TRUE(prints("2 2\n"));
  save("fn a() -> i32 { /* The same. */ return 1; } fn b() -> i32 { return 3; }" + ticks);
  ASSERT_TRUE(prints("2 3\n"));
  EXPECT_THAT(process.err(), HasSubstr("<2>:1:1: warning[definition-dropped]"));
  EXPECT_THAT(process.err(), HasSubstr("<3>:1:1: warning[definition-dropped]"));

  save("fn a( {");
  ASSERT_TRUE(eventually([&] { return contains(process.err(), "error[syntax]"); }));
  type("a() + b()\n");
  EXPECT_TRUE(prints("5\n"));

  folder.write("lib.limn", "fn value() -> i32 { return 6; }");
  save("fn a() -> i32 { return 1; } fn b() -> i32 { return 4; }" + ticks);
  ASSERT_TRUE(prints("2 4\n"));
  type("fn a() -> i32 { return package::lib::value(); }\n");
  ASSERT_TRUE(prints("6 4\n"));
  folder.write("lib.limn", "fn value() -> i32 { return slip; }");
  ASSERT_TRUE(eventually([&] { return contains(process.err(), "lib.limn:1:28: error"); }));
  folder.write("lib.limn", "fn value() -> i32 { return 7; }");
  EXPECT_TRUE(prints("7 4\n"));
  close(pipe);
  EXPECT_EQ(process.status(), 0);
}

/// The REPL on a pseudo-terminal of its own.
class TerminalRepl : public Program {
 protected:
  ~TerminalRepl() override { close(master_); }

  void start_with(std::string_view source) {
    save(source);
    ASSERT_EQ(grantpt(master_) | unlockpt(master_), 0);
    const winsize size{24, 80};
    ioctl(master_, TIOCSWINSZ, &size);
    process.emplace(
        Strings{"sh", "-c",
                R"(exec setsid -c "$0" repl main.limn --headless --backend null --time-limit 0 <>"$1" >&0 2>&0)",
                LIMN_PROGRAM, ptsname(master_)},
        folder.folder(), Strings{"TERM=xterm"});
    ASSERT_TRUE(shows("> "));
  }

  void press(std::string_view keys) const { ASSERT_GT(write(master_, keys.data(), keys.size()), 0); }

  /// Waits for the text, and forgets all up to its end.
  bool shows(std::string_view text) {
    const bool found = eventually([&] {
      std::array<char, 4096> bytes{};
      screen.append(bytes.data(), std::max<ssize_t>(::read(master_, bytes.data(), bytes.size()), 0));
      return contains(screen, text);
    });
    if (found) screen.erase(0, screen.find(text) + text.size());
    return found;
  }

  std::optional<Process> process;
  std::string screen;

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
};

TEST_F(TerminalRepl, EditsLinesAndRecallsThem) {
  start_with("");
  press(
      "20 + 1\x01"
      "1\r");
  ASSERT_TRUE(shows("121\r\n> ")) << screen;
  press(
      "\x1B[A\x05"
      "0\r");
  ASSERT_TRUE(shows("130\r\n> ")) << screen;
  press("(\"é\"\r");
  ASSERT_TRUE(shows(". ")) << screen;
  press(").len + 700\r");
  ASSERT_TRUE(shows("701\r\n> ")) << screen;
  press("\x04");
  EXPECT_EQ(process->status(), 0);
}

TEST_F(TerminalRepl, ControlCEndsOnlyTheLine) {
  start_with("var n = 40; fn frame() { for (i in 0..100000) {} }");
  press("fn unfinished() {\r");
  ASSERT_TRUE(shows(". ")) << screen;
  press("\x03");
  ASSERT_TRUE(shows("^C\r\n> ")) << screen;
  press("for (i in 0..20000) { print(\"busy\"); } while (true) { n++; }\r");
  ASSERT_TRUE(shows("busy\r\n")) << screen;
  press("\x03");
  ASSERT_TRUE(shows("error[interrupted]")) << screen;
  ASSERT_TRUE(shows("\n> ")) << screen;
  press("let then = env.frame\rvec2(n + 2, sign(env.frame - then))\r");
  ASSERT_TRUE(shows("(42, 1)")) << screen;
  EXPECT_EQ(process->stop(SIGTERM), 0);
}

TEST_F(TerminalRepl, PrintsGoAboveTheLineThatIsBeingTyped) {
  start_with("fn frame() { print(\"tick\"); }");
  press("half");
  ASSERT_TRUE(shows("\r\x1B[Jtick\r\n> half")) << screen;
  EXPECT_THAT(screen, Not(HasSubstr("halftick")));
}

}  // namespace
}  // namespace limn::app
