// Timers. Waiting for one is a sleep of the host's, which takes no time unless it is granted.

import { Op } from "./native";

interface Timer {
  due: number;
  /** The interval, if it repeats. */
  every?: number;
  run(): void;
}

const timers = new Map<number, Timer>();
let lastId = 0;
/** The milliseconds slept so far. Work takes none, so that the order of timers is the same everywhere. */
let now = 0;

const setter = (repeats: boolean) => (callback: (...values: unknown[]) => void, delay?: number, ...values: unknown[]): number => {
  const wait = Number(delay) > 0 && Number(delay) < 2 ** 31 ? Math.ceil(Number(delay)) : 0;
  timers.set(++lastId, { due: now + wait, every: repeats ? Math.max(wait, 1) : undefined, run: () => callback(...values) });
  return lastId;
};

export const setTimeout = setter(false);
export const setInterval = setter(true);
export const clearTimeout = (id: number): void => void timers.delete(id);

/** Waits for the earliest timer and runs it. It returns false if there is none. */
export function runTimer(): boolean {
  if (timers.size === 0) return false;
  const [id, timer] = [...timers].reduce((earliest, next) => (next[1].due < earliest[1].due ? next : earliest));
  if (timer.due > now) sleep(timer.due - now);
  now = timer.due;
  if (timer.every === undefined) timers.delete(id);
  else timer.due += timer.every;
  timer.run();
  return true;
}

function sleep(milliseconds: number): void {
  // One subscription of WASI's poll_oneoff, to the monotonic clock.
  const subscription = new DataView(new ArrayBuffer(48));
  subscription.setUint32(16, 1, true);
  subscription.setBigUint64(24, BigInt(milliseconds) * 1_000_000n, true);
  __spanseal(Op.Poll, new Uint8Array(subscription.buffer), new Uint8Array(32));
}
