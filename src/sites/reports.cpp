#include "sites/reports.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"
#include "blueprint/scalar_ops.hpp"
#include "graph/passes.hpp"

namespace limn::sites {

void Reports::Batch::reset() {
  runs.clear();
  programs.clear();
  strings.clear();
  characters.clear();
  readback = {};
  prints = false;
}

Reports::~Reports() { forget(); }

void Reports::forget() {
  for (Batch& batch : batches_) {
    graph_.engine().readbacks().cancel(batch.readback);
    batch.reset();
  }
  submitted_ = 0;
}

Result<> Reports::call(Primitive primitive, const Word* arguments, Word* result) {
  if (primitive == Primitive::report_string) {
    *result = open().add_string(store_.heap().string(arguments[0]));
    return succeed();
  }
  if (buffer_ == 0) {
    const ElementLayout layout{.name = "report", .stride = 1, .places = {0}, .fields = {{"", ScalarKind::u32, 0, 1}}};
    LIMN_LET(buffer_,
             store_.buffers().make(BufferKind::workspace, layout, ReportBuffer::words, Buffers::Contents::zeros));
    store_.heap().pin(buffer_);
  }
  result[0] = buffer_;
  result[1] = static_cast<Word>(open().runs.size());
  return succeed();
}

void Reports::note_site(const std::shared_ptr<const Program>& program, const Blueprint& blueprint) {
  Buffers& buffers = store_.buffers();
  if (buffers.on_vm() && blueprint.compute && blueprint.compute->domain != ComputeDomain::groups) return;
  Batch& batch = open();
  if (batch.runs.empty()) buffers.clear(*buffers.find(buffer_));
  if (batch.programs.empty() || batch.programs.back() != program) batch.programs.push_back(program);
  const std::vector<Message>& messages = blueprint.reporting.value().messages;
  batch.runs.push_back({messages, batch.programs.size() - 1});
  batch.prints = batch.prints || std::ranges::count(messages, MessageKind::print, &Message::kind) != 0;
}

void Reports::request() {
  Batch& batch = open();
  if (batch.runs.empty()) return;
  const graph::Buffer source{recorder_.contents(*store_.buffers().find(buffer_))};
  graph_.engine().readbacks().cancel(batch.readback);
  batch.readback = add_readback(graph_, {"read reports"}, source, 0, batch.words() * sizeof(Word));
}

void Reports::end_transaction(bool committed) {
  if (committed && open().readback && ++submitted_ == batches_.size()) batches_.emplace_back();
  open().reset();
}

Result<> Reports::receive(bool wait) {
  engine::Readbacks& readbacks = graph_.engine().readbacks();
  // What follows a fault is of a program that should have stopped.
  while (submitted_ > 0 && (!fault_ || readbacks.can_take(batches_[0].readback, wait))) {
    Batch& batch = batches_[0];
    Result<> taken;
    if (fault_) {
      words_.resize(ReportBuffer::words);
      const std::span<Word> words = std::span(words_).first(batch.words());
      taken = readbacks.take(batch.readback, std::as_writable_bytes(words));
      if (taken) fault_ = reader_.read(words, batch, *this);
    }
    readbacks.cancel(batch.readback);
    batch.reset();
    std::ranges::rotate(batches_, batches_.begin() + 1);
    --submitted_;
    LIMN_TRY(std::move(taken));
  }
  return {};
}

void Reports::print(std::string_view line) const {
  if (on_print) on_print(line);
}

void Reports::note_overflow(uint64_t lines, const Place& place) const {
  if (lines == 0 || !on_notice_) return;
  on_notice_({.id = "print-overflow",
              .message = fmt::format("{} more {} no room; print from fewer invocations", lines,
                                     lines == 1 ? "line from GPU code found" : "lines from GPU code found"),
              .place = place,
              .severity = Severity::warning});
}

}  // namespace limn::sites
