// The page's half of the WebGPU backend: the functions that `src/rhi/webgpu/imports.hpp` declares.

import { attachCanvas, liftedLimits, requestGpu, textureFormats, usefulFeatures } from "../gpu/device.ts";
import type { Backend } from "./backend.ts";
import * as read from "./descriptors.ts";
import { Memory, type Reader } from "./parcel.ts";

/** As `frames_in_flight` in `src/web/core.cpp`. */
const mostInFlight = 3;
const largestLimit = 1 << 30;

/** One C++ backend's use of a device. Each counts its own submissions. */
interface Lease {
  device: GPUDevice;
  completed: number;
}

/** C++ makes only the calls that suit the kind of pass that is open. */
type Pass = GPURenderPassEncoder & Omit<GPUComputePassEncoder, keyof GPURenderPassEncoder>;

interface Pipeline {
  descriptor: read.PipelineDescriptor;
  built?: GPURenderPipeline | GPUComputePipeline;
  forShortStrips?: GPURenderPipeline;
  started?: boolean;
  failure?: string;
}

/**
 * C++ hears of a loss only once another device has been opened, so it can recover within one call. Until then its calls
 * go to the lost device, which ignores them, and no submission finishes.
 */
export function openWebGpu(canvas: HTMLCanvasElement, onError: (message: string) => void): Backend {
  let device: GPUDevice;
  /** Absent until there is a device. */
  let info: GPUAdapterInfo | undefined;
  let context: GPUCanvasContext | undefined;
  let reopening: Promise<void> | undefined;
  let disposed = false;
  let inFlight = 0;
  let lastSubmission = Promise.resolve();
  const lost = new WeakSet<GPUDevice>();

  async function open(): Promise<void> {
    const opened = await requestGpu();
    if (disposed) {
      opened.device.destroy();
      return;
    }
    ({ device, info } = opened);
    reopening = undefined;
    device.onuncapturederror = ({ error }) => {
      onError(error.message);
    };
    void device.lost.then(() => {
      lost.add(opened.device);
      if (disposed) return;
      reopening = open().catch((error: unknown) => {
        onError(`the device was lost, and cannot be opened again: ${String(error)}`);
      });
    });
  }

  function imports(buffer: () => ArrayBuffer) {
    const memory = new Memory(buffer);
    const objects: unknown[] = [undefined];
    const vacant: number[] = [];
    /** Where the bytes of a readback buffer go, for as long as C++ has it. */
    const readbacks = new Map<GPUBuffer, number>();
    let wanted: GPUBuffer[] = [];
    let encoder: GPUCommandEncoder;
    let pass: Pass;

    const take: read.Take = (from: Reader) => from.pick(objects) as never;
    const bufferOf = (id: number) => objects[id] as GPUBuffer;
    function keep(object: unknown): number {
      const id = vacant.pop() ?? objects.length;
      objects[id] = object;
      return id;
    }
    const maker = (make: (from: Reader) => unknown) => (parcel: number) => keep(make(memory.read(parcel)));

    async function deliver(source: GPUBuffer): Promise<void> {
      const owner = device;
      const [mapping] = await Promise.allSettled([source.mapAsync(GPUMapMode.READ)]);
      const address = readbacks.get(source);
      if (address === undefined) return;
      if (mapping.status === "rejected") {
        lost.add(owner); // It may not have said so yet.
        return;
      }
      memory.bytes.set(new Uint8Array(source.getMappedRange()), address);
      source.unmap();
    }

    return {
      open(facts: number, name: number, room: number): number {
        if (!info) return 0;
        const software = (info as { isFallbackAdapter?: boolean }).isFallbackAdapter;
        const features = usefulFeatures.map((feature) => device.features.has(feature));
        const limits = liftedLimits.map((limit) => Math.min(device.limits[limit], largestLimit));
        memory.words.set([software, ...features, ...limits].map(Number), facts >>> 2);
        memory.putText(info.description || `${info.vendor} ${info.architecture}`.trim() || "WebGPU", name, room);
        return keep({ device, completed: 0 } satisfies Lease);
      },
      completed(id: number): number {
        const lease = objects[id] as Lease;
        return lease.device === device ? lease.completed : -1;
      },

      buffer: maker((from) => device.createBuffer(read.buffer(from))),
      texture: maker((from) => device.createTexture(read.texture(from))),
      view: maker((from) => take<GPUTexture>(from).createView(read.view(from))),
      sampler: maker((from) => device.createSampler(read.sampler(from))),
      shader: maker((from): read.Shader => ({ wgsl: from.text(), workgroup: from.list(() => from.word()) })),
      layout: maker((from): read.Layout => {
        const [label, entries] = [from.text(), from.list(() => read.layoutEntry(from))];
        return { layout: device.createBindGroupLayout({ label, entries }), entries };
      }),
      group: maker((from) => device.createBindGroup(read.group(from, take))),
      pipeline: maker((from): Pipeline => ({ descriptor: read.pipeline(from, take, device) })),
      build(id: number, now: number, message: number, room: number): number {
        const pipeline = objects[id] as Pipeline;
        const { descriptor } = pipeline;
        if (pipeline.failure !== undefined) {
          memory.putText(pipeline.failure, message, room);
          return -1;
        }
        const isKernel = "compute" in descriptor;
        if (now) {
          pipeline.built ??= isKernel ? device.createComputePipeline(descriptor) : device.createRenderPipeline(descriptor);
        } else if (!pipeline.started) {
          pipeline.started = true;
          (isKernel ? device.createComputePipelineAsync(descriptor) : device.createRenderPipelineAsync(descriptor)).then(
            (built) => (pipeline.built ??= built),
            (error: unknown) => (pipeline.failure = (error as Error).message),
          );
        }
        return Number(pipeline.built !== undefined);
      },
      surface(srgb: number, result: number): number {
        const attached = attachCanvas(canvas, device, Boolean(srgb));
        const { format } = attached;
        context = attached.context;
        memory.words[result >>> 2] = textureFormats.indexOf(format);
        return keep((() => attached.context.getCurrentTexture().createView({ format })) satisfies read.Attached);
      },
      drop(id: number): void {
        const object = objects[id];
        if (object instanceof GPUBuffer) readbacks.delete(object);
        if (object instanceof GPUBuffer || object instanceof GPUTexture) object.destroy();
        objects[id] = undefined;
        vacant.push(id);
      },

      begin(): void {
        encoder = device.createCommandEncoder();
      },
      write(id: number, offset: number, bytes: number, size: number): void {
        device.queue.writeBuffer(bufferOf(id), offset, memory.bytes, bytes, size);
      },
      read(id: number, bytes: number): void {
        readbacks.set(bufferOf(id), bytes);
        wanted.push(bufferOf(id));
      },
      submit(id: number, serial: number): void {
        const lease = objects[id] as Lease;
        device.queue.submit([encoder.finish()]);
        inFlight += 1;
        const parts = [lastSubmission, device.queue.onSubmittedWorkDone(), ...wanted.map(deliver)];
        wanted = [];
        lastSubmission = Promise.allSettled(parts).then(() => {
          inFlight -= 1;
          if (!lost.has(lease.device)) lease.completed = serial;
        });
      },

      clear(id: number, offset: number, size: number): void {
        encoder.clearBuffer(bufferOf(id), offset, size);
      },
      copyBytes(source: number, sourceOffset: number, target: number, offset: number, size: number): void {
        encoder.copyBufferToBuffer(bufferOf(source), sourceOffset, bufferOf(target), offset, size);
      },
      copyTexels(parcel: number): void {
        const from = memory.read(parcel);
        const size = [from.word(), from.word(), from.word()] as const;
        const [source, target] = [read.copySide(from, take, size[1]), read.copySide(from, take, size[1])];
        if ("buffer" in source) encoder.copyBufferToTexture(source, target as GPUTexelCopyTextureInfo, size);
        else if ("buffer" in target) encoder.copyTextureToBuffer(source, target, size);
        else encoder.copyTextureToTexture(source, target, size);
      },

      beginRender(parcel: number): void {
        pass = encoder.beginRenderPass(read.renderPass(memory.read(parcel), take)) as unknown as Pass;
      },
      beginCompute(): void {
        pass = encoder.beginComputePass() as unknown as Pass;
      },
      endPass(): void {
        pass.end();
      },
      setPipeline(id: number, shortStrips: number): void {
        const pipeline = objects[id] as Pipeline;
        if (shortStrips && !pipeline.forShortStrips) {
          const descriptor = pipeline.descriptor as GPURenderPipelineDescriptor;
          const primitive = { ...descriptor.primitive, stripIndexFormat: "uint16" } as const;
          pipeline.forShortStrips = device.createRenderPipeline({ ...descriptor, primitive });
        }
        pass.setPipeline((shortStrips ? pipeline.forShortStrips : pipeline.built) as GPURenderPipeline);
      },
      setGroup(index: number, id: number, offsets: number, count: number): void {
        pass.setBindGroup(index, objects[id] as GPUBindGroup, memory.words, offsets >>> 2, count);
      },
      setVertices(slot: number, id: number, offset: number): void {
        pass.setVertexBuffer(slot, bufferOf(id), offset);
      },
      setIndices(id: number, isShort: number, offset: number): void {
        pass.setIndexBuffer(bufferOf(id), isShort ? "uint16" : "uint32", offset);
      },
      setViewport(x: number, y: number, width: number, height: number): void {
        pass.setViewport(x, y, width, height, 0, 1);
      },
      setScissor(x: number, y: number, width: number, height: number): void {
        pass.setScissorRect(x, y, width, height);
      },
      draw(count: number, instances: number, first: number, firstInstance: number): void {
        pass.draw(count, instances, first, firstInstance);
      },
      drawIndexed(count: number, instances: number, first: number, base: number, firstInstance: number): void {
        pass.drawIndexed(count, instances, first, base, firstInstance);
      },
      /** A `RunDraw` is three words: the dynamic offset, the count and the instances. */
      drawRun(index: number, id: number, indexed: number, draws: number, count: number): void {
        const { words } = memory;
        const group = objects[id] as GPUBindGroup;
        for (let at = draws >>> 2, end = at + 3 * count; at < end; at += 3) {
          pass.setBindGroup(index, group, words, at, 1);
          if (indexed) pass.drawIndexed(words[at + 1] as number, words[at + 2]);
          else pass.draw(words[at + 1] as number, words[at + 2]);
        }
      },
      drawIndirect(id: number, offset: number, indexed: number): void {
        if (indexed) pass.drawIndexedIndirect(bufferOf(id), offset);
        else pass.drawIndirect(bufferOf(id), offset);
      },
      dispatch(x: number, y: number, z: number): void {
        pass.dispatchWorkgroups(x, y, z);
      },
      dispatchIndirect(id: number, offset: number): void {
        pass.dispatchWorkgroupsIndirect(bufferOf(id), offset);
      },
    };
  }

  return {
    imports: { gpu: imports },
    opened: open(),
    ready: () => !reopening && inFlight < mostInFlight,
    async finished() {
      await lastSubmission;
      await reopening;
    },
    dispose() {
      disposed = true;
      context?.unconfigure();
      if (info) device.destroy();
    },
  };
}
