#include "sites/report_reader.hpp"

#include <algorithm>
#include <tuple>

#include "base/check.hpp"
#include "sites/reports.hpp"

namespace limn::sites {

Word ReportSources::add_string(std::string_view text) {
  if (strings.empty() || string(strings.size() - 1) != text) strings.push_back(characters.append(text).size());
  return static_cast<Word>(strings.size() - 1);
}

std::string_view ReportSources::string(size_t number) const {
  if (number >= strings.size()) return {};
  return std::string_view(characters).substr(0, strings[number]).substr(number == 0 ? 0 : strings[number - 1]);
}

void ReportReader::find_records(std::span<const Word> area, const ReportSources& sources) {
  records_.clear();
  while (area.size() >= ReportRecord::values && area[ReportRecord::run] < sources.runs.size()) {
    const std::span<const Message> messages = sources.runs[area[ReportRecord::run]].messages;
    const Word index = area[ReportRecord::message] - 1;
    if (index >= messages.size() || ReportRecord::values + messages[index].words > area.size()) break;
    records_.push_back({&messages[index], area.data()});
    area = area.subspan(ReportRecord::values + messages[index].words);
  }
  // After a loop was cut short, an assertion may fail for no fault of its own.
  std::ranges::sort(records_, {}, [](const Record& each) {
    return std::tuple(each.run(), each.message->kind != MessageKind::endless_loop, each.order(), each.words);
  });
}

Result<> ReportReader::format(const Record& record, const ReportSources& sources) {
  const std::shared_ptr<const Program>& program = sources.programs[sources.runs[record.run()].program];
  text_.clear();
  const Word* values = record.words + ReportRecord::values;
  for (const MessagePiece& piece : record.message->pieces) {
    if (piece.kind == MessagePiece::Kind::value) {
      if (!machine_ || &machine_->program() != program.get())
        machine_.emplace(program, heap_, static_cast<Host&>(*this));
      Ref string = 0;
      LIMN_TRY(machine_->call(program->find_export(piece.text).value(), {values, piece.words}, {&string, 1}));
      text_ += heap_.string(string);
    } else {
      text_ += piece.kind == MessagePiece::Kind::text ? std::string_view(piece.text) : sources.string(*values);
    }
    values += piece.words;
  }
  return {};
}

Result<> ReportReader::read(std::span<const Word> words, const ReportSources& sources, const Reports& out) {
  heap_.tidy();
  find_records(words.first(ReportBuffer::lines).subspan(ReportBuffer::faults), sources);
  const std::optional<Record> fault = records_.empty() ? std::nullopt : std::optional(records_[0]);
  const bool is_assertion = fault && fault->message->kind == MessageKind::assertion;

  find_records(words.subspan(ReportBuffer::lines), sources);
  for (const Record& line : records_) {
    if (fault && std::pair(line.run(), line.order()) > std::pair(fault->run(), is_assertion ? fault->order() : ~0U))
      break;
    LIMN_TRY(format(line, sources));
    out.print(text_);
  }
  if (!records_.empty())
    out.note_overflow(words[ReportBuffer::lines_printed] - records_.size(), records_.back().message->place);

  if (!fault) return {};
  LIMN_TRY(format(*fault, sources));
  return Failure(Diagnostic{is_assertion ? "assertion" : "loop-budget", text_, fault->message->place});
}

Result<> ReportReader::call(Primitive /*primitive*/, const Word* /*arguments*/, Word* /*result*/) {
  LIMN_UNREACHABLE();
}

Result<> ReportReader::site(uint32_t /*call*/, const Word* /*frame*/) { LIMN_UNREACHABLE(); }

}  // namespace limn::sites
