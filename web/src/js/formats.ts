// The formats that a program's textures can have, by the values of `TextureFormat` in `limn/gpu_types.hpp`.

import { textureFormats } from "../gpu/device.ts";

export const enum Format {
  rgba16float = 0,
  rgba32float = 3,
  rg32float,
  r32float,
  rgba8unorm,
  rgba8unormSrgb,
  bgra8unorm,
  bgra8unormSrgb,
  rgb10a2unorm = 12,
}

const sizes = [8, 4, 2, 16, 8, 4, 4, 4, 4, 4, 2, 1, 4];

export function texelBytes(format: Format): number {
  return sizes[format] as number;
}

export function gpuFormat(format: number): GPUTextureFormat {
  return textureFormats[format] as GPUTextureFormat;
}

/** As the author writes it. */
export function formatName(format: Format): string {
  return gpuFormat(format).replace("-", "_");
}

export function isFloat(format: Format): boolean {
  return format <= Format.r32float;
}

/** Filtering and blending these are optional features, and no device has several samples of them. */
export function isDeep(format: Format): boolean {
  return format >= Format.rgba32float && format <= Format.r32float;
}

export function canStore(format: Format): boolean {
  return format === Format.rgba16float || isDeep(format) || format === Format.rgba8unorm;
}

export function decodeSrgb(value: number): number {
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}
