// A list that follows the API's cursors.

import { poll, WATCH_MS } from "../core/pacing.js";
import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { removeItem } from "./items.js";
import { errorState, loadingState } from "./states.js";

// A queue that is worked down to this many rows fetches more, so the keyboard never runs dry.
const LOW_WATER = 3;

/**
 * `fetchPage(cursor, limit)` resolves to the API's `{items, next_cursor}`, and `row` draws an item.
 * With `refills`, an empty list keeps asking whether there is something to show.
 */
export function pagedList({ fetchPage, row, empty, onPage, refills = false, signal }) {
  const rows = h("div.rows");
  const footer = h("div.list-footer");
  let cursor = null;
  let loading = null;

  function settle() {
    fill(footer, cursor ? button("Show more", showMore) : !rows.children.length && empty);
  }

  async function append(limit) {
    let page;
    do {
      page = await fetchPage(cursor, limit);
      cursor = page.next_cursor;
    } while (cursor && !page.items.length && !signal.aborted);
    rows.append(...page.items.map(row));
    if (!page.items.length && footer.firstChild === empty) return;
    settle();
    onPage?.();
  }

  function fetchMore(limit) {
    if (loading) return loading;
    fill(footer, loadingState());
    loading = append(limit)
      .catch((problem) => fill(footer, errorState(problem, () => fetchMore())))
      .finally(() => (loading = null));
    return loading;
  }

  async function showMore() {
    const shown = rows.children.length;
    await fetchMore();
    rows.children[shown]?.focus();
  }

  async function showUpTo(total) {
    await loading;
    if (cursor && rows.children.length < total) await fetchMore(total - rows.children.length);
  }

  /** Returns a marker of the row's place, for `insert`. */
  function remove(element) {
    const place = document.createComment("");
    element.before(place);
    removeItem(element);
    if (cursor && rows.children.length <= LOW_WATER) fetchMore();
    else if (!loading) settle();
    return place;
  }

  function insert(place, element) {
    place.before(element);
    if (!loading) settle();
  }

  async function refill() {
    if (loading || footer.firstChild !== empty) return;
    await (loading = append().finally(() => (loading = null)));
  }

  fetchMore();
  if (refills) poll(refill, WATCH_MS, signal);
  return { element: h("div", null, rows, footer), remove, insert, showUpTo, hasMore: () => Boolean(cursor) };
}
