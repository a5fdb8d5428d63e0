#include "compiler/passes/trial_links.hpp"

#include <algorithm>

#include "compiler/passes/features.hpp"
#include "compiler/passes/link.hpp"
#include "compiler/passes/tailoring.hpp"

namespace limn::passes {
namespace {

using namespace ir;

class Trials {
 public:
  Trials(Module& module, std::vector<NamedValue>* shared, Diagnostics& diagnostics)
      : module_(module), shared_(shared), diagnostics_(diagnostics), globals_(module.globals.size()) {}

  void link_entry(const Entry& entry) { share(link_stages({entry}, false)); }

  void link_alone(const ir::Callable& function) {
    const auto linked = [&] {
      const std::array chain{&function};
      Tailoring tailoring(module_, {}, chain, diagnostics_);
      std::vector stages{tailoring.trial_stage(ShaderStage::fragment)};
      if (function.kind == CallKind::surface) stages.push_back(tailoring.trial_stage(ShaderStage::vertex));
      return link_stages(std::move(stages), true);
    };
    share(linked());  // Only once the tailoring has taken back what it added.
  }

  void export_shared() {
    if (values_.empty()) return;
    getter_.result = module_.types.structure("Shared", members_);
    build_.statement(Op::return_from, {build_.emit(Op::construct, getter_.result, values_)});
    module_.exports.push_back(
        {std::string(Features::shared_export), static_cast<FunctionId>(module_.functions.size())});
    module_.functions.push_back(std::move(getter_));
  }

 private:
  struct Used {
    HostPaths paths;
    std::vector<std::pair<PathId, std::string_view>> taken;
  };

  Used link_stages(std::vector<Entry> stages, bool has_chain) {
    build_.span = stages[0].span;
    ProgramInputs inputs = inputs_for(module_, stages, has_chain);
    Blueprint unused;
    link(module_, std::move(stages), inputs, unused, diagnostics_);
    auto taken = shared_ != nullptr ? inputs.taken() : decltype(Used::taken)();
    return {std::move(inputs.paths()), std::move(taken)};
  }

  /// The renderer gives the arguments of a chain, and the uniforms of `std/`.
  bool is_the_programs(const HostPaths& paths, PathId id) const {
    if (id == 0) return true;
    const HostPath& path = paths[id];
    if (path.op != Op::global) return is_the_programs(paths, path.base) && is_the_programs(paths, path.other);
    if (path.immediate >= globals_) return false;
    const Global& global = module_.globals[path.immediate];
    return !global.in_named_group || !global.name.starts_with("std::");
  }

  void share(const Used& used) {
    if (diagnostics_.failed()) return;
    std::vector<PathId> wanted;
    for (const auto& [path, name] : used.taken) {
      if (!is_the_programs(used.paths, path) || std::ranges::count(members_, name, &Member::name) != 0) continue;
      wanted.push_back(path);
      members_.push_back({name, used.paths[path].type});
      shared_->push_back(describe_value(name, used.paths[path].type));
    }
    if (!wanted.empty()) std::ranges::copy(used.paths.evaluate(build_, {}, wanted), std::back_inserter(values_));
  }

  Module& module_;
  std::vector<NamedValue>* shared_;
  Diagnostics& diagnostics_;
  size_t globals_;
  Function getter_{.name = "shared", .on_host = true};
  Builder build_{module_, getter_};
  std::vector<Member> members_;
  std::vector<ValueId> values_;
};

}  // namespace

void try_links(Module& module, bool with_standard, std::vector<NamedValue>* shared, Diagnostics& diagnostics) {
  Trials trials(module, shared, diagnostics);
  for (const Entry& entry : module.entries) {
    if (with_standard || !entry.standard) trials.link_entry(entry);
  }
  for (const ir::Callable& function : module.chainables) {
    if (with_standard || !function.standard) trials.link_alone(function);
  }
  trials.export_shared();
}

}  // namespace limn::passes
