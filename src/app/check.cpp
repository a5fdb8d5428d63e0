#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/session.hpp"
#include "app/shader_file.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Place& place, const std::string& message) {
  return {{"file", place.file},
          {"line", place.line},
          {"column", place.column},
          {"length", place.length},
          {"message", message}};
}

void print_json(std::span<const Diagnostic> diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    Json item = to_json(diagnostic.place, diagnostic.message);
    item["severity"] = diagnostic.severity == Severity::error ? "error" : "warning";
    item["id"] = diagnostic.id;
    item["notes"] = Json::array();
    for (const Note& note : diagnostic.notes) item["notes"].push_back(to_json(note.place, note.message));
    list.push_back(std::move(item));
  }
  std::puts(list.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace

Result<Status> check(const CheckOptions& options) {
  Compiler compiler;
  std::vector<Diagnostic> all;
  for (const std::string& path : options.files) {
    LIMN_TRY(check_standard_folder(path, options.standard_folder));
    ShaderFile file = ShaderFile::compile(compiler, path, options.targets,
                                          {.standard_folder = options.standard_folder, .toy = options.toy});
    std::ranges::move(file.diagnostics, std::back_inserter(all));
  }
  if (options.json) {
    print_json(all);
  } else {
    std::ranges::for_each(all, report);
  }
  return std::ranges::count(all, Severity::error, &Diagnostic::severity) == 0 ? Status::ok : Status::bad_input;
}

}  // namespace limn::app
