#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blueprint/primitives.hpp"
#include "sketch/tick.hpp"

namespace limn::vm {
class Machine;
}

namespace limn::sketch {

/// As in `std/ui.limn`, which has primitives of their own for the last two.
enum class ControlKind : Word {
  label,
  heading,
  same_line,
  button,
  toggle,
  slider,
  number,
  color,
  choice,
  progress,
  history,
  plot,
  text
};

/// The numbers that describe a widget.
struct ControlNumbers {
  std::array<Word, 4> value{};  ///< `count` of i32 if it is `integer`, else of f32. A button's or a toggle's is 0 or 1.
  int32_t count = 1;
  Word integer = 0;
  Word logarithmic = 0;
  std::array<float, 2> range{};  ///< A slider's or a plot's ends; a number's step, twice.
};

/// Has the words of `Control` in `std/ui.limn`.
struct ControlRecord {
  ControlKind kind;
  Ref label;
  Ref options;
  ControlNumbers numbers;
};

/// One widget, as the program last described it.
struct Control {
  uint32_t id = 0;  ///< The same for as long as the program keeps the widget.
  ControlKind kind = ControlKind::label;
  std::string label;
  ControlNumbers numbers;
  std::string text;           ///< What a text field holds, or a choice's options, each ended by a line feed.
  std::vector<float> series;  ///< What a plot or a history shows.
  /// Whoever changes `numbers.value` or `text` sets this. The program then gets the change, once.
  bool edited = false;
  uint64_t matched = 0;  ///< The last tick that described it again.
};

/// A list whose elements keep their buffers when it is cleared.
class Controls {
 public:
  std::span<Control> all() { return {controls_.data(), size_}; }
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }
  /// It holds what an earlier one did.
  Control& add() { return size_++ < controls_.size() ? controls_[size_ - 1] : controls_.emplace_back(); }

 private:
  std::vector<Control> controls_;
  size_t size_ = 0;
};

/// Widgets that a program describes anew in each tick. One is known again by its kind and its label.
class Form {
 public:
  /// Those past this many are not shown.
  static constexpr size_t most = 1000;
  static constexpr size_t history_length = 240;

  /// To show and to edit, between ticks.
  std::span<Control> controls() { return described_.shown.all(); }

  /// Gives the control, with the user's value if they changed it. It lasts until the next call.
  Control& describe(ControlKind kind, std::string_view label, const ControlNumbers& numbers,
                    std::string_view text = {});
  void end_tick(TickEnd end);

 private:
  Control* match(ControlKind kind, std::string_view label);

  Described<Controls> described_;
  Control unshown_;
  uint64_t tick_ = 1;
  uint32_t last_id_ = 0;
};

/// All that passes between a program and whatever shows its widgets, be that Dear ImGui or a page's elements.
struct Panel {
  Form variables;  ///< Those marked `@slider`, `@toggle` or `@color`.
  Form calls;      ///< From `ui.*`.

  /// Assigns the variables that the user has edited, and takes the values of the others.
  void exchange_variables(vm::Machine& machine);
};

}  // namespace limn::sketch
