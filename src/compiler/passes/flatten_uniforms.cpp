#include <vector>

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

constexpr uint32_t row_bytes = 16;
/// A longer array is copied by a loop.
constexpr uint32_t max_unrolled = 4;

uint32_t padded(uint32_t size) { return static_cast<uint32_t>(align_up(size, row_bytes)); }

/// The bytes that the rules set aside for it, if they let each part lie where it does.
std::optional<uint32_t> extent(TypeRef type, UniformRules rules) {
  // WGSL can leave any gap. In std140 a part follows the last one as closely as it may.
  const bool exact = rules == UniformRules::std140;
  if (type->is(TypeKind::matrix) && exact && type->stride != row_bytes) return std::nullopt;
  if (type->is(TypeKind::array)) {
    const std::optional<uint32_t> element = extent(type->element, rules);
    const bool fits = element && type->stride == padded(exact ? *element : type->stride);
    return fits ? std::optional(type->size) : std::nullopt;
  }
  if (!type->is(TypeKind::structure)) return type->size;
  uint32_t end = 0;
  for (const Member& member : type->members) {
    const std::optional<uint32_t> size = extent(member.type, rules);
    const uint32_t alignment = member.type->kind >= TypeKind::array ? row_bytes : member.type->alignment;
    if (!size || member.offset < end || member.offset != align_up(exact ? end : member.offset, alignment)) {
      return std::nullopt;
    }
    end = member.offset + *size;
  }
  return padded(exact ? end : type->size);
}

/// What a pointer into a flattened variable has become.
struct Address {
  ValueId rows;
  uint32_t offset = 0;          ///< In bytes.
  std::optional<ValueId> more;  ///< Added to it at run time.
};

class Reader {
 public:
  explicit Reader(Builder& build) : build_(build) {}

  static Address part(Address whole, TypeRef type, uint32_t index) {
    whole.offset += type->part_offset(index);
    return whole;
  }

  Address element(Address whole, TypeRef type, ValueId index) {
    const ValueId step = apply(ScalarOp::multiply, build_.convert(index, ScalarKind::u32), type->stride);
    whole.more = whole.more ? build_.scalar(ScalarOp::add, {*whole.more, step}) : step;
    return whole;
  }

  ValueId read(const Address& at, TypeRef type) {
    if (type->is(TypeKind::scalar)) return read_scalar(at, type);
    if (type->is(TypeKind::vector) && type->alignment == row_bytes) {
      constexpr uint32_t xyz = 0b10'01'00;
      const ValueId whole = row(at);
      return from_bits(type->count == 4 ? whole : build_.emit(Op::swizzle, bits_of(type), {whole}, xyz), type);
    }
    if (type->count > max_unrolled && type->is(TypeKind::array)) return read_in_loop(at, type);
    std::vector<ValueId> parts(type->count);
    for (uint32_t i = 0; i < type->count; ++i) parts[i] = read(part(at, type, i), type->part(i));
    return build_.emit(Op::construct, type, parts);
  }

 private:
  static TypeRef bits_of(TypeRef type) { return vector_type(ScalarKind::u32, type->count); }

  ValueId apply(ScalarOp op, ValueId value, uint32_t number) {
    return build_.scalar(op, {value, build_.number(u32_type(), number)});
  }

  ValueId from_bits(ValueId bits, TypeRef type) {
    return type == bits_of(type) ? bits : build_.emit(Op::bitcast, type, {bits});
  }

  /// How many whole units lie before an address that has `more`.
  ValueId units(const Address& at, uint32_t unit) {
    return apply(ScalarOp::divide, at.offset == 0 ? *at.more : apply(ScalarOp::add, *at.more, at.offset), unit);
  }

  /// Of the `unit`s that make up `vector`, the one at the address.
  ValueId component(ValueId vector, const Address& at, uint32_t unit) {
    const TypeRef type = build_.type_of(vector);
    if (!at.more) return build_.part(vector, at.offset / unit % type->count);
    return build_.emit(Op::element, type->element, {vector, apply(ScalarOp::remainder, units(at, unit), type->count)});
  }

  ValueId row(const Address& at) {
    return build_.load(at.more ? build_.element_pointer(at.rows, units(at, row_bytes))
                               : build_.part_pointer(at.rows, at.offset / row_bytes));
  }

  ValueId read_scalar(const Address& at, TypeRef type) {
    const ValueId word = component(row(at), at, sizeof(Word));
    if (type->scalar != ScalarKind::f16) return from_bits(word, type);
    const ValueId halves = build_.native(Native::unpack2x16float, vector_type(ScalarKind::f32, 2), {word});
    return build_.convert(component(halves, at, type->size), ScalarKind::f16);
  }

  ValueId read_in_loop(const Address& at, TypeRef type) {
    const ValueId copy = build_.emit(Op::variable, build_.pointer_to(type));
    build_.count(
        build_.number(u32_type(), 0), [&] { return build_.number(u32_type(), type->count); },
        [&](ValueId index) {
          const ValueId value = read(element(at, type, index), type->element);
          build_.statement(Op::store, {build_.element_pointer(copy, index), value});
        });
    return build_.load(copy);
  }

  Builder& build_;
};

/// In the new function, each old pointer stands for an entry of `addresses`, and its id is above every real one.
void read_rows(Module& module, const Shader& shader, Function& function, const std::vector<bool>& flattened) {
  constexpr ValueId first_address = 1U << 31U;
  std::vector<std::pair<Address, TypeRef>> addresses;
  rewrite(module, function,
          [&](Builder& build, const Instruction& instruction, Builder::Operands in) -> std::optional<ValueId> {
            const auto stand_in = [&](Address address) {
              addresses.emplace_back(address, instruction.type->element);
              return static_cast<ValueId>(first_address + addresses.size() - 1);
            };
            if (instruction.op == Op::global && flattened[instruction.immediate]) {
              return stand_in({build.global(shader.variables[instruction.immediate], instruction.immediate)});
            }
            if (in.empty() || in[0] < first_address) return std::nullopt;
            const auto [base, type] = addresses[in[0] - first_address];
            if (instruction.op == Op::load) return Reader(build).read(base, type);
            return stand_in(instruction.op == Op::part_pointer ? Reader::part(base, type, instruction.immediate)
                                                               : Reader(build).element(base, type, in[1]));
          });
}

}  // namespace

void flatten_uniforms(Module& module, Shader& shader, UniformRules rules) {
  std::vector<bool> flattened(shader.variables.size());
  for (size_t i = 0; i < flattened.size(); ++i) {
    GpuVariable& variable = shader.variables[i];
    if (variable.space != AddressSpace::uniform || extent(variable.type, rules)) continue;
    variable.type = module.types.array(vector_type(ScalarKind::u32, 4), padded(variable.type->size) / row_bytes);
    flattened[i] = true;
  }
  if (std::find(flattened.begin(), flattened.end(), true) == flattened.end()) return;
  for (Function& function : shader.functions) read_rows(module, shader, function, flattened);
}

}  // namespace limn::passes
