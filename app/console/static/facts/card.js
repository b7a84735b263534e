// A fact as a row.

import { route } from "../core/route.js";
import { hasEnded } from "../core/time.js";
import { shorten } from "../core/words.js";
import { h } from "../ui/dom.js";
import { storedText } from "../ui/stored-text.js";
import { factActions } from "./actions.js";
import { openFact } from "./panel.js";
import { ends, standing } from "./summary.js";

const SHOWN_CHARACTERS = 600;

/** `cameIn` adds when memory learned the fact. */
export function factCard(fact, { actions = factActions(fact), detail, checkbox, cameIn, onEntity } = {}) {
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
  const body = h("div.fact-body", null, opener, standing(fact, cameIn), ends(fact, onEntity));
  const card = h("article.fact", attributes, checkbox, body, detail, actions);
  card.classList.toggle("approved", fact.approved);
  card.classList.toggle("ended", hasEnded(fact));
  return card;
}
