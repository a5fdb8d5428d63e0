#include "web/parcels.hpp"

#include <algorithm>

namespace limn::web {
namespace {

sketch::Point read_point(ParcelReader& parcel) { return {parcel.real(), parcel.real()}; }

void read_keys(ParcelReader& parcel, std::vector<std::string>& keys, size_t kept) {
  keys.resize(kept + parcel.word());
  for (std::string& key : std::span(keys).subspan(kept)) key = parcel.text();
}

}  // namespace

/// Events add up, since a frame that only marks time takes none.
void read_input(ParcelReader& parcel, sketch::Input& input) {
  input.size = {parcel.word(), parcel.word()};
  input.pointer = read_point(parcel);
  for (bool* flag : {&input.pointer_down, &input.right_down, &input.middle_down, &input.focused, &input.visible})
    *flag = parcel.flag();
  read_keys(parcel, input.keys, 0);
  input.touches.resize(parcel.word());
  for (sketch::Touch& touch : input.touches) touch = {static_cast<int32_t>(parcel.word()), read_point(parcel)};
  sketch::Input::Events& events = input.events;
  events.pointer_pressed |= parcel.flag();
  events.wheel += parcel.real();
  read_keys(parcel, events.keys_pressed, events.keys_pressed.size());
  events.text += parcel.text();
}

void read_edits(ParcelReader& parcel, sketch::Form& form) {
  for (uint32_t left = parcel.word(); left > 0; --left) {
    const auto control = std::ranges::find(form.controls(), parcel.word(), &sketch::Control::id);
    const std::array value{parcel.word(), parcel.word(), parcel.word(), parcel.word()};
    const std::string_view text = parcel.text();
    if (control == form.controls().end()) continue;
    control->numbers.value = value;
    control->text = text;
    control->edited = true;
  }
}

void write_controls(ParcelWriter& parcel, sketch::Form& form) {
  parcel.list(form.controls(), [&](const sketch::Control& control) {
    const sketch::ControlNumbers& numbers = control.numbers;
    parcel.put(control.id, control.kind, control.label, numbers.integer, numbers.logarithmic)
        .list(std::span(numbers.value).first(numbers.count))
        .put(numbers.range[0], numbers.range[1], control.text)
        .list(control.series);
  });
}

void write_diagnostic(ParcelWriter& parcel, const Diagnostic& diagnostic) {
  const Place& place = diagnostic.place;
  parcel.put(diagnostic.id, diagnostic.message, diagnostic.severity, to_string(diagnostic), place.file, place.line,
             place.column, place.length);
}

}  // namespace limn::web
