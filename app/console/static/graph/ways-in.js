// Where to begin in the graph: the rankings, or an entity found by name.

import { ask } from "../core/api.js";
import { debounced } from "../core/pacing.js";
import { withoutRepeats } from "../core/records.js";
import { field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { completions } from "../ui/entity-names.js";
import { load } from "../ui/states.js";
import { storedName } from "../ui/stored-text.js";

const METRICS = {
  relation_count: "Most facts",
  distinct_neighbors: "Most neighbours",
  distinct_episode_count: "Most episodes",
  relation_type_count: "Most kinds of relation",
};
const LISTED = 15;
const TYPING_PAUSE_MS = 150;

export async function ranking(metric, top_k = LISTED) {
  const { rankings } = await ask("structure", { rankings: [{ metric, top_k }] });
  return rankings[0].entities;
}

/** Completes a name. If none begins so, the words are a topic, and find entities and the ends of facts. */
async function matching(query) {
  const named = await completions(query, LISTED);
  if (named.length) return named;
  const { results } = await ask("search", { queries: [query], limit_per_query: LISTED });
  const { entity = [], fact = [] } = Object.groupBy(results[0].matches, (match) => match.kind);
  const found = [...entity, ...fact.flatMap((match) => [match.source_entity, match.target_entity])];
  return withoutRepeats(found).slice(0, LISTED);
}

function entityButtons(entities, onEntity) {
  const highest = entities[0].value;
  return entities.map((entity) => {
    const value = entity.value != null && h("small", null, entity.value.toLocaleString("en"));
    const onclick = () => onEntity(entity);
    const choice = h("button.ranked", { type: "button", onclick }, storedName(entity.name), value);
    if (highest) choice.style.setProperty("--share", `${(100 * entity.value) / highest}%`);
    return choice;
  });
}

export function waysIn(onEntity) {
  const query = h("input", { type: "search", maxlength: 200, placeholder: "Name or topic" });
  const metric = select(METRICS);
  const list = h("div.ranking");

  function show(event) {
    event?.preventDefault();
    const words = query.value.trim();
    load(list, async () => {
      const entities = await (words ? matching(words) : ranking(metric.value));
      return entities.length ? entityButtons(entities, onEntity) : h("p.hint", null, "No entity found.");
    });
  }

  metric.addEventListener("change", () => {
    query.value = "";
    show();
  });
  query.addEventListener("input", debounced(show, TYPING_PAUSE_MS));
  show();
  const form = h("form.stack", { onsubmit: show }, field("Find an entity", query), field("Or rank by", metric));
  return { element: h("section.ways-in", { "aria-label": "Entities" }, form, list), refresh: show };
}
