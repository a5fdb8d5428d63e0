#pragma once

#include "app/allocations.hpp"

namespace limn::test {

using app::count_allocations;

}  // namespace limn::test
