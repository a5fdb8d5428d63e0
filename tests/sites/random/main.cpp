// Writes the random program of a seed, with the `frame` that compares its results on both processors.

#include <cstdio>
#include <cstdlib>

#include "sites/random/program.hpp"

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("usage: random_program SEED\n", stderr);
    return 2;
  }
  namespace random = limn::test::random;
  std::fputs(random::comparing(random::program(std::strtoul(arguments[1], nullptr, 10))).c_str(), stdout);
}
