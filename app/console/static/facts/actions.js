// What a person can do to a fact. Only what the key allows is offered.

import { path } from "../core/api.js";
import { can, canRemove } from "../core/session.js";
import { formatDay, hasEnded, isoDay, momentOn, neverHeld } from "../core/time.js";
import { quoted } from "../core/words.js";
import { button, checkField, dayInput, field } from "../ui/controls.js";
import { confirmThen } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { approve, approveWithReason, confirmWithReason, dismiss, quote, reject } from "./decisions.js";
import { act, announce, changeFacts } from "./requests.js";
import { bind, revise, togglePin } from "./rule-actions.js";

function revoke(fact) {
  confirmWithReason({
    title: "Revoke the approval?",
    content: [quote(fact), h("p.muted", null, "The fact stays in memory, but no longer comes first.")],
    verb: "Revoke",
    work: (reason) => act(fact, "revoke", { reason }),
    done: (revoked) => announce([revoked], `Revoked the approval of ${quoted(fact.fact)}`),
  });
}

function end(fact) {
  const day = dayInput(isoDay(Date.now()), "invalid_at");
  const warning = h("div");
  day.addEventListener("input", () => {
    const moment = momentOn(day.value, fact);
    const isAhead = moment && new Date(moment) > Date.now();
    fill(warning, isAhead && h("p.notice", null, `It will still hold until ${formatDay(moment)}.`));
  });
  confirmWithReason({
    title: "End this fact?",
    content: [
      quote(fact),
      h("p.muted", null, "For a fact that was true and no longer is. It stays in memory as history."),
      field("Ends on", day),
      warning,
    ],
    verb: "End",
    work: (reason) => act(fact, "invalidate", { reason, invalid_at: momentOn(day.value, fact) }),
    done: (ended) => {
      const name = quoted(fact.fact);
      const holds = ended.status !== "ended";
      announce([ended], holds ? `${name} still holds until ${formatDay(ended.invalid_at)}.` : `Ended ${name}`);
    },
  });
}

function erase(fact) {
  const reopen = h("input", { type: "checkbox" });
  confirmThen({
    title: "Delete this fact?",
    content: [
      quote(fact),
      h("p.muted", null, "The fact and its history are erased for good. The text that it came from stays."),
      checkField("Let any facts that it ended hold again", reopen),
    ],
    verb: "Delete",
    dangerous: true,
    work: () => changeFacts([fact], "DELETE", path`facts/${fact.uuid}`, { query: { reopen: reopen.checked } }),
    done: () => announce([fact], `Deleted ${quoted(fact.fact)}`, { event: "fact-deleted" }),
  });
}

/** `place` is "row", "rule" for a row among the rules, or "panel", which has room for every action. */
export function factActions(fact, place = "row") {
  const [inPanel, ended] = [place === "panel", hasEnded(fact)];
  const undecided = can("approve") && !fact.reviewed;
  // Approving a rejected fact takes the rejection back.
  const approvable = can("approve") && !fact.approved && (undecided || !ended || neverHeld(fact));
  const editable = canRemove(fact) && !ended;
  const asRule = editable && place !== "row" && (fact.approved || fact.proposed);
  const action = (label, run, options) => button(label, () => run(fact), { look: "quiet", ...options });
  const decision = (label, run, options) => action(label, () => run([fact]), options);
  // A hidden button still answers to its key.
  const hidden = !inPanel && (undecided || asRule);
  return h(
    "div.actions",
    null,
    approvable && decision("Approve", approve, { look: "affirm", key: "a", symbol: "check" }),
    approvable && inPanel && decision("With a reason…", approveWithReason),
    undecided && decision("Dismiss", dismiss, { key: "s" }),
    (undecided || (approvable && inPanel)) && !neverHeld(fact) && decision("Reject", reject, { key: "n" }),
    (asRule || (editable && inPanel)) && action("Revise", revise),
    asRule && (inPanel || !undecided) && [action(fact.pinned ? "Unpin" : "Pin", togglePin), action("Bind", bind)],
    can("approve") && fact.approved && action("Revoke", revoke, { key: "r", hidden }),
    editable && action("End", end, { key: "e", hidden: hidden && undecided }),
    canRemove(fact) && action("Delete", erase, { key: "d", hidden }),
  );
}
