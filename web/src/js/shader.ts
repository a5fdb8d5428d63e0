// One blueprint on the device: its pipelines, and its uniforms and bindings as it was last given them.

import { filters, specialise, wraps } from "../gpu/device.ts";
import type { Binding, Blueprint, Extent, Writes } from "./blueprint.ts";
import { given } from "./fault.ts";
import { gpuFormat, isDeep } from "./formats.ts";
import type { Recorder } from "./recorder.ts";
import { viewOf, type Texture } from "./texture.ts";
import type { Transit } from "./transit.ts";
import { Trie } from "./trie.ts";

/** A buffer, as a site uses it. */
export interface Storage {
  readonly bytes: number;
  /** With all that the CPU has written. */
  contents(): GPUBuffer;
  /** Gives the memory for a kernel to write, whose invocations are those from `first` to `end` if that is known. */
  beginWrite(writes: Writes, flips: boolean, first: number, end: number | undefined): GPUBuffer;
}

type Pipeline = GPURenderPipeline | GPUComputePipeline;
type Bound = GPUTextureView | GPUSampler | GPUBuffer;

/** A pipeline, and the bind groups that have been made for it. */
export interface Variant {
  pipeline: Pipeline;
  layout: GPUBindGroupLayout;
  groups: Trie<GPUBindGroup>;
}

const enum Sampling {
  device,
  shader,
  shaderWithMips,
}
/** As `Binding::mips_flag`. */
const mipsFlag = 64;

const samplers = new Trie<GPUSampler>();
const offset = new Uint32Array(1);

export class Shader {
  readonly bindings: Binding[];
  /** By binding. */
  readonly bound: Bound[] = [];
  /** What a pipeline depends on, by binding: the `Sampling` of a texture, or the `Format` of one that is written. */
  readonly choices: number[];

  readonly #variants = new Trie<Variant>();
  readonly #filtersDeep: boolean;

  constructor(
    readonly recorder: Recorder,
    readonly transit: Transit,
    readonly blueprint: Blueprint,
  ) {
    this.bindings = blueprint.site.bindings;
    this.choices = this.bindings.map(() => 0);
    this.#filtersDeep = recorder.device.features.has("float32-filterable");
  }

  word(index: number): number {
    return this.transit.words[index] as number;
  }

  /** For a sampler, its texture. */
  resource(binding: Binding): unknown {
    return this.transit.resources[(this.bindings[binding.texture ?? binding.binding] as Binding).argument];
  }

  canFilter(texture: Texture): boolean {
    return this.#filtersDeep || !isDeep(texture.format);
  }

  check(): void {
    for (const binding of this.bindings) {
      if (!this.resource(binding)) given(null, `\`${binding.name}\``);
    }
  }

  bindInput(binding: Binding): void {
    const index = binding.binding;
    if (binding.kind === "storage-buffer") {
      this.bound[index] = (this.resource(binding) as Storage).contents();
      return;
    }
    const texture = this.resource(binding) as Texture;
    const filtered = this.canFilter(texture);
    const sampling = filtered ? Sampling.device : texture.mips ? Sampling.shaderWithMips : Sampling.shader;
    this.choices[index] = binding.kind === "storage-texture" ? texture.format : sampling;
    this.bound[index] =
      binding.kind === "sampler"
        ? this.#sampler(
            filtered ? this.word(binding.argument) : filters.indexOf("nearest"),
            this.word(binding.argument + 1),
          )
        : viewOf(texture.contents(), texture.mips ? -1 : texture.lentLevel, binding.dimension);
  }

  /** Where to go on from, with what else the pipeline depends on. */
  variants(): Trie<Variant> {
    let found = this.#variants;
    for (const choice of this.choices) found = found.at(choice);
    return found;
  }

  makeVariant(
    create: (module: GPUShaderModule, base: { label: string; layout: GPUPipelineLayout }) => Pipeline,
    workgroup?: Extent,
  ): Variant {
    const { device, uniformLayout } = this.recorder;
    const { label, wgsl } = this.blueprint;
    const layout = device.createBindGroupLayout({ entries: this.bindings.map((each) => this.#layoutEntry(each)) });
    const flags = this.bindings.flatMap(({ kind, binding }) =>
      kind === "texture" ? [binding, binding + mipsFlag].slice(0, this.choices[binding]) : [],
    );
    const storageFormat = (_: number, binding: number) => gpuFormat(this.choices[binding] as number);
    const module = device.createShaderModule({ label, code: specialise(wgsl, { storageFormat, flags, workgroup }) });
    const base = { label, layout: device.createPipelineLayout({ bindGroupLayouts: [uniformLayout, layout] }) };
    return { pipeline: create(module, base), layout, groups: new Trie() };
  }

  /** Binds all to the open pass. */
  use({ pipeline, layout, groups }: Variant): void {
    const { recorder, bound } = this;
    const pass = recorder.pass as GPUComputePassEncoder;
    if (recorder.pipeline !== pipeline) pass.setPipeline((recorder.pipeline = pipeline) as GPUComputePipeline);

    for (const each of bound) groups = groups.at(each);
    const group = (groups.value ??= this.#makeGroup(layout));
    if (recorder.group !== group) pass.setBindGroup(1, (recorder.group = group));

    const { size, plan } = this.blueprint.site.uniforms;
    const start = (offset[0] = recorder.allocate(size)) / 4;
    const { page } = recorder;
    const given = this.transit.words;
    for (const { from, to, words } of plan) {
      for (let i = 0; i < words; i++) page.words[start + to + i] = given[from + i] as number;
    }
    pass.setBindGroup(0, page.group, offset, 0, 1);
  }

  #sampler(filter: number, wrap: number): GPUSampler {
    const { device } = this.recorder;
    return (samplers.at(device).at(filter).at(wrap).value ??= device.createSampler({
      minFilter: filters[filter],
      magFilter: filters[filter],
      mipmapFilter: filters[filter],
      addressModeU: wraps[wrap],
      addressModeV: wraps[wrap],
      addressModeW: wraps[wrap],
    }));
  }

  #layoutEntry({ binding, kind, stages, access, dimension: viewDimension }: Binding): GPUBindGroupLayoutEntry {
    const choice = this.choices[binding] as number;
    const visibility = stages.reduce((mask, stage) => mask | GPUShaderStage[stage.toUpperCase() as "VERTEX"], 0);
    const entry: GPUBindGroupLayoutEntry = { binding, visibility };
    if (kind === "texture") {
      entry.texture = { viewDimension, sampleType: choice ? "unfilterable-float" : "float" };
    } else if (kind === "sampler") {
      entry.sampler = { type: choice ? "non-filtering" : "filtering" };
    } else if (kind === "storage-buffer") {
      entry.buffer = { type: access === "read" ? "read-only-storage" : "storage" };
    } else {
      const mode = access === "read" ? "read-only" : access === "write" ? "write-only" : "read-write";
      entry.storageTexture = { viewDimension, format: gpuFormat(choice), access: mode };
    }
    return entry;
  }

  #makeGroup(layout: GPUBindGroupLayout): GPUBindGroup {
    const entries = this.bound.map((each, binding) => ({
      binding,
      resource: each instanceof GPUBuffer ? { buffer: each } : each,
    }));
    return this.recorder.device.createBindGroup({ layout, entries });
  }
}
