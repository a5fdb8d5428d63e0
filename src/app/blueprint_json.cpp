#include "app/blueprint_json.hpp"

#include <nlohmann/json.hpp>

#include "compiler/back/blueprint_json.hpp"

namespace limn::app {

std::string blueprints_to_json(std::span<const NamedBlueprint> blueprints) {
  using Json = nlohmann::ordered_json;
  constexpr int format_version = 1;
  Json list = Json::array();
  for (const NamedBlueprint& each : blueprints) list.push_back(back::describe_blueprint(each.name, each.blueprint));
  const Json document{{"version", format_version}, {"blueprints", std::move(list)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace limn::app
