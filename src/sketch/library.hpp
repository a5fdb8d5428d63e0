#pragma once

#include <map>

#include "sketch/context.hpp"
#include "sketch/upload.hpp"

namespace limn::sketch {

/// The assets of one version of a program. Each is decoded and uploaded once, and versions share those that are the
/// same. Meshes cannot change, so every load gives the same one. Textures and materials can, so every load gives its
/// own, which costs nothing on the device until it is written.
class Library {
 public:
  /// How much is kept of what frames once loaded and the last did not.
  static constexpr size_t max_idle_assets = 1024;
  static constexpr size_t max_idle_bytes = size_t{512} << 20U;

  explicit Library(Context& context) : context_(context) {}

  /// Starts from `latest` and from what `running` has, which may be null.
  void inherit(const Library* running, const AssetSet& latest);
  /// Until this is called again, loads are those of an initialiser or `setup`, and are noted in `loads`.
  /// With null they are a frame's.
  void note_loads_in(AssetSet* loads) { loads_ = loads; }
  /// Keeps assets that state was built from.
  void hold(const AssetSet& assets);
  /// Drops what was inherited, is not held, and was of no use to the frames of the last version.
  void drop_unwanted();
  void end_frame();

  /// The answer counts as a load, so what was built on it is reset when the file comes or goes.
  Result<bool> finds(std::string_view path);
  Result<Ref> texture(AssetKey key);
  Result<Ref> mesh(AssetKey key);
  Result<Ref> model(std::string_view path);
  /// `path` is for a file, and `device` for a camera.
  Result<Ref> media(MediaKind kind, std::string_view path, int32_t device);

  /// Those that come from files.
  AssetSet files() const;
  /// Whether `files` has changed since this was last asked.
  bool take_files_changed() { return std::exchange(files_changed_, false); }

 private:
  struct Slot {
    std::shared_ptr<Upload> upload;
    uint64_t last_frame = 0;  ///< The last that loaded it, counting from 1.
    bool held = false;
    bool wanted = false;
  };
  using Slots = std::map<SharedAsset, Slot, ByKey>;

  Result<const Slots::value_type*> use(AssetKey key);
  void drop_oldest_idle();

  Context& context_;
  Slots slots_;
  AssetSet* loads_ = nullptr;
  uint64_t frame_ = 1;
  bool grew_ = false;
  bool files_changed_ = false;
};

}  // namespace limn::sketch
