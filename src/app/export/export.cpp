#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>

#include "app/export/asset_store.hpp"
#include "app/export/glyphs.hpp"
#include "app/export/images.hpp"
#include "app/export/models.hpp"
#include "app/export/output_folder.hpp"
#include "app/export/rehearsal.hpp"
#include "app/export/sources.hpp"
#include "app/export/variables.hpp"
#include "app/signals.hpp"
#include "base/extension.hpp"
#include "base/fail.hpp"
#include "compiler/javascript.hpp"

namespace limn::app {
namespace {

constexpr size_t longest_stem = 64;

const Diagnostic* first_error(std::span<const Diagnostic> diagnostics) {
  const auto found = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  return found == diagnostics.end() ? nullptr : &*found;
}

Status report_all(std::span<const Diagnostic> diagnostics) {
  std::ranges::for_each(diagnostics, report_to_author);
  const Diagnostic* error = first_error(diagnostics);
  if (!error) return Status::ok;
  return error->id == "unknown-animation" ? Status::bad_call : status_of(*error);
}

void warn(Failure failure) {
  failure.value().severity = Severity::warning;
  report(failure.value());
}

/// Only what every server, file system and URL takes as it is.
std::string plain(std::string_view name) {
  std::string kept;
  for (const unsigned char letter : name.substr(0, longest_stem)) {
    if (letter < 0x80 && std::isalnum(letter)) {
      kept += static_cast<char>(std::tolower(letter));
    } else if (!kept.empty() && kept.back() != '-') {
      kept += '-';
    }
  }
  if (kept.ends_with('-')) kept.pop_back();
  return kept.empty() ? "file" : kept;
}

std::string extension_for(std::string_view path, std::string_view bytes) {
  if (bytes.starts_with(texture_signature)) return "limntex";
  return bytes.starts_with(glb_signature) ? "glb" : plain(extension_of(path));
}

class Exporter {
 public:
  Exporter(const ExportOptions& options, const Bundles& bundles, const Subject& subject, const ShaderFile& file)
      : options_(options),
        bundles_(bundles),
        subject_(subject),
        file_(file),
        page_{.title = std::filesystem::path(subject.name).stem(), .entry = file.pack.entry, .usage = Usage::of(file)} {
  }

  Result<> choose_cores() {
    std::string why = "--core wasm was given";
    if (options_.core != Core::wasm) {
      LIMN_LET(const std::string refusal, offer_js());
      why = "the JavaScript core cannot run this program, because " + refusal;
      if (!refusal.empty() && options_.core) return fail("core-lacks", "{}; leave out --core js", why);
    }
    if (page_.offers.empty()) {
      LIMN_TRY(bundles_.require_wasm_core(why));
      LIMN_TRY(offer_wasm(Target::webgpu));
    }
    page_.no_fallback = why_no_fallback();
    return page_.no_fallback.empty() ? offer_wasm(Target::webgl2) : Result<>();
  }

  Result<> write(const Files& assets, Values values) {
    add_files(assets, page_.files);
    page_.values = std::move(values);
    LIMN_LET(const Bytes declarations, bundles_.read("sketch.d.ts"));
    site_["sketch.d.ts"] = share(*declarations + declare_values(*file_.program));
    LIMN_LET(Files page, write_page(page_, bundles_));
    site_.merge(page);
    return write_site(options_.output, site_);
  }

  std::string summary() const {
    return fmt::format(
        "the {} core on WebGPU, and {}", page_.offers.front().core == Core::js ? "JavaScript" : "WASM",
        page_.no_fallback.empty() ? "the WASM core on WebGL2" : "no WebGL2, because " + page_.no_fallback);
  }

 private:
  /// Gives the reason, if that core cannot serve.
  Result<std::string> offer_js() {
    BareSources sources(file_.pack);
    constexpr uint32_t loop_budget = 1U << 22U;  // As in any live run, and so on the WASM core.
    JavaScript code =
        compile_javascript(sources, file_.pack.entry, {.targets = {.loop_budget = loop_budget}, .toy = subject_.toy});
    if (const Diagnostic* error = first_error(code.compilation.diagnostics)) return Failure(*error);
    if (!code.refusal.empty()) return code.refusal;
    Offer& offer = page_.offers.emplace_back(Core::js, Target::webgpu, page_.usage.features);
    offer.parts = std::move(code.imports);
    if (code.needs_font) add_files({{"<font>", share(glyph_file(code))}}, offer.files);
    site_["program.js"] = share(std::move(code.text));
    return "";
  }

  Result<> offer_wasm(Target backend) {
    page_.offers.push_back({Core::wasm, backend});
    if (backend == Target::webgpu) page_.offers.back().needs = page_.usage.features;
    const Core first = page_.offers.front().core;
    if (backend == Target::webgl2 && first == Core::wasm) return {};
    Files files = ship_sources(file_.pack, subject_.toy);
    if (page_.usage.text) {
      LIMN_LET(files["<font.ttf>"], bundles_.read("font.ttf"));
    }
    add_files(files, first == Core::wasm ? page_.files : page_.offers.back().files);
    return {};
  }

  std::string why_no_fallback() const {
    if (options_.core == Core::js) return "it was exported with the JavaScript core alone";
    Compiler compiler;
    BareSources sources(file_.pack);
    const ShaderFile file =
        ShaderFile::compile(compiler, sources, file_.pack.entry, std::array{Target::webgl2}, {.toy = subject_.toy});
    if (const Diagnostic* error = first_error(file.diagnostics))
      return fmt::format("of line {} of {} ({})", error->place.line, error->place.file, error->message);
    const Result<> built = bundles_.require_wasm_core("a browser with only WebGL2 would need the WASM core");
    if (built) return {};
    warn(Failure(built.error()));
    return "it was exported without the WASM core";
  }

  /// All lie in one folder, under names of our own making.
  void add_files(const Files& files, Addresses& addresses) {
    for (const auto& [path, bytes] : files) {
      const std::string stem = plain(std::filesystem::path(path).stem().string());
      const std::string extension = extension_for(path, *bytes);
      std::string address = fmt::format("files/{}.{}", stem, extension);
      for (int number = 2; !site_.emplace(address, bytes).second; ++number)
        address = fmt::format("files/{}-{}.{}", stem, number, extension);
      addresses[path] = std::move(address);
      if (path.starts_with('/'))
        warn(fail("absolute-path", "the program names '{}', so the site shows that path to all who visit", path));
    }
  }

  const ExportOptions& options_;
  const Bundles& bundles_;
  const Subject& subject_;
  const ShaderFile& file_;
  Page page_;
  Files site_;
};

Result<> check_interrupt() {
  if (stop_requested()) return fail_system("interrupted", "the export was interrupted, and wrote nothing");
  return {};
}

}  // namespace

Result<Status> export_site(const ExportOptions& options) {
  LIMN_LET(Subject subject, Subject::open(options.site));
  LIMN_LET(const Bundles bundles, Bundles::find());
  catch_stop_signals();
  Compiler compiler;
  const ShaderFile file =
      ShaderFile::compile(compiler, subject, subject.entry, std::array{Target::webgpu}, {.toy = subject.toy});
  if (file.failed()) return report_all(file.diagnostics);
  LIMN_LET(Values values, parse_values(file, subject.settings));
  report_all(file.diagnostics);
  Exporter exporter(options, bundles, subject, file);
  LIMN_TRY(exporter.choose_cores());

  Jobs jobs;
  sketch::PathSet asked_for;
  if (Usage::of(file).files) {
    LIMN_LET(const auto rehearsal, Rehearsal::create(subject, jobs, options.site.session.time_limit));
    const std::vector<Diagnostic> outcome = rehearsal->run();
    LIMN_TRY(check_interrupt());
    if (const Status status = report_all(outcome); status != Status::ok) return status;
    asked_for = rehearsal->paths();
  }
  const ShippedAssets assets = AssetStore(subject, jobs).collect(file, asked_for);
  if (const Status status = report_all(assets.diagnostics); status != Status::ok) return status;

  LIMN_TRY(check_interrupt());
  LIMN_TRY(exporter.write(assets.files, std::move(values)));
  fmt::print(stderr, "Exported to {}, with {}.\n", options.output, exporter.summary());
  return Status::ok;
}

}  // namespace limn::app
