// Lists of facts that keep up with changes.

import { on } from "../core/events.js";
import { focusItem, replaceItem } from "../ui/items.js";
import { pagedList } from "../ui/paged-list.js";
import { factCard } from "./card.js";
import { rereadRelatives } from "./requests.js";

/**
 * A fact leaves the list when it no longer `belongs`, and comes back to its place when it does again.
 * `onChange` is called when the list's facts have changed. The other options are `pagedList`'s.
 */
export function factList({ fetchPage, belongs = () => true, row = factCard, onChange, signal, ...options }) {
  const shown = new Map(); // By uuid: the fact and its element.
  const places = new Map(); // By uuid: where a fact was when it left.

  function draw(fact) {
    const element = row(fact);
    shown.set(fact.uuid, { fact, element });
    return element;
  }

  async function fetchBelonging(cursor, limit) {
    const page = await fetchPage(cursor, limit);
    return { ...page, items: page.items.filter((fact) => belongs(fact) && !shown.has(fact.uuid)) };
  }

  function remove({ uuid }) {
    if (!shown.has(uuid)) return;
    const { element } = shown.get(uuid);
    shown.delete(uuid);
    places.set(uuid, list.remove(element));
    onChange?.();
  }

  function update(fact) {
    if (!belongs(fact)) return remove(fact);
    if (shown.has(fact.uuid)) replaceItem(shown.get(fact.uuid).element, draw(fact));
    else if (places.has(fact.uuid)) list.insert(places.get(fact.uuid), draw(fact));
    else return;
    onChange?.();
  }

  function addSuccessor({ fact, successor }) {
    if (!shown.has(fact.uuid) || !belongs(successor)) return;
    list.insert(shown.get(fact.uuid).element, draw(successor));
    onChange?.();
  }

  const facts = () => [...shown.values()].map(({ fact }) => fact);
  const list = pagedList({ ...options, fetchPage: fetchBelonging, row: draw, onPage: onChange, signal });
  on("fact-changed", update, signal);
  on("fact-deleted", remove, signal);
  on("fact-succeeded", addSuccessor, signal);
  on("decided", (decided) => rereadRelatives(facts(), decided), signal);
  on("undone", ([{ uuid }]) => shown.has(uuid) && focusItem(shown.get(uuid).element), signal);
  return { element: list.element, facts, showUpTo: list.showUpTo, hasMore: list.hasMore };
}

/** Returns the element of such a list, for facts that are already here. */
export const listOfFacts = (facts, options) =>
  factList({ fetchPage: async () => ({ items: facts, next_cursor: null }), ...options }).element;
