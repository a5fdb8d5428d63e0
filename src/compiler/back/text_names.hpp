#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <string>
#include <string_view>
#include <vector>

namespace limn::back {

/// The names that a language keeps for itself.
struct Vocabulary {
  using Words = tsl::robin_set<std::string>;

  Words keywords;
  Words predeclared;  ///< A member may have one of these, since it hides nothing.
  std::vector<std::string_view> prefixes;
  bool takes_unicode = false;

  /// Of a list that is parted by spaces.
  static Words words(std::string_view list);
};

/// Gives out the names of one scope: each as close to the author's as the language allows, and none twice.
/// Locals need no namer. They are `p0`, `v1`, `t2` and so on, which a module's scope never gives out.
class Namer {
 public:
  enum class Scope : uint8_t { module, members };

  Namer(const Vocabulary& vocabulary, Scope scope) : vocabulary_(vocabulary), scope_(scope) {}

  std::string claim(std::string_view wanted);

 private:
  std::string spell(std::string_view wanted) const;
  bool is_reserved(const std::string& name) const;

  const Vocabulary& vocabulary_;
  Scope scope_;
  tsl::robin_map<std::string, uint32_t> taken_;  ///< With the last suffix that was tried on each.
};

}  // namespace limn::back
