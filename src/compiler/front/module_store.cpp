#include "compiler/front/module_store.hpp"

#include "compiler/standard_library.hpp"

namespace limn::front {

std::shared_ptr<const ast::File> ModuleStore::parse_translation(std::shared_ptr<const Source> text) {
  std::shared_ptr<ast::File> file = parser_.parse(std::move(text));
  file->translated = true;
  return file;
}

std::shared_ptr<const ast::File> ModuleStore::broken_file() {
  auto file = std::make_shared<ast::File>(std::make_shared<const Source>("", "", false));
  file->lost_track = true;
  return file;
}

std::shared_ptr<const ast::File> ModuleStore::user_file(std::shared_ptr<const Source> source) {
  std::shared_ptr<const ast::File>& file = user_[source->name()];
  if (!file || file->source->text() != source->text()) file = parser_.parse(std::move(source));
  return file;
}

std::shared_ptr<const ast::File> ModuleStore::standard_file(const std::string& path) {
  if (const auto found = standard_.find(path); found != standard_.end()) return found->second;
  for (const StandardFile& file : standard_files()) {
    if (file.path != path) continue;
    return standard_[path] = parser_.parse(std::make_shared<const Source>("std/" + path, std::string(file.text), true));
  }
  return nullptr;
}

}  // namespace limn::front
