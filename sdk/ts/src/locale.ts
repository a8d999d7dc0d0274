// The engine has no Intl, and its methods that take a locale ignore it. A refusal is
// better than a sum or a date in the wrong form, or a list in the wrong order.

type Method = (this: unknown, ...values: unknown[]) => unknown;

export function refuseLocales(): void {
  const formats = ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"];
  for (const name of formats) refuse(Date.prototype, name, 0);
  for (const owner of [Number, BigInt, Array]) refuse(owner.prototype, "toLocaleString", 0);
  refuse(String.prototype, "localeCompare", 1);
}

/** Lets a method take no arguments beyond its first few. */
function refuse(owner: object, name: string, allowed: number): void {
  const plain = (owner as Record<string, Method>)[name];
  function value(this: unknown, ...values: unknown[]): unknown {
    if (values.slice(allowed).some((value) => value !== undefined)) {
      throw new RangeError(`${name} can take no locale or options, since there is no Intl; use a library`);
    }
    return plain.apply(this, values);
  }
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
