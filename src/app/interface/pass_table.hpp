#pragma once

#include <string>
#include <vector>

#include "graph/profiler.hpp"

namespace limn::app {

/// The passes of the last frame in which the program did anything, with their times.
class PassTable {
 public:
  /// `steady` lets times blend with those before, so that they can be read while they change.
  void take(const graph::FrameProfile& profile, bool steady);
  void show() const;

 private:
  struct Row {
    std::string name;
    std::string detail;
    uint32_t depth = 0;
    double gpu_ms = 0;
    bool dimmed = false;
  };

  Row& add(std::string_view name, uint32_t depth, double gpu_ms);
  void add_scopes(const graph::FrameProfile& profile, uint32_t scope, uint32_t last);
  void show_row(const Row& row) const;

  std::vector<Row> rows_;  ///< Those past `count_` only keep their memory.
  size_t count_ = 0;
  double weight_ = 1;  ///< Of the new times.
  double cpu_ms_ = 0;
  double gpu_ms_ = 0;
  bool timed_ = false;
  rhi::WorkCounts work_;
};

}  // namespace limn::app
