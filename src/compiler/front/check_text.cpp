#include "compiler/front/checker.hpp"

namespace limn::front {

Value Checker::string_constant(std::string_view text, Span span) {
  module_.strings.push_back(text);
  return integer(ir::simple_type(TypeKind::string), static_cast<int64_t>(module_.strings.size() - 1), span);
}

Value Checker::interpolate(const ast::String& node) {
  const Span span = at(node.span);
  if (node.values.empty()) return string_constant(node.texts[0], span);
  const Value result = call_standard("text", "new_text", {}, span);
  for (size_t i = 0; i < node.texts.size(); ++i) {
    if (!node.texts[i].empty()) append(result, string_constant(node.texts[i], span));
    if (i < node.values.size()) append(result, value(*node.values[i]));
  }
  return result;
}

Value Checker::print(std::span<const Value> values, Span span) {
  const Value line = call_standard("text", "new_text", {}, span);
  for (const Value& each : values) {
    if (&each != values.data()) append(line, string_constant(" ", span));
    append(line, each);
  }
  return call_standard("text", "print_line", {line}, span);
}

void Checker::append(const Value& text, const Value& value) {
  const Value shown = concretize(value.type->is(TypeKind::pointer) ? load(through_pointer(value)) : value);
  call_standard("text", "append", {text, shown}, value.span);
}

/// An enum as `.name`, and a struct as `Name(member: value, ...)`.
void Checker::append_parts(const Value& text, const Value& value) {
  const Span span = value.span;
  const auto literal = [&](std::string_view words) { append(text, string_constant(words, span)); };
  if (value.type->is(TypeKind::enumeration)) {
    std::vector<Value> names;
    for (const std::string_view name : value.type->enumerators) names.push_back(string_constant(name, span));
    literal(".");
    append(text, index_of(array_literal(names, span), cast(value, ScalarKind::i32, span), span));
    return;
  }
  const Value whole = through_pointer(value);
  literal(whole.type->name);
  for (uint32_t i = 0; i < whole.type->count; ++i) {
    literal(i == 0 ? "(" : ", ");
    literal(whole.type->members[i].name);
    literal(": ");
    append(text, load(part(whole, i, span)));
  }
  literal(")");
}

}  // namespace limn::front
