// All that a sketch holds is tied to one signal, so that aborting it leaves nothing behind.

export function onEnd(life: AbortSignal, end: () => void): void {
  if (life.aborted) end();
  else life.addEventListener("abort", end);
}

export function listen<Type extends keyof HTMLElementEventMap>(
  life: AbortSignal,
  target: HTMLElement,
  type: Type,
  listener: (event: HTMLElementEventMap[Type]) => void,
): void {
  target.addEventListener(type, listener, { signal: life, passive: false });
}

/** Sets a property of an element that belongs to the page, and later gives it back as it was. */
export function borrowStyle(life: AbortSignal, { style }: HTMLElement, property: string, value: string): void {
  const before = style.getPropertyValue(property);
  style.setProperty(property, value);
  onEnd(life, () => {
    style.setProperty(property, before);
  });
}

/** The attribute may then be changed at will. */
export function borrowAttribute(life: AbortSignal, element: HTMLElement, name: string): void {
  const before = element.getAttribute(name);
  onEnd(life, () => {
    if (before === null) element.removeAttribute(name);
    else element.setAttribute(name, before);
  });
}
