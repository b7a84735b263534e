// Revising a rule or fact, and saying when agents get a rule.

import { emit } from "../core/events.js";
import { route, showFact } from "../core/route.js";
import { isoDay, momentOn } from "../core/time.js";
import { quoted } from "../core/words.js";
import { dayInput, field } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { namesField } from "../ui/entity-names.js";
import { toastProblem } from "../ui/toast.js";
import { confirmWithReason, quote } from "./decisions.js";
import { announce, patch, reread } from "./requests.js";

export function revise(fact) {
  const content = h("textarea", { name: "content", required: true, rows: 4 }, fact.fact);
  const day = dayInput(isoDay(Math.max(Date.now(), new Date(fact.valid_at))), "valid_at");
  const requireNewWords = () => content.setCustomValidity(content.value === fact.fact ? "Change the words first." : "");
  content.addEventListener("input", requireNewWords);
  requireNewWords();
  const keepsItsStart = () => fact.status === "future" && day.value === isoDay(fact.valid_at);
  confirmWithReason({
    title: fact.approved || fact.proposed ? "Revise this rule" : "Revise this fact",
    content: [
      field("New words", content),
      field("In force from", day),
      h("p.muted", null, "The old words end then, and are kept as an earlier version."),
    ],
    verb: "Revise",
    work: (reason) => {
      const valid_at = keepsItsStart() ? fact.valid_at : momentOn(day.value, fact);
      return patch(fact, { content: content.value, valid_at, reason });
    },
    done: (successor) => {
      announce([successor], `Revised to ${quoted(successor.fact)}`);
      if (successor.group_id !== route.group) return;
      emit("fact-succeeded", { fact, successor });
      if (route.fact === fact.uuid) showFact(successor.uuid);
      reread(fact).catch(toastProblem);
    },
  });
}

export async function togglePin(fact) {
  const changed = await patch(fact, { pinned: !fact.pinned });
  announce([changed], `${changed.pinned ? "Pinned" : "Unpinned"} ${quoted(fact.fact)}`);
}

export function bind(fact) {
  const names = namesField("Applies to", "applies_to", fact.applies_to);
  const effect = "Agents get a bound rule whenever they name one of these entities, and not otherwise.";
  confirmWithReason({
    title: "Bind this rule",
    content: [quote(fact), names.element, h("p.muted", null, `${effect} Remove all names to unbind it.`)],
    verb: "Save",
    work: (reason) => patch(fact, { applies_to: names.value, reason }),
    done: (bound) => announce([bound], `${bound.applies_to.length ? "Bound" : "Unbound"} ${quoted(fact.fact)}`),
  });
}
