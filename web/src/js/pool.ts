// Keeps the device's buffers and textures for a few submissions after they were last needed.

type Memory = GPUBuffer | GPUTexture;

const spareLifetime = 6;

/** What it gives may hold anything. */
export class Pool {
  readonly #device: GPUDevice;
  readonly #keys = new WeakMap<Memory, string>();
  #spares: { memory: Memory; left: number }[] = [];
  #released: Memory[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  buffer(size: number, usage: GPUBufferUsageFlags): GPUBuffer {
    return this.#take(`${size} ${usage}`, () => this.#device.createBuffer({ size, usage }));
  }

  texture(descriptor: GPUTextureDescriptor): GPUTexture {
    return this.#take(JSON.stringify(descriptor), () => this.#device.createTexture(descriptor));
  }

  /** It is lent again only after the next submission, so the queue may write to whatever has just been taken. */
  release(...memories: (Memory | undefined)[]): void {
    for (const memory of memories) if (memory) this.#released.push(memory);
  }

  /** What a transaction released is still in use if that was dropped. */
  endTransaction(submitted: boolean): void {
    if (this.#spares.length + this.#released.length === 0) return;
    for (const spare of this.#spares) if (--spare.left === 0) spare.memory.destroy();
    this.#spares = this.#spares.filter((spare) => spare.left > 0);
    if (submitted) for (const memory of this.#released) this.#spares.push({ memory, left: spareLifetime });
    this.#released = [];
  }

  #take<Wanted extends Memory>(key: string, create: () => Wanted): Wanted {
    const index = this.#spares.findLastIndex((spare) => this.#keys.get(spare.memory) === key);
    const memory = index < 0 ? create() : (this.#spares.splice(index, 1)[0]?.memory as Wanted);
    this.#keys.set(memory, key);
    return memory;
  }
}
