// Open conflicts, with the two facts and their evidence side by side.

import { change, get, path } from "../core/api.js";
import { emit, on } from "../core/events.js";
import { can } from "../core/session.js";
import { formatDay } from "../core/time.js";
import { relationWords } from "../core/words.js";
import { confirmWithReason, quote } from "../facts/actions.js";
import { factCard } from "../facts/card.js";
import { evidenceOf } from "../facts/evidence.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { replaceItem } from "../ui/items.js";
import { pagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { storedName } from "../ui/stored-text.js";
import { toast } from "../ui/toast.js";

const PAGE_SIZE = 10;

function resolve(conflict, kept) {
  const dropped = conflict.facts.find((fact) => fact.uuid !== kept.uuid);
  const overlap = Math.max(...conflict.facts.map((fact) => Date.parse(fact.valid_at)));
  confirmWithReason({
    title: "Resolve this conflict?",
    content: [
      h("div", null, h("h3", null, "Keep"), quote(kept)),
      h("div", null, h("h3", null, `End as of ${formatDay(overlap)}`), quote(dropped)),
      dropped.approved && h("p.notice", null, "The fact that will end is an approved one."),
    ],
    verb: "Resolve",
    work: (reason) => change("POST", path`conflicts/${conflict.uuid}/resolve`, { body: { keep: kept.uuid, reason } }),
    done: ({ facts }) => {
      for (const fact of facts) emit("fact-changed", fact);
      toast("Conflict resolved.");
    },
  });
}

function side(conflict, fact) {
  const keep = can("approve") && button("Keep this one", () => resolve(conflict, fact), { key: "c" });
  return factCard(fact, { detail: evidenceOf(fact, 1), actions: h("div.actions", null, keep) });
}

function comparison(conflict, remove, signal) {
  const [{ source_entity, relation }] = conflict.facts;
  const sides = h("div.sides", null, conflict.facts.map((fact) => side(conflict, fact)));
  const title = h("h2", null, storedName(source_entity.name), ` · ${relationWords(relation)}`);
  const header = h("header", null, title, h("small", null, `Found ${formatDay(conflict.created_at)}`));
  const element = h("section.conflict", { tabindex: -1 }, header, sides);

  const update = (stillOpen) => (fact) => {
    const index = conflict.facts.findIndex(({ uuid }) => uuid === fact.uuid);
    if (index < 0 || !element.isConnected) return;
    if (!stillOpen(fact)) return remove(element);
    conflict.facts[index] = fact;
    replaceItem(sides.children[index], side(conflict, fact));
  };
  on("fact-changed", update((fact) => fact.conflict_uuids.includes(conflict.uuid)), signal);
  on("fact-deleted", update(() => false), signal);
  return element;
}

export function conflictList(signal) {
  const advice = "When two facts cannot both hold and neither may end the other, you decide here.";
  const list = pagedList({
    fetchPage: (cursor) => get("conflicts", { limit: PAGE_SIZE, cursor }),
    row: (conflict) => comparison(conflict, list.remove, signal),
    empty: emptyState("check", "No open conflicts", advice),
    signal,
  });
  return h("div.conflicts", null, list.element);
}
