#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/interface/inspector_script.hpp"

namespace limn::app {

/// While it lasts, it looks through each texture that a site has written for a NaN or an infinity.
class NanSearch {
 public:
  struct Finding {
    std::string site;  ///< Empty if it was there before.
    Place place;
    Ref texture;
    std::array<int32_t, 2> texel;
    bool nan;
  };

  /// In one frame. Of later sites, only what they leave in the program's variables can be found.
  static constexpr size_t most_searches = 1024;

  explicit NanSearch(InspectorScript& script);
  NanSearch(const NanSearch&) = delete;
  NanSearch& operator=(const NanSearch&) = delete;
  ~NanSearch();

  /// Looks at a texture as it is now, with no site to blame.
  Result<> search(Ref texture);
  /// Between frames: waits for the GPU, and gives the earliest finding since the last call.
  Result<std::optional<Finding>> finish();

 private:
  Result<> before_site(const Blueprint& blueprint, const Word* arguments);
  Result<> search_waiting();
  void add(Ref texture, const Blueprint* site);
  void forget();

  InspectorScript& script_;
  Ref findings_ = 0;
  /// What each search is to report. Those past `count_` only keep their memory. Their textures are pinned.
  std::vector<Finding> searches_;
  size_t count_ = 0;
  /// Those from here on wait for their site to end its run of draws.
  size_t first_waiting_ = 0;
  const Blueprint* last_site_ = nullptr;  ///< Only to compare.
  std::vector<Ref> written_;
};

}  // namespace limn::app
