#include "compiler/passes/buffer_pointers.hpp"

#include <algorithm>
#include <set>

#include "blueprint/primitive_table.hpp"
#include "compiler/ir/builder.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool is_buffer_element(const Function& function, const Instruction& instruction) {
  return instruction.op == Op::list_pointer &&
         function.code[function.operands_of(instruction)[0]].type->is(TypeKind::buffer);
}

bool stores_through(const Module& module, FunctionId id, uint32_t parameter,
                    std::set<std::pair<FunctionId, uint32_t>>& seen) {
  const Function& function = module.functions[id];
  if (!seen.emplace(id, parameter).second) return false;
  const auto is_given = [&](ValueId value) {
    const Instruction& root = function.code[function.root_of(value)];
    return root.op == Op::parameter && root.immediate == parameter;
  };
  return std::ranges::any_of(function.code, [&](const Instruction& each) {
    const std::span<const ValueId> operands = function.operands_of(each);
    for (uint32_t i = 0; each.op == Op::call && i < operands.size(); ++i) {
      if (is_given(operands[i]) && stores_through(module, each.immediate, i, seen)) return true;
    }
    return each.op == Op::store && is_given(operands[0]);
  });
}

class PointerRemover {
 public:
  PointerRemover(Module& module, Function& function) : module_(module), source_(function), build_(module, function) {
    function.code.clear();
    function.operands.clear();
  }

  void run() {
    values_.resize(source_.code.size());
    routes_.resize(source_.code.size());
    for (ValueId id = 0; id < source_.code.size(); ++id) {
      build_.span = source_.code[id].span;
      translate(id, source_.code[id], source_.operands_of(source_.code[id]));
    }
  }

 private:
  struct Route {
    std::vector<ValueId> steps;  ///< The buffer, the index, and on into the element. Empty for any other value.
    bool was_read = false;       ///< Kept at the element.
  };

  bool in_buffer(ValueId value) const { return !routes_[value].steps.empty(); }

  ValueId read(ValueId pointer) {
    routes_[source_.root_of(pointer)].was_read = true;
    return build_.native(Native::buffer_read, source_.code[pointer].type->element, routes_[pointer].steps);
  }

  void write(ValueId pointer, ValueId value) {
    std::vector<ValueId> operands = routes_[pointer].steps;
    operands.push_back(value);
    build_.native(routes_[source_.root_of(pointer)].was_read ? Native::buffer_update : Native::buffer_write,
                  none_type(), operands);
  }

  void translate(ValueId id, const Instruction& instruction, std::span<const ValueId> operands) {
    if (is_buffer_element(source_, instruction)) {
      routes_[id].steps = {values_[operands[0]], values_[operands[1]]};
    } else if (instruction.op == Op::call || operands.empty() || !in_buffer(operands[0])) {
      copy(id, instruction, operands);
    } else if (instruction.op == Op::load) {
      values_[id] = read(operands[0]);
    } else if (instruction.op == Op::store) {
      write(operands[0], values_[operands[1]]);
    } else {
      routes_[id].steps = routes_[operands[0]].steps;
      routes_[id].steps.push_back(instruction.op == Op::part_pointer ? build_.number(u32_type(), instruction.immediate)
                                                                     : values_[operands[1]]);
    }
  }

  void copy(ValueId id, const Instruction& instruction, std::span<const ValueId> operands) {
    std::vector<ValueId> given(operands.size());
    for (size_t i = 0; i < given.size(); ++i)
      given[i] = in_buffer(operands[i]) ? build_.variable(read(operands[i])) : values_[operands[i]];
    values_[id] = build_.emit(instruction.op, instruction.type, given, instruction.immediate);
    for (uint32_t i = 0; instruction.op == Op::call && i < given.size(); ++i) {
      std::set<std::pair<FunctionId, uint32_t>> seen;
      if (in_buffer(operands[i]) && stores_through(module_, instruction.immediate, i, seen))
        write(operands[i], build_.load(given[i]));
    }
  }

  Module& module_;
  const Function source_;
  Builder build_;
  std::vector<ValueId> values_;
  std::vector<Route> routes_;
};

bool is_access(const Instruction& instruction) {
  return instruction.op == Op::native &&
         is_between(static_cast<Native>(instruction.immediate), Native::buffer_read, Native::buffer_update);
}

/// Where the steps lead in a host value, in words. An index that is out of range stops the program.
ValueId word_of(Builder& build, TypeRef type, Builder::Operands steps) {
  uint32_t fixed = 0;
  std::optional<ValueId> varying;
  for (const ValueId step : steps) {
    if (const Instruction made = build.function().code[step];
        type->is(TypeKind::structure) ||
        (made.op == Op::constant &&
         static_cast<uint64_t>(build.module().constants[made.immediate].integer()) < type->count)) {
      const auto part = static_cast<uint32_t>(build.module().constants[made.immediate].integer());
      fixed += type->part_word(part);
      type = type->part(part);
      continue;
    }
    build.emit(Op::element, type->element, {build.emit(Op::zero, type), step});
    type = type->element;
    const ValueId words =
        build.scalar(ScalarOp::multiply, {build.bitcast(step, ScalarKind::u32), build.number(u32_type(), type->words)});
    varying = varying ? build.scalar(ScalarOp::add, {*varying, words}) : words;
  }
  const ValueId start = build.number(u32_type(), fixed);
  return varying ? build.scalar(ScalarOp::add, {start, *varying}) : start;
}

}  // namespace

void remove_buffer_pointers(Module& module) {
  for (Function& function : module.functions) {
    const auto points = [&](const Instruction& each) { return is_buffer_element(function, each); };
    if (std::ranges::any_of(function.code, points)) PointerRemover(module, function).run();
  }
}

void lower_buffers_on_host(Module& module, Function& function) {
  if (std::ranges::none_of(function.code, is_access)) return;
  rewrite(module, function,
          [](Builder& build, const Instruction& each, Builder::Operands given) -> std::optional<ValueId> {
            if (!is_access(each)) return std::nullopt;
            const bool reads = static_cast<Native>(each.immediate) == Native::buffer_read;
            const TypeRef moved = reads ? each.type : build.type_of(given.back());
            const ValueId word =
                word_of(build, build.type_of(given[0])->element, given.subspan(2, given.size() - (reads ? 2 : 3)));
            const std::array arguments{given[0], given[1], word, build.number(u32_type(), moved->words), given.back()};
            return build.primitive(reads ? Primitive::buffer_read : Primitive::buffer_write, each.type,
                                   std::span(arguments).first(reads ? 4 : 5));
          });
}

}  // namespace limn::passes
