#pragma once

#include <fmt/core.h>

#include <string_view>
#include <vector>

#include "blueprint/source.hpp"

namespace limn {

/// Collects the errors of one compile. Past a limit, and for a place that has one already, it drops them.
class Diagnostics {
 public:
  static constexpr size_t max_errors = 50;

  explicit Diagnostics(const SourceMap& sources) : sources_(sources) {}

  template <class... Args>
  void error(Span span, std::string_view id, fmt::format_string<const Args&...> format, const Args&... args) {
    add(span, id, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  [[gnu::cold]] void add(Span span, std::string_view id, std::string message);
  void add(Diagnostic diagnostic);
  [[gnu::cold]] void warn(Span span, std::string_view id, std::string message);
  /// Attaches to the error just reported.
  void note(Span span, std::string message);

  const SourceMap& sources() const { return sources_; }
  bool failed() const { return errors_ != 0; }
  /// In source order.
  std::vector<Diagnostic> take();

 private:
  struct Entry {
    uint32_t start;
    Diagnostic diagnostic;
  };

  const SourceMap& sources_;
  std::vector<Entry> entries_;
  size_t errors_ = 0;
  bool dropped_last_ = false;
};

}  // namespace limn
