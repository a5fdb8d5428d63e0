#pragma once

#include <array>
#include <span>

#include "sites/store.hpp"

namespace limn::sites {

/// The arguments of a site, checked.
struct Request {
  std::array<Texture*, rhi::max_color_targets> all_targets{};
  uint32_t target_count = 0;
  Mesh* mesh = nullptr;
  uint32_t count = 0;  ///< Of vertices or indices.
  uint32_t instances = 0;
  Buffer* gpu_counts = nullptr;  ///< In place of those two.
  Blend blend = Blend::replace;
  bool onto_canvas = false;

  std::span<Texture* const> targets() const { return {all_targets.data(), target_count}; }
};

/// Refuses all that a program could get wrong in a site, before the graph or the device sees any of it.
Result<Request> check_site(Store& store, const rhi::Device& device, const Blueprint& blueprint, const Word* arguments);

/// That the binding has a resource, or settings, that a shader can take.
Result<> check_binding(Store& store, const Binding& binding, const Word* arguments);

/// For a reference that is none.
Failure no_resource(std::string_view what);
/// For a stand-in whose loan has ended.
Failure expired(std::string_view what);
/// For any other use of a stand-in than as a target.
/// For what a stand-in is not good for.
Failure refuse_loan(const Texture& texture, std::string_view use);
Result<> check_writable(const Texture& texture);

}  // namespace limn::sites
