#include "app/interface/error_list.hpp"

#include <imgui.h>

#include <algorithm>

namespace limn::app {
namespace {

constexpr ImU32 panel_color = IM_COL32(18, 16, 20, 232);
constexpr ImU32 heading_color = IM_COL32(255, 128, 112, 255);
constexpr ImU32 detail_color = IM_COL32(228, 228, 228, 255);
constexpr float margin = 10;
/// The terminal has all of the text.
constexpr size_t most_characters = 12000;

bool same(const Diagnostic& a, const Diagnostic& b) {
  return a.id == b.id && a.message == b.message && a.place == b.place &&
         std::ranges::equal(a.notes, b.notes,
                            [](const Note& x, const Note& y) { return x.message == y.message && x.place == y.place; });
}

/// Writes lines down the screen. Text is only ever given with its end, never as a format.
class TextColumn {
 public:
  TextColumn(ImDrawList& list, const ImFont& font) : list_(list), font_(font) {}

  void add(std::string_view text) {
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = text.find('\n', start);
      add_line(text.substr(start, end - start), start == 0);
    }
    bottom += margin;
  }

  float bottom = margin;

 private:
  void add_line(std::string_view line, bool heading) {
    line = line.substr(0, budget_);
    budget_ -= line.size();
    if (line.empty()) return;
    // A source line is not wrapped, so that the marker below it stays in place.
    const bool source =
        !heading && line.substr(std::min(line.find_first_not_of(" 0123456789"), line.size())).starts_with('|');
    const float width = source ? 0 : std::max(ImGui::GetIO().DisplaySize.x - 2 * margin, 1.0F);
    const char* begin = &line.front();
    const char* end = begin + line.size();
    list_.AddText(&font_, font_.FontSize, {margin, bottom}, heading ? heading_color : detail_color, begin, end, width);
    bottom += font_.CalcTextSizeA(font_.FontSize, FLT_MAX, width, begin, end).y + 1;
  }

  ImDrawList& list_;
  const ImFont& font_;
  size_t budget_ = most_characters;
};

}  // namespace

float ErrorList::show(std::span<const Diagnostic> errors, const ImFont& font) {
  if (errors.empty()) return 0;
  if (!std::ranges::equal(errors, shown_, same)) {
    shown_.assign(errors.begin(), errors.end());
    texts_.clear();
    for (const Diagnostic& error : errors) texts_.push_back(to_string(error));
  }
  // The text comes first, since it decides the size of what lies behind it.
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.ChannelsSplit(2);
  list.ChannelsSetCurrent(1);
  TextColumn column(list, font);
  for (const std::string& text : texts_) column.add(text);
  list.ChannelsSetCurrent(0);
  list.AddRectFilled({0, 0}, {ImGui::GetIO().DisplaySize.x, column.bottom}, panel_color);
  list.ChannelsMerge();
  return column.bottom;
}

}  // namespace limn::app
