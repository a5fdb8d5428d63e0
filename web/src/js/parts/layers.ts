// 3D, array and cube textures, mips, and copies between formats. `std/resample.limn` does the drawing.

import type { Extent } from "../blueprint.ts";
import { fail, given } from "../fault.ts";
import { formatName, texelBytes, type Format } from "../formats.ts";
import { levelCount, levelSize } from "../levels.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import type { Texture } from "../texture.ts";

const kinds = {
  1: ["2d-array", "an array texture"],
  2: ["cube", "a cube texture"],
  3: ["3d", "a 3D texture"],
} as const;

export default function layers(run: Run): Primitives {
  const { store, standard } = run;

  /** Draws one level of `to`, whose memory is ready, from one of `from`. */
  function resample(from: Texture, fromLevel: number, to: Texture, toLevel: number): void {
    const fromSize = levelSize(from, fromLevel);
    const toSize = levelSize(to, toLevel);
    const { dimension } = from;
    const source = from.standIn(from.contents(), fromLevel, fromSize, dimension === "cube" ? "2d-array" : dimension);
    source.clearing = false;
    const memory = to.writable();
    if (dimension === "2d") {
      standard.flat(source, to.standIn(memory, toLevel, toSize), ...fromSize, 0, ...toSize, 0);
      return;
    }
    const slice = store.makeTexture([toSize[0], toSize[1], 1], to.format);
    for (let layer = 0; layer < toSize[2]; layer++) {
      standard[dimension === "3d" ? "volume" : "layers"](source, slice, ...fromSize, 0, ...toSize, layer);
      to.copy(slice.contents(), memory, slice.size, layer, toLevel);
    }
    slice.free();
  }

  run.convert = (from, to) => {
    to.beginWrite(true, false);
    resample(from, 0, to, 0);
  };

  return {
    layered_create(kind: keyof typeof kinds, width: number, height: number, depth: number, format: Format) {
      const [dimension, name] = kinds[kind];
      const size: Extent = [width, height, depth];
      const refusal = `${name} cannot be ${size.join("x")}`;
      if (Math.min(...size) < 1) fail("bad-size", `${refusal}; each side must be at least 1`);
      const limit = (amount: number, most: number, unit: string) => {
        if (amount > most) fail("too-large", `${refusal}; this device's limit is ${most} ${unit}`);
      };
      const { limits } = run.recorder.device;
      if (dimension === "3d") {
        limit(Math.max(...size), limits.maxTextureDimension3D, "a side");
      } else {
        limit(Math.max(width, height), limits.maxTextureDimension2D, "a side");
        limit(depth, limits.maxTextureArrayLayers, "layers");
      }
      limit(width * height * depth * texelBytes(format), Math.max(2 ** 30, limits.maxBufferSize), "bytes");
      return store.add(store.makeTexture(size, format, dimension));
    },
    faces_copy(named: Texture | null, ...faces: (Texture | null)[]) {
      const cube = given(named, "the texture");
      const describe = ({ size, format }: Texture) => `${size[0]}x${size[1]} ${formatName(format)}`;
      const memory = cube.beginWrite(true, false);
      faces.forEach((each, layer) => {
        const face = given(each, "the face");
        if (describe(face) !== describe(cube)) {
          fail("bad-argument", `a face must be ${describe(cube)}, and this is ${describe(face)}`);
        }
        cube.copy(face.contents(), memory, face.size, layer);
      });
    },
    mips_make(named: Texture | null) {
      const texture = given(named, "the texture");
      const levels = levelCount(texture);
      if (texture.mips || levels === 1) return;
      if (texture.contents().mipLevelCount < levels) texture.move(texture.allocate(levels));
      for (let level = 1; level < levels; level++) resample(texture, level - 1, texture, level);
      texture.mips = true;
    },
  };
}
