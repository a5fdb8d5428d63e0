// What a program knows of the world during one tick, as in `src/sketch/senses.cpp`.

import type { Input } from "../platform/core.ts";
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

export class Senses {
  readonly env = new Float64Array(Lane.count);
  time = 0;

  /** That of this tick. */
  input: Input | undefined;

  freeze(input: Input): void {
    const { env } = this;
    const started = !!this.input;
    this.input = input;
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
  }

  countFrame(): void {
    (this.env[Lane.frame] as number)++;
    this.env[Lane.resized] = 0;
  }

  primitives(results: Float64Array): Primitives {
    const input = () => this.input as Input;
    const pressed = (key: string) => input().keysPressed.includes(key.toLowerCase());
    return {
      key_down: (key: string) => input().keys.includes(key.toLowerCase()) || pressed(key),
      key_pressed: pressed,
      typed_text: () => input().text,
      other_buttons() {
        results[0] = +input().rightDown;
        results[1] = +input().middleDown;
      },
    };
  }
}
