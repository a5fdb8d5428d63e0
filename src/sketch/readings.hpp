#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "limn/resolver.hpp"

namespace limn::sketch {

using PathSet = std::set<std::string, std::less<>>;

/// What a file held when it was read, or why it could not be.
struct Reading {
  uint64_t hash;
  size_t size;

  bool operator==(const Reading&) const = default;
};

/// The files that something was made from, by path.
using Readings = std::map<std::string, Reading, std::less<>>;

/// Reads again those files that are among `suspects`, and says whether any differs.
bool out_of_date(const Readings& readings, const PathSet& suspects, Resolver& resolver);

/// Notes what is read through it.
class NotingResolver final : public Resolver {
 public:
  explicit NotingResolver(Resolver& resolver) : resolver_(resolver) {}

  Result<std::string> read(std::string_view path) override;
  std::string display_name(std::string_view path) const override { return resolver_.display_name(path); }

  Readings take_readings() { return std::move(readings_); }

 private:
  Resolver& resolver_;
  std::mutex mutex_;
  Readings readings_;
};

}  // namespace limn::sketch
