#include "sites/executor.hpp"
#include "sites/snapshots.hpp"

namespace limn::sites {

Result<> Executor::refill_texture(Ref ref, std::string_view label, rhi::Extent size, TextureFormat format,
                                  engine::SharedBytes pixels) {
  Store& store = changing_store();
  Texture& texture = *store.texture(ref);
  snapshots_->forget(&texture);
  texture.mirror = Mirror(texture.shape, {}, nullptr);  // The last pixels may be gone, even if these do not fit.
  LIMN_TRY(store.check_size(label, size.width, size.height));
  if (texture.image || texture.shape.size() != size || texture.shape.format != format) {
    texture.image = nullptr;
    texture.shape = engine::texture_shape(size, format);
    engine_.resources().destroy(std::exchange(texture.id, {}));
  }
  texture.staged = texture.committed = {};
  LIMN_TRY(engine_.resources().upload(store.writable(texture), *pixels));
  texture.mirror = Mirror(texture.shape, {}, std::move(pixels));
  return {};
}

}  // namespace limn::sites
