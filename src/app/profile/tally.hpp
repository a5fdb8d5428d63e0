#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "graph/profile.hpp"

namespace limn::app {

/// One number for each frame.
class Series {
 public:
  void add(double value) { values_.push_back(value); }
  /// Adds to the last.
  void raise(double value) { values_.back() += value; }

  size_t size() const { return values_.size(); }
  /// The sample that so large a share of the others lies below. Zero if there is none.
  double quantile(double share) const;
  double median() const { return quantile(0.5); }

 private:
  std::vector<double> values_;
};

/// Gathers many frames' profiles into one tree of scopes and passes.
class Tally {
 public:
  /// Its series have a number for each frame that it was part of.
  struct Row {
    std::string name;
    std::string path;  ///< Of the scope that it is in.
    std::string file;
    uint32_t line = 0;
    std::string choices;
    graph::PassTag tag = graph::PassTag::authored;
    size_t joined_sites = 0;
    bool is_scope = false;
    uint32_t depth = 0;
    std::vector<size_t> children;
    uint64_t last_frame = 0;
    Series runs, draws, dispatches, cpu_ms, gpu_ms;
  };

  /// Passes with one name and one scope either share a row, or have one for each time that they run in a frame.
  enum class Repeats : uint8_t { merged, apart };

  explicit Tally(Repeats repeats) : repeats_(repeats) {}

  void add(const graph::FrameProfile& frame);
  /// Each scope, then what it holds.
  std::vector<const Row*> tree() const;
  /// In the order in which they first ran.
  std::vector<const Row*> passes() const;

  size_t frames() const { return cpu_ms.size(); }

  Series cpu_ms, gpu_ms, frame_ms, allocations, draws, dispatches;
  Series physical_passes, physical_draws, physical_dispatches, physical_clears;

 private:
  /// The parent's row, the name, the choices, and which run in its frame it is. A scope's is `none`.
  using Key = std::tuple<size_t, std::string, std::string, uint32_t>;

  /// Makes the row if it is new, and gives it a sample for this frame.
  size_t visit(const Key& key);
  size_t visit_scope(const graph::FrameProfile& frame, uint32_t scope);
  void add_pass(const graph::FrameProfile& frame, const graph::ProfiledPass& pass);

  Repeats repeats_;
  std::vector<Row> rows_{1};  ///< The first is the root.
  std::map<Key, size_t> row_of_;
  // Of the frame that is being added.
  std::vector<size_t> row_of_scope_;
  std::map<Key, uint32_t> runs_;
};

}  // namespace limn::app
