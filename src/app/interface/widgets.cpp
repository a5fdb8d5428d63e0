#include "app/interface/widgets.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "app/interface/text.hpp"
#include "base/check.hpp"
#include "base/srgb.hpp"

namespace limn::app {
namespace {

using sketch::Control;
using sketch::ControlKind;
using sketch::ControlNumbers;

constexpr float margin = 8;
constexpr float item_width = 180;
constexpr float label_width = 360;
constexpr float plot_height = 48;

/// ImGui halts on a slider whose ends are beyond half of their type's range.
template <class Number>
Number slider_end(float end) {
  constexpr float limit = std::is_integral_v<Number> ? 1e9F : 1e38F;
  return static_cast<Number>(std::isnan(end) ? 0 : std::clamp(end, -limit, limit));
}

/// ImGui hides all from a "##" on, so each '#' is followed by a space of no width. It leaves room for an id.
Line verbatim(std::string_view text) {
  Line line;
  const Line start("{:.100}", text);
  for (const char letter : std::string_view(start.c_str())) line.add("{}{}", letter, letter == '#' ? "\u200B" : "");
  return line;
}

/// Shows steps of this size. ImGui also rounds to it, which leaves values that are fit to be typed into the source.
/// A value that lies between steps gets the decimals to be right to three digits.
Line format_for(float step, const ControlNumbers& numbers) {
  constexpr int most = 12;
  const float of_step = std::ceil(-std::log10(std::abs(step)) - 0.001F);
  int decimals = std::isfinite(of_step) ? static_cast<int>(std::clamp<float>(of_step, 0, most)) : 3;
  for (const Word word : std::span(numbers.value).first(numbers.count)) {
    for (; decimals < most; ++decimals) {
      const double units = std::abs(std::bit_cast<float>(word)) * std::pow(10.0, decimals);
      if (!(units < 100) || std::abs(units - std::round(units)) <= units * 1e-4) break;
    }
  }
  return Line("%.{}f", decimals);
}

template <class Number>
bool edit_slider(const char* label, ControlNumbers& numbers) {
  constexpr bool integer = std::is_integral_v<Number>;
  const auto [low, high] = numbers.range;
  const std::array ends{slider_end<Number>(low), slider_end<Number>(high)};
  const float step = numbers.logarithmic ? std::min(std::abs(low), std::abs(high)) / 10 : (high - low) / 500;
  return ImGui::SliderScalarN(label, integer ? ImGuiDataType_S32 : ImGuiDataType_Float, numbers.value.data(),
                              numbers.count, ends.data(), &ends[1], integer ? "%d" : format_for(step, numbers).c_str(),
                              ImGuiSliderFlags_AlwaysClamp | (numbers.logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
}

bool edit_number(const char* label, ControlNumbers& numbers) {
  const auto step = slider_end<float>(numbers.range[0]);
  return ImGui::DragScalarN(label, numbers.integer ? ImGuiDataType_S32 : ImGuiDataType_Float, numbers.value.data(),
                            numbers.count, step, nullptr, nullptr,
                            numbers.integer ? "%d" : format_for(step, numbers).c_str());
}

bool edit_toggle(const char* label, Word& value) {
  bool on = value != 0;
  const bool changed = ImGui::Checkbox(label, &on);
  value = on;
  return changed;
}

bool same_byte(float a, float b) { return std::round(255 * a) == std::round(255 * b); }

/// The value is linear. It shows as sRGB, in the form that `--set` takes. That is coarser and ends at 1, so the colour
/// and the alpha each keep their value until they are changed themselves.
bool edit_color(const char* label, ControlNumbers& numbers) {
  auto value = std::bit_cast<std::array<float, 4>>(numbers.value);
  std::array<float, 4> shown{0, 0, 0, std::fmin(std::fmax(value[3], 0.0F), 1.0F)};
  for (size_t i = 0; i < 3; ++i) shown[i] = value[i] > 0 ? std::min(encode_srgb(value[i]), 1.0F) : 0;
  std::array<float, 4> edited = shown;
  const ImGuiColorEditFlags alpha = numbers.count == 4
                                        ? ImGuiColorEditFlags_AlphaBar | ImGuiColorEditFlags_AlphaPreviewHalf
                                        : ImGuiColorEditFlags_NoAlpha;
  if (!ImGui::ColorEdit4(label, edited.data(), ImGuiColorEditFlags_DisplayHex | alpha)) return false;
  const auto rgb = std::span(edited).first(3);
  if (!std::ranges::equal(rgb, std::span(shown).first(3), same_byte)) {
    std::ranges::transform(rgb, value.begin(), decode_srgb<float>);
  }
  if (!same_byte(edited[3], shown[3])) value[3] = edited[3];
  numbers.value = std::bit_cast<std::array<Word, 4>>(value);
  return true;
}

bool edit_choice(const char* label, std::string_view options, Word& chosen) {
  const auto take_option = [](std::string_view& rest) {
    const std::string_view option = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(option.size() + 1, rest.size()));
    return verbatim(option);
  };
  std::string_view rest = options;
  for (Word index = 0; index < chosen && !rest.empty(); ++index) take_option(rest);
  if (!ImGui::BeginCombo(label, take_option(rest).c_str())) return false;
  const Word before = chosen;
  for (Word index = 0; !options.empty(); ++index) {
    ImGui::PushID(static_cast<int>(index));
    if (ImGui::Selectable(take_option(options).c_str(), index == before)) chosen = index;
    ImGui::PopID();
  }
  ImGui::EndCombo();
  return chosen != before;
}

/// Four digits, but a count is not cut short.
Line format_latest(float value) {
  return std::abs(value) >= 1e4F && std::abs(value) < 1e9F ? Line("{:.0f}", value) : Line("{:.4g}", value);
}

void show_plot(const char* label, const Control& control) {
  const std::vector<float>& series = control.series;
  const auto [low, high] = control.numbers.range;
  const bool latest = control.kind == ControlKind::history;
  ImGui::PlotLines(label, series.data(), static_cast<int>(series.size()), 0,
                   latest ? format_latest(series.back()).c_str() : nullptr, low == high ? FLT_MAX : low,
                   low == high ? FLT_MAX : high, {0, plot_height});
}

void show_label(const Control& control) {
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + label_width);
  ImGui::TextUnformatted(control.label.c_str());
  ImGui::PopTextWrapPos();
}

void show_progress(const Control& control) {
  ImGui::ProgressBar(std::fmax(std::bit_cast<float>(control.numbers.value[0]), 0.0F), {item_width, 0});
  ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
  ImGui::TextUnformatted(control.label.c_str());
}

/// Returns whether the user changed it.
bool edit(const char* label, Control& control) {
  ControlNumbers& numbers = control.numbers;
  switch (control.kind) {
    case ControlKind::button:
      if (!ImGui::Button(label)) return false;
      numbers.value[0] = 1;
      return true;
    case ControlKind::toggle: return edit_toggle(label, numbers.value[0]);
    case ControlKind::slider:
      return numbers.integer ? edit_slider<int32_t>(label, numbers) : edit_slider<float>(label, numbers);
    case ControlKind::number: return edit_number(label, numbers);
    case ControlKind::color: return edit_color(label, numbers);
    case ControlKind::choice: return edit_choice(label, control.text, numbers.value[0]);
    case ControlKind::text: return ImGui::InputText(label, &control.text);
    case ControlKind::label: show_label(control); return false;
    case ControlKind::same_line: ImGui::SameLine(); return false;
    case ControlKind::progress: show_progress(control); return false;
    case ControlKind::history:
    case ControlKind::plot: show_plot(label, control); return false;
    case ControlKind::heading: break;
  }
  LIMN_UNREACHABLE();
}

void show_form(const char* name, sketch::Form& form) {
  ImGui::PushID(name);
  bool unfolded = true;
  for (Control& control : form.controls()) {
    const Line label("{}###{}", verbatim(control.label).c_str(), control.id);
    if (control.kind == ControlKind::heading) {
      unfolded = ImGui::CollapsingHeader(label.c_str(), ImGuiTreeNodeFlags_DefaultOpen);
    } else if (unfolded) {
      control.edited |= edit(label.c_str(), control);
    }
  }
  ImGui::PopID();
}

}  // namespace

void show_widgets(sketch::Panel& panel, float top) {
  const ImVec2 room = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({margin, top + margin});
  ImGui::SetNextWindowSizeConstraints({item_width, 0}, {FLT_MAX, std::max(room.y - top - 2 * margin, plot_height)});
  if (ImGui::Begin("Controls", nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove)) {
    ImGui::PushItemWidth(item_width);
    show_form("variables", panel.variables);
    show_form("calls", panel.calls);
    ImGui::PopItemWidth();
  }
  ImGui::End();
}

}  // namespace limn::app
