#include "sketch/calendar.hpp"

#include <chrono>
#include <cmath>
#include <ctime>

namespace limn::sketch {
namespace {

/// `seconds` are Unix's.
Date date_at(double seconds, bool local) {
  const auto whole = static_cast<std::time_t>(seconds);
  std::tm parts{};
  (local ? localtime_r : gmtime_r)(&whole, &parts);
  const double of_day = parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec + (seconds - std::floor(seconds));
  return {static_cast<float>(parts.tm_year + 1900), static_cast<float>(parts.tm_mon + 1),
          static_cast<float>(parts.tm_mday), static_cast<float>(of_day)};
}

}  // namespace

Date local_date() {
  return date_at(std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count(), true);
}

Date fixed_date(double seconds) {
  constexpr double year_2000 = 946'684'800;
  return date_at(year_2000 + seconds, false);
}

}  // namespace limn::sketch
