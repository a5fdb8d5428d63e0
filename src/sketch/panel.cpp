#include "sketch/panel.hpp"

#include <algorithm>
#include <bit>

#include "vm/machine.hpp"

namespace limn::sketch {
namespace {

bool same_but_for_numbers(std::string_view a, std::string_view b) {
  const auto skip_number = [](std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of("0123456789.-"), text.size()));
    return !text.empty();
  };
  for (;; a.remove_prefix(1), b.remove_prefix(1)) {
    const bool more = skip_number(a);
    if (skip_number(b) != more || (more && a[0] != b[0])) return false;
    if (!more) return true;
  }
}

void continue_history(Control& control, const Control* before) {
  control.series.reserve(Form::history_length);
  if (before) {
    const bool full = before->series.size() == Form::history_length;
    control.series.assign(before->series.begin() + full, before->series.end());
  }
  control.series.push_back(std::bit_cast<float>(control.numbers.value[0]));
}

ControlKind kind_of(const Widget& widget) {
  if (widget.kind == WidgetKind::slider) return ControlKind::slider;
  return widget.kind == WidgetKind::toggle ? ControlKind::toggle : ControlKind::color;
}

}  // namespace

/// A label may hold a number that changes, as in "Undo (3)", while its widget keeps its place.
Control* Form::match(ControlKind kind, std::string_view label) {
  const std::span<Control> shown = described_.shown.all();
  const auto free = [&](const Control& control) { return control.kind == kind && control.matched != tick_; };
  const auto same = std::ranges::find_if(shown, [&](const Control& each) { return free(each) && each.label == label; });
  if (same != shown.end()) return &*same;
  const size_t place = described_.next.all().size();
  const bool renamed = place < shown.size() && free(shown[place]) && same_but_for_numbers(shown[place].label, label);
  return renamed ? &shown[place] : nullptr;
}

Control& Form::describe(ControlKind kind, std::string_view label, const ControlNumbers& numbers,
                        std::string_view text) {
  const bool fits = described_.next.all().size() < most;
  Control* before = fits ? match(kind, label) : nullptr;
  Control& control = fits ? described_.next.add() : unshown_;
  control.id = before ? before->id : ++last_id_;
  control.kind = kind;
  control.label = label;
  control.numbers = numbers;
  control.text = text;
  control.series.clear();
  control.edited = false;
  if (kind == ControlKind::history) continue_history(control, before);
  if (!before) return control;
  before->matched = tick_;
  if (std::exchange(before->edited, false) && before->numbers.integer == numbers.integer) {
    control.numbers.value = before->numbers.value;
    if (kind == ControlKind::text) control.text = before->text;
  }
  return control;
}

void Form::end_tick(TickEnd end) {
  described_.end_tick(end);
  ++tick_;
}

void Panel::exchange_variables(vm::Machine& machine) {
  for (const Variable& variable : machine.program().variables) {
    if (!variable.widget) continue;
    const std::span<Word> words = machine.variable(variable);
    ControlNumbers numbers{.count = static_cast<int32_t>(words.size()),
                           .integer = variable.widget->integer,
                           .range = variable.widget->range};
    std::ranges::copy(words, numbers.value.begin());
    const std::string_view name = variable.name;
    const Control& control = variables.describe(kind_of(*variable.widget), name.substr(name.rfind(':') + 1), numbers);
    std::copy_n(control.numbers.value.begin(), words.size(), words.begin());
  }
  variables.end_tick(TickEnd::whole);
}

}  // namespace limn::sketch
