#include "compiler/passes/cloner.hpp"

#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {

using namespace ir;
using ir::Instruction;

namespace {

void add_port(std::vector<Varying>& ports, Port port, TypeRef type) {
  if (std::ranges::count(ports, port, &Varying::port) != 0) return;
  const bool flat = port >= Port::location && !is_float(type->scalar);
  ports.push_back({port, type, flat ? Interpolation::flat : Interpolation::perspective,
                   flat ? Sampling::either : Sampling::center});
}

}  // namespace

Cloner::Cloner(Context& context, const Function& source, const Cloner* caller)
    : context_(context),
      paths_(context.inputs.paths()),
      source_(source),
      caller_(caller),
      depth_(caller != nullptr ? caller->depth_ + 1 : 0),
      values_(source.parameters.size() + source.code.size()),
      build_(context.module, target_) {
  target_.name = source.name;
  target_.result = source.result->holds_references ? none_type() : source.result;
  target_.code.reserve(source.code.size() + 16);
  target_.operands.reserve(source.operands.size() + 16);
}

Cloner::Specialization Cloner::run(PathId arguments) {
  if (caller_ == nullptr) write_defaults();
  bind_parameters(arguments);
  for (ValueId id = 0; id < source_.code.size(); ++id) {
    const Instruction& instruction = source_.code[id];
    build_.span = instruction.span;
    operands_ = source_.operands_of(instruction);
    const bool failed = std::ranges::any_of(operands_, [&](ValueId each) { return values_[each].failed(); });
    if (!failed) values_[id] = translate(instruction);
  }
  if (source_.result->holds_references && made_.result == 0) {
    made_.result = intern({.op = Op::zero, .type = source_.result}).path;
  }
  context_.instructions += source_.code.size() + target_.code.size();
  made_.inlined = std::min<uint64_t>(made_.inlined + target_.code.size(), max_inlined_instructions + 1);
  made_.function = static_cast<FunctionId>(context_.shader.functions.size());
  context_.shader.functions.push_back(std::move(target_));
  return made_;
}

/// An output that a stage leaves alone must still have a value.
void Cloner::write_defaults() {
  const Site* site = context_.site;
  build_.span = context_.entry->span;
  const auto write = [&](Port port, ValueId value) {
    add_port(context_.entry->outputs, port, build_.type_of(value));
    build_.output(port, value);
  };
  if (stage() == ShaderStage::vertex) {
    for (uint32_t i = 0; site != nullptr && i < site->varyings.size(); ++i) {
      write(location(i), build_.emit(Op::zero, site->varyings[i]));
    }
    if (site == nullptr || site->draw.topology == Topology::point_list) {
      write(Port::point_size, build_.number(f32_type(), 1));
    }
  } else if (site != nullptr && site->draw.writes_depth) {
    const TypeRef position = vector_type(ScalarKind::f32, 4);
    add_port(context_.entry->inputs, Port::position, position);
    write(Port::frag_depth, build_.part(build_.input(Port::position, position), 2));
  }
}

void Cloner::bind_parameters(PathId arguments) {
  for (PathId list = arguments; list != 0; list = paths_[list].base) {
    parameter(paths_[list].immediate).path = paths_[list].other;
  }
  for (size_t i = 0; i < source_.parameters.size(); ++i) {
    Value& value = parameter(i);
    value.own = value.path != 0 && paths_[value.path].op == Op::input;
    if (value.own) value.path = 0;
    if (value.path == 0) {
      value.id =
          build_.emit(Op::parameter, source_.parameters[i], {}, static_cast<uint32_t>(target_.parameters.size()));
      target_.parameters.push_back(source_.parameters[i]);
    } else if (paths_[value.path].op == Op::constant) {
      value.id = emit_constant(build_, paths_[value.path]);
    }
  }
}

Cloner::Value Cloner::translate(const Instruction& instruction) {
  const TypeRef type = without_pointer(instruction.type);
  switch (instruction.op) {
    case Op::parameter: return parameter(instruction.immediate);
    case Op::global: return global(instruction.immediate);
    case Op::capture:
    case Op::string: return intern({.op = instruction.op, .immediate = instruction.immediate, .type = type});
    case Op::zero:
      if (type->holds_references) return intern({.op = Op::zero, .type = type});
      break;
    case Op::load:
      if (!operand(0).on_gpu()) return operand(0);
      break;
    case Op::store:
      if (!operand(0).on_gpu()) return fail_to_assign(operand(0));
      note_write(operand(0).id);
      break;
    case Op::part:
    case Op::part_pointer:
      if (!operand(0).on_gpu()) return captured_part(instruction.immediate, type);
      break;
    case Op::element:
    case Op::element_pointer:
      if (!operand(0).on_gpu()) return captured_element(type);
      break;
    case Op::box_pointer:
    case Op::list_length: return intern({.op = instruction.op, .base = operand(0).path, .type = type});
    case Op::list_pointer: return host_element(Op::list_pointer, type);
    case Op::scalar:
      if (!operand_type(0)->is_reference()) break;
      if (is_text(operand(0).path) || is_text(operand(1).path)) return fail_host_only("comparing such strings");
      return intern({Op::scalar, instruction.immediate, operand(0).path, operand(1).path, type});
    case Op::call: return call(instruction);
    case Op::native: return native(static_cast<Native>(instruction.immediate), type);
    case Op::return_from:
      if (source_.result->holds_references) return return_path();
      break;
    case Op::loop_block:
      return copy(Op::loop_block, type,
                  static_cast<uint32_t>(in_user_code() ? LoopOrigin::author : LoopOrigin::library));
    case Op::case_block:
      cases_ += instruction.operand_count;
      if (cases_ <= max_cases) break;
      return fail("shader-too-large", "a function on the GPU can have at most {} cases", max_cases);
    case Op::discard:
      if (stage() != ShaderStage::fragment) return fail_in_stage("'discard'", stage_bit(ShaderStage::fragment));
      break;
    case Op::input: add_port(context_.entry->inputs, static_cast<Port>(instruction.immediate), type); break;
    case Op::output:
      add_port(context_.entry->outputs, static_cast<Port>(instruction.immediate), operand_type(0));
      break;
    case Op::list_new:
    case Op::box_new: return fail_host_only(fmt::format("making a '{}'", to_string(type)));
    case Op::list_resize:
    case Op::list_push: return fail_host_only("changing a list");
    case Op::site: return fail_host_only("starting a site");
    default: break;
  }
  Value copied = copy(instruction.op, instruction.type, instruction.immediate);
  copied.own = !operands_.empty() && operand(0).own && keeps_item(instruction);
  return copied;
}

bool Cloner::keeps_item(const Instruction& instruction) const {
  switch (instruction.op) {
    case Op::construct: return instruction.type->is(TypeKind::structure);
    case Op::part: return instruction.immediate == 0 && operand_type(0)->is(TypeKind::structure);
    case Op::convert:
    case Op::bitcast: return is_integer(instruction.type->scalar);
    default: return false;
  }
}

Cloner::Value Cloner::copy(Op op, TypeRef type, uint32_t immediate) {
  const TypeRef held = without_pointer(type);
  if (held->holds_references) return fail_to_hold(held);
  if (held->words > max_value_words && type->space == AddressSpace::function) {
    return fail_size(held);
  }
  context_.operands.clear();
  for (size_t i = 0; i < operands_.size(); ++i) context_.operands.push_back(materialize(i));
  return {build_.emit(op, type, context_.operands, immediate)};
}

void Cloner::note_write(ValueId pointer) {
  const Instruction& root = target_.code[target_.root_of(pointer)];
  if (root.op == Op::parameter) made_.written |= parameter_bit(root.immediate);
}

Cloner::Value Cloner::return_path() {
  if (made_.result != 0 && made_.result != operand(0).path) return fail_to_hold(source_.result);
  made_.result = operand(0).path;
  return {build_.emit(Op::return_from, none_type())};
}

}  // namespace limn::passes
