// Buttons, fields and headings that every view shares.

import { LAST_DAY } from "../core/time.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { storedName } from "./stored-text.js";
import { toastProblem } from "./toast.js";

/** Ignores events until the last one's work is done. Disabling the control would drop its focus. */
export function oneAtATime(work, onProblem = toastProblem) {
  return async (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    // The second half of a double click would land on the row that has just moved up.
    if (control.ariaBusy || event.detail > 1) return;
    control.ariaBusy = "true";
    try {
      await work();
    } catch (problem) {
      onProblem(problem);
    } finally {
      control.ariaBusy = null;
    }
  };
}

/** `key` presses it while the item around it has the focus. */
export function button(label, work, { look = "plain", key, symbol, hidden } = {}) {
  const attributes = { type: "button", onclick: oneAtATime(work), "aria-keyshortcuts": key, hidden };
  return h(`button.button.${look}`, attributes, symbol && icon(symbol), label);
}

export function iconButton(symbol, label, onclick) {
  return h("button.button.quiet.square", { type: "button", "aria-label": label, title: label, onclick }, icon(symbol));
}

export const submitButton = (label, look = "primary") => h(`button.button.${look}`, { type: "submit" }, label);

export function field(label, control) {
  // Otherwise a combobox's suggestions would become part of its name.
  control.querySelector("[role=combobox]")?.setAttribute("aria-label", label);
  return h("label.field", null, h("span", null, label), control);
}

export const checkField = (label, control) => h("label.check", null, control, label);

export const dayInput = (value, name) => h("input", { type: "date", max: LAST_DAY, value, name });

export const tagsInput = (value) => h("input", { name: "tags", value, placeholder: "Comma-separated" });

export function select(labels, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", null, Object.entries(labels).map(option));
}

export const chip = (name, onRemove) =>
  h("span.chip", null, storedName(name), iconButton("close", `Remove ${name}`, onRemove));

export const badge = (tone, label, symbol) => h(`span.badge.${tone}`, null, symbol && icon(symbol), label);

export function pageHeader(title, lead, action) {
  return h("header.page-header", null, h("h1", { tabindex: -1 }, title), action, h("p", null, lead));
}
