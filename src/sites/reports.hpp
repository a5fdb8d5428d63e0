#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sites/recorder.hpp"
#include "sites/report_reader.hpp"

namespace limn::sites {

/// Brings back what GPU code prints, and the assertions and loops that stop it. A transaction with no site that can
/// report has no part in this.
class Reports {
 public:
  Reports(graph::Graph& graph, Store& store, Recorder& recorder, std::function<void(const Diagnostic&)> on_notice)
      : graph_(graph), store_(store), recorder_(recorder), on_notice_(std::move(on_notice)) {}
  ~Reports();
  Reports(const Reports&) = delete;
  Reports& operator=(const Reports&) = delete;

  /// Gets each line, without its end.
  std::function<void(std::string_view line)> on_print;

  /// Serves `reports` and `report_string`.
  Result<> call(Primitive primitive, const Word* arguments, Word* result);
  /// The program has reached a site that can report.
  void note_site(const std::shared_ptr<const Program>& program, const Blueprint& blueprint);
  /// Comes after all other passes of the transaction, or else comes again.
  void request();
  void end_transaction(bool committed);

  /// Prints what has come back, up to the first fault. An error here is the device's.
  Result<> receive(bool wait);
  /// Gives up on all that is under way.
  void forget();
  /// Gives that fault, once. The program should stop.
  Result<> take_fault() { return std::exchange(fault_, {}); }

  // These are also for kernels that the VM runs.
  void print(std::string_view line) const;
  void note_overflow(uint64_t lines, const Place& place) const;

 private:
  struct Batch : ReportSources {
    engine::ReadbackId readback;
    bool prints = false;

    size_t words() const { return prints ? ReportBuffer::words : ReportBuffer::lines; }
    void reset();
  };

  Batch& open() { return batches_[submitted_]; }

  graph::Graph& graph_;
  Store& store_;
  Recorder& recorder_;
  std::function<void(const Diagnostic&)> on_notice_;
  Ref buffer_ = 0;
  /// Those that are under way, oldest first, then this transaction's, then spare ones.
  std::vector<Batch> batches_{1};
  size_t submitted_ = 0;
  std::vector<Word> words_;
  ReportReader reader_;
  Result<> fault_;
};

}  // namespace limn::sites
