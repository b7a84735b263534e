// Search Memory, as an agent would get it.

import { ask } from "../core/api.js";
import { inFormWords } from "../core/problems.js";
import { remember, route } from "../core/route.js";
import { endOfDay, formatDay } from "../core/time.js";
import { count, splitTags } from "../core/words.js";
import { listOfFacts } from "../facts/list.js";
import { dayInput, field, pageHeader, submitButton, tagsInput } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { emptyState, load } from "../ui/states.js";

const MOST_FACTS = 30;

async function findings({ q, day, tags }, signal) {
  if (!q) {
    const invitation = "A question, a name or an invoice number all work. Relevant approved facts come first.";
    return emptyState("search", "Ask in your own words", invitation);
  }
  const body = { query: q, max_facts: MOST_FACTS, tags: splitTags(tags), as_of: day ? endOfDay(day) : null };
  const { facts, rules_omitted } = await ask("facts/search", body);
  const advice = day || tags ? "Try other words, or clear the date and the tags." : "Try other words, or a name.";
  const empty = emptyState("search", "Nothing found", advice);
  const found = facts.length === MOST_FACTS ? `The best ${MOST_FACTS} facts` : count(facts.length, "fact");
  const when = day ? ` that held on ${formatDay(day)}` : "";
  const omitted = `There was no room for ${count(rules_omitted, "more pinned or bound rule")}.`;
  return [
    facts.length > 0 && h("p.hint", { role: "status" }, found, when),
    rules_omitted > 0 && h("p.notice", null, omitted),
    listOfFacts(facts, { empty, signal }),
  ];
}

export function searchView(signal) {
  const query = h("input", {
    type: "search",
    name: "query",
    value: route.params.q,
    maxlength: 10_000,
    placeholder: "What do we know about…",
    "data-start": true,
  });
  const day = dayInput(route.params.day, "as_of");
  const tags = tagsInput(route.params.tags);
  const results = h("div.stack");

  function search(event) {
    event?.preventDefault();
    const params = { q: query.value.trim(), day: day.value, tags: tags.value };
    remember(params);
    load(results, () => findings(params, signal).catch((problem) => Promise.reject(inFormWords(problem, form))));
  }

  const fields = [field("Query", query), field("Held on", day), field("Tags", tags)];
  const form = h("form.toolbar", { role: "search", onsubmit: search }, fields, submitButton("Search"));
  search();
  day.addEventListener("change", search);
  return h(
    "div.page",
    null,
    pageHeader("Search", "What an agent would be told, in the order it would be told."),
    form,
    results,
  );
}
