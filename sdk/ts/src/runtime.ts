// Runs before the plugin's own code. It adds the globals that the engine lacks, and
// turns each call from the host into a call of a handler.

import { console, show } from "./console";
import { mendDateSetters } from "./date";
import { Request, Response, fetch } from "./fetch";
import { refuseLocales } from "./locale";
import { Op, decode, encode, input, put } from "./native";
import { crypto, random, reseed } from "./random";
import { clearTimeout, dropTimers, runTimer, setInterval, setTimeout } from "./timers";

type Format = "json" | "text" | "bytes";
type Entry = [handler: (input: unknown) => unknown, input: Format, output: Format];

let entries: Entry[] = [];
/** What the plugin's top level threw, which fails every call. */
let failedStart: { error: unknown } | undefined;
/** The reasons of promises that were rejected with nothing to catch them. */
const unhandled = new Map<Promise<unknown>, unknown>();
/** Kept for the host, which reads it when it traces the call. */
let lastStack: Uint8Array;

Object.assign(globalThis, { self: globalThis, console, crypto, fetch, Request, Response, setTimeout, setInterval, clearTimeout, clearInterval: clearTimeout });
Object.assign(Error, { stackTraceLimit: 32 });
Math.random = random;
mendDateSetters();
refuseLocales();
Object.assign(__spanseal, { start, call, rejected, exhausted: keepStack });

/** The build passes the plugin's functions here, in the order of their exports. */
export function serve(functions: Entry[]): void {
  entries = functions;
}

function start(evaluation: Promise<unknown>): void {
  // The engine makes each built-in function when it is first read. Better now than in every call.
  for (const builtIn of [Object, Array, String, Number, RegExp, Map, Set, Promise, Date, JSON, Math, TextEncoder, TextDecoder]) {
    for (const owner of [builtIn, "prototype" in builtIn ? builtIn.prototype : {}]) Object.getOwnPropertyDescriptors(owner);
  }
  try {
    settle(evaluation);
  } catch (error) {
    failedStart = { error };
  }
}

/** Returns the status of the call. */
function call(number: number): number {
  try {
    if (failedStart) throw failedStart.error;
    // Nothing is left over from the top level, nor on stock Extism from an earlier call.
    reseed();
    dropTimers();
    unhandled.clear();
    const [handler, takes, gives] = entries[number];
    if (typeof handler !== "function") throw new TypeError(`the export of this name is no function, but ${show(handler)}`);
    const output = write(settle(handler(read(input(), takes))), gives);
    __spanseal(Op.Output, put(output), output.length);
    return 0;
  } catch (error) {
    keepStack(error);
    const cause = error instanceof Error && error.cause !== undefined ? `, caused by ${show(error.cause)}` : "";
    __spanseal(Op.Fail, put(`Uncaught ${show(error)}${cause}`));
    return 1;
  }
}

function rejected(promise: Promise<unknown>, reason: unknown, isHandled: number): void {
  if (isHandled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

function read(bytes: Uint8Array, format: Format): unknown {
  if (format === "bytes") return bytes;
  return format === "text" ? decode(bytes) : JSON.parse(decode(bytes));
}

function write(value: unknown, format: Format): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (format === "json") return encode(JSON.stringify(value) ?? "null");
  if (typeof value !== "string") throw new TypeError(`the handler must return ${format}, and returned ${typeof value}`);
  return encode(value);
}

/** Runs promises' jobs and timers until a value is there, and returns it. */
function settle(value: unknown): unknown {
  let outcome: (() => unknown) | undefined;
  if (typeof (value as PromiseLike<unknown> | undefined)?.then === "function") {
    Promise.resolve(value).then(
      (result) => (outcome = () => result),
      (error) => (outcome = () => { throw error; }),
    );
  } else {
    outcome = () => value;
  }
  for (;;) {
    while (__spanseal(Op.RunJob));
    if (unhandled.size > 0) throw unhandled.values().next().value;
    if (outcome) return outcome();
    if (!runTimer()) throw new Error("a promise is awaited that nothing can settle");
  }
}

function keepStack(error: unknown): void {
  lastStack = encode(error instanceof Error ? String(error.stack) : "");
  __spanseal(Op.KeepStack, lastStack, lastStack.length);
}
