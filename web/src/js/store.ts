// Keeps a program's textures, meshes and buffers, and frees those that it can no longer reach.

import type { Point } from "../platform/core.ts";
import type { Extent } from "./blueprint.ts";
import { fail, given, roughly } from "./fault.ts";
import { Format } from "./formats.ts";
import type { List } from "./lanes.ts";
import type { Primitives } from "./module.ts";
import type { Recorder } from "./recorder.ts";
import { Texture } from "./texture.ts";

export interface Resource {
  free(): void;
}

export class Store {
  readonly canvas: Texture;
  /** What parts of the core keep alive. */
  readonly pinned = new Set<Resource>();
  /** Something may have become unreachable that is worth the search. */
  wantsCollection = false;

  readonly #recorder: Recorder;
  readonly #largestSide: number;
  /** Weak, because a suspended function hides its locals. The browser's collector is then all that there is. */
  #all: WeakRef<Resource>[] = [];
  /** With more than this, those that the browser has collected are dropped. */
  #crowd = 1024;

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
    this.#largestSide = recorder.device.limits.maxTextureDimension2D;
    this.canvas = this.add(this.makeTexture([1, 1, 1], Format.rgba16float));
    this.canvas.scale = this.canvas.blank[3] = this.canvas.color[3] = 1;
    this.pinned.add(this.canvas);
  }

  add<Made extends Resource>(resource: Made): Made {
    if (this.#all.push(new WeakRef(resource)) > this.#crowd) {
      this.#all = this.#all.filter((each) => each.deref());
      this.#crowd = Math.max(this.#crowd, 2 * this.#all.length);
    }
    this.wantsCollection = true;
    return resource;
  }

  /** It is not freed unless it is added. */
  makeTexture(size: Extent, format: Format, dimension?: GPUTextureViewDimension): Texture {
    return new Texture(this.#recorder, size, format, dimension);
  }

  all(): Resource[] {
    return this.#all.flatMap((each) => each.deref() ?? []);
  }

  textures(): Texture[] {
    return this.all().filter((each) => each instanceof Texture);
  }

  checkSize(what: string, width: number, height: number): Extent {
    const refusal = `${what} cannot be ${width}x${height}`;
    if (Math.min(width, height) < 1) fail("bad-size", `${refusal}; both sides must be at least 1`);
    const limit = this.#largestSide;
    if (Math.max(width, height) > limit) fail("too-large", `${refusal}; this device's limit is ${limit} a side`);
    return [width, height, 1];
  }

  resize(size: Point): void {
    this.checkSize("the canvas", ...size);
    for (const texture of this.textures()) {
      const scaled = this.#scaled(size, texture.scale);
      if (texture.scale > 0 && scaled.join() !== texture.size.join()) texture.resize(scaled);
    }
  }

  /** `roots` has the lanes of lists and boxes as arrays within it. */
  collect(roots: unknown[]): void {
    this.wantsCollection = false;
    const reached = new Set<unknown>([roots, ...this.pinned]);
    for (const each of reached) {
      if (!Array.isArray(each) || (each as Partial<List>).letters?.includes("r") === false) continue;
      for (const lane of each) if (typeof lane === "object") reached.add(lane);
    }
    this.#all = this.#all.filter((each) => {
      const resource = each.deref();
      if (resource && reached.has(resource)) return true;
      resource?.free();
      return false;
    });
  }

  primitives(results: Float64Array): Primitives {
    const sizeOf = (texture: Texture | null) => {
      results.set(given(texture, "the texture").size);
    };
    return {
      fresh_canvas: () => this.canvas,
      texture_create: (width: number, height: number, format: Format) =>
        this.add(this.makeTexture(this.checkSize("a texture", width, height), format)),
      texture_create_scaled: (scale: number, format: Format) => {
        if (!(scale > 0)) fail("bad-size", `a texture's scale must be above 0, and this is ${roughly(scale)}`);
        const [width, height] = this.canvas.size;
        this.checkSize("a texture", Math.round(width * scale) || 1, Math.round(height * scale) || 1);
        const texture = this.add(this.makeTexture(this.#scaled([width, height], scale), format));
        texture.scale = scale;
        return texture;
      },
      texture_size: sizeOf,
      layered_size: sizeOf,
      texture_clear(texture: Texture | null, r: number, g: number, b: number, a: number) {
        given(texture, "the texture").clear(r, g, b, a);
      },
      mips_valid: (texture: Texture | null) => given(texture, "the texture").mips,
    };
  }

  #scaled([width, height]: Point, scale: number): Extent {
    const side = (length: number) => Math.min(Math.round(length * scale) || 1, this.#largestSide);
    return [side(width), side(height), 1];
  }
}
