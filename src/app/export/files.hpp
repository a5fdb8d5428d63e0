#pragma once

#include <map>
#include <memory>
#include <string>

namespace limn::app {

using Bytes = std::shared_ptr<const std::string>;
/// By path.
using Files = std::map<std::string, Bytes, std::less<>>;

inline Bytes share(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

}  // namespace limn::app
