#include "support/scratch.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/check.hpp"

namespace limn::test {

namespace fs = std::filesystem;

Scratch::Scratch() : folder_(fs::temp_directory_path() / "limn-XXXXXX") {
  LIMN_CHECK(mkdtemp(folder_.data()) != nullptr);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const { return fs::path(folder_) / name; }

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string source_path(std::string_view name) { return fs::path(LIMN_SOURCE_DIR) / name; }

std::string corpus_path(std::string_view name) {
  const char* corpus = std::getenv("LIMN_CORPUS");
  return corpus != nullptr && *corpus != '\0' ? std::string(fs::path(corpus) / name) : std::string();
}

}  // namespace limn::test
