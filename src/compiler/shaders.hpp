#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "blueprint/features.hpp"
#include "blueprint/source.hpp"
#include "compiler/variant.hpp"

namespace limn {

namespace front {
class ModuleStore;
}
namespace ir {
struct Module;
}

/// The entry points and named programs of a source that has compiled. Each is good alone, and `link` joins them.
/// Any thread may use it, and it may outlive its compiler.
class Shaders {
 public:
  struct Entry {
    std::string name;  ///< With its module's path, as in `package::lib::place`, unless it is in the entry file.
    ShaderStage stage;
    Place place;
  };
  struct Named {
    std::string name;
    std::vector<std::string> stages;
    Place place;
  };
  /// A `@surface` or `@pixel_effect` function.
  struct Chainable {
    using Parameter = NamedValue;

    std::string name;  ///< As for an `Entry`.
    ChainKind kind;
    std::vector<Parameter> parameters;  ///< Those after the hook's.
    Place place;
    bool moves_vertices = false;   ///< It is a surface that may change the `position`.
    bool needs_fragments = false;  ///< It would not do the same in a compute stage.
  };
  struct Variable {
    std::string name;  ///< Such as `tint`, `material.tint` or `light.color`.
    uint32_t group;
  };

  /// `names` holds the text that `module` refers to.
  Shaders(std::unique_ptr<ir::Module> module, SourceMap sources, std::shared_ptr<const front::ModuleStore> names);
  ~Shaders();

  // The user's own. Those of `std/` can be linked too.
  std::span<const Entry> entry_points() const { return entries_; }
  std::span<const Named> programs() const { return programs_; }

  std::span<const Named> standard_programs() const { return standard_programs_; }
  std::span<const Chainable> chainables() const { return chainables_; }
  /// Every name that a value or a resource could be given for, whether or not any code uses it.
  std::span<const Variable> variables() const { return variables_; }

  // A name needs no path if only one has it, and the user's own wins over that of `std/`.
  bool has_program(std::string_view name) const;
  Result<const Chainable*> find_chainable(std::string_view name) const;
  /// The stages may come in any order. A program with no hook ignores the chain.
  Result<Blueprint> link(std::span<const std::string> entry_points, CodeTargets targets,
                         const Variant& variant = {}) const;
  Result<Blueprint> link(std::string_view program, CodeTargets targets, const Variant& variant = {}) const;

 private:
  std::shared_ptr<const front::ModuleStore> names_;
  SourceMap sources_;
  std::vector<Entry> entries_;
  std::vector<Named> programs_;
  std::vector<Named> standard_programs_;
  std::vector<Chainable> chainables_;
  std::vector<Variable> variables_;
  mutable std::mutex mutex_;  ///< Linking adds types and constants to the module.
  std::unique_ptr<ir::Module> module_;
};

}  // namespace limn
