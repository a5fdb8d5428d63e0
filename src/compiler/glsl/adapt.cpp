#include "compiler/glsl/adapt.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

namespace limn::glsl {
namespace {

constexpr std::string_view spaces = " \t";
constexpr size_t none = std::string_view::npos;

/// glslang does not work these out in a constant.
constexpr auto unfolded = std::to_array<std::string_view>({"sinh",
                                                           "cosh",
                                                           "tanh",
                                                           "asinh",
                                                           "acosh",
                                                           "atanh",
                                                           "floatBitsToInt",
                                                           "floatBitsToUint",
                                                           "intBitsToFloat",
                                                           "uintBitsToFloat",
                                                           "packSnorm2x16",
                                                           "packUnorm2x16",
                                                           "packHalf2x16",
                                                           "unpackSnorm2x16",
                                                           "unpackUnorm2x16",
                                                           "unpackHalf2x16",
                                                           "determinant",
                                                           "inverse",
                                                           "transpose",
                                                           "matrixCompMult"});

int nesting_of(std::string_view token) { return opens(token) ? 1 : closes(token) ? -1 : 0; }

/// All runs at the highest precision, and glslang minds a prototype whose precision is not its function's.
void drop_precision(Tokens& tokens) {
  bool in_statement = false;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    in_statement |= token == "precision";
    if (in_statement || is_one_of(token, {"lowp", "mediump", "highp"})) tokens.replace(at, "");
    in_statement &= token != ";";
  }
}

/// glslang takes a member called `length` for the method.
void rename_length(Tokens& tokens) {
  std::vector<size_t> named;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (tokens[at] == "length" && tokens[at + 1] != "(") named.push_back(at);
  }
  if (std::ranges::none_of(named, [&](size_t at) { return tokens[at - 1] == "."; })) return;
  for (const size_t at : named) tokens.replace(at, "length_");
}

/// Drivers let older code use these as names.
void rename_reserved(Tokens& tokens) {
  std::set<std::string, std::less<>> named;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (is_one_of(tokens[at], {"active", "common", "filter", "flat", "input", "noperspective", "output", "smooth"}) &&
        is_one_of(tokens[at - 1], {"bool", "float", "int", "sampler2D", "vec2", "vec3", "vec4"})) {
      named.emplace(tokens[at]);
    }
  }
  for (size_t at = 0; at < tokens.tokens.size() && !named.empty(); ++at) {
    const bool qualifies = is_one_of(tokens[at + 1], {"in", "out", "varying"});
    if (named.contains(tokens[at]) && !qualifies) tokens.replace(at, std::string(reserved_mark).append(tokens[at]));
  }
}

/// A variable may hide a struct's name, but after a comma glslang takes it for the type. So it gets a declaration of
/// its own.
void part_declarations(Tokens& tokens) {
  std::set<std::string, std::less<>> structs;
  std::string type;
  bool in_type = true;
  int depth = 0;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == "struct") structs.emplace(tokens[at + 1]);
    if (is_one_of(token, {";", "{", "}"}) || token.starts_with('#')) {
      type.clear();
      in_type = true;
      continue;
    }
    in_type &= !is_one_of(tokens[at + 1], {",", "=", "[", "("});
    if (in_type) (type += ' ') += token;
    depth += nesting_of(token);
    if (depth != 0 || token != "," || !structs.contains(tokens[at + 1]) || !is_one_of(tokens[at + 2], {",", ";", "="}))
      continue;
    tokens.replace(at, ";" + type);
  }
}

/// People paste in the list of uniforms that a host gives, and a piece of ours has declared those already.
void drop_given_uniforms(Tokens& tokens) {
  std::map<std::string_view, std::string_view> given;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (tokens[at] != "uniform" || tokens[at - 1] == ")") continue;
    const size_t first = at;
    const uint32_t file = tokens.tokens[at].file;
    const bool is_ours = file < tokens.files.size() && tokens.files[file]->standard();
    const std::string_view type = tokens[++at];
    bool repeats = !is_ours;
    for (; at < tokens.tokens.size() && tokens[at] != ";"; ++at) {
      if (at != first + 1 && tokens[at] != ",") continue;
      if (is_ours) given[tokens[at + 1]] = type;
      const auto found = given.find(tokens[at + 1]);
      repeats &= found != given.end() && found->second == type;
    }
    for (size_t each = first; repeats && each <= at && each < tokens.tokens.size(); ++each) tokens.replace(each, "");
  }
}

/// OpenGL leaves a block's layout to the driver unless it is told, and glslang then gives none.
void settle_layouts(Tokens& tokens) {
  std::set<std::string_view> defaults;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (is_one_of(tokens[at], {"uniform", "buffer"}) && tokens[at + 1] != ")" && tokens[at + 2] == "{")
      defaults.insert(tokens[at] == "buffer" ? "layout(std430) buffer;" : "layout(std140) uniform;");
    if (tokens[at] != "layout") continue;
    for (; at < tokens.tokens.size() && tokens[at] != ")"; ++at) {
      if (is_one_of(tokens[at], {"shared", "packed"})) tokens.replace(at, "std140");
    }
  }
  for (const std::string_view each : defaults) {
    size_t first = 0;
    while (tokens[first].starts_with('#')) ++first;
    tokens.tokens.insert(tokens.tokens.begin() + static_cast<ptrdiff_t>(first), tokens.tokens[first]);
    tokens.replace(first, each);
  }
}

/// Makes variables of the constants that glslang cannot serve, and of those that use them. The lifter and the driver
/// see that they never change.
void demote_constants(Tokens& tokens) {
  std::set<std::string_view> demoted(unfolded.begin(), unfolded.end());
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (tokens[at] != "const" || is_one_of(tokens[at - 1], {"(", ","})) continue;
    const size_t first = at;
    std::vector<std::string_view> names;
    bool moves = false;
    bool in_value = false;
    for (int depth = 0; at < tokens.tokens.size() && depth >= 0 && (depth > 0 || tokens[at] != ";"); ++at) {
      const std::string_view token = tokens[at];
      if (depth == 0 && !in_value && is_one_of(tokens[at + 1], {"=", "["})) names.push_back(token);
      moves |= in_value && demoted.contains(token) && tokens[at - 1] != "." && tokens[at + 2] != "length";
      if (depth == 0 && is_one_of(token, {"=", ","})) in_value = token == "=";
      depth += nesting_of(token);
    }
    // In `const float[2] a`, a type stands before a bracket too.
    if (tokens[first + 2] == "[" && !names.empty()) names.erase(names.begin());
    if (moves || at - first > most_tokens_in_a_constant) {
      tokens.replace(first, "");
      demoted.insert(names.begin(), names.end());
    } else {
      for (const std::string_view each : names) demoted.erase(each);
    }
  }
}

/// A function's name and its parameters' types, less the lengths of arrays. Moves `at` from the name to past them.
std::string read_signature(const Tokens& tokens, size_t& at) {
  std::string signature(tokens[at]);
  bool has_type = false;
  int depth = 0;
  for (at += 2; at < tokens.tokens.size() && depth >= 0; ++at) {
    const std::string_view token = tokens[at];
    if (depth == 0 && token == ",") {
      has_type = false;
    } else if (depth == 0 && !is_one_of(token, {"const", "precise", "in", "out", "inout", "void", ")"}) &&
               (!std::exchange(has_type, true) || token == "[")) {
      (signature += ' ') += token;
    }
    depth += nesting_of(token);
  }
  return signature;
}

void sweep(Tokens& tokens) {
  std::erase_if(tokens.tokens, [](const Tokens::Token& each) { return each.length == 0; });
}

}  // namespace

void EmptyArguments::note(std::string_view definition) {
  const size_t open = definition.find_first_not_of(word_letters);
  const size_t end = definition.find_first_of(",)");
  if (end == none || definition[open] != '(' || definition[end] != ')') return;
  (definition.find_first_not_of(spaces, open + 1) == end ? with_none_ : with_one_).emplace(definition.substr(0, open));
}

std::string EmptyArguments::filled(std::string_view line) const {
  std::string text;
  for (size_t open = 0; (open = line.find('(')) != none; line.remove_prefix(open + 1)) {
    text += line.substr(0, open + 1);
    const size_t next = line.find_first_not_of(spaces, open + 1);
    if (next == none || line[next] != ')') continue;
    std::string_view name = line.substr(0, open);
    name = name.substr(0, name.find_last_not_of(spaces) + 1);
    name.remove_prefix(name.find_last_not_of(word_letters) + 1);
    if (with_one_.contains(name) && !with_none_.contains(name)) text += filler;
  }
  return text += line;
}

void adapt(Tokens& tokens) {
  for (const auto step : {drop_precision, rename_length, rename_reserved, part_declarations, drop_given_uniforms,
                          settle_layouts, demote_constants, take_tables}) {
    step(tokens);
    sweep(tokens);
  }
}

void drop_bare_prototypes(Tokens& tokens) {
  std::multimap<std::string, std::pair<size_t, size_t>> prototypes;
  std::set<std::string> bodies;
  int depth = 0;
  size_t start = 0;
  bool in_value = false;
  for (size_t at = 0; at < tokens.tokens.size(); ++at) {
    if (depth == 0 && !in_value && tokens[at + 1] == "(" && tokens[at] != "layout") {
      std::string signature = read_signature(tokens, at);
      if (tokens[at] == ";") prototypes.emplace(signature, std::pair(start, at));
      if (tokens[at] == "{") bodies.insert(std::move(signature));
    }
    const std::string_view token = tokens[at];
    depth += nesting_of(token);
    if (depth != 0) continue;
    in_value = token == "=" || (in_value && token != ";");
    if (token == ";" || token == "}" || token.starts_with('#')) start = at + 1;
  }
  for (const auto& [signature, span] : prototypes) {
    for (size_t at = span.first; at <= span.second && !bodies.contains(signature); ++at) tokens.replace(at, "");
  }
  sweep(tokens);
}

}  // namespace limn::glsl
