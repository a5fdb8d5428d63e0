#include "assets/image.hpp"

#include <gtest/gtest.h>
#include <stb_image_write.h>
#include <tinyexr.h>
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

/// (100000, 2, -1) above (0.25, 0.5, 0.75).
std::string exr_file() {
  std::array<Floats, 3> planes{{{-1, 0.75}, {2, 0.5}, {100000, 0.25}}};
  std::array<float*, 3> pointers{planes[0].data(), planes[1].data(), planes[2].data()};
  std::array<EXRChannelInfo, 3> channels{{{"B"}, {"G"}, {"R"}}};
  std::array<int, 3> types{TINYEXR_PIXELTYPE_FLOAT, TINYEXR_PIXELTYPE_FLOAT, TINYEXR_PIXELTYPE_FLOAT};
  const EXRImage image{
      .images = reinterpret_cast<unsigned char**>(pointers.data()), .width = 1, .height = 2, .num_channels = 3};
  const EXRHeader header{.channels = channels.data(),
                         .pixel_types = types.data(),
                         .num_channels = 3,
                         .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP,
                         .requested_pixel_types = types.data()};
  unsigned char* bytes = nullptr;
  const size_t size = SaveEXRImageToMemory(&image, &header, &bytes, nullptr);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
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

TEST(Images, DecodeWebp) {
  const Bytes column{1, 2, 3, 4, 5, 6, 7, 255};
  EXPECT_EQ(values_of<Bytes>(decode(webp_file(column))), column);
}

TEST(Images, TakeHdrAndExrAsLinear) {
  const auto hdr = values_of<Floats>(scene::as_color(decode(hdr_file())));
  EXPECT_EQ(Floats(hdr.begin() + 60, hdr.begin() + 68), (Floats{4, 2, 0.5, 1, 1, 1, 1, 1}));
  EXPECT_EQ(values_of<Floats>(scene::as_color(decode(exr_file()))), (Floats{100000, 2, -1, 1, 0.25, 0.5, 0.75, 1}));
}

TEST(Images, ThatAreCutShortAreRefusedOrWhole) {
  for (const std::string& file :
       {png_file(1, {{1, 2, 3, 4}}), jpeg_file(), webp_file({1, 2, 3, 4}), hdr_file(), exr_file()}) {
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
