#include "compiler/toys/toys.hpp"

#include "compiler/glsl/tokens.hpp"
#include "compiler/toys/formats.hpp"
#include "compiler/toys/isf_header.hpp"
#include "compiler/toys/words.hpp"

namespace limn::toys {
namespace {

/// One that serves several tools hides its `main` behind an `#if`, and either function may be in an `#include`.
Result<> write_glsl(Draft& draft) {
  Words words;
  words.add(draft.file->text());
  if (words.has("mainImage") && !words.declares("main")) return write_shadertoy(draft, shadertoy::read_glsl(draft));

  const glsl::Unit unit{.version = usual_version, .pieces = {draft.file}, .path = draft.path};
  const std::optional<glsl::Tokens> tokens = glsl::preprocess(unit, false, draft.context);
  if (!tokens) return fail(reported, "");
  words = {};
  words.add(tokens->text);
  if (words.declares("main")) return write_plain(draft, words);
  if (words.has("mainImage")) return write_shadertoy(draft, shadertoy::read_glsl(draft));
  return fail("no-entry",
              "there is nothing to run: this has neither 'void mainImage(out vec4, vec2)' nor 'void main()'");
}

Result<> write(Draft& draft) {
  const std::string extension = extension_of(draft.path);
  if (extension == ".fs" && isf::has_header(*draft.file)) return write_isf(draft);
  if (extension != ".json") return write_glsl(draft);
  LIMN_LET(shadertoy::Toy toy, shadertoy::read_json(draft));
  return write_shadertoy(draft, std::move(toy));
}

}  // namespace

std::shared_ptr<const Source> translate(const std::string& path, const std::shared_ptr<const Source>& file,
                                        const Options& options, glsl::Context& context) {
  Draft draft(path, file, options, context);
  Result<> written = write(draft);
  if (written) return std::move(draft).finish();
  if (written.error().place.file.empty()) written.error().place.file = file->name();
  if (written.error().id != reported) context.diagnostics.push_back(std::move(written.error()));
  return nullptr;
}

}  // namespace limn::toys
