// Keys, text and focus.

import type { Input } from "./core.ts";
import { borrowAttribute, listen } from "./lifetime.ts";
import type { Overlay } from "./overlay.ts";

const shifted = '~_+{}|:"<>?';
const unshifted = "`-=[]\\;',./";

/** As SDL names it: by what the key gives with no modifier. A letter that is not Latin goes by its place. */
function nameOf({ key, code, shiftKey }: KeyboardEvent): string {
  const [, group, place = ""] = /^(Digit|Key|Numpad|Arrow)(.+)/.exec(code) ?? [];
  if (group === "Numpad") return key === "Enter" ? key : `keypad ${place.length === 1 ? place : key}`;
  if (group && !(group === "Key" && /^[!-~]$/.test(key))) return place;
  if (key === " ") return "space";
  return (shiftKey ? unshifted[shifted.indexOf(key)] : undefined) ?? key;
}

function watchKeys(life: AbortSignal, target: HTMLElement, input: Input): void {
  const { keys } = input;
  /** Which physical key holds each of `keys`, whose name may have changed by the time that it comes up. */
  const codes: string[] = [];
  function releaseAll(): void {
    keys.length = codes.length = 0;
  }

  listen(life, target, "keydown", (event) => {
    if (event.repeat || codes.includes(event.code)) return;
    const name = nameOf(event).toLowerCase();
    codes.push(event.code);
    keys.push(name);
    input.keysPressed.push(name);
  });
  listen(life, target, "keyup", ({ key, code }) => {
    // macOS tells of no key that came up while Command was down.
    if (key === "Meta") releaseAll();
    const index = codes.indexOf(code);
    if (index >= 0) for (const list of [keys, codes]) list.splice(index, 1);
  });
  listen(life, target, "focus", () => (input.focused = true));
  listen(life, target, "blur", () => {
    input.focused = false;
    releaseAll();
  });
}

function watchText(life: AbortSignal, field: HTMLInputElement, input: Input): void {
  function takeText(): void {
    input.text += field.value;
    field.value = "";
  }
  listen(life, field, "compositionend", takeText);
  listen(life, field, "input", (event) => {
    if (!(event as InputEvent).isComposing) takeText();
  });
}

/** A canvas cannot take text, so an unseen field has the focus in its stead. */
export function watchKeyboard(life: AbortSignal, canvas: HTMLCanvasElement, overlay: Overlay, input: Input): void {
  const field = overlay.add("input", "position:absolute;width:1px;padding:0;border:0;opacity:0");
  field.ariaLabel = canvas.ariaLabel ?? "Sketch";
  field.inputMode = "none";
  field.autocomplete = field.autocapitalize = "off";
  watchText(life, field, input);
  watchKeys(life, field, input);
  watchKeys(life, canvas, input);

  // Scripts can focus the canvas, but Tab passes it over: otherwise Shift-Tab could never leave the field.
  borrowAttribute(life, canvas, "tabindex");
  canvas.tabIndex = -1;

  /** Nothing beside an element that is in full screen can have the focus. */
  function focus(): void {
    (canvas.matches(":fullscreen") ? canvas : field).focus({ preventScroll: true });
  }
  for (const type of ["pointerdown", "focus", "fullscreenchange"] as const) listen(life, canvas, type, focus);
  if (canvas.autofocus || document.activeElement === canvas) focus();
}
