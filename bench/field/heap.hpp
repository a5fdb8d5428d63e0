#pragma once

#include <cstdint>

// Of the whole process, so with every library, driver and thread.
namespace limn::bench {

uint64_t allocations_so_far();
int64_t heap_bytes_in_use();

}  // namespace limn::bench
