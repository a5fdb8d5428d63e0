#pragma once

#include <memory>
#include <span>
#include <vector>

#include "limn/values.hpp"

namespace limn {

/// Values that are kept: a copy of each, by name. A `Target` lasts only for its frame, so keep none here.
class Arguments {
 public:
  Arguments();
  Arguments(std::initializer_list<Value> values) : Arguments(Values(values)) {}
  explicit Arguments(Values values);
  Arguments(const Arguments& other);
  Arguments(Arguments&&) noexcept;
  Arguments& operator=(Arguments other) noexcept;
  ~Arguments();

  /// Each replaces the one of its name, if there is one, and then allocates nothing unless it is larger.
  void set(Values values);
  /// Good until the next change.
  Values values() const { return std::span(values_); }
  bool empty() const { return values_.empty(); }

 private:
  struct Copy;

  std::vector<std::unique_ptr<Copy>> copies_;
  std::vector<Value> values_;
};

}  // namespace limn
