// Lists of facts that keep up with changes.

import { on } from "../core/events.js";
import { replaceItem } from "../ui/items.js";
import { pagedList } from "../ui/paged-list.js";
import { factCard } from "./card.js";

/** A fact leaves the list when it no longer `belongs`, and comes back when it does again. */
export function factList({ fetchPage, empty, belongs = () => true, onEntity, signal }) {
  const row = (fact) => factCard(fact, { onEntity });
  const fetchBelonging = async (cursor) => {
    const page = await fetchPage(cursor);
    return { ...page, items: page.items.filter(belongs) };
  };
  const list = pagedList({ fetchPage: fetchBelonging, row, empty, signal });
  const cardOf = (fact) => list.rows.querySelector(`[data-fact="${CSS.escape(fact.uuid)}"]`);
  const left = new Set();

  on("fact-changed", (fact) => {
    const card = cardOf(fact);
    if (card && belongs(fact)) {
      replaceItem(card, row(fact));
    } else if (card) {
      left.add(fact.uuid);
      list.remove(card);
    } else if (belongs(fact) && left.delete(fact.uuid)) {
      list.restore(row(fact));
    }
  }, signal);
  on("fact-deleted", (fact) => cardOf(fact) && list.remove(cardOf(fact)), signal);
  return list.element;
}

/** The same for facts that are already here. */
export const listOfFacts = (facts, options) =>
  factList({ fetchPage: async () => ({ items: facts, next_cursor: null }), ...options });
