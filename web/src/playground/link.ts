// A sketch's whole text as part of an address: deflated, in base 64. It follows the "#", so no server sees it.

async function through(transform: GenericTransformStream, contents: BlobPart): Promise<Uint8Array> {
  return new Uint8Array(await new Response(new Blob([contents]).stream().pipeThrough(transform)).arrayBuffer());
}

export async function pack(text: string): Promise<string> {
  const bytes = await through(new CompressionStream("deflate-raw"), text);
  const digits = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** It rejects if the link was cut short or changed. */
export async function unpack(digits: string): Promise<string> {
  const bytes = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  return new TextDecoder().decode(await through(new DecompressionStream("deflate-raw"), bytes));
}
