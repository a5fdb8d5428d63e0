#include "sites/random/types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace limn::test::random {
namespace {

using enum Type::Shape;

std::string name_of(char kind, size_t size) {
  if (size == 1) return kind == 'b' ? "bool" : fmt::format("{}32", kind);
  return kind == 'b' ? fmt::format("vec{}<bool>", size) : fmt::format("vec{}{}", size, kind);
}

}  // namespace

size_t Type::scalars() const {
  size_t count = shape == scalar ? 1 : 0;
  for (const Type* part : parts) count += part->scalars();
  return count;
}

bool Type::holds(const Type& other) const {
  return this == &other || std::ranges::any_of(parts, [&](const Type* part) { return part->holds(other); });
}

Types::Types() {
  for (const char kind : {'i', 'u', 'f', 'b'}) {
    const Type* component = &all_.emplace_back(Type{name_of(kind, 1), scalar, kind});
    for (size_t size = 2; size <= 4; ++size)
      all_.push_back({name_of(kind, size), Type::Shape::vector, kind, {size, component}});
  }
  for (size_t columns = 2; columns <= 4; ++columns) {
    for (size_t rows = 2; rows <= 4; ++rows) {
      all_.push_back({fmt::format("mat{}x{}f", columns, rows), Type::Shape::matrix, 0, {columns, &vector('f', rows)}});
    }
  }
}

const Type& Types::named(std::string_view name) const { return *std::ranges::find(all_, name, &Type::name); }
const Type& Types::vector(char kind, size_t size) const { return named(name_of(kind, size)); }
const Type& Types::matrix(size_t columns, size_t rows) const { return named(fmt::format("mat{}x{}f", columns, rows)); }

const Type& Types::add_array(const Type& element, size_t count) {
  const std::string name = fmt::format("array<{}, {}>", element.name, count);
  if (std::ranges::count(all_, name, &Type::name) == 0) all_.push_back({name, array, 0, {count, &element}});
  return named(name);
}

const Type& Types::add_record(const std::vector<const Type*>& members) {
  return all_.emplace_back(Type{fmt::format("S{}", all_.size()), record, 0, members});
}

std::string Types::declarations() const {
  std::string text;
  for (const Type& type : all_) {
    std::string members;
    std::string body;
    for (size_t i = 0; i < type.parts.size(); ++i) {
      members += fmt::format(" m{}: {},", i, type.parts[i]->name);
      body += type.shape == record ? fmt::format(" absorb(h, v.m{});", i) : fmt::format(" absorb(h, v[{}]);", i);
    }
    if (type.shape == scalar)
      body = fmt::format(" *h = (*h ^ (*h >> 15)) * 31 + u32({});", type.kind == 'f' ? "i32(v * 4)" : "v");
    if (type.shape == record) text += fmt::format("struct {} {{{} }}\n", type.name, members);
    text += fmt::format("fn absorb(h: ptr<function, u32>, v: {}) {{{} }}\n", type.name, body);
  }
  return text;
}

}  // namespace limn::test::random
