// The CPU's copy of a texture. Layers lie one below the other.

import type { Extent } from "./blueprint.ts";
import { decodeTexel, encodeTexel } from "./codec.ts";
import { texelBytes } from "./formats.ts";
import { levelSize } from "./levels.ts";
import { Mirror, type Bytes, type Range, type Touched } from "./mirror.ts";
import type { Texels, Texture } from "./texture.ts";

const rowAlignment = 256;

/** The texels that one of the next level covers along an axis, each with how much of it that makes up. */
function covered(at: number, from: number, to: number): [number, number][] {
  const first = Math.floor((at * from) / to);
  return Array.from({ length: Math.ceil(((at + 1) * from) / to) - first }, (_, i) => {
    const texel = first + i;
    return [texel, (Math.min((texel + 1) * to, (at + 1) * from) - Math.max(texel * to, at * from)) / from];
  });
}

export class TextureMirror extends Mirror implements Texels {
  readonly #texture: Texture;
  readonly #size: Extent;
  #first: DataView | undefined;
  /** From the second on, as far as they have been read since the first changed. */
  readonly #levels: DataView[] = [];

  constructor(texture: Texture, touched: Touched) {
    const { size, format, pixels } = texture;
    super(texture.recorder, touched, size[0] * size[1] * size[2], texelBytes(format));
    this.#texture = texture;
    this.#size = size;
    this.fill = this.#encoded(texture.color);
    if (pixels) this.bytes().set(pixels);
    if (texture.drawn) this.noteGpuWrite();
  }

  level(level: number): DataView {
    if (level > 0) return (this.#levels[level] ??= this.#shrink(level));
    const { buffer } = this.bytes();
    return (this.#first ??= new DataView(buffer));
  }

  override write(first: number, end: number): void {
    this.#levels.length = 0;
    super.write(first, end);
  }

  override noteClear(): void {
    this.#levels.length = 0;
    this.fill = this.#encoded(this.#texture.color);
    super.noteClear();
  }

  noteResize(): void {
    const texture = this.#texture;
    const next = (texture.texels = new TextureMirror(texture, this.touched));
    next.fill = this.#encoded(texture.blank);
    const { unitBytes } = this;
    const rowBytes = unitBytes * Math.min(this.#size[0], texture.size[0]);
    for (let y = 0; y < Math.min(this.#size[1], texture.size[1]); y++) {
      const start = y * this.#size[0] * unitBytes;
      next.bytes().set(this.bytes().subarray(start, start + rowBytes), y * texture.size[0] * unitBytes);
    }
  }

  protected upload(ranges: Range[], bytes: Bytes): void {
    const { recorder, unitBytes } = this;
    const [width, height] = this.#size;
    this.#texture.writable();
    const texture = this.#texture.contents();
    // What lies between the writes can go with them if the GPU has nothing newer there.
    const hull = [ranges[0]?.[0], ranges.at(-1)?.[1]] as Range;
    const isDense = this.known && ranges.length * width > hull[1] - hull[0];
    for (const [first, end] of isDense ? [hull] : ranges) {
      for (let at = first, count; at < end; at += count) {
        const row = Math.floor(at / width);
        const origin = [at % width, row % height, Math.floor(row / height)] as const;
        const isTight = origin[0] === 0 && (width * unitBytes) % rowAlignment === 0;
        const rows = (isTight && Math.min(Math.floor((end - at) / width), height - origin[1])) || 1;
        const across = Math.min(end - at, width - origin[0]);
        count = rows * across;
        const source = recorder.stage(bytes.subarray(at * unitBytes, (at + count) * unitBytes));
        const bytesPerRow = rows > 1 ? width * unitBytes : undefined;
        recorder.commands().copyBufferToTexture({ ...source, bytesPerRow }, { texture, origin }, [across, rows]);
      }
    }
  }

  protected download(deliver: (fill: (bytes: Bytes) => void) => void): void {
    const texture = this.#texture.contents();
    if (this.#texture.texels !== this) return;
    const [width, height, layers] = this.#size;
    const rowBytes = width * this.unitBytes;
    const bytesPerRow = Math.ceil(rowBytes / rowAlignment) * rowAlignment;
    const buffer = this.recorder.readBack(bytesPerRow * height * layers, (snapshot) => {
      this.#levels.length = 0;
      deliver((bytes) => {
        for (let row = 0; row < height * layers; row++) {
          bytes.set(new Uint8Array(snapshot, row * bytesPerRow, rowBytes), row * rowBytes);
        }
      });
    });
    this.recorder
      .commands()
      .copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage: height }, this.#size);
  }

  #encoded(color: number[]): Bytes {
    const bytes = new Uint8Array(this.unitBytes);
    encodeTexel(this.#texture.format, color, new DataView(bytes.buffer), 0);
    return bytes;
  }

  /** Each texel is the mean of what it covers, as in `std/resample.limn`. */
  #shrink(level: number): DataView {
    const { format } = this.#texture;
    const source = this.level(level - 1);
    const from = levelSize(this.#texture, level - 1);
    const [width, height, depth] = levelSize(this.#texture, level);
    const target = new DataView(new ArrayBuffer(width * height * depth * this.unitBytes));
    const color = new Float32Array(4);
    for (let index = 0; index < width * height * depth; index++) {
      const row = Math.floor(index / width);
      const sum = new Float32Array(4);
      for (const [z, deep] of covered(Math.floor(row / height), from[2], depth)) {
        for (const [y, down] of covered(row % height, from[1], height)) {
          for (const [x, across] of covered(index % width, from[0], width)) {
            decodeTexel(format, source, (z * from[1] + y) * from[0] + x, color);
            color.forEach((value, i) => ((sum[i] as number) += across * down * deep * value));
          }
        }
      }
      encodeTexel(format, sum, target, index);
    }
    return target;
  }
}
