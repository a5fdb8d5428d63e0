// Linked in place of `glsl/` and `toys/`, where glslang is not to be had.

#include <charconv>
#include <mutex>
#include <set>

#include "compiler/glsl/modules.hpp"
#include "compiler/shipped/format.hpp"
#include "compiler/toys/toys.hpp"

namespace limn::shipped {
namespace {

/// Once it has met something wrong, it gives zeros and empty texts.
class Reader {
 public:
  explicit Reader(std::string_view file) : rest_(file), good_(file.starts_with(signature)) {
    if (good_) rest_.remove_prefix(signature.size());
  }

  bool ended_well() const { return good_ && rest_.empty(); }

  uint32_t number(size_t most = UINT32_MAX) {
    uint32_t value = 0;
    const size_t digits = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr - rest_.data();
    good_ = good_ && digits != 0 && rest_.substr(digits).starts_with(' ') && value <= most;
    if (!good_) return 0;
    rest_.remove_prefix(digits + 1);
    return value;
  }

  /// Of bytes or of items, so there cannot be more than what is left.
  uint32_t count() {
    const uint32_t value = number();
    good_ = good_ && value <= rest_.size();
    return good_ ? value : 0;
  }

  std::string text() {
    const uint32_t size = count();
    std::string value(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return value;
  }

  Place place() { return {text(), number(), number(), number(), text()}; }

  std::shared_ptr<const Source> source(std::vector<Origin> origins = {}) {
    std::string name = text();
    return std::make_shared<const Source>(std::move(name), text(), false, std::move(origins));
  }

 private:
  std::string_view rest_;
  bool good_;
};

/// An id has to last as a literal would.
std::string_view keep_id(std::string id) {
  static std::mutex mutex;
  static std::set<std::string> ids;
  const std::scoped_lock lock(mutex);
  return *ids.insert(std::move(id)).first;
}

Diagnostic read_diagnostic(Reader& in) {
  Diagnostic diagnostic{keep_id(in.text())};
  diagnostic.severity = in.number() != 0 ? Severity::warning : Severity::error;
  diagnostic.message = in.text();
  diagnostic.place = in.place();
  for (uint32_t left = in.count(); left != 0; --left) diagnostic.notes.push_back({in.text(), in.place()});
  return diagnostic;
}

std::shared_ptr<const Source> read_translation(const Source& file, glsl::Context& context) {
  Reader in(file.text());
  for (uint32_t left = in.count(); left != 0; --left) context.diagnostics.push_back(read_diagnostic(in));
  std::vector<std::shared_ptr<const Source>> files{nullptr};
  for (uint32_t left = in.count(); left != 0; --left) files.push_back(in.source());
  std::vector<Origin> origins(in.count());
  for (Origin& origin : origins) origin = {files[in.number(files.size() - 1)], in.number()};
  std::shared_ptr<const Source> translation = origins.empty() ? nullptr : in.source(std::move(origins));
  if (in.ended_well()) return translation;
  context.diagnostics = {{"not-translated",
                          "GLSL cannot be compiled in a browser; `limn export` and `limn serve` translate it",
                          {file.name()}}};
  return nullptr;
}

}  // namespace
}  // namespace limn::shipped

namespace limn {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is the front end's.
std::shared_ptr<const Source> glsl::translate_functions(const std::string& /*path*/, std::shared_ptr<const Source> file,
                                                        Context& context) {
  return shipped::read_translation(*file, context);
}

std::shared_ptr<const Source> glsl::translate_stages(std::span<const Unit> stages, Context& context) {
  return shipped::read_translation(*stages.front().pieces.front(), context);
}

std::shared_ptr<const Source> toys::translate(const std::string& /*path*/, const std::shared_ptr<const Source>& file,
                                              const Options& /*options*/, glsl::Context& context) {
  return shipped::read_translation(*file, context);
}

}  // namespace limn
