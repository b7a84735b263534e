// Review: the queue, conflicts, likely changes, and what has been decided.

import { get } from "../core/api.js";
import { route } from "../core/route.js";
import { can } from "../core/session.js";
import { totalOf } from "../core/words.js";
import { changeList, LIKELY_CHANGES } from "../review/changes.js";
import { conflictList, conflictsOf, countConflicts } from "../review/conflicts.js";
import { Queue } from "../review/queue.js";
import { pageHeader } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { countTabs, openTab, tabBar } from "../ui/tabs.js";

const TABS = {
  queue: "Queue",
  conflicts: "Conflicts",
  changes: "Likely changes",
  approved: "Approved",
  aside: "Set aside",
};
const DECISION_KEYS = {
  queue: [["X", "select"], ["A", "approve"], ["S", "dismiss"], ["N", "reject"]],
  conflicts: [["C", "keep"]],
  changes: [["C", "end the old one"]],
  approved: [["R", "revoke"]],
  aside: [["X", "select"], ["A", "approve"]],
};

function keyHints(show) {
  const decisions = can("approve") ? DECISION_KEYS[show] : [];
  const hints = [["J", "next"], ["K", "previous"], ["Enter", "evidence"], ...decisions, ["?", "more"]];
  return h("p.key-hints", null, hints.map(([key, meaning]) => h("span", null, h("kbd", null, key), meaning)));
}

function content(show, signal) {
  if (show === "changes") return changeList(signal);
  if (show !== "conflicts") return new Queue(show, signal).element;
  return route.params.of ? conflictsOf(route.params.of, signal) : conflictList({ signal });
}

export function reviewView(signal) {
  const show = openTab("show", TABS);
  const tabs = tabBar("Queues", "show", TABS);
  const countChanges = async () => totalOf(await get("facts/counts", LIKELY_CHANGES));
  countTabs(tabs, { conflicts: countConflicts, changes: countChanges }, signal);
  const lead = can("approve")
    ? "Agents get approved facts first. Dismiss what needs no decision, and reject what is wrong."
    : "This key can look, but deciding needs the approve scope.";
  return h("div.page.roomy", null, pageHeader("Review", lead), tabs, content(show, signal), keyHints(show));
}
