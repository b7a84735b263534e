// A reviewer's decisions, on one fact or many: approve, dismiss, reject and undo.

import { emit } from "../core/events.js";
import { count, quoted, shorten } from "../core/words.js";
import { field } from "../ui/controls.js";
import { confirmThen } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { storedText } from "../ui/stored-text.js";
import { announce, review } from "./requests.js";

const QUOTED_CHARACTERS = 400;
const QUOTED_FACTS = 3;

export const quote = (fact) => h("blockquote.stored", null, storedText(shorten(fact.fact, QUOTED_CHARACTERS)));

const named = (facts) => (facts.length === 1 ? quoted(facts[0].fact) : count(facts.length, "fact"));

/** Confirms a change with an optional reason, which `work` is given. */
export function confirmWithReason({ content, work, ...dialog }) {
  const reason = h("input", { name: "reason", maxlength: 2000, placeholder: "Optional; kept in the history" });
  confirmThen({
    ...dialog,
    content: [content, field("Reason", reason)],
    work: () => work(reason.value.trim() || null),
  });
}

function announceUndoable(verb, facts) {
  async function undo() {
    const restored = await review(facts, "undo");
    announce(restored, `Undone for ${named(restored)}`);
    emit("undone", restored);
  }
  announce(facts, `${verb} ${named(facts)}`, { undo });
}

export const approve = async (facts) => announceUndoable("Approved", await review(facts, "approve"));

export const dismiss = async (facts) => announceUndoable("Dismissed", await review(facts, "dismiss"));

export function approveWithReason([fact]) {
  confirmWithReason({
    title: "Approve this fact?",
    content: [quote(fact), h("p.muted", null, "Agents will get it before every unapproved fact.")],
    verb: "Approve",
    work: (reason) => review([fact], "approve", reason),
    done: (approved) => announceUndoable("Approved", approved),
  });
}

/** `onProblem` hears of a failure, which the dialog shows too. */
export function reject(facts, onProblem) {
  const more = facts.length - QUOTED_FACTS;
  confirmWithReason({
    title: facts.length === 1 ? "Reject this fact?" : `Reject ${count(facts.length, "fact")}?`,
    content: [
      facts.slice(0, QUOTED_FACTS).map(quote),
      more > 0 && h("p.hint", null, `And ${count(more, "more fact")}.`),
      h("p.muted", null, "A rejected fact is kept as one that never held. Whatever it had ended holds again."),
    ],
    verb: "Reject",
    work: (reason) => review(facts, "reject", reason),
    done: (rejected) => announce(rejected, `Rejected ${named(rejected)}`),
    onProblem,
  });
}
