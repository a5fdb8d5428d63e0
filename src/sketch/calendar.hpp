#pragma once

#include <array>

namespace limn::sketch {

/// The year, the month and the day, counted from 1, and the seconds since midnight.
using Date = std::array<float, 4>;

Date local_date();
/// For a run that must repeat: so long after the start of the year 2000.
Date fixed_date(double seconds);

}  // namespace limn::sketch
