import { el, fill } from "./dom.js";
import { action, outcomeSlot } from "./loading.js";

/** @import { Content } from "./dom.js" */

/**
 * Returns a list that grows by a page at a time.
 * @param {(after: string) => Promise<{rows: HTMLElement[], next?: string}>} page
 * @param {Content} ifEmpty
 */
export async function pagedList(page, ifEmpty) {
  const first = await page("");
  if (first.rows.length === 0) return ifEmpty;
  const list = el("ul", "list", first.rows);
  const footer = el("div", "row centred");
  const outcome = outcomeSlot();

  /** @param {string} [after] */
  function offer(after) {
    fill(footer, after && action("Show more", outcome, async () => {
      fill(footer); // a second press would add the page twice
      const { rows, next } = await page(after);
      list.append(...rows);
      rows[0]?.querySelector("a")?.focus();
      offer(next);
      return null;
    }));
  }
  offer(first.next);
  return [list, footer, outcome];
}
