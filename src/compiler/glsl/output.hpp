#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "compiler/glsl/text.hpp"

namespace limn::glsl {

/// A Limn module, or a part of one, that units are lifted into. It keeps their names apart.
class Output {
 public:
  explicit Output(std::string prefix = {});

  Text text;

  /// Keeps every declaration from hiding this name.
  void reserve(std::string_view name) { taken_.emplace(name); }
  /// A new name at module scope, as like GLSL's as can be. None starts as a local's does, with `_` and a digit.
  std::string claim(std::string_view wanted);
  /// The name of a struct with these members. Units that declare the same one share it.
  const std::string& structure(std::string_view name, const std::string& members);

  /// The name of an override, which units share too.
  const std::string& override(std::string_view name, std::string_view usual);

  /// For a member of a struct.
  static std::string member_name(std::string_view wanted);

 private:
  std::string prefix_;
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, std::string> shared_;
};

}  // namespace limn::glsl
