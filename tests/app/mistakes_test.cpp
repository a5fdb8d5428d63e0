// Slips that are easy to make, and that must neither pass in silence nor leave a mess.

#include <gmock/gmock.h>

#include <filesystem>

#include "app/process.hpp"

namespace limn::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Mistakes : public Program {
 protected:
  Process render_to(const std::string& output) {
    return start({"render", "main.limn", "--backend", "null", "--size", "4x4", "-o", output});
  }
};

TEST_F(Mistakes, AFileWithNoHookGetsAWarning) {
  for (const char* source : {"", "fn main() {}", "fn Frame() {}"}) {
    save(source);
    Process process = render_to("out.png");
    EXPECT_EQ(process.status(), 0);
    EXPECT_THAT(process.err(), HasSubstr("main.limn:1:1: warning[nothing-to-run]"));
  }
}

TEST_F(Mistakes, ASaveThatLosesFrameGetsAWarning) {
  save("fn setup() { print(1); } fn frame() {}");
  const Process process = start({"run", "main.limn", "--headless", "--backend", "null"});
  ASSERT_TRUE(eventually([&] { return process.out() == "1\n"; }));
  EXPECT_EQ(process.err(), "");
  save("fn setup() { print(1); } fn frames() {}");
  EXPECT_TRUE(eventually([&] { return process.err().find("warning[no-frame]") != std::string::npos; }));
}

TEST_F(Mistakes, AClosedPipeLeavesNoPartialFiles) {
  save("fn frame() { print(env.frame); }");
  Process shell({"sh", "-c", R"("$0" render main.limn --backend null --size 4x4 --frames 100000 -o p%d.png | head -3)",
                 LIMN_PROGRAM},
                folder.folder());
  EXPECT_EQ(shell.status(), 0);
  EXPECT_EQ(shell.out(), "0\n1\n2\n");
  EXPECT_THAT(files(), ElementsAre("main.limn"));
}

TEST_F(Mistakes, AnOutputIsWrittenThroughSymbolicLinks) {
  save("fn frame() {}");
  std::filesystem::create_directory(folder.path("shots"));
  std::filesystem::create_symlink("shots/latest.png", folder.path("link.png"));
  std::filesystem::create_symlink("first.png", folder.path("shots/latest.png"));
  EXPECT_EQ(render_to("link.png").status(), 0);
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path("link.png")));
  EXPECT_EQ(png("shots/first.png").width, 4);

  std::filesystem::create_symlink("loop.png", folder.path("loop.png"));
  Process looping = render_to("loop.png");
  EXPECT_EQ(looping.status(), 3);
  EXPECT_THAT(looping.err(), HasSubstr("error[cannot-write]"));
}

TEST_F(Mistakes, AMisspeltCommandIsNamed) {
  Process process = start({"rendr", "main.limn"});
  EXPECT_EQ(process.status(), 2);
  EXPECT_THAT(process.err(), HasSubstr("there is no command 'rendr'"));
}

}  // namespace
}  // namespace limn::app
