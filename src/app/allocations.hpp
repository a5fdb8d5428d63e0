#pragma once

#include <cstdint>

#include "base/function_ref.hpp"

namespace limn::app {

/// Calls to `operator new` during `work`, on any thread, apart from those that a driver or a Vulkan layer makes.
/// A program that uses this has its `operator new` replaced, and must be linked with `allocations.map`.
uint64_t count_allocations(FunctionRef<void()> work);

}  // namespace limn::app
