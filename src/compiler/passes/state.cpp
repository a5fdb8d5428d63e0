#include "compiler/passes/state.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "blueprint/primitive_table.hpp"
#include "compiler/passes/call_order.hpp"
#include "compiler/passes/state_writes.hpp"

namespace limn::passes {
namespace {

using ir::FunctionId;
using ir::Op;

constexpr uint32_t none = UINT32_MAX;

/// What a renderer may run for `setup`. Which of them it will is known only then.
std::vector<FunctionId> rendered_by_setup(const ir::Module& module) {
  if (!module.setup || (module.features.empty() && module.chainables.empty())) return {};
  const auto renders = [&](FunctionId id) {
    return std::ranges::any_of(module.functions[id].code, [&](const ir::Instruction& each) {
      return each.op == Op::call && module.functions[each.immediate].primitive == Primitive::view_plan;
    });
  };
  if (std::ranges::none_of(callees_first(module, {&*module.setup, 1}), renders)) return {};
  std::vector<FunctionId> all;
  for (const auto* list : {&module.features, &module.chainables})
    std::ranges::transform(*list, std::back_inserter(all), &ir::Callable::function);
  return all;
}

std::vector<FunctionId> state_functions(const ir::Module& module, std::vector<FunctionId> roots) {
  const std::vector<FunctionId> own = state_roots(module);
  roots.insert(roots.begin(), own.begin(), own.end());
  return callees_first(module, roots);
}

class StateDescriber {
 public:
  StateDescriber(const ir::Module& module, const Program& program, Diagnostics& diagnostics)
      : module_(module),
        program_(program),
        diagnostics_(diagnostics),
        rendered_(rendered_by_setup(module)),
        functions_(state_functions(module, rendered_)),
        writes_(module, program.blueprints, functions_),
        digests_(module.functions.size()),
        variable_of_(module.globals.size(), none) {
    const std::vector<uint32_t>& order = module.initialization_order;
    for (uint32_t i = 0; i < order.size(); ++i) variable_of_[order[i]] = i;
    links_.reserve(64);
    reached_.reserve(functions_.size());
    for (const FunctionId function : functions_) digest(function);
  }

  /// `own` is the variable that the code initialises, or none for `setup`.
  StateCode describe(FunctionId root, uint32_t own) {
    StateCode code{.function = root};
    reach(root);
    for (size_t i = 0; own == none && i < rendered_.size(); ++i) reach(rendered_[i]);
    for (size_t next = 0; next < reached_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
      const Digest& digest = digests_[reached_[next]];
      code.fingerprint = hash_mix(code.fingerprint, digest.hash);
      for (const ir::Instruction* link : std::span(links_).subspan(digest.first_link, digest.link_count)) {
        if (link->op == Op::call) {
          code.fingerprint = hash_mix(code.fingerprint, reach(link->immediate));
        } else if (const uint32_t used = variable_of_[link->immediate]; used < own) {
          code.uses.push_back(used);
        } else if (used != own || next > 0) {
          report_early_use(own, *link, next == 0);
        }
      }
    }
    for (const uint32_t global : writes_.written_by(reached_)) {
      if (variable_of_[global] < own) code.writes.push_back(variable_of_[global]);
    }
    code.uses.insert(code.uses.end(), code.writes.begin(), code.writes.end());
    make_set(code.uses);
    make_set(code.writes);
    for (const FunctionId function : reached_) digests_[function].number = none;
    reached_.clear();
    return code;
  }

 private:
  struct Digest {
    uint64_t hash = 0;  ///< Of the function's own code, whichever functions it calls.
    uint32_t first_link = 0;
    uint32_t link_count = 0;
    uint32_t number = none;  ///< Its place in `reached_`, which names it in a way that no edit elsewhere changes.
  };

  static void make_set(std::vector<uint32_t>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
  }

  uint32_t reach(FunctionId function) {
    uint32_t& number = digests_[function].number;
    if (number == none) {
      number = static_cast<uint32_t>(reached_.size());
      reached_.push_back(function);
    }
    return number;
  }

  uint64_t hash_constant(ir::Constant constant) {
    const auto hash = [&] { return hash_bytes(std::as_bytes(std::span(constant.scalars, constant.type->numbers))); };
    if (constant.type->words <= 64) return hash();
    const uint64_t key = hash_mix(hash_mix(0, reinterpret_cast<uintptr_t>(constant.scalars)), constant.type->id);
    const auto known = table_hashes_.find(key);
    return known != table_hashes_.end() ? known->second : table_hashes_[key] = hash();
  }

  /// What the immediate stands for. Calls and uses of variables are kept as links.
  uint64_t digest_immediate(const ir::Instruction& instruction) {
    const uint32_t immediate = instruction.immediate;
    switch (instruction.op) {
      case Op::constant: return hash_constant(module_.constants[immediate]);
      case Op::string: return hash_text(module_.strings[immediate]);
      case Op::site: return program_.blueprints[immediate].hash;
      case Op::global:
        if (variable_of_[immediate] != none) links_.push_back(&instruction);
        return hash_text(module_.globals[immediate].name);
      case Op::call:
        if (const auto primitive = module_.functions[immediate].primitive) return static_cast<uint64_t>(*primitive) + 1;
        links_.push_back(&instruction);
        return 0;
      default: return immediate;
    }
  }

  void digest(FunctionId id) {
    const ir::Function& function = module_.functions[id];
    Digest& digest = digests_[id];
    digest.first_link = static_cast<uint32_t>(links_.size());
    for (const ir::Instruction& instruction : function.code) {
      uint64_t hash = hash_mix(static_cast<uint64_t>(instruction.op), instruction.type->hash);
      hash = hash_mix(hash, digest_immediate(instruction));
      for (const ir::ValueId operand : function.operands_of(instruction)) hash = hash_mix(hash, operand);
      digest.hash = hash_mix(digest.hash, hash);
    }
    digest.link_count = static_cast<uint32_t>(links_.size()) - digest.first_link;
  }

  void report_early_use(uint32_t own, const ir::Instruction& use, bool direct) {
    const ir::Global& user = module_.globals[module_.initialization_order[own]];
    const ir::Global& used = module_.globals[use.immediate];
    const Span span = direct ? use.span : user.span;
    if (&used == &user) {
      diagnostics_.error(span, "used-before-set", "the initialiser of `{0}` uses `{0}`, which has no value yet",
                         user.name);
    } else {
      diagnostics_.error(span, "used-before-set",
                         "the initialiser of `{0}` uses `{1}`, which has no value yet; declare `{1}` before `{0}`",
                         user.name, used.name);
    }
    if (!direct) diagnostics_.note(use.span, "it is used here");
  }

  const ir::Module& module_;
  const Program& program_;
  Diagnostics& diagnostics_;
  std::vector<FunctionId> rendered_;
  std::vector<FunctionId> functions_;
  WriteAnalysis writes_;
  std::vector<Digest> digests_;
  std::vector<uint32_t> variable_of_;  ///< By global.
  std::vector<const ir::Instruction*> links_;
  std::vector<FunctionId> reached_;
  tsl::robin_map<uint64_t, uint64_t> table_hashes_;
};

}  // namespace

void describe_state(const ir::Module& module, Program& program, Diagnostics& diagnostics) {
  StateDescriber describer(module, program, diagnostics);
  program.variables.reserve(module.initialization_order.size());
  for (const uint32_t index : module.initialization_order) {
    const ir::Global& global = module.globals[index];
    const auto own = static_cast<uint32_t>(program.variables.size());
    program.variables.push_back({.name = global.name,
                                 .type_hash = global.type->hash,
                                 .words = global.type->words,
                                 .holds_references = global.type->holds_references,
                                 .initializer = describer.describe(global.initializer, own),
                                 .widget = global.widget,
                                 .place = diagnostics.sources().place(global.span)});
  }
  if (module.setup) program.setup = describer.describe(*module.setup, none);
}

}  // namespace limn::passes
