// What the project shows its users must work: the examples, and the code in the manual.

#include <filesystem>
#include <set>

#include "app/process.hpp"
#include "limn/resolver.hpp"
#include "support/results.hpp"

namespace limn::app {
namespace {

Strings files_in(std::string_view folder, std::string_view extension) {
  Strings paths;
  for (const auto& entry : std::filesystem::directory_iterator(test::source_path(folder))) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  return paths;
}

using Examples = Program;

TEST_F(Examples, EachDrawsAPictureWithTheValidationLayerSilent) {
  const Strings examples = files_in("examples", ".limn");
  ASSERT_FALSE(examples.empty());
  for (const std::string& path : examples) {
    Process process = start({"render", path, "--validate", "--size", "96x54", "--frames", "3", "-o", "out.png"});
    ASSERT_EQ(process.status(), 0) << path << process.err();
    const Picture picture = png("out.png");
    EXPECT_GT(std::set(picture.pixels.begin(), picture.pixels.end()).size(), 3) << path;
  }
}

TEST_F(Examples, TheCodeInTheManualCompiles) {
  Strings pages = files_in("docs", ".md");
  pages.push_back(test::source_path("README.md"));
  Strings command{"check", "--target", "vulkan"};
  for (const std::filesystem::path page : pages) {
    const std::string text = test::must(FileResolver(page.parent_path()).read(page.filename().string()));
    constexpr std::string_view opening = "```wgsl\n";
    for (size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
      at += opening.size();
      const std::string name = page.stem().string() + "-" + std::to_string(at) + ".limn";
      command.push_back(folder.write(name, text.substr(at, text.find("```", at) - at)));
    }
  }
  ASSERT_GT(command.size(), 7);
  Process process = start(command);
  EXPECT_EQ(process.status(), 0) << process.err();
}

}  // namespace
}  // namespace limn::app
