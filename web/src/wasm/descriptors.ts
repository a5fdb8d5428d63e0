// Reads the parcels that `src/rhi/webgpu` writes as WebGPU's descriptors. Tables follow the enums of `rhi/types.hpp`.

import { blends, compares, culls, filters, specialise, textureFormats, topologies, wraps } from "../gpu/device.ts";
import type { Reader } from "./parcel.ts";

export interface Shader {
  wgsl: string;
  workgroup: number[];
}

export interface Layout {
  layout: GPUBindGroupLayout;
  entries: GPUBindGroupLayoutEntry[];
}

export type PipelineDescriptor = GPURenderPipelineDescriptor | GPUComputePipelineDescriptor;

/** Gives the object that the next word stands for. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Only C++ knows what a number stands for.
export type Take = <Kind>(from: Reader) => Kind;

const dimensions: GPUTextureViewDimension[] = ["2d", "2d-array", "cube", "3d"];
const sampleTypes: GPUTextureSampleType[] = ["float", "unfilterable-float", "uint", "sint", "depth"];
const accesses: GPUStorageTextureAccess[] = ["write-only", "read-only", "read-write"];
const bufferTypes: GPUBufferBindingType[] = ["uniform", "storage", "read-only-storage"];
const samplerTypes: GPUSamplerBindingType[] = ["filtering", "non-filtering", "comparison"];
const loads: GPULoadOp[] = ["load", "clear"];
const stores: GPUStoreOp[] = ["store", "discard"];
const vertexFormats = ["float32", "uint32", "sint32"]
  .flatMap((scalar) => ["", "x2", "x3", "x4"].map((count) => scalar + count))
  .concat("unorm8x4") as GPUVertexFormat[];

/** `flags` has WebGPU's flag for each bit of a `Usage`. */
function usage(from: Reader, flags: number[]): number {
  const bits = from.word();
  return flags.reduce((all, flag, bit) => ((bits >>> bit) & 1 ? all | flag : all), 0);
}

export function buffer(from: Reader): GPUBufferDescriptor {
  const { COPY_SRC, COPY_DST, STORAGE, VERTEX, INDEX, UNIFORM, INDIRECT, MAP_READ } = GPUBufferUsage;
  const flags = [COPY_SRC, COPY_DST, STORAGE, STORAGE, 0, 0, 0, VERTEX, INDEX, UNIFORM, INDIRECT, MAP_READ];
  return { label: from.text(), size: from.word(), usage: usage(from, flags) };
}

export function texture(from: Reader): GPUTextureDescriptor {
  const { COPY_SRC, COPY_DST, STORAGE_BINDING, TEXTURE_BINDING, RENDER_ATTACHMENT } = GPUTextureUsage;
  return {
    label: from.text(),
    size: [from.word(), from.word(), from.word()],
    format: from.pick(textureFormats),
    usage: usage(from, [COPY_SRC, COPY_DST, STORAGE_BINDING, 0, TEXTURE_BINDING, RENDER_ATTACHMENT, RENDER_ATTACHMENT]),
    dimension: from.flag() ? "3d" : "2d",
    mipLevelCount: from.word(),
    sampleCount: from.word(),
  };
}

export function view(from: Reader): GPUTextureViewDescriptor {
  return {
    dimension: from.pick(dimensions),
    baseMipLevel: from.word(),
    mipLevelCount: from.word(),
    baseArrayLayer: from.word(),
    arrayLayerCount: from.word(),
  };
}

export function sampler(from: Reader): GPUSamplerDescriptor {
  const [magFilter, minFilter, mipmapFilter] = [from.pick(filters), from.pick(filters), from.pick(filters)];
  const wrap = from.pick(wraps);
  return {
    magFilter,
    minFilter,
    mipmapFilter,
    addressModeU: wrap,
    addressModeV: from.pick(wraps),
    addressModeW: wrap,
    lodMaxClamp: from.real(),
    maxAnisotropy: from.word(),
    compare: from.pick([undefined, ...compares.slice(1)]),
  };
}

export function layoutEntry(from: Reader): GPUBindGroupLayoutEntry {
  const place = { binding: from.word(), visibility: from.word() };
  const type = from.word();
  const hasDynamicOffset = from.flag();
  const sampleType = from.pick(sampleTypes);
  const viewDimension = from.pick(dimensions);
  const multisampled = from.flag();
  const storageTexture = { viewDimension, format: from.pick(textureFormats), access: from.pick(accesses) };
  if (type < 3) return { ...place, buffer: { type: bufferTypes[type], hasDynamicOffset } };
  if (type === 3) return { ...place, texture: { sampleType, viewDimension, multisampled } };
  return type === 4 ? { ...place, storageTexture } : { ...place, sampler: { type: samplerTypes[type - 5] } };
}

export function group(from: Reader, take: Take): GPUBindGroupDescriptor {
  return {
    label: from.text(),
    layout: take<Layout>(from).layout,
    entries: from.list(() => {
      const binding = from.word();
      const resource = take<GPUBuffer | GPUTextureView | GPUSampler>(from);
      const range = { offset: from.word(), size: from.word() };
      return { binding, resource: resource instanceof GPUBuffer ? { buffer: resource, ...range } : resource };
    }),
  };
}

export function pipeline(from: Reader, take: Take, device: GPUDevice): PipelineDescriptor {
  const label = from.text();
  const groups = from.list(() => take<Layout | undefined>(from));
  const used = groups.slice(0, groups.findLastIndex(Boolean) + 1);
  const layout = device.createPipelineLayout({
    bindGroupLayouts: used.map((each) => each?.layout ?? device.createBindGroupLayout({ entries: [] })),
  });
  const flags = from.list(() => from.word());
  const storageFormat = (index: number, binding: number) =>
    groups[index]?.entries.find((entry) => entry.binding === binding)?.storageTexture?.format;
  const modules = new Map<Shader, GPUShaderModule>();
  const [first, fragment] = from.list(() => {
    const shader = take<Shader>(from);
    const workgroup = shader.workgroup.length > 0 ? shader.workgroup : undefined;
    const module =
      modules.get(shader) ??
      device.createShaderModule({ label, code: specialise(shader.wgsl, { storageFormat, flags, workgroup }) });
    modules.set(shader, module);
    return { module, entryPoint: from.text() };
  }) as [GPUProgrammableStage, GPUProgrammableStage?];
  if (from.flag()) return { label, layout, compute: first };

  const buffers = from.list<GPUVertexBufferLayout & { attributes: unknown[] }>(() => ({
    arrayStride: from.word(),
    stepMode: from.flag() ? "instance" : "vertex",
    attributes: from.list(() => ({
      shaderLocation: from.word(),
      format: from.pick(vertexFormats),
      offset: from.word(),
    })),
  }));
  const targets = from.list(() => ({
    format: from.pick(textureFormats),
    blend: from.pick(blends),
    writeMask: from.word(),
  }));
  const topology = from.pick(topologies);
  return {
    label,
    layout,
    // A slot that is described has to be set, even if nothing is read from it.
    vertex: { ...first, buffers: buffers.map((each) => (each.attributes.length > 0 ? each : null)) },
    fragment: fragment && { ...fragment, targets },
    primitive: {
      topology,
      stripIndexFormat: topology.endsWith("strip") ? "uint32" : undefined,
      cullMode: from.pick(culls),
      frontFace: from.flag() ? "cw" : "ccw",
    },
    multisample: { count: from.word(), alphaToCoverageEnabled: from.flag() },
    depthStencil: from.flag()
      ? {
          format: "depth32float",
          depthWriteEnabled: from.flag(),
          depthCompare: from.pick(compares),
          depthBias: from.integer(),
          depthBiasSlopeScale: from.real(),
        }
      : undefined,
  };
}

/** The canvas's view is a function, since asking for its texture is what blanks it. */
export type Attached = GPUTextureView | (() => GPUTextureView);

export function renderPass(from: Reader, take: Take): GPURenderPassDescriptor {
  const attached = (): GPUTextureView | undefined => {
    const target = take<Attached | undefined>(from);
    return typeof target === "function" ? target() : target;
  };
  const colorAttachments = from.list(() => ({
    view: attached() as GPUTextureView,
    resolveTarget: attached(),
    loadOp: from.pick(loads),
    storeOp: from.pick(stores),
    clearValue: [from.real(), from.real(), from.real(), from.real()],
  }));
  const depth = attached();
  if (!depth) return { colorAttachments };
  const use = from.flag()
    ? { depthReadOnly: true }
    : { depthLoadOp: from.pick(loads), depthStoreOp: from.pick(stores), depthClearValue: from.real() };
  return { colorAttachments, depthStencilAttachment: { view: depth, ...use } };
}

export function copySide(from: Reader, take: Take, rows: number): GPUTexelCopyTextureInfo | GPUTexelCopyBufferInfo {
  return from.flag()
    ? { texture: take<GPUTexture>(from), mipLevel: from.word(), origin: [from.word(), from.word(), from.word()] }
    : { buffer: take<GPUBuffer>(from), offset: from.word(), bytesPerRow: from.word(), rowsPerImage: rows };
}
