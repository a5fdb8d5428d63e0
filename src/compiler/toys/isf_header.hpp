#pragma once

#include "compiler/toys/inputs.hpp"

/// The JSON comment that an ISF file opens with.
namespace limn::toys::isf {

/// What an `audio` or an `audioFFT` input wants of its sound.
struct Sound {
  bool spectrum;
  int32_t width;  ///< Zero leaves it as it is.
};

struct Target {
  std::string name;
  bool persistent = false;
  bool is_float = false;
  std::string width;  ///< A Limn expression, as is the height.
  std::string height;
  Origin origin;
};

struct Header {
  std::vector<Input> inputs;
  std::map<std::string, Sound> sounds;  ///< By input.
  std::vector<Input> imported;          ///< Media that the user does not set.
  std::vector<Target> targets;
  std::vector<std::string> passes;  ///< The target of each, or nothing. There is at least one.
};

bool has_header(const Source& file);
Result<Header> read_header(const Draft& draft);

}  // namespace limn::toys::isf
