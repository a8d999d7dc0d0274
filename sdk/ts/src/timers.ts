// Timers. Waiting for one is a sleep of the host's, which takes no time unless it is granted.

import { Op } from "./native";

interface Timer {
  id: number;
  due: number;
  /** The interval, if it repeats. */
  every?: number;
  run(): void;
}

/** Earliest first. A timer that is cleared stays, but its id leaves the set. */
const queue: Timer[] = [];
const pending = new Set<number>();
let lastId = 0;
/** The milliseconds slept so far. Work takes none, so that the order of timers is the same everywhere. */
let now = 0;

function schedule(timer: Timer): void {
  queue.splice(queue.findLastIndex((other) => other.due <= timer.due) + 1, 0, timer);
  pending.add(timer.id);
}

const setter = (repeats: boolean) => (callback: (...values: unknown[]) => void, delay?: number, ...values: unknown[]): number => {
  const wait = Number(delay) > 0 && Number(delay) < 2 ** 31 ? Math.ceil(Number(delay)) : 0;
  schedule({ id: ++lastId, due: now + wait, every: repeats ? Math.max(wait, 1) : undefined, run: () => callback(...values) });
  return lastId;
};

export const setTimeout = setter(false);
export const setInterval = setter(true);
export const clearTimeout = (id: number): void => void pending.delete(id);

export function dropTimers(): void {
  queue.length = 0;
  pending.clear();
}

/** Waits for the earliest timer and runs it. It returns false if there is none. */
export function runTimer(): boolean {
  let timer = queue.shift();
  while (timer && !pending.delete(timer.id)) timer = queue.shift();
  if (!timer) return false;
  if (timer.due > now) sleep(timer.due - now);
  now = timer.due;
  if (timer.every !== undefined) schedule({ ...timer, due: now + timer.every });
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
