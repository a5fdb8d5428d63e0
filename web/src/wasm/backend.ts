/** What keeps a backend's device for a WASM module, and replaces it when it is lost. */
export interface Backend {
  /** The backend's part of `Module.limn`. */
  imports: object;
  /** Rejects if there is no device to be had. */
  opened: Promise<void>;
  /** False while the GPU is too far behind, or a lost device has not been replaced. */
  ready(): boolean;
  /** Settles when all that was submitted has finished, or been lost, and the backend is `ready`. */
  finished(): Promise<void>;
  dispose(): void;
}
