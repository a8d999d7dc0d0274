// The only way to the host: the function that build/glue.wat defines.

/** Operations, in the order of the glue's table. */
export const enum Op {
  Put, Take, Size, InputAt, InputSize, Output, Fail, Config, Debug, Info, Warn, Error, Request, Status, Headers,
  BlobSize, BlobRead, BlobCreate, BlobWrite, Random, Poll, RunJob, KeepStack,
}

/** An array is passed as the address of its bytes. */
type Word = number | Uint8Array;

declare global {
  function __spanseal(op: Op, a?: Word, b?: Word, c?: Word, d?: Word): number;
}

const encoder = new TextEncoder();
// A byte order mark is kept, since spans count it.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const encode = (text: string) => encoder.encode(text);
export const decode = (bytes: Uint8Array) => decoder.decode(bytes);

/** Copies bytes or text to a new block of the host's, and returns its handle. */
export function put(content: string | Uint8Array): number {
  const bytes = typeof content === "string" ? encode(content) : content;
  return bytes.length === 0 ? 0 : __spanseal(Op.Put, bytes, bytes.length);
}

/** Returns the bytes of a block, and frees it. */
export function take(block: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(block === 0 ? 0 : __spanseal(Op.Size, block));
  if (block !== 0) __spanseal(Op.Take, block, bytes, bytes.length);
  return bytes;
}

export function input(): Uint8Array {
  const bytes = new Uint8Array(__spanseal(Op.InputSize));
  const keep = 1;
  __spanseal(Op.Take, __spanseal(Op.InputAt), bytes, bytes.length, keep);
  return bytes;
}
