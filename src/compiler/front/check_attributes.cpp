#include <fmt/format.h>

#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

constexpr std::array<std::string_view, 5> extension_names{"f16", "clip_distances", "dual_source_blending", "subgroups",
                                                          "primitive_index"};

/// What `requires` may name.
constexpr auto language_extensions = std::to_array<std::string_view>(
    {"readonly_and_readwrite_storage_textures", "packed_4x8_integer_dot_product", "unrestricted_pointer_parameters",
     "pointer_composite_access", "uniform_buffer_standard_layout", "subgroup_id", "subgroup_uniformity",
     "texture_and_sampler_let", "texture_formats_tier1", "linear_indexing", "immediate_address_space", "fragment_depth",
     "swizzle_assignment"});

/// `words` is a run of words with a space after each.
bool listed(std::string_view words, std::string_view name) {
  for (size_t end = 0; !words.empty(); words.remove_prefix(end + 1)) {
    end = words.find(' ');
    if (words.substr(0, end) == name) return true;
  }
  return false;
}

/// The least and the most arguments.
std::pair<size_t, size_t> arity(std::string_view name) {
  if (listed("align size location blend_src group binding id uniform geometry ", name)) return {1, 1};
  if (listed("builtin interpolate tess_eval ", name)) return {1, 2};
  if (listed("operator feature pixel_effect ", name)) return {0, 1};
  if (listed("diagnostic slider ", name)) return {2, 2};
  return name == "workgroup_size" ? std::pair<size_t, size_t>{1, 3} : std::pair<size_t, size_t>{0, 0};
}

}  // namespace

const ast::Attribute* Checker::attribute(ast::List<ast::Attribute> attributes, std::string_view name) const {
  for (const ast::Attribute& each : attributes) {
    if (text(each.name.symbol) == name) return &each;
  }
  return nullptr;
}

/// Each list is a run of words with a space after each.
void Checker::allow_attributes(ast::List<ast::Attribute> attributes, std::string_view anywhere,
                               std::string_view in_std) {
  for (const ast::Attribute& each : attributes) {
    const std::string_view name = text(each.name.symbol);
    const Span span = at(each.name.span);
    if (each.name.symbol == Symbol::kw_if || (scope_.module->standard() && listed(in_std, name))) continue;
    if (scope_.module->file->translated && listed("by_name called ", name)) continue;
    const auto [least, most] = arity(name);
    if (!listed(anywhere, name)) {
      error(span, "bad-attribute", "there is no attribute @{} for this", name);
    } else if (each.arguments.size() < least || each.arguments.size() > most) {
      error(span, "bad-attribute", "@{} takes {} argument{}", name,
            least == most ? std::to_string(most) : fmt::format("{} to {}", least, most), most == 1 ? "" : "s");
    } else if (each.name.symbol != Symbol::kw_diagnostic && attribute(attributes, name) != &each) {
      error(span, "bad-attribute", "@{} is given twice", name);
    }
  }
}

/// Empty unless that argument is one plain word.
std::string_view Checker::attribute_word(const ast::Attribute& attribute, size_t index) const {
  return index < attribute.arguments.size() ? text(word_of(*attribute.arguments[index].value).symbol) : "";
}

/// Gives nothing if there is no such argument, too.
std::optional<uint32_t> Checker::attribute_choice(const ast::Attribute& attribute, size_t index,
                                                  std::span<const std::string_view> choices) {
  if (index >= attribute.arguments.size()) return std::nullopt;
  const auto found = std::ranges::find(choices, attribute_word(attribute, index));
  if (found != choices.end()) return static_cast<uint32_t>(found - choices.begin());
  const std::string guess = suggest(attribute_word(attribute, index), choices);
  error(at(attribute.arguments[index].value->span), "bad-attribute", "'{}' does not take this{}",
        text(attribute.name.symbol), guess.empty() ? fmt::format("; it takes {}", fmt::join(choices, ", ")) : guess);
  return std::nullopt;
}

std::optional<uint32_t> Checker::attribute_number(const ast::Attribute& attribute, uint32_t low, uint32_t high) {
  if (attribute.arguments.empty()) return std::nullopt;
  const Value given = within(whole_numbers(constant_value(*attribute.arguments[0].value), 1), low, high);
  return given.failed() ? std::nullopt : std::optional(static_cast<uint32_t>(given.scalars->integer));
}

void Checker::directives(SourceModule& module) {
  const ast::List<ast::Attribute> all = module.file->directives;
  filter_diagnostics(all, {0, static_cast<uint32_t>(module.file->source->text().size())});
  for (const ast::Attribute& each : all) {
    if (each.name.symbol == Symbol::kw_diagnostic) {
      allow_attributes({&each, 1}, "diagnostic ");
      continue;
    }
    for (size_t i = 0; i < each.arguments.size(); ++i) {
      if (each.name.symbol == Symbol::kw_requires) {
        attribute_choice(each, i, language_extensions);
      } else if (const std::optional<uint32_t> enabled = attribute_choice(each, i, extension_names)) {
        module.extensions |= 1U << *enabled;
      }
    }
  }
}

/// Takes the `diagnostic`s among `attributes`. `range` counts from the start of the file.
void Checker::filter_diagnostics(ast::List<ast::Attribute> attributes, Span range) {
  static constexpr std::array<std::string_view, 4> severities{"error", "warning", "off", "info"};
  static constexpr std::array<std::string_view, 2> rules{"derivative_uniformity", "subgroup_uniformity"};
  std::map<std::string_view, uint32_t> given;
  for (const ast::Attribute& each : attributes) {
    if (each.name.symbol != Symbol::kw_diagnostic || each.arguments.size() != 2) continue;
    const std::optional<uint32_t> severity = attribute_choice(each, 0, severities);
    const ast::Expr& rule = *each.arguments[1].value;
    const std::string_view name =
        std::string_view(scope_.module->file->source->text()).substr(rule.span.start, rule.span.length);
    if (!severity) continue;
    // A directive may be repeated, if it says the same.
    if (const auto [earlier, is_new] = given.emplace(name, *severity);
        !is_new && (range.start != 0 || earlier->second != *severity)) {
      error(at(rule.span), "bad-attribute", "'{}' is given twice", name);
    }
    if (const auto known = std::ranges::find(rules, name); known != rules.end()) {
      const auto verdict = static_cast<ir::Verdict>(std::min(*severity, 2U));
      module_.filters.push_back({at(range), static_cast<ir::UniformityRule>(known - rules.begin()), verdict});
    } else if (word_of(rule)) {
      diagnostics_.warn(at(rule.span), "unknown-rule", fmt::format("there is no such rule{}", suggest(name, rules)));
    } else if (rule.kind != ast::ExprKind::member) {
      error(at(rule.span), "bad-attribute", "this must be the name of a rule");
    }
  }
}

bool Checker::require_extension(Extension extension, Span span) {
  const auto which = static_cast<uint32_t>(extension);
  if (!strict() || (scope_.module->extensions >> which & 1U) != 0) return true;
  error(span, "not-enabled", "this needs 'enable {};' at the top of the file", extension_names[which]);
  return false;
}

}  // namespace limn::front
