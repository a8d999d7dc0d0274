// What a plugin imports from "spanseal". Logs and HTTP are the globals console and fetch.

import { Op, decode, encode, put, take } from "./native";

export { Blob, type Part } from "./blob";
export type * from "./messages";
export { secret } from "./secret";

/** Returns a value of the plugin's config. An empty one counts as unset. */
export function config(key: string): string | undefined {
  return decode(take(__spanseal(Op.Config, put(key)))) || undefined;
}

/** Returns the length of a text in UTF-8. Spans count these bytes, not what a string's length does. */
export function byteLength(text: string): number {
  return encode(text).length;
}
