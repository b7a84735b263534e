// The rules by their state, and which of them an agent would get in a situation.

import { ask, get } from "../core/api.js";
import { on } from "../core/events.js";
import { lifetimes } from "../core/lifetimes.js";
import { debounced } from "../core/pacing.js";
import { inFormWords } from "../core/problems.js";
import { href, remember, route } from "../core/route.js";
import { canAssert } from "../core/session.js";
import { statusOf } from "../core/time.js";
import { count, totalOf } from "../core/words.js";
import { factActions } from "../facts/actions.js";
import { factCard } from "../facts/card.js";
import { factList, listOfFacts } from "../facts/list.js";
import { checkField, field, pageHeader, submitButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, load } from "../ui/states.js";
import { countTabs, openTab, tabBar } from "../ui/tabs.js";

const TABS = { current: "In force", future: "Future", ended: "Ended", proposed: "Proposed" };
const NONE = {
  current: ["No rule is in force", "A rule is kept word for word, and agents get it before anything they observed."],
  future: ["No rule is waiting to begin", "Give a rule a later start, and it is listed here until then."],
  ended: ["No rule has ended", "Ended rules, and the earlier words of revised ones, are listed here."],
  proposed: ["No rule is proposed", "An agent can propose a rule. It has no force until someone approves it."],
};
const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 300;

const ruleCard = (rule) => factCard(rule, { actions: factActions(rule, "rule") });

async function rulesFor(query, signal) {
  const { facts, rules_omitted } = await ask("facts/search", { query });
  const rules = facts.filter((fact) => fact.approved);
  const got = rules.length ? count(rules.length, "rule") : "no rule";
  const omitted = `A search has no room for ${count(rules_omitted, "more pinned or bound rule")}.`;
  return [
    h("p.hint", { role: "status" }, `An agent that searches for this gets ${got}.`),
    rules_omitted > 0 && h("p.notice", null, omitted),
    rules.length > 0 && listOfFacts(rules, { row: ruleCard, signal }),
  ];
}

function situationTester(signal) {
  const placeholder = "An invoice from Acme for 8,000 EUR has arrived";
  const situation = h("input", { type: "search", name: "query", value: route.params.situation, placeholder });
  const results = h("div.stack");
  const nextTry = lifetimes(signal);

  function attempt(event) {
    event?.preventDefault();
    const [query, turn] = [situation.value.trim(), nextTry()];
    remember({ ...route.params, situation: query });
    const reworded = (problem) => Promise.reject(inFormWords(problem, form));
    load(results, async () => query && rulesFor(query, turn).catch(reworded));
  }

  const controls = [field("Try a situation", situation), submitButton("Try", "plain")];
  const form = h("form.toolbar", { onsubmit: attempt }, controls);
  situation.addEventListener("input", () => situation.value || attempt());
  on("decided", () => route.params.situation && attempt(), signal);
  if (situation.value) attempt();
  return h("section.card.stack.tester", { "aria-label": "Situation" }, form, results);
}

export function rulesView(signal) {
  const tab = openTab("show", TABS);
  const text = h("input", { type: "search", value: route.params.text, maxlength: 200, placeholder: "Filter by text" });
  const withFacts = h("input", { type: "checkbox", checked: Boolean(route.params.facts) });
  const list = h("div", { role: "region", "aria-label": TABS[tab] });
  const nextList = lifetimes(signal);

  function conditions(name) {
    const shared = { text: text.value.trim() || null, one_per_statement: true };
    if (name === "proposed") return { ...shared, proposed: true, status: ["current", "future"] };
    return { ...shared, approved: true, status: name, source: withFacts.checked ? null : "approved_rule" };
  }

  const belongs = (rule) =>
    tab === "proposed" ? rule.proposed && statusOf(rule) !== "ended" : rule.approved && statusOf(rule) === tab;

  function draw() {
    const wanted = conditions(tab);
    const noMatch = wanted.text && emptyState("search", "No rule matches", "Try other words.");
    fill(list, factList({
      fetchPage: (cursor) => get("facts", { ...wanted, order: "newest", limit: PAGE_SIZE, cursor }),
      belongs,
      row: ruleCard,
      empty: noMatch || emptyState("rules", ...NONE[tab]),
      refills: true,
      signal: nextList(),
    }).element);
  }

  function narrow() {
    remember({ ...route.params, text: text.value.trim(), facts: withFacts.checked && "1" });
    draw();
    recount();
  }

  text.ariaLabel = text.placeholder;
  text.addEventListener("input", debounced(narrow, TYPING_PAUSE_MS, signal));
  withFacts.addEventListener("change", narrow);
  const filters = h("div.filter-extras", null, checkField("Include approved facts", withFacts), text);
  const tabs = tabBar("States", "show", TABS, { beside: filters, keeps: ["situation", "text", "facts"] });
  const counter = (name) => [name, async () => totalOf(await get("facts/counts", conditions(name)))];
  const recount = countTabs(tabs, Object.fromEntries(Object.keys(TABS).map(counter)), signal);
  draw();
  const add = h("a.button.primary", { href: href("add", { kind: "rule" }) }, "Add a rule");
  const lead = "Agents get a pinned rule always, a bound one when they name its entity, and the others by relevance.";
  const header = pageHeader("Rules", lead, canAssert("approved_rule") && add);
  return h("div.page.roomy", null, header, situationTester(signal), tabs, list);
}
