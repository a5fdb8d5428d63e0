// The CPU's reads and writes of textures, as in `src/sites/texture_calls.cpp`.

import { decodeTexel, encodeTexel } from "../codec.ts";
import { fail, given } from "../fault.ts";
import { texelBytes } from "../formats.ts";
import { levelCount, levelSize } from "../levels.ts";
import { keepMirrors } from "../mirror.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import { TextureMirror } from "../texels.ts";
import type { Texture } from "../texture.ts";

const mostBytes = 2 ** 30;

function bytesOf({ size, format }: Texture): number {
  return size[0] * size[1] * size[2] * texelBytes(format);
}

/** -1 if it is outside. */
function indexIn([width, height, depth]: Texture["size"], x: number, y: number, z: number): number {
  return x >>> 0 < width && y >>> 0 < height && z >>> 0 < depth ? (z * height + y) * width + x : -1;
}

function checkedIndex(texture: Texture, x: number, y: number, z: number): number {
  const index = indexIn(texture.size, x, y, z);
  if (index >= 0) return index;
  const axes = texture.dimension === "2d" ? 2 : 3;
  const at = [x, y, z].slice(0, axes).join(", ");
  fail("index-out-of-range", `(${at}) is outside the texture, which is ${texture.size.slice(0, axes).join("x")}`);
}

export default function texels(run: Run): Primitives {
  const { results } = run.transit;
  const color = new Float32Array(4);
  const reads = Object.keys(run.program.primitives).some((name) => /(texture|layered|mips)_read/.test(name));
  const isReadable = (texture: Texture) => reads && texture.drawn && bytesOf(texture) <= mostBytes;
  const touched = keepMirrors(run, () => run.store.textures().filter(isReadable).map(mirrorOf));

  function mirrorOf(texture: Texture): TextureMirror {
    if (!texture.texels && bytesOf(texture) > mostBytes) {
      fail(
        "too-large",
        `the CPU can read and write textures of up to ${mostBytes} bytes, and this one has ${bytesOf(texture)}`,
      );
    }
    return (texture.texels ??= new TextureMirror(texture, touched)) as TextureMirror;
  }

  function read(named: Texture | null, x: number, y: number, z = 0, level = 0): void {
    const texture = given(named, "the texture");
    let index = checkedIndex(texture, x, y, z);
    const mirror = mirrorOf(texture);
    mirror.watch();
    if (level !== 0) index = level >>> 0 < levelCount(texture) ? indexIn(levelSize(texture, level), x, y, z) : -1;
    if (index < 0) results.fill(0);
    else decodeTexel(texture.format, mirror.level(level), index, results);
  }

  function write(
    named: Texture | null,
    x: number,
    y: number,
    z: number,
    r: number,
    g: number,
    b: number,
    a: number,
  ): void {
    const texture = given(named, "the texture");
    const index = checkedIndex(texture, x, y, z);
    const mirror = mirrorOf(texture);
    color[0] = r;
    color[1] = g;
    color[2] = b;
    color[3] = a;
    encodeTexel(texture.format, color, mirror.level(0), index);
    mirror.write(index, index + 1);
    texture.mips = texture.resolved = false;
  }

  return {
    texture_read: read,
    layered_read: read,
    mips_read: read,
    layered_write: write,
    texture_write(texture: Texture | null, x: number, y: number, r: number, g: number, b: number, a: number) {
      write(texture, x, y, 0, r, g, b, a);
    },
  };
}
