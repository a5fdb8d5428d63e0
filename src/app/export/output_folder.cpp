#include "app/export/output_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "limn/resolver.hpp"

namespace limn::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_path = "limn/exported.txt";
constexpr std::string_view list_heading =
    "The next `limn export` may replace or remove these, unless they have changed:\n";

std::string line_for(std::string_view path, std::string_view bytes) {
  return fmt::format("{:016x} {}", hash_text(bytes), path);
}

bool is_plain_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(fs::symlink_status(path, missing));
}

/// The files that an export wrote, and that are still as it left them.
std::set<std::string> exported_files(const fs::path& folder) {
  FileResolver files(folder);
  const std::string list = files.read(list_path).value_or("");
  if (!list.starts_with(list_heading) || !is_plain_file(folder / list_path)) return {};
  std::set<std::string> paths{std::string(list_path)};
  std::istringstream lines(list.substr(list_heading.size()));
  for (std::string line; std::getline(lines, line);) {
    const fs::path path = line.substr(line.find(' ') + 1);
    if (path.is_absolute() || std::count(path.begin(), path.end(), "..") != 0 || !is_plain_file(folder / path))
      continue;
    const Result<std::string> bytes = files.read(path.string());
    if (bytes && line == line_for(path.string(), *bytes)) paths.insert(path);
  }
  return paths;
}

/// Takes away again those that it made and that are empty in the end.
class NewFolders {
 public:
  NewFolders() = default;
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders() {
    std::error_code not_empty;
    for (; !made_.empty(); made_.pop_back()) fs::remove(made_.back(), not_empty);
  }

  Result<> make(const fs::path& folder) {
    fs::path so_far;
    for (const fs::path& part : folder) {
      so_far /= part;
      std::error_code error;
      if (fs::create_directory(so_far, error)) made_.push_back(so_far);
      if (error)
        return fail_system("cannot-write", "cannot make the folder '{}': {}", so_far.string(), error.message());
    }
    return {};
  }

 private:
  std::vector<fs::path> made_;
};

}  // namespace

Result<> write_site(const std::string& folder, const Files& files) {
  std::string list(list_heading);
  for (const auto& [path, bytes] : files) list += line_for(path, *bytes) + '\n';
  Files all = files;
  all.emplace(list_path, share(std::move(list)));

  const fs::path root(folder);
  std::set<std::string> stale = exported_files(root);
  std::error_code ignored;
  for (const auto& [path, bytes] : all) {
    if (stale.erase(path) != 0 || !fs::exists(fs::symlink_status(root / path, ignored))) continue;
    return fail("bad-call", "'{}' is not as an export left it, and would be lost; move it, or choose another folder",
                (root / path).string());
  }

  NewFolders folders;
  StagedFiles staged;
  for (const auto& [path, bytes] : all) {
    LIMN_TRY(folders.make((root / path).parent_path()));
    LIMN_TRY(staged.write(root / path, *bytes));
  }
  LIMN_TRY(staged.commit());
  for (const std::string& path : stale) {
    fs::remove(root / path, ignored);
    const fs::path parent = (root / path).parent_path();
    if (!fs::is_symlink(parent, ignored)) fs::remove(parent, ignored);  // Only if that leaves it empty.
  }
  return {};
}

}  // namespace limn::app
