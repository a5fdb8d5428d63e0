#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "compiler/harness.hpp"

namespace limn::test {

/// `^` in the source marks where the one error is expected.
struct Mistake {
  const char* id;
  std::string source;
};

using Checker = std::string (*)(const std::string& source);

inline std::string limn_errors(const std::string& source) { return errors_of(source); }

/// For `source` as a `.wgsl` file.
inline std::string wgsl_errors(const std::string& source) {
  return errors_of("import package::strict;", {{"strict.wgsl", source}});
}

inline void expect_each(const std::vector<Mistake>& mistakes, const std::string& before = "",
                        const std::string& after = "", Checker errors = limn_errors) {
  for (const Mistake& each : mistakes) {
    std::string source = before;
    source.append(each.source).append(after);
    const size_t mark = source.find('^');
    source.erase(mark, 1);
    EXPECT_EQ(errors(source), "1:" + std::to_string(mark + 1) + " " + each.id) << source;
  }
}

}  // namespace limn::test
