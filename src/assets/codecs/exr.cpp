#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>

#include <cstring>
#include <glm/vec4.hpp>
#include <span>

#include "assets/codecs/codecs.hpp"

namespace limn::assets::codecs {
namespace {

class Stream final : public Imf::IStream {
 public:
  explicit Stream(Encoded file) : IStream("image"), file_(file.data, file.size) {}

  bool read(char bytes[], int count) override {
    if (position_ > file_.size() || static_cast<size_t>(count) > file_.size() - position_)
      throw Iex::InputExc("short file");
    if (count > 0) std::memcpy(bytes, file_.data() + position_, count);
    position_ += count;
    return position_ < file_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

 private:
  std::span<const unsigned char> file_;
  uint64_t position_ = 0;
};

/// Opening the file would allocate by the size that it claims, so this reads the header alone.
std::optional<Header> read_header(Encoded file) try {
  Stream stream(file);
  int version = 0;
  stream.seekg(exr.signature.size());
  stream.read(reinterpret_cast<char*>(&version), sizeof version);
  Imf::Header header;
  header.readFrom(stream, version);
  const Imath::Box2i window = header.dataWindow();
  return Header{int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1, true};
} catch (const std::exception&) {
  return std::nullopt;
}

/// The name of the channel to show as grey, or null if there is none.
const char* grey_channel(const Imf::ChannelList& channels) {
  if (channels.findChannel("Y") && !channels.findChannel("RY")) return "Y";
  return ++channels.begin() == channels.end() ? channels.begin().name() : nullptr;
}

scene::Pixels decode(Encoded file, const Header& header) try {
  Stream stream(file);
  Imf::InputFile input(stream, 0);
  const Imf::ChannelList& channels = input.header().channels();
  const bool grey = !channels.findChannel("R") || !channels.findChannel("G");
  const char* first = grey ? grey_channel(channels) : "R";
  if (!first) return nullptr;

  auto pixels = header.allocate();
  const std::span colors(reinterpret_cast<glm::vec4*>(pixels->data()), header.width * header.height);
  const Imath::Box2i window = input.header().dataWindow();
  Imf::FrameBuffer buffer;
  const auto want = [&](const char* name, float& target, double absent) {
    buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, &target, window, sizeof(glm::vec4), 0, 1, 1, absent));
  };
  want("G", colors[0].y, 0);
  want("B", colors[0].z, 0);
  want("A", colors[0].w, 1);
  want(first, colors[0].x, 0);
  input.setFrameBuffer(buffer);
  input.readPixels(window.min.y, window.max.y);
  if (grey) {
    const bool has_alpha = std::string_view(first) != "A";
    for (glm::vec4& color : colors) color = {color.x, color.x, color.x, has_alpha ? color.w : 1};
  }
  return pixels;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace

const Codec exr{"EXR", "v/1\x01", true, read_header, decode};

}  // namespace limn::assets::codecs
