// Likely changes: a fact that still holds, beside the later one that probably replaces it.

import { get, path } from "../core/api.js";
import { showFact } from "../core/route.js";
import { can, canRemove } from "../core/session.js";
import { formatDay, hasEnded } from "../core/time.js";
import { quoted, shorten } from "../core/words.js";
import { factCard } from "../facts/card.js";
import { reject } from "../facts/decisions.js";
import { factList } from "../facts/list.js";
import { act, announce, patch } from "../facts/requests.js";
import { validity } from "../facts/summary.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { emptyState, load } from "../ui/states.js";
import { storedText } from "../ui/stored-text.js";

export const LIKELY_CHANGES = { outdated: true, status: ["current", "future"], one_per_statement: true };
const PAGE_SIZE = 20;
const SHOWN_CHARACTERS = 600;

async function endOld(old, newer) {
  const invalid_at = new Date(newer.valid_at) > new Date(old.valid_at) ? newer.valid_at : old.valid_at;
  const body = { invalid_at, reason: `Replaced by ${quoted(newer.fact)}` };
  const ended = await act(old, "invalidate", body);
  async function undo() {
    const restored = await patch(ended, { invalid_at: old.invalid_at });
    const unlinked = restored.outdated_by ? "" : ", and is no longer marked as outdated";
    announce([restored], `${quoted(old.fact)} holds again${unlinked}.`);
  }
  announce([ended], `Ended ${quoted(old.fact)} as of ${formatDay(invalid_at)}.`, { undo });
}

async function keepBoth(old) {
  announce([await patch(old, { outdated_by: null })], `${quoted(old.fact)} is no longer marked as outdated.`);
}

/** Returns the later fact, with what can be decided about the pair. */
export function newerFact(old) {
  return load(h("div.newer"), async () => {
    const newer = await get(path`facts/${old.outdated_by}`);
    const text = storedText(shorten(newer.fact, SHOWN_CHARACTERS));
    return [
      h("h3", null, "Probably replaced by"),
      h("button.newer-text.stored", { type: "button", onclick: () => showFact(newer.uuid) }, text),
      h("small", null, validity(newer)),
      h(
        "div.actions",
        null,
        canRemove(old) && button("End the old one", () => endOld(old, newer), { key: "c" }),
        canRemove(old) && button("Both hold", () => keepBoth(old), { look: "quiet" }),
        can("approve") && button("Reject the new one", () => reject([newer]), { look: "quiet" }),
      ),
    ];
  });
}

export function changeList(signal) {
  const advice = "When a later fact seems to replace an earlier one, but memory is not sure, you decide here.";
  return factList({
    fetchPage: (cursor) => get("facts", { ...LIKELY_CHANGES, order: "newest", limit: PAGE_SIZE, cursor }),
    belongs: (fact) => fact.outdated_by !== null && !hasEnded(fact),
    row: (fact) => factCard(fact, { detail: newerFact(fact), actions: null }),
    empty: emptyState("check", "No likely changes", advice),
    refills: true,
    signal,
  }).element;
}
