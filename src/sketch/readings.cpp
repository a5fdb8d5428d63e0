#include "sketch/readings.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace limn::sketch {
namespace {

Reading reading_of(const Result<std::string>& bytes) {
  return bytes ? Reading{hash_text(*bytes), bytes->size()} : Reading{hash_text(bytes.error().id), 0};
}

}  // namespace

bool out_of_date(const Readings& readings, const PathSet& suspects, Resolver& resolver) {
  return std::ranges::any_of(readings, [&](const auto& file) {
    return suspects.contains(file.first) && reading_of(resolver.read(file.first)) != file.second;
  });
}

Result<std::string> NotingResolver::read(std::string_view path) {
  Result<std::string> bytes = resolver_.read(path);
  const Reading reading = reading_of(bytes);
  const std::scoped_lock lock(mutex_);
  readings_.emplace(path, reading);
  return bytes;
}

}  // namespace limn::sketch
