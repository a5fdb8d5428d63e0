#include "app/interface/buffer_view.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <bit>

#include "app/interface/text.hpp"
#include "blueprint/scalar_ops.hpp"
#include "graph/passes.hpp"
#include "sites/buffer_transfers.hpp"
#include "sites/recorder.hpp"

namespace limn::app {
namespace {

constexpr int32_t page_rows = 11;
/// With the index, these are all the columns that ImGui allows.
constexpr size_t most_fields = 63;
constexpr uint32_t most_numbers = 16;

Line format_field(const ElementLayout& layout, const ElementLayout::Field& field, const Word* element) {
  const uint32_t step = field.scalar == ScalarKind::f64 ? 2 : 1;
  const uint32_t count = field.words / step;
  Line line("{}", count > 1 ? "(" : "");
  for (uint32_t i = 0; i < std::min(count, most_numbers); ++i) {
    const Word* word = element + layout.places[field.first_word + i * step];
    if (i > 0) line.add(", ");
    switch (field.scalar) {
      case ScalarKind::boolean: line.add("{}", *word != 0); break;
      case ScalarKind::i32: line.add("{}", std::bit_cast<int32_t>(*word)); break;
      case ScalarKind::u32: line.add("{}", *word); break;
      case ScalarKind::f64: line.add("{}", std::bit_cast<double>(std::array{word[0], word[1]})); break;
      default: line.add("{:.6g}", std::bit_cast<float>(*word));
    }
  }
  if (count > 1) line.add("{})", count > most_numbers ? ", ..." : "");
  return line;
}

}  // namespace

void BufferView::show(const sites::Buffer& buffer) {
  if (shown_.layout != buffer.layout.id) shown_ = {};
  const bool is_list = !shown_.header.empty();
  const uint32_t length = is_list ? std::min(shown_.header[ListHeader::count], buffer.length) : buffer.length;
  const int32_t last_page = std::max(static_cast<int32_t>(length) - page_rows, 0);

  const ImVec2 corner = ImGui::GetCursorScreenPos();
  show_table(buffer, length);
  // The wheel goes through the elements, since a scroll bar's floats cannot tell millions of rows apart.
  if (ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows) &&
      ImGui::IsMouseHoveringRect(corner, ImGui::GetItemRectMax())) {
    ImGui::GetCurrentContext()->HoveredIdUsingMouseWheel = true;
    if (!ImGui::GetIO().KeyShift) first_ -= static_cast<int32_t>(3 * ImGui::GetIO().MouseWheel);
  }
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::BeginDisabled(last_page == 0);
  ImGui::SliderInt("##first", &first_, 0, last_page == 0 ? page_rows : std::min(last_page, INT32_MAX / 2),
                   "from element %d");
  ImGui::EndDisabled();
  first_ = std::clamp(first_, 0, last_page);
  if (is_list) Line("count {}   overflow {}", length, shown_.header[ListHeader::overflow]).show_to_copy();
}

void BufferView::show_table(const sites::Buffer& buffer, uint32_t end) {
  const ElementLayout& layout = buffer.layout;
  const std::span fields(layout.fields.data(), std::min(layout.fields.size(), most_fields));
  const ImGuiStyle& style = ImGui::GetStyle();
  const float height = (page_rows + 1) * (ImGui::GetTextLineHeight() + 2 * style.CellPadding.y) + style.ScrollbarSize;
  constexpr ImGuiTableFlags flags = ImGuiTableFlags_ScrollX | ImGuiTableFlags_RowBg | ImGuiTableFlags_BordersInnerV;
  if (!ImGui::BeginTable(Line("{}", layout.id).c_str(), static_cast<int>(fields.size()) + 1, flags, {0, height}))
    return;
  ImGui::TableSetupScrollFreeze(1, 0);
  ImGui::TableSetupColumn("#");
  for (const ElementLayout::Field& field : fields)
    ImGui::TableSetupColumn(field.name.empty() ? "value" : field.name.c_str());
  ImGui::TableHeadersRow();
  for (size_t row = 0; row * layout.stride < shown_.words.size() && shown_.first + row < end; ++row) {
    ImGui::TableNextColumn();
    ImGui::TextDisabled("%zu", shown_.first + row);
    for (const ElementLayout::Field& field : fields) {
      if (ImGui::TableNextColumn()) format_field(layout, field, &shown_.words[row * layout.stride]).show_to_copy();
    }
  }
  ImGui::EndTable();
}

void BufferView::fetch(sites::Buffer& buffer) {
  if (words_readback_ || header_readback_) {
    engine::Readbacks& readbacks = executor_.engine().readbacks();
    if (!readbacks.finished(header_readback_) || !readbacks.finished(words_readback_)) return;
    const bool has_header = receive(header_readback_, coming_.header);
    if (receive(words_readback_, coming_.words) && has_header) std::swap(shown_, coming_);
  }
  coming_.layout = buffer.layout.id;
  coming_.first = std::min<uint32_t>(first_, buffer.length);
  coming_.header.resize(buffer.items.first_word);
  coming_.words.resize(size_t{buffer.layout.stride} * std::min<uint32_t>(page_rows, buffer.length - coming_.first));
  header_readback_ = ask(buffer, 0, coming_.header);
  words_readback_ = ask(buffer, buffer.items.first_word + size_t{coming_.first} * buffer.layout.stride, coming_.words);
  if (!words_readback_ && !header_readback_) std::swap(shown_, coming_);
}

/// Null if `words` is filled already.
engine::ReadbackId BufferView::ask(sites::Buffer& buffer, size_t first_word, std::span<Word> words) {
  if (words.empty()) return {};
  graph::Graph& graph = executor_.graph();
  sites::Buffers& buffers = executor_.store().buffers();
  if (!buffers.on_vm()) {
    const graph::Buffer source{executor_.recorder().contents(buffer)};
    return add_readback(graph, {"inspect"}, source, first_word * sizeof(Word), words.size_bytes());
  }
  send_writes(graph, buffers, buffer);
  std::ranges::copy(buffer.memory.words().subspan(first_word, words.size()), words.begin());
  return {};
}

/// It does not arrive if its frame failed.
bool BufferView::receive(engine::ReadbackId& readback, std::span<Word> words) {
  return !readback || executor_.engine().readbacks().take(std::exchange(readback, {}), std::as_writable_bytes(words));
}

void BufferView::forget() {
  for (engine::ReadbackId* readback : {&header_readback_, &words_readback_}) {
    executor_.engine().readbacks().cancel(std::exchange(*readback, {}));
  }
  shown_ = {};
  first_ = 0;
}

}  // namespace limn::app
