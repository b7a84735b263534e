// A fact as a row, and lists of such rows that keep up with changes.

import { on } from "../core/events.js";
import { route } from "../core/route.js";
import { hasEnded } from "../core/time.js";
import { shorten } from "../core/words.js";
import { h } from "../ui/dom.js";
import { replaceItem } from "../ui/items.js";
import { pagedList } from "../ui/paged-list.js";
import { storedText } from "../ui/stored-text.js";
import { factActions } from "./actions.js";
import { openFact } from "./panel.js";
import { ends, standing } from "./summary.js";

const SHOWN_CHARACTERS = 600;

export function factCard(fact, { actions = factActions(fact), detail, onEntity } = {}) {
  const text = shorten(fact.fact, SHOWN_CHARACTERS);
  const opener = h(
    "button.statement.stored",
    { type: "button", "aria-keyshortcuts": "Enter", onclick: () => openFact(fact.uuid) },
    storedText(text),
    text !== fact.fact && h("span.cut", null, " There is more: open it to read it all."),
  );
  const attributes = {
    tabindex: -1,
    "data-item": true,
    "data-fact": fact.uuid,
    "aria-current": fact.uuid === route.fact && "true",
  };
  const body = h("div.fact-body", null, opener, standing(fact), ends(fact, onEntity));
  const card = h("article.fact", attributes, body, detail, actions);
  card.classList.toggle("approved", fact.approved);
  card.classList.toggle("ended", hasEnded(fact));
  return card;
}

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
