// Each case of the probe is a way in which a script may end. A comment that names
// a case marks the line at which its stack must start.

import { Blob, config, secret } from "spanseal";

if (config("broken")) throw new RangeError("at the top"); // start

let calls = 0;
const nest = (depth: number): number => (depth === 0 ? 0 : nest(depth - 1) + 1); // recursion
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const cases: Record<string, () => unknown> = {
  state: () => ++calls,
  deep: () => nest(300),
  recursion: () => nest(Infinity),
  loop: () => { for (;;); }, // loop
  allocation: () => new Uint8Array(2e9), // allocation
  async late() {
    await sleep(1);
    return new Uint8Array(2e9); // late
  },
  async rejection() {
    await sleep(1);
    throw new Error("né"); // rejection
  },
  lost: () => void Promise.reject(new Error("nobody waits")), // lost
  caught: () => Promise.reject(new Error("no")).catch(() => "caught"),
  stuck: () => new Promise(() => {}),
  mistyped: () => JSON.parse("{}").missing.member, // mistyped
  async timers() {
    const order: number[] = [], start = Date.now();
    clearTimeout(setTimeout(() => order.push(0), 1));
    await Promise.all([60_000, 5, 20].map((wait) => sleep(wait).then(() => order.push(wait))));
    await new Promise((resolve) => setInterval(() => order.push(1) === 5 && resolve(0), 1));
    return [order, Math.floor((Date.now() - start) / 1000)];
  },
  random: () => [Math.random(), crypto.randomUUID()],
  globals: () => [
    new URL("../é?q=a b", "https://example.com/a/b/c").href,
    new TextDecoder().decode(new TextEncoder().encode("né😀")),
    structuredClone(new Map([[1, atob("YQ==")]])).get(1),
    new Date(2030, 0, 31).toISOString(),
  ],
  dates: () =>
    [2030, NaN].map((year) => {
      const date = new Date(0);
      date.setUTCFullYear(year, 1, 2);
      return date;
    }),
  locales: () =>
    [() => (1234.5).toLocaleString("de"), () => "a".localeCompare("b", undefined, { numeric: true }), () => (1234.5).toLocaleString()].map((use) => {
      try {
        return use();
      } catch (error) {
        return (error as Error).name;
      }
    }),
  async relay() {
    console.warn("asking %s", "now", { tries: 1n });
    const reply = await fetch(config("url")!, { method: "post", headers: { "X-Key": secret("probe") }, body: "nineteen bytes: né" });
    return [reply.status, reply.ok, reply.headers.get("x-reply"), await reply.text()];
  },
  async form() {
    const values = new URLSearchParams({ key: secret("probe", "key"), q: "{{secret:probe}}" });
    return (await fetch(`${config("url")}/form?${values}`, { method: "POST", body: values })).text();
  },
  blobs() {
    const made = Blob.create();
    for (const { id, title, text, offset } of new Blob(0).parts()) made.append(id + title + text + offset);
    return made.number;
  },
};

export const run = (name: string) => cases[name]();

export const echo = (text: string) => text;
