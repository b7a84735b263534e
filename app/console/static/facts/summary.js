// A fact at a glance: its approval, source and validity, and what it joins.

import { href } from "../core/route.js";
import { formatDay, formatRecent, hasEnded, neverHeld, statusOf } from "../core/time.js";
import { relationWords, SOURCE_NAMES } from "../core/words.js";
import { badge } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { storedName } from "../ui/stored-text.js";

export function validity(fact) {
  const from = formatDay(fact.valid_at);
  const until = fact.invalid_at && formatDay(fact.invalid_at);
  if (hasEnded(fact)) return neverHeld(fact) ? `Never held (dated ${from})` : `${from} – ${until}`;
  return `${statusOf(fact) === "future" ? "From" : "Since"} ${from}${until ? `, until ${until}` : ""}`;
}

export const sourceBadge = (source) => badge("neutral", SOURCE_NAMES[source]);

function approvalBadge(fact) {
  if (fact.approved) return badge("success", "Approved", "check");
  if (fact.proposed) return badge("accent", "Proposed rule");
  return badge("outline", fact.reviewed ? "Set aside" : "Unapproved");
}

function timeBadge(fact) {
  if (hasEnded(fact)) return badge("strong", "Ended", "jobs");
  if (statusOf(fact) === "future") return badge("accent", "Not yet in force", "jobs");
  return fact.outdated_by && badge("warning", "Probably outdated", "alert");
}

export function standing(fact, cameIn = false) {
  const names = fact.applies_to.map((name, index) => [index > 0 && "; ", storedName(name)]);
  return h(
    "div.standing",
    null,
    approvalBadge(fact),
    sourceBadge(fact.source),
    fact.pinned && badge("accent", "Pinned", "pin"),
    names.length > 0 && badge("accent", h("span.binding", null, "Applies to ", names)),
    fact.conflict_uuids.length > 0 && badge("warning", "In conflict", "alert"),
    timeBadge(fact),
    h("span.validity", null, validity(fact)),
    cameIn && h("time", { datetime: fact.created_at }, `Came in ${formatRecent(fact.created_at)}`),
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
