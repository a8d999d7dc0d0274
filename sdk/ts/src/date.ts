// A date that is set to NaN must become invalid. QuickJS-NG 0.18 returns NaN but keeps
// the old date, so date-fns would parse any word as 1 January 1970.

type Setter = (this: Date, ...values: number[]) => number;

export function mendDateSetters(): void {
  const methods = Date.prototype as unknown as Record<string, Setter>;
  const { setTime } = methods;
  for (const name of Object.getOwnPropertyNames(methods).filter((name) => name.startsWith("set"))) {
    const set = methods[name];
    methods[name] = function (...values) {
      const time = set.apply(this, values);
      return Number.isNaN(time) ? setTime.call(this, NaN) : time;
    };
  }
}
