// Runs in the browser: draws a view with three.js, as its own glTF example would.

import * as three from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import type { Scenario } from "./scenario.js";

const renderer = new three.WebGLRenderer({ alpha: true, antialias: true });
renderer.toneMapping = three.ACESFilmicToneMapping;

// three.js prefilters a texture once, so views that share a sky share that work.
const skies = new Map<string, three.Texture>();

function urlOf(path: string): string {
  return `/corpus/${path.split("/").map(encodeURIComponent).join("/")}`;
}

async function skyOf(path: string): Promise<three.Texture> {
  const sky = skies.get(path) ?? (await new HDRLoader().loadAsync(urlOf(path)));
  sky.mapping = three.EquirectangularReflectionMapping;
  skies.set(path, sky);
  return sky;
}

function cameraOf({ orbit, target, dimensions, verticalFoV }: Scenario, model: three.Object3D): three.Camera {
  const { degToRad } = three.MathUtils;
  const centre = new three.Vector3(target.x, target.y, target.z);
  const back = new three.Vector3().setFromSphericalCoords(1, degToRad(orbit.phi), degToRad(orbit.theta));
  const eye = centre.clone().addScaledVector(back, orbit.radius);
  const bounds = new three.Box3().setFromObject(model, true).getBoundingSphere(new three.Sphere());
  const far = 2 * (eye.distanceTo(bounds.center) + bounds.radius);

  const camera = new three.PerspectiveCamera(verticalFoV, dimensions.width / dimensions.height, far / 2000, far);
  camera.position.copy(eye);
  camera.lookAt(eye.clone().sub(back));
  return camera;
}

/** Gives the picture as a PNG in base 64. */
export async function draw(scenario: Scenario): Promise<string> {
  const { scene: model } = await new GLTFLoader().loadAsync(urlOf(scenario.model));
  const scene = new three.Scene().add(model);
  scene.environment = await skyOf(scenario.lighting);
  if (scenario.renderSkybox) scene.background = scene.environment;

  renderer.setSize(scenario.dimensions.width, scenario.dimensions.height);
  renderer.render(scene, cameraOf(scenario, model));
  return renderer.domElement.toDataURL("image/png").replace("data:image/png;base64,", "");
}
