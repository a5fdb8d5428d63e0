#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/profile/tally.hpp"

namespace limn::app {

std::string medians_as_json(const Tally& tally, std::string_view device, rhi::Extent size);

/// Frames on a time line, in the JSON trace format that Perfetto opens.
class Trace {
 public:
  void add(const graph::FrameProfile& frame);
  std::string json(std::string_view title) const;

 private:
  /// Times are microseconds from the first on the same processor's clock.
  struct Slice {
    std::string name;
    std::string_view category;
    double start;
    double length;
    std::string detail;
  };

  void add_gpu_work(const graph::FrameProfile& frame, double frame_start);

  std::vector<Slice> cpu_;
  std::vector<Slice> gpu_;
  std::vector<double> submissions_;
  std::optional<std::chrono::steady_clock::time_point> cpu_origin_;
  std::optional<uint64_t> gpu_origin_;
  /// The clocks are not synchronised. This is the least shift with which no work starts before it is submitted.
  double gpu_shift_ = 0;
};

}  // namespace limn::app
