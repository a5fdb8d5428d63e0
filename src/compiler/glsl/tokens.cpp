#include "compiler/glsl/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "compiler/glsl/adapt.hpp"

namespace limn::glsl {
namespace {

constexpr size_t max_include_depth = 32;
constexpr size_t max_includes = 4096;
constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr size_t none = std::string_view::npos;

std::string_view skip_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Zero if there is none.
int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// What follows `#name` in a line, if the line is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = skip_spaces(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = skip_spaces(line.substr(1));
  return line.starts_with(name) ? std::optional(skip_spaces(line.substr(name.size()))) : std::nullopt;
}

template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    visit(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
}

/// The `#version` line, which only comments may come before.
std::string_view version_line(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const size_t end = text.starts_with("//")   ? text.find_first_of("\r\n")
                       : text.starts_with("/*") ? text.find("*/", 2)
                                                : none;
    if (end == none) break;
    text.remove_prefix(end + (text[1] == '*' ? 2 : 0));
  }
  text = text.substr(0, text.find_first_of("\r\n"));
  return directive(text, "version") ? text : "";
}

const Source& first_of_author(const Unit& unit) {
  const auto found = std::ranges::find(unit.pieces, false, &Source::standard);
  return **(found != unit.pieces.end() ? found : unit.pieces.begin());
}

/// Gathers a unit's files for glslang, and reads its answer.
class Reader {
 public:
  Reader(const Unit& unit, Context& context) : unit_(unit), context_(context), version_(version_of(unit)) {}

  std::optional<Tokens> run(bool vulkan) {
    std::string text = fmt::format("#version {}\n#extension GL_GOOGLE_include_directive : enable\n#define {}\n",
                                   version_.text, EmptyArguments::filler);
    // Each stands for itself, so code that has such a name keeps it.
    for (const std::string& flag : context_.flags) {
      if (flag.find_first_not_of(word_letters) == none) text += fmt::format("#define {0} {0}\n", flag);
    }
    result_.blamed = unit_.pieces.back();
    for (const std::shared_ptr<const Source>& piece : unit_.pieces) {
      if (!piece->standard()) result_.blamed = piece;
      const uint32_t file = add(piece, unit_.path);
      // The empty line ends a last one that has a backslash.
      text += fmt::format("#line {} \"{}\"\n{}\n", 1 - line_lag(), file, prepared(file));
    }
    const size_t before = context_.diagnostics.size();
    std::vector<library::Error> errors;
    const auto include = [&](std::string_view name, uint32_t from, size_t depth) { return open(name, from, depth); };
    std::optional<std::string> output = library::preprocess({text, unit_.stage, vulkan}, include, errors);
    for (const library::Error& each : errors)
      context_.diagnostics.push_back(to_diagnostic(each, result_.origin(each.file, each.line)));
    if (!output || context_.diagnostics.size() != before) return std::nullopt;
    result_.text = std::move(*output);
    split();
    if (has_refused_token()) return std::nullopt;
    return std::move(result_);
  }

 private:
  /// Before 3.30, a `#line` numbers itself, and not the next line.
  int line_lag() const { return version_.number < 300 && version_.number != 100 ? 1 : 0; }

  uint32_t add(std::shared_ptr<const Source> file, std::string path) {
    result_.files.push_back(std::move(file));
    paths_.push_back(std::move(path));
    return static_cast<uint32_t>(paths_.size() - 1);
  }

  /// With plain line ends and no `#version`. A `#line` goes too, so that errors name the lines that the file has.
  std::string prepared(uint32_t file) {
    const std::string_view whole = result_.files[file]->text();
    const char* version = version_line(whole).data();
    for_each_line(whole, [&](std::string_view line) { arguments_.note(directive(line, "define").value_or("")); });
    std::string text;
    for_each_line(whole, [&](std::string_view line) {
      const bool is_once = directive(line, "pragma").value_or("").starts_with("once");
      if (is_once) once_.push_back(paths_[file]);
      if (version >= line.data() && version < line.data() + line.size()) line = line.substr(0, version - line.data());
      if (!is_once && (!directive(line, "line") || line.find("*/") != none)) text += arguments_.filled(line);
      text += '\n';
    });
    // Code that was copied from a web page has these.
    for (size_t at = 0; (at = text.find(no_break_space, at)) != none;)
      std::fill_n(&text[at], no_break_space.size(), ' ');
    return text;
  }

  /// To glslang, all of the unit's own pieces are file 0.
  Place find_include(std::string_view name, uint32_t from) const {
    for (const auto& file : std::span(result_.files).subspan(from, from == 0 ? unit_.pieces.size() : 1)) {
      uint32_t number = 0;
      uint32_t asking = 0;
      for_each_line(file->text(), [&](std::string_view line) {
        ++number;
        if (asking == 0 && directive(line, "include").value_or("").find(name) != none) asking = number;
      });
      if (asking != 0) return file->place_in_line(asking, name);
    }
    return Origin{result_.blamed}.place();
  }

  std::optional<library::Included> open(std::string_view name, uint32_t from, size_t depth) {
    const auto refuse = [&](Diagnostic error) {
      if (std::exchange(stopped_, true)) return std::nullopt;
      error.place = find_include(name, from);
      context_.diagnostics.push_back(std::move(error));
      return std::nullopt;
    };
    if (stopped_) return std::nullopt;
    if (depth > max_include_depth)
      return refuse(
          {"too-deep", fmt::format("#include goes more than {} deep; does a file include itself?", max_include_depth)});
    if (paths_.size() > max_includes) return refuse({"too-large", fmt::format("more than {} #includes", max_includes)});
    const std::string path = (std::filesystem::path(paths_[from]).parent_path() / name).lexically_normal().string();
    if (std::ranges::count(once_, path) != 0) return std::nullopt;
    Result<std::shared_ptr<const Source>> source = context_.read(path);
    if (!source) return refuse(std::move(source.error()));
    const uint32_t file = add(std::move(*source), path);
    return library::Included{file, prepared(file)};
  }

  void split() {
    uint32_t file = UINT32_MAX;
    uint32_t number = 0;
    const auto add_token = [&](std::string_view token) {
      result_.tokens.push_back({static_cast<uint32_t>(token.data() - result_.text.data()),
                                static_cast<uint32_t>(token.size()), file, number});
    };
    for_each_line(result_.text, [&](std::string_view line) {
      ++number;
      line = skip_spaces(line);
      if (const std::optional<std::string_view> rest = directive(line, "line")) {
        number = static_cast<uint32_t>(leading_number(*rest) + line_lag() - 1);
        if (const size_t quote = rest->find('"'); quote != none) file = leading_number(rest->substr(quote + 1));
      } else if (line.starts_with('#')) {
        add_token(line);
      } else {
        for (size_t end = 0; !line.empty(); line = skip_spaces(line.substr(end))) {
          end = std::clamp<size_t>(line.find_first_of(" ()[]{},;"), 1, line.size());
          add_token(line.substr(0, end));
        }
      }
    });
  }

  bool has_refused_token() {
    for (size_t at = 0; at < result_.tokens.size(); ++at) {
      const std::string_view text = result_[at];
      // glslang crashes on the first, and the second would be passed over.
      const bool lacks = (text == "ftransform" && result_[at + 2] == ")") || text == "pixel_center_integer";
      if (!lacks && text != "<bad") continue;
      const Origin origin = result_.origin(result_.tokens[at].file, result_.tokens[at].line);
      context_.diagnostics.push_back(
          lacks ? Diagnostic{"glsl-unsupported", fmt::format("Limn does not have {}", text), origin.place()}
                : to_diagnostic({.message = "outside comments, GLSL has only ASCII's letters and signs"}, origin));
      return true;
    }
    return false;
  }

  const Unit& unit_;
  Context& context_;
  const Version version_;
  Tokens result_;
  std::vector<std::string> paths_;  ///< By file.
  std::vector<std::string> once_;
  EmptyArguments arguments_;
  bool stopped_ = false;
};

}  // namespace

Version version_of(const Unit& unit) {
  const auto read = [](std::string text) {
    const auto number = static_cast<uint32_t>(leading_number(text));
    return Version{std::move(text), number};
  };
  const std::optional<std::string_view> given = directive(version_line(first_of_author(unit).text()), "version");
  const Version version = read(std::string(given.value_or(unit.version)));
  return version.number >= unit.least_version ? version : read(std::string(unit.version));
}

std::optional<Tokens> preprocess(const Unit& unit, bool vulkan, Context& context) {
  return Reader(unit, context).run(vulkan);
}

Diagnostic to_diagnostic(const library::Error& error, const Origin& origin) {
  return {"glsl", error.token.empty() ? error.message : fmt::format("'{}': {}", error.token, error.message),
          origin.file->place_in_line(origin.line, error.token)};
}

}  // namespace limn::glsl
