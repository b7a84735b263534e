// What a person can do to a fact. Only what the key allows is offered.

import { change, get, path } from "../core/api.js";
import { emit } from "../core/events.js";
import { can, canRemove } from "../core/session.js";
import { hasEnded } from "../core/time.js";
import { shorten } from "../core/words.js";
import { button, checkField, dayInput, field } from "../ui/controls.js";
import { confirmThen } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { storedText } from "../ui/stored-text.js";
import { toast, toastProblem } from "../ui/toast.js";

const QUOTED_CHARACTERS = 400;

export const quote = (fact) => h("blockquote.stored", null, storedText(shorten(fact.fact, QUOTED_CHARACTERS)));

/** Confirms a change with an optional reason, which `work` is given. */
export function confirmWithReason({ content, work, ...dialog }) {
  const reason = h("input", { maxlength: 2000, placeholder: "Optional; kept in the history" });
  confirmThen({
    ...dialog,
    content: [content, field("Reason", reason)],
    work: () => work(reason.value.trim() || null),
  });
}

const revise = (fact, verb, body) => change("POST", path`facts/${fact.uuid}/${verb}`, { body });

function announce(fact, message, undo) {
  emit("fact-changed", fact);
  toast(message, undo);
}

function announceApproval(fact) {
  const undone = "Approval undone.";
  announce(fact, "Approved.", async () => announce(await revise(fact, "revoke", { reason: undone }), undone));
}

/** Ending or deleting a fact can close its conflicts, which changes the facts on their other side. */
function refreshRivals(fact) {
  for (const uuid of fact.conflicting_fact_uuids) {
    get(path`facts/${uuid}`).then((rival) => emit("fact-changed", rival), toastProblem);
  }
}

const approve = (fact) => revise(fact, "approve", {}).then(announceApproval);

function approveWithReason(fact) {
  confirmWithReason({
    title: "Approve this fact?",
    content: [quote(fact), h("p.muted", null, "Agents will get it before every unapproved fact.")],
    verb: "Approve",
    work: (reason) => revise(fact, "approve", { reason }),
    done: announceApproval,
  });
}

function revoke(fact) {
  confirmWithReason({
    title: "Revoke the approval?",
    content: [quote(fact), h("p.muted", null, "The fact stays in memory, but no longer comes first.")],
    verb: "Revoke",
    work: (reason) => revise(fact, "revoke", { reason }),
    done: (revoked) => announce(revoked, "Approval revoked."),
  });
}

function end(fact) {
  const day = dayInput();
  confirmWithReason({
    title: "End this fact?",
    content: [
      quote(fact),
      h("p.muted", null, "For a fact that was true and no longer is. It stays in memory as history."),
      field("Ended on (leave empty for now)", day),
    ],
    verb: "End",
    work: (reason) => revise(fact, "invalidate", { reason, invalid_at: day.value || null }),
    done: (ended) => {
      announce(ended, "Fact ended.");
      refreshRivals(fact);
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
    work: () => change("DELETE", path`facts/${fact.uuid}`, { query: { reopen: reopen.checked } }),
    done: () => {
      emit("fact-deleted", fact);
      toast("Fact deleted.");
      refreshRivals(fact);
    },
  });
}

/** `inFull` adds the actions that a row has no room for. */
export function factActions(fact, { inFull = false } = {}) {
  const approvable = can("approve") && !fact.approved;
  const action = (label, run, options) => button(label, () => run(fact), { look: "quiet", ...options });
  return h(
    "div.actions",
    null,
    approvable && action("Approve", approve, { look: "affirm", key: "a", symbol: "check" }),
    approvable && inFull && action("With a reason…", approveWithReason),
    can("approve") && fact.approved && action("Revoke", revoke, { key: "r" }),
    canRemove(fact) && !hasEnded(fact) && action("End", end, { key: "e" }),
    canRemove(fact) && action("Delete", erase, { key: "d" }),
  );
}
