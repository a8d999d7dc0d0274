// console, which logs into the run's record.

import { Op, put } from "./native";

/** Returns any value as text. It does not throw on a cycle or a BigInt. */
export function show(value: unknown): string {
  if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
  try {
    return JSON.stringify(value, (_, inner) => {
      if (typeof inner === "bigint" || inner instanceof Error) return String(inner);
      return inner instanceof Map || inner instanceof Set ? [...inner] : inner;
    });
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function format([first = "", ...rest]: unknown[]): string {
  const head = typeof first === "string" ? first.replace(/%[sdifoO]/g, (mark) => (rest.length > 0 ? show(rest.shift()) : mark)) : show(first);
  return [head, ...rest.map(show)].join(" ");
}

const logger = (level: Op) => (...values: unknown[]) => void __spanseal(level, put(format(values)));

export const console = {
  trace: logger(Op.Debug),
  debug: logger(Op.Debug),
  log: logger(Op.Info),
  info: logger(Op.Info),
  warn: logger(Op.Warn),
  error: logger(Op.Error),
  assert(condition: unknown, ...values: unknown[]): void {
    if (!condition) console.error("Assertion failed:", ...values);
  },
};
