// Picks the day whose facts the picture shows. The slider spans the days on which something changed.

import { DAY_MS, endOfDay, formatDay, heldAt, isoDay } from "../core/time.js";
import { count } from "../core/words.js";
import { button, dayInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const dayNumber = (time) => Math.floor(new Date(time) / DAY_MS);

export function dateControl(firstDay, onChange) {
  const day = dayInput(firstDay);
  const slider = h("input", { type: "range", "aria-label": "Move through time" });
  const summary = h("span.hint", { role: "status" });
  const moment = () => (day.value ? endOfDay(day.value) : null);

  function choose(value) {
    day.value = value;
    onChange();
  }

  function describe(facts) {
    const changes = facts.flatMap((fact) => [fact.valid_at, fact.invalid_at]).filter(Boolean);
    const days = [Date.now(), ...changes].map(dayNumber);
    slider.min = Math.min(...days) - (new Set(days).size === 1 ? 1 : 0); // A slider needs two ends.
    slider.max = Math.max(...days);
    slider.value = day.value ? dayNumber(day.value) : slider.max;
    slider.ariaValueText = day.value ? formatDay(day.value) : "All time";
    const all = count(facts.length, "fact");
    const held = day.value && facts.filter((fact) => heldAt(fact, moment()));
    fill(summary, held ? `${held.length} of ${all} held` : `${all}, all time`);
  }

  day.addEventListener("change", onChange);
  slider.addEventListener("input", () => choose(isoDay(slider.valueAsNumber * DAY_MS)));
  const allTime = button("All time", () => choose(""), { look: "quiet" });
  const element = h("div.date-control", null, h("label.check", null, "Held on", day), slider, summary, allTime);
  return { element, day: () => day.value, moment, describe };
}
