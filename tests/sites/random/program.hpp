#pragma once

#include <cstdint>
#include <string>

namespace limn::test::random {

/// Limn source that defines `fn compute(n: u32) -> Outcome` for `comparing`. The same seed always gives the same text.
///
/// All that it does has one right answer. Taking out whole lines, with braces matched, never makes a loop endless.
std::string program(uint32_t seed);

/// Adds a `frame` that runs `compute` on both processors for 16 inputs, and prints each difference.
std::string comparing(const std::string& source);

}  // namespace limn::test::random
