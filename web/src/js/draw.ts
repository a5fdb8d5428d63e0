// Runs a `draw`, a `shade` or a `feedback`, as `src/sites/recorder.cpp` does.

import { blends } from "../gpu/device.ts";
import { Argument, blendNames, type Blend, type DrawState } from "./blueprint.ts";
import { fail, given } from "./fault.ts";
import { canStore, formatName, gpuFormat, isDeep, isFloat } from "./formats.ts";
import type { Kernel } from "./kernel.ts";
import type { Run } from "./run.ts";
import type { Shader, Storage, Variant } from "./shader.ts";
import { viewOf, type Texture } from "./texture.ts";

export interface Mesh {
  vertices: GPUBuffer | undefined;
  indices: GPUBuffer | undefined;
  vertexCount: number;
  indexCount: number;
}

/** Of `VertexRecord` in `src/blueprint/primitives.hpp`, by location. */
const attributeOffsets = [0, 12, 24, 40, 48];
const vertexBytes = 64;
const leastPixelsAsCompute = 128 * 128;

function sizeName({ size }: Texture): string {
  return `${size[0]}x${size[1]}`;
}

export class Draw {
  readonly #run: Run;
  readonly #shader: Shader;
  readonly #kernel: Kernel | undefined;
  readonly #state: DrawState;
  readonly #feedsBack: boolean;
  readonly #targets = [] as unknown as [Texture, ...Texture[]];
  #blend: Blend = "replace";

  constructor(run: Run, shader: Shader, kernel: Kernel | undefined) {
    this.#run = run;
    this.#shader = shader;
    this.#kernel = kernel;
    this.#state = shader.blueprint.site.draw as DrawState;
    this.#feedsBack = shader.blueprint.kind === "feedback";
  }

  run(): void {
    const shader = this.#shader;
    const { uses_mesh, gpu_counts } = this.#state;
    this.#readTargets();
    this.#checkState();
    this.#checkInputs();
    if (this.#kernel && this.#suitsKernel(this.#kernel.shader)) {
      this.#kernel.cover(this.#targets[0]);
      return;
    }
    const { resources } = shader.transit;
    const mesh = uses_mesh ? given(resources[Argument.geometry] as Mesh | null, "the mesh") : undefined;
    const instances = gpu_counts ? 1 : this.#readCount("instances", Argument.counts);
    const vertices = mesh
      ? mesh.indexCount || mesh.vertexCount
      : gpu_counts
        ? 1
        : this.#readCount("vertices", Argument.geometry);
    if (vertices === 0 || instances === 0) return;

    this.#readyTargets();
    for (const binding of shader.bindings) shader.bindInput(binding);
    const counts = gpu_counts && (resources[Argument.counts] as Storage).contents();
    if (this.#feedsBack) this.#stepGeneration();
    const { recorder } = shader;
    if (!this.#joinsOpenPass()) this.#openPass();
    shader.use(this.#variant());

    const pass = recorder.pass as GPURenderPassEncoder;
    if (mesh && recorder.mesh !== mesh) {
      recorder.mesh = mesh;
      pass.setVertexBuffer(0, mesh.vertices);
      if (mesh.indices) pass.setIndexBuffer(mesh.indices, "uint32");
    }
    if (counts) pass[mesh?.indices ? "drawIndexedIndirect" : "drawIndirect"](counts, 0);
    else if (mesh?.indices) pass.drawIndexed(vertices, instances);
    else pass.draw(vertices, instances);
  }

  #readTargets(): void {
    const targets = this.#targets;
    const { canvas } = this.#run.store;
    let ontoCanvas = false;
    for (let i = 0; i < this.#state.targets; i++) {
      const target = given(this.#shader.transit.resources[Argument.firstTarget + i] as Texture | null, "the target");
      targets[i] = target;
      ontoCanvas ||= target === canvas;
      if (targets.indexOf(target) < i) {
        fail("repeated-target", "`into:` names one texture twice; each target must be a texture of its own");
      }
      if (i > 0 && sizeName(target) !== sizeName(targets[0])) {
        const sizes = `${sizeName(targets[0])} and ${sizeName(target)}`;
        fail("mismatched-targets", `the targets must be of one size, and these are ${sizes}`);
      }
    }
    this.#blend = this.#state.blend ?? (ontoCanvas && !this.#feedsBack ? "alpha" : "replace");
  }

  #checkState(): void {
    const { samples, depth, writes_depth, compare } = this.#state;
    if (samples !== 1 && samples !== 4) fail("bad-samples", `\`samples:\` is 1 or 4, not ${samples}`);
    for (const { format } of this.#targets) {
      if (!isDeep(format)) continue;
      const name = `\`${formatName(format)}\``;
      const advice = "a format such as `rgba16float`";
      if (this.#blend !== "replace" && !this.#shader.recorder.device.features.has("float32-blendable")) {
        fail("unblendable-format", `this device cannot blend into ${name}; use \`blend: .replace\`, or ${advice}`);
      }
      if (samples > 1) fail("bad-samples", `${name} cannot be drawn with ${samples} samples; use ${advice}`);
    }
    const held = this.#targets[0];
    if (depth === "none") {
      if (!writes_depth && !compare) return;
      const use = writes_depth ? "writes" : "compares";
      fail("no-depth", `this draw ${use} depth but has none; add \`depth: .reversed\` or \`depth: .standard\``);
    }
    if (held.depth === "none") return;
    if (held.depth !== depth) {
      fail(
        "depth-convention",
        `the target holds ${held.depth} depth, and this draw uses ${depth}; clear the target first`,
      );
    }
    if (held.depthSamples === samples) return;
    const clash = `the target's depth was drawn with \`samples: ${held.depthSamples}\`, and this draw has ${samples}`;
    fail("depth-samples", `${clash}; give both the same, or clear the target first`);
  }

  #checkInputs(): void {
    const shader = this.#shader;
    shader.check();
    if (this.#feedsBack) return;
    for (const binding of shader.bindings) {
      if (binding.kind !== "texture" || !this.#targets.includes(shader.resource(binding) as Texture)) continue;
      const advice = "use `feedback` to read the old contents while writing new ones";
      fail("reads-target", `this site reads \`${binding.name}\`, which is what it draws into; ${advice}`);
    }
  }

  #readCount(name: string, argument: number): number {
    const count = this.#shader.word(argument) | 0;
    return count < 0 ? fail("negative-count", `\`${name}:\` cannot be ${count}`) : count;
  }

  #suitsKernel(kernel: Shader): boolean {
    const { size } = this.#targets[0];
    if (size[0] * size[1] < leastPixelsAsCompute || kernel.blueprint.site.compute?.blend !== this.#blend) return false;
    for (const { lentLevel, format } of this.#targets) {
      // The rasteriser clamps a colour before it blends it into a normalised format.
      if (lentLevel !== undefined || !canStore(format) || (this.#blend !== "replace" && !isFloat(format))) return false;
    }
    for (const binding of kernel.bindings) {
      if (binding.one_level && (kernel.resource(binding) as Texture).mips) return false;
    }
    return true;
  }

  #readyTargets(): void {
    const { samples } = this.#state;
    for (const target of this.#targets) {
      target.writable();
      if (target.texels?.hasWrites) target.contents(true);
      if (samples === 1 || target.clearing || target.resolved) continue;
      this.#run.standard.fill_samples(target, target.standIn(target.companion(false, samples)));
      this.#shader.recorder.commands();
    }
  }

  /** Makes the back of a `feedback`'s target its front, once the inputs have taken the old one. */
  #stepGeneration(): void {
    const [target] = this.#targets;
    const covers = !this.#state.discards && this.#blend === "replace";
    target.beginWrite(covers, true);
    target.clearing = covers;
  }

  #colorView(target: Texture): GPUTextureView {
    const { samples } = this.#state;
    return samples > 1 ? viewOf(target.companion(false, samples)) : viewOf(target.writable(), target.lentLevel);
  }

  #depthView(): GPUTextureView | undefined {
    return this.#state.depth === "none" ? undefined : viewOf(this.#targets[0].companion(true, this.#state.samples));
  }

  #joinsOpenPass(): boolean {
    const { attachments } = this.#shader.recorder;
    let index = 0;
    for (const target of this.#targets) {
      if (target.clearing || attachments[index++] !== this.#colorView(target)) return false;
    }
    return attachments[index] === this.#depthView();
  }

  #openPass(): void {
    const { recorder, blueprint } = this.#shader;
    const { samples, depth } = this.#state;
    const [first] = this.#targets;
    const commands = recorder.commands();
    const colorAttachments = this.#targets.map((target): GPURenderPassColorAttachment => {
      const view = this.#colorView(target);
      const loadOp = target.clearing ? "clear" : "load";
      const resolveTarget = samples > 1 ? viewOf(target.writable()) : undefined;
      recorder.attachments.push(view);
      target.clearing = false;
      target.noteWrite();
      target.resolved = samples > 1;
      return { view, resolveTarget, loadOp, clearValue: target.color, storeOp: "store" };
    });
    const view = this.#depthView();
    const depthStencilAttachment: GPURenderPassDepthStencilAttachment | undefined = view && {
      view,
      depthLoadOp: first.depth === "none" ? "clear" : "load",
      depthClearValue: depth === "reversed" ? 0 : 1,
      depthStoreOp: "store",
    };
    if (view) {
      recorder.attachments.push(view);
      first.depth = depth;
      first.depthSamples = samples;
    }
    recorder.pass = commands.beginRenderPass({ label: blueprint.label, colorAttachments, depthStencilAttachment });
  }

  #variant(): Variant {
    const lent = this.#targets[0].lentLevel !== undefined;
    const samples = lent ? this.#targets[0].writable().sampleCount : this.#state.samples;
    let found = this.#shader.variants().at(blendNames.indexOf(this.#blend)).at(samples);
    for (const { format } of this.#targets) found = found.at(format);
    return (found.value ??= this.#makeVariant(samples));
  }

  #makeVariant(count: number): Variant {
    const { attributes, topology, cull, depth, compare, uses_mesh } = this.#state;
    const blend = blends[blendNames.indexOf(this.#blend)];
    const layout = attributes.map(({ location, format }) => ({
      shaderLocation: location,
      format,
      offset: attributeOffsets[location] as number,
    }));
    const depthCompare = compare ?? (depth === "reversed" ? "greater" : "less");
    const stripIndexFormat = uses_mesh && topology.endsWith("strip") ? "uint32" : undefined;
    return this.#shader.makeVariant((module, base) =>
      this.#shader.recorder.device.createRenderPipeline({
        ...base,
        vertex: { module, buffers: layout.length > 0 ? [{ arrayStride: vertexBytes, attributes: layout }] : [] },
        fragment: { module, targets: this.#targets.map(({ format }) => ({ format: gpuFormat(format), blend })) },
        primitive: { topology, cullMode: cull, stripIndexFormat },
        depthStencil: depth === "none" ? undefined : { format: "depth32float", depthWriteEnabled: true, depthCompare },
        multisample: { count },
      }),
    );
  }
}
