// Dispatches a kernel, as `src/sites/gpu_kernels.cpp` does.

import type { Binding, ComputeState, Extent, Writes } from "./blueprint.ts";
import { fail } from "./fault.ts";
import { canStore, Format, texelBytes } from "./formats.ts";
import type { Run } from "./run.ts";
import type { Shader, Storage, Variant } from "./shader.ts";
import { viewOf, type Texture } from "./texture.ts";

// As in `ComputeState` in `src/blueprint/blueprint.hpp`.
const rowLength = 1 << 20;
const lanes = 32;

export class Kernel {
  readonly state: ComputeState;
  readonly written: Binding[];
  /** Of the next dispatch: in items, or in workgroups if those are its domain. */
  readonly extent: Extent = [1, 1, 1];
  /** By binding: another reads the resource as it was. */
  readonly flips: boolean[] = [];

  readonly #run: Run;
  /** Those that fit the device. */
  readonly #workgroups: ComputeState["workgroups"];
  /** Each texture whose format kernels cannot write, with the one that is written in its place. */
  readonly #converted: [Texture, Texture][] = [];

  constructor(
    run: Run,
    readonly shader: Shader,
  ) {
    const { limits } = run.recorder.device;
    this.#run = run;
    this.state = shader.blueprint.site.compute as ComputeState;
    this.written = shader.bindings.filter((binding) => binding.writes);
    this.#workgroups = this.state.workgroups.filter(
      ({ shape: [x, y, z] }) =>
        x * y * z <= limits.maxComputeInvocationsPerWorkgroup &&
        x <= limits.maxComputeWorkgroupSizeX &&
        y <= limits.maxComputeWorkgroupSizeY &&
        z <= limits.maxComputeWorkgroupSizeZ,
    );
  }

  /** In place of a `shade` or a `feedback`, which has been checked. */
  cover({ size }: Texture): void {
    for (const { binding, writes } of this.written) this.flips[binding] = (writes as Writes).flips;
    this.extent[0] = size[0];
    this.extent[1] = size[1];
    this.dispatch(0);
  }

  /** `first` is the start of a range. With `counts`, the GPU gives the extent. */
  dispatch(first: number, counts?: Storage): void {
    const { shader } = this;
    const { recorder } = shader;
    const workgroup = this.#chooseWorkgroup(!!counts);
    // What is read is taken before any output moves on to its next generation.
    for (const binding of shader.bindings) if (!binding.writes) shader.bindInput(binding);
    for (const binding of this.written) this.#bindOutput(binding, first, !!counts);
    const indirect = counts?.contents();

    const pass = recorder.computePass();
    shader.use((shader.variants().at(workgroup).value ??= this.#makeVariant(workgroup)));
    const { extent } = this;
    const { domain, items_per_invocation } = this.state;
    if (indirect) {
      pass.dispatchWorkgroupsIndirect(indirect, 0);
    } else if (domain === "groups") {
      pass.dispatchWorkgroups(...extent);
    } else if (domain === "texture") {
      const [x, y, z] = workgroup;
      pass.dispatchWorkgroups(Math.ceil(extent[0] / x), Math.ceil(extent[1] / y), Math.ceil(extent[2] / z));
    } else {
      const invocations = Math.ceil(extent[0] / (lanes * items_per_invocation)) * lanes;
      pass.dispatchWorkgroups(
        Math.ceil(Math.min(invocations, rowLength) / workgroup[0]),
        Math.ceil(invocations / rowLength),
      );
    }
    for (const [texture, wide] of this.#converted) {
      this.#run.convert?.(wide, texture);
      wide.free();
    }
    this.#converted.length = 0;
  }

  /** The first that suits the work, and else the last. */
  #chooseWorkgroup(counted: boolean): Extent {
    const limit = this.#run.recorder.device.limits.maxComputeWorkgroupStorageSize;
    const { workgroup_bytes, workgroups } = this.state;
    if (workgroup_bytes > limit) {
      fail("too-large", `this takes ${workgroup_bytes} bytes of workgroup memory; this device's limit is ${limit}`);
    }
    const items = counted ? 0 : this.extent[0] * this.extent[1] * this.extent[2];
    let widest = 0;
    for (const binding of this.written) {
      if (binding.kind !== "storage-texture") continue;
      widest = Math.max(widest, texelBytes((this.shader.resource(binding) as Texture).format));
    }
    let chosen: Extent | undefined;
    for (const { shape, least_items, least_texel_bytes } of this.#workgroups) {
      chosen = shape;
      if (items >= least_items && widest >= least_texel_bytes) break;
    }
    return (
      chosen ?? fail("too-large", `a workgroup cannot be ${workgroups.at(-1)?.shape.join("x") ?? ""} on this device`)
    );
  }

  #bindOutput(binding: Binding, first: number, counted: boolean): void {
    const { shader } = this;
    const { extent } = this;
    const writes = binding.writes as Writes;
    const flips = this.flips[binding.binding] as boolean;
    if (binding.kind === "storage-buffer") {
      const end = counted ? undefined : first + extent[0];
      shader.bound[binding.binding] = (shader.resource(binding) as Storage).beginWrite(writes, flips, first, end);
      return;
    }
    let texture = shader.resource(binding) as Texture;
    const { size } = texture;
    const covers = writes.fills && !counted && extent[0] >= size[0] && extent[1] >= size[1] && extent[2] >= size[2];
    const converts = !canStore(texture.format);
    if (converts) {
      const wide = this.#run.store.makeTexture(size, Format.rgba32float, texture.dimension);
      if (!covers) this.#run.convert?.(texture, wide);
      this.#converted.push([texture, wide]);
      texture = wide;
    }
    shader.choices[binding.binding] = texture.format;
    shader.bound[binding.binding] = viewOf(texture.beginWrite(covers, flips && !converts), 0, binding.dimension);
  }

  #makeVariant(workgroup: Extent): Variant {
    const { device } = this.shader.recorder;
    return this.shader.makeVariant(
      (module, base) => device.createComputePipeline({ ...base, compute: { module } }),
      workgroup,
    );
  }
}
