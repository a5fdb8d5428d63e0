#pragma once

#include <string>
#include <string_view>

#include "limn/result.hpp"

namespace limn {

/// Replaces the file in one step, so that it is never seen half written. A failure, `cannot-write`, leaves it as it
/// was.
Result<> write_whole_file(const std::string& path, std::string_view bytes);

}  // namespace limn
