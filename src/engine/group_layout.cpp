#include "engine/group_layout.hpp"

#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace limn::engine {
namespace {

using Kind = ValueType::Kind;

/// The numbers that a uniform is made of. A struct, or any type that C++ lacks, is `raw`.
struct Numbers {
  ValueType type{Kind::raw};
  uint32_t pair_width = 0;  ///< If not 0, the doubles are held in runs of so many high parts and then as many low.
};

Kind kind_of_scalar(std::string_view name) {
  if (name == "f32" || name == "f") return Kind::f32;
  if (name == "i32" || name == "i") return Kind::i32;
  if (name == "u32" || name == "u") return Kind::u32;
  if (name == "bool") return Kind::boolean;
  if (name == "f64") return Kind::f64;
  return name == "complex" ? Kind::complex : Kind::raw;
}

Numbers numbers_of(const UniformField& field) {
  if (field.enumerators != 0) return {{Kind::u32, field.words}};
  std::string_view type = field.type;
  while (type.starts_with("array<")) type = type.substr(6, type.rfind(',') - 6);
  const auto is_size = [&](size_t at) { return at < type.size() && type[at] >= '2' && type[at] <= '4'; };
  if (type == "pair" || (type.size() == 5 && type.starts_with("pair") && is_size(4))) {
    return {{Kind::f64, field.words / 2}, type.size() == 4 ? 1U : type[4] - '0'};
  }
  const bool vector = type.starts_with("vec") && is_size(3);
  const bool matrix = type.starts_with("mat") && is_size(3) && is_size(5);
  if (vector || matrix) type.remove_prefix(vector ? 4 : 6);
  if (type.starts_with('<')) type = type.substr(1, type.size() - 2);
  const Kind kind = vector || matrix || type.size() > 1 ? kind_of_scalar(type) : Kind::raw;
  return {{kind, kind == Kind::f64 || kind == Kind::complex ? field.words / 2 : field.words}};
}

/// Calls `copy(word of the value, word of the block, words)` for each run of the field.
template <class Copy>
void follow_plan(const UniformBlock& block, const UniformField& field, const Copy& copy) {
  for (const PackStep& step : block.plan) {
    const uint32_t from = std::max(step.from, field.from);
    const uint32_t end = std::min(step.from + step.words, field.from + field.words);
    if (from < end) copy(from - field.from, step.to + from - step.from, end - from);
  }
}

Variable uniform_variable(const UniformBlock& block, const UniformField& field, std::string_view name) {
  Variable variable{.offset = field.offset, .size = field.size, .name = Name(name).hash()};
  const Numbers numbers = numbers_of(field);
  bool exact = numbers.pair_width == 0 && numbers.type.kind != Kind::raw && numbers.type.kind != Kind::boolean &&
               field.enumerators == 0 && field.size == field.words * sizeof(Word);
  follow_plan(block, field, [&](uint32_t from, uint32_t to, uint32_t) { exact &= to == field.offset / 4 + from; });
  if (exact) variable.exact = Value::key_of(name, numbers.type);
  return variable;
}

std::string describe(const Value& value) {
  static constexpr std::array names{"float", "int",       "uint32_t", "bool",      "double",    "complex",
                                    "",      "a texture", "a buffer", "a sampler", "a picture", "a target"};
  const char* name = names[static_cast<size_t>(value.type.kind)];
  if (value.type.kind > Kind::raw) return name;
  if (value.type.kind < Kind::raw)
    return fmt::format("{} {}{}", value.type.count, name, value.type.count == 1 ? "" : "s");
  const Raw& raw = *static_cast<const Raw*>(value.data);
  return fmt::format("{} bytes of {}", raw.bytes.size(), raw.type);
}

bool suits(const UniformField& field, const Numbers& wanted, const Value& value) {
  const Kind given = value.type.kind;
  if (given == Kind::raw) {
    const Raw& raw = *static_cast<const Raw*>(value.data);
    return raw.type == field.type && raw.bytes.size() == field.words * sizeof(Word);
  }
  if (value.type.count != wanted.type.count) return false;
  if (given == Kind::i32 && wanted.type.kind == Kind::u32) {
    return std::ranges::min(std::span(static_cast<const int32_t*>(value.data), value.type.count)) >= 0;
  }
  return given == wanted.type.kind || (given == Kind::f64 && wanted.type.kind == Kind::f32);
}

/// One word of the uniform's host value.
Word word_of(const Numbers& wanted, const Value& value, uint32_t index) {
  const auto* doubles = static_cast<const double*>(value.data);
  if (value.type.kind == Kind::boolean) return static_cast<const bool*>(value.data)[index] ? 1 : 0;
  if (value.type.kind == Kind::f64 && wanted.type.kind == Kind::f32) {
    return std::bit_cast<Word>(static_cast<float>(doubles[index]));
  }
  if (const uint32_t width = wanted.pair_width; value.type.kind == Kind::f64 && width != 0) {
    const Pair<> parts(doubles[index / (2 * width) * width + index % width]);
    return std::bit_cast<Word>(index / width % 2 == 0 ? parts.high[0] : parts.low[0]);
  }
  const void* bytes = value.type.kind == Kind::raw ? static_cast<const Raw*>(value.data)->bytes.data() : value.data;
  Word word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(bytes) + index * sizeof word, sizeof word);
  return word;
}

uint64_t hash_of(const Slot& slot, uint64_t hash) {
  hash = hash_mix(hash_text(slot.texel_format, hash_text(slot.name, hash)), slot.shape);
  // Whether a float texture is filtered depends on the code and not on its declaration.
  const SampleType sampled = slot.sample_type == SampleType::unfilterable ? SampleType::filterable : slot.sample_type;
  for (const uint32_t part : {slot.binding, slot.block.size, static_cast<uint32_t>(slot.kind),
                              static_cast<uint32_t>(slot.dimension), static_cast<uint32_t>(sampled)}) {
    hash = hash_mix(hash, part);
  }
  for (const UniformField& field : slot.block.fields) {
    hash = hash_mix(hash_text(field.type, hash_text(field.name, hash)), uint64_t{field.offset} << 32U | field.size);
  }
  return hash;
}

bool is_field(const Variable& variable) { return variable.field != Variable::no_field; }

}  // namespace

void mark_ambiguous(std::span<Variable> variables) {
  for (Variable& variable : variables) {
    variable.ambiguous = std::ranges::any_of(variables, [&](const Variable& other) {
      return &other != &variable && other.name == variable.name && is_field(other) == is_field(variable);
    });
    if (variable.ambiguous) variable.exact = 0;
  }
}

Result<const Variable*> find_variable(std::span<const Variable> variables, const Value& value) {
  // A `var<uniform>` goes by one name both as a buffer and as its only field.
  const bool numbers = value.type.kind <= Kind::raw;
  const Variable* found = nullptr;
  for (const Variable& variable : variables) {
    if (variable.name == value.name.hash() && (!found || is_field(variable) == numbers)) found = &variable;
  }
  if (!found || !found->ambiguous) return found;
  return fail("ambiguous-name", "several uniforms are called `{0}`; write `variable.{0}`", value.name.text());
}

GroupLayout::GroupLayout(uint32_t group, std::span<const Slot> all_slots) : index(group), signature(group) {
  for (const Slot& slot : all_slots) {
    if (slot.group != group) continue;
    const auto add = [&](Variable variable, uint32_t field) {
      variable.group = group;
      variable.slot = static_cast<uint32_t>(slots.size());
      variable.field = field;
      variables.push_back(variable);
    };
    LayoutEntry& entry = entries.emplace_back(LayoutEntry{slot.name, slot.binding, slot.kind, slot.block.size});
    std::vector<std::byte>& block = defaults.emplace_back();
    if (slot.kind == SlotKind::uniform_buffer) {
      block.resize(slot.block.size);
      if (!slot.defaults.empty()) pack(slot.block, slot.defaults.data(), block.data());
      for (const UniformField& field : slot.block.fields) {
        const auto number = static_cast<uint32_t>(entry.fields.size());
        entry.fields.push_back({field.name, field.type, field.offset, field.size});
        add(uniform_variable(slot.block, field, field.name), number);
        add(uniform_variable(slot.block, field, fmt::format("{}.{}", slot.name, field.name)), number);
      }
    }
    if (!slot.settings) add({.name = Name(slot.name).hash()}, Variable::no_field);
    signature = hash_of(slot, signature);
    defaults_hash = hash_bytes(block, defaults_hash);
    slots.push_back(slot);
  }
  mark_ambiguous(variables);
}

Result<> GroupLayout::check(const Variable& uniform, const Value& value) const {
  const UniformField& field = slots[uniform.slot].block.fields[uniform.field];
  const Numbers wanted = numbers_of(field);
  if (!suits(field, wanted, value)) {
    return fail("wrong-type", "`{}` has the type {}, and cannot take {}", field.name, field.type, describe(value));
  }
  for (uint32_t i = 0; field.enumerators != 0 && i < field.words; ++i) {
    if (word_of(wanted, value, i) < field.enumerators) continue;
    return fail("out-of-range", "`{}` has the type {}, whose values count from 0 to {}", field.name, field.type,
                field.enumerators - 1);
  }
  return {};
}

void GroupLayout::write(const Variable& uniform, const Value& value, std::byte* block) const {
  const UniformBlock& layout = slots[uniform.slot].block;
  const UniformField& field = layout.fields[uniform.field];
  const Numbers wanted = numbers_of(field);
  follow_plan(layout, field, [&](uint32_t from, uint32_t to, uint32_t words) {
    for (uint32_t i = 0; i < words; ++i) {
      const Word word = word_of(wanted, value, from + i);
      std::memcpy(block + (to + i) * sizeof word, &word, sizeof word);
    }
  });
}

std::string GroupLayout::summary() const {
  std::string text;
  for (const LayoutEntry& entry : entries) {
    for (const LayoutField& field : entry.fields) text += fmt::format(", {}: {}", field.name, field.type);
    if (entry.fields.empty()) text += fmt::format(", {}", entry.name);
  }
  return text.empty() ? "nothing" : fmt::format("{{{}}}", text.substr(2));
}

std::string GroupLayout::difference(const GroupLayout& older) const {
  const std::string now = summary();
  if (const std::string before = older.summary(); now != before) {
    return fmt::format("takes {}, but the bind group was made for {}", now, before);
  }
  const auto alike = [](const Slot& one, const Slot& other) { return hash_of(one, 0) == hash_of(other, 0); };
  const auto changed = std::ranges::mismatch(slots, older.slots, alike).in1;
  const std::string what = changed == slots.end() ? title() : fmt::format("`{}`", changed->name);
  return fmt::format("takes {}, but a type or a binding in {} has changed since the bind group was made", now, what);
}

std::string GroupLayout::title() const {
  return index < named_groups.size() ? fmt::format("group {} ({})", index, named_groups[index])
                                     : fmt::format("group {}", index);
}

}  // namespace limn::engine
