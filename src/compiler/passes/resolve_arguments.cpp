#include "compiler/passes/resolve_arguments.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/ir/builder.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool is_resolved(TypeRef parameter) { return parameter->is_handle() || parameter->space != AddressSpace::function; }

/// By function and parameter: whether it points to a function's variable, and nothing is read or written through it.
/// Such a pointer may alias one that is written, and where pointers are copies it would then put the old value back.
using Idle = std::set<std::pair<FunctionId, uint32_t>>;

Idle find_idle_pointers(std::span<const Function> functions) {
  Idle idle;
  for (FunctionId id = 0; id < functions.size(); ++id) {
    const Function& function = functions[id];
    const size_t before = idle.size();
    for (uint32_t i = 0; i < function.parameters.size(); ++i) {
      if (function.parameters[i]->is(TypeKind::pointer) && !is_resolved(function.parameters[i])) idle.emplace(id, i);
    }
    for (auto each = function.code.begin(); each != function.code.end() && idle.size() != before; ++each) {
      if (each->op == Op::part_pointer || each->op == Op::element_pointer) continue;
      const std::span<const ValueId> operands = function.operands_of(*each);
      for (uint32_t i = 0; i < operands.size(); ++i) {
        const Instruction& root = function.code[function.root_of(operands[i])];
        if (root.op == Op::parameter && (each->op != Op::call || !idle.contains({each->immediate, i})))
          idle.erase({id, root.immediate});
      }
    }
  }
  return idle;
}

/// Which part, or the type of the index of an element.
struct Step {
  uint32_t part = 0;
  TypeRef index = nullptr;

  auto operator<=>(const Step&) const = default;
};

struct Route {
  uint32_t variable = 0;
  std::vector<Step> steps;

  auto operator<=>(const Route&) const = default;
};

/// Appends to `indices` those on the way from a variable to `value`.
Route trace(const Function& function, ValueId value, std::vector<ValueId>& indices) {
  const Instruction& made = function.code[value];
  if (made.op == Op::global) return {made.immediate};
  const std::span<const ValueId> operands = function.operands_of(made);
  Route route = trace(function, operands[0], indices);
  if (made.op == Op::element_pointer) indices.push_back(operands[1]);
  route.steps.push_back({made.immediate, made.op == Op::element_pointer ? function.code[operands[1]].type : nullptr});
  return route;
}

class Resolver {
 public:
  Resolver(Module& module, Shader& shader, Idle idle)
      : module_(module), shader_(shader), sources_(std::move(shader.functions)), idle_(std::move(idle)) {
    shader.functions.clear();
  }

  /// `routes` has one for each parameter that is resolved.
  FunctionId copy(FunctionId id, const std::vector<Route>& routes) {
    if (const auto known = made_.find({id, routes}); known != made_.end()) return known->second;
    const Function& source = sources_[id];
    Function target{.name = source.name, .result = source.result};
    Builder build(module_, target);
    std::vector<ValueId> parameters;
    parameters.reserve(source.parameters.size());
    auto route = routes.begin();
    for (const TypeRef type : source.parameters) {
      if (idle_.contains({id, parameters.size()})) {
        parameters.push_back(build.variable(build.emit(Op::zero, type->element)));
      } else {
        parameters.push_back(is_resolved(type) ? follow(build, *route++) : add_parameter(build, type));
      }
    }
    transcribe(build, source,
               [&](Builder&, const Instruction& instruction, Builder::Operands operands) -> std::optional<ValueId> {
                 if (instruction.op == Op::parameter) return parameters[instruction.immediate];
                 if (instruction.op == Op::call) return call(build, instruction, operands);
                 return std::nullopt;
               });
    shader_.functions.push_back(std::move(target));
    return made_[{id, routes}] = static_cast<FunctionId>(shader_.functions.size() - 1);
  }

 private:
  static ValueId add_parameter(Builder& build, TypeRef type) {
    std::vector<TypeRef>& parameters = build.function().parameters;
    parameters.push_back(type);
    return build.emit(Op::parameter, type, {}, static_cast<uint32_t>(parameters.size() - 1));
  }

  ValueId follow(Builder& build, const Route& route) const {
    ValueId at = build.global(shader_.variables[route.variable], route.variable);
    for (const Step step : route.steps) {
      at = step.index != nullptr ? build.element_pointer(at, add_parameter(build, step.index))
                                 : build.part_pointer(at, step.part);
    }
    return at;
  }

  ValueId call(Builder& build, const Instruction& instruction, Builder::Operands given) {
    std::vector<Route> routes;
    std::vector<ValueId> arguments;
    for (uint32_t i = 0; i < given.size(); ++i) {
      if (is_resolved(build.type_of(given[i]))) {
        routes.push_back(trace(build.function(), given[i], arguments));
      } else if (!idle_.contains({instruction.immediate, i})) {
        arguments.push_back(given[i]);
      }
    }
    return build.emit(Op::call, instruction.type, arguments, copy(instruction.immediate, routes));
  }

  Module& module_;
  Shader& shader_;
  const std::vector<Function> sources_;
  const Idle idle_;
  std::map<std::pair<FunctionId, std::vector<Route>>, FunctionId> made_;
};

}  // namespace

void resolve_arguments(Module& module, Shader& shader) {
  const auto takes_any = [](const Function& function) { return std::ranges::any_of(function.parameters, is_resolved); };
  Idle idle = find_idle_pointers(shader.functions);
  if (idle.empty() && std::ranges::none_of(shader.functions, takes_any)) return;
  Resolver resolver(module, shader, std::move(idle));
  for (Entry& entry : shader.entries) entry.function = resolver.copy(entry.function, {});
}

}  // namespace limn::passes
