// A list that follows the API's cursors.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { removeItem } from "./items.js";
import { errorState, loadingState } from "./states.js";

// A queue that is worked down to this many rows fetches more, so the keyboard never runs dry.
const LOW_WATER = 3;

/** `fetchPage(cursor)` resolves to the API's `{items, next_cursor}`, and `row` draws an item. */
export function pagedList({ fetchPage, row, empty, signal }) {
  const rows = h("div.rows");
  const footer = h("div.list-footer");
  let cursor = null;
  let loading = false;

  function settle() {
    fill(footer, cursor ? button("Show more", showMore) : !rows.children.length && empty);
  }

  async function fetchMore() {
    if (loading) return;
    loading = true;
    fill(footer, loadingState());
    try {
      let page;
      do {
        page = await fetchPage(cursor);
        cursor = page.next_cursor;
      } while (cursor && !page.items.length && !signal.aborted);
      rows.append(...page.items.map(row));
      settle();
    } catch (problem) {
      fill(footer, errorState(problem, fetchMore));
    } finally {
      loading = false;
    }
  }

  async function showMore() {
    const shown = rows.children.length;
    await fetchMore();
    rows.children[shown]?.focus();
  }

  function remove(element) {
    removeItem(element);
    if (cursor && rows.children.length <= LOW_WATER) fetchMore();
    else if (!loading) settle();
  }

  function restore(element) {
    rows.prepend(element);
    if (!loading) settle();
  }

  fetchMore();
  return { element: h("div", null, rows, footer), rows, remove, restore };
}
