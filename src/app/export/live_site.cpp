#include "app/export/live_site.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/export/quote.hpp"
#include "app/export/sources.hpp"
#include "app/export/variables.hpp"
#include "base/fail.hpp"
#include "base/hash.hpp"

namespace limn::app {

LiveSite::LiveSite(Subject& subject, const Bundles& bundles, double time_limit)
    : subject_(subject),
      bundles_(bundles),
      time_limit_(time_limit),
      // A save may come to use anything.
      page_{.title = subject.name,
            .offers = {{Core::wasm, Target::webgpu}, {Core::wasm, Target::webgl2}},
            .usage = {.widgets = true, .media = true, .images = true},
            .live = true},
      settled_(subject.settings.empty()) {}

Result<LiveSite::Edition> LiveSite::update(const sketch::PathSet& suspects) {
  store_.changed(suspects);
  for (const std::string& path : suspects) {
    if (rehearsal_) rehearsal_->changed(path);
  }
  const ShaderFile file =
      ShaderFile::compile(compiler_, subject_, subject_.entry, std::array{Target::webgpu}, {.toy = subject_.toy});
  Edition edition{.diagnostics = file.diagnostics, .paths = {file.sources.begin(), file.sources.end()}};
  if (file.program) LIMN_TRY(take_in(file, edition.diagnostics));
  updated_ = true;
  edition.paths.insert(assets_.read.begin(), assets_.read.end());

  Files files = sources_of(file);
  files.insert(assets_.files.begin(), assets_.files.end());
  LIMN_LET(files["<font.ttf>"], bundles_.read("font.ttf"));
  LIMN_LET(edition.files, write_page(page_, bundles_));
  std::vector<std::string> members;
  for (const auto& [path, bytes] : files) {
    const std::string address = fmt::format("files/{:016x}", hash_text(*bytes));
    edition.files[address] = bytes;
    members.push_back(fmt::format("[{}, {}]", quote(path), quote(address)));
  }
  const std::string page = fmt::format("{} {} {} {}", subject_.name, page_.entry, subject_.settings, settled_);
  edition.event = fmt::format(R"({{"page": {}, "files": [{}]}})", quote(page), fmt::join(members, ", "));
  return edition;
}

Result<> LiveSite::take_in(const ShaderFile& file, std::vector<Diagnostic>& diagnostics) {
  Result<Values> values = parse_values(file, subject_.settings);
  if (!values && !updated_) return Failure(std::move(values.error()));
  if (!values && !subject_.settings.empty()) diagnostics.emplace_back(values.error()).severity = Severity::warning;
  page_.values = values.value_or(Values());
  settled_ |= values.has_value();

  if (!rehearsal_ && Usage::of(file).files) {
    // A rehearsal refuses settings that do not suit, and a later save may well mend that.
    rehearsal_ = Rehearsal::create(subject_, jobs_, time_limit_).value_or(nullptr);
  }
  const std::vector<Diagnostic> outcome = rehearsal_ ? rehearsal_->run() : std::vector<Diagnostic>();
  assets_ = store_.collect(file, rehearsal_ ? rehearsal_->paths() : sketch::PathSet());
  std::ranges::copy(outcome.empty() ? assets_.diagnostics : outcome, std::back_inserter(diagnostics));
  return {};
}

/// A pack that cannot be opened is served as it is, for the page to say why.
Files LiveSite::sources_of(const ShaderFile& file) {
  page_.entry = file.pack.entry.empty() ? subject_.entry : file.pack.entry;
  if (!file.pack.entry.empty()) return ship_sources(file.pack, subject_.toy);
  Result<std::string> pack = subject_.read(subject_.entry);
  return pack ? Files{{subject_.entry, share(std::move(*pack))}} : Files();
}

}  // namespace limn::app
