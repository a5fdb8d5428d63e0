// A program's texture, of any dimension, and the device's memory behind it.

import type { Depth, Extent } from "./blueprint.ts";
import { canStore, gpuFormat, type Format } from "./formats.ts";
import type { Recorder } from "./recorder.ts";
import type { Resource } from "./store.ts";
import { Trie } from "./trie.ts";

export type Color = [r: number, g: number, b: number, a: number];

/** What the CPU knows of a texture. Only one that the CPU reads or writes has it. */
export interface Texels {
  readonly hasWrites: boolean;
  send(beforeWrite: boolean): void;
  noteClear(): void;
  noteGpuWrite(): void;
  /** The texture has its new size. */
  noteResize(): void;
}

const views = new Trie<GPUTextureView>();
const dimensions: GPUTextureViewDimension[] = ["2d", "2d-array", "cube", "3d"];

/** Of one level, or of all if that is -1. */
export function viewOf(memory: GPUTexture, level = 0, dimension: GPUTextureViewDimension = "2d"): GPUTextureView {
  const known = views.at(memory).at(level * dimensions.length + dimensions.indexOf(dimension));
  return (known.value ??= memory.createView(
    level < 0 ? { dimension } : { dimension, baseMipLevel: level, mipLevelCount: 1 },
  ));
}

export class Texture implements Resource {
  /** The current generation. It has one level until mips are first made. */
  front: GPUTexture | undefined;
  back: GPUTexture | undefined;
  /** Of `front`, which is then another's: to be read, or drawn onto. Such a stand-in has no next generation. */
  lentLevel: number | undefined;
  /** `front` is an image's, which other textures show too, and so is never written. */
  shared = false;
  /** What it was filled with last, unless it has been cleared since. */
  pixels: Uint8Array<ArrayBuffer> | undefined;

  /** Zero unless it follows the canvas. */
  scale = 0;
  /** What a resize adds. */
  blank: Color = [0, 0, 0, 0];
  /** Of the last clear. */
  color: Color = [0, 0, 0, 0];
  /** The GPU has not seen that clear. It waits to become the load of a pass. */
  clearing = true;
  /** The GPU has written it since. */
  drawn = false;
  /** The levels above the first are valid. */
  mips = false;
  texels: Texels | undefined;
  onFree: (() => void) | undefined;

  /** "none" while its depth is cleared. */
  depth: Depth = "none";
  depthSamples = 1;
  /** It is the resolve of its samples. */
  resolved = false;
  /** Its depth with one sample and with four, then its samples. */
  #companions: (GPUTexture | undefined)[] = [];

  constructor(
    readonly recorder: Recorder,
    public size: Extent,
    public format: Format,
    readonly dimension: GPUTextureViewDimension = "2d",
  ) {}

  /** A texture of its format that is one level of `memory`. It starts with a clear, so that a draw loads nothing. */
  standIn(memory: GPUTexture, level = 0, size = this.size, dimension = this.dimension): Texture {
    const lent = new Texture(this.recorder, size, this.format, dimension);
    lent.front = memory;
    lent.lentLevel = level;
    return lent;
  }

  /** New memory that suits it. */
  allocate(mipLevelCount = 1): GPUTexture {
    const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT, COPY_SRC, COPY_DST } = GPUTextureUsage;
    return this.recorder.pool.texture({
      size: this.size,
      format: gpuFormat(this.format),
      dimension: this.dimension === "3d" ? "3d" : "2d",
      mipLevelCount,
      usage: TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC | COPY_DST | (canStore(this.format) ? STORAGE_BINDING : 0),
    });
  }

  companion(depth: boolean, sampleCount: number): GPUTexture {
    return (this.#companions[depth ? +(sampleCount > 1) : 2] ??= this.recorder.pool.texture({
      size: this.size,
      format: depth ? "depth32float" : gpuFormat(this.format),
      sampleCount,
      usage: GPUTextureUsage.RENDER_ATTACHMENT,
    }));
  }

  clear(r: number, g: number, b: number, a: number): void {
    const { color } = this;
    color[0] = r;
    color[1] = g;
    color[2] = b;
    color[3] = a;
    this.clearing = true;
    this.drawn = this.mips = this.resolved = false;
    this.depth = "none";
    this.pixels = undefined;
    this.texels?.noteClear();
  }

  /** Memory of its own, which may not have all that it should hold. */
  writable(): GPUTexture {
    if (this.shared) this.move(this.allocate());
    return (this.front ??= this.allocate());
  }

  /** With all that the CPU has done to it. */
  contents(beforeWrite = false): GPUTexture {
    if (this.clearing) this.#sendClear(this.writable());
    this.texels?.send(beforeWrite);
    return this.front as GPUTexture;
  }

  /** Makes `memory` its front, with a copy of as much of the old one as is given. */
  move(memory: GPUTexture, kept = this.size): void {
    this.copy(this.front as GPUTexture, memory, kept);
    this.recorder.pool.release(this.shared ? undefined : this.front, this.back);
    this.front = memory;
    this.back = undefined;
    this.shared = false;
  }

  copy(from: GPUTexture, to: GPUTexture, size = this.size, layer = 0, mipLevel = 0): void {
    this.recorder
      .commands()
      .copyTextureToTexture({ texture: from }, { texture: to, mipLevel, origin: [0, 0, layer] }, size);
  }

  /** Gives the memory for the GPU to write. Unless that `covers` it, it holds all that the texture does. */
  beginWrite(covers: boolean, flips: boolean): GPUTexture {
    if (covers) this.clearing = false;
    this.writable();
    const old = this.contents(true);
    if (flips) {
      this.front = this.back ?? this.allocate(old.mipLevelCount);
      this.back = old;
      if (!covers) this.copy(old, this.front);
    }
    this.noteWrite();
    return this.front as GPUTexture;
  }

  noteWrite(): void {
    this.mips = this.resolved = false;
    this.drawn = true;
    this.texels?.noteGpuWrite();
  }

  /** Keeps the overlap, but not its depth. */
  resize(size: Extent): void {
    const old = this.contents();
    const overlap = size.map((side, axis) => Math.min(side, this.size[axis] as number)) as Extent;
    this.size = size;
    const memory = this.allocate();
    this.#sendClear(memory, this.blank);
    this.copy(old, memory, overlap);
    this.release();
    this.front = memory;
    this.mips = this.resolved = false;
    this.depth = "none";
    this.texels?.noteResize();
  }

  free(): void {
    this.release();
    this.onFree?.();
  }

  /** Gives up its memory, and so what it holds. */
  release(): void {
    this.recorder.pool.release(this.shared ? undefined : this.front, this.back, ...this.#companions);
    this.front = this.back = undefined;
    this.shared = false;
    this.#companions = [];
  }

  #sendClear(memory: GPUTexture, clearValue = this.color): void {
    this.clearing = false;
    for (let layer = 0; layer < this.size[2]; layer++) {
      const target =
        this.dimension === "3d"
          ? { view: viewOf(memory, 0, "3d"), depthSlice: layer }
          : { view: memory.createView({ dimension: "2d", baseArrayLayer: layer, mipLevelCount: 1 }) };
      const attachment = { ...target, clearValue, loadOp: "clear", storeOp: "store" } as const;
      this.recorder
        .commands()
        .beginRenderPass({ colorAttachments: [attachment] })
        .end();
    }
  }
}
