#include "compiler/toys/toys.hpp"

#include "compiler/toys/formats.hpp"
#include "compiler/toys/isf_header.hpp"
#include "compiler/toys/words.hpp"

namespace limn::toys {
namespace {

using Write = Result<> (*)(Draft&);

Result<> write_json(Draft& draft) {
  LIMN_LET(shadertoy::Toy toy, shadertoy::read_json(draft));
  return write_shadertoy(draft, std::move(toy));
}

Result<> write_image_pass(Draft& draft) { return write_shadertoy(draft, shadertoy::read_glsl(draft)); }

/// What the file may be, the likeliest first. One that serves several tools hides its `main` behind an `#if`.
std::vector<Write> writers_for(std::string_view path, const Source& file) {
  if (extension_of(path) == ".json") return {write_json};
  if (extension_of(path) == ".fs" && isf::has_header(file)) return {write_isf};
  Words words;
  words.add(file.text());
  if (words.has("mainImage") && !words.declares("main")) return {write_image_pass};
  return {write_plain, write_image_pass};
}

}  // namespace

std::shared_ptr<const Source> translate(const std::string& path, const std::shared_ptr<const Source>& file,
                                        const Options& options, glsl::Context& context) {
  std::vector<Diagnostic> first_errors;
  for (const Write write : writers_for(path, *file)) {
    glsl::Context attempt{context.read, context.flags};
    Draft draft(path, file, options, attempt);
    Result<> written = write(draft);
    if (written) {
      std::ranges::move(attempt.diagnostics, std::back_inserter(context.diagnostics));
      return std::move(draft).finish();
    }
    if (written.error().place.file.empty()) written.error().place.file = file->name();
    if (written.error().id != reported) attempt.diagnostics.push_back(std::move(written.error()));
    if (first_errors.empty()) first_errors = std::move(attempt.diagnostics);
  }
  std::ranges::move(first_errors, std::back_inserter(context.diagnostics));
  return nullptr;
}

}  // namespace limn::toys
