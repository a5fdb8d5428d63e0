// Draws views with `limn render`.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Draw } from "./scenario.js";

export function limn(program: string, backend: string, corpus: string): Draw {
  return async ({ model, lighting, orbit, target, dimensions, verticalFoV, renderSkybox }, file) => {
    const options = {
      output: file,
      backend,
      size: [dimensions.width, dimensions.height].join("x"),
      env: join(corpus, lighting),
      orbit: [orbit.theta, orbit.phi, orbit.radius].join(),
      target: [target.x, target.y, target.z].join(),
      fov: String(verticalFoV),
      tonemap: "aces",
      exposure: "1",
      background: renderSkybox ? "sky" : "transparent",
      animation: "none",
    };
    const words = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    await promisify(execFile)(program, ["render", join(corpus, model), ...words], { timeout: 300_000 });
  };
}
