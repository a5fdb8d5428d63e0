// Chooses a core by what the browser can do, or says what it lacks.

import type { Core, Offer, Services } from "./core.ts";
import type { MountOptions, Program } from "./program.ts";

const names = { webgpu: "WebGPU", webgl2: "WebGL2" };

/** Nothing if the browser lacks the backend. A canvas takes one kind of context for life, so this uses its own. */
async function featuresOf(backend: Offer["backend"]): Promise<string[] | undefined> {
  if (backend === "webgpu") {
    const { gpu } = navigator as Partial<Navigator>;
    const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" });
    return adapter ? [...adapter.features] : undefined;
  }
  const context = document.createElement("canvas").getContext("webgl2");
  const extensions = context?.getSupportedExtensions();
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return extensions ?? undefined;
}

async function whatIsLacking({ backend, needs }: Offer): Promise<string | undefined> {
  const features = await featuresOf(backend);
  const name = names[backend];
  if (!features) {
    return backend === "webgpu" && !isSecureContext ? "WebGPU needs a page served by HTTPS." : `It lacks ${name}.`;
  }
  const missing = needs.filter((need) => !features.includes(need));
  return missing.length > 0 ? `Its ${name} lacks ${missing.join(", ")}.` : undefined;
}

/** Starts the first that can be. Otherwise it throws an error whose message is fit to show to a visitor. */
export async function startCore(
  life: AbortSignal,
  { offers, noFallback }: Program,
  { core, backend }: MountOptions,
  services: Services,
): Promise<[Offer, Core]> {
  const reasons = new Set<string>();
  for (const offer of offers) {
    if (offer.core !== (core ?? offer.core) || offer.backend !== (backend ?? offer.backend)) continue;
    let reason = await whatIsLacking(offer);
    life.throwIfAborted();
    try {
      if (!reason) return [offer, await offer.start(services)];
    } catch (error) {
      reason = `${names[offer.backend]} did not start (${String(error)}).`;
      services.report({ id: "no-device", severity: "warning", message: reason });
    }
    reasons.add(reason);
  }
  if (reasons.size === 0) throw new Error(`This sketch was not exported for ${[core, backend].join(" ").trim()}.`);
  if (noFallback) reasons.add(`The sketch cannot use WebGL2, because ${noFallback}.`);
  throw new Error(["This browser cannot run this sketch.", ...reasons].join(" "));
}
