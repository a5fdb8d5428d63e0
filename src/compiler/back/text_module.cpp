#include "compiler/back/text_module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <iterator>

namespace limn::back {
namespace {

using namespace ir;

/// Compares bits, so that -0 is not 0.
bool is_all(Constant value, Scalar wanted) {
  return std::ranges::all_of(std::span(value.scalars, value.type->numbers), [&](Scalar each) {
    return std::bit_cast<int64_t>(each) == std::bit_cast<int64_t>(wanted);
  });
}

}  // namespace

TextModule::TextModule(const Module& module, const Shader& shader, std::span<const Effect> effects,
                       const Vocabulary& vocabulary)
    : names_(vocabulary, Namer::Scope::module),
      module_(module),
      shader_(shader),
      effects_(effects),
      vocabulary_(vocabulary),
      variable_names_(shader.variables.size()),
      function_names_(shader.functions.size()) {}

const TextModule::TypeText& TextModule::describe(TypeRef type) {
  if (const auto known = described_.find(type); known != described_.end()) return known->second;
  if (type->is(TypeKind::structure)) return described_[type] = describe_struct(type);
  TypeText text;
  if (type->is(TypeKind::array) && wraps_elements(type)) {
    const std::array members{declare_wrapped(type)};
    text.wrapper = names_.claim("Element");
    types_ += declare_struct(text.wrapper, members);
  }
  text.name = spell(type->is(TypeKind::enumeration) ? u32_type() : type, text.wrapper);
  return described_[type] = std::move(text);
}

TextModule::TypeText TextModule::describe_struct(TypeRef structure) {
  TypeText text{.name = names_.claim(structure->name)};
  Namer scope(vocabulary_, Namer::Scope::members);
  std::vector<std::string> members;
  for (uint32_t i = 0; i < structure->count; ++i) {
    text.members.push_back(scope.claim(structure->members[i].name));
    members.push_back(declare_member(structure, i, text.members.back()));
  }
  types_ += declare_struct(text.name, members);
  return text;
}

const std::string& TextModule::variable(uint32_t index) {
  std::string& name = variable_names_[index];
  if (name.empty()) {
    name = names_.claim(shader_.variables[index].name);
    globals_ += declare_variable(shader_.variables[index], name);
  }
  return name;
}

const std::string& TextModule::function(FunctionId id) {
  if (function_names_[id] != nullptr) return *function_names_[id];
  const std::string_view wanted = shader_.functions[id].name;
  const Definition made = define(id);
  std::string& name = by_text_[made.before + std::string(wanted) + made.after];
  if (name.empty()) {
    name = names_.claim(wanted);
    (((functions_ += '\n') += made.before) += name) += made.after;
  }
  return *(function_names_[id] = &name);
}

const std::string& TextModule::flag(uint32_t id) {
  std::string& name = flags_[id];
  if (name.empty()) {
    name =
        names_.claim(fmt::format("{}{}", id < Binding::mips_flag ? "unfilterable" : "mips", id % Binding::mips_flag));
    globals_ += declare_flag(id, name);
  }
  return name;
}

const std::string& TextModule::table(Constant value) {
  const std::string*& known = tables_[{value.type, value.scalars}];
  if (known != nullptr) return *known;
  std::string literal;
  write_literal(literal, value);
  std::string& name = by_text_[literal];
  if (name.empty()) {
    name = names_.claim("table");
    globals_ += declare_table(value.type, name, literal);
  }
  return *(known = &name);
}

bool TextModule::is_splat(Constant value) { return value.type->is(TypeKind::vector) && is_all(value, *value.scalars); }

void TextModule::write_constant(std::string& out, Constant value) {
  if (value.type->is_composite() && is_all(value, {})) return write_zero(out, value.type);
  if (value.type->is(TypeKind::array) || value.type->is(TypeKind::structure)) {
    out += table(value);
  } else {
    write_literal(out, value);
  }
}

void TextModule::write_literal(std::string& out, Constant value) {
  const TypeRef whole = value.type;
  if (!whole->is_composite()) return write_scalar(out, whole->scalar, *value.scalars, false);
  const TypeText& text = describe(whole);
  (out += text.name) += '(';
  for (uint32_t i = 0, count = is_splat(value) ? 1 : whole->count; i < count; ++i) {
    if (i > 0) out += ", ";
    if (whole->is(TypeKind::vector)) {
      write_scalar(out, whole->scalar, value.scalars[i], true);
    } else if (text.wrapper.empty()) {
      write_literal(out, value.part(i));
    } else {
      write_literal((out += text.wrapper) += '(', value.part(i));
      out += ')';
    }
  }
  out += ')';
}

void TextModule::write_digits(std::string& out, ScalarKind kind, Scalar value) {
  if (!is_float(kind)) {
    out += kind != ScalarKind::boolean ? std::to_string(value.integer) : value.integer != 0 ? "true" : "false";
    return;
  }
  // Parsers read a double and then round it. The shortest digits of these two floats do not survive that.
  const auto single = static_cast<float>(value.real);
  const size_t start = out.size();
  if (std::abs(single) == FLT_MAX || std::abs(single) == 7.038531e-26F) {
    fmt::format_to(std::back_inserter(out), "{}", static_cast<double>(single));
  } else {
    fmt::format_to(std::back_inserter(out), "{}", single);
  }
  if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
}

std::string TextModule::assemble(std::string_view header) const {
  std::string text = fmt::format("{}{}{}{}{}", header, types_, globals_.empty() ? "" : "\n", globals_, functions_);
  return text.starts_with('\n') ? text.substr(1) : text;
}

}  // namespace limn::back
