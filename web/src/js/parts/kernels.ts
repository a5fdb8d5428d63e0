// Checks the arguments of a `parallel for` or a `dispatch`, as `src/sites/kernel_request.cpp` does, and runs it.

import { filters } from "../../gpu/device.ts";
import { Argument, type Binding, type Writes } from "../blueprint.ts";
import { fail } from "../fault.ts";
import { canStore, formatName } from "../formats.ts";
import type { Kernel } from "../kernel.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import type { Shader, Storage } from "../shader.ts";
import type { Texture } from "../texture.ts";

const mostGroups = 65535;

/** What WGSL's own variables ask of their resources. */
function checkRaw(shader: Shader, binding: Binding, leastBytes: number): void {
  const name = `\`${binding.name}\``;
  if (binding.kind === "storage-buffer") {
    const { bytes } = shader.resource(binding) as Storage;
    if (bytes < leastBytes) fail("too-small", `${name} needs ${leastBytes} bytes, and is given a buffer of ${bytes}`);
    return;
  }
  const texture = shader.resource(binding) as Texture;
  const format = formatName(texture.format);
  if (binding.kind !== "sampler") {
    if (binding.format === format && canStore(texture.format)) return;
    fail("bad-format", `${name} is storage of \`${binding.format ?? ""}\`, and is given a texture of \`${format}\``);
  }
  if (filters[shader.word(binding.argument)] === "nearest" || shader.canFilter(texture)) return;
  const advice = "take a `Texture`, whose `sample` can";
  fail("unfilterable-format", `this device cannot filter \`${format}\` through a sampler; ${advice}`);
}

/** The compiler knows resources only by their names, and two names may be one resource. */
function needsFlip(shader: Shader, written: Binding): boolean {
  const writes = written.writes as Writes;
  let { flips } = writes;
  for (const other of shader.bindings) {
    if (other === written || other.kind === "sampler" || shader.resource(other) !== shader.resource(written)) continue;
    if (writes.flips && !other.writes && other.name === written.name) continue;
    const both = `\`${written.name}\` and \`${other.name}\``;
    if (writes.pushes && !other.writes) {
      fail("reads-and-pushes", `${both} are one list, which a kernel cannot both push onto and read`);
    }
    if (other.writes || written.least_bytes !== undefined || writes.read_after.includes(other.binding)) {
      const fault = "this kernel writes the first and goes on to use the second";
      fail("aliased-resource", `${both} are the same resource, and ${fault}; give it two, or use one name`);
    }
    flips = true;
  }
  return flips;
}

/** Gives the start of a range. */
function readDomain({ shader, state: { domain }, extent }: Kernel): number {
  for (let axis = 0; axis < 3; axis++)
    extent[axis] = domain === "unsigned-range" ? shader.word(axis) : shader.word(axis) | 0;
  const first = extent[0];
  if (domain.endsWith("range")) {
    extent[0] = Math.max(extent[1] - first, 0);
    extent[1] = extent[2] = 1;
  } else if (domain === "groups" && extent.some((count) => count >>> 0 > mostGroups)) {
    fail("bad-groups", `\`groups:\` cannot be (${extent.join(", ")}); each count is from 0 to ${mostGroups}`);
  }
  return first;
}

function runKernel(kernel: Kernel): void {
  const { shader } = kernel;
  shader.check();
  for (const binding of shader.bindings) {
    if (binding.least_bytes !== undefined) checkRaw(shader, binding, binding.least_bytes);
  }
  for (const binding of kernel.written) kernel.flips[binding.binding] = needsFlip(shader, binding);
  if (kernel.state.gpu_counts) {
    kernel.dispatch(0, shader.transit.resources[Argument.counts] as Storage);
    return;
  }
  const first = readDomain(kernel);
  if (!kernel.extent.includes(0)) kernel.dispatch(first);
}

export default function kernels(run: Run): Primitives {
  run.runKernel = runKernel;
  return {};
}
