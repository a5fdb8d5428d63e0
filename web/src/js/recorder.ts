// The commands of one transaction, which reach the device all together or not at all.

import { Pool } from "./pool.ts";

type Pass = GPURenderPassEncoder | GPUComputePassEncoder;

/** Memory for uniform blocks and small uploads, which is sent just before the commands that read it. */
interface Page {
  buffer: GPUBuffer;
  group: GPUBindGroup;
  words: Uint32Array<ArrayBuffer>;
  bytes: Uint8Array<ArrayBuffer>;
  used: number;
}

/** Every block is bound at this size, so one bind group serves a page, and nothing starts in its last such stretch. */
const largestBlock = 1 << 16;
const pageBytes = 1 << 19;
const blockAlignment = 256;

export class Recorder {
  readonly pool: Pool;
  readonly uniformLayout: GPUBindGroupLayout;
  /** Counts transactions from 1. */
  serial = 1;
  /** Of the open render pass: its colour views, and then its depth view if it has one. */
  attachments: GPUTextureView[] = [];
  pass: Pass | undefined;
  /** What that pass has bound already. */
  pipeline: object | undefined;
  group: object | undefined;
  mesh: object | undefined;
  /** Where `allocate` last found room. */
  page: Page;

  #encoder: GPUCommandEncoder | undefined;
  readonly #pages: Page[] = [];
  #readbacks: (() => Promise<void>)[] = [];

  constructor(readonly device: GPUDevice) {
    this.pool = new Pool(device);
    const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT | GPUShaderStage.COMPUTE;
    this.uniformLayout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility, buffer: { hasDynamicOffset: true } }],
    });
    this.page = this.#addPage();
  }

  /** Ends the open pass. */
  commands(): GPUCommandEncoder {
    this.pass?.end();
    this.#forgetPass();
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  computePass(): GPUComputePassEncoder {
    if (!this.pass || this.attachments.length > 0) this.pass = this.commands().beginComputePass();
    return this.pass as GPUComputePassEncoder;
  }

  /** Gives an offset into `page`. */
  allocate(bytes: number, alignment = blockAlignment): number {
    const offset = Math.ceil(this.page.used / alignment) * alignment;
    if (offset + largestBlock <= pageBytes) {
      this.page.used = offset + bytes;
      return offset;
    }
    this.page = this.#pages.find((page) => page.used === 0) ?? this.#addPage();
    return this.allocate(bytes);
  }

  /** Puts the bytes, as they are now, where a command can copy them from. */
  stage(bytes: Uint8Array<ArrayBuffer>): { buffer: GPUBuffer; offset: number } {
    if (bytes.length <= largestBlock) {
      const offset = this.allocate(bytes.length, 16);
      this.page.bytes.set(bytes, offset);
      return { buffer: this.page.buffer, offset };
    }
    const buffer = this.pool.buffer(bytes.length, GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST);
    this.device.queue.writeBuffer(buffer, 0, bytes);
    this.pool.release(buffer);
    return { buffer, offset: 0 };
  }

  /** Gives a buffer to copy into. `deliver` gets what it holds, between two frames, and must not keep that. */
  readBack(size: number, deliver: (bytes: ArrayBuffer) => void): GPUBuffer {
    const buffer = this.pool.buffer(size, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
    const mapped = () => {
      deliver(buffer.getMappedRange());
      buffer.unmap();
      this.pool.release(buffer);
    };
    // It fails only with the device, which is heard of in another way.
    this.#readbacks.push(() => buffer.mapAsync(GPUMapMode.READ).then(mapped, () => undefined));
    return buffer;
  }

  /** Settles when the work has finished and all that it reads back has been delivered. */
  submit(): Promise<unknown> {
    const { queue } = this.device;
    for (const { buffer, words, used } of this.#pages) {
      if (used > 0) queue.writeBuffer(buffer, 0, words, 0, Math.ceil(used / 4));
    }
    queue.submit([this.commands().finish()]);
    const deliveries = this.#readbacks.map((start) => start());
    this.end(true);
    return Promise.all([...deliveries, queue.onSubmittedWorkDone().catch(() => undefined)]);
  }

  end(submitted: boolean): void {
    this.#forgetPass();
    this.#encoder = undefined;
    this.#readbacks = [];
    for (const page of this.#pages) page.used = 0;
    this.page = this.#pages[0] as Page;
    this.pool.endTransaction(submitted);
    this.serial++;
  }

  #forgetPass(): void {
    this.pass = this.pipeline = this.group = this.mesh = undefined;
    this.attachments.length = 0;
  }

  #addPage(): Page {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = this.device.createBuffer({ size: pageBytes, usage });
    const entries = [{ binding: 0, resource: { buffer, size: largestBlock } }];
    const group = this.device.createBindGroup({ layout: this.uniformLayout, entries });
    const words = new Uint32Array(pageBytes / 4);
    const page = { buffer, group, words, bytes: new Uint8Array(words.buffer), used: 0 };
    this.#pages.push(page);
    return page;
  }
}
