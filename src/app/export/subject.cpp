#include "app/export/subject.hpp"

#include <filesystem>

#include "app/export/file_kinds.hpp"
#include "app/session.hpp"
#include "base/fail.hpp"
#include "base/numbers.hpp"

namespace limn::app {

namespace fs = std::filesystem;

Result<Subject> Subject::open(const SiteOptions& options) {
  const SessionOptions& session = options.session;
  LIMN_LET(const EntryFile file, EntryFile::open(session));
  Subject subject;
  subject.folder_ = file.folder;
  subject.name = subject.entry = file.name;
  if (is_model(file.name)) {
    ModelOptions model = session.model;
    if (!model.environment.empty()) model.environment = subject.disguise(model.environment);
    subject.viewer_ = write_viewer(file.name, model, session.background);
    subject.entry = viewer_entry;
  }
  if (file.is_toy) {
    subject.adopt_toy(session);
  } else {
    subject.settings = session.settings;
  }
  for (const std::string& given : options.assets) LIMN_TRY(subject.list_assets(given));
  return subject;
}

Result<std::string> Subject::read(std::string_view path) {
  return path == viewer_entry ? viewer_ : FileResolver("").read(display_name(path));
}

std::string Subject::display_name(std::string_view path) const {
  if (path == viewer_entry) return std::string(path);
  const size_t slash = path.find('/');
  const auto other =
      slash == std::string_view::npos ? other_folders_.end() : other_folders_.find(path.substr(0, slash));
  return other == other_folders_.end() ? fs::path(folder_) / path : fs::path(other->second) / path.substr(slash + 1);
}

/// The whole folder is needed, since a cube's other faces lie beside the one that is named.
std::string Subject::disguise(const std::string& given) {
  const fs::path path(given);
  const std::string alias = fmt::format("<{}>", other_folders_.size() + 1);
  other_folders_[alias] = path.parent_path();
  return alias / path.filename();
}

void Subject::adopt_toy(const SessionOptions& options) {
  const auto portable = [&](const std::string& medium) {
    constexpr std::string_view cube = "cube:";
    if (medium.empty() || medium == "keyboard" || medium == "camera" || medium == "microphone") return medium;
    return medium.starts_with(cube) ? std::string(cube) + disguise(medium.substr(cube.size())) : disguise(medium);
  };
  toy.stand_ins = options.toy.stand_ins;
  std::ranges::transform(options.toy.channels, toy.channels.begin(), portable);
  for (const std::string& setting : options.settings) {
    const size_t equals = setting.find('=');
    const std::string value(equals == std::string::npos ? "" : trim(std::string_view(setting).substr(equals + 1)));
    // Only the translation knows which inputs take a file. No number, colour or option looks like one.
    std::error_code missing;
    const bool is_file = value.starts_with("cube:") || is_asset(value) ||
                         (parse_numbers(value).empty() && fs::is_regular_file(value, missing));
    toy.settings.push_back(is_file ? setting.substr(0, equals + 1) + portable(value) : setting);
  }
}

Result<> Subject::list_assets(const std::string& given) {
  const auto add = [&](const fs::path& file) {
    const fs::path home = fs::absolute(fs::path(folder_) / ".").lexically_normal();
    listed_assets.insert(fs::absolute(file).lexically_normal().lexically_relative(home));
  };
  std::error_code error;
  if (!fs::is_directory(given, error)) return FileResolver("").read(given).map([&](const auto&) { add(given); });
  for (fs::directory_iterator each(given, error), end; !error && each != end; each.increment(error)) {
    if (is_asset(each->path().string())) add(each->path());
  }
  if (error) return fail("unreadable-file", "cannot read the folder '{}': {}", given, error.message());
  return {};
}

void report_to_author(Diagnostic diagnostic) {
  if (diagnostic.place.file == viewer_entry) diagnostic.place = {};
  report(diagnostic);
}

}  // namespace limn::app
