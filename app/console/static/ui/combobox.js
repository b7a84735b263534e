// A text field that suggests values as one types.

import { lifetimes } from "../core/lifetimes.js";
import { debounced } from "../core/pacing.js";
import { fill, h } from "./dom.js";
import { storedName } from "./stored-text.js";

const TYPING_PAUSE_MS = 120;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };
let made = 0;

/**
 * `suggest(text)` resolves to choices, each with a `name` and perhaps a `count`.
 * Enter picks the marked choice. Without one it calls `onText`, or if there is none picks the first.
 */
export function combobox(input, { suggest, onPick, onText }) {
  const id = `choices-${++made}`;
  const list = h("div.choices", { id, role: "listbox", hidden: true, onmousedown: (event) => event.preventDefault() });
  const nextRequest = lifetimes();
  let choices = [];
  let marked = -1;

  function show(content) {
    fill(list, content);
    list.hidden = !list.firstChild;
    input.ariaExpanded = String(!list.hidden);
    mark(-1);
  }

  function close() {
    nextRequest();
    choices = [];
    show();
  }

  function mark(index) {
    marked = index;
    for (const option of list.querySelectorAll("[role=option]")) option.ariaSelected = option.id === `${id}-${index}`;
    input.setAttribute("aria-activedescendant", index < 0 ? "" : `${id}-${index}`);
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function pick(choice) {
    close();
    onPick(choice);
  }

  function option(choice, index) {
    const onclick = (event) => {
      event.preventDefault(); // The label around it would click the field, which opens the list again.
      pick(choice);
    };
    const tally = choice.count && h("small", null, choice.count.toLocaleString("en"));
    return h("div", { id: `${id}-${index}`, role: "option", onclick }, storedName(choice.name), tally);
  }

  async function open() {
    const request = nextRequest();
    const text = input.value.trim();
    const found = await suggest(text).catch((problem) => problem);
    if (request.aborted || document.activeElement !== input) return;
    choices = Array.isArray(found) ? found : [];
    const nothing = text && !onText && h("p.hint", null, found.message ?? "No name begins like that.");
    show(choices.length ? choices.map(option) : nothing);
  }

  async function enter() {
    if (marked >= 0) return pick(choices[marked]);
    if (onText) {
      close();
      return onText(input.value.trim());
    }
    await open();
    if (input.value.trim() && choices.length) pick(choices[0]);
  }

  function onKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") enter();
    else if (event.key === "Escape" && !list.hidden) close();
    else if (event.key in STEPS && !choices.length) open();
    else if (event.key in STEPS) mark(Math.min(Math.max(marked + STEPS[event.key], 0), choices.length - 1));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  let typing = false;
  const openAfterPause = debounced(() => typing && open(), TYPING_PAUSE_MS);
  input.addEventListener("input", () => {
    typing = true;
    mark(-1);
    openAfterPause();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") typing = false;
    onKey(event);
  });
  input.addEventListener("click", open);
  input.addEventListener("blur", close);
  Object.assign(input, { role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", id);
  return h("div.combobox", null, input, list);
}
