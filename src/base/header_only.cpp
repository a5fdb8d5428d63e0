// Where libraries come only as headers, this holds the code that their binaries would have.

#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#include <fmt/format-inl.h>
#include <xxhash.h>

template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template char fmt::detail::decimal_point_impl(locale_ref);
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template void fmt::detail::buffer<char>::append(const char*, const char*);
template void fmt::detail::vformat_to(buffer<char>&, string_view, format_args, locale_ref);
