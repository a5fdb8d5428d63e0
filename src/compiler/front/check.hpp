#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.hpp"
#include "compiler/diagnostics.hpp"
#include "compiler/front/module_store.hpp"
#include "compiler/ir/module.hpp"
#include "limn/resolver.hpp"

namespace limn::front {

/// What the author called a parameter or a local. Passes renumber instructions, but keep their spans.
struct LocalName {
  ir::Instruction value;
  std::string_view name;
};

/// Where the files of one compile come from, and a record of what was read.
struct Inputs {
  ModuleStore& store;
  Resolver* resolver;  ///< Null if the entry file is part of `std/`.
  std::string_view entry;
  const CompileOptions& options;

  SourceMap sources;
  std::vector<std::string> paths;
  uint64_t hash = 0;
  std::vector<std::shared_ptr<const ast::File>> additions;
  std::vector<bool> additions_in_force;
  std::vector<LocalName>* local_names = nullptr;  ///< Gathered only if this is set.
};

/// Reads the entry file and all that it imports, checks it, and lowers it into `module`. After an error, `module` is
/// of no use. Its names last as long as `inputs.store`, and its strings as long as `inputs`, until the store's next
/// compile.
void check(Inputs& inputs, ir::Module& module, Diagnostics& diagnostics);

}  // namespace limn::front
