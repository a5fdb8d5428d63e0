#include "compiler/front/symbols.hpp"

#include <ranges>

namespace limn::front {

namespace {

constexpr std::string_view reserved_words =
    "NULL Self abstract active alignas alignof asm asm_fragment async attribute auto become cast catch class "
    "co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast consteval "
    "constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast explicit export "
    "extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl "
    "implements inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut "
    "mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null "
    "nullptr of operator packoffset partition pass patch pixelfragment precise precision premerge priv protected "
    "pub public readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof "
    "smooth snorm static static_assert static_cast subroutine target template this thread_local throw trait try "
    "type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl "
    "where with writeonly yield";

}  // namespace

Symbols::Symbols() : symbols_(2048) {
  intern("");
#define LIMN_INTERN(name, spelling) intern(spelling);
  LIMN_KEYWORDS(LIMN_INTERN)
  LIMN_CONTEXTUAL_WORDS(LIMN_INTERN)
#undef LIMN_INTERN
  for (const auto word : std::views::split(reserved_words, ' ')) intern({word.begin(), word.end()});
  reserved_end_ = size();
}

bool Symbols::is_reserved(Symbol symbol) const { return symbol >= Symbol::as && index(symbol) < reserved_end_; }

Symbol Symbols::intern(std::string_view text) {
  if (const auto found = symbols_.find(text); found != symbols_.end()) return found->second;
  const auto symbol = static_cast<Symbol>(texts_.size());
  texts_.emplace_back(storage_.copy(std::span(text)).data(), text.size());
  symbols_.emplace(texts_.back(), symbol);
  return symbol;
}

}  // namespace limn::front
