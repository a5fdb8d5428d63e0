#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vm/machine.hpp"

namespace limn::sites {

class Reports;

/// What the records of one transaction refer to.
struct ReportSources {
  struct Run {
    std::span<const Message> messages;
    size_t program;
  };

  std::vector<Run> runs;
  std::vector<std::shared_ptr<const Program>> programs;
  std::vector<size_t> strings;  ///< Where each ends in `characters`.
  std::string characters;

  /// Gives its number.
  Word add_string(std::string_view text);
  std::string_view string(size_t number) const;
};

/// Makes lines and errors of a `ReportBuffer`. Values are written by the code of the program that they came from, on a
/// machine and a heap apart, since that program may be in a call, suspended or replaced.
class ReportReader final : vm::Host, vm::ResourceOwner {
 public:
  /// Prints in the order of sites, and then of invocations, and gives the first fault. `words` may end before the
  /// lines.
  Result<> read(std::span<const Word> words, const ReportSources& sources, const Reports& out);

 private:
  struct Record {
    const Message* message;
    const Word* words;

    Word run() const { return words[ReportRecord::run]; }
    Word order() const { return words[ReportRecord::order]; }
  };

  void find_records(std::span<const Word> area, const ReportSources& sources);
  /// Fills `text_`.
  Result<> format(const Record& record, const ReportSources& sources);

  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
  Result<> site(uint32_t call, const Word* frame) override;
  void release(vm::ResourceKind /*kind*/, uint64_t /*key*/) override {}

  vm::Heap heap_{*this};
  std::optional<vm::Machine> machine_;
  std::vector<Record> records_;
  std::string text_;
};

}  // namespace limn::sites
