// Plays a sound by the program's clock.

/** In seconds. */
const largestDrift = 1 / 8;

/** They run by their own clock, leap when they are too far from the program's, and fall silent when that stands. */
export class Speakers {
  #context: AudioContext | undefined;
  #player: AudioBufferSourceNode | undefined;
  /** The program's time less the context's, as the player has it. */
  #offset = NaN;
  #silentAt = 0;

  constructor(readonly sound: AudioBuffer) {}

  follow(time: number): void {
    // A browser lets no page make a sound before its visitor has clicked or typed.
    if (!navigator.userActivation.hasBeenActive) return;
    const context = (this.#context ??= new AudioContext());
    if (context.state !== "running") return;
    const now = context.currentTime;
    if (now >= this.#silentAt || Math.abs(now + this.#offset - time) > largestDrift) {
      this.#player?.stop();
      this.#player = new AudioBufferSourceNode(context, { buffer: this.sound, loop: true });
      this.#player.connect(context.destination);
      this.#player.start(now, time % this.sound.duration);
      this.#offset = time - now;
    }
    // Each call puts off the stop that the last one set.
    this.#silentAt = now + 2 * largestDrift;
    this.#player?.stop(this.#silentAt);
  }

  close(): void {
    void this.#context?.close();
  }
}
