#include "compiler/front/module_store.hpp"

#include "compiler/standard_library.hpp"

namespace limn::front {

std::shared_ptr<const ast::File> ModuleStore::user_file(const std::string& name, std::string text) {
  auto source = std::make_shared<const Source>(name, std::move(text), false);
  std::shared_ptr<const ast::File>& file = user_[name];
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
