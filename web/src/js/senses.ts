// What a program knows of the world during one tick, as in `src/sketch/senses.cpp`.

import type { Input, Point } from "../platform/core.ts";
import { newList } from "./lanes.ts";
import type { Primitives } from "./module.ts";
import { f32 } from "./numbers.ts";

/** Where the members of `Environment` in `std/environment.limn` start. */
const enum Lane {
  time,
  delta,
  frame,
  size,
  aspect = 5,
  position,
  uv = 8,
  motion = 10,
  down = 12,
  pressed,
  wheel,
  focused,
  visible,
  reloaded,
  resized,
  count,
}

type Finger = Input["touches"][number];

/** Their middle, and how far apart they are: at least a pixel, so that it can divide. */
function span({ position: a }: Finger, { position: b }: Finger): [...Point, number] {
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, Math.max(Math.hypot(a[0] - b[0], a[1] - b[1]), 1)];
}

export class Senses {
  readonly env = new Float64Array(Lane.count);
  time = 0;

  #input: Input | undefined;
  #fingers: Finger[] = [];
  #lastFingers: Finger[] = [];

  /** The input lasts through the tick. */
  freeze(input: Input): void {
    const { env } = this;
    const started = !!this.#input;
    this.#input = input;
    if (started) this.time += input.step;
    env[Lane.time] = f32(this.time);
    env[Lane.delta] = f32(input.step);
    env[Lane.aspect] = f32(input.size[0] / input.size[1]);
    for (let axis = 0; axis < 2; axis++) {
      const side = input.size[axis] as number;
      const position = f32(input.pointer[axis] as number);
      if (started && side !== env[Lane.size + axis]) env[Lane.resized] = 1;
      env[Lane.size + axis] = side;
      env[Lane.motion + axis] = started ? f32(position - (env[Lane.position + axis] as number)) : 0;
      env[Lane.position + axis] = position;
      env[Lane.uv + axis] = f32(position / side);
    }
    env[Lane.pressed] = +(input.pointerPressed || (input.pointerDown && !env[Lane.down]));
    env[Lane.down] = +input.pointerDown;
    env[Lane.wheel] = f32(input.wheel);
    env[Lane.focused] = +input.focused;
    env[Lane.visible] = +input.visible;
    this.#lastFingers = this.#fingers;
    if (input.touches.length + this.#fingers.length > 0) this.#fingers = structuredClone(input.touches);
  }

  countFrame(): void {
    (this.env[Lane.frame] as number)++;
    this.env[Lane.resized] = 0;
  }

  primitives(results: Float64Array): Primitives {
    const input = () => this.#input as Input;
    const give = (...lanes: number[]) => {
      results.set(lanes.map(f32));
    };
    const pressed = (key: string) => input().keysPressed.includes(key.toLowerCase());
    return {
      key_down: (key: string) => input().keys.includes(key.toLowerCase()) || pressed(key),
      key_pressed: pressed,
      typed_text: () => input().text,
      other_buttons() {
        results[0] = +input().rightDown;
        results[1] = +input().middleDown;
      },
      touches: () => {
        const list = newList(5, "iffff");
        const [width, height] = input().size;
        for (const { id, position } of this.#fingers) {
          list.push(id, ...[...position, position[0] / width, position[1] / height].map(f32));
        }
        list.count = this.#fingers.length;
        return list;
      },
      pinch: () => {
        results.fill(0, 0, 5)[5] = 1;
        const [first, second] = this.#fingers;
        if (!first || !second) return;
        const [one, other] = [first, second].map(({ id }) => this.#lastFingers.find((last) => last.id === id));
        const [x, y, spread] = span(first, second);
        const [lastX, lastY, lastSpread] = one && other ? span(one, other) : [x, y, spread];
        give(1, x, y, x - lastX, y - lastY, spread / lastSpread);
      },
      calendar() {
        const now = new Date();
        const seconds = (now.getHours() * 60 + now.getMinutes()) * 60 + now.getSeconds() + now.getMilliseconds() / 1000;
        give(now.getFullYear(), now.getMonth() + 1, now.getDate(), seconds);
      },
    };
  }
}
