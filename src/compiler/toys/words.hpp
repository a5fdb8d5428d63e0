#pragma once

#include <string_view>
#include <vector>

namespace limn::toys {

/// The names and keywords of some GLSL, outside its comments. They tell what kind of file it is before it is compiled.
class Words {
 public:
  /// The text outlives this.
  void add(std::string_view glsl);

  bool has(std::string_view word) const;
  bool has(std::string_view type, std::string_view word) const;
  /// Whether it comes after a common type or after `#define`.
  bool declares(std::string_view word) const;

 private:
  std::vector<std::string_view> words_;
};

bool is_identifier(std::string_view text);

}  // namespace limn::toys
