#pragma once

#include <atomic>
#include <optional>

#include "compiler/compiler.hpp"
#include "sketch/outline.hpp"

namespace limn::sketch {

/// Code that was typed at a prompt: declarations, or else statements of which the last may be an expression.
struct Typed {
  std::string name;  ///< What messages call it. No two have the same.
  std::string text;
  /// While this is set, the code that it runs ends with the error `interrupted`.
  const std::atomic<bool>* interrupt = nullptr;
};

/// Makes source for the compiler of what was typed, and shows errors in that source as errors in what was typed.
class TypedCode {
 public:
  /// The export that holds typed statements.
  static constexpr std::string_view function_name = "limn_typed_line";

  explicit TypedCode(Typed typed);

  const Typed& typed() const { return typed_; }
  const Addition& addition() const { return addition_; }
  bool is_definition() const { return items_.empty() || items_.front().kind == ItemKind::declaration; }
  bool declares_variable(std::string_view name) const;

  /// At first an expression at the end is printed. If it may be a call that gives nothing, this makes it a statement.
  bool stop_printing();
  void show_as_typed(Diagnostic& diagnostic) const;

 private:
  struct Insertion {
    uint32_t at;  ///< In what was typed.
    uint32_t length;
  };

  void wrap(bool prints);
  void show_as_typed(Place& place) const;

  Typed typed_;
  std::vector<Item> items_;
  Addition addition_;
  std::vector<Insertion> insertions_;
};

}  // namespace limn::sketch
