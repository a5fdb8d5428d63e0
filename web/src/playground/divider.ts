// The line between the editor and the picture, which a drag or the arrow keys move.

import { clamp } from "../platform/widgets/elements.ts";

export function makeMovable(divider: HTMLElement): void {
  function moveTo(percent: number): void {
    divider.ariaValueNow = clamp(percent, 15, 85).toFixed(1);
    document.body.style.setProperty("--editor-width", `${divider.ariaValueNow}%`);
  }

  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) moveTo((100 * clientX) / innerWidth);
  };
  divider.onkeydown = ({ key }) => {
    moveTo(Number(divider.ariaValueNow) + 5 * (Number(key === "ArrowRight") - Number(key === "ArrowLeft")));
  };
}
