#include "sketch/feeds.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "sketch/context.hpp"

namespace limn::sketch {

class Feeds::Feed {
 public:
  Feed(vm::Heap& heap, MediaRequest request, Ref texture) : request(std::move(request)), texture(texture), heap_(heap) {
    heap_.add_weak(this->texture);
  }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() {
    if (pinned_) heap_.unpin(texture);
    heap_.remove_weak(texture);
  }

  bool is_file() const { return request.bytes != nullptr; }
  bool serves(const MediaRequest& other) const {
    return texture != 0 && request.kind == other.kind && request.bytes == other.bytes && request.device == other.device;
  }

  /// Keeps the texture through the next frame, whether or not the program does.
  void ask() {
    asked_ = true;
    if (!std::exchange(pinned_, true)) heap_.pin(texture);
  }
  /// Returns whether the texture has just been left to the program alone.
  bool age() {
    if (std::exchange(asked_, false) || !std::exchange(pinned_, false)) return false;
    heap_.unpin(texture);
    return true;
  }

  const MediaRequest request;
  Ref texture;                          ///< None once it has been collected.
  std::unique_ptr<MediaSource> source;  ///< Null after an error.
  Result<> status;
  /// The texture shares its pixels, to serve the CPU's reads.
  const std::shared_ptr<MediaFrame> frame = std::make_shared<MediaFrame>();

 private:
  vm::Heap& heap_;
  bool asked_ = false;
  bool pinned_ = false;
};

Feeds::Feeds(Context& context) : context_(context) {}
Feeds::~Feeds() = default;

Result<Ref> Feeds::open(const MediaRequest& request, bool builds_state) {
  if (!context_.options.media) return fail("not-available", "this program's host provides no video, camera or audio");
  sites::Executor& executor = context_.executor;
  auto feed = std::ranges::find_if(feeds_, [&](const Feed& each) { return each.serves(request); });
  const bool fresh = feed == feeds_.end();
  if (fresh) {
    const bool audio = request.kind == MediaKind::sound || request.kind == MediaKind::microphone;
    const rhi::Extent size = audio ? audio_size : rhi::Extent{1, 1};
    const auto zeros = std::make_shared<std::vector<std::byte>>(size_t{4} * size.width * size.height);
    LIMN_LET(const Ref texture, executor.make_texture("media", size, TextureFormat::rgba8unorm, zeros));
    // A device cannot be opened twice, so one that has just become garbage must go first.
    feeds_.remove_if([](const Feed& each) { return each.texture == 0; });
    feed = feeds_.emplace(feeds_.end(), executor.heap(), request, texture);
  }
  feed->ask();
  // New state gives a device that has failed another chance.
  if (fresh || (builds_state && !feed->source && !feed->is_file())) {
    feed->source = context_.options.media->open(request);
    if (context_.options.offline || (builds_state && feed->is_file())) LIMN_TRY(update(*feed, true));
  }
  LIMN_TRY(feed->status);
  return feed->texture;
}

Result<> Feeds::refresh() {
  const bool was_paused = std::exchange(paused_, context_.senses.input().paused);
  // A paused program asks for nothing, yet is going to want what it had, and as it was.
  if (paused_) return {};
  bool released = false;
  for (Feed& feed : feeds_) released |= feed.age();
  if (released) context_.executor.heap().collect();
  feeds_.remove_if([](const Feed& feed) { return feed.texture == 0; });
  for (Feed& feed : feeds_) {
    // A single step has no next frame to catch up in.
    if (feed.source) LIMN_TRY(update(feed, context_.options.offline || (was_paused && feed.is_file())));
  }
  return {};
}

Result<> Feeds::catch_up() {
  for (Feed& feed : feeds_) {
    if (feed.texture != 0 && feed.source && feed.is_file()) LIMN_TRY(update(feed, true));
  }
  return {};
}

Result<> Feeds::update(Feed& feed, bool exact) {
  MediaFrame& frame = *feed.frame;
  Result<> updated = feed.source->take(context_.senses.time(), exact, frame).and_then([&](bool arrived) {
    if (!arrived) return Result<>();
    return context_.executor.refill_texture(feed.texture, feed.request.name, frame.size, frame.format,
                                            {feed.frame, &frame.pixels});
  });
  if (updated) return {};
  feed.source.reset();
  if (feed.is_file() || context_.options.offline) return feed.status = std::move(updated);
  updated.error().severity = Severity::warning;
  context_.report(updated.error());
  return {};
}

}  // namespace limn::sketch
