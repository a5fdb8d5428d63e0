#include "compiler/passes/tailoring.hpp"

#include <algorithm>

#include "compiler/passes/call_order.hpp"
#include "compiler/passes/program_inputs.hpp"

namespace limn::passes {

using namespace ir;

namespace {

std::span<const TypeRef> leading_parameters(const Module& module, const ir::Callable& link) {
  const std::vector<TypeRef>& all = module.functions[link.function].parameters;
  return std::span(all).first(all.size() - link.parameters.size());
}

}  // namespace

Tailoring::Tailoring(Module& module, std::span<const std::string> flags, std::span<const ir::Callable* const> chain,
                     Diagnostics& diagnostics)
    : module_(module),
      flags_(flags),
      chain_(chain),
      diagnostics_(diagnostics),
      functions_(module.functions.size()),
      globals_(module.globals.size()),
      constants_(module.constants.size()) {
  for (size_t place = 0; place < chain.size(); ++place) {
    for (const ir::Callable::Parameter& each : chain[place]->parameters) {
      Global& global = module.globals.emplace_back(fmt::format("{}.{}", place, each.name), GlobalKind::state, each.type,
                                                   chain[place]->span);
      global.gpu = {.name = {module.arena.copy<char>(global.name).data(), global.name.size()},
                    .type = each.type,
                    .group = ProgramInputs::chain_group,
                    .first_value = each.usual};
      global.in_named_group = true;
      global.first_declared = UINT32_MAX;
    }
  }
}

Tailoring::~Tailoring() {
  module_.functions.resize(functions_);
  module_.globals.resize(globals_);
  module_.constants.resize(constants_);
}

void Tailoring::fit(Entry& stage) {
  for (const ir::Callable* link : chain_) fit_all(link->function);
  fit_all(stage.function);
  stage.function = callee(stage.function).function;
}

Entry Tailoring::trial_stage(ShaderStage stage) {
  const ir::Callable& first = *chain_.front();
  Function function{.name = first.name};
  Builder build(module_, function);
  build.span = first.span;
  std::vector<ValueId> leading;
  for (const TypeRef type : leading_parameters(module_, first))
    leading.push_back(build.emit(type->is(TypeKind::pointer) ? Op::variable : Op::zero, type));
  call_chain(build, std::move(leading));
  return {stage, add(std::move(function)), first.name, first.span};
}

Callee Tailoring::callee(FunctionId id) const {
  const auto found = fitted_.find(id);
  return found != fitted_.end() ? found->second : Callee{id};
}

void Tailoring::fit_all(FunctionId root) {
  for (const FunctionId id : callees_first(module_, {&root, 1})) {
    if (!fitted_.contains(id)) fitted_.emplace(id, fit(id));
  }
}

Callee Tailoring::fit(FunctionId id) {
  const Function& source = module_.functions[id];
  if (source.linked == Linked::flag) return {id, std::ranges::count(flags_, source.name) != 0};
  if (source.linked == Linked::hook && !chain_.empty()) return {fill(id)};
  const auto varies = [&](const ir::Instruction& each) {
    if (each.op != Op::call) return false;
    const Callee called = callee(each.immediate);
    return called.value || called.function != each.immediate;
  };
  if (std::ranges::none_of(source.code, varies)) return {id};
  const FunctionId made = add(fold_branches(module_, source, [&](FunctionId each) { return callee(each); }));
  return {made, constant_result(module_, module_.functions[made])};
}

FunctionId Tailoring::fill(FunctionId hook) {
  const Function& declared = module_.functions[hook];
  for (const ir::Callable* link : chain_) {
    if (std::ranges::equal(leading_parameters(module_, *link), declared.parameters) &&
        module_.functions[link->function].result == declared.result) {
      continue;
    }
    diagnostics_.error(link->span, "wrong-chain", "'{}' cannot take the place of '{}'", link->name, declared.name);
    return hook;
  }
  Function function{.name = declared.name, .result = declared.result, .parameters = declared.parameters};
  Builder build(module_, function);
  build.span = chain_.front()->span;
  std::vector<ValueId> leading(declared.parameters.size());
  for (uint32_t i = 0; i < leading.size(); ++i) leading[i] = build.emit(Op::parameter, declared.parameters[i], {}, i);
  const ValueId result = call_chain(build, std::move(leading));
  if (declared.result != none_type()) build.statement(Op::return_from, {result});
  return add(std::move(function));
}

ValueId Tailoring::call_chain(Builder& build, std::vector<ValueId> leading) {
  auto global = static_cast<uint32_t>(globals_);
  for (const ir::Callable* link : chain_) {
    build.span = link->span;
    std::vector<ValueId> arguments = leading;
    for (const ir::Callable::Parameter& each : link->parameters)
      arguments.push_back(build.load(build.emit(Op::global, build.pointer_to(each.type), {}, global++)));
    const TypeRef type = module_.functions[link->function].result;
    const ValueId result = build.emit(Op::call, type, arguments, callee(link->function).function);
    if (type != none_type()) leading[0] = result;
  }
  return leading[0];
}

FunctionId Tailoring::add(Function function) {
  module_.functions.push_back(std::move(function));
  return static_cast<FunctionId>(module_.functions.size() - 1);
}

}  // namespace limn::passes
