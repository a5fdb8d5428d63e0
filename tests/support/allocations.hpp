#pragma once

#include <cstdint>

#include "base/function_ref.hpp"

namespace limn::test {

/// Calls to `operator new` during `work`, on any thread, apart from those that a driver or a Vulkan layer makes.
uint64_t count_allocations(FunctionRef<void()> work);

}  // namespace limn::test
