#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "compiler/front/parser.hpp"
#include "compiler/front/predeclared.hpp"
#include "compiler/toys/options.hpp"

namespace limn::front {

/// What outlives one compile: the names, and the syntax tree of each file as it last was.
class ModuleStore {
 public:
  static constexpr size_t max_source_bytes = size_t{16} << 20U;

  /// What a file in another language has become.
  struct Translation {
    std::shared_ptr<const ast::File> file;
    std::vector<Diagnostic> diagnostics;
    std::vector<std::pair<std::string, uint64_t>> reads;  ///< Each path that it asked for, with a hash of the answer.
    std::vector<std::string> flags;
    toys::Options toy;
  };

  Symbols symbols;
  const Predeclared predeclared{symbols};

  /// Parses it, unless the file of that name held the same last time.
  std::shared_ptr<const ast::File> user_file(std::shared_ptr<const Source> source);
  /// Keeps nothing.
  std::shared_ptr<const ast::File> parse(const std::string& name, const std::string& text) {
    return parser_.parse(std::make_shared<const Source>(name, text, false));
  }
  Translation& translation(const std::string& key) { return translations_[key]; }
  std::shared_ptr<const ast::File> parse_translation(std::shared_ptr<const Source> text);
  /// Stands for a file whose errors have been reported, so that what imports from it reports no more.
  static std::shared_ptr<const ast::File> broken_file();
  /// `path` is relative to `std/`. Null if there is no such file.
  std::shared_ptr<const ast::File> standard_file(const std::string& path);

 private:
  Parser parser_{symbols};
  std::map<std::string, std::shared_ptr<const ast::File>> user_;
  std::map<std::string, std::shared_ptr<const ast::File>> standard_;
  std::map<std::string, Translation> translations_;
};

}  // namespace limn::front
