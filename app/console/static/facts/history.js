// Who changed a fact, when and why.

import { get, path } from "../core/api.js";
import { formatDay, formatMinute } from "../core/time.js";
import { h } from "../ui/dom.js";
import { pagedList } from "../ui/paged-list.js";
import { storedName, storedText } from "../ui/stored-text.js";

export const ACTIONS = {
  created: "Learned",
  restated: "Stated again",
  approved: "Approved",
  revoked: "Approval revoked",
  dismissed: "Dismissed",
  rejected: "Rejected",
  review_undone: "Decision undone",
  edited: "Edited",
  invalidated: "Ended",
  superseded: "Replaced by another fact",
  reopened: "Holds again",
  disputed: "Conflict found",
  conflict_closed: "Conflict closed",
  merged: "Entity merged",
  evidence_removed: "Evidence removed",
};
const FIELDS = { valid_at: "start", applies_to: "binding", pinned: "pin", outdated_by: "likely change" };
const ENDINGS = new Set(["invalidated", "superseded"]);

function entry({ action, at, agent_id, user_id, reason, invalid_at, edited_fields }) {
  return h(
    "div.event",
    { tabindex: -1, "data-action": action },
    h("strong", null, ACTIONS[action] ?? action),
    ENDINGS.has(action) && invalid_at && ` as of ${formatDay(invalid_at)}`,
    edited_fields.length > 0 && `: ${edited_fields.map((name) => FIELDS[name] ?? name).join(", ")}`,
    h("small", null, storedName(agent_id), user_id && [" for ", storedName(user_id)], ` · ${formatMinute(at)}`),
    reason && h("q.stored", null, storedText(reason)),
  );
}

export function historyOf(fact, signal) {
  const fetchPage = (cursor) => get(path`facts/${fact.uuid}/history`, { cursor });
  return h("div.history", null, pagedList({ fetchPage, row: entry, signal }).element);
}
