#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "compiler/front/parser.hpp"
#include "compiler/front/predeclared.hpp"

namespace limn::front {

/// What outlives one compile: the names, and the syntax tree of each file as it last was.
class ModuleStore {
 public:
  static constexpr size_t max_source_bytes = size_t{16} << 20U;

  Symbols symbols;
  const Predeclared predeclared{symbols};

  /// Parses `text`, unless the file of that name held the same last time.
  std::shared_ptr<const ast::File> user_file(const std::string& name, std::string text);
  /// Keeps nothing.
  std::shared_ptr<const ast::File> parse(const std::string& name, const std::string& text) {
    return parser_.parse(std::make_shared<const Source>(name, text, false));
  }
  /// `path` is relative to `std/`. Null if there is no such file.
  std::shared_ptr<const ast::File> standard_file(const std::string& path);

 private:
  Parser parser_{symbols};
  std::map<std::string, std::shared_ptr<const ast::File>> user_;
  std::map<std::string, std::shared_ptr<const ast::File>> standard_;
};

}  // namespace limn::front
