// The WASM core, as the session sees it. `src/web/core.cpp` has the functions that this calls.

import type { Core, Diagnostic, Input, Offer, Services, Value } from "../platform/core.ts";
import { pageImports, type Shared } from "./page.ts";
import { Memory, type Reader, Writer } from "./parcel.ts";
import { Form, readDiagnostic, writeInput } from "./records.ts";
import { openWebGl2 } from "./webgl2.ts";
import { openWebGpu } from "./webgpu.ts";

export interface Options {
  backend: Offer["backend"];
  /** The path of the program's entry file. */
  entry: string;
  /** Holds `BACKEND.js` and `BACKEND.wasm`. */
  folder: URL;
}

interface Module {
  _limn_inbox(words: number): number;
  _limn_open(): number;
  _limn_start(): number;
  _limn_frame(step: number): number;
  _limn_get(): number;
  _limn_set(): number;
  _limn_changed(): void;
}

const widgetKinds = ["slider", "toggle", "color"] as const;

const setting = (name: string, value: Value) => `${name}=${String(value)}`;

export async function start(services: Services, { backend: api, entry, folder }: Options): Promise<Core> {
  const { canvas } = services;
  const variables = new Form();
  const calls = new Form();
  let programErrors: Diagnostic[] = [];
  /** The first that the device or the core itself met. A save clears it, unless the core has stopped for good. */
  let fault: Diagnostic | undefined;
  let state: "new" | "running" | "dead" = "new";

  function showErrors(errors = programErrors): void {
    programErrors = errors;
    services.showErrors(fault ? [...errors, fault] : errors);
  }
  function fail(diagnostic: Diagnostic): void {
    if (fault) return;
    services.report((fault = diagnostic));
    showErrors();
  }
  const onDeviceError = (message: string) => {
    fail({ id: "device-failed", message, severity: "error" });
  };

  const loading = import(new URL(`${api}.js`, folder).href) as Promise<{ default: (given: object) => Promise<Module> }>;
  const backend = api === "webgpu" ? openWebGpu(canvas, onDeviceError) : openWebGl2(canvas);
  const shared: Shared = { variables, calls, sources: new Map(), showErrors };
  let memory!: Memory;
  let module: Module;
  try {
    const limn = {
      ...backend.imports,
      page: (buffer: () => ArrayBuffer) => pageImports((memory = new Memory(buffer)), services, shared),
    };
    [module] = await Promise.all([loading.then((loaded) => loaded.default({ limn })), backend.opened]);
    const refusal = errorOf(module._limn_open());
    if (refusal) throw new Error(refusal.message);
  } catch (error) {
    backend.dispose();
    throw error;
  }

  const parcel = new Writer();
  function send(): void {
    const address = module._limn_inbox(parcel.length);
    memory.words.set(parcel.words, address >>> 2);
    parcel.length = 0;
  }
  function errorOf(answer: number): Diagnostic | undefined {
    const from = memory.read(answer);
    return from.flag() ? undefined : readDiagnostic(from);
  }
  function expect(answer: number): Reader {
    const from = memory.read(answer);
    if (from.flag()) return from;
    throw new TypeError(readDiagnostic(from).message);
  }

  /** After a trap or a lack of memory, nothing in the module can be trusted. */
  function guarded(call: () => Diagnostic | undefined): void {
    if (state === "dead") return;
    try {
      const error = call();
      if (error) fail(error);
    } catch (error) {
      state = "dead";
      fault = undefined;
      fail({ id: "crashed", message: `the program cannot go on: ${String(error)}`, severity: "error" });
    }
  }

  function runFrame(input: Input, paused: boolean): Diagnostic | undefined {
    if (state === "new") {
      const settings = Object.entries(services.values).map(([name, value]) => setting(name, value));
      parcel.text(entry).word(!!services.media).word(!!services.showControls).word(!!services.trace).texts(settings);
      send();
      const refusal = errorOf(module._limn_start());
      state = refusal ? "dead" : "running";
      if (refusal) return refusal;
    }
    writeInput(parcel.word(paused), input);
    variables.writeEdits(parcel);
    calls.writeEdits(parcel);
    send();
    return errorOf(module._limn_frame(input.step));
  }

  /** Variables have no values until their initialisers have run, which a paused frame sees to. */
  function askAbout(text: string): void {
    if (state === "new") guarded(() => runFrame(stillInput(canvas), true));
    if (state === "dead") throw new TypeError("the program is not running, so it has no variables");
    parcel.text(text);
    send();
  }

  return {
    ready: () => backend.ready(),
    finished: () => backend.finished(),
    frame(input) {
      guarded(() => runFrame(input, false));
    },
    get(name) {
      askAbout(name);
      const from = expect(module._limn_get());
      const kind = from.pick(widgetKinds);
      const integer = from.flag();
      const numbers = from.list(() => (integer ? from.integer() : from.real()));
      if (kind === "color") return numbers;
      return kind === "toggle" ? numbers[0] !== 0 : (numbers[0] as number);
    },
    set(name, value) {
      askAbout(setting(name, value));
      expect(module._limn_set());
    },
    changed(paths) {
      if (state !== "running") return;
      fault = undefined;
      showErrors();
      guarded(() => {
        for (const path of paths) {
          parcel.text(path);
          send();
          module._limn_changed();
        }
        return undefined;
      });
    },
    dispose() {
      state = "dead";
      for (const source of shared.sources.values()) source.close();
      backend.dispose();
    },
  };
}

function stillInput({ width, height }: HTMLCanvasElement): Input {
  const buttons = { pointerDown: false, rightDown: false, middleDown: false, pointerPressed: false };
  const keys = { keys: [], keysPressed: [], text: "" };
  const page = { focused: true, visible: true };
  return { ...buttons, ...keys, ...page, size: [width || 1, height || 1], step: 1 / 60, pointer: [0, 0], touches: [], wheel: 0 };
}
