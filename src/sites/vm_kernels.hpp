#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "base/jobs.hpp"
#include "sites/kernel_request.hpp"
#include "sites/recorder.hpp"
#include "vm/machine.hpp"

namespace limn::sites {

class Reports;

/// Runs a `parallel for` in copies of its machine, one for each core. They see resources as a GPU would, and the rest
/// of the program sees their results when it would a GPU's.
class VmKernels {
 public:
  /// Ends the transaction, and waits for what the source holds.
  using Reader = std::function<Result<>(graph::Version source, std::span<std::byte> bytes)>;

  /// Without `jobs` it uses one thread.
  VmKernels(graph::Graph& graph, Store& store, Recorder& recorder, Reports& reports, Reader read, Jobs* jobs);
  ~VmKernels();

  /// Readies the resources. The machine is to fork next.
  Result<> begin(const KernelRequest& request);
  bool has_begun() const { return request_.has_value(); }
  /// `host` serves the primitives that have nothing to do with those resources.
  Result<> run(const vm::Machine& original, vm::Host& host);

  /// After a `dispatch`, which the VM cannot run: brings what it wrote into the VM's memory.
  Result<> fetch_outputs(const KernelRequest& request);

 private:
  class Worker;

  struct BoundBuffer {
    Ref ref;
    const Buffer* buffer;
    const Word* source;      ///< As reads see it.
    Word* target = nullptr;  ///< The same, if it is written in place.
  };
  struct BoundTexture {
    Ref ref;
    Texture* texture;
    const std::byte* source;
    bool written = false;
  };

  struct Line {
    uint64_t item;
    std::string_view text;
  };

  Result<> fetch(Texture& texture);
  void bind_buffer(const Binding& binding, bool flips);
  void bind_texture(const Binding& binding, bool flips);
  /// A copy that lasts for this kernel.
  template <class T>
  const T* keep(std::span<const T> contents);
  void print(size_t threads, uint64_t last_item);
  void finish();

  graph::Graph& graph_;
  Store& store_;
  Recorder& recorder_;
  Reports& reports_;
  Reader read_;
  Jobs* jobs_;
  std::optional<KernelRequest> request_;
  std::vector<BoundBuffer> buffers_;
  std::vector<BoundTexture> textures_;
  std::vector<Line> lines_;
  Arena generations_;
  std::vector<std::unique_ptr<Worker>> workers_;
  vm::Host* host_ = nullptr;
  std::mutex host_mutex_;
  uint64_t items_ = 0;
  uint64_t batch_ = 1;
  std::atomic<uint64_t> next_item_ = 0;
};

}  // namespace limn::sites
