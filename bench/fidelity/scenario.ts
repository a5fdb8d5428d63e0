/** One view of one model, as `scenarios.json` gives it. Paths are within the corpus, and angles are in degrees. */
export interface Scenario {
  name: string;
  model: string;
  lighting: string;
  orbit: { theta: number; phi: number; radius: number };
  target: { x: number; y: number; z: number };
  dimensions: { width: number; height: number };
  verticalFoV: number;
  renderSkybox: boolean;
}

/** Draws a view into a PNG file. */
export type Draw = (scenario: Scenario, file: string) => Promise<void>;
