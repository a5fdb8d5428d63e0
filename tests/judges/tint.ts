// Puts each WGSL file that is named through Tint, the compiler in Chrome, and fails if it rejects any.

import { readFileSync } from "node:fs";
import { create } from "webgpu";

async function objectionTo(device: GPUDevice, code: string): Promise<string | undefined> {
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  return (await device.popErrorScope())?.message;
}

// Dawn shuts down when this object is collected, and an export never is.
export const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
if (adapter === null) throw new Error("Dawn has no null adapter");
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });

const files = process.argv.slice(2);
let accepted = 0;
for (const file of files) {
  const objection = await objectionTo(device, readFileSync(file, "utf8"));
  if (objection === undefined) accepted += 1;
  else console.log(`Tint rejects ${file}: ${objection}`);
}
console.log(`Tint accepts ${String(accepted)} of ${String(files.length)}`);
// Dawn keeps the event loop alive.
process.stdout.write("", () => process.exit(accepted === files.length ? 0 : 1));
