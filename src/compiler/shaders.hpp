#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "blueprint/source.hpp"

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
  struct Variable {
    std::string name;  ///< Such as `tint`, `material.tint` or `light.color`.
    uint32_t group;
  };

  /// `names` holds the text that `module` refers to.
  Shaders(std::unique_ptr<ir::Module> module, SourceMap sources, std::shared_ptr<const front::ModuleStore> names);
  ~Shaders();

  std::span<const Entry> entry_points() const { return entries_; }
  std::span<const Named> programs() const { return programs_; }
  /// Every name that a value or a resource could be given for, whether or not any code uses it.
  std::span<const Variable> variables() const { return variables_; }

  /// The stages may come in any order. A name needs no path if only one entry point has it.
  Result<Blueprint> link(std::span<const std::string> entry_points, CodeTargets targets) const;
  Result<Blueprint> link(std::string_view program, CodeTargets targets) const;

 private:
  Result<size_t> find_entry(std::string_view name) const;

  std::shared_ptr<const front::ModuleStore> names_;
  SourceMap sources_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string_view, size_t> entry_by_name_;
  std::vector<Named> programs_;
  std::unordered_map<std::string_view, size_t> program_by_name_;
  std::vector<Variable> variables_;
  mutable std::mutex mutex_;  ///< Linking adds types and constants to the module.
  std::unique_ptr<ir::Module> module_;
};

}  // namespace limn
