// A browser turns an image as its EXIF asks, whatever it is told. These give the parts of a file around its EXIF.

import { hasSignature, viewOf } from "../bytes.ts";
import type { Bytes } from "../program.ts";

export function jpegWithoutExif(bytes: Bytes): Bytes[] {
  const startOfScan = 0xda;
  for (let start = 2, end; bytes[start] === 0xff && bytes[start + 1] !== startOfScan; start = end) {
    end = start + 2 + viewOf(bytes).getUint16(start + 2);
    if (hasSignature(bytes, "Exif", start + 4)) return [bytes.subarray(0, start), bytes.subarray(end)];
  }
  return [bytes];
}

export function pngWithoutExif(bytes: Bytes): Bytes[] {
  for (let start = 8, end; start + 12 <= bytes.length; start = end) {
    end = start + 12 + viewOf(bytes).getUint32(start);
    if (hasSignature(bytes, "eXIf", start + 4)) return [bytes.subarray(0, start), bytes.subarray(end)];
  }
  return [bytes];
}
