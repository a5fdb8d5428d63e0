#pragma once

#include <algorithm>
#include <glm/vec4.hpp>
#include <vector>

#include "graph/graph.hpp"
#include "limn/values.hpp"

namespace limn::render {

/// Which `@variant`s a program is linked with.
struct Variants {
  uint64_t material = 0;  ///< By `material_flag_names`.
  uint64_t others = 0;    ///< From `Programs::variant`.

  bool operator==(const Variants&) const = default;
  Variants operator|(Variants more) const { return {material | more.material, others | more.others}; }
  Variants& operator|=(Variants more) { return *this = *this | more; }
};

/// The type of a `Value` that is a `graph::Texture`.
inline constexpr ValueType graph_texture{ValueType::Kind::target, 0};

inline bool is_graph_texture(const Value& value) {
  return value.type.kind == graph_texture.kind && value.type.count == graph_texture.count;
}

/// Borrows the texture.
inline Value input(Name name, const graph::Texture& texture) { return {name, graph_texture, &texture}; }

/// Values for programs, which last until the graph's frame ends.
class Inputs {
 public:
  explicit Inputs(graph::Graph& graph) : arena_(graph.arena()) {}

  /// Numbers or a sampler. The name's text must last as long.
  template <class Plain>
  void add(Name name, const Plain& value) {
    values_.emplace_back(name, *arena_.make<Plain>(value));
  }
  void add(Name name, graph::Texture texture) { values_.push_back(input(name, *arena_.make<graph::Texture>(texture))); }
  /// For an array of `Count` rows of a table, which these start.
  template <size_t Count>
  void add_rows(Name name, std::span<const std::byte> first) {
    auto* const rows = arena_.make<std::array<glm::vec4, Count>>();
    std::ranges::copy(first, std::as_writable_bytes(std::span(*rows)).begin());
    values_.emplace_back(name, *rows);
  }
  /// Borrows what the value does.
  void add(const Value& value) { values_.push_back(value); }
  /// The arguments of the function at this place in a chain.
  void add_link(size_t place, Values arguments) {
    for (const Value& value : arguments) {
      const std::span<char> name = arena_.make_array<char>(value.name.text().size() + 24);
      const char* end = fmt::format_to(name.data(), "{}.{}", place, value.name.text());
      values_.emplace_back(std::string_view(name.data(), end), value.type, value.data);
    }
  }

  void clear() {
    values_.clear();
    variants = {};
  }
  Values values() const { return std::span(values_); }

  Variants variants;

 private:
  Arena& arena_;
  std::vector<Value> values_;
};

}  // namespace limn::render
