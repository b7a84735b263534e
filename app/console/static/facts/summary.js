// A fact at a glance: its approval, source and validity, and what it joins.

import { href } from "../core/route.js";
import { formatDay, hasEnded, heldAt } from "../core/time.js";
import { relationWords, SOURCE_NAMES } from "../core/words.js";
import { badge } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { storedName } from "../ui/stored-text.js";

function validity(fact) {
  const from = formatDay(fact.valid_at);
  const until = fact.invalid_at && formatDay(fact.invalid_at);
  if (hasEnded(fact)) {
    return fact.valid_at === fact.invalid_at ? `Never held (dated ${from})` : `${from} – ${until}`;
  }
  return `${heldAt(fact, Date.now()) ? "Since" : "From"} ${from}${until ? `, until ${until}` : ""}`;
}

export const sourceBadge = (source) => badge("neutral", SOURCE_NAMES[source]);

export function standing(fact) {
  return h(
    "div.standing",
    null,
    fact.approved ? badge("success", "Approved", "check") : badge("outline", "Unapproved"),
    sourceBadge(fact.source),
    fact.conflict_uuids.length > 0 && badge("warning", "In conflict", "alert"),
    hasEnded(fact) && badge("neutral", "Ended", "jobs"),
    h("span.validity", null, validity(fact)),
  );
}

/** Each end is a link into the graph, or calls `onEntity` where the graph is already open. */
export function ends(fact, onEntity) {
  const end = (entity) =>
    onEntity
      ? h("button.link", { type: "button", onclick: () => onEntity(entity) }, storedName(entity.name))
      : h("a", { href: href("graph", { entity: entity.uuid }) }, storedName(entity.name));
  const joinsTwo = fact.source_entity.uuid !== fact.target_entity.uuid;
  return h(
    "div.ends",
    null,
    end(fact.source_entity),
    joinsTwo && [h("span", null, `${relationWords(fact.relation)} →`), end(fact.target_entity)],
    fact.tags.map((tag) => h("span.tag", null, "#", storedName(tag))),
  );
}
