// WebGPU as both cores use it. Tables are indexed by the values of the enums in `limn/gpu_types.hpp`.

export const textureFormats: readonly GPUTextureFormat[] = [
  "rgba16float",
  "rg16float",
  "r16float",
  "rgba32float",
  "rg32float",
  "r32float",
  "rgba8unorm",
  "rgba8unorm-srgb",
  "bgra8unorm",
  "bgra8unorm-srgb",
  "rg8unorm",
  "r8unorm",
  "rgb10a2unorm",
  "r32uint",
  "r32sint",
  "rgba32uint",
  "depth32float",
];

export const compares: readonly GPUCompareFunction[] = [
  "never",
  "less",
  "equal",
  "less-equal",
  "greater",
  "not-equal",
  "greater-equal",
  "always",
];
export const culls: readonly GPUCullMode[] = ["none", "front", "back"];
export const topologies: readonly GPUPrimitiveTopology[] = [
  "triangle-list",
  "triangle-strip",
  "line-list",
  "line-strip",
  "point-list",
];
export const filters: readonly GPUFilterMode[] = ["linear", "nearest"];
export const wraps: readonly GPUAddressMode[] = ["clamp-to-edge", "repeat", "mirror-repeat"];

function blend(color: GPUBlendFactor, alpha: GPUBlendFactor, dstFactor: GPUBlendFactor): GPUBlendState {
  return { color: { srcFactor: color, dstFactor }, alpha: { srcFactor: alpha, dstFactor } };
}

export const blends: readonly (GPUBlendState | undefined)[] = [
  undefined,
  blend("src-alpha", "one", "one-minus-src-alpha"),
  blend("one", "one", "one-minus-src-alpha"),
  blend("one", "one", "one"),
  blend("dst", "dst-alpha", "zero"),
];

/** A device drawing into a canvas. */
export interface Gpu {
  device: GPUDevice;
  info: GPUAdapterInfo;
  context: GPUCanvasContext;
  /** Of the canvas. It is never sRGB: a shader encodes. */
  format: GPUTextureFormat;
}

// `describe` in `src/rhi/webgpu/backend.cpp` reads these two in their order.
export const usefulFeatures: GPUFeatureName[] = [
  "float32-filterable",
  "float32-blendable",
  "shader-f16",
  "subgroups",
  "clip-distances",
  "dual-source-blending",
  "primitive-index",
];
export const liftedLimits = [
  "maxTextureDimension2D",
  "maxTextureDimension3D",
  "maxTextureArrayLayers",
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupStorageSize",
] as const;

/** With all that the adapter offers of what Limn uses. An adapter serves one device, so this is also how to recover. */
export async function requestGpu(): Promise<Pick<Gpu, "device" | "info">> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("the browser gives no WebGPU adapter");
  const device = await adapter.requestDevice({
    requiredFeatures: usefulFeatures.filter((feature) => adapter.features.has(feature)),
    requiredLimits: Object.fromEntries(liftedLimits.map((limit) => [limit, adapter.limits[limit]])),
  });
  return { device, info: adapter.info };
}

/** With `srgb`, the format is one that views of the canvas's textures can have. */
export function attachCanvas(canvas: HTMLCanvasElement, device: GPUDevice, srgb = false): Omit<Gpu, "device" | "info"> {
  const context = canvas.getContext("webgpu");
  if (!context) {
    device.destroy();
    throw new Error("the canvas has another kind of context already");
  }
  const stored = navigator.gpu.getPreferredCanvasFormat();
  const format = srgb ? (`${stored}-srgb` as GPUTextureFormat) : stored;
  context.configure({ device, format: stored, viewFormats: srgb ? [format] : [] });
  return { context, format };
}

export async function openGpu(canvas: HTMLCanvasElement): Promise<Gpu> {
  const opened = await requestGpu();
  return { ...opened, ...attachCanvas(canvas, opened.device) };
}

export function closeGpu({ device, context }: Gpu): void {
  context.unconfigure();
  device.destroy();
}

/** What a pipeline settles that a blueprint's WGSL leaves open. */
export interface Choices {
  /** The format of a storage texture, by its group and binding. */
  storageFormat: (group: number, binding: number) => GPUTextureFormat | undefined;
  /** The ids of the boolean overrides to set. Those that the code does not have are ignored. */
  flags: readonly number[];
  workgroup?: readonly number[];
}

export function specialise(wgsl: string, { storageFormat, flags, workgroup }: Choices): string {
  return wgsl
    .replace(
      /(@group\((\d+)\) @binding\((\d+)\) var \S+ texture_storage_\w+<)(\w+)/g,
      (_, head: string, group: string, binding: string, format: string) =>
        head + (storageFormat(+group, +binding) ?? format),
    )
    .replace(/(@id\((\d+)\) override \S+ = )false/g, (_, head: string, id: string) => head + String(flags.includes(+id)))
    .replace(/@workgroup_size\(.*?\)/, (written) => (workgroup ? `@workgroup_size(${workgroup.join()})` : written));
}
