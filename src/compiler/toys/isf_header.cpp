#include "compiler/toys/isf_header.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "compiler/toys/json.hpp"
#include "compiler/toys/size_expression.hpp"
#include "compiler/toys/words.hpp"

namespace limn::toys::isf {
namespace {

constexpr size_t none = std::string::npos;
constexpr size_t max_entries = 256;
constexpr double max_samples = 16384;

/// Of the brace that opens the first block comment, which only line comments may come before.
size_t header_start(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  size_t at = text.find_first_not_of(spaces);
  while (at != none && text.substr(at).starts_with("//"))
    at = text.find_first_not_of(spaces, text.find_first_of("\r\n", at));
  if (at == none || !text.substr(at).starts_with("/*")) return none;
  at = text.find_first_not_of(spaces, at + 2);
  return at != none && text[at] == '{' ? at : none;
}

/// The numbers of a list, or one number.
std::vector<double> numbers_of(const Json& value) {
  std::vector<double> numbers;
  for (const Json& each : value.is_list() ? value.items() : std::vector{value}) {
    if (const std::optional<double> number = each.number()) numbers.push_back(*number);
  }
  return numbers;
}

/// One for all components. Some files have the ends the wrong way round.
std::optional<std::pair<double, double>> range_of(const Json& input) {
  std::vector<double> ends = numbers_of(input["MIN"]);
  const std::vector<double> highs = numbers_of(input["MAX"]);
  if (ends.empty() || highs.empty()) return std::nullopt;
  ends.insert(ends.end(), highs.begin(), highs.end());
  const auto [low, high] = std::ranges::minmax(ends);
  return std::pair(low, high);
}

std::vector<Input::Choice> choices_of(const Json& input) {
  const std::vector<Json> labels = input["LABELS"].items();
  std::vector<Input::Choice> choices;
  for (const double value : numbers_of(input["VALUES"])) {
    const size_t index = choices.size();
    const std::optional<std::string> label = index < labels.size() ? labels[index].text() : std::nullopt;
    choices.push_back({value, label.value_or(fmt::format("{}", value))});
  }
  return choices;
}

class Reader {
 public:
  explicit Reader(const Draft& draft) : draft_(draft) {}

  Result<Header> run() {
    const std::string& text = draft_.file->text();
    const size_t start = header_start(text);
    LIMN_LET(const Json json, Json::parse(*draft_.file, start, text.find("*/", start) - start));
    for (const std::string key : {"INPUTS", "PASSES"}) {
      if (json[key] && !json[key].is_list()) return wrong(key, fail("bad-isf", "{} must be a list", key));
      if (json[key].items().size() > max_entries)
        return wrong(key, fail("too-large", "{} may have at most {} entries", key, max_entries));
    }
    for (const Json& input : json["INPUTS"].items()) LIMN_TRY(read_input(input));
    // The first version has lists where the second has dictionaries, and the other way round.
    for (const auto& [name, each] : json["IMPORTED"].members()) LIMN_TRY(read_import(name, each));
    for (const Json& each : json["IMPORTED"].items()) LIMN_TRY(read_import(each["NAME"].text().value_or(""), each));
    for (const auto& [name, each] : json["PERSISTENT_BUFFERS"].members()) LIMN_TRY(read_target(name, each, true));
    for (const Json& each : json["PERSISTENT_BUFFERS"].items())
      LIMN_TRY(read_target(each.text().value_or(""), {}, true));
    for (const Json& pass : json["PASSES"].items()) {
      const std::string& name = header_.passes.emplace_back(pass["TARGET"].text().value_or(""));
      if (!name.empty()) LIMN_TRY(read_target(name, pass, pass["PERSISTENT"].flag() || pass["persistent"].flag()));
    }
    if (header_.passes.empty()) header_.passes.emplace_back();
    return std::move(header_);
  }

 private:
  Origin origin_of(const std::string& string) const { return {draft_.file, draft_.find('"' + string + '"').line}; }

  /// Places an error at a string of the header.
  Failure wrong(const std::string& string, Failure failure) const {
    return at(draft_.find('"' + string + '"'), std::move(failure));
  }

  Result<> declare(const std::string& name, const std::string& list) {
    if (name.empty()) return wrong(list, fail("bad-isf", "an entry of {} has no name", list));
    if (!is_identifier(name)) return wrong(name, fail("bad-isf", "'{}' cannot be the name of a GLSL variable", name));
    if (!names_.insert(name).second) return wrong(name, fail("bad-isf", "two things are named '{}'", name));
    return {};
  }

  Result<> read_input(const Json& json) {
    using Kind = Input::Kind;
    Input input{.name = json["NAME"].text().value_or(""), .label = json["LABEL"].text().value_or("")};
    LIMN_TRY(declare(input.name, "INPUTS"));
    input.origin = origin_of(input.name);
    const std::string type = json["TYPE"].text().value_or("");
    if (type == "event" || type == "bool") {
      input.kind = type == "event" ? Kind::event : Kind::toggle;
    } else if (type == "long") {
      input.kind = Kind::integer;
      input.range = range_of(json);
      input.choices = choices_of(json);
      input.value = {!input.choices.empty() ? input.choices[0].value : input.range ? input.range->first : 0};
    } else if (type == "float") {
      input.range = range_of(json);
      input.value = {input.range ? std::midpoint(input.range->first, input.range->second) : 0.5};
    } else if (type == "point2D") {
      input.range = range_of(json);
      input.value = {0, 0};
    } else if (type == "color") {
      input.kind = Kind::color;
      input.value = {0, 0, 0, 1};
    } else if (type == "image") {
      input.kind = Kind::medium;
      input.medium = {.kind = Medium::Kind::picture, .stand_in = fmt::format("card({})", pictures_++)};
    } else if (type == "audio" || type == "audioFFT") {
      input.kind = Kind::medium;
      input.medium = {.kind = Medium::Kind::sound, .stand_in = "sound()"};
      const double width = std::clamp(json["MAX"].number().value_or(0), 0.0, max_samples);
      header_.sounds[input.name] = {type == "audioFFT", static_cast<int32_t>(width)};
    } else {
      return wrong(input.name, fail("unsupported", "the input '{}' has the TYPE '{}', which ISF 2 does not have",
                                    input.name, type));
    }
    const std::vector<double> given = input.kind == Kind::event ? std::vector<double>() : numbers_of(json["DEFAULT"]);
    std::copy_n(given.begin(), std::min(given.size(), input.value.size()), input.value.begin());
    header_.inputs.push_back(std::move(input));
    return {};
  }

  Result<> read_import(const std::string& name, const Json& json) {
    LIMN_TRY(declare(name, "IMPORTED"));
    const std::optional<std::string> path = json["PATH"].text();
    if (!path) return wrong(name, fail("bad-isf", "the imported image '{}' needs one PATH", name));
    const std::string wanted =
        fmt::format("the imported image {} is '{}', which is not there; supply it, or use --stand-ins", name, *path);
    header_.imported.push_back({.name = name,
                                .medium = {.kind = Medium::Kind::picture, .path = *path, .wanted = wanted},
                                .origin = origin_of(name)});
    return {};
  }

  /// Several passes may draw one target, and each may add to what is known of it.
  Result<> read_target(const std::string& name, const Json& json, bool persistent) {
    auto target = std::ranges::find(header_.targets, name, &Target::name);
    if (target == header_.targets.end()) {
      LIMN_TRY(declare(name, "PERSISTENT_BUFFERS"));
      target = header_.targets.insert(
          target, {.name = name, .width = "env.size.x", .height = "env.size.y", .origin = origin_of(name)});
    }
    target->persistent |= persistent;
    target->is_float |= json["FLOAT"].flag();
    for (const auto& [key, size] : {std::pair("WIDTH", &target->width), std::pair("HEIGHT", &target->height)}) {
      const std::optional<std::string> written = json[key].text();
      if (!written) continue;
      const Result<std::string> translated = translate_size(*written, header_.inputs);
      if (!translated) return at(draft_.find(*written), Failure(translated.error()));
      *size = *translated;
    }
    return {};
  }

  const Draft& draft_;
  Header header_;
  std::set<std::string> names_{"DATE", "FRAMEINDEX", "PASSINDEX", "RENDERSIZE", "TIME", "TIMEDELTA"};
  int pictures_ = 0;
};

}  // namespace

bool has_header(const Source& file) { return header_start(file.text()) != none; }

Result<Header> read_header(const Draft& draft) { return Reader(draft).run(); }

}  // namespace limn::toys::isf
