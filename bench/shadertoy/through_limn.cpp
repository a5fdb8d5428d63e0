#include "contender.hpp"
#include "graph/profiler.hpp"
#include "sketch/sketch.hpp"

namespace limn::bench {
namespace {

class ThroughLimn final : public Contender {
 public:
  ThroughLimn(const Toy& toy, rhi::Device& device) : device_(device), input_{.size = toy.size} {
    files_.set(entry, toy.json);
  }

  Result<> start(Path path, uint32_t loop_budget) {
    const bool computes = path == Path::compute;
    sketch::SketchOptions options{.entry = entry, .offline = true, .time_limit = {}, .loop_budget = loop_budget};
    options.least_pixels_as_compute = computes ? 0 : UINT64_MAX;
    LIMN_LET(sketch_, sketch::Sketch::create(device_, files_, jobs_, std::move(options)));

    graph::Profiler& profiler = sketch_->profiler();
    profiler.enable(true);
    LIMN_TRY(draw());
    profiler.enable(false);
    LIMN_TRY(profiler.finish());
    const rhi::WorkCounts& work = profiler.latest()->physical.work;
    if ((computes ? work.draws : work.dispatches) == 0) return {};
    return fail("wrong-path", "it did not run as a {}", computes ? "kernel" : "draw");
  }

  Result<> draw() override {
    LIMN_TRY(sketch_->frame(input_));
    if (!sketch_->errors().empty()) return Failure(sketch_->errors().front());
    return device_.wait(device_.submitted());
  }

  Result<std::vector<uint8_t>> picture() override { return sketch_->executor().read_encoded_canvas(); }

 private:
  static constexpr const char* entry = "toy.json";

  rhi::Device& device_;
  sketch::Input input_;
  MemoryResolver files_;
  Jobs jobs_{0};
  std::unique_ptr<sketch::Sketch> sketch_;
};

}  // namespace

Made make_limn(const Toy& toy, rhi::Device& device, Path path, uint32_t loop_budget) {
  auto made = std::make_unique<ThroughLimn>(toy, device);
  LIMN_TRY(made->start(path, loop_budget));
  return made;
}

}  // namespace limn::bench
