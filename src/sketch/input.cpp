#include "sketch/input.hpp"

#include <algorithm>

namespace limn::sketch {
namespace {

bool has_key(const std::vector<std::string>& keys, std::string_view name) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return std::ranges::any_of(keys,
                             [&](std::string_view key) { return std::ranges::equal(key, name, {}, lower, lower); });
}

}  // namespace

void Input::Events::clear() {
  pointer_pressed = false;
  wheel = 0;
  keys_pressed.clear();
  text.clear();
}

bool Input::pressed(std::string_view key) const { return has_key(events.keys_pressed, key); }

bool Input::holds(std::string_view key) const { return has_key(keys, key) || pressed(key); }

}  // namespace limn::sketch
