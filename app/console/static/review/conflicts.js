// Open conflicts, with the two facts and their evidence side by side.

import { get, path } from "../core/api.js";
import { on } from "../core/events.js";
import { href } from "../core/route.js";
import { can } from "../core/session.js";
import { formatDay } from "../core/time.js";
import { quoted, relationWords } from "../core/words.js";
import { factCard } from "../facts/card.js";
import { confirmWithReason, quote } from "../facts/decisions.js";
import { evidenceOf } from "../facts/evidence.js";
import { announce, changeFacts, reread, rereadRelatives } from "../facts/requests.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { replaceItem } from "../ui/items.js";
import { pagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { storedName } from "../ui/stored-text.js";

const PAGE_SIZE = 10;
const COUNTED = 20;

/** Resolves to the number of open conflicts as text, such as "3" or "20+". */
export async function countConflicts() {
  const { items, next_cursor } = await get("conflicts", { limit: COUNTED });
  return `${items.length}${next_cursor ? "+" : ""}`;
}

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
    work: (reason) => {
      // The service checks only the kept fact's ETag. A copy has none, so the other is read and compared.
      const body = { keep: kept.uuid, reason };
      return changeFacts([kept, { ...dropped }], "POST", path`conflicts/${conflict.uuid}/resolve`, { body });
    },
    onProblem: ({ code }) => code === "stale" && Promise.allSettled(conflict.facts.map(reread)),
    done: ({ facts }) => announce(facts, `Kept ${quoted(kept.fact)}`),
  });
}

function side(conflict, fact, brief) {
  const keep = can("approve") && button("Keep this one", () => resolve(conflict, fact), { key: "c" });
  return factCard(fact, { detail: !brief && evidenceOf(fact, 1), actions: h("div.actions", null, keep) });
}

function comparison(conflict, { remove, brief, signal }) {
  const [{ source_entity, relation }] = conflict.facts;
  const sides = h("div.sides", null, conflict.facts.map((fact) => side(conflict, fact, brief)));
  const title = h("h2", null, storedName(source_entity.name), ` · ${relationWords(relation)}`);
  const found = conflict.created_at && h("small", null, `Found ${formatDay(conflict.created_at)}`);
  const header = h("header", null, title, found);
  const element = h("section.conflict", { tabindex: -1 }, header, sides);

  const update = (stillOpen) => (fact) => {
    const index = conflict.facts.findIndex(({ uuid }) => uuid === fact.uuid);
    if (index < 0 || !element.isConnected) return;
    if (!stillOpen(fact)) return remove(element);
    conflict.facts[index] = fact;
    replaceItem(sides.children[index], side(conflict, fact, brief));
  };
  on("fact-changed", update((fact) => fact.conflict_uuids.includes(conflict.uuid)), signal);
  on("fact-deleted", update(() => false), signal);
  on("decided", (decided) => element.isConnected && rereadRelatives(conflict.facts, decided), signal);
  return element;
}

function comparisons({ brief, signal, ...options }) {
  const row = (conflict) => comparison(conflict, { remove: list.remove, brief, signal });
  const list = pagedList({ ...options, row, signal });
  return h("div.conflicts", null, list.element);
}

/** A `brief` list leaves out the evidence, and shows nothing when it is empty. */
export function conflictList({ pageSize = PAGE_SIZE, brief = false, signal }) {
  const advice = "When two facts cannot both hold and neither may end the other, you decide here.";
  return comparisons({
    fetchPage: (cursor) => get("conflicts", { limit: pageSize, cursor }),
    empty: !brief && emptyState("check", "No open conflicts", advice),
    refills: !brief,
    brief,
    signal,
  });
}

export function conflictsOf(uuid, signal) {
  async function fetchPage() {
    const fact = await get(path`facts/${uuid}`);
    const withRival = async (rival, index) => ({
      uuid: fact.conflict_uuids[index],
      facts: [fact, await get(path`facts/${rival}`)],
    });
    return { items: await Promise.all(fact.conflicting_fact_uuids.map(withRival)), next_cursor: null };
  }
  const empty = emptyState("check", "This conflict is settled", "Nothing contradicts the fact any more.");
  const all = h("p", null, h("a", { href: href("review", { show: "conflicts" }) }, "Show all conflicts"));
  return h("div.stack", null, comparisons({ fetchPage, empty, signal }), all);
}
