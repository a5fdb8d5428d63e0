#include "compiler/front/symbols.hpp"

namespace limn::front {

Symbols::Symbols() : symbols_(2048) {
  intern("");
#define LIMN_INTERN(name, spelling) intern(spelling);
  LIMN_KEYWORDS(LIMN_INTERN)
  LIMN_CONTEXTUAL_WORDS(LIMN_INTERN)
#undef LIMN_INTERN
}

Symbol Symbols::intern(std::string_view text) {
  if (const auto found = symbols_.find(text); found != symbols_.end()) return found->second;
  const auto symbol = static_cast<Symbol>(texts_.size());
  texts_.emplace_back(storage_.copy(std::span(text)).data(), text.size());
  symbols_.emplace(texts_.back(), symbol);
  return symbol;
}

}  // namespace limn::front
