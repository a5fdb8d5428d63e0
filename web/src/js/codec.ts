// Between colours and the bytes of texels, as in `src/sites/texels.cpp`.

import { decodeSrgb, Format, isDeep, isFloat, texelBytes } from "./formats.ts";
import { bitsFloat, f16, f32, floatBits } from "./numbers.ts";

type Channels = Record<number, number>;

const channelCounts = [4, 2, 1, 4, 2, 1, 4, 4, 4, 4, 2, 1, 4];
/** Takes the exponent of an f16 to that of an f32, subnormal numbers included. */
const halfScale = 2 ** 112;

function isSrgb(format: Format, channel: number): boolean {
  return channel < 3 && (format === Format.rgba8unormSrgb || format === Format.bgra8unormSrgb);
}

function byteOf(format: Format, channel: number): number {
  return channel < 3 && (format === Format.bgra8unorm || format === Format.bgra8unormSrgb) ? 2 - channel : channel;
}

function encodeSrgb(value: number): number {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055;
}

/** NaN gives zero. */
function toUnorm(value: number, most: number): number {
  return value > 0 ? Math.round(f32(Math.min(value, 1) * most)) : 0;
}

function toHalf(value: number): number {
  const bits = floatBits(f16(value) / halfScale);
  return ((bits >> 16) & 0x8000) | ((bits >> 13) & 0x7fff);
}

function fromHalf(half: number): number {
  const bits = ((half & 0x8000) << 16) | ((half & 0x7fff) << 13);
  return (half & 0x7c00) === 0x7c00 ? bitsFloat(bits | 0x7f800000) : bitsFloat(bits) * halfScale;
}

export function encodeTexel(format: Format, color: Channels, texels: DataView, index: number): void {
  const start = index * texelBytes(format);
  let packed = 0;
  for (let i = 0; i < (channelCounts[format] as number); i++) {
    const value = color[i] as number;
    if (isDeep(format)) texels.setFloat32(start + 4 * i, value, true);
    else if (isFloat(format)) texels.setUint16(start + 2 * i, toHalf(value), true);
    else if (format === Format.rgb10a2unorm)
      texels.setUint32(start, (packed |= toUnorm(value, i < 3 ? 1023 : 3) << (10 * i)), true);
    else texels.setUint8(start + byteOf(format, i), toUnorm(isSrgb(format, i) ? encodeSrgb(value) : value, 255));
  }
}

function decodeChannel(format: Format, texels: DataView, start: number, i: number): number {
  if (i >= (channelCounts[format] as number)) return +(i === 3);
  if (isDeep(format)) return texels.getFloat32(start + 4 * i, true);
  if (isFloat(format)) return fromHalf(texels.getUint16(start + 2 * i, true));
  if (format === Format.rgb10a2unorm) return ((texels.getUint32(start, true) >>> (10 * i)) & 1023) / (i < 3 ? 1023 : 3);
  const value = texels.getUint8(start + byteOf(format, i)) / 255;
  return isSrgb(format, i) ? decodeSrgb(value) : value;
}

export function decodeTexel(format: Format, texels: DataView, index: number, color: Channels): void {
  for (let i = 0; i < 4; i++) color[i] = f32(decodeChannel(format, texels, index * texelBytes(format), i));
}
