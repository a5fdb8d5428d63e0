#include <set>

#include "base/fail.hpp"
#include "base/parcel.hpp"
#include "web/imports.hpp"
#include "web/page.hpp"

namespace limn::web {
namespace {

Failure staged_error(size_t bytes) {
  static std::set<std::string, std::less<>> ids;  // A diagnostic only borrows its id.
  std::vector<uint32_t> words(bytes / sizeof(uint32_t));
  limn_page_take(words.data());
  ParcelReader error(words.data());
  const std::string& id = *ids.emplace(error.text()).first;
  return fail(id, "{}", error.text());
}

class PageSource final : public sketch::MediaSource {
 public:
  explicit PageSource(uint32_t number) : number_(number) {}
  ~PageSource() override { limn_page_closeMedia(number_); }

  /// A page cannot wait. It has a file's first frame ready before the program starts.
  Result<bool> take(double time, bool /*exact*/, sketch::MediaFrame& frame) override {
    PictureHeader header{};
    const int32_t outcome = limn_page_takeMedia(number_, time, &header);
    if (outcome == 0) return false;
    if (outcome > 0) return staged_error(outcome);
    frame.size = {header.width, header.height};
    frame.format = header.linear != 0 ? TextureFormat::rgba8unorm : TextureFormat::rgba8unorm_srgb;
    if (header.deep != 0) frame.format = TextureFormat::rgba32float;
    frame.pixels.resize(size_t{header.deep != 0 ? 16U : 4U} * header.width * header.height);
    limn_page_take(frame.pixels.data());
    return true;
  }

 private:
  uint32_t number_;
};

}  // namespace

std::unique_ptr<sketch::MediaSource> PageMedia::open(const sketch::MediaRequest& request) {
  return std::make_unique<PageSource>(limn_page_openMedia(static_cast<uint32_t>(request.kind), request.name.data(),
                                                          request.name.size(), request.device));
}

}  // namespace limn::web
