// The module `serve.js`: keeps the sketch of a page that `limn serve` has served up with its files.

import type { Bytes, MountOptions, Sketch } from "../platform/program.ts";

/** What the server sends as soon as a page connects, and after each change. */
interface State {
  /** When this changes, the page itself is out of date. */
  page: string;
  /** All of the program's paths. An address stands for one content. */
  files: [path: string, address: string][];
}

interface Copy {
  address: string;
  bytes: Bytes;
}

type Mount = (canvas: HTMLCanvasElement, options: MountOptions) => Promise<Sketch>;

async function download(address: string): Promise<Copy> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server no longer has ${address}`);
  return { address, bytes: new Uint8Array(await response.arrayBuffer()) };
}

export function follow(canvas: HTMLCanvasElement, mount: Mount): void {
  let page: string | undefined;
  let copies = new Map<string, Copy>();
  let sketch: Sketch | undefined;

  /** Gives the paths that differ. It takes in all of them or none, so the sketch never sees half of a save. */
  async function catchUp({ files }: State): Promise<string[]> {
    const old = copies;
    const entries = files.map(async ([path, address]) => {
      const copy = old.get(path);
      return [path, copy?.address === address ? copy : await download(address)] as const;
    });
    copies = new Map(await Promise.all(entries));
    return [...new Set([...old.keys(), ...copies.keys()])].filter((path) => old.get(path) !== copies.get(path));
  }

  async function takeIn(state: State): Promise<void> {
    if (state.page !== (page ??= state.page)) {
      location.reload();
      return;
    }
    const paths = await catchUp(state);
    if (sketch) {
      if (paths.length > 0) await sketch.reload(paths);
      return;
    }
    sketch = await mount(canvas, { paths: [...copies.keys()], resolve: (path) => copies.get(path)?.bytes });
    canvas.focus();
  }

  let latest: State | undefined;
  let queue = Promise.resolve();
  function hear({ data }: MessageEvent<string>): void {
    const state = (latest = JSON.parse(data) as State);
    // A download fails only if there is a newer state, or if the server has stopped, and then greets the page anew.
    queue = queue.then(() => (state === latest ? takeIn(state) : undefined)).catch(console.info);
  }

  // A browser opens only six connections to a server, so a page that is hidden gives its own up.
  let events: EventSource | undefined;
  function connect(): void {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("events");
    events.onmessage = hear;
  }
  document.addEventListener("visibilitychange", connect);
  connect();
}
