#pragma once

#include "limn/render_pipeline.hpp"

namespace limn::render {

/// The one friend of the public classes.
struct Access {
  template <std::derived_from<Leased> Handle>
  static Handle lend(uint64_t lease, size_t index) {
    Handle handle;
    handle.lease_ = lease;
    handle.index_ = static_cast<uint32_t>(index);
    return handle;
  }
  static uint32_t index(const Leased& handle) { return handle.index_; }

  template <class Lent>
  static uint64_t lease(const Lent& lent) {
    return lent.lease_;
  }
  /// Of a context or a setup. It is null once the renderer is gone.
  template <class Facade>
  static std::shared_ptr<Host> host(const Facade& facade) {
    return facade.host_.lock();
  }
  template <class Facade, class... Lease>
  static Facade facade(std::weak_ptr<Host> host, Lease... lease) {
    return Facade(std::move(host), lease...);
  }

  static std::weak_ptr<const void>& holder(RenderState& state) { return state.holder_; }
};

}  // namespace limn::render
