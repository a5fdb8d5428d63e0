#include "compiler/toys/medium.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/extension.hpp"
#include "compiler/literal.hpp"

namespace limn::toys {
namespace {

using Kind = Medium::Kind;

Kind kind_of_file(std::string_view path) {
  static constexpr std::array videos{".mp4", ".m4v", ".mov", ".mkv", ".webm", ".ogv", ".avi",  ".mpg", ".mpeg",
                                     ".ts",  ".flv", ".mxf", ".wmv", ".nut",  ".ivf", ".apng", ".y4m", ".gif"};
  static constexpr std::array sounds{".mp3", ".ogg", ".oga", ".opus", ".wav", ".flac", ".aac", ".m4a", ".aiff", ".caf"};
  const std::string extension = extension_of(path);
  if (std::ranges::count(videos, extension) != 0) return Kind::video;
  if (std::ranges::count(sounds, extension) != 0) return Kind::sound;
  return extension == ".bin" ? Kind::volume : Kind::picture;
}

/// Shaders count on the size and the grain of the site's noise textures, which are known by their names.
std::string picture_stand_in(std::string_view path) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> known{{
      {"f735bee5b64ef988", "noise(256)"},
      {"0c7bf5fe9462d5bf", "noise(256, grey: true)"},
      {"3083c722c0c738ca", "noise(64)"},
      {"0a40562379b63dfb", "noise(64, grey: true)"},
      {"cb49c003b454385a", "noise(1024)"},
      {"85a6d68622b36995", "bayer()"},
  }};
  const auto found = std::ranges::find_if(known, [&](const auto& each) { return path.starts_with(each.first); });
  return fmt::format("stand_ins::{}", found != known.end() ? found->second : "stone()");
}

class Writer {
 public:
  Writer(Draft& draft, const Medium& medium, std::string_view role)
      : draft_(draft), medium_(medium), name_(fmt::format("medium_{}", role)) {}

  std::string run() {
    if (!medium_.stand_in.empty()) {
      const std::string call = "stand_ins::" + medium_.stand_in;
      return medium_.kind == Kind::sound ? each_frame(call) : feed(call);
    }
    const std::string path = checked(medium_.path);
    switch (medium_.kind) {
      case Kind::none: return "channels::nothing";
      case Kind::keyboard: return updated("shadertoy::Keyboard()");
      case Kind::picture:
        if (medium_.fitted) return feed(file_or(fmt::format("image({}, mips: true)", path), "stand_ins::card()"));
        return still("upright", file_or(picture(medium_.path), picture_stand_in(medium_.path)));
      case Kind::cube: return still("cube_of", file_or(faces(), "stand_ins::sky()"));
      case Kind::volume: return still("volume_of", file_or(picture(medium_.path), "stand_ins::slices(32)"));
      case Kind::video: return feed(file_or(fmt::format("media.video({})", path), "stand_ins::card()"));
      case Kind::camera: return feed(stands_in() ? "stand_ins::card()" : "media.camera()");
      case Kind::sound: return each_frame(file_or(fmt::format("media.audio({})", path), "stand_ins::sound()"));
      case Kind::microphone: return each_frame(stands_in() ? "stand_ins::sound()" : "media.audio()");
    }
    return {};
  }

 private:
  bool stands_in() const { return draft_.options.stand_ins && !medium_.wanted.empty(); }

  /// A path that stops the program, and says what to do, if its file is not there.
  std::string checked(const std::string& path) const {
    if (medium_.wanted.empty() || stands_in()) return literal(path);
    return fmt::format("channels::required({}, {})", literal(path), literal(medium_.wanted));
  }

  std::string file_or(const std::string& load, const std::string& stand_in) const {
    return stands_in() ? fmt::format("(channels::found({}) ? {} : {})", literal(medium_.path), load, stand_in) : load;
  }

  std::string picture(const std::string& path) const {
    return fmt::format("image({}, data: {})", checked(path), !medium_.srgb);
  }

  /// `sky.jpg`, and then `sky_1.jpg` to `sky_5.jpg`.
  std::string faces() const {
    const std::string extension = std::filesystem::path(medium_.path).extension();
    const std::string stem = medium_.path.substr(0, medium_.path.size() - extension.size());
    std::vector<std::string> all{picture(medium_.path)};
    for (int face = 1; face < 6; ++face) all.push_back(picture(fmt::format("{}_{}{}", stem, face, extension)));
    return fmt::format("[{}]", fmt::join(all, ", "));
  }

  std::string still(std::string_view make, const std::string& source) {
    const std::string flip = medium_.kind == Kind::volume ? "" : fmt::format(", flip: {}", medium_.flip);
    return draft_.add_shared(name_, fmt::format("channels::{}({}{}, with_mips: {})", make, source, flip, medium_.mips))
        .first;
  }

  std::string feed(const std::string& source) {
    return updated(fmt::format("channels::Feed({}, flip: {}, linear: {}, with_mips: {}, fitted: {}, moves: {})", source,
                               medium_.flip, medium_.srgb, medium_.mips, medium_.fitted,
                               medium_.kind != Kind::picture));
  }

  std::string updated(const std::string& initializer) {
    const auto [name, is_new] = draft_.add_shared(name_, initializer);
    if (is_new) draft_.updates.line("{}.update();", name);
    return name + ".picture";
  }

  /// The initialiser waits for the first samples, and the later calls move a stand-in on.
  std::string each_frame(const std::string& source) {
    const auto [name, is_new] = draft_.add_shared(name_, source);
    if (is_new) draft_.updates.line("{} = {};", name, source);
    return name;
  }

  Draft& draft_;
  const Medium& medium_;
  std::string name_;
};

}  // namespace

void Medium::choose(const Draft& draft, std::string_view given) {
  constexpr std::string_view cube = "cube:";
  const Kind expected = kind;
  const bool is_cube = given.starts_with(cube);
  path = draft.from_user(given.substr(is_cube ? cube.size() : 0));
  wanted.clear();
  stand_in.clear();
  kind = given == "keyboard"     ? Kind::keyboard
         : given == "camera"     ? Kind::camera
         : given == "microphone" ? Kind::microphone
         : is_cube               ? Kind::cube
                                 : kind_of_file(given);
  if (kind == Kind::picture && (expected == Kind::cube || expected == Kind::volume)) kind = expected;
  if (kind == Kind::video && (expected == Kind::sound || expected == Kind::microphone)) kind = Kind::sound;
  if (kind == Kind::cube && expected != Kind::cube) flip = false;
}

std::string add_medium(Draft& draft, const Medium& medium, std::string_view role) {
  return Writer(draft, medium, role).run();
}

}  // namespace limn::toys
