#include "assets/gltf/animation.hpp"

#include <algorithm>

#include "assets/gltf/accessor.hpp"

namespace limn::assets::gltf {
namespace {

using scene::Interpolation;
using scene::Property;

std::vector<float> read_times(Document& document, const Field& index) {
  const Accessor input(document, index, 1, 1);
  if (input.count() == 0) index.refuse("it has no elements");
  std::vector<float> times = input.read_finite<float>(0, input.count());
  const auto fall = std::ranges::is_sorted_until(times);
  if (fall != times.end()) input.field().refuse("time {} is before the one before it", fall - times.begin());
  return times;
}

void read_keys(Document& document, const Field& sampler, size_t weight_count, scene::Channel& channel) {
  channel.interpolation = sampler["interpolation"].choice({"STEP", "LINEAR", "CUBICSPLINE"}, Interpolation::linear);
  channel.times = read_times(document, sampler["input"]);
  const bool weights = channel.property == Property::weights;
  const uint32_t components = weights ? 1 : (channel.property == Property::rotation ? 4 : 3);
  const Accessor output(document, sampler["output"], components, components);
  const size_t needed =
      channel.times.size() * (weights ? weight_count : 1) * (channel.interpolation == Interpolation::cubic ? 3 : 1);
  if (output.count() != needed) {
    sampler["output"].refuse("it has {} elements, but {} times need {}", output.count(), channel.times.size(), needed);
  }
  channel.values = output.read_finite<float>(0, needed);
}

}  // namespace

scene::Skin read_skin(Document& document, const Field& skin, const Hierarchy& hierarchy) {
  scene::Skin read;
  for (const Field& joint : skin["joints"].items()) read.joints.push_back(hierarchy.follow(joint));
  const Field index = skin["inverseBindMatrices"];
  if (!index) {
    read.inverse_binds.assign(read.joints.size(), glm::mat4(1));
    return read;
  }
  const Accessor matrices(document, index, 16, 16);
  if (matrices.count() < read.joints.size()) {
    index.refuse("it has {} elements, but there are {} joints", matrices.count(), read.joints.size());
  }
  read.inverse_binds = matrices.read_finite<glm::mat4>(0, read.joints.size());
  return read;
}

scene::Animation read_animation(Document& document, const Field& animation, const Hierarchy& hierarchy,
                                std::span<const scene::PrefabNode> nodes) {
  scene::Animation read{.name = animation.name()};
  for (const Field& field : animation["channels"].items()) {
    const Field target = field["target"];
    if (!target["node"]) continue;
    scene::Channel channel{hierarchy.follow(target["node"]),
                           target["path"].choice<Property>({"translation", "rotation", "scale", "weights"})};
    const size_t weight_count = nodes[channel.node].weights.size();
    if (channel.property == Property::weights && weight_count == 0) continue;
    read_keys(document, animation["samplers"].follow(field["sampler"]), weight_count, channel);
    read.duration = std::max(read.duration, channel.times.back());
    read.channels.push_back(std::move(channel));
  }
  return read;
}

}  // namespace limn::assets::gltf
