#pragma once

#include "limn/resolver.hpp"
#include "sketch/media.hpp"

/// The page's services, as a sketch takes them.
namespace limn::web {

class PageFiles final : public Resolver {
 public:
  Result<std::string> read(std::string_view path) override;
};

class PageMedia final : public sketch::MediaHost {
 public:
  std::unique_ptr<sketch::MediaSource> open(const sketch::MediaRequest& request) override;
};

}  // namespace limn::web
