#pragma once

namespace limn {

[[noreturn]] void check_failed(const char* condition, const char* file, int line);

}  // namespace limn

/// States an invariant of our own code, in every build. A user's mistake is a `Result`, never this.
#define LIMN_CHECK(condition) ((condition) ? void() : ::limn::check_failed(#condition, __FILE__, __LINE__))
#define LIMN_UNREACHABLE() ::limn::check_failed("unreachable", __FILE__, __LINE__)
