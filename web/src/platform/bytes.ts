// Looking into binary files.

/** Each of the signature's characters stands for one byte. */
export function hasSignature(bytes: Uint8Array, signature: string, offset = 0): boolean {
  return String.fromCharCode(...bytes.subarray(offset, offset + signature.length)) === signature;
}

export function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}
