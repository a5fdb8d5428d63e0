// Ends code that would otherwise hold the page for good.

import { fail } from "./fault.ts";

const limitSeconds = 3;
const turnsBetweenLooks = 1 << 14;

let turnsLeft = 0;
let deadline = 0;

export function startClock(): void {
  deadline = performance.now() + 1000 * limitSeconds;
}

function lookAtClock(place?: string): void {
  turnsLeft = turnsBetweenLooks;
  if (performance.now() <= deadline) return;
  fail(
    "time-limit",
    `the program ran for more than ${limitSeconds} s without returning; check that this code ends`,
    place,
  );
}

export function checkTime(place?: string): void {
  if (--turnsLeft < 0) lookAtClock(place);
}
