#include "base/check.hpp"

#include <cstdio>
#include <cstdlib>

namespace limn {

void check_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: a bug in Limn: %s\n", file, line, condition);
  std::abort();
}

}  // namespace limn
