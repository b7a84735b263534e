// The facts that came before and after one, such as a rule's earlier and later words.

import { get, path } from "../core/api.js";
import { showFact } from "../core/route.js";
import { h } from "../ui/dom.js";
import { storedText } from "../ui/stored-text.js";
import { validity } from "./summary.js";

const MOST_EACH_WAY = 20;

const earlier = async ({ uuid }) => (await get("facts", { superseded_by: uuid, order: "newest", limit: 1 })).items[0];
const later = ({ superseded_by }) => superseded_by && get(path`facts/${superseded_by}`);

async function chain(fact, neighbour) {
  const found = [];
  while (found.length < MOST_EACH_WAY && (fact = await neighbour(fact))) found.push(fact);
  return found;
}

/** Resolves to a list, newest first, or to null if the fact is the only version. */
export async function versionsOf(fact) {
  const [before, after] = await Promise.all([chain(fact, earlier), chain(fact, later)]);
  if (!before.length && !after.length) return null;
  const entry = (version) =>
    h(
      "button.version",
      { type: "button", "aria-current": version === fact && "true", onclick: () => showFact(version.uuid) },
      h("span.stored", null, storedText(version.fact)),
      h("small", null, validity(version)),
    );
  return h("div.versions", null, [...after.reverse(), fact, ...before].map(entry));
}
