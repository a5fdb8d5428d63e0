#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/scratch.hpp"

namespace limn::app {

using Strings = std::vector<std::string>;

/// Polls until `condition` holds, and says whether it did within half a minute.
bool eventually(const std::function<bool()>& condition);

/// A program that runs in `folder`, and is ended with this object. It sees no display, bus or cache of the user's.
class Process {
 public:
  /// `environment` holds more `NAME=value` strings.
  Process(const Strings& command, const std::string& folder, const Strings& environment = {});
  ~Process();

  /// Waits for the exit status. An end by a signal gives 128 plus that signal.
  int status();
  int stop(int signal);
  std::string out() const;
  std::string err() const;

 private:
  test::Scratch home_;
  pid_t id_;
  std::optional<int> status_;
};

using Rgb = std::array<uint8_t, 3>;

struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Rgb> pixels;

  /// Outside the picture, a colour that no test draws.
  Rgb at(uint32_t x, uint32_t y) const { return x < width && y < height ? pixels[y * width + x] : Rgb{1, 2, 3}; }
};

/// Runs the real `limn` in a folder of its own.
class Program : public testing::Test {
 protected:
  Process start(Strings arguments, const Strings& environment = {}) const;
  /// Writes `main.limn`.
  void save(std::string_view source) const { folder.write("main.limn", source); }
  /// Writes `ramp.png`, which is 256 by 2: its top row counts up in red and down in green, and its other row is blue.
  Picture write_ramp() const;
  std::string read(std::string_view name) const;
  Picture png(std::string_view name) const;
  /// Puts `toy_car.limn` and its model in the folder, and gives its source. Empty if there is no corpus.
  std::string set_up_toy_car() const;
  /// All that the folder holds, hidden files too, in order.
  Strings files() const;

  test::Scratch folder;
};

}  // namespace limn::app
