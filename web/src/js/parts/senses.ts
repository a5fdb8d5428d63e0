// Touches and the date, as in `src/sketch/senses.cpp`.

import type { Input, Point } from "../../platform/core.ts";
import { newList } from "../lanes.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";

type Finger = Input["touches"][number];

/** Their middle, and how far apart they are: at least a pixel, so that it can divide. */
function span({ position: a }: Finger, { position: b }: Finger): [...Point, number] {
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, Math.max(Math.hypot(a[0] - b[0], a[1] - b[1]), 1)];
}

export default function senses(run: Run): Primitives {
  const { results } = run.transit;
  const input = () => run.senses.input as Input;
  let fingers: Finger[] = [];
  let lastFingers = fingers;
  run.listeners.push({
    beginFrame() {
      const { touches } = input();
      lastFingers = fingers;
      if (touches.length + fingers.length > 0) fingers = structuredClone(touches);
    },
  });

  function give(...lanes: number[]): void {
    results.set(lanes.map(Math.fround));
  }

  return {
    touches() {
      const list = newList(5, "iffff");
      const [width, height] = input().size;
      for (const { id, position } of fingers) {
        list.push(id, ...[...position, position[0] / width, position[1] / height].map(Math.fround));
      }
      list.count = fingers.length;
      return list;
    },
    pinch() {
      results.fill(0, 0, 5)[5] = 1;
      const [first, second] = fingers;
      if (!first || !second) return;
      const [one, other] = [first, second].map(({ id }) => lastFingers.find((last) => last.id === id));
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
