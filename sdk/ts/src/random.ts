// Random numbers that follow the call's seed. The engine's own Math.random is seeded
// once, at the start, so every call would draw the same.

import { Op } from "./native";

const pool = new Uint32Array(64);
let drawn = pool.length;

/** Drops the numbers that were fetched and not yet drawn. */
export function reseed(): void {
  drawn = pool.length;
}

export function random(): number {
  if (drawn === pool.length) {
    crypto.getRandomValues(pool);
    drawn = 0;
  }
  return ((pool[drawn++] >>> 11) * 2 ** 32 + pool[drawn++]) / 2 ** 53;
}

export const crypto = {
  getRandomValues<View extends ArrayBufferView>(view: View): View {
    __spanseal(Op.Random, new Uint8Array(view.buffer, view.byteOffset, view.byteLength), view.byteLength);
    return view;
  },

  randomUUID(): string {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40; // the version
    bytes[8] = (bytes[8] & 0x3f) | 0x80; // the variant
    const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
