// Completing the names of entities, and a field that holds several.

import { get } from "../core/api.js";
import { can } from "../core/session.js";
import { combobox } from "./combobox.js";
import { chip, field } from "./controls.js";
import { fill, h } from "./dom.js";

export async function completions(prefix, limit = 10) {
  return prefix && can("read") ? (await get("entities/completions", { prefix, limit })).items : [];
}

/** A name may hold a comma, so each is a chip. One that memory does not know yet is allowed. */
export function namesField(label, name, initial = []) {
  const input = h("input", { name, placeholder: "Type a name and press Enter" });
  const chips = h("div.chips");
  let names;

  function set(value) {
    names = [...new Set(value.filter(Boolean))];
    input.value = "";
    fill(chips, names.map((each) => chip(each, () => edit(names.filter((other) => other !== each)))));
  }

  function edit(value) {
    set(value);
    input.focus();
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  const add = (text) => edit([...names, text]);
  const box = combobox(input, { suggest: completions, onPick: (entity) => add(entity.name), onText: add });
  set(initial);
  return {
    element: h("div.names", null, field(label, box), chips),
    get value() {
      return [...names, input.value.trim()].filter(Boolean);
    },
    set value(value) {
      set(value || []);
    },
  };
}
