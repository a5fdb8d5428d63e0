#include "sketch/context.hpp"

#include <bit>

#include "base/check.hpp"
#include "base/fail.hpp"
#include "blueprint/primitive_table.hpp"
#include "sketch/calendar.hpp"
#include "sketch/panel.hpp"
#include "sketch/records.hpp"

namespace limn::sketch {
namespace {

/// Lines are handed over before the frame ends if there are more bytes of them than this.
constexpr size_t max_printed_bytes = size_t{1} << 16U;

// With no form, each of these gives its value back.

std::array<Word, 4> show_control(Form* form, vm::Heap& heap, const ControlRecord& record) {
  if (!form) return record.numbers.value;
  Control& control = form->describe(record.kind, heap.string(record.label), record.numbers);
  if (record.kind != ControlKind::choice) return control.numbers.value;
  for (const Ref option : heap.list(record.options)) {
    std::ranges::replace_copy(heap.string(option), std::back_inserter(control.text), '\n', ' ');
    control.text += '\n';
  }
  return control.numbers.value;
}

Ref show_text(Form* form, vm::Heap& heap, Ref label, Ref text) {
  if (!form) return text;
  const std::string& shown = form->describe(ControlKind::text, heap.string(label), {}, heap.string(text)).text;
  return shown == heap.string(text) ? text : heap.make_string(shown);
}

void show_plot(Form* form, vm::Heap& heap, Ref label, Ref values, Point range) {
  if (!form || values == 0) return;
  std::vector<float>& series = form->describe(ControlKind::plot, heap.string(label), {.range = range}).series;
  for (const Word word : heap.list(values)) series.push_back(std::bit_cast<float>(word));
}

}  // namespace

Result<> Context::serve(Primitive primitive, const Word* arguments, Word* result) {
  if (primitive == Primitive::paint_shape) return painter.add(record_at<MarkRecord>(arguments + 1));
  vm::Heap& heap = executor.heap();
  Form* const form = options.panel ? &options.panel->calls : nullptr;
  const auto text = [&](size_t argument) { return heap.string(arguments[argument]); };
  const auto number = [&](size_t argument) { return std::bit_cast<float>(arguments[argument]); };
  if ((primitive == Primitive::paint_text || primitive == Primitive::text_size) && font_file().empty())
    return fail("missing-file", "the page has no font to paint text with");
  switch (primitive) {
    case Primitive::key_down: return give<Word>(senses.input().holds(text(0)), result);
    case Primitive::key_pressed: return give<Word>(senses.input().pressed(text(0)), result);
    case Primitive::typed_text: return give(heap.make_string(senses.input().events.text), result);
    case Primitive::touches: return give(senses.touches(heap), result);
    case Primitive::other_buttons:
      return give(std::array<Word, 2>{senses.input().right_down, senses.input().middle_down}, result);
    case Primitive::pinch: return give(senses.pinch(), result);
    case Primitive::calendar: return give(options.offline ? fixed_date(senses.time()) : local_date(), result);
    case Primitive::ui_control: return give(show_control(form, heap, record_at<ControlRecord>(arguments)), result);
    case Primitive::ui_text: return give(show_text(form, heap, arguments[0], arguments[1]), result);
    case Primitive::ui_plot: show_plot(form, heap, arguments[0], arguments[1], {number(2), number(3)}); return {};
    case Primitive::paint_curve:
      return painter.add(record_at<Curve, 6>(arguments + 1)).map([&](uint32_t index) { *result = index; });
    case Primitive::paint_text: return painter.add(text(1), record_at<TextRecord>(arguments + 2));
    case Primitive::text_size: return give(painter.measure(text(0), number(1), number(2)), result);
    default: LIMN_UNREACHABLE();
  }
}

void Context::print(std::string_view line) {
  printed.append(line).push_back('\n');
  if (printed.size() > max_printed_bytes) flush_printed();
}

void Context::end_tick(TickEnd end) {
  painter.end_tick(end);
  if (options.panel) options.panel->calls.end_tick(end);
}

}  // namespace limn::sketch
