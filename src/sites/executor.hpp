#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "blueprint/primitives.hpp"
#include "blueprint/program.hpp"
#include "engine/engine.hpp"
#include "rhi/surface.hpp"
#include "vm/heap.hpp"

namespace limn {
class Jobs;
}

namespace limn::graph {
class Graph;
struct Version;
struct Texture;
}  // namespace limn::graph

namespace limn::sites {

class BufferCalls;
class GpuKernels;
struct KernelOrigin;
class Presenter;
class Recorder;
class Reports;
class Snapshots;
class Store;
class TextureCalls;
class VmKernels;
struct Site;
struct Texture;

struct ExecutorOptions {
  static constexpr uint64_t many_pixels = 128 * 128;

  rhi::Extent size{1280, 720};  ///< Of the canvas, until a frame gives another.
  bool offline = false;         ///< Frames wait for snapshots, which are then exactly one frame old.
  bool kernels_on_vm = false;   ///< They are in any case on a device with no compute.
  Jobs* jobs = nullptr;         ///< For those.
  /// Which of its candidates each kernel takes, or the last. Otherwise the work decides.
  std::optional<uint32_t> workgroup;
  /// A `shade` or a `feedback` onto fewer pixels is always drawn, since draws can share a pass and kernels cannot.
  uint64_t least_pixels_as_compute = many_pixels;
  std::function<void(const Diagnostic&)> on_notice;
  /// To record into frames that another begins and submits, with `join_frame`, `leave_frame` and `end_transaction`.
  graph::Graph* graph = nullptr;
};

/// What a transaction held.
struct Counts {
  uint64_t draws = 0;   ///< Sites that drew something.
  uint32_t passes = 0;  ///< Physical passes, with clears, copies and presenting.
};

/// The GPU side of one sketch: its canvas, textures, meshes and buffers, and the work that its scripts record.
///
///     executor.begin_frame(size);
///     if (!script.machine().call(frame)) executor.drop();
///     executor.present(surface);
///     executor.submit();
///
/// It must outlive its scripts. A `Ref` that it gives is garbage like any other: pin it, or hand it to a script.
class Executor {
 public:
  static Result<std::unique_ptr<Executor>> create(engine::Engine& engine, const ExecutorOptions& options);
  ~Executor();

  engine::Engine& engine() const { return engine_; }
  /// The code that its scripts' blueprints must have.
  CodeTargets targets() const;
  vm::Heap& heap();
  rhi::Extent canvas_size() const;

  /// `pixels` has tight rows, top first. The texture keeps them, to serve the CPU's reads and to be rebuilt.
  Result<Ref> make_texture(std::string label, rhi::Extent size, TextureFormat format, engine::SharedBytes pixels);
  /// Another texture with the pixels that `original` was made from. They share memory until one is written.
  Result<Ref> clone_texture(Ref original);
  /// Gives a texture that this frame has not used yet new contents, of any size and format. No failure takes them back.
  /// It keeps `pixels` to serve the CPU's reads, so they may change only just before the next call.
  Result<> refill_texture(Ref ref, std::string_view label, rhi::Extent size, TextureFormat format,
                          engine::SharedBytes pixels);
  /// With no indices, the vertices are drawn in order.
  Result<Ref> make_mesh(std::span<const VertexRecord> vertices, std::span<const uint32_t> indices);
  /// For a mesh that this frame has not drawn yet. It allocates only when the mesh outgrows its buffers.
  Result<> refill_mesh(Ref mesh, std::span<const VertexRecord> vertices, std::span<const uint32_t> indices);

  /// Waits for a free frame, collects finished snapshots, and resizes the canvas and all that follows it.
  /// A size with no pixels keeps the last one.
  Result<> begin_frame(rhi::Extent size);
  /// For a lost device. Textures and buffers get back what the CPU knows them to hold, and the rest are blank.
  Result<> recover();
  /// Forgets all that scripts did to textures and buffers since the last submission, be it a frame's or a
  /// `gpu.sync()`'s. A `fresh_canvas` is undone even past a sync. The frame goes on, so it can still present.
  void drop();
  /// Copies the canvas to the surface, opaque and encoded as sRGB. Gives the surface as a `Texture`, which a script can
  /// draw an overlay onto until the transaction ends.
  Result<Ref> present(const rhi::SurfaceTexture& surface);
  /// Ends the frame. After an error all is as after `drop`, so `present` and `submit` can still show the last picture.
  Result<> submit();

  // In place of the four above, on a graph that is not its own.
  Result<> join_frame();
  /// Declares all that was recorded. More may be recorded, and then this must follow again.
  void leave_frame();
  void end_transaction(bool committed);

  /// While this is set, what would have to submit is an error: a view is being recorded. Gives what it was.
  bool hold_frame(bool hold) { return std::exchange(frame_held_, hold); }

  /// Submits, and blocks until the CPU can read all that was written so far. A fault in GPU code is its error.
  Result<> sync();
  /// Asks for the same without blocking. `arrived` is true from some later frame on; offline, from the next.
  void request_results() { requested_ = true; }
  bool arrived();
  /// While this is set, a read that would have to fetch its resource answers `vm::not_yet`. A `sync` unsets it.
  void defer_reads(bool defer) { defers_reads_ = defer && !offline_; }

  /// If set, it hears of each call that a sketch's own program makes to a primitive.
  std::function<void(Primitive, const Word* arguments)> tracer;

  /// What GPU code prints, and its faults, come with snapshots. Offline, `submit` waits for them.
  Reports& reports() { return *reports_; }

  /// The frame's graph, with all that was recorded so far declared in it, for passes written in C++.
  graph::Graph& graph();
  /// With these, such a pass can use a program's resources.
  Store& store() { return *store_; }
  Recorder& recorder() { return *recorder_; }
  /// What is presented and read out: the canvas, unless `set_picture` has named a texture of its size and format.
  Ref picture() const;
  /// Zero goes back to the canvas. The caller keeps the texture alive.
  void set_picture(Ref texture) { picture_ = texture; }
  /// Of the last submission.
  Counts counts() const { return counts_; }

  // These are for between frames. They wait for the GPU, and give four values a pixel in tight rows, top first.

  /// The canvas as it is presented, but with its alpha, which is straight.
  Result<std::vector<uint8_t>> read_encoded_canvas();
  /// The canvas as it is: linear, with premultiplied alpha.
  Result<std::vector<float>> read_linear_canvas();

 private:
  friend class Script;

  Executor(engine::Engine& engine, const ExecutorOptions& options);

  /// For making resources, after which an old reference may name a new one.
  Store& changing_store();
  Result<> resize(rhi::Extent size);
  Result<> submit_transaction();
  /// Gets the snapshot that a texture, or a part of a buffer, is owed.
  template <class Source>
  Result<> fetch(Source& source);
  Result<> read_back(graph::Version source, std::span<std::byte> bytes);
  Result<> run_kernel(Site& site, const Word* frame, const KernelOrigin* origin);
  Result<> run_fullscreen(Site& site, const Word* frame);

  engine::Engine& engine_;
  uint64_t least_pixels_as_compute_;
  bool offline_;
  bool requested_ = false;  ///< By `request_results`, in this frame.
  bool defers_reads_ = false;
  bool frame_held_ = false;
  rhi::Serial awaited_ = 0;                              ///< The submission that brings those results.
  rhi::Serial received_ = 0;                             ///< The snapshots of the submissions up to this have come.
  std::function<void(const Diagnostic&)> notice_of_vm_;  ///< Until it is given.
  Counts counts_;
  Ref picture_ = 0;
  /// Those of destroyed scripts, whose blueprints this transaction's passes may refer to.
  std::vector<std::shared_ptr<const Program>> retired_programs_;
  std::unique_ptr<graph::Graph> own_graph_;
  graph::Graph* graph_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<Snapshots> snapshots_;
  std::unique_ptr<Reports> reports_;
  std::unique_ptr<BufferCalls> buffer_calls_;
  std::unique_ptr<TextureCalls> texture_calls_;
  std::unique_ptr<GpuKernels> gpu_kernels_;
  std::unique_ptr<VmKernels> vm_kernels_;
  std::unique_ptr<Presenter> presenter_;
};

}  // namespace limn::sites
