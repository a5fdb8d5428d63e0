#include "assets/image.hpp"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <gtest/gtest.h>
#include <stb_image_write.h>
#include <turbojpeg.h>
#include <webp/encode.h>

#include <cstring>

#include "assets/png_file.hpp"
#include "support/results.hpp"

namespace limn::assets {
namespace {

using namespace std::string_literals;
using test::error_id;
using test::must;
using test::png_chunk;
using test::png_file;
using test::PngColor;
using Bytes = std::vector<uint8_t>;
using Floats = std::vector<float>;

template <class Values>
Values values_of(const scene::Image& image) {
  Values values(image.pixels->size() / sizeof(typename Values::value_type));
  std::memcpy(values.data(), image.pixels->data(), image.pixels->size());
  return values;
}

scene::Image decode(const std::string& file) { return must(decode_image(file, "a")); }

void append_to(void* file, void* bytes, int size) {
  static_cast<std::string*>(file)->append(static_cast<char*>(bytes), size);
}

/// Blocks of 8 by 8 grey pixels, three across and two down, which count 0, 50, 100 and so on.
std::string jpeg_file() {
  Bytes pixels(size_t{24} * 16);
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = 50 * (i % 24 / 8 + i / 24 / 8 * 3);
  std::string file;
  stbi_write_jpg_to_func(append_to, &file, 24, 16, 1, pixels.data(), 100);
  return file;
}

std::string with_orientation(std::string jpeg, char orientation) {
  return jpeg.insert(2, "\xFF\xE1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation +
                            std::string(6, '\0'));
}

/// The numbers of `jpeg_file`'s blocks, with a bar after each row.
std::string blocks_of(const scene::Image& image) {
  const auto bytes = values_of<Bytes>(image);
  std::string blocks;
  for (size_t y = 4; y < image.height; y += 8) {
    for (size_t x = 4; x < image.width; x += 8) blocks += std::to_string((bytes[(y * image.width + x) * 4] + 25) / 50);
    blocks += '|';
  }
  return blocks;
}

std::string webp_file(const Bytes& column) {
  uint8_t* bytes = nullptr;
  const size_t size = WebPEncodeLosslessRGBA(column.data(), 1, static_cast<int>(column.size() / 4), 4, &bytes);
  std::string file(bytes, bytes + size);
  WebPFree(bytes);
  return file;
}

/// Wide enough to be stored as runs. Its top row is (4, 2, 0.5) and the other (1, 1, 1).
std::string hdr_file() {
  Floats pixels(size_t{16} * 2 * 3, 1);
  for (size_t i = 0; i < pixels.size() / 2; ++i) pixels[i] = std::array{4.F, 2.F, 0.5F}[i % 3];
  std::string file;
  stbi_write_hdr_to_func(append_to, &file, 16, 2, 3, pixels.data());
  return file;
}

/// (100000, 2, -1) above (0.25, 0.5, 0.75), with a letter to name each channel that is stored.
std::string exr_file(std::string_view channels = "RGB", Imf::LineOrder order = Imf::INCREASING_Y) {
  const Floats values{100000, 2, -1, 0.25, 0.5, 0.75};
  const Imath::Box2i window({3, -7}, {3, -6});
  Imf::Header header(window, window);
  header.lineOrder() = order;
  header.compression() = Imf::ZIPS_COMPRESSION;
  Imf::FrameBuffer buffer;
  for (size_t i = 0; i < channels.size(); ++i) {
    header.channels().insert(std::string(1, channels[i]), Imf::Channel(Imf::FLOAT));
    buffer.insert(std::string(1, channels[i]), Imf::Slice::Make(Imf::FLOAT, &values[i], window, 3 * sizeof(float)));
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile output(stream, header);
    output.setFrameBuffer(buffer);
    output.writePixels(2);
  }
  return stream.str();
}

std::array<std::string, 5> one_of_each_format() {
  return {png_file(1, {{1, 2, 3, 4}}), jpeg_file(), webp_file({1, 2, 3, 4}), hdr_file(), exr_file()};
}

TEST(Images, KeepAPngsBytesWithTheTopRowFirst) {
  const scene::Image image = decode(png_file(1, {{1, 2, 3, 0}, {5, 6, 7, 8}}));
  EXPECT_EQ(image.width, 1U);
  EXPECT_EQ(image.height, 2U);
  EXPECT_EQ(image.format, TextureFormat::rgba8unorm);
  EXPECT_EQ(values_of<Bytes>(image), (Bytes{1, 2, 3, 0, 5, 6, 7, 8}));
  EXPECT_EQ(scene::as_color(image).format, TextureFormat::rgba8unorm_srgb);
  EXPECT_EQ(scene::as_color(image).pixels, image.pixels);
}

TEST(Images, WidenGreyAndPalettePngs) {
  EXPECT_EQ(values_of<Bytes>(decode(png_file(1, {{9}}, PngColor::grey))), (Bytes{9, 9, 9, 255}));
  EXPECT_EQ(values_of<Bytes>(decode(png_file(1, {{9, 7}}, PngColor::grey_alpha))), (Bytes{9, 9, 9, 7}));
  EXPECT_EQ(values_of<Bytes>(decode(png_file(2, {{0x40}}, PngColor::grey, 1))),
            (Bytes{0, 0, 0, 255, 255, 255, 255, 255}));
  const std::string palette = png_chunk("PLTE", "\1\2\3\4\5\6") + png_chunk("tRNS", "\7");
  EXPECT_EQ(values_of<Bytes>(decode(png_file(2, {{0x10}}, PngColor::palette, 4, palette))),
            (Bytes{4, 5, 6, 255, 1, 2, 3, 7}));
}

TEST(Images, KeepAllSixteenBits) {
  const scene::Image image = decode(png_file(1, {{0, 1, 0x80, 0, 0xFF, 0xFF, 0x80, 0}}, PngColor::rgba, 16));
  EXPECT_EQ(image.format, TextureFormat::rgba32float);
  EXPECT_EQ(values_of<Floats>(image), (Floats{1 / 65535.F, 32768 / 65535.F, 1, 32768 / 65535.F}));
  const auto color = values_of<Floats>(scene::as_color(image));
  EXPECT_NEAR(color[1], 0.21405, 1e-5);
  EXPECT_EQ(color[3], 32768 / 65535.F);
}

TEST(Images, TurnAJpegAsItsExifDataAsks) {
  const std::array upright{"012|345|",  "210|543|",  "543|210|",  "345|012|",
                           "03|14|25|", "30|41|52|", "52|41|30|", "25|14|03|"};
  EXPECT_EQ(blocks_of(decode(jpeg_file())), upright[0]);
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string file = with_orientation(jpeg_file(), orientation);
    EXPECT_EQ(blocks_of(decode(file)), upright[orientation - 1]);
    EXPECT_EQ(blocks_of(must(decode_image(file, "a", Orientation::as_stored))), upright[0]);
  }
  EXPECT_EQ(blocks_of(decode(with_orientation(jpeg_file(), 9))), upright[0]);
}

TEST(Images, OverlookStrayBytesInAJpeg) {
  std::string file = jpeg_file();
  file.insert(file.find("\xFF\xDB"), "stray");
  EXPECT_EQ(blocks_of(decode(file)), "012|345|");
}

TEST(Images, ConvertAJpegOfInks) {
  const Bytes inks{255, 128, 0, 128};
  tjhandle encoder = tjInitCompress();
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  tjCompress2(encoder, inks.data(), 1, 0, 1, TJPF_CMYK, &bytes, &size, TJSAMP_444, 100, 0);
  const std::string file(bytes, bytes + size);
  tjFree(bytes);
  tjDestroy(encoder);
  const auto color = values_of<Bytes>(decode(file));
  for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(color[i], (Bytes{128, 64, 0, 255})[i], 1);
}

TEST(Images, DecodeWebp) {
  const Bytes column{1, 2, 3, 4, 5, 6, 7, 255};
  EXPECT_EQ(values_of<Bytes>(decode(webp_file(column))), column);
}

TEST(Images, TakeHdrAndExrAsLinear) {
  const auto hdr = values_of<Floats>(scene::as_color(decode(hdr_file())));
  EXPECT_EQ(Floats(hdr.begin() + 60, hdr.begin() + 68), (Floats{4, 2, 0.5, 1, 1, 1, 1, 1}));
  EXPECT_EQ(values_of<Floats>(scene::as_color(decode(exr_file()))), (Floats{100000, 2, -1, 1, 0.25, 0.5, 0.75, 1}));
}

TEST(Images, TakeAnExrOfOneChannelAsOpaqueGrey) {
  EXPECT_EQ(values_of<Floats>(decode(exr_file("Z"))), (Floats{100000, 100000, 100000, 1, 0.25, 0.25, 0.25, 1}));
}

TEST(Images, AreUprightInWhicheverOrderAnExrStoresItsRows) {
  EXPECT_EQ(*decode(exr_file("RGB", Imf::DECREASING_Y)).pixels, *decode(exr_file()).pixels);
}

TEST(Images, WithAByteChangedAreRefusedOrOfTheirStatedSize) {
  for (const std::string& file : one_of_each_format()) {
    for (size_t i = 0; i < file.size() * 3; ++i) {
      std::string damaged = file;
      damaged[i / 3] = "\0\x20\xFF"[i % 3];
      if (decoded_size(damaged, "a").value_or(0) > 1000000) continue;
      const Result<scene::Image> image = decode_image(damaged, "a");
      EXPECT_TRUE(!image || image->pixels->size() == must(decoded_size(damaged, "a")));
    }
  }
}

TEST(Images, ThatAreCutShortAreRefusedOrWhole) {
  for (const std::string& file : one_of_each_format()) {
    const scene::Image whole = decode(file);
    for (size_t size = 0; size < file.size(); ++size) {
      const Result<scene::Image> image = decode_image(file.substr(0, size), "a");
      EXPECT_TRUE(image ? *image->pixels == *whole.pixels : error_id(image) == "bad-image")
          << file.substr(1, 3) << size;
    }
  }
}

TEST(Images, AreNamedWhenTheyAreSomethingElse) {
  const Result<scene::Image> image = decode_image("GIF89a", "cat.gif");
  ASSERT_EQ(error_id(image), "bad-image");
  EXPECT_EQ(image.error().message, "'cat.gif' is not a PNG, JPEG, WebP, HDR or EXR image");
}

TEST(Images, PastTheLimitsAreRefusedFromTheirHeaders) {
  EXPECT_EQ(must(decoded_size(png_file(16384, {{}, {}}), "a")), 16384U * 2 * 4);
  EXPECT_EQ(error_id(decode_image(png_file(16385, {{}}), "a")), "image-too-large");
  EXPECT_EQ(error_id(decode_image("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n", "a")),
            "image-too-large");
}

}  // namespace
}  // namespace limn::assets
