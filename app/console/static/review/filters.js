// The fields that narrow a queue. Their values are kept in the address.

import { get, path } from "../core/api.js";
import { debounced } from "../core/pacing.js";
import { remember, route } from "../core/route.js";
import { daysAfter, isoDay } from "../core/time.js";
import { SOURCE_NAMES, splitTags } from "../core/words.js";
import { combobox } from "../ui/combobox.js";
import { button, checkField, dayInput, field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { completions } from "../ui/entity-names.js";

const PERIODS = { "": "Any time", today: "Today", week: "Last 7 days", month: "Last 30 days", between: "Between…" };
const DAYS_BACK = { today: 0, week: 6, month: 29 };
const SOURCES = { "": "Any source", ...SOURCE_NAMES };
const SUGGESTED = 10;
const TYPING_PAUSE_MS = 300;

const firstDayOf = (period) => period in DAYS_BACK && daysAfter(isoDay(Date.now()), -DAYS_BACK[period]);
const lastMomentOf = (day) => `${day}T23:59:59.999999Z`;

/** Once a field has a value, the list holds no others, so their counts are unknown. */
function showCounts(control, labels, countOf) {
  for (const option of control.options) {
    const number = !control.value && countOf(option.value);
    const text = labels[option.value] + (Number.isInteger(number) ? ` (${number.toLocaleString("en")})` : "");
    if (option.text !== text) option.text = text;
  }
}

function entityFilter(counted, onChange) {
  const input = h("input", { type: "search", name: "prefix", maxlength: 200, placeholder: "Any entity" });
  let chosen = route.params.entity ? { uuid: route.params.entity, name: "" } : null;

  function choose(entity) {
    chosen = entity;
    input.value = entity?.name ?? "";
  }

  async function suggest(text) {
    const frequent = chosen ? [] : counted();
    if (!text) return frequent.slice(0, SUGGESTED);
    return (await completions(text)).map((entity) => frequent.find(({ uuid }) => uuid === entity.uuid) ?? entity);
  }

  function onPick(entity) {
    choose(entity);
    onChange();
  }

  if (chosen) {
    const linked = chosen;
    get(path`entities/${linked.uuid}`)
      .catch(() => ({ ...linked, name: "An entity that is gone" }))
      .then((entity) => chosen === linked && choose(entity));
  }
  input.addEventListener("input", () => !input.value && chosen && onPick(null));
  input.addEventListener("blur", () => choose(chosen));
  return { element: combobox(input, { suggest, onPick }), uuid: () => chosen?.uuid, clear: () => choose(null) };
}

function tagFilter(input, counted, onChange) {
  const earlierTags = () => input.value.split(",").slice(0, -1);
  async function suggest(text) {
    const [typed = ""] = splitTags(text.split(",").at(-1).toLowerCase());
    const fitting = counted().filter(({ value }) => value.includes(typed));
    return fitting.slice(0, SUGGESTED).map(({ value, count }) => ({ name: `#${value}`, count }));
  }
  function onPick({ name }) {
    input.value = [...earlierTags(), name].join(",");
    onChange();
  }
  input.addEventListener("input", () => input.value || onChange());
  return combobox(input, { suggest, onPick, onText: onChange });
}

export function queueFilters({ offersEnded, onChange, signal }) {
  const { params } = route;
  let counts = { entities: [], tags: [] };
  const text = h("input", { type: "search", name: "text", value: params.text, placeholder: "Any words" });
  const tags = h("input", { type: "search", name: "tags", value: params.tags, placeholder: "Any tag" });
  const entity = entityFilter(() => counts.entities, apply);
  const [source, period] = [select(SOURCES, params.source), select(PERIODS, params.came)];
  const [from, to] = [dayInput(params.from, "created_after"), dayInput(params.to, "created_before")];
  const ended = h("input", { type: "checkbox", checked: Boolean(params.ended) });
  const range = [field("From", from), field("To", to)];
  const clearButton = button("Clear filters", clear, { look: "quiet" });

  function values() {
    const days = period.value === "between" ? { from: from.value, to: to.value } : {};
    const typed = { text: text.value.trim(), tags: tags.value.trim() };
    return { ...typed, entity: entity.uuid(), source: source.value, came: period.value, ...days };
  }

  const isNarrowed = () => Object.values(values()).some(Boolean);
  const state = () => ({ show: params.show, ...values(), ended: ended.checked && "1" });

  function layOut() {
    for (const each of range) each.hidden = period.value !== "between";
    clearButton.hidden = !isNarrowed();
  }

  // Leaving a field reports its change again, and must not redraw the row that is being clicked.
  function apply() {
    if (applied === JSON.stringify(state())) return;
    applied = JSON.stringify(state());
    layOut();
    remember(state());
    onChange();
  }

  function clear() {
    for (const control of [text, tags, source, period, from, to]) control.value = "";
    entity.clear();
    apply();
    text.focus();
  }

  /** Returns the parameters of `GET /v1/facts`. */
  function conditions() {
    const wanted = values();
    const first = wanted.from || firstDayOf(wanted.came);
    return {
      text: wanted.text || null,
      entity_uuid: wanted.entity,
      tags: splitTags(wanted.tags),
      source: wanted.source || null,
      created_after: first ? lastMomentOf(daysAfter(first, -1)) : null,
      created_before: wanted.to ? lastMomentOf(wanted.to) : null,
    };
  }

  function describe(latest) {
    counts = latest;
    const sum = (items) => items.reduce((total, { count }) => total + count, 0);
    showCounts(source, SOURCES, (name) => name && sum(counts.sources.filter(({ value }) => value === name)));
    const since = (first) => first && sum(counts.days.filter(({ value }) => value >= first));
    showCounts(period, PERIODS, (name) => since(firstDayOf(name)));
  }

  let applied = JSON.stringify(state());
  text.addEventListener("input", debounced(apply, TYPING_PAUSE_MS, signal));
  layOut();
  const form = h(
    "form.filters",
    { role: "search", onchange: apply, onsubmit: (event) => event.preventDefault() },
    field("Entity", entity.element),
    field("Text", text),
    field("Tags", tagFilter(tags, () => counts.tags, apply)),
    field("Source", source),
    field("Came in", period),
    range,
  );
  ended.addEventListener("change", apply);
  const extras = h("div.filter-extras", null, clearButton, offersEnded && checkField("Include ended", ended));
  return { form, extras, conditions, describe, isNarrowed, withEnded: () => ended.checked };
}
