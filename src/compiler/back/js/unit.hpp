#pragma once

#include <map>
#include <string>
#include <tuple>

#include "compiler/back/js/names.hpp"
#include "compiler/back/js/reach.hpp"
#include "compiler/front/check.hpp"

namespace limn::back::js {

/// The blueprints of all the units of one ES module, as the members of an object.
struct Blueprints {
  Namer names{vocabulary(), Namer::Scope::members};
  std::string text;
};

/// One compiled program, be it the author's or one of `std/`. It becomes a function that takes the core's runtime, and
/// holds the program's variables and functions. This keeps the names and the declarations that those share.
class Unit {
 public:
  Unit(ir::Module& module, const Program& program, const front::Inputs& inputs, Reach reach, Blueprints& blueprints);

  /// From the function's parameters to its closing brace. It returns an object with these members.
  std::string write(std::string_view members);

  const ir::Module& module;
  const SourceMap& sources;
  const Reach reach;
  /// The letters of the lanes that each of the runtime's primitives is given, once `write` has run.
  std::map<std::string_view, std::string> signatures;

  const Namer& names() const { return names_; }
  const std::string& function_name(ir::FunctionId id) const { return functions_.at(id); }
  const std::string& site_name(uint32_t blueprint) const { return sites_.at(blueprint); }
  /// Whether its parameter is a value that GPU code has reported, and so is among the words in transit.
  bool formats_report(ir::FunctionId id) const;
  /// Empty if the author gave it none.
  std::string_view local_name(const ir::Instruction& value) const;

  struct Global {
    bool in_array;
    std::vector<std::string> names;  ///< Of the array, or of each lane.
  };
  const Global& global(uint32_t index) const { return globals_.at(index); }

  // Each of these declares what it names, the first time.
  /// Such as `Dot.speed`, which is where that member starts.
  std::string member(ir::TypeRef structure, uint32_t index);
  /// An array that is never written.
  std::string table(const std::string& contents);
  std::string scratch(std::string_view name, ir::TypeRef type);

 private:
  void name_functions();
  void declare_global(uint32_t index, bool addressed);
  std::string declare(std::string_view name, std::string_view value);

  Namer names_{vocabulary(), Namer::Scope::members};
  std::map<std::tuple<uint32_t, uint32_t, ir::Op, ir::TypeRef>, std::string_view> locals_;
  std::map<ir::FunctionId, std::string> functions_;
  std::map<uint32_t, std::string> sites_;
  std::map<uint32_t, Global> globals_;
  std::map<ir::TypeRef, std::string> structures_;
  std::map<std::string, std::string> tables_;
  std::string constants_;
  std::string variables_;
};

}  // namespace limn::back::js
