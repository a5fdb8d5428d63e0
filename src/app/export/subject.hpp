#pragma once

#include "app/export/commands.hpp"
#include "limn/resolver.hpp"
#include "sketch/readings.hpp"

namespace limn::app {

/// What a site is made of: the entry file and the options that bear on it, with no path that says where on this machine
/// anything lies. The folder of each file that an option names goes by `<1>`, `<2>` and so on.
class Subject final : public Resolver {
 public:
  static Result<Subject> open(const SiteOptions& options);

  Result<std::string> read(std::string_view path) override;
  /// The path on disk.
  std::string display_name(std::string_view path) const override;

  std::string name;  ///< Of the file, without its folder.
  std::string entry;
  toys::Options toy;
  std::vector<std::string> settings;  ///< Of widget variables. A toy has its own.
  sketch::PathSet listed_assets;

 private:
  std::string disguise(const std::string& given);
  void adopt_toy(const SessionOptions& options);
  Result<> list_assets(const std::string& given);

  std::string folder_;
  std::string viewer_;
  std::map<std::string, std::string, std::less<>> other_folders_;
};

/// Writes it to standard error, less any place in a model's viewer, which nobody wrote or can mend.
void report_to_author(Diagnostic diagnostic);

}  // namespace limn::app
