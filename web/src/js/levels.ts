// The sizes of a texture's mip levels.

import type { Extent } from "./blueprint.ts";
import type { Texture } from "./texture.ts";

/** Layers and faces do not shrink. */
export function levelSize({ size, dimension }: Texture, level: number): Extent {
  return size.map((side, axis) => (axis < 2 || dimension === "3d" ? side >> level || 1 : side)) as Extent;
}

export function levelCount({ size, dimension }: Texture): number {
  return 32 - Math.clz32(size[0] | size[1] | (dimension === "3d" ? size[2] : 0));
}
