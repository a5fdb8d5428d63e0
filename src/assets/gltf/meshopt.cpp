#include "assets/gltf/meshopt.hpp"

#include <meshoptimizer.h>

namespace limn::assets::gltf {
namespace {

enum class Mode : uint8_t { attributes, triangles, indices };
enum class Filter : uint8_t { none, octahedral, quaternion, exponential };

/// The most bytes that one compressed byte can stand for.
constexpr uint64_t best_ratio = 64;

/// The library takes these for granted.
bool go_together(Mode mode, Filter filter, uint64_t stride) {
  if (mode != Mode::attributes) return filter == Filter::none && (stride == 2 || stride == 4);
  if (filter == Filter::octahedral) return stride == 4 || stride == 8;
  if (filter == Filter::quaternion) return stride == 8;
  return stride > 0 && stride <= 256 && stride % 4 == 0;
}

auto* decoder_for(Mode mode) {
  if (mode == Mode::attributes) return meshopt_decodeVertexBuffer;
  using Decode = decltype(&meshopt_decodeVertexBuffer);
  return mode == Mode::triangles ? Decode{meshopt_decodeIndexBuffer} : Decode{meshopt_decodeIndexSequence};
}

}  // namespace

std::string decode_meshopt(Document& document, const Field& compression) {
  const auto mode = compression["mode"].choice<Mode>({"ATTRIBUTES", "TRIANGLES", "INDICES"});
  const auto filter = compression["filter"].choice({"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"}, Filter::none);
  const uint64_t count = compression["count"].whole();
  const uint64_t stride = compression["byteStride"].whole();
  if (!go_together(mode, filter, stride)) compression.refuse("its mode, filter and byteStride do not go together");
  if (mode == Mode::triangles && count % 3 != 0) compression.refuse("{} corners do not make whole triangles", count);

  const std::string_view packed = document.buffer_range(compression);
  if (count * stride > packed.size() * best_ratio) {
    compression.refuse("its {} bytes cannot hold {} elements", packed.size(), count);
  }
  document.spend(compression, count * stride);
  std::string bytes(count * stride, '\0');
  const auto* source = reinterpret_cast<const unsigned char*>(packed.data());
  if (decoder_for(mode)(bytes.data(), count, stride, source, packed.size()) != 0) {
    compression.refuse("its data is damaged, or is not {} elements of {} bytes", count, stride);
  }
  switch (filter) {
    case Filter::none: break;
    case Filter::octahedral: meshopt_decodeFilterOct(bytes.data(), count, stride); break;
    case Filter::quaternion: meshopt_decodeFilterQuat(bytes.data(), count, stride); break;
    case Filter::exponential: meshopt_decodeFilterExp(bytes.data(), count, stride); break;
  }
  return bytes;
}

}  // namespace limn::assets::gltf
