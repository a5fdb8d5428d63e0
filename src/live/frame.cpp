#include "limn/frame.hpp"

#include "live/core.hpp"

namespace limn {
namespace {

// These are apart, and called last, so that the usual path of a draw needs no stack frame.
[[gnu::noinline]] Pass& set_anew(Pass& pass, Values values, live::Recorder& recorder, uint64_t number) {
  if (recorder.takes(number)) recorder.set_anew(values);
  return pass;
}

[[gnu::noinline]] Pass& draw_anew(Pass& pass, uint32_t count, uint32_t instances, live::Recorder& recorder,
                                  uint64_t number) {
  if (recorder.takes(number)) recorder.draw_anew({count, instances});
  return pass;
}

}  // namespace

using live::Access;

namespace {

Failure frame_ended() { return fail("frame-ended", "the frame has been submitted or dropped"); }

}  // namespace

Pass& Pass::use(const Pipeline& pipeline) { return use(pipeline.current()); }

Pass& Pass::use(const BuiltPipeline& pipeline) {
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.check(recorder.use(Access::state(pipeline)));
  return *this;
}

Pass& Pass::bind(const BindGroup& group) {
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.check(recorder.bind(Access::state(group).get()));
  return *this;
}

Pass& Pass::set(Values values) {
  live::Recorder& recorder = core_->recorder;
  return recorder.repeat_set(number_, values) ? *this : set_anew(*this, values, recorder, number_);
}

Pass& Pass::vertices(const Buffer& buffer, uint32_t slot) {
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.check(recorder.vertices(Access::state(buffer), slot));
  return *this;
}

Pass& Pass::indices(const Buffer& buffer) {
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.check(recorder.indices(Access::state(buffer)));
  return *this;
}

Pass& Pass::viewport(Rect rect) {
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.add(live::Script::SetViewport{{rect.x, rect.y, rect.width, rect.height}});
  return *this;
}

Pass& Pass::scissor(Rect rect) {
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.add(live::Script::SetScissor{{rect.x, rect.y, rect.width, rect.height}});
  return *this;
}

Pass& Pass::draw(uint32_t count, uint32_t instances) {
  live::Recorder& recorder = core_->recorder;
  return recorder.repeat_draw(number_, count, instances) ? *this
                                                         : draw_anew(*this, count, instances, recorder, number_);
}

Pass& Pass::draw(const Draw& draw) {
  if (draw.first == 0 && draw.first_instance == 0 && draw.base_vertex == 0)
    return this->draw(draw.count, draw.instances);
  live::Recorder& recorder = core_->recorder;
  if (recorder.takes(number_)) recorder.draw_anew(draw);
  return *this;
}

Pass& Pass::replay(const Bundle& bundle) {
  live::Recorder& recorder = core_->recorder;
  if (!recorder.takes(number_)) return *this;
  recorder.drop_pipeline();
  for (const auto& call : bundle.calls_) call(*this);
  recorder.drop_pipeline();
  return *this;
}

Frame::Frame(std::shared_ptr<live::Core> core) : core_(std::move(core)), number_(core_->open_frame) {}

// NOLINTNEXTLINE(performance-move-constructor-init): one that was moved from still reports its misuse.
Frame::Frame(Frame&& other) noexcept : core_(other.core_), number_(std::exchange(other.number_, 0)) {}

Frame::~Frame() {
  if (open()) std::ignore = core_->end_frame(false);
}

bool Frame::open() const { return number_ != 0 && number_ == core_->open_frame; }

Pass Frame::pass(const PassOptions& options) {
  if (open()) return {core_, core_->recorder.open_pass(options)};
  core_->refuse(frame_ended());
  return {core_, live::Recorder::refused_pass};
}

Readback Frame::read_back(const Texture& texture) {
  return open() ? core_->read_back(Access::state(texture)) : Readback();
}

Readback Frame::read_back(const Buffer& buffer) {
  return open() ? core_->read_back(Access::state(buffer)) : Readback();
}

Result<> Frame::submit() { return open() ? core_->end_frame(true) : frame_ended(); }

}  // namespace limn
