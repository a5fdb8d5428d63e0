#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/profile.hpp"

namespace limn::app {

/// With each control character as an escape, so that a user's text stays on its line and cannot steer a terminal.
std::string printable(std::string_view text);
/// Such as `1 pass` or `12,000 passes`.
std::string counted(double count, std::string_view one, std::string_view many);
/// Such as `2 draws and 1 dispatch`. It leaves out what there is none of.
std::string counted(double draws, double dispatches);
/// The parts that are not empty.
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// Such as `blur/across`.
std::string path_of(const graph::FrameProfile& frame, uint32_t scope);

/// Lines of cells, in columns that are as wide as they must be. A column with no text takes no room.
class Table {
 public:
  /// A letter for each column: `l` aligns it to the left, and `r` to the right.
  explicit Table(std::string_view alignments) : alignments_(alignments) {}

  void add(std::vector<std::string> cells) { lines_.push_back(std::move(cells)); }
  std::string text() const;

 private:
  std::string_view alignments_;
  std::vector<std::vector<std::string>> lines_;
};

}  // namespace limn::app
