// The floor: what a frame costs a program that has its Vulkan commands recorded already. The linker sends Limn's
// `dlsym` here, and so this sees the command buffers that Limn submits.
#include <vulkan/vulkan_core.h>

#include "contender.hpp"

namespace limn::bench {
namespace {

PFN_vkGetInstanceProcAddr find_in_instance;
PFN_vkGetDeviceProcAddr find_in_device;
PFN_vkBeginCommandBuffer begin_commands;
PFN_vkQueueSubmit2 submit;
PFN_vkQueueWaitIdle wait_idle;

struct Capture {
  VkQueue queue = VK_NULL_HANDLE;
  std::vector<VkCommandBufferSubmitInfo> buffers;
};
Capture* capture = nullptr;

VkResult begin_reusable(VkCommandBuffer buffer, const VkCommandBufferBeginInfo* given) {
  VkCommandBufferBeginInfo info = *given;
  if (capture) info.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
  return begin_commands(buffer, &info);
}

VkResult submit_noted(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
  for (uint32_t i = 0; capture && i < count; ++i) {
    capture->queue = queue;
    std::copy_n(infos[i].pCommandBufferInfos, infos[i].commandBufferInfoCount, std::back_inserter(capture->buffers));
  }
  return submit(queue, count, infos, fence);
}

template <class Function>
PFN_vkVoidFunction stand_in(Function ours, Function& theirs, PFN_vkVoidFunction found) {
  theirs = reinterpret_cast<Function>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(ours);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  const PFN_vkVoidFunction found = find_in_device(device, name);
  if (name == std::string_view("vkBeginCommandBuffer")) return stand_in(begin_reusable, begin_commands, found);
  if (name == std::string_view("vkQueueSubmit2")) return stand_in(submit_noted, submit, found);
  if (name == std::string_view("vkQueueWaitIdle")) wait_idle = reinterpret_cast<PFN_vkQueueWaitIdle>(found);
  return found;
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction found = find_in_instance(instance, name);
  return name == std::string_view("vkGetDeviceProcAddr") ? stand_in(device_function, find_in_device, found) : found;
}

class Replay final : public Contender {
 public:
  explicit Replay(std::unique_ptr<Contender> limn) : limn_(std::move(limn)) {}

  Result<> draw(uint32_t frame) override { return limn_->draw(frame); }
  Result<> wait() override { return limn_->wait(); }
  Result<std::vector<uint8_t>> picture(uint32_t frame) override { return limn_->picture(frame); }

  /// Frames differ, as shadows are kept or drawn again. So Limn draws each, off the clock, and then that is repeated.
  Result<double> run(uint32_t first, uint32_t count) override {
    double total = 0;
    for (uint32_t frame = first; frame < first + count; ++frame) {
      Capture commands;
      capture = &commands;
      const Result<> drawn = draw(frame);
      capture = nullptr;
      LIMN_TRY(drawn);
      // Limn's own wait would free what only this frame uses.
      if (commands.queue) wait_idle(commands.queue);
      LIMN_LET(const double ms, repeat(commands));
      total += ms;
    }
    return total / count;
  }

 private:
  static Result<double> repeat(const Capture& commands) {
    constexpr int repeats = 8;
    const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             .commandBufferInfoCount = static_cast<uint32_t>(commands.buffers.size()),
                             .pCommandBufferInfos = commands.buffers.data()};
    const Stopwatch watch;
    bool good = !commands.buffers.empty();
    for (int i = 0; i < repeats; ++i) good = good && submit(commands.queue, 1, &info, VK_NULL_HANDLE) == VK_SUCCESS;
    if (!good || wait_idle(commands.queue) != VK_SUCCESS) return fail_system("replay", "cannot replay the frame");
    return watch.ms() / repeats;
  }

  std::unique_ptr<Contender> limn_;
};

}  // namespace

Made make_replay(const Field& field, const Setting& setting) {
  LIMN_LET(std::unique_ptr<Contender> limn, make_api(field, setting));
  return std::make_unique<Replay>(std::move(limn));
}

// NOLINTBEGIN(readability-identifier-naming): these are the linker's names.
extern "C" void* __real_dlsym(void* library, const char* name);
extern "C" void* __wrap_dlsym(void* library, const char* name) {
  void* found = __real_dlsym(library, name);
  if (!found || name != std::string_view("vkGetInstanceProcAddr")) return found;
  return reinterpret_cast<void*>(
      stand_in(instance_function, find_in_instance, reinterpret_cast<PFN_vkVoidFunction>(found)));
}
// NOLINTEND(readability-identifier-naming)

}  // namespace limn::bench
