#include "app/profile/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/utf8.hpp"

namespace limn::app {

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code == '\n' || code == '\t') {
      shown += code == '\n' ? "\\n" : " ";
    } else {
      shown += code < ' ' || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
    }
  }
  return shown;
}

std::string counted(double count, std::string_view one, std::string_view many) {
  std::string digits = fmt::format("{:.0f}", count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return fmt::format("{} {}", digits, digits == "1" ? one : many);
}

std::string counted(double draws, double dispatches) {
  return joined({draws == 0 ? "" : counted(draws, "draw", "draws"),
                 dispatches == 0 ? "" : counted(dispatches, "dispatch", "dispatches")},
                " and ");
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string all;
  for (const std::string& part : parts) {
    if (!part.empty()) all.append(all.empty() ? "" : separator).append(part);
  }
  return all;
}

std::string path_of(const graph::FrameProfile& frame, uint32_t scope) {
  const std::vector<std::string_view> names = frame.path(scope);
  return joined({names.begin(), names.end()}, "/");
}

std::string Table::text() const {
  std::vector<uint32_t> widths(alignments_.size());
  for (const std::vector<std::string>& cells : lines_) {
    for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], count_code_points(cells[i]));
  }
  std::string text;
  for (const std::vector<std::string>& cells : lines_) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - count_code_points(cells[i]), ' ');
      line.append("  ").append(alignments_[i] == 'r' ? padding + cells[i] : cells[i] + padding);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace limn::app
