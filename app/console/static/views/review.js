// The review queue: unapproved facts, conflicts, and what has been approved.

import { get } from "../core/api.js";
import { remember, route } from "../core/route.js";
import { can } from "../core/session.js";
import { hasEnded } from "../core/time.js";
import { splitTags } from "../core/words.js";
import { factList } from "../facts/list.js";
import { checkField, pageHeader } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { emptyState } from "../ui/states.js";
import { openTab, tabBar } from "../ui/tabs.js";
import { addLink } from "./add.js";
import { conflictList } from "./conflicts.js";

const QUEUES = { unapproved: "Unapproved", conflicts: "Conflicts", approved: "Approved" };
const PAGE_SIZE = 50;

function emptyQueue(approved, filtered) {
  if (filtered) {
    return emptyState("search", "No fact here has these tags", "Check their spelling, or clear the filter.");
  }
  if (approved) {
    const advice = "Facts that you approve, and rules that you add, are listed here.";
    return emptyState("check", "Nothing is approved yet", advice);
  }
  return emptyState("review", "Nothing to review", "What your agents learn will appear here.", addLink());
}

function factQueue(show, signal) {
  const approved = show === "approved";
  const tags = h("input", { value: route.params.tags, placeholder: "Filter by tags", "aria-label": "Filter by tags" });
  const withEnded = h("input", { type: "checkbox", checked: Boolean(route.params.ended) });
  const list = h("div");

  function draw() {
    const wanted = splitTags(tags.value);
    remember({ show: route.params.show, tags: tags.value, ended: withEnded.checked && "1" });
    fill(list, factList({
      fetchPage: (cursor) => get("facts", { approved, tags: wanted, limit: PAGE_SIZE, cursor }),
      belongs: (fact) => fact.approved === approved && (withEnded.checked || !hasEnded(fact)),
      empty: emptyQueue(approved, wanted.length > 0),
      signal,
    }));
  }

  draw();
  return { filters: h("div.filters", { onchange: draw }, checkField("Include ended", withEnded), tags), list };
}

function keyHints(show) {
  const action = { unapproved: ["A", "approve"], conflicts: ["C", "keep"], approved: ["R", "revoke"] }[show];
  const hints = [["J", "next"], ["K", "previous"], ["Enter", "evidence"], can("approve") && action, ["?", "more"]];
  return h("p.key-hints", null, hints.map((hint) => hint && h("span", null, h("kbd", null, hint[0]), hint[1])));
}

export function reviewView(signal) {
  const show = openTab("show", QUEUES);
  const { filters, list } = show === "conflicts" ? { list: conflictList(signal) } : factQueue(show, signal);
  const lead = can("approve")
    ? "Agents get approved facts first, and no observation can end one."
    : "This key can look, but approving needs the approve scope.";
  return h(
    "div.page",
    null,
    pageHeader("Review", lead),
    tabBar("Queues", "show", QUEUES, filters),
    list,
    keyHints(show),
  );
}
