#include "compiler/glsl/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace limn::glsl {

void Text::write(fmt::string_view format, fmt::format_args args) {
  const auto start = static_cast<ptrdiff_t>(text_.size());
  fmt::vformat_to(std::back_inserter(text_), format, args);
  text_ += '\n';
  origins_.insert(origins_.end(), std::count(text_.begin() + start, text_.end(), '\n'), origin);
}

void Text::append(const Text& other) {
  text_ += other.text_;
  origins_.insert(origins_.end(), other.origins_.begin(), other.origins_.end());
}

std::shared_ptr<const Source> Text::finish(std::string name) && {
  return std::make_shared<const Source>(std::move(name), std::move(text_), false, std::move(origins_));
}

}  // namespace limn::glsl
