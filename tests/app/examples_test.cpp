// What the project shows its users must work: the examples, and the code in the manual.

#include <gmock/gmock.h>

#include <set>

#include "app/examples.hpp"
#include "limn/resolver.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

using Examples = Program;

TEST_F(Examples, EachDrawsAPictureWithTheValidationLayerSilent) {
  const Strings examples = all_examples();
  ASSERT_FALSE(examples.empty());
  for (const std::string& path : examples) {
    Process process = start(with_example({"render", "--validate", "--frames", "3", "-o", "out.png"}, path));
    ASSERT_EQ(process.status(), 0) << path << process.err();
    const Picture picture = png("out.png");
    EXPECT_GT(std::set(picture.pixels.begin(), picture.pixels.end()).size(), 3) << path;
  }
}

TEST_F(Examples, NoneAllocatesInAnySteadyFrame) {
  for (const std::string& path : all_examples()) {
    Process process =
        start(with_example({"profile", "--backend", "null", "--warm-up", "120", "--frames", "120"}, path));
    ASSERT_EQ(process.status(), 0) << path << process.err();
    EXPECT_THAT(process.out(), testing::HasSubstr(" 0 allocations\n"));  // Or else it goes on to give the worst frame.
  }
}

Strings blocks_of(const std::string& page, const std::string& language) {
  const std::string opening = "```" + language + '\n';
  Strings blocks;
  for (size_t at = page.find(opening); at != std::string::npos; at = page.find(opening, at)) {
    at += opening.size();
    blocks.push_back(page.substr(at, page.find("```", at) - at));
  }
  return blocks;
}

/// A block of GLSL that starts with a file's name is there for the others to import.
TEST_F(Examples, TheCodeInTheManualCompiles) {
  Strings pages = files_in("docs", ".md");
  pages.push_back(test::source_path("README.md"));
  Strings command{"check", "--target", "vulkan"};
  for (const std::filesystem::path page : pages) {
    const std::string text = test::must(FileResolver(page.parent_path()).read(page.filename().string()));
    for (const std::string& code : blocks_of(text, "wgsl"))
      command.push_back(folder.write(page.stem().string() + "-" + std::to_string(command.size()) + ".limn", code));
    for (const std::string& code : blocks_of(text, "glsl")) {
      if (!code.starts_with("// ")) continue;
      const std::string path = folder.write(code.substr(3, code.find('\n') - 3), code);
      if (path.ends_with(".vert")) command.push_back(path);
    }
  }
  ASSERT_GT(command.size(), 7);
  Process process = start(command);
  EXPECT_EQ(process.status(), 0) << process.err();
}

}  // namespace
}  // namespace limn::app
