// The module `images.js`: decodes a program's images, and those of its models, to exactly the values that they hold.

import type { Picture } from "./core.ts";
import { createDecoder } from "./images/decoder.ts";
import { imagesOfModel, isModel } from "./images/model.ts";
import type { Bytes, DecodeImages } from "./program.ts";

function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a === b) return true;
  let index = a.length === b.length ? a.length : -1;
  // From the end, since images of one size begin alike.
  while (index > 0 && a[index - 1] === b[index - 1]) index--;
  return index === 0;
}

/** A model ignores EXIF orientation. Images are known by their bytes, so one that any model uses is never turned. */
export const decodeImages: DecodeImages = async (files, load, known) => {
  const loads = new Map<string, Promise<void>>();
  async function read(path: string): Promise<Bytes | undefined> {
    if (!files.get(path) && !loads.has(path)) loads.set(path, load(path));
    await loads.get(path);
    return files.get(path);
  }
  const inModels = await Promise.all(
    [...files].flatMap(([path, bytes]) => (bytes && isModel(path, bytes) ? [imagesOfModel(path, bytes, read)] : [])),
  );

  const images: { bytes: Bytes; upright: boolean; picture?: Picture }[] = [];
  const find = (bytes: Uint8Array) => images.find((image) => sameBytes(image.bytes, bytes));
  for (const [upright, list] of [[false, inModels.flat()] as const, [true, files.values()] as const]) {
    for (const bytes of list) if (bytes && !find(bytes)) images.push({ bytes, upright });
  }

  const decoder = createDecoder();
  await Promise.all(
    images.map(async (image) => {
      image.picture = known(image.bytes) ?? (await decoder.decode(image.bytes, image.upright));
    }),
  );
  decoder.dispose();
  return (bytes) => find(bytes)?.picture;
};
