#include "compiler/front/checker.hpp"

#include <numeric>

namespace limn::front {
namespace {

/// Insertions, deletions and changes of a letter, where a change of case is free.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t change = diagonal + ((letter | 0x20) == (b[j] | 0x20) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({change, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

/// What the author wrote, if the CPU cannot run this.
std::string_view gpu_only(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.op == ir::Op::discard) return "discard";
  if (instruction.op == ir::Op::native) return spelling(static_cast<ir::Native>(instruction.immediate));
  if (instruction.op != ir::Op::global) return {};
  const ir::Global& global = module.globals[instruction.immediate];
  return global.kind == ir::GlobalKind::gpu ? global.gpu.name : std::string_view();
}

}  // namespace

void check(Inputs& inputs, ir::Module& module, Diagnostics& diagnostics) { Checker(inputs, module, diagnostics).run(); }

Checker::Checker(Inputs& inputs, ir::Module& module, Diagnostics& diagnostics)
    : inputs_(inputs), module_(module), diagnostics_(diagnostics), arena_(module.arena) {}

void Checker::run() {
  if (open_entry() == nullptr) return;
  open_additions();
  open_wanted_modules();
  check_module(*entry_);
  // A module that was only named in a path is checked too, and that may name more.
  for (size_t i = 0; i < modules_.size() || !pending_.empty(); ++i) {
    lower_pending();
    if (i < modules_.size()) modules_[i].embedded() ? find_shaders(modules_[i]) : check_module(modules_[i]);
  }
  find_hooks(*entry_);
  for (const SourceModule* addition : additions_) find_hooks(*addition);
  if (!diagnostics_.failed()) check_override_names();
  if (diagnostics_.failed()) return;
  if (module_.setup) reach_from_host(*module_.setup);
  for (const Export& each : module_.exports) reach_from_host(each.function);
  order_variables();
  drop_dispatched_entries();
}

void Checker::lower_pending() {
  while (!pending_.empty()) {
    for (Instance* instance : std::exchange(pending_, {})) lower(*instance);
  }
}

void Checker::find_hooks(const SourceModule& module) {
  for (Entity& entity : module.entities) {
    if (entity.replaced || entity.instances == nullptr || !entity.decl->type_parameters.empty()) continue;
    const ast::Identifier declared = entity.decl->name;
    const std::string_view name = text(declared.symbol);
    const bool may_hook = !inputs_.entry.ends_with(".wgsl") && !entity.stage;
    const bool hook = may_hook && entity.decl->fields.empty() && entity.decl->type == nullptr;
    const bool alone = entity.next_overload == nullptr && entry_->names.at(declared.symbol) == &entity;
    if (may_hook && !hook && alone && (name == "setup" || name == "frame")) {
      diagnostics_.warn({declared.span.start + module.base, declared.span.length}, "not-a-hook",
                        fmt::format("'{}' runs by itself only if it has no parameters and no result", name));
    }
    if (hook && name == "setup") {
      module_.setup = function_of(*entity.instances);
    } else if ((hook && name == "frame") || attribute(*entity.decl, "export") != nullptr) {
      module_.exports.push_back({std::string(name), function_of(*entity.instances)});
    }
  }
}

/// The variables of `std/` come first, then those of each module after the modules that it imports.
void Checker::order_variables() {
  std::vector<uint32_t>& order = module_.initialization_order;
  for (uint32_t i = 0; i < module_.globals.size(); ++i) {
    const ir::Global& global = module_.globals[i];
    if (global.kind == ir::GlobalKind::environment || global.kind == ir::GlobalKind::gpu) continue;
    reach_from_host(module_.globals[i].initializer);
    if (!inputs_.sources.in_user_code(global.span) || global.name.starts_with("std::")) order.push_back(i);
  }
  std::vector<bool> placed(module_.globals.size());
  // A variable that an addition declares anew keeps the place of the old one. Says whether the file counts for
  // anything.
  const auto place_variables = [&](const SourceModule& file) {
    bool in_force = false;
    for (const Entity& declared : file.entities) {
      in_force |= !declared.replaced && declared.decl->name;
      const Value& now = declared.replaced ? entry_->names.at(declared.decl->name.symbol)->value : declared.value;
      if (now.form != Value::Form::place || placed[now.id]) continue;
      placed[now.id] = in_force = true;
      if (module_.globals[now.id].kind != ir::GlobalKind::gpu) order.push_back(now.id);
    }
    return in_force;
  };
  const auto visit = [&](const auto& self, SourceModule& module) -> void {
    if (module.standard() || std::exchange(module.ordered, true)) return;
    for (SourceModule* used : module.uses) self(self, *used);
    place_variables(module);
  };
  visit(visit, *entry_);
  for (const SourceModule* addition : additions_) inputs_.additions_in_force.push_back(place_variables(*addition));
}

/// Also lowers the bodies of the built-ins that the GPU has no use for.
void Checker::reach_from_host(ir::FunctionId root) {
  struct Visit {
    ir::FunctionId function;
    Span call;
    bool in_kernel = false;
  };
  const auto refuse = [&](const Visit& visit, Span span, std::string_view what, std::string_view reach) {
    if (visit.in_kernel) {
      diagnostics_.error(span, "gpu-only",
                         "a 'parallel for' cannot use '{}', which needs a stage of its own; "
                         "'dispatch' runs a @compute function",
                         what);
    } else {
      diagnostics_.error(span, "gpu-only", "'{}' works only in GPU code, and the CPU can reach {}", what, reach);
    }
  };
  for (std::vector<Visit> stack{{root, {}}}; !stack.empty();) {
    const Visit visit = stack.back();
    stack.pop_back();
    ir::Function& function = module_.functions[visit.function];
    if (function.primitive || std::exchange(function.on_host, true)) continue;
    if (Instance* instance = instances_[visit.function]; instance != nullptr) {
      if (instance->entity->decl->body == nullptr) {
        refuse(visit, visit.call, function.name, "this call");
        function.on_host = false;
        continue;
      }
      lower(*instance);
      lower_pending();
    }
    for (const ir::Instruction& instruction : function.code) {
      if (instruction.op == ir::Op::call) {
        const bool own = inputs_.sources.in_user_code(instruction.span);
        stack.push_back({instruction.immediate, own ? instruction.span : visit.call, visit.in_kernel});
      } else if (instruction.op == ir::Op::site) {
        // The VM may have to run it.
        const ir::Site& site = module_.sites[instruction.immediate];
        if (site.is_parallel_for()) stack.push_back({site.kernel.function, {}, true});
      } else if (const std::string_view what = gpu_only(module_, instruction); !what.empty()) {
        refuse(visit, instruction.span, what, "it");
        if (visit.call.start != 0)
          diagnostics_.note(visit.call, visit.in_kernel ? "called here" : "called on the CPU here");
      }
    }
  }
}

Value Checker::report(Span span, std::string_view id, fmt::string_view format, fmt::format_args args) {
  const Span shown = scope_.origin.start == 0 ? span : user_span(span);
  diagnostics_.add(shown, id, fmt::vformat(format, args));
  if (instance_ != nullptr && !instance_->arguments.empty() && instance_->origin.start != shown.start) {
    diagnostics_.note(instance_->origin, "for the types of this call");
  }
  return {.span = span};
}

std::string Checker::suggest(std::string_view wrong, std::span<const std::string_view> known) {
  std::string_view best;
  size_t least = std::min<size_t>((wrong.size() + 2) / 3, 3) + (wrong.size() > 2 ? 1 : 0);
  for (const std::string_view name : known) {
    if (name == wrong || name.size() > wrong.size() + 3 || wrong.size() > std::min<size_t>(name.size() + 3, 64))
      continue;
    if (const size_t distance = edit_distance(wrong, name); distance < least) {
      least = distance;
      best = name;
    }
  }
  return best.empty() ? std::string() : fmt::format("; did you mean '{}'?", best);
}

Checker::Locals::Locals(Checker& checker) : checker_(checker), outer_(checker.scope_) {
  checker.scope_.first_in_block = static_cast<uint32_t>(checker.locals_.size());
}

Checker::Locals::Locals(Checker& checker, SourceModule* module, Span origin) : Locals(checker) {
  checker.scope_ = {module, checker.scope_.first_in_block, checker.scope_.first_in_block, origin};
}

Checker::Locals::~Locals() {
  for (; checker_.locals_.size() > checker_.scope_.first_in_block; checker_.locals_.pop_back()) {
    checker_.local_of_symbol_[index(checker_.locals_.back().symbol)] = checker_.locals_.back().shadowed;
  }
  checker_.scope_ = outer_;
}

void Checker::declare(ast::Identifier name, Value value) {
  if (name.symbol == Symbol::underscore) return;
  if (index(name.symbol) >= local_of_symbol_.size()) local_of_symbol_.resize(inputs_.store.symbols.size());
  uint32_t& newest = local_of_symbol_[index(name.symbol)];
  value.span = at(name.span);
  if (newest > scope_.first_in_block) {
    error(value.span, "redeclared", "'{}' is already declared in this block", text(name.symbol));
    diagnostics_.note(locals_[newest - 1].value.span, "first declared here");
  }
  const bool has_instruction = value.form == Value::Form::computed || value.form == Value::Form::place;
  if (inputs_.local_names != nullptr && has_instruction && !value.failed() && value.id < body_->build.size())
    inputs_.local_names->push_back({body_->build.function().code[value.id], text(name.symbol)});
  locals_.push_back({name.symbol, newest, value});
  newest = static_cast<uint32_t>(locals_.size());
}

const Checker::Local* Checker::find_local(Symbol symbol) const {
  const uint32_t newest = index(symbol) < local_of_symbol_.size() ? local_of_symbol_[index(symbol)] : 0;
  return newest > scope_.first_local ? &locals_[newest - 1] : nullptr;
}

}  // namespace limn::front
